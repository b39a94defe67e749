//! IR to machine code, through Cranelift. Nothing here knows about trees.

mod jit;
#[cfg(feature = "object")]
mod object;
mod sweep;
mod translate;

use cranelift_codegen::ir::{AbiParam, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{FuncId, Linkage, Module};
use ramus_runtime::abi::{Entry, NATIVE_ENTRIES, stride};
use ramus_runtime::error::{Error, ErrorKind};
use ramus_runtime::ir::{Function, Space, Ty, Verified};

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
    id: FuncId,
    signature: Signature,
    /// Whether it takes the address of a frame, after those of the state and the context.
    has_frame: bool,
    /// The distance between blocks, if it ticks a list of agents.
    sweeps: Option<u32>,
}

fn declare(target: &mut impl Module, function: &Function, is_entry: bool) -> Result<Declared, Error> {
    let has_frame = function.extent(Space::Frame) > 0;
    let mut signature = Signature::new(if is_entry { target.isa().default_call_conv() } else { CallConv::Tail });
    let params = function.registers[..function.params].iter().map(|&ty| machine_type(ty));
    signature
        .params
        .extend(std::iter::repeat_n(types::I64, 2 + usize::from(has_frame)).chain(params).map(AbiParam::new));
    signature.returns.extend(function.results.iter().map(|&ty| AbiParam::new(machine_type(ty))));
    let name = format!("ramus_{}", target.declarations().get_functions().count());
    let id = target.declare_function(&name, Linkage::Local, &signature).map_err(failure)?;
    Ok(Declared { id, signature, has_frame, sweeps: None })
}

/// Compiles a module into `target` and gives its entries. `inspect` sees each function once it is compiled.
fn define(
    target: &mut impl Module,
    module: &Verified,
    mut inspect: impl FnMut(&Function, &cranelift_codegen::Context),
) -> Result<[FuncId; NATIVE_ENTRIES], Error> {
    if target.isa().pointer_type() != types::I64 {
        return Err(failure("only 64-bit processors are supported"));
    }
    let declared = module
        .functions
        .iter()
        .enumerate()
        .map(|(index, function)| declare(target, function, index < Entry::ALL.len()));
    let declared = declared.collect::<Result<Vec<_>, _>>()?;
    let (mut context, mut scratch) = (target.make_context(), FunctionBuilderContext::new());
    let tick = &module.functions[Entry::Tick as usize];
    let sweep = Declared { sweeps: Some(stride(module.state_size)), ..declare(target, tick, true)? };
    for (function, own) in module.functions.iter().zip(&declared).chain([(tick, &sweep)]) {
        context.func.signature = own.signature.clone();
        translate::translate(function, own, &declared, target, &mut context.func, &mut scratch);
        target.define_function(own.id, &mut context).map_err(|error| failure(format!("{error:?}")))?;
        inspect(function, &context);
        target.clear_context(&mut context);
    }
    Ok(std::array::from_fn(|index| declared[..Entry::ALL.len()].get(index).unwrap_or(&sweep).id))
}
