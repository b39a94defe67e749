//! Errors about structs, lists and `match`, from `E0213` on. Types arrive here as they are spelt.

use ramus_grammar::Span;
use ramus_grammar::ast::Name;
use ramus_grammar::errors::LIMIT;

use super::types::{ARGUMENTS, ASSIGN, MISMATCH, NO_VALUE, OPTIONAL};
use super::{Code, Diagnostic, article, count, names, one_of};

pub static CODES: &[&Code] = &[&CAPACITY, &CASES];

pub static CAPACITY: Code = Code {
    id: "E0213",
    title: "a list that is too small, or a wrong list type",
    explanation: "A `list<T, N>` holds up to N values, where N is a constant from 1 to 256. A list fits any list of \
        the same elements that is at least as large, however few values it holds at the moment.",
    wrong: "const ROUNDS: list<int, 2> = [6, 6, 2]",
    right: "const ROUNDS: list<int, 3> = [6, 6, 2]",
};

pub fn too_many(extra: Span, length: usize, ty: &str) -> Diagnostic {
    let error = CAPACITY.at(extra, format!("{} cannot hold {}", article(ty), count(length, "value")));
    let help =
        if length > 256 { "no list holds more than 256".into() } else { format!("raise its capacity to {length}") };
    error.label("there is no room for this").help(help)
}

pub fn too_small(span: Span, found: &str, wanted: &str) -> Diagnostic {
    let error = CAPACITY.at(span, format!("{} is too small for {}", article(wanted), article(found)));
    error
        .label("this may hold more")
        .help("raise the smaller capacity, or `push` the values that you want in a `for` loop")
}

pub fn bad_capacity(span: Span, capacity: i64) -> Diagnostic {
    CAPACITY.at(span, format!("a list holds from 1 to 256 values, not {capacity}"))
}

pub fn bare_list(name: Span) -> Diagnostic {
    CAPACITY.at(name, "a list needs the type of its elements and a capacity").help("write it like `list<int, 8>`")
}

pub fn needless_arguments(name: &Name, whole: Span) -> Diagnostic {
    let error = CAPACITY.at(whole, format!("`{}` takes nothing in `<…>`", name.text));
    error.help("only `list` does, as in `list<int, 8>`").suggest(name.span, "list")
}

pub fn too_large(span: Span, what: &str, size: u64) -> Diagnostic {
    let error = LIMIT.at(span, format!("`{what}` is past the limit of 65,536 bytes for one value"));
    error.label(format!("this takes {size} bytes")).help("a list takes room for all its capacity; lower one")
}

pub fn not_a_list(span: Span, found: &str, needs: &str) -> Diagnostic {
    MISMATCH.at(span, format!("{needs} a list, but this is {}", article(found)))
}

pub fn unknown_elements(span: Span) -> Diagnostic {
    let error = NO_VALUE.at(span, "the type of this list's elements is not known");
    error.help("write the type after the name, as in `: list<int, 8> = []`")
}

pub fn empty_struct(name: &Name) -> Diagnostic {
    NO_VALUE.at(name.span, format!("`{}` has no fields", name.text))
}

/// `field` is the way to one that has no value to start with.
pub fn key_without_start(ty: Span, name: &str, field: &str) -> Diagnostic {
    let error =
        NO_VALUE.at(ty, format!("a key cannot be a plain `{name}`: its field `{field}` has no value to start with"));
    error.help(format!("write `{name}?`")).suggest(ty.after(), "?")
}

pub fn element_may_be_none(span: Span, text: &str, ty: &str) -> Diagnostic {
    let error = OPTIONAL.at(span, format!("`{text}` is `none` if the index is outside the list"));
    let help = format!("test `{text} != none` first, give it a fallback with `??`, or go through the list with `for`");
    error.label(format!("this is {}", article(ty))).help(help)
}

pub fn unset_in_loop(span: Span, text: &str, each: Span) -> Diagnostic {
    let error = OPTIONAL.at(span, format!("`{text}` may be `none` here, from the loop's second run on"));
    error.related(each, "this loop changes it").help(format!("test `{text} != none` inside the loop"))
}

pub fn branches_differ([(first, a), (second, b)]: [(Span, &str); 2], what: &str) -> Diagnostic {
    let error = MISMATCH.at(second, format!("the {what} must have one type, but this is {}", article(b)));
    error.related(first, format!("this is {}", article(a)))
}

