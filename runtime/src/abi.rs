//! What generated code and the crowd agree on: the fixed parts of the state, and the codes that pass between them.

use std::cell::Cell;

use crate::place::{Place, Space, Width};

/// The functions through which the crowd enters an agent's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Returns the agent's [`word`]. Native code goes on to further agents, if it is given a [`sweep`].
    Tick,
    /// Offers [`input::MESSAGE`] to all that listen for it. A tick follows.
    Message,
    /// Aborts the tasks and stops the services, without waiting.
    Remove,
}

impl Entry {
    pub const ALL: [Entry; 3] = [Entry::Tick, Entry::Message, Entry::Remove];
}

/// How native code is entered: with an agent's block and the crowd's context.
pub type NativeEntry = unsafe extern "C" fn(state: *mut u8, context: *const u8) -> i64;

/// How native code calls the game: with that context, some bytes that the hook may read and write, and a constant.
pub type RawHook = unsafe extern "C" fn(context: *const u8, data: *const Cell<u8>, length: u32, detail: u32) -> i32;

pub const ENTRIES: usize = Entry::ALL.len();

/// The distance between the blocks of a crowd.
pub const fn stride(state_size: u32) -> u32 {
    state_size.next_multiple_of(4)
}

/// A time that no clock reaches: 146 years. Below it, a time plus a capped delay cannot overflow.
pub const NEVER: i64 = (1 << 62) - 1;

/// An agent's entry in the crowd's array of wake-up times: when it must next be ticked, on the crowd's clock.
///
/// An agent is *quiet* while all that its tick would do is to call the tick hook of one extern task, and the crowd then
/// does that without entering its code. Its word has the sign bit, twice the time of its alarm, and in the place of the
/// low byte the hook's number. So the alarm rings a little early, which does no harm; the scan for agents that are
/// due finds it; and whatever wakes the agent overwrites the word.
pub mod word {
    pub const QUIET: i64 = i64::MIN;
    pub const HOOK: i64 = 0xff;
    /// For an agent that has something to do.
    pub const AT_ONCE: i64 = 0;
    /// For a slot that must not run: it is free, or its agent is paused or faulted.
    pub const PARKED: i64 = i64::MAX;
}

/// Where in its context native code finds more agents to tick, since a call for each would be a quarter of most ticks.
///
/// After a tick, if `NEXT` is before `END` and the agent with that `u16` index is not quiet, it stores the word at `WORD`,
/// turns the context to that agent, and ticks it too. It returns the word of the last.
pub mod sweep {
    pub const NEXT: u32 = 96;
    pub const END: u32 = 104;
    pub const WORD: u32 = 112;
    /// Of the agent with the index 0: the addresses of its word and its block.
    pub const WORDS: u32 = 120;
    pub const BLOCKS: u32 = 128;
    /// As unsigned numbers, the words above this are of quiet agents whose alarm has not rung.
    pub const THRESHOLD: u32 = 136;
    pub const CLOCK: u32 = 144;
    /// That agent's slot, and the current one's.
    pub const FIRST_SLOT: u32 = 152;
    pub const SLOT: u32 = 40;
}

/// The start of every agent's block.
pub mod header {
    use super::*;

    pub const ENTITY: Place = Place::new(Space::State, 0, Width::I64);
    /// The crowd's time at which the agent's clock read zero. While it is paused, what its clock reads.
    pub const BIRTH: Place = Place::new(Space::State, 8, Width::I64);
    /// [`busy`] flags.
    pub const BUSY: Place = Place::new(Space::State, 16, Width::U8);
    /// A [`life`] stage.
    pub const LIFE: Place = Place::new(Space::State, 17, Width::U8);
    /// The crowd's own [`flag`]s, which generated code never touches.
    pub const FLAGS: Place = Place::new(Space::State, 18, Width::U8);
    pub const SIZE: u32 = 19;
}

pub mod flag {
    pub const TRACED: i32 = 1;
    pub const PAUSED: i32 = 2;
    pub const FAULTED: i32 = 4;
}

