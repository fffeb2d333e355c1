//! The folder that holds one run's input and output, and goes with it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{Ended, Files, Job, platform};

const NO_ROOM: [&str; 2] = ["No space left on device", "quota exceeded"];

pub(crate) struct Scratch {
    folder: TempDir,
    input: PathBuf,
    output: PathBuf,
}

impl Scratch {
    /// Makes it below `parent`, with the job's input in it.
    pub(crate) fn new(parent: &Path, job: Job<'_>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("hlslsmith-").tempdir_in(parent);
        let folder = folder.with_context(|| format!("cannot make a folder in {}", parent.display()))?;
        let (input, output) = (folder.path().join(job.name), folder.path().join(job.output_name));
        let input = match job.as_files {
            Some(write) => write(folder.path()),
            None => fs::write(&input, job.input).map(|()| input),
        };
        let input = input.with_context(|| format!("cannot write in {}", folder.path().display()))?;
        Ok(Self { folder, input, output })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn files<'a>(&'a self, job: Job<'a>) -> Files<'a> {
        Files { input: &self.input, output: &self.output, profile: job.profile }
    }

    /// At most `limit` bytes. Takes the file away, so that it cannot pass for that of a later run.
    pub(crate) fn take_output(&self, limit: u64) -> Result<Vec<u8>> {
        let mut written = Vec::new();
        if self.output.is_file() {
            File::open(&self.output)?.take(limit).read_to_end(&mut written)?;
            fs::remove_file(&self.output)?;
        }
        Ok(written)
    }

    /// A program may have given the room back by the time that it has ended, so its word counts too, unless it
    /// may be quoting its input.
    pub(crate) fn was_full(&self, job: Job<'_>, ended: &Ended) -> Result<bool> {
        let said = |phrase: &str| {
            ended.output.contains(phrase) && !String::from_utf8_lossy(job.input).contains(phrase)
        };
        Ok(platform::is_disk_full(self.path())? || !ended.succeeded() && NO_ROOM.into_iter().any(said))
    }
}
