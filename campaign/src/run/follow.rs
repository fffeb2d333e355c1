//! What a campaign does with a failure: count it for a known bug, or save it, reduce it and find its cause.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use hlslsmith_check::{Failure, Progress, Reduction, Watch};
use hlslsmith_toolchain::{Stopped, lock};

use super::budget::LONGEST_REDUCTION;
use super::ledger::{Hit, Taken};
use super::schedule::Doing;
use super::{Campaign, Task};
use crate::Finding;
use crate::finding::{Clues, Sighting};

impl Campaign<'_> {
    pub(super) fn keep(
        &self,
        sighting: Sighting,
        failure: Failure,
        clues: Clues,
        unconfirmed: bool,
    ) -> Result<Hit> {
        let name = format!("{}-{}-{}", failure.target.label(), self.seed, sighting.case);
        let mut finding = Finding::new(failure, &self.checker.settings)?;
        (finding.clues, finding.unconfirmed) = (Some(clues), unconfirmed);
        finding.found_at = finding.found_at.max(self.started_at);
        finding.counted.insert(sighting);
        let mut ledger = lock(&self.ledger);
        // Another thread may have met the same bug meanwhile.
        if let Some(hit) = ledger.count(&finding.cause(), sighting, self.plan.reduce) {
            return Ok(hit);
        }
        let hit = ledger.keep(finding, &name)?;
        drop(ledger);
        if !self.plan.reduce {
            self.announce(&hit);
        }
        Ok(hit)
    }

    /// Gives a failure that is on disk one turn.
    pub(super) fn reduce(&self, Taken { id, mut finding, effort }: Taken) -> Result<Option<Hit>> {
        let _doing = self.doing(Task::Reduce(finding.dir.clone()));
        if effort.is_zero() && self.experiment(|| self.treat_again(&mut finding))? != Some(false) {
            // It has lost its promise, so others go first.
            return Ok(lock(&self.ledger).settle(id, finding, Some(effort))?.map(|(hit, _)| hit));
        }
        let mut turn = Turn::new(self, &finding.dir, effort);
        let outcome = self.checker.reduce(&finding.failure(), 1, &mut turn);
        let gave_way = turn.gave_way;
        let effort = turn.end()?;

        let (dir, mut settled) = (finding.dir.clone(), finding);
        match outcome {
            Ok(Reduction { failure, finished, confirmed: true, flaky, .. }) => {
                settled.set_example(failure, finished || effort > LONGEST_REDUCTION)?;
                settled.flaky = flaky;
                if settled.reduced {
                    self.experiment(|| self.inquiry.investigate(&mut settled))?;
                }
            }
            Ok(_) => {}
            Err(error) if error.is::<Stopped>() => {}
            Err(error) if error.is::<hlslsmith_reduce::Error>() && settled.unconfirmed => {
                self.note(format!(
                    "dropped {}: a loaded library failed on it, and the command does not",
                    dir.display()
                ));
                return lock(&self.ledger).dismiss(id).map(|()| None);
            }
            Err(error) if error.is::<hlslsmith_reduce::Error>() => settled.flaky = true,
            Err(error) => return Err(error),
        }
        let outcome = lock(&self.ledger).settle(id, settled, gave_way.then_some(effort))?;
        outcome.iter().filter(|(_, is_new)| *is_new).for_each(|(hit, _)| self.announce(hit));
        Ok(outcome.map(|(hit, _)| hit))
    }

    /// Gives a finding that is not reduced yet the cures that are new, which may show it to be no new bug. Says whether
    /// there was one.
    pub(super) fn treat_finding(&self) -> Result<bool> {
        let Some(mut taken) = lock(&self.ledger).take_untreated() else { return Ok(false) };
        let before = taken.finding.clues.clone();
        self.experiment(|| self.treat_again(&mut taken.finding))?;
        let mut ledger = lock(&self.ledger);
        if taken.finding.clues == before {
            ledger.put_back(taken);
        } else {
            ledger.settle(taken.id, taken.finding, Some(taken.effort))?;
        }
        Ok(true)
    }

    /// Makes the experiments that a finding lacks. Says whether there was one.
    pub(super) fn inquire(&self) -> Result<bool> {
        let Some((id, mut finding)) = lock(&self.ledger).take_for_inquiry(self.plan.reduce) else {
            return Ok(false);
        };
        let _doing = self.doing(Task::Inquire(finding.dir.clone()));
        let is_done = self.experiment(|| {
            let Finding { judgement, shader, target, .. } = &finding;
            // Its report is written again, and the code and the log for that are not stored with the judgement.
            if finding.was_read && !judgement.timed_out() {
                let seen = self.checker.try_on(shader, target, judgement.replay_oracles())?;
                match seen.filter(|seen| (seen.verdict, &seen.blame) == (judgement.verdict, &judgement.blame))
                {
                    Some(seen) => (finding.judgement, finding.was_read) = (seen, false),
                    None => return Ok(false),
                }
            }
            match finding.reduced && finding.clues.is_none() {
                true => self.inquiry.investigate(&mut finding)?,
                false => self.inquiry.consult(&mut finding)?,
            }
            Ok(true)
        })?;
        // One that no longer fails stays as it is, and is not taken again.
        if is_done == Some(true) {
            lock(&self.ledger).settle(id, finding, None)?;
        }
        Ok(is_done.is_some())
    }

    /// Books its time. After a stop there is no result, and the next run makes it again.
    fn experiment<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let started = Instant::now();
        let outcome = run();
        self.spend(started.elapsed(), Duration::ZERO);
        match outcome {
            Err(error) if error.is::<Stopped>() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn announce(&self, hit: &Hit) {
        let Some(title) = lock(&self.ledger).finding(hit).map(Finding::title) else { return };
        self.note(format!("found {title}\n  {}", hit.dir.display()));
    }
}

