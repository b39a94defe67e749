//! A script's names and words as C's identifiers, strings and comments.

use heck::ToSnakeCase;
use rustc_hash::FxHashSet;

use crate::bindings::names::one_line;

/// The words of C and C++, and lower-case macros of common headers and compilers.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t \
    char16_t char32_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr \
    constinit continue decltype default delete do double dynamic_cast else emit enum errno explicit export extern \
    false far float for friend goto i386 if inline int int32_t int64_t interface linux long mutable namespace near \
    new noexcept noreturn not not_eq nullptr offsetof operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signals signed size_t sizeof slots small static static_assert \
    static_cast stderr stdin stdout struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual uint64_t union unix unsigned using virtual void volatile wchar_t while xor xor_eq";

/// In snake case and ASCII, which is all that every compiler and linker takes: 门 becomes `u95e8`.
pub fn word(name: &str) -> String {
    let ascii = |c: char| if c.is_ascii() { c.to_string() } else { format!("_u{:x}_", c as u32) };
    let word = name.chars().map(ascii).collect::<String>().to_snake_case();
    if word.starts_with(|c: char| c.is_ascii_alphabetic()) { word } else { format!("n{word}") }
}

/// The identifiers that are taken in one scope.
#[derive(Clone)]
pub struct Scope(FxHashSet<String>);

impl Scope {
    pub fn new(taken: &[&str]) -> Self {
        Self(RESERVED.split(' ').chain(taken.iter().copied()).map(str::to_owned).collect())
    }

    /// `name`, with a number after it if it is taken.
    pub fn take(&mut self, name: String) -> String {
        let mut numbered = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
        numbered.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

/// The same bytes whatever a compiler takes the source's encoding to be.
pub fn string(text: &str) -> String {
    let byte = |byte: u8| match byte {
        b' '..=b'~' if !matches!(byte, b'"' | b'\\') => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(byte).collect::<String>().replace("??", "?\\?"))
}

/// Words that can neither end their comment, nor join lines, nor turn the text around.
pub fn comment(text: &str) -> String {
    format!("/** {} */", one_line(text).replace("*/", "* /").replace("/*", "/ *").replace("??", "? ? "))
}
