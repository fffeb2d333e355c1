//! The intrinsics, from one table written in HLSL.
//!
//! A row is a prototype for a primitive, or a function in terms of other intrinsics. In it `T` is the type that
//! the arguments have in common, `S` is one component of `T`, and `B`, `I`, `U` and `F` have the shape of `T` with
//! `bool`, `int`, `uint` and `float` components. A function is added to the program once for each `T`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::call::no_match;
use super::conversion::{common_shape, numeric};
use super::{Checker, Context, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, BinaryOp, Name, TypeName};
use crate::typed::{Expr, ExprKind, FunctionId, Intrinsic};
use crate::{Dialect, Scalar, Span, Type};

/// The components that `T` may have.
#[derive(Clone, Copy)]
enum Domain {
    /// A `bool` becomes an `int`.
    Number,
    /// Anything else becomes a `float`.
    Real,
    /// No floats.
    Integer,
    /// No `bool`.
    Bits,
    Any,
}

use Domain::{Any, Bits, Integer, Number, Real};

#[rustfmt::skip]
const TABLE: &[(Domain, &str, Option<Intrinsic>)] = &[
    (Any,     "bool all(B x);",      Some(Intrinsic::All)),
    (Any,     "bool any(B x);",      Some(Intrinsic::Any)),
    (Bits,    "F asfloat(T x);",     Some(Intrinsic::Reinterpret)),
    (Bits,    "I asint(T x);",       Some(Intrinsic::Reinterpret)),
    (Bits,    "U asuint(T x);",      Some(Intrinsic::Reinterpret)),
    (Number,  "T abs(T x);",         Some(Intrinsic::Abs)),
    (Number,  "T min(T x, T y);",    Some(Intrinsic::Min)),
    (Number,  "T max(T x, T y);",    Some(Intrinsic::Max)),
    (Number,  "S dot(T x, T y);",    Some(Intrinsic::Dot)),
    (Real,    "T saturate(T x);",    Some(Intrinsic::Saturate)),
    (Real,    "T floor(T x);",       Some(Intrinsic::Floor)),
    (Real,    "T ceil(T x);",        Some(Intrinsic::Ceil)),
    (Real,    "T trunc(T x);",       Some(Intrinsic::Trunc)),
    (Real,    "T round(T x);",       Some(Intrinsic::Round)),
    (Real,    "T frac(T x);",        Some(Intrinsic::Frac)),
    (Real,    "T sqrt(T x);",        Some(Intrinsic::Sqrt)),
    (Real,    "T exp2(T x);",        Some(Intrinsic::Exp2)),
    (Real,    "T log2(T x);",        Some(Intrinsic::Log2)),
    (Real,    "T sin(T x);",         Some(Intrinsic::Sin)),
    (Real,    "T cos(T x);",         Some(Intrinsic::Cos)),
    (Integer, "U countbits(U x);",   Some(Intrinsic::CountBits)),
    (Integer, "U reversebits(U x);", Some(Intrinsic::ReverseBits)),
    (Integer, "T firstbithigh(T x);", Some(Intrinsic::FirstBitHigh)),
    (Integer, "T firstbitlow(T x);", Some(Intrinsic::FirstBitLow)),
    (Any,     "B and(B x, B y) { return x && y; }", None),
    (Any,     "B or(B x, B y) { return x || y; }", None),
    (Any,     "T select(B c, T x, T y) { return c ? x : y; }", None),
    (Number,  "T clamp(T x, T low, T high) { return min(max(x, low), high); }", None),
    (Number,  "T mad(T x, T y, T z) { return x * y + z; }", None),
    (Number,  "I sign(T x) { return (I)(x > 0) - (I)(x < 0); }", None),
    (Real,    "void clip(T x) { if (any(x < 0)) discard; }", None),
    (Real,    "T step(T edge, T x) { return x >= edge; }", None),
    (Real,    "T lerp(T x, T y, T s) { return x + s * (y - x); }", None),
    (Real,    "T smoothstep(T a, T b, T x) { T t = saturate((x - a) / (b - a)); return t * t * (3 - 2 * t); }", None),
    (Real,    "T fmod(T x, T y) { return x % y; }", None),
    (Real,    "T modf(T x, out T whole) { whole = trunc(x); return x - whole; }", None),
    (Real,    "T rcp(T x) { return 1 / x; }", None),
    (Real,    "T rsqrt(T x) { return 1 / sqrt(x); }", None),
    (Real,    "T pow(T x, T y) { return exp2(y * log2(x)); }", None),
    (Real,    "T exp(T x) { return exp2(x * 1.442695041); }", None),
    (Real,    "T ldexp(T x, T e) { return x * exp2(e); }", None),
    (Real,    "T log(T x) { return log2(x) * 0.693147181; }", None),
    (Real,    "T log10(T x) { return log2(x) * 0.301029996; }", None),
    (Real,    "T degrees(T x) { return x * 57.29577951; }", None),
    (Real,    "T radians(T x) { return x * 0.0174532925; }", None),
    (Real,    "T tan(T x) { return sin(x) / cos(x); }", None),
    (Real,    "void sincos(T x, out T s, out T c) { s = sin(x); c = cos(x); }", None),
    (Real,    "T sinh(T x) { return (exp(x) - exp(-x)) * 0.5; }", None),
    (Real,    "T cosh(T x) { return (exp(x) + exp(-x)) * 0.5; }", None),
    (Real,    "T tanh(T x) { return (exp(x) - exp(-x)) / (exp(x) + exp(-x)); }", None),
    (Real,    "B isnan(T x) { return (asuint(x) & 0x7fffffffu) > 0x7f800000u; }", None),
    (Real,    "B isinf(T x) { return (asuint(x) & 0x7fffffffu) == 0x7f800000u; }", None),
    (Real,    "B isfinite(T x) { return (asuint(x) & 0x7fffffffu) < 0x7f800000u; }", None),
    (Real,    "S length(T x) { return sqrt(dot(x, x)); }", None),
    (Real,    "S distance(T x, T y) { return length(x - y); }", None),
    (Real,    "T normalize(T x) { return x * rsqrt(dot(x, x)); }", None),
    (Real,    "float3 cross(float3 x, float3 y) { return x.yzx * y.zxy - x.zxy * y.yzx; }", None),
    (Real,    "T reflect(T i, T n) { return i - 2 * dot(i, n) * n; }", None),
    (Real,    "T refract(T i, T n, S r) { S d = dot(n, i), k = 1 - r * r * (1 - d * d); \
                   if (k < 0) return 0; return r * i - (r * d + sqrt(k)) * n; }", None),
    (Real,    "T faceforward(T n, T i, T g) { return dot(i, g) < 0 ? n : -n; }", None),
    (Real,    "float4 dst(float4 x, float4 y) { return float4(1, x.y * y.y, x.z, y.w); }", None),
    (Real,    "float4 lit(float l, float h, float m) { float4 r = { 1, max(l, 0), 0, 1 }; \
                   if (l >= 0 && h >= 0) r.z = pow(h, m); return r; }", None),
    (Real,    "int4 D3DCOLORtoUBYTE4(float4 x) { return x.zyxw * 255.001953; }", None),
];

