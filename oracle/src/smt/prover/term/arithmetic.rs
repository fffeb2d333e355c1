//! Builds operations in normal form.
//!
//! Whatever is linear becomes one sum, so regrouping, constant folding and shifts for multiplications leave no
//! trace. The other operations get a fixed operand order and lose their identities.

use std::array::from_fn;

use hlslsmith_reference::ops::{Binary, Unary};

use super::{Mask, Node, Term, Terms};

/// A longer sum is used whole, which keeps accumulators from taking quadratic space.
const LONGEST_MERGED_SUM: usize = 12;

impl Terms {
    pub(crate) fn unary(&mut self, op: Unary, a: Term) -> Term {
        if let Some(folded) = self.fold(a, a, |a, _| op.apply(a)) {
            return folded;
        }
        match op {
            Unary::Neg => self.sum(&[(a, u32::MAX)]),
            Unary::Not => self.with_constant(Binary::Xor, a, u32::MAX),
            _ => self.intern(Node::Unary(op, a)),
        }
    }

    pub(crate) fn binary(&mut self, op: Binary, a: Term, b: Term) -> Term {
        if let Some(folded) = self.fold(a, b, |a, b| op.apply(a, b)) {
            return folded;
        }
        let rank = |term| (self.as_constant(term).is_some(), term);
        let (a, b) = if commutes(op) && rank(a) > rank(b) { (b, a) } else { (a, b) };
        if let Some(constant) = self.as_constant(b) {
            return self.with_constant(op, a, constant);
        }
        if let Some(gated) = self.gate(op, a, b).or_else(|| self.gate(op, b, a)) {
            return gated;
        }
        match op {
            Binary::Add => self.sum(&[(a, 1), (b, 1)]),
            Binary::Sub => self.sum(&[(a, 1), (b, u32::MAX)]),
            Binary::And | Binary::Or if a == b => a,
            Binary::Xor if a == b => self.constant(0),
            Binary::Shl | Binary::UShr | Binary::SShr => self.shift(op, a, b),
            _ => self.intern(Node::Binary(op, a, b)),
        }
    }

    /// Applies an operation to operands that are known on every path.
    fn fold(&mut self, a: Term, b: Term, apply: impl Fn(u32, u32) -> u32) -> Option<Term> {
        if let (Some(a), Some(b)) = (self.as_constant(a), self.as_constant(b)) {
            return Some(self.constant(apply(a, b)));
        }
        let cases = self.known_pairs(a, b)?.into_iter().map(|(mask, a, b)| {
            (mask, self.table(from_fn(|lane| apply(self.known(a, lane), self.known(b, lane)))))
        });
        let cases = cases.collect();
        Some(self.choice(cases, Mask::ALL))
    }

    /// A Boolean that is multiplied or combined bit by bit with `value` selects it or a constant.
    fn gate(&mut self, op: Binary, boolean: Term, value: Term) -> Option<Term> {
        let truth = match op {
            Binary::And | Binary::Or => u32::MAX,
            Binary::Mul => 1,
            _ => return None,
        };
        let cases = self.cases(boolean);
        let cases = cases.iter().map(|&(mask, term)| {
            self.as_constant(term).filter(|&bits| bits == 0 || bits == truth).map(|bits| (mask, bits))
        });
        let cases: Vec<_> = cases.collect::<Option<_>>()?;
        let cases =
            cases.into_iter().map(|(mask, bits)| (mask, self.with_constant(op, value, bits))).collect();
        Some(self.choice(cases, Mask::ALL))
    }

    fn with_constant(&mut self, op: Binary, a: Term, constant: u32) -> Term {
        let is_shift = matches!(op, Binary::Shl | Binary::UShr | Binary::SShr);
        let constant = if is_shift { constant & 31 } else { constant };
        let (b, range) = (self.constant(constant), self.range(a));
        if let (Binary::And | Binary::Or | Binary::Xor, Some((inner, first))) =
            (op, self.constant_operand(op, a))
        {
            return self.with_constant(op, inner, op.apply(first, constant));
        }
        match op {
            Binary::Add => self.sum(&[(a, 1), (b, 1)]),
            Binary::Sub => self.sum(&[(a, 1), (b, u32::MAX)]),
            Binary::Mul => self.sum(&[(a, constant)]),
            Binary::Shl => self.sum(&[(a, 1 << constant)]),
            Binary::UDiv if constant.is_power_of_two() => {
                self.with_constant(Binary::UShr, a, constant.ilog2())
            }
            Binary::URem if constant.is_power_of_two() => self.with_constant(Binary::And, a, constant - 1),
            Binary::URem if range.most < constant => a,
            Binary::And if range.bits() & !constant == 0 => a,
            Binary::And if range.bits() & constant == 0 => self.constant(0),
            Binary::Or | Binary::Xor | Binary::UShr | Binary::SShr if constant == 0 => a,
            Binary::UShr | Binary::SShr => self.shift(op, a, b),
            _ => self.intern(Node::Binary(op, a, b)),
        }
    }

    fn shift(&mut self, op: Binary, a: Term, count: Term) -> Term {
        let op = if op == Binary::SShr && self.range(a).is_non_negative() { Binary::UShr } else { op };
        let count = match self.constant_operand(Binary::And, count) {
            Some((unmasked, bits)) if bits & 31 == 31 => unmasked,
            _ => count,
        };
        self.intern(Node::Binary(op, a, count))
    }

    /// The operands of `term`, if it is `op` with a constant.
    fn constant_operand(&self, op: Binary, term: Term) -> Option<(Term, u32)> {
        match *self.node(term) {
            Node::Binary(found, a, b) if found == op => Some((a, self.as_constant(b)?)),
            _ => None,
        }
    }

    /// The sum of terms times their coefficients.
    pub(super) fn sum(&mut self, operands: &[(Term, u32)]) -> Term {
        let (mut parts, mut constant) = (Vec::new(), 0u32);
        for &(term, factor) in operands {
            let offset = match self.node(term) {
                Node::Constant(bits) => *bits,
                Node::Sum(inner, offset) if inner.len() <= LONGEST_MERGED_SUM => {
                    parts.extend(
                        inner.iter().map(|&(term, coefficient)| (term, coefficient.wrapping_mul(factor))),
                    );
                    *offset
                }
                _ => {
                    parts.push((term, factor));
                    0
                }
            };
            constant = constant.wrapping_add(offset.wrapping_mul(factor));
        }
        parts.sort_unstable();
        parts.dedup_by(|(term, coefficient), (kept, total)| {
            if term == kept {
                *total = total.wrapping_add(*coefficient);
            }
            term == kept
        });
        parts.retain(|&(_, coefficient)| coefficient != 0);
        self.sum_of_parts(&parts, constant)
    }

    pub(super) fn sum_of_parts(&mut self, parts: &[(Term, u32)], constant: u32) -> Term {
        match (parts, constant) {
            ([], _) => self.constant(constant),
            (&[(term, 1)], 0) => term,
            _ => self.intern(Node::Sum(parts.into(), constant)),
        }
    }
}

/// The two on floats commute but for which NaN they give, and that is not defined anyway.
fn commutes(op: Binary) -> bool {
    use Binary::{Add, And, FAdd, FMul, Mul, Or, SMulHigh, UMulHigh, Xor};
    matches!(op, Add | Mul | UMulHigh | SMulHigh | And | Or | Xor | FAdd | FMul)
}
