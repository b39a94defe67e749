//! The language's pure operations, each written once in terms of the IR's. The builder folds constant operands,
//! so the same definitions serve constants and generated code.
//!
//! A value is a list of scalars, and their IR types tell an `int` from a `duration`, a `float` or a `vec3`.

mod fold;
mod maths;

use ramus_runtime::ir::{BinOp, Operand, Ty, UnOp};
use ramus_runtime::value::{Bits, Type};

pub use self::fold::{fold, fold_data};
use crate::hir::Op;
use crate::ir::builder::{Builder, int, long};

/// A struct or a list is one scalar: a reference to it.
pub(crate) type Scalars = Vec<Operand>;

pub(crate) fn constant(ty: Type, bits: Bits) -> Scalars {
    ty.widths().iter().zip(bits).map(|(width, bits)| Operand::Const(width.ty(), bits)).collect()
}

/// The sizes of its arguments in floats, if an operation is long enough to be a function of its own.
pub(crate) fn outlined(op: Op) -> Option<&'static [usize]> {
    match op {
        Op::Exp | Op::Sin | Op::Cos => Some(&[1]),
        Op::Pow | Op::Atan2 => Some(&[1, 1]),
        Op::Angle => Some(&[3, 3]),
        _ => None,
    }
}

pub(crate) fn apply(b: &Builder, op: Op, args: &[Scalars]) -> Scalars {
    let first = &args[0];
    let last = &args[args.len() - 1];
    let (x, y) = (first[0], last[0]);
    let scalar = match op {
        Op::Wrap => return [int(1)].into_iter().chain(first.iter().copied()).collect(),
        Op::Unwrap => return first[1..].to_vec(),
        Op::Enlarge => return first.clone(),
        Op::Cross => return maths::cross(b, first, last),
        Op::Lerp => return first.iter().zip(&args[1]).map(|(&from, &to)| maths::lerp(b, from, to, y)).collect(),
        Op::Vec3 => return args.concat(),
        Op::Negate => return first.iter().map(|&x| negate(b, x)).collect(),
        Op::Add | Op::Sub | Op::Mul | Op::Div => {
            // A float beside a vector applies to each component.
            let pairs = first.iter().cycle().zip(last.iter().cycle()).take(first.len().max(last.len()));
            return pairs.map(|(&x, &y)| arithmetic(b, op, x, y)).collect();
        }
        Op::Normalize => {
            return with_length(b, first, |vector, length| {
                let zero = b.binary(BinOp::Eq, length, b.convert(b.type_of(length), float(0.0)));
                let divisor = b.select(zero, b.convert(b.type_of(length), float(1.0)), length);
                vector.iter().map(|&x| b.binary(BinOp::Div, x, divisor)).collect()
            });
        }
        Op::IsSet => x,
        Op::Component(index) => first[usize::from(index)],
        Op::Not => b.not(x),
        Op::Eq => equal(b, first, last),
        Op::Ne if first.len() == 1 => b.binary(BinOp::Ne, x, y),
        Op::Ne => {
            let equal = equal(b, first, last);
            b.not(equal)
        }
        Op::Lt => b.binary(BinOp::Lt, x, y),
        Op::Le => b.binary(BinOp::Le, x, y),
        Op::Gt => b.binary(BinOp::Lt, y, x),
        Op::Ge => b.binary(BinOp::Le, y, x),
        Op::Rem => remainder(b, x, y),
        Op::Min => min(b, x, y),
        Op::Max => max(b, x, y),
        Op::Clamp => {
            let raised = max(b, x, args[1][0]);
            min(b, raised, y)
        }
        Op::Abs if b.type_of(x).is_float() => b.unary(UnOp::Abs, x),
        Op::Abs => {
            let negated = negate(b, x);
            max(b, x, negated)
        }
        Op::Floor => b.unary(UnOp::Floor, x),
        Op::Ceil => b.unary(UnOp::Neg, b.unary(UnOp::Floor, b.unary(UnOp::Neg, x))),
        Op::Round => maths::round(b, x),
        Op::Pow => maths::pow(b, x, y),
        Op::Exp => maths::exp(b, x),
        Op::Sin => maths::sine(b, x, 0),
        Op::Cos => maths::sine(b, x, 1),
        Op::Atan2 => maths::atan2(b, x, y),
        Op::Angle => maths::angle(b, first, last),
        Op::Remap => maths::remap(b, [0, 1, 2, 3, 4].map(|index| args[index][0])),
        Op::Sqrt => b.unary(UnOp::Sqrt, x),
        Op::Int => b.convert(Ty::I32, x),
        Op::Float => b.convert(Ty::F32, x),
        Op::Entity => b.convert(Ty::I64, x),
        Op::Seconds => {
            let nanos = b.convert(Ty::F64, x);
            let seconds = b.binary(BinOp::Div, nanos, Operand::Const(Ty::F64, 1e9f64.to_bits()));
            b.convert(Ty::F32, seconds)
        }
        Op::Length => length(b, first),
        Op::Distance => {
            let between = apply(b, Op::Sub, args);
            length(b, &between)
        }
        Op::Dot => dot(b, first, last),
    };
    vec![scalar]
}

pub(crate) fn float(value: f32) -> Operand {
    Operand::Const(Ty::F32, value.to_bits().into())
}

