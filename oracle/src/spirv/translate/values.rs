//! Constants, composites and arithmetic: the instructions that only make values out of values.

use hlslsmith_ir::{self as ir, Edges, Fallout};
use rspirv::spirv::{Decoration, Op};
use smallvec::{SmallVec, smallvec};

use super::Translator;
use super::builder::{Builder, Scalar, Scalars};
use crate::spirv::Result;
use crate::spirv::binary::{Id, Instruction};
use crate::spirv::operations::Formula;

impl<'a> Translator<'a> {
    pub(super) fn computation(&mut self, instruction: Instruction<'a>) -> Result<Scalars> {
        let Instruction { op, ty, result, operands, .. } = instruction;
        let (types, values, builder) = (&self.module.types, &self.values, &mut self.builder);
        let count = types.size(ty)?.scalars;
        let all_data =
            |ids: &[Id]| ids.iter().map(|&id| values.data(id)).collect::<Result<SmallVec<[_; 4]>>>();
        Ok(match op {
            Op::Undef => smallvec![Scalar::Unset; count],
            Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse => {
                smallvec![Scalar::Constant(0); count]
            }
            Op::ConstantTrue | Op::SpecConstantTrue => smallvec![Scalar::Constant(u32::MAX)],
            Op::Constant | Op::SpecConstant => smallvec![Scalar::Constant(operands[0])],
            Op::Bitcast
            | Op::CopyLogical
            | Op::CompositeConstruct
            | Op::ConstantComposite
            | Op::SpecConstantComposite => all_data(operands)?.into_iter().flatten().copied().collect(),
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
                smallvec![builder.pick(values.data(operands[0])?, values.scalar(operands[1])?)]
            }
            Op::VectorInsertDynamic => insert_dynamic(builder, &all_data(operands)?),
            Op::Select if count == 0 => Scalars::new(),
            Op::Select => builder.compute(ir::Op::Select, &all_data(operands)?),
            _ => {
                let (operation, operands) = self.module.operation(instruction)?;
                let (operands, pointer) = operation.split(operands);
                let wrap = |promise| match self.module.decoration(result, None, promise) {
                    Some(_) => Fallout::Undefined,
                    None => Fallout::Defined,
                };
                let (signed_wrap, unsigned_wrap) =
                    (wrap(Decoration::NoSignedWrap), wrap(Decoration::NoUnsignedWrap));
                let edges = Edges { signed_wrap, unsigned_wrap, ..Edges::TOTAL };
                let formulas = operation.formulas.iter();
                let mut results: Scalars = {
                    let operands = all_data(operands)?;
                    formulas.flat_map(|formula| evaluate(builder, formula, &operands, edges)).collect()
                };
                if let Some(pointer) = pointer {
                    self.store_through(pointer, &results[count..])?;
                    results.truncate(count);
                }
                results
            }
        })
    }
}

/// Takes the vector, the component and the index.
fn insert_dynamic(builder: &mut Builder, operands: &[&[Scalar]]) -> Scalars {
    let (vector, component, index) = (operands[0], operands[1], operands[2]);
    let width = vector.len() as u32;
    let numbers: Scalars = (0..width).map(Scalar::Constant).collect();
    let is_picked = builder.compute(ir::Op::Eq, &[index, &numbers]);
    builder.bound(index[0], width);
    builder.compute(ir::Op::Select, &[&is_picked, component, vector])
}

/// `edges` holds the instruction's promises not to wrap.
fn evaluate(builder: &mut Builder, formula: &Formula, operands: &[&[Scalar]], edges: Edges) -> Scalars {
    match *formula {
        Formula::Operand(index) => operands[index].into(),
        Formula::Word(word) => smallvec![Scalar::Constant(word)],
        Formula::Where(fallout, condition, value) => {
            let [condition, value] =
                [condition, value].map(|inner| evaluate(builder, inner, operands, edges));
            builder.mark(fallout, &condition, &value)
        }
        Formula::Apply(op, fallout, formulas) => {
            let values: SmallVec<[_; 3]> =
                formulas.iter().map(|inner| evaluate(builder, inner, operands, edges)).collect();
            let edges = Edges { operands: fallout, ..edges };
            builder.compute_with(
                op,
                edges,
                &values.iter().map(Scalars::as_slice).collect::<SmallVec<[_; 3]>>(),
            )
        }
        Formula::Rotate(vector) => {
            let mut components = evaluate(builder, vector, operands, edges);
            components.rotate_left(1);
            components
        }
        Formula::Fold(op, vector) => {
            let components = evaluate(builder, vector, operands, edges).into_iter();
            components.reduce(|a, b| builder.compute_scalar(op, [a, b])).into_iter().collect()
        }
    }
}
