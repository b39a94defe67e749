//! What can be known without looking into a body or a tree: names, enums, constants, structs and signatures.

use ramus_grammar::ast::{self, ItemKind};
use ramus_grammar::{MAX_NESTING, errors};
use ramus_runtime::value::{self, Value};
use rustc_hash::FxHashMap;

use super::{Checker, Items, Namespace, Site, decl, graph};
use crate::diagnostics::{control, names, types};
use crate::hir::*;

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
                ItemKind::Struct(declared) => {
                    let id = self.declare_struct((item, declared), None, &mut items);
                    self.define(Namespace::Type, &declared.name, Symbol::Struct(id));
                }
                ItemKind::Message(declared) => {
                    let id = MessageId(program.messages.len() as u32);
                    let payload = (!declared.fields.is_empty())
                        .then(|| self.declare_struct((item, declared), Some(id), &mut items));
                    self.program.messages.push(Message { decl: decl(&declared.name, item.span), payload });
                    self.define(Namespace::Callable, &declared.name, Symbol::Message(id));
                }
                ItemKind::Const(binding) => {
                    program.consts.push(Const {
                        decl: decl(&binding.name, item.span),
                        ty: Ty::Error,
                        value: Value::None,
                        is_made_up: false,
                    });
                    self.define(Namespace::Value, &binding.name, Symbol::Const(ConstId(items.consts.len() as u32)));
                    items.consts.push((item, binding));
                }
                ItemKind::Blackboard(board) => {
                    program.boards.push(Board {
                        decl: decl(&board.name, item.span),
                        parent: None,
                        keys: Vec::new(),
                        derived: Vec::new(),
                        defaults: Vec::new(),
                    });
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
                        setup: callable.setup.as_ref().map(|_| Setup { tree: None }),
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
                        nodes: Vec::new(),
                        board: None,
                        variables: Vec::new(),
                        run_once: false,
                        steps_per_tick: 1,
                        top: Node::default(),
                    });
                    self.define(Namespace::Callable, &tree.name, Symbol::Tree(TreeId(items.trees.len() as u32)));
                    items.trees.push((item, tree));
                }
            }
        }
        // Bindings give a message's parameters a type of the message's name.
        for (&(item, declared), id) in items.structs.iter().zip(StructId::all(&self.program)) {
            let clash =
                self.table.get(&(Namespace::Type, &*declared.name.text)).filter(|_| self.program[id].message.is_some());
            if let Some(other) = clash.and_then(|known| self.program.decl(known[0])).map(|other| other.span) {
                self.enter(item, Site::Constant);
                self.report(names::twice(declared.name.span, &format!("`{}`", declared.name.text), other));
            }
        }
        items
    }

    fn declare_struct(
        &mut self,
        (item, declared): (&'a ast::Item, &'a ast::Struct),
        message: Option<MessageId>,
        items: &mut Items<'a>,
    ) -> StructId {
        self.program.structs.push(Struct {
            decl: decl(&declared.name, item.span),
            fields: Vec::new(),
            ty: Ty::Error,
            message,
        });
        self.program.codec.types.structs.push(value::Struct::default());
        items.structs.push((item, declared));
        StructId(items.structs.len() as u32 - 1)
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
        self.program.codec.add_enum(value::Enum { name: declared.name.text.clone(), variants });
        self.define(Namespace::Type, &declared.name, Symbol::Enum(id));
    }

    /// Reports the cycles and the overlong chains, and gives the things in order, each with whether it is sound.
    /// `words` has the verb for a thing in a cycle, and the noun for the links of its chain.
    pub(super) fn sort(
        &mut self,
        edges: &graph::Edges,
        names: &[&ast::Name],
        words: impl Fn(usize) -> [&'static str; 2],
    ) -> Vec<(usize, bool)> {
        let order = graph::order(edges);
        for (span, cycle) in &order.cycles {
            let [verb, _] = words(cycle[0]);
            let cycle: Vec<&str> = cycle.iter().map(|&index| &*names[index].text).collect();
            self.diagnostics.push(names::cycle(*span, &cycle, verb));
        }
        let depths = graph::depths(edges, &order);
        if let Some(index) = depths.iter().position(|&depth| depth == Some(MAX_NESTING + 1)) {
            self.diagnostics.push(errors::chain_too_long(names[index].span, words(index)[1]));
        }
        order.sorted.iter().map(|&index| (index, depths[index].is_some_and(|depth| depth <= MAX_NESTING))).collect()
    }

    /// A constant may be a struct, and a struct may use constants, so they are checked in one order.
    pub(super) fn constants_and_structs(&mut self, Items { consts, structs, .. }: &Items<'a>) {
        let of_consts = consts.iter().map(|(item, binding)| (item, vec![&binding.value], Vec::from_iter(&binding.ty)));
        let of_structs = structs.iter().map(|(item, declared)| {
            let fields = || declared.fields.iter();
            (item, fields().flat_map(|field| &field.default).collect(), fields().map(|field| &field.ty).collect())
        });
        let uses = |(item, values, types): (&&ast::Item, _, _)| {
            self.look_from(item.span.file);
            let index = |(namespace, name): (Namespace, &'a ast::Name)| match self.lookup(namespace, &name.text)? {
                Symbol::Const(id) => Some((id.0 as usize, name.span)),
                Symbol::Struct(id) => Some((consts.len() + id.0 as usize, name.span)),
                _ => None,
            };
            mentions(values, types).into_iter().filter_map(index).collect()
        };
        let edges: graph::Edges = of_consts.chain(of_structs).map(uses).collect();
        let names: Vec<_> =
            consts.iter().map(|(_, it)| &it.name).chain(structs.iter().map(|(_, it)| &it.name)).collect();
        let words = |index| if index < consts.len() { ["is defined by", "constants"] } else { ["holds", "structs"] };
        for (index, sound) in self.sort(&edges, &names, words) {
            let Some(&(item, binding)) = consts.get(index) else {
                let (item, declared) = structs[index - consts.len()];
                self.enter(item, Site::Constant);
                self.structure(StructId((index - consts.len()) as u32), declared, sound && !item.damaged);
                continue;
            };
            self.enter(item, Site::Constant);
            self.scope.may_make_up = true;
            let value = self.binding(binding);
            if let Some(known) = self.constant(&value, "a constant").filter(|_| sound && !item.damaged) {
                let constant = &mut self.program.consts[index];
                (constant.ty, constant.value, constant.is_made_up) = (value.ty, known, self.scope.has_made_up);
            }
        }
    }

    /// The value of an expression that must be known now.
    pub(super) fn constant(&mut self, expr: &Expr, what: &str) -> Option<Value> {
        if expr.constant().is_none() && !expr.any(&|expr| expr.ty == Ty::Error) {
            let mut culprit = expr;
            let is_query = |expr: &Expr| matches!(expr.kind, ExprKind::Query(..));
            while let Some(inner) = culprit.args.iter().find(|arg| arg.constant().is_none() && !is_query(culprit)) {
                culprit = inner;
            }
            self.report(types::not_constant(culprit.span, what));
        }
        expr.constant().cloned()
    }

    pub(super) fn signatures(&mut self, items: &Items<'a>) {
        for (id, &(item, callable)) in (0..).map(CallableId).zip(&items.callables) {
            self.enter(item, Site::Constant);
            self.scope.may_make_up = callable.setup.is_some();
            self.program[id].params = self.params(&callable.params, callable.kind == CallableKind::Function);
            self.program[id].result = callable.result.as_ref().map_or(Ty::Nothing, |ty| self.resolve_type(ty));
            // Stands in until the body is checked, so that only an extern is without one.
            let unchecked = || Body { variables: Vec::new(), hooks: Vec::new(), span: callable.name.span };
            self.program[id].body = callable.body.as_ref().map(|_| unchecked());
        }
        for (id, &(item, tree)) in (0..).map(TreeId).zip(&items.trees) {
            self.enter(item, Site::Constant);
            let params = self.unique(&tree.params, |checker, param| {
                checker.node_param(param).unwrap_or_else(|| checker.param(param, false))
            });
            (self.program[id].nodes, self.program[id].params) =
                params.iter().partition(|&&param| self.program[param].kind == LocalKind::Node);
            self.program[id].board = tree.uses.as_ref().and_then(|name| self.resolve_board(name));
            self.unknown_boards.extend((tree.uses.is_some() && self.program[id].board.is_none()).then_some(id));
            self.tree_options(id, &tree.attachments);
        }
    }

    pub(super) fn params(&mut self, params: &'a [ast::Param], in_function: bool) -> Vec<LocalId> {
        self.unique(params, |checker, param| checker.param(param, in_function))
    }

    /// Checks parameters, and that no two have one name.
    fn unique(
        &mut self,
        params: &'a [ast::Param],
        check: impl Fn(&mut Self, &'a ast::Param) -> LocalId,
    ) -> Vec<LocalId> {
        let ids: Vec<LocalId> = params.iter().map(|param| check(self, param)).collect();
        params.iter().zip(&ids).for_each(|(param, &id)| self.bind_once(&param.name, Place::Local(id)));
        self.scope.locals.clear();
        ids
    }

    fn node_param(&mut self, param: &'a ast::Param) -> Option<LocalId> {
        if param.ty.name.text != "node"
            || param.ty.arguments.is_some()
            || self.lookup(Namespace::Type, "node").is_some_and(|ty| !matches!(ty, Symbol::Board(_)))
        {
            return None;
        }
        if param.out || param.ty.optional || param.default.is_some() {
            self.report(control::bad_node_parameter(param.span));
        }
        Some(self.new_local(&param.name, param.span, Ty::Nothing, LocalKind::Node))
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
}

/// The names of values and types in some expressions and types, as far as the syntax tells.
pub(super) fn mentions<'a>(
    mut values: Vec<&'a ast::Expr>,
    mut types: Vec<&'a ast::Type>,
) -> Vec<(Namespace, &'a ast::Name)> {
    let mut found = Vec::new();
    while let Some(ty) = types.pop() {
        found.push((Namespace::Type, &ty.name));
        if let Some(arguments) = &ty.arguments {
            types.push(&arguments.0);
            values.push(&arguments.1);
        }
    }
    while let Some(expr) = values.pop() {
        values.extend(expr.children());
        match &expr.kind {
            ast::ExprKind::Name(name) => found.push((Namespace::Value, name)),
            ast::ExprKind::Call(call) => found.push((Namespace::Type, &call.0)),
            _ => {}
        }
    }
    found
}
