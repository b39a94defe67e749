//! An editor that declares nothing gets the protocol's oldest forms.

use serde_json::{Value, json};

use crate::editor::{Editor, list};

fn plain_editor(text: &str) -> Editor {
    Editor::capable_of(json!({ "workspace": { "applyEdit": true } }), &[("main.bt", text)])
}

fn column(items: &Value, field: &str) -> Value {
    list(items).iter().map(|item| item[field].clone()).collect()
}

#[test]
fn symbols_are_flat_and_of_the_first_kinds() {
    let mut editor = plain_editor("blackboard B { n: int }\nenum E { A }\ntree T { sequence \"x\" { idle() } }");
    let symbols = editor.ask("documentSymbol");
    assert_eq!(column(&symbols, "name"), json!(["B", "n", "E", "A", "T", "x"]));
    assert_eq!(column(&symbols, "containerName"), json!([null, "B", null, "E", null, "T"]));
    assert_eq!(column(&symbols, "kind"), json!([5, 8, 10, 14, 5, 3]));
    assert_eq!(editor.show(&symbols[1]["location"]), "main.bt:1 n: int");
    assert_eq!(column(&editor.request("workspace/symbol", json!({ "query": "B" })), "kind"), json!([5]));
}

#[test]
fn a_hover_is_plain_text_with_the_users_own_characters() {
    let mut editor =
        plain_editor("blackboard B {\n/// 2*3 [a](b) `c\\*` <i>\nn: int }\ntree T uses B { do { $0n = 1 } }");
    let text = "n: int\n\n2*3 [a](b) `c\\*` <i>\n\nA key of `B`.\n\nWritten by:\n- `do` in `T`, main.bt:4\n\n\
        Nothing observes it, so a change aborts nothing.";
    assert_eq!(editor.ask("hover")["contents"], json!({ "kind": "plaintext", "value": text }));
}

#[test]
fn signatures_and_completions_have_strings_for_labels_and_docs() {
    let mut editor =
        plain_editor("/// a*b\nconst C = 1\n/// Goes *far*.\nextern task 走(远: int, b: bool)\ntree T { 走($0) }");
    let signature = &editor.ask("signatureHelp")["signatures"][0];
    assert_eq!(signature["documentation"], "Goes *far*.");
    assert_eq!(column(&signature["parameters"], "label"), json!(["远: int", "b: bool"]));
    let items = editor.ask("completion");
    assert_eq!(json!([items[0]["label"], items[0]["documentation"]]), json!(["C", "a*b"]));
    assert!(list(&items).iter().all(|item| item["kind"].as_u64() <= Some(18)), "{items}");
}

#[test]
fn a_code_action_is_a_command_that_asks_for_its_edit() {
    let script = "tree T { $0Idle() }";
    let mut editor = plain_editor(script);
    let command = editor.ask("codeAction")[0].take();
    assert_eq!((&command["title"], &command["edit"]), (&json!("Replace `Idle` with `idle`"), &Value::Null));
    editor.request("workspace/executeCommand", command);
    let asked = editor.told.pop().unwrap();
    assert_eq!(asked["method"], "workspace/applyEdit");
    editor.apply(&asked["params"]["edit"]);
    assert_eq!(editor.texts["main.bt"], "tree T { idle() }");
    assert!(editor.attempt("workspace/executeCommand", json!({ "command": "other" })).is_err());

    assert_eq!(Editor::capable_of(json!({}), &[("main.bt", script)]).ask("codeAction"), json!([]));
}
