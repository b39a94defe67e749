//! `ramus verify`: plays the game's part in every way against the real engine, and turns a fault into a test.
//!
//! This crate is internal to Ramus and has no stable interface. No game links it.

mod clock;
mod code;
mod example;
mod fault;
mod finding;
mod game;
mod machine;
mod model;
mod play;
mod report;
mod search;
mod shrink;
mod state;
mod still;
mod store;
#[cfg(test)]
mod tests;
mod values;

pub use finding::Finding;
pub use model::Model;
pub use report::{Limits, Progress, Report, Stop};

/// Searches a model's states, and plays at random if they do not all fit.
pub fn verify(model: &Model, limits: &Limits, progress: &mut dyn FnMut(Progress)) -> Report {
    let mut search = search::Search::new(model, limits);
    search.run(progress);
    let mut faults = search.faults();
    // A run that has failed already need not look further.
    if search.report.stop.is_some() && faults.iter().all(|(fault, _)| finding::is_allowed(model, fault)) {
        play::play(&mut search, &mut faults, progress);
    }
    let mut report = search.report;
    report.findings = faults.into_iter().filter_map(|(fault, steps)| finding::explain(model, fault, steps)).collect();
    if report.stop.is_none() {
        report.findings.extend(finding::unreached(model, &search.reached));
    }
    report
}
