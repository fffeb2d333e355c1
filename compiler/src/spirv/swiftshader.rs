//! Steers around two wrong results of SwiftShader, so that it can judge this back end.
//!
//! Both detours are branches on a condition that is always true, but that the driver cannot fold.

use hlslsmith_ir::{Dest, Loop, Mask, Memory, Module, Op, Operand, Register, Stmt, contains, walk_mut};
use hlslsmith_machine::{BranchHint, LoopHint};

use super::legalize::ExitTest;

pub(super) fn work_around(module: &mut Module) {
    // The condition is made from an input.
    let Some(input) = module.inputs.first().map(|input| input.register) else { return };
    let [bit, always] = [(); 2].map(|()| Dest { register: module.add_register(1), mask: Mask::X });
    let mut body = std::mem::take(&mut module.functions[0].body);
    let mut is_used = guard_loads(module, &mut body, Place::Outside, always.register);
    walk_mut(&mut body, &mut |stmt| {
        if let Stmt::Loop(looped) = stmt {
            is_used |= keep_rolled(looped, always.register);
        }
    });
    if is_used {
        let condition = [
            Stmt::compute(Op::And, bit, &[input.into(), Operand::splat(1)]),
            Stmt::compute(Op::ULt, always, &[bit.register.into(), Operand::splat(2)]),
        ];
        body.splice(..0, condition);
    }
    module.functions[0].body = body;
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    InLoop,
    /// In a loop whose last lanes may end in the middle of a trip, which then goes on with none.
    InLoopThatEndsLanes,
}

/// Sends each load in a loop through a phi, and says whether there was any.
///
/// SwiftShader runs a loop until all four lanes of a group have left, and masks only phis and stores. A lane
/// that left early repeats its loads, and gets zero or newer data in place of a value that it still needs.
fn guard_loads(module: &mut Module, stmts: &mut Vec<Stmt>, place: Place, always: Register) -> bool {
    let mut guarded = false;
    for mut stmt in std::mem::take(stmts) {
        let loads = matches!(stmt, Stmt::Load { .. } | Stmt::Access(_));
        match (stmt.dest(), &mut stmt) {
            // This gives every lane the same value, as long as any lane runs.
            (_, Stmt::Load { memory: Memory::Constants(_), row: Operand::Constant(_), .. })
                if place == Place::InLoop => {}
            (Some(result), _) if loads && place != Place::Outside => {
                let loaded = Dest { register: module.add_register(module.width(result.register)), ..result };
                stmt.dest_mut().into_iter().for_each(|dest| *dest = loaded);
                // No `else`: SwiftShader's compile time doubles with each two-armed branch in a loop.
                let (then, otherwise, hint) = (vec![stmt], Vec::new(), Some(BranchHint::Branch));
                stmts.extend([
                    Stmt::copy(loaded, Operand::splat(0)),
                    Stmt::If { condition: always.into(), then, otherwise, hint },
                    Stmt::copy(result, loaded.register.into()),
                ]);
                guarded = true;
                continue;
            }
            (_, other) => {
                let ends_lanes = |stmt: &Stmt| matches!(stmt, Stmt::Discard { .. } | Stmt::Return);
                let place = match other {
                    Stmt::Loop(_) if place == Place::Outside => {
                        if contains(std::slice::from_ref(other), &ends_lanes) {
                            Place::InLoopThatEndsLanes
                        } else {
                            Place::InLoop
                        }
                    }
                    _ => place,
                };
                other.bodies_mut().for_each(|inner| guarded |= guard_loads(module, inner, place, always));
            }
        }
        stmts.push(stmt);
    }
    guarded
}

/// Gives a loop with the control `Unroll` one more exit, which is never taken, and says whether it did.
///
/// SwiftShader runs spirv-opt, which unrolls loops with a single exit and drops the effects of their last test.
fn keep_rolled(looped: &mut Loop, always: Register) -> bool {
    let exit = Stmt::Break(looped.label);
    let has_exit =
        [&looped.body, &looped.continuing].iter().any(|list| contains(list, &|stmt| *stmt == exit));
    let is_at_risk = has_exit && matches!(looped.hint, Some(LoopHint::Unroll(_)));
    if is_at_risk {
        let after_test =
            ExitTest::leading(&looped.body, looped.label).map_or(0, |(position, _)| position + 1);
        looped.body.insert(after_test, Stmt::branch(always.into(), Vec::new(), vec![exit]));
    }
    is_at_risk
}
