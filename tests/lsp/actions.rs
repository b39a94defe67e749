use serde_json::json;

use crate::editor::{Editor, list, string};

fn titles(editor: &mut Editor) -> Vec<String> {
    list(&editor.ask("codeAction")).iter().map(|action| string(&action["title"])).collect()
}

/// Applies the action whose title begins so, which must leave no error.
#[track_caller]
fn apply(mut editor: Editor, title: &str) -> Editor {
    let actions = editor.ask("codeAction");
    let action = list(&actions).iter().find(|action| string(&action["title"]).starts_with(title));
    editor.apply(&action.unwrap_or_else(|| panic!("no `{title}` in {actions}"))["edit"]);
    let problems = editor.problems();
    assert!(problems.iter().all(|problem| !problem.contains(" E0")), "{problems:?} in {:?}", editor.texts);
    editor
}

#[track_caller]
fn after(text: &str, title: &str) -> String {
    apply(Editor::of(text), title).texts["main.bt"].clone()
}

#[test]
fn a_diagnostic_brings_its_fix() {
    let text = "blackboard B { extern alerted: bool }\ntree T uses B { check(al$0ertd || !alertd) }";
    assert_eq!(after(text, "Replace `alertd` with `alerted`"), text.replace("$0", "").replace("alertd", "alerted"));
    let action = &Editor::of(text).ask("codeAction")[0];
    assert_eq!((&action["isPreferred"], &action["diagnostics"][0]["code"]), (&json!(true), &json!("E0101")));
}

#[test]
fn a_key_is_declared_with_the_type_that_its_uses_need() {
    let head = "enum Mood { Calm }\nextern task Go(to: entity)\nextern task Pick(out spot: vec3?)\nblackboard B {\n    n: int // kept\n";
    for (node, key) in [
        ("check($0xyz)", "extern xyz: bool"),
        ("check($0xyz < 2.5)", "extern xyz: float"),
        ("check($0xyz == Calm)", "extern xyz: Mood"),
        ("check($0xyz != none && xyz > n)", "extern xyz: int?"),
        ("wait($0xyz)", "extern xyz: duration"),
        ("Go($0xyz)", "extern xyz: entity?"),
        ("Pick(out $0xyz)", "xyz: vec3?"),
        ("do { $0xyz += 1 }", "xyz: int"),
    ] {
        let text = after(&format!("{head}}}\ntree T uses B {{ {node} }}"), &format!("Declare the key `{key}` in `B`"));
        assert!(text.starts_with(&format!("{head}    {key}\n}}\n")), "{text}");
    }
    assert_eq!(titles(&mut Editor::of("blackboard B {}\ntree T uses B { wait_for($0Hit) }")), [""; 0]);
}

#[test]
fn a_key_goes_to_an_imported_blackboard_or_to_a_new_one() {
    let main = "import \"b.bt\"\ntree T uses B { check($0hurt) }";
    let editor = apply(Editor::with(&[("main.bt", main), ("b.bt", "blackboard B {}\r\n")]), "Declare the key");
    assert_eq!(editor.texts["b.bt"], "blackboard B {\r\n    extern hurt: bool\r\n}\r\n");
    let expected = "blackboard TKeys {\n    extern hurt: bool\n}\n\n/// Doc.\ntree T uses TKeys { check(hurt) }";
    assert_eq!(after("/// Doc.\ntree T { check($0hurt) }", "Declare the key"), expected);
}

#[test]
fn an_extern_is_declared_from_its_call() {
    let keys = "blackboard B { extern target: entity?, hits: int }\n";
    let text =
        after(&format!("{keys}tree T uses B {{ $0Shoot(target, 1s, \"a\", out hits, spread: 0.5) }}"), "Declare");
    let expected =
        "extern task Shoot(target: entity, value: duration, value2: name, out hits: int, spread: float)\n\ntree";
    assert!(text.starts_with(&format!("{keys}{expected}")), "{text}");
    let text = after("extern task Go() // far\ntree T { @service($0Sniff()) Go() }", "Declare");
    assert_eq!(text, "extern task Go() // far\nextern service Sniff()\ntree T { @service(Sniff()) Go() }");
}

