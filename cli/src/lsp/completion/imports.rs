//! Completion of the path of an import.

use std::collections::BTreeSet;
use std::path::Path;

use gen_lsp_types::CompletionItemKind as Item;
use ramus::Sources;

use super::menu::Menu;
use crate::disk::is_script;
use crate::lsp::workspace::Workspace;

impl Menu<'_> {
    /// The scripts and folders in the folder that has been typed so far.
    pub(super) fn paths(&mut self, workspace: &Workspace, typed: &str) {
        let own = self.cursor.script.main();
        let done = typed.rfind('/').map_or(0, |slash| slash + 1);
        self.typed.start += done as u32;
        let folder = workspace.identity(&own.path.parent().unwrap_or(Path::new("")).join(".").join(&typed[..done]));
        let on_disk = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let open = workspace.open_paths().filter(|path| path.is_absolute()).map(|path| workspace.identity(path));
        let paths: BTreeSet<_> = on_disk.chain(open.filter(|path| path.parent() == Some(&folder))).collect();
        for path in paths.iter().filter(|path| **path != own.identity) {
            match path.file_name().and_then(|name| name.to_str()).filter(|name| !name.starts_with('.')) {
                Some(name) if path.is_dir() => self.quoted(&format!("{name}/"), Item::Folder),
                Some(name) if is_script(path) => self.quoted(name, Item::File),
                _ => {}
            }
        }
    }
}
