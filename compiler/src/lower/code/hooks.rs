//! Running the hooks of tasks and services, and calling the game.
//!
//! A small body is copied into each place that uses it, where its constant arguments and its `out` keys are known.
//! A large one is a function for all of them: its variables lie in a frame, and it is told its keys by number.

use std::ops::Range;

use ramus_runtime::abi::{OUT_KEY, hook, input, status};
use ramus_runtime::ir::{Bytes, Operand, Place, Space, Ty, Width};
use ramus_runtime::schema::Hook;

use super::places::{Binding, Scope};
use crate::hir::{self, Body, CallableId, CallableKind, Expr, ExprKind, HookKind, LocalKind, NodeKind};
use crate::ir::builder::int;
use crate::lower::Emitter;
use crate::lower::data::reference_to;
use crate::lower::routines::{Routine, scalar_types};
use crate::plan::Mocks;
use crate::plan::layout::frame_of;
use crate::plan::tree::{InstanceId, NodeId};

/// One use of a scripted task or service.
pub struct Site {
    callable: CallableId,
    /// For each parameter; `None` if it lies in the frame.
    args: Vec<Option<Binding>>,
    space: Space,
    frame: u32,
    /// The same as a reference, if it holds a struct or a list.
    reference: Option<Operand>,
    writer: Operand,
    dt: Option<Operand>,
}

