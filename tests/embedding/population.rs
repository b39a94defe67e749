//! Crowds of several trees, with their squads and their mail.

use ramus::*;

use crate::patrol::{self, Call, Gunner, Gunning, Poke, Prowling, Scout, Scouting, Script, Spotted};
use crate::{FRAME, kind};

const SCRIPT: &str = include_str!("patrol.bt");

type Hook = Box<dyn Fn(&Task)>;

#[derive(Default)]
struct Game {
    heard: Vec<String>,
    handles: Vec<TaskHandle>,
    on_fight: Option<Hook>,
}

impl patrol::Host for Game {
    fn fight(&mut self, task: &Task) -> Status {
        self.log(task, "fights");
        self.handles.push(task.handle());
        self.on_fight.iter().for_each(|act| act(task));
        Status::Waiting
    }

    fn rest(&mut self, _: &Task) -> Status {
        Status::Waiting
    }

    fn log(&mut self, cx: &Context, line: &str) {
        self.heard.push(format!("{} {line}", cx.entity().0));
    }
}

struct Level {
    all: Population<Script>,
    game: Game,
    /// Entities 0 to 3: a gunner and a scout in each of two squads. Scouts tick first.
    agents: [AgentId; 4],
    squads: [SquadId; 2],
}

fn empty(script: &str) -> Population<Script> {
    let (program, mut all) = (compile_str(script).unwrap(), Population::new());
    all.add(Scouting::crowd(&program).unwrap()).unwrap();
    all.add(Gunning::crowd(&program).unwrap()).unwrap();
    all.add(Prowling::crowd(&program).unwrap()).unwrap();
    all
}

impl Level {
    fn new() -> Self {
        let mut all = empty(SCRIPT);
        let agents = [0, 1, 2, 3].map(|number| match number % 2 {
            0 => all.spawn_with(Entity(number), Gunning {}).unwrap(),
            _ => all.spawn_with(Entity(number), Scouting {}).unwrap(),
        });
        let squads = [all.add_squad(), all.add_squad()];
        [1, 0, 3, 2].into_iter().for_each(|number| all.join(agents[number], squads[number / 2]).unwrap());
        let mut level = Self { all, game: Game::default(), agents, squads };
        level.play(1);
        level
    }

    fn play(&mut self, frames: usize) -> Vec<String> {
        (0..frames).for_each(|_| self.all.tick(&mut self.game, FRAME));
        std::mem::take(&mut self.game.heard)
    }

    fn turns(&self) -> [i32; 2] {
        self.squads.map(|squad| self.all.get_shared(squad, Scout::TURNS).unwrap())
    }

    /// The scout of the first squad has its only token.
    fn alarmed() -> Self {
        let mut level = Self::new();
        level.all.set_shared(level.squads[0], Scout::ALARM, true).unwrap();
        assert_eq!(level.play(2), ["1 fights"]);
        assert_eq!(level.turns(), [0, 1]);
        level
    }
}

#[test]
fn a_squad_has_one_set_of_keys_whose_defaults_come_from_the_first_to_join() {
    let Level { mut all, agents: [gunner, scout, other, _], squads, .. } = Level::new();
    assert_eq!((all.get(gunner, Gunner::TURNS), all.get(gunner, Gunner::AMMO)), (Ok(1), Ok(9)));
    all.set(scout, Scout::PASSWORD, "swordfish".into()).unwrap();
    assert_eq!(all.get(gunner, Gunner::PASSWORD), Ok("swordfish".into()));
    assert_eq!(all.get_by_name(other, "password"), Ok(Value::Name("".into())));
    assert_eq!(kind(all.get(gunner, Scout::SIGHTINGS)), Some(ErrorKind::UnknownName));
    assert_eq!(kind(all.get_shared(squads[0], Scout::POST)), Some(ErrorKind::WrongType));
    assert_eq!(all.members(squads[0]).unwrap().collect::<Vec<_>>(), [scout, gunner]);

    let new = all.add_squad();
    all.set_shared_by_name(new, "turns", &Value::Int(7)).unwrap();
    all.join(gunner, new).unwrap();
    assert_eq!((all.get(gunner, Gunner::TURNS), all.get(gunner, Gunner::PASSWORD)), (Ok(7), Ok("gunner".into())));
    all.remove_squad(new).unwrap();
    assert_eq!((all.squad_of(gunner), all.get(gunner, Gunner::TURNS)), (Ok(None), Ok(5)));
    let again = all.add_squad();
    assert_eq!(kind(all.join(gunner, new)), Some(ErrorKind::StaleSquad));
    assert_eq!(all.get_shared(again, Scout::TURNS), Ok(1));
}

