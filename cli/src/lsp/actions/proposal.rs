//! What an action offers, and the names and places for the text that it writes.

use ramus_compiler::diagnostics::Edit;
use ramus_grammar::Span;

use crate::lsp::script::Script;

/// A title, and the edits.
pub type Proposal = (String, Vec<Edit>);

/// `base`, with a number after it if it is taken.
pub fn fresh(base: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{base}{number}"));
    std::iter::once(base.to_owned()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}

/// The place before a declaration or node, and before the comments that stand on the lines directly above it.
pub fn above(script: &Script, span: Span) -> Span {
    let file = &script.files[span.file];
    let mut top = span.before();
    for &comment in file.syntax.comments_before(span.start).iter().rev() {
        if script.indent(comment).is_none() || file.line(comment.end) + 1 < file.line(top.start) {
            break;
        }
        top = comment.before();
    }
    top
}

/// The end of a span, or of the comment that follows it on its line.
pub fn below(script: &Script, span: Span) -> Span {
    let file = &script.files[span.file];
    let next = file.syntax.comments.iter().find(|comment| comment.start >= span.end);
    let adjoins = |comment: &&Span| {
        script.files.text(span.after().to(comment.before())).trim_matches([' ', '\t', ',', ';']).is_empty()
    };
    next.filter(adjoins).map_or(span, |comment| *comment).after()
}
