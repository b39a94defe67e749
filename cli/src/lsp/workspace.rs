//! The editor's open documents over the disk, and the programs that they make.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change, Uri};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use ramus::{Disk, Sources};
use ramus_compiler::Analysis;
use ramus_compiler::hir::Symbol;
use ramus_compiler::source::normalize;
use ramus_grammar::FileId;
use url::Url;

use super::positions::Lines;
use super::script::Script;
use super::stamps::Stamps;
use crate::library::{self, Libraries};

#[derive(Default)]
pub struct Workspace {
    folders: Vec<PathBuf>,
    /// By identity.
    documents: BTreeMap<PathBuf, Document>,
    paths: OnceCell<Vec<PathBuf>>,
    /// Finding them reads many files, so they are kept over edits that change no import.
    libraries: Libraries,
    pub news: News,
}

/// What has happened since diagnostics were last published.
#[derive(Default)]
pub struct News {
    pub any: bool,
    /// The identities of the documents that have a new version.
    pub edited: HashSet<PathBuf>,
    /// Whether a change has reached a document that was not edited itself.
    pub spread: bool,
}

struct Document {
    uri: Uri,
    path: PathBuf,
    version: i32,
    text: String,
    /// Empty while it is out of date.
    script: OnceCell<Rc<Script>>,
    /// Of the files that its script was made from.
    stamps: Stamps,
    /// Its lines that may be imports.
    imports: Vec<String>,
}

impl Workspace {
    pub fn change_folders(&mut self, added: impl Iterator<Item = Uri>, removed: &[lsp::WorkspaceFolder]) {
        self.folders.retain(|folder| removed.iter().all(|gone| path_of(&gone.uri) != *folder));
        self.folders.extend(added.map(|uri| path_of(&uri)));
        self.folders.sort();
        self.folders.dedup();
        self.forget();
    }

