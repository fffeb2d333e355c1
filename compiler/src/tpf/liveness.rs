//! The stretch of code in which each value needs its register.
//!
//! That is from its first use to its last, and more in loops. A read sees the nearest write that dominates it,
//! or one that ran later. A loop that opened since that write may bring the value round its back edge, so the
//! value lives through all of that loop. In structured code a write dominates the rest of its own block.

use hlslsmith_ir::Mask;
use hlslsmith_tpf::{Instruction, Opcode};

use super::operands::{temps_read, written};

/// Instruction n reads at time 2n and writes at 2n + 1, so a result can take the place of a dying source.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub(super) start: usize,
    pub(super) end: usize,
    /// Those that are used at all. Empty if the value never appears.
    pub(super) components: Mask,
}

impl Range {
    fn cover(&mut self, start: usize, end: usize) {
        (self.start, self.end) = (self.start.min(start), self.end.max(end));
    }
}

pub(super) fn ranges(code: &[Instruction], values: usize) -> Vec<Range> {
    let mut ranges = vec![Range { start: usize::MAX, end: 0, components: Mask::NONE }; values];
    let mut writes = Writes { dominating: vec![[None; 4]; values], replaced: Vec::new(), blocks: Vec::new() };
    // For each value, the start of the outermost loop around its first write.
    let mut earliest = vec![usize::MAX; values];
    let loop_ends = loop_ends(code);
    // The start and end of the open loops, outermost first.
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (position, instruction) in code.iter().enumerate() {
        let time = 2 * position;
        for (value, components) in temps_read(instruction) {
            let range = &mut ranges[value];
            range.components = range.components | components;
            range.cover(time, time);
            let write = components.components().map(|component| writes.dominating[value][component]).min();
            if let Some(&(start, end)) = loops.iter().find(|(start, _)| Some(*start) > write.flatten()) {
                range.cover(start, end);
            }
            // It may come from an earlier trip of a loop that has ended.
            if write.flatten().is_none() {
                range.cover(earliest[value], time);
            }
        }
        if let Some((value, components)) = written(instruction) {
            ranges[value].components = ranges[value].components | components;
            ranges[value].cover(time + 1, time + 1);
            earliest[value] = earliest[value].min(loops.first().map_or(time + 1, |(start, _)| *start));
            components.components().for_each(|component| writes.note(value, component, time + 1));
        }
        writes.follow(instruction.opcode);
        match instruction.opcode {
            Opcode::Loop => loops.push((time, 2 * loop_ends[position])),
            Opcode::EndLoop => _ = loops.pop(),
            _ => {}
        }
    }
    ranges
}

/// At the position of each `loop`, that of its `endloop`.
fn loop_ends(code: &[Instruction]) -> Vec<usize> {
    let (mut ends, mut open) = (vec![0; code.len()], Vec::new());
    for (position, instruction) in code.iter().enumerate() {
        match instruction.opcode {
            Opcode::Loop => open.push(position),
            Opcode::EndLoop => open.pop().into_iter().for_each(|start| ends[start] = position),
            _ => {}
        }
    }
    ends
}

struct Writes {
    /// For each component of each value, the time of its last write in a block that is still open.
    dominating: Vec<[Option<usize>; 4]>,
    /// The entries that writes replaced, to be put back when their blocks end.
    replaced: Vec<(usize, usize, Option<usize>)>,
    /// The length of `replaced` at the start of each open block.
    blocks: Vec<usize>,
}

impl Writes {
    fn note(&mut self, value: usize, component: usize, time: usize) {
        self.replaced.push((value, component, self.dominating[value][component].replace(time)));
    }

    fn follow(&mut self, opcode: Opcode) {
        use Opcode::*;
        if matches!(opcode, Else | Case | Default | EndIf | EndLoop | EndSwitch) {
            let start = self.blocks.pop().unwrap_or_default();
            for (value, component, old) in self.replaced.drain(start..).rev() {
                self.dominating[value][component] = old;
            }
        }
        if matches!(opcode, Else | Case | Default | If | Loop | Switch) {
            self.blocks.push(self.replaced.len());
        }
    }
}
