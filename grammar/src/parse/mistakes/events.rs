//! Guesses about messages, and the hooks and attachments that receive them.

use super::Stumble;
use crate::Tok;
use crate::diagnostic::Diagnostic;
use crate::errors::{GRAMMAR, HABIT, shorten};

impl Stumble<'_> {
    pub(super) fn event(&self) -> Option<Diagnostic> {
        let (span, name) = (self.span(0), shorten(self.text(-1)));
        let declares = self.source.kind(0) == Tok::Message;
        let error = match [-3, -2, -1, 0].map(|offset| self.kind(offset)) {
            [.., Tok::OpenBrace] if declares && self.index == 2 => HABIT
                .at(span, "a message's parameters stand in parentheses, not braces")
                .help(format!("write `message {name}(name: type, …)`")),
            [.., Tok::Out] if declares && self.kind(1).is_name() => GRAMMAR
                .at(span, "a message's parameter cannot be `out`")
                .help("write `out` where the message is received, as in `@on(Hit(by: out attacker))`")
                .suggest(span.to(self.span(1).before()), ""),
            [Tok::On, Tok::Message, _, Tok::OpenParen] => HABIT
                .at(span, "a hook has no parameter list")
                .help(format!("write `on message {name} {{ … }}`; it sees the message's parameters by their names")),
            [.., Tok::On] if self.expects("do") => HABIT
                .at(span, "a tree has no hooks")
                .help("to start a branch when a message arrives, write `@on(Message)` before it, in a `selector`"),
            [.., Tok::CloseParen | Tok::Comma]
                if self.expects("{") && self.source.kind(self.opener()?) == Tok::OpenParen =>
            {
                let mut pairs = self.source.tokens[self.opener()?..self.index].windows(2);
                let word = pairs.rfind(|pair| [pair[0].kind, pair[1].kind] == [Tok::Comma, Tok::If])?[1].span;
                GRAMMAR
                    .at(word, "as the name of an argument, `if` is followed by `:`")
                    .help("write `if: condition`")
                    .suggest(word.after(), ":")
            }
            _ => return None,
        };
        Some(error)
    }
}
