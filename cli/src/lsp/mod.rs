//! The language server. It takes one message at a time, and checks a program anew whenever one of its files changes.
//! No message ends it but `exit`, or one whose header is lost.

mod aborts;
mod actions;
mod agents;
mod callers;
mod client;
mod colours;
mod completion;
mod cursor;
mod declaration;
mod describe;
mod diagnostics;
mod folding;
mod formatting;
mod hints;
mod hover;
mod markdown;
mod navigation;
mod picture;
mod placement;
mod positions;
mod rename;
mod requests;
mod scope;
mod script;
mod signature;
mod stamps;
mod symbols;
mod tests;
mod typing;
mod words;
mod workspace;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::client::{APPLY_EDIT, Client};
use self::requests::{Refusal, parse};
use self::workspace::Workspace;
use crate::console::Failure;

/// How long the editor is silent before the server looks at the disk.
const POLL: Duration = Duration::from_millis(500);

pub fn serve() -> Result<(), Failure> {
    // Reading ahead lets a burst of edits be checked once.
    let (sender, messages) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| Message::read(&mut input).transpose()).all(|message| sender.send(message).is_ok())
    });
    let mut server = Server::default();
    let lost = |error| Failure::Call(format!("the connection to the editor is broken: {error}"));
    loop {
        let next = messages.try_recv().ok();
        if !matches!(next, Some(Ok(Message::Notification(_)))) {
            server.publish().map_err(lost)?;
        }
        match next.map_or_else(|| messages.recv_timeout(POLL), Ok) {
            Ok(Ok(Message::Request(request))) => server.answer(request),
            Ok(Ok(Message::Notification(notification))) if notification.method != "exit" => server.note(notification),
            Ok(Ok(Message::Response(_))) => Ok(()),
            Ok(Err(error)) => refuse_unreadable(error),
            Err(RecvTimeoutError::Timeout) => {
                server.workspace.poll();
                continue;
            }
            // The protocol asks for status 1 unless `shutdown` came first.
            _ => return if server.phase == Phase::ShutDown { Ok(()) } else { Err(Failure::Scripts) },
        }
        .map_err(lost)?;
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    New,
    Serving,
    ShutDown,
}

