//! `report.md`, the compiled code and the Amber script.

use std::fs;

use hlslsmith_check::{Blame, Format, Shader, Target, Verdict};
use hlslsmith_exchange::report;
use hlslsmith_exchange::shader_test::{self, Outcome};
use hlslsmith_machine::Lane;
use serde_json::json;

use super::{SKIPS_CONDITION, assert_holds, failure, faulty, keep, read};

#[test]
fn a_wrong_result_is_reported_with_commands_values_and_code() {
    let dir = tempfile::tempdir().unwrap();
    let finding = keep(failure(SKIPS_CONDITION, &faulty()), dir.path());
    let report = read(&finding, "report.md");
    assert_holds(&report, &["# builtin: wrong result with ", &finding.shader, "--inject do-while-continue"]);
    assert_holds(&report, &["| Where | Expected | Actual |\n|---|---|---|\n| Pixel (", "## Disassembly"]);
    assert_holds(&read(&finding, "repro.shader_test"), &["\nprobe ("]);
    assert!(!finding.dir.join("repro.amber").exists());
}

#[test]
fn a_rounded_float_gets_a_tolerance_or_no_test() {
    let text = "// inputs: 0x40000000\nfloat x;\nfloat main() : SV_Target { float y = x; return sqrt(y--); }";
    let mut target = Target::builtin(None);
    target.options_mut().unwrap().faults.push("postfix-gives-new".parse().unwrap());
    let failure = failure(text, &target);
    let (shader, difference) =
        (Shader::from_text(text, &target).unwrap(), failure.judgement.difference.as_ref());
    let test = report::offload_test(&shader, difference).unwrap();
    assert_holds(&test, &["BufferFloatEpsilon"]);
    let mut settings = shader_test::Settings::default();
    settings.target = target.clone();
    assert_eq!(shader_test::run("a.test", &test, &settings).unwrap()[0].outcome, Outcome::Failed);
    let files = report::files(&shader, &target, &failure.judgement, &Default::default());
    assert!(files.iter().all(|(name, _)| *name != "repro.shader_test"));
}

#[test]
fn the_report_says_why_there_is_no_test() {
    let dir = tempfile::tempdir().unwrap();
    let text = "// dialect: glslang
        uint main() : SV_Target { uint n = 0; switch (n) { case 0: n++; case 1: n++; break; } return n; }";
    let mut failure = failure(text, &Target::builtin(None));
    failure.judgement.verdict = Verdict::Crash;
    let finding = keep(failure, dir.path());
    assert_holds(
        &read(&finding, "report.md"),
        &["There is no `repro.shader_test`, because fxc refuses it: "],
    );
    assert!(!finding.dir.join("repro.shader_test").exists());
}

#[test]
fn a_compilers_words_cannot_become_markup() {
    let dir = tempfile::tempdir().unwrap();
    let mut failure = failure(SKIPS_CONDITION, &Target::builtin(None));
    failure.judgement.verdict = Verdict::Crash;
    failure.judgement.log = "```\n# heading".into();
    failure.target.version = Some("<b>1.0</b>\n# heading".into());
    let report = read(&keep(failure, dir.path()), "report.md");
    assert_holds(&report, &["````text\n```\n# heading\n````\n", r"\<b\>1.0\</b\> # heading"]);
}

