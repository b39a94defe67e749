//! The values that the game tries: those of a `vary`, or else some of the type, on both sides of each constant that the
//! script compares with. A constant counts for all that is assigned or passed to or from what it is compared with.

use std::collections::BTreeSet;

use ramus_compiler::hir::*;
use ramus_compiler::plan::Plan;
use ramus_runtime::value::{Base, Entity, StructValue, Type, Value, Vec3};
use rustc_hash::FxHashMap;

use crate::code;

/// A struct whose fields have more combinations than this varies one field at a time; the second is for a message
/// that a `vary` names.
const COMBINATIONS: [usize; 2] = [32, 4096];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Of(Varied),
    /// All that `random` gives.
    Draw,
    /// The length of any list, and any count of its elements.
    Length,
}

fn place(place: Place) -> Slot {
    Slot::Of(Varied::Place(place))
}

/// A constant, and the side of it on which a comparison has its other answer.
#[derive(Clone)]
struct Boundary(Value, i32);

pub struct Values<'p> {
    program: &'p Program,
    test: Option<&'p Test>,
    /// Leads to the slot that stands for all that are linked.
    links: FxHashMap<Slot, Slot>,
    boundaries: Vec<(Slot, Boundary)>,
    /// The parameters of tasks that a claim names.
    claimed: Vec<LocalId>,
}

fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number.into()),
        Value::Float(number) => Some(f64::from(number)).filter(|number| number.is_finite()),
        Value::Duration(nanos) => Some(nanos as f64),
        _ => None,
    }
}

impl<'p> Values<'p> {
    pub fn of(plan: &Plan<'p>) -> Self {
        let (program, test) = (plan.tree.program, plan.mocks.test());
        let (links, boundaries, claimed) = Default::default();
        let mut values = Self { program, test, links, boundaries, claimed };
        code::expressions(plan, &mut |expr| values.expression(expr));
        code::statements(plan, &mut |owner, statement| values.statement(owner, statement));
        for (id, value) in code::bodies(plan).flat_map(|(_, body)| &body.variables) {
            values.link(place(Place::Local(*id)), value);
        }
        for &key in &program.derived {
            program[key].derived.iter().for_each(|derived| values.link(place(Place::Key(key)), &derived.value));
        }
        test.inspect(|test| values.pass(&program[plan.tree.root].params, &test.args));
        plan.tree.nodes.iter().for_each(|node| values.node(node.source));
        values
    }

    fn node(&mut self, node: &Node) {
        let program = self.program;
        let mut patterns = Vec::new();
        match &node.kind {
            NodeKind::Call(id, args) => self.pass(&program[*id].params, args),
            NodeKind::Task(id, args) if program[*id].body.is_some() => self.pass(&program[*id].params, args),
            NodeKind::Task(id, args) => {
                for (&param, arg) in program[*id].params.iter().zip(args) {
                    self.claimed.contains(&param).then(|| self.link(place(Place::Local(param)), arg));
                }
            }
            NodeKind::WaitFor(pattern) => patterns.push(pattern),
            _ => {}
        }
        node.services.iter().for_each(|service| self.pass(&program[service.callable].params, &service.args));
        for decorator in &node.decorators {
            match &decorator.kind {
                DecoratorKind::On { pattern, .. } => patterns.push(pattern),
                DecoratorKind::Each { element, list, .. } => self.link(place(Place::Local(*element)), list),
                DecoratorKind::Claim(key) => self.compare(key, &Value::Int(0), 1),
                _ => {}
            }
        }
        for [key, value] in patterns.into_iter().flat_map(|pattern| pattern.args.as_chunks().0) {
            self.slots(key).into_iter().for_each(|(slot, _)| self.link(slot, value));
        }
    }

    fn statement(&mut self, owner: Option<CallableId>, statement: &Statement) {
        match &statement.kind {
            StatementKind::Let(id, value) => self.link(place(Place::Local(*id)), value),
            StatementKind::Assign(target, value) => self.link(place(*target), value),
            StatementKind::For(each) => self.link(place(Place::Local(each.element)), &each.list),
            StatementKind::Return(Some(value)) => {
                owner.into_iter().for_each(|id| self.link(Slot::Of(Varied::Result(id)), value))
            }
            _ => {}
        }
    }

    fn expression(&mut self, expr: &Expr) {
        let program = self.program;
        match (&expr.kind, &expr.args[..]) {
            (ExprKind::Call(id), args) if program[*id].body.is_some() => self.pass(&program[*id].params, args),
            (ExprKind::Drive(_, Some(target)), args) if let Target::Runs(_, params) = &**target => {
                self.claimed.extend(params);
                self.pass(params, args)
            }
            (ExprKind::Query(_, element), [list, ..]) => self.link(place(Place::Local(*element)), list),
            (ExprKind::Data(DataOp::Struct), args) => {
                program.structure(expr.ty).into_iter().for_each(|id| self.pass(&program[id].fields, args))
            }
            (ExprKind::Op(Op::Remap | Op::Clamp), [x, from, to, ..]) => {
                [from, to].into_iter().for_each(|end| self.relate(x, end, 0))
            }
            (ExprKind::Op(Op::Eq | Op::Ne) | ExprKind::Data(DataOp::Contains), [a, b]) => self.relate(a, b, 1),
            (ExprKind::Op(Op::Le | Op::Gt), [a, b]) => self.relate(a, b, 1),
            (ExprKind::Op(Op::Lt | Op::Ge), [a, b]) => self.relate(a, b, -1),
            _ => {}
        }
    }

