//! What the grammar's actions call: names, literals, and the rules about lines and depth.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;

use lalrpop_util::ParseError;
use unicode_normalization::UnicodeNormalization;

use super::{Source, grammar, mistakes};
use crate::ast::{Block, Expr, ExprKind, Item, Name, Type};
use crate::diagnostic::Diagnostic;
use crate::lexer::{MAX_ERRORS, report_lookalike};
use crate::{MAX_NESTING, Span, Tok, errors, literal};

pub struct Context<'a> {
    source: Source<'a>,
    first_error: RefCell<Option<Diagnostic>>,
    error_count: Cell<usize>,
    /// Errors after which the tree is the one that was meant.
    pub(super) repaired: RefCell<Vec<Diagnostic>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        Self { source, first_error: RefCell::new(None), error_count: Cell::new(0), repaired: RefCell::default() }
    }

    /// Parses the tokens, and gives up after `patience` errors.
    pub(super) fn run(&self, patience: usize) -> Option<Vec<Item>> {
        let tokens = self.source.tokens.iter().take_while(|_| self.error_count.get() < patience);
        let tokens = tokens.map(|token| (token.span.start, token.kind, token.span.end));
        grammar::ItemsParser::new().parse(self, tokens).map_err(|error| self.stumble(error)).ok()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.error_count.get() == 0
    }

    pub(super) fn into_error(self) -> Option<Diagnostic> {
        self.first_error.into_inner()
    }

    fn report(&self, error: impl FnOnce() -> Diagnostic) {
        self.error_count.update(|count| count + 1);
        self.first_error.borrow_mut().get_or_insert_with(error);
    }

    pub fn stumble(&self, error: ParseError<u32, Tok, Infallible>) {
        let tokens = self.source.tokens;
        let (index, expected) = match error {
            ParseError::UnrecognizedToken { token: (start, kind, _), expected } => {
                let first = tokens.partition_point(|token| token.span.start < start);
                (first + tokens[first..].iter().position(|token| token.kind == kind).unwrap_or(0), expected)
            }
            ParseError::UnrecognizedEof { expected, .. } => (tokens.len(), expected),
            _ => (tokens.len(), Vec::new()),
        };
        self.report(|| mistakes::diagnose(self.source, index, &expected));
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        Span::new(self.source.file, start, end.max(start))
    }

    pub fn name(&self, span: Span) -> Name {
        let text = &self.source.text[span.range()];
        Name { text: if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }, span }
    }

    pub fn string(&self, span: Span) -> Name {
        let text = literal::string(&self.source.text[span.range()], span);
        Name { text: text.map_err(|error| self.report(|| error)).unwrap_or_default(), span }
    }

    pub fn number(&self, span: Span) -> ExprKind {
        let number = literal::number(&self.source.text[span.range()], span);
        number.map_err(|error| self.report(|| error)).map_or(ExprKind::Error, ExprKind::Literal)
    }

    /// Builds an expression. One that is too high is dropped here, so that no later pass meets it.
    pub fn expr(&self, start: u32, end: u32, kind: ExprKind) -> Expr {
        let mut expr = Expr { kind, span: self.span(start, end), height: 0 };
        expr.height = expr.children().map(|child| child.height + 1).max().unwrap_or(0);
        if usize::from(expr.height) > MAX_NESTING {
            let links = if matches!(expr.kind, ExprKind::If(_)) { "`else if`s" } else { "operators" };
            self.report(|| errors::chain_too_long(expr.span.after(), links));
            expr = Expr { kind: ExprKind::Error, height: 0, ..expr };
        }
        expr
    }

    /// Drops the arguments of a type that is too high, as [`Self::expr`] does.
    pub fn ty(&self, mut ty: Type) -> Type {
        let mut levels =
            std::iter::successors(ty.arguments.as_deref(), |(element, _)| element.arguments.as_deref()).zip(1..);
        if levels.any(|((_, capacity), depth)| depth + usize::from(capacity.height) > MAX_NESTING) {
            self.report(|| errors::nested_too_deep(ty.name.span));
            ty.arguments = None;
        }
        ty
    }

    /// Reports a `|` between values, which only the parser can tell from one between cases.
    pub fn single_bar(&self, span: Span) {
        let mut repaired = self.repaired.borrow_mut();
        if repaired.len() < MAX_ERRORS {
            report_lookalike(&mut repaired, span, "||".into(), self.source.text);
        }
    }

    pub fn else_if(&self, mut arms: Vec<(Expr, Block)>, condition: Expr, block: Block) -> Vec<(Expr, Block)> {
        if arms.len() < MAX_NESTING {
            arms.push((condition, block));
        } else {
            self.report(|| errors::chain_too_long(condition.span, "`else if`s"));
        }
        arms
    }

    /// Refuses `what` if it begins on a later line than the token before it.
    pub fn same_line(&self, span: Span, what: &str) {
        let before = self.source.text[..span.start as usize].trim_end_matches([' ', '\t']);
        if before.is_empty() || before.ends_with(|c: char| c.is_ascii_graphic() && c != '/') {
            return;
        }
        let tokens = self.source.tokens;
        let index = tokens.partition_point(|token| token.span.start < span.start);
        if index > 0 && index < tokens.len() && self.source.starts_line(index) {
            self.report(|| errors::later_line(tokens[index].span, tokens[index - 1].span, what));
        }
    }
}
