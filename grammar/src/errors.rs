//! The errors of text and syntax, `E00xx`: each code with its explanation and its messages.

use crate::diagnostic::{Code, Diagnostic};
use crate::{MAX_FILE_SIZE, MAX_NESTING, Span};

pub static CODES: &[&Code] =
    &[&GRAMMAR, &UNCLOSED, &LOOKALIKE, &CHARACTER, &LITERAL, &HABIT, &RESERVED, &PARENTHESES, &LATER_LINE, &LIMIT];

/// Cuts text that is quoted in a message to a readable length.
pub fn shorten(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub static GRAMMAR: Code = Code {
    id: "E0001",
    title: "text that does not fit the grammar",
    explanation: "Something is missing, or stands where it cannot. A declaration gives one such error at most, and \
        nothing else is reported inside it until that is mended.",
    wrong: "tree Main {\n    wait(1s)\n    idle()\n}",
    right: "tree Main {\n    sequence {\n        wait(1s)\n        idle()\n    }\n}",
};

pub static UNCLOSED: Code = Code {
    id: "E0002",
    title: "a bracket, string or comment without its other end",
    explanation: "Every `(`, `[`, `{`, `\"` and `/*` needs its closer, and a string ends on the line where it begins. \
        Which bracket lacks one is judged from the indentation.",
    wrong: "tree Main {\n    sequence {\n        wait(1s)\n}",
    right: "tree Main {\n    sequence {\n        wait(1s)\n    }\n}",
};

pub(crate) fn unclosed_bracket(opener: Span, end: Span, [open, close]: [char; 2]) -> Diagnostic {
    let error = UNCLOSED.at(opener, format!("this `{open}` is never closed"));
    error.related(end, "it seems to end here").help(format!("add `{close}`")).suggest(end, close)
}

pub(crate) fn stray_closer(span: Span, closer: char) -> Diagnostic {
    UNCLOSED.at(span, format!("this `{closer}` has nothing to close")).help("remove it").suggest(span, "")
}

pub(crate) fn unclosed_string(span: Span) -> Diagnostic {
    UNCLOSED.at(span, "this string is never closed").help("end it with `\"` on the same line")
}

pub(crate) fn unclosed_comment(span: Span) -> Diagnostic {
    UNCLOSED.at(span, "this comment is never closed").label("it runs to the end of the file").help("end it with `*/`")
}

pub static LOOKALIKE: Code = Code {
    id: "E0003",
    title: "punctuation that only looks right",
    explanation: "Input methods and word processors write full-width punctuation and curly quotes, and other \
        languages spell some operators differently. Outside strings and comments, punctuation is plain ASCII.",
    wrong: "tree Main {\n    wait（1s） “pause”\n}",
    right: "tree Main {\n    wait(1s) \"pause\"\n}",
};

pub(crate) fn lookalike(span: Span, found: &str, meant: &str) -> Diagnostic {
    let (shown, plain) = (shorten(found), shorten(meant));
    let error = if found.is_ascii() {
        LOOKALIKE.at(span, format!("`{shown}` is spelt `{plain}`")).help(format!("write `{plain}`"))
    } else {
        let error = LOOKALIKE.at(span, format!("`{shown}` looks like `{plain}`, but is not plain ASCII"));
        error.help("write this line's punctuation in ASCII")
    };
    error.fix(span, meant)
}

pub(crate) fn odd_quotes(span: Span, inside: &str) -> Diagnostic {
    let error = LOOKALIKE.at(span, "a string stands in straight double quotes");
    error.help(format!("write `\"{}\"`", shorten(inside))).edit(span, format!("\"{inside}\""), !inside.contains('"'))
}

pub static CHARACTER: Code = Code {
    id: "E0004",
    title: "a character with no meaning",
    explanation: "Outside strings and comments a script holds names, numbers and the punctuation of the grammar. \
        An invisible character usually comes from text copied out of a web page. Lines end in LF or CRLF.",
    wrong: "const $RANGE = 5.0",
    right: "const RANGE = 5.0",
};

pub(crate) fn unknown_character(span: Span, c: char) -> Diagnostic {
    if matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || c.is_control()
    {
        let error = CHARACTER.at(span, format!("there is an invisible character here, U+{:04X}", u32::from(c)));
        return if c == '\0' {
            error.help("save the file as UTF-8, not UTF-16")
        } else {
            error.help("remove it").fix(span, "")
        };
    }
    CHARACTER.at(span, format!("`{c}` has no meaning in a script"))
}

pub(crate) fn lone_carriage_return(span: Span) -> Diagnostic {
    CHARACTER.at(span, "a line ends in a carriage return alone").help("save the file with LF or CRLF line endings")
}

pub static LITERAL: Code = Code {
    id: "E0005",
    title: "a malformed number or string",
    explanation: "Numbers are decimal: `3`, `2.5`, `1e-3`, `10_000`. A duration ends in `ms`, `s` or `min`. \
        A string knows the escapes `\\\"`, `\\\\`, `\\n`, `\\t` and `\\u{…}`.",
    wrong: "const PAUSE = 2sec",
    right: "const PAUSE = 2s",
};

pub(crate) fn malformed_number(span: Span, text: &str) -> Diagnostic {
    LITERAL
        .at(span, format!("`{}` is not a number", shorten(text)))
        .help("numbers are decimal, and a name cannot begin with a digit")
}

pub(crate) fn respell_number(span: Span, message: &str, meant: String) -> Diagnostic {
    LITERAL.at(span, message).help(format!("write `{meant}`")).fix(span, meant)
}

pub fn number_too_large(span: Span, limit: &str) -> Diagnostic {
    LITERAL.at(span, "this number is too large").help(limit)
}

pub(crate) fn unknown_unit(span: Span, digits: &str, unit: &str) -> Diagnostic {
    let message = format!("`{}` is not a unit", shorten(unit));
    let meant = match unit.to_lowercase().as_str() {
        "s" | "sec" | "secs" | "second" | "seconds" => "s",
        "ms" | "msec" | "millis" => "ms",
        "min" | "mins" | "minute" | "minutes" => "min",
        "f" if digits.contains('.') => return respell_number(span, "a float needs no `f`", digits.into()),
        _ => return LITERAL.at(span, message).help("a time ends in `ms`, `s` or `min`; other numbers have no unit"),
    };
    respell_number(span, &message, format!("{digits}{meant}"))
}

pub(crate) fn unknown_escape(span: Span, escape: &str) -> Diagnostic {
    let error = LITERAL.at(span, format!("`\\{escape}` is not an escape"));
    error.help("a string knows `\\\"`, `\\\\`, `\\n`, `\\t` and `\\u{…}`; in a path, write `/`")
}

pub static HABIT: Code = Code {
    id: "E0006",
    title: "a spelling from another language",
    explanation: "Conditions are joined with `&&`, `||` and `!`, and compared with `==`. Comments begin with `//`. \
        A tree chooses with `selector` and `@when`, and repeats with `@loop`.",
    wrong: "fn ready(ammo: int, armed: bool) -> bool {\n    return armed and ammo > 0\n}",
    right: "fn ready(ammo: int, armed: bool) -> bool {\n    return armed && ammo > 0\n}",
};

/// The operator that a word such as `and` stands for elsewhere.
pub fn operator_for(word: &str) -> Option<&'static str> {
    match word {
        "and" | "AND" => Some("&&"),
        "or" | "OR" => Some("||"),
        "not" | "NOT" => Some("!"),
        _ => None,
    }
}

