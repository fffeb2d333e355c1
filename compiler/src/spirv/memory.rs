//! Arrays and buffers, as tables of rows.
//!
//! The IR may load from any row, and gets an unset value or zero out of range. Vulkan allows no
//! such access, so the row of a load is clamped. Past the end of the constants it then gives zero.

use hlslsmith_ir::{Mask, Memory, Module, Swizzle};
use rspirv::spirv::{Decoration, GlslStd450Op, Op, StorageClass, Word};
use smallvec::{SmallVec, smallvec};

use super::resources::Resources;
use super::values::{Part, Parts};
use super::writer::{Scalar, Type, Value, Writer, ids};

/// A variable that holds rows of integers.
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub(super) variable: Word,
    /// A uniform is a block whose only member is the rows.
    class: StorageClass,
    /// `None` if only the bound buffer tells.
    rows: Option<u32>,
    width: u32,
    pub(super) scalar: Scalar,
}

pub(super) struct Memories<'a> {
    arrays: Vec<Table>,
    pub(super) resources: Resources<'a>,
}

impl<'a> Memories<'a> {
    pub(super) fn declare(writer: &mut Writer, module: &'a Module, scalars: &[Scalar]) -> Self {
        let arrays = module.arrays.iter().zip(scalars);
        Self {
            arrays: arrays
                .map(|(array, scalar)| {
                    Table::unbound(writer, StorageClass::Function, array.rows, scalar.vector(array.width))
                })
                .collect(),
            resources: Resources::declare(writer, module),
        }
    }

    fn table(&self, memory: Memory) -> Option<Table> {
        match memory {
            Memory::Array(array) => Some(self.arrays[array.0 as usize]),
            Memory::Constants(id) => self.resources.table(id.0 as usize),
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
    pub(super) fn unbound(writer: &mut Writer, class: StorageClass, rows: u32, row: Type) -> Self {
        let operands = ids([writer.type_id(row), writer.uint(rows).id]);
        let array = writer.share(Op::TypeArray, None, operands);

        Self {
            variable: writer.variable(class, array),
            class,
            rows: Some(rows),
            width: row.width.into(),
            scalar: row.scalar,
        }
    }

    /// A uniform block if it has a number of rows, and else a storage block.
    pub(super) fn bound(
        writer: &mut Writer,
        rows: Option<u32>,
        width: u32,
        scalar: Scalar,
        is_writable: bool,
    ) -> Self {
        let bytes = scalar.bits().bits() / 8;
        let table = Self { variable: 0, class: StorageClass::Uniform, rows, width, scalar };
        let row = if table.is_vector(width) {
            writer.type_id(scalar.vector(width as u8))
        } else {
            let word = writer.type_id(scalar.vector(1));
            strided_array(writer, word, Some(width), bytes)
        };
        let array = strided_array(writer, row, rows, bytes * width);
        let kind = if rows.is_some() { Decoration::Block } else { Decoration::BufferBlock };
        Self { variable: writer.block(array, kind, is_writable), ..table }
    }

    /// Whether a row is a scalar or a vector of this width. In a block a vector of three would leave gaps, so such a row
    /// is an array, as a longer one is.
    pub(super) fn is_vector(self, width: u32) -> bool {
        width == self.width && (self.class == StorageClass::Function || matches!(width, 1 | 2 | 4))
    }

    /// Whether `row` is in range, if that is known before the shader runs.
    fn holds(self, row: Part) -> Option<bool> {
        let Part::Constant(row) = row else { return None };
        self.rows.map(|rows| row < rows)
    }

    /// To one component of a row, or to all of it.
    pub(super) fn pointer(self, writer: &mut Writer, row: Value, component: Option<Value>) -> (Word, Type) {
        let mut path = smallvec![self.variable];
        if self.class == StorageClass::Uniform {
            path.push(writer.uint(0).id);
        }
        path.push(row.id);
        path.extend(component.filter(|_| self.width > 1).map(|component| component.id));
        let ty = self.scalar.vector(if component.is_some() { 1 } else { self.width as u8 });
        (writer.access(self.class, ty, path), ty)
    }

    /// Stores `value`, or else loads: one component of a row, or all of it.
    pub(super) fn transfer(
        self,
        writer: &mut Writer,
        row: Value,
        component: Option<Value>,
        value: Option<&[Part]>,
    ) -> Parts {
        let value = value.map(|parts| writer.gather(parts, self.scalar));
        let (pointer, ty) = self.pointer(writer, row, component);
        let Some(value) = value else { return writer.load(ty, pointer).parts() };
        writer.store(pointer, value);
        Parts::new()
    }

    fn load(self, writer: &mut Writer, row: Value, components: &[u8]) -> Parts {
        if components.len() > 1 && self.is_vector(self.width) {
            let whole = self.transfer(writer, row, None, None);
            return components.iter().map(|&component| whole[usize::from(component)]).collect();
        }
        let load_word = |&component: &u8| {
            let component = writer.uint(component.into());
            self.transfer(writer, row, Some(component), None)
        };
        components.iter().flat_map(load_word).collect()
    }

    fn store(self, writer: &mut Writer, row: Value, mask: Mask, parts: &[Part]) {
        if self.is_vector(parts.len() as u32) {
            self.transfer(writer, row, None, Some(parts));
            return;
        }
        for (component, &part) in mask.components().zip(parts) {
            let component = writer.uint(component as u32);
            self.transfer(writer, row, Some(component), Some(&[part]));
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
