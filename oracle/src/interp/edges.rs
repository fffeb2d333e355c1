//! The lanes in which an instruction meets an edge case, and what its [`Edges`] make of them.

use hlslsmith_ir::{Edges, Fallout, Op, Widths};
use hlslsmith_machine::ops::{Binary, Compare};
use hlslsmith_machine::{Arithmetic, At, Domain, Kind, Value, Width};

use super::{Hazard, Interpreter, LOOSE, NOT_VULKAN};

impl<D: Domain> Interpreter<'_, '_, D> {
    #[inline(never)]
    pub(super) fn meet_edges(
        &mut self,
        op: Op,
        widths: Widths,
        edges: Edges,
        [a, b]: [&Value<D>; 2],
        result: &mut Value<D>,
        mask: D::Mask,
    ) {
        if edges.operands != Fallout::Defined
            && let Some((hazard, mut lanes)) =
                at_edge(&mut self.domain.at(widths.from), op, widths.to, &a.bits, &b.bits)
        {
            if edges.operands == Fallout::Undefined {
                lanes = self.domain.or(lanes, critical(op, a, b));
            }
            self.suffer(edges.operands, hazard, lanes, result, mask);
            if matches!(op, Op::SRem | Op::SMod) {
                let negative = self.domain.at(widths.from).either_negative(&a.bits, &b.bits);
                self.flag(NOT_VULKAN, negative, mask);
            }
        }
        for (fallout, hazard) in
            [(edges.signed_wrap, Hazard::SignedWrap), (edges.unsigned_wrap, Hazard::UnsignedWrap)]
        {
            if fallout != Fallout::Defined {
                let wraps = if hazard == Hazard::SignedWrap { wraps_signed } else { wraps_unsigned };
                let lanes = wraps(&mut self.domain.at(widths.from), op, &a.bits, &b.bits, &result.bits);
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
            Fallout::Unset => result.unset = self.domain.or(result.unset, lanes),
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
fn at_edge<D: Domain>(
    at: &mut At<'_, D>,
    op: Op,
    to: Width,
    a: &D::Word,
    b: &D::Word,
) -> Option<(Hazard, D::Mask)> {
    Some(match op {
        Op::Shl | Op::UShr | Op::SShr => (Hazard::WideShift, at.at_least(b, at.width.bits())),
        Op::UDiv | Op::URem => (Hazard::Division, at.division_traps(false, a, b)),
        Op::SDiv | Op::SRem | Op::SMod => (Hazard::Division, at.division_traps(true, a, b)),
        Op::FToS => (Hazard::Conversion, at.overflows(to.of(Kind::Int), a)),
        Op::FToU => (Hazard::Conversion, at.overflows(to.of(Kind::Uint), a)),
        Op::UMin => (Hazard::Index, at.compare(Compare::ULt, b, a)),
        Op::Select => (Hazard::Unreachable, at.nonzero(a)),
        Op::FAdd | Op::FMul | Op::FDiv | Op::FEq | Op::FNe | Op::FLt | Op::FGe => {
            let [a, b] = [a, b].map(|operand| {
                let magnitude = at.float_magnitude(operand);
                at.against(Compare::ULt, &magnitude, at.width.rounded(f64::INFINITY))
            });
            let are_finite = at.domain.and(a, b);
            (Hazard::Conversion, at.domain.not(are_finite))
        }
        Op::Round => {
            let magnitude = at.float_magnitude(a);
            let fraction = at.fraction(&magnitude);
            (Hazard::Conversion, at.against(Compare::Eq, &fraction, at.width.rounded(0.5)))
        }
        _ => return None,
    })
}

fn differ<D: Domain>(at: &mut At<'_, D>, a: &D::Word, b: &D::Word) -> D::Mask {
    let equal = at.compare(Compare::Eq, a, b);
    at.domain.not(equal)
}

fn wraps_signed<D: Domain>(
    at: &mut At<'_, D>,
    op: Op,
    a: &D::Word,
    b: &D::Word,
    result: &D::Word,
) -> D::Mask {
    match primitive(op) {
        Some(op) => at.wraps_signed(op, a, b, result),
        None if op == Op::Neg => at.against(Compare::Eq, a, at.width.sign()),
        None => D::NONE,
    }
}

fn primitive(op: Op) -> Option<Binary> {
    match op {
        Op::Add => Some(Binary::Add),
        Op::Sub => Some(Binary::Sub),
        Op::Mul => Some(Binary::Mul),
        Op::Shl => Some(Binary::Shl),
        _ => None,
    }
}

fn wraps_unsigned<D: Domain>(
    at: &mut At<'_, D>,
    op: Op,
    a: &D::Word,
    b: &D::Word,
    result: &D::Word,
) -> D::Mask {
    if at.width == Width::Bits32 && primitive(op).is_some_and(|op| at.domain.stays_small(op, a, b)) {
        return D::NONE;
    }
    match op {
        Op::Add => at.compare(Compare::ULt, result, a),
        Op::Sub => at.compare(Compare::ULt, a, b),
        Op::Mul => {
            let high = at.binary(Binary::UMulHigh, a, b);
            at.nonzero(&high)
        }
        Op::Shl => {
            let back = at.binary(Binary::UShr, result, b);
            differ(at, &back, a)
        }
        Op::Neg => at.nonzero(a),
        _ => D::NONE,
    }
}
