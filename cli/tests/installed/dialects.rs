//! Holds each cell of the dialects of fxc and DXC to the real compiler.
//!
//! A probe is a shader that turns on one rule. It goes to the real compiler, and to the in-house one, which obeys the
//! table. A wrong cell changes one of the two verdicts.

use hlslsmith_hlsl::{Dialect, Rules};

use crate::batch::judge;
use Outcome::{Bug, Open, Refused, Right};

#[derive(Clone, Copy)]
enum Outcome {
    /// The dialect gives the probe a meaning, and the compiler keeps to it.
    Right,
    /// The compiler does not, against its makers' word. `docs/bugs.md` lists each of these.
    Bug,
    Open,
    Refused,
}

impl Outcome {
    /// Those of the real compiler and of the in-house one.
    fn verdicts(self) -> [&'static str; 2] {
        match self {
            Right => ["agree"; 2],
            Bug => ["wrong-result", "agree"],
            Open => ["undefined"; 2],
            Refused => ["rejected"; 2],
        }
    }
}

/// Comes before each probe. `u` and `w` are (0, 1, 2, 3), and `t(k)` appends the digit k to `n`.
const PRELUDE: &str = "// inputs: 0 1 2 3 0 1 2 3
cbuffer Inputs : register(b0) { int4 u; uint4 w; };
static int n = 0;
int t(int k) { n = n * 10 + k; return k; }
";

struct Probe {
    rule: &'static str,
    /// The body of `main`, after any declarations and `---`.
    text: &'static str,
    outcome: Outcome,
}

/// Each rule has its probes, with their outcomes in `fxc`, `dxc2018`, `dxc2021`, `dxil2018` and `dxil2021`. The pattern
/// names every field, so a rule without a probe does not compile.
macro_rules! probes {
    ($($rule:ident: $($outcomes:expr => $text:literal),+;)*) => {
        fn probes(dialect: Dialect, column: usize) -> Vec<Probe> {
            let Rules { $($rule: _),* } = dialect.rules();
            vec![$($(Probe { rule: stringify!($rule), text: $text, outcome: $outcomes[column] },)+)*]
        }
    };
}

