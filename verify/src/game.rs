//! The game within a tick. Each choice that the code asks for is taken from a tape, so only those branch.

use std::cell::{Cell, RefCell};

use ramus_compiler::plan::tree::{LaneId, NodeId, Part, PartId};
use ramus_runtime::abi::{Errand, OUT_KEY, Signal, header, service, status, task};
use ramus_runtime::host::probe::{Agent, Ask, Player};
use ramus_runtime::place::Width;
use ramus_runtime::schema::{ExternKind, Hook};
use ramus_runtime::state::{Memory, Read, Sink, Source};

use crate::model::{Model, SMALL_RANGE};

/// A draw is a number below this.
pub const DRAWS: u32 = 1 << 24;
/// One move is tried in this many ways at most.
pub const MOST_WAYS: usize = 4096;
/// As a crowd has it (rule 10.6).
const MAILBOX: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    /// A task started, or another branch became active.
    Start(NodeId),
    /// A task failed for an argument that was `none`.
    Skip(NodeId),
    /// An observer's request was accepted.
    Fire(PartId),
    /// With the observer, if one did it.
    Abort(NodeId, Option<PartId>),
    /// An extern, and the index of its answer.
    Answer(u32, u32),
    /// An extern service or task ticked; and then it wrote a parameter's key with the value of this index.
    Serve(u32),
    Out {
        param: u32,
        key: u32,
        value: u32,
    },
    /// With whether it was for a delay.
    Draw(u32, bool),
}

/// Where the choices past the end of the tape come from.
#[derive(Clone, Copy, Default)]
pub enum Mood {
    /// Each is the first.
    #[default]
    First,
    Random(u64),
    /// As `Random`, but a draw is any number, with its true chance.
    Fair(u64),
}

/// SplitMix64.
pub fn random(state: &mut u64, below: usize) -> usize {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((u128::from(mixed ^ mixed >> 31) * below as u128) >> 64) as usize
}

pub struct Game<'a> {
    model: &'a Model<'a>,
    /// The choices of the move, each with the number of its options; and how many it has made.
    pub tape: RefCell<Vec<(u32, u32)>>,
    pub made: Cell<usize>,
    pub mood: Cell<Mood>,
    /// While the inputs are held still, the answer of each extern. Nothing then writes an `out` key.
    pub held: RefCell<Option<Vec<u32>>>,
    pub events: RefCell<Vec<Event>>,
    /// Of each claim's cause, and of what it expects.
    pub truths: RefCell<Vec<[bool; 2]>>,
    /// The arguments of the message that is being offered.
    pub payload: RefCell<Vec<u8>>,
    /// What the agent has sent to itself.
    pub mail: RefCell<Vec<(u32, Vec<u8>)>>,
    cause: Cell<Option<PartId>>,
    /// For the next draw.
    options: RefCell<Vec<u32>>,
    weights: RefCell<Vec<f64>>,
    is_delay: Cell<bool>,
}

/// As a test's `draws` has it.
pub fn draw_at(fraction: f64) -> u32 {
    ((fraction as f32 * DRAWS as f32) as u32).min(DRAWS - 1)
}

