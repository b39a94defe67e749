//! IR to machine code, through Cranelift. Nothing here knows about trees.

mod arithmetic;
mod jit;
#[cfg(feature = "object")]
mod object;
mod registers;
mod sweep;
mod tables;
mod translate;

use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{FuncId, Linkage, Module, ModuleReloc, ModuleRelocTarget};
use ramus_runtime::abi::{ENTRIES, Entry};
use ramus_runtime::error::{Error, ErrorKind};
use ramus_runtime::ir::{Space, Ty, Verified};

pub use jit::{clif, jit};
#[cfg(feature = "object")]
pub use object::object;

fn failure(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Engine, format!("cannot make native code here ({error}); use the interpreter instead"))
}

fn finish_isa(isa: isa::Builder, position_independent: bool) -> Result<OwnedTargetIsa, Error> {
    let mut flags = settings::builder();
    let chosen = [
        // The IR is simplified already. Cranelift's optimiser adds a third to the time, and hoists constants that then spill.
        ("opt_level", "none"),
        ("is_pic", if position_independent { "true" } else { "false" }),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("enable_multi_ret_implicit_sret", "true"),
        ("unwind_info", "false"),
    ];
    chosen.into_iter().try_for_each(|(name, value)| flags.set(name, value)).map_err(failure)?;
    isa.finish(settings::Flags::new(flags)).map_err(failure)
}

/// The verifier has ruled out a trap, and nothing is aligned.
fn flags() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

fn machine_type(ty: Ty) -> types::Type {
    match ty {
        Ty::I32 => types::I32,
        Ty::I64 => types::I64,
        Ty::F32 => types::F32,
        Ty::F64 => types::F64,
    }
}

/// A function as the others see it.
struct Declared {
    signature: Signature,
    /// Whether it takes the address of a frame, after those of the state and the context.
    has_frame: bool,
    /// Whether it goes on to further agents, and how.
    sweeps: Option<sweep::Stride>,
}

fn declare(isa: &dyn TargetIsa, module: &Verified, index: usize) -> Declared {
    let (function, is_entry) = (&module.functions[index], index < ENTRIES);
    let has_frame = function.extent(Space::Frame) > 0;
    let mut signature = Signature::new(if is_entry { isa.default_call_conv() } else { CallConv::Tail });
    let params = function.registers[..function.params].iter().map(|&ty| machine_type(ty));
    signature
        .params
        .extend(std::iter::repeat_n(types::I64, 2 + usize::from(has_frame)).chain(params).map(AbiParam::new));
    signature.returns.extend(function.results.iter().map(|&ty| AbiParam::new(machine_type(ty))));
    Declared { signature, has_frame, sweeps: (index == Entry::Tick as usize).then(|| sweep::Stride::of(module)) }
}

/// One function's machine code. It names the functions that it calls by their index in the IR.
struct Compiled {
    signature: Signature,
    code: Vec<u8>,
    alignment: u64,
    relocations: Vec<ModuleReloc>,
    tables: Vec<tables::Table>,
    listing: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// Someone waits for the code, and it can hold addresses of this process.
    Jit,
    #[cfg(feature = "object")]
    Object,
    /// Cranelift's form of each function, as text.
    Listing,
}

/// Fewer instructions than this are compiled in about a millisecond, and get no thread.
const SHARE: usize = 500;

/// The module's functions in order.
fn compile(isa: &dyn TargetIsa, module: &Verified, goal: Goal) -> Result<Vec<Compiled>, Error> {
    if isa.pointer_type() != types::I64 {
        return Err(failure("only 64-bit processors are supported"));
    }
    let declared: Vec<_> = (0..module.functions.len()).map(|index| declare(isa, module, index)).collect();
    let compile = |index: usize, Workshop(context, scratch): &mut Workshop| {
        let (function, own) = (&module.functions[index], &declared[index]);
        let (tabulated, tables) = (goal == Goal::Jit).then(|| tables::tabulate(function)).flatten().unzip();
        context.clear();
        context.func.signature = own.signature.clone();
        translate::translate(tabulated.as_ref().unwrap_or(function), own, &declared, isa, &mut context.func, scratch);
        drop(tabulated);
        context.compile(isa, &mut Default::default()).map_err(|error| failure(format!("{:?}", error.inner)))?;
        let buffer = &context.compiled_code().expect("it has just been compiled").buffer;
        let relocation = |reloc| ModuleReloc::from_mach_reloc(reloc, &context.func, FuncId::from_u32(index as u32));
        Ok(Compiled {
            signature: own.signature.clone(),
            code: buffer.data().into(),
            alignment: buffer.alignment.into(),
            relocations: buffer.relocs().iter().map(relocation).collect(),
            tables: tables.unwrap_or_default(),
            listing: if goal == Goal::Listing {
                format!("; {:?}\n{}\n", function.name, context.func)
            } else {
                String::new()
            },
        })
    };
    let weight = (|&index: &usize| module.functions[index].size(), SHARE);
    crate::parallel::map(0..declared.len(), weight, compile).into_iter().collect()
}

/// The allocations that a thread keeps from one function to the next.
struct Workshop(Context, FunctionBuilderContext);

impl Default for Workshop {
    fn default() -> Self {
        Self(Context::new(), FunctionBuilderContext::new())
    }
}

/// Puts compiled functions into `target`, and gives their entries.
fn define(target: &mut impl Module, functions: Vec<Compiled>) -> Result<[FuncId; ENTRIES], Error> {
    let first = target.declarations().get_functions().count();
    let declare = |(number, function): (usize, &Compiled)| {
        target.declare_function(&format!("ramus_{number}"), Linkage::Local, &function.signature).map_err(failure)
    };
    let ids = (first..).zip(&functions).map(declare).collect::<Result<Vec<_>, _>>()?;
    for (&id, mut function) in ids.iter().zip(functions) {
        for relocation in &mut function.relocations {
            if let ModuleRelocTarget::User { index, .. } = &mut relocation.name {
                *index = ids[*index as usize].as_u32();
            }
        }
        target.define_function_bytes(id, function.alignment, &function.code, &function.relocations).map_err(failure)?;
    }
    Ok(std::array::from_fn(|index| ids[index]))
}
