//! The intrinsics, from one table written in HLSL.
//!
//! A row is a prototype for a primitive, or a function in terms of other intrinsics. In it `T` is the type that
//! the arguments have in common. `B`, `I`, `U` and `F` have its shape with `bool`, `int`, `uint` and `float`
//! components. `S` is one of its components, and `S3` and `S4` are vectors of them; a parameter `S1` takes no wider
//! argument. A function is added to the program once for each `T`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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
    /// The dialect says what a `bool` becomes.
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
    (Integer, "U reversebits(T x);", Some(Intrinsic::ReverseBits)),
    (Integer, "U firstbithigh(T x);", Some(Intrinsic::FirstBitHigh)),
    (Integer, "U firstbitlow(T x);", Some(Intrinsic::FirstBitLow)),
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
    (Real,    "S3 cross(S3 x, S3 y) { return x.yzx * y.zxy - x.zxy * y.yzx; }", None),
    (Real,    "T reflect(T i, T n) { return i - 2 * dot(i, n) * n; }", None),
    (Real,    "T refract(T i, T n, S r) { S d = dot(n, i), k = 1 - r * r * (1 - d * d); \
                   if (k < 0) return 0; return r * i - (r * d + sqrt(k)) * n; }", None),
    (Real,    "T faceforward(T n, T i, T g) { return dot(i, g) < 0 ? n : -n; }", None),
    (Number,  "S4 dst(S4 x, S4 y) { return S4(1, x.y * y.y, x.z, y.w); }", None),
    (Real,    "S4 lit(S1 l, S1 h, S1 m) { S4 r = { 1, max(l, 0), 0, 1 }; \
                   if (l >= 0 && h >= 0) r.z = pow(h, m); return r; }", None),
    (Real,    "int4 D3DCOLORtoUBYTE4(S4 x) { return x.zyxw * 255.001953; }", None),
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

const TYPES: [&str; 9] = ["T", "B", "I", "U", "F", "S", "S1", "S3", "S4"];

struct Row {
    domain: Domain,
    function: syntax::Function,
    primitive: Option<Intrinsic>,
}

static ROWS: LazyLock<FxHashMap<Name, Row>> = LazyLock::new(|| {
    let row = |&(domain, text, primitive)| {
        let function = crate::parse::built_in_function(text, &TYPES);
        (function.name.clone(), Row { domain, function, primitive })
    };
    TABLE.iter().map(row).collect()
});

/// The rows of the table, in no order, for tests that hold them to real compilers.
pub fn intrinsics() -> impl Iterator<Item = &'static syntax::Function> {
    ROWS.values().map(|row| &row.function)
}

/// Whether the intrinsic `name` gives components of the type that all its arguments have.
pub(super) fn keeps_type(name: &str, scalar: Scalar) -> bool {
    let common = Type::Scalar(scalar);
    ROWS.get(if name == "mul" { "dot" } else { name }).is_some_and(|row| {
        row.gives_operand_type() && row.domain.promote(common.clone(), false) == Some(common)
    })
}

