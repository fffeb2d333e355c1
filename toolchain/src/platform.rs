//! Everything that depends on the operating system. Linux has it all, and other Unix systems what they can give.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FlockOperation, flock, statvfs};
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, setrlimit};
use rustix::time::{ClockId, clock_gettime};

const LARGEST_FILE: u64 = 1 << 30;
/// A disk with fewer free bytes, or room for fewer files, is full.
const LEAST_BYTES: u64 = 256 << 10;
const LEAST_FILES: u64 = 8;

/// A child in a process group of its own, all of which is killed when this is dropped or this process dies.
pub(crate) struct Group {
    pub(crate) child: Child,
    _lifeline: PipeWriter,
}

impl Group {
    /// Takes the command, which would hold the child's ends of any pipes open.
    pub(crate) fn spawn(mut command: Command) -> Result<Self> {
        let (theirs, lifeline) = io::pipe()?;
        let prepare = move || {
            for (resource, value) in [(Resource::Core, 0), (Resource::Fsize, LARGEST_FILE)] {
                // It fails only where the limit is lower already.
                let _ = setrlimit(resource, Rlimit { current: Some(value), maximum: Some(value) });
            }
            die_when_closed(&theirs);
            Ok(())
        };
        // SAFETY: the closure only makes system calls.
        let child = unsafe { command.process_group(0).pre_exec(prepare) }.spawn();
        let child = child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(Self { child, _lifeline: lifeline })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Both fail only if nothing is left to kill or to wait for.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}

/// Has the kernel signal the caller's whole group once nobody can write to `pipe`. Unlike a parent-death signal,
/// that reaches grandchildren, and does not depend on the thread that started the child.
fn die_when_closed(pipe: &PipeReader) {
    const F_SETSIG: i32 = 10;
    let fd = pipe.as_raw_fd();
    // SAFETY: each call takes an open descriptor and an integer.
    unsafe {
        libc::fcntl(fd, libc::F_SETOWN, -libc::getpid());
        // Elsewhere the signal is SIGIO.
        if cfg!(target_os = "linux") {
            libc::fcntl(fd, F_SETSIG, libc::SIGKILL);
        }
        libc::fcntl(fd, libc::F_SETFL, libc::O_ASYNC);
        libc::fcntl(fd, libc::F_SETFD, 0);
    }
}

/// Waits until `pipe` has bytes or is closed, for at most `patience`.
pub(crate) fn is_readable(pipe: &impl AsFd, patience: Duration) -> Result<bool> {
    match poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&Timespec::try_from(patience)?)) {
        Err(rustix::io::Errno::INTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

/// The signal that ended a program. A shell reports its child's as 128 plus the number.
/// The processor time that this thread has used.
pub fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

pub(crate) fn signal(status: ExitStatus) -> Option<i32> {
    status.signal().or(status.code().map(|code| code - 128)).filter(|signal| (1..32).contains(signal))
}

pub(crate) fn exit_status(code: u8) -> ExitStatus {
    ExitStatus::from_raw(i32::from(code) << 8)
}

/// Standard output, for the caller alone. Whatever else is printed there goes to standard error from now on.
pub(crate) fn take_stdout() -> io::Result<File> {
    let own = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(own.into())
}

/// A command that runs `program`, and that lists of processes show as `name`.
pub fn command_named(program: &Path, name: &str) -> Command {
    let mut command = Command::new(program);
    command.arg0(name);
    command
}

/// On Linux this name outlives a rebuild of the program in the middle of a campaign.
pub fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// Keeps others from locking `file` until it is closed. Says whether that worked.
pub fn try_lock(file: &File) -> bool {
    flock(file, FlockOperation::NonBlockingLockExclusive).is_ok()
}

/// Some file systems count neither blocks nor files.
pub(crate) fn is_disk_full(folder: &Path) -> Result<bool> {
    let disk = statvfs(folder)?;
    Ok(disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_BYTES
        || disk.f_files > 0 && disk.f_favail < LEAST_FILES)
}

/// What processes have used. Without `/proc` it is all zero.
#[derive(Default)]
pub(crate) struct Usage {
    pub(crate) cpu: Duration,
    pub(crate) resident: u64,
    pub(crate) runnable: bool,
}

impl Usage {
    pub(crate) fn of_leader(group: u32) -> Self {
        let mut usage = Self::default();
        usage.add(&group.to_string(), group);
        usage
    }

    pub(crate) fn of_group(group: u32) -> Self {
        let mut usage = Self::default();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            if let Some(name) = entry.file_name().to_str().filter(|name| name.parse::<u32>().is_ok())
                && usage.add(name, group)
            {
                usage.runnable |= has_runnable_thread(name);
            }
        }
        usage
    }

    /// Counts `process` if it is in `group`, and says so. The field numbers are those of proc_pid_stat(5).
    fn add(&mut self, process: &str, group: u32) -> bool {
        let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
        let fields: Vec<&str> = stat.rsplit(')').next().unwrap_or("").split_whitespace().collect();
        let number = |field: usize| fields.get(field - 3).and_then(|text| text.parse().ok()).unwrap_or(0u64);
        let is_member = number(5) == u64::from(group);
        if is_member {
            let ticks: u64 = (14..=17).map(number).sum();
            self.cpu += Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
            self.resident += number(24) * page_size() as u64;
        }
        is_member
    }
}

/// A process's own state is only that of its first thread, which sleeps while a driver's workers wait their turn.
fn has_runnable_thread(process: &str) -> bool {
    fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten().any(|thread| {
        let stat = fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
        stat.rsplit(')').next().is_some_and(|fields| fields.starts_with(" R"))
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn a_process_is_runnable_while_its_first_thread_waits_for_another() {
        let worker = std::thread::spawn(|| super::has_runnable_thread(&std::process::id().to_string()));
        assert!(worker.join().unwrap());
    }
}
