//! The types of the instructions that only make values out of values.

use rspirv::spirv::Op;

use super::instructions::Checker;
use crate::spirv::Result;
use crate::spirv::binary::{Id, Instruction};
use crate::spirv::matrices::MatrixOp;
use crate::spirv::operations::Form;
use crate::spirv::types::{Kind, Shape, Type};

impl Checker<'_> {
    pub(super) fn computation(&self) -> Result {
        let Instruction { op, ty, operands, .. } = self.instruction;
        let types = &self.module.types;
        if let Some((op, operands)) = MatrixOp::decode(self.module, self.instruction)? {
            let operands = operands.iter().map(|&id| self.type_of(id)).collect::<Result<Vec<_>>>()?;
            return self.types_fit(op.fit(types, &operands, ty).is_some());
        }
        match op {
            Op::Undef | Op::ConstantNull => types.get(ty).map(drop),
            Op::CopyObject => self.types_fit(self.type_of(operands[0])? == ty),
            Op::CopyLogical => self.types_fit(self.match_logically(self.type_of(operands[0])?, ty)?),
            Op::Bitcast => self.bitcast(),
            Op::Select => self.select(),
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => self.construct(),
            Op::CompositeExtract => {
                let (part, _) = types.descend(self.type_of(operands[0])?, &operands[1..])?;
                self.types_fit(part == ty)
            }
            Op::CompositeInsert => {
                let (part, _) = types.descend(ty, &operands[2..])?;
                self.types_fit(self.type_of(operands[0])? == part && self.type_of(operands[1])? == ty)
            }
            Op::VectorExtractDynamic => {
                self.scalar(operands[1], Kind::Int)?;
                self.types_fit(self.vector(self.type_of(operands[0])?)?.0 == ty)
            }
            Op::VectorInsertDynamic => {
                self.scalar(operands[2], Kind::Int)?;
                self.types_fit(
                    self.type_of(operands[0])? == ty && self.type_of(operands[1])? == self.vector(ty)?.0,
                )
            }
            Op::VectorShuffle => self.shuffle(),
            Op::ConvertFToU | Op::UDiv | Op::UMod => {
                self.arithmetic()?;
                let is_signed =
                    matches!(types.get(types.component(ty)?)?, Type::Scalar { is_signed: true, .. });
                require!(!is_signed, "{} needs an unsigned result", self.instruction);
                Ok(())
            }
            _ => self.arithmetic(),
        }
    }

    /// The component type and the width of a vector type.
    fn vector(&self, ty: Id) -> Result<(Id, usize)> {
        let Type::Vector { component, width } = self.module.types.get(ty)? else {
            invalid!("{} needs a vector", self.instruction)
        };
        Ok((component, width.into()))
    }

    fn match_logically(&self, a: Id, b: Id) -> Result<bool> {
        let types = &self.module.types;
        match (types.get(a)?, types.get(b)?) {
            _ if a == b => Ok(true),
            _ if types.count(a)? != types.count(b)? || types.matrix(a) != types.matrix(b) => Ok(false),
            (Type::Array { element: a, .. }, Type::Array { element: b, .. }) => self.match_logically(a, b),
            (Type::Struct { members: a }, Type::Struct { members: b }) => {
                a.iter().zip(b).try_fold(true, |all, (&a, &b)| Ok(all && self.match_logically(a, b)?))
            }
            _ => Ok(false),
        }
    }

    fn bitcast(&self) -> Result {
        let from = self.shape_of(self.instruction.operands[0])?;
        let Some((from, to)) = from.zip(self.module.types.shape(self.instruction.ty)) else {
            unsupported!("OpBitcast of what is not a scalar or a vector")
        };
        let total = |shape: Shape, bits: hlslsmith_machine::Width| u32::from(shape.width) * bits.bits();
        let (given, made) =
            (self.module.bits(self.instruction.operands[0]), self.module.types.bits(self.instruction.ty));
        self.types_fit(
            total(from, given) == total(to, made) && from.kind != Kind::Bool && to.kind != Kind::Bool,
        )
    }

    fn select(&self) -> Result {
        let Instruction { ty, operands, .. } = self.instruction;
        let width = self.module.types.shape(ty).map_or(1, |shape| shape.width);
        let is_condition = |shape: Shape| shape.kind == Kind::Bool && [1, width].contains(&shape.width);
        self.types_fit(self.shape_of(operands[0])?.is_some_and(is_condition))?;
        self.types_fit(self.type_of(operands[1])? == ty && self.type_of(operands[2])? == ty)
    }

    fn construct(&self) -> Result {
        let Instruction { ty, operands, .. } = self.instruction;
        let types = &self.module.types;
        let is_vector = matches!(types.get(ty)?, Type::Vector { .. });
        let mut filled = 0;
        for &operand in operands {
            // A vector may be made of shorter ones.
            let given = self.type_of(operand)?;
            let (part, count) = match types.get(given)? {
                Type::Vector { component, width } if is_vector => (component, width.into()),
                _ => (given, 1),
            };
            self.types_fit(types.count(ty)? > Some(filled) && types.part(ty, filled)?.0 == part)?;
            filled += count;
        }
        self.types_fit(types.count(ty)? == Some(filled))
    }

    fn shuffle(&self) -> Result {
        let Instruction { ty, operands, .. } = self.instruction;
        let (component, width) = self.vector(ty)?;
        let (first, second) =
            (self.vector(self.type_of(operands[0])?)?, self.vector(self.type_of(operands[1])?)?);
        let picks = &operands[2..];
        self.types_fit(first.0 == component && second.0 == component && picks.len() == width)?;
        let in_range = picks.iter().all(|&pick| pick == u32::MAX || (pick as usize) < first.1 + second.1);
        require!(in_range, "{} picks a component that is not there", self.instruction);
        Ok(())
    }

    fn arithmetic(&self) -> Result {
        let types = &self.module.types;
        let (operation, operands) = self.module.operation(self.instruction)?;
        self.types_fit(operands.len() == operation.operands.len())?;
        let (operands, pointer) = operation.split(operands);
        let mut common_width = None;
        let mut has_form = |ty: Id, form| match (types.shape(ty), form) {
            (Some(shape), Form::Each(kind)) => {
                shape == Shape { kind, width: *common_width.get_or_insert(shape.width) }
            }
            (Some(shape), Form::One(kind)) => shape == Shape { kind, width: 1 },
            (Some(shape), Form::Vector(kind, width)) => shape == Shape { kind, width },
            (None, _) | (_, Form::Out) => false,
        };
        let ty = self.instruction.ty;
        let (first, second) = match (operation.formulas.len(), pointer, types.get(ty)?) {
            (1, ..) => (ty, None),
            (_, Some(pointer), _) => (ty, Some(self.pointee(pointer)?)),
            (_, None, Type::Struct { members: &[first, second] }) => (first, Some(second)),
            _ => return self.types_fit(false),
        };
        self.types_fit(has_form(first, operation.result))?;
        self.types_fit(
            second.is_none_or(|ty| operation.second.map_or(ty == first, |form| has_form(ty, form))),
        )?;
        let mut pairs = operands.iter().zip(operation.operands);
        pairs.try_for_each(|(&operand, &form)| self.types_fit(has_form(self.type_of(operand)?, form)))
    }
}
