//! The last things that an agent decided, which a service that ticks, writes or logs all the time must not push out.

use std::collections::VecDeque;

use ramus_runtime::trace::{Change, Occurrence, Record};

use crate::events::worth_reading;

const SHOWN: usize = 12;
/// Of the lines that were logged between two decisions.
const LINES: usize = 3;

#[derive(Default)]
pub struct Decisions {
    records: VecDeque<Record>,
    /// How many of them are no asides.
    count: usize,
}

/// It is shown between the decisions, and does not count as one.
fn is_aside(record: &Record) -> bool {
    matches!(record.what, Occurrence::Write(_) | Occurrence::Log(_))
}

impl Decisions {
    pub fn note(&mut self, record: &Record) {
        let asides = self.records.iter().enumerate().rev().take_while(|(_, earlier)| is_aside(earlier));
        let mut alike = asides.filter(|(_, earlier)| match (&earlier.what, &record.what) {
            (Occurrence::Write(earlier), Occurrence::Write(change)) => earlier.key == change.key,
            (earlier, what) => matches!((earlier, what), (Occurrence::Log(_), Occurrence::Log(_))),
        });
        let outdated = match record.what {
            Occurrence::Service(..) | Occurrence::Enter(_) | Occurrence::Close(..) | Occurrence::Bypass(_) => return,
            // One before the last shows that a key has changed back.
            Occurrence::Write(_) => alike.nth(1),
            Occurrence::Log(_) => alike.nth(LINES - 1),
            _ => None,
        };
        outdated.map(|(index, _)| index).and_then(|index| self.records.remove(index));
        self.records.push_back(record.clone());
        self.count += usize::from(!is_aside(record));
        // Up to half of them are not worth reading.
        while self.count > 2 * SHOWN + 1 {
            self.count -= self.records.pop_front().map_or(1, |first| usize::from(!is_aside(&first)));
        }
    }

    /// With the writes that matter.
    pub fn last(&self, matters: impl Fn(&Change) -> bool) -> Vec<&Record> {
        let all: Vec<&Record> = self.records.iter().collect();
        let mut shown: Vec<&Record> = worth_reading(&all).collect();
        shown.retain(|record| if let Occurrence::Write(change) = &record.what { matters(change) } else { true });
        let too_old = (0..shown.len()).rev().filter(|&index| !is_aside(shown[index])).nth(SHOWN);
        shown.split_off(too_old.map_or(0, |index| index + 1).max(shown.len().saturating_sub(2 * SHOWN)))
    }
}
