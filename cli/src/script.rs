//! What commands that work on one tree share: loading a sound script, and choosing the tree and the engine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use ramus::Disk;
use ramus_compiler::diagnostics::{closest, one_of};
use ramus_compiler::hir::TreeId;
use ramus_compiler::render::render;
use ramus_compiler::{Analysis, Engine, Subject};
use ramus_grammar::FileId;
use ramus_runtime::engine::image::Image;

use crate::console::{Console, Failure, Result};
use crate::disk;
use crate::report::MAX_SHOWN;

#[derive(Clone, Copy, ValueEnum)]
pub enum EngineName {
    /// Native code
    Jit,
    /// The interpreter
    Interp,
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Jit => Engine::Jit,
            EngineName::Interp => Engine::Interpreter,
        }
    }
}

pub fn image(analysis: &Arc<Analysis>, subject: Subject, engine: Engine) -> Result<Arc<Image>> {
    #[cfg(feature = "test-objects")]
    if engine == Engine::Jit {
        return crate::objects::image(analysis, subject).map_err(|error| Failure::Call(error.to_string()));
    }
    Ok(analysis.image(subject, engine))
}

/// Loads a program that must have no errors. If it has some, they go to standard error.
pub fn load(path: &Path, console: &mut Console) -> Result<Arc<Analysis>> {
    let analysis = Analysis::without_lints(&Disk, path).map_err(|error| disk::unreadable(path, &error))?;
    let errors: Vec<_> = analysis.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).collect();
    for error in errors.iter().take(MAX_SHOWN) {
        console.say(render(&analysis.files, error, console.colour_err).trim_end().to_owned() + "\n");
    }
    if errors.len() > MAX_SHOWN {
        console.say(format!("{} more errors are not shown", errors.len() - MAX_SHOWN));
    }
    if errors.is_empty() { Ok(Arc::new(analysis)) } else { Err(Failure::Scripts) }
}

#[derive(Args)]
pub struct TreeChoice {
    /// The script
    pub file: PathBuf,
    /// The tree; it may be left out if the file has only one that no other calls
    #[arg(long, value_name = "NAME")]
    pub tree: Option<String>,
}

impl TreeChoice {
    pub fn choose(&self, analysis: &Analysis) -> Result<TreeId> {
        self.find(self.tree.as_deref(), analysis)
    }

    /// The file's tree of this name, or without a name its only one.
    pub fn find(&self, name: Option<&str>, analysis: &Analysis) -> Result<TreeId> {
        let (program, file) = (&analysis.program, self.file.display());
        let names = |trees: &[TreeId]| one_of(trees.iter().take(20).map(|&id| &program[id].decl.name));
        let all: Vec<TreeId> = program.runnable().collect();
        if all.is_empty() {
            return Err(Failure::Call(format!("{file} has no tree")));
        }
        if let Some(name) = name {
            if analysis.tree(name).is_some_and(|id| !all.contains(&id)) {
                return Err(Failure::Call(ramus_compiler::diagnostics::control::needs_nodes(name)));
            }
            return analysis.tree(name).ok_or_else(|| {
                Failure::Call(match closest(name, program.trees.iter().map(|tree| &*tree.decl.name)) {
                    Some((meant, _)) => format!("{file} has no tree `{name}`; did you mean `{meant}`?"),
                    None => format!("{file} has no tree `{name}`; choose {}", names(&all)),
                })
            });
        }
        // A tree that an imported file offers and this one does not use is no candidate.
        let roots = program.roots();
        let own: Vec<TreeId> = roots.iter().copied().filter(|&id| program[id].decl.span.file == FileId(0)).collect();
        match if own.is_empty() { &roots[..] } else { &own[..] } {
            [only] => Ok(*only),
            several => Err(Failure::Call(format!("{file} has several trees; choose {} with --tree", names(several)))),
        }
    }
}
