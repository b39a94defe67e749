//! Errors in a `verify` block, and what `ramus verify` finds.

use ramus_grammar::Span;
use ramus_grammar::ast::Name;

use super::names::{MOCK, OUT_OF_REACH, WRONG_KIND};
use super::types::MISMATCH;
use super::{Code, Diagnostic};
use crate::hir::{Program, Symbol};

pub static ERRORS: &[&Code] = &[&BROKEN];

/// Those that `ramus verify` reports, and `ramus check` never does.
pub static FOUND: &[&Code] = &[&BROKEN, &THRASH, &MISSED, &UNREACHED];

pub static BROKEN: Code = Code {
    id: "E0401",
    title: "a claim of a `verify` block that does not hold",
    explanation: "`ramus verify` has found a way for the game to make an `always` false, or to keep a `whenever` \
        waiting for too long. It shows that way as a test. Mend the tree, or narrow the game with `vary` or a `mock` \
        if it can never do that.",
    wrong: "blackboard Unit { extern ammo: int = 3 }\nextern task Fire()\n\ntree Main uses Unit {\n    @when(ammo > 0)\n    Fire()\n}\n\nverify \"no dry fire\" for Main {\n    always ammo > 0 || !active(Fire)\n}",
    right: "blackboard Unit { extern ammo: int = 3 }\nextern task Fire()\n\ntree Main uses Unit {\n    @when(ammo > 0, abort: self)\n    Fire()\n}\n\nverify \"no dry fire\" for Main {\n    always ammo > 0 || !active(Fire)\n}",
};

pub static THRASH: Code = Code {
    id: "W0301",
    title: "thrashing",
    explanation: "`ramus verify` has found a state from which, with the game's inputs held still, observers go on \
        aborting a task less than half a second after it starts, in most of its runs. Either the branch changes its \
        own condition, or the condition draws a random number each time it is polled. `idle()` and the aborts of a \
        `@time_limit` do not count. This fails `ramus verify`.",
    wrong: "blackboard Unit { rested: bool = true }\nextern task Run()\n\ntree Main uses Unit {\n    selector {\n        @when(rested, abort: self)\n        parallel {\n            Run()\n            do { rested = false }\n        }\n        do { rested = true }\n    }\n}",
    right: "blackboard Unit { rested: bool = true }\nextern task Run()\n\ntree Main uses Unit {\n    selector {\n        @when(rested)\n        sequence {\n            Run()\n            do { rested = false }\n        }\n        do { rested = true }\n    }\n}",
};

pub static MISSED: Code = Code {
    id: "W0302",
    title: "a missed branch",
    explanation: "`ramus verify` has found a state from which, with the game's inputs held still and every extern task \
        ending, the agent stays for ever in a later branch, though an earlier one that can take over would run if it \
        were searched. An observer takes over only at the moment it turns true; if its branch then fails or ends, or \
        another condition blocks it, nothing brings the agent back. This fails `ramus verify`.",
    wrong: "blackboard Guard { extern alarm: bool }\nextern task Hunt()\n\ntree Main uses Guard {\n    selector {\n        @when(alarm, abort: both)\n        Hunt()\n        idle()\n    }\n}",
    right: "blackboard Guard { extern alarm: bool }\nextern task Hunt()\n\ntree Main uses Guard {\n    selector {\n        @when(alarm, abort: both)\n        @cooldown(1s, from: failure, abort: lower_priority)\n        Hunt()\n        idle()\n    }\n}",
};

pub static UNREACHED: Code = Code {
    id: "H0201",
    title: "a node that nothing reaches",
    explanation: "`ramus verify` has seen every state, and this node starts in none. Either the tree can never get \
        there, or it needs a value that was not tried or that a mock never gives; `vary` adds values.",
    wrong: "blackboard Unit { extern health: int }\nextern task Flee()\n\ntree Main uses Unit {\n    @when(health > 50)\n    selector {\n        @when(health < 20)\n        Flee()\n        wait(1s)\n    }\n}",
    right: "blackboard Unit { extern health: int }\nextern task Flee()\n\ntree Main uses Unit {\n    @when(health > 0)\n    selector {\n        @when(health < 20)\n        Flee()\n        wait(1s)\n    }\n}",
};

pub fn cannot_vary(name: &Name, is: Symbol, program: &Program) -> Diagnostic {
    let error = WRONG_KIND
        .at(name.span, format!("`{}` is {}, which is not for the game to choose", name.text, program.noun(is)));
    error.help(match is {
        Symbol::Message(_) => format!("name one of its parameters, as in `vary {}.damage in […]`", name.text),
        _ => "`vary` takes a key, an `extern`, or a message's parameter".into(),
    })
}

pub fn varied_and_mocked(name: &Name, mock: Span) -> Diagnostic {
    let error = MOCK.at(name.span, format!("`{}` has both a `vary` and a mock", name.text));
    error.related(mock, "the mock is here").help("keep one of them")
}

pub fn gives_no_value(name: &Name, vary: Span) -> Diagnostic {
    let error = MISMATCH.at(vary, format!("`{}` gives no value", name.text));
    error.help(format!("write `vary {}` alone; the values of an `out` argument are those of its key", name.text))
}

pub fn no_values(span: Span) -> Diagnostic {
    MISMATCH.at(span, "this `vary` has no values").help("give it one at least")
}

pub fn negative_time(span: Span) -> Diagnostic {
    MISMATCH.at(span, "this time is below zero").help("`within 0s` means after the same tick")
}

pub fn no_fraction(span: Span) -> Diagnostic {
    MISMATCH.at(span, "a draw is from 0 to 1").help("it says how far along its range the draw falls")
}

pub fn not_of_one_state(span: Span) -> Diagnostic {
    let error = OUT_OF_REACH.at(span, "a claim is about one state, which does not tell this");
    error.help("a claim may use keys, the block's `var`s, `active` and `result`; a mock can note the rest in a `var`")
}
