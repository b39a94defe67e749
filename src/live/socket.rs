//! A WebSocket that never blocks, and whose buffers are bounded.
#![allow(missing_docs)]

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ramus_runtime::live::TOO_SLOW;
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

/// How long to sleep between two looks at a socket.
pub const POLL: Duration = Duration::from_millis(10);
/// In bytes: the longest message that a server reads, and how much may wait to be sent.
const LONGEST_REQUEST: usize = 1 << 16;
const BACKLOG: usize = 32 << 20;

/// Why a connection is over, in words for people.
pub type Ended = String;

pub struct Socket {
    inner: WebSocket<TcpStream>,
    /// Whether the server that accepted it has been dropped.
    closing: Arc<AtomicBool>,
}

impl Socket {
    pub(super) fn accepted(mut inner: WebSocket<TcpStream>, closing: Arc<AtomicBool>) -> io::Result<Self> {
        inner.set_config(|config| {
            *config = config.max_message_size(Some(LONGEST_REQUEST)).max_frame_size(Some(LONGEST_REQUEST));
        });
        Self::new(inner, closing)
    }

    fn new(mut inner: WebSocket<TcpStream>, closing: Arc<AtomicBool>) -> io::Result<Self> {
        inner.set_config(|config| config.max_write_buffer_size = BACKLOG);
        inner.get_ref().set_nonblocking(true)?;
        inner.get_ref().set_nodelay(true)?;
        Ok(Self { inner, closing })
    }

    /// Asks for the WebSocket at `address` over a stream to it. The error completes a sentence about the other end.
    pub fn open(stream: TcpStream, address: &str) -> Result<Self, String> {
        let config = WebSocketConfig::default().max_frame_size(Some(BACKLOG));
        match tungstenite::client::client_with_config(format!("ws://{address}"), stream, Some(config)) {
            Ok((inner, _)) => Self::new(inner, Arc::default()).map_err(|error| format!("is lost: {error}")),
            Err(tungstenite::HandshakeError::Failure(Error::Http(answer))) if answer.status() == 403 => {
                Err("refuses the token; a game makes a new one each time that it starts".into())
            }
            Err(tungstenite::HandshakeError::Interrupted(_)) => Err("does not answer".into()),
            Err(error) => Err(format!("is not a game with Ramus's debugger: {error}")),
        }
    }

    /// Queues a message, which [`receive`](Self::receive) sends on.
    pub fn send(&mut self, message: &impl serde::Serialize) -> Result<(), Ended> {
        let text = serde_json::to_string(message).expect("every message can be written as JSON");
        patient(self.inner.write(Message::text(text))).map(drop)
    }

    /// The next message, if one has come.
    pub fn receive(&mut self) -> Result<Option<String>, Ended> {
        if self.closing.load(Ordering::Relaxed) {
            return Err("the game has stopped listening".into());
        }
        patient(self.inner.flush())?;
        match patient(self.inner.read())? {
            Some(Message::Text(text)) => Ok(Some(text.as_str().into())),
            Some(Message::Close(Some(frame))) if !frame.reason.is_empty() => Err(frame.reason.as_str().into()),
            _ => Ok(None),
        }
    }

    /// Tells the other end why, and gives it a second to take what is still on its way.
    pub fn close(mut self, why: &str) {
        // A closing frame has room for no more.
        let reason = why[..why.floor_char_boundary(123)].into();
        _ = self.inner.close(Some(CloseFrame { code: CloseCode::Normal, reason }));
        for _ in 0..100 {
            if patient(self.inner.flush()).and_then(|_| patient(self.inner.read())).is_err() {
                break;
            }
            std::thread::sleep(POLL);
        }
    }
}

fn patient<T>(result: tungstenite::Result<T>) -> Result<Option<T>, Ended> {
    match result {
        Ok(done) => Ok(Some(done)),
        Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        Err(Error::WriteBufferFull(_)) => Err(TOO_SLOW.into()),
        Err(Error::Capacity(_)) => Err("a message was too long".into()),
        Err(_) => Err("the game has ended, or the connection to it was lost".into()),
    }
}
