//! Tries the cures of known bugs on a failure, which costs far less than its reduction.

use anyhow::Result;
use hlslsmith_check::{Effort, Failure, Judgement, Shader, Target, Verdict};
use hlslsmith_toolchain::lock;

use super::Campaign;
use crate::Finding;
use crate::finding::{Cause, Clues, construct};
use crate::inquiry::rewritten;

/// A shader after some cures, with its judgement.
pub(super) enum Treated {
    /// It passes now, or fails in another way.
    Cured(Shader, Judgement),
    /// It fails as before. Reduced from here, it cannot slip to one of the bugs that those cures take away.
    Outlived(Shader, Judgement),
}

impl Campaign<'_> {
    /// Adds the results to `clues`, and does not try again what they hold. `None` if no cure changes the shader.
    pub(super) fn treat(
        &self,
        (shader, seen): (&Shader, &Judgement),
        target: &Target,
        effort: Effort<'_>,
        clues: &mut Clues,
    ) -> Result<Option<Treated>> {
        let cause = Cause::new(target, seen, clues.clone());
        let mut cures = if self.plan.reduce { lock(&self.ledger).cures_for(&cause) } else { Vec::new() };
        cures.retain(|cure| clues.cures.is_empty() && !clues.misses.contains(cure));
        // The input set that failed is enough, and each costs a run of the reference for each rewrite.
        let is_worth_pinning = seen.difference.is_some() && !cures.is_empty() && shader.runs.len() > 1;
        let pin = || Shader::from_text(&Failure::new(shader, target, seen.clone()).text, target);
        let (pinned, mut outlived) = (is_worth_pinning.then(pin).transpose()?, None::<(Shader, Judgement)>);
        for cure in cures {
            let start = outlived.as_ref().map(|it| &it.0).or(pinned.as_ref()).unwrap_or(shader);
            let Some(changed) = rewritten(start, target, [&cure]) else { continue };
            let after = self.checker.check_with(&changed, target, effort)?;
            if Cause::new(target, &after, Clues::default()).looks_like(&cause) {
                clues.misses.insert(cure);
                outlived = Some((changed, after)).filter(|_| self.plan.steer);
            } else if !after.timed_out() && !matches!(after.verdict, Verdict::Rejected | Verdict::Unsupported)
            {
                clues.cures.insert(cure, Default::default());
                return Ok(Some(Treated::Cured(changed, after)));
            }
        }
        Ok(outlived.map(|(changed, after)| {
            clues.needs = construct::of(&changed.program);
            Treated::Outlived(changed, after)
        }))
    }

    /// Gives a waiting failure the cures that were found after it was saved. Says whether one works.
    pub(super) fn treat_again(&self, finding: &mut Finding) -> Result<bool> {
        // What `triage` was given is reduced as it is, so that its order changes nothing.
        let is_fit =
            !finding.judgement.timed_out() && finding.files.is_empty() && !self.plan.targets.is_empty();
        let Some(mut clues) = finding.clues.clone().filter(|_| is_fit) else { return Ok(false) };
        let Failure { text, target, judgement } = finding.failure();
        let (shader, effort) =
            (Shader::from_text(&text, &target)?, self.checker.effort(judgement.replay_oracles()));
        let treated = self.treat((&shader, &judgement), &target, effort, &mut clues)?;
        if let Some(Treated::Outlived(changed, after)) = &treated {
            finding.set_example(Failure::new(changed, &target, after.clone()), false)?;
            finding.unconfirmed = self.checker.is_doubtful(&target, after);
        }
        finding.clues = Some(clues);
        Ok(matches!(treated, Some(Treated::Cured(..))))
    }
}
