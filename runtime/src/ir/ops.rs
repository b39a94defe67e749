//! The operations, and what each gives. Constant folding and the interpreter both use these definitions.

use super::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnOp {
    /// Between any two types. Integers extend their sign or wrap; floats truncate and saturate, and NaN gives 0.
    Convert(Ty),
    /// The same bits as another type: of an `F32` as an `I32`, and of an `F64` as an `I64` or back.
    Bits,
    // Of floats.
    Neg,
    Abs,
    Sqrt,
    Floor,
    Trunc,
    /// Ties go to even.
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinOp {
    // Of any type. Integers are signed and wrap, and dividing one by zero gives zero.
    Add,
    Sub,
    Mul,
    Div,
    Eq,
    Ne,
    Lt,
    Le,
    // Of integers.
    Rem,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// Unsigned `<`.
    Below,
    // Of `I64`s.
    Shl,
    /// Fills with zeros.
    Shr,
    /// The high half of the unsigned product.
    MulHigh,
    SaturatingAdd,
    SaturatingSub,
    SaturatingMul,
}

impl UnOp {
    /// The type of the result, if the operation takes a `ty`.
    pub fn result(self, ty: Ty) -> Option<Ty> {
        match self {
            UnOp::Convert(to) => (to != ty).then_some(to),
            UnOp::Bits => match ty {
                Ty::F32 => Some(Ty::I32),
                Ty::F64 => Some(Ty::I64),
                Ty::I64 => Some(Ty::F64),
                Ty::I32 => None,
            },
            _ => ty.is_float().then_some(ty),
        }
    }

    pub fn apply(self, ty: Ty, a: u64) -> u64 {
        let float = widen(ty, a);
        match (self, ty.is_float()) {
            (UnOp::Bits, _) if ty != Ty::F32 => a,
            (UnOp::Convert(Ty::I32), false) | (UnOp::Bits, _) => a as i32 as u64,
            (UnOp::Convert(Ty::I64), false) => a,
            (UnOp::Convert(Ty::F32), false) => (a as i64 as f32).to_bits().into(),
            (UnOp::Convert(Ty::F64), false) => (a as i64 as f64).to_bits(),
            (UnOp::Convert(Ty::I32), true) => float as i32 as u64,
            (UnOp::Convert(Ty::I64), true) => float as i64 as u64,
            (UnOp::Convert(to), true) => narrow(to, float),
            (UnOp::Neg, _) => narrow(ty, -float),
            (UnOp::Abs, _) => narrow(ty, float.abs()),
            (UnOp::Sqrt, _) => narrow(ty, float.sqrt()),
            (UnOp::Floor, _) => narrow(ty, float.floor()),
            (UnOp::Trunc, _) => narrow(ty, float.trunc()),
            (UnOp::Round, _) => narrow(ty, float.round_ties_even()),
        }
    }
}

impl BinOp {
    /// The type of the result, if the operation takes two `ty`s.
    pub fn result(self, ty: Ty) -> Option<Ty> {
        use BinOp::*;
        match self {
            Add | Sub | Mul | Div => Some(ty),
            Eq | Ne | Lt | Le => Some(Ty::I32),
            Below => (!ty.is_float()).then_some(Ty::I32),
            Rem | And | Or | Xor | Min | Max => (!ty.is_float()).then_some(ty),
            Shl | Shr | MulHigh | SaturatingAdd | SaturatingSub | SaturatingMul => (ty == Ty::I64).then_some(ty),
        }
    }

    #[inline]
    pub fn apply(self, ty: Ty, a: u64, b: u64) -> u64 {
        match ty {
            Ty::I32 => self.on_integers(a as i64, b as i64) as i32 as u64,
            Ty::I64 => self.on_integers(a as i64, b as i64) as u64,
            Ty::F32 | Ty::F64 => self.on_floats(ty, widen(ty, a), widen(ty, b)),
        }
    }

    #[inline]
    fn on_integers(self, a: i64, b: i64) -> i64 {
        match self {
            BinOp::Div | BinOp::Rem if b == 0 => 0,
            BinOp::Add => a.wrapping_add(b),
            BinOp::Sub => a.wrapping_sub(b),
            BinOp::Mul => a.wrapping_mul(b),
            BinOp::Div => a.wrapping_div(b),
            BinOp::Rem => a.wrapping_rem(b),
            BinOp::Eq => (a == b).into(),
            BinOp::Ne => (a != b).into(),
            BinOp::Lt => (a < b).into(),
            BinOp::Le => (a <= b).into(),
            BinOp::Below => ((a as u64) < b as u64).into(),
            BinOp::And => a & b,
            BinOp::Or => a | b,
            BinOp::Xor => a ^ b,
            BinOp::Min => a.min(b),
            BinOp::Max => a.max(b),
            BinOp::Shl => a.wrapping_shl(b as u32),
            BinOp::Shr => (a as u64).wrapping_shr(b as u32) as i64,
            BinOp::MulHigh => ((u128::from(a as u64) * u128::from(b as u64)) >> 64) as i64,
            BinOp::SaturatingAdd => a.saturating_add(b),
            BinOp::SaturatingSub => a.saturating_sub(b),
            BinOp::SaturatingMul => a.saturating_mul(b),
        }
    }

    fn on_floats(self, ty: Ty, a: f64, b: f64) -> u64 {
        match self {
            BinOp::Add => narrow(ty, a + b),
            BinOp::Sub => narrow(ty, a - b),
            BinOp::Mul => narrow(ty, a * b),
            BinOp::Div => narrow(ty, a / b),
            BinOp::Eq => (a == b).into(),
            BinOp::Ne => (a != b).into(),
            BinOp::Lt => (a < b).into(),
            BinOp::Le => (a <= b).into(),
            _ => unreachable!("the verifier refuses {self:?} on floats"),
        }
    }
}

/// `F32` arithmetic goes through `f64`, which has over twice the digits: rounding twice then equals rounding once.
fn widen(ty: Ty, bits: u64) -> f64 {
    if ty == Ty::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

fn narrow(ty: Ty, value: f64) -> u64 {
    if ty == Ty::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}
