//! A campaign: generates and checks cases on several threads, and keeps what it finds in a folder.
//!
//! The calling thread only reports, writes checkpoints and ends the run on time. A case counts once it is finished,
//! so after a kill the same plan goes on with exactly the cases that the last checkpoint lacks.

mod budget;
mod case;
mod follow;
mod intake;
mod ledger;
mod plan;
mod schedule;
mod slow;
mod source;
mod state;
mod steer;
mod treat;

use std::fs::{self, File};
use std::path::{self, Path};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use hlslsmith_check::{Checker, Failure, Oracle, STACK_SIZE, Settings, Shader};
use hlslsmith_toolchain::{Stopped, lock, try_lock};

use crate::finding::store::STAGING;
use crate::inquiry::Inquiry;
use crate::{Bug, Finding};
use budget::Budget;
pub use intake::Suspect;
use ledger::Ledger;
pub use plan::{Plan, Shard};
pub use schedule::Task;
use slow::Patience;
pub use slow::Slow;
use state::Cursor;
pub use state::{ByOracle, Totals, Unjudged};
pub(crate) use state::{CAMPAIGN, Sample, State};
use steer::Steering;

const REPORT_EVERY: Duration = Duration::from_millis(100);
const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);

#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should read, such as a new finding.
    Note(&'a str),
    Progress {
        /// Of this run so far.
        totals: &'a Totals,
        findings: usize,
        reducing: usize,
        /// Failures in the queue.
        waiting: usize,
        /// What holds the run up, and since how long.
        awaited: Option<(Task, Duration)>,
    },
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
    pub findings: Vec<Bug>,
    /// The others. A run keeps those that are taken for a known one although they look different.
    pub like_known: Vec<Bug>,
    /// Failures that are left in the queue. Each is counted for the finding that it looks like.
    pub waiting: usize,
    /// Cases that were put off, and that there was no time to run to the limit.
    pub slow: Vec<Slow>,
}

struct Campaign<'a> {
    plan: &'a Plan,
    checker: &'a Checker,
    inquiry: Inquiry<'a>,
    seed: u64,
    /// Seconds since 1970, and later than all that the folder holds: a bug's folder is named after its first example.
    started_at: u64,
    /// For each target, the files that its cases are variants of.
    origins: Vec<Vec<source::Origin>>,
    /// The oracles that were not named and can run here.
    spare_oracles: Vec<Oracle>,
    ledger: Mutex<Ledger>,
    shared: Mutex<Shared>,
}

struct Shared {
    cursor: Cursor,
    /// Cases that an earlier run did not finish, the first last.
    leftovers: Vec<u64>,
    /// How many of the plan's suspects have been taken.
    examined: usize,
    run: Totals,
    budget: Budget,
    /// One of each for each target.
    steering: Vec<Steering>,
    patience: Vec<Patience>,
    /// What the threads are doing, and since when.
    tasks: Vec<(Task, Instant)>,
    notes: Vec<String>,
}

/// Keeps other processes out of `dir` until the file is closed.
fn claim(dir: &Path) -> Result<File> {
    let file = fs::create_dir_all(dir).and_then(|()| File::create(dir.join(".lock")));
    let file = file.with_context(|| format!("cannot write to {}", dir.display()))?;
    ensure!(try_lock(&file), "another campaign is running in {}", dir.display());
    Ok(file)
}

