//! Builds operations in normal form.
//!
//! The linear ones become sums. The others get a fixed operand order and lose their identities.

use hlslsmith_machine::ops::{Binary, Compare, SIGN, Unary};
use hlslsmith_machine::{Operation, Width};

use super::{Mask, Node, Term, Terms, Word};

impl Terms {
    pub(crate) fn unary(&mut self, op: Unary, a: Term) -> Term {
        if let Some(folded) = self.fold(a, a, |a, _| op.apply(a)) {
            return folded;
        }
        match op {
            Unary::Neg => self.sum(&[(a, u32::MAX)]),
            Unary::Not => self.with_constant(Binary::Xor, a, u32::MAX),
            _ => self.plain(Operation::Unary(op, Width::Bits32), a, Node::Unary(op, a)),
        }
    }

    pub(crate) fn binary(&mut self, op: Binary, a: Term, b: Term) -> Term {
        if let Some(folded) = self.fold(a, b, |a, b| op.apply(a, b)) {
            return folded;
        }
        let rank = |term| (self.as_constant(term).is_some(), term);
        let (a, b) = if commutes(op) && rank(a) > rank(b) { (b, a) } else { (a, b) };
        // LLVM turns a sum with no carries into this.
        if op == Binary::Or && (self.is_above(a, b) || self.is_above(b, a)) {
            return self.sum(&[(a, 1), (b, 1)]);
        }
        if let Some(constant) = self.as_constant(b) {
            return self.with_constant(op, a, constant);
        }
        if let Some(gated) = self.gate(op, a, b).or_else(|| self.gate(op, b, a)) {
            return gated;
        }
        match op {
            Binary::Add => self.sum(&[(a, 1), (b, 1)]),
            Binary::Sub => self.sum(&[(a, 1), (b, u32::MAX)]),
            Binary::Mul => self.product(a, b),
            Binary::And | Binary::Or if a == b => a,
            Binary::Xor if a == b => self.constant(0),
            Binary::And | Binary::Or | Binary::Xor => self.bitwise(op, a, b),
            Binary::Shl | Binary::UShr | Binary::SShr => self.shift(op, a, b),
            _ => self.plain(Operation::Binary(op, Width::Bits32), a, Node::Binary(op, a, b)),
        }
    }

    /// A term that equals `term` within `care`, rebuilt without the choices that `care` settles.
    pub(crate) fn narrow(&mut self, term: Term, care: Mask, depth: u32) -> Term {
        let Some(depth) = depth.checked_sub(1) else { return term };
        match self.node(term).clone() {
            Node::Choice(_) => self.read(Word::Term(term), care),
            Node::Unary(op, a) => {
                let a = self.narrow(a, care, depth);
                self.unary(op, a)
            }
            Node::Binary(op, a, b) => {
                let narrowed = [a, b].map(|operand| self.narrow(operand, care, depth));
                if narrowed == [a, b] { term } else { self.binary(op, narrowed[0], narrowed[1]) }
            }
            Node::Apply(function, arguments) => {
                let narrowed: Vec<_> = arguments.iter().map(|&it| self.narrow(it, care, depth)).collect();
                self.apply(function, &narrowed)
            }
            Node::Sum(parts, constant) => {
                let mut narrowed: Vec<_> =
                    parts.iter().map(|&(it, factor)| (self.narrow(it, care, depth), factor)).collect();
                if narrowed[..] == parts[..] {
                    return term;
                }
                narrowed.push((self.constant(constant), 1));
                self.sum(&narrowed)
            }
            Node::Half { operation, operands, is_high } => {
                let [a, b] = operands.map(|halves| halves.map(|half| self.narrow(half, care, depth)));
                if [a, b] == *operands { term } else { self.operate(operation, a, b)[usize::from(is_high)] }
            }
            Node::Constant(_) | Node::Table(_) | Node::Unknown(_) | Node::Atom(..) | Node::Carry(..) => term,
        }
    }