#[test]
fn trees_that_disagree_about_a_key_cannot_be_in_one_squad() {
    let Level { mut all, squads, .. } = Level::new();
    let wolf = all.spawn_with(Entity(9), Prowling {}).unwrap();
    assert_eq!(
        all.join(wolf, squads[0]).unwrap_err().to_string(),
        "`Scouting` and `Prowling` cannot share `alarm`: it is `bool` in one and `float` in the other"
    );
    let pack = all.add_squad();
    assert_eq!(all.join(wolf, pack), Ok(()));
}

#[test]
fn a_later_tree_sees_a_write_in_the_same_tick_and_mail_in_the_next() {
    let mut level = Level::new();
    level.all.send_typed(level.agents[3], Call { word: "fire".into() }).unwrap();
    assert_eq!(level.play(1), ["2 fights"]);
    assert_eq!(level.play(1), ["2 hears entity(3)"]);
    assert_eq!(level.turns(), [1, 0]);
}

#[test]
fn mail_finds_an_entity_in_any_tree_or_else_goes_to_the_game() {
    let mut level = Level::new();
    for whom in [2, 3, 1, 77].map(Entity) {
        level.all.send_typed(level.agents[1], Poke { whom }).unwrap();
    }
    assert_eq!(level.play(1), [""; 0]);
    let [mail] = level.all.mail().collect::<Vec<_>>()[..] else { panic!("one is for the game") };
    assert_eq!((mail.get(), mail.is(patrol::ACK)), (Some(Spotted { at: Entity(1) }), false));
    assert_eq!(format!("{mail:?}"), "Spotted(at: entity(1)) from Entity(1) to Entity(77)");
    // The gunner's answer is to one who is gone.
    level.all.forget(level.agents[1]).unwrap();
    assert_eq!(level.play(1), ["3 hears entity(1)", "2 hears entity(1)"]);
    assert_eq!(level.all.mail().map(|mail| mail.is(patrol::ACK)).collect::<Vec<_>>(), [true]);
    level.play(1);
    assert_eq!(level.all.mail().count(), 0);
}

#[test]
fn a_lone_crowd_is_a_squad_too() {
    let (mut crowd, mut game) = (Scouting::crowd(&compile_str(SCRIPT).unwrap()).unwrap(), Game::default());
    let agents = [0, 1, 2].map(|number| crowd.spawn(Entity(number)));
    crowd.send_typed(agents[1], Call { word: "go".into() }).unwrap();
    crowd.send_typed(agents[2], Poke { whom: Entity(1) }).unwrap();
    (0..2).for_each(|_| crowd.tick(&mut game, FRAME));
    assert_eq!(game.heard, ["0 hears entity(1)", "1 hears entity(2)", "2 hears entity(1)"]);
}

#[test]
fn a_message_whose_parameters_differ_between_scripts_is_lost() {
    let sender = compile_str("message Hi(n: int) tree A { sequence { do { send(Hi(1), to: squad) } idle() } }");
    let receiver = compile_str("message Hi(n: float) tree B { wait_for(Hi) }");
    let mut all = Population::new();
    let squad = all.add_squad();
    for (number, (program, tree)) in (0..).zip([(sender, "A"), (receiver, "B")]) {
        all.add(program.unwrap().crowd(tree).unwrap()).unwrap();
        let agent = all.spawn(tree, Entity(number), &[]).unwrap();
        all.join(agent, squad).and_then(|()| all.trace(agent, true)).unwrap();
    }
    all.tick(&mut (), FRAME);
    let lost = all.take_events().into_iter().find(|event| event.kind() == EventKind::Lost).unwrap();
    assert_eq!((&*lost.reason(), all.lost_messages()), ("the script of entity(1) gives it other parameters", 1));
}

#[test]
fn a_hook_reaches_the_agents_of_other_crowds() {
    let mut level = Level::new();
    let [.., gunner, scout] = level.agents;
    level.game.on_fight = Some(Box::new(move |task| {
        task.set(gunner, Gunner::AMMO, 2);
        task.send_typed(gunner, Spotted { at: Entity(8) });
        task.remove(scout);
    }));
    level.all.set_shared(level.squads[0], Gunner::ALARM, true).unwrap();
    assert_eq!(level.play(2), ["1 fights", "2 hears entity(8)", "2 mourns"]);
    assert_eq!(level.all.get(gunner, Gunner::AMMO), Ok(2));
    assert_eq!(kind(level.all.crowd(scout)), Some(ErrorKind::StaleAgent));
    assert_eq!(level.all.finish(level.game.handles[0], Outcome::Success), Ok(()));
}

