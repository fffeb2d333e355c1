//! What turns one file into another: a compiler, a translator, an optimiser or a validator.

use std::ffi::OsString;
use std::fmt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::library::Library;
use crate::{Limits, Stop, process, wine};

const LONGEST_VERSION: Duration = Duration::from_secs(5);

/// A command line, and what carries it out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// A name on `PATH`, or an absolute path. Wine runs an `.exe`, and a host runs a compiler's library.
    pub program: String,
    /// With `{in}`, `{out}` and `{profile}` still to be filled in.
    pub args: Vec<String>,
    #[serde(rename = "linked", default, skip_serializing_if = "Engine::is_program")]
    pub(crate) engine: Engine,
}

/// From the input and the profile to the output, or to the reason for a refusal.
type Function = dyn Fn(&[u8], &str) -> Result<Vec<u8>, String> + Send + Sync;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "bool", into = "bool")]
pub(crate) enum Engine {
    /// The program, or its library while that does the same.
    #[default]
    Program,
    /// The naga that is linked in. The command is only what does the same.
    Linked,
    /// It cannot be stored.
    Function(Arc<Function>),
}

/// What stands for the placeholders in one run.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub input: &'a Path,
    pub output: &'a Path,
    pub profile: &'a str,
}

/// The error for a program that is not there.
#[derive(Debug, thiserror::Error)]
#[error("{0} was not found, or cannot be run; `hlslsmith doctor` says how to get compilers")]
pub struct Missing(pub String);

pub fn split(line: &str) -> Result<Vec<String>> {
    shlex::split(line).with_context(|| format!("a quote is not closed in `{line}`"))
}

impl Tool {
    /// Fails unless the program exists.
    pub fn new(program: &str, args: Vec<String>) -> Result<Self> {
        // Absolute, so that a finding replays from any folder.
        let program = if program.contains('/') {
            path::absolute(program)?.display().to_string()
        } else {
            program.into()
        };
        let tool = Self { program, args, engine: Engine::Program };
        tool.find()?;
        Ok(tool)
    }

    /// From a whole command line, which is split into words as a shell would, and then run without one.
    pub fn parse(line: &str) -> Result<Self> {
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

    /// A function in this process, where no limit applies.
    pub fn function(run: impl Fn(&[u8], &str) -> Result<Vec<u8>, String> + Send + Sync + 'static) -> Self {
        Self {
            program: "function".into(),
            args: vec!["{profile}".into()],
            engine: Engine::Function(Arc::new(run)),
        }
    }

    /// The naga that is linked in, if this build has one.
    pub fn linked_naga(args: Vec<String>) -> Option<Self> {
        cfg!(feature = "naga").then(|| Self { program: "naga".into(), args, engine: Engine::Linked })
    }

    pub fn with_args(&self, args: Vec<String>) -> Self {
        Self { args, ..self.clone() }
    }

    pub fn require_files(&self) -> Result<()> {
        for placeholder in ["{in}", "{out}"] {
            ensure!(self.mentions(placeholder), "the command of {} has no {placeholder}", self.program);
        }
        Ok(())
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.args.iter().any(|arg| arg.contains(placeholder))
    }

    /// The file name of the program.
    pub fn name(&self) -> &str {
        self.program.rsplit('/').next().unwrap_or_default()
    }

    pub(crate) fn is_exe(&self) -> bool {
        self.program.to_ascii_lowercase().ends_with(".exe")
    }

    /// The program's file, with links followed.
    pub(crate) fn path(&self) -> Option<PathBuf> {
        which::which(&self.program).unwrap_or_else(|_| self.program.clone().into()).canonicalize().ok()
    }

    /// When its program was last written. A rebuild seldom changes the version that it prints.
    pub fn built_at(&self) -> Option<SystemTime> {
        self.path()?.metadata().ok()?.modified().ok()
    }

    /// Fails if it cannot run here.
    pub fn find(&self) -> Result<()> {
        match self.engine {
            Engine::Function(_) => {}
            Engine::Linked => ensure!(cfg!(feature = "naga"), "this build lacks the feature `naga`"),
            Engine::Program => {
                let launcher = self.launcher();
                let program = launcher.get_program();
                ensure!(
                    program == &*self.program || Path::new(&self.program).is_file(),
                    Missing(self.program.clone())
                );
                ensure!(which::which(program).is_ok(), Missing(program.display().to_string()));
            }
        }
        Ok(())
    }

    /// The command without its arguments.
    fn launcher(&self) -> Command {
        if let Some(library) = Library::at(Path::new(&self.program)) {
            return library.command(None);
        }
        let mut command = Command::new(if self.is_exe() { "wine" } else { &self.program });
        command.args(self.is_exe().then_some(&self.program));
        command
    }

    pub(crate) fn filled(&self, files: Files<'_>) -> Vec<String> {
        // A Windows program would take `/tmp/...` for a flag.
        let drive = if self.is_exe() && files.input.is_absolute() { "Z:" } else { "" };
        let path = |path: &Path| format!("{drive}{}", path.display());
        let (input, output) = (path(files.input), path(files.output));
        let fill = |arg: &String| {
            let filled = arg.replace("{profile}", files.profile);
            filled.split("{in}").map(|part| part.replace("{out}", &output)).collect::<Vec<_>>().join(&input)
        };
        self.args.iter().map(fill).collect()
    }

    pub(crate) fn command(&self, files: Files<'_>) -> Command {
        let mut command = self.launcher();
        command.args(self.filled(files));
        command
    }

    /// The plain command, as one line that a shell splits back into its words. A function has none.
    pub fn line(&self, files: Files<'_>) -> Option<String> {
        let (command, quoter) = (self.command(files), shlex::Quoter::new().allow_nul(true));
        let quote = |word: OsString| quoter.quote(&word.to_string_lossy()).unwrap_or_default().into_owned();
        let words = [command.get_program()].into_iter().chain(command.get_args()).map(OsString::from);
        (!matches!(self.engine, Engine::Function(_))).then(|| words.map(quote).collect::<Vec<_>>().join(" "))
    }

    /// The first line that the program prints for `flags` and that holds a version number.
    pub fn version(&self, flags: &[String]) -> Option<String> {
        let mut command = self.launcher();
        command.args(flags);
        wine::prepare(self, Library::behind(self).as_ref(), &Stop::default()).ok()?;
        let limits = Limits::default().with_time(LONGEST_VERSION);
        let output = process::run(command, limits, &Stop::default()).ok()?.output;
        let numbered = |line: &&str| {
            line.as_bytes()
                .windows(3)
                .any(|at| at[0].is_ascii_digit() && at[1] == b'.' && at[2].is_ascii_digit())
        };
        output.lines().find(numbered).map(|line| line.trim().chars().take(200).collect())
    }
}

impl Engine {
    fn is_program(&self) -> bool {
        matches!(self, Self::Program)
    }
}

impl From<bool> for Engine {
    fn from(linked: bool) -> Self {
        if linked { Self::Linked } else { Self::Program }
    }
}

impl From<Engine> for bool {
    fn from(engine: Engine) -> Self {
        matches!(engine, Engine::Linked)
    }
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Function(ours), Self::Function(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Program => "Program",
            Self::Linked => "Linked",
            Self::Function(_) => "Function",
        })
    }
}
