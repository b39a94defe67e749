//! Inlay hints: the execution index of each node and attachment.

use gen_lsp_types::{InlayHint, Range};
use ramus_compiler::hir::{Origin, TreeId};
use ramus_compiler::plan::tree::{Part, Tree};

use super::script::{MAIN, Script, touches};

pub fn hints(script: &Script, range: Range) -> Vec<InlayHint> {
    let (wanted, mut found) = (script.span(range), Vec::new());
    for id in TreeId::all(&script.program) {
        let whole = script.program[id].decl.whole;
        if whole.file != MAIN || whole.end < wanted.start || wanted.end < whole.start {
            continue;
        }
        let tree = Tree::expand(&script.program, id);
        for (index, part) in &tree.parts {
            let head = match *part {
                Part::Node(id) => tree[id].source.head.span,
                // An arm shows the index of its branch alone.
                Part::Decorator(id) if tree[tree[id].node].source.origin == Origin::Arm => continue,
                Part::Decorator(id) => tree[id].source.head.span,
                Part::Service(id) => tree[id].source.head.span,
            };
            // What a called tree holds is shown where that is written, with its own numbers.
            if !index.is_empty() && whole.contains(head) && head.start < head.end && touches(wanted, head.start) {
                found.push((head, index.clone()));
            }
        }
    }
    // A node that is passed to a tree has an index for each use, and shows the first.
    found.sort_by_key(|&(head, _)| head);
    found.dedup_by_key(|&mut (head, _)| head);
    let hint = |(head, index): (_, String)| InlayHint {
        position: script.range(head).start,
        tooltip: Some(format!("Execution index {index}. A lower index is a higher priority.").into()),
        label: index.into(),
        kind: None,
        text_edits: None,
        padding_left: None,
        padding_right: Some(true),
        data: None,
    };
    found.into_iter().map(hint).collect()
}
