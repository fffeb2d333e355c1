//! The intrinsics, from one table written in HLSL.
//!
//! A row is a prototype for a primitive, or a function in terms of other intrinsics. In it `T` is the type that
//! the arguments have in common. `B`, `I`, `U` and `F` have its shape with `bool`, `int`, `uint` and `float`
//! components. `S` is one of its components, and `S3` and `S4` are vectors of them; a parameter `S1` takes no wider
//! argument. A function is added to the program once for each `T`. Only the table can call a name that starts
//! with two underscores.

use crate::typed::Intrinsic;

/// The components that `T` may have.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    /// The dialect says what a `bool` becomes.
    Number,
    /// Anything else becomes a `float`, as does a `double`.
    Real,
    /// The same, but a `double` stays one.
    Double,
    /// No floats.
    Integer,
    /// 32 bits, and no `bool`.
    Bits,
    /// Two or four of any kind.
    Pairs,
    Any,
    /// There is no `T`: the parameters have plain types.
    Fixed,
}

use Domain::{Any, Bits, Double, Fixed, Integer, Number, Pairs, Real};

#[rustfmt::skip]
pub(super) const TABLE: &[(Domain, &str, Option<Intrinsic>)] = &[
    (Any,     "bool all(B x);",      Some(Intrinsic::All)),
    (Any,     "bool any(B x);",      Some(Intrinsic::Any)),
    (Bits,    "F asfloat(T x);",     Some(Intrinsic::Reinterpret)),
    (Bits,    "I asint(T x);",       Some(Intrinsic::Reinterpret)),
    (Bits,    "U asuint(T x);",      Some(Intrinsic::Reinterpret)),
    (Number,  "T abs(T x);",         Some(Intrinsic::Abs)),
    (Number,  "T min(T x, T y);",    Some(Intrinsic::Min)),
    (Number,  "T max(T x, T y);",    Some(Intrinsic::Max)),
    (Number,  "S dot(T x, T y);",    Some(Intrinsic::Dot)),
    (Double,  "T saturate(T x);",    Some(Intrinsic::Saturate)),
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
    (Any,     "T __inexact(T x);",   Some(Intrinsic::Inexact)),
    (Any,     "T __within(T x, T slack);", Some(Intrinsic::Within)),
    (Any,     "B and(B x, B y) { return x && y; }", None),
    (Any,     "B or(B x, B y) { return x || y; }", None),
    (Any,     "T select(B c, T x, T y) { return c ? x : y; }", None),
    (Any,     "T NonUniformResourceIndex(T x) { return x; }", None),
    (Number,  "T clamp(T x, T low, T high) { return min(max(x, low), high); }", None),
    (Number,  "T mad(T x, T y, T z) { return x * y + z; }", None),
    (Number,  "I sign(T x) { return (I)(x > 0) - (I)(x < 0); }", None),
    (Real,    "void clip(T x) { if (any(x < 0)) discard; }", None),
    (Real,    "T step(T edge, T x) { return x >= edge; }", None),
    (Real,    "T lerp(T x, T y, T s) { return x + s * (y - x); }", None),
    (Real,    "T smoothstep(T a, T b, T x) { T t = saturate((x - a) / (b - a)); return t * t * (3 - 2 * t); }", None),
    (Real,    "T fmod(T x, T y) { return x % y; }", None),
    (Real,    "T modf(T x, out T whole) { whole = trunc(x); return x - whole; }", None),
    (Double,  "T rcp(T x) { return 1 / x; }", None),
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
    (Real,    "B isnormal(T x) { return (asuint(x) & 0x7fffffffu) - 0x800000u < 0x7f000000u; }", None),
    (Real,    "T fwidth(T x) { return abs(ddx(x)) + abs(ddy(x)); }", None),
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

    // Halving the angle makes the series converge quickly. Compilers use rougher ones.
    (Real,    "T atan(T x) { B steep = abs(x) > 1; F t = steep ? -1 / x : x, h = t / (1 + sqrt(1 + t * t)), q = h * h, sum = 1.0 / 15; \
                   sum = 1.0 / 9 - q * (1.0 / 11 - q * (1.0 / 13 - q * sum)); sum = 1.0 / 3 - q * (1.0 / 5 - q * (1.0 / 7 - q * sum)); \
                   F angle = __within(2 * h * (1 - q * sum), (F)0.0002); return steep ? angle + (x < 0 ? -1.570796327 : 1.570796327) : angle; }", None),
    (Real,    "T asin(T x) { F y = x; return atan(y / sqrt((1 - y) * (1 + y))); }", None),
    (Real,    "T acos(T x) { F y = x; return 2 * atan(sqrt((1 - y) / (1 + y))); }", None),
    // Formula 4.4.45 of Abramowitz and Stegun.
    (Real,    "T __rough_acos(T x) { F y = abs(x), angle = sqrt(1 - y) * (1.5707288 + y * (-0.2121144 + y * (0.074261 - y * 0.0187293))); \
                   angle = __within(angle, (F)0.0002); return x < 0 ? 3.141592654 - angle : angle; }", None),
    (Real,    "T __rough_asin(T x) { return 1.570796327 - __rough_acos(x); }", None),
    (Real,    "T atan2(T y, T x) { F angle = atan((F)y / abs(x)); return x < 0 ? (y < 0 ? -3.141592654 : 3.141592654) - angle : angle; }", None),
    // Direct3D's compilers drop the sign, and SPIR-V keeps it.
    (Real,    "F frexp(F x, out F e) { U bits = asuint(x); e = x != 0 ? (I)(bits >> 23 & 0xffu) - 126 : 0; \
                   F m = asfloat(bits & 0x7fffffu | 0x3f000000u); return x != 0 ? (x < 0 ? __inexact(m) : m) : 0; }", None),

    // Vulkan may flush a denormal half.
    (Any,     "F f16tof32(U x) { U size = x & 0x7fffu, bits = size >= 0x7c00u ? size << 13 | 0x7f800000u : (size << 13) + 0x38000000u; \
                   bits = size >= 0x400u ? bits : size == 0u ? 0u : asuint((F)size) - 0xc000000u; F y = asfloat(bits | (x & 0x8000u) << 16); \
                   return size != 0u && size < 0x400u || size > 0x7c00u ? __inexact(y) : y; }", None),
    // Direct3D rounds towards zero. Vulkan, and compilers that fold, may round otherwise.
    (Any,     "U f32tof16(F x) { U bits = asuint(x), size = bits & 0x7fffffffu; \
                   U tiny = (size & 0x7fffffu | 0x800000u) >> min(126u - (size >> 23), 31u); \
                   U y = size < 0x38800000u ? tiny : min(size - 0x38000000u >> 13, 0x7bffu); \
                   y = (size > 0x7f800000u ? 0x7fffu : size == 0x7f800000u ? 0x7c00u : y) | bits >> 16 & 0x8000u; \
                   return f16tof32(y) == x ? y : size < 0x38800000u || size > 0x477fe000u ? __inexact(y) : __within(y, (U)1u); }", None),

    (Fixed,   "uint4 unpack_u8u32(uint x) { return x >> uint4(0, 8, 16, 24) & 0xffu; }", None),
    (Fixed,   "int4 unpack_s8s32(uint x) { return asint(x << uint4(24, 16, 8, 0)) >> 24; }", None),
    (Fixed,   "uint pack_u8(uint4 x) { x = (x & 0xffu) << uint4(0, 8, 16, 24); return x.x | x.y | x.z | x.w; }", None),
    (Fixed,   "uint pack_s8(int4 x) { return pack_u8(x); }", None),
    (Fixed,   "uint pack_clamp_u8(int4 x) { return pack_u8(min(max(x, 0), 255)); }", None),
    (Fixed,   "uint pack_clamp_s8(int4 x) { return pack_u8(min(max(x, -128), 127)); }", None),
    (Fixed,   "uint dot4add_u8packed(uint x, uint y, uint sum) { return sum + dot(unpack_u8u32(x), unpack_u8u32(y)); }", None),
    (Fixed,   "int dot4add_i8packed(uint x, uint y, int sum) { return sum + dot(unpack_s8s32(x), unpack_s8s32(y)); }", None),
    (Fixed,   "uint __msad(uint pattern, uint source) { int4 x = unpack_u8u32(pattern), y = unpack_u8u32(source); \
                   return dot(abs(x - y), (int4)(x != 0)); }", None),
    // Microsoft's reference promises no sum above 65,535.
    (Fixed,   "uint4 msad4(uint pattern, uint2 source, uint4 start) { uint3 moved = source.x >> uint3(8, 16, 24) | source.y << uint3(24, 16, 8); \
                   uint4 sum = start + uint4(__msad(pattern, source.x), __msad(pattern, moved.x), __msad(pattern, moved.y), __msad(pattern, moved.z)); \
                   return (sum | start) > 0xffffu ? __inexact(sum) : sum; }", None),
    (Pairs,   "U AddUint64(U x, U y) { U sum = x + y, carry = sum < x; \
                   return sum + (U)uint4(0, carry.x, 0, dot(carry, (U)uint4(0, 0, 1, 0))); }", None),
];