pub fn needs_each(span: Span, query: &str) -> Diagnostic {
    let error = ARGUMENTS.at(span, format!("`{query}` begins with a name for each element, `in`, and a list"));
    error.help(format!("write `{query}(x in list, …)`"))
}

pub fn unknown_method(name: &Name, owner: &str, is_list: bool) -> Diagnostic {
    let error = match is_list {
        true => names::unknown_member(name, owner, "method", ["push", "remove", "remove_at", "clear"].into_iter()),
        false => names::UNKNOWN.at(name.span, format!("{} has no methods", article(owner))),
    };
    match &*name.text {
        "len" | "length" | "size" | "count" if is_list => error.help("the length is a field: write `.len`"),
        "is_empty" | "empty" if is_list => error.help("write `.len == 0`"),
        "contains" | "has" | "includes" if is_list => error.help("write `value in list`"),
        "add" | "append" if is_list => error.help("write `push`").fix(name.span, "push"),
        _ if is_list => error,
        _ => error.help(format!("a function takes the value as an argument: `{}(value, …)`", name.text)),
    }
}

pub fn method_as_value(name: &Name) -> Diagnostic {
    NO_VALUE.at(name.span, format!("`{}` changes its list and gives no value", name.text)).help("make it a statement")
}

pub fn method_arguments(span: Span, method: &str, wanted: &str) -> Diagnostic {
    ARGUMENTS.at(span, format!("`{method}` takes {wanted}"))
}

pub fn no_target(span: Span) -> Diagnostic {
    ASSIGN.at(span, "only a key or a variable, or a part of one, can be changed").help("copy this with `let` first")
}

pub fn length_assigned(span: Span) -> Diagnostic {
    ASSIGN
        .at(span, "a list's length cannot be assigned")
        .help("change it with `push`, `remove`, `remove_at` or `clear`")
}

pub fn element_assigned(name: &Name, declared: Span) -> Diagnostic {
    let error = ASSIGN.at(name.span, format!("`{}` is given by its loop, and cannot be assigned", name.text));
    error.related(declared, "declared here").help("to change the list, write `for i, x in list` and assign `list[i]`")
}

pub fn not_inherited(name: &Name, own: Option<Span>) -> Diagnostic {
    let error = ASSIGN.at(name.span, format!("`{}` is no inherited key, so it cannot get another default", name.text));
    match own {
        Some(own) => error.related(own, "declared here").help("give the value where it is declared"),
        None => error.help(format!("to declare a key, write its type: `{}: type = …`", name.text)),
    }
}

pub static CASES: Code = Code {
    id: "E0214",
    title: "a `match` that misses a case, or has one twice",
    explanation: "A `match` is over an enum or an optional enum. Each variant, and `none` of an optional, belongs to \
        exactly one arm. `else` comes last, and takes those that no other arm names.",
    wrong: "enum Mood { Calm, Wary, Angry }\n\nfn pace(mood: Mood) -> float {\n    return match mood { Calm => 1, Angry => 3 }\n}",
    right: "enum Mood { Calm, Wary, Angry }\n\nfn pace(mood: Mood) -> float {\n    return match mood { Calm => 1, Wary | Angry => 3 }\n}",
};

pub fn not_an_enum(span: Span, found: &str) -> Diagnostic {
    CASES.at(span, format!("`match` chooses by an enum, but this is {}", article(found))).help("choose with `if`")
}

pub fn missing_cases(head: Span, missing: &[&str]) -> Diagnostic {
    let more = if missing.len() > 8 { format!(" and {} more", missing.len() - 8) } else { String::new() };
    let error = CASES.at(head, format!("this `match` has no arm for {}{more}", one_of(missing.iter().take(8))));
    error.help(format!("add `{} => …`, or `else => …` for all that is left", missing[0]))
}

pub fn repeated_case(span: Span, first: Span) -> Diagnostic {
    CASES.at(span, "this case already has an arm").related(first, "first here")
}

pub fn after_else(span: Span, otherwise: Span) -> Diagnostic {
    CASES
        .at(span, "this arm can never be taken")
        .related(otherwise, "this takes all that is left")
        .help("move `else` to the end")
}

pub fn not_a_case(span: Span, ty: &str) -> Diagnostic {
    CASES.at(span, format!("a case must be a variant of `{ty}`"))
}
