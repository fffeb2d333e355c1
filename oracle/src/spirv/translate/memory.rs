//! Variables, pointers, loads and stores.
//!
//! A variable is split into its leaves. A leaf outside all arrays is a register; one inside is an IR array with a
//! row for each element, so `struct { uint a; int2 b[3]; } s[2]` becomes arrays of two and of six rows. Buffers are
//! not split: there the module's own offsets and strides say where everything is.
//!
//! Each run-time index is checked against its own dimension, so that one out of range never lands on a neighbour.

use hlslsmith_ir::{self as ir, Case, Fallout, Memory, Op, Register, Stmt};
use rspirv::spirv::Decoration;
use smallvec::{SmallVec, smallvec};

use super::Translator;
use super::builder::{Scalar, Scalars, components};
use crate::spirv::Result;
use crate::spirv::binary::Id;
use crate::spirv::types::{Kind, Type};

/// The most words in all arrays together.
const MAX_ARRAY_WORDS: usize = 1 << 18;

/// A case's buffer has four words for each lane.
const BUFFER_WORDS: u32 = hlslsmith_reference::LANES as u32 * 4;

/// Stands in for the length of a run-time array. It is past the end of any buffer, yet far from wrapping.
const UNBOUNDED: u32 = 1 << 16;

#[derive(Clone)]
pub(super) enum Leaf {
    Register(Register),
    Array(ir::ArrayId),
    Input(Scalars),
}

#[derive(Clone)]
pub(super) struct Pointer {
    pointee: Id,
    base: Base,
    /// What the indices into arrays come to.
    row: Scalar,
    /// The indices that may be out of range, each with the length of its array.
    bounds: SmallVec<[(Scalar, u32); 1]>,
    /// If set, this points at that component of the pointee.
    component: Option<Scalar>,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    /// The pointee's first leaf.
    Leaf(usize),
    /// The pointee starts this many words after the start of the row.
    Word(Memory, u32),
}

impl Pointer {
    pub(super) fn new(pointee: Id, base: Base) -> Self {
        Self { pointee, base, row: Scalar::Constant(0), bounds: SmallVec::new(), component: None }
    }
}

