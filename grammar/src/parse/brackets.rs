//! Brackets, before the parser sees them: too many are refused, missing closers are supplied, stray ones dropped.

use super::Source;
use crate::diagnostic::Diagnostic;
use crate::{MAX_NESTING, Span, Tok, Token, errors};

/// The first token that nests too deep, counting brackets and runs of unary operators.
pub(super) fn too_deep(tokens: &[Token]) -> Option<Span> {
    let (mut depth, mut unary) = (0usize, 0);
    let found = tokens.iter().find(|token| {
        unary = if matches!(token.kind, Tok::Not | Tok::Minus) { unary + 1 } else { 0 };
        depth = (depth + usize::from(token.kind.is_opener())).saturating_sub(usize::from(token.kind.is_closer()));
        // A declaration's own braces and the innermost arguments are no levels of what it declares.
        depth.max(unary) > MAX_NESTING + 1
    });
    found.map(|token| token.span)
}

#[derive(Default)]
pub(super) struct Balanced {
    pub tokens: Vec<Token>,
    pub unclosed: Option<Diagnostic>,
    pub stray: Option<Diagnostic>,
    open: Vec<Opener>,
}

struct Opener {
    span: Span,
    /// An index into [`PAIRS`].
    pair: usize,
    /// The indentation of its line.
    indent: usize,
    /// Whether an `if` or a `match` stands directly inside. Only then can parentheses hold a brace.
    holds_choice: bool,
}

/// Each kind of bracket: its tokens, and how they are written.
const PAIRS: [([Tok; 2], [char; 2]); 3] = [
    ([Tok::OpenBrace, Tok::CloseBrace], ['{', '}']),
    ([Tok::OpenParen, Tok::CloseParen], ['(', ')']),
    ([Tok::OpenBracket, Tok::CloseBracket], ['[', ']']),
];
const BRACES: usize = 0;

/// Balances one declaration. Counting tells whether a bracket is missing, and indentation tells which.
pub(super) fn balance(source: Source) -> Balanced {
    let mut surplus = PAIRS.map(|([open, close], _)| -> isize {
        source.tokens.iter().map(|token| isize::from(token.kind == open) - isize::from(token.kind == close)).sum()
    });
    let mut out = Balanced::default();
    let mut indent = 0;
    for (index, &token) in source.tokens.iter().enumerate() {
        let line = source.starts_line(index);
        if line {
            indent = source.indent(index);
        }
        let is_over = |open: &Opener, depth: usize| match token.kind {
            kind if open.pair == BRACES => {
                line && depth > 1 && (indent < open.indent || indent == open.indent && kind != Tok::CloseBrace)
            }
            kind if kind.is_closer() => kind != PAIRS[open.pair].0[1],
            Tok::OpenBrace => !open.holds_choice,
            Tok::At => true,
            // A line that goes on inside them is indented.
            _ => line && indent <= open.indent,
        };
        while let Some(open) = out.open.last().filter(|open| surplus[open.pair] > 0 && is_over(open, out.open.len())) {
            surplus[open.pair] -= 1;
            out.supply();
        }
        if let Some(pair) = PAIRS.iter().position(|([open, _], _)| *open == token.kind) {
            out.open.push(Opener { span: token.span, pair, indent, holds_choice: false });
        } else if let Some(pair) = PAIRS.iter().position(|([_, close], _)| *close == token.kind) {
            let top = out.open.last().filter(|open| open.pair == pair);
            if surplus[pair] < 0 && top.is_none_or(|open| pair == BRACES && line && indent > open.indent) {
                out.stray.get_or_insert_with(|| errors::stray_closer(token.span, PAIRS[pair].1[1]));
                surplus[pair] += 1;
                continue;
            }
            out.open.pop();
        } else if let Some(open) = out.open.last_mut() {
            open.holds_choice |= matches!(token.kind, Tok::If | Tok::Match) && source.kind(index + 1) != Tok::Colon;
        }
        out.tokens.push(token);
    }
    while !out.open.is_empty() {
        out.supply();
    }
    out
}

impl Balanced {
    /// Closes the innermost bracket after the last token.
    fn supply(&mut self) {
        let (Some(open), Some(last)) = (self.open.pop(), self.tokens.last()) else { return };
        let (span, ([_, kind], written)) = (last.span.after(), PAIRS[open.pair]);
        self.unclosed.get_or_insert_with(|| errors::unclosed_bracket(open.span, span, written));
        self.tokens.push(Token { kind, span });
    }
}
