//! Trees and their nodes.

use ramus_grammar::{Span, ast};

use super::statements::Returns;
use super::{Checker, Namespace, Site};
use crate::builtins::{Builtin, Kind};
use crate::diagnostics::{control, shape};
use crate::hir::*;

pub(super) fn is_node(program: &Program, symbol: Symbol) -> bool {
    match symbol {
        Symbol::Tree(_) => true,
        Symbol::Callable(id) => program[id].kind == CallableKind::Task,
        Symbol::Builtin(builtin) => matches!(builtin.info().kind, Kind::Composite | Kind::Task),
        _ => false,
    }
}

fn has_children(program: &Program, symbol: Symbol) -> bool {
    match symbol {
        Symbol::Tree(id) => !program[id].nodes.is_empty(),
        _ => matches!(symbol, Symbol::Builtin(builtin) if builtin.info().kind == Kind::Composite),
    }
}

/// The head of a node or attachment that begins at `start`.
pub(super) fn head(start: Span, name: &ast::Name, args: Option<&ast::Args>) -> Head {
    let list = args.map_or(&[][..], |args| &args.list);
    let inside = list.first().zip(list.last()).map_or(name.span.after(), |(first, last)| first.span.to(last.span));
    let says_most = |arg: &&ast::Arg| {
        arg.name.as_ref().is_none_or(|name| {
            matches!(&*name.text, "condition" | "time" | "message" | "key" | "score" | "weight" | "each")
        })
    };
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
            (self.scope.returns, self.scope.nodes) = (Returns::Do, self.program[id].nodes.clone());
            let top = tree.top.as_ref().map(|top| self.node(top)).unwrap_or_default();
            self.refuse_attachments_for_a_parent(&top, None);
            self.program[id].top = top;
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

    pub(super) fn node(&mut self, source: &'a ast::Node) -> Node {
        let mut node = Node {
            head: head(source.name.span, &source.name, source.args.as_ref()),
            label: source.label.as_ref().map(|label| label.text.clone()),
            span: source.span,
            ..Node::default()
        };
        // Its services see the element of its `@each`, and its decorators do not.
        let has_element = source.attachments.iter().any(|attachment| attachment.name.text == "each");
        let (inner, outer): (Vec<_>, Vec<_>) =
            source.attachments.iter().partition(|attachment| has_element && attachment.name.text == "service");
        let was_open = self.scope.open;
        outer.into_iter().for_each(|attachment| self.attach(attachment, &mut node));
        self.nested(|checker| {
            checker.bind_params(node.element().into_iter().collect());
            inner.into_iter().for_each(|attachment| checker.attach(attachment, &mut node));
            node.kind = checker.node_kind(source, &mut node.decorators).unwrap_or_default();
            crate::deep(|| match &source.body {
                ast::NodeBody::Children(children) => checker.children(children, &mut node),
                ast::NodeBody::Match(choice) => checker.arms(choice, &mut node),
                ast::NodeBody::None | ast::NodeBody::Do(_) => {}
            });
        });
        self.scope.open = was_open;
        node
    }

    fn node_kind(&mut self, source: &'a ast::Node, decorators: &mut Vec<Decorator>) -> Option<NodeKind> {
        let (name, args) = (&source.name, source.args.as_ref());
        let braces = match &source.body {
            ast::NodeBody::Do(block) => return Some(NodeKind::Do(self.hook_block(block))),
            ast::NodeBody::Match(_) => return Some(NodeKind::Selector { scoped: Some(true) }),
            body => matches!(body, ast::NodeBody::Children(_)),
        };
        if let Some(position) = self.scope.nodes.iter().position(|&id| self.program[id].decl.name == name.text) {
            self.refer(name.span, Symbol::Local(self.scope.nodes[position]), Access::Read);
            let is_bare = !braces && args.is_some_and(|args| args.list.is_empty());
            return if is_bare {
                Some(NodeKind::Passed(position))
            } else {
                self.refuse(control::node_with_arguments(name.span, name))
            };
        }
        // Braces tell a misspelt composite from a misspelt task.
        let exact = self.lookup(Namespace::Callable, &name.text);
        let fits = |program: &Program, symbol| {
            is_node(program, symbol) && (Some(symbol) == exact || has_children(program, symbol) == braces)
        };
        let Some(symbol) = self.resolve(Namespace::Callable, name, "node", fits) else {
            self.skim(args);
            return None;
        };
        if let Symbol::Tree(id) = symbol
            && let Tree { nodes: wanted, decl, .. } = &self.program[id]
            && !wanted.is_empty()
        {
            let given = if let ast::NodeBody::Children(children) = &source.body { children.len() } else { 0 };
            let mut named = args.iter().flat_map(|args| &args.list).filter_map(|arg| arg.name.as_ref());
            if let Some(node) = named.find(|name| wanted.iter().any(|&id| self.program[id].decl.name == name.text)) {
                return self.refuse(control::node_as_argument(node));
            }
            if given != wanted.len() {
                let wanted: Vec<&str> = wanted.iter().map(|&id| &*self.program[id].decl.name).collect();
                self.report(control::wrong_nodes(name, &wanted, given, decl.span));
                self.skim(args);
                return None;
            }
        }
        if has_children(&self.program, symbol) != braces {
            self.report(if braces {
                shape::cannot_have_children(name, self.program.noun(symbol))
            } else {
                shape::needs_children(name)
            });
            return None;
        }
        self.scope.takes_none = !matches!(symbol, Symbol::Tree(_)) && !braces;
        let kind = match symbol {
            Symbol::Tree(id) => Some(self.tree_call(id, name, args)),
            Symbol::Callable(id) => {
                Some(NodeKind::Task(id, self.arguments(name, &self.program[id].params.clone(), args)))
            }
            Symbol::Builtin(builtin) => self.builtin_node(builtin, name, args, decorators),
            _ => None,
        };
        self.scope.takes_none = false;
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

    fn builtin_node(
        &mut self,
        builtin: Builtin,
        name: &ast::Name,
        args: Option<&'a ast::Args>,
        decorators: &mut Vec<Decorator>,
    ) -> Option<NodeKind> {
        let bound = self.bind_builtin(builtin, name, args);
        Some(match builtin {
            Builtin::Sequence => NodeKind::Sequence {
                scoped: self.fixed(&bound, "scoped").map(|flag| flag != 0),
                resume: self.fixed(&bound, "resume") == Some(1),
            },
            Builtin::Selector => NodeKind::Selector { scoped: self.fixed(&bound, "scoped").map(|flag| flag != 0) },
            Builtin::SimpleParallel => {
                NodeKind::SimpleParallel { delayed: self.mode(&bound, "finish") == Some("delayed") }
            }
            Builtin::Parallel => NodeKind::Parallel { any: self.mode(&bound, "succeed") == Some("any") },
            Builtin::Race => NodeKind::Race,
            Builtin::RandomSelector => NodeKind::RandomSelector,
            Builtin::RandomSequence => NodeKind::RandomSequence,
            Builtin::UtilitySelector => {
                decorators.extend(self.margin(&bound, head(name.span, name, args)));
                NodeKind::UtilitySelector
            }
            Builtin::Uninterruptible => NodeKind::Uninterruptible(self.given(&bound, "unless").map(Box::new)),
            Builtin::Wait => NodeKind::Wait(Box::new([self.arg(&bound, "time"), self.arg(&bound, "deviation")])),
            Builtin::WaitFor => NodeKind::WaitFor(self.pattern(&bound, false)?),
            Builtin::Check => NodeKind::Check(Box::new(self.arg(&bound, "condition"))),
            Builtin::Succeed => NodeKind::Succeed,
            Builtin::Fail => NodeKind::Fail,
            Builtin::Idle => NodeKind::Idle,
            _ => unreachable!("`{}` has no check", name.text),
        })
    }
}
