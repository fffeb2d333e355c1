//! An outside program and its command line.

use std::ffi::OsString;
use std::path::{self, Path};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::Stop;
use crate::process::{self, Limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tool {
    /// A name on `PATH`, or an absolute path. One that ends in `.exe` is run by Wine.
    pub(crate) program: String,
    /// With `{in}`, `{out}` and `{profile}` still to be filled in.
    pub(crate) args: Vec<String>,
}

/// What stands for the placeholders in one run.
#[derive(Clone, Copy)]
pub(crate) struct Files<'a> {
    pub(crate) input: &'a Path,
    pub(crate) output: &'a Path,
    pub(crate) profile: &'a str,
}

pub(crate) fn split(line: &str) -> Result<Vec<String>> {
    shlex::split(line).with_context(|| format!("a quote is not closed in `{line}`"))
}

impl Tool {
    /// Fails unless the program exists.
    pub(crate) fn new(program: &str, args: Vec<String>) -> Result<Self> {
        // Absolute, so that a finding replays from any folder.
        let program = if program.contains('/') {
            path::absolute(program)?.display().to_string()
        } else {
            program.into()
        };
        let tool = Self { program, args };
        tool.find()?;
        Ok(tool)
    }

    /// From a whole command line, which is split into words as a shell would, and then run without one.
    pub(crate) fn parse(line: &str) -> Result<Self> {
        let words = split(line)?;
        let (program, args) = words.split_first().context("the command is empty")?;
        // A file among the arguments, such as the script in `sh cc.sh`, must also be found from any folder.
        let anchor = |arg: &String| {
            let is_file = arg.contains(['.', '/']) && Path::new(arg).is_file();
            path::absolute(arg)
                .ok()
                .filter(|_| is_file)
                .map_or_else(|| arg.clone(), |path| path.display().to_string())
        };
        let tool = Self::new(program, args.iter().map(anchor).collect())?;
        tool.require_files()?;
        Ok(tool)
    }

    pub(crate) fn require_files(&self) -> Result<()> {
        for placeholder in ["{in}", "{out}"] {
            ensure!(self.mentions(placeholder), "the command of {} has no {placeholder}", self.program);
        }
        Ok(())
    }

    pub(crate) fn mentions(&self, placeholder: &str) -> bool {
        self.args.iter().any(|arg| arg.contains(placeholder))
    }

    /// The file name of the program.
    pub(crate) fn name(&self) -> &str {
        self.program.rsplit('/').next().unwrap_or_default()
    }

    fn needs_wine(&self) -> bool {
        self.program.to_ascii_lowercase().ends_with(".exe")
    }

    pub(crate) fn find(&self) -> Result<()> {
        let program = if self.needs_wine() { "wine" } else { &self.program };
        ensure!(!self.needs_wine() || Path::new(&self.program).is_file(), "{} was not found", self.program);
        ensure!(
            which::which(program).is_ok(),
            "{program} was not found, or cannot be run; `hlslsmith doctor` says how to get compilers"
        );
        Ok(())
    }

    /// The program and its arguments, with the placeholders filled in.
    pub(crate) fn words(&self, files: Files<'_>) -> Vec<OsString> {
        // A Windows program would take `/tmp/...` for a flag.
        let drive = if self.needs_wine() && files.input.is_absolute() { "Z:" } else { "" };
        let path = |path: &Path| format!("{drive}{}", path.display());
        let (input, output) = (path(files.input), path(files.output));
        let fill = |arg: &String| {
            let filled = arg.replace("{profile}", files.profile);
            let parts: Vec<String> =
                filled.split("{in}").map(|part| part.replace("{out}", &output)).collect();
            OsString::from(parts.join(&input))
        };
        self.launcher().into_iter().chain(self.args.iter().map(fill)).collect()
    }

    fn launcher(&self) -> Vec<OsString> {
        self.needs_wine().then_some("wine").into_iter().chain([&*self.program]).map(OsString::from).collect()
    }

    pub(crate) fn command(&self, files: Files<'_>) -> Command {
        command_of(&self.words(files))
    }

    /// The first line that the program prints for `flag` and that holds a version number.
    pub(crate) fn version(&self, flag: &str) -> Option<String> {
        let mut command = command_of(&self.launcher());
        command.arg(flag);
        let mut limits = Limits::default();
        limits.time /= 6;
        let output = process::run(command, limits, &Stop::default()).ok()?.output;
        let numbered = |line: &&str| {
            line.as_bytes()
                .windows(3)
                .any(|at| at[0].is_ascii_digit() && at[1] == b'.' && at[2].is_ascii_digit())
        };
        output.lines().find(numbered).map(|line| line.trim().chars().take(200).collect())
    }
}

fn command_of(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}
