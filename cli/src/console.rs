//! The two output streams, and the ways in which a command can fail.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use clap::ColorChoice;

pub enum Failure {
    /// Status 1. What is wrong has been printed.
    Scripts,
    /// Status 2, with its message.
    Call(String),
    /// Status 2. The message has been printed.
    Reported,
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl From<ramus_runtime::error::Error> for Failure {
    fn from(error: ramus_runtime::error::Error) -> Self {
        Failure::Call(error.to_string())
    }
}

pub struct Console {
    out: BufWriter<io::Stdout>,
    /// The first write that failed. Nothing is written after it.
    broken: Option<io::Error>,
    /// Whether the command has gone on after an error.
    failed: bool,
    pub colour_out: bool,
    pub colour_err: bool,
}

impl Console {
    pub fn new(choice: ColorChoice) -> Self {
        let allowed = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let colour = |terminal| choice == ColorChoice::Always || choice == ColorChoice::Auto && allowed && terminal;
        let (colour_out, colour_err) = (colour(io::stdout().is_terminal()), colour(io::stderr().is_terminal()));
        Self { out: BufWriter::new(io::stdout()), broken: None, failed: false, colour_out, colour_err }
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        if self.broken.is_none() {
            self.broken = self.out.write_all(bytes.as_ref()).err();
        }
    }

    pub fn line(&mut self, line: impl Display) {
        self.write(format!("{line}\n"));
    }

    /// Whether nobody reads the results any more.
    pub fn is_closed(&self) -> bool {
        self.broken.is_some()
    }

    pub fn flush(&mut self) {
        if self.broken.is_none() {
            self.broken = self.out.flush().err();
        }
    }

    /// Writes a line to standard error, after the results so far.
    pub fn say(&mut self, line: impl Display) {
        self.flush();
        _ = writeln!(io::stderr(), "{line}");
    }

    pub fn error(&mut self, message: &str) {
        self.say(format!("{}: {message}", paint("error", RED, self.colour_err)));
    }

    /// Reports a wrong path or call at once, so that the command can do the rest. It will still end with status 2.
    pub fn carry_on<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        let Err(Failure::Call(message)) = result else { return result.map(Some) };
        self.error(&message);
        self.failed = true;
        Ok(None)
    }

    /// A closed pipe is no error; a full disk is.
    pub fn finish(&mut self) -> Result {
        self.flush();
        match &self.broken {
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::Call(format!("cannot write the results: {error}")))
            }
            _ if self.failed => Err(Failure::Reported),
            _ => Ok(()),
        }
    }
}

pub const RED: &str = "1;31";
pub const GREEN: &str = "32";
pub const YELLOW: &str = "33";
pub const DIM: &str = "2";

pub fn paint(text: impl Display, style: &str, colour: bool) -> String {
    if colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_string() }
}

/// Text from a script or a path, made safe to stand within one line of output.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub use ramus_compiler::source::shorten;
