//! Runs the `ramus` binary on every script of the project. A new test is a new `.bt` file in `tests/fixtures/`:
//!
//! | Folder | What runs | What must hold |
//! |---|---|---|
//! | `errors/`, `lints/` | `check` | the output equals the `.out` file |
//! | `fmt/` | `fmt` | the same |
//! | `corners/` | `run --format log`, on both engines | the same |
//! | `commands/` | each `// $ ARGS` line of the file | the same |
//! | `rules/` | `test`, on both engines | its tests pass |
//!
//! `BLESS=1` writes the `.out` files anew; read them before you commit them. `RAMUS` names another binary to run.
//! The examples, as they are and as each release had them, and the scripts in the docs must check without a warning
//! and pass their tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};

const ENGINES: [&str; 2] = ["jit", "interp"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    found.retain(|path| path.extension().is_some_and(|found| found == extension));
    found.sort();
    assert!(!found.is_empty(), "{} has no .{extension} file", folder.display());
    found
}

/// Runs in the script's folder, with `FILE` for its name. Gives the status, standard output and standard error.
fn ramus(script: &Path, args: &str) -> (i32, String, String) {
    let args = args.split(' ').map(|arg| if arg == "FILE" { script.file_name().unwrap() } else { arg.as_ref() });
    let mut command = Command::new(std::env::var_os("RAMUS").unwrap_or(env!("CARGO_BIN_EXE_ramus").into()));
    let done = command
        .args(args)
        .current_dir(script.parent().unwrap())
        .stdin(Stdio::from(fs::File::open(script).unwrap()))
        .output()
        .unwrap();
    (done.status.code().unwrap_or(-1), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

fn succeeds(script: &Path, args: &str) -> Result<String, Failed> {
    match ramus(script, args) {
        (0, out, _) => Ok(out),
        (status, out, err) => Err(format!("`ramus {args}` gave {status}:\n{out}{err}").into()),
    }
}

fn transcript(script: &Path, args: &str) -> String {
    let (status, out, err) = ramus(script, args);
    let err: String = err.lines().map(|line| format!("stderr: {line}").trim_end().to_owned() + "\n").collect();
    // Windows has its own way to spell the path of an import.
    format!("$ ramus {args}\n{out}{err}status: {status}\n").replace("..\\", "../")
}

fn matches_snapshot(script: &Path, actual: &str) -> Result<(), Failed> {
    let path = script.with_extension("out");
    if std::env::var_os("BLESS").is_some() {
        fs::write(&path, actual)?;
    }
    let expected = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    if expected == actual {
        Ok(())
    } else {
        Err(similar::TextDiff::from_lines(&*expected, actual).unified_diff().into())
    }
}

fn passes_tests(script: &Path) -> Result<(), Failed> {
    ENGINES.iter().try_for_each(|engine| succeeds(script, &format!("test FILE --engine {engine}")).map(drop))
}

fn fixture(folder: &str, script: &Path) -> Result<(), Failed> {
    match folder {
        "errors" | "lints" => matches_snapshot(script, &transcript(script, "check FILE")),
        "fmt" => matches_snapshot(script, &succeeds(script, "fmt -")?),
        "rules" => passes_tests(script),
        "corners" => ENGINES.iter().try_for_each(|engine| {
            matches_snapshot(
                script,
                &succeeds(script, &format!("run FILE --tree Main --ticks 40 --format log --engine {engine}"))?,
            )
        }),
        _ => {
            let text = fs::read_to_string(script)?;
            let runs: Vec<_> = text
                .lines()
                .filter_map(|line| line.strip_prefix("// $ "))
                .map(|args| transcript(script, args))
                .collect();
            matches_snapshot(script, &runs.join("\n"))
        }
    }
}

fn example(script: &Path) -> Result<(), Failed> {
    succeeds(script, "check FILE --deny-warnings")?;
    succeeds(script, "fmt FILE --check")?;
    // One with several trees to choose from names each in the commands at its top.
    let text = fs::read_to_string(script)?;
    let trees: Vec<_> = text.split(" --tree ").skip(1).filter_map(|rest| rest.split_whitespace().next()).collect();
    if trees.is_empty() {
        succeeds(script, "run FILE")?;
    }
    for tree in trees {
        succeeds(script, &format!("run FILE --tree {tree}"))?;
    }
    passes_tests(script)
}

/// A `bt` block is a whole script, and a `bt,continued` block adds to the one before it.
fn page(path: &Path) -> Result<(), Failed> {
    let (text, folder, mut script) = (fs::read_to_string(path)?, tempfile::tempdir()?, String::new());
    let file = folder.path().join("script.bt");
    for block in text.split("\n```").skip(1).step_by(2) {
        match block.split_once('\n') {
            Some(("bt", whole)) => script = format!("{whole}\n"),
            Some(("bt,continued", more)) => script += &format!("{more}\n"),
            _ => continue,
        }
        fs::write(&file, &script)?;
        succeeds(&file, "check FILE --deny-warnings")?;
        if script.contains("\ntest \"") {
            passes_tests(&file)?;
        }
    }
    Ok(())
}

type Test = dyn Fn(&Path) -> Result<(), Failed> + Send;

fn main() {
    let (root, mut trials) = (root(), Vec::new());
    let mut add = |path: PathBuf, test: Box<Test>| {
        trials.push(Trial::test(path.strip_prefix(&root).unwrap().display().to_string(), move || test(&path)));
    };
    for folder in ["errors", "lints", "fmt", "corners", "commands", "rules"] {
        for script in files(&root.join("tests/fixtures").join(folder), "bt") {
            add(script, Box::new(move |script| fixture(folder, script)));
        }
    }
    for folder in ["examples", "tests/formats/release-0.1/examples"] {
        files(&root.join(folder), "bt").into_iter().for_each(|script| add(script, Box::new(example)));
    }
    // The page of diagnostics shows wrong scripts on purpose, and has a test of its own.
    let pages = files(&root.join("docs"), "md").into_iter().filter(|path| !path.ends_with("diagnostics.md"));
    pages.chain([root.join("README.md")]).for_each(|path| add(path, Box::new(page)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
