//! What a search may spend, and what it comes to.

use std::time::Duration;

use crate::finding::Finding;

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Option<Duration>,
    /// Random play then makes as many moves again.
    pub states: Option<u64>,
    /// In bytes.
    pub memory: u64,
    pub threads: usize,
    pub seed: u64,
}

#[derive(Clone, Copy)]
pub struct Progress {
    pub states: u64,
    /// The moves of random play.
    pub played: u64,
    /// Of the nearest limit, from 0 to 1.
    pub spent: f64,
}

/// Why some states were not seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Time,
    States,
    Memory,
    /// One tick could go too many ways.
    Choices,
}

#[derive(Default)]
pub struct Report {
    pub states: u64,
    /// The moves that were tried in the search, and then in random play.
    pub moves: u64,
    pub played: u64,
    /// Every sequence of this many moves was tried.
    pub depth: u64,
    /// `None` if every state was seen.
    pub stop: Option<Stop>,
    /// Whether some agent with its inputs held still was not followed until it repeated itself.
    pub unsettled: bool,
    /// What the states took.
    pub bytes: u64,
    /// Without those that an `allow` silences.
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|finding| !finding.diagnostic.is_hint())
    }

    /// Whether everything was looked for everywhere.
    pub fn is_whole(&self) -> bool {
        self.stop.is_none() && !self.unsettled
    }
}
