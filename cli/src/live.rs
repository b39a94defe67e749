//! Serves the live viewer, and stands between each page and the game: it draws the trees, and reads what users type.

use std::convert::Infallible;
use std::io::IsTerminal;
use std::net::{SocketAddr, TcpStream};
use std::path::Path;

use ramus::live::protocol::{Order, Report, Request, VERSION};
use ramus::live::server::{PATIENCE, Server};
use ramus::live::socket::{Ended, POLL, Socket};
use ramus_compiler::{Analysis, Engine, Subject};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::console::{Console, Failure, Result, printable};
use crate::{moves, view};

const PAGE: &str = include_str!("view/live.html");

/// Where a game listens.
#[derive(Clone)]
pub struct Address {
    socket: SocketAddr,
    token: String,
}

impl Address {
    pub fn parse(text: &str) -> std::result::Result<Self, String> {
        let parts = text.trim().split_once('/').filter(|(_, token)| token.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let parts = parts.and_then(|(socket, token)| Some((socket.parse::<SocketAddr>().ok()?, token.into())));
        match parts.ok_or("write it as the game's debugger gives it: 127.0.0.1:PORT/TOKEN")? {
            (socket, token) if socket.ip().is_loopback() => Ok(Self { socket, token }),
            _ => Err("a game listens on 127.0.0.1 alone; forward its port to this machine, as with `ssh -L`".into()),
        }
    }

    pub fn connect(&self) -> std::result::Result<Socket, String> {
        let Self { socket, token } = self;
        let stream = TcpStream::connect_timeout(socket, PATIENCE)
            .and_then(|stream| stream.set_read_timeout(Some(PATIENCE)).map(|()| stream))
            .map_err(|error| format!("no game listens at {socket}: {error}"))?;
        Socket::open(stream, &format!("{socket}/{token}")).map_err(|problem| format!("{socket} {problem}"))
    }
}

/// Says where the page is, and in a terminal opens it. Each page that is opened attaches anew.
pub fn serve(game: Address, console: &mut Console) -> Result<Server> {
    let server = Server::listen(0, Some(PAGE), move |mut page| match game.connect() {
        Ok(mut game) => {
            let Err(why) = Relay::default().run(&mut page, &mut game);
            drop(game);
            page.close(&why);
        }
        Err(why) => page.close(&why),
    });
    let server = server.map_err(|error| Failure::Call(error.to_string()))?;
    let url = format!("http://{}", server.address());
    console.line(format!("The live view is at {url}"));
    console.flush();
    if std::io::stdout().is_terminal() {
        // If there is no browser, the line above is enough.
        _ = open::that_detached(url);
    }
    Ok(server)
}

/// What the page asks in a user's words. All else that it says is a [`Request`] already.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Typed {
    Set { agent: u64, key: String, key_type: String, text: String },
    Send { agent: u64, text: String },
    Find { text: String },
}

#[derive(Default)]
struct Relay {
    /// Its events are not kept.
    recording: Option<view::Recording>,
    crowds: Vec<ramus::live::protocol::Crowd>,
}

impl Relay {
    fn run(&mut self, page: &mut Socket, game: &mut Socket) -> std::result::Result<Infallible, Ended> {
        loop {
            let (report, request) = (game.receive()?, page.receive()?);
            if report.is_none() && request.is_none() {
                std::thread::sleep(POLL);
            }
            if let Some(report) = report {
                page.send(&self.show(&report)?)?;
            }
            match request.map(|request| self.translate(&request)) {
                Some(Ok(request)) => game.send(&request)?,
                Some(Err(text)) => page.send(&Report::Refused { text })?,
                None => {}
            }
        }
    }

    /// A report as the page takes it.
    fn show(&mut self, text: &str) -> std::result::Result<Json, Ended> {
        let report = serde_json::from_str(text).map_err(|error| format!("the game makes no sense: {error}"))?;
        let mut shown = json!(report);
        match report {
            Report::Hello { version } if version > VERSION => {
                return Err("the game was built with a newer Ramus than this command; use a newer one".into());
            }
            Report::Status { crowds, .. } => self.crowds = crowds,
            Report::Lines { text } => {
                let lines = text.lines().skip(usize::from(self.recording.is_none()));
                let recording = self.recording.get_or_insert_default();
                let known = recording.trees.len();
                for line in lines {
                    recording.add(line.as_bytes()).map_err(|problem| format!("the game sent a bad line: {problem}"))?;
                }
                recording.events.clear();
                shown["trees"] = recording.trees[known..].iter().map(view::tree).collect();
            }
            Report::Hello { .. } | Report::Refused { .. } | Report::Unknown => {}
        }
        Ok(shown)
    }

    fn translate(&self, text: &str) -> std::result::Result<Request, String> {
        if let Ok(request) = serde_json::from_str(text) {
            return Ok(request);
        }
        match serde_json::from_str(text).map_err(|error| format!("the page makes no sense: {error}"))? {
            Typed::Set { agent, key, key_type, text } => self.order(agent, &key_type, |analysis, schema| {
                let value = moves::Write::value(text.trim(), schema.keys[0].ty, analysis, schema)?;
                Ok(Order::Set { key, value })
            }),
            Typed::Send { agent, text } => self.order(agent, "bool", |analysis, schema| {
                let message = moves::find_message(text.trim(), schema)?;
                let args = moves::arguments(text.trim(), message, analysis, schema)?;
                Ok(Order::Send { message: schema.messages[message].clone(), args })
            }),
            Typed::Find { text } if text.trim().is_empty() => Ok(Request::Seek { entity: None }),
            Typed::Find { text } => match moves::entity(text.trim()) {
                Some(entity) => Ok(Request::Seek { entity: Some(entity.0) }),
                None => Err(format!("`{}` is not an entity, such as 7 or entity(7)", printable(&text))),
            },
        }
    }

    /// Reads an order in a stand-in for the agent's script, which has its declarations and one parameter of this type.
    fn order(
        &self,
        agent: u64,
        ty: &str,
        read: impl FnOnce(&Analysis, &ramus_runtime::schema::Schema) -> std::result::Result<Order, String>,
    ) -> std::result::Result<Request, String> {
        let crowd = self.crowds.iter().find(|crowd| crowd.agents.iter().any(|listed| listed.number == agent));
        let crowd = crowd.ok_or("the agent is no longer there")?;
        let script = format!("{}\ntree {}(given: {ty}) {{ idle() }}", crowd.declarations, crowd.tree);
        let analysis = Analysis::without_lints(&[("game", script)][..], Path::new("game")).map(std::sync::Arc::new);
        let analysis = analysis.ok().filter(|analysis| !analysis.has_errors());
        let stand_in = analysis.as_ref().and_then(|analysis| Some((analysis, analysis.tree(&crowd.tree)?)));
        let (analysis, tree) = stand_in.ok_or_else(|| format!("the agent's tree no longer has the type `{ty}`"))?;
        let order = read(analysis, analysis.image(Subject::Mocked(tree), Engine::Interpreter).schema())?;
        Ok(Request::Order { agent, order })
    }
}
