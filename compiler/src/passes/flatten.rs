//! Runs both arms of a short `if` and selects their results.
//!
//! Each arm writes copies of the registers that it changes. Only instructions that are harmless on any operands
//! may run unasked, so an arm with a jump, a store, a division or a load from a computed row stays an arm.
//! So does one that converts a float, which may be unset where the arm is not taken: in SPIR-V that is undefined.

use hlslsmith_ir::{Dest, Mask, Module, Op, Operand, Register, Stmt, Swizzle, walk_bodies_mut};
use hlslsmith_machine::BranchHint;

use crate::component::scalar;

/// The most instructions in both arms together, without `[flatten]` and with it.
const SHORT: usize = 6;
const ASKED: usize = 256;

pub(super) fn run(module: &mut Module) {
    let mut body = std::mem::take(&mut module.functions[0].body);
    walk_bodies_mut(&mut body, &mut |code| {
        if !code.iter().any(is_flattenable) {
            return;
        }
        for stmt in std::mem::take(code) {
            match (is_flattenable(&stmt), stmt) {
                (true, Stmt::If { condition, then, otherwise, .. }) => {
                    flatten(module, condition, [then, otherwise], code)
                }
                (_, stmt) => code.push(stmt),
            }
        }
    });
    module.functions[0].body = body;
}

fn is_flattenable(stmt: &Stmt) -> bool {
    let Stmt::If { then, otherwise, hint, .. } = stmt else { return false };
    let most = match hint {
        Some(BranchHint::Branch) => return false,
        Some(BranchHint::Flatten) => ASKED,
        None => SHORT,
    };
    then.len() + otherwise.len() <= most && then.iter().chain(otherwise).all(is_harmless)
}

fn is_harmless(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Compute { op, .. } => {
            !matches!(op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::SMod | Op::FToS | Op::FToU)
        }
        Stmt::Load { row, .. } => matches!(row, Operand::Constant(_)),
        _ => false,
    }
}

/// A register that some arm writes.
struct Changed {
    dest: Dest,
    /// Its copy in each arm that writes it.
    copies: [Option<Register>; 2],
}

fn flatten(module: &mut Module, condition: Operand, arms: [Vec<Stmt>; 2], code: &mut Vec<Stmt>) {
    let mut changed: Vec<Changed> = Vec::new();
    for (arm, body) in arms.into_iter().enumerate() {
        body.into_iter().for_each(|stmt| speculate(module, stmt, arm, &mut changed, code));
    }
    let mut condition = condition.swizzled(Swizzle::splat(0));
    if matches!(condition, Operand::Register(source, _) if changed.iter().any(|own| own.dest.register == source))
    {
        let saved = module.add_register(1);
        code.push(Stmt::copy(scalar(saved), condition));
        condition = Operand::Register(saved, Swizzle::splat(0));
    }
    for Changed { dest, copies } in changed {
        let [then, otherwise] = copies.map(|copy| copy.unwrap_or(dest.register).into());
        code.push(Stmt::compute(Op::Select, dest, &[condition, then, otherwise]));
    }
}

fn speculate(
    module: &mut Module,
    mut stmt: Stmt,
    arm: usize,
    changed: &mut Vec<Changed>,
    code: &mut Vec<Stmt>,
) {
    let find = |changed: &[Changed], register| changed.iter().position(|own| own.dest.register == register);
    for (operand, _) in stmt.operands_mut() {
        if let Operand::Register(register, _) = operand {
            *register =
                find(changed, *register).and_then(|index| changed[index].copies[arm]).unwrap_or(*register);
        }
    }
    if let Some(dest) = stmt.dest_mut() {
        let index = find(changed, dest.register).unwrap_or_else(|| {
            changed.push(Changed { dest: *dest, copies: [None; 2] });
            changed.len() - 1
        });
        let own = &mut changed[index];
        own.dest.mask = own.dest.mask | dest.mask;
        dest.register = *own.copies[arm].get_or_insert_with(|| {
            let width = module.width(dest.register);
            let (register, mask) = (module.add_register(width), Mask::first(width).without(dest.mask));
            code.extend(
                (!mask.is_empty()).then(|| Stmt::copy(Dest { register, mask }, dest.register.into())),
            );
            register
        });
    }
    code.push(stmt);
}
