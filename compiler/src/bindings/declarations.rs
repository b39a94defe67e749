//! What bindings in any language expect of a script, in the words that the runtime's linker reads.

use ramus_runtime::link::message_declaration;
use ramus_runtime::schema::Hook;
use ramus_runtime::value::Base;

use crate::hir::*;

pub fn externs(program: &Program) -> Vec<CallableId> {
    CallableId::all(program).filter(|&id| program[id].body.is_none()).collect()
}

/// Whether it is the one hook of an extern that a game must have, which gets the extern's own name.
pub fn is_main(kind: CallableKind, hook: Hook) -> bool {
    matches!((kind, hook), (_, Hook::Start | Hook::Call) | (CallableKind::Service, Hook::Tick))
}

pub fn key(program: &Program, id: KeyId) -> String {
    format!("key {}: {}", program[id].decl.name, program.spell(program[id].ty))
}

pub fn parameter(program: &Program, id: LocalId) -> String {
    format!("parameter {}: {}", program[id].decl.name, program.spell(program[id].ty))
}

/// The keys and the parameters.
pub fn of_tree(program: &Program, id: TreeId) -> impl Iterator<Item = String> {
    let keys = program.keys_of(program[id].board).into_iter().map(|id| key(program, id));
    keys.chain(program[id].params.iter().map(|&id| parameter(program, id)))
}

/// `struct Contact`, or `message Hit` for the struct of a message's parameters.
pub fn title(declared: &Struct) -> String {
    format!("{} {}", if declared.message.is_some() { "message" } else { "struct" }, declared.decl.name)
}

/// The enums, the structs and the messages.
pub fn common(program: &Program) -> impl Iterator<Item = String> {
    let enums = EnumId::all(program).map(|id| Base::Enum(id.0));
    let structs = program.structs.iter().filter(|declared| declared.message.is_none());
    let types = enums.chain(structs.filter_map(|declared| declared.ty.base()));
    let messages = program.messages.iter().map(|message| {
        let payload = message.payload.map(|id| program[id].ty.stored());
        message_declaration(&message.decl.name, payload, &program.codec.types)
    });
    types.filter_map(|base| program.codec.types.declaration(base)).chain(messages)
}
