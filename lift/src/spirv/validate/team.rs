//! The types of the instructions on subgroups and quads, of atomics and of barriers.

use hlslsmith_machine::{Exchange, Width};
use rspirv::spirv::Op;

use super::instructions::Checker;
use crate::spirv::Result;
use crate::spirv::binary::Instruction;
use crate::spirv::team::{Among, atomic_operands};
use crate::spirv::types::{Kind, Shape, Type};

const TRUTH: Shape = Shape { kind: Kind::Bool, width: 1 };
const NUMBER: Shape = Shape { kind: Kind::Int, width: 1 };
const BALLOT: Shape = Shape { kind: Kind::Int, width: 4 };

impl Checker<'_> {
    pub(super) fn among_lanes(&self) -> Result {
        let (among, operands) = Among::new(self.module, self.instruction)?;
        let given = operands.iter().map(|&id| self.shape_of(id)).collect::<Result<Option<Vec<_>>>>()?;
        let (Some(given), Some(result)) = (given, self.module.types.shape(self.instruction.ty)) else {
            return self.types_fit(false);
        };
        let is_kept = || self.type_of(operands[0]).is_ok_and(|ty| ty == self.instruction.ty);
        self.types_fit(match (among, &given[..]) {
            (Among::Each(Exchange::IsFirst | Exchange::IsHelper, _), [])
            | (Among::Each(Exchange::AllEqual, _), [_]) => result == TRUTH,
            (Among::Each(Exchange::Ballot, _), [TRUTH]) | (Among::Each(Exchange::Match, _), [_]) => {
                result == BALLOT
            }
            (Among::Each(Exchange::Derivative { .. }, _) | Among::Width { .. }, [value]) => {
                value.kind == Kind::Float && is_kept()
            }
            (
                Among::Each(
                    Exchange::Reduce(_) | Exchange::Prefix(_) | Exchange::ReadFirst | Exchange::QuadSwap(_),
                    _,
                )
                | Among::Inclusive(..),
                [_],
            )
            | (Among::Each(Exchange::ReadAt | Exchange::QuadAt, _) | Among::Relative(_), [_, NUMBER])
            | (Among::Each(Exchange::MultiPrefix(_), _), [_, BALLOT]) => is_kept(),
            (Among::Bit, [BALLOT] | [BALLOT, NUMBER]) => result == TRUTH,
            (Among::Count(_) | Among::Find { .. }, [BALLOT]) => result == NUMBER,
            _ => false,
        })
    }

    pub(super) fn atomic(&self) -> Result {
        let Instruction { op, ty, operands, .. } = self.instruction;
        let (values, shape) = (atomic_operands(self.instruction), self.module.types.shape(ty));
        self.types_fit(self.pointee(operands[0])? == ty)?;
        if self.module.types.bits(ty) == Width::Bits16 {
            unsupported!("atomic operations on 16 bits");
        }
        let is_float = shape == Some(Shape { kind: Kind::Float, width: 1 });
        self.types_fit(shape == Some(NUMBER) || is_float && op == Op::AtomicExchange)?;
        self.integers(&operands[1..operands.len() - values.len()])?;
        values.iter().try_for_each(|&value| {
            self.types_fit(
                self.shape_of(value)? == shape && self.module.bits(value) == self.module.types.bits(ty),
            )
        })
    }

    pub(super) fn texel_pointer(&self) -> Result {
        let (types, operands) = (&self.module.types, self.instruction.operands);
        let (Type::Image(image), Type::Pointer { pointee, .. }) =
            (types.get(self.pointee(operands[0])?)?, types.get(self.instruction.ty)?)
        else {
            invalid!("{} needs an image", self.instruction)
        };
        let is_address = |it: Shape| it.kind == Kind::Int && it.width >= image.shape.coordinates();
        self.types_fit(self.shape_of(operands[1])?.is_some_and(is_address))?;
        self.types_fit(
            image.is_storage
                && types.shape(pointee).is_some_and(|it| it.width == 1)
                && types.bits(pointee) == Width::Bits32,
        )
    }

    /// Scopes and semantics.
    pub(super) fn integers(&self, operands: &[u32]) -> Result {
        operands.iter().try_for_each(|&operand| self.scalar(operand, Kind::Int))
    }
}
