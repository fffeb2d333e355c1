//! Faults of the passes that follow values.

use hlslsmith_ir::{FunctionId, Mask, Memory, Module, Op, Operand, Stmt, walk, walk_mut};

use super::edit::{Around, holds, lists, main, reads, statements};
use crate::Pass;
use crate::component::Component;
use crate::passes::forward;

/// Shows `wrong` each instruction, with those of its first two operands that are constants in its first slot.
fn folds(module: &mut Module, wrong: impl Fn(&mut Op, &mut [Operand; 3], [Option<u32>; 2], Mask)) {
    forward::run(module, &mut |forward, stmt| {
        if let Stmt::Compute { op, dest, args, .. } = stmt {
            let slot = dest.mask.0.trailing_zeros() as usize;
            let constants =
                [0, 1].map(|index| forward.known.operand(&args[index], slot)).map(Component::constant);
            wrong(op, args, constants, dest.mask);
        }
    });
}

pub(super) fn division_by_shift(module: &mut Module) {
    folds(module, |op, args, constants, _| match (*op, constants) {
        (Op::SDiv, [_, Some(power @ 2..)]) if power.is_power_of_two() => {
            (*op, args[1]) = (Op::SShr, Operand::splat(power.ilog2()));
        }
        _ => {}
    });
}

pub(super) fn unsigned_comparison(module: &mut Module) {
    folds(module, |op, _, constants, _| match (*op, constants) {
        (Op::SLt, [Some(_), Some(_)]) => *op = Op::ULt,
        (Op::SGe, [Some(_), Some(_)]) => *op = Op::UGe,
        _ => {}
    });
}

pub(super) fn zero_minus(module: &mut Module) {
    folds(module, |op, _, constants, _| {
        if *op == Op::Sub && constants[0] == Some(0) {
            *op = Op::Add;
        }
    });
}

pub(super) fn first_component(module: &mut Module) {
    folds(module, |op, args, constants, mask| {
        if let [Some(a), Some(b)] = constants
            && op.arity() == 2
            && mask.components().count() > 1
        {
            (args[0], args[1]) = (Operand::splat(a), Operand::splat(b));
        }
    });
}

/// Propagates copies without seeing the writes that `is_hidden` picks. A call stands in for each meanwhile.
fn propagate_blindly(module: &mut Module, is_hidden: impl Fn(&Stmt, &[Around]) -> bool) {
    let mut hidden = Vec::new();
    statements(main(module), |stmt, around| {
        if is_hidden(stmt, around) {
            hidden.push(std::mem::replace(stmt, Stmt::Call(FunctionId(hidden.len() as u32))));
        }
    });
    Pass::PropagateCopies.run(module);
    walk_mut(main(module), &mut |stmt| {
        if let Stmt::Call(index) = stmt {
            *stmt = hidden[index.0 as usize].clone();
        }
    });
}

pub(super) fn stale_after_partial_store(module: &mut Module) {
    let widths = module.registers.clone();
    propagate_blindly(module, |stmt, _| {
        stmt.dest().is_some_and(|dest| {
            matches!((dest.mask.components().count(), widths[dest.register.0 as usize]), (2, 3) | (2 | 3, 4))
        })
    });
}

pub(super) fn stale_after_indexed_store(module: &mut Module) {
    propagate_blindly(module, |stmt, _| {
        matches!(stmt, Stmt::Store { memory: Memory::Array(_), row: Operand::Register(..), .. })
    });
}

pub(super) fn stale_after_switch_in_loop(module: &mut Module) {
    propagate_blindly(module, |stmt, around| {
        stmt.dest().is_some() && matches!(around, [.., Around::Loop(_), Around::Switch(_)])
    });
}

/// A copy is read from its source, although the very next instructions overwrite that.
pub(super) fn stale_source(module: &mut Module) {
    lists(main(module), |list, _| {
        for index in 0..list.len() {
            let Stmt::Compute { op: Op::Copy, dest, args: [source, ..], .. } = list[index] else { continue };
            let is_untouched =
                |stmt: &&mut Stmt| stmt.dest().is_some_and(|own| own.register != dest.register);
            for (operand, slots) in
                list[index + 1..].iter_mut().take(8).take_while(is_untouched).flat_map(Stmt::operands_mut)
            {
                match *operand {
                    Operand::Register(read, swizzle)
                        if read == dest.register && swizzle.reads(slots).without(dest.mask).is_empty() =>
                    {
                        *operand = source.swizzled(swizzle);
                    }
                    _ => {}
                }
            }
        }
    });
}

/// Removes each statement for which `is_dead` says so, given those that follow it closely in its list.
pub(super) fn remove(module: &mut Module, is_dead: impl Fn(&Stmt, &[Stmt]) -> bool) {
    const WINDOW: usize = 32;
    lists(main(module), |list, _| {
        let following = |index: usize| &list[index + 1..list.len().min(index + WINDOW)];
        let dead: Vec<bool> = (0..list.len()).map(|index| is_dead(&list[index], following(index))).collect();
        let mut dead = dead.into_iter();
        list.retain(|_| dead.next() == Some(false));
    });
}

/// The next write in `rest` to the register that `stmt` writes, and what comes before it, if none of it reads that.
fn next_write<'a>(stmt: &Stmt, rest: &'a [Stmt]) -> Option<(Mask, &'a [Stmt])> {
    let register = stmt.dest()?.register;
    let end = rest.iter().position(|next| next.dest().is_some_and(|dest| dest.register == register))?;
    (!rest[..=end].iter().any(|next| reads(next, register))).then_some((rest[end].dest()?.mask, &rest[..end]))
}

pub(super) fn partial_store_kills(module: &mut Module) {
    remove(module, |stmt, rest| {
        next_write(stmt, rest).zip(stmt.dest()).is_some_and(|((mask, between), dest)| {
            mask != dest.mask
                && mask.without(dest.mask).is_empty()
                && !between.iter().any(|next| holds(next, Stmt::is_jump))
        })
    });
}

pub(super) fn overwritten_past_jump(module: &mut Module) {
    remove(module, |stmt, rest| {
        next_write(stmt, rest)
            .zip(stmt.dest())
            .is_some_and(|((mask, _), dest)| dest.mask.without(mask).is_empty())
    });
}

pub(super) fn indexed_store_kills(module: &mut Module) {
    remove(module, |stmt, rest| {
        let Stmt::Store { memory: own @ Memory::Array(_), .. } = stmt else { return false };
        let touches = |inner: &Stmt| matches!(inner, Stmt::Load { memory, .. } | Stmt::Store { memory, .. } if memory == own);
        matches!(
            rest.iter().find(|next| holds(next, touches)),
            Some(Stmt::Store { row: Operand::Register(..), .. })
        )
    });
}

/// A write goes if nothing further down the text reads it.
pub(super) fn no_back_edge(module: &mut Module) {
    let mut last_read = vec![0; module.registers.len()];
    module.outputs.iter().for_each(|output| last_read[output.register.0 as usize] = usize::MAX);
    let mut position = 0;
    walk(main(module), &mut |stmt| {
        position += 1;
        for (register, _) in stmt.reads() {
            last_read[register.0 as usize] = position.max(last_read[register.0 as usize]);
        }
    });
    position = 0;
    walk_mut(main(module), &mut |stmt| {
        position += 1;
        if stmt.dest().is_some_and(|dest| last_read[dest.register.0 as usize] <= position) {
            *stmt = Stmt::branch(Operand::splat(0), Vec::new(), Vec::new());
        }
    });
}
