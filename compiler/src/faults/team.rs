//! Faults that show only where lanes see each other. Each lane alone would look right.

use hlslsmith_ir::{Dest, Discard, Label, Mask, Module, Op, Operand, Register, Stmt, Swizzle, Use, contains};
use hlslsmith_machine::{Access, Atomic, Exchange, Role, Shape};

use super::edit::expand;
use crate::component::scalar;

fn on_wave(stmt: &Stmt) -> Option<Exchange> {
    match *stmt {
        Stmt::Exchange { exchange, .. } => Some(exchange).filter(|it| it.is_of_wave() && it.looks()),
        _ => None,
    }
}

fn saved(module: &mut Module, condition: Operand, code: &mut Vec<Stmt>) -> Operand {
    let register = module.add_register(1);
    code.push(Stmt::copy(scalar(register), condition));
    register.into()
}

/// Splits an arm at the exchange with this index. The first part ends by putting the operands in `args`, and the second
/// starts by taking the result from `result`. The exchange comes back with those in place of its own.
fn split(mut arm: Vec<Stmt>, index: usize, registers: [Register; 3]) -> (Vec<Stmt>, Stmt, Vec<Stmt>) {
    let mut rest = arm.split_off(index);
    let whole = |register| Dest { register, mask: Mask::first(4) };
    let Stmt::Exchange { exchange, format, dest, args } = rest[0] else {
        unreachable!("it has been looked for")
    };
    let picks =
        |slots: Mask| Swizzle(std::array::from_fn(|slot| if slots.contains(slot) { slot as u8 } else { 0 }));
    let given = rest[0]
        .operands()
        .zip(registers)
        .map(|((operand, slots), register)| Stmt::copy(whole(register), operand.swizzled(picks(slots))));
    arm.extend(given);
    rest[0] = Stmt::copy(dest, registers[2].into());
    let args = std::array::from_fn(|index| {
        if args[index] == Operand::Unset { Operand::Unset } else { registers[index].into() }
    });
    (arm, Stmt::Exchange { exchange, format, dest: whole(registers[2]), args }, rest)
}

/// The first wave operation of an arm runs for all the lanes that come to the `if`. The others give it some operand.
pub(super) fn hoisted(module: &mut Module) {
    expand(module, |module, stmt, code| match stmt {
        Stmt::If { condition, then, otherwise, hint } if then.iter().any(|it| on_wave(it).is_some()) => {
            let index = then.iter().position(|it| on_wave(it).is_some()).unwrap_or_default();
            let (condition, registers) =
                (saved(module, condition, code), [4; 3].map(|width| module.add_register(width)));
            let (before, exchange, then) = split(then, index, registers);
            code.extend(
                registers
                    .map(|register| Stmt::copy(Dest { register, mask: Mask::first(4) }, Operand::splat(3))),
            );
            code.extend([
                Stmt::branch(condition, before, Vec::new()),
                exchange,
                Stmt::If { condition, then, otherwise, hint },
            ]);
        }
        other => code.push(other),
    });
}

/// Two arms with the same wave operation share one.
pub(super) fn merged(module: &mut Module) {
    let twins = |then: &[Stmt], otherwise: &[Stmt]| {
        let key = |stmt: &Stmt| {
            if let Stmt::Exchange { format, .. } = stmt { on_wave(stmt).zip(Some(*format)) } else { None }
        };
        then.iter().enumerate().find_map(|(index, own)| {
            Some((index, otherwise.iter().position(|it| key(own).is_some() && key(it) == key(own))?))
        })
    };
    expand(module, |module, stmt, code| {
        let Stmt::If { condition, then, otherwise, hint } = stmt else { return code.push(stmt) };
        let Some((first, second)) = twins(&then, &otherwise) else {
            return code.push(Stmt::If { condition, then, otherwise, hint });
        };
        let (condition, registers) =
            (saved(module, condition, code), [4; 3].map(|width| module.add_register(width)));
        let ((a, exchange, then), (b, _, otherwise)) =
            (split(then, first, registers), split(otherwise, second, registers));
        code.extend([Stmt::branch(condition, a, b), exchange, Stmt::If { condition, then, otherwise, hint }]);
    });
}

