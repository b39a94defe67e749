//! Powers, angles and blends, from nothing but the basic operations on doubles. Those give the same bits on every
//! processor, which the platforms' own maths libraries do not. Each result is rounded to a float once, at the end.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, PI, SQRT_2};
use std::ops::{Add, Div, Mul, Neg, Sub};

use ramus_runtime::ir::{BinOp, Operand, Ty, UnOp};

use super::Scalars;
use crate::ir::builder::Builder;

/// A double, with operators that emit code.
#[derive(Clone, Copy)]
struct Real<'b>(&'b Builder, Operand);

macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Real<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Real(self.0, self.0.binary(BinOp::$op, self.1, other.1))
            }
        }

        impl $op<f64> for Real<'_> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.$method(self.of(other))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(UnOp::Neg)
    }
}

fn widen(b: &Builder, x: Operand) -> Real<'_> {
    Real(b, b.convert(Ty::F64, x))
}

impl Real<'_> {
    fn of(self, constant: f64) -> Self {
        Real(self.0, Operand::Const(Ty::F64, constant.to_bits()))
    }

    fn narrow(self) -> Operand {
        self.0.convert(Ty::F32, self.1)
    }

    fn apply(self, op: UnOp) -> Self {
        Real(self.0, self.0.unary(op, self.1))
    }

    fn below(self, other: Self) -> Operand {
        self.0.binary(BinOp::Lt, self.1, other.1)
    }

    fn equals(self, other: Self) -> Operand {
        self.0.binary(BinOp::Eq, self.1, other.1)
    }

    fn is(self, constant: f64) -> Operand {
        self.equals(self.of(constant))
    }

    /// Whether its sign is set, as that of −0 is.
    fn is_negative(self) -> Operand {
        self.0.with(BinOp::Lt, self.0.unary(UnOp::Bits, self.1), 0)
    }

    /// `other` if the condition holds, and else this.
    fn unless(self, condition: Operand, other: Self) -> Self {
        Real(self.0, self.0.select(condition, other.1, self.1))
    }

    /// NaN stays NaN.
    fn clamp(self, low: f64, high: f64) -> Self {
        let (low, high) = (self.of(low), self.of(high));
        self.unless(self.below(low), low).unless(high.below(self), high)
    }

    /// The sum of `coefficient(n)` times this to the power of `n`, for each `n` below `terms`.
    fn series(self, terms: u32, coefficient: impl Fn(u32) -> f64) -> Self {
        (0..terms - 1).rev().fold(self.of(coefficient(terms - 1)), |sum, n| sum * self + coefficient(n))
    }

    fn exp(self) -> Self {
        // Further out, every float result is zero or infinite.
        let (b, x) = (self.0, self.clamp(-200.0, 200.0));
        let twos = (x / LN_2).apply(UnOp::Round);
        let exponent = b.with(BinOp::Shl, b.with(BinOp::Add, b.convert(Ty::I64, twos.1), 1023), 52);
        (x - twos * LN_2).series(13, |n| 1.0 / factorial(n)) * Real(b, b.unary(UnOp::Bits, exponent))
    }

    /// Of what was a float, and is not negative.
    fn ln(self) -> Self {
        let (b, bits) = (self.0, self.0.unary(UnOp::Bits, self.1));
        // This leaves a mantissa from √½ to √2.
        let raised = b.with(BinOp::Add, bits, (1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) as i64);
        let twos = b.with(BinOp::Sub, b.with(BinOp::Shr, raised, 52), 1023);
        let mantissa = Real(b, b.unary(UnOp::Bits, b.binary(BinOp::Sub, bits, b.with(BinOp::Shl, twos, 52))));
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let ln = widen(b, twos) * LN_2 + ratio * (ratio * ratio).series(10, |n| 2.0 / f64::from(2 * n + 1));
        self.unless(self.below(self.of(f64::INFINITY)), ln).unless(self.is(0.0), self.of(f64::NEG_INFINITY))
    }

    /// Of the point with this `y`.
    fn atan2(self, x: Self) -> Self {
        let (up, across) = (self.apply(UnOp::Abs), x.apply(UnOp::Abs));
        let steep = across.below(up);
        let slope = up.unless(steep, across) / across.unless(steep, up);
        // Two zeros or two infinities have no quotient.
        let slope = slope.unless(up.equals(across), self.of(1.0).unless(up.is(0.0), up));
        let far = self.of(SQRT_2 - 1.0).below(slope);
        let small = slope.unless(far, (slope - 1.0) / (slope + 1.0));
        let angle = small * (small * small).series(16, |n| sign(n) / f64::from(2 * n + 1));
        let angle = angle.unless(far, angle + FRAC_PI_4);
        let angle = angle.unless(steep, -angle + FRAC_PI_2);
        let angle = angle.unless(x.is_negative(), -angle + PI);
        angle.unless(self.is_negative(), -angle)
    }
}

