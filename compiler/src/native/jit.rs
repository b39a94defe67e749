//! Machine code in this process's own memory.
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;
use std::sync::Mutex;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{BranchProtection, JITBuilder, JITMemoryKind, JITMemoryProvider, JITModule, SystemMemoryProvider};
use cranelift_module::ModuleResult;
use ramus_runtime::abi::NativeEntry;
use ramus_runtime::engine::image::{Code, Needs};
use ramus_runtime::error::Error;
use ramus_runtime::ir::Verified;

use super::{Compiled, Goal, compile, define, failure, finish_isa};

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

/// Hands out pieces of one allocation. The system's provider maps each page run apart, and calls reach only 2 GB;
/// Cranelift's arena panics where executable memory is refused.
struct OneMapping {
    system: SystemMemoryProvider,
    free: Range<usize>,
}

impl OneMapping {
    fn new(functions: &[Compiled]) -> io::Result<Self> {
        // Cranelift pads before each function, and on AArch64 leaves room for a veneer for each call.
        let size = functions.iter().map(|function| function.code.len() + 64 * (1 + function.relocations.len())).sum();
        let mut system = SystemMemoryProvider::new();
        let start = system.allocate(size, 64, JITMemoryKind::Executable)?.expose_provenance();
        Ok(Self { system, free: start..start + size })
    }
}

impl JITMemoryProvider for OneMapping {
    fn allocate(&mut self, size: usize, align: u64, _: JITMemoryKind) -> io::Result<*mut u8> {
        let start = self.free.start.next_multiple_of(align as usize);
        if start + size > self.free.end {
            return Err(io::Error::other("the code is larger than foreseen"));
        }
        self.free.start = start + size;
        Ok(std::ptr::with_exposed_provenance_mut(start))
    }

    unsafe fn free_memory(&mut self) {
        // SAFETY: the caller's promise.
        unsafe { self.system.free_memory() }
    }

    fn finalize(&mut self, protection: BranchProtection) -> ModuleResult<()> {
        self.system.finalize(protection)
    }
}

fn this_processor() -> Result<OwnedTargetIsa, Error> {
    finish_isa(cranelift_native::builder().map_err(failure)?, false)
}

/// Compiles a module for this processor, and gives the size of its code and tables too.
pub fn jit(module: &Verified) -> Result<(Code, usize), Error> {
    let isa = this_processor()?;
    let mut functions = compile(&*isa, module, Goal::Jit)?;
    let tables: Vec<_> = functions.iter_mut().flat_map(|function| function.tables.drain(..)).collect();
    let sizes = functions.iter().map(|function| function.code.len());
    let size = sizes.chain(tables.iter().map(|table| size_of_val(&table[..]))).sum();
    let mut builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
    builder.memory_provider(Box::new(OneMapping::new(&functions).map_err(failure)?));
    let mut target = JITModule::new(builder);
    let addresses = define(&mut target, functions).and_then(|entries| {
        target.finalize_definitions().map_err(failure)?;
        Ok(entries.map(|id| target.get_finalized_function(id)))
    });
    let mapping = Mapping(Mutex::new(Some(target)));
    let addresses = addresses?;
    // SAFETY: `declare` gave the entries this signature, in the platform's C convention.
    let entries = addresses.map(|address| unsafe { std::mem::transmute::<*const u8, NativeEntry>(address) });
    // SAFETY: the code is a translation of this verified module, and it and its tables stay in memory.
    Ok((unsafe { Code::native(entries, Needs::of(module), module.scratch.clone(), Box::new((mapping, tables))) }, size))
}

/// Cranelift's own form of a module.
pub fn clif(module: &Verified) -> Result<String, Error> {
    Ok(compile(&*this_processor()?, module, Goal::Listing)?.into_iter().map(|function| function.listing).collect())
}
