//! Expressions that make structs and lists, or look into them.

use ramus_grammar::{Span, ast};
use ramus_runtime::value::Value;

use super::arguments::Bound;
use super::narrowing::set_when;
use super::types::MAX_CAPACITY;
use super::{Checker, Site};
use crate::builtins::Builtin;
use crate::diagnostics::{data, names, types};
use crate::hir::*;
use crate::operations::fold_data;

impl<'a> Checker<'a> {
    /// Builds the operation, or its value if the operands are known.
    fn data(&mut self, op: DataOp, args: Vec<Expr>, ty: Ty, span: Span) -> Expr {
        if ty == Ty::Error || args.iter().any(|arg| arg.ty == Ty::Error) {
            return Expr::error(span);
        }
        match args.iter().map(|arg| arg.constant().cloned()).collect::<Option<Vec<_>>>() {
            Some(values) if !(self.scope.site == Site::Test && op == DataOp::Contains) => {
                Expr::of(fold_data(&self.program, op, values, ty), ty, span)
            }
            _ => Expr { kind: ExprKind::Data(op), args, ty, span },
        }
    }

    /// Whether a list of the type `inner` fits one of the type `outer`.
    pub(super) fn holds(&self, outer: Ty, inner: Ty) -> bool {
        let lists = self.program.list(outer).zip(self.program.list(inner));
        lists.is_some_and(|(outer, inner)| outer.element == inner.element && outer.capacity >= inner.capacity)
    }

    pub(super) fn construct(
        &mut self,
        id: StructId,
        name: &'a ast::Name,
        args: Option<&'a ast::Args>,
        span: Span,
    ) -> Expr {
        if self.program[id].ty == Ty::Error {
            self.skim(args);
            return Expr::error(span);
        }
        let fields = self.arguments(name, &self.program[id].fields.clone(), args);
        self.data(DataOp::Struct, fields, self.program[id].ty, span)
    }

    pub(super) fn list(&mut self, sources: &'a [ast::Expr], hint: Option<Ty>, span: Span) -> Expr {
        let wanted = hint.and_then(|hint| self.program.list(hint).zip(Some(hint.inner())));
        let room = wanted.map_or(MAX_CAPACITY, |(list, _)| list.capacity);
        if let Some(extra) = sources.get(room as usize) {
            let name = wanted.map_or("list".into(), |(_, ty)| self.spell(ty));
            return self.fail(data::too_many(extra.span, sources.len(), &name));
        }
        let (elements, ty) = match wanted {
            Some((list, ty)) => {
                (sources.iter().map(|source| self.expect(source, Ty::Value(list.element))).collect(), ty)
            }
            None if sources.is_empty() && hint != Some(Ty::Error) => return self.fail(data::unknown_elements(span)),
            None => return self.list_like(sources, hint.filter(|&hint| hint == Ty::Error), span),
        };
        self.data(DataOp::List, elements, ty, span)
    }

    /// A list that is as large as it is long. `element` is the type that its elements would best have.
    fn list_like(&mut self, sources: &'a [ast::Expr], element: Option<Ty>, span: Span) -> Expr {
        let (elements, element) =
            self.alike(sources.iter().map(|source| (source, Vec::new())).collect(), element, "elements of a list");
        if element == Ty::Result {
            return self.fail(types::no_value(span, "result"));
        }
        let ty = self.list_of(element, elements.len() as u32, span);
        self.data(DataOp::List, elements, ty, span)
    }

    /// A list, and the type of its elements.
    pub(super) fn list_operand(&mut self, source: &'a ast::Expr, element: Option<Ty>, needs: &str) -> (Expr, Ty) {
        let value = match &source.kind {
            ast::ExprKind::List(sources) if (1..=MAX_CAPACITY as usize).contains(&sources.len()) => {
                self.list_like(sources, element, source.span)
            }
            _ => self.infer(source, None),
        };
        match self.program.list(value.ty) {
            Some(list) => (self.unwrapped(value), Ty::Value(list.element)),
            None if value.ty == Ty::Error => (value, Ty::Error),
            None => (self.fail(data::not_a_list(value.span, &self.spell(value.ty), needs)), Ty::Error),
        }
    }

    pub(super) fn index(&mut self, list: &'a ast::Expr, index: &'a ast::Expr, span: Span) -> Expr {
        let ((list, element), index) = (self.list_operand(list, None, "an index needs"), self.expect(index, Ty::INT));
        self.data(DataOp::Index, vec![list, index], element.optional(), span)
    }

