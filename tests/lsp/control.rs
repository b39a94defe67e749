//! Choices, messages, holds, cleanups and the nodes that a tree takes, in every feature.

use serde_json::json;

use crate::editor::{Editor, Library, list, offset, position, string};

const LIBRARY: Library = Library(
    "enum Mood { Calm, Wary }
struct Post { place: vec3, urgent: bool }
message Hit(by: entity, damage: int)
blackboard Guard {
    extern mood: Mood
    extern posts: list<Post, 4>
    attacker: entity?
    hurt: int
    shared turns: int = 1
}
tree Retry(tries: int, work: node) { sequence { work() @loop(tries) work() } }
",
);

fn in_tree(nodes: &str) -> String {
    format!("tree Main uses Guard {{\n    selector {{\n        {nodes}\n    }}\n}}\n")
}

#[test]
fn nodes_and_attachments_are_offered_by_their_parent() {
    LIBRARY.check(
        &in_tree("$0"),
        "race utility_selector uninterruptible match Retry @on @each",
        "@score @weight @finally",
    );
    LIBRARY.check(&in_tree("utility_selector { @$0 }"), "score claim", "weight on finally");
    LIBRARY.check(&in_tree("random_sequence { @$0 }"), "weight", "score on");
    LIBRARY.check(&in_tree("sequence { idle() @$0 }"), "finally", "score on");
    LIBRARY.check("tree T(job: node) { sequence { $0 } }", "job", "tries");
    LIBRARY.check("test \"t\" for $0\ntree T { idle() }", "T", "Retry");
    assert_eq!(LIBRARY.offered(&in_tree("@claim($0)")), ["turns", "key:", "abort:"]);
    assert_eq!(LIBRARY.offered(&in_tree("race { @claim(turns, abort: $0) }")), ["none"]);
    assert_eq!(LIBRARY.offered(&in_tree("@cooldown(1s, from: $0)")), ["any", "success", "failure"]);
}

#[test]
fn a_match_node_offers_cases_and_then_nodes() {
    assert_eq!(LIBRARY.offered(&in_tree("match mood \"moods\" { $0 }")), ["Calm", "Wary", "else"]);
    assert_eq!(LIBRARY.offered(&in_tree("match mood { Calm => @invert idle() $0 }")), ["Wary", "else"]);
    for arm in ["$0", "@invert $0", "@cooldown(1s) $0", "sequence { $0 }"] {
        LIBRARY.check(&in_tree(&format!("match mood {{ Calm => {arm} }}")), "idle do @when", "Wary hurt @on");
    }
    assert_eq!(LIBRARY.offered(&in_tree("match mood { Calm => @when(true, abort: $0) }")), ["none", "self"]);
    LIBRARY.check(&in_tree("match mood { Calm => do { $0 } }"), "hurt let", "idle");
}

#[test]
fn messages_and_their_parameters_are_offered() {
    LIBRARY.check(&in_tree("@on($0)"), "Hit if: keep:", "hurt");
    assert_eq!(LIBRARY.offered(&in_tree("@on(Hit($0))")), ["out attacker", "by:", "damage:"]);
    assert_eq!(LIBRARY.offered(&in_tree("wait_for(Hit(damage: out $0))")), ["hurt", "turns"]);
    LIBRARY.check(&in_tree("@on(Hit(by: out attacker), if: hurt < $0"), "damage by hurt", "place");
    LIBRARY.check(&in_tree("@on(Hit, keep: $0)"), "hurt", "damage");
    LIBRARY.check(&in_tree("@on(Hit) check($0)"), "hurt", "damage Hit");
    LIBRARY.check(&in_tree("do { send(Hit(self, $0)) }"), "hurt damage:", "by:");
    assert_eq!(LIBRARY.offered(&in_tree("do { send(Hit(self, 1), to: $0) }")), ["self", "squad", "attacker"]);
    LIBRARY.check("service S() { on $0 }", "message enter", "abort");
    LIBRARY.check("service S() { on message Hit { log($0) } }", "by damage", "aborting");
    LIBRARY.check("task T() { on message Hit {} on tick { log($0) } }", "dt", "damage");
    LIBRARY.check("task T() { on start { $0 } }", "send stop restart", "Hit");
    LIBRARY.check("fn f() { $0 }", "log", "send stop restart");
    LIBRARY.check("tree T(job: $0) { idle() }", "node Post", "Hit");
    LIBRARY.check("task T(job: $0) {}", "Post", "node Hit");
}

