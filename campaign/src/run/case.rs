//! One case of a campaign, on each target.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hlslsmith_gen::Traits;

use super::ledger::Hit;
use super::plan::case_rng;
use super::slow::{MOST_SLOW, Slow};
use super::state::INTERNAL_ERROR;
use super::steer::{LET_THROUGH, Obstacle};
use super::treat::Treated;
use super::{Campaign, Totals, Unjudged};
use crate::finding::store::write_atomically;
use crate::finding::{Cause, Clues, Sighting, construct};
use crate::inquiry::rewritten;
use hlslsmith_check::{Effort, Failure, Judgement, Note, Oracle, Shader, Target, Verdict};
use hlslsmith_toolchain::{lock, panics};
use hlslsmith_toolchain::{normalise, tidy};

/// Further messages are counted together, so that the folder stays small.
const MOST_MESSAGES: usize = 200;
/// A case that fails is rewritten around this many known bugs.
const MOST_ROUNDS: u64 = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// A case that takes far longer than the others is put off.
    Quick,
    /// It runs to this limit.
    Patient(Duration),
}

/// What became of a case on one target.
pub(super) enum Outcome {
    Done,
    Slow(Slow),
    /// Our own code failed, with this message.
    Trouble(String),
}

/// What stays the same while a case that fails is rewritten.
#[derive(Clone, Copy)]
struct Failing<'a> {
    sighting: Sighting,
    target: &'a Target,
    effort: Effort<'a>,
    /// With the limit of a new case.
    quick: Effort<'a>,
}

