//! What a decorator can abort, and when.

use std::collections::BTreeSet;

use ramus_compiler::hir::{Abort, Decorator, DecoratorKind, Node, NodeKind, Origin, Shape};
use ramus_compiler::plan::tree::{self, NodeId, Tree};
use ramus_grammar::{Span, Tok};
use ramus_runtime::abi::status;

use super::describe;
use super::markdown::{self, code};
use super::script::{MAIN, Script, touches};

pub struct Reach<'a> {
    script: &'a Script,
    pub decorator: &'a Decorator,
    pub own: &'a Node,
    /// The branches that it can take over from, wherever its tree is called.
    later: Vec<&'a Node>,
    /// The `uninterruptible`s and the cleanups in the branches that it can abort.
    holds: Vec<&'a Node>,
    cleanups: Vec<&'a Node>,
    /// The keys that its condition reads, through the arguments of its tree too.
    keys: Vec<&'a str>,
    polled: bool,
}

impl<'a> Reach<'a> {
    /// Of the decorator whose name, abort mode, `from` or `margin` is under the cursor.
    pub fn at(script: &'a Script, offset: u32) -> Option<Self> {
        let own = script.branch_around(Span::new(MAIN, offset, offset)).filter(|own| own.origin != Origin::Arm)?;
        let tokens = &script.main().syntax.tokens;
        let option = match tokens[tokens.partition_point(|token| token.span.end < offset)..] {
            [_, word, colon, ..] | [word, colon, ..] if touches(word.span, offset) && colon.kind == Tok::Colon => {
                Some(word.span).filter(|&word| matches!(script.files.text(word), "margin" | "from"))
            }
            _ => None,
        };
        let is_meant = |decorator: &&Decorator| {
            let name = decorator.head.span.before().to(decorator.head.name);
            touches(name, offset)
                || mode(script, decorator).is_some_and(|mode| touches(mode, offset))
                || option.is_some_and(|word| decorator.head.args.contains(word) && script.symbol(word).is_none())
        };
        let decorator = own.decorators.iter().find(is_meant)?;
        let mut reach = Self {
            script,
            decorator,
            own,
            later: Vec::new(),
            holds: Vec::new(),
            cleanups: Vec::new(),
            keys: Vec::new(),
            polled: false,
        };
        script.program.roots().into_iter().for_each(|root| reach.usage(&Tree::expand(&script.program, root)));
        for nodes in [&mut reach.later, &mut reach.holds, &mut reach.cleanups] {
            nodes.sort_by_key(|node| node.span);
            nodes.dedup_by_key(|node| node.span);
        }
        reach.keys.sort_unstable();
        reach.keys.dedup();
        Some(reach)
    }

    fn usage(&mut self, tree: &Tree<'a>) {
        let is_ending = |&id: &NodeId| matches!(tree[id].source.kind, NodeKind::Uninterruptible(_) | NodeKind::Finally);
        let endings: Vec<NodeId> = tree.subtree(NodeId(0)).filter(is_ending).collect();
        for guard in tree.decorators.iter().filter(|guard| std::ptr::eq(guard.source, self.decorator)) {
            self.keys.extend(guard.uses.keys.iter().map(|&key| tree.program.name_of(tree.keys[key as usize])));
            self.polled |= guard.uses.polled;
            for (branch, parent) in outranked(tree, guard) {
                let later = tree[parent].children.iter().filter(|&&child| child > branch);
                self.later.extend(later.map(|&child| tree[child].source));
            }
            let is_reached = reaches(tree, guard);
            for node in endings.iter().filter(|&&id| is_reached(id)).map(|&id| tree[id].source) {
                match node.kind {
                    NodeKind::Finally => self.cleanups.extend(node.children.last()),
                    _ => self.holds.push(node),
                }
            }
        }
    }

