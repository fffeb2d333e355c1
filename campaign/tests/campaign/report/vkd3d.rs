//! Cases as `.shader_test` files.

use hlslsmith_check::{Dialect, Shader, Target};
use hlslsmith_exchange::report::{Spelling, shader_test};
use hlslsmith_exchange::shader_test::{Outcome, Settings, run};
use hlslsmith_gen as generator;

use super::{SKIPS_CONDITION, assert_holds, failure, faulty};

fn export(text: &str, spelling: Spelling) -> anyhow::Result<String> {
    shader_test(&Shader::from_text(text, &Target::builtin(None))?, None, spelling)
}

#[test]
fn each_runner_gets_its_own_spelling() {
    for (spelling, target, commands) in [
        (Spelling::V1_14, "[rtv 0]", "uniform 0 uint4 7 0 0 0\ndraw quad\nprobe (0, 0, 8, 8) rui (8)\n"),
        (Spelling::V1_17, "[rtv 0]", "uniform 0 uint4 7 0 0 0\ndraw quad\nprobe (0, 0, 8, 8) u32(8)\n"),
        (
            Spelling::Latest,
            "[rtv-0]",
            "write cbv-0 (0) u32(7, 0, 0, 0)\ndraw quad\nprobe (0, 0, 8, 8) u32(8)\n",
        ),
    ] {
        assert_holds(&export(SKIPS_CONDITION, spelling).unwrap(), &[target, "format r32-uint", commands]);
    }
}

#[test]
fn the_first_probe_is_of_a_wrong_pixel() {
    let text = SKIPS_CONDITION.replace("start + trips", "trips + (uint)position.x");
    let failure = failure(&text, &faulty());
    let shader = Shader::from_text(&failure.text, &failure.target).unwrap();
    let test = shader_test(&shader, failure.judgement.difference.as_ref(), Spelling::Latest).unwrap();
    assert_holds(&test, &["draw quad\nprobe (1, 0) u32(2)\nprobe (3, 0) u32(4)\n"]);
}

#[test]
fn what_fxc_computes_otherwise_is_not_exported() {
    let text = "// dialect: slang\nuint main() : SV_Target { uint n = 0; true || ++n > 0; return n; }";
    assert_eq!(export(text, Spelling::Latest).unwrap_err().to_string(), "fxc means something else by it");
    assert!(export(&text.replace("true", "false"), Spelling::Latest).is_ok());
}

#[test]
fn the_runner_keeps_the_test_from_dxc() {
    let test = export(SKIPS_CONDITION, Spelling::Latest).unwrap();
    let passes = |dialect| {
        let mut settings = Settings::default();
        settings.target.dialect = Some(dialect);
        run("repro.shader_test", &test, &settings)
            .unwrap()
            .iter()
            .any(|event| event.outcome == Outcome::Passed)
    };
    assert!(passes(Dialect::Fxc) && !passes(Dialect::Dxc2021));
}

#[test]
fn no_line_of_the_shader_confuses_the_runner() {
    let sum = vec!["id % 7"; 100].join(" + ");
    let text = format!(
        "RWStructuredBuffer<uint4> results : register(u2);
        [numthreads(64, 1, 1)] void main(uint id : SV_GroupIndex) {{ results[id] = {sum}; }}"
    );
    let test = export(&text, Spelling::V1_14).unwrap();
    assert_holds(&test, &["[uav 2]", "\n    [numthreads", "probe uav 2 (1) rgbaui (100, 100, 100, 100)"]);
    assert!(test.lines().all(|line| line.len() < 255 && !line.starts_with('%')), "{test}");
}

fn outcomes(test: &str, mut target: Target) -> Vec<Outcome> {
    let mut settings = Settings::default();
    settings.target.options_mut().unwrap().clone_from(target.options_mut().unwrap());
    run("repro.shader_test", test, &settings).unwrap().iter().map(|event| event.outcome).collect()
}

#[test]
fn exported_shaders_pass_on_the_correct_compiler_in_every_spelling() {
    let options =
        generator::Options { dialect: Dialect::Fxc, size: generator::Size::Small, ..Default::default() };
    let generated = (0..200).map(|index| generator::from_seed(1, index, &options).to_string());
    // The format has no room for some interfaces.
    let generated: Vec<_> = generated
        .filter(|text| {
            Spelling::ALL.iter().all(|&it| export(text, it).is_ok_and(|test| !test.contains("% Not checked")))
        })
        .take(30)
        .collect();
    assert!(generated.len() == 30 && generated.iter().any(|text| text.contains("Buffer<")));
    let scalars = ["int", "float", "float4"].map(|ty| {
        format!("{ty} main(float4 p : SV_Position) : SV_Target {{ clip(p.x - 2); return -3 * p.y; }}")
    });
    for (text, &spelling) in generated
        .into_iter()
        .zip(Spelling::ALL.iter().cycle())
        .chain(scalars.iter().flat_map(|text| Spelling::ALL.iter().map(|spelling| (text.clone(), spelling))))
    {
        let test = export(&text, spelling).unwrap();
        let outcomes = outcomes(&test, Target::builtin(None));
        let is_good = |outcome: &Outcome| matches!(outcome, Outcome::Passed | Outcome::CompileMatch);
        assert!(outcomes.contains(&Outcome::Passed) && outcomes.iter().all(is_good), "{outcomes:?}\n{test}");
    }
}

#[test]
fn an_exported_finding_fails_on_the_faulty_compiler() {
    let failure = failure(SKIPS_CONDITION, &faulty());
    let shader = Shader::from_text(&failure.text, &failure.target).unwrap();
    let test = shader_test(&shader, failure.judgement.difference.as_ref(), Spelling::Latest).unwrap();
    assert_eq!(outcomes(&test, faulty()), [Outcome::CompileMatch, Outcome::Failed]);
}
