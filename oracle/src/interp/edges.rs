//! The lanes in which an instruction meets an edge case, and what its [`Edges`] make of them.

use hlslsmith_ir::{Edges, Fallout, Op};
use hlslsmith_reference::ops::{Binary, Compare, SIGN};
use hlslsmith_reference::{Arithmetic, Domain, Value};

use super::{Hazard, Interpreter, LOOSE, NOT_VULKAN};

impl<D: Domain> Interpreter<'_, '_, D> {
    #[inline(never)]
    pub(super) fn meet_edges(
        &mut self,
        op: Op,
        edges: Edges,
        [a, b]: [&Value<D>; 2],
        result: &mut Value<D>,
        mask: D::Mask,
    ) {
        if edges.operands != Fallout::Defined
            && let Some((hazard, mut lanes)) = at_edge(self.domain, op, &a.bits, &b.bits)
        {
            if edges.operands == Fallout::Undefined {
                lanes = self.domain.or(lanes, critical(op, a, b));
            }
            self.suffer(edges.operands, hazard, lanes, result, mask);
            if matches!(op, Op::SRem | Op::SMod) {
                let negative = self.domain.either_negative(&a.bits, &b.bits);
                self.flag(NOT_VULKAN, negative, mask);
            }
        }
        for (fallout, hazard) in
            [(edges.signed_wrap, Hazard::SignedWrap), (edges.unsigned_wrap, Hazard::UnsignedWrap)]
        {
            if fallout != Fallout::Defined {
                let wraps = if hazard == Hazard::SignedWrap { wraps_signed } else { wraps_unsigned };
                let lanes = wraps(self.domain, op, &a.bits, &b.bits, &result.bits);
                let lanes = self.domain.without(lanes, result.unset);
                self.suffer(fallout, hazard, lanes, result, mask);
            }
        }
    }

    fn suffer(
        &mut self,
        fallout: Fallout,
        hazard: Hazard,
        lanes: D::Mask,
        result: &mut Value<D>,
        mask: D::Mask,
    ) {
        match fallout {
            Fallout::Defined => {}
            Fallout::Loose => self.flag(LOOSE, lanes, mask),
            Fallout::Poison => {
                result.unset = self.domain.or(result.unset, lanes);
                result.poison = self.domain.or(result.poison, lanes);
            }
            Fallout::Undefined => self.undefine(hazard, lanes, mask),
        }
    }
}

/// The lanes where an operand is unset that alone could make the behaviour undefined.
pub(super) fn critical<D: Domain>(op: Op, a: &Value<D>, b: &Value<D>) -> D::Mask {
    match op {
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::SMod => b.unset,
        Op::FToS | Op::FToU | Op::UMin => a.unset,
        _ => D::NONE,
    }
}

/// The lanes whose operands are those that `op` names as its edge.
fn at_edge<D: Domain>(domain: &mut D, op: Op, a: &D::Word, b: &D::Word) -> Option<(Hazard, D::Mask)> {
    Some(match op {
        Op::Shl | Op::UShr | Op::SShr => (Hazard::WideShift, domain.at_least(b, 32)),
        Op::UDiv | Op::URem => (Hazard::Division, domain.division_traps(false, a, b)),
        Op::SDiv | Op::SRem | Op::SMod => (Hazard::Division, domain.division_traps(true, a, b)),
        Op::FToS | Op::FToU => (Hazard::Conversion, domain.conversion_overflows(op == Op::FToS, a)),
        Op::UMin => (Hazard::Index, domain.compare(Compare::ULt, b, a)),
        Op::Select => (Hazard::Unreachable, domain.nonzero(a)),
        Op::Round => {
            let magnitude = domain.float_magnitude(a);
            let fraction = domain.fraction(&magnitude);
            (Hazard::Conversion, domain.equals(&fraction, 0.5f32.to_bits()))
        }
        _ => return None,
    })
}

fn differ<D: Domain>(domain: &mut D, a: &D::Word, b: &D::Word) -> D::Mask {
    let equal = domain.compare(Compare::Eq, a, b);
    domain.not(equal)
}

fn wraps_signed<D: Domain>(domain: &mut D, op: Op, a: &D::Word, b: &D::Word, result: &D::Word) -> D::Mask {
    match op {
        Op::Add | Op::Sub => {
            // A sum that wrapped has the sign of neither part. `a - b` wraps if adding `b` back does.
            let (sum, first) = if op == Op::Add { (result, a) } else { (a, result) };
            let [x, y] = [first, b].map(|part| domain.binary(Binary::Xor, part, sum));
            let changed = domain.binary(Binary::And, &x, &y);
            domain.negative(&changed)
        }
        Op::Mul => {
            let (high, sign) =
                (domain.binary(Binary::SMulHigh, a, b), domain.with_constant(Binary::SShr, result, 31));
            differ(domain, &high, &sign)
        }
        Op::Shl => {
            let back = domain.binary(Binary::SShr, result, b);
            differ(domain, &back, a)
        }
        Op::Neg => domain.equals(a, SIGN),
        _ => D::NONE,
    }
}

fn wraps_unsigned<D: Domain>(domain: &mut D, op: Op, a: &D::Word, b: &D::Word, result: &D::Word) -> D::Mask {
    match op {
        Op::Add => domain.compare(Compare::ULt, result, a),
        Op::Sub => domain.compare(Compare::ULt, a, b),
        Op::Mul => {
            let high = domain.binary(Binary::UMulHigh, a, b);
            domain.nonzero(&high)
        }
        Op::Shl => {
            let back = domain.binary(Binary::UShr, result, b);
            differ(domain, &back, a)
        }
        Op::Neg => domain.nonzero(a),
        _ => D::NONE,
    }
}
