//! Float code that rounds, as programs have it.
//!
//! Each formula's true value is known to be a whole number of small steps. So it can be put back on the grid, and no
//! rounding that a compiler or a device is allowed changes the result.

use hlslsmith_hlsl::syntax::BinaryOp::{Add, BitAnd, Divide, Multiply, Subtract};
use hlslsmith_hlsl::syntax::Expr;

use crate::generator::Generator;
use crate::tree::{self, binary, call, float, uint};
use crate::types::Ty;

/// Half of the smallest step, in quarters.
const MARGIN: f32 = 0.05;

impl Generator<'_> {
    /// It is fit to be stored.
    pub(crate) fn rounded_float(&mut self, ty: Ty) -> Expr {
        let (x, tenths) = (self.expression(ty), self.choices.between(1, 9) as f32);
        let value = match self.choices.below(if self.is_run_time() { 6 } else { 3 }) {
            0 => binary(Divide, x, float(self.choices.pick(&[3.0, 5.0, 7.0, -3.0]))),
            1 => call("lerp", [x, self.expression(ty), float(tenths / 10.0)]),
            2 => {
                let rest = binary(Multiply, self.expression(ty), float((10.0 - tenths) / 10.0));
                binary(self.choices.pick(&[Add, Subtract]), binary(Multiply, x, float(tenths / 10.0)), rest)
            }
            _ => binary(Add, x, self.round_trip(ty)),
        };
        let quarters = binary(Add, binary(Multiply, value, float(4.0)), float(MARGIN));
        binary(Divide, call("floor", [quarters]), float(4.0))
    }

    /// Zero, by way of a function and its inverse.
    fn round_trip(&mut self, ty: Ty) -> Expr {
        let bits = binary(BitAnd, self.read(self.frame.lane), uint(self.choices.pick(&[3, 7, 15])));
        let whole = tree::cast(self.types.name(ty), binary(Add, bits, uint(1)));
        let (p, small) = (|| whole.clone(), || binary(Multiply, whole.clone(), float(0.05)));
        let of = |name: &str, argument: Expr| call(name, [argument]);
        let (there_and_back, start) = match self.choices.below(9) {
            0 => (of("sqrt", binary(Multiply, p(), p())), p()),
            1 => (binary(Multiply, of("rsqrt", p()), of("sqrt", p())), float(1.0)),
            2 => (of("exp2", of("log2", p())), p()),
            3 => (of("log", of("exp", small())), small()),
            4 => (binary(Divide, call("pow", [p(), float(2.5)]), call("pow", [p(), float(1.5)])), p()),
            5 if ty.is_vector() => (binary(Multiply, of("normalize", p()), of("length", p())), p()),
            5 | 6 => (of("asin", of("sin", small())), small()),
            7 => (of("atan", of("tan", small())), small()),
            _ => (of("radians", of("degrees", small())), small()),
        };
        binary(Subtract, there_and_back, start)
    }
}
