//! Mistakes in a test's agents, in setups and in `verify` blocks.

use super::Stumble;
use crate::Tok;
use crate::diagnostic::{Diagnostic, closest, one_of};
use crate::errors::GRAMMAR;

impl Stumble<'_> {
    pub(super) fn verifying(&self) -> Option<Diagnostic> {
        let error = |offset, message: &str, help: &str| Some(GRAMMAR.at(self.span(offset), message).help(help));
        let end = if self.on_new_line() { -1 } else { 0 };
        if self.source.kind(0) == Tok::Test && matches!(self.kind(-1), Tok::Vary | Tok::Always | Tok::Whenever) {
            let message = format!("`{}` belongs in a `verify` block, not in a test", self.text(-1));
            return error(-1, &message, "a test checks one case with `expect`; `verify` checks every case");
        }
        if self.source.kind(0) != Tok::Verify {
            return None;
        }
        let members = ["vary", "always", "whenever", "var", "mock"];
        let leads = |kind: &Tok| {
            matches!(kind, Tok::Whenever | Tok::Expect | Tok::Within | Tok::Always | Tok::Vary | Tok::Var | Tok::Mock)
        };
        let last = (0..self.index).rev().map(|index| self.source.kind(index)).find(leads);
        if self.index == 1 {
            error(0, "a `verify` block needs a title in quotes", "write `verify \"what holds\" for Tree { … }`")
        } else if last == Some(Tok::Expect) && (self.on_new_line() || self.kind(0) == Tok::CloseBrace) {
            error(end, "this `whenever` does not say how soon", "end it with a time, such as `within 0.5s`")
        } else if last == Some(Tok::Whenever) && (self.on_new_line() || self.kind(0) == Tok::Within) {
            error(end, "this `whenever` expects nothing", "write `whenever hurt expect active(Flee) within 0.5s`")
        } else if (1..5).any(|back| self.kind(-back) == Tok::Vary)
            && (self.expects("in") && !self.on_new_line() || self.kind(-1) == Tok::In)
        {
            error(end, "`vary` needs a list of values in brackets", "write it like `vary health in [0, 15, 100]`")
        } else if self.expects("always") && self.expects("}") && self.on_new_line() && !self.ended() {
            let help = match closest(self.text(0), members) {
                Some((meant, _)) => format!("did you mean `{meant}`?"),
                None => format!("each line begins with {}", one_of(members)),
            };
            error(0, "a `verify` block has no statements: it plays the game's part itself", &help)
        } else {
            None
        }
    }

    pub(super) fn testing(&self) -> Option<Diagnostic> {
        let (declaration, is_nested) = (self.source.kind(0), self.opener().is_some());
        let follows = |word| self.kind(-1) == word && !self.on_new_line();
        if declaration == Tok::Setup && !is_nested && self.expects("for") {
            let error = GRAMMAR.at(self.span(0), "a setup names the tree that it is for");
            return Some(
                error
                    .help(format!("write `setup {}() for Tree {{ … }}`", self.source.text(self.source.tokens.get(1)?))),
            );
        }
        if declaration == Tok::Setup && !is_nested && self.kind(0) == Tok::OpenParen && self.kind(-2) == Tok::For {
            let error = GRAMMAR.at(self.span(0), "a setup gives its tree no arguments");
            return Some(error.help("each test gives them, in its own heading"));
        }
        if follows(Tok::Setup) && is_nested && (self.kind(0).is_name() || self.kind(0) == Tok::OpenBrace) {
            let error = GRAMMAR.at(self.span(-1), "a setup is declared outside the tests that share it");
            return Some(error.help("declare `setup name() for Tree { … }` in the file, and call it as `name()`"));
        }
        if follows(Tok::Agent) && is_nested && self.kind(0).is_name() && self.kind(1) == Tok::Assign {
            let error = GRAMMAR.at(self.span(-1), "an agent can only be added directly in a `test` block");
            return Some(error.help("move this line there; `name.some_setup()` runs a setup for that agent"));
        }
        if declaration == Tok::Setup && follows(Tok::Mock) {
            let error = GRAMMAR.at(self.span(-1), "a setup holds statements, not mocks");
            return Some(error.help("a mock outside any test serves all of them"));
        }
        let in_agent = declaration == Tok::Test
            && [-2, -3].into_iter().any(|at| self.kind(at) == Tok::Agent && self.kind(at + 1).is_name())
            && !self.expects("}");
        in_agent.then(|| {
            let span = if self.on_new_line() { self.span(-1) } else { self.span(0) };
            GRAMMAR.at(span, "an agent needs a name and a tree").help("write it like `agent buddy = Soldier()`")
        })
    }
}
