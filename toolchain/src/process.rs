//! Runs one program to its end or to a limit.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::Stop;
use crate::meter::{Meter, TICK};
use crate::platform::{Group, is_readable};

/// This much of the start of a program's output is kept, and as much of its end.
const KEPT_OUTPUT: usize = 32 << 10;
/// A shell's status for a program that it could not find. One less is for a program that it could not run.
pub(crate) const NOT_STARTED: u8 = 127;

/// What one run of a compiler or a driver may use, with all its children.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// CPU time plus time spent asleep.
    pub time: Duration,
    /// Resident bytes.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(30), memory: 2 << 30 }
    }
}

impl Limits {
    pub fn with_time(self, time: Duration) -> Self {
        Self { time, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    Time,
    Memory,
}

#[derive(Debug)]
pub struct Ended {
    pub status: Result<ExitStatus, Excess>,
    /// Standard output and standard error together.
    pub output: String,
}

impl Ended {
    pub fn succeeded(&self) -> bool {
        self.code() == Some(0)
    }

    pub fn code(&self) -> Option<i32> {
        self.status.ok()?.code()
    }

    pub(crate) fn never_started(&self) -> bool {
        self.code().is_some_and(|code| [NOT_STARTED - 1, NOT_STARTED].map(i32::from).contains(&code))
    }
}

pub fn run(mut command: Command, limits: Limits, stop: &Stop) -> Result<Ended> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut group = Group::spawn(command)?;
    let mut meter = Meter::new(group.child.id(), limits);
    let (mut pipe, mut output) = (Some(reader), Output::default());
    let mut pause = Duration::from_micros(100);
    let status = loop {
        stop.check()?;
        if pipe.is_some() {
            output.read(&mut pipe, TICK / 4)?;
        } else {
            std::thread::sleep(pause);
            pause = (pause * 2).min(TICK);
        }
        if let Some(status) = group.child.try_wait()? {
            break Ok(status);
        }
        if let Some(excess) = meter.excess() {
            break Err(excess);
        }
    };
    drop(group);
    // Bounded, since a child that left the group may write for ever.
    for _ in 0..64 {
        output.read(&mut pipe, Duration::ZERO)?;
    }
    Ok(Ended { status, output: output.into_text() })
}

/// The start and the end of all that is written to it.
#[derive(Default)]
pub(crate) struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Output {
    /// Takes what `pipe` gives within `patience`, and clears `pipe` once every writer has closed it.
    pub(crate) fn read(&mut self, pipe: &mut Option<PipeReader>, patience: Duration) -> Result<()> {
        if let Some(reader) = pipe
            && is_readable(reader, patience)?
        {
            let mut buffer = [0; 64 << 10];
            match reader.read(&mut buffer)? {
                0 => *pipe = None,
                count => self.write_all(&buffer[..count])?,
            }
        }
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.head.is_empty()
    }

    pub(crate) fn into_text(mut self) -> String {
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT_OUTPUT - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT_OUTPUT));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
