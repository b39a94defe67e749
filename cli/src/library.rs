//! Tells a library from a program, so that it is not scolded for what its importers use.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use ramus::{Disk, Sources};
use ramus_grammar::FileId;
use ramus_grammar::ast::ItemKind;

/// Which files are imported, by identity. Each script is read once, and each folder searched once.
#[derive(Default)]
pub struct Libraries {
    of_known: OnceCell<HashSet<PathBuf>>,
    by_folder: RefCell<HashMap<PathBuf, HashSet<PathBuf>>>,
    by_script: RefCell<HashMap<PathBuf, Vec<PathBuf>>>,
}

impl Libraries {
    /// Whether one of the `known` scripts, which must be the same in every call, or one around the file imports it.
    pub fn contains(&self, path: &Path, sources: &impl Sources, known: &[PathBuf]) -> bool {
        let identity = sources.identity(path);
        let in_folder = |folder: &Path| {
            let mut by_folder = self.by_folder.borrow_mut();
            by_folder
                .entry(folder.into())
                .or_insert_with(|| self.imported_by(near(folder), sources))
                .contains(&identity)
        };
        self.of_known.get_or_init(|| self.imported_by(known.iter().cloned(), sources)).contains(&identity)
            || folders_around(&identity).any(in_folder)
    }

    /// Those of the `known` scripts that import a file, however indirectly.
    pub fn importers<'a>(&self, identity: &Path, sources: &impl Sources, known: &'a [PathBuf]) -> Vec<&'a Path> {
        // An import may lead through a file that is not known.
        let (mut scripts, mut direct) = (VecDeque::from(known.to_vec()), HashMap::<PathBuf, Vec<PathBuf>>::new());
        let mut seen = HashSet::new();
        while let Some(script) = scripts.pop_front() {
            let own = sources.identity(&script);
            if seen.insert(own.clone()) {
                for imported in self.imported_by(std::iter::once(script), sources) {
                    direct.entry(imported.clone()).or_default().push(own.clone());
                    scripts.push_back(imported);
                }
            }
        }
        let (mut found, mut pending) = (HashSet::new(), vec![identity]);
        while let Some(file) = pending.pop() {
            let importers = direct.get(file).into_iter().flatten().map(PathBuf::as_path);
            pending.extend(importers.filter(|&importer| importer != identity && found.insert(importer)));
        }
        known.iter().map(PathBuf::as_path).filter(|script| found.contains(&*sources.identity(script))).collect()
    }

    fn imported_by(&self, scripts: impl Iterator<Item = PathBuf>, sources: &impl Sources) -> HashSet<PathBuf> {
        let (mut by_script, mut imported) = (self.by_script.borrow_mut(), HashSet::new());
        for script in scripts {
            imported
                .extend(by_script.entry(script).or_insert_with_key(|script| imports(script, sources)).iter().cloned());
        }
        imported
    }
}

/// The other files that a script imports.
fn imports(script: &Path, sources: &impl Sources) -> Vec<PathBuf> {
    let text = sources.read(script).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let Some(text) = text.filter(|text| text.contains("import")) else { return Vec::new() };
    let (folder, own) = (script.parent().unwrap_or(Path::new("")), sources.identity(script));
    let items = ramus_grammar::parse(FileId(0), text.trim_start_matches('\u{feff}')).items.into_iter();
    let targets = items.filter_map(|item| if let ItemKind::Import(target) = item.kind { Some(target) } else { None });
    targets.map(|target| sources.identity(&folder.join(target.text))).filter(|target| *target != own).collect()
}

/// The disk, which looks for a file's importers among some known scripts and in the folders around the file.
pub struct Neighbourhood<'a> {
    known: &'a [PathBuf],
    libraries: Libraries,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(known: &'a [PathBuf]) -> Self {
        Self { known, libraries: Libraries::default() }
    }
}

impl Sources for Neighbourhood<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read(path)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }

    fn is_imported(&self, path: &Path) -> bool {
        self.libraries.contains(path, &Disk, self.known)
    }
}

/// A file's own folder, and the one above.
pub fn folders_around(file: &Path) -> impl Iterator<Item = &Path> {
    file.ancestors().skip(1).take(2)
}

/// The scripts in a folder, and in those directly inside it.
pub fn near(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = ignore::WalkBuilder::new(folder).max_depth(Some(2)).require_git(false).build().take(2000);
    entries.flatten().map(ignore::DirEntry::into_path).filter(|path| crate::disk::is_script(path))
}