/// The script of a driver that is said to crash on the correct SPIR-V for `text`.
fn amber_script(text: &str) -> String {
    let dir = tempfile::tempdir().unwrap();
    let target = Target::builtin(Some(Format::Spirv));
    let program = hlslsmith_hlsl::parse(&mut hlslsmith_hlsl::Sources::new("shader.hlsl", text)).unwrap();
    let program = hlslsmith_hlsl::check(&program, hlslsmith_hlsl::Dialect::Fxc).unwrap();
    let options = Default::default();
    let module = hlslsmith_compiler::optimize(&program, &options, &mut |_, _| {}).unwrap();
    let spirv = hlslsmith_compiler::emit_spirv(&module, &options).unwrap();
    let mut failure = failure(text, &target);
    (failure.judgement.verdict, failure.judgement.blame) = (Verdict::Crash, Some(Blame::Driver));
    failure.judgement.code = Some(spirv.clone());

    let finding = keep(failure, dir.path());
    assert_eq!(fs::read(finding.dir.join("repro.spv")).unwrap(), spirv);
    let script = read(&finding, "repro.amber");
    // Amber takes all up to the next `END`, and would spin on white space after the last number.
    let (_, shader) = script.split_once("SPIRV-HEX").unwrap();
    let (hex, _) = shader.split_once('\n').unwrap().1.split_once("END").unwrap();
    let bytes = hex.split([' ', '\n']);
    let bytes: Vec<u8> = bytes.map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap()).collect();
    assert_eq!(bytes, spirv);
    script
}

#[test]
fn a_driver_finding_draws_in_amber() {
    assert_holds(
        &amber_script(SKIPS_CONDITION),
        &[
            "#!amber\n",
            "BUFFER inputs DATA_TYPE uint32 DATA 7 0 0 0 END\nBUFFER results FORMAT R32G32B32A32_UINT\n",
            "BIND BUFFER inputs AS uniform DESCRIPTOR_SET 0 BINDING 0\n",
            "RUN pipeline DRAW_RECT POS 0 0 SIZE 8 8\n",
            "EXPECT results IDX 0 EQ 8\n",
        ],
    );
}

#[test]
fn a_driver_finding_dispatches_in_amber() {
    let text = "RWStructuredBuffer<int4> results;
        [numthreads(64, 1, 1)] void main(uint id : SV_GroupIndex) { results[id] = -(int)id; }";
    assert_holds(
        &amber_script(text),
        &[
            "BUFFER results DATA_TYPE vec4<int32> SIZE 64 FILL 0\n",
            "BIND BUFFER results AS storage DESCRIPTOR_SET 0 BINDING 1\n",
            "# Element 2\nEXPECT results IDX 32 EQ -2 -2 -2 -2\n",
        ],
    );
}

#[test]
fn a_difference_in_a_resource_is_told_by_name_element_and_type() {
    let text = "Buffer<int> starts : register(t1);
        RWByteAddressBuffer bytes : register(u1);
        RWTexture2D<int> image : register(u2);
        [numthreads(2, 2, 1)] void main(uint3 id : SV_DispatchThreadID)
        {
            bytes.Store(4 * id.x + 8 * id.y, 1);
            image[id.xy] = -starts[id.x];
        }";
    let target = Target::builtin(None);
    let shader = Shader::from_text(text, &target).unwrap();
    let expected = shader.runs[0].expected.surfaces[1].lanes();
    let mut actual = expected.clone();
    actual[17] = Lane::Value([Some(-77i32 as u32), None, None, None]);
    let stored = json!({ "inputs": [], "output": "image", "lane": 17, "lanes": [17], "expected": expected, "actual": actual });
    let mut judgement = failure(SKIPS_CONDITION, &faulty()).judgement;
    judgement.difference = Some(serde_json::from_value(stored).unwrap());

    assert_holds(&shader.details(&judgement).join("\n"), &["image (int)", "texel (1, 1)", "actual:   -77"]);
    let files = report::files(&shader, &target, &judgement, &Default::default());
    let file = |name| String::from_utf8(files.iter().find(|it| it.0 == name).unwrap().1.clone()).unwrap();
    assert_holds(
        &file("report.md"),
        &["1 of 256 texels of `image` (int) are wrong", "| Texel (1, 1) | -", "| -77 |"],
    );
    assert_holds(
        &file("repro.shader_test"),
        &["[srv-1]\nformat r32-sint\nsize (buffer, 256)", "probe uav-2 (1, 1) i32(-"],
    );
    // The contents replace any fill.
    let pinned =
        Shader::from_text(&format!("// fill: 3\n{}{text}", file("repro.contents")), &target).unwrap();
    assert_eq!(pinned.runs[0].environment, shader.runs[0].environment);
}
