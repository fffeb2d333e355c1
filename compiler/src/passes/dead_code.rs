//! Removes the components of instructions, the stores and the storage that no output or branch depends on.
//!
//! It marks a graph of dependencies. Within straight code a read depends on the one write that it sees. Any other
//! read depends on the register as such, and that on each write which lasts to the end of its straight code.

use hlslsmith_ir::{Mask, Memory, Module, Op, Operand, Register, Stmt};

use super::renumber::renumber;

pub(super) fn run(module: &mut Module) {
    let (registers, arrays) = (4 * module.registers.len(), module.arrays.len());
    let mut graph = Graph {
        newest_edge: vec![NO_EDGE; registers + arrays + 1],
        edges: Vec::new(),
        first_array: registers,
        root: registers + arrays,
        writers: (0..registers).collect(),
        written: Vec::new(),
    };
    graph.body(&module.functions[0].body);
    for output in &module.outputs {
        (0..4).for_each(|component| graph.depend(graph.root, cell(output.register, component)));
    }
    let mut sweep = Sweep { uses: graph.uses(), first_array: graph.first_array, next: graph.root + 1 };
    sweep.body(&mut module.functions[0].body);
    renumber(module, &|register| sweep.uses[cell(register, 0)..][..4] == [0; 4]);
}

/// The components of the registers, the arrays, the root, and then each written component in the code's order.
type Node = usize;

const NO_EDGE: usize = usize::MAX;

fn cell(register: Register, component: usize) -> Node {
    4 * register.0 as usize + component
}

struct Graph {
    newest_edge: Vec<usize>,
    /// What is depended on, and the same node's edge before this one.
    edges: Vec<(Node, usize)>,
    first_array: Node,
    root: Node,
    /// What a read of each component sees.
    writers: Vec<Node>,
    /// The components written in this straight code.
    written: Vec<Node>,
}

impl Graph {
    fn depend(&mut self, node: Node, on: Node) {
        let before = std::mem::replace(&mut self.newest_edge[node], self.edges.len());
        self.edges.push((on, before));
    }

    fn read(&mut self, node: Node, operand: &Operand, slot: usize) {
        if let Operand::Register(register, swizzle) = operand {
            self.depend(node, self.writers[cell(*register, swizzle.0[slot].into())]);
        }
    }

    fn body(&mut self, body: &[Stmt]) {
        for stmt in body {
            if let Some(dest) = stmt.dest() {
                let first = self.newest_edge.len();
                dest.mask.components().for_each(|slot| self.component(stmt, slot));
                for (index, slot) in dest.mask.components().enumerate() {
                    self.writers[cell(dest.register, slot)] = first + index;
                    self.written.push(cell(dest.register, slot));
                }
                continue;
            }
            let node = match stmt {
                Stmt::Store { memory: Memory::Array(array), .. } => self.first_array + array.0 as usize,
                _ => self.root,
            };
            for (operand, slots) in stmt.operands() {
                slots.components().for_each(|slot| self.read(node, operand, slot));
            }
            if !matches!(stmt, Stmt::Store { .. } | Stmt::Access(_)) {
                self.end_straight_code();
                stmt.bodies().for_each(|inner| self.body(inner));
            }
        }
        self.end_straight_code();
    }

    fn component(&mut self, stmt: &Stmt, slot: usize) {
        let node = self.newest_edge.len();
        self.newest_edge.push(NO_EDGE);
        match stmt {
            Stmt::Load { memory, row, .. } => {
                self.read(node, row, 0);
                if let Memory::Array(array) = memory {
                    self.depend(node, self.first_array + array.0 as usize);
                }
            }
            Stmt::Access(used) => {
                for (operand, slots) in stmt.operands() {
                    slots.components().for_each(|slot| self.read(node, operand, slot));
                }
                if used.access.writes() {
                    self.depend(self.root, node);
                }
            }
            Stmt::Exchange { .. } => {
                for (operand, slots) in stmt.operands() {
                    slots.components().for_each(|slot| self.read(node, operand, slot));
                }
            }
            _ => stmt.operands().for_each(|(operand, _)| self.read(node, operand, slot)),
        }
    }

    fn end_straight_code(&mut self) {
        while let Some(cell) = self.written.pop() {
            let writer = std::mem::replace(&mut self.writers[cell], cell);
            if writer != cell {
                self.depend(cell, writer);
            }
        }
    }

    /// How many live nodes depend on each.
    fn uses(&self) -> Vec<u32> {
        let (mut uses, mut pending) = (vec![0; self.newest_edge.len()], vec![self.root]);
        while let Some(node) = pending.pop() {
            let mut edge = self.newest_edge[node];
            while let Some(&(on, before)) = self.edges.get(edge) {
                uses[on] += 1;
                pending.extend((uses[on] == 1).then_some(on));
                edge = before;
            }
        }
        uses
    }
}

struct Sweep {
    uses: Vec<u32>,
    first_array: Node,
    next: Node,
}

impl Sweep {
    fn body(&mut self, body: &mut Vec<Stmt>) {
        // Whether each component that the last statement wrote is used exactly once.
        let mut last_is_used_once = false;
        for mut stmt in std::mem::replace(body, Vec::with_capacity(body.len())) {
            stmt.bodies_mut().for_each(|inner| self.body(inner));
            let mut is_used_once = true;
            if let Some(dest) = stmt.dest_mut() {
                let uses = dest.mask.components().zip(&self.uses[self.next..]);
                self.next += dest.mask.components().count();
                is_used_once = uses.clone().all(|(_, &uses)| uses <= 1);
                dest.mask = uses.filter(|(_, uses)| **uses > 0).map(|(slot, _)| slot).collect();
            }
            if self.is_dead(&stmt) {
                continue;
            }
            if !(last_is_used_once && body.last_mut().is_some_and(|last| absorb_copy(last, &stmt))) {
                body.push(stmt);
            }
            last_is_used_once = is_used_once;
        }
    }

    fn is_dead(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Store { memory: Memory::Array(array), .. } => {
                self.uses[self.first_array + array.0 as usize] == 0
            }
            _ => stmt.dest().is_some_and(|dest| dest.mask == Mask::NONE),
        }
    }
}

/// Lets `last` write where `copy` would put its result, if `copy` only moves that result as it stands.
fn absorb_copy(last: &mut Stmt, copy: &Stmt) -> bool {
    match (last.dest_mut(), copy) {
        (
            Some(own),
            Stmt::Compute { op: Op::Copy, dest, args: [Operand::Register(source, swizzle), ..], .. },
        ) if (own.register, own.mask) == (*source, dest.mask)
            && dest.mask.components().all(|slot| usize::from(swizzle.0[slot]) == slot) =>
        {
            *own = *dest;
            true
        }
        _ => false,
    }
}
