//! Each example's snapshot is of one agent, as entity 1, after `play`.

use ramus::*;

use super::{ENGINES, FOLDER, FRAME};

const TREES: [(&str, &str); 6] = [
    ("boss", "Fight"),
    ("minion", "Approach"),
    ("patrol", "Patrol"),
    ("ranged_minion", "RangedMinion"),
    ("stealth_guard", "StealthGuard"),
    ("worker", "Work"),
];

struct Game;

impl DynamicHost for Game {
    fn task(&mut self, _: &Call, task: &Task) -> Status {
        task.set_state(task.state() + 1);
        if task.state() < 7 { Status::Running } else { Status::Success }
    }
}

fn play(crowd: &mut Crowd, agent: AgentId) -> Vec<String> {
    let frame = |_| {
        crowd.tick(&mut Game, FRAME);
        let path: Vec<_> = crowd.active_path(agent).unwrap().iter().map(|node| node.index()).collect();
        format!("{path:?} {:?}", crowd.keys(agent).unwrap())
    };
    (0..45).map(frame).collect()
}

#[test]
fn a_saved_example_is_the_same_tree_and_goes_on() {
    for (script, tree) in TREES {
        for engine in ENGINES {
            let program = Compiler::new().engine(engine).compile_file(format!("{FOLDER}/examples/{script}.bt")).unwrap();
            let [mut played, mut restored] = [(); 2].map(|()| program.crowd(tree).unwrap());
            let agent = played.spawn(Entity(1), &[]).unwrap();
            play(&mut played, agent);
            let saved = std::fs::read(format!("{FOLDER}/examples/{script}.postcard")).unwrap();
            assert_eq!(restored.restore(&postcard::from_bytes(&saved).unwrap()), Ok(Carried::default()), "{script}");
            assert_eq!(play(&mut restored, agent), play(&mut played, agent), "{script}");
        }
    }
}