    fn relate(&mut self, a: &Expr, b: &Expr, side: i32) {
        for (x, other, side) in [(a, b, side), (b, a, -side)] {
            match other.constant() {
                Some(Value::List(elements)) => elements.iter().for_each(|element| self.compare(x, element, side)),
                Some(constant) => self.compare(x, constant, side),
                None if other.any(&|part| part.kind == ExprKind::Myself) => {
                    self.compare(x, &Value::Entity(Entity(0)), 0)
                }
                None => {
                    let base = self.base(b.ty);
                    self.slots(x).into_iter().filter(|it| Some(it.1) == base).for_each(|it| self.link(it.0, other))
                }
            }
        }
    }

    fn compare(&mut self, x: &Expr, constant: &Value, side: i32) {
        let slots = self.slots(x);
        self.boundaries.extend(slots.into_iter().map(|(slot, _)| (slot, Boundary(constant.clone(), side))));
    }

    fn pass(&mut self, params: &[LocalId], args: &[Expr]) {
        for (&param, arg) in params.iter().zip(args) {
            let slot = place(Place::Local(param));
            self.link(slot, arg);
            self.boundaries.extend(
                arg.constant().into_iter().flat_map(|it| [-1, 1].map(|side| (slot, Boundary(it.clone(), side)))),
            );
        }
    }

    /// Of a list, that of its elements.
    fn base(&self, ty: Ty) -> Option<Base> {
        self.program.list(ty).map_or(ty.base(), |list| self.base(Ty::Value(list.element)))
    }

    /// What a value is made from.
    fn slots(&self, expr: &Expr) -> Vec<(Slot, Base)> {
        let slot = match expr.kind {
            ExprKind::Read(read) | ExprKind::Out(read) => place(read),
            ExprKind::Call(id) => Slot::Of(Varied::Result(id)),
            ExprKind::Random => Slot::Draw,
            ExprKind::Data(DataOp::Field(index)) if let Some(id) = self.program.structure(expr.args[0].ty) => {
                place(Place::Local(self.program[id].fields[index as usize]))
            }
            ExprKind::Data(DataOp::Len) | ExprKind::Query(Query::Count, _) => Slot::Length,
            _ => return expr.args.iter().flat_map(|arg| self.slots(arg)).collect(),
        };
        Vec::from_iter(self.base(expr.ty).map(|base| (slot, base)))
    }

    fn root(&self, slot: Slot) -> Slot {
        std::iter::successors(Some(slot), |slot| self.links.get(slot).copied()).last().unwrap_or(slot)
    }

    fn link(&mut self, slot: Slot, value: &Expr) {
        for (other, base) in self.slots(value) {
            let [slot, other] = [slot, other].map(|slot| self.root(slot));
            if slot != other && Some(base) == self.base(value.ty) {
                self.links.insert(other, slot);
            }
        }
    }

    fn boundaries(&self, slot: Slot) -> impl Iterator<Item = &Boundary> {
        let root = self.root(slot);
        self.boundaries.iter().filter(move |(slot, _)| self.root(*slot) == root).map(|(_, boundary)| boundary)
    }

    /// The numbers that draws are compared with, in order.
    pub fn of_draws(&self) -> Vec<f64> {
        let mut numbers: Vec<f64> = self.boundaries(Slot::Draw).filter_map(|boundary| number(&boundary.0)).collect();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        numbers
    }

    /// Those on each side of what a length or a count is compared with.
    fn lengths(&self) -> BTreeSet<usize> {
        let boundaries =
            self.boundaries(Slot::Length).filter_map(|Boundary(value, side)| Some((number(value)?, *side)));
        boundaries.flat_map(|(x, side)| [x as usize, (x + f64::from(side)) as usize]).collect()
    }

    /// One value at least. `first` is among them, unless a `vary` leaves it out.
    pub fn domain(&self, of: Varied, ty: Type, first: Option<&Value>) -> Vec<Value> {
        if let Some(given) = self.test.and_then(|test| test.values(of)).filter(|given| !given.is_empty()) {
            return given.to_vec();
        }
        let mut all = Vec::from_iter(ty.optional.then_some(Value::None));
        for value in self.of_base(of, ty.base, first).into_iter().chain(first.cloned()) {
            all.extend((!all.contains(&value)).then_some(value));
        }
        all
    }