/// While no flag is set a step would do nothing, and none is taken.
pub mod busy {
    pub const STEP: i32 = 1;
    /// A key that some observer reads has changed.
    pub const STIRRED: i32 = 2;
    /// The top services have had their first tick early, to be there for a message.
    pub const SERVED: i32 = 4;
}

pub mod life {
    pub const LIVE: i32 = 0;
    /// Set beside any stage until the first tick.
    pub const NEW: i32 = 1;
    pub const STOPPING: i32 = 2;
    pub const SUCCEEDED: i32 = 4;
    pub const FAILED: i32 = 8;
    pub const ENDED: i32 = SUCCEEDED | FAILED;
    /// Beside `STOPPING`: the agent then begins again, and with `RESETTING` forgets what it knew.
    pub const RESTARTING: i32 = 16;
    pub const RESETTING: i32 = 32;
    /// Beside `STOPPING`: a step has begun the stop.
    pub const WINDING: i32 = 64;

    /// The stage of an agent whose tree has changed. One that has ended, or was about to, stays so.
    pub fn after_restart(stage: i32) -> i32 {
        match stage & !NEW {
            stage if stage == LIVE || stage & RESTARTING != 0 => NEW,
            SUCCEEDED => SUCCEEDED,
            _ => FAILED,
        }
    }
}

/// Flags for what a lane's leaf is doing. None is set before the lane begins, or after an abort.
/// Hooks answer with these too.
pub mod status {
    pub const FAILED: i32 = 1;
    /// It has a result.
    pub const DONE: i32 = 2;
    /// It is running or aborting.
    pub const LIVE: i32 = 4;
    pub const ABORTING: i32 = 8;
    /// It wants ticks. A parallel always does, for the tasks inside it.
    pub const TICKS: i32 = 16;
    /// The result is the whole lane's.
    pub const ENDED: i32 = 32;
    /// It wants ticks, and has had none since it started. Only in trees with several steps a tick.
    pub const FRESH: i32 = 64;

    pub const SUCCESS: i32 = DONE;
    pub const FAILURE: i32 = DONE | FAILED;
    pub const RUNNING: i32 = LIVE | TICKS;
    /// A message hook's answer that changes nothing.
    pub const UNCHANGED: i32 = 0;
}

/// What an extern task's hooks are given: the end of its lane's fields, then its arguments.
pub mod task {
    /// The number of this run, which a task's handle names. In the tree's own lane it is also the count of all runs.
    pub const RUN: u32 = 0;
    pub const STATUS: u32 = 4;
    pub const STATE: u32 = 5;
    pub const ARGS: u32 = 13;
}

/// What a service's hooks are given: `dt`, its part, then its arguments.
pub mod service {
    pub const DT: u32 = 0;
    pub const PART: u32 = 8;
    pub const ARGS: u32 = 12;
}

/// An `out` argument is the index of its key, in this width.
pub const OUT_KEY: Width = Width::U16;

/// A squad's block starts with a count of the writes to it. Each key's value is preceded by a stamp.
pub mod shared {
    use super::*;

    pub const EPOCH: Place = Place::new(Space::Shared, 0, Width::I64);
    /// The crowd's own: the members in the slots below this have yet to be woken for a write.
    pub const UNAWARE: Place = Place::new(Space::Shared, 8, Width::I64);
    pub const SIZE: u32 = 16;
    /// How far before a value lie the epoch of its last write, and the writer's part.
    pub const WRITTEN: (u32, Width) = (12, Width::I64);
    pub const PART: (u32, Width) = (4, Width::I32);
}

/// Stands for the game where a writer's part is expected.
pub const GAME: i32 = -1;

/// The fields of [`Space::Input`].
pub mod input {
    use super::*;