    /// Applies an operation to operands that are known on every path.
    pub(super) fn fold(&mut self, a: Term, b: Term, apply: impl Fn(u32, u32) -> u32) -> Option<Term> {
        if let (Some(a), Some(b)) = (self.as_constant(a), self.as_constant(b)) {
            return Some(self.constant(apply(a, b)));
        }
        let cases = self.known_pairs(a, b)?.into_iter().map(|(mask, a, b)| {
            (mask, self.table(|terms, lane| apply(terms.known(a, lane), terms.known(b, lane))))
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

    pub(super) fn with_constant(&mut self, op: Binary, a: Term, constant: u32) -> Term {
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
            Binary::And if range.bits() & constant == 0 || self.is_above(a, b) => self.constant(0),
            Binary::And if constant == SIGN => {
                let zero = self.constant(0);
                let negative = self.compare(Compare::SLt, a, zero);
                self.select(negative, b, zero, Mask::ALL)
            }
            // Compilers compute fields and short numbers at any width that holds them.
            Binary::And if constant >= 0xff && constant.wrapping_add(1).is_power_of_two() => {
                let plainer = self.modulo(a, constant);
                match self.node(plainer) {
                    Node::Sum(..) if self.range(plainer).most > constant => {
                        self.intern(Node::Binary(op, plainer, b))
                    }
                    Node::Sum(..) => plainer,
                    _ if plainer == a => self.intern(Node::Binary(op, a, b)),
                    _ => self.binary(op, plainer, b),
                }
            }
            Binary::Or | Binary::Xor | Binary::UShr | Binary::SShr if constant == 0 => a,
            Binary::UShr => self.shifted_down(a, constant),
            Binary::SShr if range.is_non_negative() => self.shifted_down(a, constant),
            Binary::SShr => match self.field(a, constant) {
                Some(field) => self.sign_extended(field, 32 - constant),
                None => self.shift(op, a, b),
            },
            Binary::FDiv if has_exact_reciprocal(constant) => {
                self.with_constant(Binary::FMul, a, f32::from_bits(constant).recip().to_bits())
            }
            _ => self.plain(Operation::Binary(op, Width::Bits32), a, Node::Binary(op, a, b)),
        }
    }

    /// An operation on `a` that has no rule of its own, unless it is one on floats that never round.
    fn plain(&mut self, operation: Operation, a: Term, node: Node) -> Term {
        let zero = self.zero();
        let result = self.integer_of_fixed(operation, [a, zero], [zero; 2]).unwrap_or_else(|| {
            let term = self.intern(node);
            self.first_alike([term, zero], Width::Bits32)
        });
        result[0]
    }

    /// Masks go outside, and shifts add up.
    fn shifted_down(&mut self, term: Term, count: u32) -> Term {
        let with = |op| self.constant_operand(op, term);
        match (with(Binary::And), with(Binary::UShr).map(|(inner, first)| (inner, first & 31))) {
            (Some((inner, mask)), _) => {
                let shifted = self.with_constant(Binary::UShr, inner, count);
                self.with_constant(Binary::And, shifted, mask >> count)
            }
            (_, Some((inner, first))) if first + count < 32 => {
                self.with_constant(Binary::UShr, inner, first + count)
            }
            _ => self.exact_quotient(term, count).unwrap_or_else(|| match self.field(term, count) {
                Some(field) => self.with_constant(Binary::And, field, u32::MAX >> count),
                None => {
                    let count = self.constant(count);
                    self.shift(Binary::UShr, term, count)
                }
            }),
        }
    }

    /// A term whose low bits are those of `term >> count`, if `term` was shifted left as far.
    fn field(&mut self, term: Term, count: u32) -> Option<Term> {
        let Node::Sum(parts, constant) = self.node(term).clone() else { return None };
        let is_whole = |bits: u32| bits.trailing_zeros() >= count;
        let mut shifted = vec![(self.constant(constant >> count), 1)];
        for &(part, factor) in parts.iter() {
            shifted.push(match self.node(part) {
                Node::Table(lanes) if lanes.iter().all(|lane| is_whole(lane.wrapping_mul(factor))) => {
                    (self.table(|terms, lane| terms.known(part, lane).wrapping_mul(factor) >> count), 1)
                }
                _ if is_whole(factor) => (part, factor >> count),
                _ => return None,
            });
        }
        is_whole(constant).then(|| self.sum(&shifted))
    }

    /// The low `bits` of `term`, as a signed number.
    pub(super) fn sign_extended(&mut self, term: Term, bits: u32) -> Term {
        let (sign, one) = (1u32 << (bits - 1), self.constant(1));
        let field = self.with_constant(Binary::And, term, u32::MAX >> (32 - bits));
        let flipped = self.with_constant(Binary::Xor, field, sign);
        self.sum(&[(flipped, 1), (one, sign.wrapping_neg())])
    }

    /// A plainer sum with the same bits as `term` under a `mask` of low bits.
    fn modulo(&mut self, term: Term, mask: u32) -> Term {
        if !matches!(self.node(term), Node::Sum(..) | Node::Binary(Binary::Mul, ..)) {
            return term;
        }
        let (parts, constant) = self.linear(term, usize::MAX);
        let mut plainer = vec![(self.constant(constant & mask), 1)];
        for &(part, factor) in parts.iter() {
            if self.is_known(part) {
                plainer
                    .push((self.table(|terms, lane| terms.known(part, lane).wrapping_mul(factor) & mask), 1));
                continue;
            }
            // Flipping the top bit is adding it.
            let top = mask ^ mask >> 1;
            let flipped = self.constant_operand(Binary::Xor, part).filter(|it| it.1 & mask & !top == 0);
            let (part, added) = flipped.unwrap_or((part, 0));
            let masked = self.constant_operand(Binary::And, part).filter(|it| it.1 & mask == mask);
            let part = masked.map_or(part, |it| it.0);
            plainer.extend([
                (self.without_masks(part, mask), factor & mask),
                (self.constant(added & mask), factor),
            ]);
        }
        let sum = self.sum(&plainer);
        let (mut parts, constant) = self.linear(sum, usize::MAX);
        for (part, factor) in &mut parts {
            *factor &= mask;
            if self.is_known(*part) {
                *part = self.table(|terms, lane| terms.known(*part, lane) & mask);
            }
        }
        self.collect(parts, constant & mask)
    }

    /// The same under `mask`, if `term` is a product.
    fn without_masks(&mut self, term: Term, mask: u32) -> Term {
        let Node::Binary(Binary::Mul, a, b) = *self.node(term) else { return term };
        let bare = [a, b].map(|factor| match self.constant_operand(Binary::And, factor) {
            Some((inner, bits)) if bits & mask == mask => inner,
            _ => self.without_masks(factor, mask),
        });
        if bare == [a, b] { term } else { self.binary(Binary::Mul, bare[0], bare[1]) }
    }

    /// Constants move outwards, where they meet.
    fn bitwise(&mut self, op: Binary, a: Term, b: Term) -> Term {
        let split = [(a, b), (b, a)]
            .into_iter()
            .find_map(|(it, other)| Some((self.constant_operand(op, it)?, other)));
        let Some(((inner, constant), other)) = split else { return self.intern(Node::Binary(op, a, b)) };
        let rest = self.binary(op, inner, other);
        let constant = self.constant(constant);
        self.binary(op, rest, constant)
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
    pub(super) fn constant_operand(&self, op: Binary, term: Term) -> Option<(Term, u32)> {
        match *self.node(term) {
            Node::Binary(found, a, b) if found == op => Some((a, self.as_constant(b)?)),
            _ => None,
        }
    }
}

fn has_exact_reciprocal(float: u32) -> bool {
    let (exponent, mantissa) = ((float & !SIGN) >> 23, float << 9);
    mantissa == 0 && (1..254).contains(&exponent)
}

/// The two on floats commute but for which NaN they give, and that is not defined anyway.
pub(crate) fn commutes(op: Binary) -> bool {
    use Binary::{Add, And, FAdd, FMul, Mul, Or, SMulHigh, UMulHigh, Xor};
    matches!(op, Add | Mul | UMulHigh | SMulHigh | And | Or | Xor | FAdd | FMul)
}
