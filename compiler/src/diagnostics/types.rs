//! Errors about types, arguments and statements, `E02xx`. Types arrive here as they are spelt.

use ramus_grammar::Span;
use ramus_grammar::ast::Name;

use super::{Code, Diagnostic, article, closest, count, one_of};

pub static CODES: &[&Code] =
    &[&MISMATCH, &UNIT, &OPTIONAL, &OPERATOR, &ARGUMENTS, &OUT, &MODE, &CONSTANT, &ASSIGN, &RETURN, &NO_VALUE, &ZERO];

pub static MISMATCH: Code = Code {
    id: "E0201",
    title: "a value of the wrong type",
    explanation: "Nothing converts by itself, except a whole-number literal to a `float`, and a `T` to a `T?`. \
        Convert with `float(n)`, `int(x)`, `seconds(d)` or `1s * x`.",
    wrong: "blackboard Gun { extern ammo: int }\n\ntree Main uses Gun {\n    @when(ammo)\n    idle()\n}",
    right: "blackboard Gun { extern ammo: int }\n\ntree Main uses Gun {\n    @when(ammo > 0)\n    idle()\n}",
};

pub fn mismatch(span: Span, text: &str, wanted: &str, found: &str) -> Diagnostic {
    let error = MISMATCH.at(span, format!("this must be {}, but it is {}", article(wanted), article(found)));
    let simple = text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    let meant = match (wanted.trim_end_matches('?'), found) {
        (_, "none") => return error.help(format!("only an optional, such as `{wanted}?`, can be `none`")),
        ("float", "int") if text.contains('/') => {
            return error.help("dividing two `int`s drops the fraction; make one of them a float first");
        }
        ("float", "int") => format!("float({text})"),
        ("int", "float") => format!("int({text})"),
        ("float", "duration") => format!("seconds({text})"),
        ("duration", "int" | "float") if simple => format!("1s * {text}"),
        ("bool", "int") if simple && !text.starts_with(|c: char| c.is_ascii_digit()) => format!("{text} != 0"),
        ("entity", "int") => return error.help("in a test or a mock, make an entity with `entity(n)`"),
        ("bool", "result") => return error.help("a function or a condition gives `true` or `false`"),
        _ => return error,
    };
    if meant.len() > 60 { error } else { error.help(format!("write `{meant}`")).suggest(span, meant) }
}

pub fn starts_as_int(literal: Span, digits: &str, name: &str, assigned: Span) -> Diagnostic {
    let error = MISMATCH.at(literal, format!("this makes `{name}` an `int`, but it is given a `float` later"));
    error.related(assigned, "a `float`").help(format!("write `{digits}.0`")).suggest(literal.after(), ".0")
}

pub static UNIT: Code = Code {
    id: "E0202",
    title: "a time without a unit",
    explanation: "A time is a `duration`, written with `ms`, `s` or `min`, so that seconds are never taken for \
        milliseconds.",
    wrong: "tree Main {\n    wait(2)\n}",
    right: "tree Main {\n    wait(2s)\n}",
};

pub fn missing_unit(span: Span, number: &str) -> Diagnostic {
    let error = UNIT
        .at(span, "a time needs a unit")
        .help(format!("write `{number}s` for seconds, or `{number}ms` for milliseconds"));
    error.edit(span.after(), "s", number.parse() == Ok(0.0))
}

pub static OPTIONAL: Code = Code {
    id: "E0203",
    title: "an optional that may be `none`",
    explanation: "A `T?` serves as a `T` only where a test against `none` guards it, in the same expression or block, \
        or with a fallback after `??`. The exceptions are a task's arguments, where `none` makes the task fail \
        without starting, and a `@score` or a `@weight`, which it makes 0.",
    wrong: "blackboard Guard { extern target: entity? }\n\ntree Main uses Guard {\n    @when(target)\n    idle()\n}",
    right: "blackboard Guard { extern target: entity? }\n\ntree Main uses Guard {\n    @when(target != none)\n    idle()\n}",
};

/// The help for an optional that a test against `none` cannot guard.
pub const UNTESTABLE: &str = "name it with `let` and test that against `none`, or give it a fallback with `??`";

