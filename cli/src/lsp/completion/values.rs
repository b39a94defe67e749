//! Completion in an expression.

use gen_lsp_types::CompletionItemKind as Item;
use ramus_compiler::hir::*;
use ramus_grammar::Tok;
use ramus_runtime::value::Base;

use super::menu::Menu;
use crate::lsp::cursor::Within;
use crate::lsp::words::Words;

impl Menu<'_> {
    pub(super) fn messages(&mut self) {
        self.symbols(MessageId::all(self.program).map(Symbol::Message));
    }

    pub(super) fn members(&mut self) {
        let dot = self.cursor.at - 1;
        let fields: Words = match self.cursor.type_before(dot).and_then(Ty::base) {
            Some(Base::Vec3) => &[("x", ""), ("y", ""), ("z", "")],
            Some(
                Base::Bool
                | Base::Int
                | Base::Float
                | Base::Duration
                | Base::Name
                | Base::Entity
                | Base::Enum(_)
                | Base::Struct(_)
                | Base::List(_),
            )
            | None => &[],
        };
        match self.cursor.named_type(self.cursor.text(dot.wrapping_sub(1))) {
            _ if !fields.is_empty() => self.words(fields, Item::Field),
            Some(ty) => self.variants(ty),
            None => {}
        }
    }

    fn variants(&mut self, ty: Ty) {
        if let Some(Base::Enum(id)) = ty.base() {
            let count = self.program[EnumId(id)].variants.len() as u32;
            self.symbols((0..count).map(|index| Symbol::Variant(EnumId(id), index)));
        }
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
        self.variants(expected);
        let mut values = cursor.values();
        values.sort_by_key(|&symbol| cursor.type_of(symbol).inner() != expected.inner());
        self.symbols(values);
        match (cursor.hook(), cursor.owner()) {
            (Some("tick"), Some(Symbol::Callable(id))) if self.program[id].kind == CallableKind::Service => {
                self.keywords(&["dt"])
            }
            (Some("tick"), _) => self.keywords(&["dt", "aborting"]),
            (Some("message"), _) => self.keywords(&["aborting"]),
            _ => {}
        }
        self.calls(cursor.functions().into_iter().filter(|&symbol| cursor.type_of(symbol) != Ty::Nothing));
        self.symbols(EnumId::all(self.program).map(Symbol::Enum));
        self.keywords(&["true", "false", "self"]);
        self.keywords(if expected == Ty::Error { &["none"] } else { &[] });
    }
}