/// The intrinsics that are not supported, by the start of their names.
const UNSUPPORTED: &[(&str, &[&str])] = &[
    ("derivatives", &["ddx", "ddy", "fwidth"]),
    ("matrices", &["transpose", "determinant"]),
    ("textures", &["tex1D", "tex2D", "tex3D", "texCUBE", "GetRenderTarget"]),
    ("wave operations", &["Wave", "Quad"]),
    ("atomic operations", &["Interlocked"]),
    ("barriers", &["AllMemoryBarrier", "DeviceMemoryBarrier", "GroupMemoryBarrier"]),
    ("doubles", &["asdouble", "fma"]),
    ("16-bit types", &["f16tof32", "f32tof16", "asfloat16", "asint16", "asuint16"]),
    ("inverse trigonometric functions", &["asin", "acos", "atan"]),
    ("attribute evaluation", &["EvaluateAttribute"]),
    ("this intrinsic", &["frexp", "noise", "msad4", "abort", "printf", "dot2add", "dot4add", "NonUniform"]),
];

const SHAPED_LIKE_T: [(&str, Scalar); 4] =
    [("B", Scalar::Bool), ("I", Scalar::Int), ("U", Scalar::Uint), ("F", Scalar::Float)];

struct Row {
    domain: Domain,
    function: syntax::Function,
    primitive: Option<Intrinsic>,
}

static ROWS: LazyLock<FxHashMap<Name, Row>> = LazyLock::new(|| {
    let row = |&(domain, text, primitive)| {
        let function = crate::parse::built_in_function(text, &["T", "S", "B", "I", "U", "F"]);
        (function.name.clone(), Row { domain, function, primitive })
    };
    TABLE.iter().map(row).collect()
});

