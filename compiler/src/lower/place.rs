//! Where variables live, and how their parts are read and written.
//!
//! Each scalar or vector of a variable is a row. Rows are registers of their own, unless some array in the
//! variable is indexed at run time: then the whole variable is one IR array. An element of a buffer is a place too.

use std::ops::Range;
use std::rc::Rc;

use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_ir::{Array, Dest, Mask, Memory, Op, Operand, Register, Stmt, Swizzle};
use hlslsmith_machine::{Access, Atomic, Role, Width};

use super::builder::{Builder, Value, components, constant};
use super::resource::{Handle, as_channel, as_stored};
use crate::component::{Component, copy_into};

/// Where one component is kept.
#[derive(Clone, Copy)]
struct Cell {
    row: u32,
    component: u8,
    scalar: Scalar,
}

#[derive(Clone)]
enum Home {
    /// The numbers of all the variable's registers.
    Registers(Range<u32>),
    /// With the number of rows to add at run time, if any.
    Memory(Memory, Option<Component>),
    /// The structure with this index, and any bytes to add at run time. A cell's row is the byte where its vector starts.
    Structure(Handle, Component, Option<Component>),
    /// The texel at these coordinates, which has this many components.
    Texel(Handle, Value, usize),
    /// With any bytes to add at run time. Each cell is a row of its own, which is its first byte.
    Shared(Handle, Option<Component>),
}

#[derive(Clone)]
pub(super) struct Place {
    home: Home,
    cells: Rc<[Cell]>,
    /// The part of `cells` that is meant.
    range: Range<usize>,
    choice: Option<Choice>,
}

/// For `vector[index]` and `matrix[index]`: the cells are groups of one size, of which one is meant at run time.
#[derive(Clone, Copy)]
struct Choice {
    index: Component,
    size: usize,
}

impl Place {
    fn new(home: Home, cells: Rc<[Cell]>) -> Self {
        Self { home, range: 0..cells.len(), cells, choice: None }
    }

    /// A uniform whose components are these words of a constant buffer.
    pub(super) fn uniform(ty: &Type, memory: Memory, words: &[u32]) -> Self {
        let place = |(cell, word): (Cell, &u32)| Cell { row: word / 4, component: (word % 4) as u8, ..cell };
        Self::new(Home::Memory(memory, None), layout(ty).into_iter().zip(words).map(place).collect())
    }

    pub(super) fn structure(ty: &Type, handle: Handle, index: Component) -> Self {
        let is_turned = (0..ty.size()).any(|index| ty.stored_at(index) != index);
        let place = |(cell, index): (Cell, usize)| {
            let component = if is_turned { 0 } else { cell.component };
            let row = ty.byte_at(ty.stored_at(index)) - usize::from(component) * cell.scalar.bytes();
            Cell { row: row as u32, component, ..cell }
        };
        Self::new(Home::Structure(handle, index, None), layout(ty).into_iter().zip(0..).map(place).collect())
    }

    pub(super) fn texel(ty: &Type, handle: Handle, coordinates: Value) -> Self {
        let place = |(cell, component)| Cell { row: 0, component, ..cell };
        Self::new(
            Home::Texel(handle, coordinates, ty.size()),
            layout(ty).into_iter().zip(0..).map(place).collect(),
        )
    }

    pub(super) fn shared(ty: &Type, memory: Handle) -> Self {
        let stride = 4 * ty.shared_stride() as u32;
        let place = |(cell, index): (Cell, u32)| Cell { row: index * stride, component: 0, ..cell };
        Self::new(Home::Shared(memory, None), layout(ty).into_iter().zip(0..).map(place).collect())
    }

    pub(super) fn size(&self) -> usize {
        self.range.len()
    }

    pub(super) fn is_in_registers(&self) -> bool {
        matches!(self.home, Home::Registers(_))
    }

    pub(super) fn is_in_constants(&self) -> bool {
        matches!(self.home, Home::Memory(Memory::Constants(_), _))
    }

    fn is_shared(&self) -> bool {
        matches!(self.home, Home::Structure(..) | Home::Shared(..))
    }

    pub(super) fn part(&self, offset: usize, size: usize) -> Self {
        let start = self.range.start + offset;
        Self { range: start..start + size, ..self.clone() }
    }

