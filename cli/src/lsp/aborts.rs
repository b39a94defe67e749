//! What an observer can abort, and when. The ranges are those of the plan, which `plan/tree/reach.rs` has.

use std::collections::BTreeSet;

use ramus_compiler::hir::{Abort, Decorator, DecoratorKind, Node, NodeKind, Origin, ResultChange};
use ramus_compiler::plan::tree::{DecoratorId, NodeId, Tree};
use ramus_grammar::{Span, Tok};
use ramus_runtime::abi::status;

use super::callers::{self, Places};
use super::describe;
use super::markdown::{self, code};
use super::script::{MAIN, Script, touches};
use super::workspace::Workspace;

/// Of a decorator, a margin or a `match`, wherever its tree is called.
pub struct Reach<'a> {
    script: &'a Script,
    /// `None` for a `match`, which has an observer for each arm.
    decorator: Option<&'a Decorator>,
    pub head: Span,
    own: &'a Node,
    /// The branches that it can take over from, or that it switches between.
    others: Places,
    /// The `uninterruptible`s and the cleanups in the branches that it can abort.
    holds: Places,
    cleanups: Places,
    /// The keys that its condition reads, through the arguments of its tree too.
    keys: BTreeSet<String>,
    polled: bool,
    /// The trees that its watch outlasts, and that wait for a caller to give them nodes.
    uncalled: BTreeSet<String>,
    doubt: Option<String>,
}

impl<'a> Reach<'a> {
    /// Of the one whose name, abort mode, `from` or `margin` is under the cursor.
    pub fn at(workspace: &Workspace, script: &'a Script, offset: u32) -> Option<Self> {
        let own = script.branch_around(Span::new(MAIN, offset, offset)).filter(|own| own.origin != Origin::Arm)?;
        let is_match = own.origin == Origin::Match && touches(own.head.name, offset);
        let decorator = if is_match { None } else { Some(decorator_at(script, own, offset)?) };
        let head = decorator.map_or(own.head.span, |decorator| decorator.head.span);
        let (others, holds, cleanups, keys, polled, uncalled, doubt) = Default::default();
        let mut reach = Self { script, decorator, head, own, others, holds, cleanups, keys, polled, uncalled, doubt };
        reach.doubt = callers::visit(workspace, script, head, |script, tree, head| {
            tree.observers().filter(|&id| written(tree, id) == head).for_each(|id| reach.add(script, tree, id))
        });
        Some(reach)
    }

    fn add(&mut self, script: &Script, tree: &Tree, id: DecoratorId) {
        let (guard, program) = (&tree[id], tree.program);
        self.keys.extend(guard.uses.keys.iter().map(|&key| program.name_of(tree.keys[key as usize]).into()));
        self.polled |= guard.uses.polled;
        let branches = match guard.source.kind {
            DecoratorKind::Margin { .. } => tree[guard.node].children.clone(),
            _ if tree[guard.node].source.origin == Origin::Arm => vec![guard.node],
            _ => tree.outranked_branches(id).collect(),
        };
        branches.into_iter().for_each(|branch| self.others.add_branch(script, tree[branch].source));
        let root = &program[tree.root];
        self.uncalled
            .extend((tree.watched_branch(id).is_none() && !root.nodes.is_empty()).then(|| root.decl.name.clone()));
        for node in tree.subtree(NodeId(0)) {
            let source = tree[node].source;
            match (&source.kind, source.children.last()) {
                (NodeKind::Uninterruptible(_), _) if tree.can_abort(id, node) => self.holds.add_branch(script, source),
                (NodeKind::Finally, Some(last)) if tree.can_abort(id, node) => self.cleanups.add_branch(script, last),
                _ => {}
            }
        }
    }

    /// Those in the main file.
    pub fn branches(&self) -> impl Iterator<Item = Span> {
        let is_whole = |decorator: &Decorator| decorator.aborts_own() && decorator.head.span != self.own.head.span;
        self.decorator.is_some_and(is_whole).then_some(self.own.span).into_iter().chain(self.others.spans(self.script))
    }

