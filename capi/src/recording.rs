//! A recording that is handed to C piece by piece.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use ramus::{Event, Recorder};

use crate::status::{Failure, Result, ramus_status};

pub struct Recording {
    recorder: Recorder<Tape>,
    tape: Tape,
}

impl Default for Recording {
    fn default() -> Self {
        let tape = Tape::default();
        Self { recorder: Recorder::new(tape.clone()), tape }
    }
}

impl Recording {
    pub fn next_piece(&mut self, events: &[Event]) -> Result<Vec<u8>> {
        self.recorder.record(events).map_err(|error| Failure(ramus_status::RAMUS_ERROR_INTERNAL, error.to_string()))?;
        Ok(self.tape.0.take())
    }
}

/// Where the recorder leaves what it has written.
#[derive(Clone, Default)]
struct Tape(Rc<RefCell<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
