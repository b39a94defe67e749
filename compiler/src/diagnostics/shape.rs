//! Errors that follow from the shape of a tree, `E03xx`, and the limits on its size.

use ramus_grammar::Span;
use ramus_grammar::ast::Name;
use ramus_grammar::errors::LIMIT;

use super::{Code, Diagnostic};
use crate::hir::{Abort, Decorator, DecoratorKind, Node, NodeKind};

pub static CODES: &[&Code] = &[&PRIORITY, &SIMPLE_PARALLEL, &NOTIFY, &REPEATED, &CHILDREN, &PLACEMENT, &BLACKBOARD];

pub static PRIORITY: Code = Code {
    id: "E0301",
    title: "a takeover outside a selector",
    explanation: "`abort: lower_priority` and `abort: both` let a branch take over from its later siblings, and only a \
        selector ranks its children. The top node of a called tree is judged as if it stood in the place of the call.",
    wrong: "blackboard Guard { extern alerted: bool }\n\ntree Main uses Guard {\n    sequence {\n        wait(1s)\n        @when(!alerted, abort: both)\n        wait(5s)\n    }\n}",
    right: "blackboard Guard { extern alerted: bool }\n\ntree Main uses Guard {\n    sequence {\n        wait(1s)\n        @when(!alerted, abort: self)\n        wait(5s)\n    }\n}",
};

/// An error at a mode, or at the call through which it came to stand there.
fn at_mode(code: &'static Code, decorator: &Decorator, call: Option<(Span, &str)>, problem: &str) -> Diagnostic {
    let mode = decorator.abort.word();
    match call {
        None => code.at(decorator.abort_span, format!("`abort: {mode}` {problem}")),
        Some((span, tree)) => {
            let error = code.at(span, format!("`{tree}` begins with `abort: {mode}`, which {problem}"));
            error.related(decorator.abort_span, "this counts as written on the call")
        }
    }
}

pub fn needs_selector(decorator: &Decorator, call: Option<(Span, &str)>, parent: &Node) -> Diagnostic {
    if let DecoratorKind::On { .. } = decorator.kind {
        return super::control::on_needs_selector(
            call.map_or(decorator.head.span, |(span, _)| span),
            decorator.head.span,
            parent,
        );
    }
    let how = match parent.kind {
        NodeKind::Finally => "in order",
        _ if parent.kind.chooses() => "as it chooses them",
        _ if parent.kind.is_parallel() => "at once",
        _ => "in order",
    };
    let why = match parent.origin {
        crate::hir::Origin::Arm => ONE_TO_AN_ARM.into(),
        _ => format!("this runs its children {how}, so none has priority over another"),
    };
    let error = at_mode(&PRIORITY, decorator, call, "needs a selector as its parent").related(parent.head.name, why);
    let own =
        matches!(decorator.kind, DecoratorKind::When { .. }) && !matches!(parent.kind, NodeKind::SimpleParallel { .. });
    match (call, decorator.abort) {
        (None, Abort::Both) if own => error
            .help("use `abort: self` to leave this branch when the condition turns false")
            .suggest(decorator.abort_span, "self"),
        (None, _) => error.help("move the branch into a `selector`, before those that it should take over from"),
        (Some(_), _) => error.help("call it from a `selector`"),
    }
}

pub(super) const ONE_TO_AN_ARM: &str = "an arm has one node, so there is none to take over from";

pub static SIMPLE_PARALLEL: Code = Code {
    id: "E0302",
    title: "a `simple_parallel` of the wrong shape",
    explanation: "A `simple_parallel` has exactly two children: a main task, and a background branch. As in Unreal, \
        neither can abort itself with a `@when`. `parallel` has none of these limits.",
    wrong: "tree Main {\n    simple_parallel {\n        sequence { wait(1s) }\n        wait(200ms)\n    }\n}",
    right: "tree Main {\n    simple_parallel {\n        wait(1s)\n        wait(200ms)\n    }\n}",
};

pub fn not_two_children(node: &Node) -> Diagnostic {
    let error = SIMPLE_PARALLEL
        .at(node.head.name, format!("`simple_parallel` needs two children, but has {}", node.children.len()));
    error.help("give it a main task and a background branch, or use `parallel`")
}

pub fn main_is_no_task(child: &Node, parent: &Node) -> Diagnostic {
    let error = SIMPLE_PARALLEL.at(child.head.name, "the first child of a `simple_parallel` must be a task");
    error
        .related(parent.head.name, "its main task decides this")
        .help("use `parallel` to run whole branches side by side")
}

pub fn self_in_simple_parallel(decorator: &Decorator, call: Option<(Span, &str)>, parent: &Node) -> Diagnostic {
    let error = at_mode(&SIMPLE_PARALLEL, decorator, call, "cannot stand on a child of `simple_parallel`");
    error
        .related(parent.head.name, "its parent")
        .help("put the `@when` on the `simple_parallel` itself, or use `parallel`")
}

pub static NOTIFY: Code = Code {
    id: "E0303",
    title: "`notify` or `poll` without effect",
    explanation: "Both say when an observer looks, so both need an `abort` mode. A condition that calls an `extern fn`, \
        `random` or `now` is polled, and only such a one takes `poll`. It cannot take `notify: value`, since it \
        would react to every poll.",
    wrong: "extern fn sees_enemy() -> bool\n\ntree Main {\n    @when(sees_enemy(), poll: 200ms)\n    idle()\n}",
    right: "extern fn sees_enemy() -> bool\n\ntree Main {\n    @when(sees_enemy(), abort: self, poll: 200ms)\n    idle()\n}",
};

