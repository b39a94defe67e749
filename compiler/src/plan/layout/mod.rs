//! Where everything lies in an agent's block. The plain and the traced build share one layout.
//!
//! Nothing is padded. A lane's fields end with its status, and whatever its leaf needs comes next: a task's
//! frame, or a parallel's lanes. Only one leaf runs at a time, so all leaves of a lane share those bytes.

mod keys;
mod nodes;

use std::collections::BTreeMap;

use ramus_runtime::abi::{NEVER, OUT_KEY, busy, header, life, task};
use ramus_runtime::ir::{Place, Space, Width};
use ramus_runtime::schema::{Field, FieldKind, Key, PartId};
use ramus_runtime::state::{Memory, Sink};
use rustc_hash::FxHashMap;

pub use self::keys::is_required;
use super::Mocks;
use super::usage::Usage;
use crate::hir::{self, Body, CallableId, DecoratorKind, ExprKind, HookKind, LocalId, LocalKind, Program, Trigger};
use crate::plan::tree::{DecoratorId, KeyIndex, LaneId, NodeId, ServiceId, Tree};

#[derive(Default)]
pub struct Layout {
    /// A new agent's block, and a new squad's.
    pub state: Vec<u8>,
    pub shared: Vec<u8>,
    /// Everything but the keys, the generator and what can be worked out again. Snapshots store these names.
    pub fields: Vec<Field>,
    /// For each field.
    pub classes: Vec<Class>,
    pub keys: Vec<Key>,
    pub lanes: Vec<LaneLayout>,
    pub services: Vec<ServiceLayout>,
    /// A deadline, a loop's remaining runs, or the next index of an `@each`.
    pub timers: FxHashMap<DecoratorId, Place>,
    /// The index at which an `@each` resumes.
    pub resumes: FxHashMap<DecoratorId, Place>,
    /// The child at which a sequence resumes; whether an `uninterruptible` holds; the verdict of a parallel that can be
    /// held; or the first of the bytes that say which children have been tried.
    pub memories: FxHashMap<NodeId, Place>,
    /// The observers in order. Each has the bit of its position here.
    pub observers: Vec<DecoratorId>,
    /// The bits of the cooldowns with each tag.
    pub tagged: FxHashMap<u32, Vec<u32>>,
    /// The words of bits that say which observers are watching, have a reason to look, and last saw `true`. For an
    /// `@on` the last is its latch.
    pub watching: Vec<Place>,
    pub changed: Vec<Place>,
    pub held: Vec<Place>,
    /// In a tree with many of those words, a bit for each [section](Self::section) in which a watching observer may
    /// have a reason to look. Too many bits do no harm, so a new or restored agent has them all.
    pub summary: Option<Place>,
    /// No service or observer has a timer that runs out before this. `None` if none has a timer.
    pub alarm: Option<Place>,
    /// By a number of cleanups, the words of the observers that are in more than that many.
    pub in_cleanups: Vec<Vec<i64>>,
    /// In a tree with cleanups, 1 and 2 in turns from step to step.
    pub beat: Option<Place>,
    pub generator: Option<Place>,
    pub seen_epoch: Option<Place>,
    /// How many tokens the agent holds of each key that it can claim.
    pub tokens: BTreeMap<KeyIndex, Place>,
}

/// What a field says about an agent's future, for whoever tells states apart. One with a node says nothing while that
/// is not active.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// Its bits, at any time.
    Plain(Option<NodeId>),
    /// In which tick it is due.
    Deadline(Option<NodeId>),
    /// The same of a service whose `dt` follows from it, so every nanosecond counts. 0 is before its first tick.
    Paced,
    /// See [`ServiceLayout::since`].
    Since(ServiceId),
    /// Whether it is 0, the present [beat](Layout::beat) or the other.
    Beat,
    /// One bit of the observers' sets.
    Observer,
    /// A parameter or a variable of a script's task or service.
    Local(LocalId),
    /// An argument of an extern task, which only the game reads.
    Argument,
    /// Nothing that the script can tell.
    Bookkeeping,
}

