//! Holds each cell of the `fxc`, `dxc2018` and `dxc2021` dialects to the real compiler.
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

/// Each rule has its probes, with their outcomes in fxc, DXC 2018 and DXC 2021. The pattern names every field, so a
/// rule without a probe does not compile.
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
        [Right; 3] => "u.x && t(1); u.y || t(2); u.y ? t(3) : t(4); return n;",
        [Right, Bug, Right] => "bool skipped = false && t(1); return n;";
    for_variable_leaks: [Right; 3] => "int i = 7; { for (int i = 0; i < 3; i++); return i; }";
    unroll_count_truncates:
        [Right, Bug, Bug] => "[unroll(2)] for (int i = 0; i < 5 + u.x; i++) n++; return n;",
        [Bug; 3] => "[unroll(2)] do n++; while (n < 5); return n;",
        [Right; 3] => "[unroll(5)] for (int i = 0; i < 5 + u.x; i++) n++; return n;";
    unroll_count_skips_test: [Right, Open, Open] => "[unroll(2)] while (n++ < 2 + u.x); return n;";
    count_types_literal: [Right; 3] => "return int4(-8 >> w.y, (1 << w.y) < -1, (u.y ? -8 : 8) >> w.y, -8 >> u.y);";
    masks_shifts:
        [Right; 3] => "int a = 1; return int4(a << 33, u.y << (u.y + 32), w.w >> (w.y + 32), 0);",
        [Right, Bug, Bug] => "return 8u >> 33;";
    total_division:
        [Right, Open, Open] => "return int4(w.w / w.x, w.w % w.x, u.w / u.x, -u.w / u.x);",
        [Open; 3] => "return w.x / w.x;";
    total_clamp:
        [Right, Open, Open] => "return clamp(u.z, u.w, u.y);",
        [Open; 3] => "return clamp(0, 5, 1);";
    rounds_to_even:
        [Right; 3] => "return round(u + 0.5);",
        [Open, Right, Right] => "return round(float4(2.5, -2.5, 0.5, -1.5));";
    signed_remainder: [Right; 3] => "return int4(-7 % 3, 7 % -3, (u.x - 7) % u.w, 7 % -u.w);";
    indexes_by_dot_product: [Open, Right, Right] => "float2 v = asfloat(uint2(w.x, ~w.x)); return 1 + v[u.x];";
    widens_compounds: [Right; 3] => "int a = u.z, b = -u.z; a -= 1.5; b /= w.z; return int4(a, b, 0, 0);";
    zeroes_statics: [Right; 3] => "static int g, a[2]; --- static int l; return int4(g, a[u.y], l, 1);";
    orders_operands:
        [Right; 3] => "int a = 1, b = 1; a += (a = 10); int c = b + (b = 10); t(1) + t(2); return int4(a, c, n, 0);";
    orders_scaling: [Right, Open, Open] => "float2 product = (float)t(1) * float2(t(2), 0); return n;";
    orders_parts: [Right; 3] => "int2 v = int2(t(1), t(2)); int a[2] = { t(3), t(4) }; return n;";
    orders_arguments:
        [Right, Open, Open] => "void f(int a, int b) {} --- f(t(1), t(2)); int most = max(t(3), t(4)); return n;",
        [Right, Open, Refused] => "int2 picked = t(1).xx ? t(2) : t(3); return n;";
    index_runs_first: [Right, Open, Open] => "int a[2][2] = { 1, 2, 3, 4 }; int x = a[t(1)][t(3) & 1]; return n;";
    value_runs_first: [Open, Right, Right] => "int a[2] = { 0, 0 }; a[t(1)] = t(2); a[t(3) & 1] += t(4); return n;";
    copies_arguments:
        [Right, Bug, Bug] => "int f(inout int a) { a = 5; return n; } --- return f(n);",
        [Right, Bug, Bug] => "void f(inout int a, inout int b) { a++; b++; } --- int x = u.y; f(x, x); return x;",
        [Bug, Right, Right] => "void f(out int a) { a = 7; n = 1; } --- int a[2] = { 1, 2 }; f(a[n]); return a[0];";
    copies_back_in_order:
        [Right, Open, Open] => "void f(out int a, out int b) { b = 2; a = 1; } --- int x; f(x, x); return x;";
    literals_are_int: [Open; 3] => "return 0xffffffff < u.y;";
    wraps_literals: [Open, Right, Right] => "return int4(65536 * 65536, 3 * 0x7fffffff, -0x80000001, 0);";
    cast_fills_aggregate: [Right; 3] => "struct S { int a; uint2 b; }; --- S s = (S)t(u.w); return int4(s.a, s.b, n);";
    ranks_overloads: [Right; 3] => "int f(int a) { return 1; } int f(float a) { return 2; } --- return f(w.x);";
    direct3d_uniforms: [Right; 3] => "uniform int a[2], b = 99; uniform int2 c; --- return int4(a[1], b, c);";
    allows_for_redeclaration: [Right; 3] => "int i = 7; for (int i = 0; i < 3; i++); return i;";
    allows_fall_through:
        [Refused, Right, Right] => "switch (u.x) { case 0: t(1); case 1: t(2); break; } return n;",
        [Refused, Right, Right] => "switch (u.y) { case 0: discard; case 1: t(2); break; } return n;";
    allows_continue_in_switch:
        [Refused, Right, Right] => "for (int i = 0; i < u.w; i++) { switch (i) { case 1: continue; } t(i); } return n;";
    allows_vector_index_store: [Refused, Right, Right] => "int4 v = 0; v[u.y] = 5; return v;";
    allows_field_index_store:
        [Refused, Right, Right] => "struct S { int a[2]; }; --- S s = (S)0; s.a[u.y] = 5; return s.a[1];",
        [Right; 3] => "struct S { int a[2]; }; --- S s[2] = (S[2])0; s[0].a[u.y] = 5; return s[0].a[1];";
    allows_run_time_unroll:
        [Refused, Right, Right] => "[unroll] for (int i = 0; i < u.w; i++) t(i); return n;";
    allows_flattened_jump: [Right; 3] => "for (; n < 9; n++) { [flatten] if (n == u.w) break; } return n;";
    allows_vector_logic: [Right, Right, Refused] => "return int4(u.xy && u.yy, u.xy ? 1 : 2);";
    allows_branching_case_end:
        [Right; 3] => "switch (u.x) { case 0: if (u.y) { n = 1; break; } else break; default: n = 2; break; } return n;";
    allows_constant_zero: [Refused, Right, Right] => "if (u.x) return u.y / 0; return 1;";
    allows_propagated_zero: [Refused, Open, Open] => "int zero = 0; int quotient = u.y / zero; return 1;";
    allows_literal_of_either_sign: [Refused; 3] => "int f(int a) { return 1; } int f(uint a) { return 2; } --- return f(3);";
    allows_loose_widths:
        [Refused; 3] => "int a[2] = { 1, 2 }; int1 i = u.y; return a[i];",
        [Refused; 3] => "void f(out int a) { a = 1; } --- int2 v; f(v); return v.x;";
    allows_scalar_for_vector:
        [Refused, Right, Right] => "void f(inout int2 a) { a += int2(1, 2); } --- int x = u.y; f(x); return x;";
    allows_run_time_default: [Refused, Right, Right] => "uniform int a; uniform int b = a + 5; --- return b;";
    allows_repeated_attribute: [Refused, Right, Right] => "[branch] [branch] if (u.y) n = 1; return n;";
    allows_bitwise_bool_update: [Refused, Right, Right] => "bool b = u.x; b |= true; return b;";
    allows_arithmetic_bool_update:
        [Refused; 3] => "bool b = u.x; b += 1; return b;",
        [Refused; 3] => "bool b = u.x; b++; return b;";
    has_unsigned_sign: [Right; 3] => "return sign(w << 30);";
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
