//! Shared memory, barriers, atomics and derivatives.

use hlslsmith_ir::{Mask, Op, ResourceId, Stmt};
use hlslsmith_machine::{Atomic, Barrier, Exchange, Kind, Resource, Shape, Width};
use hlslsmith_tpf::{self as tpf, Data, File, Instruction, Opcode};
use smallvec::smallvec;

use super::operands::undeclared;
use super::{Reader, Result, invalid};
use crate::builder::{Scalar, Scalars};

/// Of all `g` registers together.
const MAX_SHARED_BYTES: u64 = 32_768;

impl Reader<'_> {
    pub(super) fn declare_shared(&mut self, declaration: &Instruction) -> Result {
        let (operand, words) = (&declaration.operands[0], &declaration.words);
        let (File::GroupShared, [number]) = (operand.file, &operand.indices[..]) else {
            return invalid("it declares another kind of register");
        };
        let stride = (declaration.opcode == Opcode::DclTgsmStructured).then_some(words[0]);
        let bytes = u64::from(words[0]) * stride.map_or(1, |_| u64::from(words[1]));
        let earlier =
            self.declared.shared.values().map(|&(id, _)| u64::from(self.code.module.resource(id).stride()));
        if bytes == 0 || !words[0].is_multiple_of(4) || bytes + earlier.sum::<u64>() > MAX_SHARED_BYTES {
            return invalid(format!(
                "shared memory comes in whole words, and in {MAX_SHARED_BYTES} bytes at most"
            ));
        }
        let memory = self
            .code
            .module
            .add_resource(Resource::shared(&format!("g{}", number.offset), bytes as usize / 4));
        match self.declared.shared.insert(number.offset, (memory, stride)) {
            Some(_) => invalid(format!("{operand} is declared twice")),
            None => Ok(()),
        }
    }

    /// With the bytes of a structure, if it is made of those.
    pub(super) fn shared(&self, operand: &tpf::Operand) -> Result<(ResourceId, Option<u32>)> {
        let found = operand.indices.first().and_then(|number| self.declared.shared.get(&number.offset));
        found.copied().ok_or_else(|| undeclared(operand))
    }

    /// The byte that the index of a structure and a byte of that come to. It is out of range if either is.
    pub(super) fn shared_address(
        &mut self,
        operand: &tpf::Operand,
        [index, byte]: [Scalar; 2],
    ) -> Result<Scalars> {
        let (_, Some(stride)) = self.shared(operand)? else { return Ok(smallvec![index]) };
        let (stride, code) = (Scalar::Constant(stride), &mut self.code);
        let index = code.compute_scalar(Op::UMin, [index, Scalar::Constant(MAX_SHARED_BYTES as u32)]);
        let start = code.compute_scalar(Op::Mul, [index, stride]);
        let (address, is_outside) =
            (code.compute_scalar(Op::Add, [start, byte]), code.compute_scalar(Op::UGe, [byte, stride]));
        Ok(smallvec![code.compute_scalar(Op::Or, [address, is_outside])])
    }

    pub(super) fn sync(&mut self, instruction: &Instruction) -> Result {
        let has = |flags| instruction.controls & flags != 0;
        self.code.push(Stmt::Barrier(Barrier {
            waits: has(Instruction::SYNC_THREADS),
            orders_shared: has(Instruction::SYNC_SHARED),
            orders_resources: has(Instruction::SYNC_GROUP_UAVS | Instruction::SYNC_ALL_UAVS),
        }));
        Ok(())
    }

    pub(super) fn atomic(&mut self, instruction: &Instruction) -> Result {
        use Opcode::*;
        let ([result @ .., resource], [address, reference @ .., value]) =
            (instruction.destinations(), instruction.sources())
        else {
            return invalid("it has too few operands");
        };
        let atomic = match instruction.opcode {
            AtomicAnd | ImmAtomicAnd => Atomic::And,
            AtomicOr | ImmAtomicOr => Atomic::Or,
            AtomicXor | ImmAtomicXor => Atomic::Xor,
            AtomicIAdd | ImmAtomicIAdd => Atomic::Add,
            AtomicIMax | ImmAtomicIMax => Atomic::SMax,
            AtomicIMin | ImmAtomicIMin => Atomic::SMin,
            AtomicUMax | ImmAtomicUMax => Atomic::UMax,
            AtomicUMin | ImmAtomicUMin => Atomic::UMin,
            ImmAtomicExch => Atomic::Exchange,
            _ => Atomic::CompareExchange,
        };
        let (handle, shape) = self.resource(instruction.opcode, resource)?;
        let is_structured =
            shape == Shape::Structured || shape == Shape::Shared && self.shared(resource)?.1.is_some();
        let mut address = self.source(
            address,
            Mask::first(if is_structured { 2 } else { shape.coordinates() }),
            Data::Integer,
        )?;
        match shape {
            Shape::Shared if is_structured => {
                address = self.shared_address(resource, [address[0], address[1]])?
            }
            Shape::Structured => address.reverse(),
            _ => {}
        }
        let reference = reference.iter().map(|it| self.scalar(it)).collect::<Result<Scalars>>()?;
        let (value, place) = (self.scalar(value)?, result.first().map(|it| self.place(it)).transpose()?);
        let old = self.code.atomic(atomic, handle, &address, [&[value], &reference])[0];
        let Some(place) = place else { return Ok(()) };
        let values = place.mask.components().map(|_| old).collect();
        self.write_words(place, values)
    }

    pub(super) fn derivative(&mut self, instruction: &Instruction) -> Result {
        use Opcode::*;
        let exchange = Exchange::Derivative {
            is_down: matches!(instruction.opcode, DerivRty | DerivRtyCoarse | DerivRtyFine),
            is_fine: matches!(instruction.opcode, DerivRtxFine | DerivRtyFine),
        };
        let place = self.place(&instruction.operands[0])?;
        let values = self.source(&instruction.operands[1], place.mask, Data::Float)?;
        let results = self.code.exchange_each(exchange, Width::Bits32.of(Kind::Float), &values, &[]);
        self.write(instruction, place, results)
    }
}
