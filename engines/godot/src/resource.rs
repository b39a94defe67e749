//! A `.bt` file as a resource. It is read through Godot's file system, so it may lie in a pack.

use std::cell::Cell;
use std::io;
use std::path::Path;

use godot::classes::{FileAccess, IResourceFormatLoader, ResourceLoader};
use godot::prelude::*;
use ramus::{CompileError, Compiler, Program, Sources};

use crate::world;

/// A `.bt` file. It is compiled, with its imports, when it is first needed.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct RamusScript {
    #[var(usage_flags = [STORAGE])]
    pub file: GString,
}

#[godot_api]
impl RamusScript {
    /// The trees that an agent can run.
    #[func]
    pub fn get_trees(&self) -> PackedStringArray {
        let program = world::stage(&self.file.to_string()).program();
        program.iter().flat_map(Program::trees).map(GString::from).collect()
    }
}

struct Files;

impl Sources for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = godot_path(path);
        match FileAccess::file_exists(&path) {
            true => Ok(FileAccess::get_file_as_bytes(&path).to_vec()),
            false => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

/// To a `Path`, `res://` is a folder `res:`.
pub fn godot_path(path: &Path) -> String {
    let path = path.to_string_lossy().replace('\\', "/");
    let path = path.split_once(":/").map_or(path.clone(), |(to, rest)| format!("{to}://{}", rest.trim_matches('/')));
    GString::from(&path).simplify_path().to_string()
}

/// The same for the paths in a message.
pub fn with_godot_paths(text: &str) -> String {
    let mend = |text: String, root: &str| text.replace(&format!("{root}/"), root).replace(root, &format!("{root}/"));
    ["res:/", "user:/"].into_iter().fold(text.into(), mend)
}

/// Also gives the files that were read, of which `file` is the first.
pub fn compile(file: &str) -> (Result<Program, CompileError>, Vec<String>) {
    let compiled = Compiler::new().compile(&Files, file);
    let files = compiled.as_ref().map_or_else(|error| error.files().to_vec(), Program::files);
    (compiled, files.iter().map(|file| godot_path(file)).collect())
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
struct RamusScriptLoader;

#[godot_api]
impl IResourceFormatLoader for RamusScriptLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        [GString::from("bt")].into()
    }

    fn handles_type(&self, name: StringName) -> bool {
        name == "RamusScript" || name == "Resource"
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if path.get_extension().to_lower() == "bt" { "RamusScript" } else { "" }.into()
    }

    /// An export of chosen scenes takes these along.
    fn get_dependencies(&self, path: GString, _add_types: bool) -> PackedStringArray {
        compile(&path.to_string()).1.iter().skip(1).map(GString::from).collect()
    }

    /// A script with errors loads too, so that its scene does.
    fn load(&self, path: GString, _original: GString, _threads: bool, _cache: i32) -> Variant {
        match FileAccess::file_exists(&path) {
            true => Gd::from_object(RamusScript { file: path }).to_variant(),
            false => godot::global::Error::ERR_FILE_NOT_FOUND.to_variant(),
        }
    }
}

thread_local!(static LOADER: Cell<Option<Gd<RamusScriptLoader>>> = const { Cell::new(None) });

pub fn add_loader() {
    let loader = RamusScriptLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn remove_loader() {
    if let Some(loader) = LOADER.take() {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}
