//! A tree to IR. This is the one place where the execution rules are written; the engines know nothing of them.
//!
//! Each file lowers one group of rules, as methods of `Emitter`. The numbers in comments are those of the
//! rules in `docs/execution.md`.

mod branches;
mod choices;
mod cleanups;
mod code;
mod data;
mod holds;
mod keys;
mod life;
mod loops;
mod messages;
mod notes;
mod observers;
mod parallel;
mod paths;
mod probe;
mod routines;
mod search;
mod services;
mod step;
mod tasks;
mod tick;
mod timers;

use std::cell::RefCell;

use ramus_runtime::abi::{Entry, Errand, Signal, hook};
use ramus_runtime::ir::{Bytes, Module, Operand, Place, Space, Verified, Width};
use ramus_runtime::schema::PartId;
use ramus_runtime::value::Type;

pub use self::code::Request;
use self::code::TestBody;
use self::data::Scratch;
use self::routines::{Routine, Routines};
use crate::ir::builder::{Builder, int};
use crate::operations::Scalars;
use crate::plan::Plan;
use crate::plan::layout::{LaneLayout, Layout};
use crate::plan::tree::{LaneId, NodeId, Tree};
use crate::source::Files;

impl<'p> Plan<'p> {
    pub fn lower(&self, traced: bool) -> Verified {
        self.lower_with(traced, None, None)
    }

    fn lower_with(&self, traced: bool, test: Option<&TestBody<'p>>, probed: Option<&Files>) -> Verified {
        let routines = RefCell::new(Routines::default());
        Entry::ALL.into_iter().for_each(|entry| _ = routines.borrow_mut().id(Routine::Entry(entry as u8)));
        let (mut functions, scratch) = (Vec::new(), RefCell::new(Scratch::new(self.usage.payload_size)));
        while let Some(routine) = { routines.borrow().get(functions.len()) } {
            let builder = Builder::new(self.name(routine), self.results(routine));
            let emitter = Emitter {
                builder,
                plan: self,
                tree: &self.tree,
                layout: &self.layout,
                routines: &routines,
                scratch: &scratch,
                traced,
                test,
                probed,
            };
            emitter.define(routine);
            functions.push(emitter.builder.finish());
            scratch.borrow_mut().end_function();
        }
        let mut module = Module {
            functions,
            state_size: self.layout.state.len() as u32,
            shared_size: self.layout.shared.len() as u32,
            scratch: scratch.into_inner().finish(),
            hooks: hook::FIRST_EXTERN + self.usage.hooks.len() as u32,
            notes: self.notes(),
        };
        let routine = |index| routines.borrow().get(index);
        crate::ir::optimise(&mut module, |caller, callee| {
            routine(caller).zip(routine(callee)).and_then(|(caller, callee)| callee.belongs_in(caller))
        });
        module.verify().unwrap_or_else(|fault| panic!("lowering made unsound IR: {fault}"))
    }
}

/// Emits one function.
struct Emitter<'a, 'p> {
    builder: Builder,
    plan: &'a Plan<'p>,
    tree: &'a Tree<'p>,
    layout: &'a Layout,
    routines: &'a RefCell<Routines>,
    scratch: &'a RefCell<Scratch>,
    traced: bool,
    /// The test whose statements are being lowered, in the place of the tree.
    test: Option<&'a TestBody<'p>>,
    /// If the code is for a probe, the text that names its nodes.
    probed: Option<&'a Files>,
}

impl std::ops::Deref for Emitter<'_, '_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl Emitter<'_, '_> {
    fn lane(&self, lane: LaneId) -> LaneLayout {
        self.layout.lanes[lane.0 as usize]
    }

    fn number(&self, node: NodeId) -> u32 {
        self.tree[node].numbers[0]
    }

    /// Whether the node of its lane with this number is `node` or lies inside it.
    fn contains(&self, node: NodeId, number: Operand) -> Operand {
        self.within(number, self.tree[node].numbers)
    }

    fn is_active(&self, node: NodeId) -> Operand {
        self.contains(node, self.load(self.lane(self.tree[node].lane).position))
    }

    /// The number of a node's parent, or 0 if it tops its lane.
    fn number_above(&self, node: NodeId) -> u32 {
        self.tree.parent_in_lane(node).map_or(0, |parent| self.number(parent))
    }

    /// Has the crowd do something for the agent.
    fn errand(&self, errand: Errand, types: &[Type], values: &[Scalars]) {
        self.exchange([hook::ERRAND, errand as u32], types, values, None);
    }

    fn trace(&self, signal: Signal, part: PartId) {
        self.signal(signal, int(part.0 as i32), int(0));
    }

    fn signal(&self, signal: Signal, first: Operand, second: Operand) {
        if self.traced && self.reports(signal) {
            self.store(Place::new(Space::Buffer, 0, Width::I32), first);
            self.store(Place::new(Space::Buffer, 4, Width::I32), second);
            self.host(hook::TRACE, signal as u32, Bytes { space: Space::Buffer, offset: 0, length: 8 });
        }
    }
}
