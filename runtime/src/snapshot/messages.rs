//! The messages that wait for a saved agent.

use super::cells;
use super::format::{MESSAGES, SavedAgent};
use crate::trace::Party;
use crate::value::Value;

pub(crate) struct Waiting {
    pub name: String,
    pub from: Party,
    pub args: Option<Value>,
}

impl SavedAgent {
    pub(crate) fn add_message(&mut self, Waiting { name, from, args }: Waiting) {
        let place = MESSAGES + 2 * self.messages.len() as u32;
        match from {
            Party::Itself => cells::push(&mut self.fields, place, &Value::Bool(true)),
            Party::Entity(sender) => cells::push(&mut self.fields, place, &Value::Entity(sender)),
            Party::Game | Party::Squad => {}
        }
        args.inspect(|args| cells::push(&mut self.fields, place + 1, args));
        self.messages.push(name);
    }

    pub(crate) fn waiting(&self) -> impl Iterator<Item = Waiting> {
        let value = |place| cells::value(cells::at(&self.fields, place));
        (MESSAGES..u32::MAX).step_by(2).zip(&self.messages).map(move |(place, name)| Waiting {
            name: name.clone(),
            from: match value(place) {
                Some(Value::Entity(sender)) => Party::Entity(sender),
                Some(_) => Party::Itself,
                None => Party::Game,
            },
            args: value(place + 1),
        })
    }
}
