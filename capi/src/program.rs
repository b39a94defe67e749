//! Programs: from scripts, or from an object file.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ramus::Program;

use crate::status::ramus_status::*;
use crate::status::{Failure, Result, array, given, guard, ramus_status, text};

/// The library's version, such as `0.1.0`. The text lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// A script without errors, with all that it imports.
pub struct ramus_program(pub Program);

/// The symbol that an object file exports.
pub struct ramus_object;

/// A flag for compiling: run in the interpreter, for platforms that refuse executable memory.
pub const RAMUS_INTERPRET: u32 = 1;

/// A flag for compiling: let the script's top-level mocks stand in for the game.
pub const RAMUS_MOCKS: u32 = 2;

/// Finds the bytes of a script, or returns false if there is none at `path`. They are copied before it is called again.
pub type ramus_reader = Option<
    unsafe extern "C" fn(user: *mut c_void, path: *const c_char, bytes: *mut *const c_char, length: *mut usize) -> bool,
>;

/// Compiles a script and what it imports. `read` finds them, or is NULL for the file system. `flags` may be 0.
///
/// The caller owns `*program`, and frees it with ramus_program_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_compile(
    path: *const c_char,
    flags: u32,
    read: ramus_reader,
    user: *mut c_void,
    program: Option<&mut MaybeUninit<*mut ramus_program>>,
) -> ramus_status {
    guard(|| {
        // SAFETY: the header's promise.
        let (path, program) = (unsafe { text(path, "path") }?, given(program, "program")?);
        if flags & !(RAMUS_INTERPRET | RAMUS_MOCKS) != 0 {
            return Err(Failure(RAMUS_ERROR_RANGE, format!("`flags` cannot be {flags}")));
        }
        let read = read.map(|read| {
            move |path: &str| {
                let (path, mut bytes, mut length) = (crate::status::c_string(path), std::ptr::null(), 0);
                // SAFETY: the header's promise.
                unsafe {
                    let found = read(user, path.as_ptr(), &raw mut bytes, &raw mut length);
                    found.then(|| array(bytes.cast::<u8>(), length, "bytes").ok().map(<[u8]>::to_vec))?
                }
            }
        });
        program.write(Box::into_raw(Box::new(ramus_program(compile(path, flags, read)?))));
        Ok(())
    })
}

#[cfg(feature = "compile")]
fn compile(path: &str, flags: u32, read: Option<impl Fn(&str) -> Option<Vec<u8>>>) -> Result<Program> {
    struct Reader<F>(F);

    impl<F: Fn(&str) -> Option<Vec<u8>>> ramus::Sources for Reader<F> {
        fn read(&self, path: &std::path::Path) -> std::io::Result<Vec<u8>> {
            (self.0)(&self.identity(path).to_string_lossy()).ok_or(std::io::ErrorKind::NotFound.into())
        }
    }

    let engine = if flags & RAMUS_INTERPRET == 0 { ramus::Engine::default() } else { ramus::Engine::Interpreter };
    let compiler = ramus::Compiler::new().engine(engine).mocks(flags & RAMUS_MOCKS != 0);
    let compiled = match read {
        Some(read) => compiler.compile(&Reader(read), path),
        None => compiler.compile_file(path),
    };
    compiled.map_err(|error| Failure(RAMUS_ERROR_SCRIPT, error.to_string()))
}

#[cfg(not(feature = "compile"))]
fn compile<F>(_: &str, _: u32, _: Option<F>) -> Result<Program> {
    Err(Failure(RAMUS_ERROR_ENGINE, "this build of the library has no compiler, and runs only object files".into()))
}

/// The program of an object file, which must stay loaded. One that was built for another runtime is refused.
///
/// The caller owns `*program`, and frees it with ramus_program_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ramus_program_from_object(
    object: *const ramus_object,
    program: Option<&mut MaybeUninit<*mut ramus_program>>,
) -> ramus_status {
    guard(|| {
        let (object, program) = (given((!object.is_null()).then_some(object), "object")?, given(program, "program")?);
        // SAFETY: the header's promise.
        let linked = unsafe { ramus_runtime::engine::object::program(object.cast()) }?;
        program.write(Box::into_raw(Box::new(ramus_program(linked))));
        Ok(())
    })
}

/// Frees a program, or does nothing for NULL. Crowds that were made from it go on.
#[unsafe(no_mangle)]
pub extern "C" fn ramus_program_free(program: Option<Box<ramus_program>>) {
    drop(program);
}
