//! `ramus verify`: what it finds, what it says of the rest, and its outputs.

#[path = "../properties/generate.rs"]
#[allow(dead_code, reason = "one form of each script is enough")]
mod generate;

use ramus_compiler::diagnostics::verifying::FOUND;
use serde_json::Value;

use crate::{Project, Run};

pub fn verify(project: &Project, options: &str) -> Run {
    project.run(&["verify", "main.bt"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>())
}

/// The findings, after each one's test has been pasted into the script and has failed at its last line.
pub fn findings(script: &str, options: &str) -> (Vec<Value>, Run) {
    let project = Project::new(&[("main.bt", script)]);
    let run = verify(&project, &format!("--format json {options}"));
    assert!(matches!(run.status, 0 | 1), "{script}\n{}", run.err);
    let found: Vec<Value> = run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (mut pasted, mut last_lines) = (script.to_owned(), Vec::new());
    for finding in found.iter().filter(|finding| finding["severity"] != "hint") {
        let test = finding["help"].as_str().and_then(|help| help.split_once("for the same reason:\n"));
        pasted += test.unwrap_or_else(|| panic!("{script}\n{finding:#}")).1;
        last_lines.push(pasted[..pasted.rfind("    expect ").unwrap()].lines().count() + 1);
    }
    assert_eq!(run.status, i32::from(!last_lines.is_empty()));
    if !last_lines.is_empty() {
        project.write("main.bt", &pasted);
        let out = project.run(&["test", "main.bt", "--engine", "interp"]).out;
        assert_eq!(out.matches("this expectation does not hold").count(), last_lines.len(), "{pasted}\n{out}");
        assert!(last_lines.iter().all(|line| out.contains(&format!("main.bt:{line}:"))), "{pasted}\n{out}");
    }
    (found, run)
}

fn codes(script: &str, options: &str) -> Vec<String> {
    findings(script, options).0.iter().map(|finding| finding["code"].as_str().unwrap().into()).collect()
}

#[test]
fn each_wrong_script_gives_its_code_and_each_right_one_holds() {
    for code in FOUND {
        assert_eq!(codes(&format!("{}\n", code.wrong), "--states 9999"), [code.id]);
        let (found, run) = findings(code.right, "--states 9999");
        assert!(found.is_empty() && run.err.contains("holds in all"), "{}: {}", code.id, run.err);
        let allowed = code.wrong.replace("tree Main", &format!("// ramus: allow({})\ntree Main", code.id));
        assert_eq!(codes(&format!("{allowed}\n"), "--states 9999").len(), usize::from(code.is_error()));
    }
}

#[test]
fn every_counterexample_in_generated_trees_fails_as_a_test() {
    let mut count = 0;
    for seed in 0..std::env::var("SEEDS").map_or(6, |count| count.parse().unwrap()) {
        let claims = "always n != 3 || !a\nalways !(active(Job) && c)\nalways x < 1.2 || target == none\n\
            whenever b && !alarm expect active(Work(ticks: 4)) || mood == Wary within 0.3s";
        let script =
            format!("{}verify \"planted\" for Main {{\n{claims}\n}}\n", generate::script(seed, true).extracted);
        count += findings(&script, "--states 300 --engine interp").0.len();
    }
    assert!(count > 6);
}

/// Its fault lies behind forty messages, far past the states that it is given.
const DEEP: &str = "message Hit\nblackboard B { hits: int  extern noise: int }\n\
    service Count(out hits: int) { on message Hit { hits += 1 } }\n\
    tree Main uses B { @service(Count(out hits)) selector { @when(noise > 5) wait(9s) wait(7s) } }\n\
    verify \"few\" for Main { always hits < 40 }\n";

#[test]
fn random_play_goes_on_and_any_number_of_threads_gives_one_report() {
    let project = Project::new(&[("main.bt", DEEP)]);
    let [one, three] = [1, 3].map(|threads| verify(&project, &format!("--states 3000 --seed 5 --threads {threads}")));
    assert_eq!((one.status, &one.out), (1, &three.out));
    assert!(one.out.contains("which are not all") && one.out.contains("random play"), "{}", one.out);
    // Shrinking leaves nothing but the messages and one tick.
    assert!(
        one.out.contains(&format!("for Main {{\n{}    tick()\n    expect", "    send(Hit)\n".repeat(40))),
        "{}",
        one.out
    );
}

#[test]
fn it_does_not_say_holds_of_what_it_has_not_seen() {
    let late = "blackboard B { late: bool }\n\
        tree Main uses B { sequence { do { late = seconds(now()) > 90000 } wait(0.1s) } }\n\
        verify \"early\" for Main { always !late }\n";
    let many = "extern fn ask() -> bool\n\
        tree Main { do { for i in [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13] { log(ask()) } } }\n";
    let roomy = DEEP.replace("40", "2000000000");
    for (script, options, why) in [
        (late, "--states 50", "depends on `now()`"),
        (many, "--states 50", "too many ways"),
        (&roomy, "--states 50", "that is the limit"),
        (&roomy, "--states 30000 --memory 1", "the memory ran out"),
    ] {
        let run = verify(&Project::new(&[("main.bt", script)]), options);
        assert!(
            run.status == 0 && run.out.starts_with("part") && run.out.contains(why) && !run.out.contains("hold"),
            "{}",
            run.out
        );
    }
}

#[test]
fn it_names_the_draws_and_messages_of_which_it_tried_only_some() {
    let draw = |high| format!("blackboard B {{ x: int }}\ntree Main uses B {{ do {{ x = random(1, {high}) }} }}\n");
    let letter = |params| format!("message M({params})\ntree Main {{ wait_for(M) }}\n");
    let five = "a: bool, b: bool, c: bool, d: bool, e: bool";
    for (all, some, words) in [
        (draw(16), draw(17), "`random` only at its ends"),
        (letter(five.to_owned()), letter(format!("{five}, f: bool")), "the parameters of M one at a time"),
    ] {
        let says = |script: String| {
            let out = verify(&Project::new(&[("main.bt", &script)]), "--states 999").out;
            out.split_whitespace().collect::<Vec<_>>().join(" ").contains(words)
        };
        assert_eq!([all, some].map(says), [false, true], "{words}");
    }
}

#[test]
fn it_tries_the_values_that_a_claim_turns_on() {
    for (tree, members) in [
        (
            "wait_for(M(a: out x, b: out y))",
            "vary M.a in [0, 1, 2, 3, 4, 5]\nvary M.b in [0, 1, 2, 3, 4, 5]\nalways x * y != 12",
        ),
        ("@when(xs.len > 3) idle()", "always !active(idle)"),
        ("@when(count(n in xs, n > 7) >= 3) idle()", "always !active(idle)"),
        ("Fire(foe)", "always !active(Fire(at: BOSS))"),
    ] {
        let script = format!(
            "const BOSS = entity(9)\nmessage M(a: int, b: int)\nextern task Fire(at: entity)\n\
            blackboard B {{ x: int  y: int  extern xs: list<int, 8>  extern foe: entity? }}\n\
            tree Main uses B {{ {tree} }}\nverify \"v\" for Main {{\n{members}\n}}\n"
        );
        assert_eq!(codes(&script, "--states 9999 --engine interp"), ["E0401"], "{script}");
    }
}

#[test]
fn it_writes_junit_sarif_and_a_recording() {
    let project = Project::new(&[("main.bt", FOUND[2].wrong), ("fine.bt", FOUND[2].right), ("bad.bt", "tree {")]);
    let run =
        project.run(&["verify", "--states", "9999", "--junit", "r.xml", "--record", "faults", "--format", "sarif"]);
    let sarif: Value = serde_json::from_str(&run.out).unwrap();
    let rules: Vec<_> = sarif["runs"][0]["results"].as_array().unwrap().iter().map(|found| &found["ruleId"]).collect();
    assert_eq!((run.status, rules), (1, vec![&"E0002".into(), &"W0302".into()]));
    let xml = project.read("r.xml");
    let report = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|name| report.root_element().attribute(name).unwrap()),
        ["3", "1", "1"]
    );
    assert!(xml.contains("finish(Hunt, failure)") && xml.contains("holds in all"));
    assert_eq!(project.run(&["view", "faults/main-it-comes-back-to-hunt.jsonl", "-o", "page.html"]).status, 0);
    assert_eq!(
        ["--junit main.bt", "--filter nothing", "--dt 0s"].map(|options| verify(&project, options).status),
        [2; 3]
    );
}

#[test]
fn a_counterexample_passes_once_the_tree_is_mended() {
    let script = "blackboard B { extern hurt: bool }
extern fn cornered() -> bool
tree T uses B { selector { @when(hurt && !cornered()) wait(9s)  idle() } }
verify \"flees\" for T { vary cornered in [false]  whenever hurt expect active(wait) within 0.2s }
";
    let (found, _) = findings(script, "");
    let help = found[0]["help"].as_str().unwrap();
    let mended = script.replace("cornered())", "cornered(), abort: lower_priority)");
    let project = Project::new(&[("main.bt", &(mended + &help[help.find("test \"").unwrap()..]))]);
    let run = project.run(&["test", "main.bt"]);
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
}
