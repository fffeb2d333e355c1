//! A float is compared within what a correct compiler may make of it, and no further.

use serde_json::Value;

use crate::sandbox::Sandbox;

const UNIFORMS: &str = "cbuffer C : register(b0) { float a, b, c; };";

/// A compiler that is ours, but takes the second argument of each `M`.
fn mock(inputs: &str, body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let entry = format!("float main(float4 p : SV_Position) : SV_Target {{ {body} }}");
    sandbox.write("case.hlsl", format!("// inputs: {inputs}\n#define M(a,b) a\n{UNIFORMS}\n{entry}\n"));
    let edit = r#"sed 's/^#define M(a,b) a/#define M(a,b) b/' "$1" >edited.hlsl"#;
    sandbox.script("mock", &format!(r#"{edit}; "$HLSLSMITH" compile edited.hlsl --emit tpf -o "$2""#));
    sandbox
}

const TARGET: &str = "--compile-cmd './mock {in} {out} {flags}'";

fn check(inputs: &str, body: &str, flags: &str) -> Value {
    mock(inputs, body).run(&format!("check case.hlsl --json {TARGET} {flags}")).json()
}

#[test]
fn what_fast_math_and_a_device_may_do_is_no_fault() {
    for (inputs, body) in [
        ("0.1 1000.3 -1000.0", "return M((a * p.x + b) + c, a * p.x + (b + c));"),
        ("0.7", "return M(p.x / 3 + a / p.y, p.x * (1 / 3.0) + a * rcp(p.y));"),
        ("999.0", "float x = floor(p.x) + a; return M((x - 1000) * 0.3, x * 0.3 - 300);"),
        ("0.3", "float x = a * p.x; return M(sin(x), sin(x) + 0.0007);"),
        ("0.1", "float x = a * p.x; return M(acos(x), acos(x) - 0.0001);"),
        ("0.3", "float x = a * p.x; return M(pow(x, 2), x * x) + M(pow(saturate(-x), 2.2), 0);"),
        ("0.1", "float s = 0; for (int i = 0; i < 500; i++) s += a * p.x; return M(s, 500 * a * p.x);"),
        ("0.1", "float x = a * p.x; return M(f16tof32(f32tof16(x)), f16tof32(f32tof16(x) + 1));"),
    ] {
        let seen = check(inputs, body, "");
        assert!(seen["verdict"] == "agree" && seen["compared"].as_u64() >= Some(56), "{body}: {seen}");
    }
}

#[test]
fn what_hangs_on_rounding_is_skipped_and_counted() {
    for (inputs, body, reason) in [
        ("0.1", "if (M(a * 3 * p.x, a * p.x * 3) > 0.3 * p.x) return 1; return 2;", "rounded-path"),
        ("0.7", "return M(a * p.x / 7 * 7, a * p.x) == a * p.x;", "rounding"),
        ("1.3", "return step(0.9, frac(sin(M(a * p.x * p.y, p.x * p.y * a)) * 43758.5));", "rounding"),
        ("0.1 100000000.0", "return M((a * p.x + b) - b, a * p.x);", "rounding"),
        ("0.0 0.3", "return min(M(a * (b * p.x / a), b * p.x), 7);", "rounding"),
    ] {
        let seen = check(inputs, body, "");
        assert!(
            seen["verdict"] != "wrong-result" && seen["skipped_because"][reason].as_u64() >= Some(48),
            "{body}: {seen}"
        );
    }
}

#[test]
fn a_miss_is_told_with_its_bound_also_behind_an_integer_or_a_branch() {
    let body = "return sqrt(a * p.x) * M(1.7, 1.7003);";
    let seen = check("0.3", body, "");
    let [value, bound, miss] = ["value", "bound", "miss"].map(|key| seen["misses"][0][key].as_f64().unwrap());
    assert!((value - 0.658_407).abs() < 1e-6 && bound < 5e-6 && (miss - 1.16e-4).abs() < 1e-6, "{seen}");
    mock("0.3", body).run(&format!("check case.hlsl {TARGET}")).exits(1).says("misses it by 1.2e-4");
    for body in
        ["return (uint)(a * p.x * M(255, 256));", "if (sqrt(a * p.x) > M(0.9, 0.8)) discard; return 1;"]
    {
        assert_eq!(check("0.31", body, "")["verdict"], "wrong-result", "{body}");
    }
}

#[test]
fn precise_and_strict_arithmetic_must_keep_its_order() {
    let (inputs, sum) = ("0.1 1000.3", "float lost = M((a * p.x + b) - b, a * p.x); return lost;");
    assert_eq!(check(inputs, sum, "")["verdict"], "agree");
    assert_eq!(check(inputs, &format!("precise {sum}"), "")["verdict"], "wrong-result");
    assert_eq!(check(inputs, sum, "--flags -Gis")["verdict"], "wrong-result");
    assert_eq!(check(inputs, "precise float x = a * p.x + b; return x;", "")["verdict"], "agree");
}

#[test]
fn a_reduced_error_stays_far_outside_its_bound() {
    let sandbox = Sandbox::new();
    let entry = "float main(float4 p : SV_Position) : SV_Target { float s = b; int i = 0;
        do { s += sqrt(a * p.x); if (i > 1) continue; s *= 1.1; } while (++i < 4 && (s += 0.3) < 50); return s / 3; }";
    sandbox.write("case.hlsl", format!("// inputs: 0.3 0.7\n{UNIFORMS}\n{entry}\n"));
    let fault = "--inject do-while-continue";
    sandbox.run(&format!("reduce case.hlsl -o small.hlsl {fault}")).exits(0);
    let seen = sandbox.run(&format!("check small.hlsl --json {fault}")).exits(1).json();
    for miss in seen["misses"].as_array().into_iter().flatten() {
        assert!(miss["miss"].as_f64() > miss["bound"].as_f64().map(|bound| 4.0 * bound), "{seen}");
    }
    sandbox.run("check small.hlsl").exits(0);
}
