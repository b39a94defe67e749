//! Which calls between trees a script can make, and so where each tree's top node stands.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::model::{Link, Node};
use crate::project::Project;

/// The composite that a node is under. Each allows fewer kinds of abort than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Composite {
    Selector,
    Sequence,
    SimpleParallel,
}

impl Composite {
    pub fn of(node: &Node) -> Self {
        match &node.children[..] {
            [main, _] if node.object.builtin() == "BTComposite_SimpleParallel" && !main.is_composite => {
                Self::SimpleParallel
            }
            _ if node.object.class.name.contains("Selector") => Self::Selector,
            _ => Self::Sequence,
        }
    }
}

pub struct Calls {
    /// For each tree.
    pub callees: Vec<BTreeSet<usize>>,
    /// For each tree that is called, the strictest of the composites that it is called under.
    pub parents: Vec<Option<Composite>>,
    /// Why one tree cannot call another.
    pub refused: HashMap<(usize, usize), &'static str>,
}

impl Calls {
    pub fn new(project: &Project) -> Self {
        let count = project.trees.len();
        let mut calls =
            Self { callees: vec![BTreeSet::new(); count], parents: vec![None; count], refused: HashMap::new() };
        for (caller, tree) in project.trees.iter().enumerate() {
            for parent in tree.nodes() {
                let composite = Composite::of(parent);
                // Unreal runs no tree as a main task.
                let children = parent.children.iter().skip(usize::from(composite == Composite::SimpleParallel));
                for callee in children.filter_map(|child| Link::place(&child.callee)) {
                    if calls.admit(project, caller, callee) {
                        calls.parents[callee] = calls.parents[callee].max(Some(composite));
                    }
                }
            }
        }
        calls
    }

    fn admit(&mut self, project: &Project, caller: usize, callee: usize) -> bool {
        if !self.callees[caller].contains(&callee) && !self.refused.contains_key(&(caller, callee)) {
            let [own, theirs] = [caller, callee].map(|tree| Link::place(&project.trees[tree].board));
            let is_inherited = |board| own.is_some_and(|own| project.lineage(own).any(|above| above == board));
            if !theirs.is_none_or(is_inherited) {
                self.refused.insert((caller, callee), "has a blackboard that this tree's does not inherit from");
            } else if self.reaches(callee, caller) {
                self.refused.insert((caller, callee), "runs this tree in turn, and trees cannot recurse");
            } else {
                self.callees[caller].insert(callee);
            }
        }
        self.callees[caller].contains(&callee)
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        let (mut open, mut seen) = (vec![from], HashSet::from([from]));
        while let Some(tree) = open.pop() {
            open.extend(self.callees[tree].iter().filter(|&&callee| seen.insert(callee)));
        }
        seen.contains(&to)
    }
}