    /// What its branch gives when it is left.
    fn result(&self) -> &'static str {
        let mut changes = self.own.decorators.iter().map(|decorator| decorator.kind.result_change());
        let is_forced = changes.any(|change| change == Some(ResultChange::Force(status::SUCCESS)));
        if is_forced { "succeeds, for its `@force_success`" } else { "fails" }
    }

    /// Paragraphs of Markdown. `None` for a decorator that is no condition and no timer.
    pub fn explain(&self) -> Option<Vec<String>> {
        let script = self.script;
        let Some(decorator) = self.decorator else {
            let title = format!(
                "Runs the arm that fits {}. When another comes to fit, it aborts whichever of these is running:",
                code(&script.files.one_line(self.own.head.subject))
            );
            return Some(self.closing(vec![markdown::list(&title, &self.others.lines())]));
        };
        let abort = decorator.abort;
        let (own, subject) = (describe::node(script, self.own), code(&script.files.one_line(decorator.head.subject)));
        let on_value = matches!(decorator.kind, DecoratorKind::When { on_value: Some(_), .. });
        let (mut text, trigger) = match &decorator.kind {
            DecoratorKind::TimeLimit(_) => {
                let result = self.result();
                return Some(self.closing(vec![format!(
                    "Aborts its own branch, {own}, once that has been active for {subject}. The branch then {result}."
                )]));
            }
            DecoratorKind::Margin { margin, .. } => {
                let title = format!(
                    "Tries its children from the highest `@score` down, and goes on watching the scores. A child that \
                    scores more than {margin} above the running one takes over, and aborts whichever of these that is:"
                );
                return Some(self.closing(vec![markdown::list(&title, &self.others.lines())]));
            }
            DecoratorKind::Cooldown { from, .. } => {
                let since = match *from {
                    None => "was last left",
                    Some(status::SUCCESS) => "last succeeded. A failure or an abort does not start the time",
                    Some(_) => "last failed by itself. A success or an abort does not start the time",
                };
                (vec![format!("Blocks {own} for {subject} after it {since}.")], "the time is up")
            }
            DecoratorKind::Claim(_) => (
                vec![format!(
                    "Lets {own} start only if {subject} is above 0. It takes 1 from that key as the branch starts, \
                    and gives it back however the branch ends."
                )],
                "a token becomes free",
            ),
            DecoratorKind::On { pattern, test, keep, restart } => {
                let quote = |span| code(&script.files.one_line(span));
                let message = code(&script.program[pattern.message].decl.name);
                let test = test.as_ref().map(|test| format!(" with {} true", quote(test.span))).unwrap_or_default();
                let is_kept = decorator.head.args.contains(keep.span);
                let keep = if is_kept { format!("within {}", quote(keep.span)) } else { "in that tick".into() };
                let again = if *restart { "aborts it and starts it again" } else { "does not start it again" };
                let text = format!(
                    "Lets {own} start only after {message} has arrived{test}. If the branch cannot start {keep}, the \
                    message is dropped. One that arrives while the branch runs {again}."
                );
                (vec![text], "the message arrives")
            }
            DecoratorKind::When { .. } => (
                vec![format!("Lets {own} start only if {subject} is true.")],
                if on_value { "a key that it reads changes and it is true" } else { "it turns true" },
            ),
            DecoratorKind::Loop { .. }
            | DecoratorKind::Each { .. }
            | DecoratorKind::Score(_)
            | DecoratorKind::Weight(_)
            | DecoratorKind::Finally
            | DecoratorKind::ForceSuccess
            | DecoratorKind::ForceFailure
            | DecoratorKind::Invert => return None,
        };
        if abort == Abort::None {
            text.push("It aborts nothing: it is tested only when a search reaches the branch.".into());
            return Some(text);
        }
        if abort.own() {
            let restart = if on_value {
                " When a key that it reads changes and it stays true, it restarts the branch."
            } else {
                ""
            };
            text.push(format!("When it turns false, it aborts its own branch, which {}.{restart}", self.result()));
        }
        if abort.lower() && self.others.is_empty() {
            text.push(format!("When {trigger}, it takes over from branches of lower priority, but none follows it."));
        } else if abort.lower() {
            let title = format!(
                "When {trigger}, it aborts whichever of these lower-priority branches is running, and takes over:"
            );
            text.push(markdown::list(&title, &self.others.lines()));
        }
        text.extend(self.uncalled.iter().map(|tree| {
            format!("Nothing calls {} yet. In a caller, it can also abort the branches after the call.", code(tree))
        }));
        Some(self.closing(text))
    }

    /// Adds what is said of every observer.
    fn closing(&self, mut text: Vec<String>) -> Vec<String> {
        let cleanups = "These cleanups still run if their steps have started, and the abort waits for them:";
        text.extend(self.timing());
        text.push(markdown::short_list("It waits while one of these holds:", self.holds.lines()));
        text.push(markdown::short_list(cleanups, self.cleanups.lines()));
        text.extend(self.doubt.clone());
        text
    }

    fn timing(&self) -> Option<String> {
        let keys = ramus_compiler::diagnostics::one_of(&self.keys);
        let changes = (!self.keys.is_empty()).then(|| format!("when {keys} changes"));
        let polls = self.polled.then(|| match self.decorator.and_then(|decorator| decorator.kind.poll()) {
            Some(poll) => format!("every {}", code(&self.script.files.one_line(poll.span))),
            None => "in every tick".into(),
        });
        let times: Vec<String> = changes.into_iter().chain(polls).collect();
        let reason = if self.polled { ", since it asks the game, the clock or chance" } else { "" };
        (!times.is_empty()).then(|| format!("It is evaluated again {}{reason}.", times.join(", and ")))
    }
}

