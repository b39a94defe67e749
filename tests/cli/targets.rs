//! The platforms that object files are built for.

use crate::Project;

/// Or the error, if the target is refused.
fn object(target: &str) -> Result<Vec<u8>, String> {
    let project = Project::new(&[("a.bt", "tree Main { wait(1s) }")]);
    let built = project.run(&["build", "a.bt", "--emit", "object", "--target", target, "-o", "a.o"]);
    if built.status == 0 { Ok(std::fs::read(project.path("a.o")).unwrap()) } else { Err(built.err) }
}

#[test]
fn consoles_and_bare_machines_get_the_object_that_is_run_on_linux() {
    let x86 = ["x86_64-sie-ps5", "x86_64-scei-ps4", "x86_64-unknown-none", "x86_64-linux-android"];
    let arm =
        ["aarch64-nintendo-switch-freestanding", "aarch64-none-elf", "aarch64-unknown-none", "aarch64-linux-android"];
    for (linux, targets) in [("x86_64-unknown-linux-gnu", x86), ("aarch64-unknown-linux-gnu", arm)] {
        let expected = object(linux).unwrap();
        targets.into_iter().for_each(|target| assert!(object(target).unwrap() == expected, "{target}"));
    }
}

#[test]
fn an_object_for_apple_tells_a_device_from_a_simulator() {
    // The numbers are those of `PLATFORM_MACOS` and the rest, in Apple's `mach-o/loader.h`.
    let platforms = [
        ("x86_64-apple-darwin", 1),
        ("aarch64-apple-ios", 2),
        ("aarch64-apple-tvos", 3),
        ("x86_64-apple-ios-macabi", 6),
        ("x86_64-apple-ios", 7),
        ("aarch64-apple-ios-sim", 7),
        ("arm64-apple-ios15.0-simulator", 7),
        ("x86_64-apple-tvos", 8),
    ];
    const BUILD_VERSION: [u8; 8] = [0x32, 0, 0, 0, 24, 0, 0, 0];
    for (target, platform) in platforms {
        let object = object(target).unwrap();
        let command = object.windows(9).find(|bytes| bytes.starts_with(&BUILD_VERSION));
        assert_eq!(command.map(|bytes| bytes[8]), Some(platform), "{target}");
    }
}

#[test]
fn a_target_whose_code_would_be_wrong_is_refused() {
    for target in
        ["x86_64", "x86_64-unknown-uefi", "x86_64-unknown-linux-gnux32", "aarch64_be-none-elf", "arm-none-elf"]
    {
        assert!(object(target).unwrap_err().contains("x86-64 or AArch64"), "{target}");
    }
}
