//! A declaration, a node or an attachment in a few words.

use ramus_compiler::hir::{CallableKind, LocalKind, Node, Symbol, Ty};
use ramus_grammar::Span;

use super::markdown;
use super::script::Script;
use super::signature::Signature;

pub fn keyword(kind: CallableKind) -> &'static str {
    ["task", "service", "fn"][kind as usize]
}

/// The declaration on one line, with the types that the source leaves out and without its body.
pub fn declaration(script: &Script, symbol: Symbol) -> String {
    let (program, name) = (&script.program, script.name(symbol));
    let signature = || Signature::of(script, symbol).map(|signature| signature.label()).unwrap_or_default();
    match symbol {
        Symbol::Builtin(builtin) => builtin.info().signature(),
        Symbol::Variant(id, _) => format!("{}.{name}", program[id].decl.name),
        Symbol::Const(id) if let Ty::Value(ty) = program[id].ty => {
            let value = program.codec.decode(ty, program[id].value).spelt();
            format!("const {name}: {} = {value}", program.codec.spell(ty))
        }
        Symbol::Board(id) => {
            let parent = program[id].parent.map(|parent| format!(": {}", program[parent].decl.name));
            format!("blackboard {name}{}", parent.unwrap_or_default())
        }
        Symbol::Key(id) if program[id].board.is_none() => format!("var {name}: {}", program.spell(program[id].ty)),
        Symbol::Local(id) if let kind @ (LocalKind::Var | LocalKind::Let) = program[id].kind => {
            format!("{} {name}: {}", if kind == LocalKind::Var { "var" } else { "let" }, program.spell(program[id].ty))
        }
        Symbol::Callable(id) => {
            let external = if program[id].body.is_none() { "extern " } else { "" };
            format!("{external}{} {}", keyword(program[id].kind), signature())
        }
        Symbol::Tree(id) => {
            let uses = program[id].board.map(|board| format!(" uses {}", program[board].decl.name));
            format!("tree {}{}", signature().trim_end_matches("()"), uses.unwrap_or_default())
        }
        _ => program.decl(symbol).map(|decl| script.files.one_line(decl.whole)).unwrap_or_default(),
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
    let label = node.label.as_ref().map(|label| format!(" {label:?}")).unwrap_or_default();
    markdown::code(&(script.files.one_line(node.head.span) + &label))
}

/// In Markdown: a file and a line, as a link.
pub fn link(script: &Script, span: Span) -> String {
    let target = script.uri(span.file).0.replace('(', "%28").replace(')', "%29");
    let target =
        percent_encoding::utf8_percent_encode(&target, const { &percent_encoding::CONTROLS.add(b' ').add(b'<') });
    format!("[{}]({target}#L{})", markdown::escape(&script.place(span)), script.range(span).start.line + 1)
}