/// The intrinsics that are not supported, by the start of their names.
#[rustfmt::skip]
pub(super) const UNSUPPORTED: &[(&str, &[&str])] = &[
    ("shader models 1 to 3", &["tex1D", "tex2D", "tex3D", "texCUBE", "noise"]),
    ("multisampling", &["GetRenderTarget"]),
    ("the status of tiled resources", &["CheckAccessFullyMapped"]),
    ("wave operations after shader model 6.6", &["QuadAny", "QuadAll", "GetGroupWave"]),
    ("barriers after shader model 6.6", &["Barrier"]),
    ("attribute evaluation", &["EvaluateAttribute", "GetAttributeAtVertex"]),
    ("tessellation", &["Process2DQuadTess", "ProcessIsolineTess", "ProcessQuadTess", "ProcessTriTess"]),
    ("ray tracing", &[
        "AcceptHitAndEndSearch", "CallShader", "ClusterID", "DispatchRays", "GeometryIndex", "HitKind", "IgnoreHit", "InstanceID",
        "InstanceIndex", "ObjectRay", "ObjectToWorld", "PrimitiveIndex", "RayFlags", "RayTCurrent", "RayTMin", "ReportHit", "TraceRay",
        "TriangleObjectPositions", "WorldRay", "WorldToObject",
    ]),
    ("mesh shaders", &["DispatchMesh", "SetMeshOutputCounts"]),
    ("work graphs", &["GetRemainingRecursionLevels"]),
    ("cooperative vectors and matrices", &["__builtin_"]),
    ("debugging", &["abort", "printf", "errorf", "source_mark", "DebugBreak"]),
];

pub(super) const TYPES: [&str; 9] = ["T", "B", "I", "U", "F", "S", "S1", "S3", "S4"];
