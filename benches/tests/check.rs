#[test]
fn every_system_has_the_same_checksums_and_a_tick_allocates_nothing() {
    let checked = std::process::Command::new(env!("CARGO_BIN_EXE_ramus-benches")).arg("check").output().unwrap();
    assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stderr));
}
