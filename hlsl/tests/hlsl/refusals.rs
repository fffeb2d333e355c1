//! Shaders with a plain meaning that some compilers refuse.

use hlslsmith_hlsl::Dialect::{
    self, Dxc2018, Dxc2021, Dxil2018, Dxil2021, Fxc, Glslang, Slang, Vkd3d, Vkd3d1,
};

use crate::{compile, shader};

/// `portable` refuses whatever any dialect does.
#[track_caller]
fn assert_refused_by(text: &str, refusing: &[Dialect]) {
    for &dialect in Dialect::ALL {
        let refusals = compile(&shader(text), dialect).unwrap().refusals;
        let expected = refusing.contains(&dialect) || (dialect == Dialect::Portable && !refusing.is_empty());
        assert_eq!(!refusals.is_empty(), expected, "{text} in {dialect}: {refusals:?}");
    }
}

const DIRECT3D: &[Dialect] = &[Fxc, Vkd3d, Vkd3d1];
const STRICT: &[Dialect] = &[Fxc, Vkd3d, Vkd3d1, Dxc2018, Dxc2021, Dxil2018, Dxil2021];

#[test]
fn the_end_of_a_case() {
    assert_refused_by("switch (u.x) { case 0: case 1: { break; } default: return 1; }", &[]);
    assert_refused_by("int a; switch (u.x) { case 0: a = 1; default: break; }", DIRECT3D);
    assert_refused_by("switch (u.x) { default: discard; }", DIRECT3D);
    assert_refused_by("switch (u.x) { default: if (u.y) break; else break; }", &[Vkd3d, Vkd3d1]);
    assert_refused_by("switch (u.x) { case 0: break; default: }", Dialect::ALL);
}

#[test]
fn jumps() {
    assert_refused_by("for (;;) switch (u.x) { default: continue; }", DIRECT3D);
    assert_refused_by("switch (u.x) { default: for (;;) continue; break; }", &[]);
    assert_refused_by("[flatten] if (u.x) return 1;", &[Vkd3d, Vkd3d1]);
}

#[test]
fn loops_that_share_a_name() {
    assert_refused_by("for (int i = 0; i < 1; i++); for (int i = 0; i < 1; i++);", &[Slang]);
}

#[test]
fn vectors() {
    assert_refused_by("int4 v = 0; v[u.x] = 1;", DIRECT3D);
    assert_refused_by("struct S { int a[2]; }; --- S s; s.a[u.x] = 1;", &[Fxc]);
    assert_refused_by("struct S { int a[2]; }; --- S s[2]; s[0].a[u.x] = 1;", &[]);
    assert_refused_by("u && u;", &[Dxc2021, Dxil2021]);
    assert_refused_by("u[(int1)1];", STRICT);
    assert_refused_by("void f(out int a) { a = 1; } --- int4 v; f(v);", STRICT);
    assert_refused_by("void f(inout int2 a) {} --- int v = 0; f(v);", DIRECT3D);
}

#[test]
fn updates_of_a_bool() {
    assert_refused_by("bool b = u.x; b |= true;", &[Fxc]);
    for update in ["b++", "b += 1", "b <<= 1"] {
        assert_refused_by(&format!("bool b = u.x; {update};"), &[Fxc, Dxc2018, Dxc2021, Dxil2018, Dxil2021]);
    }
}

#[test]
fn constants() {
    assert_refused_by("u[4];", Dialect::ALL);
    assert_refused_by("u.x / (1 - 1);", &[Fxc, Vkd3d, Vkd3d1, Glslang, Slang]);
    assert_refused_by("static int one = 1; --- int zero = one - 1; u.x % zero;", DIRECT3D);
    assert_refused_by("int n = 0; n++; u.x / n;", &[]);
    assert_refused_by("int n = 0; if (n != 0) u.x / n;", &[]);
    assert_refused_by("uint k = u.x; ---", DIRECT3D);
}

#[test]
fn a_literal_of_either_sign() {
    let overloads = "void f(int a) {} void f(uint a) {} ---";
    assert_refused_by(&format!("{overloads} f(3);"), &[Fxc, Dxc2018, Dxc2021, Dxil2018, Dxil2021]);
    assert_refused_by(&format!("{overloads} f(3u); f((int)3);"), &[]);
    let overloads = "void f(half a) {} void f(float a) {} ---";
    assert_refused_by(&format!("{overloads} f(1.0);"), &[Fxc, Dxc2018, Dxc2021, Dxil2018, Dxil2021]);
    assert_refused_by(&format!("{overloads} f(1.0f);"), &[]);
}
