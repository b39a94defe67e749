//! The items of a completion, which the editor is asked to keep in the order in which they were added.

use gen_lsp_types::{CompletionItem, CompletionItemKind as Item, InsertTextFormat, TextEdit};
use ramus_compiler::builtins::Kind;
use ramus_compiler::hir::{CallableKind, LocalKind, Program, Symbol};
use ramus_grammar::{Span, Tok};

use crate::lsp::cursor::Cursor;
use crate::lsp::declaration::declaration;
use crate::lsp::signature::Signature;
use crate::lsp::words::{self, Words};
use crate::lsp::{describe, markdown};

pub struct Menu<'a> {
    pub cursor: &'a Cursor<'a>,
    pub program: &'a Program,
    /// The text that an item replaces.
    pub typed: Span,
    pub items: Vec<CompletionItem>,
    snippets: bool,
}

impl<'a> Menu<'a> {
    pub fn new(cursor: &'a Cursor<'a>, snippets: bool) -> Self {
        Self { cursor, program: &cursor.script.program, typed: cursor.word, items: Vec::new(), snippets }
    }

    /// `doc` is Markdown.
    pub fn add(&mut self, label: &str, insert: &str, kind: Item, doc: &str) -> &mut CompletionItem {
        let sort_text = Some(format!("{:05}", self.items.len()));
        self.items.push_mut(CompletionItem {
            label: label.into(),
            kind: Some(kind),
            documentation: (!doc.is_empty()).then(|| markdown::page([doc.into()]).into()),
            sort_text,
            text_edit: Some(TextEdit::new(self.cursor.script.range(self.typed), insert.into()).into()),
            ..CompletionItem::default()
        })
    }

    /// Adds text that is to stand between quotes.
    pub fn quoted(&mut self, text: &str, kind: Item) {
        let escape = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            _ if c.is_control() => c.escape_unicode().to_string(),
            _ => c.into(),
        };
        let text: String = text.chars().map(escape).collect();
        self.add(&text, &text, kind, "");
    }

    pub fn words(&mut self, words: Words, kind: Item) {
        words.iter().for_each(|(word, meaning)| _ = self.add(word, word, kind, meaning));
    }

    pub fn keywords(&mut self, keywords: &[&str]) {
        for word in keywords {
            let meaning = words::meaning(&[words::OTHERS, words::DECLARATIONS], word);
            self.add(word, word, Item::Keyword, meaning.unwrap_or_default());
        }
    }

    /// Inserts the bare names.
    pub fn symbols(&mut self, symbols: impl IntoIterator<Item = Symbol>) {
        for symbol in symbols {
            let name = self.cursor.script.name(symbol);
            self.symbol(symbol, name, name);
        }
    }

    /// Inserts the names with their brackets, if the editor can put the cursor between them.
    pub fn calls(&mut self, symbols: impl IntoIterator<Item = Symbol>) {
        let cursor = self.cursor;
        let next = cursor.kind(cursor.at + usize::from(!cursor.word.range().is_empty()));
        let snippets = self.snippets && !matches!(next, Tok::OpenParen | Tok::OpenBrace);
        for symbol in symbols {
            let kind = if let Symbol::Builtin(builtin) = symbol { builtin.info().kind } else { Kind::Task };
            let name = cursor.script.name(symbol);
            let label = format!("{}{name}", if kind.is_attached() && cursor.before() != [Tok::At] { "@" } else { "" });
            let takes_arguments = || Signature::of(cursor.script, symbol).is_some_and(|found| !found.params.is_empty());
            let takes_nodes = matches!(symbol, Symbol::Tree(id) if !self.program[id].nodes.is_empty());
            let brackets = match kind {
                _ if !snippets => "",
                Kind::Composite => " {\n\t$0\n}",
                _ if takes_nodes && takes_arguments() => "($1) {\n\t$0\n}",
                _ if takes_nodes => "() {\n\t$0\n}",
                _ if takes_arguments() => "($0)",
                Kind::Attachment | Kind::TreeOption => "",
                Kind::Task | Kind::Function | Kind::Driver => "()",
            };
            let item = self.symbol(symbol, &label, &format!("{label}{brackets}"));
            item.filter_text = Some(name.into());
            item.insert_text_format = brackets.contains('$').then_some(InsertTextFormat::Snippet);
        }
    }

    pub fn symbol(&mut self, symbol: Symbol, label: &str, insert: &str) -> &mut CompletionItem {
        let script = self.cursor.script;
        let kind = match symbol {
            Symbol::Enum(_) => Item::Enum,
            Symbol::Variant(..) => Item::EnumMember,
            Symbol::Message(_) => Item::Event,
            Symbol::Const(_) => Item::Constant,
            Symbol::Board(_) | Symbol::Struct(_) => Item::Struct,
            Symbol::Local(id) if self.program[id].kind == LocalKind::Field => Item::Field,
            Symbol::Key(id) if self.program[id].board.is_some() => Item::Field,
            Symbol::Key(_) | Symbol::Local(_) => Item::Variable,
            Symbol::Callable(id) => match self.program[id].kind {
                CallableKind::Task | CallableKind::Service => Item::Method,
                CallableKind::Function => Item::Function,
            },
            Symbol::Tree(_) => Item::Class,
            Symbol::Builtin(_) => Item::Function,
        };
        let item = self.add(label, insert, kind, &describe::doc(script, symbol));
        item.detail = Some(declaration(script, symbol));
        item
    }
}
