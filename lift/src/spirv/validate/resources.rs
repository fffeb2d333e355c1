//! The types of the instructions on images.

use hlslsmith_machine::{Access, Role};
use rspirv::spirv::Op;

use super::instructions::Checker;
use crate::spirv::Result;
use crate::spirv::binary::Instruction;
use crate::spirv::images::ImageUse;
use crate::spirv::types::{Kind, Shape, Type};

impl Checker<'_> {
    pub(super) fn image_use(&self) -> Result {
        let (types, it) = (&self.module.types, ImageUse::new(self.module, self.instruction)?);
        let ty = match (types.get(self.type_of(it.image)?)?, it.access.samples()) {
            (Type::SampledImage { image }, true) => types.get(image)?,
            (ty, false) => ty,
            (_, true) => invalid!("{} needs a sampled image", self.instruction),
        };
        let Type::Image(image) = ty else { invalid!("{} needs an image", self.instruction) };
        self.types_fit(image.shape.is_texture() || !it.access.samples())?;
        self.types_fit(image.is_storage || it.access != Access::Write)?;
        for &(role, id) in &it.operands {
            let Some(Shape { kind, width }) = self.shape_of(id)? else { return self.types_fit(false) };
            if self.module.bits(id).bits() != 32 {
                unsupported!("an image operand that is not 32 bits wide");
            }
            let is_float = it.access.samples() && role != Role::Offset;
            self.types_fit(role == Role::Value || kind == if is_float { Kind::Float } else { Kind::Int })?;
            self.types_fit(role != Role::Address || width >= image.shape.coordinates())?;
        }
        if let Some(offsets) = it.offsets {
            self.types_fit(types.size(self.type_of(offsets)?)?.scalars == 8)?;
        }
        if types.bits(self.instruction.ty).bits() != 32 {
            unsupported!("texels that are not 32 bits wide");
        }
        self.types_fit(it.access == Access::Write || types.shape(self.instruction.ty).is_some())
    }

    /// `OpSampledImage` and `OpImage`.
    pub(super) fn pairing(&self) -> Result {
        let (Instruction { op, ty, operands, .. }, types) = (self.instruction, &self.module.types);
        let first = self.type_of(operands[0])?;
        let (pair, part) = if op == Op::Image { (first, ty) } else { (ty, first) };
        let Type::SampledImage { image } = types.get(pair)? else { return self.types_fit(false) };
        // The two may differ in whether they hold depths.
        self.types_fit(
            matches!((types.get(image)?, types.get(part)?), (Type::Image(a), Type::Image(b)) if a == b),
        )?;
        self.types_fit(op == Op::Image || matches!(types.get(self.type_of(operands[1])?)?, Type::Sampler))
    }
}