probes! {
    short_circuits:
        [Right; 5] => "u.x && t(1); u.y || t(2); u.y ? t(3) : t(4); return n;",
        [Right, Bug, Right, Right, Right] => "bool skipped = false && t(1); return n;";
    for_variable_leaks: [Right; 5] => "int i = 7; { for (int i = 0; i < 3; i++); return i; }";
    unroll_count_truncates:
        [Right, Bug, Bug, Right, Right] => "[unroll(2)] for (int i = 0; i < 5 + u.x; i++) n++; return n;",
        [Bug, Bug, Bug, Right, Right] => "[unroll(2)] do n++; while (n < 5); return n;",
        [Right; 5] => "[unroll(5)] for (int i = 0; i < 5 + u.x; i++) n++; return n;";
    unroll_count_skips_test: [Right, Open, Open, Open, Open] => "[unroll(2)] while (n++ < 2 + u.x); return n;";
    count_types_literal: [Right; 5] => "return int4(-8 >> w.y, (1 << w.y) < -1, (u.y ? -8 : 8) >> w.y, -8 >> u.y);";
    masks_shifts:
        [Right; 5] => "int a = 1; return int4(a << 33, u.y << (u.y + 32), w.w >> (w.y + 32), 0);",
        [Right, Bug, Bug, Right, Right] => "return 8u >> 33;";
    total_division:
        [Right, Open, Open, Open, Open] => "return int4(w.w / w.x, w.w % w.x, u.w / u.x, -u.w / u.x);",
        [Open; 5] => "return w.x / w.x;";
    total_clamp:
        [Right, Open, Open, Right, Right] => "return clamp(u.z, u.w, u.y);",
        [Open; 5] => "return clamp(0, 5, 1);";
    rounds_to_even:
        [Right; 5] => "return round(u + 0.5);",
        [Open, Right, Right, Right, Right] => "return round(float4(2.5, -2.5, 0.5, -1.5));";
    signed_remainder: [Right; 5] => "return int4(-7 % 3, 7 % -3, (u.x - 7) % u.w, 7 % -u.w);";
    indexes_by_dot_product: [Open, Right, Right, Right, Right] => "float2 v = asfloat(uint2(w.x, ~w.x)); return 1 + v[u.x];";
    widens_compounds: [Right; 5] => "int a = u.z, b = -u.z; a -= 1.5; b /= w.z; return int4(a, b, 0, 0);";
    zeroes_statics: [Right; 5] => "static int g, a[2]; --- static int l; return int4(g, a[u.y], l, 1);";
    orders_operands:
        [Right; 5] => "int a = 1, b = 1; a += (a = 10); int c = b + (b = 10); t(1) + t(2); return int4(a, c, n, 0);";
    orders_scaling: [Right, Open, Open, Open, Open] => "float2 product = (float)t(1) * float2(t(2), 0); return n;";
    orders_parts: [Right; 5] => "int2 v = int2(t(1), t(2)); int a[2] = { t(3), t(4) }; return n;";
    orders_arguments:
        [Right, Open, Open, Open, Open] => "void f(int a, int b) {} --- f(t(1), t(2)); int most = max(t(3), t(4)); return n;",
        [Right, Open, Refused, Open, Refused] => "int2 picked = t(1).xx ? t(2) : t(3); return n;";
    index_runs_first: [Right, Open, Open, Open, Open] => "int a[2][2] = { 1, 2, 3, 4 }; int x = a[t(1)][t(3) & 1]; return n;";
    value_runs_first: [Open, Right, Right, Right, Right] => "int a[2] = { 0, 0 }; a[t(1)] = t(2); a[t(3) & 1] += t(4); return n;";
    copies_arguments:
        [Right, Bug, Bug, Right, Right] => "int f(inout int a) { a = 5; return n; } --- return f(n);",
        [Right, Bug, Bug, Right, Right] => "void f(inout int a, inout int b) { a++; b++; } --- int x = u.y; f(x, x); return x;",
        [Bug, Right, Right, Right, Right] => "void f(out int a) { a = 7; n = 1; } --- int a[2] = { 1, 2 }; f(a[n]); return a[0];";
    copies_back_in_order:
        [Right, Open, Open, Open, Open] => "void f(out int a, out int b) { b = 2; a = 1; } --- int x; f(x, x); return x;";
    literals_are_int: [Open; 5] => "return 4294967295 < u.y;";
    wraps_literals: [Open, Right, Right, Open, Open] => "return int4(65536 * 65536, 3 * 0x7fffffff, -0x80000001, 0);";
    wraps_signed: [Right, Right, Right, Open, Open] => "int most = 0x7ffffffe + u.y; return most + u.y < most;";
    cast_fills_aggregate: [Right; 5] => "struct S { int a; uint2 b; }; --- S s = (S)t(u.w); return int4(s.a, s.b, n);";
    ranks_overloads: [Right; 5] => "int f(int a) { return 1; } int f(float a) { return 2; } --- return f(w.x);";
    direct3d_uniforms: [Right; 5] => "uniform int a[2], b = 99; uniform int2 c; --- return int4(a[1], b, c);";
    bounds_texels: [Right, Open, Open, Right, Right] => "Texture2D<int4> map; --- return map.Load(int3(99 + u.x, 0, 0));";
    direct3d11_registers: [Right; 5] => "RWTexture2D<int> map; --- return map[w.xy];";
    declares_as_fxc: [Right; 5] => "int4 main() : SV_Target; [earlydepthstencil] --- return u;";
    stores_any_type: [Right; 5] => "RWByteAddressBuffer raw; --- if (u.x) raw.Store(0, 1.5); return raw.Load(0);";
    allows_for_redeclaration: [Right; 5] => "int i = 7; for (int i = 0; i < 3; i++); return i;";
    allows_fall_through:
        [Refused, Right, Right, Right, Right] => "switch (u.x) { case 0: t(1); case 1: t(2); break; } return n;",
        [Refused, Right, Right, Right, Right] => "switch (u.y) { case 0: discard; case 1: t(2); break; } return n;";
    allows_continue_in_switch:
        [Refused, Right, Right, Right, Right] => "for (int i = 0; i < u.w; i++) { switch (i) { case 1: continue; } t(i); } return n;";
    allows_vector_index_store: [Refused, Right, Right, Right, Right] => "int4 v = 0; v[u.y] = 5; return v;";
    allows_field_index_store:
        [Refused, Right, Right, Right, Right] => "struct S { int a[2]; }; --- S s = (S)0; s.a[u.y] = 5; return s.a[1];",
        [Right; 5] => "struct S { int a[2]; }; --- S s[2] = (S[2])0; s[0].a[u.y] = 5; return s[0].a[1];";
    allows_run_time_unroll:
        [Refused, Right, Right, Refused, Refused] => "[unroll] for (int i = 0; i < u.w; i++) t(i); return n;";
    allows_flattened_jump: [Right; 5] => "for (; n < 9; n++) { [flatten] if (n == u.w) break; } return n;";
    allows_vector_logic: [Right, Right, Refused, Right, Refused] => "return int4(u.xy && u.yy, u.xy ? 1 : 2);";
    allows_branching_case_end:
        [Right; 5] => "switch (u.x) { case 0: if (u.y) { n = 1; break; } else break; default: n = 2; break; } return n;";
    allows_constant_zero: [Refused, Right, Right, Right, Right] => "if (u.x) return u.y / 0; return 1;";
    allows_propagated_zero: [Refused, Open, Open, Open, Open] => "int zero = 0; int quotient = u.y / zero; return 1;";
    allows_literal_of_either_sign: [Refused; 5] => "int f(int a) { return 1; } int f(uint a) { return 2; } --- return f(3);";
    allows_loose_widths:
        [Refused; 5] => "int a[2] = { 1, 2 }; int1 i = u.y; return a[i];",
        [Refused; 5] => "void f(out int a) { a = 1; } --- int2 v; f(v); return v.x;";
    allows_scalar_for_vector:
        [Refused, Right, Right, Right, Right] => "void f(inout int2 a) { a += int2(1, 2); } --- int x = u.y; f(x); return x;";
    allows_run_time_default: [Refused, Right, Right, Right, Right] => "uniform int a; uniform int b = a + 5; --- return b;";
    allows_loose_declarations:
        [Refused, Right, Right, Right, Right] => "cbuffer Mixed { int a; Texture2D map : register(t1); }; --- return u;";
    allows_repeated_attribute: [Refused, Right, Right, Right, Right] => "[branch] [branch] if (u.y) n = 1; return n;";
    allows_bitwise_bool_update: [Refused, Right, Right, Right, Right] => "bool b = u.x; b |= true; return b;";
    allows_arithmetic_bool_update:
        [Refused; 5] => "bool b = u.x; b += 1; return b;",
        [Refused; 5] => "bool b = u.x; b++; return b;";
    allows_void_return: [Refused, Right, Right, Right, Right] => "void f() { n = 3; } void g() { return f(); } --- g(); return n;";
    allows_methods:
        [Right; 5] => "namespace N { struct B { int a; void up() { a++; } }; } --- N::B b = { u.z }; b.up(); return b.a;",
        [Right; 5] => "struct B { int a; }; struct D : B { int b; }; --- D d; d.a = u.y; d.b = u.z; return d.a + d.b;";
    allows_enumerations: [Refused, Right, Right, Right, Right] => "enum E { A = 3, B }; --- return int4(B, sizeof(int3), 0, 0);";
    allows_templates:
        [Refused, Refused, Right, Refused, Right] => "template<typename T> T twice(T x) { return x + x; } --- return twice(u);",
        [Refused, Refused, Right, Refused, Right] => "struct P { uint a : 4; int b : 4; }; --- P p = { w.w, -u.z }; return p.a + p.b;";
    has_unsigned_sign: [Right; 5] => "return sign(w << 30);";
}

