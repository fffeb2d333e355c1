//! Children that answer request after request, and are limited, killed and replaced as needed.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::meter::{Meter, TICK};
use crate::platform::{Group, is_readable};
use crate::process::Output;
use crate::{Ended, Limits, Stop, frame, lock};

/// Compilers, drivers and the solver grow a little with each request, so a child is replaced after this many.
const REQUESTS_PER_CHILD: usize = 200;

/// One child for each thread that is asking at the moment.
pub struct Pool {
    /// For a program that calls [`serve`](crate::serve).
    command: Box<dyn Fn() -> Command + Send + Sync>,
    idle: Mutex<Vec<Child>>,
}

pub struct Answer {
    pub reply: Vec<u8>,
    /// What the child printed meanwhile.
    pub output: String,
}

impl Pool {
    pub fn new(command: impl Fn() -> Command + Send + Sync + 'static) -> Self {
        Self { command: Box::new(command), idle: Mutex::default() }
    }

    /// The answer, or how the child ended instead.
    pub fn ask(&self, request: &[u8], limits: Limits, stop: &Stop) -> Result<Result<Answer, Ended>> {
        // One that died while it was idle was not killed by this request.
        let alive = |mut child: Child| matches!(child.group.child.try_wait(), Ok(None)).then_some(child);
        let idle = lock(&self.idle).pop().and_then(alive);
        let mut child = idle.map_or_else(|| Child::spawn((self.command)()), Ok)?;
        let answer = child.ask(request, limits, stop)?;
        child.served += 1;
        if answer.is_ok() && child.served < REQUESTS_PER_CHILD {
            lock(&self.idle).push(child);
        }
        Ok(answer)
    }
}

struct Child {
    group: Group,
    requests: PipeWriter,
    replies: PipeReader,
    output: File,
    served: usize,
}

impl Child {
    fn spawn(mut command: Command) -> Result<Self> {
        let ((their_requests, requests), (replies, their_replies)) = (io::pipe()?, io::pipe()?);
        let output = tempfile::tempfile().context("cannot make a temporary file")?;
        command.stdin(their_requests).stdout(their_replies).stderr(output.try_clone()?);
        Ok(Self { group: Group::spawn(command)?, requests, replies, output, served: 0 })
    }

    fn ask(&mut self, request: &[u8], limits: Limits, stop: &Stop) -> Result<Result<Answer, Ended>> {
        let mut meter = Meter::from_now(self.group.child.id(), limits);
        // If the child has died, the loop below finds out how.
        let _ = frame::write(&mut self.requests, request);
        let (mut received, mut buffer) = (Vec::new(), [0; 16 << 10]);
        let status = loop {
            stop.check()?;
            if is_readable(&self.replies, TICK / 4)? {
                match self.replies.read(&mut buffer)? {
                    0 => std::thread::sleep(TICK / 100),
                    count => received.extend(&buffer[..count]),
                }
            }
            if let Some(reply) = frame::whole(&received) {
                return Ok(Ok(Answer { reply: reply.to_vec(), output: self.take_output()? }));
            }
            if let Some(status) = self.group.child.try_wait()? {
                break Ok(status);
            }
            if let Some(excess) = meter.excess() {
                break Err(excess);
            }
        };
        Ok(Err(Ended { status, output: self.take_output()? }))
    }

    /// The child shares the file's position, so it goes on writing from the start.
    fn take_output(&mut self) -> Result<String> {
        let (mut output, length) = (Output::default(), self.output.metadata()?.len());
        if length > 0 {
            self.output.rewind()?;
            io::copy(&mut (&self.output).take(length), &mut output)?;
            self.output.set_len(0)?;
            self.output.rewind()?;
        }
        Ok(output.into_text())
    }
}
