//! What the crowd does for generated code: messages, stops and restarts.

use super::{Command, Context};
use crate::abi::{Errand, header, input};
use crate::place::Width;
use crate::state::life::{Asker, ask_to_restart, ask_to_stop, renew};
use crate::state::{Memory, Read, Source};
use crate::trace::{Letter, Party, Report};
use crate::value::Entity;

impl<'a> Context<'a> {
    pub(super) fn run_errand(&self, errand: Errand, data: Memory) {
        match errand {
            Errand::Receive => {
                let waiting = &self.crowd.payloads[self.input().read(input::PAYLOAD) as usize..];
                data.write(0, &waiting[..waiting.len().min(data.0.len())]);
            }
            Errand::Send | Errand::SendToSquad => self.mail(errand, data),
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

    fn mail(&self, errand: Errand, data: Memory) {
        let (message, args) = (data.load(0, Width::I32) as u32, Source::new(data, 4, self.crowd.codec));
        let size = self.crowd.schema.payloads[message as usize].map_or(0, |ty| ty.size());
        let to = match (errand == Errand::Send).then(|| Entity(args.at(size).scalar(Width::I64))) {
            None => Party::Squad,
            Some(entity) if entity == self.entity() => Party::Itself,
            Some(entity) => Party::Entity(entity),
        };
        self.report(|| Report::Sent(self.letter(message, args), to));
        let parcel = self.pack(self.crowd, message, |sink, ty| sink.copy(0, ty, args));
        self.ask(Command::Mail { sender: self.agent(), entity: self.entity(), squad: self.squad(), to, parcel });
    }

    /// The arguments of the message that is being offered.
    pub(crate) fn payload(&self) -> Source<'a, &'a [u8]> {
        Source::new(self.crowd.payloads, self.input().read(input::PAYLOAD) as u32, self.crowd.codec)
    }

    pub(crate) fn letter(&self, message: u32, args: Source<impl Read>) -> Letter {
        Letter { message, args: self.crowd.schema.payloads[message as usize].map(|ty| args.value(ty)) }
    }
}
