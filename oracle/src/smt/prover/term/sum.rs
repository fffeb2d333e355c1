//! Sums and products. Whatever is linear becomes one sum, so regrouping, factoring, constant folding and shifts
//! for multiplications leave no trace.

use std::collections::BTreeMap;

use hlslsmith_machine::ops::{Binary, Compare};

use super::{Mask, Node, Term, Terms};

/// A longer sum is used whole, which keeps accumulators from taking quadratic space.
const LONGEST_MERGED_SUM: usize = 12;
/// The most products that a product of sums is multiplied out into.
const MOST_PRODUCTS: usize = 16;
/// The most factors that are put in order.
const MOST_FACTORS: usize = 6;
/// How many operations on bits, one within the other, are taken off a part of a sum. Each may multiply the parts.
const BARING: u32 = 2;

/// Terms with their coefficients.
type Parts = Vec<(Term, u32)>;

impl Terms {
    /// The sum of terms times their coefficients.
    pub(super) fn sum(&mut self, operands: &[(Term, u32)]) -> Term {
        let (mut parts, mut constant) = (Parts::new(), 0u32);
        for &(term, factor) in operands {
            let (inner, offset) = self.linear(term, LONGEST_MERGED_SUM);
            constant = constant.wrapping_add(offset.wrapping_mul(factor));
            for (part, coefficient) in inner {
                self.add_bare(&mut parts, &mut constant, (part, coefficient.wrapping_mul(factor)), BARING);
            }
        }
        self.collect(parts, constant)
    }

    /// Adds `factor` times `term`, without the operations on bits that are linear at that factor.
    fn add_bare(&self, parts: &mut Parts, constant: &mut u32, (term, factor): (Term, u32), depth: u32) {
        let Some(depth) = depth.checked_sub(1).filter(|_| factor != 0) else {
            return parts.push((term, factor));
        };
        // The bits that the product depends on.
        let heeded = u32::MAX >> factor.trailing_zeros();
        let with = |op| self.constant_operand(op, term).map(|(inner, bits)| (inner, bits & heeded));
        let (inner, scale, added) = match (with(Binary::And), with(Binary::Xor)) {
            (Some((inner, bits)), _) if bits == heeded => (inner, factor, 0),
            // All bits flipped are one less than the negation, and the top bit flipped is that bit added.
            (_, Some((inner, bits))) if bits == heeded => (inner, factor.wrapping_neg(), u32::MAX),
            (_, Some((inner, bits))) if heeded != u32::MAX && bits & heeded >> 1 == 0 => {
                (inner, factor, bits)
            }
            _ => return parts.push((term, factor)),
        };
        let (inner, offset) = self.linear(inner, LONGEST_MERGED_SUM);
        *constant =
            constant.wrapping_add(added.wrapping_mul(factor)).wrapping_add(offset.wrapping_mul(scale));
        for (part, coefficient) in inner {
            self.add_bare(parts, constant, (part, coefficient.wrapping_mul(scale)), depth);
        }
    }

    /// `term` as at most `longest` parts and a constant.
    pub(super) fn linear(&self, term: Term, longest: usize) -> (Parts, u32) {
        match self.node(term) {
            Node::Constant(bits) => (Parts::new(), *bits),
            Node::Sum(parts, offset) if parts.len() <= longest => (parts.to_vec(), *offset),
            _ => (vec![(term, 1)], 0),
        }
    }

    pub(super) fn are_opposite(&self, a: Term, b: Term) -> bool {
        let [(left, x), (right, y)] = [a, b].map(|term| self.linear(term, LONGEST_MERGED_SUM));
        let negated = right.into_iter().map(|(term, factor)| (term, factor.wrapping_neg()));
        !left.is_empty() && x == y.wrapping_neg() && left.into_iter().eq(negated)
    }

