//! A whole program after checking, and the way from there to something that runs.

use std::io;
use std::path::Path;
use std::sync::Arc;

use ramus_grammar::FileId;
use ramus_runtime::engine::image::{Code, Image};
use ramus_runtime::error::Error;
use ramus_runtime::ir::Verified;

use crate::diagnostics::Diagnostic;
use crate::hir::{Program, TreeId};
use crate::plan::{Mocks, Plan};
use crate::source::{Files, Sources};

/// One file and all that it imports, checked. It holds whatever was understood, also after errors.
pub struct Analysis {
    pub files: Files,
    pub program: Program,
    /// By file, then by position.
    pub diagnostics: Vec<Diagnostic>,
}

/// How a tree runs. Both engines give the same events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Native code, made at run time. The default wherever the `jit` feature is on.
    #[cfg(feature = "jit")]
    #[default]
    Jit,
    /// An interpreter, for platforms that refuse executable memory.
    #[cfg_attr(not(feature = "jit"), default)]
    Interpreter,
}

/// What to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A tree whose externs are the game's.
    Game(TreeId),
    /// A tree with the mocks of its files.
    Mocked(TreeId),
    /// The tree of the test with this index, with its arguments, variables and mocks.
    Test(usize),
    /// A tree for the other agents of that test.
    Agents(usize, TreeId),
    /// A tree for all its tests that [share their code](crate::hir::Test::shares_code).
    Tests(TreeId),
}

impl Analysis {
    /// Fails only if the file itself cannot be read.
    pub fn new<S: Sources + ?Sized>(sources: &S, path: &Path) -> io::Result<Self> {
        let mut analysis = Self::without_lints(sources, path)?;
        if !analysis.has_errors() {
            let is_imported = |_| sources.is_imported(path);
            analysis.diagnostics =
                in_order(crate::lints::check(&analysis.files, &analysis.program, &[FileId(0)], &is_imported));
        }
        Ok(analysis)
    }

    pub fn without_lints<S: Sources + ?Sized>(sources: &S, path: &Path) -> io::Result<Self> {
        Self::checked(sources, path, false)
    }

    /// For the values of a command line, which are put into a test: there a whole number serves as an entity.
    pub fn with_bare_entities<S: Sources + ?Sized>(sources: &S, path: &Path) -> io::Result<Self> {
        Self::checked(sources, path, true)
    }

    fn checked<S: Sources + ?Sized>(sources: &S, path: &Path, bare_entities: bool) -> io::Result<Self> {
        let mut diagnostics = Vec::new();
        let files = Files::load(sources, path, &mut diagnostics)?;
        let program = crate::check::check(&files, bare_entities, &mut diagnostics);
        Ok(Self { files, program, diagnostics: in_order(diagnostics) })
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn tree(&self, name: &str) -> Option<TreeId> {
        TreeId::all(&self.program).find(|&id| self.program[id].decl.name == name)
    }

    /// The program must be free of errors.
    pub fn plan(&self, subject: Subject) -> Plan<'_> {
        assert!(!self.has_errors(), "a program with errors cannot be compiled");
        match subject {
            Subject::Game(tree) => Plan::new(&self.program, tree, Mocks::None),
            Subject::Mocked(tree) => Plan::new(&self.program, tree, Mocks::Files),
            Subject::Tests(tree) => Plan::new(&self.program, tree, Mocks::Tests(tree)),
            Subject::Agents(index, tree) => Plan::new(&self.program, tree, Mocks::Agents(&self.program.tests[index])),
            Subject::Test(index) => {
                let test = &self.program.tests[index];
                Plan::new(&self.program, test.tree.expect("a test without errors has a tree"), Mocks::Test(test))
            }
        }
    }

    /// The program must be free of errors. The code itself is made when a crowd first needs it.
    pub fn image(self: &Arc<Self>, subject: Subject, engine: Engine) -> Arc<Image> {
        self.image_by(subject, engine, |plan, _, traced| plan.lower(traced))
    }

    /// One that only a probe can run.
    pub fn probed_image(self: &Arc<Self>, subject: Subject, engine: Engine) -> Arc<Image> {
        self.image_by(subject, engine, |plan, files, _| plan.lower_for_probe(files))
    }

    fn image_by(
        self: &Arc<Self>,
        subject: Subject,
        engine: Engine,
        lower: fn(&Plan, &Files, bool) -> Verified,
    ) -> Arc<Image> {
        let analysis = Arc::clone(self);
        let build = move |traced| -> Result<Code, Error> {
            let module = lower(&analysis.plan(subject), &analysis.files, traced);
            match engine {
                #[cfg(feature = "jit")]
                Engine::Jit => Ok(crate::native::jit(&module)?.0),
                Engine::Interpreter => Ok(Code::interpreted(&module)),
            }
        };
        Arc::new(Image::new(self.plan(subject).schema(&self.files), build))
    }
}

/// Sorts diagnostics, and keeps one of those that a tree gives again wherever it is called.
pub(crate) fn in_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by(|a, b| (a.span, a.code.id, &a.message).cmp(&(b.span, b.code.id, &b.message)));
    diagnostics.dedup_by(|a, b| (a.span, a.code.id) == (b.span, b.code.id));
    diagnostics
}
