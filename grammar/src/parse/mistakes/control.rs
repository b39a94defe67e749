//! Guesses about `for`, `match`, and `if` as a value.

use super::Stumble;
use crate::Tok;
use crate::diagnostic::Diagnostic;
use crate::errors::{GRAMMAR, HABIT, other_cases};

impl Stumble<'_> {
    pub(super) fn repetition(&self) -> Option<Diagnostic> {
        let span = self.span(0);
        let other_loop = |span, word: &str| {
            let error =
                HABIT.at(span, format!("there is no `{word}`: only `for` over a list, so that every hook ends"));
            error.help("write `for x in xs { … }`, repeat a node with `@loop`, or spread the work over `on tick`")
        };
        let form = "write `for x in xs { … }`, or `for i, x in xs { … }` for the index too";
        let is_name = matches!(self.kind(1), Tok::Colon | Tok::Assign);
        let error = match self.kind(0) {
            Tok::While if self.expects_statement() && !is_name => other_loop(span, "while"),
            Tok::For | Tok::While if self.expects("do") && !is_name => HABIT
                .at(span, format!("a tree has no `{}`", self.text(0)))
                .help("repeat a node with `@loop`, or go through a list with `for` in a `do` block"),
            _ if self.expects("+=") && matches!(self.text(-1), "loop" | "foreach") => {
                other_loop(self.span(-1), self.text(-1))
            }
            _ if self.expects("+=") && matches!(self.text(-1), "break" | "continue") => HABIT
                .at(self.span(-1), format!("there is no `{}`", self.text(-1)))
                .help("put the rest of the loop's block under an `if`, or leave with `return`"),
            Tok::OpenParen | Tok::Let | Tok::Var if self.kind(-1) == Tok::For && self.opener().is_some() => {
                HABIT.at(span, "`for` is followed by a name for each element").help(form)
            }
            _ if self.expects("in") && !self.expects("==") => {
                let error = HABIT.at(span, "`for` names its list after `in`").help(form);
                if matches!(self.text(0), ":" | "of") {
                    error.fix(self.span(-1).after().to(span), " in")
                } else {
                    error
                }
            }
            _ => return None,
        };
        Some(error)
    }

    pub(super) fn arm(&self) -> Option<Diagnostic> {
        let span = self.span(0);
        let before_arm = self.expects("none") && !self.expects("NUMBER");
        let after_case = self.expects("=>");
        let error = match self.kind(0) {
            _ if after_case && self.text(-1) == "case" && self.kind(0) != Tok::Colon => HABIT
                .at(self.span(-1), "an arm of a `match` begins with its case, without the word `case`")
                .help("write `Variant => …`")
                .suggest(self.span(-1).to(span.before()), ""),
            Tok::Colon | Tok::Arrow if after_case && matches!(self.text(-1), "default" | "_") => {
                other_cases(self.span(-1).to(span), "else =>")
            }
            Tok::Colon | Tok::Arrow | Tok::Assign if after_case => HABIT
                .at(span, format!("an arm's cases are followed by `=>`, not `{}`", self.text(0)))
                .help("write `=>`")
                .fix(self.span(-1).after().to(span), " =>"),
            Tok::Comma | Tok::Or if after_case && self.expects("|") => HABIT
                .at(span, "the cases of an arm are joined with `|`")
                .help("write `A | B => …`")
                .suggest(self.span(-1).after().to(span), " |"),
            Tok::If if after_case => {
                HABIT.at(span, "an arm has no condition of its own").help("put the `if` after the `=>`")
            }
            Tok::Number | Tok::String | Tok::True | Tok::False | Tok::Success | Tok::Failure | Tok::Running
                if before_arm =>
            {
                GRAMMAR
                    .at(span, "a case is a variant of an enum, `none` or `else`")
                    .help("choose between other values with `if` and `else if`")
            }
            Tok::OpenBrace if self.kind(-1) == Tok::FatArrow => GRAMMAR
                .at(span, "this `match` gives a value, so its arms are values, not blocks")
                .help("write `Variant => value`, without braces"),
            _ if self.kind(-1) == Tok::FatArrow && self.expects("{") => GRAMMAR
                .at(span, "this `match` is a statement, so its arms are blocks")
                .help("write `Variant => { … }`; to use its value, write `return match …` or `let x = match …`"),
            _ if self.text(-1) == "switch" && (self.expects("+=") || self.expects("*")) => HABIT
                .at(self.span(-1), "`switch` is spelt `match`")
                .help("write `match value { A => …, else => … }`")
                .suggest(self.span(-1), "match"),
            _ => return None,
        };
        Some(error)
    }

    pub(super) fn choice(&self) -> Option<Diagnostic> {
        if self.expected.len() == 1 && self.expects("else") {
            let error = GRAMMAR.at(self.span(-1), "an `if` that gives a value needs an `else`");
            return Some(error.help("add `else { … }` with the value for when the condition is false"));
        }
        let is_last_value = self.kind(0).starts_value() && self.kind(1) == Tok::CloseBrace && self.expects_statement();
        if is_last_value && self.kind(-1) == Tok::OpenBrace && self.source.kind(0) == Tok::Fn {
            let error = HABIT.at(self.span(0), "a block does not give its last value");
            return Some(error.help("write `return` before it").suggest(self.span(0).before(), "return "));
        }
        let is_statement = matches!(self.kind(0), Tok::Let | Tok::Return | Tok::For);
        (is_statement && self.kind(-1) == Tok::OpenBrace && self.expects("NUMBER")).then(|| {
            GRAMMAR
                .at(self.span(0), "this `if` gives a value, so its braces hold one value and no statements")
                .help("write `if c { a } else { b }`, or begin the statement with the `if`")
        })
    }
}
