use serde_json::{Value, json};

use crate::editor::{Editor, list, string};

const LIBRARY: &str = r#"
enum Stance { Calm, Alert }
message Hit
const RANGE = 5.0
blackboard Base { extern target: entity? }
blackboard Guard: Base { stance: Stance, home: vec3, health: int }
blackboard Other { fuel: float }
/// Walks there.
extern task MoveTo(goal: entity, radius: float = 5.0)
extern task Pose(stance: Stance)
extern service Look(out seen: entity?)
extern fn mood() -> Stance
tree Rest uses Base { sequence "nap time" { idle() } }
tree Drive uses Other { idle() }
"#;

fn editor(text: &str) -> Editor {
    Editor::with(&[("main.bt", &format!("import \"lib.bt\"\n{text}")), ("lib.bt", LIBRARY), ("ai/boss fight.bt", "")])
}

fn labels(items: &Value) -> Vec<String> {
    list(items).iter().map(|item| string(&item["label"])).collect()
}

fn offered(text: &str) -> Vec<String> {
    labels(&editor(text).ask("completion"))
}

fn in_tree(nodes: &str) -> String {
    format!("tree Main(pace: float) uses Guard {{\n    selector {{\n        {nodes}\n        idle()\n    }}\n}}\n")
}

#[track_caller]
fn check(text: &str, present: &str, absent: &str) {
    let offered = offered(text);
    present.split(' ').for_each(|label| assert!(offered.contains(&label.into()), "no {label} in {offered:?}"));
    absent.split(' ').for_each(|label| assert!(!offered.contains(&label.into()), "{label} in {offered:?}"));
}

#[test]
fn declarations_and_types() {
    check("tr$0", "tree blackboard extern test", "sequence target");
    check("blackboard B { x: $0 }", "int entity Stance", "Guard RANGE");
    check("fn f(a: int) -> $0", "bool Stance", "a");
    assert_eq!(offered("tree T uses $0"), ["Base", "Guard", "Other"]);
    assert_eq!(offered("tree T u$0"), ["uses"]);
    assert_eq!(offered("extern $0"), ["task", "service", "fn"]);
    assert_eq!(offered("mock task $0"), ["MoveTo", "Pose"]);
    assert_eq!(offered("test \"x\" for $0"), ["Rest", "Drive"]);
    assert_eq!(offered("service S() { on $0 }"), ["enter", "tick", "message", "exit"]);
    assert_eq!(offered("task T() {\n    on message $0\n}"), ["Hit"]);
}

#[test]
fn nodes_and_attachments() {
    check(&in_tree("Mo$0"), "MoveTo Rest sequence wait do @when", "Look mood Drive Main target tree");
    check(&in_tree("@$0"), "when service time_limit", "run_once MoveTo");
    assert_eq!(offered("@$0\ntree T { idle() }"), ["run_once", "steps_per_tick"]);
    check("tree T {\n    sequence {\n        $0", "wait", "Rest");
}

#[test]
fn keys_and_other_values() {
    check(&in_tree("@when($0)"), "target health pace RANGE mood distance self abort:", "fuel MoveTo log active");
    check(&in_tree("@when(health < 3 && tar$0"), "target", "abort:");
    check(&in_tree("do { $0 }"), "health let if log", "pace RANGE expect");
    let task = "task T(n: int) {\n    var left = 1\n    on start { let gone = 2 }\n    on tick {\n        let a = 1\n        left = $0\n    }\n}";
    check(task, "n left a dt RANGE", "gone target");
    check("mock task MoveTo { on start { log($0) } }", "goal radius entity", "dt");
    assert_eq!(offered(&in_tree("check(home.$0)")), ["x", "y", "z"]);
    assert_eq!(offered(&in_tree("do { return $0 }")), ["success", "failure"]);
}

#[test]
fn variants_come_first_where_their_enum_is_expected() {
    for place in ["@when(stance == $0)", "@when(mood() != A$0", "Pose($0)", "Pose(stance: $0)", "do { stance = $0 }"] {
        assert_eq!(offered(&in_tree(place))[..3], ["Calm", "Alert", "stance"], "{place}");
    }
    assert_eq!(offered(&in_tree("check(Stance.$0)")), ["Calm", "Alert"]);
    assert_eq!(offered("blackboard B { s: Stance? = $0 }")[..2], ["Calm", "Alert"]);
    check(&in_tree("check(health == $0)"), "Stance", "Calm");
}

#[test]
fn arguments() {
    check(&in_tree("MoveTo(target, $0)"), "radius: RANGE", "goal:");
    assert_eq!(offered(&in_tree("@when(true, abort: self, $0, poll: 1s)")), ["notify:"]);
    assert_eq!(offered(&in_tree("@loop(until: $0)")), ["failure", "success", "never"]);
    assert_eq!(offered(&in_tree("wait_for($0)")), ["Hit", "message:"]);
    assert_eq!(offered(&in_tree("@service(L$0)"))[0], "Look");
    assert_eq!(offered(&in_tree("@service(Look($0))")), ["out target", "seen:"]);
    assert_eq!(offered(&in_tree("@service(Look(out $0")), ["target"]);
}

