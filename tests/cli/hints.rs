//! Hints fail nothing, and following one helps: the mended script does what the first was meant to.

use serde_json::Value;

use crate::Project;

const DECLARATIONS: &str = r#"// ramus: allow(W0101)
blackboard B { extern ready: bool  extern goal: int  extern prey: entity?  shared tokens: int = 1  flag: bool  count: int }
message Hit
task Work(what: name) { on start { log(what) } on tick {} on abort { log("aborted") } }
task Say(what: name) { on start { log(what) } }
task Follow(plan: int) { on start { log(plan) } on tick {} }
task Chase(who: entity) { on start { log(who) } on tick {} on abort { log("aborted") } }
service Copy(from: int, out to: int) { on tick { to = from } }
service Raise(out flag: bool) { on enter { flag = true } on exit { flag = false } }
service Take(out free: int) { on enter { free -= 1 } on exit { free += 1 } }
service Hear() { on message Hit { log("hit") } }
"#;

/// A script with one tree, which runs once.
struct Script(String);

impl Script {
    fn new(tree: &str) -> Self {
        Self(format!("{DECLARATIONS}@run_once tree T uses B {{\n    {tree}\n}}\n"))
    }

    fn project(&self) -> Project {
        Project::new(&[("a.bt", &self.0)])
    }