const PLAIN: Class = Class::Plain(None);

#[derive(Clone, Copy)]
pub struct LaneLayout {
    /// In a lane that can be held: whether its search may only go up in this step, and where it has paused. That is
    /// four times a node's number, plus two if its loop is yet to repeat, plus one for failure. 0 is nowhere.
    pub pause: Option<[Place; 2]>,
    /// In a cleanup's lane, the beat of its last step.
    pub stepped: Option<Place>,
    /// A request that waits to be carried out: twice its node's number, plus one for a leave. 0 is none.
    pub request: Place,
    /// The number of the deepest active node.
    pub position: Place,
    /// The number of the leaf that the last search settled on. The services on its path are the running ones.
    pub leaf: Place,
    pub status: Place,
}

impl LaneLayout {
    /// Where an extern task's frame starts.
    pub fn frame(self) -> u32 {
        self.status.offset - task::STATUS
    }

    pub fn run(self) -> Place {
        Place::new(Space::State, self.frame() + task::RUN, Width::I32)
    }
}

pub struct ServiceLayout {
    pub deadline: Place,
    /// While it runs, the time from which its next `dt` counts; otherwise how much of that it is owed.
    pub since: Option<Place>,
    /// In the place of that, for one that always runs at one pace: how long before its deadline it last ticked.
    pub period: Option<i64>,
    /// Whether its variables have their first values, if those are not constants.
    pub ready: Option<Place>,
    /// Where its variables start.
    pub frame: u32,
}

/// The offsets of a scripted task's arguments and variables from its lane's status, or of a service's variables.
pub fn frame_of(program: &Program, id: CallableId, body: &Body) -> Vec<(LocalId, u32)> {
    let is_task = program[id].kind == hir::CallableKind::Task;
    let params = program[id].params.iter().copied().filter(|&param| is_task && program[param].kind == LocalKind::Param);
    let mut offset = u32::from(is_task);
    let place = |local: LocalId| {
        let size = program[local].ty.stored().size();
        offset += size;
        (local, offset - size)
    };
    params.chain(body.variables.iter().map(|&(local, _)| local)).map(place).collect()
}

/// Groups bits that are in order by their word, with the mask of each group.
pub fn by_word(bits: &[u32]) -> impl Iterator<Item = (usize, i64, &[u32])> {
    bits.chunk_by(|a, b| a / 64 == b / 64)
        .map(|bits| (bits[0] as usize / 64, bits.iter().fold(0, |mask, bit| mask | 1 << (bit % 64)), bits))
}

struct Allocator<'a, 'p> {
    tree: &'a Tree<'p>,
    mocks: Mocks<'p>,
    layout: Layout,
    next: u32,
    /// The lane and leaf that the bytes being handed out belong to.
    scope: Option<(u32, u32)>,
    /// Whether they outlast a restart.
    lasting: bool,
}

impl Layout {
    pub fn new<'p>(tree: &Tree<'p>, usage: &Usage, mocks: Mocks<'p>) -> Self {
        let mut allocator = Allocator { tree, mocks, layout: Layout::default(), next: 0, scope: None, lasting: false };
        allocator.take(header::SIZE);
        allocator.layout.observers = tree.observers().collect();
        let timed = tree.observers().any(|observer| Layout::is_timed(tree, observer));
        // Many trees have one service as their only timer, which is then the alarm itself.
        let own_alarm = timed || !matches!(tree.services[..], [] | [crate::plan::tree::Service { top: true, .. }]);
        let is_shared = |&key: &u32| matches!(tree.keys[key as usize], hir::Place::Key(id) if tree.program[id].shared);
        let observes_shared = tree.observers().any(|observer| tree[observer].uses.keys.iter().any(is_shared));

