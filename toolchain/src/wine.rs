//! Keeps Wine's server up during a run. Its start can take seconds, which no compiler should pay or be blamed for.

use std::collections::BTreeMap;
use std::io::{self, PipeReader, PipeWriter};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};

use crate::library::Library;
use crate::meter::TICK;
use crate::platform::Group;
use crate::process::Output;
use crate::{Stop, Tool, lock, tidy};

/// The first start makes the prefix.
const LONGEST_START: Duration = Duration::from_secs(120);
/// A server that others are using too stays up.
const LONGEST_END: Duration = Duration::from_secs(1);

/// For the whole process, since a version is asked for before there is any toolchain.
static SERVERS: Mutex<BTreeMap<Wine, Server>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wine {
    /// `wine`, with the user's own prefix.
    Users,
    /// The prefix of this copy of `hlslsmith-host`.
    Hosts(PathBuf),
}

/// An idle Windows program. The server ends when its last program does.
struct Server {
    idler: Option<(Group, PipeWriter)>,
    /// Held open, since the program goes on writing its prompt.
    prompt: Option<PipeReader>,
    /// Closed once the server is gone, which inherits it.
    errors: Option<PipeReader>,
}

/// Starts the servers that `tool` or its library needs, and says whether there are any.
pub(crate) fn prepare(tool: &Tool, library: Option<&Library>, stop: &Stop) -> Result<bool> {
    let users = (tool.is_exe() || tool.name() == "wine").then_some(Wine::Users);
    let needed: Vec<Wine> = users.into_iter().chain(library.and_then(Library::wine)).collect();
    let mut servers = lock(&SERVERS);
    for wine in &needed {
        if !servers.contains_key(wine) {
            let started =
                steadily(|| wine.start(stop), |started| started.as_ref().err().map_or("", String::as_str))?;
            servers.insert(
                wine.clone(),
                started.map_err(|said| anyhow!("Wine could not start: {}", tidy(&said)))?,
            );
        }
    }
    Ok(!needed.is_empty())
}

/// Waits for the servers to end. Without this, they end a moment after this process.
pub fn release_wine() {
    lock(&SERVERS).clear();
}

/// Now and then a new process has something at an address that Wine needs, and ends before its program starts.
const STUMBLE: &str = "wine: failed to map the shared user data";
const MOST_STARTS: usize = 4;

/// Starts again for as long as `said` shows that Wine stumbled.
pub(crate) fn steadily<T>(mut start: impl FnMut() -> Result<T>, said: fn(&T) -> &str) -> Result<T> {
    for _ in 0..MOST_STARTS {
        let ended = start()?;
        if !said(&ended).contains(STUMBLE) {
            return Ok(ended);
        }
    }
    bail!("Wine could not start: {STUMBLE}")
}

impl Wine {
    /// The server, or what Wine said instead.
    fn start(&self, stop: &Stop) -> Result<Result<Server, String>> {
        let (program, args) = match self {
            Self::Users => ("sh".into(), vec!["-c", "wineserver -p0; exec wine cmd"]),
            Self::Hosts(host) => (host.clone(), vec!["--hold"]),
        };
        let ((stdin, input), (prompt, stdout), (errors, stderr)) = (io::pipe()?, io::pipe()?, io::pipe()?);
        let mut command = Command::new(program);
        command.args(args).stdin(stdin).stdout(stdout).stderr(stderr);
        let mut server = Server {
            idler: Some((Group::spawn(command)?, input)),
            prompt: Some(prompt),
            errors: Some(errors),
        };
        let started = Instant::now();
        let (mut shown, mut said) = (Output::default(), Output::default());
        while shown.is_empty() {
            stop.check()?;
            shown.read(&mut server.prompt, TICK)?;
            said.read(&mut server.errors, Duration::ZERO)?;
            if shown.is_empty() && (server.prompt.is_none() || started.elapsed() > LONGEST_START) {
                return Ok(Err(said.into_text()));
            }
        }
        Ok(Ok(server))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.idler = None;
        let started = Instant::now();
        while self.errors.is_some() && started.elapsed() < LONGEST_END {
            let _ = Output::default().read(&mut self.errors, TICK / 4);
        }
    }
}
