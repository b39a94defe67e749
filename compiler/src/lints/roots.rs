//! Which trees to expand for each of the scripts that share a program.

use ramus_grammar::FileId;

use crate::hir::{NodeKind, Program, TreeId};
use crate::source::Files;

pub struct Roots {
    /// By tree, the files that call it.
    callers: Vec<Vec<FileId>>,
    /// By file, the trees that it does not call itself.
    own: Vec<Vec<TreeId>>,
    /// Those of them that no script has been given yet.
    waiting: Vec<Vec<TreeId>>,
}

impl Roots {
    pub fn new(files: &Files, program: &Program) -> Self {
        let mut callers = vec![Vec::new(); program.trees.len()];
        for tree in &program.trees {
            tree.top.walk(&mut |node| {
                if let NodeKind::Call(callee, _) = node.kind {
                    callers[callee.0 as usize].push(tree.decl.span.file);
                }
            });
        }
        let mut own = vec![Vec::new(); files.0.len()];
        for tree in program.runnable() {
            let file = program[tree].decl.span.file;
            own[file.0 as usize].extend((!callers[tree.0 as usize].contains(&file)).then_some(tree));
        }
        Self { callers, waiting: own.clone(), own }
    }

    /// The trees that none of the `reached` files calls: all of the script's own, and those of its imports that no
    /// earlier script was given.
    pub fn of(&mut self, script: FileId, reached: &[bool]) -> Vec<TreeId> {
        self.waiting[script.0 as usize].clone_from(&self.own[script.0 as usize]);
        let is_root = |tree: &mut TreeId| !self.callers[tree.0 as usize].iter().any(|file| reached[file.0 as usize]);
        let waiting = self.waiting.iter_mut().zip(reached).filter(|(_, reached)| **reached);
        waiting.flat_map(|(trees, _)| trees.extract_if(.., is_root)).collect()
    }
}
