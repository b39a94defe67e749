//! Building and improving IR. Nothing here knows about trees or the language.

pub mod builder;
mod inline;
mod simplify;
mod thread;
mod tidy;

use ramus_runtime::ir::{Function, Module};

#[cfg(feature = "jit")]
pub use self::tidy::order_blocks;

/// Fewer instructions than this are improved sooner than a thread starts.
const SHARE: usize = 3000;

/// `advice` may say for a caller and a callee whether to inline.
pub fn optimise(module: &mut Module, advice: impl Fn(usize, usize) -> Option<bool>) {
    inline::inline(module, advice);
    let weight = (|function: &&mut Function| function.size(), SHARE);
    crate::parallel::map(module.functions.iter_mut(), weight, |function, (): &mut ()| {
        simplify::simplify(function);
        thread::thread_jumps(function);
        simplify::simplify(function);
    });
}
