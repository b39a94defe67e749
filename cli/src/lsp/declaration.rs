//! A declaration on one line, with the types that the source leaves out and without its body.

use ramus_compiler::hir::{LocalKind, Symbol, Ty};

use super::describe::keyword;
use super::script::Script;
use super::signature::Signature;

pub fn declaration(script: &Script, symbol: Symbol) -> String {
    let (program, name) = (&script.program, script.name(symbol));
    let signature = || Signature::of(script, symbol).map(|signature| signature.label()).unwrap_or_default();
    match symbol {
        Symbol::Builtin(builtin) => builtin.info().signature(),
        Symbol::Variant(id, _) => format!("{}.{name}", program[id].decl.name),
        Symbol::Const(id) if let Ty::Value(ty) = program[id].ty => {
            let value = program[id].value.spelt();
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
        Symbol::Enum(_)
        | Symbol::Struct(_)
        | Symbol::Message(_)
        | Symbol::Const(_)
        | Symbol::Key(_)
        | Symbol::Local(_) => program.decl(symbol).map(|decl| script.files.one_line(decl.whole)).unwrap_or_default(),
    }
}
