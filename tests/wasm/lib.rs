//! The compiler and the interpreter as a WebAssembly module, for `wasm.test.mjs`.
//!
//! A function reads its input from the buffer, leaves its answer there, and returns that answer's length.

use std::cell::RefCell;
use std::time::Duration;

use ramus::{Carried, Compiler, Context, DynamicHost, Entity, Program};

thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());

/// Gives the buffer a length, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

fn answer(work: impl FnOnce(&[u8]) -> String) -> usize {
    BUFFER.set(work(&BUFFER.take()).into_bytes());
    BUFFER.with_borrow(Vec::len)
}

fn compile(script: &[u8], mocks: bool) -> Program {
    Compiler::new().mocks(mocks).compile(&[("a.bt", str::from_utf8(script).unwrap())][..], "a.bt").unwrap()
}

struct Lines(Vec<String>);

impl DynamicHost for Lines {
    fn log(&mut self, _: &Context, line: &str) {
        self.0.push(line.into());
    }
}

/// Does what `ramus run --tree Main --format log` does, but saves and restores the crowd after each tick.
#[unsafe(no_mangle)]
pub extern "C" fn run(ticks: u32) -> usize {
    answer(|script| {
        let (mut crowd, mut lines) = (compile(script, true).crowd("Main").unwrap(), Lines(Vec::new()));
        crowd.spawn(Entity(0), &[]).unwrap();
        let tick = |tick| {
            crowd.tick(&mut lines, Duration::from_millis(100));
            let saved = postcard::to_stdvec(&crowd.snapshot()).unwrap();
            crowd.restore(&postcard::from_bytes(&saved).unwrap()).unwrap();
            lines.0.drain(..).map(|line| format!("{tick} {line}\n")).collect::<String>()
        };
        (1..=ticks).map(tick).collect()
    })
}

/// Reads a script and then a snapshot, and names the trees that take that as their own.
#[unsafe(no_mangle)]
pub extern "C" fn restore(script_length: usize) -> usize {
    answer(|input| {
        let (script, saved) = input.split_at(script_length);
        let (program, snapshot) = (compile(script, false), postcard::from_bytes(saved).unwrap());
        let mut trees = program.trees();
        trees.retain(|tree| program.crowd(tree).unwrap().restore(&snapshot) == Ok(Carried::default()));
        trees.join(" ")
    })
}
