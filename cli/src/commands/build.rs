//! `ramus build`

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ramus_compiler::bindings::{self, c, csharp};
use ramus_compiler::{Subject, native};

use crate::console::{Console, Failure, Result};
use crate::output::Inputs;
use crate::script::{self, TreeChoice};

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    choice: TreeChoice,
    /// What to make
    #[arg(long, value_name = "WHAT")]
    emit: Emit,
    /// Write it to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The platform of an object, such as aarch64-apple-darwin [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// What the names in a C header and an object start with [default: the script's file name]
    #[arg(long, value_name = "P", value_parser = prefix)]
    prefix: Option<String>,
    /// The namespace of C# bindings [default: Ramus.Scripts and the script's file name]
    #[arg(long, value_name = "NAME", value_parser = namespace)]
    namespace: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    /// A native object file of one tree
    Object,
    /// Rust bindings for the whole script
    Rust,
    /// A header for C and C++, for the whole script
    C,
    /// C# bindings for the whole script
    Csharp,
    /// Ramus's own intermediate form, for reading only
    Ir,
    /// Cranelift's intermediate form, for reading only
    Clif,
}

fn prefix(text: &str) -> std::result::Result<String, &'static str> {
    c::is_prefix(text)
        .then(|| text.into())
        .ok_or("it must be a C identifier that starts with a letter, and not with `ramus`")
}

fn namespace(text: &str) -> std::result::Result<String, &'static str> {
    csharp::is_namespace(text).then(|| text.into()).ok_or(
        "it must be C# identifiers with dots between them, as in `Game.Ai`; of `Ramus`, only `Ramus.Scripts` is free",
    )
}

impl Build {
    pub fn run(self, console: &mut Console) -> Result {
        if self.target.is_some() && self.emit != Emit::Object {
            return Err(Failure::Call("--target is for --emit object".into()));
        }
        if self.namespace.is_some() && self.emit != Emit::Csharp {
            return Err(Failure::Call("--namespace is for --emit csharp".into()));
        }
        if self.emit == Emit::Object && self.output.is_none() && std::io::stdout().is_terminal() {
            return Err(Failure::Call("an object is not for a terminal; name its file with -o".into()));
        }
        let analysis = script::load(&self.choice.file, console)?;
        let prefix = self.prefix.unwrap_or_else(|| c::prefix_for(&self.choice.file));
        let module = || Result::Ok(analysis.plan(Subject::Game(self.choice.choose(&analysis)?)).lower(false));
        let bytes = match self.emit {
            Emit::Object => {
                let tree = self.choice.choose(&analysis)?;
                let symbol = c::object_symbol(&analysis.program, &prefix, tree);
                native::object(&analysis.plan(Subject::Game(tree)), &analysis.files, &symbol, self.target.as_deref())?
            }
            Emit::Rust => bindings::rust(&analysis).into_bytes(),
            Emit::C => c::header(&analysis, &prefix).into_bytes(),
            Emit::Csharp => {
                let namespace = self.namespace.unwrap_or_else(|| csharp::namespace_for(&self.choice.file));
                csharp::source(&analysis, &namespace).into_bytes()
            }
            Emit::Ir => module()?.to_string().into_bytes(),
            Emit::Clif => native::clif(&module()?)?.into_bytes(),
        };
        match &self.output {
            Some(path) => Inputs::of(&analysis.files).output(path)?.write(&bytes)?,
            None => console.write(bytes),
        }
        Ok(())
    }
}
