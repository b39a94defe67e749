//! Doing something again whenever a script changes. Editors save by replacing a file, so it is folders that are
//! watched; and each by itself, so that one that cannot be read hides no other.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::{ErrorKind, RecursiveMode, Watcher};

use crate::console::{Console, Failure, Result};
use crate::disk;

/// `work` adds the folders of the files that it has read to those of the `paths`.
pub fn repeat(
    paths: &[PathBuf],
    console: &mut Console,
    work: impl Fn(&mut Console, &mut BTreeSet<PathBuf>) -> Result,
) -> Result {
    let cannot_watch = |error: notify::Error| Failure::Call(format!("cannot watch for changes: {error}"));
    let (sender, events) = std::sync::mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
    let mut watch = |folders: BTreeSet<PathBuf>, watched: &mut HashSet<PathBuf>| {
        for folder in folders {
            match (!watched.contains(&folder)).then(|| watcher.watch(&folder, RecursiveMode::NonRecursive)) {
                Some(Ok(())) => _ = watched.insert(folder),
                Some(Err(error)) if matches!(error.kind, ErrorKind::MaxFilesWatch) => return Err(cannot_watch(error)),
                // The work reports a folder that cannot be read.
                Some(Err(_)) | None => {}
            }
        }
        Ok(())
    };
    let resolve = |path: &PathBuf| std::fs::canonicalize(path).map_err(|error| disk::unreadable(path, &error));
    let paths = disk::or_here(paths).iter().map(resolve).collect::<Result<Vec<_>>>()?;
    let mut watched = HashSet::new();
    while !console.is_closed() {
        watch(paths.iter().flat_map(|path| folders_of(path)).collect(), &mut watched)?;
        let mut read = BTreeSet::new();
        if let Err(Failure::Call(message)) = work(console, &mut read) {
            console.error(&message);
        }
        watch(read, &mut watched)?;
        console.say("watching for changes");
        let mut matters = |event: notify::Result<notify::Event>| {
            let paths = event.into_iter().filter(|event| !event.kind.is_access()).flat_map(|event| event.paths);
            // A folder that has changed may be another by now, and is watched anew.
            paths.filter(|path| watched.remove(path) || disk::is_script(path) || path.is_dir()).count() > 0
        };
        if !events.iter().any(&mut matters) {
            break;
        }
        // One save is several events.
        std::thread::sleep(Duration::from_millis(80));
        events.try_iter().for_each(|event| _ = matters(event));
    }
    Ok(())
}

/// A file's folder, or a folder with all that are searched under it.
fn folders_of(path: &Path) -> Vec<PathBuf> {
    match path.parent().filter(|_| !path.is_dir()) {
        Some(parent) => vec![parent.into()],
        None => disk::entries(path).flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_dir()).collect(),
    }
}
