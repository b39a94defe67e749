//! Commands on many files: one bad file stops none of the others, and no script changes what is said of another.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::Project;

#[test]
fn a_read_only_file_is_reported_and_the_rest_are_mended() {
    let project = Project::new(&[("a.bt", "tree T { idle }"), ("b.bt", "tree T { idle }")]);
    let mut permissions = project.path("a.bt").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("a.bt"), permissions).unwrap();
    let run = project.run(&["check", "--fix", "a.bt", "b.bt"]);
    let expected = "error: cannot write a.bt: it is read-only\nmended 1 mistake in b.bt\n\
        checked 2 files: 1 error, 0 warnings\n";
    assert_eq!((run.status, &*run.err), (2, expected));
    assert_eq!([project.read("a.bt"), project.read("b.bt")], ["tree T { idle }", "tree T { idle() }"]);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_reported_and_the_rest_is_done() {
    let project = Project::new(&[("z.bt", "tree T{sequence{}} test \"t\" for T{expect true}"), ("deep/a.bt", "")]);
    // A path too long to open keeps out even root, as permissions would not.
    for _ in 0..20 {
        fs::create_dir(project.path("outer")).unwrap();
        fs::rename(project.path("deep"), project.path("outer").join("d".repeat(250))).unwrap();
        fs::rename(project.path("outer"), project.path("deep")).unwrap();
    }
    for (command, result) in [("check", "warning[W0201]"), ("test", "1 passed"), ("fmt", "")] {
        let run = project.run(&[command, "gone.bt", "."]);
        assert!(run.err.starts_with("error: there is no file gone.bt\nerror: cannot read ./deep/ddd"), "{}", run.err);
        assert!(run.status == 2 && run.out.contains(result), "{command}: {}", run.out);
    }
    assert!(project.read("z.bt").starts_with("tree T {\n"));

    let mut watch =
        project.command(&["check", "--watch"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stderr.take().unwrap()).lines().map(Result::unwrap);
    let started = lines.any(|line| line == "watching for changes");
    // A new folder is watched too.
    fs::create_dir(project.path("new")).unwrap();
    let noticed = lines.any(|line| line == "watching for changes");
    project.write("new/a.bt", "");
    let checked = lines.any(|line| line.starts_with("checked 2 files"));
    watch.kill().and(watch.wait()).unwrap();
    assert!(started && noticed && checked);
}

#[test]
fn fix_goes_on_until_a_declaration_has_no_more_mistakes() {
    let script = |and| format!("fn f(a: bool) {{\n{}}}\n", format!("    log(a {and} a)\n").repeat(120));
    let project = Project::new(&[("a.bt", &script("and"))]);
    let run = project.run(&["check", "--fix"]);
    assert_eq!(run.err, "mended 120 mistakes in ./a.bt\nchecked 1 file: no problems\n");
    assert_eq!(project.read("a.bt"), script("&&"));

    project.write("a.bt", format!("{}//{}", script("and"), "x".repeat(700_000)));
    let err = project.run(&["check", "--fix"]).err;
    assert!(err.starts_with("mended 50 mistakes in ./a.bt; there are more, so run --fix again\n"), "{err}");
}

#[test]
fn a_folder_has_the_diagnostics_that_its_files_have_alone() {
    let library = "blackboard Base { seen: bool  busy: bool }\nextern task Work()\nextern fn far() -> bool\n\
        tree Chore uses Base { sequence { do { busy = true }  Work()  do { busy = false } } }";
    let files = [
        ("lib.bt", library),
        // The same names, and a key that only one of them writes.
        ("writes.bt", "import \"lib.bt\" tree Main uses Base { sequence { do { seen = true  busy = true } Chore() } }"),
        ("watches.bt", "import \"lib.bt\" tree Main uses Base { @when(seen, abort: self) idle() }"),
        ("unused.bt", "blackboard Base { spare: int } tree Main uses Base { idle() }"),
        // Errors that only some scripts have.
        ("clashes.bt", "import \"writes.bt\" import \"watches.bt\""),
        ("blind.bt", "tree Other { Work() }"),
        ("broken.bt", "import \"lib.bt\" const = 1"),
        ("above.bt", "import \"broken.bt\" tree Above { sequence {} }"),
        ("mocks.bt", "import \"lib.bt\" mock fn far { return true }"),
        ("circles.bt", "import \"lib.bt\" fn near() -> bool { return far() } mock fn far { return near() }"),
        ("lonely.bt", "import \"lib.bt\" tree Main uses Base { @when(seen, abort: self) idle() }"),
    ];
    let project = Project::new(&files);
    let report = |paths: &[&str]| -> Vec<String> {
        project.run(&[&["check", "--format", "json"], paths].concat()).out.lines().map(String::from).collect()
    };
    let names = files.map(|(name, _)| name);
    let alone = names.map(|name| report(&[name]));
    for (first, code) in [(0, "W0212"), (3, "W0101"), (4, "E0102"), (5, "E0101"), (10, "W0102")] {
        assert!(alone[first].iter().any(|line| line.contains(code)), "{}: {:?}", names[first], alone[first]);
    }
    let pairs = (0..names.len()).flat_map(|a| (0..names.len()).map(move |b| vec![a, b]));
    for chosen in pairs.chain([Vec::from_iter(0..names.len())]) {
        let mut together = report(&chosen.iter().map(|&index| names[index]).collect::<Vec<_>>());
        together.sort();
        let expected: BTreeSet<&String> = chosen.iter().flat_map(|&index| &alone[index]).collect();
        assert!(together.iter().eq(expected), "{chosen:?}: {together:#?}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_script_imports_from_the_folder_of_its_link() {
    let project = Project::new(&[
        ("a/shared.bt", "import \"values.bt\" const B: int = A"),
        ("a/values.bt", "const A = 1"),
        ("b/values.bt", "const A = true"),
        ("b/main.bt", "import \"shared.bt\""),
    ]);
    std::os::unix::fs::symlink("../a/shared.bt", project.path("b/shared.bt")).unwrap();
    let out = project.run(&["check", "--format", "short"]).out;
    assert_eq!(out, "b/shared.bt:1:35: error[E0201]: this must be an `int`, but it is a `bool`\n");
}
