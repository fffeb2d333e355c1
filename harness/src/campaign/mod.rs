//! A campaign: generates and checks cases on several threads, and keeps what it finds in a folder.
//!
//! The calling thread only reports and writes checkpoints. A case counts once it is finished, so after a kill the
//! same plan goes on with exactly the cases that the last checkpoint lacks.

mod case;
mod ledger;
mod plan;
mod state;
mod steer;
mod triage;

use std::fs::{self, File};
use std::path::{self, Path};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::fs::{FlockOperation, flock};

use crate::finding::store::STAGING;
use crate::stop::Stopped;
use crate::{Checker, Failure, Finding, Oracle, STACK_SIZE, Settings, lock};
use ledger::Ledger;
pub use plan::{Plan, Shard};
use state::Cursor;
pub use state::{ByOracle, Totals, Unjudged};
pub(crate) use state::{CAMPAIGN, Sample, State};
use steer::Steering;

const REPORT_EVERY: Duration = Duration::from_millis(200);
const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);
/// Reductions may go on after the campaign's time for a tenth of it, and at least for this long.
const LEAST_GRACE: Duration = Duration::from_secs(10);

#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should read, such as a new finding.
    Note(&'a str),
    /// The totals of this run so far, the number of findings, and how many of them are being reduced.
    Progress { totals: &'a Totals, findings: usize, reducing: usize },
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Summary {
    pub seed: u64,
    /// Of this run.
    pub totals: Totals,
    /// Of all runs in the folder.
    pub overall: Totals,
    /// All in the folder that are not like a known one, the gravest first.
    pub findings: Vec<Finding>,
    /// The others. A run keeps those that are taken for a known one although they look different.
    pub like_known: Vec<Finding>,
}

struct Campaign<'a> {
    plan: &'a Plan,
    checker: &'a Checker,
    seed: u64,
    started: Instant,
    /// The oracles that were not named and can run here.
    spare_oracles: Vec<Oracle>,
    ledger: Mutex<Ledger>,
    shared: Mutex<Shared>,
}

struct Shared {
    cursor: Cursor,
    /// Cases and reductions that an earlier run did not finish.
    leftovers: Vec<Job>,
    run: Totals,
    spent: Spent,
    /// One for each target.
    steering: Vec<Steering>,
    reducing: usize,
    notes: Vec<String>,
}

enum Job {
    Case(u64),
    Reduce(Box<Finding>),
}

#[derive(Default)]
struct Spent {
    gpu: Account,
    smt: Account,
    reducing: Duration,
}

/// What an oracle that gets a share of the time has had.
#[derive(Default)]
struct Account {
    time: Duration,
    tries: u64,
    finished: u64,
    has_judged: bool,
}

impl Account {
    fn record(&mut self, time: Duration, judged: bool) {
        self.time += time;
        self.finished += 1;
        self.has_judged |= judged;
    }
}

/// Keeps other processes out of `dir` until the file is closed.
fn claim(dir: &Path) -> Result<File> {
    let file = fs::create_dir_all(dir).and_then(|()| File::create(dir.join(".lock")));
    let file = file.with_context(|| format!("cannot write to {}", dir.display()))?;
    let locked = flock(&file, FlockOperation::NonBlockingLockExclusive).ok();
    locked.map(|()| file).with_context(|| format!("another campaign is running in {}", dir.display()))
}

impl Checker {
    /// Reduces a failure that was found elsewhere, and adds it to the findings of the campaign folder `dir`.
    pub fn adopt(&self, failure: Failure, name: &str, dir: &Path) -> Result<Finding> {
        let _claim = claim(dir)?;
        let plan = Plan { oracles: vec![Oracle::Interp], ..Plan::new(dir.into(), Vec::new()) };
        let mut state = State::read_or_new(dir)?;
        state.write(dir)?;
        let campaign = Campaign::new(&plan, self, state.take_cursor(&plan))?;
        let cause = Finding::new(failure.clone(), &self.settings, dir.into())?.cause();
        let recognised = lock(&campaign.ledger).recognise(&cause);
        if let Some(hit) = recognised {
            lock(&campaign.ledger).flush()?;
            return Finding::read(&hit.dir);
        }
        let finding = Finding::new(failure, &self.settings, lock(&campaign.ledger).free_dir(name))?;
        lock(&campaign.ledger).add(finding.clone())?;
        Finding::read(&campaign.reduce(finding)?.dir)
    }

    /// Runs or resumes a campaign, until its count or time is reached or a stop is requested.
    pub fn fuzz(&self, plan: &Plan, observe: &mut dyn FnMut(Event<'_>)) -> Result<Summary> {
        let dir = &plan.dir;
        let scratch = Some(path::absolute(dir)?.join(STAGING));
        let checker = Self::new(Settings { scratch, ..self.settings.clone() });
        plan.oracles.iter().try_for_each(|&oracle| checker.require(oracle))?;
        let _claim = claim(dir)?;
        let mut state = State::read_or_new(dir)?;
        let campaign = Campaign::new(plan, &checker, state.take_cursor(plan))?;
        campaign.checkpoint(&mut state)?;
        let outcome = campaign.supervise(&mut state, observe);
        let overall = campaign.checkpoint(&mut state);
        outcome?;
        let is_new = |finding: &Finding| !plan.known.iter().any(|known| known.is_like(finding));
        let (findings, like_known) = lock(&campaign.ledger).findings().into_iter().cloned().partition(is_new);
        Ok(Summary {
            seed: campaign.seed,
            totals: campaign.totals(),
            overall: overall?,
            findings,
            like_known,
        })
    }
}

impl<'a> Campaign<'a> {
    fn new(plan: &'a Plan, checker: &'a Checker, cursor: Cursor) -> Result<Self> {
        let ledger = Ledger::open(&plan.dir, &plan.known)?;
        let (seed, next) = (cursor.seed, cursor.next);
        let resumed =
            if next > plan.shard.first { format!(", resuming at case {next}") } else { String::new() };
        let mut notes = vec![format!("seed {seed}{resumed}")];
        for known in plan.known.iter().filter(|known| plan.reduce && !known.is_like(known)) {
            notes.push(format!("{} is not reduced, so no failure can be taken for it", known.dir.display()));
        }
        let mut spare_oracles = Vec::new();
        for oracle in [Oracle::Gpu, Oracle::Smt].into_iter().filter(|_| plan.oracles.is_empty()) {
            match checker.require(oracle) {
                Ok(()) => spare_oracles.push(oracle),
                Err(why) => notes.push(format!("the {} oracle is off: {why}", oracle.name().to_uppercase())),
            }
        }
        if spare_oracles.iter().chain(&plan.oracles).any(|&oracle| oracle == Oracle::Gpu) {
            notes.push(format!("GPU: {}", checker.device()?));
        }
        // A failure on a device is left for a run that has the same one.
        let can_reduce = |finding: &&Finding| {
            let on_device = |device: &String| checker.device().is_ok_and(|ours| ours == *device);
            finding.target.find().is_ok() && finding.judgement.device.as_ref().is_none_or(on_device)
        };
        let unreduced = ledger.findings().into_iter().filter(|finding| plan.reduce && !finding.reduced);
        let reductions = unreduced.filter(can_reduce).map(|finding| Job::Reduce(Box::new(finding.clone())));
        let leftovers = cursor.open.iter().rev().map(|&index| Job::Case(index)).chain(reductions).collect();
        let steering = plan.targets.iter().map(|_| Steering::default()).collect();
        let (run, spent) = Default::default();
        let shared = Mutex::new(Shared { cursor, leftovers, run, spent, steering, reducing: 0, notes });
        Ok(Self {
            plan,
            checker,
            seed,
            started: Instant::now(),
            spare_oracles,
            ledger: Mutex::new(ledger),
            shared,
        })
    }

    /// Starts the threads and watches them to their end. The first error stops the rest.
    fn supervise(&self, state: &mut State, observe: &mut dyn FnMut(Event<'_>)) -> Result<()> {
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for _ in 0..self.plan.jobs.max(1) {
                let sender = sender.clone();
                let spawned = thread::Builder::new()
                    .stack_size(STACK_SIZE)
                    .spawn_scoped(scope, move || _ = sender.send(self.work()));
                spawned.inspect_err(|_| self.checker.settings.stop.request())?;
            }
            drop(sender);
            let mut outcome = Ok(());
            let mut saved = Instant::now();
            loop {
                self.report(observe);
                let result = match results.recv_timeout(REPORT_EVERY) {
                    Ok(result) => result,
                    Err(mpsc::RecvTimeoutError::Disconnected) => return outcome,
                    Err(_) if saved.elapsed() < CHECKPOINT_EVERY => Ok(()),
                    Err(_) => self.checkpoint(state).map(|_| saved = Instant::now()),
                };
                if let Err(error) = result
                    && !error.is::<Stopped>()
                {
                    self.checker.settings.stop.request();
                    outcome = outcome.and(Err(error));
                }
            }
        })
    }

    fn work(&self) -> Result<()> {
        while let Some(job) = self.next_job() {
            match job {
                Job::Reduce(finding) => drop(self.reduce(*finding)?),
                Job::Case(index) => {
                    let totals = self.run_case(index)?;
                    let mut shared = lock(&self.shared);
                    shared.run.add(&totals);
                    shared.cursor.open.remove(&index);
                }
            }
        }
        Ok(())
    }

    fn next_job(&self) -> Option<Job> {
        let Plan { time, count, shard, .. } = *self.plan;
        if self.checker.settings.stop.requested() || time.is_some_and(|time| self.started.elapsed() >= time) {
            return None;
        }
        let mut shared = lock(&self.shared);
        shared.leftovers.pop().or_else(|| {
            let cursor = &mut shared.cursor;
            let index = Some(cursor.next).filter(|&index| count.is_none_or(|count| index < count))?;
            cursor.next += shard.stride;
            cursor.open.insert(index);
            Some(Job::Case(index))
        })
    }

    fn is_overdue(&self) -> bool {
        self.plan
            .time
            .is_some_and(|time| self.started.elapsed().saturating_sub(time) > LEAST_GRACE.max(time / 10))
    }

    /// The time of all threads together.
    fn worked(&self) -> Duration {
        self.started.elapsed().mul_f64(self.plan.jobs.max(1) as f64)
    }

    fn share(&self, part: fn(&Spent) -> Duration) -> f64 {
        part(&lock(&self.shared).spent).div_duration_f64(self.worked())
    }

    fn note(&self, text: String) {
        lock(&self.shared).notes.push(text);
    }

    fn totals(&self) -> Totals {
        Totals { seconds: self.started.elapsed().as_secs_f64(), ..lock(&self.shared).run.clone() }
    }

    fn report(&self, observe: &mut dyn FnMut(Event<'_>)) {
        let mut shared = lock(&self.shared);
        let (notes, reducing) = (std::mem::take(&mut shared.notes), shared.reducing);
        drop(shared);
        notes.iter().for_each(|note| observe(Event::Note(note)));
        let findings = lock(&self.ledger).findings().len();
        observe(Event::Progress { totals: &self.totals(), findings, reducing });
    }

    /// Writes the earlier runs' `state` with this run added, and gives the totals of both.
    fn checkpoint(&self, state: &mut State) -> Result<Totals> {
        let shared = lock(&self.shared);
        let (cursor, run) = (shared.cursor.clone(), shared.run.clone());
        drop(shared);
        let mut totals = state.totals.clone();
        totals.add(&Totals { seconds: self.started.elapsed().as_secs_f64(), ..run });
        let mut ledger = lock(&self.ledger);
        ledger.flush()?;
        let findings =
            ledger.findings().iter().filter(|finding| finding.reduced || !self.plan.reduce).count();
        drop(ledger);
        state.sample(Sample { seconds: totals.seconds, generated: totals.generated, findings });
        let mut whole = state.clone();
        whole.totals = totals;
        whole.cursors.push(cursor);
        whole.write(&self.plan.dir)?;
        Ok(whole.totals)
    }
}
