//! Which nodes ran and which observers fired, over all tests. A called tree counts once, wherever it is called.

use std::collections::BTreeMap;
use std::sync::Arc;

use ramus_compiler::Analysis;
use ramus_compiler::hir::TreeId;
use ramus_compiler::plan::parts;
use ramus_compiler::plan::tree::Tree;
use ramus_grammar::FileId;
use ramus_runtime::schema::{Part, PartKind};

use super::counts::Counts;
use crate::console::{Console, printable};

#[derive(Default)]
pub struct Coverage(BTreeMap<(Arc<str>, u32, u32), (Part, bool)>);

impl Coverage {
    /// Counts a file's own trees, also those that no test reaches.
    pub fn expect_trees_of(&mut self, analysis: &Analysis) {
        let program = &analysis.program;
        let own = |id: &TreeId| program[*id].decl.span.file == FileId(0);
        for root in program.roots().into_iter().filter(own) {
            self.add(&parts(&Tree::expand(program, root), &analysis.files), &[]);
        }
    }

    pub(super) fn add(&mut self, parts: &[Part], counts: &[Counts]) {
        for (index, part) in parts.iter().enumerate() {
            if part.observer || !matches!(part.kind, PartKind::Decorator | PartKind::Service) {
                let (_, covered) =
                    self.0.entry((part.file.clone(), part.line, part.column)).or_insert_with(|| (part.clone(), false));
                *covered |= counts.get(index).is_some_and(|counts| counts.started > 0 || counts.fired > 0);
            }
        }
    }

    pub fn print(&self, console: &mut Console) {
        console.line("");
        for (part, _) in self.0.values().filter(|(_, covered)| !covered) {
            let what = if part.observer { "never fired" } else { "never ran" };
            let label = part.label.as_ref().map(|label| format!(" {label:?}")).unwrap_or_default();
            console.line(printable(&format!(
                "{}:{}:{}: {what}: {}{label}",
                part.file,
                part.line,
                part.column,
                part.text()
            )));
        }
        let share = |observer: bool| {
            let all = self.0.values().filter(|(part, _)| part.observer == observer);
            format!("{} of {}", all.clone().filter(|(_, covered)| *covered).count(), all.count())
        };
        console.line(format!("{} nodes ran, and {} observers fired", share(false), share(true)));
    }
}
