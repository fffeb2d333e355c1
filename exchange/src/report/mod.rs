//! What people read and other tools run: the files beside a finding.

mod amber;
mod contents;
mod markdown;
mod probes;
mod vkd3d;

use anyhow::Context;
use hlslsmith_check::{Difference, Format, Judgement, Shader, Site, Target, Verdict};

pub use probes::joined;
pub use vkd3d::{Spelling, shader_test};

const REPORT: &str = "report.md";
const SHADER_TEST: &str = "repro.shader_test";
const CONTENTS: &str = "repro.contents";
const AMBER: &str = "repro.amber";
const STALE: &str = "the stored difference does not fit the shader";

/// A finding's bug report, and the tests and the code that it refers to, each with its file name.
pub fn files(shader: &Shader, target: &Target, judgement: &Judgement) -> Vec<(&'static str, Vec<u8>)> {
    let difference = judgement.difference.as_ref();
    let scene = shader.scene(difference);
    let mut files = Vec::new();
    let test = shader_test(shader, difference, Spelling::default());
    let no_shader_test = test.map(|test| files.push((SHADER_TEST, test.into_bytes()))).err();
    let code = judgement.code.as_ref();
    files.extend(code.and_then(|code| Some((code_file(code)?, code.clone()))));
    let amber = code.filter(|_| judgement.blames_driver()).map(|code| {
        let scene = scene.as_ref().context(STALE)?;
        let script = amber::script(&shader.for_device(code)?, scene, difference)?;
        files.push((AMBER, script.into_bytes()));
        Ok(())
    });
    let contents = scene.as_ref().map(contents::lines).filter(|lines| !lines.is_empty());
    let has_contents = contents.is_some();
    files.extend(contents.map(|lines| (CONTENTS, lines.into_bytes())));
    let scene = scene.as_ref();
    let report = markdown::Report { shader, target, judgement, scene, no_shader_test, amber, has_contents };
    files.push((REPORT, report.to_string().into_bytes()));
    files
}

fn code_file(code: &[u8]) -> Option<&'static str> {
    Format::of(code).map(|format| match format {
        Format::Tpf => "repro.dxbc",
        Format::Spirv => "repro.spv",
        Format::Dxil => "repro.dxil",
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

/// Where, expected and actual, for each wrong row that is not like the one before it.
pub fn wrong_rows(difference: &Difference, site: Site<'_>) -> Vec<[String; 3]> {
    let Difference { expected, actual, .. } = difference;
    let describe =
        |&row: &usize| [site.row_name(row), site.show(row, &expected[row]), site.show(row, &actual[row])];
    let mut rows: Vec<[String; 3]> = difference.lanes.iter().map(describe).collect();
    rows.dedup_by(|next, first| next[1..] == first[1..]);
    rows
}