    fn findings(&self) -> Vec<Value> {
        let check = self.project().run(&["check", "--format", "json"]);
        check.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Asserts all that `check` finds.
    #[track_caller]
    fn gets(self, codes: &[&str]) -> Self {
        let found = self.findings();
        assert_eq!(found.iter().map(|found| &found["code"]).collect::<Vec<_>>(), codes, "{found:#?}\n{}", self.0);
        self
    }

    /// What it logs in two seconds.
    fn log(&self, options: &str) -> Vec<String> {
        let line = format!("run a.bt --ticks 20 --format log {options}");
        let run = self.project().run(&line.split_whitespace().collect::<Vec<_>>());
        assert_eq!(run.status, 0, "{}", run.err);
        run.out.lines().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect()
    }

    /// With the fix of its first hint, after which nothing is found.
    #[track_caller]
    fn fixed(&self) -> Self {
        let edit = &self.findings()[0]["fix"]["edits"][0];
        let offset = |line: &str, column: &str| {
            let lines = self.0.split_inclusive('\n').take(edit[line].as_u64().unwrap() as usize - 1);
            lines.map(str::len).sum::<usize>() + edit[column].as_u64().unwrap() as usize - 1
        };
        let mut text = self.0.clone();
        text.replace_range(offset("line", "column")..offset("end_line", "end_column"), edit["text"].as_str().unwrap());
        Self(text).gets(&[])
    }
}

const NOTHING: [&str; 0] = [];
const BLOCKED_LANE: &str = r#"parallel { @when(ready) Say("wave")  Work("drive") }"#;

#[test]
fn a_hint_fails_nothing_and_only_check_shows_it() {
    let script = Script::new(BLOCKED_LANE);
    let project = script.project();
    let check = project.run(&["check", "--deny-warnings", "--fix"]);
    assert_eq!((check.status, &*check.err), (0, "checked 1 file: no problems, 1 hint\n"));
    assert!(check.out.starts_with("hint[H0105]: "), "{}", check.out);
    assert_eq!(project.read("a.bt"), script.0);
    project.write("a.bt", script.0 + "test \"it ends\" for T { tick()  expect !active(Work) }");
    for command in [&["run", "a.bt"][..], &["test", "a.bt"], &["build", "a.bt", "--emit", "ir"], &["tree", "a.bt"]] {
        let run = project.run(command);
        assert!(run.status == 0 && !(run.out + &run.err).contains("H0105"), "{command:?}: {}", run.err);
    }
    assert!(project.run(&["explain", "h0105"]).out.starts_with("H0105: a blocked lane"));
}

#[test]
fn each_format_has_its_word_for_a_hint() {
    let project = Script::new(BLOCKED_LANE).project();
    for (format, word) in [
        ("short", ": hint[H0105]: "),
        ("json", r#""severity":"hint""#),
        ("sarif", r#""level": "note""#),
        ("github", "::notice file=a.bt,"),
    ] {
        let out = project.run(&["check", "--format", format]).out;
        assert!(out.contains(word), "{out}");
    }
}

#[test]
fn allow_silences_a_hint() {
    Script::new(&format!("// ramus: allow(H0105)\n{BLOCKED_LANE}")).gets(&[]);
    let unknown = Script::new(&format!("// ramus: allow(H0999)\n{BLOCKED_LANE}")).gets(&["W0001", "H0105"]);
    assert_eq!(unknown.findings()[0]["message"], "there is no hint `H0999`");
}

#[test]
fn a_flood_of_hints_hides_no_warning() {
    let script = Script::new(&format!("selector {{ {} sequence {{}} }}", format!("{BLOCKED_LANE}\n").repeat(120)));
    let check = script.project().run(&["check", "--format", "short"]);
    assert!(check.out.lines().next().unwrap().contains("warning[W0201]"), "{}", check.out);
    assert_eq!(check.err, "checked 1 file: 0 errors, 1 warning, 120 hints; 21 not shown\n");
}

#[test]
fn a_service_that_ticks_on_search_opens_its_branch() {
    let tree = r#"sequence { wait(0.2s)  @service(Copy(1, out count)) selector { @when(count > 0) Say("strike") } }"#;
    let script = Script::new(tree).gets(&["H0101"]);
    assert_eq!(script.log(""), NOTHING);
    assert_eq!(script.fixed().log(""), ["strike"]);
}

#[test]
fn a_service_that_ticks_on_search_gives_a_fresh_argument() {
    let tree = "selector { @when(goal > 0, abort: both) @service(Copy(goal, out count), 3s,) Follow(count)  idle() }";
    let (script, game) = (Script::new(tree).gets(&["H0102"]), "--set goal=1 --set goal=0@0.5s --set goal=2@1s");
    assert_eq!(script.log(game), ["1", "1"]);
    assert_eq!(script.fixed().log(game), ["1", "2"]);
}

#[test]
fn a_retry_waits_for_a_check() {
    let log =
        |tree, codes| Script::new(&format!("@loop(until: success) {tree}")).gets(codes).log("--set ready=true@1s");
    assert_eq!(log(r#"@when(ready) Say("go")"#, &["H0103"]), NOTHING);
    assert_eq!(log(r#"sequence { @when(ready) Say("go") }"#, &["H0103"]), NOTHING);
    assert_eq!(log(r#"sequence { check(ready) Say("go") }"#, &[]), ["go"]);
}

#[test]
fn an_observer_follows_its_target() {
    let game = "--set prey=7 --set prey=8@0.5s --set prey=none@1s";
    let script = Script::new("@when(prey != none) Chase(prey)").gets(&["H0104"]);
    assert_eq!(script.log(game), ["entity(7)"]);
    assert_eq!(script.fixed().log(game), ["entity(7)", "aborted", "entity(8)", "aborted"]);
    let script = Script::new("@when(prey != none && !ready) Chase(prey)").gets(&["H0104"]);
    assert_eq!(script.fixed().log(game), ["entity(7)", "aborted"]);
}

#[test]
fn a_lane_that_may_sit_out_lets_the_others_run() {
    let script = Script::new(BLOCKED_LANE).gets(&["H0105"]);
    assert_eq!(script.log(""), NOTHING);
    assert_eq!(script.fixed().log(""), ["drive"]);
    let chosen =
        Script::new(r#"parallel { selector { @when(ready) Say("wave")  succeed() }  Work("drive") }"#).gets(&[]);
    assert_eq!(chosen.log(""), ["drive"]);
}

#[test]
fn a_cooldown_that_takes_over_tries_a_failed_branch_again() {
    for rest in ["@loop wait(0.3s)", "idle()"] {
        let tree =
            format!(r#"selector {{ @when(ready, abort: both) sequence {{ Say("try") check(goal > 0) }} {rest} }}"#);
        let script = Script::new(&tree).gets(&["H0106"]);
        assert_eq!(script.log("--set ready=true"), ["try"]);
        assert_eq!(script.fixed().log("--set ready=true"), ["try", "try"]);
    }
}

#[test]
fn a_lane_that_idles_leaves_a_race_to_the_others() {
    let log = |lane, codes| Script::new(&format!(r#"race {{ {lane} Work("drive") }}"#)).gets(codes).log("");
    assert_eq!(log(r#"@when(ready) Say("wave")"#, &["H0105"]), NOTHING);
    assert_eq!(log(r#"selector { @when(ready) Say("wave")  idle() }"#, &[]), ["drive"]);
}

#[test]
fn a_hold_or_a_claim_does_not_thrash() {
    let log = |branch, codes| {
        Script::new(&format!("selector {{ {branch} idle() }}"))
            .gets(codes)
            .log("--set ready=true --set ready=false@1.5s")
    };
    assert!(log(r#"@when(ready && !flag, abort: both) @service(Raise(out flag)) Work("a")"#, &["H0107"]).len() > 10);
    assert_eq!(log(r#"@when(ready, abort: both) uninterruptible { Work("a") }"#, &[]), ["a"]);
    assert!(log(r#"@when(tokens > 0, abort: both) @service(Take(out tokens)) Work("a")"#, &["H0107"]).len() > 10);
    assert_eq!(log(r#"@claim(tokens, abort: lower_priority) Work("a")"#, &[]), ["a"]);
}

#[test]
fn a_random_selector_draws_once() {
    let log = |tree, codes| Script::new(&format!("@loop(until: never) {tree}")).gets(codes).log("");
    assert!(log(r#"selector { @when(random() < 0.5, abort: both) Work("a")  Work("b") }"#, &["H0108"]).len() > 4);
    assert_eq!(log(r#"random_selector { Work("a")  Work("b") }"#, &[]).len(), 1);
}

#[test]
fn weights_are_the_shares_that_chained_chances_are_not() {
    let percent = |tree, codes| {
        let log = Script::new(&format!("@loop {tree}")).gets(codes).log("--agents 200");
        100 * log.iter().filter(|line| line.ends_with('b')).count() / log.len()
    };
    let chained = r#"selector { @when(random() < 0.5) Say("a")  @when(random() < 0.3) Say("b")  Say("c") }"#;
    let weighted = r#"random_selector { @weight(0.5) Say("a")  @weight(0.3) Say("b")  @weight(0.2) Say("c") }"#;
    assert!((12..18).contains(&percent(chained, &["H0108"])));
    assert!((27..33).contains(&percent(weighted, &[])));
}

#[test]
fn a_service_hears_every_message() {
    let game = "--send Hit@1s --send Hit@1s --send Hit@1.1s";
    assert_eq!(Script::new(r#"@loop sequence { wait_for(Hit)  Say("hit") }"#).gets(&["H0109"]).log(game), ["hit"]);
    assert_eq!(Script::new("@service(Hear()) idle()").gets(&[]).log(game), ["hit"; 3]);
}

#[test]
fn a_cleanup_undoes_the_first_step_after_an_abort() {
    let steps = r#"sequence { do { count += 1 }  wait(5s)  do { count -= 1 } }"#;
    let script = Script::new(&format!("selector {{ @time_limit(1s) {steps} Follow(count) }}")).gets(&["H0110"]);
    assert_eq!(script.log(""), ["1"]);
    assert_eq!(script.fixed().log(""), ["0"]);
}

#[test]
fn a_time_limit_ends_a_cleanup() {
    let script = Script::new(r#"sequence { sequence { Say("a")  @finally idle() }  Say("b") }"#).gets(&["H0111"]);
    assert_eq!(script.log(""), ["a"]);
    assert_eq!(script.fixed().log(""), ["a", "b"]);
    let log = |cleanup, codes| {
        Script::new(&format!(r#"selector {{ sequence {{ fail()  @finally {cleanup} }}  Say("b") }}"#))
            .gets(codes)
            .log("")
    };
    assert_eq!(log("@time_limit(1s) uninterruptible { idle() }", &["H0111"]), NOTHING);
    assert_eq!(log("uninterruptible { @time_limit(1s) idle() }", &[]), ["b"]);
}

#[test]
fn a_condition_on_the_branch_spares_the_running_task() {
    for leaf in [r#"sequence { WHEN Say("a")  @finally Say("b") }"#, r#"simple_parallel { WHEN Say("a")  Say("b") }"#] {
        let log = |branch: String, codes| {
            let tree = format!(r#"selector {{ @when(ready, abort: both) {branch} Work("patrol") }}"#);
            Script::new(&tree).gets(codes).log("--set ready=true@1s")
        };
        assert_eq!(log(leaf.replace("WHEN", "@when(goal > 0)"), &["H0112"]), ["patrol", "aborted", "patrol"]);
        assert_eq!(log(format!("@when(goal > 0) {}", leaf.replace("WHEN", "")), &[]), ["patrol"]);
    }
}
