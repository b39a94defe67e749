//! A `.bt` file as an asset.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_reflect::TypePath;
use ramus::{CompileError, Compiler, Program, Sources};

/// A `.bt` file, compiled with all that it imports.
///
/// One with errors loads too, so that Bevy goes on watching its imports.
#[derive(Asset, TypePath, Clone)]
pub struct RamusScript(pub(crate) Arc<Result<Program, CompileError>>);

impl RamusScript {
    /// Its program, or its errors.
    pub fn program(&self) -> Result<&Program, &CompileError> {
        (*self.0).as_ref()
    }
}

/// The compiler cannot await, so it runs again whenever it has asked for files that are yet to be read.
#[derive(Default)]
struct Files {
    read: HashMap<PathBuf, Result<Vec<u8>, String>>,
    wanted: RefCell<BTreeSet<PathBuf>>,
}

impl Sources for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.identity(path);
        match self.read.get(&path) {
            Some(read) => read.clone().map_err(io::Error::other),
            None if !path.components().all(|part| matches!(part, Component::Normal(_))) => {
                Err(io::Error::other("it is outside the assets"))
            }
            None => {
                self.wanted.borrow_mut().insert(path);
                Err(io::ErrorKind::NotFound.into())
            }
        }
    }
}

#[derive(TypePath, Default)]
pub(crate) struct Loader {
    loaded: Mutex<HashMap<AssetPath<'static>, Loaded>>,
}

/// The bytes of a script that has been loaded as an asset, and the imports that Bevy watches for it.
type Loaded = (Vec<u8>, HashSet<AssetPath<'static>>);

impl Loader {
    /// Bevy would go round for ever between two assets that each depend on the other. So an import that already
    /// watches `root` is not read through Bevy, and this gives its bytes instead.
    fn in_circle(&self, root: &AssetPath<'static>, import: &AssetPath<'static>) -> Option<Vec<u8>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((bytes, _)) = loaded.get(import).filter(|(_, watched)| watched.contains(root)) {
            log::warn!("{root} and {import} import each other, so {root} is not reloaded when {import} changes");
            return Some(bytes.clone());
        }
        loaded.entry(root.clone()).or_default().1.insert(import.clone());
        None
    }
}

impl AssetLoader for Loader {
    type Asset = RamusScript;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, reader: &mut dyn Reader, (): &(), context: &mut LoadContext<'_>) -> io::Result<RamusScript> {
        let (root, mut files, mut bytes) = (context.path().clone(), Files::default(), Vec::new());
        reader.read_to_end(&mut bytes).await?;
        self.loaded
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(root.clone(), (bytes.clone(), HashSet::new()));
        files.read.insert(files.identity(root.path()), Ok(bytes));
        loop {
            let compiled = Compiler::new().compile(&files, root.path());
            let wanted = files.wanted.take();
            if wanted.is_empty() {
                // This generates the trees' code here, and not in a frame. The plugin reports any that it cannot use.
                compiled.iter().for_each(|program| program.trees().iter().for_each(|tree| _ = program.crowd(tree)));
                return Ok(RamusScript(Arc::new(compiled)));
            }
            for path in wanted {
                let import = AssetPath::from_path_buf(path.clone()).with_source(root.source().clone_owned());
                let read = match self.in_circle(&root, &import) {
                    Some(bytes) => Ok(bytes),
                    None => context.read_asset_bytes(import).await.map_err(|error| error.to_string()),
                };
                files.read.insert(path, read);
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["bt"]
    }
}
