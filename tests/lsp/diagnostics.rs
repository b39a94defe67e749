use serde_json::json;

use crate::editor::Editor;

const KEYS: &str = "blackboard Guard {\n    extern alerted: bool\n}\n";
const MAIN: &str = "import \"lib/the keys.bt\"\n\ntree Main uses Guard {\n    @when(alerted)\n    idle()\n}\n";
const NONE: [&str; 0] = [];

fn project() -> Editor {
    Editor::with(&[("main.bt", MAIN), ("lib/the keys.bt", KEYS)])
}

#[test]
fn an_error_comes_and_goes_with_the_unsaved_text() {
    let mut editor = project();
    assert_eq!(editor.problems(), NONE);
    editor.replace("main.bt", "alerted", "alertd");
    assert_eq!(editor.problems(), ["main.bt:4 alertd E0101"]);
    let sent = &editor.published[&editor.uri("main.bt")];
    assert_eq!(sent["diagnostics"][0]["message"], "there is no key called `alertd`\nhelp: did you mean `alerted`?");
    assert_eq!(sent["diagnostics"][0]["severity"], 1);
    assert!(sent["version"].as_i64() > Some(0));
    editor.replace("main.bt", "alertd", "alerted");
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn a_related_place_may_lie_in_another_file() {
    let mut editor = project();
    editor.replace("main.bt", "tree", "blackboard Guard {}\ntree");
    editor.problems();
    let related = &editor.published[&editor.uri("main.bt")]["diagnostics"][0]["relatedInformation"][0];
    assert_eq!(editor.show(&related["location"]), "lib/the keys.bt:1 Guard");
    assert_eq!(related["message"], "first here");
}

#[test]
fn an_edit_to_an_import_reaches_its_importers_until_it_is_discarded() {
    let mut editor = project();
    editor.open("lib/the keys.bt", KEYS);
    assert_eq!(editor.problems(), NONE);
    editor.replace("lib/the keys.bt", "alerted", "calm");
    assert_eq!(editor.problems(), ["main.bt:4 alerted E0101"]);
    editor.close("lib/the keys.bt");
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn an_error_in_an_import_is_shown_there_once_and_for_as_long_as_it_is_reached() {
    let broken = KEYS.replace("bool", "boolean");
    let mut editor = Editor::with(&[("main.bt", MAIN), ("lib/the keys.bt", &format!("\u{feff}{broken}"))]);
    editor.open("other.bt", MAIN);
    assert_eq!(editor.problems(), ["lib/the keys.bt:2 boolean E0101"]);
    editor.close("main.bt");
    editor.close("other.bt");
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn a_missing_import_is_found_when_it_is_opened_or_appears_on_the_disk() {
    let mut editor = Editor::of(MAIN);
    let missing = ["main.bt:1 \"lib/the keys.bt\" E0105"];
    assert_eq!(editor.problems(), missing);
    editor.open("lib/the keys.bt", KEYS);
    assert_eq!(editor.problems(), NONE);
    editor.close("lib/the keys.bt");
    assert_eq!(editor.problems(), missing);

    assert_eq!(editor.told[0]["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    editor.save("lib/the keys.bt", KEYS);
    let change = json!({ "uri": editor.uri("lib/the keys.bt"), "type": 1 });
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [change] }));
    assert_eq!(editor.problems(), NONE);
}

#[test]
fn a_library_is_not_scolded_for_what_its_importers_use() {
    let library = format!("{KEYS}tree Rest uses Guard {{ idle() }}");
    let mut editor = Editor::with(&[("lib/the keys.bt", &library), ("main.bt", MAIN)]);
    assert_eq!(editor.problems(), NONE);
    editor.open("main.bt", MAIN);
    editor.set("main.bt", "");
    assert_eq!(editor.problems(), ["lib/the keys.bt:2 alerted W0101"]);
}

#[test]
fn positions_count_utf16_units_with_any_line_ending() {
    let script = "const 问候 = \"😀\" const B = 没有\r\ntree 主 {\r\n    do { log(\"😀😀\", 问候, 也没有) }\r\n}\r\n";
    for mark in ["", "\u{feff}"] {
        let mut editor = Editor::of(&format!("{mark}{script}"));
        assert_eq!(editor.problems(), ["main.bt:1 没有 E0101", "main.bt:3 也没有 E0101"]);
        editor.replace("main.bt", "没有", "1");
        editor.replace("main.bt", "也没有", "B");
        assert_eq!(editor.problems(), NONE);
    }
}

#[test]
fn a_document_keeps_the_uri_that_the_editor_gave_it() {
    let mut editor = Editor::of("");
    editor.open("file:///c%3A/My%20Game/lib/the%20keys.bt", &KEYS.replace("bool", "boolean"));
    editor.open("file:///c%3A/My%20Game/main.bt", MAIN);
    editor.open("untitled:Untitled-1", "tree Main { Nap() }");
    let expected = ["file:///c%3A/My%20Game/lib/the%20keys.bt:2 boolean E0101", "untitled:Untitled-1:1 Nap E0101"];
    assert_eq!(editor.problems(), expected);
}

#[test]
fn a_file_keeps_its_diagnostics_however_the_editor_spells_its_uri() {
    let broken = KEYS.replace("bool", "boolean");
    for (folder, ours, theirs) in [("josé", "%C3%A9", "%c3%a9"), ("game (c++)", "(c++)", "%28c%2B%2B%29")] {
        let (main, keys) = (MAIN.replace("lib", folder), format!("{folder}/the keys.bt"));
        let mut editor = Editor::with(&[("main.bt", &main), (&keys, &broken)]);
        let spelt = editor.uri(&keys).replace(ours, theirs);
        assert_ne!(spelt, editor.uri(&keys));
        let closed = [format!("{keys}:2 boolean E0101")];
        assert_eq!(editor.problems(), closed);
        editor.open(&spelt, &broken);
        assert_eq!(editor.problems(), [format!("{spelt}:2 boolean E0101")]);
        editor.close(&spelt);
        assert_eq!(editor.problems(), closed);
        editor.open(&spelt, &broken);
        editor.close(&spelt);
        assert_eq!(editor.problems(), closed);
        editor.open(&spelt, KEYS);
        assert_eq!(editor.problems(), NONE);
    }
}

#[test]
fn a_hint_has_the_severity_of_one() {
    let mut editor = project();
    editor.replace("main.bt", "@when(alerted)", "@when(alerted && random() < 0.5, abort: self)");
    assert_eq!(editor.problems(), ["main.bt:4 random() H0108"]);
    assert_eq!(editor.published[&editor.uri("main.bt")]["diagnostics"][0]["severity"], 4);
}

#[test]
fn imports_are_followed_on_the_disk_without_a_word_from_the_editor() {
    let files = [("main.bt", "import \"lib/a.bt\"\ntree T { wait(TIME) }"), ("lib/a.bt", "const TIME = 1s")];
    let mut editor = Editor::capable_of(json!({ "experimental": { "ramusChecked": true } }), &files);
    assert_eq!(editor.problems(), NONE);
    let mut after = |change: &dyn Fn(&Editor) -> std::io::Result<()>| {
        change(&editor).unwrap();
        editor.until(Some("ramus/checked"));
        editor.problems()
    };
    let moved = after(&|editor| std::fs::rename(editor.path("lib"), editor.path("old")));
    assert!(moved[0].starts_with("main.bt:1 \"lib/a.bt\" E01"), "{moved:?}");
    assert_eq!(after(&|editor| std::fs::rename(editor.path("old"), editor.path("lib"))), NONE);
    let changed = after(&|editor| {
        std::fs::write(editor.path("new"), "const TIME = true")?;
        std::fs::rename(editor.path("new"), editor.path("lib/a.bt"))
    });
    assert_eq!(changed, ["main.bt:2 TIME E0201"]);
}
