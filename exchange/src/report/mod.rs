//! What people read and other tools run: the files beside a finding.

mod amber;
mod contents;
mod markdown;
mod offload;
mod probes;
mod vkd3d;

use std::fmt;

use anyhow::{Context, Result};
use hlslsmith_check::{Difference, Format, Judgement, Shader, Site, Target};

use crate::shader_test::is_dxc;
pub use offload::offload_test;
pub use probes::joined;
pub use vkd3d::{Spelling, shader_test};

pub const REPORT: &str = "report.md";
const CONTENTS: &str = "repro.contents";
const STALE: &str = "the stored difference does not fit the shader";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TestFormat {
    Vkd3d,
    Offload,
    Amber,
}

/// What is known of a failure beyond its judgement.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Background {
    title: String,
    /// Each with its name.
    pub facts: Vec<(&'static str, String)>,
    /// As a unified diff.
    pub workaround: Option<String>,
}

impl Background {
    pub fn titled(title: String) -> Self {
        Self { title, ..Self::default() }
    }
}

impl TestFormat {
    /// The one that the makers of the faulty program run.
    pub fn natural(shader: &Shader, target: &Target, judgement: Option<&Judgement>) -> Self {
        match judgement {
            Some(judgement) if judgement.blames_driver() => Self::Amber,
            _ if is_dxc(shader.dialect()) || target.family() == "clang" => Self::Offload,
            _ => Self::Vkd3d,
        }
    }

    /// In a finding's folder.
    fn file(self) -> &'static str {
        match self {
            Self::Vkd3d => "repro.shader_test",
            Self::Offload => "repro.test",
            Self::Amber => "repro.amber",
        }
    }
}

impl fmt::Display for TestFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vkd3d => "vkd3d",
            Self::Offload => "offload",
            Self::Amber => "amber",
        })
    }
}

/// A script that runs `spirv` and expects what the source computes. An error is the reason that there can be none.
pub fn amber_script(shader: &Shader, difference: Option<&Difference>, spirv: &[u8]) -> Result<String> {
    amber::script(&shader.for_device(spirv)?, &shader.scene(difference).context(STALE)?, difference)
}

/// A finding's bug report, and the tests and the code that it refers to, each with its file name.
pub fn files(
    shader: &Shader,
    target: &Target,
    judgement: &Judgement,
    background: &Background,
) -> Vec<(&'static str, Vec<u8>)> {
    let (difference, code) = (judgement.difference.as_ref(), judgement.code.as_ref());
    let natural = match (TestFormat::natural(shader, target, Some(judgement)), code) {
        (TestFormat::Offload, _) => Some((TestFormat::Offload, offload_test(shader, difference))),
        (TestFormat::Amber, Some(code)) => Some((TestFormat::Amber, amber_script(shader, difference, code))),
        _ => None,
    };
    let vkd3d = (TestFormat::Vkd3d, shader_test(shader, difference, Spelling::default()));
    let tests: Vec<_> = natural.into_iter().chain([vkd3d]).collect();
    let written = tests
        .iter()
        .filter_map(|(format, test)| Some((format.file(), test.as_ref().ok()?.clone().into_bytes())));
    let mut files: Vec<_> = written.collect();
    files.extend(code.and_then(|code| Some((code_file(code)?, code.clone()))));
    let scene = shader.scene(difference);
    let contents = scene.as_ref().map(contents::lines).filter(|lines| !lines.is_empty());
    let has_contents = contents.is_some();
    files.extend(contents.map(|lines| (CONTENTS, lines.into_bytes())));
    let scene = scene.as_ref();
    let report = markdown::Report { shader, target, judgement, background, scene, tests, has_contents };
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

/// Where, expected and actual, for each wrong row that is not like the one before it.
pub fn wrong_rows(difference: &Difference, site: Site<'_>) -> Vec<[String; 3]> {
    let Difference { expected, actual, .. } = difference;
    let describe =
        |&row: &usize| [site.row_name(row), site.show(row, &expected[row]), site.show(row, &actual[row])];
    let mut rows: Vec<[String; 3]> = difference.lanes.iter().map(describe).collect();
    rows.dedup_by(|next, first| next[1..] == first[1..]);
    rows
}
