//! Integers of one word.
//!
//! One of fewer than 32 bits is kept sign-extended, so `i1` is the IR's truth value, and comparisons of either sign
//! need no change.

use hlslsmith_dxil::{Binary, Flags, Predicate};
use hlslsmith_ir::{Edges, Fallout, Op};

use crate::builder::{Builder, Scalar};

/// LLVM 3.7 turns `a && b` into `and`, whichever promise `b` would then break. So what comes of a broken promise cannot
/// be poison, which nothing stops.
pub(super) const BROKEN: Fallout = Fallout::Unset;

pub(super) const ZERO: Scalar = Scalar::Constant(0);

impl Builder {
    pub(crate) fn with(&mut self, op: Op, a: Scalar, constant: u32) -> Scalar {
        self.compute_scalar(op, [a, Scalar::Constant(constant)])
    }

    /// `op`, with this fallout at its edge.
    pub(super) fn edged<const N: usize>(
        &mut self,
        op: Op,
        fallout: Fallout,
        operands: [Scalar; N],
    ) -> Scalar {
        self.compute_with(op, Edges::at_operands(fallout), &operands.each_ref().map(std::slice::from_ref))[0]
    }

    pub(super) fn zero_extended(&mut self, a: Scalar, bits: u32) -> Scalar {
        if bits == 32 { a } else { self.with(Op::And, a, (1 << bits) - 1) }
    }

    /// The low `bits` of a word.
    pub(super) fn truncated(&mut self, a: Scalar, bits: u32) -> Scalar {
        if bits == 32 {
            return a;
        }
        let raised = self.with(Op::Shl, a, 32 - bits);
        self.with(Op::SShr, raised, 32 - bits)
    }

    pub(super) fn integer(&mut self, op: Binary, flags: Flags, bits: u32, [a, b]: [Scalar; 2]) -> Scalar {
        let (primitive, fallout) = match op {
            Binary::And => return self.compute_scalar(Op::And, [a, b]),
            Binary::Or => return self.compute_scalar(Op::Or, [a, b]),
            Binary::Xor => return self.compute_scalar(Op::Xor, [a, b]),
            Binary::Add => (Op::Add, Fallout::Defined),
            Binary::Sub => (Op::Sub, Fallout::Defined),
            Binary::Mul => (Op::Mul, Fallout::Defined),
            Binary::Shl => (Op::Shl, BROKEN),
            Binary::LShr => (Op::UShr, BROKEN),
            Binary::AShr => (Op::SShr, BROKEN),
            Binary::UDiv => (Op::UDiv, Fallout::Undefined),
            Binary::SDiv => (Op::SDiv, Fallout::Undefined),
            Binary::URem => (Op::URem, Fallout::Undefined),
            Binary::SRem => (Op::SRem, Fallout::Undefined),
            _ => unreachable!("`{op}` is for floats"),
        };
        let is_unsigned = matches!(primitive, Op::UShr | Op::UDiv | Op::URem);
        let [a, b] = if is_unsigned { [a, b].map(|word| self.zero_extended(word, bits)) } else { [a, b] };
        let promised = |flag: bool| if flag && bits == 32 { BROKEN } else { Fallout::Defined };
        let edges = Edges {
            operands: fallout,
            signed_wrap: promised(flags.no_signed_wrap),
            unsigned_wrap: promised(flags.no_unsigned_wrap),
        };
        let mut result = self.compute_with(primitive, edges, &[&[a], &[b]])[0];
        if flags.exact {
            let undo = if matches!(primitive, Op::UShr | Op::SShr) { Op::Shl } else { Op::Mul };
            let restored = self.compute_scalar(undo, [result, b]);
            result = self.unless(BROKEN, Op::Ne, [restored, a], result);
        }
        if bits == 32 { result } else { self.narrowed(primitive, flags, bits, [a, b], result) }
    }

    /// The result in at most 16 `bits`, from the `whole` one.
    fn narrowed(&mut self, op: Op, flags: Flags, bits: u32, operands: [Scalar; 2], whole: Scalar) -> Scalar {
        let mut result = self.truncated(whole, bits);
        if matches!(op, Op::Shl | Op::UShr | Op::SShr) {
            result = self.unless(BROKEN, Op::UGe, [operands[1], Scalar::Constant(bits)], result);
        }
        if flags.no_signed_wrap || op == Op::SDiv {
            let fallout = if op == Op::SDiv { Fallout::Undefined } else { BROKEN };
            result = self.unless(fallout, Op::Ne, [result, whole], result);
        }
        if flags.no_unsigned_wrap {
            let operands = operands.map(|word| self.zero_extended(word, bits));
            let whole = self.compute_scalar(op, operands);
            result = self.unless(BROKEN, Op::UGe, [whole, Scalar::Constant(1 << bits)], result);
        }
        result
    }

    /// `value`, with this fallout where the comparison holds.
    fn unless(&mut self, fallout: Fallout, comparison: Op, operands: [Scalar; 2], value: Scalar) -> Scalar {
        let holds = self.compute_scalar(comparison, operands);
        self.mark(fallout, &[holds], &[value])[0]
    }

    pub(super) fn compare_integers(&mut self, predicate: Predicate, [a, b]: [Scalar; 2]) -> Scalar {
        let (op, operands) = match predicate {
            Predicate::Eq => (Op::Eq, [a, b]),
            Predicate::Ne => (Op::Ne, [a, b]),
            Predicate::ULt => (Op::ULt, [a, b]),
            Predicate::UGt => (Op::ULt, [b, a]),
            Predicate::UGe => (Op::UGe, [a, b]),
            Predicate::ULe => (Op::UGe, [b, a]),
            Predicate::SLt => (Op::SLt, [a, b]),
            Predicate::SGt => (Op::SLt, [b, a]),
            Predicate::SGe => (Op::SGe, [a, b]),
            Predicate::SLe => (Op::SGe, [b, a]),
            _ => unreachable!("`{predicate}` is for floats"),
        };
        self.compute_scalar(op, operands)
    }

    /// The number of the highest set bit, counted from the top. All ones if there is none.
    pub(super) fn first_bit_from_top(&mut self, a: Scalar) -> Scalar {
        let from_bottom = self.compute_scalar(Op::HighestBit, [a]);
        let from_top = self.with(Op::Xor, from_bottom, 31);
        self.compute_scalar(Op::Select, [a, from_top, from_bottom])
    }
}
