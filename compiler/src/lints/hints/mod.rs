//! Hints about what follows the rules, yet surprises, `H0xxx`. Each would rather be silent than wrong.
//!
//! Every remedy changes what a valid script does, so their fixes are offered and never applied unasked.

mod blind_choice;
mod blocked_lane;
mod blocked_retry;
mod edits;
mod empty_takeover;
mod endless_cleanup;
mod feeds;
mod lost_target;
mod missed_messages;
mod never_again;
mod reroll;
mod skipped_undo;
mod stale_argument;
mod survey;
mod thrash;

use self::survey::Survey;
use super::facts::Facts;
use crate::diagnostics::{Code, Diagnostic};

type Check = fn(&Survey, &mut Vec<Diagnostic>);

static HINTS: &[(&Code, Check)] = &[
    (&blind_choice::CODE, blind_choice::check),
    (&stale_argument::CODE, stale_argument::check),
    (&blocked_retry::CODE, blocked_retry::check),
    (&lost_target::CODE, lost_target::check),
    (&blocked_lane::CODE, blocked_lane::check),
    (&never_again::CODE, never_again::check),
    (&thrash::CODE, thrash::check),
    (&reroll::CODE, reroll::check),
    (&missed_messages::CODE, missed_messages::check),
    (&skipped_undo::CODE, skipped_undo::check),
    (&endless_cleanup::CODE, endless_cleanup::check),
    (&empty_takeover::CODE, empty_takeover::check),
];

pub fn codes() -> impl Iterator<Item = &'static Code> {
    HINTS.iter().map(|(code, _)| *code)
}

pub fn check(facts: &Facts, found: &mut Vec<Diagnostic>) {
    let survey = Survey::new(facts);
    HINTS.iter().for_each(|(_, check)| check(&survey, found));
}
