//! The interface of the game's hooks, and the code that calls them for the library.

use ramus_runtime::schema::Hook;

use super::text::{code, parameter, pascal, string};
use super::{Generator, indent, members, strings};
use crate::bindings::declarations::{self, is_main};
use crate::bindings::names::Names;
use crate::hir::*;
use crate::plan::{hooks_of, signature};

/// What a hook has before the extern's own parameters, and what the frame calls that.
fn context(kind: CallableKind, hook: Hook) -> (&'static str, &'static str) {
    match (kind, hook) {
        (_, Hook::Message) => ("ramus::TaskContext task, ramus::Message message", "frame.Task, frame.Message"),
        (CallableKind::Task, _) => ("ramus::TaskContext task", "frame.Task"),
        (_, Hook::Tick) => ("ramus::HookContext context, system::TimeSpan elapsed", "frame.Context, frame.Elapsed"),
        _ => ("ramus::HookContext context", "frame.Context"),
    }
}

impl Generator<'_> {
    pub(super) fn host(&mut self) {
        let (program, externs) = (self.program, declarations::externs(self.program));
        // The main hooks have first choice of a name.
        let stems = members(Names::of(&["IHost", "Log"]), externs.iter().map(|&id| &program[id].decl));
        let mut names = Names::of(&stems.iter().map(String::as_str).collect::<Vec<_>>());
        emit!(
            self.out,
            "/// <summary>What the script asks of the game. The methods that have a body are optional.</summary>
public interface IHost
{{
    /// <summary>The script logged a line.</summary>
    void Log(ramus::HookContext context, system::ReadOnlySpan<char> line) {{ }}"
        );
        let mut servers = String::new();
        for (&id, stem) in externs.iter().zip(&stems) {
            let name = |&hook| match is_main(program[id].kind, hook) {
                true => (hook, stem.clone()),
                false => (hook, names.free(format!("{}{hook:?}", pascal(&program[id].decl.name)))),
            };
            let hooks: Vec<_> = hooks_of(program[id].kind).iter().map(name).collect();
            hooks.iter().for_each(|(hook, method)| self.method(id, *hook, method));
            servers += &indent(&self.server(id, &hooks));
        }
        emit!(self.out, "}}");
        // Its codecs have been declared by now.
        emit!(
            self.glue,
            "
internal static readonly glue::Bindings<IHost> Bindings = Bind();

private static glue::Bindings<IHost> Bind()
{{
    var bindings = new glue::Bindings<IHost>(
        (host, context, line) => host.Log(context, line){});
{servers}    return bindings;
}}
",
            strings(declarations::common(program), "        ")
        );
    }

    fn method(&mut self, id: CallableId, hook: Hook, method: &str) {
        let (program, callable) = (self.program, &self.program[id]);
        let declared = code(&signature(program, id).signature(&program.codec.types));
        let (name, status) = (code(&callable.decl.name), "ramus::Status".to_owned());
        let (doc, result, body) = match (callable.kind, hook) {
            (_, Hook::Start) => (format!("{declared} starts."), status, ";"),
            (CallableKind::Task, Hook::Tick) => {
                (format!("{name} ticks, while its last answer was Running."), status, " => ramus::Status.Waiting;")
            }
            (_, Hook::Abort) => {
                let doc = format!("{name} is aborted. Running or Waiting means that this takes time.");
                (doc, status, " => ramus::Status.Failure;")
            }
            (_, Hook::Message) => {
                (format!("{name} is offered a message. Null leaves it as it is."), status + "?", " => null;")
            }
            (_, Hook::Tick) => (format!("{declared} ticks."), "void".into(), ";"),
            (_, Hook::Enter) => (format!("{name} starts."), "void".into(), " { }"),
            (_, Hook::Exit) => (format!("{name} stops."), "void".into(), " { }"),
            _ if callable.result == Ty::Nothing => (declared, "void".into(), ";"),
            _ => (declared, self.spell(callable.result.stored()), ";"),
        };
        let mut names = Names::of(&["context", "elapsed", "message", "task"]);
        let declare = |param: &Local| {
            let by = if param.kind == LocalKind::Out { "ref " } else { "" };
            format!(", {by}{} {}", self.spell(param.ty.stored()), parameter(&mut names, &param.decl.name))
        };
        let params: String = callable.params.iter().map(|&param| &program[param]).map(declare).collect();
        emit!(self.out, "");
        self.doc("    ", if is_main(callable.kind, hook) { callable.decl.whole } else { callable.decl.span }, &doc);
        emit!(self.out, "    {result} {method}({}{params}){body}", context(callable.kind, hook).0);
    }

    /// Reads the arguments, calls the method for the hook, and writes the `out` arguments that it changed.
    fn server(&mut self, id: CallableId, hooks: &[(Hook, String)]) -> String {
        let (program, callable) = (self.program, &self.program[id]);
        let [mut reads, mut args, mut cases, mut writes, mut codecs] = [const { String::new() }; 5];
        for (index, param) in callable.params.iter().map(|&param| &program[param]).enumerate() {
            let codec = self.codec(param.ty.stored());
            if param.kind == LocalKind::Out {
                emit!(reads, "    var old{index} = frame.Out({index}, {codec});\n    var arg{index} = old{index};");
                emit!(writes, "    frame.Update({index}, {codec}, old{index}, arg{index});");
                args += &format!(", ref arg{index}");
            } else {
                emit!(reads, "    var arg{index} = frame.Arg({index}, {codec});");
                args += &format!(", arg{index}");
            }
            codecs += &format!(", {codec}");
        }
        for (hook, method) in hooks {
            let call = format!("host.{method}({}{args})", context(callable.kind, *hook).1);
            let statement = match callable.result {
                _ if callable.kind == CallableKind::Task => format!("status = {call}"),
                Ty::Value(ty) => {
                    let codec = self.codec(ty);
                    codecs += &format!(", {codec}");
                    format!("frame.Give({codec}, {call})")
                }
                _ => call,
            };
            emit!(cases, "        case glue::Hook.{hook:?}: {statement}; break;");
        }
        format!(
            "bindings.Add({}, (host, frame) =>
{{
{reads}    ramus::Status? status = null;
    switch (frame.Hook)
    {{
{cases}    }}
{writes}    return status;
}}{codecs});",
            string(&signature(program, id).signature(&program.codec.types))
        )
    }
}