#[test]
fn an_element_is_offered_where_it_is_seen() {
    for place in ["check($0)", "sequence \"s\" { idle() @when($0", "do { log($0) }", "match $0", "@service(S($0))"] {
        let text = in_tree(&format!("@each(post in posts, resume: true) {place}"));
        LIBRARY.check(&format!("service S(at: vec3) {{}}\n{text}"), "post", "place");
    }
    for place in ["@when($0)", "idle() check($0)", "sequence {} check($0)", "idle() @when($0)"] {
        LIBRARY.check(&in_tree(&format!("@each(post in posts) {place}")), "posts", "post");
    }
    assert_eq!(LIBRARY.offered(&in_tree("@each(post in posts) check(post.$0")), ["place", "urgent"]);
}

const FIGHT: &str = r#"@on(Hit(by: out attacker), if: damage > 3, keep: 2s)
        wait(1s) "stagger"
        @claim(turns, abort: lower_priority) @cooldown(5s, from: success) @time_limit(9s)
        sequence "fight" {
            uninterruptible "climb" { @when(hurt < 9, abort: self) wait(2s) }
            @finally
            uninterruptible "holster" { wait(3s) }
        }
        @on(Hit, restart: true)
        utility_selector(margin: 0.25) {
            @score(float(hurt)) match mood { Calm => uninterruptible "rest" { idle() } else => fail() }
            @score(1) Retry(2) { @each(post in posts) check(post.urgent) }
        }"#;

#[test]
fn hovers_say_what_aborts_and_what_waits() {
    for (place, present, absent) in [
        (
            "@on(Hit(",
            &["with `damage > 3` true", "within `2s`", "\"climb\"", "\"rest\"", "cleanups still run"][..],
            "starts it again",
        ),
        ("@on(Hit,", &["in that tick", "starts it again", "holds:\n- `uninterruptible \"rest\"`"], "climb"),
        ("@claim", &["`turns` is above 0", "a token becomes free", "\"rest\""], "climb"),
        ("from", &["`5s` after it last succeeded", "aborts nothing"], "holds"),
        ("@time_limit", &["holds:\n- `uninterruptible \"climb\"`", "them:\n- `uninterruptible \"holster\"`"], "rest"),
        ("@when", &["aborts its own branch"], "holds"),
        ("margin", &["more than 0.25 above", "when `hurt` changes", "\"rest\""], "climb"),
        ("uninterruptible \"climb", &["wait for it:\n- `@on(Hit(by", "`@time_limit(9s)`"], "@when"),
        ("uninterruptible \"holster", &["No observer outside it"], "@on"),
        ("uninterruptible \"rest", &["`match mood`", "`utility_selector(margin: 0.25)`", "@claim"], "time_limit"),
        ("Calm", &["Mood.Calm"], "Lets"),
        ("damage", &["damage: int", "A parameter of the message `Hit`"], "field"),
        ("Retry", &["tree Retry(tries: int, work: node)"], "uses"),
    ] {
        let marked = in_tree(&FIGHT.replacen(place, &format!("$0{place}"), 1));
        let text = string(&LIBRARY.editor(&marked).ask("hover")["contents"]["value"]);
        assert!(present.iter().all(|part| text.contains(part)) && !text.contains(absent), "{place}: {text}");
    }
}

#[test]
fn signatures_show_parameters_and_nodes() {
    for (place, label) in [
        ("@on(Hit($0))", "Hit(by: entity, damage: int)"),
        ("@on(Hit, $0)", "@on(message: message, if: bool = true, keep: duration = 0s, restart: bool = false)"),
        ("Retry($0)", "Retry(tries: int) { work }"),
    ] {
        assert_eq!(LIBRARY.editor(&in_tree(place)).ask("signatureHelp")["signatures"][0]["label"], label);
    }
}

#[test]
fn renames_reach_every_use() {
    let text = in_tree(FIGHT).replace("post.", "spot.").replace("post ", "spot ")
        + "service S() { on message Hit { send(Hit(by: by, damage: damage - 1), to: self) } }
        tree Twice(job: node) { sequence { job() job() } }";
    for old in ["Hit", "by", "damage", "spot", "job", "turns"] {
        let mut editor = LIBRARY.editor(&text.replacen(old, &format!("$0{old}"), 1));
        let (before, mut params) = (editor.texts.clone(), editor.here());
        params["newName"] = json!("renamed");
        let edit = editor.request("textDocument/rename", params);
        editor.apply(&edit);
        before.iter().for_each(|(name, text)| assert_eq!(editor.texts[name], text.replace(old, "renamed")));
    }
}

