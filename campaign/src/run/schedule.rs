//! What a thread does next.
//!
//! A reduction is never suspended. Between two of its tests, its own thread runs new cases until they have had their
//! share, so that `--jobs` stays the number of busy threads.

use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use hlslsmith_toolchain::lock;

use super::ledger::Promise;
use super::{Campaign, Plan, Shared};

/// A case that runs for longer is named in the progress line.
const NOTICEABLE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Task {
    Case(u64),
    /// A case that was put off, with the limit that it now runs to.
    SlowCase(u64, Duration),
    Reduce(PathBuf),
    /// Rewrites, other builds and other compilers are tried on a finding.
    Inquire(PathBuf),
    /// A reduced hang runs to this limit.
    Confirm(PathBuf, Duration),
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |dir: &PathBuf| dir.file_name().unwrap_or_default().display().to_string();
        match self {
            Self::Case(index) => write!(f, "case {index}"),
            Self::SlowCase(index, limit) => write!(f, "case {index} to end or to take {limit:?}"),
            Self::Reduce(dir) => write!(f, "the reduction of {}", name(dir)),
            Self::Inquire(dir) => write!(f, "the experiments on {}", name(dir)),
            Self::Confirm(dir, limit) => write!(f, "{} to hang for {limit:?}", name(dir)),
        }
    }
}

/// Lists a task for as long as it lives.
pub(super) struct Doing<'a>(&'a Campaign<'a>, Task);

impl Drop for Doing<'_> {
    fn drop(&mut self) {
        lock(&self.0.shared).tasks.retain(|(task, _)| *task != self.1);
    }
}

impl Shared {
    fn has_cases(&self, plan: &Plan) -> bool {
        let has_more = !self.leftovers.is_empty() || plan.count.is_none_or(|count| self.cursor.next < count);
        has_more && !self.budget.is_time_up()
    }

    fn take_case(&mut self, plan: &Plan) -> Option<u64> {
        self.has_cases(plan).then(|| {
            self.leftovers.pop().unwrap_or_else(|| {
                let index = self.cursor.next;
                self.cursor.next += plan.shard.stride;
                self.cursor.open.insert(index);
                index
            })
        })
    }

    /// A run that takes long or, once no new case starts, a reduction.
    pub(super) fn awaited(&self, plan: &Plan) -> Option<(Task, Duration)> {
        let is_long = |(task, since): &&(Task, Instant)| {
            !matches!(task, Task::Reduce(_)) && since.elapsed() > NOTICEABLE
        };
        let awaited =
            self.tasks.iter().find(is_long).or(self.tasks.first().filter(|_| !self.has_cases(plan)));
        awaited.map(|(task, since)| (task.clone(), since.elapsed()))
    }
}

impl Campaign<'_> {
    pub(super) fn work(&self) -> Result<()> {
        let step = || anyhow::Ok(self.examine_suspect()? || self.follow_up()? || self.run_new_case()?);
        while !self.checker.settings.stop.requested() && step()? {}
        Ok(())
    }

    pub(super) fn doing(&self, task: Task) -> Doing<'_> {
        lock(&self.shared).tasks.push((task.clone(), Instant::now()));
        Doing(self, task)
    }

    /// Reduces a failure or runs a slow case, if one is due. Says whether it was.
    fn follow_up(&self) -> Result<bool> {
        let shared = lock(&self.shared);
        let (budget, has_cases) = (&shared.budget, shared.has_cases(self.plan));
        if budget.is_overdue() || has_cases && budget.is_in_debt() {
            return Ok(false);
        }
        let least = if has_cases && budget.has_time_to_spare() { Promise::Known } else { Promise::Resembles };
        // Each may cost the whole limit, so they get a third of the time while others wait.
        let slow_first = budget.on_slow_cases * 3 <= budget.on_follow_up;
        drop(shared);
        let reduce = |least| {
            let taken = if self.plan.reduce { lock(&self.ledger).take(least) } else { None };
            taken.map(|taken| self.reduce(taken)).transpose().map(|done| done.is_some())
        };
        Ok(self.plan.reduce && self.treat_finding()?
            || self.inquire()?
            || reduce(Promise::Finding)?
            || slow_first && self.run_slow_case()?
            || reduce(least)?
            || self.run_slow_case()?)
    }

    /// Says whether there was one.
    fn run_new_case(&self) -> Result<bool> {
        let Some(index) = lock(&self.shared).take_case(self.plan) else { return Ok(false) };
        let (_doing, started) = (self.doing(Task::Case(index)), Instant::now());
        self.run_case(index)?;
        lock(&self.shared).budget.on_cases += started.elapsed();
        Ok(true)
    }

    /// Books `time` of following up, of which `paid` was booked in advance.
    pub(super) fn spend(&self, time: Duration, paid: Duration) {
        let budget = &mut lock(&self.shared).budget;
        budget.on_follow_up = budget.on_follow_up + time - paid;
    }

    /// Books `wait` in advance and runs the new cases that pay for it, unless it would not end in time.
    pub(super) fn earn(&self, wait: Duration) -> Result<bool> {
        let mut shared = lock(&self.shared);
        if !shared.budget.can_afford(wait, shared.has_cases(self.plan)) {
            return Ok(false);
        }
        shared.budget.on_follow_up += wait;
        drop(shared);
        self.catch_up().map(|()| true)
    }

    /// Runs new cases until they have had their share.
    pub(super) fn catch_up(&self) -> Result<()> {
        let is_behind = || !self.checker.settings.stop.requested() && lock(&self.shared).budget.is_in_debt();
        while is_behind() && self.run_new_case()? {}
        Ok(())
    }
}
