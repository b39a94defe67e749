//! Which nodes ran and which observers fired, over all tests. A called tree counts once, wherever it is called.

use std::collections::BTreeMap;
use std::sync::Arc;

use ramus_compiler::Analysis;
use ramus_compiler::hir::TreeId;
use ramus_compiler::plan::parts;
use ramus_compiler::plan::tree::Tree;
use ramus_grammar::FileId;
use ramus_runtime::schema::{Part, PartId, PartKind, Trigger};

use super::counts::Counts;
use crate::console::{Console, printable};

#[derive(Default)]
pub struct Coverage(BTreeMap<Place, (Part, bool)>);

/// A file, a line, a column, and whether what stands there is meant as an observer.
type Place = (Arc<str>, u32, u32, bool);

/// The observer, as the script has it, that makes this part's requests. A margin makes those of the `@score`s, and a
/// `match` those of all its arms.
fn observer<'a>(part: &'a Part, parts: &'a [Part]) -> Option<&'a Part> {
    let above = |part: &Part| part.parent.map(|PartId(parent)| &parts[parent as usize]);
    match above(part).and_then(above).filter(|_| part.kind == PartKind::Decorator) {
        Some(selector) if part.name == "score" && selector.trigger == Some(Trigger::Scores) => Some(selector),
        Some(choice) if choice.kind == PartKind::Composite && choice.name == "match" => Some(choice),
        _ => part.observer.then_some(part),
    }
}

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
            let counts = counts.get(index).copied().unwrap_or_default();
            if !matches!(part.kind, PartKind::Decorator | PartKind::Service) {
                self.note(part, false, counts.started > 0);
            }
            if let Some(observer) = observer(part, parts) {
                self.note(observer, true, counts.fired > 0);
            }
        }
    }

    fn note(&mut self, part: &Part, as_observer: bool, happened: bool) {
        let place = (part.file.clone(), part.line, part.column, as_observer);
        self.0.entry(place).or_insert_with(|| (part.clone(), false)).1 |= happened;
    }

    pub fn print(&self, console: &mut Console) {
        console.line("");
        for (&(.., as_observer), (part, _)) in self.0.iter().filter(|(_, (_, covered))| !covered) {
            let what = if as_observer { "never fired" } else { "never ran" };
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
            let all = self.0.iter().filter(|(place, _)| place.3 == observer);
            format!("{} of {}", all.clone().filter(|(_, (_, covered))| *covered).count(), all.count())
        };
        console.line(format!("{} nodes ran, and {} observers fired", share(false), share(true)));
    }
}
