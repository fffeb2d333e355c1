//! Arrays, the constant buffer and the read-write buffer.
//!
//! The IR may load from any row, and gets an unset value or zero out of range. Vulkan allows no
//! such access, so the row of a load is clamped. Past the end of the constants it then gives zero.
//! The read-write buffer, whose size is not known here, is left to Vulkan's robust buffer access.

use hlslsmith_ir::{Mask, Memory, Module, Swizzle};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op, Op, StorageClass, Word};
use smallvec::{SmallVec, smallvec};

use super::values::{Part, Parts};
use super::writer::{Scalar, Value, Writer, ids};

const CONSTANTS_BINDING: u32 = 0;
const BUFFER_BINDING: u32 = 1;
const WORD_BYTES: u32 = 4;

/// A variable that holds rows of words.
#[derive(Clone, Copy)]
struct Table {
    variable: Word,
    /// A uniform is a block whose only member is the rows.
    class: StorageClass,
    /// `None` if only the bound buffer tells.
    rows: Option<u32>,
    width: u8,
    /// Rows are arrays, not vectors, and are accessed word by word.
    is_packed: bool,
}

pub(super) struct Memories {
    arrays: Vec<Table>,
    constants: Option<Table>,
    buffer: Option<Table>,
}

impl Memories {
    pub(super) fn declare(writer: &mut Writer, module: &Module) -> Self {
        let rows = module.constant_rows;
        Self {
            arrays: module.arrays.iter().map(|array| Table::local(writer, array.rows, array.width)).collect(),
            constants: (rows > 0).then(|| Table::bound(writer, CONSTANTS_BINDING, Some(rows), 4)),
            buffer: module.buffer.map(|buffer| Table::bound(writer, BUFFER_BINDING, None, buffer.width)),
        }
    }

    fn table(&self, memory: Memory) -> Option<Table> {
        match memory {
            Memory::Array(array) => Some(self.arrays[array.0 as usize]),
            Memory::Constants => self.constants,
            Memory::Buffer => self.buffer,
        }
    }

    /// One part for each of `slots`.
    pub(super) fn load(
        &self,
        writer: &mut Writer,
        memory: Memory,
        row: Part,
        swizzle: Swizzle,
        slots: Mask,
    ) -> Parts {
        let components: SmallVec<[u8; 4]> = slots.components().map(|slot| swizzle.0[slot]).collect();
        let reads_zero = !matches!(memory, Memory::Array(_));
        let Some(table) = self.table(memory).filter(|table| table.holds(row) != Some(false)) else {
            return Parts::from_elem(
                if reads_zero { Part::Constant(0) } else { Part::Unset },
                components.len(),
            );
        };
        let index = writer.gather(&[row], Scalar::Uint);
        let Some(rows) = table.rows.filter(|_| table.holds(row).is_none()) else {
            return table.load(writer, index, &components);
        };
        let last = writer.uint(rows - 1);
        let clamped = writer.extended(GlslStd450Op::UMin, &[index, last]);
        let loaded = table.load(writer, clamped, &components);
        if !reads_zero {
            return loaded;
        }
        let is_outside = writer.apply_as(Op::UGreaterThan, Scalar::Bool, &[index, last]);
        let is_outside =
            writer.gather(&Parts::from_elem(Part::Of(is_outside, 0), loaded.len()), Scalar::Bool);
        let loaded = writer.gather(&loaded, Scalar::Uint);
        writer.replace_where(is_outside, 0, loaded).parts()
    }

    /// Takes one part for each component of `mask`.
    pub(super) fn store(&self, writer: &mut Writer, memory: Memory, row: Part, mask: Mask, parts: &[Part]) {
        let Some(table) = self.table(memory).filter(|table| table.holds(row) != Some(false)) else { return };
        let index = writer.gather(&[row], Scalar::Uint);
        table.store(writer, index, mask, parts);
    }
}