#[derive(Default)]
struct Server {
    phase: Phase,
    client: Client,
    workspace: Workspace,
    published: diagnostics::Published,
    requests_sent: i32,
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let result = guarded(|| match (self.phase, &*method) {
            (Phase::New, "initialize") => self.initialize(params),
            (Phase::New, _) => Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first".into())),
            (Phase::ShutDown, _) => Err(Refusal(ErrorCode::InvalidRequest, "the server has been shut down".into())),
            (_, "initialize") => Err(Refusal(ErrorCode::InvalidRequest, "the server is initialized already".into())),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, "workspace/executeCommand") => self.execute(&params),
            _ => requests::answer(&mut self.workspace, &method, &params, &self.client),
        });
        send(match result {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    fn execute(&mut self, params: &Value) -> Result<Value, Refusal> {
        if params["command"] != APPLY_EDIT {
            return Err(Refusal(ErrorCode::InvalidParams, format!("there is no command {}", params["command"])));
        }
        let edit: lsp::WorkspaceEdit = parse(&params["arguments"][0])?;
        self.ask("workspace/applyEdit", json!({ "edit": edit })).map_err(|error| error.to_string())?;
        Ok(Value::Null)
    }

    fn initialize(&mut self, mut params: Value) -> Result<Value, Refusal> {
        if !params.is_object() {
            return Err(Refusal(ErrorCode::InvalidParams, "`initialize` needs an object as its parameters".into()));
        }
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let folders = folders.chain([&params["rootUri"]]).filter_map(Value::as_str);
        self.workspace.change_folders(folders.map(lsp::Uri::from), &[]);
        (self.client, self.phase) = (Client(params["capabilities"].take()), Phase::Serving);
        let info = json!({ "name": "ramus", "version": env!("CARGO_PKG_VERSION") });
        Ok(json!({ "capabilities": requests::capabilities(&self.client), "serverInfo": info }))
    }

    fn note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }
        if method == "initialized" && self.client.supports("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let gone = json!({ "globPattern": "**/*", "kind": lsp::WatchKind::Delete });
            let options = json!({ "watchers": [{ "globPattern": "**/*.bt" }, gone] });
            let watch = json!({ "id": "bt", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
            return self.ask("client/registerCapability", json!({ "registrations": [watch] }));
        }
        guarded(|| self.follow(&method, &params)).or_else(|refusal| complain(&method, refusal))
    }

    fn follow(&mut self, method: &str, params: &Value) -> Result<(), Refusal> {
        let workspace = &mut self.workspace;
        match method {
            "textDocument/didOpen" => workspace.open(parse::<lsp::DidOpenTextDocumentParams>(params)?.text_document),
            "textDocument/didChange" => workspace.change(parse(params)?)?,
            "textDocument/didClose" => {
                workspace.close(&parse::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri)
            }
            "textDocument/didSave" => workspace.forget(),
            "workspace/didChangeWatchedFiles" => {
                workspace.notice(&parse::<lsp::DidChangeWatchedFilesParams>(params)?.changes)
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = parse::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                workspace.change_folders(event.added.into_iter().map(|folder| folder.uri), &event.removed);
            }
            _ => {}
        }
        Ok(())
    }

    /// Sends what has changed since it last did.
    fn publish(&mut self) -> io::Result<()> {
        let news = std::mem::take(&mut self.workspace.news);
        if !news.any || self.phase != Phase::Serving {
            return Ok(());
        }
        let updates = match guarded(|| Ok(self.published.update(&self.workspace, &news.edited))) {
            Ok(updates) => updates,
            Err(refusal) => return complain("checking", refusal),
        };
        for update in updates {
            send(Notification::new("textDocument/publishDiagnostics".into(), update))?;
        }
        if self.client.supports("/experimental/ramusChecked") {
            send(Notification::new("ramus/checked".into(), Value::Null))?;
        }
        for feature in ["inlayHint", "semanticTokens"] {
            if news.spread && self.client.supports(&format!("/workspace/{feature}/refreshSupport")) {
                self.ask(&format!("workspace/{feature}/refresh"), Value::Null)?;
            }
        }
        Ok(())
    }

    /// Sends a request whose answer does not matter.
    fn ask(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        send(Request::new(self.requests_sent.into(), method.into(), params))
    }
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// Puts in the editor's log what has no request to be the answer to.
fn complain(about: &str, Refusal(_, message): Refusal) -> io::Result<()> {
    let params = lsp::LogMessageParams { kind: lsp::MessageType::Error, message: format!("{about}: {message}") };
    send(Notification::new("window/logMessage".into(), params))
}

/// Answers a message whose body is not JSON-RPC. After a bad header, nothing tells where the next message begins.
fn refuse_unreadable(error: io::Error) -> io::Result<()> {
    let not_utf8 = error.get_ref().is_some_and(|cause| cause.is::<std::string::FromUtf8Error>());
    if !not_utf8 && !error.to_string().starts_with("malformed LSP payload") {
        return Err(error);
    }
    let error = json!({ "code": ErrorCode::ParseError as i32, "message": format!("{:.300}", error.to_string()) });
    // `Response` cannot hold the null id that JSON-RPC asks for here.
    let body = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    write!(io::stdout(), "Content-Length: {}\r\n\r\n{body}", body.len())?;
    io::stdout().flush()
}

/// Turns a panic into a refusal.
fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Refusal(ErrorCode::InternalError, format!("this is a bug in Ramus: {}", text.unwrap_or("a panic"))))
    })
}

#[test]
fn a_panic_becomes_an_error() {
    let Err(Refusal(code, message)) = guarded::<()>(|| panic!("index {} is too high", "7".len())) else { panic!() };
    assert_eq!((code as i32, &*message), (-32603, "this is a bug in Ramus: index 1 is too high"));
}
