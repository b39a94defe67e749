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
                .help("repeat a node with `@loop`, or for each element of a list with `@each(x in xs)`"),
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

    /// Whether this is inside a tree, and in none of its arguments and `do` blocks.
    fn among_nodes(&self) -> bool {
        let mut openers = std::iter::successors(self.opener(), |&index| Stumble { index, ..*self }.opener());
        matches!(self.source.kind(0), Tok::Tree | Tok::At)
            && openers.all(|index| {
                let kinds = [-2, -1, 0].map(|offset| Stumble { index, ..*self }.kind(offset));
                kinds[2] == Tok::OpenBrace && !matches!(kinds, [_, Tok::Do, _] | [Tok::Do, Tok::String, _])
            })
    }

    /// The arms of a `match` that is a node.
    pub(super) fn state(&self) -> Option<Diagnostic> {
        let span = self.span(0);
        let wants_node = self.kind(-1) == Tok::FatArrow && self.expects("do");
        let error = match self.kind(0) {
            Tok::OpenBrace if wants_node => GRAMMAR
                .at(span, "this `match` is a node, so each arm is one node, not a block")
                .help("write `sequence { … }` for several nodes, or `do { … }` for statements")
                .suggest(span.before(), "sequence "),
            Tok::CloseBrace | Tok::Comma | Tok::Semicolon | Tok::Else if wants_node => GRAMMAR
                .at(self.span(-1), "this arm has no node")
                .help("give it one, such as `idle()` to stay or `succeed()` to go on"),
            Tok::OpenBrace if self.kind(-1) == Tok::Match && self.expects("NUMBER") => GRAMMAR
                .at(self.span(-1), "`match` needs a value to choose by")
                .help("write `match key { … }`, where the key is an enum"),
            _ if !self.among_nodes() => return None,
            Tok::OpenBrace | Tok::OpenParen if self.expects("=>") => GRAMMAR
                .at(self.span(-1), "an arm of a `match` is its cases, `=>` and one node")
                .help("write `Variant => node`, and put several nodes in a `sequence { … }`"),
            Tok::At if self.expects("none") && !self.expects("NUMBER") => {
                GRAMMAR.at(span, "an attachment stands on an arm's node, not on the arm").help("move it after the `=>`")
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
