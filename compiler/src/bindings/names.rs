//! A script's names as identifiers, and its words as a comment's.

use rustc_hash::FxHashSet;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "else", "enum",
    "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move",
    "mut", "override", "priv", "pub", "ref", "return", "static", "struct", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The identifiers that are taken in one namespace.
#[derive(Clone)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn of(taken: &[&str]) -> Self {
        Self(taken.iter().map(|&name| name.to_owned()).collect())
    }

    /// `name`, with as many `_` after it as make it free.
    pub fn free(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    /// For Rust.
    pub fn new(taken: &[&str]) -> Self {
        // These cannot even be raw identifiers.
        Self::of(&[&["_", "self", "Self", "super", "crate"], taken].concat())
    }

    /// A free name for the script's, in Rust's case.
    pub fn take(&mut self, name: &str, case: fn(&str) -> String) -> String {
        let cased = case(name);
        // Changing case drops underscores and marks, which may leave a digit in front, or nothing.
        let name =
            self.free(if cased.starts_with(char::is_alphabetic) && name.is_ascii() { cased } else { name.into() });
        if KEYWORDS.contains(&&*name) { format!("r#{name}") } else { name }
    }
}

/// Words that neither break their line nor turn it around.
pub fn one_line(text: &str) -> String {
    let is_space =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
