//! Reads, writes and samples images.

use hlslsmith_ir::Handle;
use hlslsmith_machine::{Access, Role};
use rspirv::spirv::Op;
use smallvec::SmallVec;

use super::Translator;
use super::descriptors::Usage;
use crate::builder::{Scalar, Scalars};
use crate::spirv::Result;
use crate::spirv::binary::Instruction;
use crate::spirv::images::ImageUse;
use crate::spirv::types::Type;

impl Translator<'_> {
    pub(super) fn image_use(&mut self, instruction: Instruction) -> Result<Scalars> {
        let (types, it) = (&self.module.types, ImageUse::new(self.module, instruction)?);
        let handles = Scalars::from(self.values.data(it.image)?);
        let ty = self.module.definition(it.image)?.ty;
        let ty = if let Type::SampledImage { image } = types.get(ty)? { image } else { ty };
        let width = if it.access == Access::Write { 0 } else { types.size(instruction.ty)?.scalars };
        let compares = it.operands.iter().any(|operand| operand.0 == Role::Reference);
        self.with_resource((handles[0], ty), Usage::Plain, width, &mut |this, image| {
            if instruction.op == Op::ImageQueryLevels {
                let levels = this.builder.access(Access::Measure, image, None, &[], 4)[3];
                return Ok(Scalars::from_elem(levels, width));
            }
            let Some(&sampler) = handles.get(1) else { return this.image_access(&it, image, None, width) };
            let usage = if compares { Usage::Comparing } else { Usage::Plain };
            this.with_resource((sampler, this.module.types.sampler()), usage, width, &mut |this, sampler| {
                this.image_access(&it, image, Some(sampler), width)
            })
        })
    }

    fn image_access(
        &mut self,
        it: &ImageUse,
        image: Handle,
        sampler: Option<Handle>,
        width: usize,
    ) -> Result<Scalars> {
        let resource = self.builder.module.resource(image.resource);
        require!(resource.is_writable || !it.access.writes(), "a NonWritable buffer is stored to");
        let coordinates = resource.shape.coordinates().into();
        let mut arguments = SmallVec::<[(Role, &[Scalar]); 4]>::new();
        for &(role, id) in &it.operands {
            // A coordinate may be longer than its image needs.
            let scalars = self.values.data(id)?;
            arguments.push((role, if role == Role::Address { &scalars[..coordinates] } else { scalars }));
        }
        let Some(offsets) = it.offsets else {
            return Ok(self.builder.access(it.access, image, sampler, &arguments, width));
        };
        // Each offset gives the texel that a plain gather has last.
        let gather = |offset| {
            let mut arguments = arguments.clone();
            arguments.push((Role::Offset, offset));
            self.builder.access(it.access, image, sampler, &arguments, 4)[3]
        };
        Ok(self.values.data(offsets)?.chunks(2).take(width).map(gather).collect())
    }
}
