//! A tree, compiled for a probe, and all that the game can do to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use ramus_compiler::hir::*;
use ramus_compiler::plan::Plan;
use ramus_compiler::plan::tree::{DecoratorId, KeyIndex, NodeId};
use ramus_compiler::{Analysis, Engine, Subject};
use ramus_runtime::engine::image::Image;
use ramus_runtime::error::Error;
use ramus_runtime::schema::{Role, Schema};
use ramus_runtime::state::{Memory, Sink, Source};
use ramus_runtime::value::{Type, Value};

use crate::clock::Clock;
use crate::code;
use crate::state::Form;
use crate::values::Values;

/// Of a range with this many whole numbers at most, each is drawn.
pub(crate) const SMALL_RANGE: u32 = 16;

/// Values, each also as it lies in memory.
pub(crate) type Domain = Vec<(Value, Vec<u8>)>;

/// A branch that can take over from the later children of its selector.
pub(crate) struct Rival {
    pub observer: DecoratorId,
    pub branch: NodeId,
    pub later: Vec<NodeId>,
}

pub struct Model<'p> {
    pub(crate) analysis: &'p Analysis,
    pub(crate) plan: Plan<'p>,
    pub(crate) image: Arc<Image>,
    pub(crate) form: Form,
    /// The length of a tick, and the count of ticks from which on all are alike.
    pub(crate) dt: i64,
    pub(crate) horizon: Option<i64>,
    pub(crate) claims: &'p [Claim],
    /// For each key. It is empty if the game gives it no value.
    pub(crate) keys: Vec<Domain>,
    /// Those that it writes between ticks.
    pub(crate) inputs: Vec<KeyIndex>,
    /// Those of the tree that need an argument.
    pub(crate) parameters: Vec<KeyIndex>,
    /// For each extern of the schema, what it may answer.
    pub(crate) answers: Vec<Domain>,
    /// Each message that the tree listens for, with each of its payloads.
    pub(crate) letters: Vec<(MessageId, Value, Vec<u8>)>,
    pub(crate) extern_tasks: Vec<NodeId>,
    pub(crate) rivals: Vec<Rival>,
    /// What draws are compared with.
    pub(crate) thresholds: Vec<f64>,
    /// Whether some `random` has more values than are tried.
    pub samples_draws: bool,
    /// The messages whose parameters vary one at a time, and not in every combination.
    pub sampled_messages: Vec<&'p str>,
}

fn stored(program: &Program, ty: Type, values: Vec<Value>) -> Domain {
    let store = |value: Value| {
        let mut bytes = vec![0; ty.size() as usize];
        Sink::new(Memory::new(&mut bytes), &program.codec).value(0, ty, &value);
        (value, bytes)
    };
    values.into_iter().map(store).collect()
}

fn is_small_range(ends: &[Expr]) -> bool {
    let int = |end: &Expr| if let Some(&Value::Int(number)) = end.constant() { Some(number) } else { None };
    matches!(ends, [low, high] if int(low).zip(int(high)).is_some_and(|(low, high)| low.abs_diff(high) < SMALL_RANGE))
}

