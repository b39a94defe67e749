//! Writing recordings, and what `ramus view` makes of sound, cut and damaged ones. `viewer/test` tries the page.

use serde_json::Value as Json;

use crate::Project;

const SCRIPT: &str = include_str!("../formats/recording-v1.bt");
/// Every release must open this file. It is never recorded anew.
const VERSION_1: &str = include_str!("../formats/recording-v1.jsonl");

fn lines(recording: &str) -> Vec<Json> {
    recording.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What the page of a recording is given, and the notes on standard error; or the error.
fn view(recording: impl AsRef<[u8]>) -> Result<(Json, String), String> {
    let project = Project::new(&[]);
    project.write("r.jsonl", recording);
    let run = project.run(&["view", "r.jsonl"]);
    if run.status != 0 {
        assert_eq!((run.status, &*run.out), (2, ""), "{}", run.err);
        return Err(run.err);
    }
    let (_, data) = run.out.split_once("id=\"recording\">").unwrap();
    Ok((serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap(), run.err))
}

#[test]
fn run_still_writes_all_that_version_1_holds() {
    let project = Project::new(&[("recording.bt", SCRIPT)]);
    let args = "run recording.bt --agents 2 --ticks 16 --send Go@0.3s --set hurt=true@1s --format log --record r.jsonl";
    let run = project.run(&args.split(' ').collect::<Vec<_>>());
    assert_eq!((run.status, &*run.out), (0, "11 flees\n11 flees\n"));
    // The sample has another agent's write later in its tick, where the agent learnt of it.
    let apart = |recording| {
        let without_additions = |mut line: Json| {
            let added = ["sources", "searches", "reached", "toward", "trial", "slow"];
            line.as_object_mut().unwrap().retain(|field, _| !added.contains(&field.as_str()));
            line
        };
        lines(recording)
            .into_iter()
            .map(without_additions)
            .partition::<Vec<_>, _>(|line| line["type"] == "write" && line["writes"][0]["entity"].is_string())
    };
    let recorded = project.read("r.jsonl");
    assert_eq!(apart(&recorded), apart(VERSION_1));
}

#[test]
fn version_1_opens_also_with_a_bom_crlf_and_later_additions() {
    let later = VERSION_1.replace("\"tick\":", "\"colour\":[1],\"tick\":") + "{\"type\":\"bookmark\"}\n\n";
    for recording in [VERSION_1.to_owned(), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")), later] {
        let (data, notes) = view(recording).unwrap();
        assert_eq!((data["events"].as_array().unwrap(), &*notes), (&lines(VERSION_1)[2..].to_vec(), ""));
    }
}

#[test]
fn a_cut_recording_opens_up_to_its_last_whole_event() {
    let in_a_character = VERSION_1.rfind("哨").unwrap() + 1;
    for end in [in_a_character, VERSION_1.len() / 4 * 3, VERSION_1.len() - 2] {
        let cut = &VERSION_1.as_bytes()[..end];
        let (data, notes) = view(cut).unwrap();
        let whole = cut.iter().filter(|&&byte| byte == b'\n').count() - 2;
        assert_eq!((data["events"].as_array().unwrap().len(), &data["cut_off"]), (whole, &Json::Bool(true)));
        assert_eq!(notes, "note: r.jsonl was cut off; the page ends with its last whole event\n");
    }
    assert_eq!(view(VERSION_1.trim_end()).unwrap().0["cut_off"], false);
}

#[test]
fn what_cannot_be_opened_is_told_why() {
    let changed = |from: &str, to: &str| VERSION_1.replacen(from, to, 1);
    let cases = [
        (String::new(), "is empty"),
        (SCRIPT.into(), "is not a recording"),
        (VERSION_1[..200].into(), "was cut off before its first event"),
        (VERSION_1.lines().next().unwrap().into(), "holds no event"),
        (changed("\"version\":1", "\"version\":2"), "is a recording of version 2, and this ramus reads up to 1"),
        (changed("\"version\":1", "\"version\":\"x\""), "is damaged in line 1: it has no valid version"),
        (changed("\"agent\":0", "\"agent\":"), "is damaged in line 3: expected value at column"),
        (changed("\"tick\":0,", ""), "is damaged in line 3: missing field `tick`"),
        (changed("\"tree\":0", "\"tree\":1"), "is damaged in line 3: it names no tree"),
        (
            changed("\"keys\":[\"false\",", "\"keys\":["),
            "is damaged in line 3: it does not have one value for each key",
        ),
        (changed("\"agent\":0", "\"agent\":9"), "is damaged in line 5: its agent has no `begin` line"),
        (changed("\"active\":[]", "\"active\":[999]"), "is damaged in line 3: it names a part that its tree lacks"),
        (
            changed("\"active\":[]", r#""active":[],"worths":[{"part":999,"value":"1.0"}]"#),
            "is damaged in line 3: it names a part that its tree lacks",
        ),
        (
            changed("\"active\":[]", r#""active":[],"reached":[999]"#),
            "is damaged in line 3: it names a part that its tree lacks",
        ),
        (changed("\"parent\":null", "\"parent\":0"), "is damaged in line 2: a part has a parent that cannot hold it"),
        (changed("\"reads\":[0]", "\"reads\":[99]"), "is damaged in line 2: a part reads a key that is not there"),
    ];
    for (recording, problem) in cases {
        let error = view(recording).unwrap_err();
        assert!(error.starts_with(&format!("error: r.jsonl {problem}")), "{error}");
    }
}

#[test]
fn each_failing_test_gets_a_recording_of_its_own() {
    let script = r#"blackboard B { extern n: int } tree T uses B { idle() }
        test "passes" for T { tick() }
        test "../A wall" for T { tick()  n = 1  expect false }
        test "a wall?" for T { n = 2  expect false }"#;
    let project = Project::new(&[("ai/m.bt", script)]);
    let run = project.run(&["test", "--record", "out"]);
    assert!(run.status == 1 && run.out.contains("m-a-wall-2.jsonl"), "{}", run.out);
    assert_eq!(std::fs::read_dir(project.path("out")).unwrap().count(), 2);
    for (name, value) in [("out/m-a-wall.jsonl", "1"), ("out/m-a-wall-2.jsonl", "2")] {
        let (data, _) = view(project.read(name)).unwrap();
        assert_eq!(data["events"].as_array().unwrap().last().unwrap()["writes"][0]["value"], value);
    }
}

#[test]
fn the_recording_the_report_and_the_coverage_of_a_test_hold_all_its_agents() {
    let script = r#"tree First { idle() } tree Late { wait(1s) }
        test "two" for First { tick(2)  agent b = Late()  log("<b>", b)  tick()  expect !b.active(wait) }"#;
    let project = Project::new(&[("m.bt", script)]);
    let run = project.run(&["test", "--record", "out", "--junit", "r.xml", "--coverage"]);
    assert!(run.status == 1 && run.out.contains("2 of 2 nodes ran"), "{}", run.out);
    let (data, _) = view(project.read("out/m-two.jsonl")).unwrap();
    let starts = data["events"].as_array().unwrap().iter().filter(|event| event["type"] == "start");
    let starts: Vec<_> = starts.map(|event| [&event["agent"], &event["tick"]]).collect();
    assert_eq!(starts, [[0, 1], [1, 3]]);
    let report = project.read("r.xml");
    for part in ["<system-out>&lt;b&gt; entity(1)", "b = Late, entity(1):", "0.30s  start    wait(1s) [0]"] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn neither_a_recording_nor_its_page_takes_the_place_of_its_source() {
    let project = Project::new(&[("a.bt", SCRIPT), ("a.txt", SCRIPT), ("r.jsonl", VERSION_1)]);
    for args in [
        ["run", "a.txt", "--record", "a.bt"],
        ["run", "a.txt", "--record", "./a.txt"],
        ["run", "a.txt", "--record", "no/such/folder"],
        ["view", "r.jsonl", "-o", "a.bt"],
        ["view", "r.jsonl", "-o", "./r.jsonl"],
    ] {
        assert_eq!(project.run(&args).status, 2, "{args:?}");
    }
    assert_eq!(["a.bt", "a.txt", "r.jsonl"].map(|name| project.read(name)), [SCRIPT, SCRIPT, VERSION_1]);
}
