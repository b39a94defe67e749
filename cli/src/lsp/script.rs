//! One checked program, with the places in its files as an editor names them.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, Range, TextEdit, Uri, WorkspaceEdit};
use ramus::Sources;
use ramus_compiler::Analysis;
use ramus_compiler::diagnostics::Edit;
use ramus_compiler::hir::{BoardId, KeyId, Node, Reference, StructId, Symbol, TreeId};
use ramus_compiler::source::SourceFile;
use ramus_grammar::{FileId, Span};

use super::positions::Lines;

/// The file that a request is about. The others are those that it imports.
pub const MAIN: FileId = FileId(0);

pub struct Script {
    analysis: Analysis,
    /// By file.
    places: Vec<(Uri, Lines)>,
}

impl std::ops::Deref for Script {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        &self.analysis
    }
}

/// Whether a cursor in the main file is inside a span or at one of its ends.
pub fn touches(span: Span, offset: u32) -> bool {
    span.contains(Span::new(MAIN, offset, offset))
}

pub fn errors(analysis: &Analysis) -> usize {
    analysis.diagnostics.iter().filter(|found| found.is_error()).count()
}

impl Script {
    pub fn new(analysis: Analysis, uri: impl Fn(&SourceFile) -> Uri) -> Self {
        let places = analysis.files.0.iter().map(|file| (uri(file), Lines::new(&file.text))).collect();
        Self { analysis, places }
    }

    pub fn main(&self) -> &SourceFile {
        &self.files[MAIN]
    }

    pub fn file(&self, identity: &Path) -> Option<FileId> {
        self.files.0.iter().position(|file| file.identity == identity).map(|index| FileId(index as u32))
    }

    pub fn uri(&self, file: FileId) -> &Uri {
        &self.places[file.0 as usize].0
    }

    pub fn offset(&self, position: Position) -> u32 {
        self.places[0].1.offset(&self.main().text, position) as u32
    }

    pub fn span(&self, range: Range) -> Span {
        let [start, end] = [range.start, range.end].map(|position| self.offset(position));
        Span::new(MAIN, start.min(end), start.max(end))
    }

    pub fn range(&self, span: Span) -> Range {
        let lines = &self.places[span.file.0 as usize].1;
        Range::new(lines.position(span.start), lines.position(span.end))
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.uri(span.file).clone(), self.range(span))
    }

    /// `guard.bt:12`
    pub fn place(&self, span: Span) -> String {
        let file = &self.files[span.file];
        let name = if file.path.is_absolute() { file.path.file_name().and_then(|name| name.to_str()) } else { None };
        format!("{}:{}", name.unwrap_or(&self.uri(span.file).0), file.line(span.start) + 1)
    }

    pub fn reference_at(&self, offset: u32) -> Option<Reference> {
        self.program.references.iter().copied().find(|reference| touches(reference.span, offset))
    }

    /// What the name at exactly this place means.
    pub fn symbol(&self, span: Span) -> Option<Symbol> {
        self.program.references.iter().find(|reference| reference.span == span).map(|reference| reference.symbol)
    }

    /// In order, and each once.
    pub fn references(&self, symbol: Symbol) -> Vec<Reference> {
        let mut found: Vec<_> =
            self.program.references.iter().copied().filter(|found| found.symbol == symbol).collect();
        found.sort_by_key(|reference| reference.span);
        found.dedup_by_key(|reference| reference.span);
        found
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        match symbol {
            Symbol::Builtin(builtin) => builtin.info().name,
            _ => self.program.decl(symbol).map_or("", |decl| &decl.name),
        }
    }

    /// All keys that a blackboard can name, the derived ones last.
    pub fn keys(&self, board: Option<BoardId>) -> Vec<KeyId> {
        let derived = self.program.lineage(board).flat_map(|board| self.program[board].derived.iter().copied());
        self.program.keys_of(board).into_iter().chain(derived).collect()
    }

    /// The structs that a script can name.
    pub fn structs(&self) -> impl Iterator<Item = StructId> + Clone {
        let declared = (0..).map(StructId).zip(&self.program.structs);
        declared.filter(|(_, declared)| declared.message.is_none()).map(|(id, _)| id)
    }

    pub fn tree_around(&self, span: Span) -> Option<TreeId> {
        TreeId::all(&self.program).find(|&id| self.program[id].decl.whole.contains(span))
    }

    /// The innermost branch that holds a span.
    pub fn branch_around(&self, span: Span) -> Option<&Node> {
        let top = Some(&self.program[self.tree_around(span)?].top).filter(|top| top.span.contains(span));
        std::iter::successors(top, |node| node.children.iter().find(|child| child.span.contains(span))).last()
    }

    /// The white space before a span, if nothing else comes before it on its line.
    pub fn indent(&self, span: Span) -> Option<&str> {
        let before = &self.files[span.file].text[..span.start as usize];
        let rest = before.trim_end_matches([' ', '\t']);
        (rest.is_empty() || rest.ends_with('\n')).then(|| &before[rest.len()..])
    }

    /// An edit whose text has the line endings of its file.
    pub fn edit(&self, span: Span, text: &str) -> Edit {
        let file = &self.files[span.file];
        let ending = if file.text[file.line_range(0)].ends_with("\r\n") { "\r\n" } else { "\n" };
        Edit { span, text: text.replace("\r\n", "\n").replace('\n', ending) }
    }

    pub fn workspace_edit(&self, edits: &[Edit]) -> WorkspaceEdit {
        let mut changes = HashMap::<Uri, Vec<TextEdit>>::new();
        for edit in edits {
            let change = TextEdit::new(self.range(edit.span), edit.text.clone());
            changes.entry(self.uri(edit.span.file).clone()).or_default().push(change);
        }
        WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
    }

    /// The program as it would be after some edits, which must not overlap.
    pub fn after(&self, others: &dyn Sources, edits: &[Edit]) -> Option<Analysis> {
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        Analysis::without_lints(&Edited { script: self, others, edits }, &self.main().path).ok()
    }
}

struct Edited<'a> {
    script: &'a Script,
    others: &'a dyn Sources,
    /// In order.
    edits: Vec<&'a Edit>,
}

impl Sources for Edited<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.script.file(&self.identity(path));
        let Some(file) = file.filter(|&file| self.edits.iter().any(|edit| edit.span.file == file)) else {
            return self.others.read(path);
        };
        let (old, mut new, mut done) = (&self.script.files[file].text, String::new(), 0);
        for edit in self.edits.iter().filter(|edit| edit.span.file == file) {
            new.extend([&old[done..edit.span.start as usize], &edit.text]);
            done = edit.span.end as usize;
        }
        Ok((new + &old[done..]).into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.others.identity(path)
    }
}
