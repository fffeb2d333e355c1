//! Faults of the back ends: some in the IR that they start from, and some in the code that they have written.

use hlslsmith_ir::{Module, Operand, Register, Stmt, Swizzle, walk, walk_mut};
use hlslsmith_tpf::{File, Instruction, Opcode};
use rspirv::{dr, spirv};

use super::edit::{Around, lists, loops, main};

/// The first and last instruction that mention each register, counted in the order of the text.
fn textual_ranges(module: &Module) -> Vec<Option<(usize, usize)>> {
    let (mut ranges, mut position) = (vec![None; module.registers.len()], 0);
    walk(&module.functions[0].body, &mut |stmt| {
        position += 1;
        for register in
            stmt.reads().map(|(register, _)| register).chain(stmt.dest().map(|dest| dest.register))
        {
            ranges[register.0 as usize].get_or_insert((position, position)).1 = position;
        }
    });
    module
        .inputs
        .iter()
        .chain(&module.outputs)
        .for_each(|varying| ranges[varying.register.0 as usize] = None);
    ranges
}

/// In each loop, one new value takes the register of an older one whose last use in the text is past.
pub(super) fn register_reused_in_loop(module: &mut Module) {
    let ranges = textual_ranges(module);
    let mut homes: Vec<Register> = (0..ranges.len() as u32).map(Register).collect();
    let widths = module.registers.clone();
    loops(module, |looped| {
        let range = |register: Register| ranges[register.0 as usize];
        let written = || looped.body.iter().filter_map(|stmt| Some(stmt.dest()?.register));
        let older = looped.body.iter().flat_map(Stmt::reads).map(|(register, _)| register);
        let pair = older.filter(|old| written().all(|new| new != *old)).find_map(|old| {
            let (_, end) = range(old)?;
            let fits = |new: &Register| widths[new.0 as usize] == widths[old.0 as usize];
            Some((written().filter(fits).find(|&new| range(new).is_some_and(|(start, _)| start > end))?, old))
        });
        if let Some((new, old)) = pair {
            homes[new.0 as usize] = old;
        }
    });
    walk_mut(main(module), &mut |stmt| {
        for (operand, _) in stmt.operands_mut() {
            if let Operand::Register(register, _) = operand {
                *register = homes[register.0 as usize];
            }
        }
        if let Some(dest) = stmt.dest_mut() {
            dest.register = homes[dest.register.0 as usize];
        }
    });
}

/// Sources are laid out as if the mask began at x and had no gaps.
pub(super) fn packed_swizzle(module: &mut Module) {
    walk_mut(main(module), &mut |stmt| {
        let Stmt::Compute { dest, args: [source, ..], .. } = stmt else { return };
        let slots: Vec<u8> = dest.mask.components().map(|slot| slot as u8).collect();
        *source = source.swizzled(Swizzle(std::array::from_fn(|slot| slots[slot.min(slots.len() - 1)])));
    });
}

pub(super) fn lost_fall_through(module: &mut Module) {
    lists(main(module), |list, around| {
        if let Some(Around::Switch(label)) = around.last()
            && list.last().is_some_and(|last| !last.is_jump())
        {
            list.push(Stmt::Break(*label));
        }
    });
}

pub(super) fn inverted_continuec(code: &mut [Instruction]) {
    for instruction in code.iter_mut().filter(|instruction| instruction.opcode == Opcode::ContinueC) {
        instruction.controls ^= Instruction::NONZERO;
    }
}

pub(super) fn lost_negation(code: &mut [Instruction]) {
    for instruction in code.iter_mut().filter(|instruction| instruction.opcode == Opcode::IAdd) {
        let [_, a, b] = &mut instruction.operands[..] else { continue };
        b.negate &= a.file != File::ConstantBuffer && b.file != File::ConstantBuffer;
    }
}

pub(super) fn signed_min_max(code: &mut [Instruction]) {
    for instruction in code {
        instruction.opcode = match instruction.opcode {
            Opcode::UMin => Opcode::IMin,
            Opcode::UMax => Opcode::IMax,
            other => other,
        };
    }
}

pub(super) fn too_few_temps(code: &mut [Instruction]) {
    let has_array = code.iter().any(|instruction| instruction.opcode == Opcode::DclIndexableTemp);
    for instruction in
        code.iter_mut().filter(|instruction| has_array && instruction.opcode == Opcode::DclTemps)
    {
        instruction.words[0] = instruction.words[0].saturating_sub(1);
    }
}

pub(super) fn lost_case_label(module: &mut Module) {
    walk_mut(main(module), &mut |stmt| {
        if let Stmt::Switch { cases, .. } = stmt {
            cases.iter_mut().for_each(|case| case.values.truncate(1));
        }
    });
}

pub(super) fn discard_in_continuing(module: &mut Module) {
    lists(main(module), |list, around| {
        if around.iter().any(|around| matches!(around, Around::Continuing(_))) {
            list.retain(|stmt| !matches!(stmt, Stmt::Discard(_)));
        }
    });
}

fn blocks(module: &mut dr::Module) -> impl Iterator<Item = &mut Vec<dr::Instruction>> {
    module.functions.iter_mut().flat_map(|function| &mut function.blocks).map(|block| &mut block.instructions)
}

/// The first two phis of a block, if they have one type, exchange the values that their last edge brings.
pub(super) fn swapped_phi(module: &mut dr::Module) {
    for block in blocks(module) {
        if let [first, second, ..] = &mut block[..]
            && second.class.opcode == spirv::Op::Phi
            && first.result_type == second.result_type
        {
            let last = first.operands.len() - 2;
            std::mem::swap(&mut first.operands[last], &mut second.operands[last]);
        }
    }
}

pub(super) fn logical_shift(module: &mut dr::Module) {
    for instruction in blocks(module).flatten() {
        if instruction.class.opcode == spirv::Op::ShiftRightArithmetic {
            let dr::Instruction { result_type, result_id, operands, .. } = instruction.clone();
            *instruction =
                dr::Instruction::new(spirv::Op::ShiftRightLogical, result_type, result_id, operands);
        }
    }
}

pub(super) fn switch_without_merge(module: &mut dr::Module) {
    for block in blocks(module) {
        if block.last().is_some_and(|last| last.class.opcode == spirv::Op::Switch) {
            block.retain(|instruction| instruction.class.opcode != spirv::Op::SelectionMerge);
        }
    }
}
