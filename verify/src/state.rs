//! Canonical states: all that decides an agent's future and nothing else, as a few bytes.
//!
//! Times are relative, and what is dead is left out. Reading a state back fills in the rest from a new agent's block,
//! whose alarm rings at once and so works itself out again.

use ramus_compiler::hir::{Abort, Trigger};
use ramus_compiler::plan::Plan;
use ramus_compiler::plan::layout::Class;
use ramus_compiler::plan::tree::{LaneId, NodeId};
use ramus_runtime::abi::{NEVER, OUT_KEY, busy, header, life, status};
use ramus_runtime::host::probe::Agent;
use ramus_runtime::place::{Place, Width};
use ramus_runtime::schema::FieldKind;
use ramus_runtime::state::{Memory, Read};
use ramus_runtime::value::{Base, LENGTH, Type, Types};

use crate::clock::Clock;

/// Where a node shows in a block.
struct Spot {
    position: Place,
    leaf: Place,
    status: Place,
    numbers: [u64; 2],
    /// The parallel that its lane belongs to.
    owner: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq)]
enum When {
    Always,
    Active(NodeId),
    Leaf(NodeId),
    Running(NodeId),
}

#[derive(Clone, Copy)]
enum Kind {
    Bits(Width),
    Value(Type),
    Deadline,
    Paced,
    /// Of a service on this node, or of a top one.
    Since(Option<NodeId>),
    Beat,
    Moment,
}

pub struct Form {
    spots: Vec<Spot>,
    /// A field comes after all that say whether it is alive.
    fields: Vec<(When, Vec<(u32, Kind)>)>,
    shared: Vec<(u32, Type)>,
    /// For each byte of the observers' three sets, where it lies, and its bits that matter even while they do not watch.
    observers: Vec<([u32; 3], u64)>,
    /// Those that can only leave their own branch, with their bytes and bits. They stop watching when that is closed.
    leavers: Vec<(usize, u64, NodeId)>,
    beat: Option<Place>,
    types: Types,
    new: [Vec<u8>; 2],
    dt: i64,
}

