//! Vectors of four bytes, which DXC makes only on the way between one word and four.
//!
//! Each such pair of a conversion and a cast becomes one instruction, so that nothing else need know of 8-bit numbers.

use rspirv::spirv::Op;

use super::binary::{Binary, Id, Instruction};

/// The opcode of a fused pair. No module has one, since it is dropped in decoding.
const FUSED: Op = Op::Nop;

#[derive(Clone, Copy)]
pub(super) enum Repacking {
    Pack,
    UnpackUnsigned,
    UnpackSigned,
}

/// The first of each pair is left unused.
pub(super) fn fuse(binary: &mut Binary) {
    let Binary { code, definitions, repackings, .. } = binary;
    let holds_bytes = |ty: Id| match definitions.get(&ty) {
        Some(Instruction { op: Op::TypeVector, operands: [part, 4], .. }) => {
            matches!(definitions.get(part), Some(Instruction { op: Op::TypeInt, operands: [8, _], .. }))
        }
        _ => false,
    };
    let is_word = |ty: Id| {
        match definitions.get(&ty) {
            Some(Instruction { op: Op::TypeVector, operands: [part, _], .. }) => definitions.get(part),
            scalar => scalar,
        }
        .is_some_and(|scalar| matches!((scalar.op, scalar.operands), (Op::TypeInt, [16 | 32, _])))
    };
    for second in code.iter_mut().filter(|it| matches!(it.op, Op::Bitcast | Op::UConvert | Op::SConvert)) {
        let Some(first) = definitions.get(&second.operands[0]).filter(|first| holds_bytes(first.ty)) else {
            continue;
        };
        let repacking = match (first.op, second.op) {
            (Op::UConvert | Op::SConvert, Op::Bitcast) => Repacking::Pack,
            (Op::Bitcast, Op::UConvert) => Repacking::UnpackUnsigned,
            (Op::Bitcast, Op::SConvert) => Repacking::UnpackSigned,
            _ => continue,
        };
        if is_word(second.ty) && definitions.get(&first.operands[0]).is_some_and(|source| is_word(source.ty))
        {
            repackings.insert(second.result, repacking);
            *second = Instruction { op: FUSED, operands: first.operands, ..*second };
        }
    }
}