impl<'p> Emitter<'_, 'p> {
    /// Evaluates arguments, to values and to the keys of `out` ones.
    pub(in crate::lower) fn arguments(&self, args: &'p [Expr], scope: &Scope) -> Vec<Binding> {
        let evaluate = |arg: &'p Expr| match arg.kind {
            ExprKind::Out(place) => self.binding(place, scope).expect("an `out` argument comes down to a key"),
            _ => Binding::Value(self.value(arg, scope)),
        };
        args.iter().map(evaluate).collect()
    }

    /// Stores arguments for the game.
    pub(in crate::lower) fn store_arguments(&self, id: CallableId, args: &[Binding], space: Space, mut offset: u32) {
        for (&param, arg) in self.tree.program[id].params.iter().zip(args) {
            let ty = self.tree.program[param].ty.stored();
            match arg {
                Binding::Value(value) => self.store_value(ty, space, offset, value),
                _ => self.store(Place::new(space, offset, OUT_KEY), scalars(arg)[0]),
            }
            offset += if matches!(arg, Binding::Value(_)) { ty.size() } else { OUT_KEY.size() };
        }
    }

    pub(in crate::lower) fn call_game(&self, id: CallableId, which: Hook, space: Space, bytes: Range<u32>) -> Operand {
        let index = self.plan.usage.hook_indices[&(id, which)];
        self.host(hook::FIRST_EXTERN + index, index, Bytes { space, offset: bytes.start, length: bytes.len() as u32 })
    }

    pub(super) fn body(&self, id: CallableId) -> Option<&'p Body> {
        self.test.map_or(self.plan.body(id), |body| Mocks::Test(body.test).body(self.tree.program, id))
    }

    fn scripted(&self, id: CallableId) -> &'p Body {
        self.body(id).expect("only what has a body has a site")
    }

    fn has_aggregates(&self, id: CallableId) -> bool {
        frame_of(self.tree.program, id, self.scripted(id))
            .iter()
            .any(|&(local, _)| self.tree.program[local].ty.is_aggregate())
    }

    /// Stores a scripted task's arguments as it starts.
    pub(in crate::lower) fn fill_frame(&self, id: CallableId, args: &[Binding], frame: u32) {
        let values = args.iter().filter(|arg| matches!(arg, Binding::Value(_)));
        for ((local, offset), value) in frame_of(self.tree.program, id, self.scripted(id)).into_iter().zip(values) {
            self.store_value(self.tree.program[local].ty.stored(), Space::State, frame + offset, &scalars(value));
        }
    }

    pub(in crate::lower) fn task_site(&self, node: NodeId) -> Site {
        let NodeKind::Task(callable, args) = &self.tree[node].source.kind else {
            unreachable!("only a task has a site")
        };
        let scope = self.scope_of(node);
        let known = |arg: &Expr| match arg.kind {
            ExprKind::Out(place) => self.binding(place, &scope),
            ExprKind::Const(ref value) if !self.plan.usage.outlined.contains(callable) => {
                Some(Binding::Value(self.constant(arg.ty.stored(), value)))
            }
            _ => None,
        };
        let frame = self.lane(self.tree[node].lane).status.offset;
        Site {
            callable: *callable,
            args: args.iter().map(known).collect(),
            space: Space::State,
            frame,
            reference: self.has_aggregates(*callable).then(|| reference_to(Space::State, frame)),
            writer: scope.writer,
            dt: None,
        }
    }

    pub(in crate::lower) fn service_site(
        &self,
        callable: CallableId,
        args: Vec<Binding>,
        frame: u32,
        writer: Operand,
        dt: Operand,
    ) -> Site {
        // The hook may write, through an `out` parameter, the key that another argument lies in.
        let types = || self.tree.program[callable].params.iter().map(|&param| self.tree.program[param].ty.stored());
        let is_at_risk = types().zip(&args).any(|(ty, arg)| ty.is_aggregate() && !matches!(arg, Binding::Value(_)));
        let args = types().zip(args).map(|(ty, arg)| match arg {
            Binding::Value(value) if is_at_risk => Some(Binding::Value(self.copied(ty, value))),
            arg => Some(arg),
        });
        let reference = self.has_aggregates(callable).then(|| reference_to(Space::State, frame));
        Site { callable, args: args.collect(), space: Space::State, frame, reference, writer, dt: Some(dt) }
    }

    /// Gives a task's answer. A service has none, and gives 0.
    pub(in crate::lower) fn run_hook(&self, site: &Site, kind: HookKind) -> Operand {
        let missing = self.scripted(site.callable).hook(kind).is_none() && kind != HookKind::Start;
        if missing {
            int(0)
        } else {
            self.run(site, Routine::Hook(site.callable, kind)).first().copied().unwrap_or(int(0))
        }
    }

    pub(in crate::lower) fn run_message_hooks(&self, site: &Site) -> Operand {
        self.run(site, Routine::Messages(site.callable))[0]
    }

    pub(in crate::lower) fn run_variables(&self, site: &Site) {
        self.run(site, Routine::Variables(site.callable));
    }

    fn run(&self, site: &Site, routine: Routine) -> Vec<Operand> {
        if !self.plan.usage.outlined.contains(&site.callable) {
            return self.expand(site, self.scripted(site.callable), routine);
        }
        let args: Vec<Operand> = [site.writer]
            .into_iter()
            .chain(site.dt)
            .chain(site.reference)
            .chain(site.args.iter().flatten().flat_map(scalars))
            .collect();
        self.call_at(routine, &args, site.frame)
    }

    /// Defines the function of a routine that serves every site.
    pub(in crate::lower) fn outlined(&self, callable: CallableId, routine: Routine) {
        self.ret(&self.expand(&self.site_of_params(callable), self.scripted(callable), routine));
    }

    pub(in crate::lower) fn mock_of_test(&self, id: CallableId) {
        let (site, mocks) = (self.site_of_params(id), &self.plan.usage.mocks_of_tests[&id]);
        let number = self.tree.program.test_number.and_then(|key| self.tree.key(hir::Place::Key(key), InstanceId(0)));
        let number = self.read_key(number.expect("tests that share their code have a number"))[0];
        self.switch(number, mocks.iter().map(|&(number, _)| number).zip(0..), |index: usize| {
            let result = self.expand(&site, mocks[index].1, Routine::Hook(id, HookKind::Call));
            self.ret(&[vec![int(1)], result].concat());
        });
        let types = self.plan.results(Routine::MockOfTest(id));
        self.ret(&types.into_iter().map(|ty| Operand::Const(ty, 0)).collect::<Vec<_>>());
    }

    /// The site that a function's parameters describe.
    fn site_of_params(&self, callable: CallableId) -> Site {
        let (program, kind) = (self.tree.program, self.tree.program[callable].kind);
        let writer = if kind == CallableKind::Function { int(0) } else { self.param(Ty::I32) };
        let dt = (kind == CallableKind::Service).then(|| self.param(Ty::I64));
        let reference = (kind != CallableKind::Function && self.has_aggregates(callable)).then(|| self.param(Ty::I32));
        let args = program[callable].params.iter().map(|&param| match program[param].kind {
            LocalKind::Out => Some(Binding::AnyKey(self.param(Ty::I32))),
            _ if kind == CallableKind::Task => None,
            _ => Some(Binding::Value(scalar_types(program[param].ty).into_iter().map(|ty| self.param(ty)).collect())),
        });
        Site { callable, args: args.collect(), space: Space::Frame, frame: 0, reference, writer, dt }
    }

    fn expand(&self, site: &Site, body: &'p Body, routine: Routine) -> Vec<Operand> {
        let callable = &self.tree.program[site.callable];
        let mut scope = Scope::new(InstanceId(0), site.writer);
        let in_frame = frame_of(self.tree.program, site.callable, body).into_iter();
        scope.locals.get_mut().extend(in_frame.map(|(local, offset)| match site.reference {
            Some(frame) if self.tree.program[local].ty.is_aggregate() => {
                (local, Binding::Stored(self.plus(frame, offset)))
            }
            _ => (local, Binding::Memory(site.space, site.frame + offset)),
        }));
        scope
            .locals
            .get_mut()
            .extend(callable.params.iter().zip(&site.args).filter_map(|(&param, arg)| Some((param, arg.clone()?))));
        scope.dt = site.dt;
        scope.status = Some(Place::new(site.space, site.frame, Width::U8));
        scope.running = if body.hook(HookKind::Tick).is_some() { status::RUNNING } else { status::LIVE };

        if matches!(routine, Routine::Variables(_) | Routine::Hook(_, HookKind::Start)) {
            body.variables.iter().for_each(|(local, value)| {
                self.scoped(|| self.write(hir::Place::Local(*local), &self.value(value, &scope), &scope))
            });
        }
        let Routine::Hook(_, kind) = routine else {
            return if let Routine::Messages(_) = routine {
                vec![self.message_hooks(body, &scope)]
            } else {
                Vec::new()
            };
        };
        let default = match (callable.kind, kind) {
            (CallableKind::Task, HookKind::Start) if !body.is_latent() => vec![int(status::SUCCESS)],
            (CallableKind::Task, HookKind::Abort) => vec![int(0)],
            (CallableKind::Task, _) => vec![int(scope.running)],
            _ => scalar_types(callable.result).into_iter().map(|ty| Operand::Const(ty, 0)).collect(),
        };
        body.hook(kind).map_or(default.clone(), |block| self.run_block(block, &scope, &default))
    }

    fn message_hooks(&self, body: &'p Body, scope: &Scope) -> Operand {
        let answer = self.variable(int(status::UNCHANGED));
        let arms = body.hooks.iter().enumerate().filter_map(|(index, hook)| match hook.kind {
            HookKind::Message(message) => Some((message.0, index)),
            _ => None,
        });
        self.switch(self.load(input::MESSAGE), arms, |index| {
            self.heard();
            self.assign(answer, self.run_block(&body.hooks[index].block, scope, &[int(scope.running)])[0]);
        });
        Operand::Reg(answer)
    }
}

/// An evaluated argument as it is passed to a function.
fn scalars(arg: &Binding) -> Vec<Operand> {
    match arg {
        Binding::Value(value) => value.clone(),
        Binding::Key(index) => vec![int(*index as i32)],
        Binding::AnyKey(index) => vec![*index],
        Binding::Variable(_) | Binding::Memory(..) | Binding::Stored(_) | Binding::Tested(_) => {
            unreachable!("an argument is a value or a key")
        }
    }
}
