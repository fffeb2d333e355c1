//! One case of a campaign, on each target.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use hlslsmith_gen::Traits;

use super::ledger::Hit;
use super::plan::case_rng;
use super::state::INTERNAL_ERROR;
use super::steer::LET_THROUGH;
use super::{Campaign, Totals, Unjudged};
use crate::finding::Sighting;
use crate::finding::store::write_atomically;
use hlslsmith_check::{Effort, Failure, Judgement, Note, Oracle, Shader, Target, Verdict};
use hlslsmith_toolchain::{lock, panics};
use hlslsmith_toolchain::{normalise, tidy};

/// Further messages are counted together, so that the folder stays small.
const MOST_MESSAGES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// A case that takes far longer than the others is put off.
    Quick,
    /// It runs to the real limit.
    Patient,
}

/// What became of a case on one target.
enum Outcome {
    Done,
    Slow,
    /// Our own code failed, with this message.
    Trouble(String),
}

impl Campaign<'_> {
    /// Adds the case to the totals, or puts it off.
    pub(super) fn run_case(&self, case: u64, pace: Pace) -> Result<()> {
        let mut totals = Totals { generated: 1, ..Totals::default() };
        let cursor = lock(&self.shared).cursor.id;
        for (place, target) in self.plan.targets.iter().enumerate() {
            let (sighting, mut text) = (Sighting { cursor, case, target: place }, String::new());
            let outcome = panics::catch(|| self.run_on(sighting, pace, &mut text, &mut totals));
            match outcome.unwrap_or_else(|panic| Ok(Outcome::Trouble(panic.message)))? {
                Outcome::Done => {}
                Outcome::Trouble(trouble) => {
                    self.count_unjudged(&mut totals, target, INTERNAL_ERROR, &trouble, &text)?
                }
                Outcome::Slow => {
                    let mut shared = lock(&self.shared);
                    shared.cursor.slow.insert(case);
                    shared.put_off.push(case);
                    return Ok(());
                }
            }
        }
        let mut shared = lock(&self.shared);
        shared.run.add(&totals);
        shared.cursor.open.remove(&case);
        shared.cursor.slow.remove(&case);
        Ok(())
    }

    /// Leaves the shader in `text`.
    fn run_on(
        &self,
        sighting: Sighting,
        pace: Pace,
        text: &mut String,
        totals: &mut Totals,
    ) -> Result<Outcome> {
        let Sighting { case: index, target: place, .. } = sighting;
        let (mut case, target) = self.plan.case(self.seed, index, &self.plan.targets[place]);
        case.dialect = target.dialect;
        *text = case.to_string();
        let shader = match Shader::from_text(text, &target) {
            Ok(shader) => shader,
            Err(error) => return Ok(Outcome::Trouble(error.to_string().lines().take(1).collect())),
        };
        let steers = self.plan.steer && pace == Pace::Quick;
        let traits = if steers { Traits::of(&shader.program) } else { Traits::default() };
        if lock(&self.shared).steering[place].avoids(traits)
            && case_rng(!self.seed, index).u32(..LET_THROUGH) != 0
        {
            totals.skipped = 1;
            return Ok(Outcome::Done);
        }

        let Some((judgement, hit)) = self.judge(sighting, pace, &shader, &target)? else {
            self.steer(place, &target, traits, Some(("slow compilations".into(), traits)));
            return Ok(Outcome::Slow);
        };
        self.tally(totals, &target, &judgement, text)?;
        totals.known_hits += u64::from(hit.as_ref().is_some_and(|hit| hit.known));
        let rejection = || {
            let message = judgement.message.as_deref().filter(|_| judgement.verdict == Verdict::Rejected)?;
            Some((format!("the rejection \"{}\"", normalise(message)), traits))
        };
        if steers {
            self.steer(
                place,
                &target,
                traits,
                hit.map(|hit| (hit.dir.display().to_string(), hit.needs)).or_else(rejection),
            );
        }
        Ok(Outcome::Done)
    }

    fn tally(&self, totals: &mut Totals, target: &Target, judgement: &Judgement, text: &str) -> Result<()> {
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

    /// Records a compiled case, with the name of what it hit and what that is known to need.
    fn steer(&self, place: usize, target: &Target, traits: Traits, hit: Option<(String, Traits)>) {
        let hit = hit.as_ref().map(|(name, needs)| (name.as_str(), *needs));
        let trigger = lock(&self.shared).steering[place].record(traits, hit);
        if let (Some(trigger), Some((name, _))) = (trigger, hit) {
            let shown = Some(trigger.notable()).filter(|traits| !traits.is_empty()).unwrap_or(trigger);
            self.note(format!("steering {target} around {name}: skipping most cases with {shown}"));
        }
    }

    /// The judgement, and the bug that it was counted for. `None` if the case is to be put off.
    fn judge(
        &self,
        sighting: Sighting,
        pace: Pace,
        shader: &Shader,
        target: &Target,
    ) -> Result<Option<(Judgement, Option<Hit>)>> {
        let mut shared = lock(&self.shared);
        let mut spare = self.spare_oracles.iter().copied();
        let extra = match pace {
            Pace::Quick => spare.find(|&oracle| shared.budget.is_due(oracle)),
            // It may be the driver that was slow.
            Pace::Patient => spare.find(|&oracle| oracle == Oracle::Gpu),
        };
        let oracles = match &self.plan.oracles[..] {
            [] => [Oracle::Interp].into_iter().chain(extra).collect(),
            named => named.to_vec(),
        };
        let mut effort = self.checker.effort(&oracles);
        effort.validate = !target.is_in_process() || oracles.contains(&Oracle::Gpu);
        let mut first = effort;
        if pace == Pace::Quick {
            first.limits.time = shared.patience[sighting.target].limit().min(effort.limits.time);
            first.blames_hangs = first.limits.time == effort.limits.time;
        }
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
        if is_slow { Ok(None) } else { self.triage(sighting, shader, target, effort, judgement).map(Some) }
    }

    /// Counts or saves a failure. What is saved has also failed with the plain commands.
    fn triage(
        &self,
        sighting: Sighting,
        shader: &Shader,
        target: &Target,
        effort: Effort<'_>,
        seen: Judgement,
    ) -> Result<(Judgement, Option<Hit>)> {
        let is_wanted = |judgement: &Judgement| {
            judgement.verdict.is_fault()
                || judgement.verdict == Verdict::Rejected && self.plan.reduce_rejections
        };
        if !is_wanted(&seen) {
            return Ok((seen, None));
        }
        if let Some(hit) = self.count(sighting, shader, target, &seen) {
            return Ok((seen, Some(hit)));
        }
        let judgement = self.checker.confirm(shader, target, effort, seen)?;
        let failure = is_wanted(&judgement).then(|| Failure::new(shader, target, judgement.clone()));
        Ok((judgement, failure.map(|failure| self.keep(sighting, failure)).transpose()?))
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
        entry.example = Path::new("unjudged").join(format!("{kind}-{:08x}.hlsl", hasher.finish() as u32));
        let path = self.plan.dir.join(&entry.example);
        if !path.exists() {
            fs::create_dir_all(path.with_file_name(""))?;
            write_atomically(&path, text.as_bytes())?;
        }
        totals.unjudged.push(entry);
        Ok(())
    }
}
