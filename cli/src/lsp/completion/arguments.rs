//! Completion between the parentheses of a call: the names of parameters, and what each accepts.

use gen_lsp_types::CompletionItemKind as Item;
use ramus_compiler::builtins::{Builtin, Kind};
use ramus_compiler::hir::*;
use ramus_grammar::{Span, Tok};

use super::menu::Menu;
use crate::lsp::cursor::Within;
use crate::lsp::placement::{self, Placement};
use crate::lsp::signature::{NAMELESS, Wants};
use crate::lsp::words;
use crate::lsp::workspace::Workspace;

/// What an arm of a `match` is to its node.
const ARM: &str = "sequence";

impl Menu<'_> {
    /// Those that a node may have under the parent at the cursor.
    pub(super) fn attachments(&mut self) {
        let (cursor, parents) = (self.cursor, self.parents());
        let parent = match cursor.within() {
            Some(Within::Nodes(Some(name))) => Builtin::callable(cursor.text(name)),
            _ => None,
        };
        let fits = |builtin: &Builtin| match builtin {
            Builtin::Score => parent == Some(Builtin::UtilitySelector),
            Builtin::Weight => matches!(parent, Some(Builtin::RandomSelector | Builtin::RandomSequence)),
            Builtin::Finally => parent == Some(Builtin::Sequence),
            Builtin::On => parents.iter().all(|parent| allows(parent, Abort::LowerPriority.word())),
            _ => true,
        };
        self.calls(Builtin::of_kind(|kind| kind == Kind::Attachment).filter(fits).map(Symbol::Builtin));
    }

    pub(super) fn argument(&mut self) {
        let cursor = self.cursor;
        let Some(call) = cursor.call() else {
            return if cursor.before() == [Tok::Out] { self.keys(&[Ty::Error]) } else { self.values(Ty::Error) };
        };
        let at_start = call.start == cursor.at;
        let active = call.active.map(|index| &call.signature.params[index]);
        match (active.map(|param| (param.name, param.wants)), cursor.before()) {
            (Some((_, Wants::Out(ty))), [Tok::Out]) => self.keys(&[ty]),
            (Some((_, Wants::Receiver(ty))), [Tok::Out]) => self.keys(&[ty, ty.optional()]),
            (_, [last]) if !at_start && last != Tok::Colon => {}
            // A mode without its name is legal, but hard to read.
            (Some((_, Wants::Mode(_))), _) if at_start => {}
            (Some((name, wants)), _) if !(at_start && call.is_named) => self.accepted(name, wants),
            _ => {}
        }
        let params = call.signature.params.iter().enumerate();
        let params = params.filter(|(_, param)| param.name != NAMELESS && param.wants != Wants::Each);
        let names_element = active.is_some_and(|param| param.wants == Wants::Each);
        for (_, param) in params.filter(|(index, _)| at_start && !names_element && !call.given.contains(index)) {
            let label = format!("{}:", param.name);
            let insert = if call.is_named { param.name.into() } else { format!("{label} ") };
            let item = self.add(&label, &insert, Item::Property, &param.doc);
            (item.detail, item.filter_text) = (Some(param.text.clone()), Some(param.name.into()));
        }
    }

    fn accepted(&mut self, name: &str, wants: Wants) {
        let (cursor, program) = (self.cursor, self.program);
        let callables = cursor.callables().into_iter();
        let is = |symbol, kind| matches!(symbol, Symbol::Callable(id) if program[id].kind == kind);
        match wants {
            Wants::Value(ty) => self.values(ty),
            Wants::Out(ty) => self.keys(&[ty]),
            Wants::Receiver(ty) => self.keys(&[ty, ty.optional()]),
            Wants::Tokens => self.symbols(cursor.values().into_iter().filter(
                |&symbol| matches!(symbol, Symbol::Key(id) if program[id].shared && program[id].ty == Ty::INT),
            )),
            Wants::Each => {}
            Wants::Message => self.messages(),
            Wants::Service => self.calls(callables.filter(|&symbol| is(symbol, CallableKind::Service))),
            Wants::Node { trees } => self.symbols(callables.filter(|&symbol| match symbol {
                Symbol::Tree(_) => trees,
                Symbol::Builtin(builtin) => builtin.info().kind == Kind::Task,
                _ => is(symbol, CallableKind::Task),
            })),
            Wants::Mode(modes) => {
                let parents = if name == "abort" { self.parents() } else { Vec::new() };
                for mode in modes.iter().filter(|mode| parents.iter().all(|parent| allows(parent, mode))) {
                    let meaning =
                        words::meaning(&[if name == "abort" { words::ABORT_MODES } else { words::OTHERS }], mode)
                            .unwrap_or_default();
                    self.add(mode, mode, Item::EnumMember, meaning);
                }
                let is_receiver = |&symbol: &Symbol| name == "to" && cursor.type_of(symbol).inner() == Ty::ENTITY;
                self.symbols(cursor.values().into_iter().filter(is_receiver));
            }
        }
    }

    /// What an `out` parameter of one of these types can stand for.
    fn keys(&mut self, types: &[Ty]) {
        let (cursor, program) = (self.cursor, self.program);
        for symbol in cursor.values() {
            let is_key = matches!(symbol, Symbol::Key(id) if program[id].derived.is_none())
                || matches!(symbol, Symbol::Local(id) if matches!(program[id].kind, LocalKind::Out | LocalKind::TreeVar));
            if is_key && types.iter().any(|&ty| ty == Ty::Error || ty == cursor.type_of(symbol)) {
                let name = cursor.script.name(symbol);
                let label = if cursor.before() == [Tok::Out] { name.into() } else { format!("out {name}") };
                self.symbol(symbol, &label, &label);
            }
        }
    }

    /// The name of the composite around the cursor. For a top node, of those around the calls that come down to it.
    fn parents(&self) -> Vec<String> {
        let (cursor, program) = (self.cursor, self.program);
        let nodes = cursor.frames.iter().rev().find(|frame| matches!(frame.within, Within::Nodes(_) | Within::States));
        match nodes.map(|frame| frame.within) {
            Some(Within::Nodes(Some(name))) => return vec![cursor.text(name).into()],
            Some(Within::States) => return vec![ARM.into()],
            _ => {}
        }
        let (owner, mut parents) = (cursor.owner(), Vec::new());
        let calls_it = |node: &Node| matches!(node.kind, NodeKind::Call(id, _) if Some(Symbol::Tree(id)) == owner);
        for tree in &program.trees {
            tree.top.walk(&mut |parent| {
                if parent.children.iter().flat_map(|child| program.through_calls(child)).any(calls_it) {
                    let name =
                        if parent.origin == Origin::Arm { ARM } else { cursor.script.files.text(parent.head.name) };
                    parents.push(name.into());
                }
            });
        }
        parents
    }

    /// Inside a string: the path of an import, or a label in a test.
    pub(super) fn string(&mut self, workspace: &Workspace, string: Span) {
        let (cursor, program) = (self.cursor, self.program);
        let so_far = Span { end: cursor.word.end, ..string };
        let Some(typed) = cursor.script.files.text(so_far).strip_prefix('"').filter(|typed| !typed.contains('"'))
        else {
            return;
        };
        self.typed = Span { start: string.start + 1, ..so_far };
        let previous = cursor.tokens.partition_point(|token| token.span.start < string.start).wrapping_sub(1);
        if cursor.kind(previous) == Tok::Import {
            return self.paths(workspace, typed);
        }
        let wanted = cursor.call().and_then(|call| Some(call.signature.params[call.active?].wants));
        let wanted = matches!(wanted, Some(Wants::Node { .. }));
        let mut labels = std::collections::BTreeSet::new();
        let agent = cursor.frames.last().and_then(|frame| cursor.agent_before(frame.open.wrapping_sub(2)));
        for tree in agent.or(cursor.subject()).filter(|_| wanted).into_iter().flat_map(|tree| program.reachable(tree)) {
            program[tree].top.walk(&mut |node| labels.extend(node.label.as_deref()));
        }
        labels.into_iter().for_each(|label| self.quoted(label, Item::Text));
    }
}

/// Whether a child of this composite may have this abort mode.
fn allows(parent: &str, mode: &str) -> bool {
    // An unknown name may become any composite.
    let Some(Placement::Composite(modes)) = Builtin::callable(parent).map(placement::of) else { return true };
    modes.iter().any(|allowed| allowed.word() == mode)
}
