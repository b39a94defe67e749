//! Direct hooks: the same members of the host, called with what a `ramus_frame` points to.
//!
//! A macro makes the functions, so that they know the host when they are compiled. The C compiler can then inline a
//! member, and leave out all of the `ramus_call` that it does not read.

use ramus_runtime::schema::Hook;
use ramus_runtime::value::{Base, Type};

use super::Generator;
use super::text::string;
use crate::hir::*;
use crate::plan::signature;

/// `ramus_frame_write` has a bit for each.
const MAX_PARAMS: usize = 32;

impl Generator<'_> {
    /// `members` has the hooks of each extern, with their names in the host.
    pub(super) fn direct_hooks(&mut self, externs: &[CallableId], members: &[Vec<(Hook, String)>]) {
        let (program, prefix) = (self.program, self.prefix);
        self.frame_readers();
        let (mut functions, mut entries, mut count) = (String::new(), String::new(), 0);
        for (&id, hooks) in externs.iter().zip(members) {
            let declared = signature(program, id);
            let mut types = declared.params.iter().map(|param| param.ty).chain(declared.result);
            if declared.params.len() > MAX_PARAMS || types.any(|ty| ty.is_aggregate() || ty.base == Base::Name) {
                continue;
            }
            for (hook, member) in hooks.iter().filter(|(hook, _)| *hook != Hook::Message) {
                let constant = format!("RAMUS_HOOK_{hook:?}").to_uppercase();
                self.direct_hook(id, &constant, member);
                emit!(
                    functions,
                    "    static ramus_answer name##_hook_{member}(const ramus_frame *ramus_given) {{ \\
        return {prefix}_direct_{member}(ramus_given, &(host)); \\\n    }} \\"
                );
                let declaration = string(&declared.signature(&program.codec.types));
                emit!(entries, "            {{{declaration}, {constant}, name##_hook_{member}}}, \\");
                count += 1;
            }
        }
        let name = self.constants.take(format!("{prefix}_direct_hooks").to_uppercase());
        emit!(
            self.out,
            "
/** At file scope, defines `ramus_status name(ramus_crowd *crowd)`, which makes a crowd call the members of `host` the
 * fast way. `host` is the one that the crowd was made with, and best a constant. In such a call `call->args` is empty.
 * Message hooks, and externs with a name, a struct or a list, stay as they are. */
#define {name}(name, host) \\
{functions}    static inline ramus_status name(ramus_crowd *crowd) {{ \\
        const ramus_direct_hook hooks[] = {{ \\
{entries}            {{NULL, RAMUS_HOOK_CALL, NULL}}, \\
        }}; \\
        return ramus_crowd_bind_direct(crowd, hooks, {count}); \\
    }} \\
    struct name##_end"
        );
    }

    fn frame_readers(&mut self) {
        let prefix = self.prefix;
        emit!(
            self.out,
            "
RAMUS_INLINE void {prefix}_frame_call(const ramus_frame *frame, ramus_hook hook, ramus_call *call) {{
    uint64_t birth;
    memcpy(&birth, *frame->block + frame->birth_at, 8);
    memcpy(&call->entity, *frame->block + frame->entity_at, 8);
    call->hook = hook;
    call->agent.slot = *frame->slot;
    call->agent.generation = frame->generations[*frame->slot];
    call->now = (ramus_duration)((uint64_t)frame->clock - birth);
    call->dt = frame->dt;
    call->task.agent.slot = call->task.agent.generation = call->task.run = 0;
    call->aborting = false;
    call->state = 0;
    call->text = \"\";
    call->args = call->message_args = NULL;
    call->arg_count = call->message_arg_count = 0;
    call->data = frame->data;
    call->context = frame->context;
}}

RAMUS_INLINE void {prefix}_frame_task(const ramus_frame *frame, ramus_call *call) {{
    call->task.agent = call->agent;
    memcpy(&call->task.run, frame->bytes + frame->run_at, 4);
    call->aborting = (frame->bytes[frame->aborting_at] & frame->aborting_mask) != 0;
    memcpy(&call->state, frame->bytes + frame->state_at, 8);
}}

RAMUS_INLINE const uint8_t *{prefix}_frame_out(const ramus_frame *frame, size_t index, size_t size, ramus_packed *room) {{
    uint16_t key;
    memcpy(&key, frame->bytes + frame->arg_at[index], 2);
    if (key < frame->key_count && (uint64_t)frame->key_at[key] + size <= frame->block_size) return *frame->block + frame->key_at[key];
    if (ramus_frame_read(frame, index, room) != RAMUS_OK) memset(room, 0, sizeof *room);
    return room->bytes;
}}"
        );
    }

    /// Unpacks the arguments, calls the member, and writes the `out` arguments that it changed.
    fn direct_hook(&mut self, id: CallableId, hook: &str, member: &str) {
        let (program, prefix, callable) = (self.program, self.prefix, &self.program[id]);
        let (mut reads, mut args, mut writes, mut changed) = (String::new(), String::new(), String::new(), Vec::new());
        for (index, param) in callable.params.iter().map(|&param| &program[param]).enumerate() {
            let (ty, arg, is_out) = (param.ty.stored(), format!("arg{index}"), param.kind == LocalKind::Out);
            let place = match is_out {
                true => format!("{prefix}_frame_out(frame, {index}, {}, &outs[{index}])", ty.size()),
                false => format!("frame->bytes + frame->arg_at[{index}]"),
            };
            emit!(reads, "    const uint8_t *at{index} = {place};\n    {}{arg};", self.c_type(ty));
            emit!(reads, "    {}", self.load(ty, &arg, &format!("at{index}")));
            args += &format!(", {}{arg}", if is_out { "&" } else { "" });
            if is_out {
                emit!(reads, "    {}old{index} = {arg};", self.c_type(ty));
                changed.push(format!("(uint32_t)!({}) << {index}", self.same(ty, &format!("old{index}"), &arg)));
                emit!(writes, "        {}", store(ty, &arg, &format!("outs[{index}].bytes")));
            }
        }
        emit!(
            self.out,
            "
RAMUS_INLINE ramus_answer {prefix}_direct_{member}(const ramus_frame *frame, const {prefix}_host *host) {{
    if (!host->{member}) return RAMUS_UNCHANGED;
    ramus_call call;
    {prefix}_frame_call(frame, {hook}, &call);"
        );
        (!changed.is_empty()).then(|| emit!(self.out, "    ramus_packed outs[{}];", callable.params.len()));
        self.out += &reads;
        let (call, is_task) =
            (format!("host->{member}(frame->user, &call{args})"), callable.kind == CallableKind::Task);
        match callable.result {
            _ if is_task => emit!(
                self.out,
                "    uint8_t *state = frame->bytes + frame->state_at;
    {prefix}_frame_task(frame, &call);
    ramus_answer answer = {call};
    memcpy(state, &call.state, 8);"
            ),
            _ if callable.kind == CallableKind::Service => {
                emit!(self.out, "    memcpy(&call.dt, frame->bytes + frame->elapsed_at, 8);\n    {call};");
            }
            Ty::Value(ty) => {
                let (c_type, give) = (self.c_type(ty), store(ty, "result", "frame->result->bytes"));
                emit!(self.out, "    {c_type}result = {call};\n    {give}");
            }
            _ => emit!(self.out, "    {call};"),
        }
        if !changed.is_empty() {
            // Which key changes is hard to foresee, so that is no branch.
            emit!(self.out, "    uint32_t changed = {};", changed.join("\n        | "));
            emit!(self.out, "    if (changed) {{\n{writes}        ramus_frame_write(frame, changed, outs);\n    }}");
        }
        emit!(self.out, "    return {};\n}}", if is_task { "answer" } else { "RAMUS_UNCHANGED" });
    }

    /// Statements that set a variable from a packed value. Any bytes give some value of the type.
    fn load(&self, ty: Type, to: &str, from: &str) -> String {
        match ty.base {
            base if ty.optional => format!(
                "memset(&{to}, 0, sizeof {to});\n    {to}.some = *{from} != 0;\n    if ({to}.some) {{ {} }}",
                self.load(base.plain(), &format!("{to}.value"), &format!("({from} + 1)"))
            ),
            Base::Bool => format!("{to} = *{from} != 0;"),
            Base::Enum(id) => format!(
                "{{ uint32_t number; memcpy(&number, {from}, 4); {to} = ({}_{})(number < {} ? number : 0); }}",
                self.prefix,
                self.stem(ty),
                self.program.enums[id as usize].variants.len()
            ),
            _ => format!("memcpy(&{to}, {from}, {});", ty.size()),
        }
    }
}

/// Statements that pack a variable.
fn store(ty: Type, from: &str, to: &str) -> String {
    match ty.base {
        base if ty.optional => format!(
            "*{to} = {from}.some; if ({from}.some) {{ {} }}",
            store(base.plain(), &format!("{from}.value"), &format!("({to} + 1)"))
        ),
        Base::Bool => format!("*{to} = {from};"),
        Base::Enum(_) => format!("{{ uint32_t number = (uint32_t){from}; memcpy({to}, &number, 4); }}"),
        _ => format!("memcpy({to}, &{from}, {});", ty.size()),
    }
}
