//! What the viewer needs of the recordings that games make. If `RECORDINGS` names a folder, these are saved there for
//! the tests in `viewer/test`.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use ramus::{Call, DynamicHost, Engine, Entity, Event, Hook, Recorder, RingRecorder, Status, Task, Value};
use serde_json::Value as Json;

use crate::game::{Game, compile};
use crate::generate::script;
use crate::seeds;

/// Gives the lines of a whole recording. With `last`, only so many events are saved.
fn record(name: &str, events: &[Event], last: Option<usize>) -> Vec<Json> {
    let mut bytes = Vec::new();
    if let Some(capacity) = last {
        let mut ring = RingRecorder::new(capacity);
        ring.record(events);
        ring.save(&mut bytes).unwrap();
    } else {
        Recorder::new(&mut bytes).record(events).unwrap();
    }
    if let Some(folder) = std::env::var_os("RECORDINGS") {
        std::fs::write(Path::new(&folder).join(format!("{name}.jsonl")), &bytes).unwrap();
    }
    str::from_utf8(&bytes).unwrap().lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What the generator does not write: a `node` parameter, empty composites, a loop of no runs, and a single pass.
const RARITIES: &str = "
message Ping
message Hit(force: int, by: entity?)
blackboard Board { extern a: bool  extern target: entity?  alarm: bool  word: name }
tree Twice(body: node) { sequence { body()  body() } }
@run_once
tree Main uses Board {
    @loop(20, until: never)
    selector {
        sequence {}
        parallel {}
        @when(a, abort: both) Twice() { wait(200ms) }
        simple_parallel { wait(300ms)  @loop(0) idle() }
    }
}";

#[test]
fn every_node_that_is_blocked_or_starts_is_the_end_of_a_way_down() {
    let scripts = seeds(60).map(|seed| script(seed, true).extracted).chain([RARITIES.into()]);
    for (seed, text) in (0..).zip(scripts) {
        let events = Game::new(&compile(&text, Engine::Interpreter), seed, 2).traced().play(|_| {}).crowd.take_events();
        record(&format!("ring-{seed}"), &events, Some(events.len() / 3));
        let lines = record(&format!("whole-{seed}"), &events, None);
        let parent = |node: &Json| &lines[0]["parts"][node.as_u64().unwrap() as usize]["parent"];
        let mut deepest = HashMap::new();
        for line in &lines[1..] {
            if let Some(way) = line["reached"].as_array() {
                assert!(way.windows(2).all(|pair| *parent(&pair[1]) == pair[0]), "seed {seed}: {line}\n{text}");
                deepest.insert(&line["agent"], way.last().unwrap());
            }
            if ["blocked", "bypass", "start", "skip"].iter().any(|&ty| line["type"] == ty) {
                // A takeover may have come between its trial and its start, and run cleanups.
                let end = deepest.remove(&line["agent"]).filter(|_| line["reached"].is_array());
                assert!(
                    end.map_or(line["type"] != "blocked", |end| *end == line["part"]),
                    "seed {seed}: {line}\n{text}"
                );
            }
        }
    }
}

#[test]
fn a_recording_goes_on_through_a_reload_a_restore_and_a_fault() {
    struct Clumsy;
    impl DynamicHost for Clumsy {
        fn task(&mut self, call: &Call, _: &Task) -> Status {
            assert!(call.name() != "Juggle", "dropped");
            if call.hook() == Hook::Abort { Status::Failure } else { Status::Running }
        }
    }
    let old = "blackboard B { extern hungry: bool  extern bored: bool }
extern task Eat()
extern task Work()
extern task Juggle()
tree Main uses B {
    selector {
        @when(hungry, abort: both)
        Eat()
        // More to come.
        Work()
    }
}";
    let new = old.replace("// More to come.", "@when(bored, abort: both) Juggle()");
    let mut crowd = compile(old, Engine::Interpreter).crowd("Main").unwrap();
    let agent = crowd.spawn(Entity(7), &[]).unwrap();
    crowd.trace(agent, true).unwrap();
    let tick = |crowd: &mut ramus::Crowd| crowd.tick(&mut Clumsy, Duration::from_millis(100));
    tick(&mut crowd);
    crowd.reload(&mut Clumsy, &compile(&new, Engine::Interpreter)).unwrap();
    tick(&mut crowd);
    let saved = crowd.snapshot();
    crowd.set_by_name(agent, "hungry", &Value::Bool(true)).unwrap();
    (0..2).for_each(|_| tick(&mut crowd));
    crowd.restore(&saved).unwrap();
    crowd.set_by_name(agent, "bored", &Value::Bool(true)).unwrap();
    catch_unwind(AssertUnwindSafe(|| tick(&mut crowd))).unwrap_err();

    let lines = record("game", &crowd.take_events(), None);
    let texts: Vec<_> = lines.iter().filter_map(|line| line["sources"][0]["text"].as_str()).collect();
    assert_eq!(texts, [old, &new]);
    assert_eq!(lines.iter().filter(|line| line["type"] == "begin").count(), 3);
    assert_eq!(lines.last().unwrap()["type"], "fault");
}

#[test]
fn a_script_that_has_not_changed_is_recorded_once() {
    let text = "tree Main { idle() }";
    let mut game = Game::new(&compile(text, Engine::Interpreter), 0, 1).traced();
    game.crowd.reload(&mut (), &compile(text, Engine::Interpreter)).unwrap();
    let lines = record("same", &game.crowd.take_events(), None);
    let sources: Vec<_> = lines.iter().filter_map(|line| line.get("sources")).map(|all| all[0].get("text")).collect();
    assert_eq!(sources, [Some(&text.into()), None]);
}
