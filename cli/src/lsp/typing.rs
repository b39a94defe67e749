//! The types of what stands before a cursor. They are read off the tokens, as the checker may never have seen it.

use ramus_compiler::hir::*;
use ramus_grammar::{MAX_NESTING, Tok};
use ramus_runtime::value::Base;

use super::cursor::{Cursor, Element};

impl Cursor<'_> {
    /// Of a value, or of a function's result.
    pub fn type_of(&self, symbol: Symbol) -> Ty {
        let program = &self.script.program;
        match symbol {
            Symbol::Const(id) => program[id].ty,
            Symbol::Key(id) => program[id].ty,
            Symbol::Local(id) => program[id].ty,
            Symbol::Struct(id) => program[id].ty,
            Symbol::Callable(id) => program[id].result,
            Symbol::Builtin(builtin) => match builtin.info().result {
                "" => Ty::Nothing,
                "result" => Ty::Result,
                word => self.named_type(word).unwrap_or(Ty::Error),
            },
            Symbol::Variant(id, _) => Ty::plain(Base::Enum(id.0)),
            Symbol::Enum(_) | Symbol::Message(_) | Symbol::Board(_) | Symbol::Tree(_) => Ty::Error,
        }
    }

    pub fn named_type(&self, name: &str) -> Option<Ty> {
        let program = &self.script.program;
        let declared = program.enums.iter().position(|declared| declared.decl.name == name);
        let builtin = ramus_compiler::BASES.into_iter().find(|base| base.keyword() == Some(name));
        let structure = self.script.structs().map(|id| &program[id]).find(|declared| declared.decl.name == name);
        structure
            .map(|declared| declared.ty)
            .or(declared.map(|index| Base::Enum(index as u32)).or(builtin).map(Ty::plain))
    }

    pub fn field(&self, owner: Ty, name: &str) -> Option<LocalId> {
        let program = &self.script.program;
        program[program.structure(owner)?].fields.iter().copied().find(|&field| program[field].decl.name == name)
    }

    /// The type of the name, call, field or element that ends before the token at `end`.
    pub fn type_before(&self, end: usize) -> Option<Ty> {
        self.follow(end, MAX_NESTING)
    }

    pub fn type_of_element(&self, element: Element) -> Option<Ty> {
        self.bound(element, MAX_NESTING)
    }

    /// `steps` is how many more links of a chain it may follow.
    fn follow(&self, end: usize, steps: usize) -> Option<Ty> {
        let (last, steps) = (end.checked_sub(1)?, steps.checked_sub(1)?);
        let type_among = |symbols: Vec<Symbol>, name| {
            symbols.into_iter().find(|&symbol| self.script.name(symbol) == name).map(|symbol| self.type_of(symbol))
        };
        match self.kind(last) {
            Tok::CloseBracket => self.element_before(self.opener(last)?, steps).map(Ty::optional),
            Tok::CloseParen => match self.opener(last)? {
                open if self.is_query(open) && self.text(open - 1) == "best" => {
                    self.element_before(self.argument_starts(open).get(1)? - 1, steps).map(Ty::optional)
                }
                open if let Some(tree) = self.agent_before(open.wrapping_sub(2)) => {
                    self.member_of_agent(tree, open - 1).map(|symbol| self.type_of(symbol))
                }
                open if self.kind(open.wrapping_sub(1)).is_name() => type_among(self.functions(), self.text(open - 1)),
                // As in `(a ?? b)`, the last operand mostly tells.
                _ => self.follow(last, steps),
            },
            _ if let Some(tree) = self.agent_before(last.wrapping_sub(1)) => {
                self.member_of_agent(tree, last).map(|symbol| self.type_of(symbol))
            }
            _ if self.kind(last.wrapping_sub(1)) == Tok::Dot => {
                let field = self.field(self.follow(last - 1, steps)?, self.text(last))?;
                Some(self.script.program[field].ty)
            }
            _ => {
                let is_it = |element: &Element| {
                    element.after_list.unwrap_or(element.name) < last && self.text(element.name) == self.text(last)
                };
                match self.elements().find(is_it) {
                    Some(element) => self.bound(element, steps),
                    None => type_among(self.values(), self.text(last)),
                }
            }
        }
    }

    fn bound(&self, element: Element, steps: usize) -> Option<Ty> {
        let checked = self.script.symbol(self.tokens[element.name].span).map(|symbol| self.type_of(symbol));
        checked.or_else(|| element.after_list.map_or(Some(Ty::INT), |end| self.element_before(end, steps)))
    }

    fn element_before(&self, end: usize, steps: usize) -> Option<Ty> {
        Some(Ty::Value(self.script.program.list(self.follow(end, steps)?)?.element))
    }

    fn opener(&self, closer: usize) -> Option<usize> {
        let mut depth = 0;
        self.tokens[..=closer].iter().rposition(|token| {
            depth += i32::from(token.kind.is_closer()) - i32::from(token.kind.is_opener());
            depth == 0
        })
    }
}
