//! vkd3d's test format, in each of its spellings.

mod offload;
mod pipeline;

use hlslsmith_exchange::shader_test::Outcome::{self, *};
use hlslsmith_exchange::shader_test::{Event, Settings, run};

fn events(text: &str, settings: &Settings) -> Vec<Event> {
    // The format gives column 0 a meaning, so the tests' own indentation is taken off.
    run("a.shader_test", &text.replace("\n        ", "\n"), settings).unwrap()
}

/// The outcomes of the probes, and of the shaders that did not go as stated, each with a part of its message.
#[track_caller]
fn assert_outcomes(text: &str, expected: &[(Outcome, &str)]) {
    let mut events = events(text, &Settings::default());
    events.retain(|event| event.outcome != CompileMatch);
    let fits = |(event, (outcome, part)): (&Event, &(Outcome, &str))| {
        event.outcome == *outcome && event.message.as_deref().unwrap_or("").contains(part)
    };
    assert!(events.len() == expected.len() && events.iter().zip(expected).all(fits), "{events:#?}");
}

const PASSED: (Outcome, &str) = (Passed, "");

#[test]
fn every_spelling() {
    let shader = "uint4 k; uint4 main() : sv_target { return k + 1; }";
    for (target, header, uniform, probe) in [
        (
            "[rtv 0]",
            "[pixel shader]",
            "uniform 0 uint4 1 02 0x3 -3",
            "probe (0, 0) rgbaui (2, 3, 4, 0xfffffffe)",
        ),
        (
            "[rtv 0]",
            "[pixel shader todo]",
            "uniform 0 int4 1 2 3 -3 % why",
            "probe rtv 0 (3, 3) i32(2, 3, 4, -2);",
        ),
        (
            "[rtv-0]",
            "[pixel-shader]",
            "write cbv-0 (0) u32(1, 2, 3, 4)",
            "probe rtv-0 (0, 0, 4, 4) u32(2, 3)",
        ),
        (
            "[render target 0]",
            "[pixel shader]",
            "uniform 0 uint 1",
            "todo(sm<6) bug(mvk<1.2.11) probe all rui (2)",
        ),
    ] {
        let text = format!(
            "% comment\n{target}\nformat r32g32b32a32-uint\nsize (2d, 4, 4)\n{header}\n{shader}\n[test]\n{uniform}\ndraw quad\n{probe}\n"
        );
        assert_outcomes(&text, &[PASSED]);
        assert_outcomes(&format!("\u{feff}{}", text.replace('\n', "\r\n")), &[PASSED]);
    }
}

#[test]
fn a_wrong_value_fails_unless_it_is_within_the_tolerance() {
    let text = "[pixel shader]
        float a;
        float4 main() : sv_target { return float4(a + 0.2, -0.0, 1, 1); }
        [test]
        uniform 0 float 0.1
        draw quad
        probe (0, 0) rgba (0.3, 0, 1, 1)
        todo probe (5, 6) f32(0.30000007, 0, 1, 1) 1
        probe (5, 6) f32(0.30000007, 0, 1, 1) 2";
    assert_outcomes(text, &[PASSED, (Failed, "the reference gives (0.3, -0.0, 1.0, 1.0) at (5, 6)"), PASSED]);
}

#[test]
fn a_planted_fault_fails_a_back_end() {
    let text = "[pixel shader]
        int m;
        float4 main() : sv_target { int x = 0; do { if (x++ < 9) continue; } while (x < m); return x; }
        [test]
        uniform 0 int 4
        draw quad
        probe (0, 0) r (4)";
    let mut settings = Settings::default();
    assert_eq!(events(text, &settings)[1].outcome, Passed);
    settings.target.options_mut().unwrap().faults.push("do-while-continue".parse().unwrap());
    assert_eq!(
        events(text, &settings)[1].message.as_deref(),
        Some("the TPF gives (10.0) at (0, 0), not (4.0)")
    );
}

#[test]
fn fail_is_honoured() {
    let text = "[pixel shader fail]
        float4 main() : sv_target { return y; }
        [test]
        draw quad
        probe (0, 0) r (0)
        [pixel shader fail(sm<4 | sm>=6) notimpl(glsl & sm<6)]
        % not a line of the shader
        float4 main() : sv_target { return y; }
        [pixel shader fail(sm>=4&sm<6) todo]
        float4 main() : sv_target { return 0; }
        [pixel shader fail]
        float4 main() : sv_target { return QuadAny(true); }";
    assert_outcomes(
        text,
        &[
            (Skipped, "must not compile"),
            (CompileMismatch, "`y` is not declared (line 8)"),
            (CompileMismatch, "compiles, but must not"),
            (CompileSkipped, "after shader model 6.6"),
        ],
    );
}

#[test]
fn the_lowest_model_that_is_allowed_is_used() {
    let text = "[require]
        shader model >= 5.0
        [pixel shader]
        float4 main() : sv_target { return 1; }
        [test]
        draw quad
        if(sm<5) probe (0, 0) r (0)
        if(sm=5 & !d3d12) probe (0, 0) r (1)
        [require]
        shader model < 4.0
        [test]
        probe (0, 0) r (0)
        [require]
        [test]
        if(sm<4.1) probe (0, 0) r (1)";
    assert_outcomes(text, &[(Skipped, "only for sm<5"), PASSED, (Skipped, "shader model < 4.0"), PASSED]);
}

