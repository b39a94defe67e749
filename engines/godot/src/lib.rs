//! Ramus for Godot 4.
//!
//! GDScript can call back from any hook, and free any node. So no object of Godot's stays bound, and no cell but a
//! [stage](stage::Stage)'s population stays borrowed, while GDScript runs; what needs that population waits for it.

mod agent;
mod convert;
mod debugger;
mod entities;
mod host;
mod member;
mod methods;
mod resource;
mod saves;
mod stage;
mod task;
mod world;

use godot::init::InitStage;
use godot::prelude::*;

struct Extension;

// SAFETY: this is the library's only entry point, and it keeps nothing of Godot's past `on_stage_deinit`.
#[gdextension(entry_symbol = ramus_godot_init)]
unsafe impl ExtensionLibrary for Extension {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            resource::add_loader();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            debugger::close();
            world::clear();
            resource::remove_loader();
        }
    }
}

/// Where something is in a `.bt` file.
#[derive(Clone)]
struct Place {
    file: String,
    line: u32,
}

impl Place {
    /// Shows an error in Godot's debugger and its terminal.
    fn report(&self, message: &str) {
        use godot::global::{PrintLevel, PrintRecord, PrintSource, print_custom};
        let source = Some(PrintSource { function: "Ramus", file: &self.file, line: self.line });
        print_custom(PrintRecord { level: PrintLevel::Error, message, rationale: None, source, editor_notify: false });
    }
}

/// Shows a mistake of the caller, to which Godot adds GDScript's stack.
fn report(message: impl std::fmt::Display) {
    godot::global::push_error(&[message.to_string().to_variant()]);
}
