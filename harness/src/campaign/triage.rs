//! What a campaign does with a failure: count it for a known bug, or save it and then reduce it.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use hlslsmith_gen::Traits;

use super::Campaign;
use super::ledger::Hit;
use crate::finding::Cause;
use crate::{Failure, Finding, Judgement, Shader, Target, lock};

/// Failures that look like known ones are reduced while reduction has had less than this share of the time.
const REDUCTION_SHARE: f64 = 0.3;
const LONGEST_REDUCTION: Duration = Duration::from_secs(15 * 60);

impl Campaign<'_> {
    pub(super) fn triage(
        &self,
        index: u64,
        shader: &Shader,
        target: &Target,
        judgement: Judgement,
    ) -> Result<Hit> {
        let cause = Cause::new(target, &judgement, Traits::of(&shader.program), false);
        let time = self.share(|spent| spent.reducing) < REDUCTION_SHARE;
        let mut ledger = lock(&self.ledger);
        let counted = ledger
            .recognise(&cause)
            .or_else(|| if self.plan.reduce { ledger.guess(&cause, time) } else { ledger.lump(&cause) });
        if let Some(hit) = counted {
            return Ok(hit);
        }
        let dir = ledger.free_dir(&format!("{}-{}-{index}", target.name, self.seed));
        let finding = Finding::new(Failure::new(shader, target, judgement), &self.checker.settings, dir)?;
        let hit = ledger.add(finding.clone())?;
        drop(ledger);
        if self.plan.reduce {
            return self.reduce(finding);
        }
        self.announce(&hit);
        Ok(hit)
    }

    /// Reduces a finding that is already on disk.
    pub(super) fn reduce(&self, finding: Finding) -> Result<Hit> {
        let started = Instant::now();
        let mut overdue = false;
        lock(&self.shared).reducing += 1;
        let outcome = self.checker.reduce(&finding.failure(), 1, &mut |_| {
            overdue = self.is_overdue();
            let enough = overdue || started.elapsed() > LONGEST_REDUCTION;
            if enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let mut shared = lock(&self.shared);
        shared.reducing -= 1;
        shared.spent.reducing += started.elapsed();
        drop(shared);

        let stopped = overdue || self.checker.settings.stop.requested();
        let settled = match outcome {
            Ok(Failure { text, target, judgement }) => {
                let traits = Traits::of(&Shader::from_text(&text, &target)?.program);
                Finding {
                    shader: text,
                    target,
                    judgement,
                    traits,
                    reduced: !stopped,
                    flaky: false,
                    ..finding
                }
            }
            Err(_) if stopped => finding,
            Err(error) if error.is::<hlslsmith_reduce::Error>() => Finding { flaky: true, ..finding },
            Err(error) => return Err(error),
        };
        let dir = settled.dir.clone();
        let hit = lock(&self.ledger).settle(settled)?;
        if hit.dir == dir {
            self.announce(&hit);
        }
        Ok(hit)
    }

    fn announce(&self, hit: &Hit) {
        let Some(title) = lock(&self.ledger).title(hit) else { return };
        self.note(format!("found {title}\n  {}", hit.dir.display()));
    }
}
