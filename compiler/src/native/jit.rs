//! Machine code in this process's own memory.
#![allow(unsafe_code)]

use std::fmt::Write;
use std::sync::Mutex;

use cranelift_jit::{JITBuilder, JITModule};
use ramus_runtime::engine::image::{Code, NativeEntry, Needs};
use ramus_runtime::error::Error;
use ramus_runtime::ir::Verified;

use super::{define, failure, finish_isa};

/// Frees the code when its last user goes; a `JITModule` alone would leak it. The mutex only makes it `Sync`.
struct Mapping(Mutex<Option<JITModule>>);

impl Drop for Mapping {
    fn drop(&mut self) {
        if let Ok(Some(module)) = self.0.get_mut().map(Option::take) {
            // SAFETY: the entries lie beside this in one `Code`, which is borrowed for as long as any of them runs.
            unsafe { module.free_memory() };
        }
    }
}

fn with_module<T>(work: impl FnOnce(&mut JITModule) -> Result<T, Error>) -> Result<(T, Mapping), Error> {
    let isa = finish_isa(cranelift_native::builder().map_err(failure)?, false)?;
    let mut target = JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
    let result = work(&mut target);
    let mapping = Mapping(Mutex::new(Some(target)));
    Ok((result?, mapping))
}

/// Compiles a module for this processor, and gives the size of its code too.
pub fn jit(module: &Verified) -> Result<(Code, usize), Error> {
    let mut size = 0;
    let (addresses, mapping) = with_module(|target| {
        let entries = define(target, module, |_, context| {
            size += context.compiled_code().map_or(0, |code| code.code_buffer().len())
        })?;
        target.finalize_definitions().map_err(failure)?;
        Ok(entries.map(|id| target.get_finalized_function(id)))
    })?;
    // SAFETY: `declare` gave the entries this signature, in the platform's C convention.
    let entries = addresses.map(|address| unsafe { std::mem::transmute::<*const u8, NativeEntry>(address) });
    // SAFETY: the code is a translation of this verified module, and `mapping` keeps it in memory.
    Ok((unsafe { Code::native(entries, Needs::of(module), Box::new(mapping)) }, size))
}

/// Cranelift's own form of a module.
pub fn clif(module: &Verified) -> Result<String, Error> {
    let mut text = String::new();
    with_module(|target| {
        define(target, module, |function, context| _ = writeln!(text, "; {:?}\n{}", function.name, context.func))
    })?;
    Ok(text)
}