        // What every tick reads comes first, so that in a tree of any size it lies in a cache line or two.
        allocator.layout.seen_epoch = observes_shared.then(|| allocator.place(Width::I64));
        let alarm = own_alarm.then(|| allocator.place(Width::I64));
        let unset = Place::new(Space::State, 0, Width::U8);
        allocator.layout.lanes =
            vec![
                LaneLayout { pause: None, stepped: None, request: unset, position: unset, leaf: unset, status: unset };
                tree.lanes.len()
            ];
        allocator.lane(LaneId(0));
        (0..tree.services.len() as u32).for_each(|service| allocator.service(ServiceId(service)));
        allocator.layout.alarm = alarm.or(allocator.layout.services.first().map(|only| only.deadline));
        allocator.keys();
        allocator.observers();
        allocator.readers();
        allocator.timers();
        allocator.tokens();
        allocator.memories();
        allocator.layout.generator = usage.draws.then(|| allocator.place(Width::I64));

        let mut layout = allocator.layout;
        layout.state[header::BUSY.offset as usize] = busy::STEP as u8;
        layout.state[header::LIFE.offset as usize] = life::NEW as u8;
        layout
    }

    pub fn bit(&self, observer: DecoratorId) -> Option<u32> {
        self.observers.binary_search(&observer).ok().map(|bit| bit as u32)
    }

    /// The bit of the summary that stands for an observer's bit.
    pub fn section(&self, bit: u32) -> u32 {
        bit / 64 / self.words_in_section()
    }

    pub fn words_in_section(&self) -> u32 {
        self.changed.len().div_ceil(64) as u32
    }

    /// The words, and the bits in them, that give these observers a reason to look.
    pub fn marks(&self, bits: &[u32]) -> Vec<(Place, u64)> {
        let sections = bits.iter().fold(0, |mask, &bit| mask | 1 << self.section(bit));
        let summary = self.summary.filter(|_| sections != 0).map(|summary| (summary, sections));
        by_word(bits).map(|(word, mask, _)| (self.changed[word], mask as u64)).chain(summary).collect()
    }

    /// The first bit of an observer at or after a decorator.
    pub fn bit_from(&self, decorator: u32) -> u32 {
        self.observers.partition_point(|observer| observer.0 < decorator) as u32
    }

    /// Whether an observer can come to have a reason to look by the passing of time.
    pub fn is_timed(tree: &Tree, observer: DecoratorId) -> bool {
        match tree[observer].source.kind.trigger() {
            Some(Trigger::Condition | Trigger::Scores) => tree[observer].uses.polled,
            Some(Trigger::Cooldown | Trigger::TimeLimit) => true,
            Some(Trigger::Message | Trigger::Token) | None => false,
        }
    }
}

impl Allocator<'_, '_> {
    fn take(&mut self, size: u32) -> u32 {
        self.next += size;
        self.layout.state.resize(self.layout.state.len().max(self.next as usize), 0);
        self.next - size
    }

    fn place(&mut self, width: Width) -> Place {
        Place::new(Space::State, self.take(width.size()), width)
    }

    fn name(&mut self, part: Option<PartId>, name: impl Into<String>, offset: u32, kind: FieldKind, class: Class) {
        self.layout.classes.push(class);
        self.layout.fields.push(Field {
            part,
            name: name.into(),
            offset,
            kind,
            scope: self.scope,
            lasting: self.lasting,
        });
    }

    fn number(&mut self, part: Option<PartId>, name: impl Into<String>, width: Width, class: Class) -> Place {
        let place = self.place(width);
        self.name(part, name, place.offset, FieldKind::Number(width), class);
        place
    }

    /// Hands out what outlasts a restart.
    fn lasting<T>(&mut self, take: impl FnOnce(&mut Self) -> T) -> T {
        self.lasting = true;
        let taken = take(self);
        self.lasting = false;
        taken
    }

