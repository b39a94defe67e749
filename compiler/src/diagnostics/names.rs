//! Errors about files and names, `E01xx`.

use std::io;
use std::path::Path;

use ramus_grammar::Span;
use ramus_grammar::ast::Name;
use ramus_runtime::state::Source;

use super::{Code, Diagnostic, guess, one_of};
use crate::hir::{Callable, Program, Ty};

pub static CODES: &[&Code] = &[&UNKNOWN, &TWICE, &WRONG_KIND, &OUT_OF_REACH, &IMPORT, &ENCODING, &CYCLE, &MOCK, &HOOK];

pub static UNKNOWN: Code = Code {
    id: "E0101",
    title: "an unknown name",
    explanation: "Nothing of this name is declared in the file, in what it imports, or among the built-ins. Names are \
        case-sensitive. A tree sees the keys of the blackboard that it `uses`.",
    wrong: "blackboard Guard { extern alerted: bool }\n\ntree Main uses Guard {\n    @when(alertd)\n    idle()\n}",
    right: "blackboard Guard { extern alerted: bool }\n\ntree Main uses Guard {\n    @when(alerted)\n    idle()\n}",
};

/// `what` is "key", "node", "type" and so on.
pub fn unknown<'a>(name: &Name, what: &str, candidates: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let error = UNKNOWN.at(name.span, format!("there is no {what} called `{}`", name.text));
    match respelling(what, &name.text) {
        Some(meant) => error.help(format!("write `{meant}`")).fix(name.span, meant),
        None if (what, &*name.text) == ("type", "node") => error.help("only a parameter of a tree can be a `node`"),
        None => guess(error, name.span, &name.text, candidates),
    }
}

/// What other languages and tools call the same thing.
fn respelling(what: &str, word: &str) -> Option<&'static str> {
    Some(match (what, word.to_lowercase().as_str()) {
        ("type", "boolean") => "bool",
        ("type", "integer" | "i32" | "int32") => "int",
        ("type", "f32" | "double") => "float",
        ("type", "string" | "str" | "fname") => "name",
        ("type", "vector" | "vector3" | "fvector") => "vec3",
        ("type", "actor" | "object") => "entity",
        ("field", "length" | "size" | "count") => "len",
        ("node", "fallback") => "selector",
        ("attachment", "if" | "blackboard" | "condition") => "when",
        ("attachment", "repeat") => "loop",
        ("attachment", "timeout") => "time_limit",
        ("function", "print") => "log",
        ("key" | "value", "null" | "nil" | "nullptr" | "none") => "none",
        ("key" | "value", "this") => "self",
        _ => return None,
    })
}

pub fn unknown_member<'a>(
    name: &Name,
    owner: &str,
    what: &str,
    members: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    let error = UNKNOWN.at(name.span, format!("`{owner}` has no {what} called `{}`", name.text));
    let error = match members.clone().count() {
        1..=12 => error.help(format!("it has {}", one_of(members.clone()).replace("` or `", "` and `"))),
        _ => error,
    };
    guess(error, name.span, &name.text, members)
}

pub fn bare_variant(name: &Name, owner: &str, only: bool) -> Diagnostic {
    let full = format!("{owner}.{}", name.text);
    let error = UNKNOWN.at(name.span, format!("nothing here says which enum `{}` belongs to", name.text));
    error.help(format!("write `{full}`")).edit(name.span, full, only)
}

pub static TWICE: Code = Code {
    id: "E0102",
    title: "a name that is declared twice",
    explanation: "A name is declared once in a program, imports included. Types, things that are called or sent, and \
        values are three separate sets of names. A blackboard cannot declare a key that it inherits.",
    wrong: "const RANGE = 5.0\nconst RANGE = 20.0",
    right: "const MELEE_RANGE = 5.0\nconst BOW_RANGE = 20.0",
};

pub fn twice(span: Span, what: &str, first: Span) -> Diagnostic {
    TWICE.at(span, format!("{what} is declared twice")).label("again here").related(first, "first here")
}

pub static WRONG_KIND: Code = Code {
    id: "E0103",
    title: "one kind of thing used as another",
    explanation: "Tasks, trees and composites stand in a tree as nodes. A service is attached to a node with \
        `@service`. A function is called in an expression or a `do` block.",
    wrong: "extern service Look()\n\ntree Main {\n    Look()\n}",
    right: "extern service Look()\n\ntree Main {\n    @service(Look())\n    idle()\n}",
};

