//! What is asked of a whole document.

use serde_json::{Value, json};

use crate::editor::{Editor, list, offset, string};

const SCRIPT: &str = r#"$0// Two lines
// of comment.
blackboard B { extern hurt: bool }
service Look() {
    on tick {}
}
tree Main uses B {
    @when(true) @service(Look())
    selector {
        @service(Look()) @when(hurt, abort: both) wait(1s)
        @invert Rest() "😀 rest"
        idle()
    }
}
tree Rest {
    @cooldown(1s)
    sequence "" { idle() }
}
$0"#;

fn with_hints(text: &str) -> String {
    let mut editor = Editor::of(text);
    let (hints, mut text) = (editor.ask("inlayHint"), editor.texts["main.bt"].clone());
    for hint in list(&hints).iter().rev() {
        text.insert_str(offset(&text, &hint["position"]), &format!("[{}]", string(&hint["label"])));
    }
    text
}

#[test]
fn inlay_hints_are_execution_indices() {
    let expected = r#"
    @when(true) [1]@service(Look())
    [0]selector {
        [3]@service(Look()) [2]@when(hurt, abort: both) [4]wait(1s)
        [5]@invert [7]Rest() "😀 rest"
        [8]idle()
    }
}
tree Rest {
    @cooldown(1s)
    [0]sequence "" { [1]idle() }
}
"#;
    assert!(with_hints(SCRIPT).ends_with(expected), "{}", with_hints(SCRIPT));
    let part = with_hints("tree T { sequence { Unknown() $0idle()$0 fail() } }");
    assert_eq!(part, "tree T { sequence { Unknown() [2]idle() fail() } }");
}

#[test]
fn the_outline_has_declarations_members_and_labelled_nodes() {
    fn outline(symbols: &Value) -> String {
        let one = |symbol: &Value| match outline(&symbol["children"]) {
            inside if inside.is_empty() => string(&symbol["name"]),
            inside => format!("{} [{inside}]", string(&symbol["name"])),
        };
        list(symbols).iter().map(one).collect::<Vec<_>>().join(", ")
    }
    assert_eq!(
        outline(&Editor::of(SCRIPT).ask("documentSymbol")),
        r#"B [hurt], Look [on tick], Main [😀 rest], Rest [""]"#
    );
}

#[test]
fn blocks_and_comments_fold() {
    let ranges = Editor::of(SCRIPT).ask("foldingRange");
    let lines: Vec<String> =
        list(&ranges).iter().map(|range| format!("{}-{}", range["startLine"], range["endLine"])).collect();
    assert_eq!(lines, ["0-1", "3-4", "6-12", "8-11", "14-16"]);
}

fn colours(text: &str) -> String {
    let mut editor = Editor::start();
    let mut capabilities = editor.request("initialize", json!({ "capabilities": {} }))["capabilities"].take();
    let types = capabilities["semanticTokensProvider"]["legend"]["tokenTypes"].take();
    editor.open("main.bt", text);
    let data: Vec<usize> = serde_json::from_value(editor.ask("semanticTokens/full")["data"].take()).unwrap();
    let (mut line, mut column, mut found) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let [start, end] = [column, column + token[2]].map(|character| json!({ "line": line, "character": character }));
        found.push(format!(
            "{}={}",
            editor.text("main.bt", &json!({ "start": start, "end": end })),
            string(&types[token[3]])
        ));
    }
    found.join(" ")
}

#[test]
fn semantic_tokens_follow_what_a_name_means() {
    let text =
        "/* 😀\r\n*/ blackboard B { tree: int }\r\ntree 主 uses B { @when(tree > 1, abort: both) wait(1s) \"😀\" }";
    let expected = "/* 😀=comment */=comment blackboard=keyword B=struct tree=property int=type tree=keyword 主=class \
        uses=keyword B=struct @=decorator when=decorator tree=property 1=number abort=parameter both=enumMember \
        wait=method 1s=number \"😀\"=string";
    assert_eq!(colours(text), expected);
    let text = "message M(n: int) tree T(job: node) { @on(M, if: n > 1) race { job() } }";
    let expected = "message=keyword M=event n=property int=type tree=keyword T=class job=parameter node=type \
        @=decorator on=decorator M=event if=parameter n=property 1=number race=keyword job=parameter";
    assert_eq!(colours(text), expected);
}

#[test]
fn formatting_keeps_line_endings_and_leaves_broken_text_alone() {
    let mut editor = Editor::of("\u{feff}tree  主{\r\nidle( ) // 😀\r\n}");
    let edits = editor.ask("formatting");
    editor.apply(&json!({ "changes": { editor.uri("main.bt"): edits } }));
    assert_eq!(editor.texts["main.bt"], "\u{feff}tree 主 {\r\n    idle() // 😀\r\n}\r\n");
    assert_eq!(editor.ask("formatting"), json!([]));
    assert!(Editor::of("tree  T { idle( }").ask("formatting").is_null());
}

#[test]
fn a_picture_shows_the_unsaved_tree_at_the_cursor() {
    let mut editor = Editor::of(SCRIPT);
    let mut params = editor.here();
    assert_eq!(editor.request("ramus/picture", params.clone())["tree"], "Main");
    params["tree"] = json!("Rest");
    assert_eq!(editor.request("ramus/picture", params.clone())["tree"], "Rest");
    params["position"]["line"] = json!(8);
    editor.replace("main.bt", "😀 rest", "<nap>");
    let picture = editor.request("ramus/picture", params.clone());
    assert!(picture["tree"] == "Main" && string(&picture["svg"]).contains("&lt;nap&gt;"), "{picture}");
    let parts: Vec<String> = list(&picture["parts"]).iter().map(|part| editor.show(part)).collect();
    assert!(parts.iter().any(|part| part.starts_with("main.bt:10 wait(")), "{parts:?}");
    assert_eq!(parts.len(), string(&picture["svg"]).matches("class=\"card\" data-part").count());
    editor.replace("main.bt", "wait", "sleep");
    let refusal = editor.attempt("ramus/picture", params).unwrap_err();
    assert_eq!(refusal["message"], "main.bt:10: there is no node called `sleep`");
}

#[test]
fn tests_are_listed_from_open_and_closed_scripts_and_follow_a_renamed_folder() {
    let closed = "\u{feff}test \"é\" for T {}\nverify \"no test\" for T {}";
    let mut editor = Editor::with(&[("main.bt", "tree T { idle() }\ntest \"old\" for T {}"), ("ai/more.bt", closed)]);
    editor.replace("main.bt", "old", "new");
    let listed = |editor: &mut Editor| -> Vec<String> {
        let found = editor.request("ramus/tests", json!(null));
        list(&found)
            .iter()
            .map(|test| format!("{} {}", string(&test["title"]), editor.show(&test["location"])))
            .collect()
    };
    assert_eq!(listed(&mut editor), ["new main.bt:2 test \"new\" for T {}", "é ai/more.bt:1 test \"é\" for T {}"]);
    std::fs::remove_dir_all(editor.path("ai")).unwrap();
    editor.save("npc/more.bt", closed);
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": editor.uri("ai"), "type": 3 }] }));
    assert!(listed(&mut editor)[1].starts_with("é npc/more.bt:1"));
}
