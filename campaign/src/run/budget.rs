//! How a run's time is divided.
//!
//! New cases earn the time that following up on failures spends: reducing them, and running a slow case to the real
//! limit. A long wait is paid for in advance. So new cases have their share at every moment, and not only in the end.

use std::time::{Duration, Instant};

use hlslsmith_check::Oracle;

use super::Plan;

/// With no oracle named, the GPU and the solver each get cases while they have had less than this share of the time.
const ORACLE_SHARE: f64 = 0.15;
/// Each also gets cases until it has judged one, but no more than these.
const FIRST_TRIES: u64 = 8;
/// Failures that are probably known may use this much of what following up has earned.
const SPARE: f64 = 0.5;
/// A reduction gives way to a new finding after a tenth of the run's time, within these bounds.
const TURNS: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(60)];

/// After this much time in one run, a reduction is taken to be finished.
pub(super) const LONGEST_REDUCTION: Duration = Duration::from_secs(15 * 60);

pub(super) struct Budget {
    pub(super) started: Instant,
    /// When the compilers and the device had been found, and the folder read.
    ready: Instant,
    time: Option<Duration>,
    jobs: u32,
    /// The time for following up that a second of new cases earns.
    rate: f64,
    pub(super) on_cases: Duration,
    pub(super) on_follow_up: Duration,
    /// Part of `on_follow_up`.
    pub(super) on_slow_cases: Duration,
    gpu: Account,
    smt: Account,
}

/// What an oracle that gets a share of the time has had.
#[derive(Default)]
struct Account {
    time: Duration,
    tries: u64,
    finished: u64,
    has_judged: bool,
}

impl Budget {
    pub(super) fn new(plan: &Plan) -> Self {
        let (on_cases, on_follow_up, on_slow_cases, gpu, smt) = Default::default();
        let (jobs, rate) = (plan.jobs.max(1) as u32, plan.reduce_share / (1.0 - plan.reduce_share));
        Self {
            started: plan.started,
            ready: Instant::now(),
            time: plan.time,
            jobs,
            rate,
            on_cases,
            on_follow_up,
            on_slow_cases,
            gpu,
            smt,
        }
    }

    /// No new case starts. The first always does.
    pub(super) fn is_time_up(&self) -> bool {
        !self.on_cases.is_zero() && self.time.is_some_and(|time| self.started.elapsed() >= time)
    }

    /// Reductions go on for a twentieth longer, less a second in which to close.
    fn end_of_grace(&self) -> Option<Duration> {
        self.time.map(|time| time + (time / 20).saturating_sub(Duration::from_secs(1)))
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.end_of_grace().is_some_and(|end| self.started.elapsed() >= end)
    }

    /// Whatever still runs is killed.
    pub(super) fn must_stop(&self) -> bool {
        let has_begun = !self.on_cases.is_zero() || self.ready.elapsed() > Duration::from_secs(1);
        has_begun && self.end_of_grace().is_some_and(|end| self.started.elapsed() >= end + end / 40)
    }

    pub(super) fn turn(&self) -> Duration {
        self.time.map_or(TURNS[1], |time| (time / 10).clamp(TURNS[0], TURNS[1]))
    }

    /// What one failure's reduction may take in this run.
    pub(super) fn longest_reduction(&self) -> Duration {
        self.time.map_or(LONGEST_REDUCTION, |time| (time / 5).clamp(TURNS[1], LONGEST_REDUCTION))
    }

    pub(super) fn is_in_debt(&self) -> bool {
        self.on_follow_up > self.on_cases.mul_f64(self.rate)
    }

    pub(super) fn has_time_to_spare(&self) -> bool {
        self.on_follow_up < self.on_cases.mul_f64(self.rate * SPARE)
    }

    /// Whether a wait of this length can be earned, if there are cases to earn it with, and ends in time.
    pub(super) fn can_afford(&self, wait: Duration, has_cases: bool) -> bool {
        let needed = (self.on_follow_up + wait).div_f64(self.rate).saturating_sub(self.on_cases);
        let earning = if has_cases { needed / self.jobs } else { Duration::ZERO };
        self.end_of_grace().is_none_or(|end| self.started.elapsed() + earning + wait < end)
    }

    fn account(&mut self, oracle: Oracle) -> &mut Account {
        if oracle == Oracle::Gpu { &mut self.gpu } else { &mut self.smt }
    }

    /// Whether a spare oracle is to get a case now. If so, the try is counted, and is to be recorded.
    pub(super) fn is_due(&mut self, oracle: Oracle) -> bool {
        let allowed = self.on_cases.mul_f64(ORACLE_SHARE);
        let account = self.account(oracle);
        let starting = !account.has_judged && account.tries < FIRST_TRIES;
        let due = account.tries == account.finished && (starting || account.time < allowed);
        account.tries += u64::from(due);
        due
    }

    pub(super) fn record(&mut self, oracle: Oracle, time: Duration, judged: bool) {
        let account = self.account(oracle);
        account.time += time;
        account.finished += 1;
        account.has_judged |= judged;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn budget(seconds: u64, jobs: usize) -> Budget {
        let plan =
            Plan { time: Some(Duration::from_secs(seconds)), jobs, ..Plan::new("".into(), Vec::new()) };
        Budget::new(&plan)
    }

    #[test]
    fn the_grace_ends_within_a_tenth_and_leaves_new_cases_half_of_the_time() {
        for seconds in [1, 10, 60, 600, 28_800] {
            let budget = budget(seconds, 1);
            let (time, end) = (budget.time.unwrap(), budget.end_of_grace().unwrap());
            assert!(end + end / 40 < time + time / 10);
            assert!(time.div_f64(1.0 + budget.rate) > end / 2);
        }
    }

    #[test]
    fn a_wait_must_fit_with_the_cases_that_earn_it() {
        let wait = Duration::from_secs(3000);
        assert!(!budget(6000, 1).can_afford(wait, true));
        assert!(budget(6000, 2).can_afford(wait, true) && budget(6000, 1).can_afford(wait, false));
        assert!(!budget(2000, 64).can_afford(wait, false));
    }
}
