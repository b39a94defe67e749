//! Messages with arguments, between a game and its scripts.

use ramus::*;

use crate::post::{self, Arm, Flood, Note, Payload, Sentry, Struck};
use crate::{FRAME, kind};

/// Writes down what it is asked. Its tasks wait, and so do their aborts.
#[derive(Default)]
pub struct Game {
    pub heard: Vec<String>,
    pub handles: Vec<TaskHandle>,
    got: Vec<Payload>,
    /// Asked by `Listen` when it gets a message with arguments.
    pub react: Option<fn(&Task, &Payload)>,
}

impl Game {
    pub fn play<T: Bindings<Self>>(&mut self, crowd: &mut Crowd<T>, frames: usize) -> Vec<String> {
        (0..frames).for_each(|_| crowd.tick(self, FRAME));
        std::mem::take(&mut self.heard)
    }

    fn hear(&mut self, task: &Task, what: &str, status: Status) -> Status {
        self.heard.push(format!("{} {what}", task.entity().0));
        self.handles.push(task.handle());
        status
    }
}

impl post::Host for Game {
    fn listen(&mut self, task: &Task) -> Status {
        self.hear(task, "listens", Status::Waiting)
    }

    fn listen_abort(&mut self, task: &Task) -> Status {
        self.hear(task, "stops listening", Status::Failure)
    }

    fn listen_message(&mut self, task: &Task, message: Message) -> Option<Status> {
        assert_eq!(message, post::WAKE);
        Some(self.hear(task, "wakes", Status::Waiting))
    }

    fn listen_message_with(&mut self, task: &Task, message: Payload) -> Option<Status> {
        self.react.inspect(|react| react(task, &message));
        self.got.push(message);
        None
    }

    fn holster(&mut self, task: &Task) -> Status {
        self.hear(task, "holsters", Status::Waiting)
    }

    fn holster_abort(&mut self, task: &Task) -> Status {
        self.hear(task, "stops holstering", Status::Waiting)
    }

    fn log(&mut self, _: &Context, line: &str) {
        self.heard.push(line.into());
    }
}

/// The script, with a piece of its text replaced.
pub fn program(old: &str, new: &str) -> Program {
    let script = include_str!("post.bt");
    assert!(script.contains(old), "{old}");
    compile_str(&script.replace(old, new)).unwrap()
}

/// An agent that has had its first frame, and listens.
pub fn listening() -> (Crowd<Sentry>, Game, AgentId) {
    let (mut crowd, mut game) = (Sentry::crowd(&program("", "")).unwrap(), Game::default());
    let agent = crowd.spawn_with(Entity(0), Sentry { pace: 2 });
    assert_eq!(game.play(&mut crowd, 1), ["0 listens"]);
    (crowd, game, agent)
}

fn blow(damage: i32) -> Struck {
    Struck { by: Entity(9), damage, arm: Some(Arm::Blade), marks: [Name::from("left")].into() }
}

fn flood(count: i32) -> Flood {
    Flood { notes: List::try_from_iter(0..count).unwrap() }
}

#[test]
fn typed_messages_cross_both_ways() {
    let (mut crowd, mut game, agent) = listening();
    crowd.send_typed(agent, blow(5)).unwrap();
    crowd.send(agent, post::WAKE).unwrap();
    crowd.send_with(agent, "Struck", &[("by", Value::Entity(Entity(8)))]).unwrap();
    assert_eq!(game.play(&mut crowd, 1), ["0 wakes"]);
    let plain = Struck { by: Entity(8), damage: 1, arm: None, marks: [].into() };
    assert_eq!(game.got, [Payload::Struck(blow(5)), Payload::Struck(plain)]);

    game.react = Some(|task, message| {
        if let Payload::Note(note) = message {
            task.send_typed(task.agent(), blow(note.number));
        }
    });
    crowd.send_typed(agent, Note { number: 30 }).unwrap();
    assert_eq!(game.play(&mut crowd, 2)[..2], ["0 stops listening", "staggers entity(9)"]);
}

#[test]
fn a_dynamic_host_reads_the_arguments() {
    struct Tool(Vec<String>);

    impl DynamicHost for Tool {
        fn task(&mut self, call: &Call, _: &Task) -> Status {
            assert_eq!(call.message_args().count(), 0);
            Status::Success
        }

        fn message(&mut self, call: &Call, _: &Task, message: &str) -> Option<Status> {
            self.0.extend(call.message_args().map(|(name, value)| format!("{message} {name} {value}")));
            Some(Status::Running)
        }
    }

    let (mut crowd, mut tool) = (program("", "").crowd("Sentry").unwrap(), Tool(Vec::new()));
    let agent = crowd.spawn(Entity(0), &[]).unwrap();
    crowd.tick(&mut (), FRAME);
    crowd.send_by_name(agent, "Wake").unwrap();
    crowd.send_with(agent, "Struck", &[("damage", Value::Int(4)), ("by", Value::Entity(Entity(8)))]).unwrap();
    crowd.tick(&mut tool, FRAME);
    assert_eq!(tool.0, ["Struck by entity(8)", "Struck damage 4", "Struck arm none", "Struck marks []"]);
}

