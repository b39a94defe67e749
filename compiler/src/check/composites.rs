//! The children of a composite: what they tell it, and the nodes that a cleanup or a `match` stands for.

use ramus_grammar::ast;
use ramus_runtime::value::Value;

use super::Checker;
use super::arguments::Bound;
use super::choices::Cases;
use crate::diagnostics::control;
use crate::hir::*;

fn is_cleanup(node: &Node) -> bool {
    node.decorators.iter().any(|decorator| matches!(decorator.kind, DecoratorKind::Finally))
}

impl<'a> Checker<'a> {
    pub(super) fn children(&mut self, children: &'a [ast::Node], node: &mut Node) {
        node.children = children.iter().map(|child| self.node(child)).collect();
        // With nothing to choose from there is nothing to watch.
        node.decorators.pop_if(|last| children.is_empty() && matches!(last.kind, DecoratorKind::Margin { .. }));
        let is_sequence = matches!(node.kind, NodeKind::Sequence { .. }) && children.len() > 1;
        let has_cleanup = is_sequence && node.children.last().is_some_and(is_cleanup);
        for (child, source) in node.children.iter().zip(children).take(children.len() - usize::from(has_cleanup)) {
            self.refuse_attachments_for_a_parent(child, Some(node));
            // One that is misspelt or is a weight has been reported.
            let is_whole = source.attachments.len() <= child.decorators.len() + child.services.len();
            if matches!(node.kind, NodeKind::UtilitySelector) && child.worth().is_none() && is_whole {
                self.report(control::no_score(child, node));
            }
        }
        let Some(cleanup) = node.children.pop_if(|_| has_cleanup) else { return };
        let worths = cleanup.decorators.iter().filter(|decorator| decorator.kind.worth().is_some());
        worths.for_each(|worth| self.report(control::misplaced_worth(worth, Some(node))));
        let steps = Node {
            kind: std::mem::replace(&mut node.kind, NodeKind::Finally),
            head: node.head,
            span: node.children[0].span.to(node.children[node.children.len() - 1].span),
            children: std::mem::take(&mut node.children),
            origin: Origin::Steps,
            ..Node::default()
        };
        node.children = vec![steps, cleanup];
    }

    /// Reports a `@score` or a `@weight` that the parent does not take, and a `@finally`.
    pub(super) fn refuse_attachments_for_a_parent(&mut self, child: &Node, parent: Option<&Node>) {
        let parent = parent.filter(|parent| !parent.kind.is_call());
        for decorator in &child.decorators {
            match (&decorator.kind, parent.map(|parent| &parent.kind)) {
                (_, Some(NodeKind::Error))
                | (DecoratorKind::Score(_), Some(NodeKind::UtilitySelector))
                | (DecoratorKind::Weight(_), Some(NodeKind::RandomSelector | NodeKind::RandomSequence)) => {}
                (DecoratorKind::Score(_) | DecoratorKind::Weight(_), _) => {
                    self.report(control::misplaced_worth(decorator, parent))
                }
                (DecoratorKind::Finally, _) => {
                    let is_sequence = |parent: &&Node| {
                        matches!(parent.kind, NodeKind::Sequence { .. }) && parent.origin == Origin::Written
                    };
                    let siblings = parent.filter(is_sequence).map(|parent| parent.children.len() - 1);
                    self.report(control::misplaced_cleanup(decorator.head.span, siblings));
                }
                _ => {}
            }
        }
    }

    /// The observer that a `utility_selector` is, if it has a margin.
    pub(super) fn margin(&mut self, bound: &Bound<'a>, head: Head) -> Option<Decorator> {
        let poll = self.given(bound, "poll");
        let Some(value) = self.given(bound, "margin") else {
            return bound
                .get("poll")
                .filter(|_| bound.sound)
                .and_then(|poll| self.refuse(control::poll_without_margin(poll.span)));
        };
        match self.constant(&value, "`margin`")? {
            Value::Float(margin) if margin >= 0.0 => Some(Decorator {
                kind: DecoratorKind::Margin { margin, poll },
                head,
                abort: Abort::Myself,
                abort_span: head.span,
            }),
            _ => self.refuse(control::bad_margin(value.span)),
        }
    }

    /// Gives the selector of a `match` a sequence for each arm, under a `@when` that the arm fits.
    pub(super) fn arms(&mut self, choice: &'a ast::Match<ast::Node>, node: &mut Node) {
        let Cases { subject, arms, .. } = self.cases(choice);
        node.origin = Origin::Match;
        node.head = Head { args: subject.span, subject: subject.span, span: choice.head, ..node.head };
        for (position, arm) in choice.arms.iter().enumerate() {
            // The last arm fits if no other does.
            let (cases, fits) =
                arms.get(position).map_or_else(|| (arms.concat(), false), |cases| (cases.clone(), true));
            let [yes, no] = [fits, !fits].map(|truth| Expr::of(Value::Bool(truth), Ty::BOOL, arm.head));
            let (kind, args) = (ExprKind::Match([cases].into()), vec![subject.clone(), yes, no]);
            let condition = Expr { kind, args, ty: Ty::BOOL, span: arm.head };
            let head = Head { name: arm.head, args: arm.head.after(), subject: arm.head, span: arm.head };
            let kind = DecoratorKind::When { condition, on_value: None, poll: None };
            let sequence = Node {
                kind: NodeKind::Sequence { scoped: None, resume: false },
                head,
                decorators: vec![Decorator { kind, head, abort: Abort::Both, abort_span: arm.head }],
                children: vec![self.node(&arm.body)],
                origin: Origin::Arm,
                span: arm.span,
                ..Node::default()
            };
            self.refuse_attachments_for_a_parent(&sequence.children[0], Some(&sequence));
            node.children.push(sequence);
        }
    }
}
