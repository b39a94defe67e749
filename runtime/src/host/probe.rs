//! One agent outside any crowd, for a search of its states: its blocks lie open, its entries are run one by one, and
//! a [`Player`] answers all its calls.

use std::cell::RefCell;

use super::{Agents, BatchView, Context, CrowdView, Engine, Frame, Slot, Table};
use crate::abi::{self, Entry, Errand, GAME, Signal, input};
use crate::engine::image::Image;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::state::{Blocks, Memory, Source, life};
use crate::value::Codec;

/// What code for a probe says through the trace hook, beside the signals. Its data holds two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ask {
    /// The next draw is of a delay, an `int`, a duration or a float between these.
    Delay,
    Int,
    Duration,
    Float,
    /// The next draw is among some weights, and this is one more.
    Weight,
    /// Its data takes the draw, as an `I32` of 24 bits.
    Draw,
    /// The truth of the next claim's cause, and of what it expects.
    Claim,
}

impl Ask {
    pub const ALL: [Ask; 7] = [Ask::Delay, Ask::Int, Ask::Duration, Ask::Float, Ask::Weight, Ask::Draw, Ask::Claim];

    pub fn detail(self) -> u32 {
        Signal::ALL.len() as u32 + self as u32
    }
}

/// The game, as a probe meets it. A panic in it goes on when the entry has returned.
pub trait Player {
    fn signal(&self, agent: Agent, signal: Signal, data: Memory);
    fn ask(&self, ask: Ask, data: Memory);
    /// Any that is about a message.
    fn errand(&self, agent: Agent, errand: Errand, data: Memory);
    /// The hook with this index among the schema's.
    fn hook(&self, agent: Agent, index: u32, data: Memory) -> i32;
}

/// The blocks of a probe's agent.
#[derive(Clone, Copy)]
pub struct Agent<'a>(&'a Context<'a>);

impl<'a> Agent<'a> {
    #[inline]
    pub fn state(self) -> Memory<'a> {
        self.0.state()
    }

    #[inline]
    pub fn shared(self) -> Memory<'a> {
        self.0.shared()
    }

    /// Writes a key with a value as it lies in memory, and says whether it changed. Its observers are marked at once,
    /// even if it is shared.
    pub fn write(self, key: u32, value: &[u8]) -> bool {
        let CrowdView { schema, codec, .. } = self.0.crowd;
        let key = &schema.keys[key as usize];
        Blocks::new(self.state(), self.shared()).write((schema, codec), (key, key.ty), Some(|| GAME), |sink, at| {
            sink.copy(at, key.ty, Source::new(value, 0, codec))
        })
    }

    /// Finishes the running task of a lane.
    pub fn finish(self, lane: u32, outcome: Outcome) {
        life::conclude(self.state(), self.0.crowd.schema.lanes[lane as usize].status, outcome);
    }
}

pub struct Probe<'a> {
    pub agent: Agent<'a>,
    engine: RefCell<Engine<'a>>,
}

impl Probe<'_> {
    /// Lends `run` a probe of an image's traced build, with the blocks of a new agent.
    pub fn with<P: Player, T>(
        image: &Image,
        codec: &Codec,
        mut player: &P,
        run: impl FnOnce(Probe) -> T,
    ) -> Result<T, Error> {
        let (schema, code, mut result) = (image.schema(), image.code(true)?, None);
        let (mut state, mut shared, outbox) = (schema.state.clone(), schema.shared.clone(), RefCell::default());
        let (stride, squad_size) = (abi::stride(state.len() as u32) as usize, shared.len());
        state.resize(stride, 0);
        let agents = Agents { blocks: Memory::new(&mut state), stride, squads: Memory::new(&mut shared), squad_size };
        let (squads, keys, messages, peers, payloads, shortcuts, clock, ticks) = Default::default();
        let crowd = CrowdView {
            schema,
            codec,
            generations: &[1],
            squads,
            keys,
            messages,
            peers,
            payloads,
            shortcuts,
            clock,
            ticks,
        };
        let trace = Slot::new(|player: &mut &P, Frame { cx, data, detail, .. }| {
            match Signal::ALL.get(detail as usize) {
                Some(&signal) => player.signal(Agent(cx), signal, data),
                None => player.ask(Ask::ALL[detail as usize - Signal::ALL.len()], data),
            }
            0
        });
        let errand = Slot::new(|player: &mut &P, Frame { cx, data, detail, .. }| {
            match abi::Errand::ALL[detail as usize] {
                mail @ (Errand::Receive | Errand::Send | Errand::SendToSquad) => player.errand(Agent(cx), mail, data),
                own @ (Errand::Stop | Errand::Restart | Errand::Renew) => cx.run_errand(own, data),
            }
            0
        });
        let hook = |_| Slot::new(|player: &mut &P, frame| player.hook(Agent(frame.cx), frame.detail, frame.data));
        let slots = [Slot::absent(), trace, errand].into_iter().chain(schema.hooks.iter().map(hook));
        Table::default().lend(&mut player, slots, BatchView { crowd, agents, outbox: &outbox }, |cx| {
            let mut machine = None;
            result = Some(run(Probe { agent: Agent(cx), engine: RefCell::new(Engine::new(code, &mut machine)) }));
        });
        Ok(result.expect("a table runs what it is lent to"))
    }

    /// Runs an entry at a time of the agent's clock.
    #[inline]
    pub fn run(&self, entry: Entry, [now, dt]: [i64; 2], message: u32) -> i64 {
        let cx = self.agent.0;
        cx.input().set(input::NOW, now as u64);
        cx.input().set(input::DT, dt as u64);
        cx.input().set(input::MESSAGE, message.into());
        let wake = cx.run(&mut self.engine.borrow_mut(), entry);
        if cx.is_muted()
            && let Some((_, Ok(panic))) = cx.outbox.borrow_mut().panic.take().map(|(slot, it)| (slot, it.into_inner()))
        {
            std::panic::resume_unwind(panic);
        }
        wake
    }
}
