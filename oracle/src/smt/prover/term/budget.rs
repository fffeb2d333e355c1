//! Limits on the time and memory that building terms may take.
//!
//! An evaluator cannot be stopped half way. Once the budget is spent, masks come out empty instead, so that it
//! runs out of work at once. Nothing built from then on means anything: check the budget before drawing a
//! conclusion.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// The processor time that this thread has used. The solver runs on it too.
pub(crate) fn now() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("processor time is not negative")
}

/// Why an attempt at a proof was abandoned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Stop {
    #[error("out of time")]
    Time,
    #[error("the formulas grew too large")]
    Size,
    #[error("cannot write a query: {0}")]
    Dump(String),
}

/// Units of about 64 bytes, so a quarter of a gigabyte.
const UNITS: usize = 4 << 20;
const UNITS_PER_CLOCK_READING: usize = 1 << 10;

pub(crate) struct Budget {
    pub(crate) deadline: Duration,
    spent: usize,
    next_reading: usize,
    stop: Option<Stop>,
}

impl Budget {
    pub(crate) fn until(deadline: Duration) -> Self {
        Self { deadline, spent: 0, next_reading: 0, stop: None }
    }

    /// Returns whether work may go on.
    pub(crate) fn spend(&mut self, units: usize) -> bool {
        self.spent += units;
        if self.spent >= self.next_reading {
            self.next_reading = self.spent + UNITS_PER_CLOCK_READING;
            self.read_clock();
            if self.spent > UNITS {
                self.stop(Stop::Size);
            }
        }
        self.stop.is_none()
    }

    pub(crate) fn stop(&mut self, reason: Stop) {
        self.stop.get_or_insert(reason);
    }

    pub(crate) fn check(&mut self) -> Result<(), Stop> {
        self.read_clock();
        self.stop.clone().map_or(Ok(()), Err)
    }

    fn read_clock(&mut self) {
        if now() >= self.deadline {
            self.stop(Stop::Time);
        }
    }
}
