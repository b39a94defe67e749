//! The outline of a document, and the search for a declaration in the workspace.

use gen_lsp_types::{BaseSymbolInformation, DocumentSymbol, Location, SymbolInformation, SymbolKind};
use ramus_grammar::Span;
use ramus_grammar::ast::{Body, CallableKind, ItemKind, Member, Name, Node, TestMember, Type};

use super::describe;
use super::script::{MAIN, Script};
use super::workspace::Workspace;

fn entry(script: &Script, name: &Name, kind: SymbolKind, whole: Span, children: Vec<DocumentSymbol>) -> DocumentSymbol {
    let mut symbol = DocumentSymbol::new(
        // Editors refuse a blank name, which a label or a title may be.
        if name.text.trim().is_empty() { format!("{:?}", name.text) } else { name.text.clone() },
        None,
        kind,
        None,
        None,
        script.range(whole),
        script.range(name.span),
        None,
    );
    symbol.children = Some(children).filter(|children| !children.is_empty());
    symbol
}

fn detailed(detail: &str, symbol: DocumentSymbol) -> DocumentSymbol {
    DocumentSymbol { detail: Some(detail.into()), ..symbol }
}

pub fn of_document(script: &Script) -> Vec<DocumentSymbol> {
    let leaf = |name, kind, whole| entry(script, name, kind, whole, Vec::new());
    let field = |name, ty: &Type, whole| detailed(script.files.text(ty.span), leaf(name, SymbolKind::Field, whole));
    let kind_of = |kind| match kind {
        CallableKind::Task | CallableKind::Service => SymbolKind::Method,
        CallableKind::Function => SymbolKind::Function,
    };
    let items = script.main().syntax.items.iter().filter_map(|item| {
        let (name, kind, detail, children) = match &item.kind {
            ItemKind::Import(_) => return None,
            ItemKind::Const(binding) => (&binding.name, SymbolKind::Constant, "const", Vec::new()),
            ItemKind::Message(declared) => {
                let params = declared.fields.iter().map(|param| field(&param.name, &param.ty, param.span));
                (&declared.name, SymbolKind::Event, "message", params.collect())
            }
            ItemKind::Enum(declared) => {
                let variants = declared.variants.iter().map(|name| leaf(name, SymbolKind::EnumMember, name.span));
                (&declared.name, SymbolKind::Enum, "enum", variants.collect())
            }
            ItemKind::Struct(declared) => {
                let fields = declared.fields.iter().map(|param| field(&param.name, &param.ty, param.span));
                (&declared.name, SymbolKind::Struct, "struct", fields.collect())
            }
            ItemKind::Blackboard(board) => {
                let derived =
                    board.derived.iter().map(|key| detailed("let", leaf(&key.name, SymbolKind::Field, key.span)));
                let mut keys: Vec<_> =
                    board.keys.iter().map(|key| field(&key.name, &key.ty, key.span)).chain(derived).collect();
                keys.sort_by_key(|key| (key.range.start.line, key.range.start.character));
                (&board.name, SymbolKind::Struct, "blackboard", keys)
            }
            ItemKind::Callable(callable) => {
                let members = if let Some(Body::Hooks(members)) = &callable.body { &members[..] } else { &[] };
                let members = members.iter().map(|member| match member {
                    Member::Variable(binding) => leaf(&binding.name, SymbolKind::Variable, binding.span),
                    Member::Hook(hook) => {
                        let message = hook.message.as_ref().map(|message| format!(" {}", message.text));
                        let name = format!("on {}{}", hook.name.text, message.unwrap_or_default());
                        DocumentSymbol { name, ..leaf(&hook.name, SymbolKind::Event, hook.span) }
                    }
                });
                let keyword = if callable.setup.is_some() { "setup" } else { describe::keyword(callable.kind) };
                (&callable.name, kind_of(callable.kind), keyword, members.collect())
            }
            ItemKind::Mock(mock) => (&mock.name, kind_of(mock.kind), "mock", Vec::new()),
            ItemKind::Tree(tree) => {
                let variables =
                    tree.variables.iter().map(|variable| leaf(&variable.name, SymbolKind::Variable, variable.span));
                let members = variables.chain(tree.top.iter().flat_map(|top| labelled(script, top)));
                (&tree.name, SymbolKind::Class, "tree", members.collect())
            }
            ItemKind::Test(test) => {
                let agents = test.members.iter().filter_map(|member| match member {
                    TestMember::Agent(agent) => {
                        Some(detailed(&agent.tree.text, leaf(&agent.name, SymbolKind::Variable, agent.span)))
                    }
                    TestMember::Variable(_)
                    | TestMember::Mock(_)
                    | TestMember::Statement(_)
                    | TestMember::Vary(_)
                    | TestMember::Claim(_) => None,
                });
                (&test.title, SymbolKind::Function, if test.is_verify { "verify" } else { "test" }, agents.collect())
            }
        };
        Some(detailed(detail, entry(script, name, kind, item.span, children)))
    });
    items.collect()
}

/// The outermost nodes of a branch that have a label, each with those inside it.
fn labelled(script: &Script, node: &Node) -> Vec<DocumentSymbol> {
    let inside = ramus_compiler::deep(|| node.children().flat_map(|child| labelled(script, child)).collect());
    match &node.label {
        Some(label) => vec![detailed(&node.name.text, entry(script, label, SymbolKind::Object, node.span, inside))],
        None => inside,
    }
}

/// The declarations, keys, fields and variants whose names have the letters of the query in its order, whatever their case.
pub fn search(workspace: &Workspace, query: &str) -> Vec<SymbolInformation> {
    let matches = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        query.chars().flat_map(char::to_lowercase).all(|wanted| letters.any(|letter| letter == wanted))
    };
    let mut found = Vec::new();
    for script in workspace.scripts() {
        for outer in of_document(&script).iter().filter(|outer| outer.detail.as_deref() != Some("mock")) {
            let has_members = matches!(outer.kind, SymbolKind::Struct | SymbolKind::Enum);
            let members =
                outer.children.iter().flatten().filter(|_| has_members).map(|member| (member, Some(&outer.name)));
            for (symbol, container) in
                [(outer, None)].into_iter().chain(members).filter(|(symbol, _)| matches(&symbol.name))
            {
                let base = BaseSymbolInformation::new(symbol.name.clone(), symbol.kind, None, container.cloned());
                found.push(SymbolInformation::new(
                    None,
                    Location::new(script.uri(MAIN).clone(), symbol.selection_range),
                    base,
                ));
            }
        }
    }
    found
}
