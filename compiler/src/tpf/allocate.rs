//! Register allocation by linear scan.
//!
//! A value takes as many components as it uses, all in the lowest register that has room. They need not be the
//! ones it had, nor adjacent: masks and swizzles are rewritten to match.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use hlslsmith_ir::Mask;
use hlslsmith_tpf::{Components, File, Instruction, Opcode, Operand};

use super::liveness::Range;
use super::operands::{indices_mut, is_unsetting, map_sources, slots, swizzled, temp, written};

#[derive(Clone, Copy, Default)]
struct Home {
    register: u32,
    /// The register's component for each of the value's.
    components: [u8; 4],
}

/// Returns the number of registers used.
pub(super) fn allocate(code: &mut Vec<Instruction>, ranges: &[Range]) -> u32 {
    let mut order: Vec<usize> = (0..ranges.len()).collect();
    order.sort_by_key(|&value| ranges[value].start);
    let (mut homes, mut file) = (vec![Home::default(); ranges.len()], RegisterFile::default());
    let mut live: BinaryHeap<Reverse<(usize, u32, u8)>> = BinaryHeap::new();
    for value in order {
        let Range { start, end, components } = ranges[value];
        while let Some(&Reverse((_, register, taken))) = live.peek().filter(|Reverse((end, ..))| *end < start)
        {
            live.pop();
            file.set_free(register, file.free[register as usize] | Mask(taken));
        }
        let (register, taken) = file.take(components.0.count_ones() as usize);
        homes[value].register = register;
        for (own, given) in components.components().zip(taken.components()) {
            homes[value].components[own] = given as u8;
        }
        live.push(Reverse((end, register, taken.0)));
    }
    code.retain_mut(|instruction| {
        rewrite(instruction, &homes);
        !is_unsetting(instruction) && !moves_nothing(instruction)
    });
    file.free.len() as u32
}

#[derive(Default)]
struct RegisterFile {
    /// The free components of each register.
    free: Vec<Mask>,
    /// The registers with none free, with one, and so on.
    by_room: [BTreeSet<u32>; 5],
}

impl RegisterFile {
    fn take(&mut self, count: usize) -> (u32, Mask) {
        let lowest = self.by_room[count..].iter().filter_map(BTreeSet::first).min().copied();
        let register = lowest.unwrap_or_else(|| {
            self.free.push(Mask::first(4));
            self.free.len() as u32 - 1
        });
        let free = self.free[register as usize];
        let taken = free.components().take(count).collect();
        self.set_free(register, free.without(taken));
        (register, taken)
    }

    fn set_free(&mut self, register: u32, free: Mask) {
        let old = std::mem::replace(&mut self.free[register as usize], free);
        self.by_room[old.0.count_ones() as usize].remove(&register);
        self.by_room[free.0.count_ones() as usize].insert(register);
    }
}

fn rewrite(instruction: &mut Instruction, homes: &[Home]) {
    // A result that moves to another component takes its slot of every source along.
    if let Some((value, mask)) = written(instruction) {
        let mut picks = [0; 4];
        mask.components().for_each(|slot| picks[usize::from(homes[value].components[slot])] = slot as u8);
        map_sources(instruction, |source| swizzled(source, picks));
    }
    indices_mut(instruction).for_each(|index| rename(index, homes));
    instruction.operands.iter_mut().for_each(|operand| rename(operand, homes));
}

fn rename(operand: &mut Operand, homes: &[Home]) {
    let Some(home) = temp(operand).map(|value| homes[value]) else { return };
    let moved = |component: u8| home.components[usize::from(component)];
    operand.indices[0].offset = home.register;
    operand.components = match operand.components {
        Components::Mask(mask) => {
            Components::Mask(Mask(mask).components().fold(0, |mask, own| mask | 1 << moved(own as u8)))
        }
        Components::Select(component) => Components::Select(moved(component)),
        other => Components::Swizzle(other.swizzle().map(moved)),
    };
}

fn moves_nothing(instruction: &Instruction) -> bool {
    let (Opcode::Mov, [target, source]) = (instruction.opcode, &instruction.operands[..]) else {
        return false;
    };
    let swizzle = source.components.swizzle();
    target.file == File::Temp
        && temp(target) == temp(source)
        && !(source.negate || source.absolute)
        && slots(instruction).components().all(|slot| usize::from(swizzle[slot]) == slot)
}
