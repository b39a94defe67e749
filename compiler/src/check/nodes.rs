//! Trees and their nodes.

use ramus_grammar::{Span, ast};

use super::statements::Returns;
use super::{Checker, Namespace, Site};
use crate::builtins::{Builtin, Kind};
use crate::diagnostics::shape;
use crate::hir::*;

pub(super) fn is_node(program: &Program, symbol: Symbol) -> bool {
    match symbol {
        Symbol::Tree(_) => true,
        Symbol::Callable(id) => program[id].kind == CallableKind::Task,
        Symbol::Builtin(builtin) => matches!(builtin.info().kind, Kind::Composite | Kind::Task),
        _ => false,
    }
}

fn is_composite(symbol: Symbol) -> bool {
    matches!(symbol, Symbol::Builtin(builtin) if builtin.info().kind == Kind::Composite)
}

/// The head of a node or attachment that begins at `start`.
pub(super) fn head(start: Span, name: &ast::Name, args: Option<&ast::Args>) -> Head {
    let list = args.map_or(&[][..], |args| &args.list);
    let inside = list.first().zip(list.last()).map_or(name.span.after(), |(first, last)| first.span.to(last.span));
    let says_most =
        |arg: &&ast::Arg| arg.name.as_ref().is_none_or(|name| matches!(&*name.text, "condition" | "time" | "message"));
    let subject = list.iter().find(says_most).map_or(inside, |arg| arg.value.span);
    Head { name: name.span, args: inside, subject, span: start.to(args.map_or(name.span, |args| args.span)) }
}

impl<'a> Checker<'a> {
    pub(super) fn trees(&mut self, items: &[(&'a ast::Item, &'a ast::Tree)]) {
        for (id, &(item, tree)) in (0..).map(TreeId).zip(items) {
            self.enter(item, Site::Tree);
            self.use_board(self.program[id].board, tree.uses.is_some());
            self.bind_params(self.program[id].params.clone());
            self.program[id].variables = tree.variables.iter().map(|binding| self.tree_variable(binding)).collect();
            self.scope.returns = Returns::Do;
            self.program[id].top = tree.top.as_ref().map(|top| self.node(top)).unwrap_or_default();
        }
    }

    fn tree_variable(&mut self, binding: &'a ast::Binding) -> LocalId {
        let value = self.binding(binding);
        self.constant(&value, "the first value of a tree's variable");
        let id = self.new_local(&binding.name, binding.span, value.ty, LocalKind::TreeVar);
        self.program[id].default = Some(value);
        self.bind_once(&binding.name, Place::Local(id));
        id
    }

    fn node(&mut self, source: &'a ast::Node) -> Node {
        let mut node = Node {
            head: head(source.name.span, &source.name, source.args.as_ref()),
            label: source.label.as_ref().map(|label| label.text.clone()),
            span: source.span,
            ..Node::default()
        };
        source.attachments.iter().for_each(|attachment| self.attach(attachment, &mut node));
        node.kind = self.node_kind(source).unwrap_or_default();
        if let ast::NodeBody::Children(children) = &source.body {
            node.children = crate::deep(|| children.iter().map(|child| self.node(child)).collect());
        }
        node
    }

    fn node_kind(&mut self, source: &'a ast::Node) -> Option<NodeKind> {
        let (name, args) = (&source.name, source.args.as_ref());
        let braces = match &source.body {
            ast::NodeBody::Do(block) => return Some(NodeKind::Do(self.hook_block(block))),
            body => matches!(body, ast::NodeBody::Children(_)),
        };
        // Braces tell a misspelt composite from a misspelt task.
        let exact = self.lookup(Namespace::Callable, &name.text);
        let fits = |program: &Program, symbol| {
            is_node(program, symbol) && (Some(symbol) == exact || is_composite(symbol) == braces)
        };
        let Some(symbol) = self.resolve(Namespace::Callable, name, "node", fits) else {
            self.skim(args);
            return None;
        };
        if is_composite(symbol) != braces {
            self.report(if braces {
                shape::cannot_have_children(name, self.program.noun(symbol))
            } else {
                shape::needs_children(name)
            });
            return None;
        }
        self.scope.in_task_arguments = !matches!(symbol, Symbol::Tree(_));
        let kind = match symbol {
            Symbol::Tree(id) => Some(self.tree_call(id, name, args)),
            Symbol::Callable(id) => {
                Some(NodeKind::Task(id, self.arguments(name, &self.program[id].params.clone(), args)))
            }
            Symbol::Builtin(builtin) => self.builtin_node(builtin, name, args),
            _ => None,
        };
        self.scope.in_task_arguments = false;
        kind
    }

    fn tree_call(&mut self, id: TreeId, name: &'a ast::Name, args: Option<&'a ast::Args>) -> NodeKind {
        let program = &self.program;
        if let Some(needed) = program[id].board
            && !self.scope.open
            && !program.lineage(self.scope.board).any(|board| board == needed)
        {
            let used = self.scope.board.map(|board| &*program[board].decl.name);
            self.report(shape::other_blackboard(name, &program[needed].decl.name, used, program[id].decl.span));
        }
        NodeKind::Call(id, self.arguments(name, &self.program[id].params.clone(), args))
    }

    fn builtin_node(&mut self, builtin: Builtin, name: &ast::Name, args: Option<&'a ast::Args>) -> Option<NodeKind> {
        let bound = self.bind_builtin(builtin, name, args);
        Some(match builtin {
            Builtin::Sequence => NodeKind::Sequence { scoped: self.fixed(&bound, "scoped").map(|flag| flag != 0) },
            Builtin::Selector => NodeKind::Selector { scoped: self.fixed(&bound, "scoped").map(|flag| flag != 0) },
            Builtin::SimpleParallel => {
                NodeKind::SimpleParallel { delayed: self.mode(&bound, "finish") == Some("delayed") }
            }
            Builtin::Parallel => NodeKind::Parallel { any: self.mode(&bound, "succeed") == Some("any") },
            Builtin::Wait => NodeKind::Wait(Box::new([self.arg(&bound, "time"), self.arg(&bound, "deviation")])),
            Builtin::WaitFor => NodeKind::WaitFor(self.message_argument(&bound)?),
            Builtin::Check => NodeKind::Check(Box::new(self.arg(&bound, "condition"))),
            Builtin::Succeed => NodeKind::Succeed,
            Builtin::Fail => NodeKind::Fail,
            Builtin::Idle => NodeKind::Idle,
            _ => unreachable!("`{}` has no check", name.text),
        })
    }
}