/// Books a reduction's time, lets new cases have theirs, and ends it when another is to have a turn.
struct Turn<'a> {
    campaign: &'a Campaign<'a>,
    dir: &'a Path,
    /// In earlier turns, and in this one.
    earlier: Duration,
    used: Duration,
    /// Its time until then is booked.
    booked: Instant,
    /// A wait that was paid for in advance.
    wait: Option<(Duration, Doing<'a>)>,
    /// It ended for the sake of another, and is to go on later.
    gave_way: bool,
    trouble: Option<anyhow::Error>,
}

impl<'a> Turn<'a> {
    fn new(campaign: &'a Campaign<'a>, dir: &'a Path, earlier: Duration) -> Self {
        Self {
            campaign,
            dir,
            earlier,
            used: Duration::ZERO,
            booked: Instant::now(),
            wait: None,
            gave_way: false,
            trouble: None,
        }
    }

    /// Runs `other`, whose time is not this reduction's. The reduction goes on if it gives `true`.
    fn pause(&mut self, other: impl FnOnce() -> Result<bool>) -> ControlFlow<()> {
        let time = self.booked.elapsed();
        self.used += time;
        self.campaign.spend(time, self.wait.take().map_or(Duration::ZERO, |(paid, _)| paid));
        let goes_on = other().unwrap_or_else(|error| {
            self.trouble = self.trouble.take().or(Some(error).filter(|error| !error.is::<Stopped>()));
            false
        });
        self.booked = Instant::now();
        if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// The time of all its turns.
    fn end(mut self) -> Result<Duration> {
        let _ = self.pause(|| Ok(true));
        self.trouble.map_or(Ok(self.earlier + self.used), Err)
    }
}

impl Watch for Turn<'_> {
    fn progress(&mut self, _: &Progress) -> ControlFlow<()> {
        let campaign = self.campaign;
        self.pause(|| campaign.catch_up().map(|()| true))?;
        let shared = lock(&campaign.shared);
        if shared.budget.is_overdue() || self.earlier + self.used > shared.budget.longest_reduction() {
            return ControlFlow::Break(());
        }
        // The search starts anew in each turn, so each is as long as all before it.
        let has_had_turn = self.used > shared.budget.turn().max(self.earlier);
        drop(shared);
        self.gave_way |= has_had_turn && lock(&campaign.ledger).has_untried_finding();
        if self.gave_way { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn before_waiting(&mut self, wait: Duration) -> ControlFlow<()> {
        let campaign = self.campaign;
        self.pause(|| campaign.earn(wait))?;
        self.wait = Some((wait, campaign.doing(Task::Confirm(self.dir.into(), wait))));
        ControlFlow::Continue(())
    }
}