pub fn put(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn take(bytes: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    while let [byte, rest @ ..] = *bytes {
        (*bytes, number, shift) = (rest, number | u64::from(byte & 0x7f) << shift, shift + 7);
        if *byte < 0x80 {
            break;
        }
    }
    number
}

/// Makes a small number small, whatever its sign.
fn fold(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

fn unfold(bits: u64) -> i64 {
    (bits >> 1) as i64 ^ -((bits & 1) as i64)
}

impl Form {
    /// `arguments` is whether a claim asks with what arguments a task runs.
    pub fn new(plan: &Plan, clock: &Clock, dt: i64, arguments: bool) -> Self {
        let (tree, layout) = (&plan.tree, &plan.layout);
        let spot = |node: &ramus_compiler::plan::tree::Node| {
            let (lane, owner) = (layout.lanes[node.lane.0 as usize], tree.top(node.lane).parent);
            Spot {
                position: lane.position,
                leaf: lane.leaf,
                status: lane.status,
                numbers: node.numbers.map(u64::from),
                owner,
            }
        };
        let mut fields: Vec<(When, Vec<_>)> = vec![(When::Always, vec![(header::LIFE.offset, Kind::Bits(Width::U8))])];
        let mut add = |when, item| match fields.last_mut() {
            Some((last, items)) if *last == when => items.push(item),
            _ => fields.push((when, vec![item])),
        };
        for (field, &class) in layout.fields.iter().zip(&layout.classes) {
            let (kind, branch) = match (class, field.kind) {
                (Class::Local(id), _) if clock.moments.contains(&id) => (Kind::Moment, None),
                (Class::Argument, FieldKind::Key(_)) => (Kind::Bits(OUT_KEY), None),
                (Class::Argument, _) if !arguments => continue,
                (Class::Local(_) | Class::Argument, FieldKind::Value(ty)) => (Kind::Value(ty), None),
                (Class::Plain(branch), FieldKind::Number(width)) => (Kind::Bits(width), branch),
                (Class::Deadline(branch), _) => (Kind::Deadline, branch),
                (Class::Paced, _) => (Kind::Paced, None),
                (Class::Since(id), _) => (Kind::Since(Some(tree[id].node).filter(|_| !tree[id].top)), None),
                (Class::Beat, _) => (Kind::Beat, None),
                (Class::Observer | Class::Bookkeeping, _) => continue,
                (Class::Plain(_) | Class::Local(_) | Class::Argument, _) => {
                    unreachable!("{} has no such class", field.name)
                }
            };
            let when = match field.scope.map(|(lane, number)| tree.lane(LaneId(lane))[number as usize - 1]) {
                Some(leaf) if tree[leaf].source.kind.is_task() => When::Running(leaf),
                Some(leaf) => When::Leaf(leaf),
                None => branch.map_or(When::Always, When::Active),
            };
            add(when, (field.offset, kind));
        }
        layout
            .keys
            .iter()
            .filter(|key| !key.shared)
            .for_each(|key| add(When::Always, (key.offset, Kind::Value(key.ty))));

        let sets = |byte: u32| [&layout.watching, &layout.changed, &layout.held].map(|words| words[0].offset + byte);
        let mut observers: Vec<_> =
            (0..layout.observers.len().div_ceil(8) as u32).map(|byte| (sets(byte), 0)).collect();
        let mut leavers = Vec::new();
        for (bit, &id) in layout.observers.iter().enumerate() {
            if matches!(tree[id].source.kind.trigger(), Some(Trigger::Message | Trigger::Scores)) {
                observers[bit / 8].1 |= 1 << (bit % 8);
            } else if tree[id].source.abort == Abort::Myself {
                leavers.push((bit / 8, 1 << (bit % 8), tree[id].node));
            }
        }
        Self {
            spots: tree.nodes.iter().map(spot).collect(),
            fields,
            shared: layout.keys.iter().filter(|key| key.shared).map(|key| (key.offset, key.ty)).collect(),
            observers,
            leavers,
            beat: layout.beat,
            types: tree.program.codec.types.clone(),
            new: [layout.state.clone(), layout.shared.clone()],
            dt,
        }
    }

    /// Whether one of a lane's numbers is that of the node, or of one inside it.
    #[inline]
    fn contains(&self, state: Memory, node: NodeId, place: impl Fn(&Spot) -> Place) -> bool {
        let spot = &self.spots[node.0 as usize];
        (spot.numbers[0]..=spot.numbers[1]).contains(&state.read(place(spot)))
            && spot.owner.is_none_or(|owner| self.is_leaf(state, owner))
    }

    fn is_leaf(&self, state: Memory, node: NodeId) -> bool {
        self.contains(state, node, |spot| spot.leaf)
    }

    #[inline]
    pub fn is_active(&self, state: Memory, node: NodeId) -> bool {
        self.contains(state, node, |spot| spot.position)
    }

    #[inline]
    pub fn is_running(&self, state: Memory, task: NodeId) -> bool {
        self.contains(state, task, |spot| spot.leaf)
            && state.has(self.spots[task.0 as usize].status, status::LIVE | status::TICKS)
    }

    #[inline]
    fn holds(&self, state: Memory, when: When) -> bool {
        match when {
            When::Always => true,
            When::Active(node) => self.is_active(state, node),
            When::Leaf(node) => self.is_leaf(state, node),
            When::Running(node) => self.is_running(state, node),
        }
    }

    fn serves(&self, state: Memory, node: Option<NodeId>) -> bool {
        node.map_or_else(|| !state.has(header::LIFE, life::NEW | life::ENDED), |node| self.is_leaf(state, node))
    }

    pub fn write(&self, agent: Agent, now: i64, out: &mut Vec<u8>) {
        let state = agent.state();
        let flags = state.read(header::BUSY) as i32;
        out.push(((flags & busy::SERVED) | (i32::from(flags & !busy::SERVED != 0) * busy::STEP)) as u8);
        for &(offset, kind) in
            self.fields.iter().filter(|(when, _)| self.holds(state, *when)).flat_map(|(_, items)| items)
        {
            let time = || state.load(offset, Width::I64) as i64;
            let number = match kind {
                Kind::Value(ty) => {
                    self.write_value(state, offset, ty, out);
                    continue;
                }
                Kind::Bits(width) => state.load(offset, width),
                Kind::Deadline | Kind::Paced if time() > NEVER / 2 => 1,
                Kind::Deadline if time() <= now => 0,
                Kind::Deadline => ((time() - now) as u64).div_ceil(self.dt as u64) + 1,
                Kind::Paced if time() == 0 => 0,
                Kind::Paced => fold(time() - now) + 2,
                Kind::Since(node) => fold(if self.serves(state, node) { now - time() } else { time() }),
                Kind::Beat => match state.load(offset, Width::U8) {
                    0 => 0,
                    beat => 1 + u64::from(self.beat.is_some_and(|present| state.read(present) == beat)),
                },
                Kind::Moment => fold(time().saturating_sub(now).max(-1)),
            };
            put(out, number);
        }
        for (byte, &([watching, changed, held], always)) in self.observers.iter().enumerate() {
            let closed = self.leavers.iter().filter(|leaver| leaver.0 == byte && !self.is_active(state, leaver.2));
            let watching = closed.fold(state.load(watching, Width::U8), |bits, leaver| bits & !leaver.1);
            out.push(watching as u8);
            out.extend([changed, held].map(|set| (state.load(set, Width::U8) & (watching | always)) as u8));
        }
        self.shared.iter().for_each(|&(offset, ty)| self.write_value(agent.shared(), offset, ty, out));
    }

    pub fn read(&self, agent: Agent, now: i64, bytes: &mut &[u8]) {
        let state = agent.state();
        state.write(0, &self.new[0]);
        agent.shared().write(0, &self.new[1]);
        state.set(header::BUSY, take(bytes));
        for &(offset, kind) in
            self.fields.iter().filter(|(when, _)| self.holds(state, *when)).flat_map(|(_, items)| items)
        {
            if let Kind::Value(ty) = kind {
                self.read_value(state, offset, ty, bytes);
                continue;
            }
            let time = match (kind, take(bytes)) {
                (Kind::Bits(width), bits) => {
                    state.store(offset, width, bits);
                    continue;
                }
                (Kind::Beat | Kind::Value(_), beat) => {
                    state.store(offset, Width::U8, beat);
                    continue;
                }
                (Kind::Deadline | Kind::Paced, 0) => 0,
                (Kind::Deadline | Kind::Paced, 1) => NEVER,
                (Kind::Deadline, ticks) => now + (ticks as i64 - 1) * self.dt,
                (Kind::Paced, left) => now + unfold(left - 2),
                (Kind::Since(node), age) if self.serves(state, node) => now - unfold(age),
                (Kind::Since(_), owed) => unfold(owed),
                (Kind::Moment, left) => now.saturating_add(unfold(left)),
            };
            state.store(offset, Width::I64, time as u64);
        }
        for set in self.observers.iter().flat_map(|(sets, _)| sets) {
            state.store(*set, Width::U8, bytes.split_off_first().map_or(0, |&byte| byte.into()));
        }
        self.shared.iter().for_each(|&(offset, ty)| self.read_value(agent.shared(), offset, ty, bytes));
    }

    fn write_value(&self, memory: Memory, offset: u32, ty: Type, out: &mut Vec<u8>) {
        self.scalars(offset, ty, &mut |offset, width| {
            let bits = memory.load(offset, width);
            put(out, if width == Width::F32 { (bits as u32).swap_bytes().into() } else { fold(bits as i64) });
            bits
        });
    }

    fn read_value(&self, memory: Memory, offset: u32, ty: Type, bytes: &mut &[u8]) {
        self.scalars(offset, ty, &mut |offset, width| {
            let bits = take(bytes);
            let bits = if width == Width::F32 { (bits as u32).swap_bytes().into() } else { unfold(bits) as u64 };
            memory.store(offset, width, bits);
            bits
        });
    }

    /// Visits the scalars of a value that mean something. `visit` gives each one's bits.
    #[inline]
    fn scalars(&self, mut offset: u32, ty: Type, visit: &mut impl FnMut(u32, Width) -> u64) {
        if !ty.is_aggregate() {
            return ty.scalars(offset).for_each(|(offset, width)| _ = visit(offset, width));
        }
        if ty.optional && visit(offset, Width::U8) == 0 {
            return;
        }
        offset += u32::from(ty.optional);
        if let Base::List(id) = ty.base {
            let list = self.types.list(id);
            (0..visit(offset, LENGTH) as u32)
                .for_each(|index| self.scalars(offset + list.offset(index), list.element, visit));
        } else if let Base::Struct(id) = ty.base {
            self.types
                .structure(id)
                .fields
                .iter()
                .for_each(|field| self.scalars(offset + field.offset, field.ty, visit));
        }
    }
}