    fn value(&mut self, part: PartId, local: LocalId, class: Class) -> u32 {
        let hir::Local { decl, ty, kind, .. } = &self.tree.program[local];
        let (size, field) = match kind {
            LocalKind::Out => (OUT_KEY.size(), FieldKind::Key(ty.stored())),
            _ => (ty.stored().size(), FieldKind::Value(ty.stored())),
        };
        let offset = self.take(size);
        self.name(Some(part), format!("local {}", decl.name), offset, field, class);
        offset
    }

    fn observers(&mut self) {
        let tree = self.tree;
        let count = self.layout.observers.len();
        let width = [(8, Width::U8), (16, Width::U16), (32, Width::I32)].into_iter().find(|&(bits, _)| count <= bits);
        let width = width.map_or(Width::I64, |(_, width)| width);
        let mut words = || (0..count.div_ceil(64)).map(|_| self.place(width)).collect::<Vec<_>>();
        (self.layout.watching, self.layout.changed, self.layout.held) = (words(), words(), words());
        if count > 128 {
            let summary = self.place(Width::I64);
            self.layout.state[summary.offset as usize..][..8].fill(0xff);
            self.layout.summary = Some(summary);
        }
        for (bit, observer) in (0..).zip(tree.observers()) {
            let decorator = &tree[observer];
            let (depth, in_cleanups) = (tree[decorator.node].cleanups_around as usize, &mut self.layout.in_cleanups);
            in_cleanups.resize(in_cleanups.len().max(depth), vec![0; count.div_ceil(64)]);
            in_cleanups[..depth].iter_mut().for_each(|words| words[bit as usize / 64] |= 1 << (bit % 64));
            if let DecoratorKind::Cooldown { tag: Some(tag), .. } = decorator.source.kind {
                self.layout.tagged.entry(tag).or_default().push(bit);
            }
            let sets = [
                ("watching", self.layout.watching[0]),
                ("changed", self.layout.changed[0]),
                ("held", self.layout.held[0]),
            ];
            for (name, first) in sets {
                self.name(
                    Some(decorator.part),
                    name,
                    first.offset + bit / 8,
                    FieldKind::Bit(1 << (bit % 8)),
                    Class::Observer,
                );
            }
        }
    }

    fn service(&mut self, id: ServiceId) {
        let service = &self.tree[id];
        let (part, body) = (service.part, self.mocks.body(self.tree.program, service.source.callable));
        let mut uses_dt = body.is_none();
        if let Some(block) = body.and_then(|body| body.hook(HookKind::Tick)) {
            crate::hir::walk::expressions(block, &mut |expr| uses_dt |= expr.any(&|expr| expr.kind == ExprKind::Dt));
        }
        let is_steady = service.top && service.source.deviation.is(0);
        let period =
            service.source.interval.number().filter(|period| uses_dt && is_steady && (1..=NEVER).contains(period));
        let class = if period.is_some() && body.is_some() { Class::Paced } else { Class::Deadline(None) };
        let deadline = self.number(Some(part), "deadline", Width::I64, class);
        let class = if body.is_some() { Class::Since(id) } else { Class::Bookkeeping };
        let since = (uses_dt && period.is_none()).then(|| self.number(Some(part), "since", Width::I64, class));
        let variables = body.map_or(&[][..], |body| &body.variables);
        let lazy = variables.iter().any(|(_, value)| value.constant().is_none());
        let ready = lazy.then(|| self.lasting(|this| this.number(Some(part), "ready", Width::U8, PLAIN)));
        let frame = self.next;
        for (local, value) in variables {
            let offset = self.lasting(|this| this.value(part, *local, Class::Local(*local)));
            let mut sink = Sink::new(Memory::new(&mut self.layout.state), &self.tree.program.codec);
            value.constant().into_iter().for_each(|known| sink.value(offset, value.ty.stored(), known));
        }
        self.layout.services.push(ServiceLayout { deadline, since, period, ready, frame });
    }
}
