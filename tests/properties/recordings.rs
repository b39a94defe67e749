//! A recording tells where its agents stood, however much of its start a ring has dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use ramus::{Engine, EventKind, Recorder, RingRecorder};
use serde_json::Value as Json;

use crate::game::{Game, TICKS, compile};
use crate::generate::script;
use crate::seeds;

#[derive(Debug, Default, PartialEq)]
struct Standing {
    keys: Vec<Option<String>>,
    /// Execution indices.
    active: BTreeSet<String>,
}

/// Where each agent stands at the end, by the manual's description of the format. All must run the same tree.
fn replay(recording: &[u8]) -> BTreeMap<u64, Standing> {
    let (mut trees, mut tree, mut agents) = (Vec::new(), Json::Null, BTreeMap::<u64, Standing>::new());
    let number = |value: &Json| value.as_u64().map(|number| number as usize);
    let text = |value: &Json| value.as_str().map(str::to_owned);
    for line in str::from_utf8(recording).unwrap().lines().skip(1) {
        let line: Json = serde_json::from_str(line).unwrap();
        if line["type"] == "tree" {
            trees.push(line);
            continue;
        }
        if let Some(begun) = number(&line["tree"]) {
            tree = trees[begun].clone();
        }
        let agent = agents.entry(line["agent"].as_u64().unwrap()).or_default();
        if let Some(keys) = line["keys"].as_array() {
            agent.keys = keys.iter().map(text).collect();
        }
        if line["type"] == "write" {
            agent.keys[number(&line["writes"][0]["key"]).unwrap()] = text(&line["writes"][0]["value"]);
        }
        if let Some(deepest) = line["active"].as_array() {
            let path = |node| std::iter::successors(number(node), |&node| number(&tree["parts"][node]["parent"]));
            agent.active =
                deepest.iter().flat_map(path).filter_map(|node| text(&tree["parts"][node]["index"])).collect();
        }
    }
    agents
}

fn saved(ring: &RingRecorder) -> Vec<u8> {
    let mut bytes = Vec::new();
    ring.save(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_ring_tells_the_keys_and_the_active_path_after_every_tick() {
    for seed in seeds(30) {
        let text = script(seed, true).extracted;
        let mut game = Game::new(&compile(&text, Engine::Interpreter), seed, 1);
        let (agent, mut ring) = (game.agents[0], RingRecorder::new([0, 1, 7][seed as usize % 3]));
        (0..seed % 4).for_each(|_| game.tick());
        game = game.traced();
        let mut aborting = BTreeSet::new();
        for tick in 0..TICKS {
            game.tick();
            let events = game.crowd.take_events();
            ring.record(&events);
            for event in &events {
                let index = event.node().map(|node| node.index().to_owned()).unwrap_or_default();
                match event.kind() {
                    EventKind::Abort => _ = aborting.insert(index),
                    EventKind::Start | EventKind::Enter => _ = aborting.remove(&index),
                    _ => {}
                }
            }
            let mut recorded = replay(&saved(&ring)).remove(&0).unwrap();
            let keys = game.crowd.keys(agent).unwrap().into_iter().map(|(_, value)| Some(value.spelt())).collect();
            let path = game.crowd.active_path(agent).unwrap();
            let active = path.iter().map(|node| node.index().to_owned()).collect();
            // A recording takes a task off the path as its abort begins.
            let mut real = Standing { keys, active };
            [&mut real, &mut recorded].into_iter().for_each(|one| one.active.retain(|node| !aborting.contains(node)));
            assert_eq!(recorded, real, "seed {seed}, tick {tick}\n{text}");
        }
    }
}

#[test]
fn a_ring_that_drops_nothing_equals_the_stream() {
    let mut game = Game::new(&compile(&script(1, true).extracted, Engine::Interpreter), 1, 3).traced().play(|_| {});
    let (events, mut stream) = (game.crowd.take_events(), Recorder::new(Vec::new()));
    events.chunks(5).try_for_each(|events| stream.record(events)).unwrap();
    let [whole, last] = [events.len(), 0].map(|capacity| {
        let mut ring = RingRecorder::new(capacity);
        ring.record(&events);
        saved(&ring)
    });
    assert!(whole == stream.into_inner() && replay(&whole).len() == 3);
    assert!(replay(&last).is_empty(), "a removed agent leaves the ring with its events");
}

#[test]
fn an_agent_keeps_its_number_through_a_reload_wherever_the_ring_begins() {
    let [old, new] = [
        "blackboard B { kept: int } tree Main uses B { sequence { do { kept = 5 }  idle() } }",
        "blackboard B { added: bool  kept: int } tree Main uses B { selector { sequence { wait(1s) } } }",
    ];
    let mut game = Game::new(&compile(old, Engine::Interpreter), 0, 1).traced();
    (0..2).for_each(|_| game.crowd.tick(&mut (), Default::default()));
    game.crowd.reload(&mut (), &compile(new, Engine::Interpreter)).unwrap();
    game.crowd.tick(&mut (), Default::default());
    let events = game.crowd.take_events();
    for capacity in 0..=events.len() {
        let mut ring = RingRecorder::new(capacity);
        ring.record(&events);
        let keys = vec![Some("false".into()), Some("5".into())];
        let expected = Standing { keys, active: ["0", "1", "2"].map(String::from).into() };
        assert_eq!(replay(&saved(&ring)), [(0, expected)].into(), "{capacity}");
    }
}

#[test]
fn a_recorder_that_missed_the_beginning_knows_what_it_does_not_know() {
    let script = "blackboard B { a: bool  b: int } tree Main uses B { sequence { do { b = 2 }  idle() } }";
    let mut game = Game::new(&compile(script, Engine::Interpreter), 0, 1).traced();
    game.crowd.take_events();
    (0..2).for_each(|_| game.crowd.tick(&mut (), Default::default()));
    let mut recorder = Recorder::new(Vec::new());
    recorder.record(&game.crowd.take_events()).unwrap();
    let expected = Standing { keys: vec![None, Some("2".into())], active: ["0".into(), "2".into()].into() };
    assert_eq!(replay(&recorder.into_inner())[&0], expected);
}

#[test]
fn nothing_is_written_after_half_a_line() {
    /// Takes ten bytes, fails once, and then works again.
    struct Flaky(Vec<u8>, u32);
    impl io::Write for Flaky {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.1 += 1;
            if self.1 == 2 {
                Err(io::ErrorKind::StorageFull.into())
            } else {
                self.0.write(&bytes[..bytes.len().min(10)])
            }
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut recorder = Recorder::new(Flaky(Vec::new(), 0));
    assert_eq!(recorder.record(&[]).unwrap_err().kind(), io::ErrorKind::StorageFull);
    assert!(recorder.record(&[]).is_err());
    assert_eq!(recorder.into_inner().0.len(), 10);
}