impl Table {
    fn local(writer: &mut Writer, rows: u32, width: u8) -> Self {
        let operands = ids([writer.type_id(Scalar::Uint.vector(width)), writer.uint(rows).id]);
        let array = writer.share(Op::TypeArray, None, operands);
        let class = StorageClass::Function;
        Self { variable: writer.variable(class, array), class, rows: Some(rows), width, is_packed: false }
    }

    fn bound(writer: &mut Writer, binding: u32, rows: Option<u32>, width: u8) -> Self {
        // A vector of three words is aligned like one of four, which would leave gaps.
        let is_packed = width == 3;
        let row = if is_packed {
            let word = writer.type_id(Scalar::Uint.vector(1));
            strided_array(writer, word, Some(width.into()), WORD_BYTES)
        } else {
            writer.type_id(Scalar::Uint.vector(width))
        };
        let array = strided_array(writer, row, rows, WORD_BYTES * u32::from(width));
        let block = writer.declare(Op::TypeStruct, None, ids([array]));
        let offset = vec![Operand::IdRef(block), 0u32.into(), Decoration::Offset.into(), 0u32.into()];
        writer.module.annotations.push(Instruction::new(Op::MemberDecorate, None, None, offset));
        // `BufferBlock` is SPIR-V 1.0's way to say storage buffer.
        writer.decorate(
            block,
            if rows.is_some() { Decoration::Block } else { Decoration::BufferBlock },
            None,
        );

        let class = StorageClass::Uniform;
        let variable = writer.variable(class, block);
        writer.decorate(variable, Decoration::DescriptorSet, Some(0u32.into()));
        writer.decorate(variable, Decoration::Binding, Some(binding.into()));
        Self { variable, class, rows, width, is_packed }
    }

    /// Whether `row` is in range, if that is known before the shader runs.
    fn holds(self, row: Part) -> Option<bool> {
        let Part::Constant(row) = row else { return None };
        self.rows.map(|rows| row < rows)
    }

    /// Points to one component of a row, or to all of it.
    fn pointer(self, writer: &mut Writer, row: Value, component: Option<u8>) -> Word {
        let mut path = smallvec![self.variable];
        if self.class == StorageClass::Uniform {
            path.push(writer.uint(0).id);
        }
        path.push(row.id);
        if let Some(component) = component.filter(|_| self.width > 1) {
            path.push(writer.uint(component.into()).id);
        }
        let width = if component.is_some() { 1 } else { self.width };
        writer.access(self.class, Scalar::Uint.vector(width), path)
    }

    fn load(self, writer: &mut Writer, row: Value, components: &[u8]) -> Parts {
        if components.len() > 1 && !self.is_packed {
            let pointer = self.pointer(writer, row, None);
            let whole = writer.load(Scalar::Uint.vector(self.width), pointer);
            return components.iter().map(|&component| Part::Of(whole, component)).collect();
        }
        let load_word = |&component| {
            let pointer = self.pointer(writer, row, Some(component));
            Part::Of(writer.load(Scalar::Uint.vector(1), pointer), 0)
        };
        components.iter().map(load_word).collect()
    }

    fn store(self, writer: &mut Writer, row: Value, mask: Mask, parts: &[Part]) {
        let mut store = |component, parts: &[Part]| {
            let value = writer.gather(parts, Scalar::Uint);
            let pointer = self.pointer(writer, row, component);
            writer.store(pointer, value);
        };
        if parts.len() == self.width.into() && !self.is_packed {
            store(None, parts);
        } else {
            mask.components().zip(parts).for_each(|(component, &part)| store(Some(component as u8), &[part]));
        }
    }
}

/// An array type with a layout. It is never shared, because a local variable's type must have none.
fn strided_array(writer: &mut Writer, element: Word, length: Option<u32>, stride: u32) -> Word {
    let array = match length.map(|length| writer.uint(length)) {
        Some(length) => writer.declare(Op::TypeArray, None, ids([element, length.id])),
        None => writer.declare(Op::TypeRuntimeArray, None, ids([element])),
    };
    writer.decorate(array, Decoration::ArrayStride, Some(stride.into()));
    array
}
