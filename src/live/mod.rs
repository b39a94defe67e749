//! Live debugging: the game's end of `ramus attach`.

mod attendant;
pub mod protocol;
pub mod server;
pub mod socket;

use std::{fmt, io};

use ramus_runtime::live::Viewer;

use server::Server;

/// Lets `ramus attach` look into every [`Crowd`](crate::Crowd) and [`Population`](crate::Population) of this process,
/// for as long as it lives. It needs the feature `live`.
///
/// ```
/// let debugger = ramus::Debugger::listen(0)?;
/// println!("ramus attach {}", debugger.address());
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// Crowds answer the viewer as they tick, and never wait for it. One that is slow or silent is dropped, which ends any pause.
#[must_use = "it stops listening when it is dropped"]
pub struct Debugger(Server);

impl Debugger {
    /// Listens on this port of 127.0.0.1, or on a free one if that is 0.
    pub fn listen(port: u16) -> io::Result<Self> {
        Self::begin(port, false)
    }

    /// As [`listen`](Self::listen), but each viewer finds the game paused.
    #[doc(hidden)]
    pub fn listen_paused(port: u16) -> io::Result<Self> {
        Self::begin(port, true)
    }

    fn begin(port: u16, paused: bool) -> io::Result<Self> {
        Server::listen(port, None, move |socket| attendant::attend(socket, paused)).map(Self)
    }

    /// What to give to `ramus attach`: `127.0.0.1:PORT/TOKEN`. Whoever on this machine knows it can steer the agents.
    pub fn address(&self) -> &str {
        self.0.address()
    }

    /// Whether a viewer is attached.
    pub fn is_attached(&self) -> bool {
        Viewer::is_attached()
    }

    /// Whether the viewer has paused the game, so that the next tick will do nothing but answer it. A game that
    /// stops the rest of its world meanwhile must go on calling `tick`.
    pub fn is_paused(&self) -> bool {
        Viewer::current().is_some_and(|viewer| {
            let exchange = viewer.lock();
            exchange.paused && !exchange.stepping
        })
    }
}

impl fmt::Debug for Debugger {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Debugger").finish_non_exhaustive()
    }
}
