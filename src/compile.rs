//! Scripts to programs.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ramus_compiler::diagnostics::one_of;
use ramus_compiler::render::render;
use ramus_compiler::{Analysis, Subject};
use ramus_runtime::engine::image::Image;
use ramus_runtime::engine::program::Library;

use crate::disk::Disk;
use crate::{Engine, Error, ErrorKind, Program, Sources};

/// How many diagnostics are kept of a flood.
const MAX_DIAGNOSTICS: usize = 100;

/// Compiles a script and what it imports, for the default [`Engine`].
///
/// ```
/// let program = ramus::compile_file("examples/minion.bt")?;
/// assert_eq!(program.trees(), ["Approach"]);
/// # Ok::<(), ramus::CompileError>(())
/// ```
pub fn compile_file(path: impl AsRef<Path>) -> Result<Program, CompileError> {
    Compiler::new().compile_file(path)
}

/// Compiles a script that imports nothing, for the default [`Engine`].
///
/// ```
/// let error = ramus::compile_str("tree Main { wait(2) }").unwrap_err();
/// assert_eq!(error.diagnostics()[0].message(), "a time needs a unit");
/// ```
pub fn compile_str(script: &str) -> Result<Program, CompileError> {
    Compiler::new().compile(&[("script.bt", script)][..], "script.bt")
}

/// The options for compiling.
///
/// ```
/// use ramus::{Compiler, Engine};
///
/// let scripts = [("ai/main.bt", "import \"rest.bt\" tree Main { Rest() }"), ("ai/rest.bt", "tree Rest { idle() }")];
/// let program = Compiler::new().engine(Engine::Interpreter).compile(&scripts[..], "ai/main.bt")?;
/// assert_eq!(program.files().len(), 2);
/// # Ok::<(), ramus::CompileError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    engine: Engine,
    mocks: bool,
}

impl Compiler {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses how the program's trees run.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Lets the script's top-level mocks stand in for the game, as `ramus run` does. They are ignored by default.
    #[must_use]
    pub fn mocks(self, mocks: bool) -> Self {
        Self { mocks, ..self }
    }

    /// Compiles a script from the file system.
    pub fn compile_file(&self, path: impl AsRef<Path>) -> Result<Program, CompileError> {
        self.compile(&Disk, path)
    }

    /// Compiles a script from anywhere, such as a game's archive. Warnings are for `ramus check`, and are dropped.
    pub fn compile<S: Sources + ?Sized>(&self, sources: &S, path: impl AsRef<Path>) -> Result<Program, CompileError> {
        let analysis = Arc::new(analyse(sources, path.as_ref(), false)?);
        Ok(Program::new(Arc::new(Compiled { analysis, options: self.clone(), images: Mutex::default() })))
    }
}

/// Fails if the script has errors. Lints run only if `warnings` are wanted.
pub(crate) fn analyse<S: Sources + ?Sized>(sources: &S, path: &Path, warnings: bool) -> Result<Analysis, CompileError> {
    let analyse = if warnings { Analysis::new } else { Analysis::without_lints };
    let analysis = analyse(sources, path).map_err(|error| CompileError {
        text: format!("cannot read {}: {error}", path.display()),
        diagnostics: Vec::new(),
        files: vec![path.to_owned()],
    })?;
    if !analysis.has_errors() {
        return Ok(analysis);
    }
    let diagnostics = diagnostics(&analysis);
    let mut text: String = diagnostics.iter().map(|diagnostic| &*diagnostic.rendered).collect();
    if analysis.diagnostics.len() > diagnostics.len() {
        text += &format!("{} more errors are not shown", analysis.diagnostics.len() - diagnostics.len());
    }
    Err(CompileError { text: text.trim_end().to_owned(), diagnostics, files: files(&analysis) })
}

pub(crate) fn files(analysis: &Analysis) -> Vec<PathBuf> {
    analysis.files.0.iter().map(|file| PathBuf::from(&file.name)).collect()
}

pub(crate) fn diagnostics(analysis: &Analysis) -> Vec<Diagnostic> {
    let describe = |found: &ramus_compiler::diagnostics::Diagnostic| {
        let file = &analysis.files[found.span.file];
        let (code, message, position) = (found.code.id, found.message.clone(), file.position(found.span.start));
        Diagnostic {
            code,
            message,
            file: file.name.clone().into(),
            position,
            rendered: render(&analysis.files, found, false),
        }
    };
    analysis.diagnostics.iter().filter(|found| !found.is_hint()).take(MAX_DIAGNOSTICS).map(describe).collect()
}

struct Compiled {
    analysis: Arc<Analysis>,
    options: Compiler,
    images: Mutex<HashMap<String, Arc<Image>>>,
}

impl Library for Compiled {
    fn image(&self, name: &str) -> Result<Arc<Image>, Error> {
        let tree = self.analysis.tree(name).ok_or_else(|| {
            let known = if self.trees().is_empty() { "none".into() } else { one_of(self.trees()) };
            Error::new(ErrorKind::UnknownName, format!("the script has no tree `{name}`; it has {known}"))
        })?;
        if !self.analysis.program[tree].nodes.is_empty() {
            return Err(Error::new(ErrorKind::UnknownName, ramus_compiler::diagnostics::control::needs_nodes(name)));
        }
        let subject = if self.options.mocks { Subject::Mocked(tree) } else { Subject::Game(tree) };
        let mut images = self.images.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(images.entry(name.into()).or_insert_with(|| self.analysis.image(subject, self.options.engine)).clone())
    }

    fn trees(&self) -> Vec<&str> {
        let program = &self.analysis.program;
        program.runnable().map(|id| &*program[id].decl.name).collect()
    }

    fn files(&self) -> Vec<PathBuf> {
        files(&self.analysis)
    }

    fn locate(&self, name: &str) -> Option<(PathBuf, u32)> {
        let span = self.analysis.program.callables.iter().find(|callable| callable.decl.name == name)?.decl.span;
        let file = &self.analysis.files[span.file];
        Some((file.name.clone().into(), file.position(span.start).0))
    }
}

/// A script that has errors, or cannot be read. It displays as `ramus check` would show it.
#[derive(Clone)]
pub struct CompileError {
    text: String,
    diagnostics: Vec<Diagnostic>,
    files: Vec<PathBuf>,
}

impl CompileError {
    /// The errors, up to a hundred. There are none if the file itself could not be read.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files that were read, for a game that watches them.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// As its display, so that `?` in `main` and `unwrap` show the diagnostics readably.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for CompileError {}

/// One error in a script. It displays with its source lines.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    code: &'static str,
    message: String,
    file: PathBuf,
    position: (u32, u32),
    rendered: String,
}

impl Diagnostic {
    /// Its stable code, such as `E0101`.
    pub fn code(&self) -> &str {
        self.code
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file that it is in.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Its line, from 1.
    pub fn line(&self) -> u32 {
        self.position.0
    }

    /// Its column, from 1, in characters.
    pub fn column(&self) -> u32 {
        self.position.1
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.rendered.trim_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_shows_warnings_and_no_hints() {
        let script = "tree Main { parallel { @cooldown(1s) wait(1s)  sequence {} } }";
        let analysis = analyse(&[("a.bt", script)][..], Path::new("a.bt"), true).unwrap();
        assert!(analysis.diagnostics.iter().any(|found| found.is_hint()));
        assert_eq!(diagnostics(&analysis).iter().map(Diagnostic::code).collect::<Vec<_>>(), ["W0201"]);
    }
}