    pub fn branches(&self) -> impl Iterator<Item = &'a Node> {
        let restarts = matches!(self.decorator.kind, DecoratorKind::On { restart: true, .. });
        (self.decorator.abort.own() || restarts).then_some(self.own).into_iter().chain(self.later.iter().copied())
    }

    /// Paragraphs of Markdown. `None` for a decorator that is no condition and no timer.
    pub fn explain(&self) -> Option<Vec<String>> {
        let (script, abort) = (self.script, self.decorator.abort);
        let (own, subject) =
            (describe::node(script, self.own), code(&script.files.one_line(self.decorator.head.subject)));
        let on_value = matches!(self.decorator.kind, DecoratorKind::When { on_value: Some(_), .. });
        let (mut text, trigger) = match &self.decorator.kind {
            DecoratorKind::TimeLimit(_) => {
                let text = format!(
                    "Aborts its own branch, {own}, once that has been active for {subject}. The branch then fails."
                );
                return Some([vec![text], self.endings()].concat());
            }
            DecoratorKind::Margin { margin, .. } => {
                let text = format!(
                    "Tries its children from the highest `@score` down, and goes on watching the scores. A child that \
                    scores more than {margin} above the running one aborts that and takes over."
                );
                return Some([vec![text], self.timing().into_iter().collect(), self.endings()].concat());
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
                let is_kept = self.decorator.head.args.contains(keep.span);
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
            text.push(format!("When it turns false, it aborts its own branch, which fails.{restart}"));
        }
        if abort.lower() && self.later.is_empty() {
            text.push(format!(
                "When {trigger}, it takes over from branches of lower priority, but none follows it here."
            ));
        } else if abort.lower() {
            let title = format!(
                "When {trigger}, it aborts whichever of these lower-priority branches is running, and takes over:"
            );
            text.push(self.list(&title, &self.later));
        }
        text.extend(self.timing());
        text.extend(self.endings());
        Some(text)
    }

    fn list(&self, title: &str, nodes: &[&Node]) -> String {
        let script = self.script;
        let place =
            |node: &&Node| format!("{}, {}", describe::node(script, node), describe::link(script, node.head.span));
        markdown::list(title, &nodes.iter().map(place).collect::<Vec<_>>())
    }

    fn endings(&self) -> Vec<String> {
        vec![
            self.list("It waits while one of these holds:", &self.holds),
            self.list(
                "These cleanups still run if their steps have started, and the abort waits for them:",
                &self.cleanups,
            ),
        ]
    }

    fn timing(&self) -> Option<String> {
        let (DecoratorKind::When { poll, .. } | DecoratorKind::Margin { poll, .. }) = &self.decorator.kind else {
            return None;
        };
        let keys = ramus_compiler::diagnostics::one_of(&self.keys);
        let changes = (!self.keys.is_empty()).then(|| format!("when {keys} changes"));
        let polls = self.polled.then(|| match poll {
            Some(poll) => format!("every {}", code(&self.script.files.one_line(poll.span))),
            None => "in every tick".into(),
        });
        let times: Vec<String> = changes.into_iter().chain(polls).collect();
        let reason = if self.polled { ", since it asks the game, the clock or chance" } else { "" };
        (!times.is_empty()).then(|| format!("It is evaluated again {}{reason}.", times.join(", and ")))
    }
}

/// The branches around an observer whose later siblings it can take over from, each with its parent. It goes on
/// watching after its parent is left, up to a scoped composite, one that chooses, or the top of its lane.
fn outranked(tree: &Tree, guard: &tree::Decorator) -> Vec<(NodeId, NodeId)> {
    let (mut found, mut branch) = (Vec::new(), guard.node);
    while let Some(parent) = tree.parent_in_lane(branch).filter(|_| guard.source.abort.lower()) {
        let kind = &tree[parent].source.kind;
        found.extend((!kind.chooses()).then_some((branch, parent)));
        if kind.chooses() || matches!(kind.shape(), Shape::Series { scoped: true, .. }) {
            break;
        }
        branch = parent;
    }
    found
}

/// Tells of a node whether an observer's abort reaches it. None reaches into a cleanup from outside.
fn reaches(tree: &Tree, guard: &tree::Decorator) -> impl Fn(NodeId) -> bool {
    let own = &tree[guard.node];
    let restarts = matches!(guard.source.kind, DecoratorKind::On { restart: true, .. });
    let first = if guard.source.abort.own() || restarts { guard.node.0 } else { own.last.0 + 1 };
    let last = outranked(tree, guard).last().map_or(own.last, |&(_, parent)| tree[parent].last);
    move |id| (first..=last.0).contains(&id.0) && tree[id].cleanups_around == own.cleanups_around
}

/// Where users see an observer. That of an arm is its `match`.
pub fn written(tree: &Tree, guard: &tree::Decorator) -> Span {
    let node = &tree[guard.node];
    let choice = node.parent.filter(|_| node.source.origin == Origin::Arm);
    choice.map_or(guard.source.head.span, |choice| tree[choice].source.head.span)
}

/// In Markdown, the observers that wait for the `uninterruptible` with this name. Nothing for any other word.
pub fn held_by(script: &Script, name: Span) -> Vec<String> {
    let is_holder = |node: &&Node| node.head.name == name && matches!(node.kind, NodeKind::Uninterruptible(_));
    let Some(holder) = script.branch_around(name).filter(is_holder) else { return Vec::new() };
    let mut waiting = BTreeSet::new();
    for root in script.program.roots() {
        let tree = Tree::expand(&script.program, root);
        let uses: Vec<NodeId> = tree.subtree(NodeId(0)).filter(|&id| std::ptr::eq(tree[id].source, holder)).collect();
        let guards = tree.observers().map(|guard| &tree[guard]);
        let guards = guards.filter(|guard| uses.iter().copied().any(reaches(&tree, guard)));
        waiting.extend(guards.map(|guard| written(&tree, guard)));
    }
    let line = |head| format!("{}, {}", code(&script.files.one_line(head)), describe::link(script, head));
    vec![match &waiting.into_iter().map(line).collect::<Vec<_>>()[..] {
        [] => "No observer outside it can abort it here.".into(),
        lines => markdown::list("These observers wait for it:", lines),
    }]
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