pub fn word_operator(span: Span, word: &str, symbol: &str, certain: bool) -> Diagnostic {
    HABIT
        .at(span, format!("`{word}` is spelt `{symbol}`"))
        .help(format!("write `{symbol}`"))
        .edit(span, symbol, certain)
}

/// For `_` or `default` as a case. `meant` takes the place of the span.
pub fn other_cases(span: Span, meant: &str) -> Diagnostic {
    HABIT.at(span, "the arm for all other cases is `else`").help("write `else =>`").fix(span, meant)
}

pub(crate) fn hash_comment(span: Span) -> Diagnostic {
    HABIT.at(span, "a comment begins with `//`, not `#`").help("write `//`").fix(span, "//")
}

pub static RESERVED: Code = Code {
    id: "E0007",
    title: "a reserved word as a name",
    explanation: "These words cannot be names: `as const do else expect extern failure false fn for if in is let \
        match none on out return running self success true var while`.",
    wrong: "const running = true",
    right: "const is_running = true",
};

pub(crate) fn reserved_word(span: Span, word: &str) -> Diagnostic {
    let help = if word == "is" { "compare with `==` or `!=`, or choose another name" } else { "choose another name" };
    RESERVED.at(span, format!("`{word}` is a reserved word")).help(help)
}

pub static PARENTHESES: Code = Code {
    id: "E0008",
    title: "a task without `()`",
    explanation: "A task, service or function is declared and used with parentheses, even if it has no arguments.",
    wrong: "tree Main {\n    idle\n}",
    right: "tree Main {\n    idle()\n}",
};

