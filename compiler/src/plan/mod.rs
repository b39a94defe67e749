//! All that is decided about a tree before it is lowered: its calls expanded, what it uses, and where its state lies.

mod fingerprint;
pub mod layout;
mod mocks;
mod schema;
mod targets;
pub mod tree;
mod usage;
mod uses;

use ramus_grammar::Span;

use self::layout::Layout;
pub use self::layout::is_required;
pub use self::mocks::Mocks;
pub use self::schema::{parts, signature};
use self::tree::{PartId, Tree};
use self::usage::Usage;
pub use self::usage::hooks_of;
use crate::hir::{Body, CallableId, Program, TreeId};

/// A tree, ready to be lowered.
pub struct Plan<'p> {
    pub tree: Tree<'p>,
    pub mocks: Mocks<'p>,
    pub usage: Usage<'p>,
    pub layout: Layout,
}

impl<'p> Plan<'p> {
    /// The program must be free of errors.
    pub fn new(program: &'p Program, root: TreeId, mocks: Mocks<'p>) -> Self {
        let tree = Tree::with_mocks(program, root, mocks);
        let usage = Usage::new(&tree, mocks);
        let layout = Layout::new(&tree, &usage, mocks);
        Self { tree, mocks, usage, layout }
    }

    pub fn body(&self, id: CallableId) -> Option<&'p Body> {
        self.mocks.body(self.tree.program, id)
    }

    /// The function and the call behind an extern of the schema, where mocks stand in and that has none.
    pub fn unmocked_call(&self, external: usize) -> Option<(CallableId, Span)> {
        self.usage.externs.get(external).and_then(|&(id, call)| Some((id, call?)))
    }

    /// The tasks, services and functions that the tree can run.
    pub fn callables(&self) -> &[CallableId] {
        &self.usage.callables
    }

    pub fn index(&self, part: PartId) -> String {
        format!("[{}]", self.tree.parts[part.0 as usize].0)
    }
}
