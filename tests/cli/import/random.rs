//! Any tree that Unreal can hold gives a script that passes, and no bytes give a panic.

use std::path::Path;

use fastrand::Rng;
use ramus_compiler::Analysis;
use ramus_compiler::builtins::Builtin;
use ramus_import::{Assets, Layout};

use super::asset::{Object, P, VERSIONS, object};
use super::nodes::*;

const WORDS: [&str; 12] =
    ["Enemy", "enemy", "if", "self", "wait", "2nd Goal", "bReady", "目标", "a\"b\\", "{x}\n// y", "_", "SelfActor"];
const KINDS: [&str; 10] = ["Bool", "Int", "Float", "Name", "String", "Class", "Vector", "Rotator", "Object", "Enum"];
const MODES: [&str; 4] =
    ["EBTFlowAbortMode::None", "EBTFlowAbortMode::Self", "EBTFlowAbortMode::LowerPriority", "EBTFlowAbortMode::Both"];
const TASKS: &str = "Wait WaitBlackboardTime MoveTo MoveDirectlyToward RotateToFaceBBEntry FinishWithResult RunBehavior \
    RunBehaviorDynamic SetTagCooldown SetKeyValueInt SetKeyValueObject RunEQSQuery PlaySound";
const DECORATORS: &str = "Blackboard Blackboard Blackboard CompareBBEntries Cooldown TagCooldown SetTagCooldown TimeLimit \
    ForceSuccess Loop ConditionalLoop IsAtLocation KeepInCone DoesPathExist";

fn word(rng: &mut Rng) -> &'static str {
    rng.choice(WORDS).unwrap()
}

fn node(rng: &mut Rng, prefix: &str, builtins: &str) -> Object {
    let mut node = match rng.u8(..4) {
        0 => object(&format!("/Game/{prefix}.{prefix}_{}_C", word(rng))),
        _ => object(&format!("{prefix}_{}", rng.choice(builtins.split(' ').collect::<Vec<_>>()).unwrap())),
    };
    let number = rng.choice([0.0, -1.0, 0.3, 1e-9, 1e30, f32::NAN]).unwrap();
    let settings = [
        ("BlackboardKey", key(word(rng))),
        ("BlackboardKeyA", key(word(rng))),
        ("BlackboardKeyB", key(word(rng))),
        ("OperationType", P::Byte(rng.u8(..6))),
        ("IntValue", P::Int(rng.choice([0, 2, -1, i32::MIN]).unwrap())),
        ("StringValue", P::Str(word(rng).into())),
        ("NodeName", P::Str(word(rng).into())),
        ("FlowAbortMode", P::Enum(rng.choice(MODES).unwrap())),
        ("NotifyObserver", P::Enum("EBTBlackboardRestart::ValueChange")),
        ("BehaviorAsset", P::Asset(format!("/Game/T{}", rng.u8(..3)))),
        (rng.choice(["bInverseCondition", "bInfiniteLoop", "bObserveBlackboardValue"]).unwrap(), P::Bool(true)),
        (rng.choice(["WaitTime", "TimeLimit", "Interval", "RandomDeviation", "FloatValue"]).unwrap(), P::Float(number)),
        (word(rng), if rng.bool() { key(word(rng)) } else { P::Int(7) }),
    ];
    for (name, value) in settings {
        if rng.u8(..5) < 2 || name == "BlackboardKey" {
            node = node.with(name, value);
        }
    }
    if rng.u8(..6) == 0 { node.comment(word(rng)) } else { node }
}

fn branch(rng: &mut Rng, depth: u8) -> Object {
    let services = (0..rng.u8(..4) / 3).map(|_| node(rng, "BTService", "DefaultFocus RunEQS")).collect();
    if depth > 0 && rng.u8(..3) < depth {
        return node(rng, "BTTask", TASKS).with("Services", objects(services));
    }
    let children = (0..rng.u8(..4)).map(|_| {
        let decorators: Vec<_> = (0..rng.u8(..4)).map(|_| node(rng, "BTDecorator", DECORATORS)).collect();
        let logic = [("Or", 2), ("Not", 1), ("Test", 0), ("Test", 1)];
        let operations = if decorators.len() == 2 && rng.bool() { &logic[..] } else { &[] };
        child(branch(rng, depth + 1), decorators, operations)
    });
    let children = children.collect();
    composite(rng.choice(["Selector", "Sequence", "SimpleParallel"]).unwrap(), children)
        .with("Services", objects(services))
}

/// Panics unless what is imported passes `check` and `fmt --check`. Gives how many files were read.
fn import(files: &[(String, Vec<u8>)], layout: Layout, seed: u64) -> usize {
    let mut assets = Assets::default();
    let path = |name| Path::new("/Content").join(format!("{name}.uasset"));
    let read = files.iter().filter(|(name, bytes)| assets.add(path(name), &bytes[..]).is_ok()).count();
    let builtins: Vec<&str> = Builtin::ALL.iter().map(|builtin| builtin.info().name).collect();
    let scripts = assets.import(|_| None::<&[u8]>, layout, &builtins).unwrap();
    let sources: Vec<_> = scripts.iter().map(|script| (&*script.name, script.text.clone())).collect();
    for (name, text) in &sources {
        let analysis = Analysis::without_lints(&sources[..], Path::new(name)).unwrap();
        let errors: String = analysis
            .diagnostics
            .iter()
            .map(|error| ramus_compiler::render::render(&analysis.files, error, false))
            .collect();
        assert!(!analysis.has_errors(), "seed {seed}:\n{errors}");
        let formatted = ramus_grammar::format(text, &ramus_grammar::parse(ramus_grammar::FileId(0), text));
        assert_eq!(formatted.as_ref(), Some(text), "seed {seed}");
    }
    read
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().expect("SEEDS is a number"))
}

#[test]
fn any_project_gives_scripts_that_pass() {
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let mut assets = Vec::new();
        for number in 0..2 {
            let keys = (0..rng.u8(..6)).map(|_| typed(word(rng), rng.choice(KINDS).unwrap())).collect();
            assets
                .push((format!("B{number}"), board(keys).with("Parent", P::Asset(format!("/Game/B{}", rng.u8(..3))))));
            assets.push((format!("T{number}"), tree(&format!("/Game/B{}", rng.u8(..3)), branch(rng, 0))));
        }
        let version = rng.choice(VERSIONS).unwrap();
        let files: Vec<_> = assets.into_iter().map(|(name, asset)| (name, asset.package(word(rng), version))).collect();
        assert_eq!(import(&files, if rng.bool() { Layout::Folder } else { Layout::OneScript }, seed), 4);
    }
}

#[test]
fn a_damaged_asset_is_refused_or_gives_a_script_that_passes() {
    let whole = VERSIONS.map(|version| {
        guards(version).into_iter().map(|(name, asset)| (name.into(), asset.package("A", version))).collect::<Vec<_>>()
    });
    let mut counts = std::collections::BTreeSet::new();
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let mut files = rng.choice(&whole).unwrap().clone();
        let bytes = &mut files[rng.usize(..2)].1;
        let at = rng.usize(..bytes.len() - 4);
        match rng.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1 << rng.u8(..8),
            _ => bytes[at..at + 4].copy_from_slice(&rng.choice([0, 1, -1, i32::MAX, i32::MIN]).unwrap().to_le_bytes()),
        }
        counts.insert(import(&files, Layout::OneScript, seed));
    }
    assert_eq!(counts, [3, 4].into());
}