pub fn missing_parentheses(span: Span, name: &str, certain: bool) -> Diagnostic {
    let error = PARENTHESES.at(span, format!("`{name}` needs parentheses after it"));
    error.help(format!("write `{name}()`, with its arguments inside if it has any")).edit(span.after(), "()", certain)
}

pub static LATER_LINE: Code = Code {
    id: "E0009",
    title: "a value, label or `(` on a later line",
    explanation: "Line breaks carry no meaning, so a forgotten value would quietly take the next line for itself. \
        A returned or assigned value, a label, the `(` of arguments and the `[` of an index therefore begin on the \
        line of the token before them. They may go on over any number of lines.",
    wrong: "const RANGE =\n    2000.0",
    right: "const RANGE = 2000.0",
};

pub(crate) fn later_line(span: Span, previous: Span, what: &str) -> Diagnostic {
    let error = LATER_LINE.at(span, format!("{what} must begin on the line of what it follows"));
    error.related(previous, "it is read as following this").help("join the lines, or complete the first one")
}

pub static LIMIT: Code = Code {
    id: "E0010",
    title: "past a limit",
    explanation: "The limits are: 16 MiB for a file; 256 levels of nesting, where a chain of operators, `else if`s, \
        constants, blackboards or calls counts one for each link; 65,535 nodes and attachments and 1,000,000 \
        operations in a tree once its calls are expanded; 4,096 keys, and as many variables of trees; 256 lanes at \
        once; 1,024 steps a tick; 65,536 bytes for one value, with 32 structs and lists inside each other; 16 MiB for \
        an agent. A loop or a query counts its operations once for each place in its list.",
    wrong: "@steps_per_tick(5000)\ntree Main {\n    idle()\n}",
    right: "@steps_per_tick(8)\ntree Main {\n    idle()\n}",
};

pub(crate) fn file_too_large(span: Span) -> Diagnostic {
    let error = LIMIT.at(span, format!("this file is past the limit of {} MiB", MAX_FILE_SIZE >> 20));
    error.help("split it, and join the parts with `import`")
}

pub(crate) fn nested_too_deep(span: Span) -> Diagnostic {
    LIMIT.at(span, format!("this is past the limit of {MAX_NESTING} levels of nesting"))
}

pub fn chain_too_long(span: Span, links: &str) -> Diagnostic {
    let error = LIMIT.at(span, format!("this chain of {links} is past the limit of {MAX_NESTING} levels of nesting"));
    error.help("each link of a chain counts as a level; break it into shorter ones")
}
