//! Computes what can be computed now, and divides by powers of two with shifts and masks.

use hlslsmith_ir::{Mask, Module, Op, Operand, Stmt, Widths};

use super::forward;
use super::known::Known;

pub(super) fn run(module: &mut Module) {
    forward::run(module, &mut |forward, stmt| fold(&forward.known, stmt));
}

fn fold(known: &Known, stmt: &mut Stmt) {
    match *stmt {
        Stmt::Compute { op, dest, args: [a, b, _], widths: Widths::WORD, .. } if op != Op::Copy => {
            if let Some(result) = known.whole_result(stmt, dest.mask) {
                *stmt = Stmt::copy(dest, result);
            } else if matches!(op, Op::UDiv | Op::URem)
                && let Some(powers) = powers_of_two(known, &b, dest.mask)
            {
                *stmt = match op {
                    Op::UDiv => {
                        Stmt::compute(Op::UShr, dest, &[a, Operand::Constant(powers.map(u32::ilog2))])
                    }
                    _ => Stmt::compute(Op::And, dest, &[a, Operand::Constant(powers.map(|power| power - 1))]),
                };
            }
        }
        Stmt::If { condition: ref mut scalar, .. } | Stmt::Switch { selector: ref mut scalar, .. } => {
            *scalar = known.constant(scalar).map_or(*scalar, Operand::splat);
        }
        _ => {}
    }
}

fn powers_of_two(known: &Known, operand: &Operand, slots: Mask) -> Option<[u32; 4]> {
    let mut powers = [1; 4];
    for slot in slots.components() {
        powers[slot] = known.operand(operand, slot).constant().filter(|word| word.is_power_of_two())?;
    }
    Some(powers)
}
