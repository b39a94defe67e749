//! Text to tokens and comments. A mistake whose meaning is plain is reported, and read as it was meant.

use logos::Logos;

use crate::diagnostic::Diagnostic;
use crate::{FileId, Span, Tok, Token, errors};

/// Past this many errors a file is hardly a script, and the rest of it is not read.
pub(crate) const MAX_ERRORS: usize = 1000;

#[derive(Default)]
pub(crate) struct Lexed {
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    /// Errors after which the tokens are those that were meant.
    pub repaired: Vec<Diagnostic>,
    /// Errors that swallowed text, and so damage their declaration.
    pub unclosed: Vec<Diagnostic>,
    /// Where reading stopped, if that was before the end.
    pub unread: Option<usize>,
}

pub(crate) fn lex(file: FileId, text: &str) -> Lexed {
    let mut lexed = Lexed::default();
    for (kind, range) in Tok::lexer(text).spanned() {
        if lexed.repaired.len() + lexed.unclosed.len() >= MAX_ERRORS {
            lexed.unread = Some(range.start);
            break;
        }
        let span = Span::new(file, range.start as u32, range.end as u32);
        lexed.take(kind.unwrap_or(Tok::Unknown), span, text);
    }
    if let Some((at, _)) = text.match_indices('\r').find(|(at, _)| !text[at + 1..].starts_with(['\r', '\n'])) {
        lexed.repaired.push(errors::lone_carriage_return(Span::new(file, at as u32, at as u32)));
    }
    lexed
}

impl Lexed {
    fn take(&mut self, kind: Tok, span: Span, source: &str) {
        let text = &source[span.range()];
        match kind {
            Tok::LineComment => self.comments.push(span),
            Tok::BlockComment if text.len() >= 4 && text.ends_with("*/") => self.comments.push(span),
            Tok::BlockComment => {
                self.unclosed.push(errors::unclosed_comment(Span { end: span.start + 2, ..span }));
                self.unread = Some(span.start as usize);
            }
            Tok::HashComment => self.repaired.push(errors::hash_comment(Span { end: span.start + 1, ..span })),
            Tok::String | Tok::OddString => self.string(kind, span, text),
            Tok::Lookalike => self.lookalike(span, source),
            _ => self.tokens.push(Token { kind, span }),
        }
    }

    fn string(&mut self, kind: Tok, span: Span, text: &str) {
        self.tokens.push(Token { kind: Tok::String, span });
        let closers: &[char] =
            if kind == Tok::String { &['"'] } else { &['"', '“', '”', '＂', '\'', '‘', '’'] };
        let mut chars = text.chars();
        chars.next();
        let inside = chars.as_str().strip_suffix(closers);
        match inside.filter(|inside| inside.bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 0) {
            None => self.unclosed.push(errors::unclosed_string(span)),
            Some(inside) if kind == Tok::OddString => self.repaired.push(errors::odd_quotes(span, inside)),
            Some(_) => {}
        }
    }

    fn lookalike(&mut self, span: Span, source: &str) {
        let text = &source[span.range()];
        let meant = plain_form(text);
        let mut kinds = Tok::lexer(&meant).map(|kind| kind.unwrap_or(Tok::Unknown));
        // The first token takes the whole span, so that tokens never overlap.
        self.tokens.extend(kinds.next().map(|kind| Token { kind, span }));
        self.tokens.extend(kinds.map(|kind| Token { kind, span: span.after() }));
        report_lookalike(&mut self.repaired, span, meant, source);
    }
}

/// A keyboard left in the wrong mode is one mistake, however many characters of a line it touched.
pub(crate) fn report_lookalike(repaired: &mut Vec<Diagnostic>, span: Span, meant: String, source: &str) {
    if let Some(last) = repaired.last_mut()
        && last.code.id == errors::LOOKALIKE.id
        && let Some(fix) = &mut last.fix
        && let Some(edit) = fix.edits.last()
        && !source[edit.span.end as usize..span.start as usize].contains('\n')
    {
        fix.edits.push(crate::diagnostic::Edit { span, text: meant });
    } else {
        repaired.push(errors::lookalike(span, &source[span.range()], &meant));
    }
}

fn plain_form(text: &str) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        match c {
            '、' => plain.push(','),
            '。' => plain.push('.'),
            '−' | '–' | '—' => plain.push('-'),
            '×' => plain.push('*'),
            '≤' => plain.push_str("<="),
            '≥' => plain.push_str(">="),
            '≠' => plain.push_str("!="),
            // The full-width forms are ASCII at a fixed distance.
            '\u{ff01}'..='\u{ff5e}' => plain.push(char::from((c as u32 - 0xfee0) as u8)),
            _ => plain.push(c),
        }
    }
    match plain.as_str() {
        "&" => "&&".into(),
        "===" => "==".into(),
        "!==" | "<>" => "!=".into(),
        _ => plain,
    }
}