impl<'a> Game<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let (tape, made, mood, held, events, truths, payload, mail, cause, options, weights, is_delay) =
            Default::default();
        Self { model, tape, made, mood, held, events, truths, payload, mail, cause, options, weights, is_delay }
    }

    fn roll(&self, below: usize) -> u32 {
        let mut mood = self.mood.get();
        let (Mood::Random(state) | Mood::Fair(state)) = &mut mood else { return 0 };
        let choice = random(state, below);
        self.mood.set(mood);
        choice as u32
    }

    pub fn choose(&self, options: usize) -> usize {
        if options < 2 {
            return 0;
        }
        let (mut tape, at) = (self.tape.borrow_mut(), self.made.replace(self.made.get() + 1));
        if at == tape.len() {
            tape.push((self.roll(options), 0));
        }
        tape[at] = (tape[at].0.min(options as u32 - 1), options as u32);
        tape[at].0 as usize
    }

    /// Turns the tape into the next that the move has yet to try, if there is one.
    pub fn next_tape(&self) -> bool {
        let mut tape = self.tape.borrow_mut();
        while tape.pop_if(|(choice, options)| *choice + 1 == *options).is_some() {}
        tape.last_mut().map(|(choice, _)| *choice += 1).is_some()
    }

    fn note(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    /// The draws that are worth trying for a range: one for each outcome that the script can tell from the others.
    fn offer(&self, ask: Ask, data: Memory) {
        let (mut options, thresholds, dt) = (self.options.borrow_mut(), &self.model.thresholds, self.model.dt);
        if ask == Ask::Float {
            let [low, high] = [0, 4].map(|offset| f64::from(f32::from_bits(data.load(offset, Width::F32) as u32)));
            let mut cuts: Vec<f64> =
                thresholds.iter().map(|x| (x - low) / (high - low)).filter(|x| 0.0 < *x && *x < 1.0).collect();
            cuts.sort_by(f64::total_cmp);
            options
                .extend([0, DRAWS - 1].into_iter().chain(cuts.windows(2).map(|two| draw_at((two[0] + two[1]) / 2.0))));
            return;
        }
        let [low, high] = [0, 8].map(|offset| i128::from(data.load(offset, Width::I64) as i64));
        let (count, dt) = (high - low + 1, i128::from(dt));
        if ask == Ask::Delay {
            let ticks = ((low + dt - 1) / dt..=(high + dt - 1) / dt).take(MOST_WAYS + 1);
            return options
                .extend(ticks.map(|tick| (((tick * dt).min(high) - low) * i128::from(DRAWS) / count) as u32));
        }
        let near = thresholds.iter().flat_map(|&x| [-1, 0, 1].map(|side| x as i128 + side));
        let all = (low..high).take(if count <= SMALL_RANGE.into() { usize::MAX } else { 1 });
        let numbers = all.chain(near).chain([high]).filter(|number| (low..=high).contains(number));
        // The middle of its share, in as few digits as keep it there.
        let scale = 10f64.powi(count.ilog10() as i32 + 2);
        options.extend(
            numbers.map(|number| draw_at((((number - low) as f64 + 0.5) / count as f64 * scale).round() / scale)),
        );
        options.sort_unstable();
        options.dedup();
    }

    fn draw(&self) -> u32 {
        let (mut options, mut weights) = (self.options.borrow_mut(), self.weights.borrow_mut());
        let (total, mut before): (f64, f64) = (weights.iter().sum(), 0.0);
        for weight in weights.drain(..) {
            options.push(draw_at((before + weight / 2.0) / total));
            before += weight;
        }
        let draw = match self.mood.get() {
            Mood::Fair(_) => self.roll(DRAWS as usize),
            Mood::First | Mood::Random(_) => options[self.choose(options.len())],
        };
        options.clear();
        self.note(Event::Draw(draw, self.is_delay.take()));
        draw
    }

    /// The first choice for each `out` key is to leave it alone.
    fn serve(&self, agent: Agent, external: u32, data: Memory, mut offset: u32) {
        let schema = self.model.schema();
        self.note(Event::Serve(external));
        for (param, declared) in (0..).zip(&schema.externs[external as usize].params) {
            offset += declared.size();
            if !declared.out || self.held.borrow().is_some() {
                continue;
            }
            let key = data.load(offset - declared.size(), OUT_KEY) as u32;
            let (domain, place) = (&self.model.keys[key as usize], &schema.keys[key as usize]);
            let present = if place.shared { agent.shared() } else { agent.state() }.part(place.offset, place.ty.size());
            let same = domain.iter().position(|(_, bytes)| bytes.iter().zip(present.0).all(|(a, b)| *a == b.get()));
            if let Some(other) = self.choose(domain.len() + usize::from(same.is_none())).checked_sub(1) {
                let value = other + usize::from(same.is_some_and(|same| same <= other));
                agent.write(key, &domain[value].1);
                self.note(Event::Out { param, key, value: value as u32 });
            }
        }
    }
}

