//! The files of a program: reading them through [`Sources`], following imports, and turning offsets into lines.

use std::io;
use std::path::{Component, Path, PathBuf};

pub use ramus_grammar::MAX_FILE_SIZE;
use ramus_grammar::diagnostic::Diagnostic;
use ramus_grammar::{FileId, Span, ast};
use rustc_hash::FxHashMap;

use crate::diagnostics::names;

/// Where scripts come from: a disk, an editor's buffers, a game's archive.
pub trait Sources {
    /// The bytes of a script.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// One spelling for all paths of a file, so that a file reached twice counts once.
    fn identity(&self, path: &Path) -> PathBuf {
        normalize(path)
    }

    /// Whether some other script imports this one, whose keys it may then use. Only warnings depend on it.
    #[doc(hidden)]
    fn is_imported(&self, _path: &Path) -> bool {
        false
    }
}

/// A few scripts in memory, by path.
impl<S: AsRef<str>> Sources for [(&str, S)] {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let found = self.iter().find(|(name, _)| normalize(Path::new(name)) == normalize(path));
        found.map(|(_, text)| text.as_ref().into()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// Removes `.` and `..` from a path without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

pub struct SourceFile {
    /// As it was reached.
    pub path: PathBuf,
    /// As it is shown.
    pub name: String,
    pub identity: PathBuf,
    /// Without its byte-order mark.
    pub text: String,
    pub has_bom: bool,
    pub syntax: ast::File,
    /// The files that it imports, each with the place where it says so.
    pub imports: Vec<(FileId, Span)>,
    line_starts: Vec<u32>,
    /// How many characters come before each block of the text, so that a column on a long line is found at once.
    characters: Vec<u32>,
}

const BLOCK: usize = 256;

fn count_characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}

impl SourceFile {
    pub fn new(id: FileId, path: PathBuf, identity: PathBuf, bytes: Vec<u8>) -> Self {
        let (mut text, valid) = match String::from_utf8(bytes) {
            Ok(text) => (text, true),
            // The text before the first bad byte is enough to show where that is.
            Err(error) => {
                (String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned(), false)
            }
        };
        let has_bom = text.starts_with('\u{feff}');
        text.drain(..if has_bom { 3 } else { 0 });
        let name = normalize(&path).display().to_string();
        let syntax = if valid || text.len() > MAX_FILE_SIZE {
            ramus_grammar::parse(id, &text)
        } else {
            let end = Span::new(id, text.len() as u32, text.len() as u32);
            ast::File { errors: vec![names::not_utf8(end, &name)], incomplete: true, ..ast::File::default() }
        };
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        let mut characters = vec![0];
        for block in text.as_bytes().chunks(BLOCK) {
            characters.push(characters[characters.len() - 1] + count_characters(block));
        }
        Self { path, name, identity, text, has_bom, syntax, imports: Vec::new(), line_starts, characters }
    }

    /// The line of an offset, from 0.
    pub fn line(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, with its line ending.
    pub fn line_range(&self, line: usize) -> std::ops::Range<usize> {
        let start = |line| self.line_starts.get(line).map_or(self.text.len(), |&start: &u32| start as usize);
        start(line)..start(line + 1)
    }

    /// Line and column, from 1, the column in characters.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let line = self.line(offset);
        let before =
            |at: usize| self.characters[at / BLOCK] + count_characters(&self.text.as_bytes()[at - at % BLOCK..at]);
        (line as u32 + 1, before(offset as usize) - before(self.line_starts[line] as usize) + 1)
    }
}

/// A file and all that it imports. The first is the one that was asked for.
pub struct Files(pub Vec<SourceFile>);

impl std::ops::Index<FileId> for Files {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.0[id.0 as usize]
    }
}