/// Where users see an observer. That of an arm is its `match`.
pub fn written(tree: &Tree, id: DecoratorId) -> Span {
    let node = &tree[tree[id].node];
    let choice = node.parent.filter(|_| node.source.origin == Origin::Arm);
    choice.map_or(tree[id].source.head.span, |choice| tree[choice].source.head.span)
}

/// In Markdown, the observers that matter to the `uninterruptible` or the call with this name.
pub fn of_node(workspace: &Workspace, script: &Script, name: Span) -> Vec<String> {
    match script.branch_around(name).filter(|node| node.head.name == name).map(|node| &node.kind) {
        Some(NodeKind::Uninterruptible(_)) => held_by(workspace, script, name),
        Some(NodeKind::Call(..)) => brought_by(workspace, script, name),
        _ => Vec::new(),
    }
}

/// Where the node with this name stands in an expanded tree.
fn uses(tree: &Tree, name: Span) -> Vec<NodeId> {
    tree.subtree(NodeId(0)).filter(|&id| tree[id].source.head.name == name).collect()
}

fn held_by(workspace: &Workspace, script: &Script, name: Span) -> Vec<String> {
    let mut waiting = Places::default();
    let doubt = callers::visit(workspace, script, name, |script, tree, name| {
        let uses = uses(tree, name);
        let observers = tree.observers().filter(|&id| uses.iter().any(|&holder| tree.can_abort(id, holder)));
        observers.for_each(|id| waiting.add_code(script, written(tree, id)));
    });
    let list = match waiting.is_empty() && doubt.is_none() {
        true => "No observer outside it can abort it.".into(),
        false => markdown::short_list("These observers wait for it:", waiting.lines()),
    };
    vec![list, doubt.unwrap_or_default()]
}

/// The observers inside a call that abort all of it, or what lies outside it.
fn brought_by(workspace: &Workspace, script: &Script, name: Span) -> Vec<String> {
    let [mut leaving, mut taking, mut later] = <[Places; 3]>::default();
    let doubt = callers::visit(workspace, script, name, |script, tree, name| {
        for call in uses(tree, name) {
            for (node, id) in
                tree.subtree(call).skip(1).flat_map(|node| tree.decorators_of(node).map(move |id| (node, id)))
            {
                let is_top = (call.0..node.0).all(|above| tree[NodeId(above)].source.kind.is_call());
                if is_top && tree[id].source.aborts_own() && tree.margin(node) != Some(id) {
                    leaving.add_code(script, written(tree, id));
                }
                for branch in tree.outranked_branches(id).filter(|&branch| branch > tree[call].last) {
                    taking.add_code(script, written(tree, id));
                    later.add_branch(script, tree[branch].source);
                }
            }
        }
    });
    vec![
        markdown::list("These observers inside it can abort the whole call:", &leaving.lines()),
        markdown::list("These observers inside it go on watching after the call:", &taking.lines()),
        markdown::list("They can abort these lower-priority branches, and take over:", &later.lines()),
        doubt.unwrap_or_default(),
    ]
}

fn decorator_at<'a>(script: &Script, node: &'a Node, offset: u32) -> Option<&'a Decorator> {
    let tokens = &script.main().syntax.tokens;
    let option = match tokens[tokens.partition_point(|token| token.span.end < offset)..] {
        [_, word, colon, ..] | [word, colon, ..] if touches(word.span, offset) && colon.kind == Tok::Colon => {
            Some(word.span).filter(|&word| matches!(script.files.text(word), "margin" | "from"))
        }
        _ => None,
    };
    node.decorators.iter().find(|decorator| {
        touches(decorator.head.span.before().to(decorator.head.name), offset)
            || mode(script, decorator).is_some_and(|mode| touches(mode, offset))
            || option.is_some_and(|word| decorator.head.args.contains(word) && script.symbol(word).is_none())
    })
}

/// `abort: both`, if a mode is written.
fn mode(script: &Script, decorator: &Decorator) -> Option<Span> {
    let (word, tokens) = (decorator.abort_span, &script.main().syntax.tokens);
    let before = &tokens[..tokens.partition_point(|token| token.span.start < word.start)];
    match before {
        _ if word == decorator.head.span => None,
        [.., name, colon] if colon.kind == Tok::Colon => Some(name.span.to(word)),
        _ => Some(word),
    }
}