fn factorial(n: u32) -> f64 {
    (1..=n).map(f64::from).product()
}

fn sign(n: u32) -> f64 {
    if n.is_multiple_of(2) { 1.0 } else { -1.0 }
}

pub fn round(b: &Builder, x: Operand) -> Operand {
    let x = widen(b, x);
    (x + x.of(0.5).unless(x.is_negative(), x.of(-0.5))).apply(UnOp::Trunc).narrow()
}

pub fn exp(b: &Builder, x: Operand) -> Operand {
    widen(b, x).exp().narrow()
}

pub fn pow(b: &Builder, x: Operand, y: Operand) -> Operand {
    let (x, y) = (widen(b, x), widen(b, y));
    let (size, and) = (x.apply(UnOp::Abs), |first, second| b.binary(BinOp::And, first, second));
    let exponent = (y * size.ln()).unless(and(size.is(1.0), y.equals(y)), y.of(0.0));
    let is_whole = |x: Real| x.apply(UnOp::Trunc).equals(x);
    let is_odd = and(is_whole(y), b.not(is_whole(y / 2.0)));
    let has_no_root = and(and(x.below(x.of(0.0)), x.of(f64::NEG_INFINITY).below(x)), b.not(is_whole(y)));
    let power = exponent.exp();
    let power = power.unless(and(x.is_negative(), is_odd), -power).unless(has_no_root, x.of(f64::NAN));
    power.unless(b.binary(BinOp::Or, y.is(0.0), x.is(1.0)), x.of(1.0)).narrow()
}

/// The sine of `x` and some quarter turns more.
pub fn sine(b: &Builder, x: Operand, quarters: i32) -> Operand {
    // A quarter turn in three parts. The first two are so short that their multiples are exact.
    const QUARTER: [f64; 3] = [1.570_796_326_734_125_6, 6.077_100_506_303_966e-11, 2.022_266_248_795_950_6e-21];
    let x = widen(b, x);
    let turns = (x * FRAC_2_PI).apply(UnOp::Round);
    let rest = QUARTER.into_iter().fold(x, |rest, part| rest - turns * part).clamp(-1.0, 1.0);
    let sin = rest * (rest * rest).series(8, |n| sign(n) / factorial(2 * n + 1));
    let cos = (rest * rest).series(8, |n| sign(n) / factorial(2 * n));
    let quadrant = b.with(BinOp::Add, b.convert(Ty::I64, turns.1), quarters);
    let value = sin.unless(b.has(quadrant, 1), cos);
    value.unless(b.has(quadrant, 2), -value).narrow()
}

pub fn atan2(b: &Builder, y: Operand, x: Operand) -> Operand {
    widen(b, y).atan2(widen(b, x)).narrow()
}

fn vector<'b>(b: &'b Builder, scalars: &[Operand]) -> [Real<'b>; 3] {
    [0, 1, 2].map(|axis| widen(b, scalars[axis]))
}

fn crossed<'b>(u: [Real<'b>; 3], v: [Real<'b>; 3]) -> [Real<'b>; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(first, second)| u[first] * v[second] - u[second] * v[first])
}

fn dot<'b>(u: [Real<'b>; 3], v: [Real<'b>; 3]) -> Real<'b> {
    u[0] * v[0] + u[1] * v[1] + u[2] * v[2]
}

pub fn cross(b: &Builder, u: &[Operand], v: &[Operand]) -> Scalars {
    crossed(vector(b, u), vector(b, v)).map(Real::narrow).into()
}

pub fn angle(b: &Builder, u: &[Operand], v: &[Operand]) -> Operand {
    let (u, v) = (vector(b, u), vector(b, v));
    let normal = crossed(u, v);
    // Adding zero makes a −0 positive, so that a zero vector gives 0 and not π.
    dot(normal, normal).apply(UnOp::Sqrt).atan2(dot(u, v) + 0.0).narrow()
}

/// Exact at both ends.
fn blend<'b>(from: Real<'b>, to: Real<'b>, t: Real<'b>) -> Operand {
    (from * (-t + 1.0) + to * t).narrow()
}

pub fn lerp(b: &Builder, from: Operand, to: Operand, t: Operand) -> Operand {
    blend(widen(b, from), widen(b, to), widen(b, t))
}

/// A range of no width is a step.
pub fn remap(b: &Builder, args: [Operand; 5]) -> Operand {
    let [x, from_a, from_b, to_a, to_b] = args.map(|arg| widen(b, arg));
    let t = ((x - from_a) / (from_b - from_a)).clamp(0.0, 1.0).unless(x.equals(from_b), x.of(1.0));
    blend(to_a, to_b, t)
}
