//! All that is decided about a tree before it is lowered: its calls expanded, what it uses, and where its state lies.

mod fingerprint;
pub(crate) mod layout;
mod schema;
pub mod tree;
mod usage;

use self::layout::Layout;
pub use self::schema::{is_required, parts, signature};
use self::tree::{PartId, Tree};
use self::usage::Usage;
pub use self::usage::{Mocks, hooks_of};
use crate::hir::{Body, CallableId, Program, TreeId};

/// A tree, ready to be lowered.
pub struct Plan<'p> {
    pub tree: Tree<'p>,
    mocks: Mocks<'p>,
    pub(crate) usage: Usage,
    pub(crate) layout: Layout,
}

impl<'p> Plan<'p> {
    /// The program must be free of errors.
    pub fn new(program: &'p Program, root: TreeId, mocks: Mocks<'p>) -> Self {
        let tree = Tree::expand(program, root, if let Mocks::Test(test) = mocks { Some(test) } else { None });
        let usage = Usage::new(&tree, mocks);
        let layout = Layout::new(&tree, &usage, mocks);
        Self { tree, mocks, usage, layout }
    }

    pub(crate) fn body(&self, id: CallableId) -> Option<&'p Body> {
        self.mocks.body(self.tree.program, id)
    }

    /// The tasks, services and functions that the tree can run.
    pub fn callables(&self) -> &[CallableId] {
        &self.usage.callables
    }

    pub(crate) fn index(&self, part: PartId) -> String {
        format!("[{}]", self.tree.parts[part.0 as usize].0)
    }
}
