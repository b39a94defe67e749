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
        Symbol::Struct(id) => {
            let fields = program[id].fields.iter().map(|&field| declaration(script, Symbol::Local(field)));
            format!("struct {name} {{ {} }}", fields.collect::<Vec<_>>().join(", "))
        }
        Symbol::Key(id) if let Some(derived) = &program[id].derived => {
            format!("let {name}: {} = {}", program.spell(program[id].ty), script.files.one_line(derived.value.span))
        }
        Symbol::Board(id) => {
            let parent = program[id].parent.map(|parent| format!(": {}", program[parent].decl.name));
            format!("blackboard {name}{}", parent.unwrap_or_default())
        }
        Symbol::Key(id) if program[id].board.is_none() => format!("var {name}: {}", program.spell(program[id].ty)),
        Symbol::Local(id) => match program[id].kind {
            LocalKind::Var | LocalKind::TreeVar => format!("var {name}: {}", program.spell(program[id].ty)),
            LocalKind::Let => format!("let {name}: {}", program.spell(program[id].ty)),
            LocalKind::Element => format!("{name}: {}", program.spell(program[id].ty)),
            LocalKind::Param | LocalKind::Out | LocalKind::Field | LocalKind::Node | LocalKind::Agent => {
                script.files.one_line(program[id].decl.whole)
            }
        },
        Symbol::Callable(id) if let Some(setup) = program[id].setup => {
            format!("setup {} for {}", signature(), setup.tree.map_or("?", |tree| &program[tree].decl.name))
        }
        Symbol::Callable(id) => {
            let external = if program[id].body.is_none() { "extern " } else { "" };
            format!("{external}{} {}", keyword(program[id].kind), signature())
        }
        Symbol::Tree(id) => {
            let uses = program[id].board.map(|board| format!(" uses {}", program[board].decl.name));
            let params = program[id].params.iter().chain(&program[id].nodes);
            let mut params: Vec<_> = params.map(|&param| program[param].decl.whole).collect();
            params.sort();
            let params: Vec<String> = params.into_iter().map(|param| script.files.one_line(param)).collect();
            let head = format!("{name}({})", params.join(", "));
            format!("tree {}{}", head.trim_end_matches("()"), uses.unwrap_or_default())
        }
        Symbol::Enum(_) | Symbol::Message(_) | Symbol::Const(_) | Symbol::Key(_) => {
            program.decl(symbol).map(|decl| script.files.one_line(decl.whole)).unwrap_or_default()
        }
    }
}
