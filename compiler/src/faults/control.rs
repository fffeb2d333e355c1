//! Faults of the passes that reshape control flow.

use hlslsmith_ir::{
    Dest, Label, Loop, Memory, Module, Op, Operand, Register, Stmt, contains, walk, walk_mut,
};
use hlslsmith_machine::BranchHint;

use super::edit::{Around, expand, lists, loops, main, reads, replace, statements};
use crate::Pass;

/// A `return` in a called function leaves only the construct that `target` finds.
fn return_as_break(module: &mut Module, target: impl Fn(Around) -> Option<Label>) {
    for function in &mut module.functions[1..] {
        statements(&mut function.body, |stmt, around| {
            if let (Stmt::Return, Some(label)) =
                (&stmt, around.iter().rev().find_map(|around| target(*around)))
            {
                *stmt = Stmt::Break(label);
            }
        });
    }
}

pub(super) fn return_leaves_loop(module: &mut Module) {
    return_as_break(module, Around::as_loop);
}

pub(super) fn return_leaves_switch(module: &mut Module) {
    return_as_break(module, |around| if let Around::Switch(label) = around { Some(label) } else { None });
}

pub(super) fn dropped_discard(module: &mut Module) {
    for function in &mut module.functions[1..] {
        lists(&mut function.body, |list, _| list.retain(|stmt| !matches!(stmt, Stmt::Discard(_))));
    }
}

pub(super) fn continue_in_iterator_call(module: &mut Module) {
    let mut callees = Vec::new();
    for function in &mut module.functions {
        statements(&mut function.body, |stmt, around| match stmt {
            Stmt::Call(callee) if matches!(around.last(), Some(Around::Continuing(_))) => {
                callees.push(*callee)
            }
            _ => {}
        });
    }
    for callee in callees {
        replace_continues(&mut module.functions[callee.0 as usize].body);
    }
}

fn replace_continues(body: &mut [Stmt]) {
    walk_mut(body, &mut |stmt| {
        if let Stmt::Continue(label) = *stmt {
            *stmt = Stmt::Break(label);
        }
    });
}

/// Visits the loops that the pass is about to unroll.
fn unrolled_loops(module: &mut Module, mut visit: impl FnMut(&mut Module, &mut Loop)) {
    let (mut unrolled, mut is_block) = (module.clone(), vec![false; module.labels as usize]);
    Pass::Unroll.run(&mut unrolled);
    walk(main(&mut unrolled), &mut |stmt| match stmt {
        Stmt::Block { label, .. } if label.0 < module.labels => is_block[label.0 as usize] = true,
        _ => {}
    });
    expand(module, |module, mut stmt, code| {
        match &mut stmt {
            Stmt::Loop(looped) if is_block[looped.label.0 as usize] => visit(module, looped),
            _ => {}
        }
        code.push(stmt);
    });
}

/// Where a loop's own test stands in `body`, with only instructions before it.
fn leading_test(body: &[Stmt], label: Label) -> Option<usize> {
    let position = body.iter().position(|stmt| stmt.dest().is_none())?;
    matches!(&body[position], Stmt::If { otherwise, .. } if *otherwise == [Stmt::Break(label)])
        .then_some(position)
}

/// What the failing test wrote is put back.
pub(super) fn unroll_drops_last_test(module: &mut Module) {
    unrolled_loops(module, |module, looped| {
        let Some(test) = leading_test(&looped.body, looped.label) else { return };
        let (mut saves, mut restores) = (Vec::new(), Vec::new());
        for dest in looped.body[..test].iter().filter_map(Stmt::dest) {
            let register = module.add_register(module.width(dest.register));
            saves.push(Stmt::copy(Dest { register, ..dest }, dest.register.into()));
            restores.push(Stmt::copy(dest, register.into()));
        }
        if let Stmt::If { otherwise, .. } = &mut looped.body[test] {
            otherwise.splice(..0, restores);
        }
        looped.body.splice(..0, saves);
    });
}

pub(super) fn unroll_one_trip_short(module: &mut Module) {
    unrolled_loops(module, |_, looped| {
        let test = leading_test(&looped.body, looped.label).unwrap_or(0);
        if let Some(Stmt::Compute { op: op @ (Op::SGe | Op::UGe), args, .. }) = looped.body[..test].last_mut()
        {
            *op = if *op == Op::SGe { Op::SLt } else { Op::ULt };
            args.swap(0, 1);
        }
    });
}

pub(super) fn unroll_continue_leaves(module: &mut Module) {
    unrolled_loops(module, |_, looped| {
        replace(&mut looped.body, &Stmt::Continue(looped.label), &Stmt::Break(looped.label));
    });
}

pub(super) fn unroll_break_continues(module: &mut Module) {
    unrolled_loops(module, |_, looped| {
        if let Some(test) = leading_test(&looped.body, looped.label) {
            replace(&mut looped.body[test + 1..], &Stmt::Break(looped.label), &Stmt::Continue(looped.label));
        }
    });
}

