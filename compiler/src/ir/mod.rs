//! Building and improving IR. Nothing here knows about trees or the language.

pub mod builder;
mod inline;
mod simplify;
mod thread;
mod tidy;

use ramus_runtime::ir::Module;

/// `advice` may say for a caller and a callee whether to inline.
pub fn optimise(module: &mut Module, advice: impl Fn(usize, usize) -> Option<bool>) {
    inline::inline(module, advice);
    for function in &mut module.functions {
        simplify::simplify(function);
        thread::thread_jumps(function);
        simplify::simplify(function);
    }
}
