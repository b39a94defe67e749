//! `ramus tree`

use clap::{Args, ValueEnum};
use ramus_compiler::plan::parts;
use ramus_runtime::schema::{Part, PartId};
use serde_json::json;

use crate::console::{Console, Result, printable, shorten};
use crate::picture;
use crate::script::{self, TreeChoice};

#[derive(Args)]
pub struct Tree {
    #[command(flatten)]
    choice: TreeChoice,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// An outline
    Text,
    /// An array, in index order
    Json,
    /// A picture
    Svg,
    /// A graph for Graphviz
    Dot,
}

impl Tree {
    pub fn run(self, console: &mut Console) -> Result {
        let analysis = script::load(&self.choice.file, console)?;
        // One that takes nodes cannot run, but it can be drawn.
        let named = self.choice.tree.as_ref().and_then(|name| analysis.tree(name));
        let root = named.map_or_else(|| self.choice.choose(&analysis), Ok)?;
        let parts = parts(&ramus_compiler::plan::tree::Tree::expand(&analysis.program, root), &analysis.files);
        let name = &analysis.program[root].decl.name;
        match self.format {
            Format::Text => outline(name, &parts, console),
            Format::Json => console.line(format!("{:#}", json(&parts))),
            Format::Svg => console.write(picture::svg(name, &parts)),
            Format::Dot => console.write(picture::dot(name, &parts)),
        }
        Ok(())
    }
}

/// Shows the tree as it is written: each node below its attachments, with the indices in the margin.
fn outline(name: &str, parts: &[Part], console: &mut Console) {
    let mut below = vec![Vec::new(); parts.len()];
    let mut pending = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        match part.parent {
            Some(PartId(parent)) => below[parent as usize].push(index),
            None => pending.push((index, 0)),
        }
    }
    let width = parts.iter().map(|part| part.index.len()).max().unwrap_or(0);
    console.line(format!("tree {name}"));
    while let Some((node, depth)) = pending.pop() {
        let is_attached = |index: &&usize| picture::place_in_stack(parts[**index].kind).is_ne();
        let (attached, children): (Vec<usize>, Vec<usize>) = below[node].iter().partition(is_attached);
        for part in attached.into_iter().chain([node]).map(|index| &parts[index]) {
            let label = part.label.as_ref().map(|label| format!(" {:?}", shorten(label))).unwrap_or_default();
            let index = if part.index.is_empty() { "-" } else { &part.index };
            console.line(format!(
                "{index:<width$}  {}{}{label}",
                "    ".repeat(depth),
                printable(&shorten(&part.text()))
            ));
        }
        pending.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
    }
}

fn json(parts: &[Part]) -> serde_json::Value {
    let mut unindexed = vec![Vec::new(); parts.len()];
    for part in parts.iter().filter(|part| part.index.is_empty()) {
        part.parent.into_iter().for_each(|PartId(node)| unindexed[node as usize].push(part.text()));
    }
    let indexed = parts.iter().zip(unindexed).filter(|(part, _)| !part.index.is_empty());
    let describe = |(part, decorators): (&Part, Vec<String>)| {
        let mut object = json!({
            "index": part.index,
            "kind": part.kind,
            "name": part.name,
            "label": part.label,
            "text": part.text(),
            "parent": part.parent.map(|parent| &parts[parent.0 as usize].index),
            "file": part.file,
            "line": part.line,
            "column": part.column,
        });
        if part.parent.is_none() || !decorators.is_empty() {
            object["decorators"] = decorators.into();
        }
        object
    };
    indexed.map(describe).collect()
}
