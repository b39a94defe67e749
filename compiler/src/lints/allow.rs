//! `// ramus: allow(CODE)`

use ramus_grammar::Span;
use ramus_grammar::outline::Element;

use crate::diagnostics::{Code, Diagnostic, errors};
use crate::source::{Files, SourceFile};

pub static CODE: Code = Code {
    id: "W0001",
    title: "an `allow` that names no warning",
    explanation: "`// ramus: allow(CODE)` silences a warning or a hint in the declaration, key or node that follows \
        it, and in all that this holds. Several codes are separated by commas. Errors cannot be silenced.",
    wrong: "// ramus: allow(W9999)\ntree Main {\n    idle()\n}",
    right: "// ramus: allow(W0201)\ntree Main {\n    sequence {}\n}",
};

/// Drops the warnings that are allowed, and adds those about the comments themselves.
pub fn apply(files: &Files, warnings: &[&'static Code], found: &mut Vec<Diagnostic>) {
    let (mut allowed, mut own) = (std::collections::HashMap::<&str, Vec<Span>>::new(), Vec::new());
    for file in &files.0 {
        let mut outline = None;
        for &comment in &file.syntax.comments {
            let text = files.text(comment);
            let Some(rest) = text
                .strip_prefix("//")
                .and_then(|rest| rest.trim_start_matches('/').trim_start().strip_prefix("ramus:"))
            else {
                continue;
            };
            let list = rest
                .trim_start()
                .strip_prefix("allow")
                .and_then(|rest| rest.trim_start().strip_prefix('(')?.split_once(')'));
            let Some((list, _)) = list else {
                own.push(
                    CODE.at(comment, "this comment silences nothing").help("write it as `// ramus: allow(W0101)`"),
                );
                continue;
            };
            for word in list.split(',').map(str::trim) {
                let start = comment.start + (word.as_ptr().addr() - text.as_ptr().addr()) as u32;
                let span = Span { start, end: start + word.len() as u32, ..comment };
                match errors().chain(warnings.iter().copied()).find(|code| code.id.eq_ignore_ascii_case(word)) {
                    Some(code) if code.is_error() => {
                        own.push(CODE.at(span, format!("`{word}` is an error, and cannot be silenced")))
                    }
                    Some(code) => allowed.entry(code.id).or_default().extend(reach(
                        file,
                        comment,
                        outline.get_or_insert_with(|| sorted_outline(file)),
                    )),
                    None if word.starts_with(['H', 'h']) && word[1..].parse::<u16>().is_ok() => own.push(
                        CODE.at(span, format!("there is no hint `{word}`"))
                            .help("a hint shows its code in brackets, as in `hint[H0101]`"),
                    ),
                    None => own.push(
                        CODE.at(span, format!("there is no warning `{word}`"))
                            .help("a warning shows its code in brackets, as in `warning[W0101]`"),
                    ),
                }
            }
        }
    }
    found.append(&mut own);
    found.retain(|warning| {
        let places = || std::iter::once(warning.span).chain(warning.related.iter().map(|(span, _)| *span));
        !allowed
            .get(warning.code.id)
            .is_some_and(|spans| spans.iter().any(|span| places().any(|place| span.contains(place))))
    });
}

fn sorted_outline(file: &SourceFile) -> Vec<(Element, Span)> {
    let mut outline = file.syntax.outline();
    outline.sort_by_key(|(_, span)| span.start);
    outline
}

/// What a comment applies to: the thing that follows it, and its own line if it ends one.
fn reach(file: &SourceFile, comment: Span, outline: &[(Element, Span)]) -> impl Iterator<Item = Span> {
    let next = outline.partition_point(|(_, span)| span.start < comment.end);
    // Between attachments, it is still about their whole branch.
    let branch = || outline[..next].iter().rfind(|(element, _)| *element != Element::Line);
    let following = outline.get(next).and_then(|found| if found.0 == Element::Line { branch() } else { Some(found) });
    let line = file.line_range(file.line(comment.start));
    let own_line = Span { start: line.start as u32, end: comment.start, ..comment };
    // Among parameters, it is about the next of them.
    let next_line = file.line_range(file.line(comment.start) + 1);
    [own_line, Span { start: next_line.start as u32, end: next_line.end as u32, ..comment }]
        .into_iter()
        .chain(following.map(|(_, span)| *span))
}
