//! Completion in an expression.

use std::collections::HashSet;

use gen_lsp_types::CompletionItemKind as Item;
use ramus_compiler::hir::*;
use ramus_grammar::Tok;
use ramus_runtime::value::Base;

use super::menu::Menu;
use crate::lsp::cursor::Within;
use crate::lsp::words;

impl Menu<'_> {
    pub(super) fn messages(&mut self) {
        self.symbols(MessageId::all(self.program).map(Symbol::Message));
    }

    pub(super) fn members(&mut self) {
        let (cursor, program, dot) = (self.cursor, self.program, self.cursor.at - 1);
        if let Some(tree) = cursor.agent_before(dot) {
            self.symbols(cursor.keys_of_agent(tree));
            return self.calls(cursor.methods_of_agent(tree));
        }
        let owner = cursor.type_before(dot).unwrap_or(Ty::Error);
        match owner.base() {
            Some(Base::Vec3) => self.words(&[("x", ""), ("y", ""), ("z", "")], Item::Field),
            Some(Base::Struct(_)) => {
                let fields = program.structure(owner).into_iter().flat_map(|id| &program[id].fields);
                self.symbols(fields.copied().map(Symbol::Local));
            }
            Some(Base::List(_)) => {
                self.words(words::LIST_FIELDS, Item::Field);
                let among_statements = matches!(cursor.within(), Some(Within::Statements | Within::Test));
                self.words(if among_statements { words::LIST_METHODS } else { &[] }, Item::Method);
            }
            Some(Base::Bool | Base::Int | Base::Float | Base::Duration | Base::Name | Base::Entity | Base::Enum(_))
            | None => {
                self.symbols(self.variants(cursor.named_type(cursor.text(dot.wrapping_sub(1))).unwrap_or(Ty::Error)))
            }
        }
    }

    fn variants(&self, ty: Ty) -> Vec<Symbol> {
        let Some(Base::Enum(id)) = ty.base() else { return Vec::new() };
        (0..self.program[EnumId(id)].variants.len() as u32).map(|index| Symbol::Variant(EnumId(id), index)).collect()
    }

    /// The cases that no earlier arm has.
    pub(super) fn cases(&mut self) {
        let cursor = self.cursor;
        let Some(open) = cursor.frames.last().map(|frame| frame.open) else { return };
        let (mut depth, mut taken) = (0, HashSet::new());
        for index in open + 1..cursor.at {
            depth += i32::from(cursor.kind(index).is_opener()) - i32::from(cursor.kind(index).is_closer());
            if depth == 0 && matches!(cursor.kind(index + 1), Tok::Pipe | Tok::FatArrow) {
                taken.insert(cursor.text(index));
            }
        }
        let ty = cursor.type_before(open - usize::from(cursor.kind(open - 1) == Tok::String)).unwrap_or(Ty::Error);
        self.symbols(self.variants(ty).into_iter().filter(|&variant| !taken.contains(cursor.script.name(variant))));
        self.keywords(if ty.is_optional() && !taken.contains("none") { &["none"] } else { &[] });
        self.keywords(if cursor.before() == [Tok::Pipe] { &[] } else { &["else"] });
    }

    /// Whatever can begin an expression, and first what has the expected type.
    pub(super) fn values(&mut self, expected: Ty) {
        let cursor = self.cursor;
        match expected {
            Ty::Nothing => return,
            Ty::Result if cursor.hook() == Some("abort") => return self.keywords(&["running"]),
            Ty::Result if cursor.in_declaration(Tok::Tree) || cursor.within() == Some(Within::Arguments) => {
                return self.keywords(&["success", "failure"]);
            }
            Ty::Result => return self.keywords(&["success", "failure", "running"]),
            Ty::Value(ty) if ty.optional => self.keywords(&["none"]),
            Ty::Value(_) | Ty::None | Ty::Error => {}
        }
        self.symbols(self.variants(expected));
        let (mut values, mut elements) = (cursor.values(), HashSet::new());
        for element in cursor.elements().filter(|element| elements.insert(cursor.text(element.name))) {
            let (name, ty) = (cursor.text(element.name), cursor.type_of_element(element));
            let detail = ty.map(|ty| format!("{name}: {}", self.program.spell(ty)));
            self.add(name, name, Item::Variable, "").detail = detail;
        }
        values.retain(|&symbol| !elements.contains(cursor.script.name(symbol)));
        values.sort_by_key(|&symbol| cursor.type_of(symbol).inner() != expected.inner());
        self.symbols(values);
        match (cursor.hook(), cursor.owner()) {
            (Some("tick"), Some(Symbol::Callable(id))) if self.program[id].kind == CallableKind::Service => {
                self.keywords(&["dt"])
            }
            (_, Some(Symbol::Callable(id))) if self.program[id].kind == CallableKind::Service => {}
            (Some("tick"), _) => self.keywords(&["dt", "aborting"]),
            (Some("message"), _) => self.keywords(&["aborting"]),
            _ => {}
        }
        self.calls(cursor.functions().into_iter().filter(|&symbol| cursor.type_of(symbol) != Ty::Nothing));
        self.symbols(EnumId::all(self.program).map(Symbol::Enum));
        self.keywords(&["true", "false", "self", "if", "match"]);
        self.keywords(if expected == Ty::Error { &["none"] } else { &[] });
    }
}
