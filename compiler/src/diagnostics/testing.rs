//! Errors about a test's agents, its mocks and setups. Their codes are those of names and types.

use ramus_grammar::Span;
use ramus_grammar::ast::Name;

use super::names::{MOCK, OUT_OF_REACH, UNKNOWN, WRONG_KIND, unknown_member};
use super::types::MISMATCH;
use super::{Diagnostic, article};
use crate::hir::{BoardId, Decl, KeyId, Program, Symbol, TreeId};

pub fn not_added_yet(name: &Name, declared: Span, in_statement: bool) -> Diagnostic {
    let error = OUT_OF_REACH.at(name.span, format!("the agent `{}` has not been added yet", name.text));
    error.related(declared, "it is added here").help(if in_statement {
        "move this below that line; only its entity is known before"
    } else {
        "a `var` gets its first value before any agent is added; assign it in a statement, or use `let`"
    })
}

pub fn agent_out_of_reach(name: &Name) -> Diagnostic {
    let error = OUT_OF_REACH.at(name.span, format!("only the statements of a test can look into `{}`", name.text));
    error.help(format!("a mock names the keys of whichever agent runs it; `self == {}` tells which", name.text))
}

pub fn unknown_method(agent: &Name, name: &Name, known: Vec<&str>) -> Diagnostic {
    if matches!(&*name.text, "tick" | "advance") {
        let error = UNKNOWN.at(name.span, "the agents of a test tick together");
        return error.help(format!("write `{}(…)`", name.text)).fix(agent.span.to(name.span.before()), "");
    }
    unknown_member(name, &agent.text, "function or setup", known.into_iter())
}

pub fn shared_keys_differ(tree: Span, keys: [KeyId; 2], program: &Program) -> Diagnostic {
    let message =
        format!("this tree cannot join the squad: its shared `{}` has another type", program[keys[0]].decl.name);
    let declared = |error: Diagnostic, key: KeyId| {
        error.related(program[key].decl.span, format!("{} here", article(&program.spell(program[key].ty))))
    };
    let error = keys.into_iter().fold(MISMATCH.at(tree, message), declared);
    error.help("shared keys of one name are one key in a squad; give them one type, or rename one")
}

pub fn key_of_no_runner(name: &Name, board: &str, declared: Span) -> Diagnostic {
    let error = OUT_OF_REACH.at(name.span, format!("the agent that runs this mock has no key `{}`", name.text));
    let error = error.related(declared, format!("declared in `{board}`"));
    error.help("a mock sees its own agent's keys, and the test's variables")
}

pub fn runner_lacks_key(span: Span, key: KeyId, tree: TreeId, agent: Span, program: &Program) -> Diagnostic {
    let (name, tree) = (&program[key].decl.name, &program[tree].decl.name);
    let board = program[key].board.map_or("", |board| &program[board].decl.name);
    let error = MOCK.at(span, format!("`{tree}` also runs this mock, but `{name}` here is a key of `{board}`"));
    let error = error.related(agent, format!("this agent runs `{tree}`"));
    error.help("a mock serves every agent; declare the key in a blackboard that theirs inherit from")
}

pub fn setup_of_other_tree(
    name: &Name,
    setup: &Decl,
    trees: [TreeId; 2],
    board: BoardId,
    program: &Program,
) -> Diagnostic {
    let ([wanted, found], board) = (trees.map(|tree| &program[tree].decl.name), &program[board].decl.name);
    let error = OUT_OF_REACH.at(name.span, format!("`{}` is a setup for `{wanted}`, not for `{found}`", name.text));
    let error = error.related(setup.span, "declared here");
    error.help(format!("it serves the trees that use `{board}`, or a blackboard that inherits from it"))
}

pub fn arguments_of_no_task(name: &Name, args: Span, is: Symbol, program: &Program) -> Diagnostic {
    let is = if let Symbol::Builtin(_) = is { "built in" } else { program.noun(is) };
    let error =
        WRONG_KIND.at(args, format!("only the arguments of a declared task can be named, and `{}` is {is}", name.text));
    error.help(format!("write `{}` alone, or give the node a label", name.text)).suggest(args, "")
}

pub fn out_has_no_value(arg: Span, param: &Decl) -> Diagnostic {
    let error = WRONG_KIND.at(arg, format!("`{}` is an `out` parameter, so a run has no value for it", param.name));
    error.related(param.span, "declared here").help("leave it out, and compare the key itself")
}
