//! A script's names and words as C#'s identifiers, strings and comments.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use crate::bindings::names::{Names, one_line};

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal default \
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int \
    interface internal is lock long namespace new null object operator out override params private protected public \
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof \
    uint ulong unchecked unsafe ushort using virtual void volatile while";

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

/// Compilers of C# know older versions of Unicode, and only its first plane. They all have these alphabets: Latin, Greek,
/// Cyrillic, Hebrew, Arabic, the kana, Han and Hangul.
fn is_known(c: char) -> bool {
    c.is_alphanumeric()
        && matches!(c as u32, 0..=0x7f | 0xc0..=0x24f | 0x391..=0x3ce | 0x400..=0x481 | 0x5d0..=0x5ea | 0x621..=0x63a
            | 0x641..=0x64a | 0x3041..=0x3096 | 0x30a1..=0x30fc | 0x4e00..=0x9fa5 | 0xac00..=0xd7a3)
}

/// Any other letter becomes its code point. No word has a `_` before a letter, so such names are ours.
fn word(cased: &str) -> String {
    let word: String = cased.chars().map(|c| if is_known(c) { c.into() } else { format!("U{:X}", c as u32) }).collect();
    match word.chars().next() {
        Some(first) if first.is_alphabetic() => word,
        Some(_) => format!("_{word}"),
        None => "_0".into(),
    }
}

pub fn pascal(name: &str) -> String {
    word(&name.to_upper_camel_case())
}

pub fn parameter(names: &mut Names, name: &str) -> String {
    let name = names.free(word(&name.to_lower_camel_case()));
    if is_keyword(&name) { format!("@{name}") } else { name }
}

pub fn string(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(unit).collect::<String>())
}

pub fn float(value: f32) -> String {
    match value {
        f32::INFINITY => "float.PositiveInfinity".into(),
        f32::NEG_INFINITY => "float.NegativeInfinity".into(),
        _ if value.is_nan() => "float.NaN".into(),
        _ => format!("{value:?}f"),
    }
}

/// Words that can neither end their comment nor be markup.
pub fn xml(text: &str) -> String {
    let line = one_line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn code(text: &str) -> String {
    format!("<c>{}</c>", xml(text))
}
