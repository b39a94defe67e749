//! Trees that were compiled ahead of time: what an object file exports, and how that becomes a program.
#![allow(unsafe_code)]

use std::path::PathBuf;
use std::sync::Arc;

use crate::abi::{self, NativeEntry};
use crate::digest::Digest;
use crate::engine::image::{Code, Image, Needs};
use crate::engine::program::{Library, Program};
use crate::error::{Error, ErrorKind};
use crate::ir::Scratch;
use crate::schema::Schema;

/// What an object adds to its symbol for a second one, which holds the address of the first. Nothing else has such a
/// name, so safe Rust may link to it.
pub const RUST_SUFFIX: &str = "__ramus_object";

/// The start of the symbol that an object exports. Its schema and each build's scratch follow, in postcard's encoding.
#[repr(C)]
pub struct Object {
    /// The only field that is the same in every release.
    stamp: Stamp,
    /// Of the plain build, then of the traced one.
    entries: [[NativeEntry; abi::ENTRIES]; 2],
    schema_length: u64,
}

/// `ramus`, the runtime's version and a digest of its interface, padded with spaces.
type Stamp = [u8; 64];

/// Where the first entry's address lies.
pub const ENTRIES: usize = size_of::<Stamp>();

/// The digest tells apart two commits with one version, so that nobody has to remember to raise a number.
fn stamp() -> Stamp {
    const INTERFACE: u64 = {
        let sources = [
            include_str!("../abi.rs"),
            include_str!("object.rs"),
            include_str!("../place.rs"),
            include_str!("../schema.rs"),
            include_str!("../value/types.rs"),
            include_str!("../value/mod.rs"),
            include_str!("../ir/mod.rs"),
        ];
        let (mut digest, mut source) = (Digest::EMPTY, 0);
        while source < sources.len() {
            let (bytes, mut at) = (sources[source].as_bytes(), 0);
            while at < bytes.len() {
                // A checkout may have either line ending.
                digest = if bytes[at] == b'\r' { digest } else { digest.with(bytes[at]) };
                at += 1;
            }
            source += 1;
        }
        digest.0
    };
    let text = format!("ramus {} ({:08x})", env!("CARGO_PKG_VERSION"), INTERFACE >> 32);
    std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(b' '))
}

/// The bytes of an object's symbol, with zeros for the addresses of its entries.
pub fn contents(schema: &Schema, scratches: [&Scratch; 2]) -> Vec<u8> {
    let schema = postcard::to_stdvec(&(schema, scratches)).expect("a schema has no part that postcard refuses");
    [&stamp()[..], &[0; 2 * 8 * abi::ENTRIES], &(schema.len() as u64).to_le_bytes(), &schema].concat()
}

/// # Safety
///
/// `object` must be the address of a symbol that some release of Ramus wrote, which stays loaded from now on.
pub unsafe fn image(object: *const Object) -> Result<Arc<Image>, Error> {
    // SAFETY: the caller's promise, and every release begins with a stamp.
    let found = unsafe { object.cast::<Stamp>().read() };
    if found != stamp() {
        let [found, own] = [found, stamp()].map(|stamp| stamp.trim_ascii_end().escape_ascii().to_string());
        let message = format!("the object was built by {found}, but this runtime is {own}; build the object again");
        return Err(Error::new(ErrorKind::Engine, message));
    }
    // SAFETY: this very runtime laid it out.
    let (entries, schema) = unsafe {
        ((*object).entries, std::slice::from_raw_parts(object.add(1).cast(), (*object).schema_length as usize))
    };
    let (schema, scratches): (Schema, [Scratch; 2]) = postcard::from_bytes(schema)
        .map_err(|error| Error::new(ErrorKind::Engine, format!("the object is damaged: {error}")))?;
    let needs = Needs::of_schema(&schema);
    // SAFETY: the entries were compiled from the verified modules of this schema, and are never unloaded.
    let native =
        move |build: usize| unsafe { Code::native(entries[build], needs, scratches[build].clone(), Box::new(())) };
    let build = move |traced: bool| Ok(native(traced.into()));
    Ok(Arc::new(Image::new(schema, build)))
}

/// # Safety
///
/// As for [`image`].
pub unsafe fn program(object: *const Object) -> Result<Program, Error> {
    // SAFETY: the caller's promise.
    Ok(Program::new(Arc::new(Linked(unsafe { image(object) }?))))
}

struct Linked(Arc<Image>);

impl Library for Linked {
    fn image(&self, tree: &str) -> Result<Arc<Image>, Error> {
        let own = &self.0.schema().tree;
        let other = || Error::new(ErrorKind::UnknownName, format!("the object holds the tree `{own}`, not `{tree}`"));
        (own == tree).then(|| self.0.clone()).ok_or_else(other)
    }

    fn trees(&self) -> Vec<&str> {
        vec![&self.0.schema().tree]
    }

    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}
