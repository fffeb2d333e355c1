//! Runs a tool on one input, in a scratch folder, in the cheapest way that gives what its command would.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};

use crate::library::{self, Library};
use crate::scratch::Scratch;
use crate::tool::Engine;
use crate::warm::{Trust, Warm};
use crate::{Ended, Failure, Limits, Stop, Symptom, Tool, lock, panics, process, tidy, wine};

const LARGEST_OUTPUT: u64 = 64 << 20;

/// Runs tools, from any number of threads.
pub struct Toolchain {
    worker: Option<PathBuf>,
    scratch: PathBuf,
    stop: Stop,
    /// By program.
    setups: Mutex<HashMap<String, Arc<Setup>>>,
    notes: Mutex<Vec<String>>,
}

/// What is worked out once for each program.
struct Setup {
    warm: Option<Warm>,
    under_wine: bool,
}

/// Writes an input below a folder, and says where its main file is.
type WriteFiles<'a> = dyn Fn(&Path) -> io::Result<PathBuf> + 'a;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The input's file name, from which some programs tell its format.
    pub name: &'a str,
    pub input: &'a [u8],
    /// The output's, likewise.
    pub output_name: &'a str,
    /// For an input that is really several files. The command itself then runs, beside the main one.
    pub as_files: Option<&'a WriteFiles<'a>>,
    pub profile: &'a str,
    pub limits: Limits,
    /// Runs the command itself, even if its library is loaded.
    pub plain: bool,
}

/// How a run ended, and what it wrote.
struct Ran {
    ended: Ended,
    /// A library's process ended in the middle of the job.
    died: bool,
    written: Vec<u8>,
}

impl Toolchain {
    /// `worker` is a program whose command `library` calls [`host`](crate::host). Without one, no library is kept
    /// loaded, and the linked naga runs in this process.
    pub fn new(worker: Option<PathBuf>, scratch: PathBuf, stop: Stop) -> Self {
        let (setups, notes) = Default::default();
        Self { worker, scratch, stop, setups, notes }
    }

