//! Keeps drivers, the solver and naga in child processes, which are limited, killed and replaced as needed.

#[cfg(feature = "naga")]
mod naga;
mod serve;

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::Result;
use hlslsmith_oracle::gpu::swiftshader_manifest;

use crate::process::{Ended, Group, Limits, Meter, TICK};
use crate::{Stop, lock};
use serve::Server;
pub use serve::serve;
pub(crate) use serve::{Reply, Request};

/// Drivers and the solver grow a little with each request, so a child is replaced after this many.
const REQUESTS_PER_CHILD: usize = 200;
/// This much of the end of a dead child's output is read.
const LAST_WORDS: u64 = 16 << 10;

/// One worker for each thread that is asking at the moment.
pub(crate) struct Pool {
    /// `None` works in this process, where a crash or a hang is the caller's.
    program: Option<PathBuf>,
    driver: Option<PathBuf>,
    children: Mutex<Vec<Child>>,
    own: Mutex<Server>,
}

impl Pool {
    pub(crate) fn new(program: Option<PathBuf>, driver: Option<PathBuf>) -> Self {
        Self { program, driver, children: Mutex::default(), own: Mutex::default() }
    }

    /// The reply, or how the child ended instead.
    pub(crate) fn ask(&self, request: Request, limits: Limits, stop: &Stop) -> Result<Result<Reply, Ended>> {
        let Some(program) = &self.program else { return Ok(Ok(lock(&self.own).answer(request))) };
        let idle = lock(&self.children).pop();
        let mut child = idle.map_or_else(|| Child::spawn(program, self.driver.as_deref()), Ok)?;
        let reply = child.ask(&request, limits, stop)?;
        child.served += 1;
        if reply.is_ok() && child.served < REQUESTS_PER_CHILD {
            lock(&self.children).push(child);
        }
        Ok(reply)
    }
}

struct Child {
    group: Group,
    socket: BufReader<UnixStream>,
    output: File,
    served: usize,
}

impl Child {
    fn spawn(program: &Path, driver: Option<&Path>) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(TICK))?;
        let output = tempfile::tempfile()?;
        let mut command = Command::new(program);
        command
            .arg0("hlslsmith")
            .arg("worker")
            .stdin(OwnedFd::from(theirs))
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?);
        // A shader cache would grow all night, and could hide a crash from its replay.
        command.env("MESA_SHADER_CACHE_DISABLE", "true");
        if let Some(driver) = driver {
            command.env("VK_DRIVER_FILES", driver);
        } else if let Some(manifest) = swiftshader_manifest() {
            command.env("VK_ADD_DRIVER_FILES", manifest);
        }
        Ok(Self { group: Group::spawn(&mut command)?, socket: BufReader::new(ours), output, served: 0 })
    }

    fn ask(&mut self, request: &Request, limits: Limits, stop: &Stop) -> Result<Result<Reply, Ended>> {
        let mut meter = Meter::from_now(self.group.0.id(), limits);
        let printed_before = self.output.metadata()?.len();
        // If the child has died, the loop below finds out how.
        let _ = self.socket.get_mut().write_all(&serde_json::to_vec(request)?);
        let mut line = Vec::new();
        let status = loop {
            stop.check()?;
            match self.socket.read_until(b'\n', &mut line) {
                Ok(_) if line.ends_with(b"\n") => return Ok(Ok(serde_json::from_slice(&line)?)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                _ => std::thread::sleep(TICK / 100),
            }
            if let Some(status) = self.group.0.try_wait()? {
                break Ok(status);
            }
            if let Some(excess) = meter.excess() {
                break Err(excess);
            }
        };
        let mut output = Vec::new();
        let start = self.output.metadata()?.len().saturating_sub(LAST_WORDS).max(printed_before);
        self.output.seek(SeekFrom::Start(start))?;
        (&self.output).take(LAST_WORDS).read_to_end(&mut output)?;
        Ok(Err(Ended { status, output: String::from_utf8_lossy(&output).into_owned() }))
    }
}