pub fn may_be_none(span: Span, text: &str, ty: &str) -> Diagnostic {
    let error = OPTIONAL.at(span, format!("`{text}` may be `none` here")).label(format!("this is {}", article(ty)));
    error.help(format!("test `{text} != none` first, or give it a fallback: `{text} ?? …`"))
}

/// `whole` is the condition, and `negated` says that it begins with `!`.
pub fn optional_condition(whole: Span, text: &str, ty: &str, negated: bool, certain: bool) -> Diagnostic {
    let meant = format!("{text} {} none", if negated { "==" } else { "!=" });
    let error = OPTIONAL.at(whole, format!("`{text}` is {}, not a condition", article(ty)));
    error
        .help(format!("write `{meant}` to ask whether it is {}", if negated { "unset" } else { "set" }))
        .edit(whole, meant, certain)
}

pub fn never_none(span: Span, text: &str, ty: &str) -> Diagnostic {
    let error = OPTIONAL.at(span, format!("`{text}` is {}, so it is never `none`", article(ty)));
    error.help(format!("if it can be unset, declare it as `{ty}?`"))
}

pub static OPERATOR: Code = Code {
    id: "E0204",
    title: "an operator on the wrong types",
    explanation: "Both sides of an operator have the same type, except that a `duration` is multiplied or divided by \
        a number, and a `vec3` by a `float`. Numbers and durations have an order; every type has `==`.",
    wrong: "fn share(total: float, heads: int) -> float {\n    return total / heads\n}",
    right: "fn share(total: float, heads: int) -> float {\n    return total / float(heads)\n}",
};

pub fn bad_operands(span: Span, symbol: &str, [(left, a), (right, b)]: [(Span, &str); 2]) -> Diagnostic {
    let message = match a == b {
        true => format!("`{symbol}` does not work on {}", article(a)),
        false => format!("`{symbol}` cannot combine {} and {}", article(a), article(b)),
    };
    let error = OPERATOR.at(span, message).related(left, article(a)).related(right, article(b));
    match (a, b) {
        ("int", "float") | ("float", "int") => error.help("convert one side, with `float(…)` or `int(…)`"),
        ("duration", _) | (_, "duration") => {
            error.help("`seconds(d)` turns a duration into a float, and `1s * x` a number into a duration")
        }
        ("vec3", "vec3") => error.help("use `length`, `distance` or `dot`"),
        ("vec3", "int") | ("int", "vec3") => error.help("convert the `int` with `float(…)`"),
        _ => error,
    }
}

pub fn bad_operand(span: Span, what: &str, takes: &str, found: &str) -> Diagnostic {
    OPERATOR.at(span, format!("`{what}` takes {takes}, but this is {}", article(found)))
}

pub static ARGUMENTS: Code = Code {
    id: "E0205",
    title: "arguments that do not fit the parameters",
    explanation: "Every parameter without a default needs an argument. Arguments by position come first, then those \
        by name, and each parameter gets one at most.",
    wrong: "extern task Fire(rounds: int)\n\ntree Main {\n    Fire()\n}",
    right: "extern task Fire(rounds: int)\n\ntree Main {\n    Fire(3)\n}",
};

pub fn missing_arguments(span: Span, callee: &str, missing: &[&str], signature: &str) -> Diagnostic {
    let missing = one_of(missing.iter().take(8)).replace("` or `", "` and `");
    ARGUMENTS.at(span, format!("`{callee}` needs an argument for {missing}")).help(format!("it is `{signature}`"))
}

pub fn extra_argument(span: Span, callee: &str, params: usize, signature: &str) -> Diagnostic {
    let takes = if params == 0 { "no arguments".into() } else { format!("at most {}", count(params, "argument")) };
    ARGUMENTS
        .at(span, format!("`{callee}` takes {takes}"))
        .label("this is one too many")
        .help(format!("it is `{signature}`"))
}

pub fn repeated_argument(span: Span, param: &str, first: Span) -> Diagnostic {
    ARGUMENTS.at(span, format!("`{param}` is given twice")).related(first, "first here")
}

