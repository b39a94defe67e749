//! Markdown in which a script's own text cannot become a link, an image or a tag.

use gen_lsp_types::{MarkupContent, MarkupKind};

use crate::console::printable;

/// Paragraphs, without the empty ones.
pub fn page(paragraphs: impl IntoIterator<Item = String>) -> MarkupContent {
    let paragraphs: Vec<String> = paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect();
    MarkupContent { kind: MarkupKind::Markdown, value: paragraphs.join("\n\n") }
}

/// At least this many backticks, and more than stand together anywhere in the text.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

pub fn block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}ramus\n{text}\n{fence}")
}

pub fn code(text: &str) -> String {
    let (fence, gap) = (fence(text, 1), if text.is_empty() || text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", printable(text))
}

/// Prose, in which only `code` between backticks is set apart.
pub fn prose(text: &str) -> String {
    let line = |line: &str| -> String {
        let pieces: Vec<&str> = line.split('`').collect();
        if pieces.len().is_multiple_of(2) || line.contains("``") {
            return escape(line);
        }
        pieces
            .iter()
            .enumerate()
            .map(|(index, piece)| if index % 2 == 0 { escape(piece) } else { code(piece) })
            .collect()
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let within_word =
            || text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric);
        let underlines =
            || matches!(c, '=' | '-') && text[..at].trim_start().is_empty() && !text[at + 1..].starts_with(' ');
        if "\\`*[]<>#&|~".contains(c) || c == '_' && !within_word() || underlines() {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A list under a title. Empty without items.
pub fn list(title: &str, items: &[String]) -> String {
    let lines: String = items.iter().map(|item| format!("\n- {item}")).collect();
    if items.is_empty() { lines } else { format!("{title}{lines}") }
}

/// The same, cut short if it is long.
pub fn short_list(title: &str, mut items: Vec<String>) -> String {
    const SHOWN: usize = 12;
    if items.len() > SHOWN {
        let more = format!("and {} more", items.len() - SHOWN);
        items.splice(SHOWN.., [more]);
    }
    list(title, &items)
}

/// The text of a page that this module wrote, for an editor that shows no Markdown. Code keeps its backticks.
pub fn plain(page: &str) -> String {
    let mut fence = None;
    let lines = page.lines().filter_map(|line| {
        let opened = line.strip_suffix("ramus").filter(|rest| rest.len() >= 3 && rest.bytes().all(|byte| byte == b'`'));
        match fence {
            None if opened.is_some() => fence = opened,
            Some(open) if line == open => fence = None,
            Some(_) => return Some(line.to_owned()),
            None => return Some(plain_line(line)),
        }
        None
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn plain_line(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some(at) = rest.find(['\\', '`', '[', ']']) {
        text += &rest[..at];
        rest = &rest[at..];
        let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
        // Which bytes are kept, and where the text goes on.
        let (kept, next) = match rest.as_bytes() {
            [b'\\', escaped, ..] if escaped.is_ascii() => (1..2, 2),
            [b'`', ..] => {
                let end = rest[ticks.len()..].find(ticks).map_or(ticks.len(), |inside| inside + 2 * ticks.len());
                (0..end, end)
            }
            [b'[', ..] if rest.contains("](") => (0..0, 1),
            [b']', b'(', ..] => (0..0, rest.find(')').map_or(rest.len(), |close| close + 1)),
            _ => (0..1, 1),
        };
        text += &rest[kept];
        rest = &rest[next..];
    }
    text + rest
}
