//! The functions that a tree is lowered to. Each is emitted once, when something first calls it.

use ramus_runtime::abi::Entry;
use ramus_runtime::ir::{FuncId, Operand, Ty};
use ramus_runtime::value::{Aggregate, Base, Type};
use rustc_hash::FxHashMap;

use super::Emitter;
use super::code::Request;
use super::keys::KeyPart;
use crate::hir::{self, CallableId, HookKind, Op, Place};
use crate::plan::Plan;
use crate::plan::tree::{InstanceId, KeyIndex, LaneId, NodeId, ServiceId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Entry(u8),
    Timers,
    StopTopServices,
    /// A tick, but for the latches that run out at its end.
    Tick,
    /// The scores or weights of a composite's children, and its choice among them.
    Weigh(NodeId),
    Choose(NodeId),
    PickBest,
    PickByChance,
    SetTried,
    /// Of a parallel.
    IsHeld(NodeId),
    LearnShared,
    Draw,
    /// What a lane does, by the method that emits it.
    Lane(LaneId, LaneRoutine),
    TickService(ServiceId),
    /// Tells the observers of a key, or of a cooldown's tag, that it has changed.
    KeyChanged(KeyIndex),
    TagChanged(u32),
    /// For a hook that serves many nodes, and so is told its `out` keys by number.
    ReadKey(Type),
    ListChanged(KeyPart),
    /// For such a hook, or for one key that is a struct or a list.
    WriteKey(Option<KeyIndex>, KeyPart),
    /// Of structs or lists.
    Copy(Base),
    Equal(Base),
    Find(Aggregate),
    RemoveAt(Aggregate),
    /// A long one.
    Operation(Op),
    /// A large argument of a called tree, or a large derived key.
    Argument(InstanceId, Place),
    /// A function, or a hook of a large task or service.
    Hook(CallableId, HookKind),
    /// The mock of a function in whichever test is running. It answers first whether that has one.
    MockOfTest(CallableId),
    /// All message hooks of a large task.
    Messages(CallableId),
    /// The first values of a large service's variables.
    Variables(CallableId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneRoutine {
    Step,
    Notice,
    Interrupt,
    Abort,
    IsAborting,
    Close,
    UnwatchFrom,
    Search,
    StepParallel,
    StopServices,
    TickServices,
    TickTasks,
    Deliver,
    InformServices,
    IsWaiting,
    Hold,
    StepCleanups,
    WindDown,
}

impl Routine {
    /// Whether to inline this into a caller, where its size and its number of calls should not decide.
    pub fn belongs_in(self, caller: Routine) -> Option<bool> {
        match (caller, self) {
            (Routine::Lane(_, LaneRoutine::Step), Routine::Lane(_, LaneRoutine::Search))
            | (_, Routine::Lane(LaneId(0), LaneRoutine::TickTasks)) => Some(true),
            // What is seldom done would only take registers from what is done often.
            (_, Routine::Lane(_, LaneRoutine::Interrupt)) => Some(false),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Routines {
    list: Vec<Routine>,
    ids: FxHashMap<Routine, FuncId>,
}

impl Routines {
    pub fn id(&mut self, routine: Routine) -> FuncId {
        *self.ids.entry(routine).or_insert_with(|| {
            self.list.push(routine);
            FuncId(self.list.len() as u32 - 1)
        })
    }

    pub fn get(&self, index: usize) -> Option<Routine> {
        self.list.get(index).copied()
    }
}

pub fn scalar_types(ty: hir::Ty) -> Vec<Ty> {
    if ty == hir::Ty::Nothing { Vec::new() } else { ty.stored().widths().iter().map(|width| width.ty()).collect() }
}

impl Plan<'_> {
    pub(super) fn results(&self, routine: Routine) -> Vec<Ty> {
        let program = self.tree.program;
        match routine {
            Routine::Entry(_) | Routine::Tick | Routine::Draw | Routine::Lane(_, LaneRoutine::TickTasks) => {
                vec![Ty::I64]
            }
            Routine::Lane(
                _,
                LaneRoutine::Notice
                | LaneRoutine::Interrupt
                | LaneRoutine::IsAborting
                | LaneRoutine::IsWaiting
                | LaneRoutine::Search
                | LaneRoutine::StepParallel,
            )
            | Routine::Weigh(_)
            | Routine::Choose(_)
            | Routine::IsHeld(_)
            | Routine::PickBest
            | Routine::PickByChance
            | Routine::Copy(_)
            | Routine::Equal(_)
            | Routine::Find(_)
            | Routine::RemoveAt(_)
            | Routine::Messages(_) => vec![Ty::I32],
            Routine::Lane(_, LaneRoutine::Hold) => vec![Ty::I32; 3],
            Routine::Operation(_) => vec![Ty::F32],
            Routine::ReadKey(ty) => scalar_types(hir::Ty::Value(ty)),
            Routine::Argument(_, place) => scalar_types(program.type_of(place)),
            Routine::Hook(id, _) if program[id].kind == hir::CallableKind::Task => vec![Ty::I32],
            Routine::Hook(id, _) => scalar_types(program[id].result),
            Routine::MockOfTest(id) => [vec![Ty::I32], scalar_types(program[id].result)].concat(),
            _ => Vec::new(),
        }
    }

    pub(super) fn name(&self, routine: Routine) -> String {
        let (tree, program) = (&self.tree, self.tree.program);
        match routine {
            Routine::Entry(entry) => format!("{:?}", Entry::ALL[usize::from(entry)]),
            Routine::Lane(lane, routine) => {
                format!("{routine:?} in the lane of {}", self.index(tree[tree.lane(lane)[0]].part))
            }
            Routine::Weigh(node) => format!("Weigh in {}", self.index(tree[node].part)),
            Routine::Choose(node) => format!("Choose in {}", self.index(tree[node].part)),
            Routine::TickService(id) => format!("Tick service {}", self.index(tree[id].part)),
            Routine::KeyChanged(key) => format!("Changed {}", program.name_of(tree.keys[key as usize])),
            Routine::ReadKey(ty) => format!("Read a key of {}", program.codec.spell(ty)),
            Routine::WriteKey(Some(key), part) => {
                format!("Write {} at {}", self.layout.keys[key as usize].name, part.offset)
            }
            Routine::WriteKey(None, part) => {
                format!("Write a key of {} at {}", program.codec.spell(part.key), part.offset)
            }
            Routine::ListChanged(part) => {
                format!("Changed a key of {} at {}", program.codec.spell(part.key), part.offset)
            }
            Routine::Copy(base) => format!("Copy {}", program.codec.spell(base.plain())),
            Routine::Equal(base) => format!("Compare {}", program.codec.spell(base.plain())),
            Routine::Find(list) => format!("Find in {}", program.codec.spell(Base::List(list).plain())),
            Routine::RemoveAt(list) => format!("Remove from {}", program.codec.spell(Base::List(list).plain())),
            Routine::Argument(instance, param) => {
                format!("Argument {} of call {}", program.name_of(param), instance.0)
            }
            Routine::Hook(id, hook) => format!("{hook:?} {}", program[id].decl.name),
            Routine::MockOfTest(id) => format!("Mocks {}", program[id].decl.name),
            Routine::Messages(id) => format!("Messages {}", program[id].decl.name),
            Routine::Variables(id) => format!("Variables {}", program[id].decl.name),
            _ => format!("{routine:?}"),
        }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn define(&self, routine: Routine) {
        match routine {
            Routine::Entry(entry) if let Some(test) = self.test => {
                self.test_entry(test, Entry::ALL[usize::from(entry)])
            }
            Routine::Draw if self.test.is_some() => self.ret(&self.request(Request::Draw, &[])),
            Routine::Entry(entry) => self.entry(Entry::ALL[usize::from(entry)]),
            Routine::Timers => self.timers(),
            Routine::StopTopServices => self.stop_top_services(),
            Routine::Tick => self.tick(),
            Routine::Weigh(node) => self.weigh(node),
            Routine::Choose(node) => self.choose_child(node),
            Routine::IsHeld(node) => self.find_if_held(node),
            Routine::PickBest => self.pick_best(),
            Routine::PickByChance => self.pick_by_chance(),
            Routine::SetTried => self.set_tried(),
            Routine::LearnShared => self.learn_shared(),
            Routine::Draw => self.draw(),
            Routine::Lane(lane, LaneRoutine::Step) => self.step(lane),
            Routine::Lane(lane, LaneRoutine::Notice) => self.notice(lane),
            Routine::Lane(lane, LaneRoutine::Interrupt) => self.interrupt(lane),
            Routine::Lane(lane, LaneRoutine::Abort) => self.abort(lane),
            Routine::Lane(lane, LaneRoutine::IsAborting) => self.is_aborting(lane),
            Routine::Lane(lane, LaneRoutine::Close) => self.close(lane),
            Routine::Lane(lane, LaneRoutine::UnwatchFrom) => self.unwatch_from(lane),
            Routine::Lane(lane, LaneRoutine::Search) => self.search(lane),
            Routine::Lane(lane, LaneRoutine::StepParallel) => self.step_parallel(lane),
            Routine::Lane(lane, LaneRoutine::StopServices) => self.stop_services(lane),
            Routine::Lane(lane, LaneRoutine::TickServices) => self.tick_services(lane),
            Routine::Lane(lane, LaneRoutine::TickTasks) => self.tick_tasks(lane),
            Routine::Lane(lane, LaneRoutine::Deliver) => self.deliver(lane),
            Routine::Lane(lane, LaneRoutine::InformServices) => self.inform_services(lane),
            Routine::Lane(lane, LaneRoutine::IsWaiting) => self.is_waiting(lane),
            Routine::Lane(lane, LaneRoutine::Hold) => self.find_holder(lane),
            Routine::Lane(lane, LaneRoutine::StepCleanups) => self.step_cleanups_in(lane),
            Routine::Lane(lane, LaneRoutine::WindDown) => self.wind_down(lane),
            Routine::TickService(id) => self.tick_service(id, self.param(Ty::I64)),
            Routine::KeyChanged(key) => self.announce(key, self.param(Ty::I32)),
            Routine::TagChanged(tag) => self.mark(&self.layout.tagged[&tag]),
            Routine::ReadKey(ty) => self.read_any_key(ty),
            Routine::ListChanged(list) => self.any_list_changed(list),
            Routine::WriteKey(key, part) => self.write_part(key, part),
            Routine::Copy(base) => self.copy(base),
            Routine::Equal(base) => self.compare(base),
            Routine::Find(list) => self.find(list),
            Routine::RemoveAt(list) => self.remove_at(list),
            Routine::Operation(op) => self.long_operation(op),
            Routine::MockOfTest(id) => self.mock_of_test(id),
            Routine::Argument(instance, param) => self.argument(instance, param),
            Routine::Hook(id, _) | Routine::Messages(id) | Routine::Variables(id) => self.outlined(id, routine),
        }
    }

    pub(super) fn call(&self, routine: Routine, args: &[Operand]) -> Vec<Operand> {
        self.call_at(routine, args, 0)
    }

    /// Calls a routine whose frame starts at this byte of the state.
    pub(super) fn call_at(&self, routine: Routine, args: &[Operand], frame: u32) -> Vec<Operand> {
        let function = self.routines.borrow_mut().id(routine);
        self.call_function(function, args, &self.plan.results(routine), frame)
    }

    /// Has a lane do something.
    pub(super) fn tell(&self, lane: LaneId, routine: LaneRoutine, args: &[Operand]) {
        self.call(Routine::Lane(lane, routine), args);
    }

    /// Has a lane do something, and gives its answer.
    pub(super) fn ask(&self, lane: LaneId, routine: LaneRoutine, args: &[Operand]) -> Operand {
        self.call(Routine::Lane(lane, routine), args)[0]
    }
}
