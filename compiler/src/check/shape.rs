//! The rules that depend on where a node stands. A called tree's top node is judged in the place of each call,
//! and a condition that reads a parameter is judged with each argument.

use ramus_grammar::Span;

use crate::diagnostics::{Diagnostic, control, shape};
use crate::hir::*;

/// `order` has callees first.
pub(super) fn check(program: &Program, order: &[TreeId], found: &mut Vec<Diagnostic>) {
    let mut demands = vec![Vec::new(); program.trees.len()];
    let mut seats = vec![Vec::new(); program.trees.len()];
    for &id in order {
        let mut judge =
            Judge { program, demands: &demands, open: Vec::new(), seats: &seats, own_seats: Vec::new(), found };
        program[id].top.walk(&mut |node| {
            judge.children(node);
            judge.conditions(node);
        });
        let Judge { mut open, mut own_seats, .. } = judge;
        open.sort_by(|a, b| (a.need, &a.params).cmp(&(b.need, &b.params)));
        open.dedup_by(|a, b| (a.need, &a.params) == (b.need, &b.params));
        own_seats.sort_by_key(|(position, seat)| (*position, seat.class()));
        own_seats.dedup_by_key(|(position, seat)| (*position, seat.class()));
        (demands[id.0 as usize], seats[id.0 as usize]) = (open, own_seats);
    }
    let mut judge = Judge { program, demands: &demands, open: Vec::new(), seats: &seats, own_seats: Vec::new(), found };
    for test in &program.tests {
        test.tree.into_iter().for_each(|tree| judge.call(tree, &test.args, test.decl.span));
    }
}

/// What a condition asks of the parameters that it reads.
#[derive(Clone)]
struct Demand {
    need: Need,
    params: Vec<LocalId>,
    option: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// For `poll`, one of them must be polled.
    Poll,
    /// For `notify: value` and for `unless`, none may be.
    Notify,
    Unless,
}

/// The place of a child under a parent that is no selector.
#[derive(Clone, Copy)]
struct Seat<'p> {
    parent: &'p Node,
    is_first: bool,
}

impl Seat<'_> {
    /// Whether the parent is a `simple_parallel`, and whether this is its main task. Nothing else tells seats apart.
    fn class(self) -> (bool, bool) {
        let simple = matches!(self.parent.kind, NodeKind::SimpleParallel { .. });
        (simple, simple && self.is_first && self.parent.children.len() == 2)
    }
}

struct Judge<'a, 'p> {
    program: &'p Program,
    demands: &'a [Vec<Demand>],
    /// The demands that this tree passes on to its callers.
    open: Vec<Demand>,
    /// For each tree, where it uses the node that it is given at each position.
    seats: &'a [Vec<(usize, Seat<'p>)>],
    own_seats: Vec<(usize, Seat<'p>)>,
    found: &'a mut Vec<Diagnostic>,
}

impl<'p> Judge<'_, 'p> {
    fn children(&mut self, parent: &'p Node) {
        if matches!(parent.kind, NodeKind::SimpleParallel { .. }) && parent.children.len() != 2 {
            self.found.push(shape::not_two_children(parent));
        }
        match parent.kind {
            NodeKind::Selector { .. } | NodeKind::Error => {}
            NodeKind::Call(callee, _) => {
                self.seats[callee.0 as usize]
                    .iter()
                    .for_each(|&(position, seat)| self.child(&parent.children[position], seat));
            }
            _ => {
                for (position, child) in parent.children.iter().enumerate() {
                    self.child(child, Seat { parent, is_first: position == 0 });
                }
            }
        }
    }

    fn child(&mut self, child: &'p Node, seat: Seat<'p>) {
        let ((simple, is_main), parent) = (seat.class(), seat.parent);
        for (depth, node) in self.program.through_calls(child).enumerate() {
            if is_main && node.kind.is_composite() {
                self.found.push(shape::main_is_no_task(child, parent));
            }
            let call = match child.kind {
                NodeKind::Call(tree, _) if depth > 0 => Some((child.head.name, &*self.program[tree].decl.name)),
                _ => None,
            };
            for decorator in &node.decorators {
                if decorator.abort.lower() {
                    self.found.push(shape::needs_selector(decorator, call, parent));
                } else if simple && decorator.abort.own() && decorator.condition().is_some() {
                    self.found.push(shape::self_in_simple_parallel(decorator, call, parent));
                }
            }
        }
        if let Some(&Node { kind: NodeKind::Passed(position), .. }) = self.program.through_calls(child).last() {
            self.own_seats.push((position, seat));
        }
    }

    fn conditions(&mut self, node: &Node) {
        for decorator in node.decorators.iter().filter(|decorator| decorator.abort != Abort::None) {
            if let DecoratorKind::When { condition, on_value: Some(option), .. } = &decorator.kind {
                self.demand(Need::Notify, &[condition], *option, *option);
            }
            if let Some(poll) = decorator.kind.poll() {
                let scores = || node.children.iter().filter_map(Node::worth).collect();
                let watched: Vec<&Expr> = decorator.condition().map_or_else(scores, |condition| vec![condition]);
                self.demand(Need::Poll, &watched, poll.span, poll.span);
            }
        }
        if let NodeKind::Uninterruptible(Some(unless)) = &node.kind {
            self.demand(Need::Unless, &[unless], unless.span, unless.span);
        }
        if let NodeKind::Call(callee, args) = &node.kind {
            self.call(*callee, args, node.head.span);
        }
    }

    fn call(&mut self, callee: TreeId, args: &[Expr], span: Span) {
        for demand in &self.demands[callee.0 as usize] {
            let bound = self.program[callee].params.iter().zip(args);
            let args: Vec<&Expr> =
                bound.filter(|(param, _)| demand.params.contains(param)).map(|(_, arg)| arg).collect();
            self.demand(demand.need, &args, demand.option, span);
        }
    }

    /// Settles a demand on some expressions, or passes it on to the parameters that they read.
    fn demand(&mut self, need: Need, exprs: &[&Expr], option: Span, span: Span) {
        if exprs.iter().any(|expr| expr.any(&|expr| expr.ty == Ty::Error)) {
            return;
        }
        if let Some(culprit) = exprs.iter().find(|expr| expr.is_polled(self.program)) {
            return self.found.extend(match need {
                Need::Poll => None,
                Need::Notify => Some(shape::value_on_polled(culprit.span, option)),
                Need::Unless => Some(control::polled_unless(culprit.span, option)),
            });
        }
        let params = exprs.iter().flat_map(|expr| expr.reads()).filter_map(|place| match place {
            Place::Local(id) if self.program[id].kind == LocalKind::Param => Some(id),
            _ => None,
        });
        let mut params: Vec<LocalId> = params.collect();
        params.sort_unstable();
        params.dedup();
        if !params.is_empty() {
            self.open.push(Demand { need, params, option });
        } else if need == Need::Poll {
            self.found.push(shape::poll_on_unpolled(span, option));
        }
    }
}
