//! Machine code in an object file, for any of the supported platforms.

use std::path::Path;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::Configurable;
use cranelift_module::{DataDescription, Linkage, Module};
use cranelift_object::{ObjectBuilder, ObjectModule};
use ramus_runtime::engine::object;
use ramus_runtime::error::{Error, ErrorKind};
use target_lexicon::{Aarch64Architecture, Architecture, BinaryFormat, Environment, OperatingSystem, Triple};

use super::{Goal, compile, define, finish_isa};
use crate::plan::Plan;
use crate::source::{Files, normalize};

fn failure(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Engine, format!("cannot make an object file: {error}"))
}

/// Reads a triple as rustc or clang spells it.
fn parse_target(target: &str) -> Option<Triple> {
    let (processor, platform) = target.split_once('-')?;
    let platform = match platform {
        // To code that makes no system calls, these are all ELF with the processor's standard calling convention.
        "sie-ps4" | "scei-ps4" | "sie-ps5" | "scei-ps5" => "unknown-freebsd",
        "nintendo-switch" | "nintendo-switch-freestanding" => "unknown-freebsd",
        "elf" | "none-elf" | "unknown-elf" | "unknown-none" | "unknown-none-elf" => "unknown-freebsd",
        _ => &platform.replace("-simulator", "-sim"),
    };
    let mut triple: Triple = format!("{processor}-{platform}").parse().ok()?;
    // Apple's devices never had this processor, so their triples do not say that they mean the simulator.
    let is_device = matches!(
        triple.operating_system,
        OperatingSystem::IOS(_) | OperatingSystem::TvOS(_) | OperatingSystem::WatchOS(_)
    );
    if is_device && triple.architecture == Architecture::X86_64 && triple.environment == Environment::Unknown {
        triple.environment = Environment::Sim;
    }
    Some(triple)
}

fn is_supported(triple: &Triple) -> bool {
    matches!(triple.architecture, Architecture::X86_64 | Architecture::Aarch64(Aarch64Architecture::Aarch64))
        && matches!(triple.binary_format, BinaryFormat::Elf | BinaryFormat::Macho | BinaryFormat::Coff)
        && triple.pointer_width().map(|width| width.bits()) == Ok(64)
        && triple.default_calling_convention().is_ok()
}

/// Nothing depends on the processor at hand, so that the same input gives the same bytes everywhere.
fn processor(target: Option<&str>) -> Result<OwnedTargetIsa, Error> {
    let unknown = || {
        failure(format!(
            "`{}` is not a target for x86-64 or AArch64, such as x86_64-pc-windows-msvc, aarch64-apple-darwin or \
             x86_64-unknown-linux-gnu",
            target.map_or(Triple::host().to_string(), str::to_owned).escape_debug()
        ))
    };
    let triple = target.map_or(Some(Triple::host()), parse_target).filter(is_supported).ok_or_else(unknown)?;
    let is_x86 = triple.architecture == Architecture::X86_64;
    let mut builder = isa::lookup(triple).map_err(|_| unknown())?;
    if is_x86 {
        // With SSE4.1, rounding needs no call to a maths library.
        builder.enable("x86-64-v2").map_err(failure)?;
    }
    finish_isa(builder, true)
}

/// An object file that exports `symbol`, and its address for Rust. `target` is a triple, or `None` for this platform.
pub fn object(plan: &Plan, files: &Files, symbol: &str, target: Option<&str>) -> Result<Vec<u8>, Error> {
    let mut schema = plan.schema(files);
    // Where the script lies is no part of the input.
    let folder = normalize(files.0[0].path.parent().unwrap_or(Path::new("")));
    for part in &mut schema.parts {
        let file = Path::new(&*part.file);
        part.file = file.strip_prefix(&folder).unwrap_or(file).to_string_lossy().replace('\\', "/").into();
    }

    let isa = processor(target)?;
    let builder = ObjectBuilder::new(isa.clone(), symbol, cranelift_module::default_libcall_names());
    let mut module = ObjectModule::new(builder.map_err(failure)?);
    let mut data = DataDescription::new();
    let builds = [false, true].map(|traced| plan.lower(traced));
    data.define(object::contents(&schema, builds.each_ref().map(|build| &build.scratch)).into());
    data.set_align(8);
    let [plain, traced] = builds.map(|build| define(&mut module, compile(&*isa, &build, Goal::Object)?));
    for (index, entry) in plain?.into_iter().chain(traced?).enumerate() {
        let entry = module.declare_func_in_data(entry, &mut data);
        data.write_function_addr((object::ENTRIES + 8 * index) as u32, entry);
    }
    let id = module.declare_data(symbol, Linkage::Export, false, false).map_err(failure)?;
    module.define_data(id, &data).map_err(failure)?;

    let mut address = DataDescription::new();
    address.define([0; 8].into());
    address.set_align(8);
    let object = module.declare_data_in_data(id, &mut address);
    address.write_data_addr(0, object, 0);
    let name = format!("{symbol}{}", object::RUST_SUFFIX);
    let id = module.declare_data(&name, Linkage::Export, false, false).map_err(failure)?;
    module.define_data(id, &address).map_err(failure)?;
    module.finish().emit().map_err(failure)
}
