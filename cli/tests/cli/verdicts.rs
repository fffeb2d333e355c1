//! Verdicts claim only what was compared, and blame only what is wrong. The shaders are in `corpus/verdicts`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

/// Makes `M(a,b)` pick `b`.
const PICK_B: &str = "s/^#define M(a,b) a/#define M(a,b) b/";

/// A shader from the corpus, and a compiler that is ours with an edit before or after it.
struct Mock(Sandbox);

impl Mock {
    fn new(shader: &str, compiler: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("case.hlsl", corpus(&format!("{shader}.hlsl")));
        sandbox.script("mock", &format!("set -e\n{compiler}"));
        Self(sandbox)
    }

    /// Edits the source with `sed`, and compiles it to TPF.
    fn before(shader: &str, edit: &str) -> Self {
        Self::new(
            shader,
            &format!(
                r#"sed '{edit}' "$1" >edited.hlsl; "$HLSLSMITH" compile edited.hlsl --emit tpf -o "$2""#
            ),
        )
    }

    /// Compiles to SPIR-V, and edits the assembly with `sed`.
    fn after(shader: &str, edit: &str) -> Self {
        let compile = r#""$HLSLSMITH" compile "$1" --emit spirv -o right.spv"#;
        Self::new(shader, &format!(r#"{compile}; spirv-dis right.spv | sed -E '{edit}' | {ASSEMBLE}"#))
    }

    fn run(&self, command: &str) -> Ran {
        self.0.run(&format!("{command} case.hlsl --compile-cmd './mock {{in}} {{out}}'"))
    }

    #[track_caller]
    fn gives(&self, command: &str, verdict: &str, status: i32) -> Value {
        // No proof here comes near that time, so no verdict depends on the machine's speed.
        let patience = if command == "prove" { "--timeout 10m" } else { "" };
        let object = self.run(&format!("{command} --json {patience}")).exits(status).json();
        assert_eq!(object["verdict"], verdict, "{object}");
        object
    }
}

const ASSEMBLE: &str = r#"spirv-as --target-env vulkan1.0 - -o "$2""#;

fn corpus(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../corpus/verdicts/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[track_caller]
fn assert_covers(object: &Value, compared: u64, skipped: &[(&str, u64)]) {
    let total: u64 = skipped.iter().map(|(_, words)| words).sum();
    assert_eq!((&object["compared"], &object["skipped"]), (&json!(compared), &json!(total)), "{object}");
    skipped
        .iter()
        .for_each(|(reason, words)| assert_eq!(object["skipped_because"][reason], *words, "{object}"));
}

#[test]
fn a_change_to_a_float_that_rounds_is_a_wrong_result() {
    for (shader, words) in [("tone-map", 256), ("branch-on-inexact", 0), ("compute-all-inexact", 256)] {
        let (wrong, right) = (Mock::before(shader, PICK_B), Mock::before(shader, ""));
        wrong.gives("check", "wrong-result", 1);
        wrong.gives("prove", "counterexample", 1);
        right.gives("prove", "proved", 0);
        let agreed = right.gives("check", "agree", 0);
        assert!(agreed["skipped"] == 0 && agreed["compared"].as_u64() >= Some(words), "{agreed}");
    }
}

#[test]
fn a_float_that_is_rounded_in_another_way_is_left_out_of_a_proof() {
    let other = Mock::before("tone-map", r"s|c / (c + M(1.0, 1.1))|c * (1 / (c + 1))|");
    other.gives("check", "agree", 0);
    let left_out = &other.gives("prove", "partial", 3)["left_out"];
    assert!(left_out[0].as_str().unwrap().contains(".xyz of render target 0"), "{left_out}");
}

#[test]
fn idle_elements_of_the_buffer_are_not_results() {
    let undefined = Mock::before("compute-all-undefined", PICK_B);
    assert_covers(&undefined.gives("check", "undefined", 3), 0, &[("undefined", 6 * 4)]);
    undefined.gives("prove", "unknown", 3);
}

#[test]
fn discarded_pixels_other_targets_and_refusals_are_counted() {
    let sandbox = Sandbox::new();
    let shader = "uint2 main(float4 p : SV_Position, out uint b : SV_Target1) : SV_Target { clip(p.y - 1); b = 1; return 2; }";
    sandbox.write("two.hlsl", shader);
    assert_covers(&sandbox.run("check two.hlsl --json").exits(0).json(), 8 + 56 * 3, &[]);
    let refused = sandbox.run("check two.hlsl --json --compile-cmd 'false {in} {out}'").exits(3).json();
    assert_covers(&refused, 0, &[("not-run", 8 + 56 * 3)]);
}

#[test]
fn a_folded_isnan_is_not_proved() {
    Mock::before("isnan-folded", PICK_B).gives("prove", "partial", 3);
}

#[test]
fn the_interface_is_part_of_the_result() {
    let second_source = r"s/^ *OpDecorate (%\w+) Location 0/&\nOpDecorate \1 Index 1/";
    for (mock, difference) in [
        (Mock::before("output-type", PICK_B), "has the type float4, not uint4"),
        (Mock::before("output-type", "s/SV_Target/SV_Target2/"), "render target 2, which the source lacks"),
        (Mock::before("output-type", "s/M(uint4,float4)/uint3/"), "uint3, not uint4"),
        (Mock::before("buffer-register", PICK_B), "register u5, not u0"),
        (Mock::before("group-size", PICK_B), "32x1x1, not a compute shader with the group size 64x1x1"),
        (Mock::after("output-type", r#"s/"main"/"other"/"#), "is named \"other\""),
        (Mock::after("output-type", second_source), "Index 1"),
    ] {
        mock.run("check").exits(1).says(difference);
        mock.gives("prove", "invalid-output", 1);
    }
}

/// A compiler that makes `M(a,b)` in `body` pick `b`, and then runs `compile` on `edited.hlsl`.
fn twin(body: &str, compile: &str) -> Mock {
    let mock = Mock::new("no-wrap", &format!(r#"sed '{PICK_B}' "$1" >edited.hlsl; {compile} -o "$2""#));
    mock.0.write(
        "case.hlsl",
        format!("#define M(a,b) a\ncbuffer C : register(b0) {{ uint u, v; float f; }};\n{body}"),
    );
    mock
}

const TO_TPF: &str = r#""$HLSLSMITH" compile edited.hlsl --emit tpf"#;
const TO_SPIRV: &str = r#""$HLSLSMITH" compile edited.hlsl --emit spirv"#;

#[test]
fn an_exact_result_that_the_code_only_approximates_is_not_proved() {
    for value in ["M(a / b, (uint)((float)a / b))", "M(1u << b, (uint)exp2(b))"] {
        let body = format!("uint main() : SV_Target {{ uint a = u & 7, b = (v & 3) + 1; return {value}; }}");
        twin(&body, TO_TPF).gives("prove", "partial", 3);
    }
}

#[test]
fn a_maximum_that_may_give_its_nan_is_not_proved() {
    let body =
        "float main() : SV_Target { float a = u & 7; return M(a, max(a, asfloat(0x7fc00000 | v & 1))); }";
    twin(body, TO_SPIRV).gives("prove", "proved", 0);
    twin(body, "glslangValidator -D -V -Od -S frag -e main edited.hlsl").gives("prove", "partial", 3);
}

#[test]
fn the_sign_of_a_zero_hides_no_counterexample() {
    twin("float main() : SV_Target { return M(f, u == 12345 ? 0 : f); }", TO_TPF).gives(
        "prove",
        "counterexample",
        1,
    );
}

#[test]
fn a_buffer_s_elements_access_and_binding_are_part_of_the_interface() {
    let body = "RWStructuredBuffer<M(uint4, uint2)> o : register(u0); [numthreads(1, 1, 1)] void main() { o[0].x = u; }";
    for compile in [TO_TPF, TO_SPIRV] {
        twin(body, compile).run("check").exits(1).says("elements have 8 bytes, not 16");
    }
    let read_only = r"s/OpMemberDecorate (\S+) 0 Offset 0/&\nOpMemberDecorate \1 0 NonWritable/";
    Mock::after("buffer-register", read_only).run("check").exits(1).says("NonWritable");
    let early = r"s/OpExecutionMode (\S+) OriginUpperLeft/&\nOpExecutionMode \1 EarlyFragmentTests/";
    Mock::after("no-wrap", early).run("check").exits(1).says("early depth tests");

    let edit = format!(
        r#"for last; do :; done; [ ! -f "$last" ] || sed -i '{PICK_B}' "$last"; exec glslangValidator "$@""#
    );
    let Mock(sandbox) = Mock::new("buffer-register", &edit);
    sandbox.run("check case.hlsl --target glslang").exits(0);
    sandbox.run("check case.hlsl --target glslang=./mock").exits(1).says("binding 6 of set 0, not binding 1");
}

#[test]
fn a_header_line_with_a_remark_is_not_ignored() {
    for line in ["// Inputs: 5 // magic", "// imputs: 0X51", "// Input: 0x51 (magic)"] {
        let sandbox = Sandbox::new();
        sandbox.write("case.hlsl", format!("{line}\nuint u; uint main() : SV_Target {{ return u; }}"));
        sandbox.run("check case.hlsl").exits(2).says("case.hlsl:1");
    }
}

#[test]
fn a_step_may_not_move_a_binding() {
    let mock = Mock::new(
        "buffer-register",
        &format!(r#"spirv-dis "$1" | sed 's/Binding 1/Binding 5/' | {ASSEMBLE}"#),
    );
    let ran = mock.0.run("check case.hlsl --target builtin-spirv --via './mock {in} {out}'");
    ran.exits(1).says("moves the buffer from binding 1 of set 0 to binding 5 of set 0");
}

#[test]
fn a_race_is_told_in_words() {
    let whole = r"s/results\[0\]\.\(..\) = \(...\);/{ uint4 v = results[0]; v.\1 = \2; results[0] = v; }/";
    let ran = Mock::before("whole-vector-store", whole).run("check").exits(1);
    ran.says("undefined behaviour").says("threads 0 and 1 both write component x of element 0");
    Mock::before("whole-vector-store", "").gives("check", "agree", 0);
}

#[test]
fn a_hoisted_division_is_undefined_behaviour_although_its_result_is_unused() {
    let sandbox = Mock::new("hoisted-division", "").0;
    sandbox.run("prove case.hlsl --target glslang --timeout 10m").exits(0);
    let hoist = "--via 'spirv-opt --loop-invariant-code-motion {in} -o {out}'";
    let ran = sandbox.run(&format!("prove case.hlsl --target glslang --timeout 10m {hoist}"));
    ran.exits(1).says("undefined behaviour").says("divides by zero");
}

#[test]
fn a_false_promise_not_to_wrap_has_a_counterexample() {
    let mock = Mock::new("no-wrap", &format!("<no-wrap.spvasm {ASSEMBLE}"));
    mock.0.write("no-wrap.spvasm", corpus("no-wrap.spvasm"));
    mock.gives("prove", "counterexample", 1);
    mock.run("prove --timeout 10m").says("wrap overflows");
}

#[test]
fn small_integers_compare_equal_as_floats() {
    Mock::before("float-compare-of-integers", "s/(u\\.. & 7)/asfloat&/g").gives("prove", "counterexample", 1);
}

#[test]
fn a_half_that_may_round_either_way_is_not_proved_and_blames_no_driver() {
    let mock = Mock::after("round-of-half", "s/RoundEven/Round/");
    assert_covers(&mock.gives("check --oracle interp,gpu", "undefined", 3), 0, &[("device-choice", 6 * 64)]);
    mock.gives("prove", "partial", 3);
    Mock::after("round-of-half", "").gives("prove", "proved", 0);
}

#[test]
fn relaxed_precision_is_not_proved() {
    let relax = r"s/^ *OpDecorate (%\w+) Location 0/&\nOpDecorate \1 RelaxedPrecision/";
    Mock::after("no-wrap", relax).gives("prove", "partial", 3);
}

#[test]
fn a_nan_beside_an_indexed_component_is_no_fault_where_the_dialect_indexes_by_a_dot_product() {
    let mock =
        Mock::before("nan-beside-indexed-component", r"s/b\[a\[0\]\]/dot(b, a[0] == int4(0, 1, 2, 3))/");
    mock.gives("check", "undefined", 3);
    mock.run("check --dialect slang").exits(1).says("word 9 is NaN");
}

#[test]
fn a_rounding_or_an_order_that_makes_a_conversion_undefined_is_no_fault() {
    let mock = Mock::new(
        "no-wrap",
        r#"sed 's/0.9999/1.0001/' "$1" >edited.hlsl; glslangValidator -D -V -S frag -e main edited.hlsl -o "$2""#,
    );
    let shader =
        "// inputs: 1\nuint u; uint2 main() : SV_Target { return uint2((uint)(-sqrt(u) * 0.9999), 1); }";
    mock.0.write("case.hlsl", shader);
    assert_covers(&mock.gives("check", "undefined", 3), 0, &[("fragile", 128)]);
    mock.0
        .write("case.hlsl", "// inputs: 0 0xc0a00000\nfloat2 v; uint main() : SV_Target { return (uint)v; }");
    assert_covers(&mock.gives("check", "undefined", 3), 0, &[("fragile", 64)]);
}

#[test]
fn a_member_packed_after_an_array_needs_a_layout_feature_and_gets_it() {
    let needs_scalar_layout = |mock: &Mock| {
        let spirv = std::fs::read(mock.0.path("packed.spv")).unwrap();
        let mut interface = hlslsmith_machine::Interface::new(hlslsmith_machine::Stage::Pixel);
        interface.resources.push(hlslsmith_machine::Resource::new(
            hlslsmith_machine::Shape::Constants,
            false,
            Vec::new(),
        ));
        hlslsmith_oracle::gpu::Shader::new(&spirv, &interface, None).unwrap().needs_scalar_layout
    };
    for (offset, status, is_tight) in [(20, 0, true), (32, 1, false)] {
        let compile = r#"glslangValidator -D -V -S frag -e main "$1" -o loose.spv"#;
        let pack =
            format!("spirv-dis loose.spv | sed -E 's/1 Offset [0-9]+/1 Offset {offset}/' | {ASSEMBLE}");
        let mock = Mock::new("packed-after-array", &format!(r#"{compile}; {pack}; cp "$2" packed.spv"#));
        let object = mock.run("check --dialect slang --oracle gpu --json").exits(status).json();
        assert_eq!((&object["oracles"], needs_scalar_layout(&mock)), (&json!(["gpu"]), is_tight));
    }
}

#[test]
fn the_time_limit_bounds_the_reference_and_the_interpreter() {
    let slow_source = Mock::new("slow-to-evaluate", "").0;
    let object =
        slow_source.run("check case.hlsl --target builtin-spirv --time-limit 100ms --json").exits(3).json();
    assert_covers(&object, 0, &[("unfinished", 256)]);

    let slow_code = Mock::new("no-wrap", r#"cp slow.spv "$2""#);
    let endless = "uint main() : SV_Target { uint a[4096] = (uint[4096])0, b[4096] = a, i = 0;
        while (a[i++ & 4095] < 9) { b[i & 4095] = i & 1; a = b; } return 0; }";
    slow_code.0.write("slow.hlsl", endless);
    slow_code.0.run("compile slow.hlsl --emit spirv -o slow.spv").exits(0);
    slow_code.0.write("case.hlsl", "uint main() : SV_Target { uint n = 0; while (n < 2000) n++; return n; }");
    slow_code.run("check --time-limit 2s").exits(3).says("could not be interpreted within the time limit");
}

#[test]
fn a_signal_stops_the_reference() {
    let sandbox = Mock::new("slow-to-evaluate", "").0;
    sandbox.write(
        "case.hlsl",
        format!("{}{}", "// inputs: 0\n".repeat(10_000), corpus("slow-to-evaluate.hlsl")),
    );
    for signal in ["-INT", "-TERM"] {
        let mut command = sandbox.command("check loop.hlsl case.hlsl --json --time-limit 100h");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        // The first verdict shows that the handler is in place.
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().contains("agree"));
        assert!(Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success());
        assert_eq!((lines.count(), child.wait().unwrap().code()), (0, Some(2)));
    }
}

#[test]
fn what_tpf_lacks_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("a.hlsl", "// dialect: dxc2021\nuint64_t n; uint main() : SV_Target { return n >> 33; }");
    sandbox.run("check a.hlsl").exits(0).says("not in TPF").says("64-bit integers");
    sandbox.run("prove a.hlsl").exits(3).says("partial: left out: TPF");
    sandbox.run("prove a.hlsl --target builtin-spirv").exits(0).says("proved");
}
