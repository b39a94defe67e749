//! Rust that was written for release 0.1.
#![allow(clippy::all, deprecated)]

mod bindings;
mod examples;
mod exports;
mod game;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/release-0.1");
const FRAME: std::time::Duration = std::time::Duration::from_millis(100);
const ENGINES: [ramus::Engine; 2] = [ramus::Engine::Jit, ramus::Engine::Interpreter];
