//! Instruction selection for statements: control flow, loads and stores.

use hlslsmith_ir::{
    self as ir, ArrayId, Case, Dest, Discard, Label, Mask, Memory, Module, Op, Register, Stmt, Swizzle,
    Widths,
};
use hlslsmith_tpf::{Components, File, Index, Instruction, MAX_NESTING, Opcode, Operand};

use super::doubles::Twins;
use super::operands::{destination, selected, swizzled, whole};
use super::varyings::{Home, Signature};
use super::within;
use crate::Error;

pub(super) struct Selected {
    pub(super) code: Vec<Instruction>,
    /// Every `r` register's number is below this.
    pub(super) values: usize,
    /// The rows of each `x` register.
    pub(super) arrays: Vec<u32>,
}

pub(super) struct Selector<'a> {
    pub(super) module: &'a Module,
    pub(super) twins: &'a Twins,
    out: Selected,
    /// Where each IR register is.
    homes: Vec<Home>,
    /// The `x` register of each array that is in use.
    array_numbers: Vec<Option<u32>>,
    /// What fills the outputs that live elsewhere, since an `o` register cannot be read.
    epilogue: Vec<Instruction>,
    depth: u64,
    innermost_loop: Option<Label>,
}

/// `body` has no continuing blocks and no fall-through.
pub(super) fn select(
    module: &Module,
    twins: &Twins,
    inputs: &Signature<'_>,
    outputs: &Signature<'_>,
    body: &[Stmt],
) -> Result<Selected, Error> {
    let values = module.registers.len();
    let mut selector = Selector {
        module,
        twins,
        out: Selected { code: Vec::new(), values, arrays: Vec::new() },
        homes: (0..values as u32).map(|number| Home::new(File::Temp, number)).collect(),
        array_numbers: vec![None; module.arrays.len()],
        epilogue: Vec::new(),
        depth: 0,
        innermost_loop: None,
    };
    selector.place_varyings(inputs, outputs, body);
    selector.body(body)?;
    if selector.out.code.last().is_none_or(|last| last.opcode != Opcode::Ret) {
        selector.leave();
    }
    Ok(selector.out)
}