    /// `term` less its known part in lane 0, and that.
    pub(crate) fn without_offset(&mut self, term: Term) -> (Term, u32) {
        let (parts, constant) = self.linear(term, usize::MAX);
        let known = parts.iter().filter(|&&(part, _)| self.is_known(part));
        let offset = known.fold(constant, |sum, &(part, factor)| {
            sum.wrapping_add(self.known(part, 0).wrapping_mul(factor))
        });
        (self.collect(parts, constant.wrapping_sub(offset)), offset)
    }

    /// `term >> count`, if it is a sum that never wraps and whose unknown parts lose no bit. Byte addresses are.
    pub(super) fn exact_quotient(&mut self, term: Term, count: u32) -> Option<Term> {
        let Node::Sum(parts, constant) = self.node(term).clone() else { return None };
        let most = parts.iter().map(|&(part, factor)| u128::from(self.range(part).most) * u128::from(factor));
        let (known, rest): (Parts, Parts) = parts.iter().partition(|&&(part, _)| self.is_known(part));
        if most.sum::<u128>() + u128::from(constant) > u32::MAX.into()
            || rest.iter().any(|(_, factor)| factor.trailing_zeros() < count)
        {
            return None;
        }
        let offset = self.table(|terms, lane| {
            (constant + known.iter().map(|&(part, factor)| terms.known(part, lane) * factor).sum::<u32>())
                >> count
        });
        let parts = rest.into_iter().map(|(part, factor)| (part, factor >> count)).chain([(offset, 1)]);
        Some(self.sum(&parts.collect::<Parts>()))
    }

    /// Whether every bit of `a` is seen to lie above those that `b` may have.
    pub(super) fn is_above(&self, a: Term, b: Term) -> bool {
        let (parts, constant) = self.linear(a, usize::MAX);
        self.as_constant(a).is_none() && self.lowest_bits(&parts, constant) & self.range(b).bits() == 0
    }

    /// A word with as many zeros at its end as the sum is seen to have.
    pub(super) fn lowest_bits(&self, parts: &[(Term, u32)], constant: u32) -> u32 {
        let lowest = |&(part, factor): &(Term, u32)| match self.node(part) {
            Node::Table(lanes) => lanes.iter().fold(0, |bits, lane| bits | lane.wrapping_mul(factor)),
            _ => factor,
        };
        parts.iter().map(lowest).fold(constant, |bits, part| bits | part)
    }

