//! A game with a debugger, and a viewer that speaks to it. A process has one viewer, so these tests take turns.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ramus::live::socket::Socket;
use ramus::{AgentId, Debugger, Entity, Population, Value};
use serde_json::{Value as Json, json};

const SCRIPT: &str = r#"
message Hit(damage: int)
blackboard B { extern afraid: bool  shared alarm: int  wounds: int }
service Feel(out wounds: int) { on message Hit { wounds += damage } }
tree Guard uses B {
    @service(Feel(out wounds))
    selector {
        @when(afraid, abort: both) idle() "hide"
        idle() "watch"
    }
}
tree Talker { do { for n in [1, 2, 3, 4, 5, 6, 7, 8] { log("word", n) } } }
"#;

struct Game {
    all: Population,
    agents: Vec<AgentId>,
    debugger: Debugger,
    viewer: Option<Socket>,
    /// The last status, and all lines and refusals.
    status: Json,
    heard: String,
    _turn: MutexGuard<'static, ()>,
}

impl Game {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let (program, mut all) = (ramus::compile_str(SCRIPT).unwrap(), Population::new());
        ["Guard", "Talker"].iter().for_each(|tree| all.add(program.crowd(tree).unwrap()).unwrap());
        let agents = (10..).zip(["Guard", "Guard", "Talker"]).map(|(n, tree)| all.spawn(tree, Entity(n), &[]).unwrap());
        let (agents, debugger) = (agents.collect(), Debugger::listen(0).unwrap());
        Self { all, agents, debugger, viewer: None, status: Json::Null, heard: String::new(), _turn }
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(self.debugger.address().split('/').next().unwrap()).unwrap()
    }

    /// Attaches, and watches the agent with this number.
    fn watching(mut self, agent: u64, breakpoints: Json) -> Self {
        self.viewer = Some(Socket::open(self.connect(), self.debugger.address()).unwrap());
        self.until(|game| game.status["crowds"][1]["count"] == 1);
        self.order(agent, json!({ "watch": breakpoints }));
        self.until(|game| game.heard.contains("\"begin\""));
        self
    }

    fn ask(&mut self, request: Json) {
        self.viewer.as_mut().unwrap().send(&request).unwrap();
    }

    fn order(&mut self, agent: u64, order: Json) {
        self.ask(json!({ "type": "order", "agent": agent, "order": order }));
    }

    fn pause(&mut self) {
        self.ask(json!({ "type": "pause" }));
        self.until(|game| game.status["paused"] == true);
    }

    fn ticks(&self) -> u128 {
        self.all.crowds()[0].clock().as_millis() / 100
    }

    /// Plays frames, in which any viewer reads and answers.
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !is_done(self) {
            assert!(began.elapsed().as_secs() < 120, "it never came: {}\n{}", self.status, self.heard);
            self.all.tick(&mut (), Duration::from_millis(100));
            while let Some(text) = self.viewer.as_mut().and_then(|viewer| viewer.receive().unwrap()) {
                let report: Json = serde_json::from_str(&text).unwrap();
                self.heard += report["text"].as_str().unwrap_or("");
                if report["type"] == "status" {
                    self.status = report;
                    self.ask(json!({ "type": "alive" }));
                }
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn key(&self, agent: usize, name: &str) -> Value {
        self.all.get_by_name(self.agents[agent], name).unwrap()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        self.viewer = None;
        (!std::thread::panicking()).then(|| self.until(|game| !game.debugger.is_attached()));
    }
}

#[test]
fn a_viewer_lists_all_crowds_sets_keys_and_sends_messages() {
    let mut game = Game::new().watching(1, json!([]));
    assert_eq!(game.status["crowds"][0]["agents"][1], json!({ "number": 1, "entity": "entity(11)" }));
    assert_eq!(game.status["crowds"][0]["messages"], json!(["Hit(damage: 0)"]));
    game.order(1, json!({ "set": { "key": "alarm", "value": Value::Int(3) } }));
    game.order(1, json!({ "send": { "message": "Hit", "args": [["damage", Value::Int(7)]] } }));
    game.until(|game| game.heard.contains("Hit(damage: 7)"));
    assert_eq!([game.key(0, "alarm"), game.key(0, "wounds"), game.key(1, "wounds")], [3, 0, 7].map(Value::Int));
    game.order(1, json!({ "set": { "key": "afraid", "value": Value::Int(3) } }));
    game.until(|game| game.heard.contains("`afraid`"));
    game.order(99, json!({ "watch": [] }));
    game.until(|game| game.heard.contains("no longer there"));
}

#[test]
fn a_pause_holds_every_crowd_and_a_step_is_one_tick() {
    let mut game = Game::new().watching(0, json!([]));
    game.pause();
    let before = game.ticks();
    game.order(0, json!({ "set": { "key": "afraid", "value": Value::Bool(true) } }));
    game.until(|game| game.heard.contains("\"write\""));
    assert!(game.debugger.is_paused() && game.ticks() == before && !game.heard.contains("\"abort\""));
    game.ask(json!({ "type": "step" }));
    game.until(|game| game.heard.contains("\"abort\"") && game.status["crowds"][1]["tick"] == before as u64 + 1);
    assert_eq!(game.ticks(), before + 1);
    game.ask(json!({ "type": "resume" }));
    game.until(|game| game.ticks() > before + 3);
}

#[test]
fn a_breakpoint_pauses_after_the_tick_of_its_start_or_abort() {
    for (node, on) in [("idle \"hide\" [3]", "start"), ("idle \"watch\" [4]", "abort")] {
        let mut game = Game::new().watching(0, json!([{ "node": node, "on": on }]));
        game.all.set_by_name(game.agents[0], "afraid", &Value::Bool(true)).unwrap();
        let before = game.ticks();
        game.until(|game| game.status["paused"] == true);
        assert_eq!(game.ticks(), before + 1);
        assert!(game.status["hit"]["text"].as_str().unwrap().contains(&format!("{on} {node}")), "{}", game.status);
    }
}

#[test]
fn the_games_own_traces_are_apart_from_the_viewers() {
    let mut game = Game::new().watching(2, json!([]));
    game.all.trace(game.agents[0], true).unwrap();
    game.all.set_by_name(game.agents[0], "afraid", &Value::Bool(true)).unwrap();
    let before = game.ticks();
    game.until(|game| game.ticks() > before + 20 && game.heard.contains("word 8"));
    let events = game.all.take_events();
    assert!(!events.is_empty() && events.iter().all(|event| event.agent() == game.agents[0]));
    assert!(!game.heard.contains("\"abort\""));
    game.viewer = None;
    game.until(|game| !game.debugger.is_attached());
    game.all.tick(&mut (), Duration::from_millis(100));
    assert!(game.all.take_events().is_empty());
}

#[test]
fn a_viewer_that_vanishes_or_falls_silent_ends_the_pause() {
    for stays_connected in [false, true] {
        let mut game = Game::new().watching(0, json!([]));
        game.pause();
        let (before, _socket) = (game.ticks(), game.viewer.take().filter(|_| stays_connected));
        game.until(|game| game.ticks() > before);
        assert!(!game.debugger.is_attached() && !game.debugger.is_paused());
    }
}

#[test]
fn the_game_ticks_on_while_a_viewer_reads_nothing() {
    let mut game = Game::new().watching(2, json!([]));
    let (_socket, mut frames) = (game.viewer.take(), game.ticks());
    while game.debugger.is_attached() {
        game.all.tick(&mut (), Duration::from_millis(100));
        frames += 1;
    }
    assert_eq!(game.ticks(), frames);
}

#[test]
fn only_a_local_page_with_the_token_gets_in() {
    let game = Game::new();
    let (host, token) = game.debugger.address().split_once('/').unwrap();
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32);
    let answer = |token: &str, headers: &str| {
        let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
            Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        let (mut stream, mut head) = (game.connect(), [0; 12]);
        _ = write!(stream, "GET /{token} HTTP/1.1\r\n{headers}\r\n{upgrade}\r\n\r\n");
        stream.read_exact(&mut head).map_or(String::new(), |()| String::from_utf8_lossy(&head[9..]).into())
    };
    let own = format!("Host: {host}");
    for (token, headers) in [
        ("", own.clone()),
        (&token[1..], own.clone()),
        (token, format!("{own}\r\nOrigin: http://site.example")),
        (token, format!("{own}\r\nOrigin: null")),
        (token, "Host: site.example\r\nOrigin: http://site.example".into()),
    ] {
        assert_eq!(answer(token, &headers), "403", "{headers}");
    }
    assert_eq!(answer(token, &format!("{own}\r\nLong: {}", "x".repeat(200_000))), "");
    assert!(!game.debugger.is_attached());
    assert_eq!(answer(token, &format!("{own}\r\nOrigin: http://{host}")), "101");
}

#[test]
fn nonsense_is_refused_and_a_long_request_ends_the_connection() {
    let mut game = Game::new().watching(0, json!([]));
    game.ask(json!({ "type": "explode" }));
    game.until(|game| game.heard.contains("the game cannot do that"));
    game.ask(json!({ "type": "alive", "padding": "x".repeat(100_000) }));
    let mut viewer = game.viewer.take().unwrap();
    while viewer.receive().is_ok() {}
    game.until(|game| !game.debugger.is_attached());
}

#[test]
fn a_taken_port_is_named_and_a_dropped_debugger_frees_its_own() {
    let mut game = Game::new();
    let port = game.debugger.address().split([':', '/']).nth(1).unwrap().parse().unwrap();
    assert!(Debugger::listen(port).unwrap_err().to_string().contains(&format!("cannot listen on port {port}")));
    game.debugger = Debugger::listen(0).unwrap();
    assert!(Debugger::listen(port).is_ok());
}