pub fn late_positional(span: Span, named: Span) -> Diagnostic {
    let error = ARGUMENTS.at(span, "an argument without a name cannot follow a named one");
    error.related(named, "this one is named").help("name this one too, or move it forward")
}

pub static OUT: Code = Code {
    id: "E0206",
    title: "a missing or misplaced `out`",
    explanation: "An `out` parameter stands for a key of exactly its type, and the call says so with `out key`. Every \
        write to a key can thus be seen in the tree. Functions take no `out` parameters.",
    wrong: "blackboard Gun { ammo: int }\nextern task Reload(out ammo: int)\n\ntree Main uses Gun {\n    Reload(ammo)\n}",
    right: "blackboard Gun { ammo: int }\nextern task Reload(out ammo: int)\n\ntree Main uses Gun {\n    Reload(out ammo)\n}",
};

pub fn forgotten_out(span: Span, callee: &str, key: Option<&str>, param: Span) -> Diagnostic {
    let error = OUT
        .at(span, format!("`{callee}` writes this argument, so it must be a key marked `out`"))
        .related(param, "declared here");
    match key {
        Some(key) => error.help(format!("write `out {key}`")).fix(span.before(), "out "),
        None => error,
    }
}

pub fn needless_out(out: Span, value: Span, callee: &str) -> Diagnostic {
    OUT.at(out, format!("`{callee}` only reads this argument")).help("remove `out`").fix(out.to(value.before()), "")
}

pub fn out_needs_key(name: &Name, is: &str) -> Diagnostic {
    OUT.at(name.span, format!("`out` needs a key or an `out` parameter, but `{}` is {is}", name.text))
}

pub fn out_type(name: &Name, found: &str, wanted: &str, param: Span) -> Diagnostic {
    let message = format!("`{}` is {}, but this `out` parameter is {}", name.text, article(found), article(wanted));
    OUT.at(name.span, message)
        .related(param, "declared here")
        .help("it is both read and written, so the types must be the same")
}

pub fn out_in_function(span: Span) -> Diagnostic {
    OUT.at(span, "a function cannot have an `out` parameter").help("return the value, or make this a task or a service")
}

pub fn out_with_default(span: Span) -> Diagnostic {
    OUT.at(span, "an `out` parameter cannot have a default").help("it always stands for a key of its caller")
}

pub static MODE: Code = Code {
    id: "E0207",
    title: "an unknown mode",
    explanation: "`abort`, `notify`, `until`, `finish` and `succeed` each take one of a few words, written as they are.",
    wrong: "blackboard Guard { extern hurt: bool }\n\ntree Main uses Guard {\n    selector {\n        @when(hurt, abort: lower)\n        wait(1s)\n        idle()\n    }\n}",
    right: "blackboard Guard { extern hurt: bool }\n\ntree Main uses Guard {\n    selector {\n        @when(hurt, abort: lower_priority)\n        wait(1s)\n        idle()\n    }\n}",
};

pub fn unknown_mode(span: Span, text: &str, callee: &str, param: &str, words: &[&str]) -> Diagnostic {
    let error = MODE
        .at(span, format!("`{param}` of `{callee}` cannot be `{text}`"))
        .label(format!("it can be {}", one_of(words)));
    let bare = text.trim_matches('"');
    let known = words.iter().find(|word| **word == bare || bare.len() >= 3 && word.starts_with(&bare.to_lowercase()));
    match known.map(|word| (*word, true)).or_else(|| closest(bare, words.iter().copied())) {
        Some((meant, certain)) => error.help(format!("write `{meant}`")).edit(span, meant, certain),
        None => error,
    }
}

pub static CONSTANT: Code = Code {
    id: "E0208",
    title: "a value that must be constant",
    explanation: "Constants, the defaults of keys and parameters, tags and flags are fixed when the script is compiled. \
        They can use literals, other constants, operators and the built-in mathematical functions.",
    wrong: "const PAUSE = 1s * random()",
    right: "const PAUSE = 1s * sqrt(2.0)",
};

pub fn not_constant(span: Span, what: &str) -> Diagnostic {
    CONSTANT
        .at(span, format!("{what} must be known when the script is compiled"))
        .label("this is known only when it runs")
}

