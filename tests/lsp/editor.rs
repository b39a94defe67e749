//! A small editor. It counts positions by itself, so that it shares no mistake with the server.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

pub struct Editor {
    folder: tempfile::TempDir,
    pub server: Child,
    incoming: Receiver<Value>,
    /// By name: the buffer, or the file if it is not open.
    pub texts: BTreeMap<String, String>,
    /// By URI.
    pub published: BTreeMap<String, Value>,
    /// The server's other notifications and its requests.
    pub told: Vec<Value>,
    /// A file's name, and a range in it.
    cursor: (String, Value),
    serial: i32,
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

pub fn offset(text: &str, wanted: &Value) -> usize {
    let mut offsets = (0..=text.len()).filter(|&at| text.is_char_boundary(at));
    offsets.find(|&at| position(text, at) == *wanted).unwrap_or_else(|| panic!("{wanted} is outside {text:?}"))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).into()
}

impl Editor {
    /// A server that has not been initialized.
    pub fn start() -> Self {
        let folder = tempfile::Builder::new().prefix("ramus lsp ").tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_ramus"));
        let mut server = command
            .args(["lsp", "--stdio"])
            .stderr(Stdio::null())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut output, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|message| sender.send(message))
        });
        let (texts, published, told, cursor) = Default::default();
        Self { folder, server, incoming, texts, published, told, cursor, serial: 0 }
    }

    /// Saves the files, and opens the first.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let (markdown, kinds) = (json!(["markdown", "plaintext"]), json!({ "valueSet": Vec::from_iter(1..=25) }));
        let signature =
            json!({ "documentationFormat": markdown, "parameterInformation": { "labelOffsetSupport": true } });
        let item = json!({ "snippetSupport": true, "documentationFormat": markdown });
        let document = json!({
            "completion": { "completionItem": item, "completionItemKind": kinds },
            "hover": { "contentFormat": markdown },
            "signatureHelp": { "signatureInformation": signature },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } },
        });
        let workspace =
            json!({ "didChangeWatchedFiles": { "dynamicRegistration": true }, "symbol": { "symbolKind": kinds } });
        Self::capable_of(json!({ "textDocument": document, "workspace": workspace }), files)
    }

    pub fn capable_of(capabilities: Value, files: &[(&str, &str)]) -> Self {
        let mut editor = Self::start();
        files.iter().for_each(|(name, text)| editor.save(name, &text.replace("$0", "")));
        editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": capabilities }));
        editor.notify("initialized", json!({}));
        editor.open(files[0].0, files[0].1);
        editor
    }

    pub fn of(text: &str) -> Self {
        Self::with(&[("main.bt", text)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        // A folder of its own, so that no other test's scripts lie near.
        self.folder.path().join("the game").join(name)
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.into() } else { url::Url::from_file_path(self.path(name)).unwrap().into() }
    }

    pub fn name(&self, uri: &str) -> String {
        self.texts.keys().find(|name| self.uri(name) == uri).unwrap_or_else(|| panic!("{uri} is unknown")).clone()
    }

    pub fn save(&mut self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self.texts.insert(name.into(), text.trim_start_matches('\u{feff}').into());
    }

    fn take(&mut self, name: &str, marked: &str) -> String {
        let text = marked.replace("$0", "");
        let start = marked.find("$0").unwrap_or(0);
        let end = marked.replacen("$0", "", 1).find("$0").unwrap_or(start);
        self.cursor = (name.into(), json!({ "start": position(&text, start), "end": position(&text, end) }));
        self.texts.insert(name.into(), text.clone());
        text
    }

    pub fn open(&mut self, name: &str, marked: &str) {
        let document =
            json!({ "uri": self.uri(name), "languageId": "ramus", "version": 0, "text": self.take(name, marked) });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Gives an open document a new text.
    pub fn set(&mut self, name: &str, marked: &str) {
        let text = self.take(name, marked);
        self.change(name, json!({ "text": text }));
    }

    /// Sends an edit of just the first `old` in an open document.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let text = self.texts.get_mut(name).unwrap();
        let start = text.find(old).unwrap();
        let range = json!({ "start": position(text, start), "end": position(text, start + old.len()) });
        text.replace_range(start..start + old.len(), new);
        self.change(name, json!({ "range": range, "text": new }));
    }

    pub fn change(&mut self, name: &str, change: Value) {
        self.serial += 1;
        let document = json!({ "uri": self.uri(name), "version": self.serial });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn send(&mut self, body: &[u8]) {
        let message = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.server.stdin.as_mut().unwrap().write_all(&message).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string().as_bytes());
    }

    /// The next response. What comes before it is noted.
    pub fn response(&mut self) -> Value {
        self.until(None)
    }

    /// The next message with this method.
    pub fn until(&mut self, method: Option<&str>) -> Value {
        loop {
            let mut message = self.incoming.recv_timeout(Duration::from_secs(120)).expect("the server must answer");
            match message["method"].as_str() {
                found if found == method => return message,
                Some("textDocument/publishDiagnostics") => {
                    // As in real editors, all spellings of a URI mean one file.
                    let uri = string(&message["params"]["uri"]);
                    let decode = |uri: &str| percent_encoding::percent_decode_str(uri).collect::<Vec<u8>>();
                    self.published.retain(|other, _| decode(other) != decode(&uri));
                    self.published.insert(uri, message["params"].take());
                }
                _ => self.told.push(message),
            }
        }
    }

    /// The result, or the error.
    pub fn attempt(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.serial += 1;
        self.send(
            json!({ "jsonrpc": "2.0", "id": self.serial, "method": method, "params": params }).to_string().as_bytes(),
        );
        let response = self.response();
        assert_eq!(response["id"], self.serial);
        response.get("result").cloned().ok_or_else(|| response["error"].clone())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.attempt(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// Parameters that serve every request about the cursor, the selection or their document.
    pub fn here(&self) -> Value {
        let (name, range) = &self.cursor;
        let context = json!({ "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 });
        json!({ "textDocument": { "uri": self.uri(name) }, "position": range["start"], "range": range, "context": context })
    }

    pub fn ask(&mut self, feature: &str) -> Value {
        self.request(&format!("textDocument/{feature}"), self.here())
    }

    pub fn text(&self, name: &str, range: &Value) -> &str {
        let text = &self.texts[name];
        &text[offset(text, &range["start"])..offset(text, &range["end"])]
    }

    /// `name:line text`, with lines from 1.
    pub fn show(&self, location: &Value) -> String {
        let (name, range) = (self.name(&string(&location["uri"])), &location["range"]);
        format!("{name}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, self.text(&name, range))
    }

    /// All that the editor shows once the server has caught up, each as `name:line text code`.
    pub fn problems(&mut self) -> Vec<String> {
        // Diagnostics come before the answer to a later request.
        self.attempt("$/unknown", Value::Null).unwrap_err();
        let all = self
            .published
            .iter()
            .flat_map(|(uri, sent)| list(&sent["diagnostics"]).iter().map(move |found| (uri, found)));
        all.map(|(uri, found)| {
            format!("{} {}", self.show(&json!({ "uri": uri, "range": found["range"] })), string(&found["code"]))
        })
        .collect()
    }

    /// Applies a workspace edit, and opens each file that it changes.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name(uri);
            let old = self.texts[&name].clone();
            let place = |edit: &Value| offset(&old, &edit["range"]["start"])..offset(&old, &edit["range"]["end"]);
            let (mut edits, mut text) = (list(edits).to_vec(), old.clone());
            edits.sort_by_key(|edit| place(edit).start);
            edits.iter().rev().for_each(|edit| text.replace_range(place(edit), &string(&edit["newText"])));
            self.open(&name, &text);
        }
    }
}

/// The text of a `lib.bt`, for scripts that import it.
pub struct Library(pub &'static str);

impl Library {
    pub fn editor(&self, text: &str) -> Editor {
        Editor::with(&[("main.bt", &format!("import \"lib.bt\"\n{text}")), ("lib.bt", self.0)])
    }

    pub fn offered(&self, text: &str) -> Vec<String> {
        list(&self.editor(text).ask("completion")).iter().map(|item| string(&item["label"])).collect()
    }

    /// Which words completion offers, and which it does not.
    #[track_caller]
    pub fn check(&self, text: &str, present: &str, absent: &str) {
        let offered = self.offered(text);
        present.split(' ').for_each(|label| assert!(offered.contains(&label.into()), "no {label} in {offered:?}"));
        absent.split(' ').for_each(|label| assert!(!offered.contains(&label.into()), "{label} in {offered:?}"));
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn read(output: &mut impl std::io::BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&length| length > 0)?;
    }
    let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
