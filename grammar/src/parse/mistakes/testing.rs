//! Mistakes in a test's agents, and in setups.

use super::Stumble;
use crate::Tok;
use crate::diagnostic::Diagnostic;
use crate::errors::GRAMMAR;

impl Stumble<'_> {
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
