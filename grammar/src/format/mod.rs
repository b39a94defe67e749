//! The formatter. It writes the file's own tokens and comments in their own order, and chooses only the white
//! space between them and the separators; so it cannot lose a comment or change a meaning.

mod words;
mod writer;

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use self::words::{Word, words};
use self::writer::{Gap, Writer};
use crate::ast::File;
use crate::outline::Element;
use crate::{Span, Tok};

const WIDTH: usize = 100;

/// The words and operators before which a long line is broken, loosest first.
const BREAKS: [&[Tok]; 4] = [&[Tok::Expect], &[Tok::Or], &[Tok::And], &[Tok::Fallback, Tok::Plus, Tok::Minus]];

/// The text in the one style, with the line endings that its first line has. `None` if it has syntax errors.
pub fn format(text: &str, file: &File) -> Option<String> {
    if !file.errors.is_empty() {
        return None;
    }
    let mut formatter = Formatter { words: words(text, file), text, file, out: Writer::new(text, &file.comments) };
    formatter.lines(0..formatter.words.len(), 0);
    let formatted = formatter.out.finish();
    let crlf = text.find('\n').is_some_and(|end| text[..end].ends_with('\r'));
    Some(if crlf { formatted.replace('\n', "\r\n") } else { formatted })
}

struct Formatter<'a> {
    words: Vec<Word>,
    text: &'a str,
    file: &'a File,
    out: Writer<'a>,
}

