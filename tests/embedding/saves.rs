//! Snapshots: the stored samples, changed trees, and bad input. `tests/properties` shows that games go on from them.

use crate::bindings::Guard;
use crate::*;

/// Format version 1. These files, and the script that they were saved from, never change.
mod v1 {
    pub const SCRIPT: &str = include_str!("../formats/snapshot-v1.bt");
    pub const JSON: &str = include_str!("../formats/snapshot-v1.json");
    pub const POSTCARD: &[u8] = include_bytes!("../formats/snapshot-v1.postcard");
    pub const AGENT: &str = include_str!("../formats/snapshot-v1-agent.json");
    pub const LOG: &str = include_str!("../formats/snapshot-v1.log");
}

/// Format version 2, likewise.
mod v2 {
    pub const SCRIPT: &str = include_str!("../formats/snapshot-v2.bt");
    pub const JSON: &str = include_str!("../formats/snapshot-v2.json");
    pub const POSTCARD: &[u8] = include_bytes!("../formats/snapshot-v2.postcard");
    pub const AGENT: &str = include_str!("../formats/snapshot-v2-agent.json");
    pub const LOG: &str = include_str!("../formats/snapshot-v2.log");
}

#[derive(Default)]
struct Diary(String);

impl DynamicHost for Diary {
    fn task(&mut self, call: &Call, task: &Task) -> Status {
        task.set_state(task.state() + 1);
        call.set_out("count", &Value::Int(task.state() as i32)).unwrap();
        self.log(call, &format!("{:?} {:?}", call.hook(), call.arg("word").unwrap()));
        if task.state().is_multiple_of(9) { Status::Success } else { Status::Running }
    }

    fn log(&mut self, cx: &Context, line: &str) {
        self.0 += &format!("{} {:?} {line}\n", cx.entity().0, cx.now());
    }
}

fn go_on(crowd: &mut Crowd) -> String {
    let mut diary = Diary::default();
    (0..30).for_each(|_| crowd.tick(&mut diary, FRAME));
    diary.0
}

#[test]
fn samples_of_version_1_go_on_to_the_event() {
    for engine in [Engine::Jit, Engine::Interpreter] {
        let program = Compiler::new().engine(engine).compile(&[("a.bt", v1::SCRIPT)][..], "a.bt").unwrap();
        for snapshot in [serde_json::from_str(v1::JSON).unwrap(), postcard::from_bytes(v1::POSTCARD).unwrap()] {
            let mut crowd = program.crowd("Main").unwrap();
            assert_eq!(crowd.restore(&snapshot), Ok(Carried::default()));
            assert_eq!(go_on(&mut crowd), v1::LOG);
        }
        let mut crowd = program.crowd("Main").unwrap();
        crowd.set_shared_by_name("alarm", &Value::Bool(true)).unwrap();
        assert!(!crowd.restore_agent(&serde_json::from_str(v1::AGENT).unwrap()).unwrap().1.restarted());
        assert!(go_on(&mut crowd).lines().eq(v1::LOG.lines().filter(|line| line.starts_with("0 "))));
    }
}

#[test]
fn samples_of_version_2_go_on_to_the_event() {
    for engine in [Engine::Jit, Engine::Interpreter] {
        let program = Compiler::new().engine(engine).compile(&[("a.bt", v2::SCRIPT)][..], "a.bt").unwrap();
        for snapshot in [serde_json::from_str(v2::JSON).unwrap(), postcard::from_bytes(v2::POSTCARD).unwrap()] {
            let mut crowd = program.crowd("Main").unwrap();
            assert_eq!(crowd.restore(&snapshot), Ok(Carried::default()));
            assert_eq!(go_on(&mut crowd), v2::LOG);
        }
        let mut crowd = program.crowd("Main").unwrap();
        assert!(!crowd.restore_agent(&serde_json::from_str(v2::AGENT).unwrap()).unwrap().1.restarted());
        // Alone it finds more tokens free, which only a stagger logs.
        let is_alike = |line: &&str| line.starts_with("0 ") && !line.contains("stagger");
        assert!(go_on(&mut crowd).lines().filter(is_alike).eq(v2::LOG.lines().filter(is_alike)));
    }
}

#[test]
fn a_changed_tree_loads_as_a_reload_does() {
    let (mut old, mut game, [agent]) = resting();
    old.set(agent, Guard::MOOD, Mood::Angry).unwrap();
    let mut crowd = program(&[("生命: float = 1.0", "生命: int"), ("Sense(生命", "Sense(2")]).crowd("Main").unwrap();
    assert_eq!(
        crowd.restore(&old.snapshot()).unwrap().to_string(),
        "the tree has changed, so running tasks and timers are dropped and a new pass begins; these keys are dropped: `生命: float`"
    );
    assert_eq!(crowd.get_by_name(agent, "mood"), Ok(Value::Variant("Angry".into())));
    crowd.tick(&mut (), FRAME);
    assert_eq!(crowd.active_path(agent).unwrap().len(), 2);
    assert_eq!(kind(crowd.finish(game.handles.remove(0), Outcome::Success)), Some(ErrorKind::StaleTask));
    assert_eq!(kind(program(&[]).crowd("Errand").unwrap().restore(&old.snapshot())), Some(ErrorKind::Mismatch));
}

