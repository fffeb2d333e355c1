//! Runs vkd3d's `.shader_test` files, whose expected values were written by others for Microsoft's compilers.
//!
//! A probe passes only if the reference and the code of both back ends, read back and interpreted, all give its
//! value. Draws are only recorded, and a probe shades just the pixels that it looks at.

mod command;
mod compute;
mod device;
mod draw;
mod file;
mod judge;
mod probe;
mod qualifier;
mod resource;
mod runner;
mod shader;
mod target;
mod words;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hlslsmith_compiler::Options;
use hlslsmith_hlsl::{Dialect, limits};
use serde::Serialize;

use hlslsmith_check::Checker;

#[derive(Clone)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// DXC's dialects take the tests for shader model 6, and the others those for 4.0 to 5.1.
    pub dialect: Dialect,
    pub options: Options,
    /// Also runs the SPIR-V on this checker's device.
    pub gpu: Option<&'a Checker>,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self { dialect: Dialect::Fxc, options: Options::default(), gpu: None }
    }
}

/// What became of one `probe` line or one shader.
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

pub fn run_file(path: &Path, settings: &Settings<'_>) -> Result<Vec<Event>> {
    let (mut bytes, most) = (Vec::new(), limits::SOURCE.maximum);
    let read = File::open(path).and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() <= most, "{} has more than {most} bytes", path.display());
    run(&path.to_string_lossy(), &String::from_utf8_lossy(&bytes), settings)
}

/// One event for each probe and each shader. An error means that `text` is not in the format; it starts with `name`.
pub fn run(name: &str, text: &str, settings: &Settings<'_>) -> Result<Vec<Event>> {
    let mut runner = runner::Runner::new(name, settings);
    let sections = file::sections(name, text)?;
    ensure!(!sections.is_empty(), "{name} has no sections");
    sections.iter().try_for_each(|section| runner.section(section))?;
    Ok(runner.events)
}

/// Why something was not run.
type Skip = String;