impl Formatter<'_> {
    /// The words of a range that are not inside its brackets. An opener stands for all up to its closer.
    fn outermost(&self, range: Range<usize>) -> Vec<usize> {
        let next = |&index: &usize| Some(self.words.get(index)?.closer + 1);
        std::iter::successors(Some(range.start), next).take_while(|&index| index < range.end).collect()
    }

    /// Cuts a range before each of its outermost words that passes the test, but for the first.
    fn cut(&self, range: Range<usize>, test: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let mut starts = self.outermost(range.clone());
        starts.retain(|&index| index == range.start || test(index));
        starts.iter().zip(starts.iter().skip(1).chain([&range.end])).map(|(&start, &end)| start..end).collect()
    }

    /// Writes declarations, nodes or statements, one to a line.
    fn lines(&mut self, range: Range<usize>, indent: usize) {
        let (mut after_spaced, mut under_arm) = (None, false);
        for (number, line) in self.cut(range, |index| self.words[index].begins.is_some()).into_iter().enumerate() {
            let blank = match self.words[line.start].begins {
                Some(Element::Item { spaced }) => after_spaced.replace(spaced).is_some_and(|before| before || spaced),
                _ => false,
            };
            let attached = number > 0 && self.words[line.start].begins == Some(Element::Line);
            // An arm's node that begins a line stands one level further in, with its attachments.
            under_arm = attached && (under_arm || self.words[line.start - 1].kind == Tok::FatArrow);
            let indent = indent + usize::from(under_arm);
            self.out.gap(
                if blank {
                    Gap::Blank
                } else if number == 0 || attached {
                    Gap::Line
                } else {
                    Gap::LineOrBlank
                },
                indent,
            );
            self.line(line, indent);
        }
    }

    /// Writes one of those, with its blocks.
    fn line(&mut self, range: Range<usize>, indent: usize) {
        let mut start = range.start;
        for open in self.outermost(range.clone()) {
            let Word { kind, closer, list, short_block, .. } = self.words[open];
            if kind != Tok::OpenBrace || list {
                continue;
            }
            let is_bare = self.comments(open..closer + 1).is_empty();
            if is_bare && (closer == open + 1 || short_block && self.fits(start..closer + 1, 0)) {
                self.phrase(start..open, indent, 3);
                self.flat(open..closer + 1);
            } else {
                self.phrase(start..open, indent, 2);
                self.flat(open..open + 1);
                self.lines(open + 1..closer, indent + 1);
                self.close(closer, indent);
            }
            start = closer + 1;
        }
        self.phrase(start..range.end, indent, 0);
    }

    fn close(&mut self, closer: usize, indent: usize) {
        self.out.close(self.words[closer].span, indent);
    }

    /// Writes words on one line if they fit with `after` more columns, and otherwise breaks them where it can.
    fn phrase(&mut self, range: Range<usize>, indent: usize, after: usize) {
        if range.is_empty() || self.fits(range.clone(), after) {
            return self.flat(range);
        }
        let cuts = BREAKS.iter().map(|kinds| {
            self.cut(range.clone(), |index| {
                kinds.contains(&self.words[index].kind) && self.words[index - 1].ends_value()
            })
        });
        if let Some(parts) = cuts.into_iter().find(|parts| parts.len() > 1) {
            for part in parts {
                let continues = part.start > range.start;
                if continues {
                    self.out.gap(Gap::Line, indent + 1);
                }
                self.phrase(
                    part.clone(),
                    indent + usize::from(continues),
                    if part.end == range.end { after } else { 0 },
                );
            }
            return;
        }
        let outermost = self.outermost(range.clone());
        for (position, &open) in outermost.iter().enumerate() {
            let Word { kind, closer, list, .. } = self.words[open];
            // What follows, up to the next bracket that could break, must fit as well.
            let next = outermost[position + 1..].iter().take(WIDTH).find(|&&index| self.words[index].closer > index);
            let (end, after) = next.map_or((range.end, after), |&next| (next + 1, 0));
            let is_empty = closer <= open + 1 && self.comments(open..closer + 1).is_empty();
            if is_empty || kind == Tok::Lt || self.fits(open..end, after) {
                self.flat(open..closer + 1);
                continue;
            }
            self.flat(open..open + 1);
            if matches!(kind, Tok::If | Tok::Match) {
                self.line(open + 1..closer + 1, indent);
                continue;
            }
            for entry in self.cut(open + 1..closer, |index| self.words[index - 1].kind == Tok::Comma) {
                self.out.gap(Gap::Line, indent + 1);
                let has_comma = self.words[entry.end - 1].kind == Tok::Comma;
                self.phrase(entry.start..entry.end - usize::from(has_comma), indent + 1, usize::from(list));
                if list {
                    self.out.comma();
                }
            }
            self.close(closer, indent);
        }
    }

    fn flat(&mut self, range: Range<usize>) {
        for index in range.clone() {
            if index > range.start && self.follows_entry(index) {
                self.out.comma();
            }
            match self.words[index].kind {
                Tok::Comma => self.out.comma(),
                _ => self.out.word(self.words[index].span, self.has_space_before(index)),
            }
        }
    }

    /// Whether a comma comes before this word when it does not begin a line.
    fn follows_entry(&self, index: usize) -> bool {
        self.words[index].begins == Some(Element::Entry) && self.words[index - 1].kind != Tok::OpenBrace
    }

    /// The comments between the first and the last word of a range.
    fn comments(&self, range: Range<usize>) -> &[Span] {
        let position =
            |word: usize| self.file.comments.partition_point(|comment| comment.start < self.words[word].span.start);
        &self.file.comments[position(range.start)..position(range.end - 1)]
    }

    fn fits(&self, range: Range<usize>, after: usize) -> bool {
        if range.len() > WIDTH || self.words[range.clone()].iter().any(|word| word.ends_rows) {
            return false;
        }
        let comments = self.comments(range.clone());
        let column = self.out.column_before(self.words[range.start].span, self.has_space_before(range.start));
        let spaces = range.clone().skip(1).filter(|&index| self.has_space_before(index)).count() + 2 * comments.len();
        let commas = range.clone().skip(1).filter(|&index| self.follows_entry(index)).count();
        let spans = self.words[range].iter().map(|word| &word.span).chain(comments);
        let width: usize = spans.map(|span| self.text[span.range()].width()).sum();
        column + spaces + commas + width + after <= WIDTH && comments.iter().all(|&comment| self.out.is_inline(comment))
    }

    fn has_space_before(&self, index: usize) -> bool {
        let [.., before, word] = self.words[..=index] else { return false };
        match (before.kind, word.kind) {
            (Tok::Lt, _) if before.angle => false,
            _ if word.angle => false,
            (_, Tok::Comma | Tok::Colon | Tok::Dot | Tok::Question | Tok::CloseParen | Tok::CloseBracket) => false,
            (Tok::OpenParen | Tok::OpenBracket | Tok::Dot | Tok::At | Tok::Not, _)
            | (Tok::OpenBrace, Tok::CloseBrace) => false,
            (Tok::Minus, _) => self.words[index - 2].ends_value(),
            (_, Tok::OpenParen) => !word.list,
            (_, Tok::OpenBracket) => word.list,
            _ => true,
        }
    }
}
