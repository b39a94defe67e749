//! The IR's operations in Cranelift's, none of which may trap.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};
use cranelift_frontend::FunctionBuilder;
use ramus_runtime::ir::{BinOp, Ty, UnOp};

use super::machine_type;

pub(super) fn unary(b: &mut FunctionBuilder, op: UnOp, from: Ty, a: Value) -> Value {
    let ins = b.ins();
    match op {
        UnOp::Convert(to) => match (from, to) {
            (Ty::I32, Ty::I64) => ins.sextend(types::I64, a),
            (Ty::I64, Ty::I32) => ins.ireduce(types::I32, a),
            (Ty::F32, Ty::F64) => ins.fpromote(types::F64, a),
            (Ty::F64, Ty::F32) => ins.fdemote(types::F32, a),
            _ if to.is_float() => ins.fcvt_from_sint(machine_type(to), a),
            _ => ins.fcvt_to_sint_sat(machine_type(to), a),
        },
        UnOp::Bits => ins.bitcast(op.result(from).map_or(types::I32, machine_type), MemFlagsData::new(), a),
        UnOp::Neg => ins.fneg(a),
        UnOp::Abs => ins.fabs(a),
        UnOp::Sqrt => ins.sqrt(a),
        UnOp::Floor => ins.floor(a),
        UnOp::Trunc => ins.trunc(a),
        UnOp::Round => ins.nearest(a),
    }
}

pub(super) fn float_binary(b: &mut FunctionBuilder, op: BinOp, x: Value, y: Value) -> Value {
    let ins = b.ins();
    let truth = match op {
        BinOp::Add => return ins.fadd(x, y),
        BinOp::Sub => return ins.fsub(x, y),
        BinOp::Mul => return ins.fmul(x, y),
        BinOp::Div => return ins.fdiv(x, y),
        BinOp::Eq => ins.fcmp(FloatCC::Equal, x, y),
        BinOp::Ne => ins.fcmp(FloatCC::NotEqual, x, y),
        BinOp::Lt => ins.fcmp(FloatCC::LessThan, x, y),
        BinOp::Le => ins.fcmp(FloatCC::LessThanOrEqual, x, y),
        _ => unreachable!("the verifier refuses {op:?} on floats"),
    };
    b.ins().uextend(types::I32, truth)
}

pub(super) fn int_binary(b: &mut FunctionBuilder, op: BinOp, x: Value, y: Value) -> Value {
    let ins = b.ins();
    let truth = match op {
        BinOp::Add => return ins.iadd(x, y),
        BinOp::Sub => return ins.isub(x, y),
        BinOp::Mul => return ins.imul(x, y),
        BinOp::And => return ins.band(x, y),
        BinOp::Or => return ins.bor(x, y),
        BinOp::Xor => return ins.bxor(x, y),
        BinOp::Min => return ins.smin(x, y),
        BinOp::Max => return ins.smax(x, y),
        BinOp::Shl => return ins.ishl(x, y),
        BinOp::Shr => return ins.ushr(x, y),
        BinOp::MulHigh => return ins.umulhi(x, y),
        BinOp::Div | BinOp::Rem => return divide(b, op, x, y),
        BinOp::SaturatingAdd | BinOp::SaturatingSub | BinOp::SaturatingMul => return saturating(b, op, x, y),
        BinOp::Eq => ins.icmp(IntCC::Equal, x, y),
        BinOp::Ne => ins.icmp(IntCC::NotEqual, x, y),
        BinOp::Lt => ins.icmp(IntCC::SignedLessThan, x, y),
        BinOp::Le => ins.icmp(IntCC::SignedLessThanOrEqual, x, y),
        BinOp::Below => ins.icmp(IntCC::UnsignedLessThan, x, y),
    };
    b.ins().uextend(types::I32, truth)
}

/// The machine traps on a divisor of 0, and on `MIN / -1`. For both 0 and -1 the quotient is the product,
/// and the remainder is that of a division by 1.
fn divide(b: &mut FunctionBuilder, op: BinOp, x: Value, y: Value) -> Value {
    let ty = b.func.dfg.value_type(x);
    let one = b.ins().iconst(ty, 1);
    let next = b.ins().iadd(y, one);
    let special = b.ins().icmp(IntCC::UnsignedLessThanOrEqual, next, one);
    let divisor = b.ins().select(special, one, y);
    if op == BinOp::Rem {
        return b.ins().srem(x, divisor);
    }
    let (quotient, product) = (b.ins().sdiv(x, divisor), b.ins().imul(x, y));
    b.ins().select(special, product, quotient)
}

fn saturating(b: &mut FunctionBuilder, op: BinOp, x: Value, y: Value) -> Value {
    let ((wrapped, overflowed), sign) = match op {
        BinOp::SaturatingAdd => (b.ins().sadd_overflow(x, y), x),
        BinOp::SaturatingSub => (b.ins().ssub_overflow(x, y), x),
        _ => (b.ins().smul_overflow(x, y), b.ins().bxor(x, y)),
    };
    let [shift, largest] = [63, i64::MAX].map(|number| b.ins().iconst(types::I64, number));
    let negative = b.ins().sshr(sign, shift);
    let limit = b.ins().bxor(negative, largest);
    b.ins().select(overflowed, limit, wrapped)
}