    /// Adds up like terms, and all that is known into one table.
    pub(super) fn collect(&mut self, mut parts: Parts, mut constant: u32) -> Term {
        let tables: Parts = parts.extract_if(.., |&mut (term, _)| self.is_known(term)).collect();
        if !tables.is_empty() {
            let total = self.table(|terms, lane| {
                let scaled =
                    tables.iter().map(|&(table, factor)| terms.known(table, lane).wrapping_mul(factor));
                scaled.fold(constant, u32::wrapping_add)
            });
            constant = self.as_constant(total).unwrap_or_else(|| {
                parts.push((total, 1));
                0
            });
        }
        self.gather_weights(&mut parts);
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

    pub(super) fn product(&mut self, a: Term, b: Term) -> Term {
        let [mut left, mut right] = [a, b].map(|factor| self.linear(factor, usize::MAX));
        if left.0.len() * right.0.len() > MOST_PRODUCTS {
            for (parts, _) in [&mut left, &mut right] {
                *parts = vec![(self.sum_of_parts(parts, 0), 1)];
            }
        }
        let ((left, x), (right, y)) = (left, right);
        let mut parts = vec![(self.constant(x), y)];
        parts.extend(left.iter().map(|&(term, factor)| (term, factor.wrapping_mul(y))));
        parts.extend(right.iter().map(|&(term, factor)| (term, factor.wrapping_mul(x))));
        for &(a, m) in &left {
            parts.extend(right.iter().map(|&(b, n)| (self.monomial(a, b), m.wrapping_mul(n))));
        }
        self.sum(&parts)
    }

    fn monomial(&mut self, a: Term, b: Term) -> Term {
        if let Some(folded) = self.fold(a, b, u32::wrapping_mul) {
            return folded;
        }
        let mut factors = vec![a, b];
        while factors.len() < MOST_FACTORS
            && let Some((index, x, y)) =
                factors.iter().zip(0..).find_map(|(&it, index)| match *self.node(it) {
                    Node::Binary(Binary::Mul, x, y) => Some((index, x, y)),
                    _ => None,
                })
        {
            factors[index] = x;
            factors.push(y);
        }
        let known: Vec<_> = factors.extract_if(.., |&mut it| self.is_known(it)).collect();
        factors.sort_unstable();
        let product = factors[1..]
            .iter()
            .fold(factors[0], |product, &it| self.intern(Node::Binary(Binary::Mul, product, it)));
        if known.is_empty() {
            return product;
        }
        let weight = self.table(|terms, lane| {
            known.iter().fold(1, |all: u32, &it| all.wrapping_mul(terms.known(it, lane)))
        });
        self.intern(Node::Binary(Binary::Mul, product, weight))
    }

    /// Makes one product of those that differ only in a known factor, which also takes the coefficient.
    fn gather_weights(&mut self, parts: &mut Parts) {
        let split = |terms: &Self, part: Term| match *terms.node(part) {
            Node::Binary(Binary::Mul, rest, weight) if terms.is_known(weight) => Some((rest, weight)),
            _ => None,
        };
        let mut weighted = BTreeMap::<Term, Parts>::new();
        parts.retain(|&(part, factor)| {
            split(self, part)
                .map(|(rest, weight)| weighted.entry(rest).or_default().push((weight, factor)))
                .is_none()
        });
        for (rest, mut weights) in weighted {
            let one = self.constant(1);
            weights.extend(parts.extract_if(.., |it| it.0 == rest).map(|(_, factor)| (one, factor)));
            let weight = self.collect(weights, 0);
            parts.push(match self.as_constant(weight) {
                Some(factor) => (rest, factor),
                None => (self.intern(Node::Binary(Binary::Mul, rest, weight)), 1),
            });
        }
    }

    /// Where `a` and `b` differ, said without the parts that they share, however deep in long sums these lie.
    pub(crate) fn differ(&mut self, a: Term, b: Term) -> Mask {
        if self.known_pairs(a, b).is_some() || a == b {
            return !self.compare(Compare::Eq, a, b);
        }
        let (mut pending, mut parts, mut constant) =
            (BTreeMap::from([(a, 1), (b, u32::MAX)]), Parts::new(), 0u32);
        // Nothing older can cancel the newest term.
        while let Some((term, factor)) = pending.pop_last() {
            match self.node(term) {
                _ if factor == 0 => {}
                Node::Sum(inner, offset) => {
                    constant = constant.wrapping_add(offset.wrapping_mul(factor));
                    for &(term, coefficient) in inner.iter() {
                        let total: &mut u32 = pending.entry(term).or_default();
                        *total = total.wrapping_add(coefficient.wrapping_mul(factor));
                    }
                }
                _ => parts.push((term, factor)),
            }
        }
        parts.push((self.constant(constant), 1));
        self.is_not_zero(parts)
    }

    /// Where the sum of terms times their coefficients is not zero.
    pub(crate) fn is_not_zero(&mut self, parts: Parts) -> Mask {
        let rest = self.collect(parts, 0);
        let rest = self.sum(&[(rest, 1)]);
        match self.linear(rest, 2) {
            (parts, 0)
                if parts.len() == 2 && parts[0].1 == parts[1].1.wrapping_neg() && parts[0].1 % 2 == 1 =>
            {
                !self.compare(Compare::Eq, parts[0].0, parts[1].0)
            }
            _ => self.is_set(rest),
        }
    }
}
