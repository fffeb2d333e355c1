//! Declarations on which fxc and DXC differ, or that depend on the profile.

use hlslsmith_hlsl::Dialect::{Dxc2021, Fxc};
use hlslsmith_hlsl::ErrorKind;
use hlslsmith_machine::Stage;

use crate::{Case, Dialect, Error, Program, Sources, compile, shader};

fn with_profile(profile: &str, text: &str, dialect: Dialect) -> Result<Program, Error> {
    let mut case = Case::parse(&mut Sources::new("test.hlsl", shader(text)))?;
    case.options.set(hlslsmith_hlsl::Flag::Profile(profile.parse().unwrap()));
    case.check(dialect)
}

#[test]
fn what_only_fxc_refuses() {
    let is_refused =
        |profile, text, dialect| !with_profile(profile, text, dialect).unwrap().refusals.is_empty();
    for (text, by_5_0, by_5_1) in [
        ("half h; ---", true, true),
        ("float ConstantBuffer; ---", false, true),
        ("RWBuffer<int> b : register(u0); --- b[0] = 1;", true, false),
        ("RWBuffer<int2> b; --- b[0].x = 1;", true, true),
        ("RWBuffer<int2> b; --- b[0].yx = 1;", false, false),
        ("cbuffer B { float a; Texture2D t : register(t1); } ---", true, true),
        ("cbuffer B { float a : packoffset(c0); Texture2D t : register(t1); } ---", false, false),
        (
            "Texture2D t; cbuffer B { SamplerState s : packoffset(c1); } --- t.SampleLevel(s, 0, 0);",
            true,
            true,
        ),
        ("cbuffer B { SamplerState s : packoffset(c1); } ---", false, false),
        ("struct S { int a; }; ConstantBuffer<S> f(S s) { return s; } ---", true, true),
    ] {
        let refused = [
            is_refused("ps_5_0", text, Fxc),
            is_refused("ps_5_1", text, Fxc),
            is_refused("ps_6_0", text, Dxc2021),
        ];
        assert_eq!(refused, [by_5_0, by_5_1, false], "{text}");
    }
}

#[test]
fn registers_as_the_model_has_them() {
    let first = |profile, text| {
        with_profile(profile, text, Fxc)
            .map(|it| it.interface.resources.last().unwrap().register.unwrap().number)
    };
    assert_eq!(
        ["ps_5_0", "ps_5_1"].map(|profile| first(profile, "RWBuffer<int> b; --- b[0] = 1;")),
        [Ok(1), Ok(0)]
    );
    let misfit = "cbuffer B { Buffer<int> t : register(s2); } --- t[0];";
    assert!(first("ps_5_0", misfit) == Ok(0) && first("ps_5_1", misfit).is_err());
}

#[test]
fn a_texel_is_at_most_four_numbers() {
    for text in ["struct S { float3 a; float2 b; }; Buffer<S> b; ---", "typedef float A[2]; Buffer<A> b; ---"]
    {
        assert_eq!(compile(&shader(text), Fxc).unwrap_err().kind, ErrorKind::Invalid);
    }
}

#[test]
fn the_size_of_a_group() {
    let width = |text, dialect| match compile(text, dialect)
        .ok()
        .filter(|it| it.refusals.is_empty())?
        .interface
        .stage
    {
        Stage::Compute { threads } => Some(threads[0]),
        _ => None,
    };
    for (text, expected) in [
        ("[numthreads(2, 1, 1)] void main(); [numthreads(3, 1, 1)] void main() {}", [Some(2), Some(3)]),
        ("[numthreads(2, 1, 1)] void main(); void main() {}", [Some(2), Some(2)]),
        ("static int n = 5; [numthreads(n, 1, 1)] void main() {}", [Some(5), None]),
        ("static int n = 5; [numthreads(n++, 1, 1)] void main() {}", [None, None]),
        ("[numthreads(2.0, 1, 1)] void main() {}", [None, None]),
        ("[NumThreads(2, 1, 1)] void main() {}", [None, Some(2)]),
    ] {
        assert_eq!([Fxc, Dxc2021].map(|dialect| width(text, dialect)), expected, "{text}");
    }
}
