//! Keeps a compiler's library loaded in children, and sends them the command lines that the program would get.
//!
//! A request is the arguments, each with a zero after it. A reply is the exit status in four bytes, and then any
//! messages. The child is `library::host`, or for a Windows library `host/host.c`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use crate::library::{Library, SERVE};
use crate::{Ended, Limits, Pool, Stop, Tool, lock, platform};

pub(crate) struct Warm {
    pub(crate) library: Library,
    children: Pool,
    /// By the command's arguments, since a library may follow some flags and not others.
    trust: Mutex<HashMap<Vec<String>, Trust>>,
    unloadable: AtomicBool,
    was_trusted: AtomicBool,
}

/// Whether the library may stand in for one command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    /// The command has not run yet. Loading would not pay for a single shader.
    Unused,
    /// The next job that succeeds is done both ways.
    OnTrial,
    Earned,
    Lost,
}

impl Warm {
    pub(crate) fn new(library: Library, worker: PathBuf) -> Self {
        let served = library.clone();
        let children = Pool::new(move || {
            let mut command = served.command(Some(&worker));
            command.arg(SERVE);
            command
        });
        Self {
            library,
            children,
            trust: Mutex::default(),
            unloadable: false.into(),
            was_trusted: false.into(),
        }
    }

    pub(crate) fn trust(&self, tool: &Tool) -> Trust {
        if self.unloadable.load(Ordering::Relaxed) {
            return Trust::Lost;
        }
        lock(&self.trust).get(self.library.kind_of(&tool.args)).copied().unwrap_or(Trust::Unused)
    }

    /// For any command, and whether or not it still is.
    pub(crate) fn was_trusted(&self) -> bool {
        self.was_trusted.load(Ordering::Relaxed)
    }

    /// Says whether this is the first command of the program to get so far.
    pub(crate) fn set_trust(&self, tool: &Tool, trust: Trust) -> bool {
        self.was_trusted.fetch_or(trust == Trust::Earned, Ordering::Relaxed);
        let mut all = lock(&self.trust);
        let is_first = all.values().all(|&other| other != trust);
        let known = all.entry(self.library.kind_of(&tool.args).to_vec()).or_insert(trust);
        // Another thread may have settled it meanwhile.
        if *known == Trust::OnTrial || trust == Trust::Lost {
            *known = trust;
        }
        is_first
    }

    /// How the job ended, and whether the child ended with it. `None` if the library cannot do this job.
    pub(crate) fn run(&self, args: &[String], limits: Limits, stop: &Stop) -> Result<Option<(Ended, bool)>> {
        let request: String = args.iter().flat_map(|arg| [arg, "\0"]).collect();
        let (ended, died) = match self.children.ask(request.as_bytes(), limits, stop)? {
            Ok(answer) => {
                let ([status, ..], messages) =
                    answer.reply.split_first_chunk::<4>().context("a reply is cut off")?;
                let output = answer.output + &String::from_utf8_lossy(messages);
                (Ended { status: Ok(platform::exit_status(*status)), output }, false)
            }
            Err(ended) => (ended, true),
        };
        self.unloadable.fetch_or(died && ended.never_started(), Ordering::Relaxed);
        Ok((!ended.never_started()).then_some((ended, died)))
    }
}