#[test]
fn a_missing_mock_is_written_once() {
    for (declaration, mock) in [
        ("fn $0place(of: entity) -> vec3", "mock fn place { return vec3(0.0, 0.0, 0.0) }"),
        ("fn $0boss() -> entity", "mock fn boss { return entity(0) }"),
        ("fn $0bark()", "mock fn bark { log(\"bark\") }"),
        ("$0task Go()", "mock task Go {\n    on start { return success }\n}"),
        ("service $0Look()", "mock service Look {\n    on tick { log(\"Look\") }\n}"),
    ] {
        let mut editor = apply(Editor::of(&format!("extern {declaration}\n")), "Write a mock");
        assert_eq!(editor.texts["main.bt"], format!("extern {}\n\n{mock}\n", declaration.replace("$0", "")));
        assert_eq!(titles(&mut editor), [""; 0]);
    }
    let text =
        after("extern task Go()\ntree T { $0Go() }\n\n// First.\ntest \"t\" for T {}\n", "Write a mock for `Go`");
    assert!(
        text.ends_with("}\n\n// First.\ntest \"t\" for T {}\n") && text.contains("Go() }\n\nmock task Go"),
        "{text}"
    );
}

#[test]
fn a_branch_is_extracted_with_its_attachments_comments_and_parameters() {
    let before = r#"blackboard B { extern hurt: bool }
tree Main(time: duration = 1s, spare: int = 0, out count: int) uses B {
    selector {
$0        // Run!
        @when(hurt, abort: both)
        sequence "run away" {
            wait(time)

            do { count += 1 }
        }
$0        check(spare > 0)
    }
}
"#;
    let expected = r#"blackboard B { extern hurt: bool }
tree Main(time: duration = 1s, spare: int = 0, out count: int) uses B {
    selector {
        RunAway(time, out count)
        check(spare > 0)
    }
}

tree RunAway(time: duration, out count: int) uses B {
    // Run!
    @when(hurt, abort: both)
    sequence "run away" {
        wait(time)

        do { count += 1 }
    }
}
"#;
    for ending in ["\n", "\r\n"] {
        assert_eq!(after(&before.replace('\n', ending), "Extract"), expected.replace('\n', ending));
    }
    let mut editor = Editor::of("tree Branch { sequence { $0idle() } }");
    assert_eq!(titles(&mut editor), ["Extract this branch into the tree `Branch2`"]);
    let mut params = editor.here();
    params["context"]["only"] = json!(["quickfix"]);
    assert_eq!(editor.request("textDocument/codeAction", params), json!([]));
}

#[test]
fn a_fix_is_named_for_what_it_writes() {
    let text = "tree T { wait($02) }";
    assert_eq!(titles(&mut Editor::of(text)), ["Add `s` after `2`", "Add `ms` after `2`"]);
    assert_eq!(after(text, "Add `ms`"), "tree T { wait(2ms) }");
}

#[test]
fn an_operator_tells_the_type_of_a_key_beside_another_unknown_one() {
    for (condition, key) in
        [("$0ammo > limit", "ammo: int"), ("ammo > $0limit", "limit: int"), ("$0ammo && x", "ammo: bool")]
    {
        let titles = titles(&mut Editor::of(&format!("blackboard B {{}}\ntree T uses B {{ check({condition}) }}")));
        assert!(titles.contains(&format!("Declare the key `extern {key}` in `B`")), "{titles:?}");
    }
}

#[test]
fn a_new_declaration_takes_no_name_that_an_importer_has() {
    let user = ("user.bt", "import \"lib.bt\"\nimport \"other.bt\"\nenum TKeys { A }");
    for (library, title) in [
        ("tree T { sequence { $0idle() } }", "Extract this branch into the tree `Branch2`"),
        ("tree T { check($0hurt) }", "Declare the key `extern hurt: bool` in `TKeys2`"),
    ] {
        let files = [("lib.bt", library), user, ("other.bt", "tree Branch { idle() }")];
        assert_eq!(titles(&mut Editor::with(&files)), [title]);
    }
}
