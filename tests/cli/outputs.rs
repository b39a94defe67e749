//! No command loses a file, or leaves half of one.

use std::fs;

use crate::Project;

const MAIN: &str = "import \"keys.txt\"\ntree T { idle() }\ntest \"t\" for T { expect false }\n";
const KEYS: &str = "message Go\n";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn names(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn no_output_takes_the_place_of_an_input_under_any_name() {
    let project = Project::new(&[("a.bt", MAIN), ("keys.txt", KEYS)]);
    fs::hard_link(project.path("a.bt"), project.path("hard")).unwrap();
    fs::hard_link(project.path("keys.txt"), project.path("a-t.jsonl")).unwrap();
    let mut outputs = vec!["a.bt", "new.bt", "hard", "keys.txt", "../project/keys.txt", "a-t.jsonl"];
    #[cfg(unix)]
    for (link, target) in [("soft", "keys.txt"), ("dangling", "new.bt")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
        outputs.push(link);
    }
    let commands = ["run a.bt --record", "build a.bt --emit c -o", "test --junit"];
    let lines = commands.iter().flat_map(|command| outputs.iter().map(move |output| format!("{command} {output}")));
    for line in lines.chain(["test --record .".into()]) {
        let run = project.run(&words(&line));
        assert!(run.status == 2 && run.err.ends_with(", so it will not be overwritten\n"), "{line}: {}", run.err);
        assert_eq!([project.read("a.bt"), project.read("keys.txt")], [MAIN, KEYS], "{line}");
    }

    assert_eq!(project.run(&words("run a.bt --record r.jsonl")).status, 0);
    fs::hard_link(project.path("r.jsonl"), project.path("r.html")).unwrap();
    assert_eq!(
        project.run(&words("view r.jsonl -o r.html")).err,
        "error: r.html is the input r.jsonl under another name, so it will not be overwritten\n"
    );
}

#[test]
fn an_output_spares_a_script_that_shares_its_bytes() {
    let project = Project::new(&[("a.bt", "tree T { idle() }"), ("other.bt", KEYS)]);
    fs::hard_link(project.path("other.bt"), project.path("r.jsonl")).unwrap();
    assert_eq!(project.run(&words("run a.bt --record r.jsonl")).status, 0);
    assert!(project.read("other.bt") == KEYS && project.read("r.jsonl").contains("ramus-recording"));
}

#[test]
fn a_refused_run_leaves_the_old_recording() {
    let project = Project::new(&[("a.bt", MAIN), ("keys.txt", KEYS), ("r.jsonl", "old")]);
    for (option, error) in [
        ("--send go@100s", "error: --send: there is no message `go`; did you mean `Go`?\n"),
        ("--send Nope", "error: --send: there is no message `Nope`\n"),
        ("--agents 10000000", "error: --agents 10000000 would take more than 4 GiB of memory; `T` can have up to "),
    ] {
        let run = project.run(&words(&format!("run a.bt --ticks 1 --record r.jsonl {option}")));
        assert!(run.status == 2 && run.out.is_empty() && run.err.starts_with(error), "{}", run.err);
        assert_eq!(project.read("r.jsonl"), "old");
    }
}

#[test]
fn a_script_is_not_made_too_large_to_be_read() {
    let padded = |text: &str| format!("{text}//{}\n", "x".repeat((16 << 20) - text.len() - 3));
    for (command, text) in [("fmt", padded("const A=1\n")), ("check --fix", padded("tree T { idle }\n"))] {
        let project = Project::new(&[("a.bt", &text)]);
        let run = project.run(&words(command));
        assert!(run.status == 2 && run.err.contains("a.bt: it would be over the limit of 16 MiB"), "{}", run.err);
        assert!(project.read("a.bt") == text);
    }
}

#[test]
fn a_rewritten_script_keeps_all_its_names() {
    for (command, before, after) in [
        ("fmt", "const A=1", "const A = 1\n"),
        ("fmt", "const   A   =   1\n", "const A = 1\n"),
        ("check --fix", "tree T { idle }", "tree T { idle() }"),
    ] {
        let project = Project::new(&[("a.bt", before)]);
        fs::hard_link(project.path("a.bt"), project.path("twin")).unwrap();
        assert_eq!(project.run(&words(command)).status, 0);
        assert_eq!([project.read("a.bt"), project.read("twin")], [after; 2]);
        assert_eq!(names(&project), ["a.bt", "twin"]);
    }
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_owner_and_a_new_one_has_the_usual_permissions() {
    use std::os::unix::fs::{MetadataExt, chown};
    let project = Project::new(&[("a.bt", "tree T{idle()}"), ("old.h", "")]);
    let owner = |name| project.path(name).metadata().map(|found| (found.uid(), found.gid(), found.mode())).unwrap();
    let usual = owner("a.bt");
    // Only root can give a file away; for others the owner must stay as it is all the same.
    let _given = ["a.bt", "old.h"].map(|name| chown(project.path(name), Some(1234), Some(5678)));
    let before = owner("a.bt");
    for line in ["fmt", "build a.bt --emit c -o old.h", "build a.bt --emit c -o new.h"] {
        assert_eq!(project.run(&words(line)).status, 0);
    }
    assert_eq!([owner("a.bt"), owner("old.h"), owner("new.h")], [before, before, usual]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_all_as_it_was() {
    let script = format!("{MAIN}tree Long{{sequence{{{}}}}}", "succeed() ".repeat(100));
    let project = Project::new(&[("a.bt", &script), ("keys.txt", KEYS), ("old", "old")]);
    fs::hard_link(project.path("a.bt"), project.path("twin")).unwrap();
    assert_eq!(project.run(&words("run a.bt --tree T --record r.jsonl")).status, 0);
    let before = names(&project);
    let commands = ["run a.bt --tree Long --record", "build a.bt --emit c -o", "test --junit", "view r.jsonl -o"];
    let lines = commands.iter().flat_map(|command| ["old", "new"].map(|output| format!("{command} {output}")));
    for line in lines.chain(["fmt", "init", "test --record ."].map(String::from)) {
        // No file may grow past 512 bytes, and the shortest outputs get no room at all.
        let blocks = if line.starts_with("test") || line == "init" { 0 } else { 1 };
        let mut shell = std::process::Command::new("sh");
        let limited = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_ramus")]).current_dir(project.path(""));
        let run = crate::Run::of(shell);
        assert!(run.status == 2 && run.err.starts_with("error: cannot write "), "{line}: {}", run.err);
        assert_eq!(names(&project), before, "{line}");
        assert_eq!([project.read("a.bt"), project.read("old")], [&*script, "old"], "{line}");
    }
}

#[cfg(unix)]
#[test]
fn an_output_goes_where_its_link_leads_and_never_replaces_it() {
    let project = Project::new(&[("a.bt", "tree T { idle() }")]);
    for (link, target, status) in [("link", "made.h", 0), ("circle", "circle", 2)] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
        assert_eq!(project.run(&["build", "a.bt", "--emit", "c", "-o", link]).status, status);
        assert!(project.path(link).is_symlink());
    }
    assert!(project.read("made.h").contains("Bindings for a.bt"));
}
