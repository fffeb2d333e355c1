//! Whether a module's buffers are laid out more tightly than Vulkan allows without the feature `scalarBlockLayout`.
//!
//! Direct3D's packing often is: it puts a member in the last row of an array or a struct.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, Word};
use rustc_hash::FxHashMap;

/// In bytes.
#[derive(Clone, Copy)]
struct Shape {
    /// With the padding after an array or a struct.
    size: u64,
    alignment: u64,
    is_vector: bool,
}

/// Whether the type `block` keeps to the relaxed layout of Vulkan 1.1. One that this cannot measure does not.
///
/// In a uniform buffer, arrays and structs are aligned to 16 bytes.
pub(super) fn is_standard(module: &Module, block: Word, is_uniform: bool) -> bool {
    let mut layout = Layout { module, least: if is_uniform { 16 } else { 4 }, shapes: FxHashMap::default() };
    // A type comes after its parts.
    for line in &module.types_global_values {
        if let (Some(id), Some(shape)) = (line.result_id, layout.shape(line)) {
            layout.shapes.insert(id, shape);
        }
    }
    layout.shapes.contains_key(&block)
}

struct Layout<'m> {
    module: &'m Module,
    /// The least alignment of an array or a struct.
    least: u64,
    /// The types that keep to the layout.
    shapes: FxHashMap<Word, Shape>,
}

impl Layout<'_> {
    fn shape(&self, line: &Instruction) -> Option<Shape> {
        let part = || self.shapes.get(&line.operands.first()?.id_ref_any()?);
        match line.class.opcode {
            Op::TypeInt | Op::TypeFloat => {
                let size = (number(line.operands.first()?)? / 8).max(1);
                Some(Shape { size, alignment: size, is_vector: false })
            }
            Op::TypeVector => {
                let size = part().filter(|part| part.size <= 8)?.size * number(line.operands.get(1)?)?;
                Some(Shape { size, alignment: size.next_power_of_two(), is_vector: true })
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let stride =
                    self.decoration(&[Operand::IdRef(line.result_id?), Decoration::ArrayStride.into()])?;
                let length = line.operands.get(1).map_or(Some(1), |length| self.constant(length))?;
                let alignment = part()?.alignment.max(self.least);
                (stride % alignment == 0).then_some(Shape {
                    size: stride * length,
                    alignment,
                    is_vector: false,
                })
            }
            Op::TypeStruct => self.structure(line),
            _ => None,
        }
    }

    fn structure(&self, line: &Instruction) -> Option<Shape> {
        let mut members = Vec::new();
        for (member, index) in line.operands.iter().zip(0u32..) {
            let offset =
                self.decoration(&[Operand::IdRef(line.result_id?), index.into(), Decoration::Offset.into()])?;
            members.push((offset, *self.shapes.get(&member.id_ref_any()?)?));
        }
        members.sort_by_key(|&(offset, _)| offset);
        let (mut end, mut alignment) = (0, self.least);
        for (offset, shape) in members {
            // A vector may start anywhere, as long as it stays within 16 bytes.
            let is_placed =
                offset % shape.alignment == 0 || shape.is_vector && offset % 16 + shape.size <= 16;
            if offset < end || !is_placed {
                return None;
            }
            (end, alignment) = (offset.checked_add(shape.size)?, alignment.max(shape.alignment));
        }
        Some(Shape { size: end.checked_next_multiple_of(alignment)?, alignment, is_vector: false })
    }

    /// The argument of the annotation that starts with `operands`.
    fn decoration(&self, operands: &[Operand]) -> Option<u64> {
        number(self.module.annotations.iter().find_map(|line| line.operands.strip_prefix(operands))?.first()?)
    }

    fn constant(&self, id: &Operand) -> Option<u64> {
        let mut lines = self.module.types_global_values.iter();
        number(lines.find(|line| line.result_id == id.id_ref_any())?.operands.first()?)
    }
}

fn number(operand: &Operand) -> Option<u64> {
    match operand {
        Operand::LiteralBit32(number) => Some((*number).into()),
        _ => None,
    }
}
