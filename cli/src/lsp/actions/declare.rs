//! Declaring an unknown key, task or service. Its types are those with which the checker finds the fewest errors.

use ramus_compiler::BASES;
use ramus_compiler::builtins::Builtin;
use ramus_compiler::diagnostics::Edit;
use ramus_compiler::hir::{Access, BoardId, Symbol};
use ramus_grammar::ast::{self, ExprKind, ItemKind, NodeBody};
use ramus_grammar::{Span, Tok};
use ramus_runtime::value::Base;

use super::proposal::{Proposal, above, below, fresh, fresh_everywhere};
use crate::lsp::cursor::{Cursor, Within};
use crate::lsp::script::{Script, errors};
use crate::lsp::workspace::Workspace;

/// `name` is where the checker found no declaration.
pub fn propose(workspace: &Workspace, script: &Script, name: Span) -> Option<Proposal> {
    let cursor = Cursor::new(script, name.start);
    let item = script.main().syntax.items.iter().find(|item| item.span.contains(name))?;
    let guesser = Guesser { workspace, script };
    if let ItemKind::Tree(tree) = &item.kind
        && let Some((keyword, args)) = tree.top.as_ref().and_then(|top| call_at(top, name))
    {
        return Some(guesser.external(keyword, script.files.text(name), args, item.span));
    }
    let is_value = cursor.kind(cursor.at).is_name()
        && !matches!(cursor.before(), [Tok::Dot | Tok::At])
        && !matches!(cursor.kind(cursor.at + 1), Tok::OpenParen | Tok::Colon)
        && !matches!(cursor.within(), None | Some(Within::Parameters | Within::Fields | Within::TypeArguments))
        && (!matches!(cursor.within(), Some(Within::Nodes(_) | Within::States)) || cursor.follows_operator())
        && !cursor.is_case();
    is_value.then(|| guesser.key(&cursor, item)).flatten()
}

/// The keyword and the arguments of the task or service whose name is at `name`.
fn call_at(node: &ast::Node, name: Span) -> Option<(&'static str, &ast::Args)> {
    let services = node
        .attachments
        .iter()
        .filter(|attachment| Builtin::attachment(&attachment.name.text) == Some(Builtin::Service));
    let mut calls = services.filter_map(|attachment| match &attachment.args.as_ref()?.list.first()?.value.kind {
        ExprKind::Call(call) if call.0.span == name => Some(("service", &call.1)),
        _ => None,
    });
    calls.next().or_else(|| match &node.body {
        NodeBody::None if node.name.span == name => Some(("task", node.args.as_ref()?)),
        _ => call_at(node.children().find(|child| child.span.contains(name))?, name),
    })
}

struct Guesser<'a> {
    workspace: &'a Workspace,
    script: &'a Script,
}