pub(super) fn one_body_switch_deleted(module: &mut Module) {
    lists(main(module), |list, _| {
        list.retain(|stmt| !matches!(stmt, Stmt::Switch { cases, .. } if cases.len() == 1))
    });
}

pub(super) fn single_trip_ignores_continue(module: &mut Module) {
    loops(module, |looped| {
        if looped.body.last() == Some(&Stmt::Break(looped.label)) {
            replace(&mut looped.body, &Stmt::Continue(looped.label), &Stmt::Break(looped.label));
        }
    });
}

pub(super) fn final_break_dropped(module: &mut Module) {
    loops(module, |looped| {
        if let Some(Stmt::If { then, .. }) = looped.body.last_mut() {
            then.pop_if(|last| *last == Stmt::Break(looped.label));
        }
    });
}

pub(super) fn endless_loop_ends_code(module: &mut Module) {
    let has_no_test = |stmt: &Stmt| {
        matches!(stmt, Stmt::Loop(looped) if leading_test(&looped.body, looped.label).is_none()
            && !contains(&looped.continuing, &Stmt::is_jump))
    };
    lists(main(module), |list, around| {
        if let (Some(last), Some(Around::If)) = (list.iter().position(has_no_test), around.last()) {
            list.truncate(last + 1);
        }
    });
}

/// Shows `wrong` both arms of each `if` that may be flattened, and the code in front of it.
fn branches(module: &mut Module, mut wrong: impl FnMut(&mut Vec<Stmt>, &mut Vec<Stmt>, &mut Vec<Stmt>)) {
    expand(module, |_, mut stmt, code| {
        if let Stmt::If { then, otherwise, hint: None | Some(BranchHint::Flatten), .. } = &mut stmt {
            wrong(then, otherwise, code);
        }
        code.push(stmt);
    });
}

fn is_straight(body: &[Stmt]) -> bool {
    body.iter().all(|stmt| stmt.dest().is_some())
}

pub(super) fn flatten_speculates_store(module: &mut Module) {
    branches(module, |then, otherwise, code| {
        let is_store = |stmt: &Stmt| matches!(stmt, Stmt::Store { memory: Memory::Array(_), .. });
        if let Some((last, before)) = then.split_last()
            && is_store(last)
            && is_straight(before)
            && otherwise.is_empty()
        {
            code.append(then);
        }
    });
}

/// What `then` writes reaches `otherwise` too.
pub(super) fn flatten_arms_interfere(module: &mut Module) {
    branches(module, |then, otherwise, _| {
        let is_read = |dest: Dest| otherwise.iter().any(|stmt| reads(stmt, dest.register));
        if is_straight(then) && is_straight(otherwise) && then.iter().filter_map(Stmt::dest).any(is_read) {
            otherwise.splice(..0, then.iter().cloned());
        }
    });
}

pub(super) fn flatten_forgets_outer_condition(module: &mut Module) {
    branches(module, |then, otherwise, code| {
        if let Some((Stmt::If { then: inner, otherwise: other, .. }, before)) = then.split_last()
            && [before, inner, other].into_iter().all(is_straight)
            && otherwise.is_empty()
        {
            code.append(then);
        }
    });
}

pub(super) fn exit_flag_not_reset(module: &mut Module) {
    let first_flag = Register(module.registers.len() as u32);
    Pass::LowerExits.run(module);
    let is_reset = |stmt: &mut Stmt| matches!(*stmt, Stmt::Compute { dest, args: [Operand::Constant([0, ..]), ..], .. } if dest.register >= first_flag);
    let mut resets = Vec::new();
    lists(main(module), |list, _| resets.extend(list.extract_if(.., is_reset)));
    main(module).splice(..0, resets);
}

/// What a `break` passes through before it gets to its target, from the inside out.
fn crossed(around: &[Around], target: Label) -> impl Iterator<Item = Around> {
    around.iter().rev().copied().take_while(move |around| match *around {
        Around::If => true,
        Around::Switch(label) | Around::Block(label) | Around::Loop(label) | Around::Continuing(label) => {
            label != target
        }
    })
}

pub(super) fn exit_leaves_one_level(module: &mut Module) {
    statements(main(module), |stmt, around| {
        if let Stmt::Break(target) = stmt {
            let loops: Vec<Label> = crossed(around, *target).filter_map(Around::as_loop).collect();
            if let [inner, _, ..] = loops[..] {
                *target = inner;
            }
        }
    });
}

pub(super) fn exit_guards_one_level(module: &mut Module) {
    lists(main(module), |list, around| {
        if let [.., Around::Block(label), Around::If, Around::If] = around {
            list.pop_if(|last| *last == Stmt::Break(*label));
        }
    });
}
