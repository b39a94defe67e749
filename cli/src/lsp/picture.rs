//! The request `ramus/picture`: a tree as SVG, drawn from the unsaved text.

use ramus_compiler::hir::TreeId;
use ramus_compiler::plan::parts;
use ramus_compiler::plan::tree::{Part, Tree};
use ramus_grammar::Span;
use serde_json::{Value, json};

use super::script::{MAIN, Script};

/// Draws the tree around the cursor, else the one called `fallback`, else the file's first that no other calls.
pub fn draw(script: &Script, offset: Option<u32>, fallback: Option<&str>) -> Result<Value, String> {
    if let Some(error) = script.diagnostics.iter().find(|found| found.is_error()) {
        return Err(format!("{}: {}", script.place(error.span), error.message));
    }
    let program = &script.program;
    let mut trees = program.roots().into_iter().chain(TreeId::all(program));
    let id = (offset.and_then(|offset| script.tree_around(Span::new(MAIN, offset, offset))))
        .or_else(|| script.tree(fallback?))
        .or_else(|| trees.find(|&id| program[id].decl.span.file == MAIN))
        .ok_or("this script has no tree")?;
    let (name, tree) = (&program[id].decl.name, Tree::expand(program, id));
    let head = |part| match part {
        Part::Node(id) => tree[id].source.head,
        Part::Decorator(id) => tree[id].source.head,
        Part::Service(id) => tree[id].source.head,
    };
    let places: Vec<_> = tree.parts.iter().map(|&(_, part)| script.location(head(part).span)).collect();
    let svg = crate::picture::svg(name, &parts(&tree, &script.files));
    Ok(json!({ "tree": name, "svg": svg, "location": script.location(program[id].decl.span), "parts": places }))
}
