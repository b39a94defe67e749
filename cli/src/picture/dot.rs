//! A tree in Graphviz's language. A stack is a table with a row for each card.

use ramus_runtime::schema::Part;

use super::cards::{Card, EDGE_COLOUR, Style, escape, stacks};

/// Describes the tree with this name. `parts` is in order of execution index.
pub fn dot(tree: &str, parts: &[Part]) -> String {
    let mut text = format!(
        "digraph \"{tree}\" {{\n    \
         graph [ordering=out]\n    \
         node [shape=plain, fontname=monospace, fontsize=11, fontcolor=white]\n    \
         edge [color=\"{EDGE_COLOUR}\", arrowhead=none, tailport=s, headport=n]\n"
    );
    let stacks = stacks(tree, parts);
    for (id, stack) in stacks.iter().enumerate() {
        let rows: String = stack.cards.iter().map(row).collect();
        text += &format!("    n{id} [label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"4\">\n{rows}");
        text += "    </table>>]\n";
        for &child in &stack.children {
            text +=
                &format!("    n{id} -> n{child}{}\n", if stacks[child].is_cleanup { " [style=dashed]" } else { "" });
        }
    }
    text + "}\n"
}

fn row(card: &Card) -> String {
    let line = |(style, line): &(Style, String)| {
        // Graphviz would put the node's name in place of `\N`.
        let line = escape(line).replace('\\', r"\\");
        match style {
            Style::Name => format!("<b>{line}</b>"),
            Style::Label | Style::Arguments => line,
        }
    };
    let (lines, Card { colour, index, .. }) = (card.lines.iter().map(line).collect::<Vec<_>>().join("<br/>"), card);
    format!(
        "        <tr><td bgcolor=\"{colour}\" align=\"left\" balign=\"left\">{lines}</td>\
         <td bgcolor=\"{colour}\" align=\"right\" valign=\"top\">{index}</td></tr>\n"
    )
}