/// An arm that has a wave operation and then leaves its loop runs behind the loop, as a graph of blocks would have it.
pub(super) fn sunk(module: &mut Module) {
    fn take_exits(
        module: &mut Module,
        body: &mut [Stmt],
        label: Label,
        exits: &mut Vec<(Register, Vec<Stmt>)>,
    ) {
        for arm in body.iter_mut().filter(|stmt| matches!(stmt, Stmt::If { .. })).flat_map(Stmt::bodies_mut) {
            let Some((last, rest)) = arm.split_last() else { continue };
            let leaves = matches!(last, Stmt::Return) || *last == Stmt::Break(label);
            if !leaves || contains(rest, &Stmt::is_jump) || !contains(rest, &|it| on_wave(it).is_some()) {
                take_exits(module, arm, label, exits);
                continue;
            }
            let flag = module.add_register(1);
            let mut exit = std::mem::replace(
                arm,
                vec![Stmt::copy(scalar(flag), Operand::splat(u32::MAX)), Stmt::Break(label)],
            );
            exit.pop_if(|last| *last == Stmt::Break(label));
            exits.push((flag, exit));
        }
    }
    expand(module, |module, mut stmt, code| {
        let mut exits = Vec::new();
        if let Stmt::Loop(looped) = &mut stmt {
            take_exits(module, &mut looped.body, looped.label, &mut exits);
        }
        code.extend(exits.iter().map(|&(flag, _)| Stmt::copy(scalar(flag), Operand::splat(0))));
        code.push(stmt);
        code.extend(exits.into_iter().map(|(flag, exit)| Stmt::branch(flag.into(), exit, Vec::new())));
    });
}

pub(super) fn lost_barrier(module: &mut Module) {
    expand(module, |_, stmt, code| code.extend(Some(stmt).filter(|it| !matches!(it, Stmt::Barrier(_)))));
}

pub(super) fn kill_for_demote(module: &mut Module) {
    expand(module, |_, stmt, code| {
        code.push(if let Stmt::Discard(_) = stmt { Stmt::Discard(Discard::Kill) } else { stmt })
    });
}

/// The same use of memory, as a plain load into `word`.
fn load_into(it: &Use, word: Register) -> Stmt {
    let arguments = it.argument(Role::Address).into_iter().collect();
    Stmt::Access(Box::new(Use {
        access: Access::Load,
        arguments,
        dest: Some(scalar(word)),
        swizzle: Swizzle::IDENTITY,
        ..it.clone()
    }))
}

fn store_from(it: &Use, word: Register) -> Stmt {
    let value = hlslsmith_ir::Argument { role: Role::Value, operand: word.into(), width: 1 };
    let arguments = it.argument(Role::Address).into_iter().chain([value]).collect();
    Stmt::Access(Box::new(Use { access: Access::Store, arguments, dest: None, ..it.clone() }))
}

/// A store to a word of shared memory reads the other word of its pair and writes that back.
pub(super) fn widened_store(module: &mut Module) {
    expand(module, |module, stmt, code| {
        if let Stmt::Access(it) = &stmt
            && let resource = module.resource(it.resource.resource)
            && it.access == Access::Store
            && resource.shape == Shape::Shared
            && resource.element.len().is_multiple_of(2)
        {
            let (mut other, [address, word]) =
                ((**it).clone(), [1; 2].map(|width| module.add_register(width)));
            for argument in other.arguments.iter_mut().filter(|argument| argument.role == Role::Address) {
                code.push(Stmt::compute(Op::Xor, scalar(address), &[argument.operand, Operand::splat(4)]));
                argument.operand = address.into();
            }
            code.extend([load_into(&other, word), store_from(&other, word)]);
        }
        code.push(stmt);
    });
}

/// An atomic addition to shared memory whose result is not used becomes a load, an addition and a store.
pub(super) fn plain_addition(module: &mut Module) {
    expand(module, |module, stmt, code| match &stmt {
        Stmt::Access(it)
            if it.access == Access::Atomic(Atomic::Add)
                && it.dest.is_none()
                && module.resource(it.resource.resource).shape == Shape::Shared =>
        {
            let (word, value) = (
                module.add_register(1),
                it.argument(Role::Value).map_or(Operand::Unset, |value| value.operand),
            );
            code.extend([
                load_into(it, word),
                Stmt::compute(Op::Add, scalar(word), &[word.into(), value]),
                store_from(it, word),
            ]);
        }
        _ => code.push(stmt),
    });
}
