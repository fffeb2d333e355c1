//! Runs programs that may crash, hang, flood their output or leave children behind.

mod meter;

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, setrlimit};
use serde::{Deserialize, Serialize};

use crate::Stop;
pub(crate) use meter::{Meter, TICK};

/// This much of the start of a program's output is kept, and as much of its end.
const KEPT_OUTPUT: usize = 32 << 10;
const LARGEST_FILE: u64 = 1 << 30;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Excess {
    Time,
    Memory,
}

#[derive(Debug)]
pub(crate) struct Ended {
    pub(crate) status: Result<ExitStatus, Excess>,
    /// Standard output and standard error together.
    pub(crate) output: String,
}

impl Ended {
    pub(crate) fn succeeded(&self) -> bool {
        self.status.is_ok_and(|status| status.success())
    }
}

/// A child in a process group of its own, all of which is killed when this is dropped.
pub(crate) struct Group(pub(crate) Child);

impl Group {
    pub(crate) fn spawn(command: &mut Command) -> Result<Self> {
        let limit =
            |resource, value| setrlimit(resource, Rlimit { current: Some(value), maximum: Some(value) });
        let prepare = move || {
            // Either fails only where the limit is lower already.
            let _ = limit(Resource::Core, 0);
            let _ = limit(Resource::Fsize, LARGEST_FILE);
            Ok(())
        };
        // SAFETY: the closure only makes system calls.
        let child = unsafe { command.process_group(0).pre_exec(prepare) }.spawn();
        Ok(Self(child.with_context(|| format!("cannot run {}", command.get_program().display()))?))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Both fail only if nothing is left to kill or to wait for.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Runs `command` to its end or to a limit.
pub(crate) fn run(mut command: Command, limits: Limits, stop: &Stop) -> Result<Ended> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    // If this process is killed, the child dies with it, and a busy grandchild when its CPU time is up.
    let backstop = Some(limits.time.as_secs().saturating_mul(2).saturating_add(10));
    // SAFETY: the closure only makes system calls.
    unsafe {
        command.pre_exec(move || {
            let _ = setrlimit(Resource::Cpu, Rlimit { current: backstop, maximum: backstop });
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
            Ok(())
        });
    }
    let mut group = Group::spawn(&mut command)?;
    // The command holds the pipe's writing end open.
    drop(command);

    let mut meter = Meter::new(group.0.id(), limits);
    let mut output = Output { pipe: Some(reader), head: Vec::new(), tail: VecDeque::new() };
    let mut pause = Duration::from_micros(100);
    let status = loop {
        stop.check()?;
        if output.pipe.is_some() {
            output.read(TICK / 4)?;
        } else {
            std::thread::sleep(pause);
            pause = (pause * 2).min(TICK);
        }
        if let Some(status) = group.0.try_wait()? {
            break Ok(status);
        }
        if let Some(excess) = meter.excess() {
            break Err(excess);
        }
    };
    drop(group);
    // Bounded, since a child that left the group may write for ever.
    for _ in 0..64 {
        output.read(Duration::ZERO)?;
    }
    output.head.extend(output.tail);
    Ok(Ended { status, output: String::from_utf8_lossy(&output.head).into_owned() })
}

struct Output {
    /// `None` once every writer has closed it.
    pipe: Option<PipeReader>,
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Output {
    fn read(&mut self, patience: Duration) -> Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        match poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&Timespec::try_from(patience)?)) {
            Ok(0) | Err(rustix::io::Errno::INTR) => return Ok(()),
            ready => ready?,
        };
        let mut buffer = [0; 64 << 10];
        let count = pipe.read(&mut buffer)?;
        if count == 0 {
            self.pipe = None;
        }
        let (head, tail) = buffer[..count].split_at(count.min(KEPT_OUTPUT - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT_OUTPUT));
        Ok(())
    }
}
