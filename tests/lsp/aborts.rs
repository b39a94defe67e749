//! What can this abort? The hovers' answers, across calls and importers, and against what runs really do.

#[expect(dead_code, reason = "the property tests use the rest")]
#[path = "../properties/game.rs"]
mod game;
#[expect(dead_code, reason = "the property tests use the rest")]
#[path = "../properties/generate.rs"]
mod generate;

use std::collections::{BTreeSet, HashMap};

use ramus::{Compiler, Engine, Value};
use ramus_runtime::schema::{PartId, Schema};
use ramus_runtime::trace::{Occurrence, Reason, RequestKind};
use serde_json::json;

use crate::editor::{Editor, list, string};

const LIBRARY: &str = "blackboard Board { extern alarm: bool }
tree Flee uses Board {
    @when(alarm, abort: both)
    wait(1s)
}
tree React uses Board { Flee() }
";
const GUARD: &str = r#"import "../all.bt"
tree Guard uses Board {
    selector {
        React()
        idle() "stand"
    }
}
"#;

/// With the cursor before the first `place` in the first file. The others are closed.
fn at(place: &str, files: &[(&str, &str)]) -> Editor {
    let marked = files[0].1.replacen(place, &format!("$0{place}"), 1);
    Editor::with(&[&[(files[0].0, &*marked)], &files[1..]].concat())
}

/// Without the targets of its links.
fn hover(place: &str, files: &[(&str, &str)]) -> String {
    let text = string(&at(place, files).ask("hover")["contents"]["value"]);
    text.lines().map(|line| line.split("(file:").next().unwrap()).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_decorator_knows_importers_that_never_name_it() {
    let files = [("lib.bt", LIBRARY), ("all.bt", "import \"lib.bt\""), ("ai/guard.bt", GUARD)];
    let text = hover("when", &files);
    assert!(text.contains("takes over:\n- `idle() \"stand\"`, [guard.bt:5]\n\n"), "{text}");
    assert!(hover("when", &files[..2]).contains("none follows it"));
    let broken = GUARD.replace("React()", "Reac()");
    assert!(hover("when", &[files[0], files[1], ("ai/guard.bt", &broken)]).ends_with("the error at [guard.bt:4]"));
    // The importer's branch is in no range of this file.
    assert_eq!(list(&at("when", &files).ask("documentHighlight")).len(), 1);
}

#[test]
fn a_call_tells_of_the_observers_inside_it() {
    let text = hover("React", &[("ai/guard.bt", GUARD), ("all.bt", LIBRARY)]);
    let expected = "These observers inside it can abort the whole call:
- `@when(alarm, abort: both)`, [all.bt:3]

These observers inside it go on watching after the call:
- `@when(alarm, abort: both)`, [all.bt:3]

They can abort these lower-priority branches, and take over:
- `idle() \"stand\"`, [guard.bt:5]";
    assert!(text.ends_with(expected), "{text}");
    let scoped = LIBRARY.replace("{ Flee() }", "{ selector(scoped: true) { Flee() fail() } }");
    assert!(!hover("React", &[("ai/guard.bt", GUARD), ("all.bt", &scoped)]).contains("observers"));
}

#[test]
fn a_tree_that_takes_nodes_is_explained_before_anything_calls_it() {
    let text = "blackboard B { extern hurt: bool }
tree Wary(work: node) uses B { selector { @when(hurt, abort: lower_priority) do { hurt = false } work() } }";
    let shown = hover("when", &[("main.bt", text)]);
    assert!(shown.contains("- `work()`, [main.bt:2]\n\nNothing calls `Wary` yet"), "{shown}");
    assert!(!hover("when", &[("main.bt", &text.replace("selector", "selector(scoped: true)"))]).contains("Nothing"));
    let shown = hover("hurt", &[("main.bt", text)]);
    assert!(shown.contains("- `do` in `Wary`") && shown.contains("Observed by:\n- `@when(hurt"), "{shown}");
}

#[test]
fn an_aborted_branch_gives_what_is_forced() {
    for (result, expected) in [("force_success", "succeeds"), ("force_failure", "fails"), ("invert", "fails")] {
        let text = format!("tree T {{ @{result} @when(now() < 1s, abort: self) @time_limit(2s) idle() }}");
        assert!(hover("when", &[("main.bt", &text)]).contains(&format!("own branch, which {expected}")));
        assert!(hover("time_limit", &[("main.bt", &text)]).contains(&format!("The branch then {expected}")));
    }
}

#[test]
fn an_error_hides_no_observer_silently() {
    let text =
        |condition| format!("blackboard B {{ ammo: int }}\ntree T uses B {{ @when({condition}, abort: self) idle() }}");
    let shown = hover("ammo", &[("main.bt", &text("ammo > true"))]);
    assert!(shown.contains("Observed by:\n- `@when(ammo > true, abort: self)`"), "{shown}");
    let shown = hover("ammo", &[("main.bt", &text("ammo >"))]);
    assert!(!shown.contains("Nothing observes") && shown.ends_with("the error at [main.bt:2]"), "{shown}");
}

/// A generated script as a library and its importer. Some of its calls may be passed to a tree that takes a node.
fn two_files(seed: u64, passes: bool) -> [(&'static str, String); 2] {
    let among = "tree Among(work: node) uses Board { selector {
        @when(c && n == 1, abort: both) wait(200ms)
        work()
        wait(300ms)
    } }\n";
    let pass = |line: &str| match line.find("Part").filter(|_| passes && line.ends_with("2(out b, target)")) {
        Some(at) => format!("{} Among() {{\n{} }}\n", &line[..at], &line[at..]),
        None => format!("{line}\n"),
    };
    let text: String = generate::script(seed, true).extracted.lines().map(pass).collect();
    let main = text[..text.find(" tree Main").unwrap()].rfind('\n').unwrap();
    [("main.bt", format!("import \"lib.bt\"{}", &text[main..])), ("lib.bt", format!("{}\n{among}", &text[..main]))]
}