    fn of_base(&self, of: Varied, base: Base, first: Option<&Value>) -> Vec<Value> {
        let types = &self.program.codec.types;
        let constants = || self.boundaries(Slot::Of(of)).map(|boundary| boundary.0.clone());
        let float = |x: f64| format!("{x:.5e}").parse::<f32>().ok().filter(|x| x.is_finite()).unwrap_or_default();
        let step = |x: f64| if x == 0.0 { 1.0 } else { x.abs() / 10.0 };
        match base {
            Base::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Base::Enum(id) => types.enums[id as usize].variants.iter().cloned().map(Value::Variant).collect(),
            Base::Int => {
                self.numbers(of, first, 1.0, |x, side| Value::Int((x + side).max(-f64::from(i32::MAX)) as i32))
            }
            Base::Duration => self.numbers(of, first, 1e9, |x, side| Value::Duration((x + side * 1e8) as i64)),
            Base::Float => self.numbers(of, first, 1.0, |x, side| {
                Value::Float(if side == 0.0 { x as f32 } else { float(x + side * step(x)) })
            }),
            Base::Vec3 => {
                let far = constants().filter_map(|constant| number(&constant)).map(|x| float(x + step(x)));
                let mut along: Vec<f32> = std::iter::once(0.0).chain(far).collect();
                along.extend((along.len() == 1).then_some(1.0));
                let vectors = along.into_iter().map(|x| Value::Vec3(Vec3 { x, y: 0.0, z: 0.0 }));
                vectors.chain(constants().filter(|constant| matches!(constant, Value::Vec3(_)))).collect()
            }
            Base::Name => {
                let named = constants().filter(|constant| matches!(constant, Value::Name(_)));
                named.chain(["", "other"].map(|text| Value::Name(text.into()))).collect()
            }
            Base::Entity => {
                let known = constants().filter(|constant| matches!(constant, Value::Entity(_)));
                [1, 2].map(|number| Value::Entity(Entity(number))).into_iter().chain(known).collect()
            }
            Base::Struct(id) => self.structs(StructId(id.id)),
            Base::List(id) => {
                let list = types.list(id);
                let mut elements = self.of_base(of, list.element.base, None);
                elements.extend(list.element.optional.then_some(Value::None));
                let pair = elements.get(..2).filter(|_| list.capacity > 1);
                let short = [&[][..]].into_iter().chain(elements.chunks(1)).chain(pair).map(<[_]>::to_vec);
                let lengths = self.lengths().into_iter().filter(|length| (2..=list.capacity as usize).contains(length));
                let long = lengths.flat_map(|length| elements.iter().map(move |element| vec![element.clone(); length]));
                short.chain(long).map(|some| Value::List(some[..].into())).collect()
            }
        }
    }

    /// `make` is given a constant, and a side of it or 0.
    fn numbers(&self, of: Varied, first: Option<&Value>, unit: f64, make: impl Fn(f64, f64) -> Value) -> Vec<Value> {
        let boundaries =
            self.boundaries(Slot::Of(of)).filter_map(|Boundary(value, side)| Some((number(value)?, *side)));
        let mut all: Vec<Value> = boundaries.flat_map(|(x, side)| [make(x, 0.0), make(x, side.into())]).collect();
        if all.is_empty() {
            all = vec![make(0.0, 0.0), make(unit, 0.0)];
        }
        all.extend(first.filter(|first| number(first).is_some()).cloned());
        all.sort_by(|a, b| number(a).partial_cmp(&number(b)).unwrap_or(std::cmp::Ordering::Equal));
        all.dedup();
        all
    }

    /// The domain of each field of a struct, or of each parameter of a message.
    fn fields(&self, id: StructId) -> Vec<Vec<Value>> {
        let domain = |&field: &LocalId| {
            let Local { ty, default, .. } = &self.program[field];
            self.domain(Varied::Place(Place::Local(field)), ty.stored(), default.as_ref().and_then(Expr::constant))
        };
        self.program[id].fields.iter().map(domain).collect()
    }

    /// Whether [`structs`](Self::structs) gives every combination of the fields' values.
    pub fn has_all_combinations(&self, id: StructId) -> bool {
        let is_varied =
            |&field| self.test.is_some_and(|test| test.values(Varied::Place(Place::Local(field))).is_some());
        let count = self.fields(id).iter().fold(1usize, |all, field| all.saturating_mul(field.len()));
        count <= COMBINATIONS[usize::from(self.program[id].fields.iter().any(is_varied))]
    }

    pub fn structs(&self, id: StructId) -> Vec<Value> {
        let (fields, declared) = (self.fields(id), &self.program.codec.types.structs[id.0 as usize]);
        let is_small = self.has_all_combinations(id);
        let mut rows = vec![vec![0; fields.len()]];
        for (position, field) in fields.iter().enumerate() {
            for (row, choice) in
                (0..if is_small { rows.len() } else { 1 }).flat_map(|row| (1..field.len()).map(move |it| (row, it)))
            {
                let mut varied = rows[row].clone();
                varied[position] = choice;
                rows.push(varied);
            }
        }
        let make = |row: Vec<usize>| {
            let values = row.into_iter().zip(&fields).map(|(choice, field)| field[choice].clone());
            Value::Struct(StructValue::new(
                declared.name.clone(),
                declared.fields.iter().map(|it| it.name.clone()).zip(values),
            ))
        };
        rows.into_iter().map(make).collect()
    }
}