impl Campaign<'_> {
    /// Adds the case to the totals, apart from the targets for which it is put off.
    pub(super) fn run_case(&self, case: u64) -> Result<()> {
        let (mut totals, mut put_off) = (Totals { generated: 1, ..Totals::default() }, Vec::new());
        for target in 0..self.plan.targets.len() {
            if let Outcome::Slow(slow) = self.run_on(case, target, Pace::Quick, &mut totals)? {
                put_off.push(slow);
            }
        }
        let mut shared = lock(&self.shared);
        shared.run.add(&totals);
        shared.cursor.open.remove(&case);
        shared
            .cursor
            .slow
            .extend(put_off.into_iter().map(|slow| Slow { is_counted: totals.checked > 0, ..slow }));
        Ok(())
    }

    /// A bug of ours in one case is counted, and ends nothing.
    pub(super) fn run_on(
        &self,
        case: u64,
        target: usize,
        pace: Pace,
        totals: &mut Totals,
    ) -> Result<Outcome> {
        let sighting = Sighting { cursor: lock(&self.shared).cursor.id, case, target, round: 0 };
        let mut text = String::new();
        let outcome = panics::catch(|| self.try_on(sighting, pace, &mut text, totals));
        let outcome = outcome.unwrap_or_else(|panic| Ok(Outcome::Trouble(panic.message)))?;
        if let Outcome::Trouble(trouble) = &outcome {
            self.count_unjudged(totals, &self.plan.targets[target], INTERNAL_ERROR, trouble, &text)?;
        }
        Ok(outcome)
    }

    /// Leaves the shader in `text`.
    fn try_on(
        &self,
        sighting: Sighting,
        pace: Pace,
        text: &mut String,
        totals: &mut Totals,
    ) -> Result<Outcome> {
        let Sighting { case: index, target: place, .. } = sighting;
        let target;
        (*text, target) = self.shader_of(index, place);
        let mut shader = match Shader::from_text(text, &target) {
            Ok(shader) => shader,
            Err(error) => return Ok(Outcome::Trouble(error.to_string().lines().take(1).collect())),
        };
        let steers = self.plan.steer && pace == Pace::Quick;
        let mut traits = if steers { Traits::of(&shader.program) } else { Traits::default() };
        if steers && case_rng(!self.seed, index).u32(..LET_THROUGH) != 0 {
            let Some(cures) = lock(&self.shared).steering[place].detour(traits) else {
                totals.skipped = 1;
                return Ok(Outcome::Done);
            };
            if let Some(changed) = rewritten(&shader, &target, &cures) {
                (*text, traits) = (changed.sources.text().into(), Traits::of(&changed.program));
                (shader, totals.rewritten) = (changed, 1);
            }
        }

        let obstacle = |name| Obstacle { name, needs: traits, cure: None };
        let real = self.checker.settings.limits.time;
        let limit = match pace {
            Pace::Quick => lock(&self.shared).patience[place].limit().min(real),
            Pace::Patient(limit) => limit,
        };
        let Some((judgement, hit)) = self.judge(sighting, pace, limit, &shader, &target, totals)? else {
            if steers {
                self.steer(place, &target, traits, Some(obstacle("slow compilations".into())));
            }
            if pace == Pace::Quick && lock(&self.shared).cursor.slow.len() >= MOST_SLOW {
                self.count_unjudged(
                    totals,
                    &target,
                    "slow",
                    "took long, and too many such cases wait",
                    text,
                )?;
                return Ok(Outcome::Done);
            }
            let example = self.keep_example(&format!("slow-{}-{index}-{place}", self.seed), text)?;
            let (is_counted, is_taken) = (false, false);
            return Ok(Outcome::Slow(Slow {
                case: index,
                target: place,
                lasted: limit,
                example,
                is_counted,
                is_taken,
            }));
        };
        self.tally(totals, &target, &judgement, text)?;
        totals.known_hits += u64::from(hit.as_ref().is_some_and(|hit| hit.known));
        let rejection = || {
            let message = judgement.message.as_deref().filter(|_| judgement.verdict == Verdict::Rejected)?;
            Some(obstacle(format!("the rejection \"{}\"", normalise(message))))
        };
        if steers {
            let bug =
                |Hit { dir, needs, cure, .. }| Obstacle { name: dir.display().to_string(), needs, cure };
            self.steer(place, &target, traits, hit.filter(|hit| !hit.is_guess).map(bug).or_else(rejection));
        }
        Ok(Outcome::Done)
    }

    pub(super) fn tally(
        &self,
        totals: &mut Totals,
        target: &Target,
        judgement: &Judgement,
        text: &str,
    ) -> Result<()> {
        let verdict = judgement.verdict;
        *totals.verdicts.entry(verdict).or_default() += 1;
        let judged_by = |oracle| u64::from(verdict.is_judgement() && judgement.oracles.contains(&oracle));
        let interpreted = self.plan.oracles.is_empty() || self.plan.oracles.contains(&Oracle::Interp);
        *totals.by_target.entry(target.identity()).or_default() += u64::from(verdict.is_judgement());
        if matches!(verdict, Verdict::Agree | Verdict::WrongResult | Verdict::Undefined) {
            totals.words_compared += judgement.coverage.compared;
            totals.words_skipped += judgement.coverage.skipped;
        }
        totals.checked |= u64::from(verdict.is_judgement());
        totals.by_oracle.interp |= u64::from(interpreted && verdict.is_judgement());
        totals.by_oracle.gpu |= judged_by(Oracle::Gpu);
        totals.by_oracle.smt |= judged_by(Oracle::Smt);

        // With a share of the time, the solver is expected to give up on some cases.
        let notable = |note: &&Note| !self.plan.oracles.is_empty() || note.oracle != Some(Oracle::Smt);
        for note in judgement.notes.iter().filter(notable) {
            self.count_unjudged(totals, target, "note", &note.to_string(), text)?;
        }
        if !verdict.is_judgement() {
            self.count_unjudged(
                totals,
                target,
                verdict.name(),
                judgement.message.as_deref().unwrap_or_default(),
                text,
            )?;
        }
        Ok(())
    }

    fn steer(&self, place: usize, target: &Target, traits: Traits, hit: Option<Obstacle>) {
        let trigger = lock(&self.shared).steering[place].record(traits, hit.as_ref());
        if let (Some(trigger), Some(Obstacle { name, cure, .. })) = (trigger, hit) {
            let shown = Some(trigger.notable()).filter(|traits| !traits.is_empty()).unwrap_or(trigger);
            let way = cure.map_or("skipping".into(), |cure| format!("applying the rewrite `{cure}` to"));
            self.note(format!("steering {target} around {name}: {way} most cases with {shown}"));
        }
    }

    /// The judgement, and the bug that it was counted for. `None` if the case is to be put off.
    fn judge(
        &self,
        sighting: Sighting,
        pace: Pace,
        limit: Duration,
        shader: &Shader,
        target: &Target,
        totals: &mut Totals,
    ) -> Result<Option<(Judgement, Option<Hit>)>> {
        let mut shared = lock(&self.shared);
        let mut spare = self.spare_oracles.iter().copied();
        let extra = match pace {
            Pace::Quick => spare.find(|&oracle| shared.budget.is_due(oracle)),
            // It may be the driver that was slow.
            Pace::Patient(_) => spare.find(|&oracle| oracle == Oracle::Gpu),
        };
        let oracles = match &self.plan.oracles[..] {
            [] => [Oracle::Interp].into_iter().chain(extra).collect(),
            named => named.to_vec(),
        };
        let mut effort = self.checker.effort(&oracles);
        effort.validate = !target.is_in_process() || oracles.contains(&Oracle::Gpu);
        // A loaded library's hang would have to be waited for a second time.
        effort.plain = pace != Pace::Quick;
        let mut first = effort;
        (first.limits.time, first.blames_hangs) = (limit, limit == effort.limits.time);
        drop(shared);

        let started = Instant::now();
        let judgement = self.checker.check_with(shader, target, first)?;
        let is_slow = judgement.timed_out() && !first.blames_hangs;
        if pace == Pace::Quick {
            let mut shared = lock(&self.shared);
            shared.patience[sighting.target].record((!judgement.timed_out()).then(|| started.elapsed()));
            if let Some(oracle) = extra {
                shared.budget.record(oracle, started.elapsed(), judgement.oracles.contains(&oracle));
            }
        }
        if is_slow {
            return Ok(None);
        }
        let case = Failing { sighting, target, effort, quick: first };
        self.triage(case, shader, judgement, totals).map(Some)
    }

    pub(super) fn is_wanted(&self, judgement: &Judgement) -> bool {
        judgement.verdict.is_fault() || judgement.verdict == Verdict::Rejected && self.plan.reduce_rejections
    }

    /// Counts or saves a failure. If a known bug's cure makes it fail in another way, that is a failure too.
    fn triage(
        &self,
        case: Failing<'_>,
        shader: &Shader,
        seen: Judgement,
        totals: &mut Totals,
    ) -> Result<(Judgement, Option<Hit>)> {
        if !self.is_wanted(&seen) {
            return Ok((seen, None));
        }
        let mut clues = Clues { needs: construct::of(&shader.program), ..Clues::default() };
        match self.treat((shader, &seen), case.target, case.quick, &mut clues)? {
            Some(Treated::Cured(changed, after)) if self.plan.steer && case.sighting.round < MOST_ROUNDS => {
                let outcome = self.count_or_keep(case, shader, seen, clues)?;
                let sighting = Sighting { round: case.sighting.round + 1, ..case.sighting };
                totals.rewritten = 1;
                self.triage(Failing { sighting, ..case }, &changed, after, totals).map(|_| outcome)
            }
            Some(Treated::Outlived(changed, after)) => {
                totals.rewritten = 1;
                self.count_or_keep(case, &changed, after, clues)
            }
            _ => self.count_or_keep(case, shader, seen, clues),
        }
    }

    /// What becomes a finding has also failed with the plain commands.
    fn count_or_keep(
        &self,
        Failing { sighting, target, effort, .. }: Failing<'_>,
        shader: &Shader,
        seen: Judgement,
        clues: Clues,
    ) -> Result<(Judgement, Option<Hit>)> {
        let cause = Cause::new(target, &seen, clues.clone());
        let mut ledger = lock(&self.ledger);
        if let Some(hit) = ledger.count(&cause, sighting, self.plan.reduce) {
            return Ok((seen, Some(hit)));
        }
        // A process costs several cases, and the reduction of what is queued ends with one anyway.
        let unconfirmed = ledger.would_queue(&cause) && self.checker.is_doubtful(target, &seen);
        drop(ledger);
        let judgement =
            if unconfirmed { seen } else { self.checker.confirm(shader, target, effort, seen)? };
        let failure = self.is_wanted(&judgement).then(|| Failure::new(shader, target, judgement.clone()));
        Ok((judgement, failure.map(|failure| self.keep(sighting, failure, clues, unconfirmed)).transpose()?))
    }

    fn count_unjudged(
        &self,
        totals: &mut Totals,
        target: &Target,
        kind: &str,
        message: &str,
        text: &str,
    ) -> Result<()> {
        let (target, message) = (target.to_string(), normalise(&tidy(message)));
        let mut entry =
            Unjudged { target, kind: kind.into(), message, count: 1, example: Default::default() };
        let shared = lock(&self.shared);
        if shared.run.unjudged.len() >= MOST_MESSAGES
            && !shared.run.unjudged.iter().any(|own| own.is_like(&entry))
        {
            entry.message = "other messages".into();
        }
        let mut hasher = DefaultHasher::new();
        (&entry.target, &entry.message).hash(&mut hasher);
        entry.example = self.keep_example(&format!("{kind}-{:08x}", hasher.finish() as u32), text)?;
        totals.unjudged.push(entry);
        Ok(())
    }

    /// Writes a shader that was not judged, unless one has that name. Gives its place in the campaign's folder.
    fn keep_example(&self, name: &str, text: &str) -> Result<PathBuf> {
        let example = Path::new("unjudged").join(format!("{name}.hlsl"));
        let path = self.plan.dir.join(&example);
        if !path.exists() {
            fs::create_dir_all(path.with_file_name(""))
                .with_context(|| format!("cannot write {}", path.display()))?;
            write_atomically(&path, text.as_bytes())?;
        }
        Ok(example)
    }
}
