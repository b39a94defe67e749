//! Operations on values that are known when the script is compiled.

use ramus_runtime::ir::Operand;
use ramus_runtime::value::{StructValue, Value};

use super::{Scalars, apply, constant};
use crate::hir::{DataOp, Op, Program, Ty};
use crate::ir::builder::Builder;

/// `ty` is the result's.
pub fn fold(program: &Program, op: Op, mut args: Vec<(Ty, Value)>, ty: Ty) -> Value {
    match op {
        Op::Wrap | Op::Unwrap | Op::Enlarge => return args.remove(0).1,
        Op::IsSet => return Value::Bool(args[0].1 != Value::None),
        Op::Eq | Op::Ne => return Value::Bool((args[0].1 == args[1].1) == (op == Op::Eq)),
        _ => {}
    }
    let scalars =
        |(ty, value): &(Ty, Value)| constant(ty.stored(), program.codec.encode(ty.stored(), value).unwrap_or_default());
    let (args, mut bits) = (args.iter().map(scalars).collect::<Vec<Scalars>>(), [0; 4]);
    for (folded, scalar) in bits.iter_mut().zip(apply(&Builder::default(), op, &args)) {
        let Operand::Const(_, known) = scalar else { unreachable!("the builder folds operations on constants") };
        *folded = known;
    }
    program.codec.decode(ty.stored(), bits)
}

pub fn fold_data(program: &Program, op: DataOp, args: Vec<Value>, ty: Ty) -> Value {
    match (op, &args[..]) {
        (DataOp::Struct, _) if let Some(id) = program.structure(ty) => {
            let declared = &program.codec.types.structs[id.0 as usize];
            let names = declared.fields.iter().map(|field| field.name.clone());
            Value::Struct(StructValue::new(declared.name.clone(), names.zip(args)))
        }
        (DataOp::List, _) => Value::List(args.into()),
        (DataOp::Field(index), [Value::Struct(value)]) => {
            value.fields().nth(index as usize).map_or(Value::None, |(_, field)| field.clone())
        }
        (DataOp::Index, [Value::List(elements), Value::Int(index)]) => {
            elements.get(*index as usize).cloned().unwrap_or(Value::None)
        }
        (DataOp::Len, [Value::List(elements)]) => Value::Int(elements.len() as i32),
        (DataOp::Contains, [value, Value::List(elements)]) => Value::Bool(elements.contains(value)),
        _ => Value::None,
    }
}
