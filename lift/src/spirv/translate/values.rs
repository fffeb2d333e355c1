//! Constants and composites: the instructions that only make values out of values.

use hlslsmith_ir as ir;
use rspirv::spirv::Op;
use smallvec::{SmallVec, smallvec};

use super::Translator;
use crate::builder::{Builder, Scalar, Scalars};
use crate::spirv::Result;
use crate::spirv::binary::{Id, Instruction};
use crate::spirv::matrices::MatrixOp;

impl<'a> Translator<'a> {
    pub(super) fn computation(&mut self, instruction: Instruction<'a>) -> Result<Scalars> {
        let Instruction { op, ty, operands, .. } = instruction;
        let index = match op {
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => self.index(operands[operands.len() - 1])?,
            _ => Scalar::Unset,
        };
        let (types, values, builder) = (&self.module.types, &self.values, &mut self.builder);
        let count = types.size(ty)?.scalars;
        let all_data =
            |ids: &[Id]| ids.iter().map(|&id| values.data(id)).collect::<Result<SmallVec<[_; 4]>>>();
        if let Some((op, operands)) = MatrixOp::decode(self.module, instruction)? {
            let given =
                operands.iter().map(|&id| Ok(self.module.definition(id)?.ty)).collect::<Result<Vec<_>>>()?;
            let first = op.fit(types, &given, ty).expect("it has been validated");
            return Ok(op.apply(builder, first, types.bits(ty), &all_data(operands)?));
        }
        Ok(match op {
            Op::Undef => smallvec![Scalar::Unset; count],
            Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse => {
                smallvec![Scalar::Constant(0); count]
            }
            Op::ConstantTrue | Op::SpecConstantTrue => smallvec![Scalar::Constant(u32::MAX)],
            Op::Constant | Op::SpecConstant => {
                let bits = operands.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low));
                smallvec![builder.number(bits & types.bits(ty).ones())]
            }
            Op::Bitcast => {
                builder.regroup(self.module.bits(operands[0]), types.bits(ty), values.data(operands[0])?)
            }
            Op::CopyLogical
            | Op::SampledImage
            | Op::CompositeConstruct
            | Op::ConstantComposite
            | Op::SpecConstantComposite => all_data(operands)?.into_iter().flatten().copied().collect(),
            Op::Image => smallvec![values.scalar(operands[0])?],
            Op::CompositeExtract => {
                let (_, first) = types.descend(self.module.definition(operands[0])?.ty, &operands[1..])?;
                values.data(operands[0])?[first..][..count].into()
            }
            Op::CompositeInsert => {
                let (_, first) = types.descend(ty, &operands[2..])?;
                let (part, mut whole) = (values.data(operands[0])?, Scalars::from(values.data(operands[1])?));
                whole[first..][..part.len()].copy_from_slice(part);
                whole
            }
            Op::VectorShuffle => {
                let both = all_data(&operands[..2])?.concat();
                operands[2..]
                    .iter()
                    .map(|&pick| both.get(pick as usize).copied().unwrap_or(Scalar::Unset))
                    .collect()
            }
            Op::VectorExtractDynamic => {
                smallvec![builder.pick(values.data(operands[0])?, index)]
            }
            Op::VectorInsertDynamic => {
                insert_dynamic(builder, values.data(operands[0])?, values.data(operands[1])?, &[index])
            }
            Op::Select if count == 0 => Scalars::new(),
            Op::Select => builder.compute(ir::Op::Select, &all_data(operands)?),
            _ => self.arithmetic(instruction)?,
        })
    }
}

fn insert_dynamic(
    builder: &mut Builder,
    vector: &[Scalar],
    component: &[Scalar],
    index: &[Scalar],
) -> Scalars {
    let width = vector.len() as u32;
    let numbers: Scalars = (0..width).map(Scalar::Constant).collect();
    let is_picked = builder.compute(ir::Op::Eq, &[index, &numbers]);
    builder.bound(index[0], width);
    builder.compute(ir::Op::Select, &[&is_picked, component, vector])
}
