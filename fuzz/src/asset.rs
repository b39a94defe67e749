//! Fuzzes the reader of Unreal's assets. Whatever it takes must become a script without errors.
#![no_main]

use ramus_compiler::builtins::Builtin;
use ramus_import::{Assets, Layout};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut assets = Assets::default();
    let builtins: Vec<&str> = Builtin::ALL.iter().map(|builtin| builtin.info().name).collect();
    if assets.add("/Content/A.uasset".into(), bytes).is_ok()
        && let Ok(scripts) = assets.import(|_| None::<&[u8]>, Layout::OneScript, &builtins)
        && let Err(error) = ramus::compile_str(&scripts[0].text)
    {
        panic!("{error}");
    }
});