    pub fn open(&mut self, lsp::TextDocumentItem { uri, version, text, .. }: lsp::TextDocumentItem) {
        self.close(&uri);
        let (path, imports) = (path_of(&uri), imports_of(&text));
        let document =
            Document { uri, path, version, text, script: OnceCell::new(), stamps: Stamps::default(), imports };
        let identity = self.identity(&document.path);
        self.news.edited.insert(identity.clone());
        self.documents.insert(identity, document);
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) -> Result<(), String> {
        let uri = params.text_document.text_document_identifier.uri;
        let identity = self.identity_of(&uri);
        let document = self.documents.get_mut(&identity).ok_or_else(|| format!("{uri} is not open"))?;
        let text = &mut document.text;
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let lines = Lines::new(text);
                    let [start, end] = [part.range.start, part.range.end].map(|end| lines.offset(text, end));
                    text.replace_range(start.min(end)..start.max(end), &part.text);
                }
            }
        }
        document.version = params.text_document.version;
        document.script.take();
        self.news.edited.insert(identity.clone());
        self.news.any = true;
        let before = std::mem::replace(&mut document.imports, imports_of(text));
        if before != document.imports {
            self.forget();
        }
        for other in self.documents.values_mut() {
            if other.script.get().is_some_and(|script| script.file(&identity).is_some()) {
                other.script.take();
                self.news.spread = true;
            }
        }
        Ok(())
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.remove(&self.identity_of(uri));
        self.forget();
    }

    /// Follows the disk, if a file that an open script needs has changed there.
    pub fn poll(&mut self) {
        if self.documents.values().any(|document| document.stamps.are_stale()) {
            self.forget();
            self.news.spread = true;
        }
    }

    /// Follows the editor's news of the disk. Of a folder that is renamed, that is only that it is gone.
    pub fn notice(&mut self, events: &[lsp::FileEvent]) {
        let matters = |path: PathBuf| {
            path.extension().is_some_and(|ending| ending == "bt")
                || self.paths.get().is_some_and(|known| known.iter().any(|script| script.starts_with(&path)))
        };
        if events.iter().map(|event| path_of(&event.uri)).any(matters) {
            self.forget();
            self.news.spread = true;
        }
    }

    /// Drops all that was learnt from the disk.
    pub fn forget(&mut self) {
        (self.paths, self.libraries) = Default::default();
        self.news.any = true;
        for document in self.documents.values_mut() {
            document.script.take();
        }
    }

    fn identity_of(&self, uri: &Uri) -> PathBuf {
        let open = self.documents.iter().find(|(_, document)| document.uri == *uri);
        open.map_or_else(|| self.identity(&path_of(uri)), |(identity, _)| identity.clone())
    }

    /// The editor's spelling and the version of a file, if it is open.
    pub fn opened(&self, identity: &Path) -> Option<(&Uri, i32)> {
        self.documents.get(identity).map(|document| (&document.uri, document.version))
    }

    /// The editor's own spelling if the file is open. Otherwise links stay in the path, as the editor would have them.
    pub fn uri(&self, path: &Path, identity: &Path) -> Uri {
        self.documents.get(identity).map(|document| document.uri.clone()).unwrap_or_else(|| {
            let path = Some(normalize(path)).filter(|path| path.is_absolute() && self.identity(path) == identity);
            Url::from_file_path(path.as_deref().unwrap_or(identity)).map(String::from).unwrap_or_default().into()
        })
    }

    pub fn script(&self, uri: &Uri) -> Result<Rc<Script>, String> {
        match self.documents.get(&self.identity_of(uri)) {
            Some(document) => self.checked(document),
            None => self.load(&path_of(uri)),
        }
        .map_err(|error| format!("{uri} is not open, and cannot be read: {error}"))
    }

    fn checked(&self, document: &Document) -> io::Result<Rc<Script>> {
        if let Some(script) = document.script.get() {
            return Ok(script.clone());
        }
        let script = Script::new(Analysis::new(&document.stamps.noting(self), &document.path)?, |file| {
            self.uri(&file.path, &file.identity)
        });
        Ok(document.script.get_or_init(|| Rc::new(script)).clone())
    }

    fn load(&self, path: &Path) -> io::Result<Rc<Script>> {
        match self.documents.get(&self.identity(path)) {
            Some(document) => self.checked(document),
            None => Ok(Rc::new(Script::new(Analysis::without_lints(self, path)?, |file| {
                self.uri(&file.path, &file.identity)
            }))),
        }
    }

    pub fn open_paths(&self) -> impl Iterator<Item = &Path> {
        self.documents.values().map(|document| &*document.path)
    }

    pub fn open_scripts(&self) -> impl Iterator<Item = Rc<Script>> {
        self.documents.values().flat_map(|document| self.checked(document))
    }

    /// The open scripts, those in the workspace's folders, and those around an open one that lies outside them.
    pub fn paths(&self) -> &[PathBuf] {
        self.paths.get_or_init(|| {
            let mut paths: Vec<PathBuf> = self.open_paths().map(Path::to_owned).collect();
            for folder in &self.folders {
                let entries = crate::disk::entries(folder);
                paths.extend(
                    entries.flatten().map(ignore::DirEntry::into_path).filter(|path| crate::disk::is_script(path)),
                );
            }
            let outside =
                |path: &&Path| path.is_absolute() && !self.folders.iter().any(|folder| path.starts_with(folder));
            paths.extend(self.open_paths().filter(outside).flat_map(library::folders_around).flat_map(library::near));
            let mut seen = HashSet::new();
            paths.retain(|path| seen.insert(self.identity(path)));
            paths
        })
    }

    /// The program of each known script.
    pub fn scripts(&self) -> impl Iterator<Item = Rc<Script>> {
        self.paths().iter().flat_map(|path| self.load(path))
    }

    /// The programs of the other known scripts that are or import one of a script's files, and may mention a word.
    pub fn importers(&self, script: &Script, file: FileId, word: &str) -> Vec<Rc<Script>> {
        // Other words can be composed in more than one way.
        let mentions = |path: &&Path| {
            word.is_empty()
                || !word.is_ascii()
                || self.read(path).is_ok_and(|text| String::from_utf8_lossy(&text).contains(word))
        };
        let file = &script.files[file];
        let paths = self.libraries.importers(&file.identity, self, self.paths()).into_iter().chain([&*file.path]);
        let others = paths.filter(|path| self.identity(path) != script.main().identity);
        others.filter(mentions).flat_map(|path| self.load(path)).collect()
    }

    /// `script`, and the other programs that mention `word` and have its symbol too, each with its own id for it.
    pub fn sharing(&self, script: &Rc<Script>, symbol: Symbol, word: &str) -> Vec<(Rc<Script>, Symbol)> {
        let mut found = vec![(script.clone(), symbol)];
        if let Some(decl) = script.program.decl(symbol) {
            for other in self.importers(script, decl.span.file, word) {
                let file = other.file(&script.files[decl.span.file].identity);
                let same = file.and_then(|file| other.symbol(ramus_grammar::Span { file, ..decl.span }));
                found.extend(same.map(|same| (other, same)));
            }
        }
        found
    }
}

impl Sources for Workspace {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.documents.get(&self.identity(path)) {
            // The compiler drops one byte-order mark. Giving it one keeps its offsets those of the buffer.
            Some(document) => Ok(["\u{feff}", &document.text].concat().into()),
            None => Disk.read(path),
        }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        // A file that was never saved must keep its identity when it is.
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) if path.is_absolute() && !path.exists() => Disk.identity(folder).join(name),
            _ => Disk.identity(path),
        }
    }

    fn is_imported(&self, path: &Path) -> bool {
        self.libraries.contains(path, self, self.paths())
    }
}

/// A document that is no file, such as an untitled one, gets a name that no file is likely to have.
fn path_of(uri: &Uri) -> PathBuf {
    let file = Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    file.unwrap_or_else(|| utf8_percent_encode(&uri.0, NON_ALPHANUMERIC).to_string().into())
}

fn imports_of(text: &str) -> Vec<String> {
    text.lines().filter(|line| line.contains("import")).map(str::to_owned).collect()
}