#[test]
fn tests() {
    let test = |body: &str| format!("test \"naps\" for Rest {{\n    var seen = false\n    {body}\n}}");
    check(&test("$0"), "seen target tick advance expect mock", "health return active");
    check(&test("expect active($0)"), "MoveTo Rest wait", "Look sequence");
    check(&test("mock fn mood { if $0 }"), "seen entity target", "health active");
    assert_eq!(offered(&test("expect active(\"n$0\")")), ["nap time"]);
}

#[test]
fn made_up_entities_and_sent_messages() {
    let script = |rest: &str| format!("const FOE = entity(9)\n{rest}");
    check(&script(&in_tree("MoveTo($0)")), "target", "FOE entity");
    check(&script("const OTHER = $0"), "FOE entity", "now");
    check(&script("test \"t\" for Rest { target = $0 }"), "FOE entity", "Hit");
    check(&script("test \"t\" for Rest { expect sent($0) }"), "Hit", "MoveTo");
}

/// The checker is the judge of what is legal.
#[test]
fn exactly_the_legal_abort_modes() {
    let mut editor = Editor::of("");
    for parent in ["selector", "sequence", "parallel", "simple_parallel"] {
        for decorator in ["@when(x, abort: $0)", "@cooldown(1s, abort: $0)"] {
            for (child, top) in [(format!("{decorator} idle()"), ""), ("Outer()".into(), decorator)] {
                let trees =
                    format!("tree A uses B {{ {parent} {{ idle() {child} }} }}\ntree Outer uses B {{ Inner() }}");
                let text = format!("blackboard B {{ extern x: bool }}\n{trees}\ntree Inner uses B {{ {top} idle() }}");
                editor.set("main.bt", &text);
                let offered = labels(&editor.ask("completion"));
                let mut legal = vec!["none", "self", "lower_priority", "both"];
                legal.retain(|mode| {
                    editor.set("main.bt", &text.replace("$0", mode));
                    editor.problems().iter().all(|problem| !problem.contains(" E0"))
                });
                assert_eq!(offered, legal, "{text}");
            }
        }
    }
}

#[test]
fn import_paths() {
    assert_eq!(offered("import \"$0\""), ["ai/", "lib.bt"]);
    let mut editor = editor("import \"ai/bo$0");
    let item = &editor.ask("completion")[0]["textEdit"];
    assert_eq!((editor.text("main.bt", &item["range"]), &item["newText"]), ("bo", &json!("boss fight.bt")));
}

#[test]
fn an_item_replaces_what_was_typed_and_brings_its_brackets_and_doc() {
    let mut editor = editor(&in_tree("/* 😀 */ Mov$0"));
    let item = &editor.ask("completion")[0];
    assert_eq!(editor.text("main.bt", &item["textEdit"]["range"]), "Mov");
    assert_eq!((&item["textEdit"]["newText"], &item["insertTextFormat"]), (&json!("MoveTo($0)"), &json!(2)));
    assert_eq!(item["detail"], "extern task MoveTo(goal: entity, radius: float = 5.0)");
    assert_eq!(item["documentation"]["value"], "Walks there.");
}

#[test]
fn nothing_where_a_menu_would_be_in_the_way() {
    for place in ["// Mo$0", "/* $0 */", "wait(1$0)", "wait(1.$0)", "sequence \"a$0\" {}", "do { let $0 }"] {
        assert_eq!(offered(&in_tree(place)), [""; 0], "{place}");
    }
    for (place, trigger, count) in
        [("wait(1s /$0)", "/", 0), ("MoveTo(target, $0)", " ", 0), ("@when(true, abort: $0)", " ", 4)]
    {
        let mut editor = editor(&in_tree(place));
        let mut params = editor.here();
        params["context"] = json!({ "triggerKind": 2, "triggerCharacter": trigger });
        assert_eq!(list(&editor.request("textDocument/completion", params)).len(), count, "{place}");
    }
}

#[test]
fn signature_help_follows_the_argument() {
    let active = |text: &str| {
        let help = editor(text).ask("signatureHelp");
        let signature = &help["signatures"][0];
        let ends = &signature["parameters"][help["activeParameter"].as_u64()? as usize]["label"];
        let label: Vec<u16> = string(&signature["label"]).encode_utf16().collect();
        String::from_utf16(&label[ends[0].as_u64()? as usize..ends[1].as_u64()? as usize]).ok()
    };
    for (place, parameter) in [
        ("MoveTo($0", Some("goal: entity")),
        ("MoveTo(target, min(1, 2)$0)", Some("radius: float = 5.0")),
        ("MoveTo(target, min(1, $0))", Some("b: number")),
        ("MoveTo(radius: 1, $0)", Some("goal: entity")),
        ("@when((1 < 2), notify: $0)", Some("notify: result | value")),
        ("MoveTo(target)$0", None),
    ] {
        assert_eq!(active(&in_tree(place)).as_deref(), parameter, "{place}");
    }
    assert_eq!(active("extern task 走(甲: name = \"😀\", 乙: int)\ntree T { 走(\"a\", $0) }").unwrap(), "乙: int");
}
