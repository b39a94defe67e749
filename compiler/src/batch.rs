//! Many scripts checked as one program, so that a file is checked once however many of them import it.
//!
//! A file sees only what it imports, so the scripts do not disturb each other, except that they may declare the same
//! names. A batch vouches only for scripts without errors: the words of an error depend on what else is loaded.

use std::io;
use std::path::{Path, PathBuf};

use ramus_grammar::{FileId, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::in_order;
use crate::diagnostics::{Diagnostic, names};
use crate::hir::{Access, Program};
use crate::source::{Files, Sources};

pub struct Batch {
    pub files: Files,
    program: Program,
    /// For each of the paths, its file. `None` if it may have errors, and needs an [`crate::Analysis`] of its own.
    pub scripts: Vec<Option<FileId>>,
}

impl Batch {
    pub fn new(sources: &impl Sources, paths: &[PathBuf]) -> Self {
        let mut sound = vec![true; paths.len()];
        // An error can hide another, so those that are left are checked again.
        loop {
            let mut errors = Vec::new();
            let wanted = paths.iter().zip(&sound).map(|(path, sound)| sound.then_some(&**path));
            let (files, scripts) = Files::load_many(&LinksApart(sources), wanted, &mut errors);
            let program = crate::check::check(&files, false, &mut errors);
            let faults = Faults::new(&files, &program, &errors);
            sound =
                scripts.iter().map(|script| script.is_some_and(|script| !faults.touch(&files.reach(script)))).collect();
            if scripts.iter().zip(&sound).all(|(script, sound)| script.is_some() == *sound) {
                return Self { files, program, scripts };
            }
        }
    }

    /// For each of the paths, the warnings in its file and in those of its imports that no earlier one has.
    pub fn warnings(&self, sources: &impl Sources) -> Vec<Vec<Diagnostic>> {
        let scripts: Vec<FileId> = self.scripts.iter().copied().flatten().collect();
        let is_imported = |script: FileId| sources.is_imported(&self.files[script].path);
        let mut by_file = vec![Vec::new(); self.files.0.len()];
        for warning in in_order(crate::lints::check(&self.files, &self.program, &scripts, &is_imported)) {
            by_file[warning.span.file.0 as usize].push(warning);
        }
        let mut take = |script: FileId| {
            let mut warnings = std::mem::take(&mut by_file[script.0 as usize]);
            let imported = by_file.iter_mut().zip(self.files.reach(script)).filter(|(_, reached)| *reached);
            imported.for_each(|(more, _)| warnings.append(more));
            warnings
        };
        self.scripts.iter().map(|script| script.map(&mut take).unwrap_or_default()).collect()
    }
}

/// Where the errors of a batch lie, by file.
struct Faults {
    has_error: Vec<bool>,
    /// A number for each declaration whose name another has too. Equal numbers are equal names.
    clashes: Vec<Vec<usize>>,
}

impl Faults {
    fn new(files: &Files, program: &Program, errors: &[Diagnostic]) -> Self {
        let declarations = program.references.iter().filter(|reference| reference.access == Access::Declare);
        let declared: FxHashSet<Span> = declarations.map(|reference| reference.span).collect();
        let mut faults = Self { has_error: vec![false; files.0.len()], clashes: vec![Vec::new(); files.0.len()] };
        let mut by_name = FxHashMap::<&str, FxHashSet<Span>>::default();
        for error in errors {
            // Of two mocks the program keeps one, so the other would go unchecked.
            let is_clash = error.code.id == names::TWICE.id;
            for span in error.related.iter().filter(|_| is_clash).map(|(span, _)| *span).chain([error.span]) {
                if is_clash && declared.contains(&span) {
                    by_name.entry(&error.message).or_default().insert(span);
                } else {
                    faults.has_error[span.file.0 as usize] = true;
                }
            }
        }
        for (name, spans) in by_name.values().enumerate() {
            spans.iter().for_each(|span| faults.clashes[span.file.0 as usize].push(name));
        }
        faults
    }

    /// Whether the files of one script hold an error, or two declarations of one name.
    fn touch(&self, reached: &[bool]) -> bool {
        let mut names = FxHashSet::default();
        let mut files = (0..reached.len()).filter(|&file| reached[file]);
        files.any(|file| self.has_error[file] || !self.clashes[file].iter().all(|name| names.insert(name)))
    }
}

/// Sources in which a link to a file is a file of its own, since its imports start from the link's folder.
struct LinksApart<'a, S>(&'a S);

impl<S: Sources> Sources for LinksApart<'_, S> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) => self.0.identity(&Path::new(".").join(folder)).join(name),
            None => self.0.identity(path),
        }
    }
}
