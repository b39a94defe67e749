//! A game that has every hook and every type, through the release's bindings.

use std::fmt::{Arguments, Write};
use std::time::Duration;

use ramus::*;

use super::bindings::{self, Bag, Errand, Guard, Kinds, Main, Mood};
use super::{ENGINES, FOLDER, FRAME};

#[derive(Default)]
pub struct Game {
    heard: String,
    last: Option<TaskHandle>,
}

impl Game {
    fn hear(&mut self, cx: &Context, what: Arguments) {
        writeln!(self.heard, "{} {:?} {what}", cx.entity().0, cx.now()).unwrap();
    }

    fn play<T: Bindings<Self>>(&mut self, crowd: &mut Crowd<T>, frames: usize) {
        (0..frames).for_each(|_| crowd.tick(self, FRAME));
    }
}

impl bindings::Host for Game {
    fn job(&mut self, task: &Task, what: Name, seen: Out<i32>) -> Status {
        self.hear(task, format_args!("job {what} {}", seen.get()));
        self.last = Some(task.handle());
        seen.set(seen.get() + 1);
        Status::Running
    }

    fn job_tick(&mut self, task: &Task, what: Name, _: Out<i32>) -> Status {
        self.hear(task, format_args!("job_tick {what} {} {}", task.state(), task.aborting()));
        task.set_state(task.state() + 1);
        if task.state() < 2 { Status::Running } else { Status::Waiting }
    }

    fn job_abort(&mut self, task: &Task, what: Name, _: Out<i32>) -> Status {
        self.hear(task, format_args!("job_abort {what}"));
        Status::Failure
    }

    fn job_message(&mut self, task: &Task, message: Message, what: Name, _: Out<i32>) -> Option<Status> {
        self.hear(task, format_args!("job_message {what} {}", message == bindings::WAKE));
        (message == bindings::WAKE).then_some(Status::Success)
    }

    fn r#yield(&mut self, task: &Task, int: i32, mood: Option<Mood>, time: Duration) -> Status {
        self.hear(task, format_args!("yield {int} {mood:?} {time:?}"));
        Status::Success
    }

    fn sense_enter(&mut self, cx: &Context, range: f32, _: Out<i32>) {
        self.hear(cx, format_args!("sense_enter {range}"));
    }

    fn sense(&mut self, cx: &Context, dt: Duration, range: f32, seen: Out<i32>) {
        self.hear(cx, format_args!("sense {dt:?} {range} {}", seen.get()));
    }

    fn sense_exit(&mut self, cx: &Context, range: f32, _: Out<i32>) {
        self.hear(cx, format_args!("sense_exit {range}"));
    }

    fn 距离(&mut self, cx: &Context, to: Entity) -> f32 {
        cx.set(cx.agent(), Guard::生命, 0.5);
        to.0 as f32 / 2.0
    }

    fn class(&mut self, _: &Context, word: Name, spot: Option<Vec3>) -> Name {
        format!("{word}@{:?}", spot.map(|spot| spot.y)).into()
    }

    fn pack(
        &mut self, _: &Task, a: bool, b: i32, c: f32, d: Duration, e: Vec3, f: Name, g: Entity, h: Mood,
        flag: Out<Option<bool>>, count: Out<Option<i32>>, size: Out<Option<f32>>, time: Out<Option<Duration>>,
        place: Out<Option<Vec3>>, word: Out<Option<Name>>, who: Out<Option<Entity>>, temper: Out<Option<Mood>>,
    ) -> Status {
        flag.set(Some(a));
        count.set(Some(b));
        size.set(Some(c));
        time.set(Some(d));
        place.set(Some(e));
        word.set(Some(f));
        who.set(Some(g));
        temper.set(Some(h));
        Status::Success
    }

    fn middle(
        &mut self, cx: &Context, a: Option<bool>, b: Option<i32>, c: Option<f32>, d: Option<Duration>,
        e: Option<Vec3>, f: Option<Name>, g: Option<Entity>, h: Option<Mood>,
    ) -> Option<Vec3> {
        self.hear(cx, format_args!("middle {:?}", (a, b, c, d, e, f, g, h)));
        e
    }

    fn log(&mut self, cx: &Context, line: &str) {
        self.hear(cx, format_args!("log {line}"));
    }
}