#[test]
fn a_token_moves_with_its_agent() {
    let mut level = Level::alarmed();
    level.all.join(level.agents[1], level.squads[1]).unwrap();
    assert_eq!(level.turns(), [1, 0]);
    // There is no alarm in its new squad, and its old comrade finds the token free.
    assert_eq!(level.play(1), ["0 fights"]);
    assert_eq!(level.turns(), [0, 1]);
}

#[test]
fn a_trace_has_every_write_to_the_squad_and_names_the_writer() {
    let mut level = Level::new();
    let second = level.all.spawn_with(Entity(4), Scouting {}).unwrap();
    level.all.join(second, level.squads[0]).unwrap();
    level.all.trace(level.agents[0], true).unwrap();
    for (scout, word) in [(level.agents[1], "one"), (level.agents[3], "elsewhere"), (second, "two")] {
        level.all.send_typed(scout, Call { word: word.into() }).unwrap();
    }
    level.play(1);
    level.all.set_shared(level.squads[0], Gunner::AMMO, 3).unwrap();
    let writes = level.all.take_events().into_iter().filter(|event| event.kind() == EventKind::Write);
    assert_eq!(
        writes.map(|event| event.to_string().split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>(),
        [
            "0.20s write password = \"one\" by Radio [1] of entity(1)",
            "0.20s write password = \"two\" by Radio [1] of entity(4)",
            "0.20s write ammo = 3 by the game"
        ]
    );
}

#[test]
fn a_reload_changes_all_crowds_or_none() {
    let mut level = Level::alarmed();
    let mut reload = |old: &str, new: &str| {
        assert!(SCRIPT.contains(old), "{old}");
        level.all.reload(&mut level.game, &compile_str(&SCRIPT.replace(old, new)).unwrap())
    };
    assert_eq!(kind(reload("tree Prowling", "tree Howling")), Some(ErrorKind::UnknownName));
    let carried = reload("sightings += 1", "sightings += 2").unwrap();
    assert_eq!(carried.iter().map(Carried::restarted).collect::<Vec<_>>(), [true, false, false]);
    assert_eq!(level.turns(), [1, 1]);
    assert_eq!(level.play(1), ["1 fights", "0 mourns", "2 mourns"]);
}

#[test]
fn a_tree_that_gains_a_shared_key_finds_its_squads_value() {
    let mut level = Level::new();
    level.all.set(level.agents[0], Gunner::AMMO, 4).unwrap();
    let script = SCRIPT.replace("shared sightings: int", "shared sightings: int  shared ammo: int");
    level.all.reload(&mut level.game, &compile_str(&script).unwrap()).unwrap();
    assert_eq!([1, 3].map(|scout| level.all.get_by_name(level.agents[scout], "ammo").unwrap()), [4, 9].map(Value::Int));

    let clashing = compile_str(&script.replace("shared ammo: int\n", "shared ammo: bool\n")).unwrap();
    assert_eq!(kind(level.all.reload(&mut level.game, &clashing)), Some(ErrorKind::Mismatch));
}

#[test]
fn a_crowd_that_is_added_later_finds_what_was_set_for_a_squad() {
    let (program, mut all) = (compile_str(SCRIPT).unwrap(), Population::new());
    all.add(Scouting::crowd(&program).unwrap()).unwrap();
    let squad = all.add_squad();
    all.set_shared(squad, Scout::ALARM, true).unwrap();
    all.add(Gunning::crowd(&program).unwrap()).unwrap();
    let gunner = all.spawn_with(Entity(0), Gunning {}).unwrap();
    all.join(gunner, squad).unwrap();
    assert_eq!((all.get(gunner, Gunner::ALARM), all.get(gunner, Gunner::TURNS)), (Ok(true), Ok(5)));
}

/// A sample of the format, which must open for good.
#[test]
fn a_saved_population_goes_on() {
    let mut level = Level::alarmed();
    level.all.send_typed(level.agents[3], Call { word: "wait".into() }).unwrap();
    level.play(1);
    let stored = serde_json::from_str(include_str!("../formats/snapshot-v2-population.json")).unwrap();
    for snapshot in [level.all.snapshot(), stored] {
        level.all = empty(include_str!("../formats/snapshot-v2-population.bt"));
        assert_eq!(level.all.restore(&snapshot), Ok(vec![Carried::default(); 3]));
        level.all.remove(&mut level.game, level.agents[1]).unwrap();
        assert_eq!(level.play(1), ["0 mourns", "0 fights", "2 hears entity(3)"]);
        assert_eq!(level.all.get(level.agents[2], Gunner::PASSWORD), Ok("wait".into()));
        assert_eq!(
            Population::<Script>::new().restore(&snapshot).unwrap_err().to_string(),
            "the snapshot has a crowd of `Scouting`; add one before restoring"
        );
    }
}
