//! `ramus check` in CI.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::Project;

#[test]
fn a_folder_reports_each_diagnostic_once_and_honours_gitignore() {
    let main = "import \"../lib dir/lib.bt\"";
    let project = Project::new(&[
        ("lib dir/lib.bt", "const A: int = 1.5"),
        ("a/one.bt", main),
        ("a/two.bt", main),
        ("out/x.bt", "?"),
        (".gitignore", "out/"),
    ]);
    let run = project.run(&["check", "--format", "short"]);
    assert_eq!(
        (run.status, &*run.out),
        (1, "lib dir/lib.bt:1:16: error[E0201]: this must be an `int`, but it is a `float`\n")
    );
}

#[test]
fn a_missing_file_and_an_empty_folder_are_wrong_calls() {
    let project = Project::new(&[]);
    for (args, message) in [
        (["check", "no.bt"], "there is no file no.bt"),
        (["run", "no.bt"], "there is no file no.bt"),
        (["test", "."], "there are no .bt files in ."),
    ] {
        let run = project.run(&args);
        assert_eq!((run.status, &*run.out, run.err), (2, "", format!("error: {message}\n")));
    }
}

#[test]
fn warnings_fail_only_when_denied() {
    let project = Project::new(&[("main.bt", "tree Main { sequence {} }")]);
    assert_eq!(project.run(&["check"]).status, 0);
    assert_eq!(project.run(&["check", "--deny-warnings"]).status, 1);
}

#[test]
fn a_library_is_not_scolded_for_what_its_importers_use() {
    let library =
        "blackboard Base { scared: bool  home: int }\ntree Flee uses Base { @when(scared, abort: self) idle() }";
    let project = Project::new(&[("lib/base.bt", library)]);
    assert_eq!(project.run(&["check", "lib/base.bt", "--deny-warnings"]).status, 1);
    project.write(
        "main.bt",
        "import \"lib/base.bt\"\ntree Main uses Base { sequence { do { scared = home > 0 } Flee() } }",
    );
    assert_eq!(project.run(&["check", "lib/base.bt", "--deny-warnings"]).status, 0);
    assert_eq!(project.run(&["check", "--deny-warnings"]).status, 0);
}

#[test]
fn a_file_sees_only_what_it_imports() {
    let project = Project::new(&[
        ("main.bt", "import \"a.bt\" import \"b.bt\""),
        ("a.bt", "import \"./a.bt\" const A = 1"),
        ("b.bt", "const B = A"),
    ]);
    let out = project.run(&["check", "main.bt", "--format", "short"]).out;
    assert_eq!(out, "b.bt:1:11: error[E0104]: `A` is declared in a.bt, which this file does not import\n");
}

#[test]
fn formats_for_machines_count_characters_and_escape_text() {
    let project = Project::new(&[("a, b.bt", "\u{feff}// 注\r\nconst 名 = \"😀\" + Wait\r\ntree T { Wait(1s) }")]);
    let first: Value =
        serde_json::from_str(project.run(&["check", "--format", "json"]).out.lines().next().unwrap()).unwrap();
    assert_eq!(
        json!([first["code"], first["severity"], first["file"], first["line"], first["column"]]),
        json!(["E0101", "error", "a, b.bt", 2, 17])
    );

    let github = project.run(&["check", "--format", "github"]).out;
    let expected = "::error file=a%2C b.bt,line=3,endLine=3,col=10,endColumn=14,title=E0101::there is no node called `Wait`%0Ahelp: did you mean `wait`?";
    assert_eq!(github.lines().last(), Some(expected));

    let sarif: Value = serde_json::from_str(&project.run(&["check", "--format", "sarif"]).out).unwrap();
    let location = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        json!([location["artifactLocation"]["uri"], location["region"]["startColumn"]]),
        json!(["a%2C%20b.bt", 17])
    );
}

#[test]
fn fix_mends_what_is_certain_and_keeps_the_rest_of_the_file() {
    let wrong = "\u{feff}blackboard B { extern target: entity  extern n: int }\r\nextern task MoveTo(out n: int)\r\n\
        tree T uses B { Selector { @when（target and n = 1，abort: lower） Moveto(n) wait(2) idle } } # done\r\n";
    let right = "\u{feff}blackboard B { extern target: entity?  extern n: int }\r\nextern task MoveTo(out n: int)\r\n\
        tree T uses B { selector { @when(target != none && n == 1,abort: lower_priority) MoveTo(out n) wait(2) idle() } } // done\r\n";
    let project = Project::new(&[("main.bt", wrong)]);
    let run = project.run(&["check", "--fix", "--format", "short"]);
    assert_eq!(project.read("main.bt"), right);
    assert_eq!((run.status, &*run.out), (1, "main.bt:3:101: error[E0202]: a time needs a unit\n"));
}

#[test]
fn watch_checks_again_when_an_import_changes() {
    let project = Project::new(&[("ai/main.bt", "import \"../lib/lib.bt\""), ("lib/lib.bt", "const A = B")]);
    let mut child =
        project.command(&["check", "ai", "--watch"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first: Vec<_> = lines.by_ref().take(2).collect();
    project.write("lib/lib.bt", "const A = 1");
    let second = lines.next();
    child.kill().and(child.wait()).unwrap();
    assert_eq!(first, ["checked 1 file: 1 error, 0 warnings", "watching for changes"]);
    assert_eq!(second.as_deref(), Some("checked 1 file: no problems"));
}

#[test]
fn programs_get_every_diagnostic_and_its_column_on_a_long_line() {
    let script: String = (1000..1300).map(|n| format!("const 名{n} = 无{n} ")).collect();
    let project = Project::new(&[("a.bt", &format!("// 注\n{script}"))]);
    let json = project.run(&["check", "--format", "json"]);
    let columns = json.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["column"].take());
    assert!(columns.eq((0..300).map(|n| json!(15 + 20 * n))), "{}", json.out);
    assert_eq!(json.err, "checked 1 file: 300 errors, 0 warnings\n");
    let sarif: Value = serde_json::from_str(&project.run(&["check", "--format", "sarif"]).out).unwrap();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 300);
    assert_eq!(project.run(&["check", "--format", "github"]).out.lines().count(), 300);
}

#[test]
fn sarif_has_help_for_each_rule_and_no_placeholder_or_link_from_a_script() {
    let project = Project::new(&[("a.bt", "import \"{0} [a](1)\""), ("b.bt", "tree T { sequence {} }")]);
    let sarif: Value = serde_json::from_str(&project.run(&["check", "--format", "sarif"]).out).unwrap();
    let text = |value: &Value| value["text"].as_str().unwrap().to_owned();
    let message = text(&sarif["runs"][0]["results"][0]["message"]);
    assert!(message.contains(r"{{0}} \[a\](1)"), "{message}");
    let help = text(&sarif["runs"][0]["tool"]["driver"]["rules"][1]["help"]);
    assert!(help.starts_with("A composite without children") && help.contains("sequence {{}}"), "{help}");
}
