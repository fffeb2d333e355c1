//! Where the shader of a case comes from: the generator, or a user's file that rewrites vary.

use std::path::Path;

use anyhow::{Result, ensure};
use hlslsmith_check::{Checker, Target};
use hlslsmith_rewrite::Draft;
use hlslsmith_toolchain::Stopped;

use super::{Campaign, Plan};

/// For each target, the files of `--from` that it can be judged on. What is left out goes into `notes`.
pub(super) fn drafts(plan: &Plan, checker: &Checker, notes: &mut Vec<String>) -> Result<Vec<Vec<Draft>>> {
    let for_target = |target: &Target| {
        let mut drafts = Vec::new();
        for path in &plan.from {
            match draft(path, target, checker) {
                Ok(draft) => drafts.push(draft),
                Err(error) if error.is::<Stopped>() || plan.from.len() == 1 => return Err(error),
                Err(error) => {
                    notes.push(format!("warning: {target} gets no variants of {}: {error:#}", path.display()))
                }
            }
        }
        let why = notes.last().map_or("", String::as_str);
        ensure!(
            plan.from.is_empty() || !drafts.is_empty(),
            "no file of --from can be read for {target}\n{why}"
        );
        Ok(drafts)
    };
    plan.targets.iter().map(for_target).collect()
}

/// One text with its includes, its options and its input sets, which every variant keeps.
fn draft(path: &Path, target: &Target, checker: &Checker) -> Result<Draft> {
    let shader = checker.read(path, target)?;
    let mut case = shader.case.clone();
    case.pin(shader.runs.iter().map(|run| run.inputs.clone()).collect());
    case.dialect = Some(shader.dialect());
    checker.read_text(&case.with_text_of(&shader.sources), target)?.draft(path)
}

impl Campaign<'_> {
    /// Case `index` for the target in this place, and that target with the case's own choices.
    pub(super) fn shader_of(&self, index: u64, place: usize) -> (String, Target) {
        let (drafts, target) = (&self.drafts[place], &self.plan.targets[place]);
        let Some(round) = index.checked_div(drafts.len() as u64) else {
            let (mut case, target) = self.plan.case(self.seed, index, target);
            case.dialect = target.dialect;
            return (target.with_entry(&case.to_string()), target);
        };
        // The first round takes the files as they are.
        let draft = &drafts[(index % drafts.len() as u64) as usize];
        let text = if round == 0 { draft.text().into() } else { draft.variant(self.seed, index).text };
        self.plan.variant(self.seed, index, text, target)
    }
}
