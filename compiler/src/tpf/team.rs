//! Shared memory, barriers, atomics and derivatives. TPF has no waves.

use hlslsmith_ir::{self as ir, Dest, Mask, Module, Stmt, Use};
use hlslsmith_machine::{Access, Atomic, Barrier, Exchange, Role, Shape, Width};
use hlslsmith_tpf::{Components, File, Instruction, Opcode, Operand};

use super::operands::{swizzled, whole};
use super::select::Selector;
use super::within;
use crate::Error;

const MAX_SHARED_BYTES: u32 = 32_768;

pub(super) fn require_support(module: &Module) -> Result<(), Error> {
    let is_new = |stmt: &Stmt| match stmt {
        Stmt::Exchange { exchange: Exchange::Derivative { .. }, format, .. } => {
            format.width != Width::Bits32 || module.stage != hlslsmith_machine::Stage::Pixel
        }
        other => matches!(other, Stmt::Exchange { .. }),
    };
    let is_long = |stmt: &Stmt| matches!(stmt, Stmt::Access(it) if matches!(it.access, Access::Atomic(_)) && it.argument(Role::Value).is_some_and(|value| value.width > 1));
    match () {
        () if module.has(&is_new) => Err(Error::unsupported("operations on waves and quads")),
        () if module.has(&is_long) => Err(Error::unsupported("atomic operations on 64 bits")),
        () => Ok(()),
    }
}

/// Declares the shared memory that the code uses, and numbers its operands. Until then they name a resource of the module.
pub(super) fn declare_shared(module: &Module, code: &mut [Instruction]) -> Result<Vec<Instruction>, Error> {
    let mut used: Vec<u32> = Vec::new();
    for operand in code.iter_mut().flat_map(|it| &mut it.operands).filter(|it| it.file == File::GroupShared) {
        let resource = operand.indices[0].offset;
        operand.indices[0].offset = used.iter().position(|&own| own == resource).unwrap_or(used.len()) as u32;
        used.extend((!used.contains(&resource)).then_some(resource));
    }
    let sizes = used.iter().map(|&resource| module.resources[resource as usize].stride());
    within(sizes.clone().map(u64::from).sum(), MAX_SHARED_BYTES, "bytes of shared memory")?;
    let declare = |(bytes, number)| {
        Instruction::new(Opcode::DclTgsmRaw, [Operand::new(File::GroupShared, &[number], Components::None)])
            .with_words([bytes])
    };
    Ok(sizes.zip(0..).map(declare).collect())
}

impl Selector<'_> {
    pub(super) fn derivative(&mut self, exchange: Exchange, dest: Dest, value: ir::Operand) {
        use Opcode::*;
        let Exchange::Derivative { is_down, is_fine } = exchange else {
            unreachable!("all others have been refused")
        };
        let opcode = [[DerivRtxCoarse, DerivRtxFine], [DerivRtyCoarse, DerivRtyFine]][usize::from(is_down)]
            [usize::from(is_fine)];
        self.emit(opcode, [self.destination(dest), swizzled(self.source(value), [0; 4])]);
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) {
        let controls = (Instruction::SYNC_THREADS * u32::from(barrier.waits))
            | (Instruction::SYNC_SHARED * u32::from(barrier.orders_shared))
            | (Instruction::SYNC_ALL_UAVS * u32::from(barrier.orders_resources));
        self.push(Instruction::new(Opcode::Sync, []).with_controls(controls));
    }

    pub(super) fn atomic(&mut self, it: &Use, atomic: Atomic) {
        use Opcode::*;
        let (plain, giving) = match atomic {
            Atomic::Add => (Some(AtomicIAdd), ImmAtomicIAdd),
            Atomic::And => (Some(AtomicAnd), ImmAtomicAnd),
            Atomic::Or => (Some(AtomicOr), ImmAtomicOr),
            Atomic::Xor => (Some(AtomicXor), ImmAtomicXor),
            Atomic::SMin => (Some(AtomicIMin), ImmAtomicIMin),
            Atomic::SMax => (Some(AtomicIMax), ImmAtomicIMax),
            Atomic::UMin => (Some(AtomicUMin), ImmAtomicUMin),
            Atomic::UMax => (Some(AtomicUMax), ImmAtomicUMax),
            Atomic::Exchange => (None, ImmAtomicExch),
            Atomic::CompareExchange => (Some(AtomicCmpStore), ImmAtomicCmpExch),
        };
        let address = match self.module.resource(it.resource.resource).shape {
            // The index comes first.
            Shape::Structured => swizzled(self.vector(it, Role::Address), [1, 0, 1, 1]),
            Shape::Texels { .. } => self.vector(it, Role::Address),
            _ => self.word(it, Role::Address),
        };
        let mut operands = vec![self.named(it.resource, Components::None), address];
        operands.extend((atomic == Atomic::CompareExchange).then(|| self.word(it, Role::Reference)));
        operands.push(self.word(it, Role::Value));
        if let Some(opcode) = plain.filter(|_| it.dest.is_none()) {
            return self.emit(opcode, operands);
        }
        let old = self.fresh(Mask::X);
        operands.insert(0, old.clone());
        self.emit(giving, operands);
        if let Some(dest) = it.dest {
            self.emit(Mov, [self.destination(dest), swizzled(whole(&old), [0; 4])]);
        }
    }
}
