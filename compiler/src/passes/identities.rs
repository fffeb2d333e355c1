//! Results that need no computing: operations on constants, and the identities of integers.
//!
//! Floats have none, since `x + 0` and `x * 1` change the sign of zero and flush denormals.

use hlslsmith_ir::Op;

use crate::arithmetic::{TRUE, evaluate};
use crate::component::Component::{self, Constant, Unset};

pub(super) fn simplified(op: Op, [a, b, c]: [Component; 3]) -> Option<Component> {
    Some(match (op, a, b) {
        (Op::Copy, ..) => a,
        (Op::Select, Constant(0), _) => c,
        (Op::Select, Constant(_), _) => b,
        (Op::Select, ..) if b == c => b,
        (Op::Select, ..) => return None,
        (_, Constant(a), Constant(b)) => Constant(evaluate(op, [a, b, 0])),
        (_, Constant(a), Unset) if op.arity() == 1 => Constant(evaluate(op, [a, 0, 0])),
        (Op::Add | Op::Or | Op::Xor, Constant(0), x)
        | (Op::Mul, Constant(1), x)
        | (Op::And, Constant(TRUE), x) => x,
        (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::UShr | Op::SShr, x, Constant(0))
        | (Op::Mul | Op::UDiv | Op::SDiv, x, Constant(1))
        | (Op::And, x, Constant(TRUE)) => x,
        (Op::Mul | Op::And, Constant(0), _) | (Op::Mul | Op::And | Op::ULt, _, Constant(0)) => Constant(0),
        (Op::URem | Op::SRem, _, Constant(1)) => Constant(0),
        (Op::Or, Constant(TRUE), _) | (Op::Or, _, Constant(TRUE)) | (Op::UGe, _, Constant(0)) => {
            Constant(TRUE)
        }
        _ if a != b => return None,
        (Op::And | Op::Or | Op::UMin | Op::UMax | Op::SMin | Op::SMax, ..) => a,
        (Op::Sub | Op::Xor | Op::Ne | Op::ULt | Op::SLt, ..) => Constant(0),
        (Op::Eq | Op::UGe | Op::SGe, ..) => Constant(TRUE),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use hlslsmith_ir::Register;

    use super::*;
    use crate::arithmetic::SIGN;

    #[test]
    fn every_identity_holds_at_the_edges() {
        let words = [0, 1, 2, 31, 32, SIGN, SIGN - 1, TRUE, f32::NAN.to_bits()];
        let variables = [0, 1].map(|component| Component::Register(Register(0), component));
        let parts: Vec<_> = words.map(Constant).into_iter().chain(variables).collect();
        let mut used = 0;
        for op in Op::all(Default::default()) {
            for (a, b) in parts.iter().flat_map(|&a| parts.iter().map(move |&b| (a, b))) {
                let args = [a, b, variables[1]];
                let Some(result) = simplified(op, args) else { continue };
                used += usize::from(a.register().or(b.register()).is_some());
                for (x, y) in words.into_iter().flat_map(|x| words.map(|y| (x, y))) {
                    let word =
                        |part: Component| part.constant().unwrap_or(if part == variables[0] { x } else { y });
                    assert_eq!(word(result), evaluate(op, args.map(word)), "{op:?} {args:?} with {x}, {y}");
                }
            }
        }
        assert!(used > 100);
    }
}
