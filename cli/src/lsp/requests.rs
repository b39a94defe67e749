//! What the server offers, and which module answers each request.

use gen_lsp_types as lsp;
use lsp_server::ErrorCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{APPLY_EDIT, Client};
use super::script::MAIN;
use super::workspace::Workspace;
use super::{
    actions, colours, completion, folding, formatting, hints, hover, navigation, picture, rename, signature, symbols,
    tests,
};

pub struct Refusal(pub ErrorCode, pub String);

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self(ErrorCode::RequestFailed, message)
    }
}

pub fn parse<'a, P: Deserialize<'a>>(params: &'a Value) -> Result<P, Refusal> {
    P::deserialize(params).map_err(|error| Refusal(ErrorCode::InvalidParams, format!("wrong parameters: {error}")))
}

pub fn capabilities(client: &Client) -> Value {
    // An editor may be given these options only if it has asked for them.
    let options = |wanted, options| if wanted { options } else { json!(true) };
    let mut offers = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true },
        "completionProvider": { "triggerCharacters": ["@", ".", "\"", "/", " "] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","], "retriggerCharacters": [":", ")"] },
        "hoverProvider": true,
        "inlayHintProvider": true,
        "documentHighlightProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": options(client.supports("/textDocument/rename/prepareSupport"), json!({ "prepareProvider": true })),
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "foldingRangeProvider": true,
        "semanticTokensProvider": { "legend": colours::legend(), "full": true },
        "documentFormattingProvider": true,
        "codeActionProvider": options(client.takes_actions(), json!({ "codeActionKinds": ["quickfix", "refactor.extract"] })),
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    });
    if !client.takes_actions() {
        offers["executeCommandProvider"] = json!({ "commands": [APPLY_EDIT] });
    }
    offers
}

pub fn answer(workspace: &mut Workspace, method: &str, params: &Value, client: &Client) -> Result<Value, Refusal> {
    if method == "textDocument/rename" {
        // Not every editor reports changes on the disk, and edits made for old text would damage a file.
        workspace.forget();
    }
    let workspace = &*workspace;
    let script = || -> Result<_, Refusal> {
        Ok(workspace.script(&parse::<lsp::TextDocumentIdentifier>(&params["textDocument"])?.uri)?)
    };
    let place = || -> Result<_, Refusal> {
        let position = parse::<lsp::TextDocumentPositionParams>(params)?.position;
        script().map(|script| (script.offset(position), script))
    };
    Ok(match method {
        "textDocument/completion" => {
            let ((at, script), trigger) = (place()?, params["context"]["triggerCharacter"].as_str());
            let snippets = client.supports("/textDocument/completion/completionItem/snippetSupport");
            let items = completion::complete(workspace, &script, at, trigger, snippets);
            items.into_iter().map(|item| client.completion(item)).collect()
        }
        "textDocument/signatureHelp" => {
            let (at, script) = place()?;
            signature::help(&script, at).map(|help| client.signature(help)).into()
        }
        "textDocument/hover" => {
            let (at, script) = place()?;
            hover::hover(workspace, &script, at).map(|hover| client.hover(hover)).into()
        }
        "textDocument/documentHighlight" => {
            place().map(|(at, script)| json!(navigation::highlights(workspace, &script, at)))?
        }
        "textDocument/definition" => place().map(|(at, script)| json!(navigation::definition(&script, at)))?,
        "textDocument/references" => {
            let ((at, script), declaration) = (place()?, params["context"]["includeDeclaration"] != false);
            json!(navigation::references(workspace, &script, at, declaration))
        }
        "textDocument/prepareRename" => {
            let (at, script) = place()?;
            json!(script.range(rename::target(&script, at)?.span))
        }
        "textDocument/rename" => {
            let (at, script) = place()?;
            json!(rename::rename(workspace, &script, at, &parse::<lsp::RenameParams>(params)?.new_name)?)
        }
        "textDocument/inlayHint" => json!(hints::hints(&*script()?, parse(&params["range"])?)),
        "textDocument/codeAction" => {
            let only: Option<Vec<&str>> = parse(&params["context"]["only"])?;
            client.actions(actions::actions(workspace, &script()?, parse(&params["range"])?, only.as_deref()))
        }
        "textDocument/documentSymbol" => {
            script().map(|script| client.outline(script.uri(MAIN), symbols::of_document(&script)))?
        }
        "textDocument/foldingRange" => json!(folding::ranges(&*script()?)),
        "textDocument/semanticTokens/full" => json!(colours::tokens(&*script()?)),
        "textDocument/formatting" => json!(formatting::edits(&*script()?)),
        "workspace/symbol" => {
            let found = symbols::search(workspace, parse(&params["query"])?);
            found.into_iter().map(|symbol| client.found_symbol(symbol)).collect()
        }
        "ramus/tests" => tests::list(workspace).into(),
        "ramus/picture" => {
            let (script, position) = (script()?, parse::<Option<lsp::Position>>(&params["position"])?);
            picture::draw(&script, position.map(|at| script.offset(at)), params["tree"].as_str())?
        }
        _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("there is no request called `{method}`"))),
    })
}
