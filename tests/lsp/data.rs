//! Structs, lists, loops, queries and `match`, in every feature.

use serde_json::{Value, json};

use crate::editor::{Editor, Library, list, string};

const LIBRARY: Library = Library(
    r#"const ROOM = 4
enum Stance { Calm, Wary, Alert }
struct Contact {
    who: entity
    /// From 0 to 1.
    threat: float = 0.0
    stance: Stance = Calm
}
struct Memory { contacts: list<Contact, ROOM>, home: vec3 }
blackboard Base { extern memory: Memory, extern order: Stance? }
blackboard Guard: Base {
    let calm = all(c in memory.contacts, c.threat < 0.5)
}
"#,
);

fn in_tree(nodes: &str) -> String {
    format!("tree Main uses Guard {{\n    var next = 0\n    selector {{\n        {nodes}\n        idle()\n    }}\n}}\n")
}

#[test]
fn members_follow_any_path_even_in_a_line_that_does_not_parse() {
    for place in [
        "check(memory.contacts[next + 1].$0)",
        "@when(any(c in memory.contacts, c.$0",
        "@when(any(memory in memory.contacts, memory.$0))",
        "check(best(c in memory.contacts, c.threat).$0)",
        "check(Contact(self).$0)",
        "do { for i, c in memory.contacts { if c.$0 } }",
        "check(if calm { true } else { any(c in memory.contacts, c.t$0) })",
    ] {
        assert_eq!(LIBRARY.offered(&in_tree(place)), ["who", "threat", "stance"], "{place}");
    }
    assert_eq!(LIBRARY.offered(&in_tree("check(memory.home.$0)")), ["x", "y", "z"]);
    assert_eq!(LIBRARY.offered(&in_tree("check(memory.contacts.$0)")), ["len"]);
    assert_eq!(LIBRARY.offered(&in_tree("do { memory.contacts.$0 }")), ["len", "push", "remove", "remove_at", "clear"]);
    assert_eq!(LIBRARY.offered(&in_tree(&format!("check(memory{}.$0)", ".home".repeat(50_000)))), [""; 0]);
}

#[test]
fn new_names_are_offered_where_they_can_stand() {
    LIBRARY.check(&in_tree("@when($0)"), "next calm memory Contact any if match", "c who");
    LIBRARY.check(&in_tree("@when(any(c in memory.contacts, $0))"), "c next", "each:");
    LIBRARY.check(&in_tree("do { for i, c in memory.contacts { next = $0 } }"), "i c", "who");
    LIBRARY.check(&in_tree("do { for c in memory.contacts { $0 } }"), "next memory for match", "c calm");
    LIBRARY.check(&in_tree("do { for c in memory.contacts {} next = $0 }"), "next", "c");
    LIBRARY.check(&in_tree("do { next = if calm { 1 } else { $0 } }"), "ROOM calm", "let");
    LIBRARY.check(&in_tree("check(if calm { true } else { false }) $0"), "wait", "calm var");
    LIBRARY.check(&in_tree("check(Contact(self, $0))"), "threat: stance:", "who:");
    LIBRARY.check("blackboard B: Guard { let safe = $0 }", "calm memory now", "extern");
    LIBRARY.check("blackboard B: Guard { let safe = calm  n: int = $0 }", "ROOM", "calm now");
    LIBRARY.check("blackboard B: Guard {\n    xs: list<int, 2>\n    $0\n}", "let extern order", "calm ROOM");
    LIBRARY.check("blackboard B { x: list<$0 }", "Contact Stance int list", "ROOM");
    LIBRARY.check("tree T {\n    $0\n}", "var sequence", "Contact");
    LIBRARY.check("tree T {\n    var x: $0\n}", "Contact int", "sequence");
    assert_eq!(LIBRARY.offered("fn f(x: list<int, $0"), ["ROOM"]);
    for place in ["do { for $0 }", "do { for i, $0 }", "check(any($0))"] {
        assert_eq!(LIBRARY.offered(&in_tree(place)), [""; 0], "{place}");
    }
}

#[test]
fn an_arm_is_offered_the_cases_that_are_left() {
    assert_eq!(LIBRARY.offered(&in_tree("do { match order { $0 } }")), ["Calm", "Wary", "Alert", "none", "else"]);
    assert_eq!(LIBRARY.offered(&in_tree("check(match order { none | Wary => true, Calm | $0 })")), ["Alert"]);
    let nested = "do { for c in memory.contacts { match c.stance { Calm => { match order { Wary => {} } } $0 } } }";
    assert_eq!(LIBRARY.offered(&in_tree(nested)), ["Wary", "Alert", "else"]);
    LIBRARY.check(&in_tree("do { match order { Calm => { $0 } } }"), "let next", "Wary");
    LIBRARY.check(&in_tree("check(match order { Calm => $0 })"), "calm true", "let else");
}

