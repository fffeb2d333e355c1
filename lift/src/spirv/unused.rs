//! Drops numbers of 8 and 16 bits from a module that only declares them. clang leaves each resource's name in an
//! array of bytes that nothing reads.

use rspirv::spirv::{Op, StorageClass};
use rustc_hash::FxHashSet;

use super::binary::{Binary, Id, Instruction};

pub(super) fn drop_short_numbers(binary: &mut Binary) {
    for bits in [8, 16] {
        drop_width(binary, bits);
    }
}

fn drop_width(binary: &mut Binary, bits: u32) {
    let mut dropped = FxHashSet::<Id>::default();
    for instruction in &binary.code {
        let is_dropped = |id: &Id| dropped.contains(id);
        let Instruction { op, ty, result, operands, .. } = *instruction;
        let depends = match (op, operands) {
            (Op::TypeInt | Op::TypeFloat, [width, ..]) => *width == bits,
            (Op::TypeVector | Op::TypeArray, [part, ..]) | (Op::TypePointer, [_, part]) => is_dropped(part),
            (Op::Variable, [class, ..]) => *class == StorageClass::Function as u32 && is_dropped(&ty),
            (Op::Bitcast | Op::UConvert | Op::SConvert, _) => is_dropped(&ty),
            _ => op.is_constant() && is_dropped(&ty),
        };
        dropped.extend(depends.then_some(result));
    }
    if dropped.is_empty() {
        return;
    }
    // A literal may be taken for an id here, which only leaves the module unsupported.
    let mentions = |instruction: &Instruction| {
        let ids = match (instruction.op, instruction.operands) {
            (Op::Capability | Op::MemoryModel | Op::ExecutionMode | Op::Decorate | Op::MemberDecorate, _) => {
                &[]
            }
            (Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::Constant, _) => &[],
            (Op::TypePointer | Op::Variable, [_, ids @ ..]) | (Op::ExtInst, [_, _, ids @ ..]) | (_, ids) => {
                ids
            }
        };
        ids.iter().chain([&instruction.ty]).any(|id| dropped.contains(id))
    };
    let is_kept = |instruction: &Instruction| !dropped.contains(&instruction.result);
    if !binary.code.iter().any(|instruction| is_kept(instruction) && mentions(instruction)) {
        binary.code.retain(is_kept);
    }
}
