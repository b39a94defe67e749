//! `ramus check`

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use clap::Args;
use ramus::{Disk, Sources};
use ramus_compiler::diagnostics::count;
use ramus_compiler::source::SourceFile;
use ramus_compiler::{Analysis, Batch, fixes};
use ramus_grammar::Span;

use crate::console::{Console, Failure, Result};
use crate::library::Neighbourhood;
use crate::report::{Format, Reporter, hints_last};
use crate::{disk, output, watch};

#[derive(Args)]
pub struct Check {
    /// Scripts, or folders of them [default: .]
    paths: Vec<PathBuf>,
    #[arg(long, default_value = "human")]
    format: Format,
    /// Fail on warnings too; hints never fail
    #[arg(long)]
    deny_warnings: bool,
    /// Apply the fixes that are certain, and report what is left
    #[arg(long)]
    fix: bool,
    /// Check again whenever a script changes
    #[arg(long)]
    watch: bool,
}

impl Check {
    pub fn run(self, console: &mut Console) -> Result {
        match self.watch {
            true => watch::repeat(&self.paths, console, |console, folders| self.once(console, folders)),
            false => self.once(console, &mut BTreeSet::new()),
        }
    }

    /// `folders` collects those of every file that was read.
    fn once(&self, console: &mut Console, folders: &mut BTreeSet<PathBuf>) -> Result {
        let scripts = disk::scripts(&self.paths, console)?;
        let mut batch = Batch::new(&Disk, &scripts);
        if self.fix && batch.scripts.contains(&None) {
            for (path, _) in scripts.iter().zip(&batch.scripts).filter(|(_, sound)| sound.is_none()) {
                let outcome = fix(path, console);
                console.carry_on(outcome)?;
            }
            batch = Batch::new(&Disk, &scripts);
        }
        let folder = |file: &SourceFile| Disk.identity(&file.path).parent().map(Path::to_owned);
        folders.extend(batch.files.0.iter().filter_map(folder));
        let sources = Neighbourhood::new(&scripts);
        let (mut reporter, mut seen) = (Reporter::new(self.format), HashSet::new());
        let (mut checked, mut by_severity, mut hidden, mut fixable) = (0, [0; 3], 0, 0);
        for ((path, sound), in_batch) in scripts.iter().zip(&batch.scripts).zip(batch.warnings(&sources)) {
            let alone;
            let (files, diagnostics) = if sound.is_some() {
                (&batch.files, &in_batch)
            } else {
                let analysis = Analysis::new(&sources, path).map_err(|error| disk::unreadable(path, &error));
                let Some(analysis) = console.carry_on(analysis)? else { continue };
                alone = analysis;
                folders.extend(alone.files.0.iter().filter_map(folder));
                (&alone.files, &alone.diagnostics)
            };
            checked += 1;
            let mut identities = HashMap::new();
            let fresh = hints_last(diagnostics).filter(|found| {
                let Span { file, start, end } = found.span;
                let identity = identities.entry(file).or_insert_with(|| Disk.identity(&files[file].path));
                seen.insert((identity.clone(), start, end, found.code.id))
            });
            for (number, diagnostic) in fresh.enumerate() {
                by_severity[diagnostic.code.severity() as usize] += 1;
                fixable += usize::from(diagnostic.fix.as_ref().is_some_and(|fix| fix.certain));
                if number < self.format.most_shown() {
                    reporter.report(files, diagnostic, console)
                } else {
                    hidden += 1
                }
            }
        }
        reporter.finish(console);
        let notes = [(hidden, "not shown"), (if self.fix { 0 } else { fixable }, "can be mended with --fix")];
        let notes: String =
            notes.iter().filter(|(number, _)| *number > 0).map(|(number, note)| format!("; {number} {note}")).collect();
        let [errors, warnings, hints] = by_severity;
        let hints = if hints > 0 { format!(", {}", count(hints, "hint")) } else { String::new() };
        let found = if errors + warnings == 0 {
            "no problems".into()
        } else {
            format!("{}, {}", count(errors, "error"), count(warnings, "warning"))
        };
        console.say(format!("checked {}: {found}{hints}{notes}", count(checked, "file")));
        if errors > 0 || self.deny_warnings && warnings > 0 { Err(Failure::Scripts) } else { Ok(()) }
    }
}

fn fix(path: &Path, console: &mut Console) -> Result {
    // A file that cannot be read is reported when it is checked.
    if let Ok(Some((text, fixed, more))) = fixes::mend(&Disk, path) {
        output::rewrite(path, &text)?;
        let rest = if more { "; there are more, so run --fix again" } else { "" };
        console.say(format!("mended {} in {}{rest}", count(fixed, "mistake"), path.display()));
    }
    Ok(())
}