/// Reduces a failure that was found elsewhere, and adds it to the findings of the campaign folder `dir`.
pub fn adopt(checker: &Checker, failure: Failure, name: &str, dir: &Path) -> Result<Finding> {
    let _claim = claim(dir)?;
    let plan = Plan { oracles: vec![Oracle::Interp], count: Some(0), ..Plan::new(dir.into(), Vec::new()) };
    let mut state = State::read_or_new(dir)?;
    state.write(dir)?;
    let campaign = Campaign::new(&plan, checker, state.take_cursor(&plan))?;
    let mut finding = Finding::new(failure, &checker.settings)?;
    finding.found_at = campaign.started_at;
    let recognised = lock(&campaign.ledger).recognise(&finding.cause(), None);
    let hit = match recognised {
        Some(hit) => hit,
        None => {
            let taken = lock(&campaign.ledger).keep_and_take(finding, name)?;
            campaign.reduce(taken)?.context("the failure was lost in its reduction")?
        }
    };
    while campaign.inquire()? {}
    let mut ledger = lock(&campaign.ledger);
    ledger.flush()?;
    ledger.finding(&hit).cloned().context("the failure was lost in its reduction")
}

/// Runs or resumes a campaign, until its count or time is reached or a stop is requested.
pub fn fuzz(mut settings: Settings, plan: &Plan, observe: &mut dyn FnMut(Event<'_>)) -> Result<Summary> {
    let dir = &plan.dir;
    settings.scratch = Some(path::absolute(dir)?.join(STAGING));
    let checker = Checker::new(settings);
    plan.oracles.iter().try_for_each(|&oracle| checker.require(oracle))?;
    let _claim = claim(dir)?;
    let mut state = State::read_or_new(dir)?;
    let campaign = Campaign::new(plan, &checker, state.take_cursor(plan))?;
    campaign.checkpoint(&mut state)?;
    let outcome = campaign.supervise(&mut state, observe).and_then(|()| campaign.wind_up());
    let overall = campaign.checkpoint(&mut state);
    outcome?;
    let mut ledger = lock(&campaign.ledger);
    // A mistake in marks that were edited meanwhile must not cost the summary.
    let notes = ledger
        .read_marks()
        .map_or_else(|error| vec![format!("warning: {error:#}")], |()| ledger.stray_marks());
    notes.iter().for_each(|note| observe(Event::Note(note)));
    ledger.flush()?;
    let (findings, like_known) = (ledger.bugs(false), ledger.bugs(true));
    let slow = lock(&campaign.shared).cursor.slow.clone();
    let (seed, waiting) = (campaign.seed, ledger.waiting());
    Ok(Summary { seed, totals: campaign.totals(), overall: overall?, findings, like_known, waiting, slow })
}

impl<'a> Campaign<'a> {
    fn new(plan: &'a Plan, checker: &'a Checker, cursor: Cursor) -> Result<Self> {
        let mut ledger = Ledger::open(&plan.dir, &plan.known)?;
        let (seed, next) = (cursor.seed, cursor.next);
        let resumed =
            if next > plan.shard.first { format!(", resuming at case {next}") } else { String::new() };
        let mut notes = Vec::from_iter(plan.suspects.is_empty().then(|| format!("seed {seed}{resumed}")));
        let origins = source::origins(plan, &mut notes)?;
        intake::copy_stored(plan, &mut ledger)?;
        let is_mute = |known: &&Finding| !known.reduced && !known.flaky && known.cause().message.is_none();
        for known in plan.known.iter().filter(|_| plan.reduce).filter(is_mute) {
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
        // A failure is left for a run that has its compiler and its device, and that takes its shader.
        ledger.set_aside(|finding| {
            let is_other = |device: &String| !checker.device().is_ok_and(|ours| ours == *device);
            Shader::from_text(&finding.shader, &finding.target).is_err()
                || finding.target.find().is_err()
                || finding.judgement.device.as_ref().is_some_and(is_other)
        });
        let shared = Mutex::new(Shared {
            leftovers: cursor.open.iter().rev().copied().collect(),
            cursor,
            examined: 0,
            run: Totals::default(),
            budget: Budget::new(plan),
            steering: plan.targets.iter().map(|_| Steering::default()).collect(),
            patience: plan.targets.iter().map(|_| Patience::default()).collect(),
            tasks: Vec::new(),
            notes,
        });
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
        let started_at = ledger.examples().map(|it| it.found_at.saturating_add(1)).fold(now, u64::max);
        let (inquiry, ledger) = (Inquiry::new(checker, plan), Mutex::new(ledger));
        Ok(Self { plan, checker, inquiry, seed, started_at, origins, spare_oracles, ledger, shared })
    }

    /// Starts the threads and watches them to their end. The first error stops the rest, and so does the time.
    fn supervise(&self, state: &mut State, observe: &mut dyn FnMut(Event<'_>)) -> Result<()> {
        let stop = &self.checker.settings.stop;
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for _ in 0..self.plan.jobs.max(1) {
                let sender = sender.clone();
                let spawned = thread::Builder::new()
                    .stack_size(STACK_SIZE)
                    .spawn_scoped(scope, move || _ = sender.send(self.work()));
                spawned.inspect_err(|_| stop.request())?;
            }
            drop(sender);
            let mut outcome = Ok(());
            let mut saved = Instant::now();
            loop {
                self.report(observe);
                if lock(&self.shared).budget.must_stop() {
                    stop.request();
                }
                let result = match results.recv_timeout(REPORT_EVERY) {
                    Ok(result) => result,
                    Err(mpsc::RecvTimeoutError::Disconnected) => return outcome,
                    Err(_) if saved.elapsed() < CHECKPOINT_EVERY => Ok(()),
                    Err(_) => self.checkpoint(state).map(|_| saved = Instant::now()),
                };
                if let Err(error) = result
                    && !error.is::<Stopped>()
                {
                    stop.request();
                    outcome = outcome.and(Err(error));
                }
            }
        })
    }

    /// A run that has done all its cases leaves nothing in the queue that is probably known.
    fn wind_up(&self) -> Result<()> {
        let is_done = !self.checker.settings.stop.requested() && !lock(&self.shared).budget.is_time_up();
        if is_done && self.plan.reduce { lock(&self.ledger).write_off(0) } else { Ok(()) }
    }

    fn note(&self, text: String) {
        lock(&self.shared).notes.push(text);
    }

    fn totals(&self) -> Totals {
        lock(&self.shared).totals()
    }

    fn report(&self, observe: &mut dyn FnMut(Event<'_>)) {
        let mut shared = lock(&self.shared);
        let (notes, totals) = (std::mem::take(&mut shared.notes), shared.totals());
        let reducing = shared.tasks.iter().filter(|(task, _)| matches!(task, Task::Reduce(_))).count();
        let awaited = shared.awaited(self.plan);
        drop(shared);
        notes.iter().chain(&self.checker.toolchain.take_notes()).for_each(|note| observe(Event::Note(note)));
        let ledger = lock(&self.ledger);
        let (findings, waiting) = (ledger.findings().count(), ledger.waiting());
        drop(ledger);
        observe(Event::Progress { totals: &totals, findings, reducing, waiting, awaited });
    }

    /// Writes the earlier runs' `state` with this run added, and gives the totals of both.
    fn checkpoint(&self, state: &mut State) -> Result<Totals> {
        let shared = lock(&self.shared);
        let (cursor, run) = (shared.cursor.clone(), shared.totals());
        drop(shared);
        let mut totals = state.totals.clone();
        totals.add(&run);
        // The hits of every case that the cursor has passed are on disk before the cursor is.
        let mut ledger = lock(&self.ledger);
        ledger.flush()?;
        let findings = ledger.findings().filter(|finding| finding.reduced || !self.plan.reduce).count();
        drop(ledger);
        state.sample(Sample { seconds: totals.seconds, generated: totals.generated, findings });
        let mut whole = state.clone();
        whole.totals = totals;
        whole.cursors.push(cursor.clone());
        whole.write(&self.plan.dir)?;
        lock(&self.ledger).forget(|sighting| cursor.has_passed(sighting));
        Ok(whole.totals)
    }
}

impl Shared {
    fn totals(&self) -> Totals {
        Totals { seconds: self.budget.started.elapsed().as_secs_f64(), ..self.run.clone() }
    }
}
