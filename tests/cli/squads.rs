//! `ramus run` with several trees, and moves that address some of the agents.

use serde_json::{Value as Json, json};

use crate::{Project, Run};

const SCRIPT: &str = "
blackboard Band {
    shared orders: int
}

blackboard Lookout: Band {
    extern threat: entity?
}

message Help(against: entity)
message Salute

extern fn range() -> float

tree Captain uses Lookout {
    selector {
        @when(threat != none, abort: both)
        sequence {
            do {
                orders += 1
                if threat != none {
                    send(Help(threat), to: squad)
                    send(Help(self), to: threat)
                }
            }
            idle()
        }
        idle()
    }
}

task Stand(rank: int, orders: int) {
    on start {
        log(self, \"has rank\", rank)
        return running
    }
    on message Help {
        log(self, \"helps against\", against)
        return success
    }
    on message Salute { log(self, \"salutes\") }
}

tree Soldier(rank: int = 1) uses Band {
    sequence {
        Stand(rank, orders)
        do { log(self, \"has\", orders, \"order\") }
        idle()
    }
}

tree Gunner { check(range() > 1) }
tree Left { do { log(random()) } }
tree Right { do { log(random()) } }

blackboard Other { shared orders: bool }
tree Stranger uses Other { check(orders) }
";

fn run_in(project: &Project, options: &str) -> Run {
    project.run(&["run", "band.bt", "--ticks", "6"].into_iter().chain(options.split(' ')).collect::<Vec<_>>())
}

fn run(options: &str) -> Run {
    run_in(&Project::new(&[("band.bt", SCRIPT)]), options)
}

fn lines(options: &str) -> Vec<String> {
    let run = run(options);
    assert_eq!((run.status, &*run.err), (0, ""));
    run.out.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

const ALARM: &str = "--spawn Captain --spawn Soldier=2 --set threat=9@0.1s";

#[test]
fn the_trees_are_one_squad() {
    let expected = [
        "1 entity(1) has rank 1",
        "1 entity(2) has rank 1",
        "3 entity(1) helps against entity(9)",
        "3 entity(1) has 1 order",
        "3 entity(2) helps against entity(9)",
        "3 entity(2) has 1 order",
    ];
    for engine in ["jit", "interp"] {
        assert_eq!(lines(&format!("{ALARM} --format log --engine {engine}")), expected);
    }
}

#[test]
fn a_move_may_name_an_agent_or_a_tree() {
    let moves = "--set Soldier:rank=5 --set 2:rank=7 --send 1:Salute@0.1s --send Soldier:Salute@0.3s";
    assert_eq!(
        lines(&format!("--spawn Captain --spawn Soldier=2 {moves} --format log")),
        [
            "1 entity(1) has rank 5",
            "1 entity(2) has rank 7",
            "2 entity(1) salutes",
            "4 entity(1) salutes",
            "4 entity(2) salutes"
        ]
    );
    let one_tree = lines("--tree Soldier --agents 2 --send 0:Help(against:entity(4))@0.1s --format log");
    assert_eq!(one_tree[2..], ["2 entity(0) helps against entity(4)", "2 entity(0) has 0 order"]);
}

#[test]
fn a_trace_names_the_trees_and_shows_the_games_mail() {
    let trace = lines(ALARM);
    assert!(trace.contains(&"agent 2 Soldier 0.10s start Stand [1] rank: 1, orders: 0".into()), "{trace:#?}");
    let mail: Vec<_> = trace.iter().filter(|line| line.contains(" mail ")).collect();
    assert_eq!(mail, ["agent 0 Captain 0.20s mail Help(against: entity(0)) for the game, as entity(9) is no agent"]);
    assert!(!lines("--spawn Captain --spawn Soldier --set threat=1").iter().any(|line| line.contains(" mail ")));

    let events: Vec<Json> =
        run(&format!("{ALARM} --format json")).out.lines().map(|line| line.parse().unwrap()).collect();
    let fields = |kind: &str, names: &[&str]| -> Json {
        let of_kind = events.iter().filter(|event| event["event"] == kind);
        of_kind.map(|event| names.iter().map(|&name| event[name].clone()).collect::<Json>()).collect()
    };
    assert_eq!(fields("send", &["to"]), json!([["squad"], [9]]));
    assert_eq!(fields("message", &["agent", "tree", "from"]), json!([[1, "Soldier", 0], [2, "Soldier", 0]]));
    assert_eq!(fields("write", &["agent", "stranger"])[3], json!([2, "do [3]"]));
    assert_eq!(
        fields("mail", &["tick", "agent", "tree", "message", "args", "to"]),
        json!([[2, 0, "Captain", "Help", { "against": 0 }, 9]])
    );
    assert!(events.is_sorted_by_key(|event| event["tick"].as_u64()));
}

#[test]
fn a_recording_holds_every_tree() {
    let project = Project::new(&[("band.bt", SCRIPT)]);
    assert_eq!(run_in(&project, &format!("{ALARM} --record r.jsonl")).status, 0);
    let recorded: Vec<Json> = project.read("r.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    let begins = recorded.iter().filter(|line| line["type"] == "begin");
    let begins: Json = begins.map(|line| json!([line["agent"], line["tree"], line["entity"]])).collect();
    assert_eq!(begins, json!([[0, 0, "entity(0)"], [1, 1, "entity(1)"], [2, 1, "entity(2)"]]));
    assert_eq!(project.run(&["view", "r.jsonl"]).status, 0);
}

#[test]
fn each_tree_draws_its_own_numbers() {
    let drawn = lines("--spawn Left --spawn Right --format log");
    assert_ne!(drawn[0], drawn[1]);
    assert_eq!(drawn[0], lines("--tree Left --format log")[0]);
}

#[test]
fn a_missing_mock_is_found_in_any_tree() {
    let run = run("--spawn Captain --spawn Gunner");
    assert!(run.status == 1 && run.err.contains("check(range() > 1)"), "{}", run.err);
}

#[test]
fn a_wrong_call_says_what_is_wrong() {
    for (options, words) in [
        ("--spawn Captan", "has no tree `Captan`; did you mean `Captain`?"),
        ("--spawn Soldier=0", "write it as TREE or TREE=N, with N from 1 to 10000000"),
        ("--spawn Soldier:2", "write it as TREE or TREE=N"),
        ("--spawn Soldier --spawn Soldier", "is given twice; write --spawn Soldier=N"),
        ("--spawn Soldier --agents 2", "cannot be used with"),
        ("--spawn Soldier --tree Captain", "cannot be used with"),
        ("--spawn Captain --spawn Soldier=10000000", "--spawn Soldier=10000000 would take more than 4 GiB"),
        ("--spawn Captain --spawn Stranger", "`orders`"),
        ("--spawn Captain --spawn Soldier --set 2:orders=1", "there is no agent 2; they are numbered from 0 to 1"),
        ("--spawn Captain --send 99999999999:Salute", "there is no agent 99999999999; the only one is 0"),
        (
            "--spawn Captain --send Soldier:Salute",
            "no agent runs a tree `Soldier`; before the `:`, write an agent's number or `Captain`",
        ),
        ("--spawn Captain --spawn Soldier --set 1:threat=9", "`Soldier` has no key `threat`"),
        ("--spawn Captain --spawn Soldier --set rnak=2", "none of the trees has a key `rnak`; did you mean `rank`?"),
    ] {
        let run = run(options);
        assert!(run.status == 2 && run.out.is_empty() && run.err.contains(words), "{options}: {}", run.err);
    }
}
