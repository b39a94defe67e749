//! The tokens that the formatter keeps, each with what the syntax tree says about it.

use std::collections::HashMap;

use crate::ast::File;
use crate::outline::Element;
use crate::{Span, Tok};

#[derive(Clone, Copy)]
pub struct Word {
    pub kind: Tok,
    pub span: Span,
    /// What begins here, if it begins a line.
    pub begins: Option<Element>,
    /// For an opening bracket, the index of its closer. An `if` or `match` that gives a value reaches to its last `}`.
    pub closer: usize,
    /// Whether it opens a list with commas.
    pub list: bool,
    pub short_block: bool,
    /// Whether it is the `<` or `>` of a type.
    pub angle: bool,
    /// Whether it closes entries that were written on several lines, and so stay that way.
    pub ends_rows: bool,
}

impl Word {
    pub fn ends_value(&self) -> bool {
        let kind = self.kind;
        kind.starts_value() && kind != Tok::Not && !kind.is_opener()
            || kind.is_closer()
            || matches!(kind, Tok::Success | Tok::Failure | Tok::Running)
    }
}

pub fn words(text: &str, file: &File) -> Vec<Word> {
    let mut starts = HashMap::new();
    for (element, span) in file.outline() {
        starts.entry(span.start).or_insert((element, span.end));
    }
    let mut words: Vec<Word> = Vec::new();
    // Each open word, with where it ends if it is no bracket.
    let mut open: Vec<(usize, Option<u32>)> = Vec::new();
    for (index, token) in file.tokens.iter().enumerate() {
        let (kind, span, here) = (token.kind, token.span, words.len());
        if matches!(kind, Tok::Comma | Tok::Semicolon) {
            let is_last = file.tokens.get(index + 1).is_some_and(|next| next.kind.is_closer());
            let in_list = open.last().is_some_and(|&(opener, _)| words[opener].list);
            if is_last || !in_list && !matches!(words[..], [.., Word { kind: Tok::For, .. }, _]) {
                continue;
            }
        }
        let list = match kind {
            Tok::OpenParen => words.last().is_some_and(|before| before.kind.is_name() || before.kind == Tok::On),
            Tok::OpenBracket => !words.last().is_some_and(Word::ends_value),
            Tok::OpenBrace => {
                matches!(words[..], [.., Word { kind: Tok::Enum, begins: Some(Element::Item { .. }), .. }, _])
            }
            _ => false,
        };
        let mut word =
            Word { kind, span, begins: None, closer: here, list, short_block: false, angle: false, ends_rows: false };
        match starts.get(&span.start) {
            Some((Element::ShortBlock, _)) => word.short_block = true,
            // Here the word is no name, but leads a condition as `expect` does.
            Some((Element::Claim, _)) => (word.kind, word.begins) = (Tok::Expect, Some(Element::Claim)),
            // An `else if` is part of the `if` before it.
            Some((Element::Choice, _)) if words[here - 1].kind == Tok::Else => {}
            Some(&(Element::Choice, end)) => open.push((here, Some(end))),
            Some(&(Element::TypeArguments, end)) => {
                (word.list, word.angle) = (true, true);
                open.push((here, Some(end)));
            }
            found => word.begins = found.map(|&(element, _)| element),
        }
        if kind.is_opener() {
            open.push((here, None));
        } else if let Some((opener, _)) = open.pop_if(|_| kind.is_closer()) {
            words[opener].closer = here;
            let has_entries = words.get(opener + 1).is_some_and(|first| first.begins == Some(Element::Entry));
            word.ends_rows = has_entries && text[words[opener].span.to(span).range()].contains('\n');
        }
        if let Some((opener, _)) = open.pop_if(|(_, end)| *end == Some(span.end)) {
            words[opener].closer = here;
            word.angle = words[opener].angle;
        }
        words.push(word);
    }
    words
}
