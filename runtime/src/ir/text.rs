//! The IR as text, for people to read. Nothing parses it, and it may change at any time.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use super::{BlockId, Exit, Inst, Module, Operand, Place, Reg, Ty};

fn word(value: impl fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

impl Display for BlockId {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}[{}].{}", word(self.space), self.offset, word(self.width))
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Operand::Reg(reg) => reg.fmt(f),
            Operand::Const(Ty::F32, bits) => write!(f, "{:?}", f32::from_bits(bits as u32)),
            Operand::Const(Ty::F64, bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Operand::Const(_, bits) => write!(f, "{}", bits as i64),
        }
    }
}

impl Display for Exit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Exit::Jump(target) => write!(f, "jump {target}"),
            Exit::Branch { condition, then, otherwise } => write!(f, "if {condition} then {then} else {otherwise}"),
            Exit::Switch { value, cases, default } => write!(f, "switch {value} [{}] else {default}", list(cases)),
            Exit::Return(values) => f.write_str(format!("return {}", list(values)).trim_end()),
        }
    }
}

impl Module {
    fn operation(&self, inst: &Inst) -> String {
        let operands = list(inst.operands());
        match inst {
            Inst::Copy { .. } => operands,
            Inst::Unary { op, .. } => format!("{} {operands}", word(op)),
            Inst::Binary { op, .. } => format!("{} {operands}", word(op)),
            Inst::Select { .. } => format!("select {operands}"),
            Inst::Load { from, .. } => from.to_string(),
            Inst::Store { to, .. } => format!("{to} = {operands}"),
            Inst::LoadAt { width, .. } => format!("[{operands}].{}", word(width)),
            Inst::StoreAt { at, width, from } => format!("[{at}].{} = {from}", word(width)),
            Inst::Call { function, frame, .. } => {
                let frame = if *frame == 0 { String::new() } else { format!(" frame {frame}") };
                format!("call {:?}({operands}){frame}", self.functions[function.0 as usize].name)
            }
            Inst::Host { hook, detail, data, .. } => {
                format!("host {hook}({detail}, {}[{}..{}])", word(data.space), data.offset, data.offset + data.length)
            }
        }
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "; Ramus IR. This form is internal, and changes without notice.")?;
        writeln!(
            f,
            "; {} bytes for each agent, {} shared, {} of scratch",
            self.state_size, self.shared_size, self.scratch.size
        )?;
        // Nodes that never run together share their bytes, so a place may have several names.
        let mut notes: HashMap<Place, Option<&str>> = HashMap::new();
        for (place, note) in &self.notes {
            notes.entry(*place).and_modify(|other| *other = other.filter(|other| other == note)).or_insert(Some(note));
        }
        for function in &self.functions {
            let params = function.registers[..function.params].iter().enumerate();
            let params = list(params.map(|(index, ty)| format!("r{index}: {}", word(ty))));
            writeln!(f, "\nfunction {:?}({params}) -> ({})", function.name, list(function.results.iter().map(word)))?;
            for (index, block) in function.blocks.iter().enumerate() {
                writeln!(
                    f,
                    "  b{index}:{}{}",
                    if block.note.is_empty() { "" } else { "  ; " },
                    block.note.escape_debug()
                )?;
                for inst in &block.insts {
                    let assigned = if inst.results().is_empty() { String::new() } else { list(inst.results()) + " = " };
                    let line = assigned + &self.operation(inst);
                    let note = match inst {
                        Inst::Load { from: place, .. } | Inst::Store { to: place, .. } => {
                            notes.get(place).copied().flatten()
                        }
                        _ => None,
                    };
                    match note {
                        Some(note) => writeln!(f, "    {line:<40}; {note}")?,
                        None => writeln!(f, "    {line}")?,
                    }
                }
                writeln!(f, "    {}", block.exit)?;
            }
        }
        Ok(())
    }
}
