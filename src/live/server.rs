//! Who may connect. A game and `ramus attach` both listen this way: on loopback, for those who know a token.
#![allow(missing_docs)]

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tungstenite::WebSocket;
use tungstenite::handshake::machine::{HandshakeMachine, RoundResult, StageResult};
use tungstenite::handshake::server::{Request, create_response, write_response};
use tungstenite::http::{Response, StatusCode, header};
use tungstenite::protocol::Role;

use super::socket::{POLL, Socket};

/// More connections at a time are closed unread.
const GUESTS: usize = 16;
/// How long the other end may be silent until the WebSocket is open.
pub const PATIENCE: Duration = Duration::from_secs(5);

pub struct Server {
    address: String,
    local: SocketAddr,
    closing: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

struct Host<F> {
    /// A slash and the token.
    path: String,
    page: Option<&'static str>,
    serve: F,
    closing: Arc<AtomicBool>,
}

impl Server {
    /// `serve` gets each WebSocket on a thread of its own. Other requests get the page, if there is one.
    pub fn listen(
        port: u16,
        page: Option<&'static str>,
        serve: impl Fn(Socket) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| io::Error::new(error.kind(), format!("cannot listen on port {port}: {error}")))?;
        let (local, closing) = (listener.local_addr()?, Arc::<AtomicBool>::default());
        let path = format!("/{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
        let address = format!("{local}{path}");
        let host = Arc::new(Host { path, page, serve, closing: closing.clone() });
        let acceptor = spawn(move || {
            for stream in listener.incoming().take_while(|_| !host.closing.load(Ordering::Relaxed)) {
                match (stream, host.clone()) {
                    (Ok(stream), host) if Arc::strong_count(&host) <= GUESTS + 1 => {
                        _ = spawn(move || _ = host.answer(stream));
                    }
                    _ => thread::sleep(POLL),
                }
            }
        })?;
        Ok(Self { address, local, closing, acceptor: Some(acceptor) })
    }

    /// `127.0.0.1:PORT/TOKEN`
    pub fn address(&self) -> &str {
        &self.address
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::Relaxed);
        // That wakes the acceptor. Once it has ended, the port is free.
        if TcpStream::connect_timeout(&self.local, POLL).is_ok() {
            self.acceptor.take().map(JoinHandle::join);
        }
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("ramus debugger".into()).spawn(work)
}

impl<F: Fn(Socket)> Host<F> {
    fn answer(&self, stream: TcpStream) -> tungstenite::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        // It reads 64 KiB at most.
        let mut reader = HandshakeMachine::start_read(stream);
        let (request, mut stream, tail) = loop {
            match reader.single_round::<Request>()? {
                RoundResult::Incomplete(rest) => reader = rest,
                RoundResult::StageFinished(StageResult::DoneReading { result, stream, tail }) => {
                    break (result, stream, tail);
                }
                _ => return Ok(()),
            }
        };
        match (self.admits(&request), create_response(&request), self.page) {
            (Err(why), ..) => respond(stream, StatusCode::FORBIDDEN, "text/plain", why),
            (Ok(()), Ok(upgrade), _) => {
                write_response(&mut stream, &upgrade)?;
                let socket = WebSocket::from_partially_read(stream, tail, Role::Server, None);
                (self.serve)(Socket::accepted(socket, self.closing.clone())?);
                Ok(())
            }
            (Ok(()), Err(_), Some(page)) => respond(stream, StatusCode::OK, "text/html", page),
            (Ok(()), Err(_), None) => {
                let advice = "This is a game. Give its address to `ramus attach`, which shows it.";
                respond(stream, StatusCode::UPGRADE_REQUIRED, "text/plain", advice)
            }
        }
    }

    /// The port in `Host` is not compared with ours, since a tunnel may have another.
    fn admits(&self, request: &Request) -> Result<(), &'static str> {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let (host, path) = (text(header::HOST).unwrap_or_default(), request.uri().path());
        // It takes as long wherever the difference is.
        let difference = path.bytes().zip(self.path.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
        if !matches!(host.split(':').next(), Some("127.0.0.1" | "localhost")) {
            Err("Only 127.0.0.1 and localhost are served.")
        } else if text(header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}")) {
            Err("Pages of other sites may not connect.")
        } else if path.len() != self.path.len() || difference != 0 {
            Err("The token is wrong. Use the whole address as it was printed; it is new each time.")
        } else {
            Ok(())
        }
    }
}

fn respond(mut stream: TcpStream, status: StatusCode, kind: &str, body: &str) -> tungstenite::Result<()> {
    let head = Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))
        .header(header::CONTENT_LENGTH, body.len())
        .header(header::CONNECTION, "close")
        .header(header::CACHE_CONTROL, "no-store")
        .body(())?;
    write_response(&mut stream, &head)?;
    Ok(stream.write_all(body.as_bytes())?)
}
