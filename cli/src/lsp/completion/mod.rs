//! Completion: what may be written at the cursor. The editor narrows it down to what has been typed.

mod arguments;
mod imports;
mod menu;
mod values;

use gen_lsp_types::{CompletionItem, CompletionItemKind as Item};
use ramus_compiler::builtins::{Builtin, Kind};
use ramus_compiler::hir::*;
use ramus_grammar::Tok;

use self::menu::Menu;
use super::cursor::{Cursor, Within};
use super::script::Script;
use super::workspace::Workspace;
use super::{describe, words};

pub fn complete(
    workspace: &Workspace,
    script: &Script,
    offset: u32,
    trigger: Option<&str>,
    snippets: bool,
) -> Vec<CompletionItem> {
    let cursor = Cursor::new(script, offset);
    let mut menu = Menu::new(&cursor, snippets);
    let begun = cursor.tokens[..cursor.tokens.partition_point(|token| token.span.start < offset)].last();
    let in_comment = script.main().syntax.comments.iter().any(|&comment| {
        let to_end_of_line = u32::from(script.files.text(comment).starts_with("//"));
        comment.start < offset && offset < comment.end + to_end_of_line
    });
    match begun.filter(|token| offset <= token.span.end) {
        _ if in_comment => {}
        Some(token) if token.kind == Tok::String => menu.string(workspace, token.span),
        Some(token) if token.kind == Tok::Number => {}
        _ if matches!(trigger, Some("/" | "\"")) => {}
        _ => menu.word(),
    }
    // A space opens the menu only where one of a few words must follow.
    menu.items.retain(|item| trigger != Some(" ") || item.kind == Some(Item::EnumMember));
    menu.items
}

