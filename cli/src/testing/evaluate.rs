//! A test's own statements, and the functions that they call.

use std::collections::HashMap;

use ramus_compiler::builtins::Builtin;
use ramus_compiler::diagnostics::names;
use ramus_compiler::hir::*;
use ramus_compiler::operations::fold;
use ramus_runtime::abi::status;
use ramus_runtime::value::Bits;

use super::Failed;
use super::driver::Driver;

type Result<T> = std::result::Result<T, Box<Failed>>;

struct Evaluator<'d, 'a> {
    driver: &'d mut Driver<'a>,
    /// Nothing recurses, so each local has one value at a time.
    locals: HashMap<LocalId, Bits>,
    /// The last value of each expression of the current `expect`.
    seen: HashMap<*const Expr, Bits>,
    draws: u64,
}

pub fn test(driver: &mut Driver) -> Result<()> {
    let test = driver.test;
    let mut evaluator = Evaluator { driver, locals: HashMap::new(), seen: HashMap::new(), draws: 0 };
    for (key, value) in &test.variables {
        let bits = evaluator.value(value)?;
        evaluator.driver.set(*key, bits);
    }
    evaluator.block(&test.block).map(drop)
}

fn scalar(bits: impl Into<u64>) -> Bits {
    [bits.into(), 0, 0, 0]
}