impl Translator<'_> {
    /// A new variable that holds `initializer`.
    pub(super) fn allocate(&mut self, ty: Id, initializer: Option<Id>) -> Result<Pointer> {
        let count = self.module.types.size(ty)?.scalars;
        let pointer = Pointer::new(ty, Base::Leaf(self.leaves.len()));
        self.add_leaves(ty, None)?;
        if let Some(initializer) = initializer {
            self.store(&pointer, &Scalars::from(self.values.data(initializer)?))?;
        } else if self.builder.loop_start.is_some() {
            // The last trip's call must leave nothing behind.
            let poison = self.builder.cause(Fallout::Poison);
            self.store(&pointer, &vec![poison; count])?;
        }
        Ok(pointer)
    }

    fn add_leaves(&mut self, ty: Id, rows: Option<u32>) -> Result {
        let types = &self.module.types;
        match (types.get(ty)?, types.shape(ty), rows) {
            (Type::Array { element, length }, ..) => {
                self.add_leaves(element, length.map(|n| n * rows.unwrap_or(1)))?
            }
            (Type::Struct { members }, ..) => {
                members.iter().try_for_each(|&member| self.add_leaves(member, rows))?
            }
            (_, Some(shape), None) => {
                self.leaves.push(Leaf::Register(self.builder.register(shape.width.into())))
            }
            (_, Some(shape), Some(rows)) => {
                self.array_words += rows as usize * usize::from(shape.width);
                if self.array_words > MAX_ARRAY_WORDS {
                    unsupported!("more than {MAX_ARRAY_WORDS} words in arrays");
                }
                let array = self.builder.module.add_array(ir::Array { rows, width: shape.width });
                self.leaves.push(Leaf::Array(array));
            }
            (_, None, _) => {}
        }
        self.spend(1)
    }

    pub(super) fn access_chain(&mut self, base: Id, indices: &[Id]) -> Result<Pointer> {
        let base = self.pointer(base)?;
        indices.iter().try_fold(base, |pointer, &index| self.step(pointer, self.values.scalar(index)?))
    }

    /// A pointer to a member, element or component.
    fn step(&mut self, pointer: Pointer, index: Scalar) -> Result<Pointer> {
        self.spend(1)?;
        match (self.module.types.get(pointer.pointee)?, index) {
            (Type::Struct { .. }, Scalar::Constant(member)) => self.member(pointer, member),
            (Type::Array { element, length }, _) => self.element(pointer, element, length, index),
            _ => Ok(Pointer { component: Some(index), ..pointer }),
        }
    }

    fn member(&mut self, pointer: Pointer, member: u32) -> Result<Pointer> {
        let (pointee, start) = self.module.types.part(pointer.pointee, member)?;
        let base = match pointer.base {
            Base::Leaf(first) => Base::Leaf(first + start.leaves),
            Base::Word(memory, word) => Base::Word(memory, word + self.offset(pointer.pointee, member)?),
        };
        Ok(Pointer { pointee, base, ..pointer })
    }

    fn element(
        &mut self,
        mut pointer: Pointer,
        element: Id,
        length: Option<u32>,
        index: Scalar,
    ) -> Result<Pointer> {
        let (earlier, later) = match pointer.base {
            Base::Leaf(_) => {
                let length = Scalar::Constant(length.unwrap_or(UNBOUNDED));
                (self.builder.compute_scalar(Op::Mul, [pointer.row, length]), index)
            }
            Base::Word(memory, _) => {
                let (stride, width) = (self.stride(pointer.pointee)?, self.row_width(memory));
                if stride % width != 0 {
                    unsupported!("an array of uniforms whose stride is not a multiple of 16 bytes");
                }
                (pointer.row, self.builder.compute_scalar(Op::Mul, [index, Scalar::Constant(stride / width)]))
            }
        };
        pointer.row = self.builder.compute_scalar(Op::Add, [earlier, later]);
        pointer.bounds.push((index, length.unwrap_or(UNBOUNDED)));
        Ok(Pointer { pointee: element, ..pointer })
    }

    /// In words.
    pub(super) fn offset(&self, ty: Id, member: u32) -> Result<u32> {
        layout_words(self.module.decoration(ty, Some(member), Decoration::Offset))
    }

    /// In words.
    pub(super) fn stride(&self, ty: Id) -> Result<u32> {
        layout_words(self.module.decoration(ty, None, Decoration::ArrayStride))
    }

    fn row_width(&self, memory: Memory) -> u32 {
        self.builder
            .module
            .buffer
            .filter(|_| memory == Memory::Buffer)
            .map_or(4, |buffer| buffer.width.into())
    }

    /// The row that is `further` past the pointer's, or all ones if any index is out of range.
    fn checked_row(&mut self, pointer: &Pointer, memory: Memory, further: u32) -> Scalar {
        let rows = match memory {
            Memory::Array(array) => self.builder.module.arrays[array.0 as usize].rows,
            Memory::Constants => self.builder.module.constant_rows,
            Memory::Buffer => UNBOUNDED,
        };
        let row = self.builder.compute_scalar(Op::Add, [pointer.row, Scalar::Constant(further)]);
        // An index that is the row itself, into an array that fills the memory, is checked by the access.
        let unchecked = pointer.bounds.iter().filter(|&&(index, length)| index != row || length < rows);
        unchecked.fold(row, |row, &(index, length)| {
            let is_outside = self.builder.compute_scalar(Op::UGe, [index, Scalar::Constant(length)]);
            self.builder.compute_scalar(Op::Or, [row, is_outside])
        })
    }

    /// Calls `visit` with a pointer to each scalar or vector in the pointee, in order, and with its width.
    fn for_each_vector(
        &mut self,
        pointer: &Pointer,
        visit: &mut impl FnMut(&mut Self, &Pointer, usize) -> Result,
    ) -> Result {
        if let Some(shape) = self.module.types.shape(pointer.pointee) {
            return visit(self, pointer, shape.width.into());
        }
        self.module.types.size(pointer.pointee)?;
        for index in 0..self.module.types.count(pointer.pointee)?.unwrap_or(0) {
            let part = self.step(pointer.clone(), Scalar::Constant(index))?;
            self.for_each_vector(&part, visit)?;
        }
        Ok(())
    }

    pub(super) fn load_through(&mut self, pointer: Id) -> Result<Scalars> {
        let pointer = self.pointer(pointer)?;
        if let Base::Leaf(_) = pointer.base {
            // No robustness feature covers a shader's own arrays.
            pointer.bounds.iter().for_each(|&(index, length)| self.builder.bound(index, length));
        }
        let mut scalars = Scalars::new();
        self.for_each_vector(&pointer, &mut |this, vector, width| {
            scalars.extend(this.load_vector(vector, width));
            Ok(())
        })?;
        Ok(match pointer.component {
            Some(index) => smallvec![self.builder.pick(&scalars, index)],
            None => scalars,
        })
    }

    fn load_vector(&mut self, pointer: &Pointer, width: usize) -> Scalars {
        let (memory, word) = match pointer.base {
            Base::Word(memory, word) => (memory, word),
            Base::Leaf(leaf) => match self.leaves[leaf] {
                Leaf::Array(array) => (Memory::Array(array), 0),
                Leaf::Input(ref scalars) => return scalars.clone(),
                Leaf::Register(register) => {
                    return self.builder.snapshot(&components(register, width).collect::<Scalars>());
                }
            },
        };
        let pieces = pieces(word, width, self.row_width(memory)).flat_map(|(further, first, count)| {
            let row = self.checked_row(pointer, memory, further);
            let loaded = self.builder.load(memory, row, first, count);
            if memory == Memory::Constants { self.within_constants(row, loaded) } else { loaded }
        });
        pieces.collect()
    }

    /// The IR reads zero past the constants, where Vulkan promises no value.
    fn within_constants(&mut self, row: Scalar, loaded: Scalars) -> Scalars {
        let rows = Scalar::Constant(self.builder.module.constant_rows);
        match self.builder.compute_scalar(Op::UGe, [row, rows]) {
            Scalar::Constant(0) => loaded,
            is_outside => self.builder.mark(Fallout::Poison, &[is_outside], &loaded),
        }
    }

    pub(super) fn store_through(&mut self, pointer: Id, values: &[Scalar]) -> Result {
        let pointer = self.pointer(pointer)?;
        self.store(&pointer, values)
    }

    fn store(&mut self, pointer: &Pointer, mut values: &[Scalar]) -> Result {
        self.for_each_vector(pointer, &mut |this, vector, width| match vector.component {
            Some(Scalar::Constant(index)) if (index as usize) < width => {
                this.store_vector(vector, index, values)
            }
            Some(index) => this.store_component(vector, width, index, values),
            None => this.store_vector(vector, 0, values.split_off(..width).unwrap_or_default()),
        })
    }

    /// Stores to a component that is chosen at run time, and touches no other.
    fn store_component(
        &mut self,
        pointer: &Pointer,
        width: usize,
        index: Scalar,
        value: &[Scalar],
    ) -> Result {
        let (label, selector) = (self.builder.module.add_label(), self.builder.operand(index));
        let mut cases = Vec::new();
        for component in 0..width as u32 {
            let mut body = self.nested(|this| this.store_vector(pointer, component, value))?;
            body.push(Stmt::Break(label));
            cases.push(Case { values: vec![component], is_default: false, body });
        }
        cases.push(Case { values: Vec::new(), is_default: true, body: vec![Stmt::Unreachable] });
        self.builder.push(Stmt::Switch { label, selector, cases, hint: None });
        Ok(())
    }

    /// Stores to the components from `first` up.
    fn store_vector(&mut self, pointer: &Pointer, first: u32, mut values: &[Scalar]) -> Result {
        let (memory, word) = match pointer.base {
            Base::Word(Memory::Constants, _) => invalid!("a uniform is stored to"),
            Base::Word(Memory::Buffer, _) if self.is_buffer_read_only => {
                invalid!("a NonWritable buffer is stored to")
            }
            Base::Word(memory, word) => (memory, word),
            Base::Leaf(leaf) => match self.leaves[leaf] {
                Leaf::Array(array) => (Memory::Array(array), 0),
                Leaf::Input(_) => invalid!("an input is stored to"),
                Leaf::Register(register) => {
                    let places = components(register, 4).skip(first as usize).take(values.len());
                    self.builder.assign(&places.collect::<Scalars>(), values);
                    return Ok(());
                }
            },
        };
        for (further, first, count) in pieces(word + first, values.len(), self.row_width(memory)) {
            let row = self.checked_row(pointer, memory, further);
            self.builder.store(memory, row, first, values.split_off(..count).unwrap_or_default());
        }
        Ok(())
    }

    /// How many elements of a block's run-time array fit in a case's buffer.
    pub(super) fn array_length(&mut self, block: Id, member: u32) -> Result<Scalars> {
        let block = self.pointer(block)?;
        let array = self.member(block, member)?;
        let (Base::Word(Memory::Buffer, start), stride @ 1..) = (array.base, self.stride(array.pointee)?)
        else {
            unsupported!("the length of this array")
        };
        Ok(smallvec![Scalar::Constant(BUFFER_WORDS.saturating_sub(start) / stride)])
    }

    /// Takes the operands of `OpImageRead`.
    pub(super) fn read_texel(&mut self, operands: &[u32], ty: Id) -> Result<Scalars> {
        let (row, width) = self.texel(operands[1], &operands[2..])?;
        let count = self.module.types.size(ty)?.scalars;
        let mut texel = self.builder.load(Memory::Buffer, row, 0, width.min(count));
        let is_float = self.module.types.shape(ty).is_some_and(|shape| shape.kind == Kind::Float);
        let missing = [0, 0, 0, if is_float { 1f32.to_bits() } else { 1 }].map(Scalar::Constant);
        texel.extend_from_slice(&missing[texel.len()..count]);
        Ok(texel)
    }

    /// Takes the operands of `OpImageWrite`.
    pub(super) fn write_texel(&mut self, operands: &[u32]) -> Result {
        let (row, width) = self.texel(operands[1], &operands[3..])?;
        let texel = self.values.data(operands[2])?;
        self.builder.store(Memory::Buffer, row, 0, &texel[..width.min(texel.len())]);
        Ok(())
    }

    /// The row and the width of a texel.
    fn texel(&self, coordinate: Id, image_operands: &[u32]) -> Result<(Scalar, usize)> {
        match (self.builder.module.buffer, image_operands) {
            (Some(buffer), [] | [0]) => Ok((self.values.scalar(coordinate)?, buffer.width.into())),
            _ => unsupported!("image operands, or an image that comes from no variable"),
        }
    }
}

/// Converts an offset or a stride. The limit keeps all sums and products of them far from wrapping.
fn layout_words(bytes: Option<u32>) -> Result<u32> {
    match bytes {
        Some(bytes) if bytes % 4 == 0 && bytes <= 1 << 16 => Ok(bytes / 4),
        Some(bytes) => unsupported!("an offset or a stride of {bytes} bytes"),
        None => invalid!("a buffer's type lacks an Offset or ArrayStride decoration"),
    }
}

/// Cuts `count` words from `word` on at the ends of rows. Gives each piece's row, first component and length.
fn pieces(word: u32, count: usize, row_width: u32) -> impl Iterator<Item = (u32, usize, usize)> {
    let end = word + count as u32;
    (word / row_width..end.div_ceil(row_width)).map(move |row| {
        let (from, to) = (word.max(row * row_width), end.min((row + 1) * row_width));
        (row, (from % row_width) as usize, (to - from) as usize)
    })
}
