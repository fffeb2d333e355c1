//! Which modifiers each instruction takes, by its listing in the Direct3D 11.3 specification.

use hlslsmith_tpf::{self as tpf, Data, Instruction, Opcode};

use super::{Reader, Result, invalid};

/// The bits of an operand's hints that give a minimum precision.
const PRECISION: u8 = 7;

impl Reader<'_> {
    pub(super) fn check_modifiers(&mut self, instruction: &Instruction) -> Result {
        use Opcode::*;
        let (opcode, form) = (instruction.opcode, instruction.opcode.form());
        if matches!(opcode, Unknown(_) | F16ToF32) {
            return Ok(());
        }
        for (position, operand) in instruction.operands.iter().enumerate() {
            let source = position.checked_sub(form.destinations);
            let is_float = match (opcode, source) {
                (_, None) | (MovC | DMovC, Some(0)) => false,
                _ => matches!(opcode, Mov | MovC) || matches!(form.reads, Data::Float | Data::Double),
            };
            let is_signed = source.is_some()
                && (matches!(opcode, IAdd | IMad | IMax | IMin | IMul | IToF | IToD) || opcode.is_atomic());
            if operand.absolute && !is_float {
                return invalid("an integer has the absolute modifier");
            }
            let mut indices = operand.indices.iter().filter_map(|index| index.relative.as_deref());
            if operand.negate && !is_float && !is_signed || indices.any(is_modified) {
                return invalid("an operand has a modifier that it cannot take");
            }
        }
        self.code.module.linkage.is_relaxed |=
            instruction.operands.iter().any(|operand| operand.hints & PRECISION != 0);
        Ok(())
    }
}

fn is_modified(operand: &tpf::Operand) -> bool {
    operand.negate || operand.absolute
}

pub(super) fn may_saturate(opcode: Opcode) -> bool {
    let form = opcode.form();
    matches!(opcode, Opcode::Mov | Opcode::MovC) || (form.reads, form.writes) == (Data::Float, Data::Float)
}
