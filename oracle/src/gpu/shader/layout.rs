//! Whether a module's buffers are laid out more tightly than Vulkan allows without the feature `scalarBlockLayout`.
//!
//! Direct3D's packing often is: it puts a member in the last row of an array or a struct.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, Word};
use rustc_hash::FxHashMap;

/// Ends the search through arrays that hold themselves.
const MAX_DEPTH: usize = 64;

/// In bytes.
#[derive(Clone, Copy)]
struct Shape {
    /// With the padding after an array or a struct.
    size: u64,
    alignment: u64,
    is_vector: bool,
}

impl Shape {
    fn vector(component: &Self, width: u64) -> Option<Self> {
        let size = Some(component.size).filter(|&size| size <= 8)? * width;
        Some(Self { size, alignment: size.next_power_of_two(), is_vector: true })
    }
}

/// Whether the type `block` keeps to the relaxed layout of Vulkan 1.1. One that this cannot measure does not.
///
/// In a uniform buffer, arrays and structs are aligned to 16 bytes.
pub(super) fn is_standard(module: &Module, block: Word, is_uniform: bool) -> bool {
    let mut layout = Layout { module, least: if is_uniform { 16 } else { 1 }, shapes: FxHashMap::default() };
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
            Op::TypeVector => Shape::vector(part()?, number(line.operands.get(1)?)?),
            Op::TypeArray | Op::TypeRuntimeArray => self.array(line, *part()?),
            Op::TypeStruct => self.structure(line),
            _ => None,
        }
    }

    fn array(&self, line: &Instruction, element: Shape) -> Option<Shape> {
        let stride = self.decoration(&[Operand::IdRef(line.result_id?), Decoration::ArrayStride.into()])?;
        self.repeated(element, stride, line.operands.get(1).map_or(Some(1), |length| self.constant(length))?)
    }

    fn repeated(&self, element: Shape, stride: u64, length: u64) -> Option<Shape> {
        let alignment = element.alignment.max(self.least);
        stride.is_multiple_of(alignment).then_some(Shape {
            size: stride * length,
            alignment,
            is_vector: false,
        })
    }

    /// A matrix, or an array of them, which is laid out as the member that holds it says.
    fn matrices(&self, ty: &Operand, stride: u64, is_row_major: bool) -> Option<Shape> {
        let mut arrays = vec![self.definition(ty)?];
        while matches!(arrays.last()?.class.opcode, Op::TypeArray | Op::TypeRuntimeArray)
            && arrays.len() < MAX_DEPTH
        {
            arrays.push(self.definition(arrays.last()?.operands.first()?)?);
        }
        let matrix = arrays.pop().filter(|line| line.class.opcode == Op::TypeMatrix)?;
        let column = self.definition(matrix.operands.first()?)?;
        let (rows, columns) = (number(column.operands.get(1)?)?, number(matrix.operands.get(1)?)?);
        let (count, width) = if is_row_major { (rows, columns) } else { (columns, rows) };
        let vector = Shape::vector(self.shapes.get(&column.operands.first()?.id_ref_any()?)?, width)?;
        arrays
            .iter()
            .rev()
            .try_fold(self.repeated(vector, stride, count)?, |element, line| self.array(line, element))
    }

    fn structure(&self, line: &Instruction) -> Option<Shape> {
        let mut members = Vec::new();
        for (member, index) in line.operands.iter().zip(0u32..) {
            let id = line.result_id?;
            let stated = |it: Decoration| [Operand::IdRef(id), index.into(), it.into()];
            let matrices = || {
                let is_row_major =
                    self.module.annotations.iter().any(|it| it.operands == stated(Decoration::RowMajor));
                self.matrices(member, self.decoration(&stated(Decoration::MatrixStride))?, is_row_major)
            };
            let shape = self.shapes.get(&member.id_ref_any()?).copied().or_else(matrices)?;
            members.push((self.decoration(&stated(Decoration::Offset))?, shape));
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
        number(self.definition(id)?.operands.first()?)
    }

    fn definition(&self, id: &Operand) -> Option<&Instruction> {
        self.module.types_global_values.iter().find(|line| line.result_id == id.id_ref_any())
    }
}

fn number(operand: &Operand) -> Option<u64> {
    match operand {
        Operand::LiteralBit32(number) => Some((*number).into()),
        _ => None,
    }
}
