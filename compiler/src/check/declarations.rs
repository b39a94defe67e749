//! What can be known without looking into a body or a tree: names, enums, constants, blackboards and signatures.

use ramus_grammar::ast::{self, ItemKind};
use ramus_grammar::{MAX_NESTING, errors};
use ramus_runtime::value::{self, Bits};
use rustc_hash::FxHashMap;

use super::{Checker, Items, Namespace, Site, decl, graph};
use crate::diagnostics::{names, shape, types};
use crate::hir::*;

const MAX_KEYS: usize = 4096;

impl<'a> Checker<'a> {
    /// Gives every top-level declaration its id and its name.
    pub(super) fn declare(&mut self) -> Items<'a> {
        let mut items = Items::default();
        // Imported files come first, so that a clash is reported in the file that imports.
        for item in self.files.0.iter().rev().flat_map(|file| &file.syntax.items) {
            self.enter(item, Site::Constant);
            let program = &mut self.program;
            match &item.kind {
                ItemKind::Import(_) => {}
                ItemKind::Mock(mock) => items.mocks.push((item, mock)),
                ItemKind::Test(test) => items.tests.push((item, test)),
                ItemKind::Enum(declared) => self.declare_enum(item, declared),
                ItemKind::Message(name) => {
                    let id = MessageId(program.messages.len() as u32);
                    program.messages.push(decl(name, item.span));
                    self.define(Namespace::Callable, name, Symbol::Message(id));
                }
                ItemKind::Const(binding) => {
                    program.consts.push(Const { decl: decl(&binding.name, item.span), ty: Ty::Error, value: [0; 4] });
                    self.define(Namespace::Value, &binding.name, Symbol::Const(ConstId(items.consts.len() as u32)));
                    items.consts.push((item, binding));
                }
                ItemKind::Blackboard(board) => {
                    program.boards.push(Board { decl: decl(&board.name, item.span), parent: None, keys: Vec::new() });
                    self.define(Namespace::Type, &board.name, Symbol::Board(BoardId(items.boards.len() as u32)));
                    items.boards.push((item, board));
                }
                ItemKind::Callable(callable) => {
                    let (decl, kind, params) = (decl(&callable.name, item.span), callable.kind, Vec::new());
                    program.callables.push(Callable {
                        decl,
                        kind,
                        params,
                        result: Ty::Nothing,
                        body: None,
                        mock: None,
                        polled: false,
                    });
                    self.define(
                        Namespace::Callable,
                        &callable.name,
                        Symbol::Callable(CallableId(items.callables.len() as u32)),
                    );
                    items.callables.push((item, callable));
                }
                ItemKind::Tree(tree) => {
                    let (decl, params) = (decl(&tree.name, item.span), Vec::new());
                    program.trees.push(Tree {
                        decl,
                        params,
                        board: None,
                        run_once: false,
                        steps_per_tick: 1,
                        top: Node::default(),
                    });
                    self.define(Namespace::Callable, &tree.name, Symbol::Tree(TreeId(items.trees.len() as u32)));
                    items.trees.push((item, tree));
                }
            }
        }
        items
    }

    fn declare_enum(&mut self, item: &ast::Item, declared: &'a ast::Enum) {
        let id = EnumId(self.program.enums.len() as u32);
        let mut seen = FxHashMap::default();
        for (index, variant) in (0..).zip(&declared.variants) {
            self.refer(variant.span, Symbol::Variant(id, index), Access::Declare);
            self.variants.entry(&variant.text).or_default().entry(id).or_insert(index);
            if let Some(first) = seen.insert(&variant.text, variant.span) {
                self.report(names::twice(variant.span, &format!("`{}`", variant.text), first));
            }
        }
        if declared.variants.is_empty() {
            self.report(types::empty_enum(&declared.name));
        }
        let variants = declared.variants.iter().map(|variant| decl(variant, variant.span)).collect();
        self.program.enums.push(Enum { decl: decl(&declared.name, item.span), variants });
        let variants = declared.variants.iter().map(|variant| variant.text.as_str().into()).collect();
        self.program.codec.enums.push(value::Enum { name: declared.name.text.clone(), variants });
        self.define(Namespace::Type, &declared.name, Symbol::Enum(id));
    }

    /// Reports the cycles and the overlong chains, and gives the things in order, each with whether it is sound.
    fn sort(&mut self, edges: &graph::Edges, names: &[&ast::Name], [verb, links]: [&str; 2]) -> Vec<(usize, bool)> {
        let order = graph::order(edges);
        for (span, cycle) in &order.cycles {
            let cycle: Vec<&str> = cycle.iter().map(|&index| &*names[index].text).collect();
            self.diagnostics.push(names::cycle(*span, &cycle, verb));
        }
        let depths = graph::depths(edges, &order);
        if let Some(index) = depths.iter().position(|&depth| depth == Some(MAX_NESTING + 1)) {
            self.diagnostics.push(errors::chain_too_long(names[index].span, links));
        }
        order.sorted.iter().map(|&index| (index, depths[index].is_some_and(|depth| depth <= MAX_NESTING))).collect()
    }

    pub(super) fn constants(&mut self, items: &[(&'a ast::Item, &'a ast::Binding)]) {
        let mut edges = vec![Vec::new(); items.len()];
        for (uses, (item, binding)) in edges.iter_mut().zip(items) {
            self.look_from(item.span.file);
            let mut pending = vec![&binding.value];
            while let Some(expr) = pending.pop() {
                pending.extend(expr.children());
                if let ast::ExprKind::Name(name) = &expr.kind
                    && let Some(Symbol::Const(id)) = self.lookup(Namespace::Value, &name.text)
                {
                    uses.push((id.0 as usize, name.span));
                }
            }
        }
        let names: Vec<_> = items.iter().map(|(_, binding)| &binding.name).collect();
        for (index, sound) in self.sort(&edges, &names, ["is defined by", "constants"]) {
            let (item, binding) = items[index];
            self.enter(item, Site::Constant);
            let value = self.binding(binding);
            if let Some(bits) = self.constant(&value, "a constant").filter(|_| sound && !item.damaged) {
                let constant = &mut self.program.consts[index];
                (constant.ty, constant.value) = (value.ty, bits);
            }
        }
    }

    /// The value of an expression that must be known now.
    pub(super) fn constant(&mut self, expr: &Expr, what: &str) -> Option<Bits> {
        if expr.constant().is_none() && !expr.any(&|expr| expr.ty == Ty::Error) {
            let mut culprit = expr;
            while let Some(inner) = culprit.args.iter().find(|arg| arg.constant().is_none()) {
                culprit = inner;
            }
            self.report(types::not_constant(culprit.span, what));
        }
        expr.constant()
    }

    pub(super) fn blackboards(&mut self, items: &[(&'a ast::Item, &'a ast::Blackboard)]) {
        let mut edges = vec![Vec::new(); items.len()];
        for (uses, (item, board)) in edges.iter_mut().zip(items) {
            self.enter(item, Site::Constant);
            uses.extend(board.parent.as_ref().and_then(|name| Some((self.resolve_board(name)?.0 as usize, name.span))));
        }
        let names: Vec<_> = items.iter().map(|(_, board)| &board.name).collect();
        let mut counts = vec![0; items.len()];
        for (index, sound) in self.sort(&edges, &names, ["inherits from", "blackboards"]) {
            let ((item, board), id) = (items[index], BoardId(index as u32));
            self.enter(item, Site::Constant);
            let parent = edges[index].first().filter(|_| sound).map(|&(parent, _)| BoardId(parent as u32));
            self.program[id].parent = parent;
            if board.parent.is_some() && parent.is_none() {
                self.open_boards.push(id);
            }
            board.keys.iter().for_each(|key| self.key(id, key));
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
        if ty == Ty::ENTITY {
            self.report(types::entity_key(key.ty.span));
            ty = Ty::Error;
        }
        let default = key.default.as_ref().and_then(|default| {
            let value = self.expect(default, ty);
            self.constant(&value, "a key's first value")
        });
        if let Some(first) = self.lookup_key(Some(board), &key.name.text) {
            let error =
                names::twice(key.name.span, &format!("the key `{}`", key.name.text), self.program[first].decl.span);
            return self.report(error);
        }
        let id = KeyId(self.program.keys.len() as u32);
        let (decl, default) = (decl(&key.name, key.span), default.unwrap_or_default());
        self.program.keys.push(Key {
            decl,
            ty,
            board: Some(board),
            shared: key.shared,
            external: key.external,
            default,
        });
        self.program[board].keys.push(id);
        self.keys.insert((board, &key.name.text), id);
        self.refer(key.name.span, Symbol::Key(id), Access::Declare);
    }

    pub(super) fn signatures(&mut self, items: &Items<'a>) {
        for (id, &(item, callable)) in (0..).map(CallableId).zip(&items.callables) {
            self.enter(item, Site::Constant);
            self.program[id].params = self.params(&callable.params, callable.kind == CallableKind::Function);
            self.program[id].result = callable.result.as_ref().map_or(Ty::Nothing, |ty| self.resolve_type(ty));
            // Stands in until the body is checked, so that only an extern is without one.
            let unchecked = || Body { variables: Vec::new(), hooks: Vec::new(), span: callable.name.span };
            self.program[id].body = callable.body.as_ref().map(|_| unchecked());
        }
        for (id, &(item, tree)) in (0..).map(TreeId).zip(&items.trees) {
            self.enter(item, Site::Constant);
            self.program[id].params = self.params(&tree.params, false);
            self.program[id].board = tree.uses.as_ref().and_then(|name| self.resolve_board(name));
            self.unknown_boards.extend((tree.uses.is_some() && self.program[id].board.is_none()).then_some(id));
            self.tree_options(id, &tree.attachments);
        }
    }

    fn params(&mut self, params: &'a [ast::Param], in_function: bool) -> Vec<LocalId> {
        let ids: Vec<LocalId> = params.iter().map(|param| self.param(param, in_function)).collect();
        params.iter().zip(&ids).for_each(|(param, &id)| self.bind_once(&param.name, Place::Local(id)));
        self.scope.locals.clear();
        ids
    }

    fn param(&mut self, param: &'a ast::Param, in_function: bool) -> LocalId {
        let mut ty = self.resolve_type(&param.ty);
        let mut default = None;
        match &param.default {
            _ if param.out && in_function => ty = self.fail(types::out_in_function(param.span)).ty,
            Some(value) if param.out => default = Some(self.fail(types::out_with_default(value.span))),
            Some(value) => {
                let value = self.expect(value, ty);
                self.constant(&value, "a default");
                default = Some(value);
            }
            None => {}
        }
        let id = self.new_local(&param.name, param.span, ty, if param.out { LocalKind::Out } else { LocalKind::Param });
        self.program[id].default = default;
        id
    }

    /// Makes a blackboard's keys visible. `named` says that the source names one, known or not.
    pub(super) fn use_board(&mut self, board: Option<BoardId>, named: bool) {
        self.scope.board = board;
        self.scope.open = named && board.is_none()
            || self.program.lineage(board).any(|board| self.open_boards.binary_search(&board).is_ok());
    }
}
