//! Runs trees from object files, so that every test of the JIT can also test those.
#![allow(unsafe_code)]

use std::error::Error;
use std::process::Command;
use std::sync::Arc;

use ramus_compiler::{Analysis, Subject, native};
use ramus_runtime::engine::image::Image;
use ramus_runtime::engine::object::{self, Object};

pub fn image(analysis: &Analysis, subject: Subject) -> Result<Arc<Image>, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let [object, library] = ["tree.o", "tree.so"].map(|name| folder.path().join(name));
    std::fs::write(&object, native::object(&analysis.plan(subject), &analysis.files, "tree", None)?)?;
    if !Command::new("cc").args(["-shared", "-nostdlib", "-o"]).args([&library, &object]).status()?.success() {
        return Err("the object does not link".into());
    }
    // SAFETY: the library holds that object alone, and is never closed.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(library)?));
        Ok(object::image(*library.get::<*const Object>(b"tree")?)?)
    }
}
