//! The declarations of constant buffers, buffers, textures and samplers, and the operands that name them.

use hlslsmith_ir::Op;
use hlslsmith_ir::{Handle, ResourceId};
use hlslsmith_machine::{Binding, Dimension, Kind, Resource, Shape};
use hlslsmith_tpf::{
    self as tpf, File, Index, Instruction, MAX_CONSTANT_ROWS, MAX_STRIDE, Opcode, ReturnType,
};

use super::operands::undeclared;
use super::{Reader, Result, invalid, unsupported};
use crate::builder::Scalar;

/// Each resource holds a list as long as its structure or constant buffer, so this keeps a small file small.
const MAX_RESOURCES: usize = 4096;

impl Reader<'_> {
    pub(super) fn declare_resource(&mut self, declaration: &Instruction) -> Result {
        use Opcode::*;
        let operand = &declaration.operands[0];
        let (file, shape) = match declaration.opcode {
            DclConstantBuffer => (File::ConstantBuffer, Shape::Constants),
            DclSampler => {
                (File::Sampler, Shape::Sampler { compares: declaration.controls == Instruction::COMPARES })
            }
            DclResource => (File::Resource, texels(declaration)?),
            DclResourceRaw => (File::Resource, Shape::Raw),
            DclResourceStructured => (File::Resource, Shape::Structured),
            DclUavTyped => (File::Uav, texels(declaration)?),
            DclUavRaw => (File::Uav, Shape::Raw),
            _ => (File::Uav, Shape::Structured),
        };
        if operand.file != file {
            return invalid("it declares another kind of register");
        }
        let (id, register, count) = self.range(declaration)?;
        let resource = Resource {
            name: self.name(file, register, count),
            count,
            register: Some(register),
            ..Resource::new(shape, file == File::Uav, self.element(declaration, shape)?)
        };
        if self.code.module.resources.len() == MAX_RESOURCES {
            return unsupported(format!("more than {MAX_RESOURCES} resources"));
        }
        let resource = self.code.module.add_resource(resource);
        // vkd3d declares a register again for each variable that the source puts there.
        self.declared.resources.insert((file, id), resource);
        Ok(())
    }

    /// What the code calls a declaration, its first register, and how many it has.
    fn range(&self, declaration: &Instruction) -> Result<(u32, Binding, u32)> {
        let indices = &declaration.operands[0].indices[..];
        match (self.shader.program.has_ranges(), indices, declaration.words.last()) {
            (false, [slot, ..], _) => Ok((slot.offset, Binding { space: 0, number: slot.offset }, 1)),
            (true, [id, first, last], Some(&space)) if first.offset <= last.offset => {
                let count = if last.offset == u32::MAX { u32::MAX } else { last.offset - first.offset + 1 };
                Ok((id.offset, Binding { space, number: first.offset }, count))
            }
            _ => invalid("the declaration names no registers"),
        }
    }

    /// From the reflection, if there is any. Before model 5.1, each element of an array is declared alone.
    fn name(&self, file: File, register: Binding, count: u32) -> String {
        let named = self.bindings.iter().filter(|it| (it.kind.file(), it.space) == (file, register.space));
        let mut named = named.filter_map(|it| {
            let element =
                register.number.checked_sub(it.register).filter(|&element| element < it.count.max(1))?;
            // The entry point's parameters are marked like `$Params`, which holds those that are numbers.
            let name = if file == File::ConstantBuffer { &it.name } else { it.name.trim_start_matches('$') };
            Some(if element == 0 && it.count <= count { name.into() } else { format!("{name}[{element}]") })
        });
        named.next().filter(|_| named.next().is_none()).unwrap_or_default()
    }

    fn element(&self, declaration: &Instruction, shape: Shape) -> Result<Vec<Kind>> {
        let (kind, words) = match shape {
            Shape::Constants => (Kind::Uint, 4 * self.constant_rows(declaration)?),
            Shape::Structured => match declaration.words[0] {
                stride @ 4..=MAX_STRIDE if stride % 4 == 0 => (Kind::Uint, stride / 4),
                stride if stride > MAX_STRIDE => return unsupported(format!("a stride above {MAX_STRIDE}")),
                _ => return invalid("the stride is not in whole words"),
            },
            Shape::Texels { .. } => match declaration.return_type() {
                ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm => (Kind::Float, 4),
                ReturnType::Int => (Kind::Int, 4),
                ReturnType::Uint => (Kind::Uint, 4),
                other => return unsupported(format!("texels of the type {other}")),
            },
            _ => (Kind::Uint, 1),
        };
        Ok(vec![kind; words as usize])
    }

    fn constant_rows(&self, declaration: &Instruction) -> Result<u32> {
        let indices = &declaration.operands[0].indices[..];
        match (self.shader.program.has_ranges(), indices, &declaration.words[..]) {
            (false, [_, Index { offset: rows, .. }], _) | (true, _, [rows, _]) => match *rows {
                // It is not known.
                0 => Ok(MAX_CONSTANT_ROWS),
                rows @ ..=MAX_CONSTANT_ROWS => Ok(rows),
                _ => invalid(format!("a constant buffer has more than {MAX_CONSTANT_ROWS} elements")),
            },
            _ => invalid("the declaration has no size"),
        }
    }

    /// What an operand names, and the indices that follow that. In model 5.1 it names a range, and then a register.
    pub(super) fn handle<'o>(&mut self, operand: &'o tpf::Operand) -> Result<(Handle, &'o [Index])> {
        let [Index { offset: id, relative: None }, rest @ ..] = &operand.indices[..] else {
            return Err(undeclared(operand));
        };
        let resource: ResourceId =
            *self.declared.resources.get(&(operand.file, *id)).ok_or_else(|| undeclared(operand))?;
        if !self.shader.program.has_ranges() {
            return Ok((resource.into(), rest));
        }
        let (register, rest) = rest.split_first().ok_or_else(|| undeclared(operand))?;
        let first = self.code.module.resource(resource).register.unwrap_or_default().number;
        let register = self.index(register)?;
        let element = self.code.compute_scalar(Op::Add, [register, Scalar::Constant(first.wrapping_neg())]);
        Ok((Handle { resource, element: self.code.operand(element) }, rest))
    }
}

fn texels(declaration: &Instruction) -> Result<Shape> {
    use tpf::Dimension::*;
    let (dimension, is_layered) = match declaration.dimension() {
        Buffer => (Dimension::Buffer, false),
        Texture1D => (Dimension::Line, false),
        Texture1DArray => (Dimension::Line, true),
        Texture2D => (Dimension::Plane, false),
        Texture2DArray => (Dimension::Plane, true),
        Texture3D => (Dimension::Volume, false),
        TextureCube => (Dimension::Cube, false),
        TextureCubeArray => (Dimension::Cube, true),
        Texture2DMs | Texture2DMsArray => return unsupported("multisampling"),
        other => return unsupported(format!("the dimension {other}")),
    };
    Ok(Shape::Texels { dimension, is_layered })
}
