use serde_json::{Value, json};

use crate::editor::{Editor, list, string};

const KEYS: &str = "const LIMIT = 3\nblackboard Guard {\n    /* 😀 */ ammo: int\n}\nextern task Fire(rounds: int)\n";
const GUNNER: &str =
    "import \"lib/keys.bt\"\ntree Gunner uses Guard {\n    @when(ammo < LIMIT)\n    Fire(rounds: ammo)\n}\n";
const LOADER: &str = "import \"lib/keys.bt\"\r\nblackboard Loader: Guard { crates: int }\r\n\
    tree Load(extra: int) uses Loader { do { ammo += crates + extra } }\r\n";

/// With the cursor before the first `place` in gunner.bt, the only open file.
fn at(place: &str) -> Editor {
    let gunner = GUNNER.replacen(place, &format!("$0{place}"), 1);
    let stranger = "blackboard Guard { ammo: int }";
    Editor::with(&[
        ("gunner.bt", &gunner),
        ("lib/keys.bt", KEYS),
        ("far/away/loader.bt", &LOADER.replace("lib/", "../../lib/")),
        ("stranger.bt", stranger),
    ])
}

fn rename(editor: &mut Editor, name: &str) -> Result<Value, String> {
    let mut params = editor.here();
    params["newName"] = json!(name);
    editor.attempt("textDocument/rename", params).map_err(|error| string(&error["message"]))
}

#[test]
fn definitions() {
    for (place, expected) in
        [("ammo", "lib/keys.bt:3 ammo"), ("rounds", "lib/keys.bt:5 rounds"), ("keys.bt", "lib/keys.bt:1 ")]
    {
        let mut editor = at(place);
        let found = editor.ask("definition");
        assert_eq!(editor.show(&found), expected);
    }
    assert!(at("when").ask("definition").is_null());
}

#[test]
fn references_reach_closed_files_and_no_namesakes() {
    let mut editor = at("ammo");
    let found = editor.ask("references");
    let found: Vec<String> = list(&found).iter().map(|location| editor.show(location)).collect();
    assert_eq!(found, ["far/away/loader.bt:3 ammo", "gunner.bt:3 ammo", "gunner.bt:4 ammo", "lib/keys.bt:3 ammo"]);
    let mut params = editor.here();
    params["context"]["includeDeclaration"] = json!(false);
    assert_eq!(list(&editor.request("textDocument/references", params)).len(), 3);
}

#[test]
fn highlights_tell_reads_from_writes() {
    let found = Editor::of("blackboard B { $0n: int }\ntree T uses B { do { n = n + 1 } }").ask("documentHighlight");
    assert_eq!(list(&found).iter().map(|mark| &mark["kind"]).collect::<Vec<_>>(), [1, 3, 2]);
}

#[test]
fn a_rename_changes_every_file_that_shares_the_name() {
    for (old, new) in [("ammo", "弹药"), ("rounds", "shots"), ("Guard", "Soldier")] {
        let mut editor = at(old);
        let (before, range) = (editor.texts.clone(), editor.ask("prepareRename"));
        assert_eq!(editor.text("gunner.bt", &range), old);
        let edit = rename(&mut editor, new).unwrap();
        editor.apply(&edit);
        for (name, text) in before {
            assert_eq!(editor.texts[&name], if name == "stranger.bt" { text } else { text.replace(old, new) });
        }
    }
}

#[test]
fn a_rename_that_would_collide_is_refused() {
    for (old, new, reason) in [
        ("ammo", "crates", "the key `crates` is declared twice (loader.bt:2)"),
        ("Fire", "Load", "`Load` is declared twice (loader.bt:3)"),
        ("ammo", "extra", "(loader.bt:3)"),
        ("ammo", "LIMIT", "a name at gunner.bt:3 would then mean something else"),
        ("ammo", "running", "not reserved"),
        ("ammo", "two words", "one word"),
        ("ammo", "", "one word"),
        ("when", "unless", "`@when` is built in"),
    ] {
        let refusal = rename(&mut at(old), new).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
    let both = "import \"a.bt\"\nimport \"b.bt\"";
    let mut editor = Editor::with(&[("a.bt", "const $0A = 1"), ("b.bt", "const B = 1"), ("both.bt", both)]);
    assert!(rename(&mut editor, "B").unwrap_err().contains("declared twice"));
    // Not for the type error that would follow, though that comes first.
    let user = "import \"b.bt\"\ntree T uses B { check(seen && $0ammo > 0) }";
    let mut editor = Editor::with(&[("main.bt", user), ("b.bt", "blackboard B { seen: bool, ammo: int }")]);
    assert!(rename(&mut editor, "seen").unwrap_err().ends_with("the key `seen` is declared twice (b.bt:1)"));
}

#[test]
fn a_rename_is_refused_only_by_errors_that_hide_a_use() {
    let mut editor = at("ammo");
    editor.save("broken.bt", "import \"lib/keys.bt\"\nconst = 1\ntree T uses Guard { check(ammo > 1) }");
    assert!(rename(&mut editor, "shells").is_ok());
    editor.save("broken.bt", "import \"lib/keys.bt\"\ntree T uses Guard { check(ammo > ) }");
    assert!(rename(&mut editor, "shells").unwrap_err().contains("the error at broken.bt:2 hides"));
}

#[test]
fn workspace_symbols() {
    let mut editor = at("ammo");
    let found = editor.request("workspace/symbol", json!({ "query": "lod" }));
    let found: Vec<String> = list(&found).iter().map(|symbol| editor.show(&symbol["location"])).collect();
    assert_eq!(found, ["far/away/loader.bt:2 Loader", "far/away/loader.bt:3 Load"]);
    assert_eq!(editor.request("workspace/symbol", json!({ "query": "crates" }))[0]["containerName"], "Loader");
}
