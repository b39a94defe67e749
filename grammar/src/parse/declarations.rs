//! Finds where declarations begin in a file with mistakes, whose brackets cannot be trusted.

use super::Source;
use crate::Tok;

/// The number of tokens in each declaration.
pub(super) fn lengths(source: Source) -> Vec<usize> {
    let mut starts = vec![0];
    let mut depth = 0usize;
    // Attachments belong to the `tree` that follows them.
    let mut attachments = None;
    for (index, token) in source.tokens.iter().enumerate() {
        let previous = source.kind(index.wrapping_sub(1));
        let current = starts[starts.len() - 1];
        let line = source.starts_line(index);
        let after_block = depth == 0 && previous == Tok::CloseBrace;
        let outermost = || depth == 0 || line && source.indent(index) <= source.indent(current);
        if (line || after_block) && token.kind == Tok::At && outermost() {
            attachments.get_or_insert(index);
        } else if (line || after_block || attachments.is_some()) && begins(source, index) {
            if token.kind != Tok::Mock || outermost() {
                let start = attachments.take().filter(|_| token.kind == Tok::Tree || depth == 0).unwrap_or(index);
                starts.extend((start > current).then_some(start));
                depth = 0;
            }
        } else if line && depth == 0 && attachments.is_none() && looks_like_a_heading(source, index) {
            starts.extend((index > current).then_some(index));
        }
        match token.kind {
            Tok::OpenBrace => (depth, attachments) = (depth + 1, None),
            Tok::CloseBrace => (depth, attachments) = (depth.saturating_sub(1), None),
            _ => {}
        }
    }
    starts.push(source.tokens.len());
    starts.windows(2).map(|pair| pair[1] - pair[0]).filter(|&length| length > 0).collect()
}

/// Whether the tokens at `index` can be nothing but the start of a declaration.
fn begins(source: Source, index: usize) -> bool {
    let [first, second, third] = [0, 1, 2].map(|ahead| source.kind(index + ahead));
    match first {
        Tok::Const => source.indent(index) == 0,
        Tok::Extern | Tok::Mock => matches!(second, Tok::Task | Tok::Service | Tok::Fn) && third != Tok::Colon,
        Tok::Setup => second.is_name() && !source.starts_line(index + 1) && matches!(third, Tok::OpenParen | Tok::For),
        Tok::Import | Tok::Test | Tok::Verify => second == Tok::String,
        Tok::Fn | Tok::Task | Tok::Service | Tok::Tree | Tok::Blackboard | Tok::Enum | Tok::Struct | Tok::Message => {
            second.is_name() && !source.starts_line(index + 1)
        }
        _ => false,
    }
}

/// Outside braces, an unindented word after a finished line is meant as a declaration, however it is spelt.
fn looks_like_a_heading(source: Source, index: usize) -> bool {
    let (kind, previous) = (source.kind(index), source.kind(index.wrapping_sub(1)));
    let finished = previous.is_closer() || matches!(previous, Tok::String | Tok::Number | Tok::Name);
    let word = kind.is_name() && kind != Tok::Uses || matches!(kind, Tok::Const | Tok::Extern | Tok::Fn);
    finished && word && source.indent(index) == 0
}
