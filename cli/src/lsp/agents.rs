//! The agents of the test or the setup that a cursor is in.

use ramus_compiler::builtins::Builtin;
use ramus_compiler::hir::{CallableId, Symbol, TreeId};
use ramus_grammar::Tok;

use super::cursor::Cursor;

impl Cursor<'_> {
    /// Or in a setup, or a `verify` block.
    pub fn in_test(&self) -> bool {
        [Tok::Test, Tok::Setup, Tok::Verify].into_iter().any(|word| self.in_declaration(word))
    }

    /// The tree that the test or the setup is for.
    pub fn subject(&self) -> Option<TreeId> {
        let word =
            (self.declaration.filter(|_| self.in_test())?..self.at).find(|&index| self.kind(index) == Tok::For)?;
        self.script.tree(self.text(word + 1))
    }

    /// The tree of the agent whose name stands before the dot with this index.
    pub fn agent_before(&self, dot: usize) -> Option<TreeId> {
        let is_alone = self.kind(dot) == Tok::Dot && self.kind(dot.wrapping_sub(2)) != Tok::Dot;
        let test = self.declaration.filter(|_| is_alone && self.in_declaration(Tok::Test))?;
        let declares = |&word: &usize| {
            [self.kind(word), self.kind(word + 2)] == [Tok::Agent, Tok::Assign]
                && self.text(word + 1) == self.text(dot - 1)
        };
        self.script.tree(self.text((test..dot).find(declares)? + 3))
    }

    /// Whether a setup can run for an agent of this tree.
    pub fn serves(&self, setup: CallableId, tree: Option<TreeId>) -> bool {
        let program = &self.script.program;
        let board = |tree: Option<TreeId>| program[tree?].board;
        let wanted = program[setup].setup.map(|setup| board(setup.tree));
        wanted
            .is_some_and(|wanted| wanted.is_none_or(|wanted| program.lineage(board(tree)).any(|known| known == wanted)))
    }

    pub fn keys_of_agent(&self, tree: TreeId) -> impl Iterator<Item = Symbol> {
        self.script.keys(self.script.program[tree].board).into_iter().map(Symbol::Key)
    }

    pub fn methods_of_agent(&self, tree: TreeId) -> impl Iterator<Item = Symbol> {
        let setups = CallableId::all(&self.script.program).filter(move |&id| self.serves(id, Some(tree)));
        let builtins = Builtin::ALL.iter().copied().filter(|builtin| builtin.is_method());
        setups.map(Symbol::Callable).chain(builtins.map(Symbol::Builtin))
    }

    /// What the name with this index means after an agent's dot.
    pub fn member_of_agent(&self, tree: TreeId, name: usize) -> Option<Symbol> {
        let is_it = |&symbol: &Symbol| self.script.name(symbol) == self.text(name);
        if self.kind(name + 1) == Tok::OpenParen {
            self.methods_of_agent(tree).find(is_it)
        } else {
            self.keys_of_agent(tree).find(is_it)
        }
    }
}