impl Checker<'_> {
    pub(super) fn call_intrinsic(
        &mut self,
        name: &str,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let is_product = name == "mul" && arguments.len() == 2;
        if is_product && arguments.iter().any(|argument| matches!(argument.ty, Type::Scalar(_))) {
            let (right, left) = (arguments.remove(1), arguments.remove(0));
            return self.operate(BinaryOp::Multiply, left, right, span);
        }
        let Some(row) = ROWS.get(if is_product { "dot" } else { name }) else {
            return self.unknown_function(name, &arguments, span);
        };
        let Some(common) = row.common_type(&arguments)? else { return no_match(name, &arguments, span) };
        let Some(primitive) = row.primitive else {
            let function = self.instance(row, common)?;
            return self.call_function(function, arguments, span);
        };
        let operand = instantiate(&row.function.parameters[0].ty, &common);
        let arguments = arguments.into_iter().map(|argument| self.promote(argument, &operand)).collect();
        let ty = instantiate(&row.function.result, &common);
        Ok(Expr { kind: ExprKind::Intrinsic(primitive, arguments), ty, span })
    }

    fn unknown_function(&self, name: &str, arguments: &[Expr], span: Span) -> Result<Expr> {
        if self.context.overloads.contains_key(name) {
            return no_match(name, arguments, span);
        }
        match UNSUPPORTED.iter().find(|(_, names)| names.iter().any(|start| name.starts_with(start))) {
            Some((feature, _)) => unsupported(&format!("{feature} (`{name}`)"), span),
            None => invalid(format!("the function `{name}` is not declared"), span),
        }
    }

    /// The table is written in vkd3d's dialect, and sees none of the shader's names.
    fn instance(&mut self, row: &'static Row, common: Type) -> Result<FunctionId> {
        let key = (row.function.name.as_str(), common);
        if let Some(&function) = self.instances.get(&key) {
            return Ok(function);
        }
        let mut context = Context::new(Dialect::Vkd3d);
        for name in ["T", "S", "B", "I", "U", "F"].map(Name::const_new) {
            let ty = instantiate(&TypeName::Named(name.clone()), &key.1);
            context.names.declare(&name, Symbol::Type { ty, is_const: false });
        }
        let caller = std::mem::replace(&mut self.context, context);
        let function = self.function(&row.function)?;
        self.context = caller;
        self.functions[function.0].is_intrinsic = true;
        self.instances.insert(key, function);
        Ok(function)
    }
}

impl Row {
    /// `T`, unless the arguments do not fit.
    fn common_type(&self, arguments: &[Expr]) -> Result<Option<Type>> {
        if arguments.len() != self.function.parameters.len() {
            return Ok(None);
        }
        let mut common = Type::Scalar(Scalar::Bool);
        for (parameter, argument) in self.function.parameters.iter().zip(arguments) {
            let (so_far, given) = (common.component(0), numeric(argument)?);
            common = match &parameter.ty {
                _ if !parameter.modifiers.is_empty() => common,
                TypeName::Named(name) if name == "B" => common_shape(&common, &argument.ty, so_far),
                TypeName::Named(name) if name != "S" => {
                    common_shape(&common, &argument.ty, so_far.max(given))
                }
                TypeName::Scalar(_) if argument.ty.size() > 1 => return Ok(None),
                _ => common,
            };
        }
        let scalar = common.component(0);
        Ok(match self.domain {
            Integer if scalar.is_float() => None,
            Bits if scalar == Scalar::Bool => None,
            Number | Integer => Some(common.with_scalar(scalar.max(Scalar::Int))),
            Real if !scalar.is_float() => Some(common.with_scalar(Scalar::Float)),
            Real | Bits | Any => Some(common),
        })
    }
}

/// What a type in a prototype stands for when `T` is `common`.
fn instantiate(name: &TypeName, common: &Type) -> Type {
    match name {
        TypeName::Scalar(scalar) => Type::Scalar(*scalar),
        TypeName::Named(name) if name == "S" => Type::Scalar(common.component(0)),
        TypeName::Named(name) => match SHAPED_LIKE_T.iter().find(|(letter, _)| letter == name) {
            Some(&(_, scalar)) => common.with_scalar(scalar),
            None => common.clone(),
        },
        _ => unreachable!("the table's prototypes use no other types"),
    }
}