impl Files {
    /// Fails only if `path` itself cannot be read.
    pub fn load<S: Sources + ?Sized>(sources: &S, path: &Path, diagnostics: &mut Vec<Diagnostic>) -> io::Result<Self> {
        let first = SourceFile::new(FileId(0), path.into(), sources.identity(path), sources.read(path)?);
        Ok(Self::with_imports(sources, vec![first], diagnostics))
    }

    /// Several different scripts and all that they import, with the id of each that is given and can be read.
    pub fn load_many<'a>(
        sources: &impl Sources,
        paths: impl Iterator<Item = Option<&'a Path>>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> (Self, Vec<Option<FileId>>) {
        let mut files = Vec::new();
        let mut load = |path: &Path| {
            let id = FileId(files.len() as u32);
            files.push(SourceFile::new(id, path.into(), sources.identity(path), sources.read(path).ok()?));
            Some(id)
        };
        let ids = paths.map(|path| path.and_then(&mut load)).collect();
        (Self::with_imports(sources, files, diagnostics), ids)
    }

    fn with_imports<S: Sources + ?Sized>(
        sources: &S,
        mut files: Vec<SourceFile>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut known: FxHashMap<_, _> =
            files.iter().map(|file| file.identity.clone()).zip((0..).map(FileId)).collect();
        let mut next = 0;
        while let Some(file) = files.get(next) {
            let folder = file.path.parent().unwrap_or(Path::new("")).to_owned();
            let imports = file.syntax.items.iter().filter_map(|item| match &item.kind {
                ast::ItemKind::Import(target) if !item.damaged => Some(target.clone()),
                _ => None,
            });
            for target in imports.collect::<Vec<_>>() {
                let path = folder.join(&target.text);
                let identity = sources.identity(&path);
                if !known.contains_key(&identity) {
                    match sources.read(&path) {
                        Ok(bytes) => {
                            let id = FileId(files.len() as u32);
                            known.insert(identity.clone(), id);
                            files.push(SourceFile::new(id, path, identity.clone(), bytes));
                        }
                        Err(error) => {
                            let with_extension = sources.read(&folder.join(format!("{}.bt", target.text))).is_ok();
                            diagnostics.push(names::missing_import(&target, &normalize(&path), &error, with_extension));
                            files[next].syntax.incomplete = true;
                            continue;
                        }
                    }
                }
                files[next].imports.push((known[&identity], target.span));
            }
            diagnostics.extend(files[next].syntax.errors.iter().cloned());
            next += 1;
        }
        Self(files)
    }

    pub fn text(&self, span: Span) -> &str {
        &self[span.file].text[span.range()]
    }

    /// A span's text on one line, without its comments, and cut short if it is very long.
    pub fn one_line(&self, span: Span) -> String {
        let tokens = &self[span.file].syntax.tokens;
        let tokens = &tokens[tokens.partition_point(|token| token.span.start < span.start)..];
        let (mut line, mut end) = (String::new(), None);
        for token in tokens.iter().take_while(|token| token.span.end <= span.end) {
            if line.len() > 400 {
                return line + "…";
            }
            let text = self.text(token.span);
            if end.is_some_and(|end| end < token.span.start) && !line.ends_with('(') && text != ")" {
                line.push(' ');
            }
            line.extend(text.chars().take(400));
            end = Some(token.span.end);
        }
        line.trim_end_matches(',').to_owned()
    }

    /// The `///` lines before a declaration.
    pub fn doc(&self, declaration: Span) -> String {
        let file = &self[declaration.file];
        file.syntax.doc(&file.text, declaration.start)
    }

    /// Which files `from` reaches through imports, itself included.
    pub fn reach(&self, from: FileId) -> Vec<bool> {
        let mut reached = vec![false; self.0.len()];
        let mut pending = vec![from];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id.0 as usize], true) {
                pending.extend(self[id].imports.iter().map(|(import, _)| import));
            }
        }
        reached
    }
}

/// A text cut short if it is very long. Calls can repeat one text of a script thousands of times.
pub fn shorten(text: &str) -> String {
    text.char_indices().nth(400).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