    /// What a user should know, since the last call.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.notes))
    }

    /// Whether a library may have stood in for the tool, with these arguments or with those that a case adds.
    pub fn is_warm(&self, tool: &Tool) -> bool {
        let setups = lock(&self.setups);
        let warm = setups.get(&tool.program).and_then(|setup| setup.warm.as_ref());
        tool.engine == Engine::Program && warm.is_some_and(|warm| warm.was_trusted())
    }

    /// The tool's output, or how it failed. An error means that the run says nothing of the tool.
    pub fn run(&self, tool: &Tool, job: Job<'_>) -> Result<Result<Vec<u8>, Failure>> {
        if let Engine::Function(function) = &tool.engine {
            let failure = |symptom, message: String| Failure::new(symptom, &message, String::new());
            return Ok(match panics::catch(|| function(job.input, job.profile)) {
                Ok(output) => output.map_err(|refusal| failure(Symptom::Refusal, refusal)),
                Err(panic) => Err(failure(Symptom::InternalError, panic.message)),
            });
        }
        let Ran { ended, died, written } = self.in_scratch(tool, job)?;
        if died {
            return Ok(Err(Failure::of_death(ended, job.limits)));
        }
        if let Some(failure) = Failure::of(&ended, job.limits, str::from_utf8(job.input).unwrap_or_default())
        {
            return Ok(Err(failure));
        }
        let (symptom, why) = match written.len() as u64 {
            0 => (Symptom::NoOutput, "reported success and wrote no output".into()),
            1..=LARGEST_OUTPUT => return Ok(Ok(written)),
            _ => (Symptom::HugeOutput, format!("the output is larger than {} MB", LARGEST_OUTPUT >> 20)),
        };
        Ok(Err(Failure::new(symptom, &why, ended.output)))
    }

    /// For a tool that only gives its opinion.
    pub fn consult(&self, tool: &Tool, job: Job<'_>) -> Result<Ended> {
        Ok(self.in_scratch(tool, job)?.ended)
    }

    fn in_scratch(&self, tool: &Tool, job: Job<'_>) -> Result<Ran> {
        let setup = self.setup(tool)?;
        let scratch = Scratch::new(&self.scratch, job)?;
        let ran = self.cheapest(tool, &setup, job, &scratch)?;
        // A compiler that could not write is not at fault.
        ensure!(
            !scratch.was_full(job, &ran.ended)?,
            "the disk that holds {} is full",
            self.scratch.display()
        );
        if ran.ended.never_started() {
            bail!("{} could not start: {}", tool.program, tidy(&ran.ended.output));
        }
        Ok(ran)
    }

    /// Runs the library if it is trusted, the command if it is not, and both while it is on trial.
    fn cheapest(&self, tool: &Tool, setup: &Setup, job: Job<'_>, scratch: &Scratch) -> Result<Ran> {
        let args = || tool.filled(scratch.files(job));
        let plain = || self.plain(tool, setup, job, scratch);
        let loaded = |warm: &Warm| {
            let answer = warm.run(&args(), job.limits, &self.stop)?;
            answer.map(|(ended, died)| Ran::new(ended, died, scratch)).transpose()
        };
        match (&tool.engine, &setup.warm) {
            (Engine::Linked, Some(warm)) => loaded(warm)?.context("the linked naga could not start"),
            (Engine::Linked, None) => Ran::new(library::run_naga(&args())?, false, scratch),
            (_, Some(warm)) if !job.plain && job.as_files.is_none() => match warm.trust(tool) {
                Trust::Earned => loaded(warm)?.map_or_else(plain, Ok),
                Trust::Lost => plain(),
                trust => {
                    let ran = plain()?;
                    if trust == Trust::Unused {
                        warm.set_trust(tool, Trust::OnTrial);
                    } else if ran.ended.succeeded() {
                        self.compare(tool, warm, &ran, loaded(warm)?);
                    }
                    Ok(ran)
                }
            },
            _ => plain(),
        }
    }

    fn plain(&self, tool: &Tool, setup: &Setup, job: Job<'_>, scratch: &Scratch) -> Result<Ran> {
        let files = scratch.files(job);
        let start = || {
            let mut command = tool.command(files);
            if job.as_files.is_some() {
                command.current_dir(files.input.with_file_name(""));
            }
            // What a killed compiler leaves behind goes with the folder. Debian's Wine would start another server.
            if !setup.under_wine {
                command.env("TMPDIR", scratch.path());
            }
            process::run(command, job.limits, &self.stop)
        };
        Ran::new(wine::steadily(start, |ended| &ended.output)?, false, scratch)
    }

    /// A library takes a command's place only after it has given the very same bytes.
    fn compare(&self, tool: &Tool, warm: &Warm, plain: &Ran, loaded: Option<Ran>) {
        let Some(loaded) = loaded else { return };
        let same = loaded.ended.succeeded() && loaded.written == plain.written;
        let (name, library) = (tool.name(), &warm.library);
        let (trust, note) = if same {
            (Trust::Earned, format!("keeping {name} loaded, from {library}"))
        } else {
            (Trust::Lost, format!("{name} starts anew for each case, since {library} gives other output"))
        };
        if warm.set_trust(tool, trust) {
            lock(&self.notes).push(note);
        }
    }

    fn setup(&self, tool: &Tool) -> Result<Arc<Setup>> {
        let mut setups = lock(&self.setups);
        if let Some(setup) = setups.get(&tool.program) {
            return Ok(setup.clone());
        }
        let library = Library::behind(tool);
        let under_wine = wine::prepare(tool, library.as_ref(), &self.stop)?;
        let warm = library.zip(self.worker.clone()).map(|(library, worker)| Warm::new(library, worker));
        Ok(setups.entry(tool.program.clone()).or_insert(Arc::new(Setup { warm, under_wine })).clone())
    }
}

impl Ran {
    fn new(ended: Ended, died: bool, scratch: &Scratch) -> Result<Self> {
        Ok(Self { ended, died, written: scratch.take_output(LARGEST_OUTPUT + 1)? })
    }
}
