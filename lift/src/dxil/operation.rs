//! Sends each instruction to the code for its kind and width.

use hlslsmith_dxil::{Binary, Cast, Flags, Intrinsic, Operation, Predicate, Type, TypeId, ValueId};
use hlslsmith_ir::{Discard, Op, Stmt};
use smallvec::smallvec;

use super::Translator;
use super::integer::{BROKEN, ZERO};
use crate::Result;
use crate::builder::{Scalar, Scalars};

/// The arguments of an intrinsic, after its number.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) intrinsic: Intrinsic,
    pub(super) arguments: &'a [ValueId],
    pub(super) result: Option<TypeId>,
}

impl Call<'_> {
    pub(super) fn at(self, index: usize) -> Result<ValueId> {
        let Some(&argument) = self.arguments.get(index) else {
            invalid!("{} has too few arguments", self.intrinsic)
        };
        Ok(argument)
    }
}

impl Translator<'_> {
    /// Gives as many words as a value of the type `result` has.
    pub(super) fn operation(&mut self, operation: &Operation, result: Option<TypeId>) -> Result<Scalars> {
        let size = result.map_or(Ok(0), |ty| self.size(ty))? as usize;
        let words = match *operation {
            Operation::Binary(op, flags, operands) => self.binary(op, flags, operands)?,
            Operation::Compare(predicate, flags, operands) => {
                smallvec![self.compare(predicate, flags, operands)?]
            }
            Operation::Cast(cast, value) => {
                self.cast(cast, value, result.map_or(&Type::Void, |ty| &self.module[ty]))?
            }
            Operation::Select([condition, then, otherwise]) => {
                let (condition, then, otherwise) =
                    (self.word(condition)?, self.words(then)?, self.words(otherwise)?);
                let choose = |(&then, otherwise)| match (then, otherwise) {
                    // This keeps it known which object a pointer names.
                    (Scalar::Constant(_), _) if then == otherwise => then,
                    _ => self.builder.compute_scalar(Op::Select, [condition, then, otherwise]),
                };
                then.iter().zip(otherwise).map(choose).collect()
            }
            Operation::Extract { aggregate, index } => {
                let start = self.offset(self.module[aggregate].ty, index)? as usize;
                self.words(aggregate)?[start..start + size].into()
            }
            Operation::Address { inbounds, base, ref indices } => self.address(inbounds, base, indices)?,
            Operation::Load(pointer) => self.load(pointer, size)?,
            Operation::Store { pointer, value } => self.store(pointer, value)?,
            Operation::Change { change, pointer, value } => self.change(change, pointer, value)?,
            Operation::CompareExchange(operands) => self.compare_exchange(operands)?,
            Operation::Call { callee, ref arguments } => {
                let Some(intrinsic) = Intrinsic::called(self.module, callee, arguments) else {
                    return self.other_call(callee, size);
                };
                self.intrinsic(Call { intrinsic, arguments: &arguments[1..], result })?
            }
            Operation::Phi(_) | Operation::Alloca => unreachable!("these are declared beforehand"),
        };
        if words.len() != size {
            unsupported!("a result of this width");
        }
        Ok(words)
    }

    fn binary(&mut self, op: Binary, flags: Flags, [a, b]: [ValueId; 2]) -> Result<Scalars> {
        Ok(match *self.module.type_of(a) {
            Type::Int(64) => {
                let (a, b) = (self.exactly(a)?, self.exactly(b)?);
                self.builder.wide(op, flags, a, b).into_iter().collect()
            }
            Type::Int(bits) => {
                let operands = [self.word(a)?, self.word(b)?];
                smallvec![self.builder.integer(op, flags, bits, operands)]
            }
            _ => {
                let ((a, width), (b, _)) = (self.whole(a)?, self.whole(b)?);
                let result = self.builder.float(op, flags, width, [a, b]);
                self.builder.words_of(result, width)
            }
        })
    }

    fn compare(&mut self, predicate: Predicate, flags: Flags, [a, b]: [ValueId; 2]) -> Result<Scalar> {
        Ok(match *self.module.type_of(a) {
            Type::Int(64) => {
                let (a, b) = (self.exactly(a)?, self.exactly(b)?);
                self.builder.compare_wide(predicate, a, b)
            }
            Type::Int(_) => {
                let operands = [self.word(a)?, self.word(b)?];
                self.builder.compare_integers(predicate, operands)
            }
            _ => {
                let ((a, width), (b, _)) = (self.whole(a)?, self.whole(b)?);
                self.builder.compare_floats(predicate, flags, width, [a, b])
            }
        })
    }

    /// `ty` is that of the result.
    fn cast(&mut self, cast: Cast, value: ValueId, ty: &Type) -> Result<Scalars> {
        let is_sized =
            [ty, self.module.type_of(value)].into_iter().any(|ty| matches!(ty, Type::Float(16 | 64)));
        if is_sized && cast != Cast::Bits {
            return self.sized_cast(cast, value, ty);
        }
        let to = ty.bits().unwrap_or_default();
        let (words, from) = (self.words(value)?, self.module.type_of(value).bits().unwrap_or_default());
        let builder = &mut self.builder;
        let word = match (cast, &words[..], to) {
            (Cast::Bits, &[a], 16) => {
                let bits = builder.zero_extended(a, 16);
                builder.of_short(bits, ty)
            }
            (Cast::Bits | Cast::Space, ..) => return Ok(words),
            (Cast::Trunc, &[low, ..], _) => builder.truncated(low, to),
            (Cast::ZExt, &[a], 64) => return Ok(smallvec![builder.zero_extended(a, from), ZERO]),
            (Cast::ZExt, &[a], _) => builder.zero_extended(a, from),
            (Cast::SExt, &[a], 64) => return Ok(smallvec![a, builder.with(Op::SShr, a, 31)]),
            (Cast::SExt, &[a], _) => a,
            (Cast::SToF, &[a], 32) => builder.compute_scalar(Op::SToF, [a]),
            (Cast::UToF, &[a], 32) => {
                let unsigned = builder.zero_extended(a, from);
                builder.compute_scalar(Op::UToF, [unsigned])
            }
            (Cast::SToF | Cast::UToF, &[low, high], 32) => {
                builder.wide_to_float([low, high], cast == Cast::SToF)
            }
            (Cast::FToS | Cast::FToU, &[a], 64) => return Ok(builder.float_to_wide(a).into_iter().collect()),
            (Cast::FToS | Cast::FToU, &[a], _) => {
                let whole = builder.edged(if cast == Cast::FToS { Op::FToS } else { Op::FToU }, BROKEN, [a]);
                builder.truncated(whole, to)
            }
            _ => unsupported!("this `{cast}`"),
        };
        Ok(smallvec![word])
    }

    fn other_call(&mut self, callee: ValueId, size: usize) -> Result<Scalars> {
        let name = &self.module[callee].name;
        if size > 0 || !name.starts_with("llvm.lifetime.") {
            unsupported!("a call of `{name}`");
        }
        Ok(Scalars::new())
    }

    fn intrinsic(&mut self, call: Call) -> Result<Scalars> {
        if call.intrinsic == Intrinsic::Discard {
            let condition = self.word(call.at(0)?)?;
            let discard = vec![Stmt::Discard(Discard::Demote)];
            self.builder.push(Stmt::branch(self.builder.operand(condition), discard, Vec::new()));
            return Ok(Scalars::new());
        }
        if let Some(words) = self.varying(call)? {
            return Ok(words);
        }
        if let Some(words) = self.use_resource(call)? {
            return Ok(words);
        }
        if let Some(words) = self.teamwork(call)? {
            return Ok(words);
        }
        if let Some(words) = self.packing(call)? {
            return Ok(words);
        }
        let Some(words) = self.sized_formula(call)? else { unsupported!("the operation {}", call.intrinsic) };
        Ok(words)
    }

    /// The operations that take words apart, put them together, or carry from one to the next.
    fn packing(&mut self, call: Call) -> Result<Option<Scalars>> {
        if !matches!(call.intrinsic, Intrinsic::Pack4x8 | Intrinsic::Unpack4x8 | Intrinsic::UAddc) {
            return Ok(None);
        }
        let (operands, builder) = (self.all_words(call.arguments)?, &mut self.builder);
        Ok(Some(match (call.intrinsic, &operands[..]) {
            (Intrinsic::UAddc, &[a, b]) => {
                let sum = builder.compute_scalar(Op::Add, [a, b]);
                smallvec![sum, builder.compute_scalar(Op::ULt, [sum, a])]
            }
            (Intrinsic::Unpack4x8, &[Scalar::Constant(mode @ 0..=1), packed]) => {
                builder.unpack_bytes(packed, mode == 1)
            }
            (Intrinsic::Pack4x8, &[Scalar::Constant(mode @ 0..=2), x, y, z, w]) => smallvec![match mode {
                0 => builder.pack_bytes(&[x, y, z, w]),
                1 => builder.pack_clamped(&[x, y, z, w], 0),
                _ => builder.pack_clamped(&[x, y, z, w], -128),
            }],
            _ => invalid!("{} has the wrong arguments", call.intrinsic),
        }))
    }

    /// An argument that DXIL wants constant.
    pub(super) fn literal(&self, call: Call, index: usize) -> Result<u32> {
        let Some(bits) = self.module.bits(call.at(index)?) else {
            invalid!("an argument of {} is not constant", call.intrinsic)
        };
        Ok(bits as u32)
    }
}
