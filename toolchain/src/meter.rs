//! Measures a child and its descendants against their limits.
//!
//! A group is charged for the CPU time it uses and for the time it sleeps, but not for waiting its turn, so a
//! loaded machine gives no false hang. Memory is the resident size, because sanitisers and Wine reserve
//! terabytes of addresses. Without `/proc`, a group always seems asleep, which leaves a wall-clock limit.

use std::time::{Duration, Instant};

use crate::platform::Usage;
use crate::{Excess, Limits};

/// How often a running child is looked at. Most compilers have ended by then.
pub(crate) const TICK: Duration = Duration::from_millis(200);

pub(crate) struct Meter {
    group: u32,
    limits: Limits,
    sampled: Instant,
    cpu: Duration,
    charged: Duration,
}

impl Meter {
    /// For a process group that has just started.
    pub(crate) fn new(group: u32, limits: Limits) -> Self {
        Self { group, limits, sampled: Instant::now(), cpu: Duration::ZERO, charged: Duration::ZERO }
    }

    /// For a process whose work so far is not to be counted.
    pub(crate) fn from_now(process: u32, limits: Limits) -> Self {
        Self { cpu: Usage::of_leader(process).cpu, ..Self::new(process, limits) }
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
        self.charged += if usage.runnable { worked } else { worked.max(elapsed.min(2 * TICK)) };
        (self.sampled, self.cpu) = (Instant::now(), usage.cpu);
        if usage.resident > self.limits.memory {
            Some(Excess::Memory)
        } else {
            (self.charged > self.limits.time).then_some(Excess::Time)
        }
    }
}
