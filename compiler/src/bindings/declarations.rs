//! What bindings in any language expect of a script, in the words that the runtime's linker reads.

use ramus_runtime::value::Base;

use crate::hir::*;

pub fn key(program: &Program, id: KeyId) -> String {
    format!("key {}: {}", program[id].decl.name, program.spell(program[id].ty))
}

pub fn parameter(program: &Program, id: LocalId) -> String {
    format!("parameter {}: {}", program[id].decl.name, program.spell(program[id].ty))
}

/// The enums, the structs and the messages.
pub fn common(program: &Program) -> impl Iterator<Item = String> {
    let enums = EnumId::all(program).map(|id| Base::Enum(id.0));
    let types = enums.chain(program.structs.iter().filter_map(|declared| declared.ty.base()));
    let messages = program.messages.iter().map(|message| format!("message {}", message.decl.name));
    types.filter_map(|base| program.codec.types.declaration(base)).chain(messages)
}
