//! Cases that take far longer than the others on some target. They are put off, so that a hang holds nothing up.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use hlslsmith_check::LONGEST_BLAME;
use hlslsmith_toolchain::lock;
use serde::{Deserialize, Serialize};

use super::case::{Outcome, Pace};
use super::{Campaign, Task, Totals};

/// Once this many wait, further ones are only counted as not judged.
pub(super) const MOST_SLOW: usize = 32;
/// Where the real limit does not fit into the run, this one tells most slow cases from hangs.
const SUSPICIOUS: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slow {
    pub case: u64,
    /// Its place among the plan's targets.
    pub(super) target: usize,
    /// The longest limit that it has run past.
    pub lasted: Duration,
    /// The shader, within the campaign's folder.
    pub example: PathBuf,
    /// Another target has judged the case, so the totals count it as checked already.
    pub(super) is_counted: bool,
    /// A thread has had it in this run.
    #[serde(skip)]
    pub(super) is_taken: bool,
}

impl Slow {
    pub fn may_hang(&self) -> bool {
        self.lasted >= SUSPICIOUS
    }
}

impl Campaign<'_> {
    /// Runs one to the real limit, or as far as the time allows. Says whether there was one.
    pub(super) fn run_slow_case(&self) -> Result<bool> {
        let mut shared = lock(&self.shared);
        let Some(slow) = shared.cursor.slow.iter_mut().find(|slow| !slow.is_taken) else { return Ok(false) };
        slow.is_taken = true;
        let Slow { case, target, lasted, .. } = *slow;
        drop(shared);

        let real = self.checker.settings.limits.time;
        let with_blame = real + real.min(LONGEST_BLAME);
        let (limit, paid) = if self.earn(with_blame)? {
            (real, with_blame)
        } else if lasted < SUSPICIOUS && SUSPICIOUS < real && self.earn(SUSPICIOUS)? {
            (SUSPICIOUS, SUSPICIOUS)
        } else {
            return Ok(true);
        };
        let (_doing, started) = (self.doing(Task::SlowCase(case, limit)), Instant::now());
        let mut totals = Totals::default();
        let outcome = self.run_on(case, target, Pace::Patient(limit), &mut totals)?;
        self.spend(started.elapsed(), paid);

        let mut shared = lock(&self.shared);
        shared.budget.on_slow_cases += started.elapsed();
        let waiting = &mut shared.cursor.slow;
        let place = waiting.iter().position(|slow| (slow.case, slow.target) == (case, target));
        let place = place.expect("only this thread removes it");
        if let Outcome::Slow(longer) = outcome {
            waiting[place].lasted = longer.lasted;
            return Ok(true);
        }
        let slow = waiting.remove(place);
        waiting
            .iter_mut()
            .filter(|other| other.case == case)
            .for_each(|other| other.is_counted |= totals.checked > 0);
        if slow.is_counted {
            (totals.checked, totals.by_oracle) = Default::default();
        }
        shared.run.add(&totals);
        // It is only a copy of what the seed gives.
        let _ = std::fs::remove_file(self.plan.dir.join(slow.example));
        Ok(true)
    }
}

/// How long a new case may take on one target before it is put off.
#[derive(Default)]
pub(super) struct Patience {
    time: Duration,
    finished: u32,
    overruns: u32,
}

impl Patience {
    const LEAST: Duration = Duration::from_secs(1);
    const TIMES_THE_MEAN: u32 = 10;

    /// Until a case has ended, each overrun doubles it, since the compiler may only be slow.
    pub(super) fn limit(&self) -> Duration {
        match self.time.checked_div(self.finished) {
            Some(mean) => Self::LEAST.max(mean * Self::TIMES_THE_MEAN),
            None => Self::LEAST * (2 << self.overruns.min(20)),
        }
    }

    /// `None` is an overrun.
    pub(super) fn record(&mut self, time: Option<Duration>) {
        match time {
            Some(time) if self.finished < u32::MAX => {
                (self.time, self.finished) = (self.time + time, self.finished + 1)
            }
            _ => self.overruns = self.overruns.saturating_add(1),
        }
    }
}
