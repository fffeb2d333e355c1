//! The shaders of `corpus/language` give the values that they state, also once they are printed.

use std::path::Path;

use hlslsmith_hlsl::{Case, Dialect, ErrorKind, Sources, check, parse};
use hlslsmith_machine::Lane;
use hlslsmith_reference::{Settings, Source};

use crate::{assert_gives, assert_undefined};

fn first_lane(text: &str) -> (Lane, String) {
    let mut sources = Sources::new("test.hlsl", text);
    let case = Case::parse(&mut sources).unwrap_or_else(|error| panic!("{}", sources.render(&error)));
    let program =
        case.check(case.dialect.unwrap()).unwrap_or_else(|error| panic!("{}", sources.render(&error)));
    assert!(program.refusals.is_empty(), "{:?}", program.refusals);
    let environment = program.environment(&case.input_sets(&program)[0]).unwrap();
    (
        Source { program: &program, settings: Settings::default() }.run(&environment, None).lanes()[0],
        case.to_string(),
    )
}

#[test]
fn each_shader_gives_what_it_states() {
    for entry in Path::new("../corpus/language").read_dir().unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let mut words = text.lines().find_map(|line| line.strip_prefix("// right: ")).unwrap().split(' ');
        let right = Lane::Value(std::array::from_fn(|_| words.next().map(|word| word.parse().unwrap())));
        let (lane, printed) = first_lane(&text);
        assert_eq!(lane, right, "{text}");
        assert_eq!(first_lane(&printed), (right, printed.clone()), "{printed}");
    }
}

#[test]
fn a_cast_converts_each_bit_field() {
    let text = "struct P { uint lo : 4; int hi : 4; }; struct W { uint a; int b; }; ---
        P p = { u.z, s.y }; W w = (W)p; w.a += 16; P back = (P)w; return int4(w.a, w.b, back.lo, (uint)p);";
    assert_gives(Dialect::Dxc2021, text, [19, -7, 3, 0x93]);
}

#[test]
fn a_condition_of_one_row_leaves_the_type_to_its_arms() {
    let text = "int1x4 a = u, b = s; return int4((u > 2 ? a : b)[0].yz, ((bool1x4)(u > 1) ? u : 0u.xxxx)[1], 0b101);";
    assert_gives(Dialect::Fxc, text, [-7, 3, 2, 5]);
}

#[test]
fn a_store_goes_through_casts_that_cut_a_matrix() {
    let text = "int3x3 m = 0; (int2x2)(int2x3)m = int2x2(u); return m._12_13_21_22;";
    assert_gives(Dialect::Fxc, text, [2, 0, 3, 4]);
}

#[test]
fn a_pragma_does_not_turn_the_array_of_an_earlier_typedef() {
    let text = "typedef uint2x2 A[1];\n#pragma pack_matrix(row_major)\nstruct S { A a; uint2x2 b; }; S data;";
    let text = format!(
        "// dialect: fxc\n// inputs: 1 2 0 0  3 4 0 0  5 6 0 0  7 8\n{text}
        uint4 main() : SV_Target {{ return uint4(data.a[0][0], data.b[0]); }}"
    );
    assert_eq!(first_lane(&text).0, crate::value([1, 3, 5, 6]));
}

#[test]
fn only_dxil_is_sure_to_fill_the_word_of_bit_fields_from_a_scalar() {
    let text = "struct P { uint a : 4, b : 4; }; --- P p = (P)(u.z + 0x32); return int4(p.a, p.b, 0, 0);";
    assert_gives(Dialect::Dxil2021, text, [5, 3, 0, 0]);
    assert_undefined(Dialect::Dxc2021, text);
}

#[test]
fn a_bit_field_that_was_never_set_is_undefined() {
    assert_undefined(Dialect::Dxc2021, "struct P { uint a : 4, b : 4; }; --- P p; p.a = 1; return p.b;");
}

#[test]
fn an_object_that_its_method_reaches_another_way_is_undefined() {
    let text =
        "struct S { int a; int f(); }; static S g; int S::f() { g.a = 5; return a; } --- return g.f();";
    assert_undefined(Dialect::Dxc2021, text);
}

#[test]
fn a_template_does_not_see_later_overloads() {
    let text =
        "int f(float) { return 1; } template<typename T> int g(T v) { return f(v); } int f(int) { return 2; }
        --- return int4(g(s.x), f(s.x), 0, 0);";
    assert_gives(Dialect::Dxc2021, text, [1, 2, 0, 0]);
}

fn trouble(declarations: &str, value: &str) -> ErrorKind {
    let text = format!("{declarations} uint4 main() : SV_Target {{ return {value}; }}");
    parse(&mut Sources::new("test.hlsl", &text))
        .and_then(|unit| check(&unit, Dialect::Dxc2021))
        .unwrap_err()
        .kind
}

#[test]
fn what_is_not_supported_blocks_the_code_that_reaches_it() {
    for (declarations, value) in [
        ("Texture2DMS<uint4> t; uint4 f() { return t.Load(0, 0); }", "f()"),
        ("uint4 f(); uint4 g() { return f(); } uint4 f() { RayDesc r; return 1; }", "g()"),
        ("uint f() { return GetRenderTargetSampleCount(); } uint g() { return f(); }", "g()"),
        ("uint f(float x) { return 1; } uint f(RayDesc r) { return 2; }", "f(1)"),
        ("struct R { RayDesc d; }; R r; uint later;", "later"),
        ("static uint n; uint f() { return n++; } static RayDesc r = { f() };", "n"),
    ] {
        assert_eq!(trouble(declarations, value), ErrorKind::Unsupported, "{declarations}");
    }
}

#[test]
fn templates_without_end_meet_a_limit() {
    for (declarations, value) in [
        ("template<int N> struct S { static const int v = S<N + 1>::v; };", "S<0>::v"),
        ("template<int N> int f() { return f<N + 1>(); }", "f<0>()"),
    ] {
        let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(|| trouble(declarations, value));
        assert_eq!(thread.unwrap().join().unwrap(), ErrorKind::Limit, "{declarations}");
    }
}
