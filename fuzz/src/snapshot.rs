//! Fuzzes the loader of snapshots, past their checksum, and runs what it lets in.
#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use ramus::{Program, Snapshot};

static PROGRAM: LazyLock<Program> =
    LazyLock::new(|| ramus::compile_str(include_str!("../../tests/formats/snapshot-v1.bt")).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(snapshot) = postcard::from_bytes::<Snapshot>(bytes) else { return };
    let mut crowd = PROGRAM.crowd("Main").unwrap();
    if crowd.restore(&snapshot.resealed()).is_err() {
        return assert!(crowd.is_empty());
    }
    // First the plain build, in native code's own loop; then the traced one from the same start.
    let start = crowd.snapshot();
    (0..5).for_each(|_| crowd.tick(&mut (), Duration::from_millis(400)));
    crowd.restore(&start).ok();
    crowd.agents().collect::<Vec<_>>().into_iter().for_each(|agent| crowd.trace(agent, true).unwrap());
    (0..5).for_each(|_| crowd.tick(&mut (), Duration::from_millis(400)));
    crowd.take_events().iter().for_each(|event| _ = event.to_string());
    crowd.restore(&crowd.snapshot()).ok();
});
