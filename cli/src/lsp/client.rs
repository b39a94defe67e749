//! What the editor says that it understands, and each answer in the form that it can take.

use gen_lsp_types::{
    BaseSymbolInformation, CodeAction, CompletionItem, CompletionItemKind, DocumentSymbol, Hover, Location,
    SignatureHelp, SymbolInformation, SymbolKind, Uri,
};
use serde_json::{Value, json};

use super::markdown;

/// The command that stands for a code action's edit. Its one argument is that edit.
pub const APPLY_EDIT: &str = "ramus.applyEdit";

/// The editor's capabilities.
#[derive(Default)]
pub struct Client(pub Value);

impl Client {
    pub fn supports(&self, capability: &str) -> bool {
        self.0.pointer(capability).is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)))
    }

    pub fn takes_actions(&self) -> bool {
        self.supports("/textDocument/codeAction/codeActionLiteralSupport")
    }

    /// Turns Markdown into plain text, unless the editor lists it among the formats at `capability`.
    fn markup(&self, capability: &str, content: Option<&mut Value>) {
        let formats = self.0.pointer(capability).and_then(Value::as_array);
        if let Some(content) = content.filter(|_| !formats.is_some_and(|formats| formats.contains(&json!("markdown"))))
        {
            *content = markdown::plain(content["value"].as_str().unwrap_or_default()).into();
        }
    }

    pub fn hover(&self, hover: Hover) -> Value {
        let mut hover = json!(hover);
        self.markup("/textDocument/hover/contentFormat", hover.get_mut("contents"));
        // Here a bare string would be read as Markdown.
        if hover["contents"].is_string() {
            hover["contents"] = json!({ "kind": "plaintext", "value": hover["contents"] });
        }
        hover
    }

    pub fn completion(&self, mut item: CompletionItem) -> Value {
        use CompletionItemKind as Kind;
        // An editor that lists its kinds copes with others too. One that does not knows only the protocol's first.
        if !self.supports("/textDocument/completion/completionItemKind/valueSet") {
            item.kind = item.kind.map(|kind| match kind {
                Kind::Folder => Kind::File,
                Kind::Struct => Kind::Class,
                Kind::EnumMember | Kind::Constant | Kind::Event => Kind::Value,
                first => first,
            });
        }
        let mut item = json!(item);
        self.markup("/textDocument/completion/completionItem/documentationFormat", item.get_mut("documentation"));
        item
    }

    pub fn signature(&self, help: SignatureHelp) -> Value {
        const INFORMATION: &str = "/textDocument/signatureHelp/signatureInformation";
        let (mut help, formats) = (json!(help), format!("{INFORMATION}/documentationFormat"));
        let takes_offsets = self.supports(&format!("{INFORMATION}/parameterInformation/labelOffsetSupport"));
        for signature in help["signatures"].as_array_mut().into_iter().flatten() {
            self.markup(&formats, signature.get_mut("documentation"));
            let label: Vec<u16> = signature["label"].as_str().unwrap_or_default().encode_utf16().collect();
            for parameter in signature["parameters"].as_array_mut().into_iter().flatten() {
                self.markup(&formats, parameter.get_mut("documentation"));
                if !takes_offsets {
                    let [start, end] = [0, 1].map(|end| parameter["label"][end].as_u64().unwrap_or(0) as usize);
                    parameter["label"] = String::from_utf16_lossy(&label[start..end]).into();
                }
            }
        }
        help
    }

    pub fn actions(&self, actions: Vec<CodeAction>) -> Value {
        if self.takes_actions() {
            return json!(actions);
        }
        let command =
            |action: CodeAction| json!({ "title": action.title, "command": APPLY_EDIT, "arguments": [action.edit] });
        actions.into_iter().filter(|_| self.supports("/workspace/applyEdit")).map(command).collect()
    }

    /// As for the kinds of a completion.
    fn symbol_kind(&self, feature: &str, kind: SymbolKind) -> SymbolKind {
        match kind {
            _ if self.supports(&format!("{feature}/symbolKind/valueSet")) => kind,
            SymbolKind::Object => SymbolKind::Namespace,
            SymbolKind::Struct => SymbolKind::Class,
            SymbolKind::EnumMember | SymbolKind::Event => SymbolKind::Constant,
            first => first,
        }
    }

    pub fn found_symbol(&self, mut symbol: SymbolInformation) -> Value {
        let base = &mut symbol.base_symbol_information;
        base.kind = self.symbol_kind("/workspace/symbol", base.kind);
        json!(symbol)
    }

    pub fn outline(&self, uri: &Uri, mut symbols: Vec<DocumentSymbol>) -> Value {
        let (mut flat, mut pending) = (Vec::new(), Vec::from_iter(symbols.iter_mut().rev().map(|top| (top, None))));
        while let Some((symbol, container)) = pending.pop() {
            symbol.kind = self.symbol_kind("/textDocument/documentSymbol", symbol.kind);
            let base = BaseSymbolInformation::new(symbol.name.clone(), symbol.kind, None, container);
            flat.push(SymbolInformation::new(None, Location::new(uri.clone(), symbol.range), base));
            pending.extend(symbol.children.iter_mut().flatten().rev().map(|child| (child, Some(symbol.name.clone()))));
        }
        let is_nested = self.supports("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport");
        if is_nested { json!(symbols) } else { json!(flat) }
    }
}