#[test]
fn signatures() {
    for (place, label, active) in [
        ("check(Contact(self, $0))", "Contact(who: entity, threat: float = 0.0, stance: Stance = Calm)", 1),
        ("do { memory.contacts.push($0) }", "push(value: Contact)", 0),
        ("check(Memory([Contact(self), Contact(self)], $0))", "Memory(contacts: list<Contact, ROOM>, home: vec3)", 1),
        ("check(atan2(match order { Calm => 1, else => 2 }, $0))", "atan2(y: float, x: float) -> float", 1),
    ] {
        let help = LIBRARY.editor(&in_tree(place)).ask("signatureHelp");
        assert_eq!((&help["signatures"][0]["label"], &help["activeParameter"]), (&json!(label), &json!(active)));
    }
}

#[test]
fn hovers() {
    for (place, expected) in [
        (
            "check(any(c in memory.contacts, c.$0threat > 0))",
            "threat: float = 0.0\n```\n\nFrom 0 to 1.\n\nA field of `Contact`.",
        ),
        ("check(any(c in memory.contacts, $0c.threat > 0))", "c: Contact"),
        ("check($0calm)", "let calm: bool = all(c in memory.contacts, c.threat < 0.5)"),
        ("check($0next > 0)", "var next: int"),
        ("check(memory.contacts.$0len > 0)", "How many values"),
        ("do { memory.contacts.$0remove_at(0) }", "remove_at(index: int)"),
        ("do { memory.contacts.push($0Contact(self)) }", "struct Contact { who: entity, threat: float = 0.0, stance"),
    ] {
        let text = string(&LIBRARY.editor(&in_tree(place)).ask("hover")["contents"]["value"]);
        assert!(text.contains(expected), "{place}: {text}");
    }
}

#[test]
fn renames_reach_every_use() {
    let tree = in_tree(
        "@when(calm && any(one in memory.contacts, one.threat > 0))
        do {
            memory.contacts[next].threat = 1
            for each in memory.contacts { memory.contacts.push(Contact(each.who, threat: 2)) }
        }",
    ) + "blackboard Veteran: Guard { order = Alert }";
    for old in ["threat", "Contact", "calm", "next", "each", "order"] {
        let mut editor = LIBRARY.editor(&tree.replacen(old, &format!("$0{old}"), 1));
        let (before, mut params) = (editor.texts.clone(), editor.here());
        params["newName"] = json!("renamed");
        let edit = editor.request("textDocument/rename", params);
        editor.apply(&edit);
        before.iter().for_each(|(name, text)| assert_eq!(editor.texts[name], text.replace(old, "renamed")));
    }
}

#[test]
fn the_outline_and_folds() {
    let text = "struct P { x: int }\nblackboard B { let d = k, k: int }\nconst L = [\n    1,\n    2,\n]\ntree T { var v = 0  idle() }";
    let mut editor = Editor::of(text);
    let members = |symbol: &Value| {
        symbol["children"].as_array().into_iter().flatten().map(|child| string(&child["name"])).collect()
    };
    let outline: Vec<Vec<String>> = list(&editor.ask("documentSymbol")).iter().map(members).collect();
    assert_eq!(outline, [&["x"][..], &["d", "k"], &[], &["v"]]);
    assert_eq!(editor.ask("foldingRange"), json!([{ "startLine": 2, "endLine": 4 }]));
}

#[test]
fn actions_know_the_new_types() {
    for (text, title, expected) in [
        (in_tree("$0do { next += 1 }"), "Extract", "tree Branch(out next: int) uses Guard"),
        (in_tree("$0check(calm && next > 0)"), "Extract", "tree Branch(next: int) uses Guard"),
        (in_tree("$0Report(memory.contacts, memory)"), "Declare", "Report(value: list<Contact, 4>, memory: Memory)"),
        ("tree T { do { $0path.push(vec3(0, 0, 1)) } }".into(), "Declare", "    path: list<vec3, 8>"),
        ("extern fn $0scan() -> Memory".into(), "Write a mock", "return Memory(contacts: [], home: vec3("),
    ] {
        let mut editor = LIBRARY.editor(&text);
        let actions = editor.ask("codeAction");
        let action = list(&actions).iter().find(|action| string(&action["title"]).starts_with(title));
        editor.apply(&action.unwrap_or_else(|| panic!("{text}: {actions}"))["edit"]);
        assert!(editor.texts["main.bt"].contains(expected), "{}", editor.texts["main.bt"]);
        assert!(editor.problems().iter().all(|problem| !problem.contains(" E0")), "{text}");
    }
}
