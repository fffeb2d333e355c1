//! What glslang and spirv-opt make of a shader must compute what its source does.

use hlslsmith_gen::Options;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, Sources, StageKind, check};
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

fn program(source: &str) -> Program {
    let case = Case::parse(&mut Sources::new("test.hlsl", source)).unwrap();
    check(&case.unit, Dialect::Glslang).unwrap()
}

fn assert_computes(module: &[u8], source: &str, how: &str) {
    let program = program(source);
    for inputs in program.signature().default_inputs(&Default::default()).into_iter().map(|set| set.constants)
    {
        let expected = reference::run(&program, &inputs, Settings::default());
        assert_eq!(expected.fates[0].judged(), u64::MAX);
        assert_eq!(run(module, &inputs).lanes(), expected.lanes(), "{how}, on {inputs:?}:\n{source}");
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
    for (index, &stage) in (0..24).zip(StageKind::ALL.iter().cycle()) {
        let options = Options { stage: Some(stage), dialect: Dialect::Glslang, ..Options::default() };
        let case = hlslsmith_gen::from_seed(1, index, &options);
        let stage = match stage {
            StageKind::Pixel => "frag",
            StageKind::Vertex => "vert",
            StageKind::Compute => "comp",
        };
        // Waves need Vulkan 1.1.
        let flags = format!("--target-env vulkan1.1 {}", if index < 12 { "-Od" } else { "" });
        let compiled = try_glslang(stage, &case.to_string(), flags.trim_end());
        if let Some(module) = compiled.ok().filter(|module| validate(module).is_ok()) {
            run(&module, &case.inputs[0].constants);
            read += 1;
        }
    }
    assert!(read >= 16, "only {read} compiled");
}

/// The reference does not compare what may round, so these are held only to being close to its value.
#[test]
fn float_intrinsics_are_close_to_the_reference() {
    let calls = "abs(a) ceil(a) clamp(a,-1,b) cos(a) cosh(a) cross(a,b) degrees(a) distance(a,b) dot(a,b) exp(a) exp2(a)
        faceforward(a,b,a.zxy) floor(a) frac(a) length(a) lerp(a,b,b.zxy) log(b) log2(b) mad(a,b,a) max(a,b) min(a,b)
        modf(a,c)+c*8 normalize(a) pow(b,a) radians(a) reflect(a,b) refract(a/4,b/8,b.x) round(a) rsqrt(b) sign(a) sin(a)
        sinh(a) smoothstep(-b,b,a) sqrt(b) step(a,b) tan(b/8) tanh(a) trunc(a) a/b (a+4)%b";
    for call in calls.split_whitespace() {
        let source = format!(
            "float3 main(float4 p : SV_Position) : SV_Target {{
                float3 a = p.xyx * float3(0.75, -0.5, 0.25) + float3(-3, 1, -1), b = p.yxy / 2 + p.xxy / 8, c;
                return {call};
            }}"
        );
        let expected = reference::run(&program(&source), &[], Settings::default()).surfaces[0]
            .rows
            .iter()
            .map(|row| row.words)
            .collect::<Vec<_>>();
        let actual = run(&glslang("frag", &source, "-Od"), &[]).surfaces[0]
            .rows
            .iter()
            .map(|row| row.words)
            .collect::<Vec<_>>();
        for (&expected, &actual) in expected.as_flattened().iter().zip(actual.as_flattened()) {
            let (expected, actual) = (f32::from_bits(expected), f32::from_bits(actual));
            assert!(
                (expected - actual).abs() <= 1e-4 * expected.abs().max(1.0),
                "{call}: {actual}, not {expected}"
            );
        }
    }
}