fn negate(b: &Builder, x: Operand) -> Operand {
    match b.type_of(x) {
        Ty::I32 => b.binary(BinOp::Sub, int(0), x),
        Ty::I64 => b.binary(BinOp::SaturatingSub, long(0), x),
        _ => b.unary(UnOp::Neg, x),
    }
}

fn arithmetic(b: &Builder, op: Op, x: Operand, y: Operand) -> Operand {
    let (plain, saturating) = match op {
        Op::Add => (BinOp::Add, BinOp::SaturatingAdd),
        Op::Sub => (BinOp::Sub, BinOp::SaturatingSub),
        Op::Mul => (BinOp::Mul, BinOp::SaturatingMul),
        _ => (BinOp::Div, BinOp::Div),
    };
    match (b.type_of(x), b.type_of(y)) {
        // A duration and a float: to the nearest nanosecond.
        (Ty::I64, Ty::F32) | (Ty::F32, Ty::I64) => {
            let [x, y] = [x, y].map(|operand| b.convert(Ty::F64, operand));
            let exact = b.binary(plain, x, y);
            let rounded = b.unary(UnOp::Round, exact);
            b.convert(Ty::I64, rounded)
        }
        (Ty::I64, _) | (_, Ty::I64) => {
            let [x, y] = [x, y].map(|operand| b.convert(Ty::I64, operand));
            let result = b.binary(saturating, x, y);
            if op != Op::Div {
                return result;
            }
            // The one quotient that does not fit.
            let (flips, negated) = (b.binary(BinOp::Eq, y, long(-1)), negate(b, x));
            b.select(flips, negated, result)
        }
        _ => b.binary(plain, x, y),
    }
}

fn remainder(b: &Builder, x: Operand, y: Operand) -> Operand {
    if !b.type_of(x).is_float() {
        return b.binary(BinOp::Rem, x, y);
    }
    // Doubles keep this exact while the quotient is below 2^29.
    let [x, y] = [x, y].map(|operand| b.convert(Ty::F64, operand));
    let quotient = b.binary(BinOp::Div, x, y);
    let whole = b.unary(UnOp::Trunc, quotient);
    let taken = b.binary(BinOp::Mul, whole, y);
    let rest = b.binary(BinOp::Sub, x, taken);
    b.convert(Ty::F32, rest)
}

fn equal(b: &Builder, left: &[Operand], right: &[Operand]) -> Operand {
    left.iter().zip(right).fold(int(1), |so_far, (&x, &y)| {
        let same = b.binary(BinOp::Eq, x, y);
        if so_far == int(1) { same } else { b.binary(BinOp::And, so_far, same) }
    })
}

fn min(b: &Builder, x: Operand, y: Operand) -> Operand {
    let smaller = b.binary(BinOp::Lt, y, x);
    b.select(smaller, y, x)
}

fn max(b: &Builder, x: Operand, y: Operand) -> Operand {
    let larger = b.binary(BinOp::Lt, x, y);
    b.select(larger, y, x)
}

fn dot(b: &Builder, left: &[Operand], right: &[Operand]) -> Operand {
    let [x, y, z] = [0, 1, 2].map(|index| b.binary(BinOp::Mul, left[index], right[index]));
    let partial = b.binary(BinOp::Add, x, y);
    b.binary(BinOp::Add, partial, z)
}

fn length(b: &Builder, vector: &[Operand]) -> Operand {
    with_length(b, vector, |_, length| vec![length])[0]
}

/// Works with a vector and its length: in doubles where its square is too large or too small for a float.
fn with_length(b: &Builder, vector: &[Operand], work: impl Fn(&[Operand], Operand) -> Scalars) -> Scalars {
    let squared = dot(b, vector, vector);
    let [low, high] = [1e-30, f32::INFINITY].map(|limit| b.unary(UnOp::Bits, float(limit)));
    // Floats that are not negative have the order of their bits.
    let above = b.binary(BinOp::Sub, b.unary(UnOp::Bits, squared), low);
    let wide = || {
        let vector: Scalars = vector.iter().map(|&x| b.convert(Ty::F64, x)).collect();
        let length = b.unary(UnOp::Sqrt, dot(b, &vector, &vector));
        work(&vector, length).into_iter().map(|x| b.convert(Ty::F32, x)).collect()
    };
    let fits = b.binary(BinOp::Below, above, b.binary(BinOp::Sub, high, low));
    b.choose(fits, || work(vector, b.unary(UnOp::Sqrt, squared)), wide)
}

/// The float that lies a share `t` of the way from `from` to `to`: in doubles where the way is too long for a float.
pub(crate) fn between(b: &Builder, from: Operand, to: Operand, t: Operand) -> Operand {
    let along = |ty| {
        let [from, to, t] = [from, to, t].map(|x| b.convert(ty, x));
        vec![b.convert(Ty::F32, b.binary(BinOp::Add, from, b.binary(BinOp::Mul, b.binary(BinOp::Sub, to, from), t)))]
    };
    let fits = b.binary(BinOp::Le, b.unary(UnOp::Abs, b.binary(BinOp::Sub, to, from)), float(f32::MAX));
    b.choose(fits, || along(Ty::F32), || along(Ty::F64))[0]
}
