//! Comments and literals. Whatever an asset holds stays inside the one that it is put in.

/// Begins a comment on what was not carried over. No other comment begins so.
const NOTE: &str = "// TODO(import): ";
/// Begins the later lines of one.
const MORE: &str = "//   ";
const WIDTH: usize = 88;

/// Whether it could end a line, or make a line look other than it is.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn within_comment(text: &str) -> String {
    let escape = |c: char| if is_unsafe(c) { c.escape_unicode().to_string() } else { c.to_string() };
    let mut line: String = text.replace('\t', "    ").trim_end().chars().map(escape).collect();
    // These would speak to the compiler, or pass for a note.
    for (start, harmless) in [("ramus:", "ramus :"), ("TODO(import)", "TODO (import)")] {
        if line.trim_start().starts_with(start) {
            line = line.replacen(start, harmless, 1);
        }
    }
    line
}

/// Somebody's own words, line for line, after `//` or `///`.
pub fn comment(marker: &str, text: &str) -> String {
    text.trim().lines().map(|line| format!("{marker} {}\n", within_comment(line))).collect()
}

pub fn note(text: &str) -> String {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace() {
        let most = if lines.len() == 1 { WIDTH - NOTE.len() + MORE.len() } else { WIDTH };
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line += word,
            Some(line) if line.len() + word.len() < most => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    let markers = std::iter::once(NOTE).chain(std::iter::repeat(MORE));
    markers.zip(lines).map(|(marker, line)| format!("{marker}{}\n", within_comment(&line))).collect()
}

/// The notes of a script, each with its line.
pub fn notes(script: &str) -> Vec<(usize, String)> {
    let mut lines = (1..).zip(script.lines().map(str::trim_start)).peekable();
    let mut notes = Vec::new();
    while let Some((number, line)) = lines.next() {
        let Some(mut note) = line.strip_prefix(NOTE).map(String::from) else { continue };
        while let Some((_, line)) = lines.next_if(|(_, line)| line.starts_with(MORE)) {
            note.extend([" ", &line[MORE.len()..]]);
        }
        notes.push((number, note));
    }
    notes
}

pub fn string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\n' | '\t' => c.escape_default().to_string(),
        _ if is_unsafe(c) => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// A negative time counts as zero in Unreal too, and no game lasts for the 31 years of the upper bound.
pub fn duration(seconds: f32) -> String {
    format!("{}s", seconds.clamp(0.0, 1e9).abs())
}

/// `name(a, b)`, or the bare name if there are no arguments.
pub fn with_options(name: &str, options: impl IntoIterator<Item = Option<String>>) -> String {
    let options: Vec<String> = options.into_iter().flatten().collect();
    if options.is_empty() { name.into() } else { format!("{name}({})", options.join(", ")) }
}