    pub const NOW: Place = Place::new(Space::Input, 0, Width::I64);
    pub const DT: Place = Place::new(Space::Input, 8, Width::I64);
    pub const MESSAGE: Place = Place::new(Space::Input, 16, Width::I32);
    /// Where that message's arguments lie among those of all that wait. Generated code never reads it.
    pub const PAYLOAD: Place = Place::new(Space::Input, 20, Width::I32);
    /// If the crowd itself has ticked the tree's running task, its answer: only the rest of the tick is left. Else 0.
    pub const ANSWER: Place = Place::new(Space::Input, 24, Width::I32);
    pub const SIZE: u32 = 32;
    /// Where native code finds the host's table.
    pub const HOOKS_POINTER: u32 = 32;
    /// The address of each space that a [reference](crate::place::reference) can name, and then its `u32` size.
    pub const SPACE_POINTERS: u32 = 48;
    pub const SPACE_SIZES: u32 = 80;
    pub const STATE_POINTER: u32 = SPACE_POINTERS;
    pub const SHARED_POINTER: u32 = SPACE_POINTERS + 8;
    pub const SCRATCH_POINTER: u32 = SPACE_POINTERS + 16;
}

/// The host's table starts with these. The externs' hooks follow, as [`crate::schema::Schema::hooks`] lists them.
pub mod hook {
    /// Its detail indexes [`crate::schema::Schema::logs`], and its data holds the values.
    pub const LOG: u32 = 0;
    /// Its detail is a [`Signal`](super::Signal), and its data two `I32`s.
    pub const TRACE: u32 = 1;
    /// Its detail is an [`Errand`](super::Errand).
    pub const ERRAND: u32 = 2;
    pub const FIRST_EXTERN: u32 = 3;
}

/// What generated code has the crowd do for the current agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    /// Fills the data with the arguments of the message that is being offered.
    Receive,
    /// The data holds a message's index as an `I32`, its arguments, and the entity that it is for.
    Send,
    /// The same without an entity: it is for the others of the agent's squad.
    SendToSquad,
    Stop,
    /// The data holds whether to reset.
    Restart,
    /// The stop of a restart is over.
    Renew,
}

impl Errand {
    pub const ALL: [Errand; 6] =
        [Errand::Receive, Errand::Send, Errand::SendToSquad, Errand::Stop, Errand::Restart, Errand::Renew];
}

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What traced code reports. Unless its doc says otherwise, a signal's first number is a part.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal { $($(#[$doc])* $name,)* }

        impl Signal {
            pub const ALL: &[Signal] = &[$(Signal::$name,)*];
        }
    };
}

signals! {
    /// A branch that is no task became active.
    Enter,
    /// A search closed one, with a status.
    Close,
    /// An interrupt closed one.
    Drop,
    /// The values that the task [shows](crate::schema::Part::shown) follow its part.
    Start,
    /// A task failed without starting, for an argument that was `none`.
    Skip,
    /// The leaf of a lane, given by its index, gave a status.
    Finish,
    /// The leaf of a lane, given by its index, is being aborted.
    Abort,
    /// That abort, which took time, is complete.
    Aborted,
    /// An observer was evaluated, with the truth that is the second number.
    Saw,
    /// A search did not get to a condition, which then counts as false.
    PassedOver,
    /// A decorator refused a search.
    Block,
    /// A step is about to evaluate an observer.
    Look,
    /// The second number is the index of the lane.
    Leave,
    Restart,
    Takeover,
    /// A takeover found nothing to run.
    Fruitless,
    /// A parallel was decided, with a status.
    Decide,
    /// The second number says whether the agent will restart.
    Stop,
    /// A composite begins to weigh its children.
    Weigh,
    /// A child's score or weight has the bits that are the second number.
    Worth,
    /// A composite chose the child that is the second number, or with -1 none.
    Choose,
    /// An observer has a reason to look, but waits for the `uninterruptible` that is the second number.
    Held,
    /// Something took the message that is being offered.
    Heard,
    ServiceEnter,
    ServiceTick,
    ServiceExit,
    /// The part, or [`GAME`], changed the key that is the second number.
    Write,
    /// The push whose index is the second number found its list full.
    Full,
    /// The top branch gave the status that is the second number.
    PassEnd,
    /// A search came to a branch, for a first run or a repeat.
    Reach,
    /// A search sets out for the branch of a request. The second number is not 0 for a trial (4.7).
    Aim,
    /// A search turned back at a loop that has no run to make, or at an empty composite.
    Bypass,
    /// The abort that has just begun takes time.
    Linger,
}