impl Player for Game<'_> {
    fn signal(&self, agent: Agent, signal: Signal, data: Memory) {
        let (plan, first) = (&self.model.plan, data.load(0, Width::I32) as u32);
        match signal {
            Signal::Start | Signal::Enter | Signal::Skip
                if let Part::Node(node) = plan.tree.parts[first as usize].1 =>
            {
                self.note(if signal == Signal::Skip { Event::Skip(node) } else { Event::Start(node) })
            }
            Signal::Leave | Signal::Restart | Signal::Takeover => {
                self.cause.set(Some(PartId(first)));
                self.note(Event::Fire(PartId(first)));
            }
            Signal::Abort => {
                let leaf = agent.state().read(plan.layout.lanes[first as usize].leaf);
                self.note(Event::Abort(plan.tree.lane(LaneId(first))[leaf as usize - 1], self.cause.get()));
            }
            _ => self.cause.set(None),
        }
    }

    fn ask(&self, ask: Ask, data: Memory) {
        match ask {
            Ask::Delay | Ask::Int | Ask::Duration | Ask::Float => {
                self.is_delay.set(ask == Ask::Delay);
                self.offer(ask, data)
            }
            Ask::Weight => self.weights.borrow_mut().push(f32::from_bits(data.load(0, Width::F32) as u32).into()),
            Ask::Draw => data.store(0, Width::I32, self.draw().into()),
            Ask::Claim => self.truths.borrow_mut().push([0, 1].map(|offset| data.load(offset, Width::U8) != 0)),
        }
    }

    fn errand(&self, agent: Agent, errand: Errand, data: Memory) {
        if errand == Errand::Receive {
            let payload = self.payload.borrow();
            return data.write(0, &payload[..payload.len().min(data.0.len())]);
        }
        let (message, codec, mut mail) =
            (data.load(0, Width::I32) as u32, &self.model.program().codec, self.mail.borrow_mut());
        let ty = self.model.schema().payloads[message as usize];
        let size = ty.map_or(0, |ty| ty.size());
        if errand == Errand::Send
            && data.load(4 + size, Width::I64) == agent.state().read(header::ENTITY)
            && mail.len() < MAILBOX
        {
            let mut payload = vec![0; size as usize];
            ty.inspect(|&ty| Sink::new(Memory::new(&mut payload), codec).copy(0, ty, Source::new(data, 4, codec)));
            mail.push((message, payload));
        }
    }

    fn hook(&self, agent: Agent, index: u32, data: Memory) -> i32 {
        let (external, hook) = self.model.schema().hooks[index as usize];
        let answers = &self.model.answers[external as usize];
        let declared = &self.model.schema().externs[external as usize];
        match (declared.kind, hook) {
            (ExternKind::Task, Hook::Start | Hook::Tick) if declared.params.iter().any(|param| param.out) => {
                (hook == Hook::Tick).then(|| self.serve(agent, external, data, task::ARGS));
                return status::RUNNING;
            }
            (ExternKind::Task, Hook::Start | Hook::Tick) => return status::LIVE,
            (ExternKind::Task, Hook::Abort) => return status::FAILURE,
            (ExternKind::Service, Hook::Tick) => self.serve(agent, external, data, service::ARGS),
            (ExternKind::Function, _) if !answers.is_empty() => {
                let held = self.held.borrow().as_ref().map(|held| held[external as usize] as usize);
                let answer = held.unwrap_or_else(|| self.choose(answers.len()));
                data.write(0, &answers[answer].1);
                self.note(Event::Answer(external, answer as u32));
            }
            _ => {}
        }
        status::UNCHANGED
    }
}
