//! A test's agents, setups, and `verify` blocks.

use serde_json::json;

use crate::editor::{Editor, list, string};

const LIBRARY: &str = "enum Mood { Calm, Wary }
extern task Fire(at: entity)
blackboard Unit { extern health: int }
blackboard Kit { extern mood: Mood, extern bandages: list<int, 2> }
tree Soldier uses Unit { sequence \"fight\" { idle() } }
tree Medic uses Kit { sequence \"heal\" { idle() } }
setup ready(level: int) for Soldier { health = level }
setup pack() for Medic { bandages.push(1) }
";

fn editor(text: &str) -> Editor {
    Editor::with(&[("main.bt", &format!("import \"lib.bt\"\n{text}")), ("lib.bt", LIBRARY)])
}

fn in_test(text: &str) -> String {
    format!("test \"t\" for Soldier {{\n    agent doc = Medic()\n    {text}\n}}\n")
}

#[track_caller]
fn check(text: &str, present: &str, absent: &str) {
    let offered: Vec<_> = list(&editor(text).ask("completion")).iter().map(|item| string(&item["label"])).collect();
    present.split(' ').for_each(|label| assert!(offered.contains(&label.into()), "no {label} in {offered:?}"));
    absent.split(' ').for_each(|label| assert!(!offered.contains(&label.into()), "{label} in {offered:?}"));
}

#[test]
fn what_an_agent_has_is_offered() {
    check(&in_test("$0"), "agent doc ready health", "pack mood");
    check(&in_test("agent other = $0"), "Soldier Medic", "health Fire");
    check(&in_test("doc.$0"), "mood active send pack", "health tick ready");
    check(&in_test("doc.mood = $0"), "Calm doc", "bandages");
    check(&in_test("doc.bandages.$0"), "push len", "mood");
    check(&in_test("expect doc.active($0)"), "Fire", "health");
    check(&in_test("expect doc.active(Fire($0))"), "at: doc", "Fire");
    check(&in_test("expect doc.active(\"$0\")"), "heal", "fight");
    check(&in_test("mock task Fire { on start { $0 } }"), "health", "tick ready");
}

#[test]
fn a_verify_block_is_completed_explained_and_outlined() {
    let block = |text: &str| format!("verify \"v\" for Soldier {{\n    {text}\n}}\n");
    check("verify \"v\" $0", "for", "uses");
    check(&block("$0"), "vary always whenever mock", "tick agent health");
    check(&block("vary $0"), "health Fire", "mood always");
    check(&block("vary health $0"), "in", "health");
    check(&block("always $0"), "health active", "started mood");
    check(&block("whenever health < 1 $0"), "expect", "health");
    check(&block("whenever health < 1 expect active(\"$0\")"), "fight", "heal");
    assert!(editor(&block("alw$0ays health > 0")).ask("hover").to_string().contains("after every tick"));
    assert!(editor(&block("vary hea$0lth in [1]")).ask("definition").to_string().contains("lib.bt"));
    assert_eq!(editor(&block("")).ask("documentSymbol")[0]["detail"], "verify");
}

#[test]
fn a_setup_is_completed_as_a_test_is() {
    check("setup s() $0", "for", "uses");
    check("setup s() for $0", "Soldier", "Unit");
    check("setup s(n: int) for Soldier { $0 }", "health tick send expect ready", "s pack agent mood");
    check("setup s(n: int) for Soldier { health = $0 }", "n started", "mood");
    check("tree T uses Unit { do { $0 } }", "health", "ready");
}

#[test]
fn agents_and_setups_are_explained() {
    let hover = |text| string(&editor(&in_test(text)).ask("hover")["contents"]["value"]);
    let agent = hover("d$0oc.stop()");
    assert!(agent.contains("agent doc = Medic()") && agent.contains("entity(1)"), "{agent}");
    assert!(hover("doc.mo$0od = Calm").contains("A key of `Kit`"));
    assert!(hover("doc.pa$0ck()").contains("setup pack() for Medic"));
    assert_eq!(editor(&in_test("doc.finish(Fire, $0)")).ask("signatureHelp")["activeParameter"], json!(1));
}

const USES: &str = "doc.pack() doc.mood = Wary expect doc.active(Fire(at: doc)) && doc.bandages.len == 1";

#[test]
fn renames_reach_through_an_agent() {
    for old in ["doc", "pack", "mood", "bandages"] {
        let mut editor = editor(&in_test(&USES.replacen(old, &format!("$0{old}"), 1)));
        let (before, mut params) = (editor.texts.clone(), editor.here());
        assert!(editor.ask("definition").to_string().contains(if old == "doc" { "main.bt" } else { "lib.bt" }));
        params["newName"] = json!("renamed");
        let edit = editor.request("textDocument/rename", params);
        editor.apply(&edit);
        before.iter().for_each(|(name, text)| assert_eq!(editor.texts[name], text.replace(old, "renamed")));
    }
}

#[test]
fn the_outline_has_setups_and_agents() {
    let outline = editor(&(in_test("") + "setup s() for Medic {}")).ask("documentSymbol");
    let agent = &outline[0]["children"][0];
    assert_eq!([&agent["name"], &agent["detail"], &outline[1]["detail"]], ["doc", "Medic", "setup"]);
}

#[test]
fn every_request_is_answered_while_it_is_typed() {
    let (whole, mut editor) = (in_test(USES) + "setup s(n: int) for Medic { pack() }", editor(""));
    for cut in 0..whole.len() {
        editor.set("main.bt", &format!("import \"lib.bt\"\n{}$0", &whole[..cut]));
        "completion signatureHelp hover codeAction semanticTokens/full".split(' ').for_each(|it| _ = editor.ask(it));
    }
    assert!(editor.told.iter().all(|message| message["method"] != "window/logMessage"), "{:?}", editor.told);
}
