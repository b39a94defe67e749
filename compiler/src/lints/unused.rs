//! Keys, parameters and variables that nothing uses.

use rustc_hash::FxHashSet;

use crate::diagnostics::{Code, Diagnostic};
use crate::hir::*;

pub static CODE: Code = Code {
    id: "W0101",
    title: "an unused key, parameter or variable",
    explanation: "It takes room in every agent and changes nothing; often the name that was meant to be it is spelt \
        otherwise. A name that begins with `_` is not reported. Nor are the keys of a file that another imports, or \
        of a blackboard that no tree uses, since importers may use them.",
    wrong: "task Shout(volume: int) {\n    on start { log(\"halt!\") }\n}",
    right: "task Shout(volume: int) {\n    on start { log(\"halt!\", volume) }\n}",
};

fn with_access(program: &Program, wanted: impl Fn(Access) -> bool) -> FxHashSet<Symbol> {
    program.references.iter().filter(|reference| wanted(reference.access)).map(|reference| reference.symbol).collect()
}

fn report(decl: &Decl, message: String, found: &mut Vec<Diagnostic>) {
    if !decl.name.starts_with('_') {
        found.push(CODE.at(decl.span, message).help("remove it, or begin its name with `_` if it is meant to stay"));
    }
}

pub fn locals(program: &Program, found: &mut Vec<Diagnostic>) {
    let (read, written) =
        (with_access(program, |access| access == Access::Read), with_access(program, |access| access == Access::Write));
    let externs = program.callables.iter().filter(|callable| callable.body.is_none());
    let of_externs: FxHashSet<LocalId> = externs.flat_map(|callable| callable.params.iter().copied()).collect();
    for id in LocalId::all(program).filter(|&id| !read.contains(&Symbol::Local(id)) && !of_externs.contains(&id)) {
        let Local { decl, kind, .. } = &program[id];
        match kind {
            LocalKind::Out if written.contains(&Symbol::Local(id)) => {}
            LocalKind::Out | LocalKind::Param | LocalKind::Node => report(
                decl,
                format!("the parameter `{}` is never used, so its argument has no effect", decl.name),
                found,
            ),
            // The game may read a field, and a loop, a query or an agent cannot do without a name.
            LocalKind::Field | LocalKind::Element | LocalKind::Agent => {}
            // What it is passed to as `out` may read it.
            LocalKind::TreeVar if written.contains(&Symbol::Local(id)) => {}
            LocalKind::Var | LocalKind::Let | LocalKind::TreeVar => {
                report(decl, format!("the variable `{}` is never read, so its value has no effect", decl.name), found)
            }
        }
    }
    for &(id, _) in
        program.tests.iter().flat_map(|test| &test.variables).filter(|(id, _)| !read.contains(&Symbol::Key(*id)))
    {
        report(
            &program[id].decl,
            format!("the variable `{}` is never read, so its value has no effect", program[id].decl.name),
            found,
        );
    }
}

pub fn keys(program: &Program, found: &mut Vec<Diagnostic>) {
    let used = with_access(program, |access| access != Access::Declare);
    let in_use: FxHashSet<BoardId> = program.trees.iter().flat_map(|tree| program.lineage(tree.board)).collect();
    for id in KeyId::all(program).filter(|&id| !used.contains(&Symbol::Key(id))) {
        let Key { decl, board, .. } = &program[id];
        if board.is_some_and(|board| in_use.contains(&board)) {
            report(decl, format!("the key `{}` is never used, so its value has no effect", decl.name), found);
        }
    }
}
