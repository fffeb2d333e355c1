//! Runs an outside compiler or step on files in a scratch folder.

use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::statvfs;

use super::{Output, Trial, message};
use crate::target::{External, Files, Tool};
use crate::worker::{Reply, Request};
use crate::{Format, Judgement, Step, Verdict, process};

const LARGEST_OUTPUT: u64 = 64 << 20;
/// A disk with fewer free bytes is full.
const LEAST_ROOM: u64 = 256 << 10;

impl Trial<'_> {
    pub(super) fn scratch_file(&self, name: &str) -> Result<PathBuf> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch.path().join(name));
        }
        let parent = self.checker.settings.scratch.clone().unwrap_or_else(env::temp_dir);
        let scratch = tempfile::Builder::new()
            .prefix("hlslsmith-")
            .tempdir_in(parent)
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
        if step.linked {
            step.find()?;
            return self.ask_naga(code);
        }
        self.run(tool, &format!("input.{}", format.extension()), code, "")
    }

    fn ask_naga(&self, code: &[u8]) -> Result<Output> {
        let (request, limits) = (Request::Naga { code: code.to_vec() }, self.effort.limits);
        Ok(Err(Box::new(match self.checker.libraries.ask(request, limits, &self.checker.settings.stop)? {
            Ok(Reply::Code(code)) => return Ok(Ok(code)),
            Ok(Reply::NoCode(verdict, log)) => {
                Judgement { message: Some(message::tidy(&log)), log, ..Judgement::new(verdict) }
            }
            Ok(reply) => bail!("naga's worker answered {reply:?}"),
            Err(ended) => message::death(ended, limits),
        })))
    }

    fn run(&self, tool: &Tool, name: &str, bytes: &[u8], profile: &str) -> Result<Output> {
        // Some programs choose their output by this suffix, and none of those writes TPF.
        let (input, output) = (self.scratch_file(name)?, self.scratch_file("output.spv")?);
        fs::write(&input, bytes).with_context(|| format!("cannot write {}", input.display()))?;
        let _ = fs::remove_file(&output);
        let folder = input.with_file_name("");
        let mut command = tool.command(Files { input: &input, output: &output, profile });
        // What a killed compiler leaves behind goes with the folder.
        command.env("TMPDIR", &folder);
        let ended = process::run(command, self.effort.limits, &self.checker.settings.stop)?;
        // A compiler that could not write its output is not at fault.
        let disk = statvfs(&folder)?;
        let is_full = disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_ROOM;
        ensure!(!is_full, "the disk that holds {} is full", folder.display());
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
