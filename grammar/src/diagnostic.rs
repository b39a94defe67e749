//! What every pass reports: a coded message with places, help and perhaps a fix.

use crate::Span;

/// A kind of diagnostic. Its id is public and never changes meaning.
#[derive(Debug)]
pub struct Code {
    /// `E`, `W` or `H` for its severity, then four digits.
    pub id: &'static str,
    pub title: &'static str,
    pub explanation: &'static str,
    /// A script that gives this diagnostic. Empty if none is short enough to show.
    pub wrong: &'static str,
    /// The same script, mended.
    pub right: &'static str,
}

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Something that follows the rules, yet tends to surprise. It fails nothing.
    Hint,
}

impl Severity {
    pub fn word(self) -> &'static str {
        ["error", "warning", "hint"][self as usize]
    }
}

impl Code {
    pub fn severity(&self) -> Severity {
        match self.id.as_bytes()[0] {
            b'E' => Severity::Error,
            b'W' => Severity::Warning,
            _ => Severity::Hint,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    pub fn at(&'static self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Details {
            code: self,
            message: message.into(),
            span,
            label: String::new(),
            related: Vec::new(),
            help: None,
            fix: None,
        }))
    }
}

/// Boxed, so that a `Result` that may hold one stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub code: &'static Code,
    pub message: String,
    pub span: Span,
    /// Shown under `span`.
    pub label: String,
    pub related: Vec<(Span, String)>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub edits: Vec<Edit>,
    /// Whether it may be applied without asking. Editors offer the others too.
    pub certain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.code.is_error()
    }

    pub fn is_hint(&self) -> bool {
        self.code.severity() == Severity::Hint
    }

    pub fn label(mut self, text: impl Into<String>) -> Self {
        self.label = text.into();
        self
    }

    pub fn related(mut self, span: Span, text: impl Into<String>) -> Self {
        self.related.push((span, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    /// Adds a certain fix, which the help should describe.
    pub fn fix(self, span: Span, text: impl Into<String>) -> Self {
        self.edit(span, text, true)
    }

    /// Adds a likely fix, which the help should describe.
    pub fn suggest(self, span: Span, text: impl Into<String>) -> Self {
        self.edit(span, text, false)
    }

    pub fn edit(mut self, span: Span, text: impl Into<String>, certain: bool) -> Self {
        self.fix = Some(Fix { edits: vec![Edit { span, text: text.into() }], certain });
        self
    }
}

/// The candidate that `word` is most likely a misspelling of, and whether that is beyond doubt.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, bool)> {
    let fold = |text: &str| text.to_lowercase().replace('_', "");
    let folded = fold(word);
    let length = folded.chars().count();
    if length > 64 {
        return None;
    }
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= 16)
        .filter_map(|candidate| {
            let other = fold(candidate);
            let distance = strsim::osa_distance(&folded, &other);
            let shortened = length >= 3 && other.starts_with(&folded);
            (distance <= length / 3 || shortened).then_some((distance, candidate))
        })
        .collect();
    near.sort_unstable();
    near.dedup();
    let &(distance, best) = near.first()?;
    // A short or numbered name is one keystroke from many that were never declared.
    let slip = near.len() == 1 && distance == 1 && length >= 5 && !word.contains(|c: char| c.is_ascii_digit());
    Some((best, slip || distance == 0 && near.get(1).is_none_or(|next| next.0 > 0)))
}

/// "`a`, `b` or `c`".
pub fn one_of<T: std::fmt::Display>(words: impl IntoIterator<Item = T>) -> String {
    let words: Vec<String> = words.into_iter().map(|word| format!("`{word}`")).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
