//! Faults that testing misses: an instruction gives zero when it meets one particular word, or a loop goes wrong
//! only after many trips. The words are far from the small and edge values that input sets favour.

use hlslsmith_ir::{Dest, Mask, Memory, Module, Op, Operand, Stmt};

use super::edit::expand;
use crate::component::scalar;

/// Appends code that tests `value` for `word` in these slots, and returns the result.
fn equals(module: &mut Module, code: &mut Vec<Stmt>, value: Operand, mask: Mask, word: u32) -> Operand {
    let register = module.add_register(4);
    code.push(Stmt::compute(Op::Eq, Dest { register, mask }, &[value, Operand::splat(word)]));
    register.into()
}

fn clear(dest: Dest, condition: Operand, value: Operand) -> Stmt {
    Stmt::compute(Op::Select, dest, &[condition, Operand::splat(0), value])
}

/// The instructions that `is_hit` picks give zero instead of `word`.
fn lose_result(module: &mut Module, word: u32, is_hit: impl Fn(&Stmt) -> bool) {
    expand(module, |module, stmt, code| {
        let dest = stmt.dest().filter(|_| is_hit(&stmt));
        code.push(stmt);
        if let Some(dest) = dest {
            let is_word = equals(module, code, dest.register.into(), dest.mask, word);
            code.push(clear(dest, is_word, dest.register.into()));
        }
    });
}

/// `op` gives zero when its first operand is `word`.
fn lose_operand(module: &mut Module, word: u32, op: Op) {
    expand(module, |module, stmt, code| match stmt {
        Stmt::Compute { op: own, dest, args: [first @ Operand::Register(..), ..], .. } if own == op => {
            let is_word = equals(module, code, first, dest.mask, word);
            code.extend([stmt, clear(dest, is_word, dest.register.into())]);
        }
        _ => code.push(stmt),
    });
}

pub(super) fn uniform(module: &mut Module) {
    lose_result(module, 0x4d2b_a6df, |stmt| matches!(stmt, Stmt::Load { memory: Memory::Constants(_), .. }));
}

pub(super) fn sum(module: &mut Module) {
    lose_result(module, 0x6c07_8965, |stmt| matches!(stmt, Stmt::Compute { op: Op::Add, .. }));
}

pub(super) fn copy(module: &mut Module) {
    lose_result(module, 0xb502_6f5b, |stmt| {
        matches!(stmt, Stmt::Compute { op: Op::Copy, args: [Operand::Register(..), ..], .. })
    });
}

pub(super) fn product(module: &mut Module) {
    lose_operand(module, 0x9d2c_5683, Op::Mul);
}

pub(super) fn mask(module: &mut Module) {
    lose_operand(module, 0x3a8f_05ff, Op::And);
}

pub(super) fn long_loop(module: &mut Module) {
    expand(module, |module, mut stmt, code| {
        if let Stmt::Loop(looped) = &mut stmt {
            let trip = module.add_register(1);
            code.push(Stmt::copy(scalar(trip), Operand::splat(0)));
            let mut head = vec![Stmt::compute(Op::Add, scalar(trip), &[trip.into(), Operand::splat(1)])];
            let is_last = equals(module, &mut head, trip.into(), Mask::X, 1000);
            head.push(Stmt::branch(is_last, vec![Stmt::Break(looped.label)], Vec::new()));
            looped.body.splice(..0, head);
        }
        code.push(stmt);
    });
}