pub fn steps_below_one(span: Span) -> Diagnostic {
    CONSTANT.at(span, "a tick takes at least one step")
}

pub static ASSIGN: Code = Code {
    id: "E0209",
    title: "an assignment to something that cannot change",
    explanation: "Keys, `out` parameters, `var`s and `let`s can be assigned. A plain parameter is a copy, so writing it \
        would never reach the key that it came from.",
    wrong: "task Reload(ammo: int) {\n    on start { ammo = 6 }\n}",
    right: "task Reload(out ammo: int) {\n    on start { ammo = 6 }\n}",
};

pub fn not_assignable(name: &Name, is: &str) -> Diagnostic {
    ASSIGN.at(name.span, format!("`{}` is {is}, and cannot be assigned", name.text))
}

pub fn parameter_assigned(name: &Name, param: Span, can_be_out: bool) -> Diagnostic {
    let error = not_assignable(name, "a parameter").related(param, "declared here");
    match can_be_out {
        true => error
            .help(format!("declare it as `out {}` to write the caller's key", name.text))
            .suggest(param.before(), "out "),
        false => error.help("copy it with `let` first"),
    }
}

pub static RETURN: Code = Code {
    id: "E0210",
    title: "a missing or wrong `return`",
    explanation: "A function with a result returns one on every path. A task's hooks may return `success`, `failure` \
        or `running`; `on abort` only `running`; a `do` block `success` or `failure`; a service's hooks nothing.",
    wrong: "fn sign(x: int) -> int {\n    if x < 0 { return -1 }\n}",
    right: "fn sign(x: int) -> int {\n    if x < 0 { return -1 }\n    return 1\n}",
};

pub fn missing_return(end: Span, name: &str, ty: &str) -> Diagnostic {
    RETURN
        .at(end, format!("`{name}` can reach its end without returning {}", article(ty)))
        .help("add a `return` for the remaining case")
}

pub fn bad_return(span: Span, place: &str, may: &str) -> Diagnostic {
    RETURN.at(span, format!("{place} {may}"))
}

pub fn late_variable(span: Span, statement: Span) -> Diagnostic {
    let error = ramus_grammar::errors::GRAMMAR.at(span, "a test's variables and mocks come before its statements");
    error
        .related(statement, "the first statement")
        .help("move it up; a value for later statements alone can be a `let`")
}

pub static NO_VALUE: Code = Code {
    id: "E0211",
    title: "something that has no value to hold",
    explanation: "A key needs a value to start with, and there is no default entity, so such a key is an `entity?`. \
        An enum needs a variant. A variable that starts as `none` needs its type written. A result can only be \
        returned, compared or passed to `finish`.",
    wrong: "blackboard Guard { extern target: entity }",
    right: "blackboard Guard { extern target: entity? }",
};

pub fn entity_key(ty: Span) -> Diagnostic {
    NO_VALUE
        .at(ty, "a key cannot be a plain `entity`: it has no value to start with")
        .help("write `entity?`")
        .fix(ty.after(), "?")
}

pub fn empty_enum(name: &Name) -> Diagnostic {
    NO_VALUE.at(name.span, format!("`{}` has no variants", name.text))
}

pub fn no_value(span: Span, found: &str) -> Diagnostic {
    match found {
        "none" => NO_VALUE
            .at(span, "the type of this `none` is not known")
            .help("write the type after the name, as in `: entity? = none`"),
        "result" => NO_VALUE.at(span, "a result can only be returned, compared or passed to `finish`"),
        _ => NO_VALUE.at(span, "this call gives no value"),
    }
}

pub static ZERO: Code = Code {
    id: "E0212",
    title: "a division by zero",
    explanation: "At run time, dividing an `int` or a `duration` by the `int` zero gives zero. When the divisor is a \
        constant, that cannot be what was meant.",
    wrong: "const SQUADS = 0\nconst EACH = 12 / SQUADS",
    right: "const SQUADS = 3\nconst EACH = 12 / SQUADS",
};

pub fn division_by_zero(divisor: Span) -> Diagnostic {
    ZERO.at(divisor, "this divides by zero").label("always 0")
}
