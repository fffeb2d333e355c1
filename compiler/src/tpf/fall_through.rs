//! Removes fall-through, which Direct3D 11 forbids.
//!
//! Cases that fall into each other become one case. It works out at which of them control came in, and skips
//! the bodies before that one. Nothing is copied.

use hlslsmith_ir::{Case, Dest, Mask, Module, Op, Operand, Register, Stmt, walk_mut};

pub(super) fn lower(module: &mut Module, code: &mut [Stmt]) {
    walk_mut(code, &mut |stmt| {
        let Stmt::Switch { label, selector, cases, .. } = stmt else { return };
        let (mut chain, count) = (Vec::<Case>::new(), cases.len());
        for (index, mut case) in std::mem::take(cases).into_iter().enumerate() {
            if let Some(stacked) = chain.pop_if(|previous| previous.body.is_empty()) {
                case.values = append(stacked.values, case.values);
                case.is_default |= stacked.is_default;
            }
            let ends_chain = index + 1 == count || always_jumps(&case.body);
            if ends_chain && !case.body.iter().any(Stmt::is_jump) {
                case.body.push(Stmt::Break(*label));
            }
            chain.push(case);
            if ends_chain {
                cases.push(merge(module, *selector, std::mem::take(&mut chain)));
            }
        }
    });
}

fn append(mut first: Vec<u32>, second: Vec<u32>) -> Vec<u32> {
    first.extend(second);
    first
}

fn always_jumps(body: &[Stmt]) -> bool {
    body.iter().any(|stmt| match stmt {
        Stmt::If { then, otherwise, .. } => always_jumps(then) && always_jumps(otherwise),
        _ => stmt.is_jump(),
    })
}

fn merge(module: &mut Module, selector: Operand, mut chain: Vec<Case>) -> Case {
    if chain.len() == 1 {
        return chain.remove(0);
    }
    let (entry, test, last) = (module.add_register(1), module.add_register(1), chain.len() - 1);
    let mut merged = Case {
        values: chain.iter().flat_map(|case| case.values.iter().copied()).collect(),
        is_default: chain.iter().any(|case| case.is_default),
        body: find_entry(selector, &chain, entry, test),
    };
    for (index, mut case) in chain.into_iter().enumerate() {
        if index == last {
            merged.body.append(&mut case.body);
        } else {
            merged.body.push(scalar(Op::UGe, test, &[Operand::splat(index as u32), entry.into()]));
            merged.body.push(Stmt::branch(test.into(), case.body, Vec::new()));
        }
    }
    merged
}

/// Sets `entry` to the number within `chain` of the case that `selector` chose.
fn find_entry(selector: Operand, chain: &[Case], entry: Register, test: Register) -> Vec<Stmt> {
    let otherwise = chain.iter().position(|case| case.is_default).unwrap_or(chain.len() - 1);
    let mut code = vec![scalar(Op::Copy, entry, &[Operand::splat(otherwise as u32)])];
    for (index, case) in chain.iter().enumerate().filter(|(index, _)| *index != otherwise) {
        for &value in &case.values {
            code.push(scalar(Op::Eq, test, &[selector, Operand::splat(value)]));
            code.push(scalar(Op::Select, entry, &[test.into(), Operand::splat(index as u32), entry.into()]));
        }
    }
    code
}

fn scalar(op: Op, register: Register, operands: &[Operand]) -> Stmt {
    Stmt::compute(op, Dest { register, mask: Mask::X }, operands)
}
