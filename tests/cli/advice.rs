//! A warning's advice helps: the script that it describes does what the first one was meant to.

use crate::Project;

/// The warnings of a tree with one code, and what it logs in two seconds.
fn play(code: &str, tree: &str, options: &str) -> (String, Vec<String>) {
    let declarations = "blackboard B { extern wanted: bool  extern ready: bool  busy: bool  count: int }
        task Work() { on start { log(\"work\") } on tick {} on abort { log(\"aborted\") } }
        task Say(word: name) { on start { log(word) } }
        service Hold(out flag: bool) { on enter { flag = true } on exit { flag = false } }";
    let project = Project::new(&[("a.bt", &format!("{declarations}\n@run_once tree T uses B {{ {tree} }}"))]);
    let check = project.run(&["check", "--format", "json"]);
    assert_eq!(check.status, 0, "{}", check.out);
    let found = check.out.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let advice = found.filter(|found| found["code"] == code).map(|found| found["help"].as_str().unwrap().to_owned());
    let line = format!("run a.bt --ticks 20 --format log {options}");
    let log = project.run(&line.split_whitespace().collect::<Vec<_>>()).out;
    (advice.collect(), log.lines().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect())
}

#[track_caller]
fn gives(played: (String, Vec<String>), advice: &str, log: &[&str]) {
    assert_eq!((&*played.0, played.1.iter().map(String::as_str).collect::<Vec<_>>()), (advice, log.to_vec()));
}

#[test]
fn a_branch_that_its_own_write_interrupts_gets_to_its_end() {
    // The first condition turns false, and the second stays true.
    for condition in ["count == 0", "count < 2"] {
        let play = |options| {
            let branch = "sequence { do { count = 1 }  Say(\"end\") }";
            play("W0209", &format!("selector {{ @when({condition}{options}) {branch} idle() }}"), "")
        };
        let log: &[&str] = if condition == "count == 0" { &[] } else { &["end"] };
        let other = ", or let the task write another key";
        gives(play(", abort: both, notify: value"), &format!("write `abort: lower_priority`{other}"), log);
        gives(play(", abort: lower_priority, notify: value"), "", &["end"]);
        gives(play(", abort: self, notify: value"), &format!("drop `abort: self` and `notify: value`{other}"), log);
        gives(play(""), "", &["end"]);
    }
}

#[test]
fn a_when_in_the_place_of_a_check_spares_the_cooldown() {
    let play = |branch| play("W0208", &format!("@loop selector {{ {branch} wait(0.2s) }}"), "--set ready=true@1s");
    gives(play("@cooldown(5s) sequence { check(ready) Work() }"), "put `@when(ready)` on the branch instead", &[]);
    gives(play("@cooldown(5s) @when(ready) sequence { Work() }"), "", &["work"]);
}

#[test]
fn a_check_that_no_when_could_replace_is_left_alone() {
    for tree in [
        "@cooldown(5s) @loop(until: success) sequence { CHECK Work() }",
        "@cooldown(5s) sequence { @loop(until: never) sequence { CHECK Work() } }",
        "@loop(until: success) selector { @when(!wanted, abort: both) sequence { CHECK Work() } }",
        "@loop @force_success sequence { @force_success @cooldown(0s) sequence { CHECK Work() } }",
        "sequence { @cooldown(5s) @invert sequence { CHECK idle() } Work() }",
        "@cooldown(5s) sequence { @force_success sequence { CHECK idle() } Work() }",
    ] {
        let play = |tree: String| play("W0208", &tree, "--set ready=true@1s");
        gives(play(tree.replace("CHECK", "check(ready)")), "", &["work"]);
        let guarded = tree.replace("CHECK", "").replacen("@cooldown", "@when(ready) @cooldown", 1);
        gives(play(guarded.replace("@when(!wanted", "@when(ready) @when(!wanted")), "", &[]);
    }
    let fed = "selector { @cooldown(5s) @service(Hold(out busy)) sequence { check(busy) Work() } }";
    gives(play("W0208", fed, ""), "", &["work"]);
}

#[test]
fn a_service_that_holds_a_flag_clears_it_and_does_not_thrash() {
    const ADVICE: &str = "set it in a service's `on enter` and clear it in `on exit`, which always runs";
    let (flagged, held) =
        ("sequence { do { busy = true } Work() do { busy = false } }", "@service(Hold(out busy)) Work()");
    let play = |when, branch, options| {
        let rest = "sequence { wait(0.2s) do { log(busy) } idle() }";
        play("W0212", &format!("selector {{ @when({when}) {branch} {rest} }}"), &format!("--set wanted=true {options}"))
    };
    let either = format!("put `@finally` on the last step; or {ADVICE}");
    gives(play("wanted, abort: both", flagged, "--set wanted=false@1s"), &either, &["work", "aborted", "true"]);
    let tidy = "sequence { do { busy = true } Work() @finally do { busy = false } }";
    gives(play("wanted, abort: both", tidy, "--set wanted=false@1s"), "", &["work", "aborted", "false"]);
    gives(play("wanted, abort: both", held, "--set wanted=false@1s"), "", &["work", "aborted", "false"]);
    gives(play("wanted || busy, abort: both", flagged, ""), &either, &["work"]);

    let first = format!("first let the `@when` not abort its own branch, or take `busy` out of it; then {ADVICE}");
    gives(play("wanted && !busy, abort: both", flagged, ""), &first, &["true"]);
    assert!(play("wanted && !busy, abort: both", held, "").1.len() > 10, "the second step alone thrashes");
    gives(play("wanted && !busy, abort: lower_priority", held, ""), "", &["work"]);
    gives(play("wanted, abort: both", held, ""), "", &["work"]);
}
