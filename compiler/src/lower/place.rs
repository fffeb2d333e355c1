//! Where variables live, and how their parts are read and written.
//!
//! Each scalar or vector of a variable is a row. Rows are registers of their own, unless some array in the
//! variable is indexed at run time: then the whole variable is one IR array.

use std::ops::Range;
use std::rc::Rc;

use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_ir::{Array, Dest, Mask, Memory, Op, Operand, Register, Stmt, Swizzle};
use smallvec::smallvec;

use super::builder::{Builder, Value, components, constant};
use crate::component::{Component, copy_into};

/// Where one component is kept.
#[derive(Clone, Copy)]
struct Cell {
    row: u32,
    component: u8,
    is_bool: bool,
}

#[derive(Clone)]
enum Home {
    /// The numbers of all the variable's registers.
    Registers(Range<u32>),
    /// With the number of rows to add at run time, if any.
    Memory(Memory, Option<Component>),
}

#[derive(Clone)]
pub(super) struct Place {
    home: Home,
    cells: Rc<[Cell]>,
    /// The part of `cells` that is meant.
    range: Range<usize>,
    /// For `vector[index]`: which of the cells is meant, at run time.
    choice: Option<Component>,
}

impl Place {
    fn new(home: Home, cells: Rc<[Cell]>) -> Self {
        Self { home, range: 0..cells.len(), cells, choice: None }
    }

    /// A uniform whose components are these words of the constant buffer.
    pub(super) fn uniform(ty: &Type, words: &[u32]) -> Self {
        let place = |(cell, word): (Cell, &u32)| Cell { row: word / 4, component: (word % 4) as u8, ..cell };
        Self::new(
            Home::Memory(Memory::Constants, None),
            layout(ty).into_iter().zip(words).map(place).collect(),
        )
    }

    pub(super) fn buffer_element(ty: &Type, index: Component) -> Self {
        Self::new(Home::Memory(Memory::Buffer, Some(index)), layout(ty).into())
    }

    pub(super) fn size(&self) -> usize {
        self.range.len()
    }

    pub(super) fn is_in_registers(&self) -> bool {
        matches!(self.home, Home::Registers(_))
    }

    pub(super) fn part(&self, offset: usize, size: usize) -> Self {
        let start = self.range.start + offset;
        Self { range: start..start + size, ..self.clone() }
    }

    pub(super) fn swizzle(self, picks: &[u8]) -> Self {
        if self.choice.is_some() {
            return self;
        }
        let cells = picks.iter().map(|&pick| self.cells()[usize::from(pick)]).collect();
        Self::new(self.home, cells)
    }

    fn cells(&self) -> &[Cell] {
        &self.cells[self.range.clone()]
    }
}

/// The cells of a type, with one row for each scalar or vector.
fn layout(ty: &Type) -> Vec<Cell> {
    fn extend(cells: &mut Vec<Cell>, ty: &Type) {
        match ty {
            Type::Array(array) => (0..array.length).for_each(|_| extend(cells, &array.element)),
            Type::Struct(record) => record.fields.iter().for_each(|field| extend(cells, &field.ty)),
            _ => {
                let row = cells.last().map_or(0, |last| last.row + 1);
                let is_bool = ty.scalar() == Some(Scalar::Bool);
                cells.extend((0..ty.size() as u8).map(|component| Cell { row, component, is_bool }));
            }
        }
    }
    let mut cells = Vec::new();
    extend(&mut cells, ty);
    cells
}

fn rows(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|a, b| a.row == b.row && a.is_bool == b.is_bool)
}

impl Builder {
    /// Room for a variable.
    pub(super) fn allocate(&mut self, ty: &Type, is_indexed: bool) -> Place {
        let cells = layout(ty);
        let home = match rows(&cells).map(<[Cell]>::len).max() {
            Some(width) if is_indexed => {
                let array = Array { rows: rows(&cells).count() as u32, width: width as u8 };
                Home::Memory(Memory::Array(self.module.add_array(array)), None)
            }
            _ => {
                let first = self.module.registers.len() as u32;
                for row in rows(&cells) {
                    self.variable(row.len());
                }
                Home::Registers(first..self.module.registers.len() as u32)
            }
        };
        Place::new(home, cells.into())
    }

