//! Blackboards: their keys, the new defaults of inherited ones, and derived keys.

use ramus_grammar::ast;
use ramus_runtime::value::Value;
use rustc_hash::FxHashMap;

use super::declarations::mentions;
use super::{Checker, Namespace, Site, decl};
use crate::diagnostics::{data, names, shape, types};
use crate::hir::*;

pub(super) const MAX_KEYS: usize = 4096;

impl<'a> Checker<'a> {
    pub(super) fn blackboards(&mut self, items: &[(&'a ast::Item, &'a ast::Blackboard)]) {
        let mut edges = vec![Vec::new(); items.len()];
        for (uses, (item, board)) in edges.iter_mut().zip(items) {
            self.enter(item, Site::Constant);
            uses.extend(board.parent.as_ref().and_then(|name| Some((self.resolve_board(name)?.0 as usize, name.span))));
        }
        let names: Vec<_> = items.iter().map(|(_, board)| &board.name).collect();
        let mut counts = vec![0; items.len()];
        for (index, sound) in self.sort(&edges, &names, |_| ["inherits from", "blackboards"]) {
            let ((item, board), id) = (items[index], BoardId(index as u32));
            self.enter(item, Site::Constant);
            let parent = edges[index].first().filter(|_| sound).map(|&(parent, _)| BoardId(parent as u32));
            self.program[id].parent = parent;
            if board.parent.is_some() && parent.is_none() {
                self.open_boards.push(id);
            }
            board.keys.iter().for_each(|key| self.key(id, key));
            for ast::Binding { name, span, .. } in &board.derived {
                let derived = Some(Derived { value: Expr::error(*span), polled: false });
                let key = Key { external: false, derived, ..Key::variable(decl(name, *span), Ty::Error, Value::None) };
                let added = self.add_key(id, name, key);
                self.program[id].derived.extend(added);
            }
            self.new_defaults(id, &board.defaults);
            let inherited = parent.map_or(0, |parent| counts[parent.0 as usize]);
            counts[index] = inherited + board.keys.len();
            if inherited <= MAX_KEYS && counts[index] > MAX_KEYS {
                self.report(shape::past_limit(board.name.span, &board.name.text, "4,096 keys"));
            }
        }
        self.open_boards.sort_unstable();
    }

    fn key(&mut self, board: BoardId, key: &'a ast::Key) {
        let mut ty = self.resolve_type(&key.ty);
        let start = self.program.codec.types.first_value(ty.stored());
        if start.is_none() {
            self.report(match self.field_without_start(ty) {
                Some(field) => data::key_without_start(key.ty.span, &self.spell(ty), &field),
                None => types::entity_key(key.ty.span),
            });
            ty = Ty::Error;
        }
        let default = key.default.as_ref().and_then(|default| {
            let value = self.expect(default, ty);
            self.constant(&value, "a key's first value")
        });
        let (decl, default) = (decl(&key.name, key.span), default.or(start).unwrap_or(Value::None));
        let new = Key { shared: key.shared, external: key.external, ..Key::variable(decl, ty, default) };
        let added = self.add_key(board, &key.name, new);
        self.program[board].keys.extend(added);
    }

    fn add_key(&mut self, board: BoardId, name: &'a ast::Name, key: Key) -> Option<KeyId> {
        if let Some(first) = self.lookup_key(Some(board), &name.text) {
            self.report(names::twice(name.span, &format!("the key `{}`", name.text), self.program[first].decl.span));
            return None;
        }
        let id = KeyId(self.program.keys.len() as u32);
        self.program.keys.push(Key { board: Some(board), ..key });
        self.keys.insert((board, &name.text), id);
        self.refer(name.span, Symbol::Key(id), Access::Declare);
        Some(id)
    }

    fn new_defaults(&mut self, board: BoardId, defaults: &'a [ast::NewDefault]) {
        let mut seen = FxHashMap::default();
        for ast::NewDefault { name, value, .. } in defaults {
            let found = self.lookup_key(Some(board), &name.text);
            found.inspect(|&key| self.refer(name.span, Symbol::Key(key), Access::Mention));
            let is_inherited =
                |&key: &KeyId| self.program[key].board != Some(board) && self.program[key].derived.is_none();
            let Some(key) = found.filter(is_inherited) else {
                if found.is_some() || !self.open_boards.contains(&board) {
                    self.report(data::not_inherited(name, found.map(|key| self.program[key].decl.span)));
                }
                continue;
            };
            if let Some(first) = seen.insert(key, name.span) {
                self.report(names::twice(name.span, &format!("the default of `{}`", name.text), first));
            }
            let value = self.expect(value, self.program[key].ty);
            let value = self.constant(&value, "a key's first value");
            self.program[board].defaults.extend(value.map(|value| (key, value)));
        }
    }

    /// They may call functions and read each other, so they come after the signatures and in an order of their own.
    pub(super) fn derived_keys(&mut self, items: &[(&'a ast::Item, &'a ast::Blackboard)]) {
        let mut all = Vec::new();
        for (id, &(item, board)) in (0..).map(BoardId).zip(items) {
            for binding in &board.derived {
                let is_this = |&key: &KeyId| self.program[key].decl.span == binding.name.span;
                all.extend(
                    self.lookup_key(Some(id), &binding.name.text).filter(is_this).map(|key| (key, id, item, binding)),
                );
            }
        }
        let positions: FxHashMap<KeyId, usize> = all.iter().map(|&(key, ..)| key).zip(0..).collect();
        let uses = |&(_, board, _, binding): &(_, BoardId, _, &'a ast::Binding)| {
            let names = mentions(vec![&binding.value], Vec::new())
                .into_iter()
                .filter(|(namespace, _)| *namespace == Namespace::Value);
            let position =
                |name: &'a ast::Name| Some((*positions.get(&self.lookup_key(Some(board), &name.text)?)?, name.span));
            names.filter_map(|(_, name)| position(name)).collect()
        };
        let (edges, names) =
            (all.iter().map(uses).collect(), all.iter().map(|(.., binding)| &binding.name).collect::<Vec<_>>());
        for (index, sound) in self.sort(&edges, &names, |_| ["is defined by", "derived keys"]) {
            let (key, board, item, binding) = all[index];
            self.enter(item, Site::Tree);
            self.use_board(Some(board), true);
            let value = self.binding(binding);
            if sound {
                (self.program[key].ty, self.program[key].derived) = (value.ty, Some(Derived { value, polled: false }));
                self.program.derived.push(key);
            }
        }
    }

    /// Makes a blackboard's keys visible. `named` says that the source names one, known or not.
    pub(super) fn use_board(&mut self, board: Option<BoardId>, named: bool) {
        self.scope.board = board;
        self.scope.open = named && board.is_none()
            || self.program.lineage(board).any(|board| self.open_boards.binary_search(&board).is_ok());
    }
}
