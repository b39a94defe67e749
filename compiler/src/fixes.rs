//! Applying the fixes that are certain.

use std::io;
use std::path::{Path, PathBuf};

use ramus_grammar::FileId;

use crate::Analysis;
use crate::diagnostics::Edit;
use crate::source::Sources;

/// A declaration shows one syntax error at a time, so mending goes in rounds. Each checks the whole program.
/// They stop once there have been the first number of them, and they have read the second number of bytes.
const PATIENCE: (usize, usize) = (50, 32 << 20);

/// Other sources, with one file replaced.
struct Edited<'a, S: ?Sized> {
    others: &'a S,
    identity: PathBuf,
    text: &'a str,
}

impl<S: Sources + ?Sized> Sources for Edited<'_, S> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if self.identity(path) == self.identity { Ok(self.text.into()) } else { self.others.read(path) }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.others.identity(path)
    }
}

/// The text of a file with every certain fix applied, how many those were, and whether more are left for another
/// call. `None` if there is none.
pub fn mend<S: Sources + ?Sized>(sources: &S, path: &Path) -> io::Result<Option<(String, usize, bool)>> {
    let mut analysis = Analysis::without_lints(sources, path)?;
    let (mut mended, mut total, mut rounds, mut read) = (None, 0, 0, 0);
    while (rounds < PATIENCE.0 || read < PATIENCE.1)
        && let Some((text, fixed)) = round(&analysis)
    {
        rounds += 1;
        read += analysis.files.0.iter().map(|file| file.text.len().max(1024)).sum::<usize>();
        analysis =
            Analysis::without_lints(&Edited { others: sources, identity: sources.identity(path), text: &text }, path)?;
        (mended, total) = (Some(text), total + fixed);
    }
    Ok(mended.map(|text| (text, total, round(&analysis).is_some())))
}

fn round(analysis: &Analysis) -> Option<(String, usize)> {
    let file = &analysis.files[FileId(0)];
    let fixes =
        analysis.diagnostics.iter().filter(|found| found.span.file == FileId(0)).filter_map(|found| found.fix.as_ref());
    let fixes: Vec<_> = fixes.filter(|fix| fix.certain).collect();
    let mut edits: Vec<&Edit> = fixes.iter().flat_map(|fix| &fix.edits).collect();
    edits.sort_by_key(|edit| edit.span);
    let mut text = String::from(if file.has_bom { "\u{feff}" } else { "" });
    let mut done = None;
    for edit in edits {
        // An edit that touches the one before it waits for the next round.
        if done.is_none_or(|done| {
            done < edit.span.start as usize || done == edit.span.start as usize && !edit.span.range().is_empty()
        }) {
            text += &file.text[done.unwrap_or(0)..edit.span.start as usize];
            text += &edit.text;
            done = Some(edit.span.end as usize);
        }
    }
    Some((text + &file.text[done?..], fixes.len()))
}