    pub(super) fn swizzle(self, picks: &[u8]) -> Self {
        let groups = self.cells().chunks(self.choice.map_or(self.size(), |choice| choice.size));
        let cells = groups.flat_map(|group| picks.iter().map(|&pick| group[usize::from(pick)])).collect();
        Self {
            choice: self.choice.map(|choice| Choice { size: picks.len(), ..choice }),
            ..Self::new(self.home, cells)
        }
    }

    fn cells(&self) -> &[Cell] {
        &self.cells[self.range.clone()]
    }
}

/// The cells of a type, with one row for each scalar, vector or row of a matrix.
fn layout(ty: &Type) -> Vec<Cell> {
    fn extend(cells: &mut Vec<Cell>, ty: &Type) {
        match ty {
            Type::Array(array) => (0..array.length).for_each(|_| extend(cells, &array.element)),
            Type::Struct(record) => record.fields.iter().for_each(|field| extend(cells, &field.ty)),
            Type::Matrix(scalar, matrix) => {
                (0..matrix.rows).for_each(|_| extend(cells, &Type::Vector(*scalar, matrix.columns)))
            }
            _ => {
                let row = cells.last().map_or(0, |last| last.row + 1);
                cells.extend((0..ty.size() as u8).map(|component| Cell {
                    row,
                    component,
                    scalar: ty.component(0),
                }));
            }
        }
    }
    let mut cells = Vec::new();
    extend(&mut cells, ty);
    cells
}

