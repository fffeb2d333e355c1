//! Where the shader of a case comes from: the generator, or a user's file that rewrites vary.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use hlslsmith_check::{Checker, Target};
use hlslsmith_rewrite::Draft;
use hlslsmith_toolchain::Stopped;

use super::{Campaign, Plan};

/// A file of `--from`. The search for its inputs waits for its first case, since hundreds would take minutes.
pub(super) struct Origin {
    path: PathBuf,
    /// With its includes and its options.
    text: String,
    draft: OnceLock<Option<Draft>>,
}

/// For each target, the files that it can be judged on. What is left out goes into `notes`.
pub(super) fn origins(plan: &Plan, notes: &mut Vec<String>) -> Result<Vec<Vec<Origin>>> {
    let for_target = |target: &Target| {
        let mut origins = Vec::new();
        for path in &plan.from {
            match target.whole_text(path) {
                Ok(text) => origins.push(Origin { path: path.clone(), text, draft: OnceLock::new() }),
                Err(error) if plan.from.len() == 1 => return Err(error),
                Err(error) => notes.push(warning(target, path, &error)),
            }
        }
        let why = notes.last().map_or("", String::as_str);
        ensure!(
            plan.from.is_empty() || !origins.is_empty(),
            "no file of --from can be read for {target}\n{why}"
        );
        Ok(origins)
    };
    plan.targets.iter().map(for_target).collect()
}

fn warning(target: &Target, path: &Path, error: &anyhow::Error) -> String {
    format!("warning: {target} gets no variants of {}: {error:#}", path.display())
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
        let (origins, target) = (&self.origins[place], &self.plan.targets[place]);
        let Some(round) = index.checked_div(origins.len() as u64) else {
            let (mut case, target) = self.plan.case(self.seed, index, target);
            case.dialect = target.dialect;
            return (target.with_entry(&case.to_string()), target);
        };
        // The first round takes the files as they are.
        let origin = &origins[(index % origins.len() as u64) as usize];
        let first_draft = || {
            let warn = |error: &anyhow::Error| {
                if !error.is::<Stopped>() {
                    self.note(warning(target, &origin.path, error));
                }
            };
            draft(&origin.path, target, self.checker).inspect_err(warn).ok()
        };
        let text = match origin.draft.get_or_init(first_draft) {
            Some(draft) if round > 0 => draft.variant(self.seed, index).text,
            Some(draft) => draft.text().into(),
            None => origin.text.clone(),
        };
        self.plan.variant(self.seed, index, text, target)
    }
}
