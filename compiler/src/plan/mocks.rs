//! What stands in for the game.

use crate::hir::{Body, CallableId, Program, Test, TreeId, Varied};

#[derive(Clone, Copy)]
pub enum Mocks<'p> {
    None,
    Files,
    /// The test's own, and then those of the files.
    Test(&'p Test),
    /// The same for the other agents of that test, which are given their arguments as they are spawned.
    Agents(&'p Test),
    /// The same for whichever is running of a tree's tests that [share their code](Test::shares_code).
    Tests(TreeId),
}

impl<'p> Mocks<'p> {
    /// The body to compile for a callable. `None` leaves it to the game.
    pub fn body(self, program: &'p Program, id: CallableId) -> Option<&'p Body> {
        let mock = match self {
            Mocks::None => None,
            Mocks::Files | Mocks::Tests(_) => program[id].mock.as_ref(),
            Mocks::Test(test) if test.values(Varied::Result(id)).is_some() => None,
            Mocks::Test(test) | Mocks::Agents(test) => test.mock(id).or(program[id].mock.as_ref()),
        };
        program[id].body.as_ref().or(mock)
    }

    /// The one test that the code is for.
    pub fn test(self) -> Option<&'p Test> {
        if let Mocks::Test(test) | Mocks::Agents(test) = self { Some(test) } else { None }
    }

    /// The tests that share the code, with their numbers.
    pub fn sharing(self, program: &'p Program) -> impl Iterator<Item = (u32, &'p Test)> {
        let tree = if let Mocks::Tests(tree) = self { Some(tree) } else { None };
        let tests = (0..).zip(if tree.is_some() { &program.tests[..] } else { &[] });
        tests.filter(move |(_, test)| test.tree == tree && test.shares_code(program))
    }
}
