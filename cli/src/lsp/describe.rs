//! A symbol, a node or a place in a few words.

use ramus_compiler::hir::{CallableKind, Node, Symbol};
use ramus_grammar::Span;

use super::markdown;
use super::script::Script;
use crate::console::shorten;

pub fn keyword(kind: CallableKind) -> &'static str {
    match kind {
        CallableKind::Task => "task",
        CallableKind::Service => "service",
        CallableKind::Function => "fn",
    }
}

/// In Markdown.
pub fn doc(script: &Script, symbol: Symbol) -> String {
    match symbol {
        Symbol::Builtin(builtin) => builtin.info().doc.into(),
        _ => script.program.decl(symbol).map(|decl| markdown::prose(&script.files.doc(decl.whole))).unwrap_or_default(),
    }
}

/// In Markdown: the node without its attachments and children.
pub fn node(script: &Script, node: &Node) -> String {
    let label = node.label.as_ref().map(|label| format!(" {:?}", shorten(label))).unwrap_or_default();
    markdown::code(&(script.files.one_line(node.head.span) + &label))
}

/// In Markdown: a file and a line, as a link.
pub fn link(script: &Script, span: Span) -> String {
    let target = script.uri(span.file).0.replace('(', "%28").replace(')', "%29");
    let target =
        percent_encoding::utf8_percent_encode(&target, const { &percent_encoding::CONTROLS.add(b' ').add(b'<') });
    format!("[{}]({target}#L{})", markdown::escape(&script.place(span)), script.range(span).start.line + 1)
}
