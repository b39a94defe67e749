//! What an action offers, and the names and places for the text that it writes.

use ramus_compiler::diagnostics::Edit;
use ramus_compiler::hir::Symbol;
use ramus_grammar::Span;

use crate::console::printable;
use crate::lsp::script::{MAIN, Script};
use crate::lsp::workspace::Workspace;

/// A title, and the edits.
pub type Proposal = (String, Vec<Edit>);

/// `base`, with a number after it if it is taken.
pub fn fresh(base: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{base}{number}"));
    std::iter::once(base.to_owned()).chain(numbered).find(|name| !taken(name)).unwrap_or_default()
}

/// A name for a new declaration in the main file, which no program that has that file declares.
pub fn fresh_everywhere(workspace: &Workspace, script: &Script, base: &str) -> String {
    let importers = workspace.importers(script, MAIN, "");
    let declares = |script: &Script, name: &str| {
        let program = &script.program;
        let is_top = |symbol| !matches!(symbol, Symbol::Local(_) | Symbol::Key(_) | Symbol::Variant(..));
        program.references.iter().any(|found| is_top(found.symbol) && script.name(found.symbol) == name)
    };
    fresh(base, |name| declares(script, name) || importers.iter().any(|importer| declares(importer, name)))
}

/// What some edits do, in words.
pub fn title(script: &Script, edits: &[Edit]) -> String {
    let describe = |Edit { span, text }: &Edit| {
        let (old, new) = (script.files.text(*span), text.as_str());
        let [old, new] = [old, new].map(|text| brief(&text.split_whitespace().collect::<Vec<_>>().join(" ")));
        let tokens = &script.files[span.file].syntax.tokens;
        let before = tokens[..tokens.partition_point(|token| token.span.end <= span.start)].last();
        match (old.is_empty(), new.is_empty(), before.filter(|token| token.span.end == span.start)) {
            (true, true, _) => "mend the white space".into(),
            (true, false, Some(token)) => format!("add `{new}` after `{}`", brief(script.files.text(token.span))),
            (true, false, None) => format!("add `{new}`"),
            (false, true, _) => format!("remove `{old}`"),
            (false, false, _) => format!("replace `{old}` with `{new}`"),
        }
    };
    let mut steps: Vec<String> = edits.iter().map(describe).collect();
    steps.dedup();
    if steps.len() > 2 {
        steps.splice(2.., ["more".into()]);
    }
    let mut title = steps.join(", and ");
    title.get_mut(..1).map(str::make_ascii_uppercase);
    title
}

fn brief(text: &str) -> String {
    printable(&text.char_indices().nth(60).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end])))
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