const VARYINGS_AND_DISCARD: &str = "[rtv 0]
        size (2d, 16, 16)
        [vertex shader]
        float k;
        void main(float4 p : position, out float2 t : texcoord, out uint n : N, out float4 o : sv_position)
        { t = p.xy * 16; n = k; o = p; }
        [pixel shader]
        struct In { uint n : n; float2 t : TEXCOORD0; };
        float4 main(In i, float4 p : sv_position) : sv_target { clip(p.x - i.n); return float4(i.t, p.x, i.n); }
        [test]
        clear rtv 0 9 9 9 9
        uniform 0 float 2
        draw quad
        uniform 0 float 0xc
        draw quad
        probe (0, 0, 2, 16) rgba (9, 9, 9, 9)
        probe (2, 0) rgba (-11, 15, 2.5, 2)
        probe (15, 14) rgba (15, -13, 15.5, 12)";

#[test]
fn inputs_are_interpolated_and_a_discarded_pixel_keeps_its_colour() {
    assert_outcomes(VARYINGS_AND_DISCARD, &[PASSED; 3]);
}

#[test]
fn an_input_may_be_declared_twice() {
    let text = "[vertex shader]
        void main(float4 p : position, out float t[2] : T, out float4 o : sv_position) { t[0] = 1; t[1] = 2; o = p; }
        [pixel shader]
        float4 main(float a : T0, float b : T0, float c : T1) : sv_target { a = 9; return float4(a, b, c, 0); }
        [test]
        draw quad
        probe (0, 0) rgba (9, 1, 2, 0)";
    assert_outcomes(text, &[PASSED]);
}

#[test]
fn one_wrong_pixel_fails_a_rectangle() {
    let text = "[pixel shader]
        float4 main(float4 p : sv_position) : sv_target { return all(p.xy == float2(99.5, 70.5)); }
        [test]
        draw quad
        probe (0, 0, 100, 70) r (0)
        probe (0, 0, 100, 100) r (0)";
    assert_outcomes(text, &[PASSED, (Failed, "at (99, 70)")]);
}

#[test]
fn dispatches_change_a_buffer() {
    let text = "[uav 1]
        stride 4
        size (buffer, 200)
        7 8
        [compute shader]
        RWStructuredBuffer<uint> b : register(u1);
          [numthreads(5, 2, 1)]
        void main(uint3 id : SV_DispatchThreadID, uint3 g : SV_GroupID, uint i : SV_GroupIndex)
        { b[id.y * 50 + id.x] += g.x * 100 + i; }
        [test]
        dispatch 10 2 1
        dispatch 1 1 1
        probe uav 1 (1) rui (10)
        probe uav-1 (199) u32(909)";
    assert_outcomes(text, &[PASSED; 2]);
}

#[test]
fn what_cannot_be_judged_is_skipped_with_its_reason() {
    let text = "[pixel shader]
        int n;
        float4 main() : sv_target { int a[2] = { 1, 1 }; while (n == 3); if (n == 1) discard; return a[n]; }
        [test]
        uniform 0 int 2
        draw quad
        probe (0, 0) r (5)
        uniform 0 int 3
        draw quad
        probe (0, 0) r (5)
        draw 3 control point patch list 3
        uniform 0 int 1
        draw quad
        probe (0, 0) r (5)
        uniform 0 int 0
        draw quad
        if(sm<6) todo probe (0, 0) r (5)
        if(sm>=6) probe (0, 0) r (1)
        blend on
        probe (0, 0) r (5)";
    let reasons =
        ["out of range", "does not end", "tessellation", "value for sm>=6", "only for", "`blend` command"];
    assert_outcomes(text, &reasons.map(|reason| (Skipped, reason)));
}

#[test]
fn a_file_that_is_not_in_the_format_is_an_error_with_its_line() {
    for (text, expected) in [
        ("", "a has no sections"),
        ("float4 main();", "a:1: in `float4 main();`: expected a section"),
        ("[pixel shader]\n[loop] for (;;);", "a:2: in `loop`: unknown section"),
        ("[test]\rdraw quad\r", "a:1: lines must end in LF or CRLF"),
        ("[pixel shader fial]", "unknown qualifier `fial`"),
        ("[test]\n\nprob (0, 0) r (1)", "a:3: in `prob (0, 0) r (1)`: unknown command"),
        ("[test]\nprobe (0, 0) r (one)", "`one` is not a number"),
        ("[test]\nprobe (640, 0) r (1)", "outside the size of 640x480"),
        ("[test]\nprobe uav 0 (0) r (1)", "no such buffer"),
        ("[test]\nuniform 4000000000 float 1", "a constant buffer has 16384 words"),
    ] {
        let error = format!("{:#}", run("a", text, &Settings::default()).unwrap_err());
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn mutated_files_never_panic() {
    let original: Vec<&str> =
        VARYINGS_AND_DISCARD.lines().flat_map(|line| line.trim().split(' ').chain(["\n"])).collect();
    let (mut rng, mut judged) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..1000 {
        let mut words = original.clone();
        let spare = rng.choice([
            "0",
            "4294967295",
            "",
            "(",
            "é",
            "dsv",
            original[rng.clone().usize(..original.len())],
        ]);
        words[rng.usize(..original.len())] = spare.unwrap();
        let events = run("a", &words.join(" ").replace("\n ", "\n"), &Settings::default());
        judged += events.iter().flatten().filter(|event| event.outcome == Passed).count();
    }
    assert!(judged > 100);
}

#[test]
fn a_shader_is_read_again_for_the_models_of_a_later_requirement() {
    let text = "[pixel shader]
        float x; float4 main() : sv_target { return round(asin(x) * 20000); }
        [test]
        draw quad
        probe (0, 0) r (1)
        [require]
        shader model >= 6.0
        [test]
        draw quad
        probe (0, 0) r (0)";
    assert_outcomes(text, &[PASSED, PASSED]);
}