pub fn wrong_kind(name: &Name, is: &str, wanted: &str, declared: Option<Span>) -> Diagnostic {
    let word = &name.text;
    let mut error = WRONG_KIND.at(name.span, format!("`{word}` is {is}, not {wanted}"));
    error.related.extend(declared.map(|span| (span, "declared here".to_owned())));
    match (is, wanted) {
        ("a service", _) => error.help(format!("attach it to a node: `@service({word}(…))`")),
        ("a function", "a value") => error.help(format!("call it: `{word}(…)`")),
        ("an attachment", _) => error.help(format!("write `@{word}`, before a node")).suggest(name.span.before(), "@"),
        ("a composite", "an attachment") => error.help(format!("put it around the nodes: `{word} {{ … }}`")),
        ("a message", "a value" | "a function") => {
            error.help(format!("react to it with `@on({word})` or `wait_for({word})`, or send it with `send`"))
        }
        ("a message", "a type") => error.help("to keep its arguments together, declare a `struct`"),
        ("a node", _) => error.help(format!("run it as a child: `{word}()`")),
        ("a task" | "a tree" | "a composite", "a function" | "a value" | "an attachment") => {
            error.help("it can only stand in a tree, as a node")
        }
        ("a tree" | "a composite", "a task") => error.help("give the node a label, and name that in quotes"),
        ("a message", "a node") => error.help(format!("wait for it with `wait_for({word})`")),
        ("a key" | "a parameter" | "a variable" | "a constant", "a function") => {
            error.help("write it without parentheses")
        }
        _ => error,
    }
}

pub fn function_as_node(error: Diagnostic, word: &str, gives_truth: bool) -> Diagnostic {
    let test = if gives_truth { format!(", or test it with `check({word}(…))`") } else { String::new() };
    error.help(format!("call it in `do {{ {word}(…) }}`{test}"))
}

pub fn needs_name(span: Span, wanted: &str) -> Diagnostic {
    WRONG_KIND.at(span, format!("this must be {wanted}"))
}

pub static OUT_OF_REACH: Code = Code {
    id: "E0104",
    title: "a name that cannot be seen from here",
    explanation: "The body of a task, service or function never sees the blackboard, so that it works in any tree: \
        it takes what it reads as a parameter, and what it writes as an `out` parameter. A file sees only what it \
        declares or imports. Some names exist only in tests or in certain hooks.",
    wrong: "blackboard Gun { ammo: int }\n\ntask Reload() {\n    on start { ammo = 6 }\n}\n\ntree Main uses Gun {\n    Reload()\n}",
    right: "blackboard Gun { ammo: int }\n\ntask Reload(out ammo: int) {\n    on start { ammo = 6 }\n}\n\ntree Main uses Gun {\n    Reload(out ammo)\n}",
};

pub fn key_in_body(name: &Name, ty: &str, key: Span, writes: bool) -> Diagnostic {
    let (word, out) = (&name.text, if writes { "out " } else { "" });
    let error = OUT_OF_REACH.at(name.span, format!("`{word}` is a key, and a body cannot see the blackboard"));
    error
        .related(key, "declared here")
        .help(format!("add the parameter `{out}{word}: {ty}`, and pass `{out}{word}` where this is used"))
}

pub fn key_of_other_board(name: &Name, board: &str, key: Span, used: Option<&str>) -> Diagnostic {
    let error =
        OUT_OF_REACH.at(name.span, format!("`{}` is a key of `{board}`, which this tree does not use", name.text));
    let help = match used {
        Some(used) => format!("declare it in `{used}`, or use a blackboard that inherits from `{board}`"),
        None => format!("write `uses {board}` after the tree's name"),
    };
    error.related(key, "declared here").help(help)
}

pub fn not_imported(name: &Name, file: &str, declared: Span) -> Diagnostic {
    let error =
        OUT_OF_REACH.at(name.span, format!("`{}` is declared in {file}, which this file does not import", name.text));
    error.related(declared, "declared here").help("import that file, or move the declaration into one that both import")
}

pub fn only_in(span: Span, word: &str, place: &str) -> Diagnostic {
    OUT_OF_REACH.at(span, format!("`{word}` exists only in {place}"))
}

const REAL_ENTITIES: &str = "entities come from the game: through a key, an `extern`, or `self`";

pub fn made_up_entity(span: Span) -> Diagnostic {
    only_in(span, "entity(n)", "tests and mocks").help(REAL_ENTITIES)
}

pub fn made_up_constant(span: Span, name: &str, declared: Span) -> Diagnostic {
    only_in(span, name, "tests and mocks").related(declared, "it is made with `entity(n)`").help(REAL_ENTITIES)
}

pub static IMPORT: Code = Code {
    id: "E0105",
    title: "an import that cannot be read",
    explanation: "`import` takes a path relative to the file in which it stands, with its extension.",
    wrong: "import \"nowhere.bt\"\n\nconst RANGE = 5.0",
    right: "const RANGE = 5.0",
};

pub fn missing_import(target: &Name, path: &Path, error: &io::Error, with_extension: bool) -> Diagnostic {
    let path = path.display().to_string().escape_debug().to_string().replace("\\\\", "\\");
    if error.kind() != io::ErrorKind::NotFound {
        return IMPORT.at(target.span, format!("cannot read {path}: {error}"));
    }
    let error = IMPORT.at(target.span, format!("there is no file {path}"));
    match with_extension {
        true => error.help("add the extension, `.bt`").fix(target.span, format!("{:?}", format!("{}.bt", target.text))),
        false => error.help("the path is relative to this file's folder"),
    }
}

