//! Which operands an operation takes and what type it gives, for instructions and constants alike.

use super::Reader;
use crate::{Binary, Cast, Flags, Predicate, Result, Type, TypeId, ValueId};

impl Reader {
    pub(super) fn binary(&self, ty: TypeId, number: u64, bits: u64) -> Result<(Binary, Flags)> {
        let is_float = self.is_float(ty)?;
        let op = (number < 16).then(|| Binary::from_number(number + if is_float { 16 } else { 0 })).flatten();
        let Some(op) = op else { malformed!("there is no binary operation {number} for this type") };
        let (mut flags, first, second) = (Flags::default(), bits & 1 != 0, bits & 2 != 0);
        match op {
            Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl => {
                (flags.no_unsigned_wrap, flags.no_signed_wrap) = (first, second);
            }
            Binary::UDiv | Binary::SDiv | Binary::LShr | Binary::AShr => flags.exact = first,
            _ => flags.fast = is_float && bits != 0,
        }
        Ok((op, flags))
    }

    pub(super) fn predicate(&self, ty: TypeId, number: u64) -> Result<Predicate> {
        let fits = self.is_float(ty)? == (number < 16);
        let Some(predicate) = Predicate::from_number(number).filter(|_| fits) else {
            malformed!("there is no comparison {number} for this type")
        };
        Ok(predicate)
    }

    fn is_float(&self, ty: TypeId) -> Result<bool> {
        match self.module[ty] {
            Type::Float(_) => Ok(true),
            Type::Int(_) => Ok(false),
            Type::Vector { .. } => unsupported!("operations on vectors"),
            _ => malformed!("an operand is not a number"),
        }
    }

    pub(super) fn cast(&self, number: u64, from: TypeId, to: TypeId) -> Result<Cast> {
        use Type::{Float, Int, Pointer, Vector};
        let Some(cast) = Cast::from_number(number) else { malformed!("cast {number} is not one of DXIL") };
        let fits = match (cast, &self.module[from], &self.module[to]) {
            (_, Vector { .. }, _) | (_, _, Vector { .. }) => unsupported!("operations on vectors"),
            (Cast::Trunc, Int(from), Int(to)) | (Cast::FTrunc, Float(from), Float(to)) => from > to,
            (Cast::ZExt | Cast::SExt, Int(from), Int(to)) | (Cast::FExt, Float(from), Float(to)) => from < to,
            (Cast::Bits, Int(from) | Float(from), Int(to) | Float(to)) => from == to,
            (Cast::FToU | Cast::FToS, Float(_), Int(_))
            | (Cast::UToF | Cast::SToF, Int(_), Float(_))
            | (Cast::Bits | Cast::Space, Pointer { .. }, Pointer { .. }) => true,
            _ => false,
        };
        require!(fits, "`{cast}` does not fit its types");
        Ok(cast)
    }

    /// The type of a `getelementptr`.
    pub(super) fn address(&mut self, base: TypeId, indices: &[(ValueId, TypeId)]) -> Result<TypeId> {
        let Type::Pointer { mut to, space } = self.module[base] else { malformed!("data is indexed") };
        let are_integers = indices.iter().all(|&(_, ty)| matches!(self.module[ty], Type::Int(_)));
        require!(are_integers, "an index is not an integer");
        for &(index, _) in indices.iter().skip(1) {
            let part = match &self.module[to] {
                Type::Array { element, .. } | Type::Vector { element, .. } => Some(*element),
                other => self.defined_bits(index).and_then(|field| other.part(field)),
            };
            let Some(part) = part else { malformed!("an index names no part of its type") };
            to = part;
        }
        self.intern(Type::Pointer { to, space })
    }

    pub(super) fn defined_bits(&self, id: ValueId) -> Option<u64> {
        self.module.values.get(id.0 as usize).and_then(|_| self.module.bits(id))
    }
}
