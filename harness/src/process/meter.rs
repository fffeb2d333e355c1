//! Measures a child and its descendants against their limits.
//!
//! A group is charged for the CPU time it uses and for the time it sleeps, but not for waiting its turn, so a
//! loaded machine gives no false hang. Memory is the resident size, because sanitisers and Wine reserve
//! terabytes of addresses. Without `/proc`, a group always seems asleep, which leaves a wall-clock limit.

use std::fs;
use std::time::{Duration, Instant};

use rustix::param::{clock_ticks_per_second, page_size};

use super::{Excess, Limits};

/// How often a running child is looked at. Most compilers have ended by then.
pub(crate) const TICK: Duration = Duration::from_millis(200);

pub(crate) struct Meter {
    group: u32,
    limits: Limits,
    sampled: Instant,
    cpu: Duration,
    charged: Duration,
}

#[derive(Default)]
struct Usage {
    cpu: Duration,
    resident: u64,
    runnable: bool,
}

impl Meter {
    /// For a process group that has just started.
    pub(crate) fn new(group: u32, limits: Limits) -> Self {
        Self { group, limits, sampled: Instant::now(), cpu: Duration::ZERO, charged: Duration::ZERO }
    }

    /// For a process whose work so far is not to be counted.
    pub(crate) fn from_now(process: u32, limits: Limits) -> Self {
        let mut usage = Usage::default();
        usage.add(&process.to_string(), process);
        Self { cpu: usage.cpu, ..Self::new(process, limits) }
    }

    /// Cheap to call often.
    pub(crate) fn excess(&mut self) -> Option<Excess> {
        let elapsed = self.sampled.elapsed();
        if elapsed < TICK {
            return None;
        }
        let usage = Usage::of_group(self.group);
        let worked = usage.cpu.saturating_sub(self.cpu);
        // The cap keeps a suspended machine from being charged for its sleep.
        self.charged += if worked.is_zero() && !usage.runnable { elapsed.min(2 * TICK) } else { worked };
        (self.sampled, self.cpu) = (Instant::now(), usage.cpu);
        if usage.resident > self.limits.memory {
            Some(Excess::Memory)
        } else {
            (self.charged > self.limits.time).then_some(Excess::Time)
        }
    }
}

impl Usage {
    fn of_group(group: u32) -> Self {
        let mut usage = Self::default();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            if let Some(name) = entry.file_name().to_str().filter(|name| name.parse::<u32>().is_ok()) {
                usage.add(name, group);
            }
        }
        usage
    }

    /// Counts `process` if it is in `group`. The field numbers are those of proc_pid_stat(5).
    fn add(&mut self, process: &str, group: u32) {
        let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
        let fields: Vec<&str> = stat.rsplit(')').next().unwrap_or("").split_whitespace().collect();
        let number = |field: usize| fields.get(field - 3).and_then(|text| text.parse().ok()).unwrap_or(0u64);
        if number(5) == u64::from(group) {
            let ticks: u64 = (14..=17).map(number).sum();
            self.cpu += Duration::from_millis(ticks * 1000 / clock_ticks_per_second());
            self.resident += number(24) * page_size() as u64;
            self.runnable |= has_runnable_thread(process);
        }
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
