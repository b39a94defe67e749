//! What the crowd does for generated code: messages, stops and restarts.

use super::{Command, Context};
use crate::abi::{Errand, header, input};
use crate::ids::AgentId;
use crate::place::Width;
use crate::state::life::{Asker, ask_to_restart, ask_to_stop, renew};
use crate::state::{Memory, Read, Source};
use crate::trace::{Letter, MAX_SENT, Report};
use crate::value::Entity;

/// Counts what scripts send in a tick. Without a limit, two messages in answer to each would soon fill the memory.
#[derive(Default)]
pub(crate) struct Quota {
    sender: Option<AgentId>,
    sent: u32,
    pub lost: u64,
}

impl Quota {
    fn allows(&mut self, sender: AgentId) -> bool {
        self.sent = if self.sender.replace(sender) == Some(sender) { self.sent.saturating_add(1) } else { 1 };
        self.lost += u64::from(self.sent > MAX_SENT);
        self.sent <= MAX_SENT
    }
}

impl<'a> Context<'a> {
    pub(super) fn run_errand(&self, errand: Errand, data: Memory) {
        match errand {
            Errand::Receive => {
                let waiting = &self.crowd.payloads[self.input().read(input::PAYLOAD) as usize..];
                data.write(0, &waiting[..waiting.len().min(data.0.len())]);
            }
            Errand::Send => self.send_to_self(data.load(0, Width::I32) as u32, Source::new(data, 4, self.crowd.codec)),
            Errand::Stop => ask_to_stop(self.state()),
            Errand::Restart => ask_to_restart(self.state(), data.load(0, Width::U8) != 0, Asker::Script),
            Errand::Renew => {
                renew(self.state(), self.crowd.schema);
                self.report(|| Report::Renewed {
                    entity: Entity(self.state().read(header::ENTITY)),
                    keys: (0..)
                        .zip(&self.crowd.schema.keys)
                        .map(|(index, key)| self.key(index).value(key.ty))
                        .collect(),
                });
            }
        }
    }

    fn send_to_self(&self, message: u32, args: Source<Memory>) {
        let allowed = self.outbox.borrow_mut().quota.allows(self.agent());
        self.report(|| Report::Sent(self.letter(message, args), allowed));
        if allowed {
            self.ask(Command::Mail(self.mail(self.agent(), message, |sink, ty| sink.copy(0, ty, args))));
        }
    }

    /// The arguments of the message that is being offered.
    pub(crate) fn payload(&self) -> Source<'a, &'a [u8]> {
        Source::new(self.crowd.payloads, self.input().read(input::PAYLOAD) as u32, self.crowd.codec)
    }

    pub(crate) fn letter(&self, message: u32, args: Source<impl Read>) -> Letter {
        Letter { message, args: self.crowd.schema.payloads[message as usize].map(|ty| args.value(ty)) }
    }
}