#[test]
fn each_written_part_has_one_index() {
    let nodes = "sequence { idle() @finally fail() } utility_selector(margin: 1) { @score(1) Retry(1) { idle() } } \
        match mood { Calm => idle() else => fail() }";
    let mut editor = LIBRARY.editor(&format!("$0{}$0", in_tree(nodes)));
    let (hints, mut text) = (editor.ask("inlayHint"), editor.texts["main.bt"].clone());
    for hint in list(&hints).iter().rev() {
        text.insert_str(offset(&text, &hint["position"]), &format!("[{}]", string(&hint["label"])));
    }
    let expected = "[1]sequence { [2]idle() @finally [3]fail() } \
        [4]utility_selector(margin: 1) { @score(1) [5]Retry(1) { [5/1/0]idle() } } \
        [6]match mood { [8]Calm => [9]idle() [11]else => [12]fail() }";
    assert!(text.contains(expected), "{text}");
}

#[test]
fn the_outline_has_a_messages_parameters_and_the_labels_in_arms() {
    let text = "enum E { A }\nmessage Hit(by: entity)\ntree T(e: E) { match e { A => idle() \"rest\" } }";
    let outline = Editor::of(text).ask("documentSymbol");
    let members: Vec<String> = list(&outline).iter().map(|symbol| string(&symbol["children"][0]["name"])).collect();
    assert_eq!(members, ["A", "by", "rest"]);
}

#[test]
fn extracting_keeps_what_a_branch_means() {
    let extract = |text: &str| {
        let mut editor = LIBRARY.editor(text);
        let actions = editor.ask("codeAction");
        editor.apply(&list(&actions).iter().find(|action| string(&action["title"]).starts_with("Extract"))?["edit"]);
        assert!(editor.problems().iter().all(|problem| !problem.contains(" E0")), "{text}");
        Some(editor.texts["main.bt"].split_whitespace().collect::<Vec<_>>().join(" "))
    };
    for (text, call, tree) in [
        (in_tree("sequence { idle() @finally @invert $0fail() }"), "@finally Branch()", "{ @invert fail() }"),
        (in_tree("utility_selector { @score(1) $0idle() }"), "@score(1) Branch()", "Guard { idle() }"),
        (in_tree("@each(hurt in [1]) race { $0check(hurt > 0) }"), "Branch(hurt)", "tree Branch(hurt: int)"),
        (in_tree("match mood { Calm => $0idle() else => fail() }"), "Calm => Branch()", "Guard { idle() }"),
        ("tree T(idle: node) { race { $0sequence { idle() } } }".into(), "Branch() { idle() }", "Branch(idle: node)"),
    ] {
        let text = extract(&text).unwrap();
        assert!(text.contains(call) && text.contains(tree), "{text}");
    }
    assert_eq!(extract(&in_tree("match mood { $0Calm => idle() else => fail() }")), None);
    assert_eq!(extract(&in_tree("sequence { $0idle() fail()$0 @finally fail() }")), None);
}

#[test]
fn every_request_is_answered_while_it_is_typed() {
    let (whole, mut editor) = (LIBRARY.0.to_owned() + &in_tree(FIGHT), Editor::of(""));
    let cuts: Vec<usize> = (0..whole.len()).step_by(3).collect();
    let texts = cuts
        .windows(2)
        .flat_map(|pair| [format!("{}$0", &whole[..pair[0]]), format!("{}$0{}", &whole[..pair[0]], &whole[pair[1]..])]);
    let too_large = include_str!("../fixtures/errors/control_limits.bt").replace("idle", "@time_limit$0(1s) idle");
    let wrong = include_str!("../fixtures/errors/control.bt").replacen("@on", "@on$0", 1);
    for text in texts.chain([too_large, wrong]) {
        editor.set("main.bt", &text);
        for feature in "completion signatureHelp hover documentHighlight references codeAction".split(' ') {
            editor.ask(feature);
        }
        let mut all = editor.here();
        all["range"]["start"] = position("", 0);
        for feature in "inlayHint documentSymbol foldingRange semanticTokens/full formatting".split(' ') {
            editor.request(&format!("textDocument/{feature}"), all.clone());
        }
    }
    assert!(editor.told.iter().all(|message| message["method"] != "window/logMessage"), "{:?}", editor.told);
}