impl Selector<'_> {
    fn place_varyings(&mut self, inputs: &Signature<'_>, outputs: &Signature<'_>, body: &[Stmt]) {
        for port in &self.module.inputs {
            self.homes[port.register.0 as usize] = inputs.home(port);
        }
        let mut uses = vec![0usize; self.homes.len()];
        ir::walk(body, &mut |stmt| stmt.reads().for_each(|(register, _)| uses[register.0 as usize] += 1));
        self.module.outputs.iter().for_each(|output| uses[output.register.0 as usize] += 1);
        for port in &self.module.outputs {
            let (index, home) = (port.register.0 as usize, outputs.home(port));
            if uses[index] == 1
                && (self.homes[index].file, home.file, home.first) == (File::Temp, File::Output, 0)
            {
                self.homes[index] = home;
            } else {
                let picks = [0, 1, 2, 3].map(|slot: u8| slot.saturating_sub(home.first));
                let value = swizzled(self.source(port.register.into()), picks);
                self.epilogue.push(Instruction::new(Opcode::Mov, [home.output(port.varying.width), value]));
            }
        }
    }

    pub(super) fn emit(&mut self, opcode: Opcode, operands: impl Into<Vec<Operand>>) {
        self.push(Instruction::new(opcode, operands));
    }

    pub(super) fn push(&mut self, instruction: Instruction) {
        self.out.code.push(instruction);
    }

    /// The destination for a value of the back end's own.
    pub(super) fn fresh(&mut self, mask: Mask) -> Operand {
        self.out.values += 1;
        destination(File::Temp, &[self.out.values as u32 - 1], mask)
    }

    fn register(&self, register: Register, components: Components) -> Operand {
        match self.homes[register.0 as usize] {
            Home { file: file @ (File::Temp | File::Input | File::Output), number, .. } => {
                Operand::new(file, &[number], components)
            }
            Home { file, .. } => Operand::new(file, &[], components),
        }
    }

    pub(super) fn destination(&self, dest: Dest) -> Operand {
        self.register(dest.register, Components::Mask(dest.mask.0))
    }

    pub(super) fn source(&self, operand: ir::Operand) -> Operand {
        match operand {
            ir::Operand::Register(register, Swizzle(picks)) => {
                let first = self.homes[register.0 as usize].first;
                self.register(
                    register,
                    components(Swizzle(picks.map(|component| component.saturating_add(first)))),
                )
            }
            ir::Operand::Constant(words) => Operand::vector(words),
            ir::Operand::Unset => Operand::vector([0; 4]),
        }
    }

    fn scalar(&self, operand: ir::Operand) -> Operand {
        selected(self.source(operand), 0)
    }

    /// What follows a jump is left out.
    fn body(&mut self, body: &[Stmt]) -> Result<(), Error> {
        let end = body.iter().position(Stmt::is_jump).map_or(body.len(), |jump| jump + 1);
        body[..end].iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn nested(&mut self, body: &[Stmt]) -> Result<(), Error> {
        self.depth += 1;
        within(self.depth, MAX_NESTING as u32, "levels of nested branches and loops")?;
        self.body(body)?;
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<(), Error> {
        match stmt {
            Stmt::Compute { op: Op::Copy, dest, args: [ir::Operand::Unset, ..], .. } => {
                self.emit(Opcode::Mov, [self.destination(*dest), Operand::null()]);
            }
            Stmt::Compute { op, dest, args, widths, .. } if *widths != Widths::WORD => {
                self.compute_at(*op, *widths, *dest, args)?
            }
            Stmt::Compute { op, dest, args, .. } => {
                self.compute(*op, self.destination(*dest), args.map(|arg| self.source(arg)));
            }
            Stmt::Load { dest, memory, row, swizzle } => self.load(*dest, *memory, *row, *swizzle),
            Stmt::Store { memory: Memory::Array(array), row, mask, value } => {
                if let Some(element) = self.element(*array, *row, Components::Mask(mask.0)) {
                    self.emit(Opcode::Mov, [element, self.source(*value)]);
                }
            }
            Stmt::Access(it) => self.access(it)?,
            Stmt::Exchange { exchange, dest, args, .. } => self.derivative(*exchange, *dest, args[0]),
            Stmt::Barrier(barrier) => self.barrier(*barrier),
            Stmt::Store { .. } => unreachable!("constants are never stored to"),
            Stmt::If { condition, then, otherwise, .. } => self.branch(*condition, then, otherwise)?,
            Stmt::Switch { selector, cases, .. } => self.switch(*selector, cases)?,
            Stmt::Loop(looped) => {
                self.emit(Opcode::Loop, []);
                let outer = self.innermost_loop.replace(looped.label);
                self.nested(&looped.body)?;
                self.innermost_loop = outer;
                self.emit(Opcode::EndLoop, []);
            }
            Stmt::Break(_) => self.emit(Opcode::Break, []),
            Stmt::Continue(_) => self.emit(Opcode::Continue, []),
            Stmt::Return | Stmt::Unreachable => self.leave(),
            Stmt::Discard(kind) => {
                self.test(Opcode::Discard, ir::Operand::splat(u32::MAX), true);
                if *kind == Discard::Kill {
                    self.leave();
                }
            }
            Stmt::Block { .. } | Stmt::Call(_) => unreachable!("the module is simple"),
        }
        Ok(())
    }

    fn leave(&mut self) {
        self.out.code.extend_from_slice(&self.epilogue);
        self.emit(Opcode::Ret, []);
    }

    fn test(&mut self, opcode: Opcode, condition: ir::Operand, nonzero: bool) {
        let controls = if nonzero { Instruction::NONZERO } else { 0 };
        self.out.code.push(Instruction::new(opcode, [self.scalar(condition)]).with_controls(controls));
    }

    fn branch(&mut self, condition: ir::Operand, then: &[Stmt], otherwise: &[Stmt]) -> Result<(), Error> {
        let (first, second, nonzero) =
            if then.is_empty() { (otherwise, then, false) } else { (then, otherwise, true) };
        let opcode = match (first, second) {
            ([], []) => return Ok(()),
            // TPF's `breakc` may also leave a switch, but vkd3d takes it to leave the loop around that.
            ([Stmt::Break(label)], []) if self.innermost_loop == Some(*label) => Opcode::BreakC,
            ([Stmt::Continue(_)], []) => Opcode::ContinueC,
            ([Stmt::Return], []) if self.epilogue.is_empty() => Opcode::RetC,
            ([Stmt::Discard(Discard::Demote)], []) => Opcode::Discard,
            _ => Opcode::If,
        };
        self.test(opcode, condition, nonzero);
        if opcode == Opcode::If {
            self.nested(first)?;
            if !second.is_empty() {
                self.emit(Opcode::Else, []);
                self.nested(second)?;
            }
            self.emit(Opcode::EndIf, []);
        }
        Ok(())
    }

    fn switch(&mut self, selector: ir::Operand, cases: &[Case]) -> Result<(), Error> {
        let mut cases = cases.iter().filter(|case| case.is_default || !case.values.is_empty()).peekable();
        if cases.peek().is_none() {
            return Ok(());
        }
        self.emit(Opcode::Switch, [self.scalar(selector)]);
        for case in cases {
            case.values.iter().for_each(|&value| self.emit(Opcode::Case, [Operand::scalar(value)]));
            if case.is_default {
                self.emit(Opcode::Default, []);
            }
            self.nested(&case.body)?;
        }
        self.emit(Opcode::EndSwitch, []);
        Ok(())
    }

    fn load(&mut self, dest: Dest, memory: Memory, row: ir::Operand, swizzle: Swizzle) {
        let (target, components) = (self.destination(dest), components(swizzle));
        let source = match memory {
            Memory::Array(array) => self.element(array, row, components),
            Memory::Constants(id) => {
                let rows = self.module.resource(id).element.len().div_ceil(4) as u32;
                self.index(row, rows).map(|index| indexed(File::ConstantBuffer, id.0, index, components))
            }
        };
        self.emit(Opcode::Mov, [target, source.unwrap_or_else(|| Operand::vector([0; 4]))]);
    }

    fn element(&mut self, array: ArrayId, row: ir::Operand, components: Components) -> Option<Operand> {
        let rows = self.module.arrays[array.0 as usize].rows;
        let index = self.index(row, rows)?;
        let number = *self.array_numbers[array.0 as usize].get_or_insert_with(|| {
            self.out.arrays.push(rows);
            self.out.arrays.len() as u32 - 1
        });
        Some(indexed(File::IndexableTemp, number, index, components))
    }

    /// `None` if the row is known to be out of range, which validators refuse even in code that never runs.
    fn index(&mut self, row: ir::Operand, rows: u32) -> Option<Index> {
        let mut row = self.scalar(row);
        match row.file {
            _ if rows == 0 => return None,
            File::Immediate => return (row.values[0] < rows).then(|| row.values[0].into()),
            File::Temp => {}
            _ => {
                let copy = self.fresh(Mask::X);
                self.emit(Opcode::Mov, [copy.clone(), row]);
                row = selected(whole(&copy), 0);
            }
        }
        Some(Index { offset: 0, relative: Some(Box::new(row)) })
    }
}

/// A slot that is not used may name a component that does not exist.
pub(super) fn components(swizzle: Swizzle) -> Components {
    Components::Swizzle(swizzle.0.map(|component| component.min(3)))
}

fn indexed(file: File, number: u32, index: Index, components: Components) -> Operand {
    let mut operand = Operand::new(file, &[number], components);
    operand.indices.push(index);
    operand
}
