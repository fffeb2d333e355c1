//! Runs an outside compiler or step on files in a scratch folder.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::{Output, Trial, message};
use crate::target::{External, Files, Tool};
use crate::{Format, Judgement, Step, Verdict, process};

const LARGEST_OUTPUT: u64 = 64 << 20;

impl Trial<'_> {
    pub(super) fn scratch_file(&self, name: &str) -> Result<PathBuf> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch.path().join(name));
        }
        let scratch = tempfile::Builder::new()
            .prefix("hlslsmith-")
            .tempdir()
            .context("cannot make a scratch folder")?;
        Ok(self.scratch.get_or_init(|| scratch).path().join(name))
    }

    /// Runs `tool`, which is the compiler's whole command or a part of it.
    pub(super) fn compile(&self, compiler: &External, tool: &Tool) -> Result<Output> {
        let profile = compiler.profiles.of(self.shader.program.entry.stage);
        self.run(tool, "shader.hlsl", self.shader.text().as_bytes(), profile)
    }

    /// Runs `tool`, which is the step's whole command or a part of it.
    pub(super) fn translate(&self, step: &Step, tool: &Tool, code: &[u8]) -> Result<Output> {
        let format = Format::of(code).context("a step was given no code")?;
        if step.reads.is_some_and(|reads| reads != format) {
            bail!("`--via {}` cannot read the {format} that it is given", step.name);
        }
        self.run(tool, &format!("input.{}", format.extension()), code, "")
    }

    fn run(&self, tool: &Tool, name: &str, bytes: &[u8], profile: &str) -> Result<Output> {
        // Some programs choose their output by this suffix, and none of those writes TPF.
        let (input, output) = (self.scratch_file(name)?, self.scratch_file("output.spv")?);
        fs::write(&input, bytes).with_context(|| format!("cannot write {}", input.display()))?;
        let _ = fs::remove_file(&output);
        let command = tool.command(Files { input: &input, output: &output, profile });
        let ended = process::run(command, self.effort.limits, &self.checker.settings.stop)?;
        // A shell's statuses for a program that it could not start.
        if ended.status.is_ok_and(|status| matches!(status.code(), Some(126 | 127))) {
            bail!("{} could not start: {}", tool.program, message::tidy(&ended.output));
        }
        if let Some(failure) = message::failure(&ended, self.effort.limits, self.shader.sources.text()) {
            return Ok(Err(failure.into()));
        }
        let mut code = Vec::new();
        if output.is_file() {
            File::open(&output)?.take(LARGEST_OUTPUT + 1).read_to_end(&mut code)?;
        }
        let (verdict, why) = match code.len() as u64 {
            0 => (Verdict::InvalidOutput, "reported success and wrote no output".into()),
            1..=LARGEST_OUTPUT => return Ok(Ok(code)),
            _ if Format::of(&code).is_none() => return Ok(Ok(code)),
            _ => (Verdict::Unsupported, format!("the output is larger than {} MB", LARGEST_OUTPUT >> 20)),
        };
        Ok(Err(Judgement { log: ended.output, ..Judgement::because(verdict, why) }.into()))
    }
}
