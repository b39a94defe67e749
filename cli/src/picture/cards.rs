//! What a picture shows of each part, and which parts stand together.

use std::cmp::Ordering;

use ramus_runtime::schema::{Part, PartId, PartKind};
use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

use crate::console::{printable, shorten};

/// How many columns a line of a card may take. A Chinese character takes two.
const COLUMNS: usize = 28;
pub const EDGE_COLOUR: &str = "#8b949e";

/// A node with its attachments.
#[derive(Default)]
pub struct Stack {
    /// From the top down.
    pub cards: Vec<Card>,
    /// `None` is the root, which names the tree.
    pub node: Option<usize>,
    /// Positions in the list of stacks, all after its own.
    pub children: Vec<usize>,
    /// A cleanup runs apart from its sequence's steps, so the line to it is dashed.
    pub is_cleanup: bool,
}

/// One coloured box. Its texts hold no control character.
pub struct Card {
    pub part: Option<usize>,
    pub index: String,
    /// Dark enough for white text, and light enough for a dark page.
    pub colour: &'static str,
    pub lines: Vec<(Style, String)>,
    pub tooltip: String,
}

#[derive(Clone, Copy)]
pub enum Style {
    Name,
    Label,
    Arguments,
}

/// The root first, and every stack before its children.
pub fn stacks(tree: &str, parts: &[Part]) -> Vec<Stack> {
    let (colour, tooltip) = ("#3b424b", visible(&format!("tree {tree}")));
    let root = Card { part: None, index: String::new(), colour, lines: wrap(Style::Name, &tooltip), tooltip };
    let mut stacks = vec![Stack { cards: vec![root], ..Stack::default() }];
    let mut stack_of = vec![0; parts.len()];
    let holder = |part: &Part| part.parent.map(|PartId(parent)| parent as usize);
    for (id, part) in parts.iter().enumerate() {
        if place_in_stack(part.kind).is_eq() {
            stack_of[id] = stacks.len();
            stacks[holder(part).map_or(0, |parent| stack_of[parent])].children.push(stack_of[id]);
            stacks.push(Stack { node: Some(id), ..Stack::default() });
        }
    }
    let mut ordered: Vec<_> = parts.iter().enumerate().collect();
    ordered.sort_by_key(|(_, part)| place_in_stack(part.kind));
    for (id, part) in ordered {
        let node = if stack_of[id] == 0 { holder(part).unwrap_or(id) } else { id };
        stacks[stack_of[node]].cards.push(card(id, part));
        stacks[stack_of[node]].is_cleanup |= part.kind == PartKind::Decorator && part.name == "finally";
    }
    stacks
}

/// Whether a part stands above a node, is one, or stands below one.
pub fn place_in_stack(kind: PartKind) -> Ordering {
    match kind {
        PartKind::Decorator => Ordering::Less,
        PartKind::Composite | PartKind::Task | PartKind::Call => Ordering::Equal,
        PartKind::Service => Ordering::Greater,
    }
}

fn card(id: usize, part: &Part) -> Card {
    let (colour, name, arguments) = match part.kind {
        PartKind::Composite => ("#5b6470", part.name.clone(), &part.args),
        // A task without arguments may have statements.
        PartKind::Task if part.args.is_empty() => ("#7347ad", part.name.clone(), &part.subject),
        PartKind::Task => ("#7347ad", part.name.clone(), &part.args),
        PartKind::Call => ("#9a5518", part.name.clone(), &part.args),
        PartKind::Decorator => ("#2160b8", format!("@{}", part.name), &part.args),
        PartKind::Service => ("#18775c", "@service".into(), &part.args),
    };
    let label = part.label.as_ref().map(|label| format!("\"{label}\"")).unwrap_or_default();
    let lines = [wrap(Style::Name, &name), wrap(Style::Label, &label), wrap(Style::Arguments, arguments)].concat();
    let tooltip = format!("{}:{}: {} {}", visible(&part.file), part.line, visible(&part.text()), visible(&label));
    let tooltip = tooltip.trim_end().into();
    Card { part: Some(id), index: visible(&part.index), colour, lines, tooltip }
}

fn wrap(style: Style, text: &str) -> Vec<(Style, String)> {
    let words = WordSeparator::Custom(|line| Box::new(line.split_inclusive([' ', '(', '，', '。']).map(Word::from)));
    let options = Options::new(COLUMNS).word_separator(words).word_splitter(WordSplitter::NoHyphenation);
    let text = visible(text);
    textwrap::wrap(&text, options)
        .into_iter()
        .filter(|line| !line.is_empty())
        .map(|line| (style, line.into()))
        .collect()
}

/// Cuts a long text short, and spells out the characters that XML cannot hold, even as references.
fn visible(text: &str) -> String {
    printable(&shorten(text)).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}

/// For XML, and for the labels of Graphviz that look like it.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
