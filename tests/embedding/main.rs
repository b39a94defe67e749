//! The interface that games use, through checked-in bindings. `BLESS=1` writes those anew.

mod data;
mod endings;
mod faults;
mod messages;
mod population;
mod reload;
mod saves;
mod tasks;

#[rustfmt::skip]
mod bindings;
#[rustfmt::skip]
mod patrol;
#[rustfmt::skip]
mod post;
#[rustfmt::skip]
mod squad;

use std::time::Duration;

use ramus::*;

use bindings::{Main, Mood};

const SCRIPT: &str = include_str!("script.bt");
const FRAME: Duration = Duration::from_millis(100);

/// Writes down what it is asked, and answers as it is told to.
pub struct Game {
    heard: Vec<String>,
    handles: Vec<TaskHandle>,
    start: fn(&Task) -> Status,
    tick: fn(&Task) -> Status,
    abort: fn(&Task) -> Status,
}

impl Game {
    fn new() -> Self {
        let (heard, handles) = Default::default();
        Self { heard, handles, start: |_| Status::Waiting, tick: |_| Status::Running, abort: |_| Status::Failure }
    }

    fn hear(&mut self, cx: &Context, what: String) {
        self.heard.push(format!("{} {what}", cx.entity().0));
    }

    fn play<T: Bindings<Self>>(&mut self, crowd: &mut Crowd<T>, frames: usize) -> Vec<String> {
        (0..frames).for_each(|_| crowd.tick(self, FRAME));
        std::mem::take(&mut self.heard)
    }
}

impl bindings::Host for Game {
    fn job(&mut self, task: &Task, what: Name, seen: Out<i32>) -> Status {
        self.hear(task, format!("start {what}"));
        self.handles.push(task.handle());
        seen.set(seen.get() + 1);
        (self.start)(task)
    }

    fn job_tick(&mut self, task: &Task, what: Name, _: Out<i32>) -> Status {
        self.hear(task, format!("tick {what} {}", task.state()));
        task.set_state(task.state() + 1);
        (self.tick)(task)
    }

    fn job_abort(&mut self, task: &Task, what: Name, _: Out<i32>) -> Status {
        self.hear(task, format!("abort {what}"));
        (self.abort)(task)
    }

    fn job_message(&mut self, task: &Task, message: Message, what: Name, _: Out<i32>) -> Option<Status> {
        self.hear(task, format!("message {what}"));
        (message == bindings::WAKE).then_some(Status::Success)
    }

    fn r#yield(&mut self, task: &Task, int: i32, mood: Option<Mood>, time: Duration) -> Status {
        self.hear(task, format!("yield {int} {mood:?} {time:?}"));
        Status::Success
    }

    fn sense(&mut self, _: &Context, _: Duration, _: f32, _: Out<i32>) {}

    fn sense_exit(&mut self, cx: &Context, _: f32, _: Out<i32>) {
        self.hear(cx, "exit".into());
    }

    fn 距离(&mut self, _: &Context, to: Entity) -> f32 {
        to.0 as f32 / 2.0
    }

    fn class(&mut self, _: &Context, word: Name, spot: Option<Vec3>) -> Name {
        format!("{word}@{:?}", spot.map(|spot| spot.y)).into()
    }

    fn log(&mut self, cx: &Context, line: &str) {
        self.hear(cx, line.into());
    }
}

/// The script, with some of its text replaced.
fn program(edits: &[(&str, &str)]) -> Program {
    let edit = |script: String, (old, new): &(&str, &str)| {
        assert!(script.contains(old), "{old}");
        script.replace(old, new)
    };
    compile_str(&edits.iter().fold(SCRIPT.to_owned(), edit)).unwrap()
}

/// Agents that have had their first frame, and rest.
fn resting<const N: usize>() -> (Crowd<Main>, Game, [AgentId; N]) {
    let (mut crowd, mut game) = (Main::crowd(&program(&[])).unwrap(), Game::new());
    let agents = std::array::from_fn(|number| crowd.spawn(Entity(number as u64)));
    assert_eq!(game.play(&mut crowd, 1).len(), N);
    (crowd, game, agents)
}

fn kind<T>(result: Result<T, Error>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn the_bindings_are_current() {
    for (script, bindings) in
        [("script.bt", "bindings.rs"), ("squad.bt", "squad.rs"), ("post.bt", "post.rs"), ("patrol.bt", "patrol.rs")]
    {
        let folder = std::path::Path::new("tests/embedding");
        let text = std::fs::read_to_string(folder.join(script)).unwrap();
        let analysis = ramus_compiler::Analysis::new(&[(script, text)][..], script.as_ref()).unwrap();
        let generated = ramus_compiler::bindings::rust(&analysis);
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(folder.join(bindings), &generated).unwrap();
        }
        let stored = std::fs::read_to_string(folder.join(bindings)).unwrap();
        assert!(generated == stored, "run the tests with BLESS=1, and read what changes");
    }
}
