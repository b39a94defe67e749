//! Errors about choices, cleanups, claims, messages, and the nodes that a tree takes.

use ramus_grammar::Span;
use ramus_grammar::ast::Name;

use super::names::UNKNOWN;
use super::shape::{NOTIFY, PRIORITY};
use super::{Code, Diagnostic, count};
use crate::hir::{Decorator, DecoratorKind, Node, Origin};

pub static CODES: &[&Code] = &[&MESSAGE, &WORTH, &CLEANUP, &CLAIM, &NODES];

pub static MESSAGE: Code = Code {
    id: "E0215",
    title: "a message used wrongly",
    explanation: "`send` gives a message's arguments as values, and in a hook or a `do` block it says `to:` whom. `@on` and \
        `wait_for` receive them, so there each argument names a key to write, after `out`.",
    wrong: "message Hit(damage: int)\n\ntree Main {\n    var hurt = 0\n    wait_for(Hit(damage: hurt))\n}",
    right: "message Hit(damage: int)\n\ntree Main {\n    var hurt = 0\n    sequence {\n        wait_for(Hit(damage: out hurt))\n        check(hurt < 5)\n    }\n}",
};

/// `key` is the argument, if it is a name.
pub fn not_received(value: Span, param: &str, key: Option<&str>, has_test: bool) -> Diagnostic {
    let error = MESSAGE.at(value, format!("here the message gives `{param}`, so this must be a key to write it to"));
    match key {
        Some(key) => error.help(format!("write `out {key}`")).suggest(value.before(), "out "),
        None if has_test => error.help(format!("to take only some messages, test it in `if: {param} == …`")),
        None => error.help(format!("write `{param}: out key`; to take only some messages, use `@on(…, if: …)`")),
    }
}

pub fn binds_name(name: &Name, has_test: bool) -> Diagnostic {
    let error =
        MESSAGE.at(name.span, format!("`{}` is no key, so it cannot take an argument of the message", name.text));
    let test = if has_test { "; `if:` sees the parameters without their being named here" } else { "" };
    error.help(format!("write `parameter: out key` for each one to keep{test}"))
}

pub fn other_key(key: &Name, is: &str, param: &str, wanted: &str) -> Diagnostic {
    let error = MESSAGE.at(key.span, format!("`{}` has the type `{is}`, so it cannot take `{param}`", key.text));
    error.help(format!("name a key of the type `{wanted}`"))
}

pub fn unseen_parameter(name: &Name, message: &str) -> Diagnostic {
    let word = &name.text;
    UNKNOWN
        .at(
            name.span,
            format!("`{word}` is a parameter of `{message}`, which in a tree only the `if:` of an `@on` sees"),
        )
        .help(format!("write it to a key with `{message}({word}: out key)`, and read that key"))
}

pub fn unseen_element(name: &Name, declared: Span) -> Diagnostic {
    UNKNOWN
        .at(name.span, format!("`{}` is not seen here", name.text))
        .related(declared, "it is given here, to what is inside")
        .help("the decorators beside an `@each` do not see its element; put them on a child, as in `@each(…) sequence { @when(…) … }`")
}

pub fn no_parameters(args: Span, message: &Name, declared: Span) -> Diagnostic {
    MESSAGE.at(args, format!("the message `{}` has no parameters", message.text)).related(declared, "declared here")
}

pub fn no_receiver(last_argument: Span) -> Diagnostic {
    let error = MESSAGE.at(last_argument, "`send` must say who gets the message");
    error.help("add `to: self`, `to: squad`, or `to:` and an entity").suggest(last_argument.after(), ", to: self")
}

pub fn receiver_in_test(span: Span) -> Diagnostic {
    MESSAGE
        .at(span, "a test sends as the game does, with no `to:`")
        .help("`send(…)` reaches the test's own agent, and `name.send(…)` another")
}

pub fn on_needs_selector(span: Span, written: Span, parent: &Node) -> Diagnostic {
    let error = PRIORITY.at(span, "`@on` needs a selector as its parent");
    let error = if span == written { error } else { error.related(written, "this counts as written on the call") };
    let why = match parent.origin {
        Origin::Arm => super::shape::ONE_TO_AN_ARM,
        _ => "none of this one's children has priority over another",
    };
    error
        .related(parent.head.name, why)
        .help("move the branch into a `selector`, before those that it should interrupt; to wait here, use `wait_for`")
}

pub fn polled_unless(span: Span, option: Span) -> Diagnostic {
    let error = NOTIFY
        .at(span, "`unless` cannot be a condition that is polled")
        .label("this asks the game, the clock or chance");
    let error = if option.contains(span) { error } else { error.related(option, "it stands here") };
    error.help("have a service write the value to a key, and test that key")
}

pub static WORTH: Code = Code {
    id: "E0308",
    title: "a score or a weight that is missing or out of place",
    explanation: "Each child of a `utility_selector` has a `@score`, and a child of a `random_selector` or a \
        `random_sequence` may have a `@weight`. They stand on the child itself, not on the top node of a tree that it \
        calls. A `margin` is a constant of 0 or more.",
    wrong: "tree Main {\n    utility_selector {\n        @score(2)\n        wait(1s)\n        wait(2s)\n    }\n}",
    right: "tree Main {\n    utility_selector {\n        @score(2)\n        wait(1s)\n        @score(1)\n        wait(2s)\n    }\n}",
};

pub fn no_score(child: &Node, parent: &Node) -> Diagnostic {
    let error = WORTH.at(child.head.name, "a child of a `utility_selector` needs a `@score`");
    error
        .related(parent.head.name, "this chooses by score")
        .help("write `@score(…)` before it; a constant makes it a fallback")
}

