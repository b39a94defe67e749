//! Hovers: what a name is, who writes and observes a key, and what a decorator does where it stands.

use std::rc::Rc;

use gen_lsp_types::Hover;
use ramus_compiler::Facts;
use ramus_compiler::hir::{CallableKind, Decorator, KeyId, Local, LocalKind, Place, Symbol};
use ramus_compiler::plan::tree::Tree;
use ramus_grammar::{Span, Tok};

use super::aborts::{self, Reach};
use super::callers::{self, Places};
use super::cursor::{Cursor, Within, is_word};
use super::declaration::declaration;
use super::markdown::{self, code};
use super::script::{Script, touches};
use super::signature::{Signature, Wants};
use super::workspace::Workspace;
use super::{describe, words};

pub fn hover(workspace: &Workspace, script: &Rc<Script>, offset: u32) -> Option<Hover> {
    let tokens = &script.main().syntax.tokens;
    let mut near = tokens[tokens.partition_point(|token| token.span.end < offset)..].iter().take(2);
    let is_named = |kind| is_word(kind) || kind == Tok::At;
    let span = near.rfind(|token| is_named(token.kind) && touches(token.span, offset))?.span;
    let explained = Reach::at(workspace, script, offset).and_then(|reach| Some((reach.head, reach.explain()?)));
    let cursor = Cursor::new(script, span.start);
    let paragraphs = match (explained, cursor.meaning()) {
        (Some((head, text)), _) => [vec![markdown::block(&script.files.one_line(head))], text].concat(),
        (_, Some(symbol)) => [of_symbol(workspace, script, symbol), aborts::of_node(workspace, script, span)].concat(),
        _ => of_word(&cursor)?,
    };
    Some(Hover { contents: markdown::page(paragraphs).into(), range: Some(script.range(span)) })
}

fn of_symbol(workspace: &Workspace, script: &Rc<Script>, symbol: Symbol) -> Vec<String> {
    let mut paragraphs = vec![markdown::block(&declaration(script, symbol)), describe::doc(script, symbol)];
    let program = &script.program;
    match symbol {
        Symbol::Key(id) if let Some(board) = program[id].board.filter(|_| program[id].derived.is_some()) => {
            let board = code(&program[board].decl.name);
            paragraphs.push(format!("A derived key of {board}. An observer of it watches the keys that it reads."));
        }
        Symbol::Local(id) if let Some(owner) = program.structs.iter().find(|owner| owner.fields.contains(&id)) => {
            let what = if owner.message.is_some() { "A parameter of the message" } else { "A field of" };
            paragraphs.push(format!("{what} {}.", code(&owner.decl.name)));
        }
        Symbol::Key(id) if let Some(board) = program[id].board => {
            let shared = if program[id].shared { " All agents of a crowd share its value." } else { "" };
            paragraphs.push(format!("A key of {}.{shared}", code(&program[board].decl.name)));
            paragraphs.extend(traffic(workspace, script, id));
        }
        Symbol::Local(id) if let Local { kind: LocalKind::Agent, default: Some(entity), .. } = &program[id] => {
            paragraphs.extend(entity.constant().map(|entity| format!("As a value it is {}.", code(&entity.spelt()))));
        }
        Symbol::Board(id) => {
            let key = |&key: &KeyId| code(&declaration(script, Symbol::Key(key)));
            paragraphs.push(markdown::short_list("Keys:", script.keys(Some(id)).iter().map(key).collect()));
        }
        Symbol::Key(_)
        | Symbol::Enum(_)
        | Symbol::Struct(_)
        | Symbol::Variant(..)
        | Symbol::Message(_)
        | Symbol::Const(_)
        | Symbol::Local(_)
        | Symbol::Callable(_)
        | Symbol::Tree(_)
        | Symbol::Builtin(_) => {}
    }
    paragraphs
}

/// Who writes a key and who observes it, in all programs that have it.
fn traffic(workspace: &Workspace, script: &Rc<Script>, id: KeyId) -> [String; 3] {
    let (mut writers, mut observers, mut doubt) = (Places::default(), Places::default(), None);
    // An importer may read the key through a derived one, and so without naming it.
    for (script, symbol) in workspace.sharing(script, Symbol::Key(id), "") {
        let Symbol::Key(id) = symbol else { continue };
        let add = |places: &mut Places, span: Span| {
            let tree = script.tree_around(span).map_or("", |tree| &script.program[tree].decl.name);
            places.add(&script, span, &format!("{} in {}", code(&script.files.one_line(span)), code(tree)));
        };
        // A condition with an error has lost what it reads.
        let mentions = script.references(symbol);
        let names_it = |guard: &Decorator| {
            guard.condition().is_some() && mentions.iter().any(|mention| guard.head.args.contains(mention.span))
        };
        for root in script.program.uncalled() {
            let Facts { tree, writes, .. } = Facts::new(Tree::expand(&script.program, root), &script.files);
            let Some(key) = tree.key(Place::Key(id), Default::default()) else { continue };
            for write in writes.iter().filter(|write| write.key == key) {
                let node = tree[write.node].source;
                let service = node.services.iter().find(|service| service.head.span.contains(write.span));
                add(&mut writers, service.map_or(node.head.name, |service| service.head.name));
            }
            for guard in tree.observers() {
                if tree[guard].uses.keys.contains(&key) || names_it(tree[guard].source) {
                    add(&mut observers, aborts::written(&tree, guard));
                }
            }
        }
        doubt = doubt.or_else(|| callers::doubt(&script));
    }
    let game = script.program[id].external.then(|| "the game".to_owned());
    let list = |title, lines: Vec<String>, none: &str| match lines.is_empty() && doubt.is_none() {
        true => none.into(),
        false => markdown::short_list(title, lines),
    };
    [
        list("Written by:", game.into_iter().chain(writers.lines()).collect(), "No tree writes it."),
        list("Observed by:", observers.lines(), "Nothing observes it, so a change aborts nothing."),
        doubt.unwrap_or_default(),
    ]
}

/// A word that no declaration gives its meaning: a keyword, a type, a hook, or a parameter or mode of a built-in.
fn of_word(cursor: &Cursor) -> Option<Vec<String>> {
    let word = cursor.text(cursor.at);
    if let Some(call) = cursor.call()
        && let Some(param) = call.active.map(|index| &call.signature.params[index])
        && (call.is_named && call.start == cursor.at || matches!(param.wants, Wants::Mode(_)))
    {
        return Some(vec![markdown::block(&param.text), call.signature.doc]);
    }
    if cursor.before() == [Tok::Dot] {
        let owner = cursor.type_before(cursor.at - 1).filter(|&ty| cursor.script.program.list(ty).is_some())?;
        return Some(match Signature::of_method(cursor.script, owner, word) {
            Some(method) => vec![markdown::block(&method.label()), method.doc],
            None => vec![markdown::block("len: int"), words::meaning(&[words::LIST_FIELDS], word)?.into()],
        });
    }
    let tables: &[_] = match (cursor.within(), cursor.before()) {
        (Some(Within::Hooks(CallableKind::Task)), [Tok::On]) => &[words::TASK_HOOKS],
        (_, [Tok::On]) => &[words::SERVICE_HOOKS],
        _ => &[words::DECLARATIONS, words::TYPES, words::NODE, words::CLAIMS, words::OTHERS],
    };
    Some(vec![markdown::block(word), words::meaning(tables, word)?.into()])
}