impl Checker<'_> {
    pub(super) fn call_intrinsic(
        &mut self,
        name: &str,
        sources: &[syntax::Expr],
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let is_product = name == "mul" && arguments.len() == 2;
        let Some(row) = ROWS.get(if is_product { "dot" } else { name }) else {
            return self.unknown_function(name, &arguments, span);
        };
        arguments.iter().for_each(|argument| self.use_type(argument));
        let operands = sources.iter().zip(&mut arguments).zip(&row.function.parameters);
        let operands = operands.filter(|(_, parameter)| parameter.modifiers.is_empty() && has_say(parameter));
        self.meet_half(&mut operands.map(|(operand, _)| operand).collect::<SmallVec<[_; 3]>>());
        let Some(given) = row.common_type(&arguments)? else { return no_match(name, &arguments, span) };
        let has_only_bools =
            matches!(row.domain, Number) && given.scalar() == Some(Scalar::Bool) && row.gives_operand_type();
        let as_floats = has_only_bools && self.ask(self.context.typing.bools_become_floats, span);
        let Some(common) = row.domain.promote(given, as_floats) else {
            return match row.domain {
                Integer => unsupported(&format!("`{name}` of a float"), span),
                _ => no_match(name, &arguments, span),
            };
        };
        if is_product && arguments.iter().any(|argument| matches!(argument.ty, Type::Scalar(_))) {
            let (right, left) = (arguments.remove(1), arguments.remove(0));
            let left = if as_floats { self.promote(left, &common) } else { left };
            return self.operate(BinaryOp::Multiply, left, right, span);
        }
        let Some(primitive) = row.primitive else {
            let function = self.instance(row, common)?;
            return self.call_function(function, arguments, span);
        };
        let operand = instantiate(&row.function.parameters[0].ty, &common);
        let arguments = arguments.into_iter().map(|argument| self.promote(argument, &operand)).collect();
        let keeps_sign = match primitive {
            _ if common.scalar() != Some(Scalar::Int) => false,
            Intrinsic::ReverseBits => self.ask(self.context.typing.reversal_keeps_sign, span),
            Intrinsic::FirstBitHigh | Intrinsic::FirstBitLow => {
                self.ask(self.context.typing.search_keeps_sign, span)
            }
            _ => false,
        };
        let ty = if keeps_sign { common } else { instantiate(&row.function.result, &common) };
        Ok(Expr { kind: ExprKind::Intrinsic(primitive, arguments), ty, span })
    }

    /// The dialect's answer to a question about the type of the call at `span`.
    fn ask(&mut self, rule: Option<bool>, span: Span) -> bool {
        if rule.is_none() {
            self.context.open_types.push(span);
        }
        rule == Some(true)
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
        for name in TYPES.map(Name::const_new) {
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
    fn gives_operand_type(&self) -> bool {
        matches!(&self.function.result, TypeName::Named(result) if result.starts_with(['T', 'S']))
    }

    /// The type that the arguments have in common, unless they do not fit.
    fn common_type(&self, arguments: &[Expr]) -> Result<Option<Type>> {
        if arguments.len() != self.function.parameters.len() {
            return Ok(None);
        }
        let mut common = Type::Scalar(Scalar::Bool);
        for (parameter, argument) in self.function.parameters.iter().zip(arguments) {
            let (so_far, given) = (common.component(0), numeric(argument)?);
            let scalar = if has_say(parameter) { so_far.max(given) } else { so_far };
            common = match name_of(&parameter.ty) {
                "S1" if argument.ty.size() > 1 => return Ok(None),
                name if name.starts_with('S') || !parameter.modifiers.is_empty() => {
                    common.with_scalar(scalar)
                }
                _ => common_shape(&common, &argument.ty, scalar),
            };
        }
        Ok(Some(common))
    }
}

impl Domain {
    /// `T`, for arguments that have `common` in common.
    fn promote(self, common: Type, as_floats: bool) -> Option<Type> {
        let scalar = common.component(0);
        match self {
            Integer if scalar.is_float() => None,
            Bits if scalar == Scalar::Bool => None,
            Number if as_floats => Some(common.with_scalar(Scalar::Float)),
            Number | Integer => Some(common.with_scalar(scalar.max(Scalar::Int))),
            Real if !scalar.is_float() => Some(common.with_scalar(Scalar::Float)),
            Real | Bits | Any => Some(common),
        }
    }
}

/// Whether the argument has a say in the components of `T`.
fn has_say(parameter: &syntax::Parameter) -> bool {
    name_of(&parameter.ty) != "B"
}

fn name_of(ty: &TypeName) -> &str {
    match ty {
        TypeName::Named(name) => name,
        _ => unreachable!("the table's prototypes use no other types"),
    }
}

/// What a type in a prototype stands for when `T` is `common`.
fn instantiate(name: &TypeName, common: &Type) -> Type {
    if let TypeName::Scalar(scalar) = name {
        return Type::Scalar(*scalar);
    }
    match name_of(name) {
        "B" => common.with_scalar(Scalar::Bool),
        "I" => common.with_scalar(Scalar::Int),
        "U" => common.with_scalar(Scalar::Uint),
        "F" => common.with_scalar(Scalar::Float),
        "S" | "S1" => Type::Scalar(common.component(0)),
        "S3" => Type::Vector(common.component(0), 3),
        "S4" => Type::Vector(common.component(0), 4),
        _ => common.clone(),
    }
}
