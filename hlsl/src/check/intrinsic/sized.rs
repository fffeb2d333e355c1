//! The intrinsics that only doubles and 16-bit types have.

use std::sync::LazyLock;

use hlslsmith_machine::Width;

use crate::check::Checker;
use crate::check::call::no_match;
use crate::check::conversion::common_shape;
use crate::error::{Result, unsupported};
use crate::syntax::Function;
use crate::typed::{Expr, ExprKind, Intrinsic};
use crate::{Scalar, Span, Type};

pub(super) const NAMES: [&str; 8] =
    ["asdouble", "asfloat16", "asint16", "asuint16", "dot2add", "fma", "unpack_s8s16", "unpack_u8u16"];

/// `D`, `U`, `T` and `B` have the arguments' shape, with `double`, `uint`, `float16_t` and `bool` components.
const TYPES: [&str; 4] = ["D", "U", "T", "B"];

static TABLE: LazyLock<[Function; 6]> = LazyLock::new(|| {
    [
        "void CopyWords(U a, U b, out U low, out U high) { low = a; high = b; }",
        "D fma(D x, D y, D z) { return x * y + z; }",
        "float dot2add(float16_t2 x, float16_t2 y, float sum) { float16_t2 products = x * y; return (float)products.x + products.y + sum; }",
        "int16_t4 unpack_s8s16(uint x) { return unpack_s8s32(x); }",
        "uint16_t4 unpack_u8u16(uint x) { return unpack_u8u32(x); }",
        "B IsNormalHalf(T x) { return (U)(asuint16(x) & 0x7fff) - 0x400u < 0x7800u; }",
    ]
    .map(|text| crate::parse::built_in_function(text, &TYPES))
});

/// With the shape of the operands.
fn primitive(intrinsic: Intrinsic, operands: Vec<Expr>, scalar: Scalar, span: Span) -> Expr {
    Expr { ty: operands[0].ty.with_scalar(scalar), kind: ExprKind::Intrinsic(intrinsic, operands), span }
}

impl Checker<'_> {
    /// Whether a call is for [`sized_intrinsic`](Self::sized_intrinsic).
    pub(super) fn is_sized_intrinsic(name: &str, arguments: &[Expr]) -> bool {
        NAMES.contains(&name)
            || name == "asuint" && arguments.len() == 3
            || name == "isnormal" && matches!(arguments, [only] if only.ty.scalar() == Some(Scalar::Float16))
    }

    pub(super) fn sized_intrinsic(
        &mut self,
        name: &str,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        if arguments.iter().any(|argument| argument.ty.scalar().is_none()) {
            return no_match(name, &arguments, span);
        }
        let inputs = arguments.iter().take(if name == "asuint" { 1 } else { 3 });
        let shape = inputs
            .fold(Type::Scalar(Scalar::Double), |shape, next| common_shape(&shape, &next.ty, Scalar::Double));
        let [copy, fma, dot2add, unpack_signed, unpack_unsigned, is_normal] = &*TABLE;
        match (name, arguments.len()) {
            ("asdouble", 2) => {
                let words =
                    arguments.into_iter().map(|word| self.implicit(word, &shape.with_scalar(Scalar::Uint)));
                Ok(primitive(Intrinsic::Join, words.collect::<Result<_>>()?, Scalar::Double, span))
            }
            ("asuint", 3) => {
                let double = self.convert(arguments.remove(0), &shape);
                self.with_temporary(double, |checker, double| {
                    let words = [Intrinsic::LowWord, Intrinsic::HighWord]
                        .map(|it| primitive(it, vec![double.clone()], Scalar::Uint, span));
                    checker.call_sized(copy, &shape, words.into_iter().chain(arguments).collect(), span)
                })
            }
            ("fma", 3) => self.call_sized(fma, &shape, arguments, span),
            ("dot2add", 3) => self.call_sized(dot2add, &shape, arguments, span),
            ("unpack_s8s16", 1) => self.call_sized(unpack_signed, &shape, arguments, span),
            ("unpack_u8u16", 1) => self.call_sized(unpack_unsigned, &shape, arguments, span),
            ("isnormal", 1) => self.call_sized(is_normal, &shape, arguments, span),
            ("asfloat16" | "asint16" | "asuint16", 1)
                if arguments[0].ty.component(0).width() == Width::Bits16 =>
            {
                let scalar = Scalar::from_spelling(&format!("{}_t", &name[2..])).expect("it names a type");
                Ok(primitive(Intrinsic::Reinterpret, arguments, scalar, span))
            }
            ("asfloat16" | "asint16" | "asuint16", 1) => {
                unsupported(&format!("`{name}` of what has not 16 bits"), span)
            }
            _ => no_match(name, &arguments, span),
        }
    }

    fn call_sized(
        &mut self,
        source: &'static Function,
        shape: &Type,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let scalars = [Scalar::Double, Scalar::Uint, Scalar::Float16, Scalar::Bool];
        let types = TYPES.into_iter().zip(scalars.map(|scalar| shape.with_scalar(scalar)));
        let function = self.instance(source, shape.clone(), types)?;
        self.call_function(function, arguments, span)
    }
}