/// The part, and the nodes around it.
fn around(schema: &Schema, part: PartId) -> Vec<PartId> {
    std::iter::successors(Some(part), |&part| schema.part(part).parent).collect()
}

#[test]
fn every_abort_of_a_run_is_one_that_the_hover_lists() {
    let (mut editor, mut kinds) = (Editor::with(&[("lib.bt", "")]), BTreeSet::new());
    for seed in 0..std::env::var("SEEDS").map_or(150, |count| count.parse().unwrap()) {
        // Not every call may be passed on: the first of a `simple_parallel` must stay a task.
        let compile = |passes| {
            let files = two_files(seed, passes);
            let sources = files.each_ref().map(|(name, text)| (*name, &**text));
            let program = Compiler::new().engine(Engine::Interpreter).compile(&sources[..], "main.bt");
            program.map(|program| (files, program))
        };
        let ([(main, main_text), (library, library_text)], program) =
            compile(true).or_else(|_| compile(false)).unwrap();
        editor.save(main, &main_text);
        editor.open(library, &library_text);
        let mut hovers = HashMap::new();
        let sway = |game: &mut game::Game| {
            let mood = ["Calm", "Wary", "Angry"][game.rng.usize(..3)];
            game.crowd.set_by_name(game.agents[0], "mood", &Value::Variant(mood.into())).unwrap();
        };
        for event in game::Game::new(&program, seed, 4).traced().play(sway).crowd.take_events() {
            let Occurrence::Abort(task, Reason::Request(request)) = &event.record().what else { continue };
            let schema = event.image().schema();
            let (observer, aborted) = (around(schema, request.observer), around(schema, *task));
            // A trace names a margin by a child's `@score`, and a `match` by an arm's `@when`.
            let name = |level: usize| &*schema.part(observer[level]).name;
            let switches = name(0) == "score" || name(1).ends_with("=>");
            let written = schema.part(observer[if switches { 2 } else { 0 }]);
            let text: &String =
                hovers.entry((written.file.clone(), written.line, written.column)).or_insert_with(|| {
                    let position = json!({ "line": written.line - 1, "character": written.column - 1 });
                    let params = json!({ "textDocument": { "uri": editor.uri(&written.file) }, "position": position });
                    string(&editor.request("textDocument/hover", params)["contents"]["value"])
                });
            let says = |any: &[&str]| aborted.contains(&observer[1]) && any.iter().any(|words| text.contains(words));
            let is_told = match request.kind {
                RequestKind::Leave if !switches => says(&["borts its own branch"]),
                RequestKind::Restart => says(&["restarts the branch", "aborts it and starts it again"]),
                _ => {
                    let (_, branches) = text.split_once("whichever of these").unwrap_or_default();
                    let branches = branches.split("\n\n").next().unwrap();
                    let mut parts = aborted.iter().map(|&part| schema.part(part));
                    parts.any(|part| branches.contains(&format!("[{}:{}]", part.file, part.line)))
                }
            };
            assert!(is_told, "seed {seed}\n{library_text}\n{main_text}\n{event}\n{text}");
            kinds.insert(format!("{} {:?}", written.name, request.kind));
            kinds.extend(aborted.iter().any(|&part| schema.part(part).name == "work").then(|| "passed".into()));
            kinds.extend((written.file != schema.part(*task).file).then(|| format!("from {}", written.file)));
        }
    }
    let expected = "when Leave, when Restart, when Takeover, time_limit Leave, cooldown Takeover, on Takeover, \
        on Restart, claim Takeover, match Leave, utility_selector Takeover, from lib.bt, from main.bt, passed";
    expected.split(", ").for_each(|kind| assert!(kinds.contains(kind), "no run had `{kind}`: {kinds:?}"));
}
