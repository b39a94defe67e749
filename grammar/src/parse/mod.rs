//! Tokens to a syntax tree, always. A sound file is parsed in one go. Any other is cut into its declarations,
//! and each is parsed alone and gives at most one error, so that no mistake spills into the next.

mod brackets;
mod context;
mod declarations;
mod mistakes;

pub(crate) use context::Context;

use crate::ast::{File, Item, ItemKind};
use crate::diagnostic::Diagnostic;
use crate::lexer::{MAX_ERRORS, lex};
use crate::{FileId, MAX_FILE_SIZE, Span, Tok, Token, errors};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::restriction)]
    grammar
);

/// Parses a file. What could not be understood is in [`File::errors`].
pub fn parse(id: FileId, text: &str) -> File {
    if text.len() > MAX_FILE_SIZE {
        return File { errors: vec![errors::file_too_large(Span::new(id, 0, 0))], incomplete: true, ..File::default() };
    }
    let lexed = lex(id, text);
    let mut file = File { comments: lexed.comments, errors: lexed.repaired, ..File::default() };
    file.incomplete = lexed.unread.is_some();
    let source = Source { file: id, text, tokens: &lexed.tokens };
    match lexed.unclosed.is_empty().then(|| source.parse_sound(&mut file.errors)).flatten() {
        Some(items) => file.items = items,
        None => parse_apart(source, lexed.unclosed, &mut file),
    }
    file.errors.sort_by_key(|error| error.span);
    file.tokens = lexed.tokens;
    file
}

fn parse_apart(source: Source, unclosed: Vec<Diagnostic>, file: &mut File) {
    let mut unclosed = unclosed.into_iter().peekable();
    let mut rest = source.tokens;
    for length in declarations::lengths(source) {
        if file.errors.len() >= MAX_ERRORS {
            file.incomplete = true;
            break;
        }
        let part = Source { tokens: rest.split_off(..length).unwrap_or_default(), ..source };
        let (mut items, mut error) = part.parse_declaration(&mut file.errors);
        let end = rest.first().map_or(u32::MAX, |next| next.span.start);
        let swallowed: Vec<_> = std::iter::from_fn(|| unclosed.next_if(|error| error.span.start < end)).collect();
        // A comment that opens after a whole declaration does it no harm.
        let last = part.tokens.last().map_or(0, |last| last.span.end);
        match swallowed.into_iter().next() {
            Some(comment) if comment.span.start >= last && error.is_none() => file.errors.push(comment),
            first => error = first.or(error),
        }
        if error.is_some() {
            items.iter_mut().for_each(|item| item.damaged = true);
            if !matches!(items[..], [Item { kind: ItemKind::Tree(_) | ItemKind::Test(_) | ItemKind::Callable(_), .. }])
            {
                let words = part.tokens.iter().filter(|token| token.kind.is_name());
                file.doubtful.extend(words.map(|word| part.text(word).to_owned()));
                file.incomplete |= part.tokens.iter().take(2).any(|token| token.kind == Tok::Import);
            }
        }
        file.items.append(&mut items);
        file.errors.extend(error);
    }
    file.errors.extend(unclosed);
}

/// A run of tokens with the text that they point into.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    file: FileId,
    text: &'a str,
    tokens: &'a [Token],
}

impl<'a> Source<'a> {
    fn parse_sound(self, repaired: &mut Vec<Diagnostic>) -> Option<Vec<Item>> {
        if brackets::too_deep(self.tokens).is_some() {
            return None;
        }
        let cx = Context::new(self);
        cx.run(1).filter(|_| cx.is_sound()).inspect(|_| repaired.extend(cx.repaired.take()))
    }

    fn parse_declaration(self, repaired: &mut Vec<Diagnostic>) -> (Vec<Item>, Option<Diagnostic>) {
        let balanced = brackets::balance(self);
        let source = Source { tokens: &balanced.tokens, ..self };
        if let Some(span) = brackets::too_deep(source.tokens) {
            return (Vec::new(), Some(errors::nested_too_deep(span)));
        }
        let cx = Context::new(source);
        let items = cx.run(20).unwrap_or_default();
        repaired.extend(cx.repaired.take());
        let error = match (balanced.unclosed, cx.into_error(), balanced.stray) {
            // A terminal's colour code begins with an invisible character and a `[`.
            (Some(unclosed), Some(error), _) if error.code.id == errors::CHARACTER.id && error.span < unclosed.span => {
                Some(error)
            }
            (Some(unclosed), ..) => Some(unclosed),
            // A closer too many may be an opener too few, which the parser meets first.
            (None, Some(error), Some(stray)) if stray.span < error.span => Some(stray),
            (None, error, stray) => error.or(stray),
        };
        (items, error)
    }

    fn text(self, token: &Token) -> &'a str {
        &self.text[token.span.range()]
    }

    fn kind(self, index: usize) -> Tok {
        self.tokens.get(index).map_or(Tok::Unknown, |token| token.kind)
    }

    /// Whether a line break lies between this token and the one before it.
    fn starts_line(self, index: usize) -> bool {
        index == 0 || {
            let gap = self.tokens[index - 1].span.end as usize..self.tokens[index].span.start as usize;
            self.text[gap].contains(['\n', '\r'])
        }
    }

    /// The width of the white space before a token that starts its line.
    fn indent(self, index: usize) -> usize {
        let before = self.text[..self.tokens[index].span.start as usize].bytes().rev();
        before.take_while(|byte| matches!(byte, b' ' | b'\t')).map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
    }
}
