//! Runs tests whose expected values were written by others for Microsoft's compilers: vkd3d's `.shader_test` files,
//! and the `.test` files of LLVM's offload-test-suite.
//!
//! Each `Engine` runs the whole test on its own `Memory`: the reference, the code of
//! each back end, and perhaps the GPU. A result passes only if all of them give it.

mod device;
mod engine;
mod memory;
mod offload;
mod shader;
mod vkd3d;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hlslsmith_check::{Checker, Target};
use hlslsmith_hlsl::limits;
use serde::Serialize;

pub(crate) use shader::is_dxc;

#[non_exhaustive]
pub struct Settings {
    /// Whose code is judged. Without a dialect, vkd3d's tests are read as fxc does and LLVM's as DXC does.
    pub target: Target,
    pub checker: Checker,
    /// Also runs SPIR-V on the checker's device.
    pub on_gpu: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { target: Target::builtin(None), checker: Checker::new(Default::default()), on_gpu: false }
    }
}

/// What became of one `probe` line, one shader or one offload test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Event {
    pub line: usize,
    pub outcome: Outcome,
    /// What differed, why it was skipped, or why the GPU took no part.
    pub message: Option<String>,
    /// The GPU gave the expected value too.
    pub on_gpu: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
    /// A shader was compiled or refused, as its header says.
    CompileMatch,
    CompileMismatch,
    CompileSkipped,
}

impl Event {
    fn new(line: usize, outcome: Outcome, message: Option<String>) -> Self {
        Self { line, outcome, message, on_gpu: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub passed_on_gpu: usize,
    pub compile_matches: usize,
    pub compile_mismatches: usize,
    pub compile_skipped: usize,
}

impl Totals {
    pub fn add(&mut self, event: &Event) {
        self.passed_on_gpu += usize::from(event.on_gpu);
        *match event.outcome {
            Outcome::Passed => &mut self.passed,
            Outcome::Failed => &mut self.failed,
            Outcome::Skipped => &mut self.skipped,
            Outcome::CompileMatch => &mut self.compile_matches,
            Outcome::CompileMismatch => &mut self.compile_mismatches,
            Outcome::CompileSkipped => &mut self.compile_skipped,
        } += 1;
    }
}

pub fn run_file(path: &Path, settings: &Settings) -> Result<Vec<Event>> {
    let (mut bytes, most) = (Vec::new(), limits::SOURCE.maximum);
    let read = File::open(path).and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() <= most, "{} has more than {most} bytes", path.display());
    run(&path.to_string_lossy(), &String::from_utf8_lossy(&bytes), settings)
}

/// One event for each probe and each shader, or one for a whole offload test. An error means that `text` is in neither
/// format, and then it starts with `name`, or that a compiler could not be run.
pub fn run(name: &str, text: &str, settings: &Settings) -> Result<Vec<Event>> {
    if name.ends_with(".test") || crate::offload::Test::is_like(text) {
        return Ok(vec![offload::run(name, text, settings)?]);
    }
    vkd3d::run(name, text, settings)
}

/// Why something was not run.
type Skip = String;