pub static ENCODING: Code = Code {
    id: "E0106",
    title: "a file that is not UTF-8",
    explanation: "Scripts are UTF-8, with or without a byte-order mark. Some Windows programs save UTF-16 or a local \
        code page unless they are told otherwise.",
    wrong: "",
    right: "",
};

pub fn not_utf8(span: Span, file: &str) -> Diagnostic {
    ENCODING
        .at(span, format!("{file} is not UTF-8 text"))
        .label("the first byte that is not")
        .help("save it again, as UTF-8")
}

pub static CYCLE: Code = Code {
    id: "E0107",
    title: "something that depends on itself",
    explanation: "Trees and functions cannot call themselves, however indirectly; that is why every tick ends and an \
        agent has a fixed size. Nor can a constant or a derived key be defined by itself, a struct hold itself, or a blackboard inherit from itself.",
    wrong: "tree Patrol {\n    sequence {\n        wait(1s)\n        Patrol()\n    }\n}",
    right: "tree Patrol {\n    @loop\n    wait(1s)\n}",
};

/// `names` goes once round the cycle. `verb` is "calls", "is defined by", "holds" or "inherits from".
pub fn cycle(span: Span, names: &[&str], verb: &str) -> Diagnostic {
    let error = CYCLE.at(span, format!("`{}` {verb} itself", names[0]));
    let fixed_size = "a value has a fixed size; refer to the other by its `entity`, or by its index in a list";
    let error = if verb == "holds" { error.help(fixed_size) } else { error };
    let shown = names.iter().take(8).copied().chain((names.len() > 8).then_some("…")).chain([names[0]]);
    if names.len() > 1 { error.label(shown.collect::<Vec<_>>().join(" → ")) } else { error }
}

pub static MOCK: Code = Code {
    id: "E0108",
    title: "a missing mock, or one that fits no `extern`",
    explanation: "A mock stands in for the game in `ramus run` and `ramus test`. It names an `extern` of the same kind, \
        and takes that declaration's parameters. An `extern fn` that returns a value needs one, once it is called.",
    wrong: "extern fn hungry() -> bool\n\nmock task hungry {\n    on start { return success }\n}",
    right: "extern fn hungry() -> bool\n\nmock fn hungry { return true }",
};

pub fn bad_mock(name: &Name, problem: &str, declared: Option<Span>) -> Diagnostic {
    let mut error = MOCK.at(name.span, format!("`{}` {problem}", name.text));
    error.related.extend(declared.map(|span| (span, "declared here".to_owned())));
    error
}

/// Reported by `run` and `test`, when the function is called.
pub fn unmocked(program: &Program, function: &Callable, call: Span) -> Diagnostic {
    let name = &function.decl.name;
    let error = MOCK.at(call, format!("`{name}` was called, but it is the game's and has no mock"));
    error.related(function.decl.span, "declared here").help(format!(
        "write `mock fn {name} {{ return {} }}`, in the file or in a test",
        sample(program, function.result)
    ))
}

/// Some value of a type, as a mock would spell it.
pub fn sample(program: &Program, ty: Ty) -> String {
    let zeros = vec![0; ty.stored().size() as usize];
    Source::new(&zeros[..], 0, &program.codec).value(ty.stored()).spelt()
}

pub static HOOK: Code = Code {
    id: "E0109",
    title: "an unknown hook",
    explanation: "A task has `on start`, `on tick`, `on abort` and `on message NAME`. A service has `on enter`, \
        `on tick` and `on exit`.",
    wrong: "task Shout() {\n    on enter { log(\"halt!\") }\n}",
    right: "task Shout() {\n    on start { log(\"halt!\") }\n}",
};

pub fn bare_message_hook(name: &Name) -> Diagnostic {
    let error = HOOK.at(name.span, "the hook for a message begins with `on message`");
    error.help(format!("write `on message {}`", name.text)).fix(name.span.before(), "message ")
}

pub fn unknown_hook(name: &Name, owner: &str, hooks: &[&str]) -> Diagnostic {
    let error = HOOK.at(name.span, format!("{owner} has no hook `on {}`", name.text));
    let error = error.help(format!("it can have {}", one_of(hooks.iter().map(|hook| format!("on {hook}")))));
    let counterpart = [("enter", "start"), ("start", "enter"), ("update", "tick"), ("stop", "exit")];
    match counterpart.into_iter().find(|(word, meant)| *word == name.text && hooks.contains(meant)) {
        Some((_, meant)) => error.fix(name.span, meant),
        None => guess(error, name.span, &name.text, hooks.iter().copied()),
    }
}

pub fn deaf_service(span: Span) -> Diagnostic {
    HOOK.at(span, "an `extern service` gets no messages, so neither does its mock")
        .help("listen in a `service` of the script's own")
}

pub fn hook_message(span: Span, needed: bool) -> Diagnostic {
    HOOK.at(span, if needed { "`on message` needs the name of a message" } else { "only `on message` names a message" })
}
