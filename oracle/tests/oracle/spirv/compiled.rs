//! What glslang and spirv-opt make of a shader must compute what its source does.

use hlslsmith_gen::{Options, Stage};
use hlslsmith_hlsl::{Case, Dialect, Sources, check};
use hlslsmith_reference::{self as reference, Settings};

use super::{run, try_tool, validate};

/// Each with glslang's name for its stage.
pub(super) const SHADERS: [(&str, &str); 3] = [
    ("frag", include_str!("../../shaders/loops.hlsl")),
    ("frag", include_str!("../../shaders/composites.hlsl")),
    ("comp", include_str!("../../shaders/buffer.hlsl")),
];

fn try_glslang(stage: &str, source: &str, flags: &str) -> Result<Vec<u8>, String> {
    let command = format!("glslangValidator -D -V -S {stage} -e main {flags} -o {{out}} {{in}}");
    try_tool(&command, source.as_bytes())
}

pub(super) fn glslang(stage: &str, source: &str, flags: &str) -> Vec<u8> {
    try_glslang(stage, source, flags).unwrap()
}

fn assert_computes(module: &[u8], source: &str, how: &str) {
    let case = Case::parse(&mut Sources::new("test.hlsl", source)).unwrap();
    let program = check(&case.unit, Dialect::Glslang).unwrap();
    for inputs in reference::default_inputs(&program) {
        let expected = reference::run(&program, &inputs, Settings::default());
        assert_eq!(expected.judged(), u64::MAX);
        assert_eq!(run(module, &inputs).lanes, expected.lanes, "{how}, on {inputs:?}:\n{source}");
    }
}

#[test]
fn glslang_agrees_with_the_reference() {
    for (stage, source) in SHADERS {
        for flags in ["-Od", "", "-Os", "-g", "--target-env vulkan1.3"] {
            assert_computes(&glslang(stage, source, flags), source, flags);
        }
    }
}

#[test]
fn so_does_spirv_opt_after_each_of_its_passes() {
    let passes = "wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive eliminate-dead-functions private-to-local
        scalar-replacement convert-local-access-chains ssa-rewrite ccp loop-unswitch
        merge-blocks if-conversion simplify-instructions vector-dce eliminate-dead-code-aggressive
        graphics-robust-access compact-ids";
    for (stage, source) in SHADERS {
        let mut module = glslang(stage, source, "-Od");
        for pass in passes.split_whitespace() {
            module = try_tool(&format!("spirv-opt --{pass} {{in}} -o {{out}}"), &module).unwrap();
            assert_computes(&module, source, pass);
        }
    }
}

#[test]
fn either_byte_order_is_read() {
    let (stage, source) = SHADERS[0];
    let mut module = glslang(stage, source, "");
    module.chunks_mut(4).for_each(<[u8]>::reverse);
    assert_computes(&module, source, "big-endian");
}

/// Results are not compared, since glslang gets some of these wrong.
#[test]
fn every_valid_module_from_a_generated_shader_is_read() {
    let mut read = 0;
    for (index, &stage) in (0..24).zip(Stage::ALL.iter().cycle()) {
        let options = Options { stage: Some(stage), dialect: Dialect::Glslang, ..Options::default() };
        let case = hlslsmith_gen::from_seed(1, index, &options);
        let stage = if stage == Stage::Pixel { "frag" } else { "comp" };
        let compiled = try_glslang(stage, &case.to_string(), if index < 12 { "-Od" } else { "" });
        if let Some(module) = compiled.ok().filter(|module| validate(module).is_ok()) {
            run(&module, &case.inputs[0]);
            read += 1;
        }
    }
    assert!(read >= 16, "only {read} compiled");
}
