//! One case of a campaign, on each target.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use hlslsmith_gen::Traits;

use super::plan::case_rng;
use super::state::INTERNAL_ERROR;
use super::steer::LET_THROUGH;
use super::{Campaign, Totals, Unjudged};
use crate::check::message::{normalise, tidy};
use crate::finding::store::write_atomically;
use crate::{Judgement, Oracle, Shader, Target, Verdict, lock, panics};

/// With no oracle named, the GPU and the solver each get cases while they have had less than this share of the time.
const ORACLE_SHARE: f64 = 0.15;
/// Each also gets cases until it has judged one, but no more than these.
const FIRST_TRIES: u64 = 8;
/// Further messages are counted together, so that the folder stays small.
const MOST_MESSAGES: usize = 200;

impl Campaign<'_> {
    /// What the case adds to the totals.
    pub(super) fn run_case(&self, index: u64) -> Result<Totals> {
        let mut totals = Totals { generated: 1, ..Totals::default() };
        for (place, target) in self.plan.targets.iter().enumerate() {
            let mut text = String::new();
            let trouble = match panics::catch(|| self.run_on(index, place, &mut text, &mut totals)) {
                Ok(Ok(None)) => continue,
                Ok(Ok(Some(trouble))) => trouble,
                Ok(Err(error)) => return Err(error),
                Err(panic) => panic,
            };
            self.count_unjudged(&mut totals, target, INTERNAL_ERROR, &trouble, &text)?;
        }
        Ok(totals)
    }

    /// Leaves the shader in `text`, and says why if our own front end refused it.
    fn run_on(
        &self,
        index: u64,
        place: usize,
        text: &mut String,
        totals: &mut Totals,
    ) -> Result<Option<String>> {
        let (mut case, target) = self.plan.case(self.seed, index, &self.plan.targets[place]);
        case.dialect = target.dialect;
        *text = case.to_string();
        let shader = match Shader::from_text(text, &target) {
            Ok(shader) => shader,
            Err(error) => return Ok(Some(error.to_string().lines().take(1).collect())),
        };
        let traits = if self.plan.steer { Traits::of(&shader.program) } else { Traits::default() };
        if lock(&self.shared).steering[place].avoids(traits)
            && case_rng(!self.seed, index).u32(..LET_THROUGH) != 0
        {
            totals.skipped = 1;
            return Ok(None);
        }

        let judgement = self.judge(&shader, &target)?;
        let verdict = judgement.verdict;
        *totals.verdicts.entry(verdict).or_default() += 1;
        let judged_by = |oracle| u64::from(verdict.is_judgement() && judgement.oracles.contains(&oracle));
        let interpreted = self.plan.oracles.is_empty() || self.plan.oracles.contains(&Oracle::Interp);
        *totals.by_target.entry(target.identity()).or_default() += u64::from(verdict.is_judgement());
        totals.checked |= u64::from(verdict.is_judgement());
        totals.by_oracle.interp |= u64::from(interpreted && verdict.is_judgement());
        totals.by_oracle.gpu |= judged_by(Oracle::Gpu);
        totals.by_oracle.smt |= judged_by(Oracle::Smt);

        // With a share of the time, the solver is expected to give up on some cases.
        let notable = |note: &&String| !self.plan.oracles.is_empty() || !note.starts_with("smt:");
        for note in judgement.notes.iter().filter(notable) {
            self.count_unjudged(totals, &target, "note", note, text)?;
        }
        let message = judgement.message.clone().unwrap_or_default();
        if !verdict.is_judgement() {
            self.count_unjudged(totals, &target, verdict.name(), &message, text)?;
        }
        let hit = if verdict.is_fault() || verdict == Verdict::Rejected && self.plan.reduce_rejections {
            let hit = self.triage(index, &shader, &target, judgement)?;
            totals.known_hits += u64::from(hit.known);
            Some((hit.dir.display().to_string(), hit.needs))
        } else {
            (verdict == Verdict::Rejected)
                .then(|| (format!("the rejection \"{}\"", normalise(&message)), traits))
        };
        if self.plan.steer {
            let hit = hit.as_ref().map(|(name, needs)| (name.as_str(), *needs));
            let trigger = lock(&self.shared).steering[place].record(traits, hit);
            if let (Some(trigger), Some((name, _))) = (trigger, hit) {
                let shown = Some(trigger.notable()).filter(|traits| !traits.is_empty()).unwrap_or(trigger);
                self.note(format!("steering {target} around {name}: skipping most cases with {shown}"));
            }
        }
        Ok(None)
    }

    fn judge(&self, shader: &Shader, target: &Target) -> Result<Judgement> {
        let extra = self.spare_oracles.iter().copied().find(|&oracle| self.is_due(oracle));
        let oracles = match &self.plan.oracles[..] {
            [] => [Oracle::Interp].into_iter().chain(extra).collect(),
            named => named.to_vec(),
        };
        let mut effort = self.checker.effort(&oracles);
        effort.validate = !target.is_in_process() || oracles.contains(&Oracle::Gpu);
        let started = Instant::now();
        let judgement = self.checker.check_with(shader, target, effort)?;
        let spent = &mut lock(&self.shared).spent;
        match extra {
            Some(Oracle::Gpu) => {
                spent.gpu.record(started.elapsed(), judgement.oracles.contains(&Oracle::Gpu))
            }
            Some(_) => spent.smt.record(started.elapsed(), judgement.oracles.contains(&Oracle::Smt)),
            None => {}
        }
        Ok(judgement)
    }

    /// Whether `oracle` is to get a case now. If so, the try is counted.
    fn is_due(&self, oracle: Oracle) -> bool {
        let allowed = self.worked().mul_f64(ORACLE_SHARE);
        let spent = &mut lock(&self.shared).spent;
        let account = if oracle == Oracle::Gpu { &mut spent.gpu } else { &mut spent.smt };
        let starting = !account.has_judged && account.tries < FIRST_TRIES;
        let due = account.tries == account.finished && (starting || account.time < allowed);
        account.tries += u64::from(due);
        due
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