impl<'p> Model<'p> {
    /// The subject is a `verify` block, or a tree with the mocks of its files. `dt` is in nanoseconds, and above 0.
    pub fn new(analysis: &'p Arc<Analysis>, subject: Subject, engine: Engine, dt: i64) -> Result<Self, Error> {
        let (program, plan, image) =
            (&analysis.program, analysis.plan(subject), analysis.probed_image(subject, engine));
        image.code(true)?;
        let (clock, values, mut arguments, mut samples_draws) = (Clock::of(&plan), Values::of(&plan), false, false);
        code::expressions(&plan, &mut |expr| {
            samples_draws |= expr.kind == ExprKind::Random && !is_small_range(&expr.args);
            arguments |= matches!(&expr.kind, ExprKind::Drive(_, Some(target)) if matches!(**target, Target::Runs(..)));
        });
        let answers = |&(id, _): &(CallableId, _)| match program[id].result {
            Ty::Value(ty) => stored(program, ty, values.domain(Varied::Result(id), ty, None)),
            _ => Vec::new(),
        };
        let is_extern =
            |&node: &NodeId| matches!(plan.tree[node].source.kind, NodeKind::Task(id, _) if plan.body(id).is_none());
        let letters = letters(&plan, &values);
        let messages = letters.chunk_by(|a, b| a.0 == b.0).map(|same| &program[same[0].0]);
        let sampled = messages.filter(|message| message.payload.is_some_and(|id| !values.has_all_combinations(id)));
        let mut model = Self {
            analysis,
            form: Form::new(&plan, &clock, dt, arguments),
            dt,
            horizon: clock.horizon.map(|time| time / dt + 1),
            claims: plan.mocks.test().map_or(&[], Test::claims),
            keys: Vec::new(),
            inputs: Vec::new(),
            parameters: Vec::new(),
            answers: plan.usage.externs.iter().map(answers).collect(),
            sampled_messages: sampled.map(|message| &*message.decl.name).collect(),
            letters,
            samples_draws,
            extern_tasks: plan.tree.subtree(NodeId(0)).filter(is_extern).collect(),
            rivals: rivals(&plan),
            thresholds: values.of_draws(),
            image,
            plan,
        };
        model.find_inputs(&values);
        Ok(model)
    }

    pub(crate) fn program(&self) -> &'p Program {
        &self.analysis.program
    }

    pub(crate) fn schema(&self) -> &Schema {
        self.image.schema()
    }

    /// What a key starts as.
    pub(crate) fn first(&self, key: KeyIndex) -> Value {
        let (schema, key) = (self.schema(), &self.schema().keys[key as usize]);
        let block = if key.shared { &schema.shared } else { &schema.state };
        Source::new(&block[..], key.offset, &self.program().codec).value(key.ty)
    }

    fn find_inputs(&mut self, values: &Values) {
        let (program, tree, mut named) = (self.program(), &self.plan.tree, BTreeSet::new());
        code::expressions(&self.plan, &mut |expr| {
            if let ExprKind::Read(place) | ExprKind::Out(place) = expr.kind {
                named.insert(place);
            }
        });
        let outs = |args: &[Expr], node: NodeId| -> Vec<KeyIndex> {
            let key = |arg: &Expr| {
                if let ExprKind::Out(place) = arg.kind { tree.key(place, tree[node].instance) } else { None }
            };
            args.iter().filter_map(key).collect()
        };
        let services = tree.services.iter().filter(|service| self.plan.body(service.source.callable).is_none());
        let mut served: BTreeSet<KeyIndex> =
            services.flat_map(|service| outs(&service.source.args, service.node)).collect();
        served.extend(self.extern_tasks.iter().flat_map(|&task| outs(tree[task].source.args(), task)));
        for (key, &place) in (0..).zip(&tree.keys) {
            let is_out = served.contains(&key);
            let is_varied = self.plan.mocks.test().is_some_and(|test| test.values(Varied::Place(place)).is_some());
            let is_open = matches!(place, Place::Key(id) if program[id].board.is_some() && (program[id].external || program[id].shared));
            let is_free = named.contains(&place) && (is_open || is_varied && !is_out);
            let (ty, role) = (self.schema().keys[key as usize].ty, self.schema().keys[key as usize].role);
            let is_required = role == Role::Parameter { required: true };
            let first = (!is_required).then(|| self.first(key));
            let domain =
                (is_free || is_out || is_required).then(|| values.domain(Varied::Place(place), ty, first.as_ref()));
            self.keys.push(stored(program, ty, domain.unwrap_or_default()));
            self.parameters.extend(is_required.then_some(key));
            self.inputs.extend(is_free.then_some(key));
        }
    }

    pub fn has_claims(&self) -> bool {
        !self.claims.is_empty()
    }

    /// Whether the script can tell every time from every other, so that no state ever comes again.
    pub fn reads_the_clock(&self) -> bool {
        self.horizon.is_none()
    }

    /// Each thing whose value the game chooses, with those values as a script spells them.
    pub fn values(&self) -> Vec<(String, Vec<String>)> {
        let (program, schema) = (self.program(), self.schema());
        let spelt = |domain: &Domain| domain.iter().map(|(value, _)| value.spelt()).collect::<Vec<_>>();
        let keys = schema.keys.iter().map(|key| key.name.clone()).zip(self.keys.iter().map(spelt));
        let answers = schema.externs.iter().map(|it| format!("{}()", it.name)).zip(self.answers.iter().map(spelt));
        let mut all: Vec<_> = keys.chain(answers).collect();
        for same in self.letters.chunk_by(|a, b| a.0 == b.0) {
            let fields =
                same.iter().filter_map(|it| if let Value::Struct(payload) = &it.1 { Some(payload) } else { None });
            for (field, value) in fields.flat_map(|payload| payload.fields()) {
                let (name, value) = (format!("{}.{field}", program[same[0].0].decl.name), value.spelt());
                match all.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, values)) => values.extend((!values.contains(&value)).then_some(value)),
                    None => all.push((name, vec![value])),
                }
            }
        }
        let mut seen = BTreeSet::new();
        all.retain(|(name, values)| !values.is_empty() && seen.insert(name.clone()));
        all
    }

    /// The externs that a mock plays, so that the game has no choice about them.
    pub fn mocked(&self) -> Vec<&'p str> {
        let program = self.program();
        code::bodies(&self.plan)
            .filter(|&(id, _)| program[id].body.is_none())
            .map(|(id, _)| &*program[id].decl.name)
            .collect()
    }
}

