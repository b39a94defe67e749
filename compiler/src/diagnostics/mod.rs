//! Every diagnostic after parsing, each code beside its explanation and its messages.

pub mod control;
pub mod data;
pub mod names;
pub mod shape;
pub mod testing;
pub mod types;
pub mod verifying;

pub use ramus_grammar::diagnostic::{Code, Diagnostic, Edit, Fix, Severity, closest, one_of};

/// The codes of all errors, in order.
pub(crate) fn errors() -> impl Iterator<Item = &'static Code> {
    let mut codes = [
        ramus_grammar::errors::CODES,
        names::CODES,
        types::CODES,
        data::CODES,
        shape::CODES,
        control::CODES,
        verifying::ERRORS,
    ]
    .concat();
    codes.sort_by_key(|code| code.id);
    codes.into_iter()
}

/// "an `int`".
pub(crate) fn article(spelling: &str) -> String {
    match spelling {
        "nothing" => spelling.into(),
        "none" => "`none`".into(),
        "result" => "a result".into(),
        _ if spelling.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => format!("an `{spelling}`"),
        _ => format!("a `{spelling}`"),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Adds "did you mean", with its fix, if one of the candidates is close to the word at `span`.
pub(crate) fn guess<'a>(
    error: Diagnostic,
    span: ramus_grammar::Span,
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    match closest(word, candidates) {
        Some((meant, certain)) => error.help(format!("did you mean `{meant}`?")).edit(span, meant, certain),
        None => error,
    }
}
