//! Keeps SwiftShader from miscompiling loads in loops, so that it can judge this back end.
//!
//! It runs a loop until all four lanes of a group have left, and masks only phis and stores. A lane that left
//! early thus repeats its loads, and gets zero or newer data in place of a value that it uses after the loop.
//! A phi right after the load keeps that value. It must come from a branch that the driver cannot fold.

use hlslsmith_ir::{BranchHint, Dest, Mask, Memory, Module, Op, Operand, Stmt};

pub(super) fn guard_loads(module: &mut Module) {
    // Without an input, all lanes leave a loop together.
    let Some(input) = module.inputs.first().map(|input| input.register) else { return };
    let [bit, always] = [(); 2].map(|()| Dest { register: module.add_register(1), mask: Mask::X });
    let body = &mut module.functions[0].body;
    if guard_list(body, false, always.register.into()) {
        let condition = [
            Stmt::compute(Op::And, bit, &[input.into(), Operand::splat(1)]),
            Stmt::compute(Op::ULt, always, &[bit.register.into(), Operand::splat(2)]),
        ];
        body.splice(..0, condition);
    }
}

/// Says whether it guarded any.
fn guard_list(stmts: &mut [Stmt], in_loop: bool, always: Operand) -> bool {
    let mut guarded = false;
    for stmt in stmts {
        let in_loop = in_loop || matches!(stmt, Stmt::Loop(_));
        match *stmt {
            // This gives every lane the same value on every trip.
            Stmt::Load { memory: Memory::Constants, row: Operand::Constant(_), .. } => {}
            Stmt::Load { dest, .. } if in_loop => {
                let (then, otherwise) = (vec![stmt.clone()], vec![Stmt::copy(dest, Operand::splat(0))]);
                *stmt = Stmt::If { condition: always, then, otherwise, hint: Some(BranchHint::Branch) };
                guarded = true;
            }
            _ => stmt.bodies_mut().for_each(|inner| guarded |= guard_list(inner, in_loop, always)),
        }
    }
    guarded
}