impl Menu<'_> {
    fn word(&mut self) {
        let (cursor, program) = (self.cursor, self.program);
        let boards = BoardId::all(program).map(Symbol::Board);
        match (cursor.within(), cursor.before()) {
            (None, [_, Tok::At]) => self.calls(Builtin::of_kind(|kind| kind == Kind::TreeOption).map(Symbol::Builtin)),
            (Some(Within::Nodes(_) | Within::States), [_, Tok::At]) => self.attachments(),
            (_, [_, Tok::At | Tok::Let | Tok::Var]) | (Some(Within::Variants), _) => {}
            (Some(_), [_, Tok::For]) => {}
            (Some(_), [Tok::For, last]) => self.keywords(if last.is_name() { &["in"] } else { &[] }),
            (Some(Within::Statements | Within::Test), [_, Tok::Comma])
                if matches!(cursor.before(), [Tok::For, _, _]) => {}
            (Some(Within::Test), [_, Tok::Agent]) if !cursor.starts_line() => {}
            (Some(Within::Test), _) if matches!(cursor.before(), [Tok::Agent, name, Tok::Assign] if name.is_name()) => {
                self.calls(program.runnable().map(Symbol::Tree))
            }
            (_, [_, Tok::Dot]) => self.members(),
            (Some(Within::TypeArguments), [_, Tok::Lt]) => self.types(),
            (Some(Within::TypeArguments), _) => {
                self.symbols(ConstId::all(program).filter(|&id| program[id].ty == Ty::INT).map(Symbol::Const))
            }
            _ if cursor.follows_operator() => self.values(cursor.expected()),
            _ if cursor.is_case() => self.cases(),
            (Some(Within::Arguments), _) => self.argument(),
            (Some(Within::Group | Within::Arms(true)), _) => self.values(cursor.expected()),
            (Some(Within::Arms(false)), _) => {}
            (Some(Within::States), _) => self.nodes(),
            (None, [_, Tok::Uses]) => self.symbols(boards),
            (None, [_, Tok::Colon]) if cursor.in_declaration(Tok::Blackboard) => self.symbols(boards),
            (_, [_, Tok::Colon | Tok::Arrow]) => self.types(),
            (Some(Within::Nodes(parent)), _) => {
                self.nodes();
                self.keywords(if parent.is_none() { &["var"] } else { &[] });
            }
            (None, [_, Tok::For]) => self.symbols(program.runnable().map(Symbol::Tree)),
            (None, [_, Tok::Extern]) | (None | Some(Within::Test), [_, Tok::Mock]) => {
                self.keywords(&["task", "service", "fn"])
            }
            (_, [Tok::Mock, Tok::Task | Tok::Service | Tok::Fn]) => {
                let keyword = cursor.text(cursor.at - 1);
                let fits =
                    |&id: &CallableId| program[id].body.is_none() && describe::keyword(program[id].kind) == keyword;
                self.symbols(CallableId::all(program).filter(fits).map(Symbol::Callable));
            }
            (Some(Within::Test), _) if cursor.in_declaration(Tok::Verify) => self.claims(),
            (None, [_, last]) => match last {
                _ if cursor.starts_line() || last == Tok::CloseBrace => self.words(words::DECLARATIONS, Item::Keyword),
                _ if cursor.declaration == cursor.at.checked_sub(1) => {}
                Tok::String if cursor.in_test() => self.keywords(&["for"]),
                Tok::CloseParen if cursor.in_declaration(Tok::Setup) => self.keywords(&["for"]),
                _ if cursor.in_declaration(Tok::Tree) => self.keywords(&["uses"]),
                _ => {}
            },
            (Some(Within::Keys), [_, Tok::Extern]) | (Some(Within::Parameters), [_, Tok::Out]) => {}
            (Some(Within::Fields), _) => {}
            (Some(Within::Keys), [_, Tok::Shared]) => self.keywords(&["extern"]),
            (Some(Within::Keys), _) => {
                self.keywords(&["extern", "shared", "let"]);
                let own = cursor.declaration.and_then(|keyword| cursor.named_board(cursor.text(keyword + 1)));
                self.symbols(program.keys_of(own.and_then(|own| program[own].parent)).into_iter().map(Symbol::Key));
            }
            (Some(Within::Parameters), _)
                if [Tok::Fn, Tok::Message, Tok::Setup].into_iter().any(|word| cursor.in_declaration(word)) => {}
            (Some(Within::Parameters), _) => self.keywords(&["out"]),
            (Some(Within::Hooks(_)), [Tok::On, Tok::Message]) => self.messages(),
            (Some(Within::Hooks(CallableKind::Task)), [_, Tok::On]) => self.words(words::TASK_HOOKS, Item::Event),
            (Some(Within::Hooks(_)), [_, Tok::On]) => self.words(words::SERVICE_HOOKS, Item::Event),
            (Some(Within::Hooks(_)), _) => self.keywords(&["on", "var"]),
            _ => self.statements(),
        }
    }

    /// Directly in a `verify` block.
    fn claims(&mut self) {
        let (cursor, program) = (self.cursor, self.program);
        match cursor.before() {
            [_, Tok::Always | Tok::Whenever | Tok::Within | Tok::Expect] => self.values(cursor.expected()),
            _ if cursor.starts_line() || cursor.before() == [Tok::OpenBrace] => {
                self.words(words::CLAIMS, Item::Keyword);
                self.keywords(&["var", "mock"]);
            }
            [_, Tok::Vary] => {
                let is_extern = |&id: &CallableId| program[id].body.is_none();
                let keys = program.keys_of(cursor.subject().and_then(|tree| program[tree].board));
                self.symbols(keys.into_iter().map(Symbol::Key));
                self.symbols(CallableId::all(program).filter(is_extern).map(Symbol::Callable));
                self.symbols(MessageId::all(program).filter(|&id| program[id].payload.is_some()).map(Symbol::Message));
            }
            [Tok::Vary | Tok::Dot, _] => self.keywords(&["in"]),
            _ => self.keywords(&["expect", "within"]),
        }
    }

    fn types(&mut self) {
        self.symbols(EnumId::all(self.program).map(Symbol::Enum));
        self.symbols(self.cursor.script.structs().map(Symbol::Struct));
        self.words(words::TYPES, Item::Struct);
        if self.cursor.within() == Some(Within::Parameters) && self.cursor.in_declaration(Tok::Tree) {
            self.words(words::NODE, Item::Struct);
        }
    }

    fn nodes(&mut self) {
        let (program, owner) = (self.program, self.cursor.owner());
        let lineage: Vec<BoardId> = program.lineage(self.cursor.board()).collect();
        let given = if let Some(Symbol::Tree(id)) = owner { &program[id].nodes[..] } else { &[] };
        self.calls(given.iter().copied().map(Symbol::Local));
        let script = self.cursor.script;
        self.calls(self.cursor.callables().into_iter().filter(|&symbol| match symbol {
            _ if given.iter().any(|&id| program[id].decl.name == script.name(symbol)) => false,
            Symbol::Callable(id) => program[id].kind == CallableKind::Task,
            Symbol::Tree(id) => Some(symbol) != owner && program[id].board.is_none_or(|board| lineage.contains(&board)),
            Symbol::Builtin(builtin) => match builtin.info().kind {
                Kind::Composite | Kind::Task => true,
                Kind::Attachment | Kind::TreeOption | Kind::Function | Kind::Driver => false,
            },
            Symbol::Enum(_)
            | Symbol::Struct(_)
            | Symbol::Variant(..)
            | Symbol::Message(_)
            | Symbol::Const(_)
            | Symbol::Board(_)
            | Symbol::Key(_)
            | Symbol::Local(_) => false,
        }));
        self.keywords(&["do", "match"]);
        self.attachments();
    }

    fn statements(&mut self) {
        let (cursor, program) = (self.cursor, self.program);
        self.symbols(cursor.values().into_iter().filter(|&symbol| match symbol {
            Symbol::Local(id) => match program[id].kind {
                LocalKind::Out | LocalKind::Var | LocalKind::Let | LocalKind::TreeVar | LocalKind::Agent => true,
                LocalKind::Param | LocalKind::Node | LocalKind::Element | LocalKind::Field => false,
            },
            Symbol::Key(id) => program[id].derived.is_none(),
            Symbol::Enum(_)
            | Symbol::Struct(_)
            | Symbol::Variant(..)
            | Symbol::Message(_)
            | Symbol::Const(_)
            | Symbol::Board(_)
            | Symbol::Callable(_)
            | Symbol::Tree(_)
            | Symbol::Builtin(_) => false,
        }));
        let has_an_effect =
            |&symbol: &Symbol| matches!(symbol, Symbol::Callable(_)) || cursor.type_of(symbol) == Ty::Nothing;
        self.calls(cursor.functions().into_iter().filter(has_an_effect));
        self.keywords(&["let", "if", "for", "match"]);
        self.keywords(if cursor.before() == [Tok::CloseBrace] { &["else"] } else { &[] });
        self.keywords(match cursor.within() {
            Some(Within::Test) => &["expect", "var", "mock", "agent"],
            _ if cursor.in_declaration(Tok::Setup) => &["expect", "return"],
            _ if cursor.in_declaration(Tok::Test) && cursor.owner().is_none() => &["expect"],
            _ => &["return"],
        });
    }
}
