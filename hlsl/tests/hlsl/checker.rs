//! What is a shader, what is an error in one, and what is a feature that we lack.

use hlslsmith_hlsl::ErrorKind::{self, Invalid, Unsupported};
use hlslsmith_hlsl::typed::{ExprKind, StmtKind};
use hlslsmith_hlsl::{Dialect, Sources};
use hlslsmith_machine::{Slot, Stage};

use crate::{EVERYTHING, compile, shader};

/// Each row is a text for [`shader`], a part of the message, and the text that the error points at.
#[track_caller]
fn assert_errors(kind: ErrorKind, rows: &[(&str, &str, &str)]) {
    for &(text, message, place) in rows {
        let text = if text.contains("main(") { text.to_owned() } else { shader(text) };
        let Err(error) = compile(&text, Dialect::Fxc) else { panic!("accepted:\n{text}") };
        let pointed = &text[error.span.start as usize..error.span.end as usize];
        assert!(
            error.kind == kind && error.message.contains(message) && pointed.starts_with(place),
            "{:?} {}",
            error.kind,
            Sources::new("test.hlsl", &text).render(&error)
        );
    }
}

#[test]
fn every_dialect_accepts_every_construct() {
    for &dialect in Dialect::ALL {
        compile(EVERYTHING, dialect).unwrap();
    }
}

#[test]
fn odd_but_valid() {
    for text in [
        "vector v = 1; vector<uint, 2> w = v; unsigned int n = w.y; DWORD d = n; Vector x = v;",
        "typedef float2 float; float f = { 1, 2 };",
        "struct S { const int a; } s = { 1 }; struct S t = s; S r = t;",
        "int line = 1, sample = 2, point = line + sample;",
        "float a[2][3] = (float[2][3])0; float b[6] = a; float4 c[] = { b, 1, 2, };",
        "const int n = 2; int a[n * n]; switch (u.x) { case n: break; }",
        "float4 p; (float4)p = 1; (float2)p = 2;",
        "void f(out float4 o) { o = 1; } --- int4 x; f((float4)x);",
        "void f(inout const int a) {} --- int x = 1; f(x);",
        "int f(); int unused() { return f(); } ---",
        "[shader(\"pixel\")] [unknown(1)] void f(void) {} ---",
        "cbuffer Unused { float4 a : packoffset(c0); float b : packoffset(c0.y); } ---",
        "float abs(bool b) { return 1; } --- abs(true);",
    ] {
        let text = shader(text);
        match compile(&text, Dialect::Fxc) {
            Ok(program) => assert!(program.refusals.is_empty(), "{text}\n{:?}", program.refusals),
            Err(error) => panic!("{}", Sources::new("test.hlsl", text).render(&error)),
        }
    }
}

#[test]
fn syntax_errors() {
    assert_errors(
        Invalid,
        &[
            ("int a = 1 int b;", "expected `,` or `;`", "int"),
            ("int a = 09;", "is not a number", "09"),
            ("int a = 1 @ 2;", "expected", "@"),
            ("int if;", "expected", "if"),
            ("/* open", "never closed", "/*"),
            ("[loop, fastopt] for (;;);", "expected `]`", ","),
            ("struct { int a; };", "expected a name", ";"),
            ("typedef float f; struct f a;", "not a struct", "f"),
            ("typedef float2 dword; ---", "already a type", "dword"),
            ("// inputs: 1 x\nvoid main() {}", "not a 32-bit word", "x"),
            ("// dialect: gcc\nvoid main() {}", "unknown dialect", "gcc"),
        ],
    );
}

#[test]
fn errors_of_name_and_type() {
    assert_errors(
        Invalid,
        &[
            ("y = 1;", "not declared", "y"),
            ("int a; float a;", "already declared", "a"),
            ("float4 a = u.xy;", "cannot convert `uint2` to `float4`", "u.xy"),
            ("int a[2] = { 1, 2, 3 };", "takes 2 components, not 3", "{"),
            ("int a[2] = { 1, 2 }; float b[2] = a;", "cannot convert", "a"),
            ("int a[u.x];", "must be a constant", "u.x"),
            ("int a[0];", "must be positive", "0"),
            ("u.xy.z;", "no member `z`", "u.xy.z"),
            ("int2 a; a.xx = 1;", "cannot repeat", "a.xx"),
            ("u = 1;", "cannot be changed", "u"),
            ("const int a = 1; a++;", "cannot be changed", "a"),
            ("float a; (int)a = 1;", "not a variable", "(int)a"),
            ("1.0 << 1;", "only integers", "1.0"),
            ("if (u.xy);", "expected a scalar", "u.xy"),
            ("u.xyz ? u : u;", "cannot choose", "u.xyz"),
            ("break;", "outside any loop", "break"),
            ("switch (u.x) { case 2: case 1 + 1: break; }", "same label twice", "1 + 1"),
            ("[unroll] [loop] for (;;);", "cannot go with", "loop"),
        ],
    );
}