fn letters(plan: &Plan, values: &Values) -> Vec<(MessageId, Value, Vec<u8>)> {
    let (program, mut heard) = (plan.tree.program, BTreeSet::new());
    for node in plan.tree.nodes.iter().map(|node| node.source) {
        if let NodeKind::WaitFor(pattern) = &node.kind {
            heard.insert(pattern.message);
        }
        heard.extend(node.decorators.iter().filter_map(|it| {
            if let DecoratorKind::On { pattern, .. } = &it.kind { Some(pattern.message) } else { None }
        }));
    }
    let hooks = code::bodies(plan).flat_map(|(_, body)| &body.hooks);
    heard.extend(hooks.filter_map(|hook| if let HookKind::Message(id) = hook.kind { Some(id) } else { None }));
    let payloads = |id: MessageId| match program[id].payload {
        Some(payload) => stored(program, program[payload].ty.stored(), values.structs(payload)),
        None => vec![(Value::None, Vec::new())],
    };
    heard.into_iter().flat_map(|id| payloads(id).into_iter().map(move |(value, bytes)| (id, value, bytes))).collect()
}

fn rivals(plan: &Plan) -> Vec<Rival> {
    let tree = &plan.tree;
    let rival = |observer: DecoratorId| {
        let source = tree[observer].source;
        let has_edge = matches!(source.kind.trigger(), Some(Trigger::Condition | Trigger::Cooldown | Trigger::Token));
        let mut upwards = tree.ancestors(Some(tree[observer].node).filter(|_| has_edge && source.abort.lower()));
        let branch =
            upwards.find(|&node| tree[node].parent.is_some_and(|parent| !tree[parent].source.kind.is_call()))?;
        let later = tree[tree[branch].parent?].children.iter().copied().filter(|&child| child > branch).collect();
        Some(Rival { observer, branch, later })
    };
    let mut rivals: Vec<Rival> = tree.observers().filter_map(rival).collect();
    // A look by any observer of a branch tests them all.
    rivals.dedup_by_key(|rival| rival.branch);
    rivals
}