fn rows(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells
        .chunk_by(|a, b| a.row == b.row && (a.scalar == Scalar::Bool) == (b.scalar == Scalar::Bool))
        .flat_map(|row| row.chunks(4))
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
            Type::Matrix(_, matrix) => (matrix.rows.into(), matrix.columns.into()),
            _ => (ty.size(), 1),
        };
        match (index, place.choice) {
            _ if length == 1 => place,
            // Out of range is undefined, so any element will do.
            (Component::Constant(index), None) => place.part((index as usize).min(length - 1) * size, size),
            (Component::Constant(index), Some(_)) => place.swizzle(&[index.min(length as u32 - 1) as u8]),
            (_, Some(outer)) => {
                let first = self.apply(Op::Mul, &[&[outer.index], &constant(length as u32)]);
                Place {
                    choice: Some(Choice { index: self.apply(Op::Add, &[&first, &[index]])[0], size }),
                    ..place
                }
            }
            _ if !matches!(ty, Type::Array(_)) => Place { choice: Some(Choice { index, size }), ..place },
            _ => self.element_at_run_time(place, size, index),
        }
    }

    fn element_at_run_time(&mut self, array: Place, size: usize, index: Component) -> Place {
        let stride = array.cells()[size].row - array.cells()[0].row;
        let own = if stride == 1 { index } else { self.apply(Op::Mul, &[&[index], &constant(stride)])[0] };
        let mut element = array.part(0, size);
        let (Home::Memory(_, rows) | Home::Structure(_, _, rows) | Home::Shared(_, rows)) = &mut element.home
        else {
            unreachable!("a variable that is indexed at run time lives in an array, and a texel has none")
        };
        *rows = Some(rows.map_or(own, |outer| self.apply(Op::Add, &[&[outer], &[own]])[0]));
        element
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        match place.choice {
            None => self.read_cells(place),
            Some(choice) if place.is_shared() => {
                let result = self.temporary(choice.size);
                self.for_chosen(place, choice, |this, group| {
                    let value = this.read_cells(group);
                    copy_into(&mut this.code, result, value.into_iter().enumerate());
                });
                components(result, choice.size).collect()
            }
            Some(Choice { index, size }) => {
                let all = self.read_cells(place);
                self.pick(&all, index, size)
            }
        }
    }

    /// Touches only the group that is meant, since the others may be another thread's.
    fn for_chosen(&mut self, place: &Place, choice: Choice, mut emit: impl FnMut(&mut Self, &Place)) {
        for (group, is_chosen) in
            self.one_hot(choice.index, place.size() / choice.size).into_iter().enumerate()
        {
            let outer = std::mem::take(&mut self.code);
            emit(self, &place.part(group * choice.size, choice.size));
            let then = std::mem::replace(&mut self.code, outer);
            self.code.push(Stmt::branch(is_chosen.splat(), then, Vec::new()));
        }
    }

    /// Returns the value in a form that the write did not disturb.
    pub(super) fn write(&mut self, place: &Place, value: &[Component]) -> Value {
        let overlaps = matches!(&place.home, Home::Registers(own)
            if value.iter().filter_map(|part| part.register()).any(|register| own.contains(&register.0)));
        let value = if overlaps { self.save(value) } else { Value::from_slice(value) };
        match place.choice {
            Some(choice) if place.is_shared() => {
                self.for_chosen(place, choice, |this, group| this.write_cells(group, &value))
            }
            Some(Choice { index, size }) => {
                let (old, is_chosen) = (self.read_cells(place), self.one_hot(index, place.size() / size));
                let is_chosen: Value =
                    is_chosen.into_iter().flat_map(|each| std::iter::repeat_n(each, size)).collect();
                let value = if size == 1 { value.to_vec() } else { value.repeat(old.len() / size) };
                let new = self.apply(Op::Select, &[&is_chosen, &value, &old]);
                self.write_cells(place, &new);
            }
            None => self.write_cells(place, &value),
        }
        value
    }

    /// An atomic operation on a place of one component. It gives `width` words of the old value.
    pub(super) fn update(
        &mut self,
        place: &Place,
        atomic: Atomic,
        operands: [&[Component]; 2],
        width: usize,
    ) -> Value {
        if let Some(choice) = place.choice {
            let result = self.temporary(width.max(1));
            self.for_chosen(place, choice, |this, group| {
                let old = this.update(&Place { choice: None, ..group.clone() }, atomic, operands, width);
                copy_into(&mut this.code, result, old.into_iter().enumerate());
            });
            return components(result, width).collect();
        }
        let cell = place.cells()[0];
        let (handle, address) = match &place.home {
            Home::Structure(handle, index, offset) => {
                (handle, self.address(*index, *offset, cell, cell.component.into()))
            }
            Home::Shared(handle, offset) => (handle, self.shared_address(*offset, cell)),
            Home::Texel(handle, coordinates, _) => (handle, coordinates.clone()),
            Home::Registers(_) | Home::Memory(..) => {
                unreachable!("the checker allows only memory that others see")
            }
        };
        let operands =
            [(Role::Address, &address[..]), (Role::Value, operands[0]), (Role::Reference, operands[1])];
        let count = 2 + usize::from(atomic == Atomic::CompareExchange);
        self.access(Access::Atomic(atomic), std::slice::from_ref(handle), &operands[..count], width)
    }

    fn shared_address(&mut self, offset: Option<Component>, cell: Cell) -> Value {
        self.advance(&[offset.unwrap_or(Component::Constant(0))], cell.row as usize)
    }

    fn read_cells(&mut self, place: &Place) -> Value {
        let mut value = Value::new();
        for cells in rows(place.cells()) {
            let words = self.load(&place.home, cells);
            value.extend(self.convert_run(&words, place.home.holds(cells[0].scalar), cells[0].scalar));
        }
        value
    }

    fn write_cells(&mut self, place: &Place, mut value: &[Component]) {
        for cells in rows(place.cells()) {
            let own = value.split_off(..cells.len()).expect("the value fills the place");
            let words = self.convert_run(own, cells[0].scalar, place.home.holds(cells[0].scalar));
            self.store(&place.home, cells, &words);
        }
    }

    /// Cells of one row.
    fn load(&mut self, home: &Home, cells: &[Cell]) -> Value {
        let used = cells.iter().map(|cell| usize::from(cell.component));
        let (first, end) = (used.clone().min().unwrap_or(0), used.clone().max().unwrap_or(0) + 1);
        match home {
            Home::Registers(own) => cells
                .iter()
                .map(|cell| Component::Register(Register(own.start + cell.row), cell.component))
                .collect(),
            &Home::Memory(memory, offset) => {
                let row = self.row(cells, offset);
                let swizzle = Swizzle(std::array::from_fn(|slot| cells[slot.min(cells.len() - 1)].component));
                let register = self.temporary(cells.len());
                let dest = Dest { register, mask: Mask::first(cells.len() as u8) };
                self.code.push(Stmt::Load { dest, memory, row, swizzle });
                components(register, cells.len()).collect()
            }
            Home::Structure(handle, index, offset) => {
                let address = self.address(*index, *offset, cells[0], first);
                let words = self.load_numbers(handle, &address, cells[0].scalar.width(), end - first);
                used.map(|component| words[component - first]).collect()
            }
            Home::Shared(handle, offset) => {
                let address = self.shared_address(*offset, cells[0]);
                self.load_numbers(handle, &address, cells[0].scalar.width().max(Width::Bits32), 1)
                    .repeat(cells.len())
                    .into()
            }
            Home::Texel(handle, coordinates, _) => {
                let texel = self.fetch(handle, &[(Role::Address, coordinates)], cells[0].scalar.width(), end);
                used.map(|component| texel[component]).collect()
            }
        }
    }

    /// Cells of one row.
    fn store(&mut self, home: &Home, cells: &[Cell], words: &[Component]) {
        match home {
            Home::Registers(own) => {
                copy_into(&mut self.code, Register(own.start + cells[0].row), slots(cells, words))
            }
            &Home::Memory(memory, offset) => {
                let (row, value) = (self.row(cells, offset), self.operand(slots(cells, words)));
                let mask = cells.iter().map(|cell| usize::from(cell.component)).collect();
                self.code.push(Stmt::Store { memory, row, mask, value });
            }
            Home::Structure(handle, index, offset) => {
                let mut parts: Vec<_> = slots(cells, words).collect();
                parts.sort_by_key(|(component, _)| *component);
                // The words between two runs may be another thread's.
                for run in parts.chunk_by(|a, b| a.0 + 1 == b.0) {
                    let address = self.address(*index, *offset, cells[0], run[0].0);
                    self.store_numbers(
                        handle,
                        &address,
                        cells[0].scalar.width(),
                        &run.iter().map(|(_, word)| *word).collect::<Value>(),
                    );
                }
            }
            Home::Shared(handle, offset) => {
                let address = self.shared_address(*offset, cells[0]);
                self.store_numbers(handle, &address, cells[0].scalar.width().max(Width::Bits32), words);
            }
            Home::Texel(handle, coordinates, width) => {
                let is_whole = cells.len() == *width;
                let (address, bits) = ([(Role::Address, &coordinates[..])], cells[0].scalar.width());
                let mut texel =
                    if is_whole { words.into() } else { self.fetch(handle, &address, bits, *width) };
                slots(cells, words).for_each(|(component, word)| texel[component] = word);
                let texel = if bits == Width::Bits64 { self.split_in_pairs(&texel) } else { texel };
                let operands = [address[0], (Role::Value, &texel)];
                self.access(Access::Write, std::slice::from_ref(handle), &operands, 0);
            }
        }
    }

    /// Of a component of the vector in a structure that `cell` is in.
    fn address(
        &mut self,
        index: Component,
        offset: Option<Component>,
        cell: Cell,
        component: usize,
    ) -> Value {
        let start = cell.row as usize + component * cell.scalar.bytes();
        self.advance(&[offset.unwrap_or(Component::Constant(0)), index], start)
    }

    fn row(&mut self, cells: &[Cell], offset: Option<Component>) -> Operand {
        match (cells[0].row, offset) {
            (row, None) => Operand::splat(row),
            (0, Some(offset)) => offset.splat(),
            (row, Some(offset)) => self.apply(Op::Add, &[&[offset], &constant(row)])[0].splat(),
        }
    }
}

impl Home {
    /// The type in which it keeps a `scalar`.
    fn holds(&self, scalar: Scalar) -> Scalar {
        match self {
            Self::Registers(_) | Self::Memory(Memory::Array(_), _) | Self::Shared(..) => scalar,
            Self::Texel(..) => as_channel(scalar),
            _ => as_stored(scalar),
        }
    }
}

fn slots<'a>(
    cells: &'a [Cell],
    value: &'a [Component],
) -> impl Iterator<Item = (usize, Component)> + Clone + 'a {
    cells.iter().map(|cell| usize::from(cell.component)).zip(value.iter().copied())
}