/// `parent` is `None` for a top node, or for one that is passed to a tree.
pub fn misplaced_worth(decorator: &Decorator, parent: Option<&Node>) -> Diagnostic {
    let (word, other, parents) = match decorator.kind {
        DecoratorKind::Score(_) => ("score", "weight", "a `utility_selector`"),
        _ => ("weight", "score", "a `random_selector` or a `random_sequence`"),
    };
    let error = WORTH.at(decorator.head.span, format!("`@{word}` must stand on a child of {parents}"));
    match parent {
        Some(parent) if parent.kind.chooses() => error
            .related(parent.head.name, format!("this chooses by {other}"))
            .help(format!("write `@{other}`"))
            .suggest(decorator.head.name, other),
        Some(parent) => error.related(parent.head.name, "its parent is this"),
        None => error.help("it cannot stand on a top node, or on one that is passed to a tree; put it on the call"),
    }
}

pub fn bad_margin(span: Span) -> Diagnostic {
    WORTH
        .at(span, "a margin must be 0 or more")
        .help("it is how much more a child must score than the running one to take over")
}

pub fn poll_without_margin(span: Span) -> Diagnostic {
    NOTIFY
        .at(span, "`poll` does nothing without a `margin`")
        .help("without one the scores are only evaluated at a choice; add `margin: 0`")
}

pub static CLEANUP: Code = Code {
    id: "E0309",
    title: "a `@finally` out of place",
    explanation: "`@finally` stands on the last child of a `sequence`, after the steps that it cleans up for. A cleanup of \
        several steps is a `sequence` of its own.",
    wrong: "tree Main {\n    sequence {\n        @finally\n        wait(1s)\n        wait(2s)\n    }\n}",
    right: "tree Main {\n    sequence {\n        wait(2s)\n        @finally\n        wait(1s)\n    }\n}",
};

/// `siblings` is how many it has, if its parent is a `sequence`.
pub fn misplaced_cleanup(span: Span, siblings: Option<usize>) -> Diagnostic {
    match siblings {
        Some(0) => {
            CLEANUP.at(span, "this cleanup has no steps before it").help("it runs only after a step has started")
        }
        Some(_) => CLEANUP
            .at(span, "only the last child of a `sequence` can be its cleanup")
            .help("move it to the end; put a cleanup of several steps in a `sequence` of its own"),
        None => CLEANUP
            .at(span, "`@finally` must stand on the last child of a `sequence`")
            .help("wrap the steps and their cleanup in a `sequence`"),
    }
}

pub static CLAIM: Code = Code {
    id: "E0310",
    title: "a `@claim` that cannot work",
    explanation: "A `@claim` names a `shared` int key, which counts the free tokens. A branch takes one token of a key at \
        most, so no claim may stand on or inside a branch with another of the same key, also through calls.",
    wrong: "blackboard Squad { turns: int = 1 }\n\ntree Main uses Squad {\n    @claim(turns)\n    wait(1s)\n}",
    right: "blackboard Squad { shared turns: int = 1 }\n\ntree Main uses Squad {\n    @claim(turns)\n    wait(1s)\n}",
};

/// `declared` is the declaration of an int key that is not shared.
pub fn not_tokens(span: Span, declared: Option<Span>) -> Diagnostic {
    let error = CLAIM.at(span, "`@claim` needs a `shared` int key, which counts the free tokens");
    match declared {
        Some(key) => error
            .related(key, "each agent has its own")
            .help("write `shared` before the key")
            .suggest(key.before(), "shared "),
        None => error.help("declare one in the blackboard, as in `shared attackers: int = 2`"),
    }
}

pub fn claimed_twice(span: Span, key: &str, outer: Span) -> Diagnostic {
    let error = CLAIM.at(span, format!("this claims `{key}` inside a branch that has claimed it already"));
    error
        .related(outer, "the token is taken here")
        .help("remove one of the claims, or count the two kinds of token in two keys")
}

pub static NODES: Code = Code {
    id: "E0311",
    title: "the wrong nodes for a tree that takes some",
    explanation: "A call gives a tree one child for each of its `node` parameters, in order, and the tree uses each as \
        `name()`. Such a tree can only be called: no agent or test can run it by itself.",
    wrong: "tree Twice(work: node) {\n    @loop(2)\n    work()\n}\n\ntree Main { Twice() }",
    right: "tree Twice(work: node) {\n    @loop(2)\n    work()\n}\n\ntree Main {\n    Twice() { wait(1s) }\n}",
};

pub fn wrong_nodes(call: &Name, wanted: &[&str], given: usize, declared: Span) -> Diagnostic {
    let error =
        NODES.at(call.span, format!("`{}` takes {}, but is given {given}", call.text, count(wanted.len(), "node")));
    let wanted = wanted.iter().take(16).copied().collect::<Vec<_>>().join("`, `");
    error
        .related(declared, "declared here")
        .help(format!("write one child in braces after the call for each node that it takes: `{wanted}`"))
}

pub fn node_as_argument(name: &Name) -> Diagnostic {
    let error = NODES.at(name.span, format!("`{}` is a node, so it is not given as an argument", name.text));
    error.help("write the nodes in braces after the call, in order and without their names")
}

pub fn bad_node_parameter(span: Span) -> Diagnostic {
    NODES.at(span, "a `node` parameter cannot be `out` or optional, or have a default").help("write it as `name: node`")
}

pub fn node_with_arguments(span: Span, name: &Name) -> Diagnostic {
    let error = NODES
        .at(span, format!("`{}` is a node that this tree is given, and takes no arguments or children", name.text));
    error.help(format!("write `{}()`; the node sees the names of the tree that gives it", name.text))
}

pub fn needs_nodes(tree: &str) -> String {
    format!("`{tree}` takes nodes, so it can only be called from another tree")
}
