//! `ramus attach`

use clap::Args;

use crate::console::{Console, Failure, Result};
use crate::live::{self, Address};

#[derive(Args)]
pub struct Attach {
    /// What the game's debugger gives as its address: 127.0.0.1:PORT/TOKEN
    #[arg(value_parser = Address::parse)]
    address: Address,
}

impl Attach {
    pub fn run(self, console: &mut Console) -> Result {
        // A wrong address is told here, and not first in the page.
        self.address.connect().map_err(Failure::Call)?.close("");
        let _server = live::serve(self.address, console)?;
        loop {
            std::thread::park();
        }
    }
}
