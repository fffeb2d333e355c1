//! The intrinsics that keep halves and bytes in words.

use hlslsmith_hlsl::syntax::BinaryOp::{Add, BitAnd, BitOr};
use hlslsmith_hlsl::syntax::{Expr, TypeName};
use hlslsmith_hlsl::{Model, Scalar};

use crate::generator::Generator;
use crate::tree::{self, binary, call, typed, uint};
use crate::types::{Ty, UINT};

const WITH_PACKING: Model = Model::new(6, 6);

impl Generator<'_> {
    /// Only on normal halves, which no conversion rounds or flushes.
    pub(crate) fn half_conversion(&mut self, ty: Ty) -> Expr {
        let words = ty.with_scalar(Scalar::Uint);
        let bits = if self.choices.chance(50) {
            let whole = binary(Add, self.bounded(words, 2047), uint(1));
            call("f32tof16", [tree::cast(self.types.name(ty.with_scalar(Scalar::Float)), whole)])
        } else {
            // The exponent is neither all zeros nor all ones, and the upper half of the word is to be ignored.
            let half = binary(BitOr, binary(BitAnd, self.expression(words), uint(0xffff_f7ff)), uint(0x400));
            call("asuint", [call("f16tof32", [half])])
        };
        if ty == words { bits } else { tree::cast(self.types.name(ty), bits) }
    }

    pub(crate) fn can_pack(&self, _: Ty) -> bool {
        // Slang and glslang take any model, and lack these.
        self.dialect.nearest_model(Model::OLDEST).major == WITH_PACKING.major && self.is_run_time()
    }

    pub(crate) fn packed_bytes(&mut self, ty: Ty) -> Expr {
        self.need(WITH_PACKING);
        let ints = Ty::Numeric(Scalar::Int, 4);
        let value = match self.choices.below(5) {
            0 => call("dot4add_u8packed", [(); 3].map(|()| self.expression(UINT))),
            1 => {
                let factors = [(); 2].map(|()| self.expression(UINT));
                let sum = typed(self.bounded(ints.with_width(1), 0xffff));
                call("dot4add_i8packed", factors.into_iter().chain([sum]).collect::<Vec<_>>())
            }
            2 => {
                let name = self.choices.pick(&["unpack_u8u32", "unpack_s8s32"]);
                call(name, [tree::cast(TypeName::Scalar(Scalar::Uint), self.expression(UINT))])
            }
            _ => {
                let name = self.choices.pick(&["pack_u8", "pack_s8", "pack_clamp_u8", "pack_clamp_s8"]);
                tree::cast(TypeName::Scalar(Scalar::Uint), call(name, [self.expression(ints)]))
            }
        };
        tree::cast(self.types.name(ty), value)
    }
}
