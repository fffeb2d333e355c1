//! Runs a program, and reads from `/proc` what it used.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::param::clock_ticks_per_second;

pub(crate) struct Usage {
    pub(crate) wall: f64,
    /// CPU seconds in the program itself, and in its children.
    pub(crate) own: f64,
    pub(crate) children: f64,
    pub(crate) peak_megabytes: f64,
    pub(crate) output: String,
}

/// Runs it in an empty folder. Status 1 is a finding, and so no failure.
pub(crate) fn measure(command: &mut Command) -> Result<Usage> {
    let folder = tempfile::tempdir()?;
    let log = folder.path().join("output");
    let started = Instant::now();
    let mut child = command.current_dir(&folder).stdout(File::create(&log)?).stderr(Stdio::null()).spawn()?;
    let read = |name: &str| fs::read_to_string(format!("/proc/{}/{name}", child.id()));
    let mut peak = 0.0;
    // Its times stay readable until it is waited for, but its memory does not.
    let stat = loop {
        let status = read("status")?;
        match status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            Some(kilobytes) => peak = kilobytes.trim_end_matches("kB").trim().parse()?,
            None => break read("stat")?,
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    let wall = started.elapsed().as_secs_f64();
    let status = child.wait()?;
    ensure!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
    // The field numbers are those of proc_pid_stat(5).
    let fields: Vec<&str> = stat.rsplit(')').next().context("no fields")?.split_whitespace().collect();
    let seconds =
        |field: usize| anyhow::Ok(fields[field - 3].parse::<f64>()? / clock_ticks_per_second() as f64);
    Ok(Usage {
        wall,
        own: seconds(14)? + seconds(15)?,
        children: seconds(16)? + seconds(17)?,
        peak_megabytes: peak / 1024.0,
        output: fs::read_to_string(log)?,
    })
}
