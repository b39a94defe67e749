//! `ramus explain`

use clap::Args;
use ramus_compiler::codes;

use crate::console::{Console, Failure, Result};

#[derive(Args)]
pub struct Explain {
    /// A diagnostic's code, such as E0301; without one, all are listed
    code: Option<String>,
}

impl Explain {
    pub fn run(self, console: &mut Console) -> Result {
        let Some(wanted) = self.code else {
            codes().for_each(|code| console.line(format!("{}  {}", code.id, code.title)));
            return Ok(());
        };
        let unknown = || Failure::Call(format!("there is no code `{wanted}`; `ramus explain` lists them"));
        let code = codes().find(|code| code.id.eq_ignore_ascii_case(wanted.trim())).ok_or_else(unknown)?;
        console.line(format!("{}: {}\n\n{}", code.id, code.title, textwrap::fill(code.explanation, 100)));
        for (heading, script) in [("Wrong", code.wrong), ("Right", code.right)] {
            if !script.is_empty() {
                console.line(format!("\n{heading}:\n\n{}", textwrap::indent(script, "    ")));
            }
        }
        Ok(())
    }
}