impl Guesser<'_> {
    /// The first of the types with the fewest errors.
    fn best_type(&self, first: &str, edits: impl Fn(&str) -> Vec<Edit>) -> String {
        let program = &self.script.program;
        let enums = program.enums.iter().map(|declared| &*declared.decl.name);
        let mut plain: Vec<&str> =
            BASES.iter().filter(|&&base| base != Base::Entity).flat_map(|base| base.keyword()).collect();
        plain.sort_by_key(|&ty| ty != first);
        plain.extend(enums.chain(self.script.structs().map(|id| &*program[id].decl.name)));
        let optional = plain.iter().map(|ty| format!("{ty}?"));
        // The lists that the script has come first, as their capacities are likely to be the right ones.
        let known = program.codec.types.lists.iter().take(16);
        let known = known.map(|list| format!("list<{}, {}>", program.codec.spell(list.element), list.capacity));
        let lists = known.chain(plain.iter().chain(&["entity"]).map(|ty| format!("list<{ty}, 8>")));
        let mut best = (String::new(), usize::MAX);
        for ty in plain.iter().copied().chain(["entity", "entity?"]).map(String::from).chain(optional).chain(lists) {
            let count = self.script.after(self.workspace, &edits(&ty)).map_or(usize::MAX, |after| errors(&after));
            if count < best.1 {
                best = (ty, count);
            }
            if count == 0 {
                break;
            }
        }
        best.0
    }

    fn external(&self, keyword: &str, name: &str, args: &ast::Args, tree: Span) -> Proposal {
        let script = self.script;
        let mut params: Vec<(&str, String, String)> = Vec::new();
        for arg in &args.list {
            let own = if let ExprKind::Name(name) = &arg.value.kind { Some(name) } else { None };
            let base = arg.name.as_ref().map(|name| name.text.clone()).or(own.map(|name| name.text.to_lowercase()));
            let base = base.filter(|base| crate::lsp::rename::is_name(base));
            let name = fresh(base.as_deref().unwrap_or("value"), |name| params.iter().any(|param| param.1 == name));
            params.push((if arg.out.is_some() { "out " } else { "" }, name, "bool".into()));
        }
        let line = |params: &[(&str, String, String)]| {
            let params: Vec<String> = params.iter().map(|(out, name, ty)| format!("{out}{name}: {ty}")).collect();
            format!("extern {keyword} {name}({})", params.join(", "))
        };
        let is_extern =
            |item: &&ast::Item| matches!(&item.kind, ItemKind::Callable(callable) if callable.body.is_none());
        let edits = |line: &str| match script.main().syntax.items.iter().rfind(is_extern) {
            Some(last) => vec![script.edit(below(script, last.span), &format!("\n{line}"))],
            None => vec![script.edit(above(script, tree), &format!("{line}\n\n"))],
        };
        for index in 0..params.len().min(16) {
            let with = |ty: &str| {
                let mut params = params.clone();
                params[index].2 = ty.into();
                edits(&line(&params))
            };
            params[index].2 = self.best_type("bool", with);
        }
        (format!("Declare `{}`", line(&params)), edits(&line(&params)))
    }

    fn key(&self, cursor: &Cursor, item: &ast::Item) -> Option<Proposal> {
        let (script, name) = (self.script, cursor.text(cursor.at));
        let board = match (cursor.board(), &item.kind) {
            (Some(board), _) => script.program[board].decl.name.clone(),
            (None, ItemKind::Tree(tree)) if tree.uses.is_none() => {
                fresh_everywhere(self.workspace, script, &format!("{}Keys", tree.name.text))
            }
            _ => return None,
        };
        let body = cursor.frames.first()?.open;
        let edits = |line: &str| match cursor.board() {
            Some(board) => vec![self.add_key(board, line)],
            None => vec![
                script.edit(above(script, item.span), &format!("blackboard {board} {{\n    {line}\n}}\n\n")),
                script.edit(cursor.tokens[body - 1].span.after(), &format!(" uses {board}")),
            ],
        };
        // Beside another unknown name, as in `ammo > limit`, every type fits. Only the operator tells.
        let is_operand = |at: usize| {
            use Tok::*;
            let counts = |at| matches!(cursor.kind(at), Lt | Le | Gt | Ge | Plus | Minus | Star | Slash | Percent);
            cursor.text(at) == name && (counts(at.wrapping_sub(1)) || counts(at + 1))
        };
        let first = if (0..cursor.tokens.len()).any(is_operand) { "int" } else { "bool" };
        let ty = self.best_type(first, |ty| edits(&format!("{name}: {ty}")));
        let after = script.after(self.workspace, &edits(&format!("{name}: {ty}")))?;
        // The unknown name may as well have been meant as a type or a message.
        let uses = after.program.references.iter();
        let uses: Vec<_> = uses
            .filter(|found| matches!(found.symbol, Symbol::Key(id) if after.program[id].decl.name == name))
            .collect();
        uses.iter().find(|found| found.access != Access::Declare)?;
        // What no tree writes must come from the game.
        let in_tree = |span| after.program.trees.iter().any(|tree| tree.decl.whole.contains(span));
        let written = uses.iter().any(|found| found.access == Access::Write && in_tree(found.span));
        let line = format!("{}{name}: {ty}", if written { "" } else { "extern " });
        Some((format!("Declare the key `{line}` in `{board}`"), edits(&line)))
    }

    fn add_key(&self, board: BoardId, line: &str) -> Edit {
        let (script, board) = (self.script, &self.script.program[board]);
        let whole = board.decl.whole;
        let inside = script.files.text(whole).strip_suffix('}').unwrap_or(script.files.text(whole));
        let gap =
            Span::new(whole.file, whole.start + inside.trim_end().len() as u32, whole.start + inside.len() as u32);
        let indent = board.keys.last().and_then(|&key| script.indent(script.program[key].decl.whole));
        let outer = script.indent(whole).unwrap_or_default();
        script.edit(gap, &format!("\n{}{line}\n{outer}", indent.unwrap_or("    ")))
    }
}
