//! The request `ramus/tests`: where the workspace's tests are. It only parses, so that it can follow every edit.

use gen_lsp_types::{Location, Range};
use ramus::Sources;
use ramus_grammar::ast::ItemKind;
use serde_json::{Value, json};

use super::positions::Lines;
use super::script::MAIN;
use super::workspace::Workspace;

pub fn list(workspace: &Workspace) -> Vec<Value> {
    let mut found = Vec::new();
    for path in workspace.paths().iter().filter(|path| path.is_absolute()) {
        let text = workspace.read(path).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let Some(text) = text.filter(|text| text.contains("test")) else { continue };
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        let (lines, uri) = (Lines::new(text), workspace.uri(path, &workspace.identity(path)));
        for item in ramus_grammar::parse(MAIN, text).items {
            if let ItemKind::Test(test) = item.kind
                && !test.is_verify
            {
                let range = Range::new(lines.position(item.span.start), lines.position(item.span.end));
                found.push(json!({ "title": test.title.text, "location": Location::new(uri.clone(), range) }));
            }
        }
    }
    found
}
