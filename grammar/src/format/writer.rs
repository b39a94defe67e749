//! Writes words, and puts back the comments that stood between them: one that followed something on its line
//! still does, and one that began a line still does.

use unicode_width::UnicodeWidthStr;

use crate::Span;

const INDENT: usize = 4;

/// What comes before the next word, or before the comments that lead up to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Line,
    /// A blank line if the source has one.
    LineOrBlank,
    Blank,
}

pub struct Writer<'a> {
    source: &'a str,
    comments: &'a [Span],
    out: String,
    /// Where the last word or comment that was written ends in the source.
    done: usize,
    pending: Option<Gap>,
    indent: usize,
    column: usize,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a str, comments: &'a [Span]) -> Self {
        Self { source, comments, out: String::new(), done: 0, pending: Some(Gap::Line), indent: 0, column: 0 }
    }

    pub fn finish(mut self) -> String {
        self.gap(Gap::LineOrBlank, 0);
        self.comments_before(self.source.len());
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        self.out
    }

    pub fn gap(&mut self, gap: Gap, indent: usize) {
        (self.pending, self.indent) = (Some(gap), indent);
    }

    /// Whether a comment lets its line go on.
    pub fn is_inline(&self, comment: Span) -> bool {
        let text = &self.source[comment.range()];
        text.starts_with("/*") && !text.contains('\n') && !self.begins_line(comment)
    }

    /// Separators may be dropped, so they do not count as something before it.
    fn begins_line(&self, comment: Span) -> bool {
        let before = self.source[..comment.start as usize]
            .trim_end_matches(|c: char| c != '\n' && c.is_whitespace() || matches!(c, ',' | ';' | '\u{feff}'));
        before.is_empty() || before.ends_with('\n')
    }

    /// The column at which a word would start.
    pub fn column_before(&self, word: Span, space: bool) -> usize {
        let breaks = self
            .comments
            .iter()
            .take_while(|comment| comment.start < word.start)
            .any(|&comment| !self.is_inline(comment));
        match self.pending {
            Some(_) => self.indent * INDENT,
            None if breaks => (self.indent + 1) * INDENT,
            None => self.column + usize::from(space),
        }
    }

    pub fn comma(&mut self) {
        self.push(",");
    }

    pub fn word(&mut self, span: Span, space: bool) {
        let (indent, before) = (self.indent, self.done);
        // A line that only a comment breaks goes on one level further in.
        self.indent += usize::from(self.pending.is_none());
        self.comments_before(span.start as usize);
        let text = &self.source[span.range()];
        self.place(span, space || self.done != before && !matches!(text, ")" | "]"));
        self.indent = indent;
    }

    /// Writes a closing bracket on a line of its own. The comments before it are still inside.
    pub fn close(&mut self, span: Span, indent: usize) {
        self.gap(if self.out.ends_with(['{', '(', '[']) { Gap::Line } else { Gap::LineOrBlank }, indent + 1);
        self.comments_before(span.start as usize);
        self.gap(Gap::Line, indent);
        self.place(span, false);
    }

    fn comments_before(&mut self, offset: usize) {
        let count = self.comments.partition_point(|comment| (comment.start as usize) < offset);
        for &comment in self.comments.split_off(..count).unwrap_or_default() {
            if self.begins_line(comment) {
                self.pending.get_or_insert(Gap::Line);
                self.place(comment, false);
                self.pending = Some(Gap::LineOrBlank);
            } else {
                let pending = self.pending.take();
                self.place(comment, true);
                self.pending = pending.or((!self.is_inline(comment)).then_some(Gap::Line));
            }
        }
    }

    fn place(&mut self, span: Span, space: bool) {
        let between = &self.source[self.done..span.start as usize];
        match self.pending.take() {
            Some(_) if self.out.is_empty() => {}
            Some(gap) => {
                let had_blank = between
                    .split('\n')
                    .skip(1)
                    .collect::<Vec<_>>()
                    .split_last()
                    .is_some_and(|(_, lines)| lines.iter().any(|line| line.trim().is_empty()));
                self.push(if gap == Gap::Blank || gap == Gap::LineOrBlank && had_blank { "\n\n" } else { "\n" });
                self.push(&" ".repeat(self.indent * INDENT));
            }
            None if space => self.push(" "),
            None => {}
        }
        for (number, line) in self.source[span.range()].split('\n').enumerate() {
            self.push(if number > 0 { "\n" } else { "" });
            self.push(line.trim_end());
        }
        self.done = span.end as usize;
    }

    fn push(&mut self, text: &str) {
        self.out += text;
        self.column = if text.ends_with('\n') { 0 } else { self.column + text.width() };
    }
}
