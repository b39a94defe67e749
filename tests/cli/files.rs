//! Commands that write files, and the streams.

use std::process::Stdio;

use crate::Project;

#[test]
fn init_writes_a_project_that_works_and_overwrites_nothing() {
    let project = Project::new(&[]);
    for args in [
        &["init", "my ai"][..],
        &["check", "--deny-warnings"],
        &["fmt", "--check"],
        &["test"],
        &["run", "my ai/guard.bt", "--set", "intruder=7@2s"],
    ] {
        assert_eq!(project.run(args).status, 0, "{args:?}");
    }
    project.write("my ai/guard.bt", "mine");
    assert_eq!((project.run(&["init", "my ai"]).status, &*project.read("my ai/guard.bt")), (2, "mine"));
}

#[test]
fn fmt_keeps_line_endings_and_leaves_broken_files_alone() {
    let project = Project::new(&[("broken.bt", "tree  T {"), ("windows.bt", "\u{feff}tree T{ // c\r\nidle()}")]);
    let run = project.run(&["fmt", "--check", "windows.bt"]);
    assert_eq!((run.status, &*run.out), (1, "windows.bt is not formatted\n"));
    assert_eq!(project.run(&["fmt"]).status, 1);
    assert_eq!(project.read("broken.bt"), "tree  T {");
    assert_eq!(project.read("windows.bt"), "\u{feff}tree T { // c\r\n    idle()\r\n}\r\n");
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn fmt_writes_through_a_link_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new(&[("real.txt", "const  A=1")]);
    std::fs::set_permissions(project.path("real.txt"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.txt", project.path("link.bt")).unwrap();
    assert_eq!(project.run(&["fmt", "link.bt"]).status, 0);
    assert_eq!(project.read("real.txt"), "const A = 1\n");
    assert_eq!(project.path("real.txt").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn junit_escapes_titles_and_counts_broken_scripts() {
    let project =
        Project::new(&[("a.bt", "tree T { idle() } test \"<b> & \\u{1}\" for T { expect false }"), ("b.bt", "?")]);
    assert_eq!(project.run(&["test", "--junit", "report.xml"]).status, 1);
    let report = project.read("report.xml");
    assert!(
        report.contains("tests=\"2\" failures=\"1\" errors=\"1\"") && report.contains("name=\"&lt;b&gt; &amp; \""),
        "{report}"
    );
}

#[test]
fn json_has_a_line_for_each_test_and_the_place_of_its_failure() {
    let script = "tree T { idle() }\ntest \"a\" for T { log(1) }\ntest \"b\" for T {\n  expect false\n}";
    let run = Project::new(&[("a.bt", script), ("b.bt", "?")]).run(&["test", "--format", "json", "--record", "out"]);
    let lines: Vec<serde_json::Value> = run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [passed, failed] = &lines[..] else { panic!("{}", run.out) };
    let expected =
        r#"{"title":"a","log":["1"],"failure":null,"file":"a.bt","line":2,"column":6,"end_line":2,"end_column":9}"#;
    assert_eq!(passed.to_string(), expected);
    let failure = &failed["failure"];
    assert_eq!((&failure["file"], &failure["line"]), (&"a.bt".into(), &4.into()));
    assert!(failure["text"].as_str().unwrap().contains(failure["message"].as_str().unwrap()));
    assert!(run.status == 1 && run.err.contains("b.bt:1"), "{}", run.err);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new(&[("a.bt", "tree T { succeed() }")]);
    let mut child = project.command(&["run", "a.bt", "--ticks", "9999999999"]).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn explain_and_completions_print_to_standard_output() {
    let project = Project::new(&[]);
    assert!(project.run(&["explain", "e0301"]).out.contains("@when(!alerted, abort: self)"));
    assert_eq!(project.run(&["explain", "E9999"]).status, 2);
    assert!(project.run(&["completions", "bash"]).out.contains("--deny-warnings"));
}

#[test]
fn an_object_has_its_targets_format_and_the_same_bytes_wherever_its_script_lies() {
    let script = include_str!("../../examples/minion.bt");
    let project = Project::new(&[("a/minion.bt", script), ("b/deeper/minion.bt", script)]);
    let targets: [(_, &[u8]); 7] = [
        ("x86_64-unknown-linux-gnu", b"\x7fELF"),
        ("aarch64-unknown-linux-gnu", b"\x7fELF"),
        ("x86_64-apple-darwin", b"\xcf\xfa\xed\xfe\x07"),
        ("aarch64-apple-darwin", b"\xcf\xfa\xed\xfe\x0c"),
        ("aarch64-apple-ios", b"\xcf\xfa\xed\xfe\x0c"),
        ("x86_64-pc-windows-msvc", b"\x64\x86"),
        ("aarch64-pc-windows-msvc", b"\x64\xaa"),
    ];
    for (target, magic) in targets {
        let [first, second] = ["a/minion.bt", "b/deeper/minion.bt"].map(|path| {
            let built = project.run(&["build", path, "--emit", "object", "--target", target, "-o", "tree.o"]);
            assert_eq!(built.status, 0, "{}", built.err);
            std::fs::read(project.path("tree.o")).unwrap()
        });
        assert!(first.starts_with(magic) && first == second, "{target}");
    }
    let refused = project.run(&["build", "a/minion.bt", "--emit", "object", "--target", "wasm32-unknown-unknown"]);
    assert!(refused.status == 2 && refused.err.contains("x86-64 or AArch64"), "{}", refused.err);
}
