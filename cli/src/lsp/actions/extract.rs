//! Moving a branch, attachments included, into a tree of its own, which changes nothing about how it runs.

use ramus_compiler::hir::{Access, LocalId, LocalKind, Origin, Symbol};
use ramus_grammar::Span;

use super::proposal::{Proposal, above, below, fresh_everywhere};
use crate::lsp::rename::is_name;
use crate::lsp::script::{Script, errors};
use crate::lsp::workspace::Workspace;

pub fn propose(workspace: &Workspace, script: &Script, selection: Span) -> Option<Proposal> {
    let (program, syntax) = (&script.program, &script.main().syntax);
    // A selection of whole lines holds white space and comments at its ends.
    let mut selected = syntax.tokens.iter().map(|token| token.span).filter(|&token| selection.contains(token));
    let span = selected.next().map_or(selection, |first| first.to(selected.next_back().unwrap_or(first)));
    let (tree, node) = (&program[script.tree_around(span)?], script.branch_around(span)?);
    if std::ptr::eq(node, &tree.top)
        || matches!(node.origin, Origin::Arm | Origin::Steps)
        || syntax.items.iter().any(|item| item.damaged && item.span == tree.decl.whole)
    {
        return None;
    }

    let capital = |word: &str| -> String {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
    };
    let label: String =
        node.label.iter().flat_map(|label| label.split(|c: char| !c.is_alphanumeric())).map(capital).collect();
    let name = fresh_everywhere(workspace, script, if is_name(&label) { &label } else { "Branch" });

    // What the node tells its parent stays on the call.
    let staying = node.decorators.iter().filter(|decorator| decorator.kind.is_for_parent());
    let staying: Vec<Span> = staying.map(|decorator| decorator.head.span).collect();
    let uses_of = |id: LocalId| {
        let mut uses = script.references(Symbol::Local(id));
        uses.retain(|found| node.span.contains(found.span) && !staying.iter().any(|head| head.contains(found.span)));
        uses
    };
    let parameter = |&id: &LocalId| {
        let uses = uses_of(id);
        let is_out = program[id].kind == LocalKind::Out || uses.iter().any(|found| found.access == Access::Write);
        let arg = format!("{}{}", if is_out { "out " } else { "" }, program[id].decl.name);
        (!uses.is_empty()).then(|| (format!("{arg}: {}", program.spell(program[id].ty)), arg))
    };
    let mut elements = Vec::new();
    tree.top.walk(&mut |outer| elements.extend(outer.element().filter(|_| !node.span.contains(outer.span))));
    let (mut params, args): (Vec<String>, Vec<String>) =
        tree.params.iter().chain(&tree.variables).chain(&elements).filter_map(parameter).unzip();
    let given = tree.nodes.iter().filter(|&&id| !uses_of(id).is_empty()).map(|&id| &program[id].decl.name);
    params.extend(given.clone().map(|name| format!("{name}: node")));
    let params = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
    let uses = tree.board.map(|board| format!(" uses {}", program[board].decl.name)).unwrap_or_default();

    let moved = above(script, node.span).to(node.span);
    let indent = script.indent(moved).unwrap_or_default();
    let gap = script.indent(moved).map_or(" ".into(), |indent| format!("\n{indent}"));
    let (mut call, mut text) = (String::new(), script.files.text(moved).to_owned());
    for &head in staying.iter().rev() {
        call = format!("{}{gap}{call}", script.files.text(head));
        let (start, end) = ((head.start - moved.start) as usize, (head.end - moved.start) as usize);
        text = text[..start].to_owned() + text[end..].trim_start();
    }
    call += &format!("{name}({})", args.join(", "));
    let children: String = given.map(|name| format!("{gap}    {name}()")).collect();
    if !children.is_empty() {
        call += &format!(" {{{children}{gap}}}");
    }
    let lines = text.lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
    let body: String = lines.map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    let edits = vec![
        script.edit(moved, &call),
        script.edit(below(script, tree.decl.whole), &format!("\n\ntree {name}{params}{uses} {{\n{body}}}")),
    ];
    let sound = errors(&script.after(workspace, &edits)?) <= errors(script);
    sound.then(|| (format!("Extract this branch into the tree `{name}`"), edits))
}
