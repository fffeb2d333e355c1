//! What people read and other tools run: the files beside a finding.

mod amber;
mod markdown;
mod probes;
mod vkd3d;

use hlslsmith_hlsl::Scalar;
use hlslsmith_oracle::gpu;
use hlslsmith_reference::{Lane, SIDE};

use hlslsmith_check::{Difference, Format, Judgement, Shader, Target, Verdict, show_lane};
use probes::number;
pub use probes::{Probes, joined};
pub use vkd3d::{Spelling, shader_test};

const REPORT: &str = "report.md";
const SHADER_TEST: &str = "repro.shader_test";
const AMBER: &str = "repro.amber";

/// A finding's bug report, and the tests and the code that it refers to, each with its file name.
pub fn files(shader: &Shader, target: &Target, judgement: &Judgement) -> Vec<(&'static str, Vec<u8>)> {
    let difference = judgement.difference.as_ref();
    let probes = Probes::new(shader, difference);
    let mut files = Vec::new();
    let test = shader_test(shader, difference, Spelling::default());
    let no_shader_test = test.map(|test| files.push((SHADER_TEST, test.into_bytes()))).err();
    if let Some(code) = &judgement.code {
        files.extend(code_file(code).map(|name| (name, code.clone())));
        if judgement.blames_driver()
            && let Ok(module) = gpu::bind(code, shader.program.entry.stage)
        {
            files.push((AMBER, amber::Script { module: &module, probes: &probes }.to_string().into_bytes()));
        }
    }
    let has_amber = files.iter().any(|(name, _)| *name == AMBER);
    let report = markdown::Report { shader, target, judgement, probes: &probes, no_shader_test, has_amber };
    files.push((REPORT, report.to_string().into_bytes()));
    files
}

fn code_file(code: &[u8]) -> Option<&'static str> {
    Format::of(code).map(|format| match format {
        Format::Tpf => "repro.dxbc",
        Format::Spirv => "repro.spv",
    })
}

/// Such as `glslang: wrong result (optimiser: spirv-opt --loop-unroll)`.
pub fn summary(target: &Target, judgement: &Judgement) -> String {
    let fault = match judgement.verdict {
        Verdict::Rejected => "a valid shader is rejected".into(),
        verdict => verdict.name().replace('-', " "),
    };
    match (&judgement.device, &judgement.blame) {
        (Some(device), _) if judgement.blames_driver() => format!("{device}: {fault} on valid SPIR-V"),
        (_, Some(blame)) => format!("{target}: {fault} ({blame})"),
        (_, None) => format!("{target}: {fault}"),
    }
}

pub fn place(lane: usize, is_compute: bool) -> String {
    if is_compute { format!("Element {lane}") } else { format!("Pixel ({}, {})", lane % SIDE, lane / SIDE) }
}

/// Where, expected and actual, for each wrong lane that is not like the one before it.
pub fn wrong_lanes(difference: &Difference, probes: &Probes) -> Vec<[String; 3]> {
    let show = |lane: &Lane| show_output(lane, probes.scalar, probes.width);
    let row = |&lane: &usize| {
        [place(lane, probes.is_compute), show(&difference.expected[lane]), show(&difference.actual[lane])]
    };
    let mut rows: Vec<[String; 3]> = difference.lanes.iter().map(row).collect();
    rows.dedup_by(|next, first| next[1..] == first[1..]);
    rows
}

/// A lane as text, with only the components that the output has.
pub fn show_output(lane: &Lane, scalar: Scalar, width: usize) -> String {
    let word = |word: &Option<u32>| word.map_or_else(|| "?".into(), |word| number(word, scalar));
    match lane {
        Lane::Value(_) if width == 0 => "kept".into(),
        Lane::Value(words) => words[..width].iter().map(word).collect::<Vec<_>>().join(" "),
        lane => show_lane(lane, scalar),
    }
}