impl Evaluator<'_, '_> {
    /// Gives what the block returns, if it does.
    fn block(&mut self, block: &Block) -> Result<Option<Bits>> {
        for statement in block {
            match &statement.kind {
                StatementKind::Let(local, value) | StatementKind::Assign(Place::Local(local), value) => {
                    let bits = self.value(value)?;
                    self.locals.insert(*local, bits);
                }
                StatementKind::Assign(Place::Key(key), value) => {
                    let bits = self.value(value)?;
                    self.driver.set(*key, bits);
                }
                StatementKind::If(arms, otherwise) => {
                    let mut chosen = arms.iter().filter_map(|(condition, block)| {
                        self.holds(condition).map(|holds| holds.then_some(block)).transpose()
                    });
                    let block = chosen.next().transpose()?.unwrap_or(otherwise);
                    if let Some(returned) = ramus_compiler::deep(|| self.block(block))? {
                        return Ok(Some(returned));
                    }
                }
                StatementKind::Evaluate(expr) => _ = self.value(expr)?,
                StatementKind::Expect(condition) => {
                    self.seen.clear();
                    if !self.holds(condition)? {
                        return Err(self.explain(condition));
                    }
                }
                StatementKind::Return(value) => {
                    return value.as_ref().map_or(Ok([0; 4]), |value| self.value(value)).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn holds(&mut self, condition: &Expr) -> Result<bool> {
        Ok(self.value(condition)?[0] != 0)
    }

    fn value(&mut self, expr: &Expr) -> Result<Bits> {
        let bits = ramus_compiler::deep(|| match (&expr.kind, &expr.args[..]) {
            (ExprKind::And, [left, right]) => Ok(scalar(self.holds(left)? && self.holds(right)?)),
            (ExprKind::Or, [left, right]) => Ok(scalar(self.holds(left)? || self.holds(right)?)),
            (ExprKind::Fallback, [left, right]) => match self.value(left)? {
                [0, ..] => self.value(right),
                [_, a, b, c] if !expr.ty.is_optional() => Ok([a, b, c, 0]),
                set => Ok(set),
            },
            (_, args) => {
                let args = args.iter().map(|arg| self.value(arg)).collect::<Result<Vec<_>>>()?;
                self.apply(expr, &args)
            }
        })?;
        self.seen.insert(expr, bits);
        Ok(bits)
    }

    fn apply(&mut self, expr: &Expr, args: &[Bits]) -> Result<Bits> {
        let program = &self.driver.analysis.program;
        let typed = || expr.args.iter().map(|arg| arg.ty.stored()).zip(args.iter().copied());
        let printed = || typed().map(|(ty, bits)| program.codec.decode(ty, bits).to_string()).collect::<Vec<_>>();
        Ok(match &expr.kind {
            ExprKind::Const(bits) => *bits,
            ExprKind::Read(Place::Key(key)) => self.driver.get(*key),
            ExprKind::Read(Place::Local(local)) => self.locals[local],
            ExprKind::Now => scalar(self.driver.now as u64),
            ExprKind::Op(op) => fold(*op, typed()),
            ExprKind::Random => self.random(expr.ty, args),
            ExprKind::Log => {
                self.driver.host.lines.push(printed().join(" "));
                [0; 4]
            }
            ExprKind::Call(id) => match self.driver.mocks.body(program, *id).and_then(|body| body.hook(HookKind::Call))
            {
                Some(block) => {
                    self.locals.extend(program[*id].params.iter().copied().zip(args.iter().copied()));
                    self.block(block)?.unwrap_or_default()
                }
                None if program[*id].result == Ty::Nothing => [0; 4],
                None => return Err(Failed::from_error(&names::unmocked(program, &program[*id]), expr.span)),
            },
            ExprKind::Drive(Builtin::Logged, _) => {
                self.driver.last_logged = std::mem::take(&mut self.driver.host.lines);
                scalar(self.driver.last_logged == printed())
            }
            ExprKind::Drive(builtin, target) => scalar(self.driver.call(*builtin, target.as_deref(), args, expr)?),
            // `self` is entity 0, and nothing else can stand in a test.
            _ => [0; 4],
        })
    }

    /// A test's own draws follow the golden ratio, and leave the agent's generator alone.
    fn random(&mut self, ty: Ty, bounds: &[Bits]) -> Bits {
        self.draws = self.draws.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let unit = (self.draws >> 40) as f32 / 16_777_216.0;
        let [[low, ..], [high, ..]] = *bounds else { return scalar(unit.to_bits()) };
        if ty == Ty::FLOAT {
            let [low, high] = [low, high].map(|bits| f32::from_bits(bits as u32));
            return scalar((low + (high - low) * unit).to_bits());
        }
        let (low, count) = ((low as i64).min(high as i64), u128::from((low as i64).abs_diff(high as i64)) + 1);
        scalar(low.wrapping_add(((u128::from(self.draws) * count) >> 64) as i64) as u64)
    }

    fn explain(&self, condition: &Expr) -> Box<Failed> {
        let mut failed = Failed::at(condition.span, "this expectation does not hold");
        self.blame(condition, &mut failed);
        if failed.places.len() > 1 {
            failed.places.remove(0);
        }
        failed
    }

    /// Labels the values that made a condition come out as it did.
    fn blame(&self, expr: &Expr, failed: &mut Failed) {
        let Some(outcome) = self.seen.get(&std::ptr::from_ref(expr)) else { return };
        match (&expr.kind, &expr.args[..]) {
            (ExprKind::And | ExprKind::Or, sides) => {
                let decisive = sides.iter().filter(|side| self.seen.get(&std::ptr::from_ref(*side)) == Some(outcome));
                decisive.for_each(|side| self.blame(side, failed));
            }
            (ExprKind::Op(Op::Not), [inner]) => self.blame(inner, failed),
            (ExprKind::Op(Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::IsSet), sides) => {
                let names = if sides.len() == 2 { &["left", "right"][..] } else { &["this"] };
                failed.places.extend(
                    sides.iter().zip(names).map(|(side, name)| (side.span, format!("{name} is {}", self.show(side)))),
                );
            }
            (ExprKind::Drive(Builtin::Logged, _), lines) => {
                let program = &self.driver.analysis.program;
                let text = |line: &Expr| {
                    program.codec.decode(line.ty.stored(), self.seen[&std::ptr::from_ref(line)]).to_string()
                };
                failed.places.push((expr.span, format!("this is {}", self.show(expr))));
                failed.notes.push(format!("expected: {:?}", lines.iter().map(text).collect::<Vec<_>>()));
                let logged = &self.driver.last_logged;
                if lines.len() > 1 && *logged == [lines.iter().map(text).collect::<Vec<_>>().join(" ")] {
                    failed.notes.push("help: each argument of `logged` is a whole line".into());
                }
                let more = if logged.len() > 200 { format!(" and {} more", logged.len() - 200) } else { String::new() };
                failed.notes.push(format!("  logged: {:?}{more}", &logged[..logged.len().min(200)]));
            }
            _ => failed.places.push((expr.span, format!("this is {}", self.show(expr)))),
        }
    }

    fn show(&self, expr: &Expr) -> String {
        let bits = self.seen[&std::ptr::from_ref(expr)];
        match (expr.ty, bits[0] as i32) {
            (Ty::Result, status::SUCCESS) => "success".into(),
            (Ty::Result, status::FAILURE) => "failure".into(),
            (Ty::Result, _) => "running".into(),
            (Ty::Value(ty), _) => self.driver.analysis.program.codec.decode(ty, bits).spelt(),
            _ => "none".into(),
        }
    }
}
