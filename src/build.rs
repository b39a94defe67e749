//! Bindings and objects from a build script.

use std::path::{Path, PathBuf};

use ramus_compiler::{Analysis, bindings};

use crate::compile::{analyse, diagnostics, files};
use crate::disk::Disk;

/// Generates the bindings for a script. Call it from `build.rs`, and take them in with
/// [`include_bindings!`](crate::include_bindings), under the file's name without its extension.
///
/// The script's errors fail the build and its warnings are shown in it. The build runs again when the script or
/// one of its imports changes.
///
/// ```no_run
/// ramus::build_bindings("ai/minion.bt");
/// ```
///
/// # Panics
///
/// Outside a build script, where there is no `OUT_DIR`.
pub fn build_bindings(script: impl AsRef<Path>) {
    let script = script.as_ref();
    build(script, true, |analysis| Ok((script.with_extension("rs"), bindings::rust(analysis).into_bytes())));
}

/// As [`build_bindings`], for a game that uses `bevy_ramus`: the bindings have Bevy's own `Entity` and `Vec3`.
pub fn build_bevy_bindings(script: impl AsRef<Path>) {
    let script = script.as_ref();
    build(script, true, |analysis| Ok((script.with_extension("rs"), bindings::bevy(analysis).into_bytes())));
}

/// Compiles a tree ahead of time, for the platform that cargo builds for, and links it into the package, be that a
/// program or a library. Call it from `build.rs`, and get its program from
/// [`linked_program!`](crate::linked_program).
///
/// Its symbol is named as by `ramus build --emit object`: this one's is `minion_object_approach`.
///
/// ```no_run
/// ramus::build_object("ai/minion.bt", "Approach");
/// ```
///
/// # Panics
///
/// Outside a build script, where there is no `OUT_DIR`.
#[cfg(feature = "object")]
pub fn build_object(script: impl AsRef<Path>, tree: &str) {
    let script = script.as_ref();
    let (target, mut symbol) = (std::env::var("TARGET").ok(), String::new());
    let library = build(script, false, |analysis| {
        let name = tree;
        let tree = analysis.tree(name).ok_or_else(|| format!("{} has no tree `{name}`", script.display()))?;
        if !analysis.program[tree].nodes.is_empty() {
            return Err(ramus_compiler::diagnostics::control::needs_nodes(name));
        }
        symbol = bindings::c::object_symbol(&analysis.program, &bindings::c::prefix_for(script), tree);
        let plan = analysis.plan(ramus_compiler::Subject::Game(tree));
        let object = ramus_compiler::native::object(&plan, &analysis.files, &symbol, target.as_deref());
        static_library(&symbol, &object.map_err(|error| error.to_string())?, target.as_deref().unwrap_or_default())
            .map_err(|error| format!("cannot make a library of `{symbol}`: {error}"))
    });
    let Some(library) = library else { return };
    tell("rustc-link-search", &format!("native={}", library.parent().unwrap_or(&library).display()));
    tell("rustc-link-lib", &format!("static={symbol}"));
    // If the package has a library, cargo gives the above to that alone, and its programs need not use it.
    tell("rustc-link-arg", &library.display().to_string());
}

/// A file's name and bytes. Unlike a bare object, a static library goes with a crate into whatever depends on it.
#[cfg(feature = "object")]
fn static_library(name: &str, object: &[u8], target: &str) -> std::io::Result<(PathBuf, Vec<u8>)> {
    use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};

    let (file, kind) = match target {
        _ if target.ends_with("-msvc") => (format!("{name}.lib"), ArchiveKind::Coff),
        _ if target.contains("-apple-") => (format!("lib{name}.a"), ArchiveKind::Darwin),
        _ => (format!("lib{name}.a"), ArchiveKind::Gnu),
    };
    let members = [NewArchiveMember::new(object, &DEFAULT_OBJECT_READER, format!("{name}.o"))];
    let mut bytes = std::io::Cursor::new(Vec::new());
    write_archive_to_stream(&mut bytes, &members, kind, false, None)?;
    Ok((file.into(), bytes.into_inner()))
}

fn tell(what: &str, text: &str) {
    text.lines().for_each(|line| println!("cargo::{what}={line}"));
}

/// `make` gives a file's name and bytes. This gives its path, unless the build has been told to fail.
fn build(
    script: &Path,
    warnings: bool,
    make: impl FnOnce(&Analysis) -> Result<(PathBuf, Vec<u8>), String>,
) -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("Ramus is called from a build script"));
    let analysis = analyse(&Disk, script, warnings);
    for file in analysis.as_ref().map_or_else(|error| error.files().to_vec(), files) {
        tell("rerun-if-changed", &file.display().to_string());
    }
    let built = analysis.map_err(|error| error.to_string()).and_then(|analysis| {
        diagnostics(&analysis).iter().for_each(|warning| tell("warning", &warning.to_string()));
        let (name, bytes) = make(&analysis)?;
        let path = folder.join(name.file_name().unwrap_or_default());
        std::fs::write(&path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        Ok(path)
    });
    built.inspect_err(|error| tell("error", error)).ok()
}
