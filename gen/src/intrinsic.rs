//! Intrinsics with an integer or `bool` result. Those on floats are in `float`.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::Expr;

use crate::Feature;
use crate::generator::Generator;
use crate::tree::{self, call, number, typed};
use crate::types::Ty;

impl Generator<'_> {
    pub(crate) fn integer_intrinsic(&mut self, ty: Ty) -> Expr {
        let (scalar, width) = ty.numeric();
        let operand = |generator: &mut Self, ty| typed(generator.expression(ty));
        match self.choices.below(7) {
            0 if scalar == Scalar::Int => call("abs", [operand(self, ty)]),
            1 => {
                let low = self.choices.below(20).wrapping_sub(if scalar == Scalar::Int { 10 } else { 0 });
                let high = low.wrapping_add(self.choices.below(200));
                call("clamp", [operand(self, ty), number(scalar, low), number(scalar, high)])
            }
            2 => {
                call(if scalar == Scalar::Int { "asint" } else { "asuint" }, [operand(self, ty.other_sign())])
            }
            3 if width == 1 && self.has(Feature::Vectors) => {
                let vector = ty.with_width(self.choices.between(2, 4) as u8);
                call("dot", [self.any_factor(vector), self.any_factor(vector)])
            }
            _ => call(self.choices.pick(&["min", "max"]), [operand(self, ty), operand(self, ty)]),
        }
    }

    /// Compilers differ on the type that these return for an `int`, so the result is cast.
    pub(crate) fn bit_intrinsic(&mut self, ty: Ty) -> Expr {
        let reverses = self.uses(Feature::ReverseBits, 25);
        let name = if reverses {
            "reversebits"
        } else {
            self.choices.pick(&["countbits", "firstbithigh", "firstbitlow"])
        };
        if ty.scalar() == Scalar::Int && name.starts_with("first") && self.choices.chance(50) {
            return tree::cast(self.types.name(ty), call(name, [typed(self.expression(ty))]));
        }
        let result = call(name, [self.expression(ty.with_scalar(Scalar::Uint))]);
        if ty.scalar() == Scalar::Uint { result } else { tree::cast(self.types.name(ty), result) }
    }

    pub(crate) fn mad(&mut self, ty: Ty) -> Expr {
        call("mad", [(); 3].map(|()| self.any_factor(ty)))
    }

    pub(crate) fn mul(&mut self, ty: Ty) -> Expr {
        let vector = ty.with_width(self.choices.between(2, 4) as u8);
        let is_dot = !ty.is_vector() && self.choices.chance(60);
        let types = if is_dot { [vector, vector] } else { [ty.with_width(1), ty] };
        call("mul", types.map(|ty| self.any_factor(ty)))
    }

    fn any_factor(&mut self, ty: Ty) -> Expr {
        let value = typed(self.expression(ty));
        self.factor(value, ty)
    }

    pub(crate) fn sign_intrinsic(&mut self, ty: Ty) -> Expr {
        let scalar = if self.uses(Feature::Floats, 50) { Scalar::Float } else { self.integer_scalar() };
        let scalar =
            if scalar == Scalar::Uint && !self.rules.has_unsigned_sign { Scalar::Int } else { scalar };
        tree::cast(self.types.name(ty), call("sign", [typed(self.expression(ty.with_scalar(scalar)))]))
    }

    pub(crate) fn has_select(&self, _: Ty) -> bool {
        self.dialect.repertoire().has_select
    }

    /// `select`, `and` and `or`. Slang may skip their operands, so these have no side effects.
    pub(crate) fn selection(&mut self, ty: Ty) -> Expr {
        self.pure(|generator| {
            let condition = generator.expression(ty.with_scalar(Scalar::Bool));
            let value = typed(generator.expression(ty));
            match generator.choices.pick(&["select", "and", "or"]) {
                name @ ("and" | "or") if ty.scalar() == Scalar::Bool => call(name, [condition, value]),
                _ => call("select", [condition, value, typed(generator.expression(ty))]),
            }
        })
    }
}
