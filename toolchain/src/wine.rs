//! Keeps Wine's server up during a run. Its start can take seconds, which no compiler should pay or be blamed for.

use std::io::{self, PipeReader, PipeWriter};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::meter::TICK;
use crate::platform::Group;
use crate::process::Output;
use crate::{Stop, tidy};

/// The first start makes the prefix.
const LONGEST_START: Duration = Duration::from_secs(300);
/// A server that others are using too stays up.
const LONGEST_END: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wine {
    /// `wine`, with the user's own prefix.
    Users,
    /// The prefix of this copy of `hlslsmith-host`.
    Hosts(PathBuf),
}

/// An idle Windows program. The server ends when its last program does.
pub(crate) struct Server {
    idler: Option<(Group, PipeWriter)>,
    /// Held open, since the program goes on writing its prompt.
    prompt: Option<PipeReader>,
    /// Closed once the server is gone, which inherits it.
    errors: Option<PipeReader>,
}

impl Wine {
    pub(crate) fn start(&self, stop: &Stop) -> Result<Server> {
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
                bail!("Wine could not start: {}", tidy(&said.into_text()));
            }
        }
        Ok(server)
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
