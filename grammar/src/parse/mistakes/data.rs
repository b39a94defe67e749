//! Guesses about lists, structs and where variables stand.

use super::Stumble;
use crate::Tok;
use crate::diagnostic::{Diagnostic, Edit};
use crate::errors::{GRAMMAR, HABIT, shorten};

impl Stumble<'_> {
    pub(super) fn list_type(&self) -> Option<Diagnostic> {
        let span = self.span(0);
        let before_type = matches!(self.kind(-1), Tok::Colon | Tok::Arrow | Tok::Lt) && !self.expects("NUMBER");
        let after_type = self.expects("?") || self.kind(-1) == Tok::Question;
        let spelling = |span, element: &str, capacity: &str| {
            let help =
                format!("write `list<{}, {}>`, with the most that it may hold", shorten(element), shorten(capacity));
            HABIT.at(span, "a list's type is written `list<T, N>`").help(help)
        };
        let error = match [0, 1, 2, 3, 4].map(|ahead| self.kind(ahead)) {
            [Tok::OpenBracket, Tok::Name, Tok::Semicolon | Tok::Comma, _, Tok::CloseBracket] if before_type => {
                let (whole, element, capacity) = (span.to(self.span(4)), self.text(1), self.text(3));
                spelling(whole, element, capacity).fix(whole, format!("list<{element}, {capacity}>"))
            }
            [Tok::OpenBracket, element, ..] if before_type => {
                spelling(span, if element.is_name() { self.text(1) } else { "int" }, "8")
            }
            [Tok::OpenBracket, Tok::Number, Tok::CloseBracket, ..] if self.expects("?") && self.kind(-1).is_name() => {
                let (whole, element, capacity) = (self.span(-1).to(self.span(2)), self.text(-1), self.text(1));
                spelling(whole, element, capacity).fix(whole, format!("list<{element}, {capacity}>"))
            }
            [Tok::OpenBracket, Tok::CloseBracket, ..] if after_type && self.kind(-1).is_name() => {
                spelling(self.span(-1).to(self.span(1)), self.text(-1), "8")
            }
            [Tok::OpenBracket, element, ..] if after_type => {
                spelling(span, if element.is_name() { self.text(1) } else { "int" }, "8")
            }
            [Tok::Gt | Tok::Ge, ..] if after_type && self.expects(",") => GRAMMAR
                .at(span, "a list needs a capacity, since an agent has a fixed size")
                .help("say how many it may hold, as in `list<int, 8>`")
                .suggest(span.before(), ", 8"),
            [Tok::Ge, ..] if self.expects(">") => GRAMMAR
                .at(span, "the `>` of a type and the `=` after it need a space between them")
                .help("write `> =`")
                .fix(span, "> ="),
            _ => return None,
        };
        Some(error)
    }

    pub(super) fn data(&self) -> Option<Diagnostic> {
        let span = self.span(0);
        let error = match [-1, 0, 1, 2].map(|offset| self.kind(offset)) {
            [Tok::Name, Tok::OpenBrace, field, Tok::Colon] if field.is_name() && !self.kind(-2).is_name() => {
                self.braced_fields()
            }
            [Tok::Dot, Tok::Dot, ..] => HABIT
                .at(self.span(-1).to(span), "there are no ranges")
                .help("loop over a list: `for x in [0, 1, 2]`, or `for i, x in xs` for the indices"),
            [_, Tok::Question, Tok::Dot, _] if self.expects("*") => HABIT
                .at(span.to(self.span(1)), "there is no `?.` operator")
                .help("test the value against `none` first, or give it a fallback with `??`"),
            [_, _, Tok::In, _] if matches!(self.text(0), "not" | "!") => self.not_in(0),
            [_, Tok::In, ..] if self.text(-1) == "not" => self.not_in(-1),
            [Tok::CloseParen, Tok::Dot | Tok::OpenBracket | Tok::Assign, ..] if self.expects_statement() => GRAMMAR
                .at(span, "what a call gives cannot be changed")
                .help("keep it in a variable with `let`, and change that"),
            [_, Tok::Out | Tok::Extern | Tok::Let | Tok::Var, name, _]
                if name.is_name() && self.source.kind(0) == Tok::Struct =>
            {
                let word = span.to(self.span(1).before());
                let error = GRAMMAR.at(span, format!("a field takes no `{}`", self.text(0)));
                error.help("write just its name and type, as in `threat: float`").suggest(word, "")
            }
            _ => return None,
        };
        Some(error)
    }

    fn braced_fields(&self) -> Diagnostic {
        let (name, field) = (shorten(self.text(-1)), shorten(self.text(1)));
        let error = HABIT.at(self.span(0), "a struct is made with parentheses, not braces");
        let mut error = error.help(format!("write `{name}({field}: …)`"));
        let is_brace = |offset: &isize| matches!(self.kind(*offset), Tok::OpenBrace | Tok::CloseBrace | Tok::Unknown);
        if let Some(end) = (1..).find(is_brace).filter(|&end| self.kind(end) == Tok::CloseBrace) {
            error = error.suggest(self.span(-1).after().to(self.span(0)), "(");
            error.fix.iter_mut().for_each(|fix| fix.edits.push(Edit { span: self.span(end), text: ")".into() }));
        }
        error
    }

    fn not_in(&self, offset: isize) -> Diagnostic {
        HABIT.at(self.span(offset).to(self.span(offset + 1)), "`in` has no negative form").help("write `!(x in xs)`")
    }

    pub(super) fn variable(&self) -> Option<Diagnostic> {
        let span = self.span(0);
        if !self.kind(1).is_name() {
            return None;
        }
        let error = match self.kind(0) {
            Tok::Let if self.expects("var") && self.expects("do") => {
                HABIT.at(span, "a tree's variable is declared with `var`").help("write `var`").fix(span, "var")
            }
            Tok::Let | Tok::Var if self.expects("do") || self.at_top_of_tree() => GRAMMAR
                .at(span, "a variable cannot stand among nodes")
                .help("declare it with `var` at the start of the tree, before the top node and its attachments"),
            Tok::Var if self.source.kind(0) == Tok::Blackboard => HABIT
                .at(span, "a key is declared without `var`")
                .help("write its name and type, as in `health: int = 100`"),
            _ => return None,
        };
        Some(error)
    }
}
