//! Unreal's names as a script's: legal, distinct, and without the prefixes that only say what kind of thing they name.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use logos::Logos;
use ramus_grammar::Tok;
use unicode_normalization::UnicodeNormalization;

const MAX_LENGTH: usize = 56;

/// The names that are taken in one namespace.
#[derive(Clone, Default)]
pub struct Names {
    taken: HashSet<String>,
    /// The last number that was put after each.
    numbers: HashMap<String, usize>,
}

impl Names {
    pub fn without(taken: &[&str]) -> Self {
        Self { taken: taken.iter().map(|&name| name.into()).collect(), ..Self::default() }
    }

    pub fn camel(&mut self, wanted: &str) -> String {
        self.take(wanted.to_upper_camel_case(), "Unnamed", "")
    }

    pub fn snake(&mut self, wanted: &str) -> String {
        self.take(wanted.to_snake_case(), "unnamed", "_")
    }

    fn take(&mut self, cased: String, filler: &str, joint: &str) -> String {
        let letters = cased.nfc().filter(|c| is_name(&format!("x{c}"))).take(MAX_LENGTH);
        let stem = match letters.collect::<String>().nfc().collect::<String>() {
            stem if stem.trim_matches('_').is_empty() => filler.into(),
            stem if is_name(&stem) => stem,
            keyword if is_name(&format!("{keyword}_")) => keyword + "_",
            digits => format!("_{digits}"),
        };
        let number = self.numbers.entry(stem.clone()).or_insert(1);
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            *number += 1;
            name = format!("{}{joint}{number}", stem.trim_end_matches('_'));
        }
        name
    }
}

fn is_name(text: &str) -> bool {
    let mut tokens = Tok::lexer(text);
    tokens.next() == Some(Ok(Tok::Name)) && tokens.span() == (0..text.len())
}

/// `RTSBTTask_FaceTarget_C` gives `FaceTarget`, and `BB_Enemy` gives `Enemy`.
pub fn without_kind(name: &str) -> &str {
    let name = name.strip_suffix("_C").unwrap_or(name);
    let is_kind = |word: &str| {
        ["BT", "BB", "BP", "BTT", "BTS", "BTD", "E"].contains(&word)
            || ["BTTask", "BTService", "BTDecorator"].iter().any(|kind| word.ends_with(kind))
    };
    let Some((first, rest)) = name.split_once('_') else { return name };
    match rest.split_once('_') {
        Some((second, rest)) if second.len() > 1 && is_kind(second) => rest,
        _ if is_kind(first) => rest,
        _ => name,
    }
}

/// `bIsAlert` gives `IsAlert`, and `EOrder` gives `Order`; but `EnemyState` keeps its letter.
pub fn without_letter(name: &str, letter: char) -> &str {
    name.strip_prefix(letter).filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(name)
}