fn story(program: &Program) -> Result<String, Error> {
    let (mut crowd, mut game) = (Main::crowd(program)?.with_seed(7), Game::default());
    let agent = crowd.spawn_with(Entity(1), Main { pace: 5 * FRAME });
    game.play(&mut crowd, 3);
    crowd.send(agent, bindings::LOOP)?;
    crowd.send(agent, bindings::WAKE)?;
    game.play(&mut crowd, 3);
    crowd.finish(game.last.unwrap(), Outcome::Success)?;
    game.play(&mut crowd, 2);
    crowd.set(agent, bindings::Base::TARGET, Some(Entity(9)))?;
    crowd.set(agent, Guard::MOOD, Mood::安静)?;
    crowd.set(agent, Guard::STRUCT, "无名".into())?;
    crowd.set(agent, Guard::SPOT, Some(Vec3 { x: 1.0, y: 2.0, z: 3.0 }))?;
    game.play(&mut crowd, 4);
    assert_eq!(crowd.get(agent, Guard::生命), Ok(0.5));
    assert_eq!(crowd.reload(&mut game, program), Ok(Carried::default()));
    crowd.set_shared(Guard::ALARM, true)?;
    let mut split = crowd.split(FRAME, 2);
    split.batches().for_each(|batch| batch.tick(&mut game));
    split.finish(&mut game);
    crowd.remove(&mut game, agent)?;

    let mut crowd = Errand::crowd(program)?;
    let agent = crowd.spawn_with(Entity(2), Errand { goal: "well".into(), count: 4 });
    game.play(&mut crowd, 1);
    crowd.stop(agent)?;
    game.play(&mut crowd, 1);
    assert_eq!(crowd.result(agent), Ok(Some(Outcome::Failure)));

    let (mut crowd, e) = (Kinds::crowd(program)?, Vec3 { x: 1.0, y: -2.0, z: 0.5 });
    let kinds = Kinds { a: true, b: -7, c: 2.5, d: FRAME, e, f: "word".into(), g: Entity(u64::MAX), h: Mood::Type };
    let agent = crowd.spawn_with(Entity(3), kinds);
    game.play(&mut crowd, 5);
    assert_eq!(crowd.get(agent, Bag::WHO), Ok(Some(Entity(u64::MAX))));
    Ok(game.heard)
}

#[test]
fn the_game_hears_what_it_heard() {
    for engine in ENGINES {
        let program = Compiler::new().engine(engine).compile_file(format!("{FOLDER}/script.bt")).unwrap();
        assert_eq!(story(&program).unwrap(), std::fs::read_to_string(format!("{FOLDER}/game.rs.log")).unwrap());
    }
}

/// These are hidden from the documentation, but a game could call them.
#[test]
fn keys_are_reached_by_their_numbers() {
    let mut crowd = Main::crowd(&compile_file(format!("{FOLDER}/script.bt")).unwrap()).unwrap();
    let agent = crowd.spawn(Entity(1));
    assert_eq!(AgentId::new(agent.slot() as u32, agent.generation()), agent);
    crowd.set_bits(agent, 6, [41, 0, 0, 0]).unwrap();
    assert_eq!(crowd.get_at(agent, 6), Ok(Value::Int(41)));
    assert_eq!(crowd.get(agent, Key::<i32, Guard>::new(6)), Ok(41));
    crowd.set(agent, Guard::TARGET, Some(Entity(9))).unwrap();
    let bits = crowd.get_bits(agent, 0).unwrap();
    assert_eq!(bits, Some(Entity(9)).to_bits(crowd.lexicon()));
    assert_eq!(Option::<Entity>::from_bits(bits, crowd.lexicon()), Some(Entity(9)));
    assert_eq!(Message::new(0), bindings::WAKE);
}