fn assert_column(dialect: Dialect, column: usize, target: &str) {
    let probes = probes(dialect, column);
    let shaders: Vec<String> = probes.iter().map(|probe| shader(probe.text)).collect();
    let [real, own] = [target, "builtin-spirv"].map(|target| judge(&shaders, target, dialect));
    let mut wrong = Vec::new();
    for (index, Probe { rule, text, outcome }) in probes.iter().enumerate() {
        let verdicts = [&real, &own].map(|judgements| judgements[index]["verdict"].as_str().unwrap());
        if verdicts != outcome.verdicts() {
            wrong.push(format!("{rule}: {verdicts:?} for {text}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    // Only the generator reads this cell, so no verdict shows it.
    assert!(dialect.rules().has_unsigned_sign);
}

/// A probe with uniforms of its own goes without the prelude, since a shader has one constant buffer.
fn shader(text: &str) -> String {
    let (declarations, body) = text.split_once("---").unwrap_or(("", text));
    let prelude = if declarations.starts_with("uniform") { "// inputs: 1 2 3 4 5 6 7 8\n" } else { PRELUDE };
    format!("{prelude}{declarations}\nint4 main() : SV_Target {{ {body} }}\n")
}

#[test]
fn fxc() {
    assert_column(Dialect::Fxc, 0, "fxc");
}

#[test]
fn dxc_2018() {
    assert_column(Dialect::Dxc2018, 1, "dxc-2018");
}

#[test]
fn dxc_2021() {
    assert_column(Dialect::Dxc2021, 2, "dxc");
}

#[test]
fn dxil_2018() {
    assert_column(Dialect::Dxil2018, 3, "dxc-dxil-2018");
}

#[test]
fn dxil_2021() {
    assert_column(Dialect::Dxil2021, 4, "dxc-dxil");
}