pub fn not_an_observer(span: Span, option: &str) -> Diagnostic {
    NOTIFY
        .at(span, format!("`{option}` does nothing without an `abort` mode"))
        .help("without one the condition is only tested on entry; add `abort: …`")
}

pub fn value_on_polled(span: Span, option: Span) -> Diagnostic {
    let error = NOTIFY
        .at(span, "`notify: value` cannot watch a condition that is polled")
        .label("this asks the game, the clock or chance");
    error
        .related(option, "this would react to every poll")
        .help("have a service write the value to a key, and observe that key")
}

pub fn poll_on_unpolled(span: Span, option: Span) -> Diagnostic {
    let error = NOTIFY.at(span, "`poll` does nothing for a condition that reads only keys");
    let error = if span == option {
        error
    } else {
        error.label("with these arguments").related(option, "this would never be used")
    };
    error.help("remove `poll`; the condition is evaluated whenever one of its keys changes")
}

pub static REPEATED: Code = Code {
    id: "E0304",
    title: "two of an attachment that a node takes once",
    explanation: "A node takes one `@loop` or `@each`, one `@on`, one `@score` or `@weight`, and one of \
        `@force_success`, `@force_failure` and `@invert`. For two, wrap it in a `sequence`, so that their order is plain.",
    wrong: "tree Main {\n    @loop(2)\n    @loop(3)\n    wait(1s)\n}",
    right: "tree Main {\n    @loop(2)\n    sequence {\n        @loop(3)\n        wait(1s)\n    }\n}",
};

pub const WRAP: &str = "wrap the node in a `sequence`, and give each its own";

pub fn repeated(span: Span, first: Span, what: &str, help: &str) -> Diagnostic {
    REPEATED.at(span, format!("a node takes only one {what}")).related(first, "the first").help(help)
}

pub fn repeated_option(span: Span, first: Span) -> Diagnostic {
    REPEATED.at(span, "this is said twice").related(first, "first here")
}

pub static CHILDREN: Code = Code {
    id: "E0305",
    title: "children on a task, or none on a composite",
    explanation: "Only composites such as `sequence`, and trees with `node` parameters, hold other nodes. They always have braces.",
    wrong: "tree Main {\n    wait(1s) {\n        idle()\n    }\n}",
    right: "tree Main {\n    sequence {\n        wait(1s)\n        idle()\n    }\n}",
};

pub fn cannot_have_children(name: &Name, is: &str) -> Diagnostic {
    CHILDREN
        .at(name.span, format!("`{}` is {is}, and cannot hold other nodes", name.text))
        .help("put it and those nodes in a `sequence`")
}

pub fn needs_children(name: &Name) -> Diagnostic {
    CHILDREN
        .at(name.span, format!("`{}` needs braces around its children", name.text))
        .help(format!("write `{} {{ … }}`", name.text))
}

pub static PLACEMENT: Code = Code {
    id: "E0306",
    title: "an attachment in the wrong place",
    explanation: "`@run_once` and `@steps_per_tick` stand before the word `tree`. Every other attachment stands before a node.",
    wrong: "tree Main {\n    @run_once\n    wait(1s)\n}",
    right: "@run_once\ntree Main {\n    wait(1s)\n}",
};

pub fn misplaced(span: Span, name: &str, belongs_to_tree: bool) -> Diagnostic {
    match belongs_to_tree {
        true => PLACEMENT.at(span, format!("`@{name}` applies to a whole tree")).help("move it before the word `tree`"),
        false => PLACEMENT
            .at(span, format!("`@{name}` applies to a node"))
            .help("move it inside the braces, before the tree's top node"),
    }
}

pub static BLACKBOARD: Code = Code {
    id: "E0307",
    title: "a call to a tree with another blackboard",
    explanation: "An agent has one blackboard, so a called tree must use the caller's, or one that it inherits from. A \
        tree without `uses` can be called from any.",
    wrong: "blackboard Senses { extern alerted: bool }\nblackboard Guard {}\n\ntree Watch uses Senses { check(alerted) }\ntree Main uses Guard { Watch() }",
    right: "blackboard Senses { extern alerted: bool }\nblackboard Guard: Senses {}\n\ntree Watch uses Senses { check(alerted) }\ntree Main uses Guard { Watch() }",
};

pub fn other_blackboard(name: &Name, needed: &str, used: Option<&str>, callee: Span) -> Diagnostic {
    let error = BLACKBOARD
        .at(name.span, format!("`{}` uses the blackboard `{needed}`, which this tree does not have", name.text));
    error.related(callee, "declared here").help(match used {
        Some(used) => format!("let `{used}` inherit its keys: `blackboard {used}: {needed}`"),
        None => format!("write `uses {needed}` after this tree's name"),
    })
}

/// `limit` names it: "4,096 keys".
pub fn past_limit(span: Span, what: &str, limit: &str) -> Diagnostic {
    LIMIT.at(span, format!("`{what}` is past the limit of {limit}"))
}