#[test]
fn a_moved_agent_notices_shared_keys_that_differ() {
    let (calm, mut game, [agent]) = resting();
    let mut alarmed = Main::crowd(&program(&[])).unwrap();
    alarmed.set_shared(Guard::ALARM, true).unwrap();
    alarmed.restore_agent(&calm.snapshot_agent(agent).unwrap()).unwrap();
    assert_eq!(game.play(&mut alarmed, 2), ["0 abort rest", "0 start alarm"]);
}

#[test]
fn a_snapshot_survives_formats_without_wide_numbers() {
    let mut crowd = compile_str(v1::SCRIPT).unwrap().crowd("Main").unwrap();
    crowd.restore(&serde_json::from_str(v1::JSON).unwrap()).unwrap();
    let snapshot = crowd.snapshot();
    // Nothing in it is a number that JavaScript would round or TOML refuse, and the order of keys is free.
    let json = serde_json::to_value(&snapshot).unwrap();
    let data = json["data"].as_str().unwrap();
    assert_eq!(json, serde_json::json!({ "version": 2, "data": data }));
    assert_eq!(serde_json::from_str::<Snapshot>(&format!(r#"{{"data": "{data}", "version": 2}}"#)).unwrap(), snapshot);
    assert_eq!(postcard::from_bytes::<Snapshot>(&postcard::to_stdvec(&snapshot).unwrap()).unwrap(), snapshot);
    let cut = serde_json::json!({ "version": 2, "data": data[..data.len() / 8 * 4] });
    assert!(serde_json::from_value::<Snapshot>(cut).unwrap_err().to_string().starts_with("the snapshot is damaged"));
}

#[test]
fn a_field_that_a_save_lacks_starts_as_in_a_new_agent() {
    let older: Snapshot = serde_json::from_str(&v1::JSON.replace("#9 runs left", "#9 gone")).unwrap();
    let mut crowd = compile_str(v1::SCRIPT).unwrap().crowd("Main").unwrap();
    assert_eq!(crowd.restore(&older.resealed()), Ok(Carried::default()));
    assert_eq!(go_on(&mut crowd).lines().next(), v1::LOG.lines().next());
}

#[test]
fn an_agent_is_saved_with_the_messages_that_wait_for_it_then() {
    let (mut crowd, mut game, [first, second]) = resting();
    let mut moved = Main::crowd(&program(&[])).unwrap();
    for (sent_to, saved) in [(first, second), (second, second), (first, first)] {
        crowd.send(sent_to, bindings::WAKE).unwrap();
        moved.restore_agent(&crowd.snapshot_agent(saved).unwrap()).unwrap();
    }
    game.play(&mut crowd, 1);
    moved.restore_agent(&crowd.snapshot_agent(first).unwrap()).unwrap();
    let mut heard = game.play(&mut moved, 1);
    heard.retain(|line| line.contains("message"));
    assert_eq!(heard, ["1 message rest", "0 message rest"]);
}

#[test]
fn a_newer_snapshot_says_so() {
    let error = serde_json::from_str::<Snapshot>(r#"{"version": 99, "contents": "anything"}"#).unwrap_err();
    assert!(
        error.to_string().starts_with("the snapshot has format version 99, and this release of Ramus reads up to 2")
    );
}

#[test]
fn a_cut_or_damaged_snapshot_is_an_error_that_changes_nothing() {
    let mut crowd = compile_str(v1::SCRIPT).unwrap().crowd("Main").unwrap();
    crowd.spawn(Entity(77), &[]).unwrap();
    let before = crowd.snapshot();
    for at in 0..v1::POSTCARD.len() {
        assert!(postcard::from_bytes::<Snapshot>(&v1::POSTCARD[..at]).is_err());
        let mut bytes = v1::POSTCARD.to_vec();
        bytes[at] ^= 1 << (at % 8);
        if let Ok(snapshot) = postcard::from_bytes(&bytes) {
            assert_eq!(kind(crowd.restore(&snapshot)), Some(ErrorKind::Snapshot), "byte {at}");
        }
    }
    assert_eq!(crowd.snapshot(), before);
}

/// The quick version of the fuzz target `snapshot`.
#[test]
fn a_forged_snapshot_is_refused_or_runs_safely() {
    let (program, mut loaded) = (compile_str(v1::SCRIPT).unwrap(), 0);
    for mut rng in (0..4000).map(fastrand::Rng::with_seed) {
        let mut bytes = v1::POSTCARD.to_vec();
        (0..rng.u8(1..4)).for_each(|_| bytes[rng.usize(..v1::POSTCARD.len())] = rng.u8(..) >> rng.u8(..8));
        let Ok(snapshot) = postcard::from_bytes::<Snapshot>(&bytes) else { continue };
        let mut crowd = program.crowd("Main").unwrap();
        if crowd.restore(&snapshot.resealed()).is_ok() {
            // A crowd without traces runs the plain build, in native code's own loop.
            let traced: Vec<_> = crowd.agents().filter(|_| rng.bool() && loaded % 2 == 0).collect();
            traced.into_iter().for_each(|agent| crowd.trace(agent, true).unwrap());
            (0..10).for_each(|_| crowd.tick(&mut (), FRAME));
            assert!(crowd.take_events().iter().all(|event| !event.to_string().is_empty()));
            loaded += 1;
        } else {
            assert!(crowd.is_empty());
        }
    }
    assert!(loaded > 100, "few forgeries got past the loader");
}
