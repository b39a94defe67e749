//! Moving a branch, attachments included, into a tree of its own, which changes nothing about how it runs.

use ramus_compiler::hir::{Access, LocalId, LocalKind, Symbol};
use ramus_grammar::Span;

use super::proposal::{Proposal, above, below, fresh};
use crate::lsp::cursor::Cursor;
use crate::lsp::rename::is_name;
use crate::lsp::script::{Script, errors};
use crate::lsp::workspace::Workspace;

pub fn propose(workspace: &Workspace, script: &Script, selection: Span) -> Option<Proposal> {
    let (program, syntax) = (&script.program, &script.main().syntax);
    // A selection of whole lines holds white space and comments at its ends.
    let mut selected = syntax.tokens.iter().map(|token| token.span).filter(|&token| selection.contains(token));
    let span = selected.next().map_or(selection, |first| first.to(selected.next_back().unwrap_or(first)));
    let (tree, node) = (&program[script.tree_around(span)?], script.branch_around(span)?);
    if std::ptr::eq(node, &tree.top) || syntax.items.iter().any(|item| item.damaged && item.span == tree.decl.whole) {
        return None;
    }

    let capital = |word: &str| -> String {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
    };
    let label: String =
        node.label.iter().flat_map(|label| label.split(|c: char| !c.is_alphanumeric())).map(capital).collect();
    let cursor = Cursor::new(script, span.start);
    let name = fresh(if is_name(&label) { &label } else { "Branch" }, |name| cursor.callable(name).is_some());

    let parameter = |&id: &LocalId| {
        let mut uses = script.references(Symbol::Local(id));
        uses.retain(|found| node.span.contains(found.span));
        let is_out = program[id].kind == LocalKind::Out || uses.iter().any(|found| found.access == Access::Write);
        let arg = format!("{}{}", if is_out { "out " } else { "" }, program[id].decl.name);
        (!uses.is_empty()).then(|| (format!("{arg}: {}", program.spell(program[id].ty)), arg))
    };
    let (params, args): (Vec<String>, Vec<String>) =
        tree.params.iter().chain(&tree.variables).filter_map(parameter).unzip();
    let params = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
    let uses = tree.board.map(|board| format!(" uses {}", program[board].decl.name)).unwrap_or_default();

    let moved = above(script, node.span).to(node.span);
    let indent = script.indent(moved).unwrap_or_default();
    let lines = script.files.text(moved).lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
    let body: String = lines.map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    let edits = vec![
        script.edit(moved, &format!("{name}({})", args.join(", "))),
        script.edit(below(script, tree.decl.whole), &format!("\n\ntree {name}{params}{uses} {{\n{body}}}")),
    ];
    let sound = errors(&script.after(workspace, &edits)?) <= errors(script);
    sound.then(|| (format!("Extract this branch into the tree `{name}`"), edits))
}
