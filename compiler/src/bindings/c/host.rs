//! The header's struct of typed callbacks, and the functions that call them for the library.

use ramus_runtime::schema::Hook;

use super::Generator;
use super::text::{Scope, string};
use crate::bindings::declarations::{self, is_main};
use crate::hir::*;
use crate::plan::{hooks_of, signature};

impl Generator<'_> {
    /// Gives the initialisers of the `ramus_binding`s for a `host`.
    pub(super) fn host(&mut self) -> Vec<String> {
        let (program, prefix, mut members) = (self.program, self.prefix, Scope::new(&["log"]));
        let externs = declarations::externs(program);
        // The main hooks have first choice of a name.
        let stems: Vec<String> =
            externs.iter().map(|&id| self.parameter(&mut members, &program[id].decl.name)).collect();
        emit!(
            self.out,
            "\n/** What the script asks of the game. A member that is not optional must be set if the tree uses it. */"
        );
        emit!(self.out, "typedef struct {prefix}_host {{");
        emit!(
            self.out,
            "    /** Optional: the script logged a line. */\n    void (*log)(void *user, ramus_call *call, const char *line);"
        );
        let mut all = Vec::new();
        for (&id, stem) in externs.iter().zip(&stems) {
            let hooks = hooks_of(program[id].kind).iter().copied();
            // Without messages there is no type for one.
            let hooks = hooks.filter(|&hook| hook != Hook::Message || !program.messages.is_empty());
            let name = |hook| match is_main(program[id].kind, hook) {
                true => (hook, stem.clone()),
                false => (hook, members.take(format!("{stem}_{hook:?}").to_lowercase())),
            };
            let hooks: Vec<_> = hooks.map(name).collect();
            hooks.iter().for_each(|(hook, member)| self.member(id, *hook, member));
            all.push(hooks);
        }
        emit!(
            self.out,
            "}} {prefix}_host;

static inline ramus_answer {prefix}_call_log(void *user, ramus_call *call) {{
    ((const {prefix}_host *)call->data)->log(user, call, call->text);
    return RAMUS_UNCHANGED;
}}"
        );
        let binding = |declaration: &str, stem: &str| {
            format!("{{{}, host && host->{stem} ? {prefix}_call_{stem} : NULL, host}}", string(declaration))
        };
        let mut bindings = vec![binding("log", "log")];
        for ((&id, stem), hooks) in externs.iter().zip(&stems).zip(&all) {
            self.thunk(id, stem, hooks);
            bindings.push(binding(&signature(program, id).signature(&program.codec.types), stem));
        }
        self.direct_hooks(&externs, &all);
        bindings
    }

    fn member(&mut self, id: CallableId, hook: Hook, member: &str) {
        let (program, callable, mut names) = (self.program, &self.program[id], self.parameter_scope());
        let (declared, name) = (signature(program, id).signature(&program.codec.types), &callable.decl.name);
        let doc = match (callable.kind, hook) {
            (_, Hook::Start) => format!("`{declared}` starts."),
            (CallableKind::Task, Hook::Tick) => {
                format!("Optional: `{name}` ticks, while its last answer was RAMUS_RUNNING.")
            }
            (_, Hook::Tick) => format!("`{declared}` ticks."),
            (_, Hook::Abort) => {
                format!("Optional: `{name}` is aborted. RAMUS_RUNNING or RAMUS_WAITING means that this takes time.")
            }
            (_, Hook::Message) => {
                format!("Optional: `{name}` is offered a message. RAMUS_UNCHANGED leaves it as it is.")
            }
            (_, Hook::Enter) => format!("Optional: `{name}` starts."),
            (_, Hook::Exit) => format!("Optional: `{name}` stops."),
            _ => format!("`{declared}`"),
        };
        self.doc("    ", if is_main(callable.kind, hook) { callable.decl.whole } else { callable.decl.span }, &doc);
        let result = match callable.result {
            _ if callable.kind == CallableKind::Task => "ramus_answer ".into(),
            Ty::Value(ty) => self.c_type(ty),
            _ => "void ".into(),
        };
        let mut params =
            if hook == Hook::Message { format!(", {}_message message", self.prefix) } else { String::new() };
        for param in callable.params.iter().map(|&param| &program[param]) {
            let pointer = if param.kind == LocalKind::Out { "*" } else { "" };
            params += &format!(
                ", {}{pointer}{}",
                self.c_type(param.ty.stored()),
                self.parameter(&mut names, &param.decl.name)
            );
        }
        emit!(self.out, "    {result}(*{member})(void *user, ramus_call *call{params});");
    }

    /// Unpacks the arguments, calls the member for the hook, and writes the `out` arguments that it changed.
    fn thunk(&mut self, id: CallableId, stem: &str, hooks: &[(Hook, String)]) {
        let (program, prefix, callable) = (self.program, self.prefix, &self.program[id]);
        emit!(self.out, "\nstatic inline ramus_answer {prefix}_call_{stem}(void *user, ramus_call *call) {{");
        emit!(self.out, "    const {prefix}_host *host = (const {prefix}_host *)call->data;");
        emit!(self.out, "    ramus_answer answer = RAMUS_UNCHANGED;");
        let (mut args, mut writes) = (String::new(), String::new());
        for (index, param) in callable.params.iter().map(|&param| &program[param]).enumerate() {
            let (ty, arg) = (param.ty.stored(), format!("arg{index}"));
            emit!(self.out, "    {}{arg} = {};", self.c_type(ty), self.unpack(ty, &format!("call->args[{index}]")));
            args += &format!(", {}{arg}", if param.kind == LocalKind::Out { "&" } else { "" });
            if param.kind == LocalKind::Out {
                emit!(self.out, "    {}old{index} = {arg};", self.c_type(ty));
                self.out += &self.room(ty, &format!("room{index}"));
                let (same, packed) =
                    (self.same(ty, &format!("old{index}"), &arg), self.pack(ty, &arg, &format!("room{index}")));
                emit!(writes, "    if (!({same})) ramus_call_write(call, {index}, {packed});");
            }
        }
        for (hook, member) in hooks {
            let mut condition =
                format!("call->hook == RAMUS_HOOK_{} && host->{member}", format!("{hook:?}").to_uppercase());
            let mut call = format!("host->{member}(user, call{args})");
            if *hook == Hook::Message {
                // The script may have gained messages since.
                let message = format!("{prefix}_find_message(call->text)");
                condition += &format!(" && strcmp({prefix}_name_message({message}), call->text) == 0");
                call = format!("host->{member}(user, call, {message}{args})");
            }
            let statement = match callable.result {
                _ if callable.kind == CallableKind::Task => format!("answer = {call};"),
                Ty::Value(ty) if ty.is_aggregate() => {
                    self.out += &self.room(ty, "room");
                    let (c_type, packed) = (self.c_type(ty), self.pack(ty, "result", "room"));
                    format!("{{\n        {c_type}result = {call};\n        ramus_call_give(call, {packed});\n    }}")
                }
                Ty::Value(ty) => format!("ramus_call_give(call, {});", self.pack(ty, &call, "")),
                _ => format!("{call};"),
            };
            emit!(self.out, "    if ({condition}) {statement}");
        }
        emit!(self.out, "{writes}    return answer;\n}}");
    }
}
