//! What a decorator can abort, and when.

use ramus_compiler::hir::{Abort, Decorator, DecoratorKind, Node, NodeKind};
use ramus_compiler::plan::tree::Tree;
use ramus_grammar::{Span, Tok};

use super::describe;
use super::markdown::{self, code};
use super::script::{MAIN, Script, touches};

pub struct Reach<'a> {
    script: &'a Script,
    pub decorator: &'a Decorator,
    pub own: &'a Node,
    /// The branches that it can take over from, wherever its tree is called.
    later: Vec<&'a Node>,
    /// The keys that its condition reads, through the arguments of its tree too.
    keys: Vec<&'a str>,
    polled: bool,
}

impl<'a> Reach<'a> {
    /// Of the decorator whose name or abort mode is under the cursor.
    pub fn at(script: &'a Script, offset: u32) -> Option<Self> {
        let own = script.branch_around(Span::new(MAIN, offset, offset))?;
        let is_meant = |decorator: &&Decorator| {
            let name = decorator.head.span.before().to(decorator.head.name);
            touches(name, offset) || mode(script, decorator).is_some_and(|mode| touches(mode, offset))
        };
        let decorator = own.decorators.iter().find(is_meant)?;
        let mut reach = Self { script, decorator, own, later: Vec::new(), keys: Vec::new(), polled: false };
        script.program.roots().into_iter().for_each(|root| reach.usage(&Tree::expand(&script.program, root)));
        reach.later.sort_by_key(|node| node.span);
        reach.later.dedup_by_key(|node| node.span);
        reach.keys.sort_unstable();
        reach.keys.dedup();
        Some(reach)
    }

    fn usage(&mut self, tree: &Tree<'a>) {
        for guard in tree.decorators.iter().filter(|guard| std::ptr::eq(guard.source, self.decorator)) {
            self.keys.extend(guard.uses.keys.iter().map(|&key| tree.program.name_of(tree.keys[key as usize])));
            self.polled |= guard.uses.polled;
            // It goes on watching after its parent is left, up to a scoped composite or the top of its lane.
            let mut branch = guard.node;
            while let Some(parent) = tree.parent_in_lane(branch).filter(|_| self.decorator.abort.lower()) {
                let later = tree[parent].children.iter().filter(|&&child| child > branch);
                self.later.extend(later.map(|&child| tree[child].source));
                if is_scoped(&tree[parent].source.kind) {
                    break;
                }
                branch = parent;
            }
        }
    }

    pub fn branches(&self) -> impl Iterator<Item = &'a Node> {
        self.decorator.abort.own().then_some(self.own).into_iter().chain(self.later.iter().copied())
    }

    /// Paragraphs of Markdown. `None` for a decorator that is no condition and no timer.
    pub fn explain(&self) -> Option<Vec<String>> {
        let (script, abort) = (self.script, self.decorator.abort);
        let (own, subject) =
            (describe::node(script, self.own), code(&script.files.one_line(self.decorator.head.subject)));
        let on_value = matches!(self.decorator.kind, DecoratorKind::When { on_value: Some(_), .. });
        let (mut text, trigger) = match &self.decorator.kind {
            DecoratorKind::TimeLimit(_) => {
                return Some(vec![format!(
                    "Aborts its own branch, {own}, once that has been active for {subject}. The branch then fails."
                )]);
            }
            DecoratorKind::Cooldown { .. } => {
                (vec![format!("Blocks {own} for {subject} after it was last left.")], "the time is up")
            }
            DecoratorKind::When { .. } => (
                vec![format!("Lets {own} start only if {subject} is true.")],
                if on_value { "a key that it reads changes and it is true" } else { "it turns true" },
            ),
            DecoratorKind::Loop { .. }
            | DecoratorKind::Each { .. }
            | DecoratorKind::On { .. }
            | DecoratorKind::Claim(_)
            | DecoratorKind::Score(_)
            | DecoratorKind::Weight(_)
            | DecoratorKind::Finally
            | DecoratorKind::Margin { .. }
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
            let place =
                |node: &&Node| format!("{}, {}", describe::node(script, node), describe::link(script, node.head.span));
            let title = format!(
                "When {trigger}, it aborts whichever of these lower-priority branches is running, and takes over:"
            );
            text.push(markdown::list(&title, &self.later.iter().map(place).collect::<Vec<_>>()));
        }
        text.extend(self.timing());
        Some(text)
    }

    fn timing(&self) -> Option<String> {
        let DecoratorKind::When { poll, .. } = &self.decorator.kind else { return None };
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

/// Whether the observers inside stop watching when it is left.
fn is_scoped(kind: &NodeKind) -> bool {
    match kind {
        NodeKind::Sequence { scoped, .. } | NodeKind::Selector { scoped } => *scoped == Some(true),
        NodeKind::SimpleParallel { .. } | NodeKind::Parallel { .. } | NodeKind::Race | NodeKind::Finally => true,
        NodeKind::RandomSequence | NodeKind::RandomSelector | NodeKind::UtilitySelector => true,
        NodeKind::Uninterruptible(_)
        | NodeKind::Passed(_)
        | NodeKind::Call(..)
        | NodeKind::Task(..)
        | NodeKind::Wait(_)
        | NodeKind::WaitFor(_)
        | NodeKind::Succeed
        | NodeKind::Fail
        | NodeKind::Idle
        | NodeKind::Check(_)
        | NodeKind::Do(_)
        | NodeKind::Error => false,
    }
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