    /// An element of the array or vector of type `ty` at `place`.
    pub(super) fn element(&mut self, place: Place, ty: &Type, index: Component) -> Place {
        let (length, size) = match ty {
            Type::Array(array) => (array.length, array.element.size()),
            _ => (ty.size(), 1),
        };
        match (index, &place.home) {
            // After a run-time choice of one component, a swizzle can only repeat it.
            _ if length == 1 || place.choice.is_some() => place,
            // Out of range is undefined, so any element will do.
            (Component::Constant(index), _) => place.part((index as usize).min(length - 1) * size, size),
            _ if !matches!(ty, Type::Array(_)) => Place { choice: Some(index), ..place },
            (_, Home::Memory(memory, outer)) => {
                let stride = place.cells()[size].row - place.cells()[0].row;
                let own =
                    if stride == 1 { index } else { self.apply(Op::Mul, &[&[index], &constant(stride)])[0] };
                let rows = outer.map_or(own, |outer| self.apply(Op::Add, &[&[outer], &[own]])[0]);
                Place { home: Home::Memory(*memory, Some(rows)), ..place.part(0, size) }
            }
            (_, Home::Registers(_)) => {
                unreachable!("a variable that is indexed at run time lives in an array")
            }
        }
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        let value = self.read_cells(place);
        match place.choice {
            Some(index) => smallvec![self.pick(&value, index)],
            None => value,
        }
    }

    /// Returns the value in a form that the write did not disturb.
    pub(super) fn write(&mut self, place: &Place, value: &[Component]) -> Value {
        let overlaps = matches!(&place.home, Home::Registers(own)
            if value.iter().filter_map(|part| part.register()).any(|register| own.contains(&register.0)));
        let value = if overlaps { self.save(value) } else { Value::from_slice(value) };
        match place.choice {
            Some(index) => {
                let (old, is_chosen) = (self.read_cells(place), self.one_hot(index, place.size()));
                let new = self.apply(Op::Select, &[&is_chosen, &value, &old]);
                self.write_cells(place, &new);
            }
            None => self.write_cells(place, &value),
        }
        value
    }

    fn read_cells(&mut self, place: &Place) -> Value {
        match &place.home {
            Home::Registers(own) => {
                let cells = place.cells().iter();
                cells
                    .map(|cell| Component::Register(Register(own.start + cell.row), cell.component))
                    .collect()
            }
            Home::Memory(memory, offset) => {
                rows(place.cells()).flat_map(|cells| self.load(*memory, *offset, cells)).collect()
            }
        }
    }

    fn write_cells(&mut self, place: &Place, mut value: &[Component]) {
        for cells in rows(place.cells()) {
            let (own, rest) = value.split_at(cells.len());
            value = rest;
            match &place.home {
                Home::Registers(registers) => {
                    copy_into(&mut self.code, Register(registers.start + cells[0].row), slots(cells, own));
                }
                Home::Memory(memory, offset) => self.store(*memory, *offset, cells, own),
            }
        }
    }

    fn load(&mut self, memory: Memory, offset: Option<Component>, cells: &[Cell]) -> Value {
        let row = self.row(cells, offset);
        let swizzle = Swizzle(std::array::from_fn(|slot| cells[slot.min(cells.len() - 1)].component));
        let register = self.temporary(cells.len());
        let dest = Dest { register, mask: Mask::first(cells.len() as u8) };
        self.code.push(Stmt::Load { dest, memory, row, swizzle });
        let value: Value = components(register, cells.len()).collect();
        if is_external_bool(memory, cells) {
            self.convert_run(&value, Scalar::Uint, Scalar::Bool)
        } else {
            value
        }
    }

    fn store(&mut self, memory: Memory, offset: Option<Component>, cells: &[Cell], value: &[Component]) {
        let from = if is_external_bool(memory, cells) { Scalar::Bool } else { Scalar::Uint };
        let words = self.convert_run(value, from, Scalar::Uint);
        let (row, value) = (self.row(cells, offset), self.operand(slots(cells, &words)));
        let mask = cells.iter().map(|cell| usize::from(cell.component)).collect();
        self.code.push(Stmt::Store { memory, row, mask, value });
    }

    fn row(&mut self, cells: &[Cell], offset: Option<Component>) -> Operand {
        match (cells[0].row, offset) {
            (row, None) => Operand::splat(row),
            (0, Some(offset)) => offset.splat(),
            (row, Some(offset)) => self.apply(Op::Add, &[&[offset], &constant(row)])[0].splat(),
        }
    }
}

/// Outside the shader, a `bool` is 0 or 1 and not a mask.
fn is_external_bool(memory: Memory, cells: &[Cell]) -> bool {
    cells[0].is_bool && !matches!(memory, Memory::Array(_))
}

fn slots<'a>(
    cells: &'a [Cell],
    value: &'a [Component],
) -> impl Iterator<Item = (usize, Component)> + Clone + 'a {
    cells.iter().map(|cell| usize::from(cell.component)).zip(value.iter().copied())
}
