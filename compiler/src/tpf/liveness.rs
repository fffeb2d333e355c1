//! The stretches of code in which each value needs a register.
//!
//! A read sees the nearest write that dominates it, or one that ran later, so the value is live between the two.
//! A loop that opened since that write may bring the value round its back edge, so it is also live to the end of
//! that loop. In structured code a write dominates the rest of its own block. Stretches that do not touch share
//! no data, and become separate values: inlining and unrolling use one IR register many times over.

use hlslsmith_ir::Mask;
use hlslsmith_tpf::{Instruction, Opcode, Operand};
use smallvec::SmallVec;

use super::operands::{indices_mut, temp, temps_read, written};

/// Instruction n reads at time 2n and writes at 2n + 1, so a result can take the place of a dying source.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub(super) start: usize,
    pub(super) end: usize,
    /// Those that are used at all.
    pub(super) components: Mask,
}

/// The ranges of one value, in order and apart.
type Stretches = SmallVec<[Range; 1]>;

/// Renumbers the `r` registers so that each is live in one range, and returns those.
pub(super) fn split(code: &mut [Instruction], values: usize) -> Vec<Range> {
    let (mut ranges, mut current) = (Vec::with_capacity(values), Vec::with_capacity(values));
    for stretches in stretches(code, values) {
        current.push(ranges.len());
        ranges.extend(stretches);
    }
    let mut rename = |operand: &mut Operand, time: usize| {
        let Some(value) = temp(operand) else { return };
        while ranges[current[value]].end < time {
            current[value] += 1;
        }
        operand.indices[0].offset = current[value] as u32;
    };
    for (position, instruction) in code.iter_mut().enumerate() {
        indices_mut(instruction).for_each(|index| rename(index, 2 * position));
        let (destinations, sources) =
            instruction.operands.split_at_mut(instruction.opcode.form().destinations);
        sources.iter_mut().for_each(|source| rename(source, 2 * position));
        destinations.iter_mut().for_each(|destination| rename(destination, 2 * position + 1));
    }
    ranges
}

fn stretches(code: &[Instruction], values: usize) -> Vec<Stretches> {
    let mut stretches = vec![Stretches::new(); values];
    let mut writes = Writes { dominating: vec![[None; 4]; values], replaced: Vec::new(), blocks: Vec::new() };
    // For each value, the start of the outermost loop around its first use.
    let mut earliest = vec![None; values];
    let loop_ends = loop_ends(code);
    // The start and end of the open loops, outermost first.
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (position, instruction) in code.iter().enumerate() {
        let time = 2 * position;
        let outermost = loops.first().map_or(time, |(start, _)| *start);
        for (value, components) in temps_read(instruction) {
            let write = components.components().map(|own| writes.dominating[value][own]).min().flatten();
            // With no such write it may come from anywhere, even an earlier trip of a loop that has ended.
            let start = write.unwrap_or(*earliest[value].get_or_insert(outermost));
            let end = loops.iter().find(|(start, _)| Some(*start) > write).map_or(time, |(_, end)| *end);
            add(&mut stretches[value], Range { start, end, components });
        }
        if let Some((value, components)) = written(instruction) {
            earliest[value].get_or_insert(outermost);
            add(&mut stretches[value], Range { start: time + 1, end: time + 1, components });
            components.components().for_each(|component| writes.note(value, component, time + 1));
        }
        writes.follow(instruction.opcode);
        match instruction.opcode {
            Opcode::Loop => loops.push((time, 2 * loop_ends[position])),
            Opcode::EndLoop => _ = loops.pop(),
            _ => {}
        }
    }
    stretches
}

/// No stretch so far starts after the end of `range`.
fn add(stretches: &mut Stretches, mut range: Range) {
    while let Some(&last) = stretches.last().filter(|last| last.end >= range.start) {
        stretches.pop();
        range.start = range.start.min(last.start);
        range.end = range.end.max(last.end);
        range.components = range.components | last.components;
    }
    stretches.push(range);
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
