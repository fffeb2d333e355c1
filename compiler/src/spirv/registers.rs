//! What the back end needs to know about registers: which hold booleans or 64 bits, and which need a phi, and where.
//!
//! A register's *home* is the statement list that first mentions it, provided that it is used nowhere outside
//! and each component is written there before it is read. Otherwise its home is the whole function. It is then
//! dead outside its home, so only the constructs within its home that write it need to merge it.

use hlslsmith_ir::{Dest, Mask, Module, Op, Operand, Register, Stmt, Widths};

use super::writer::Scalar;
use crate::longs::{Longs, compares};

pub(super) struct Registers {
    /// By register: a type that holds each component. It is boolean if all are always zero or all ones.
    pub(super) scalars: Vec<Scalar>,
    /// The same by array.
    pub(super) arrays: Vec<Scalar>,
    /// For each `if`, switch and loop, in the order in which they start: the registers that it merges.
    pub(super) merged: Vec<Vec<Register>>,
}

impl Registers {
    pub(super) fn analyze(module: &Module) -> Self {
        let body = &module.functions[0].body;
        let count = module.registers.len();
        let mut scan = Scan {
            homes: vec![None; count],
            open: Vec::new(),
            lists: 0,
            feeds: vec![Vec::new(); count],
            words: module.inputs.iter().map(|input| input.register).collect(),
        };
        for varying in module.inputs.iter().chain(&module.outputs) {
            scan.homes[varying.register.0 as usize] = Some(Home::FUNCTION);
        }
        scan.list(body);

        let mut merged = Vec::new();
        collect_merged(body, 0, &scan.homes, &mut Vec::new(), &mut merged);
        let (longs, number) =
            (Longs::find(module, body), |is_long| if is_long { Scalar::Uint64 } else { Scalar::Uint });
        let scalar = |(is_bool, is_long)| if is_bool { Scalar::Bool } else { number(is_long) };
        let scalars = scan.booleans().into_iter().zip(longs.registers).map(scalar).collect();
        Self { scalars, arrays: longs.arrays.into_iter().map(number).collect(), merged }
    }
}

#[derive(Clone, Copy)]
struct Home {
    /// The list's number, in the order in which lists start.
    list: usize,
    depth: usize,
    /// The components written so far by the list's own statements.
    written: Mask,
}

impl Home {
    const FUNCTION: Self = Self { list: 0, depth: 0, written: Mask(0) };
}

struct Scan {
    homes: Vec<Option<Home>>,
    /// The lists around the current statement, outermost first.
    open: Vec<usize>,
    lists: usize,
    /// By register: those that are boolean only if it is.
    feeds: Vec<Vec<Register>>,
    /// Registers known not to be boolean.
    words: Vec<Register>,
}

impl Scan {
    fn list(&mut self, stmts: &[Stmt]) {
        self.open.push(self.lists);
        self.lists += 1;
        for stmt in stmts {
            self.statement(stmt);
            stmt.bodies().for_each(|inner| self.list(inner));
        }
        self.open.pop();
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Compute { op, dest, args, widths, .. } => {
                args.iter().for_each(|arg| self.read(arg, dest.mask));
                self.write(*dest);
                self.constrain(*op, *widths, *dest, args);
            }
            Stmt::Load { dest, row, .. } => {
                self.read(row, Mask::X);
                self.write(*dest);
                self.words.push(dest.register);
            }
            Stmt::Access(it) => {
                stmt.operands().for_each(|(operand, slots)| self.read(operand, slots));
                if let Some(dest) = it.dest {
                    self.write(dest);
                    self.words.push(dest.register);
                }
            }
            Stmt::Exchange { exchange, dest, .. } => {
                stmt.operands().for_each(|(operand, slots)| self.read(operand, slots));
                self.write(*dest);
                self.words.extend((!exchange.is_test()).then_some(dest.register));
            }
            Stmt::Store { row, mask, value, .. } => {
                self.read(row, Mask::X);
                self.read(value, *mask);
            }
            Stmt::If { condition: operand, .. } | Stmt::Switch { selector: operand, .. } => {
                self.read(operand, Mask::X);
            }
            _ => {}
        }
    }

    /// The home of a register that the current statement mentions.
    fn mention(&mut self, register: Register) -> &mut Home {
        let depth = self.open.len() - 1;
        let here = Home { list: self.open[depth], depth, written: Mask(0) };
        let home = self.homes[register.0 as usize].get_or_insert(here);
        if self.open.get(home.depth) != Some(&home.list) {
            *home = Home::FUNCTION;
        }
        home
    }

    fn read(&mut self, operand: &Operand, slots: Mask) {
        let Operand::Register(register, swizzle) = operand else { return };
        let home = self.mention(*register);
        if !slots.components().all(|slot| home.written.contains(swizzle.0[slot].into())) {
            *home = Home::FUNCTION;
        }
    }

    fn write(&mut self, dest: Dest) {
        let depth = self.open.len() - 1;
        let home = self.mention(dest.register);
        if home.depth == depth {
            home.written.0 |= dest.mask.0;
        }
    }

    /// Records what it takes for the result to be boolean.
    fn constrain(&mut self, op: Op, widths: Widths, dest: Dest, args: &[Operand; 3]) {
        let sources = match op {
            _ if compares(op) => return,
            _ if widths != Widths::WORD => return self.words.push(dest.register),
            Op::Copy | Op::Not | Op::And | Op::Or | Op::Xor => &args[..],
            Op::Select => &args[1..],
            _ => return self.words.push(dest.register),
        };
        for source in sources {
            match source {
                Operand::Register(register, _) => self.feeds[register.0 as usize].push(dest.register),
                Operand::Constant(words)
                    if dest.mask.components().any(|k| !matches!(words[k], 0 | u32::MAX)) =>
                {
                    self.words.push(dest.register);
                }
                _ => {}
            }
        }
    }

    fn booleans(mut self) -> Vec<bool> {
        let mut is_bool = vec![true; self.feeds.len()];
        while let Some(Register(index)) = self.words.pop() {
            is_bool[index as usize] = false;
            self.words.append(&mut self.feeds[index as usize]);
        }
        is_bool
    }
}

/// Adds the registers that `stmts` write to `written`, and an entry for each construct to `merged`.
fn collect_merged(
    stmts: &[Stmt],
    depth: usize,
    homes: &[Option<Home>],
    written: &mut Vec<Register>,
    merged: &mut Vec<Vec<Register>>,
) {
    for stmt in stmts {
        match stmt {
            Stmt::If { .. } | Stmt::Switch { .. } | Stmt::Loop(_) => {
                let construct = merged.len();
                merged.push(Vec::new());
                let mut inside = Vec::new();
                stmt.bodies().for_each(|inner| collect_merged(inner, depth + 1, homes, &mut inside, merged));
                inside.retain(|register| homes[register.0 as usize].is_some_and(|home| home.depth <= depth));
                inside.sort_unstable();
                inside.dedup();
                written.extend_from_slice(&inside);
                merged[construct] = inside;
            }
            _ => written.extend(stmt.dest().map(|dest| dest.register)),
        }
    }
}
