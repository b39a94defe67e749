//! Semantic tokens. They cover keywords, literals and comments too, for editors that have no grammar of their own.

use std::collections::HashMap;

use gen_lsp_types::{Position, SemanticToken, SemanticTokens};
use ramus_compiler::builtins::{Accepts, Builtin, Kind};
use ramus_compiler::hir::{Access, CallableKind, LocalKind, Program, Symbol};
use ramus_grammar::{Span, Tok};
use serde_json::{Value, json};

use super::script::{MAIN, Script};
use super::words;

const TYPES: [&str; 16] = [
    "keyword",
    "comment",
    "string",
    "number",
    "type",
    "struct",
    "enum",
    "enumMember",
    "class",
    "method",
    "function",
    "decorator",
    "event",
    "property",
    "parameter",
    "variable",
];
const DECLARATION: u32 = 1;
const READONLY: u32 = 2;
const MODIFICATION: u32 = 4;
const BUILT_IN: u32 = 8;

pub fn legend() -> Value {
    json!({ "tokenTypes": TYPES, "tokenModifiers": ["declaration", "readonly", "modification", "defaultLibrary"] })
}

fn of_symbol(program: &Program, symbol: Symbol) -> (&'static str, u32) {
    match symbol {
        Symbol::Enum(_) => ("enum", 0),
        Symbol::Variant(..) => ("enumMember", 0),
        Symbol::Message(_) => ("event", 0),
        Symbol::Const(_) => ("variable", READONLY),
        Symbol::Board(_) | Symbol::Struct(_) => ("struct", 0),
        Symbol::Key(id) if program[id].derived.is_some() => ("property", READONLY),
        Symbol::Key(id) if program[id].board.is_some() => ("property", 0),
        Symbol::Key(_) => ("variable", 0),
        Symbol::Local(id) => match program[id].kind {
            LocalKind::Param | LocalKind::Out | LocalKind::Node => ("parameter", 0),
            LocalKind::Var | LocalKind::Let | LocalKind::TreeVar => ("variable", 0),
            LocalKind::Element | LocalKind::Agent => ("variable", READONLY),
            LocalKind::Field => ("property", 0),
        },
        Symbol::Callable(id) => match program[id].kind {
            CallableKind::Task | CallableKind::Service => ("method", 0),
            CallableKind::Function => ("function", 0),
        },
        Symbol::Tree(_) => ("class", 0),
        Symbol::Builtin(builtin) => match builtin.info().kind {
            Kind::Composite => ("keyword", 0),
            Kind::Task => ("method", BUILT_IN),
            Kind::Attachment | Kind::TreeOption => ("decorator", 0),
            Kind::Function | Kind::Driver => ("function", BUILT_IN),
        },
    }
}

/// A token that refers to no declaration, between its neighbours.
fn of_token([previous, kind, next]: [Tok; 3], text: &str) -> Option<&'static str> {
    let params = || Builtin::ALL.iter().flat_map(|builtin| builtin.info().params);
    let is_mode = || params().any(|param| matches!(param.accepts, Accepts::Mode(modes) if modes.contains(&text)));
    Some(match kind {
        Tok::String => "string",
        Tok::Number => "number",
        Tok::At => "decorator",
        _ if !super::cursor::is_word(kind) => return None,
        _ if next == Tok::Colon => "parameter",
        Tok::Agent | Tok::Setup | Tok::Vary if !next.is_name() => return None,
        Tok::Verify if next != Tok::String => return None,
        Tok::Always | Tok::Whenever | Tok::Within if previous == Tok::Dot => "property",
        Tok::Name if previous == Tok::On => "keyword",
        Tok::Name if previous == Tok::Dot && next == Tok::OpenParen => "method",
        Tok::Name if previous == Tok::Dot => "property",
        Tok::Name if matches!(text, "dt" | "aborting") => "variable",
        Tok::Name if words::meaning(&[words::TYPES, words::NODE], text).is_some() => "type",
        Tok::Name => return is_mode().then_some("enumMember"),
        _ => "keyword",
    })
}

pub fn tokens(script: &Script) -> SemanticTokens {
    let syntax = &script.main().syntax;
    let references = script.program.references.iter().filter(|reference| reference.span.file == MAIN);
    let references: HashMap<Span, _> = references.map(|reference| (reference.span, reference)).collect();
    let mut marks: Vec<_> = syntax.comments.iter().map(|&comment| (comment, ("comment", 0))).collect();
    for (index, token) in syntax.tokens.iter().enumerate() {
        let kinds = [index.wrapping_sub(1), index, index + 1]
            .map(|at| syntax.tokens.get(at).map_or(Tok::Unknown, |token| token.kind));
        let colour = references.get(&token.span).map(|reference| {
            let (kind, modifiers) = of_symbol(&script.program, reference.symbol);
            let is = |access, modifier| if reference.access == access { modifier } else { 0 };
            (kind, modifiers | is(Access::Declare, DECLARATION) | is(Access::Write, MODIFICATION))
        });
        let colour = colour.or_else(|| Some((of_token(kinds, script.files.text(token.span))?, 0)));
        marks.extend(colour.map(|colour| (token.span, colour)));
    }
    marks.sort();
    let (mut data, mut last) = (Vec::new(), Position::default());
    for (span, (kind, modifiers)) in marks {
        // Few editors take a token that spans lines.
        let mut start = span.start;
        for line in script.files.text(span).split(['\r', '\n']) {
            let at = script.range(Span::new(MAIN, start, start)).start;
            start += line.len() as u32 + 1;
            if !line.is_empty() {
                data.push(SemanticToken {
                    delta_line: at.line - last.line,
                    delta_start: at.character - if at.line == last.line { last.character } else { 0 },
                    length: line.encode_utf16().count() as u32,
                    token_type: TYPES.iter().position(|known| *known == kind).unwrap_or(0) as u32,
                    token_modifiers_bitset: modifiers,
                });
                last = at;
            }
        }
    }
    SemanticTokens { result_id: None, data }
}