#[test]
fn a_message_cannot_be_sent_with_arguments_that_do_not_fit() {
    let (mut crowd, mut game, agent) = listening();
    assert_eq!(kind(crowd.send_by_name(agent, "Note")), Some(ErrorKind::WrongType));
    assert_eq!(kind(crowd.send_with(agent, "Note", &[("number", Value::Bool(true))])), Some(ErrorKind::WrongType));
    assert_eq!(kind(crowd.send_with(agent, "Wake", &[("number", Value::Int(1))])), Some(ErrorKind::WrongType));
    assert_eq!(kind(crowd.send(agent, crate::bindings::WAKE)), Some(ErrorKind::UnknownName));
    assert!(game.play(&mut crowd, 1).is_empty() && game.got.is_empty());

    let (mut other, _, [agent]) = crate::resting();
    assert_eq!(kind(other.send_typed(agent, blow(1))), Some(ErrorKind::UnknownName));
}

#[test]
fn bindings_with_other_parameters_are_refused() {
    for (old, new, said) in [
        (
            "message Wake",
            "message Wake(now: bool = true)",
            "`message Wake(now: bool)`, but the game expects `message Wake`",
        ),
        ("Hit(wound: Wound)", "Hit", "`message Hit`, but the game expects `message Hit(wound: Wound)`"),
        ("list<name, 2>", "list<name, 3>", "marks: list<name, 3>)`, but the game expects"),
        ("Fist, Blade", "Blade, Fist", "the script has `enum Arm { Blade, Fist }`"),
        ("depth: float", "depth: int", "the script has `struct Wound { depth: int }`"),
    ] {
        let error = Sentry::crowd(&program(old, new)).err().unwrap();
        assert!(error.kind() == ErrorKind::Mismatch && error.to_string().contains(said), "{error}");
    }
}

#[test]
fn a_script_s_own_messages_arrive_before_the_game_s() {
    let (mut crowd, mut game, agent) = listening();
    // `Listen` gets the flood, and so sends, before the script does.
    game.react = Some(|task, message| {
        if let Payload::Flood(_) = message {
            task.send_typed(task.agent(), Note { number: 7 });
        }
    });
    crowd.send_typed(agent, flood(2)).unwrap();
    game.play(&mut crowd, 1);
    crowd.send_typed(agent, Note { number: 8 }).unwrap();
    game.play(&mut crowd, 1);
    assert_eq!(game.got[1..], [0, 1, 7, 8].map(|number| Payload::Note(Note { number })));
}

#[test]
fn sends_past_the_limit_of_a_mailbox_are_counted_as_lost() {
    let (mut crowd, mut game, agent) = listening();
    crowd.trace(agent, true).unwrap();
    for (count, lost) in [(64, 0), (70, 6), (65, 7)] {
        game.got.clear();
        [64, 64, 64, count].into_iter().for_each(|count| crowd.send_typed(agent, flood(count)).unwrap());
        game.play(&mut crowd, 2);
        assert_eq!(game.got[4..], Vec::from_iter((0..256).map(|sent| Payload::Note(Note { number: sent % 64 }))));
        assert_eq!(crowd.lost_messages(), lost);
    }
    let events = crowd.take_events();
    let count = |kind| events.iter().filter(|event| event.kind() == kind).count();
    assert_eq!((count(EventKind::Send), count(EventKind::Lost)), (3 * 256 + 7, 7));
}

#[test]
fn a_reload_and_a_restore_carry_waiting_messages_with_their_arguments() {
    // This moves every message and every name, and leaves the tree as it is.
    let moved = program("enum Arm", "message First(word: name = \"first\")\nenum Arm");
    for reload in [true, false] {
        let (mut crowd, mut game, agent) = listening();
        crowd.send_typed(agent, flood(1)).unwrap();
        game.play(&mut crowd, 1);
        crowd.send_typed(agent, blow(5)).unwrap();
        if reload {
            crowd.reload(&mut game, &moved).unwrap();
        } else {
            let saved = serde_json::to_string(&crowd.snapshot()).unwrap();
            crowd = Sentry::crowd(&moved).unwrap();
            crowd.restore(&serde_json::from_str(&saved).unwrap()).unwrap();
        }
        game.play(&mut crowd, 1);
        assert_eq!(game.got[1..], [Payload::Note(Note { number: 0 }), Payload::Struck(blow(5))]);
    }

    let (mut crowd, mut game, agent) = listening();
    crowd.send_typed(agent, blow(25)).unwrap();
    assert!(crowd.reload(&mut game, &program("damage >= 30", "damage >= 20")).unwrap().restarted());
    assert_eq!(game.play(&mut crowd, 1)[..2], ["0 stops listening", "staggers entity(9)"]);
}

#[rustfmt::skip]
#[path = "../formats/release-0.1/bindings.rs"]
mod version_1;

#[test]
fn bindings_of_version_1_refuse_a_message_that_has_gained_parameters() {
    let script = include_str!("../formats/release-0.1/script.bt");
    let crowd = |script: &str| version_1::Main::crowd(&compile_str(script).unwrap());
    assert!(crowd(&format!("{script}\nmessage Later(by: entity)")).is_ok());
    let error = crowd(&script.replace("message Wake\n", "message Wake(by: entity)\n")).err().unwrap();
    assert!(error.to_string().contains("`message Wake(by: entity)`, but the game expects `message Wake`"), "{error}");
}