#[test]
fn what_no_lane_could_be_marked_for_is_unsupported() {
    assert_errors(
        Unsupported,
        &[
            ("static int a[3 + -true]; --- a[0];", "a constant in which", "3 + -true"),
            (
                "int main() : SV_Target { return 1; } static int a = main();",
                "calls of the entry point",
                "main()",
            ),
        ],
    );
}

#[test]
fn errors_in_functions() {
    assert_errors(
        Invalid,
        &[
            ("void f(); void g() { f(); } void f() { g(); } ---", "recursively", ""),
            ("void f(); --- f();", "never defined", "f()"),
            ("void f() {} void f() {} ---", "defined twice", "void f"),
            ("void f(); static void f() {} ---", "does not match", "static"),
            ("void f(inout int a) {} --- f(1);", "not a variable", "1"),
            ("void f(out const int a) {} ---", "cannot go with", "a"),
            ("void f(int a = 1, int b) {} ---", "needs a default", "b"),
            ("void f(int a) {} void f(float a) {} --- f(true);", "several overloads", "f(true)"),
            ("void f(float a) {} void f(float1 a) {} --- f(1.0);", "several overloads", "f(1.0)"),
            ("lit(u.xy, 1, 1);", "no function `lit`", "lit"),
            ("min(1);", "no function `min` takes (int)", "min"),
            ("float4 main() { return 0; }", "needs a semantic", "float4"),
            ("static void main() {}", "no function `main`", ""),
            ("void main(float2 a : A, int2 b : a0) {}", "two types", "b"),
            ("[numthreads(1, 1, 1)] void main() { discard; }", "only a pixel shader", "discard"),
        ],
    );
}

#[test]
fn unsupported_features_are_named() {
    assert_errors(
        Unsupported,
        &[
            ("RAY_FLAG_NONE;", "ray tracing", "RAY_FLAG"),
            ("dx::HitObject hit;", "the namespace `dx`", "dx"),
            ("SubpassInput i; --- i;", "subpass inputs", "SubpassInput"),
            ("1.#INF;", "1.#INF", "1."),
            ("'a';", "character literals", "'"),
            ("RayTMin();", "ray tracing", "RayTMin"),
            ("SetMeshOutputCounts(1, 1);", "mesh shaders", "SetMesh"),
            ("Texture2DMS<int> t; --- t;", "multisampling", "Texture2DMS"),
            ("QuadAny(true);", "wave operations", "Quad"),
            ("sizeof(min16float);", "minimum-precision", "sizeof"),
            ("u.x + 0x100000000u;", "64 bits", "0x1"),
            ("groupshared int g = 1; --- g;", "groupshared", "g ="),
            ("auto a = 1;", "deduced types", "auto"),
        ],
    );
}

#[test]
fn overloads_are_ranked_as_by_fxc() {
    for (argument, better, worse) in [
        ("float", "float", "float2"),
        ("float", "float2", "half"),
        ("half", "float", "int"),
        ("int", "bool2", "float"),
        ("int", "uint", "float"),
        ("int4", "float4", "int2"),
        ("uint2", "uint", "int"),
    ] {
        let text = format!(
            "int f({worse} a) {{ return 0; }} bool f({better} a) {{ return 1; }} --- f(({argument})u.x);"
        );
        let program = compile(&shader(&text), Dialect::Fxc).unwrap();
        let StmtKind::Expr(call) = &program.functions[program.entry.function.0].body[0].kind else {
            panic!()
        };
        assert!(matches!(call.kind, ExprKind::Call(..)) && call.ty.to_string() == "bool", "{text}");
    }
}

#[test]
fn the_stage_and_the_slots_come_from_the_entry_point() {
    let entry = |text| compile(text, Dialect::Fxc).unwrap().interface;
    let vertex = entry("void main(float4 p : POSITION, out float t[2] : tex, out float4 o : sv_PoSiTiOn) {}");
    let outputs: Vec<_> =
        vertex.outputs.iter().map(|output| (output.slot, output.semantic.as_str())).collect();
    assert_eq!(vertex.stage, Stage::Vertex);
    assert_eq!(outputs, [(Slot::User(0), "tex"), (Slot::User(1), "tex1"), (Slot::Position, "sv_PoSiTiOn")]);
    assert_eq!(
        entry("[numthreads(8, 4 + 4, 1)] void main() {}").stage,
        Stage::Compute { threads: [8, 8, 1] }
    );
}