    /// A field of a struct, or the length of a list.
    pub(super) fn member(&mut self, base: Expr, field: &'a ast::Name, span: Span) -> Expr {
        match self.program.structure(base.ty) {
            Some(id) => match self.struct_field(id, field, Access::Read) {
                Some((index, ty)) => self.data(DataOp::Field(index), vec![base], ty, span),
                None => Expr::error(span),
            },
            None if field.text == "len" => self.data(DataOp::Len, vec![base], Ty::INT, span),
            None => {
                let error = names::unknown_member(field, &self.spell(base.ty), "field", ["len"].into_iter());
                self.fail(error.suggest(field.span, "len"))
            }
        }
    }

    /// `list.name(args)`, where a value is wanted.
    pub(super) fn method_value(&mut self, (base, name, args): &'a (ast::Expr, ast::Name, ast::Args)) -> Expr {
        let base = self.infer(base, None);
        self.skim(Some(args));
        match (self.program.list(base.ty), &*name.text) {
            _ if base.ty == Ty::Error => base,
            (Some(_), "push" | "remove" | "remove_at" | "clear") => self.fail(data::method_as_value(name)),
            (Some(_), "len") if args.list.is_empty() => {
                self.fail(data::unknown_method(name, &self.spell(base.ty), true).fix(args.span, ""))
            }
            (list, _) => self.fail(data::unknown_method(name, &self.spell(base.ty), list.is_some())),
        }
    }

    pub(super) fn contains(&mut self, value: &'a ast::Expr, list: &'a ast::Expr) -> Expr {
        let span = value.span.to(list.span);
        // Whichever side is written out takes its type from the other.
        let (value, (list, element)) = match list.kind {
            ast::ExprKind::List(_) => {
                let value = self.infer(value, None);
                let list = self.list_operand(list, Some(value.ty), "`in` looks into");
                (value, list)
            }
            _ => {
                let list = self.list_operand(list, None, "`in` looks into");
                (self.infer(value, Some(list.1)), list)
            }
        };
        let ty = if value.ty.is_optional() { element.optional() } else { element };
        let value = self.coerce(value, ty);
        self.data(DataOp::Contains, vec![value, list], Ty::BOOL, span)
    }

    pub(super) fn bind_element(&mut self, name: &'a ast::Name, ty: Ty) -> LocalId {
        let id = self.new_local(name, name.span, ty, LocalKind::Element);
        self.bind(&name.text, Place::Local(id));
        id
    }

    /// The `x in xs` of a query or an `@each`: the name, the list, and the type of its elements.
    pub(super) fn each_argument(&mut self, bound: &Bound<'a>, owner: &str) -> Option<(&'a ast::Name, Expr, Ty)> {
        let each = bound.get("each").filter(|_| bound.sound)?;
        match &each.value.kind {
            ast::ExprKind::Binary(ast::BinaryOp::In, left, list) if let ast::ExprKind::Name(name) = &left.kind => {
                let (list, ty) = self.list_operand(list, None, &format!("`{owner}` goes through"));
                Some((name, list, ty))
            }
            _ => self.refuse(data::needs_each(each.span, owner)),
        }
    }

    pub(super) fn query(
        &mut self,
        query: Query,
        builtin: Builtin,
        name: &ast::Name,
        args: &'a ast::Args,
        span: Span,
    ) -> Expr {
        let bound = self.bind_builtin(builtin, name, Some(args));
        let Some((variable, list, ty)) = self.each_argument(&bound, &name.text) else { return Expr::error(span) };
        self.nested(|checker| {
            let (element, mut args) = (checker.bind_element(variable, ty), vec![list]);
            let test = checker.given(&bound, if query == Query::Best { "if" } else { "test" });
            args.push(test.unwrap_or(Expr::of(Value::Bool(true), Ty::BOOL, span)));
            let ty = match query {
                Query::Any | Query::All => Ty::BOOL,
                Query::Count => Ty::INT,
                Query::Best => {
                    let known = set_when(&args[1], true);
                    args.extend(checker.knowing(known, |checker| checker.numbers(builtin, bound.get("score"), None)));
                    ty.optional()
                }
            };
            let is_sound = args.iter().all(|arg| arg.ty != Ty::Error);
            if is_sound { Expr { kind: ExprKind::Query(query, element), args, ty, span } } else { Expr::error(span) }
        })
    }
}
