//! Undefined behaviour, poison, and what SPIR-V leaves to the device.

use hlslsmith_machine::Lane;

use super::{UNSET, assert_lanes, run, shader, word};

/// Checks in which lanes `code` has undefined behaviour, although nothing uses its result.
#[track_caller]
fn assert_undefined(code: &str, is_undefined: impl Fn(u32) -> bool) {
    assert_lanes(&format!("{code}\nOpStore %out %c7\nOpReturn"), |lane| {
        if is_undefined(lane) { Lane::Undefined } else { word(7) }
    });
}

#[test]
fn undefined_behaviour_needs_no_use_of_the_result() {
    assert_undefined("%it = OpUDiv %uint %c1 %column", |lane| lane % 8 == 0);
    assert_undefined("%it = OpSRem %uint %c1 %undef", |_| true);
    assert_undefined("%it = OpVectorExtractDynamic %uint %pixel %lane", |lane| lane >= 4);
    assert_undefined("%it = OpVectorInsertDynamic %uint4 %pixel %c1 %lane", |lane| lane >= 4);
    let conversion =
        "%less = OpISub %uint %lane %c3\n%real = OpConvertSToF %float %less\n%it = OpConvertFToU %uint %real";
    assert_undefined(conversion, |lane| lane < 3);
    let load = "! %array = OpTypeArray %uint %c5
        ! %to_array = OpTypePointer Private %array
        ! %to_word = OpTypePointer Private %uint
        ! %a = OpVariable %to_array Private
        %at = OpAccessChain %to_word %a %lane
        %it = OpLoad %uint %at";
    assert_undefined(load, |lane| lane >= 5);
}

#[test]
fn a_broken_promise_not_to_wrap_is_undefined_behaviour() {
    assert_undefined("@ OpDecorate %it NoUnsignedWrap\n%it = OpISub %uint %lane %c3", |lane| lane < 3);
    assert_undefined("@ OpDecorate %it NoSignedWrap\n%it = OpISub %uint %lane %c3", |_| false);
    assert_undefined("@ OpDecorate %it NoSignedWrap\n%it = OpShiftLeftLogical %uint %lane %c28", |lane| {
        lane >= 8
    });
}

#[test]
fn zero_absorbs_an_undefined_value_but_not_poison() {
    let times_zero =
        |value: &str| format!("%it = {value}\n%zero = OpIMul %uint %it %c0\nOpStore %out %zero\nOpReturn");
    assert_lanes(&times_zero("OpCopyObject %uint %undef"), |_| word(0));
    assert_lanes(&times_zero("OpLoad %uint %v"), |_| UNSET);
    assert_lanes(
        &times_zero("OpShiftLeftLogical %uint %c1 %lane"),
        |lane| if lane < 32 { word(0) } else { UNSET },
    );
}

#[test]
fn the_device_chooses_how_to_round_a_half_and_how_far_to_relax() {
    let loose = |code: &str| {
        let halves = "! %half = OpConstant %float 0.5\n%real = OpConvertUToF %float %lane\n%x = OpFMul %float %real %half";
        run(
            &shader(&format!("{halves}\n{code}\n%bits = OpBitcast %uint %it\nOpStore %out %bits\nOpReturn")),
            &[],
        )
        .fates[0]
            .loose
    };
    assert_eq!(loose("%it = OpExtInst %float %glsl Round %x"), 0xaaaa_aaaa_aaaa_aaaa);
    assert_eq!(loose("%it = OpExtInst %float %glsl RoundEven %x"), 0);
    assert_eq!(loose("%it = OpExtInst %float %glsl SmoothStep %half %x %x"), 0b11);
    assert_eq!(loose("@ OpDecorate %it RelaxedPrecision\n%it = OpFAdd %float %x %x"), u64::MAX);
}
