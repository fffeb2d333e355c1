//! Shaders and findings from elsewhere, which `triage` adds to a campaign's folder.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hlslsmith_check::{Oracle, Target, read_sources};
use hlslsmith_toolchain::{Stopped, lock};

use super::ledger::Ledger;
use super::{Campaign, Plan, Totals};
use crate::Finding;
use crate::finding::Mark;
use crate::finding::marks::MARKS;
use crate::finding::store::write_atomically;

/// A shader that may fail.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suspect {
    path: PathBuf,
    /// The example that it is the shader of.
    stored: Option<Finding>,
    /// With none, the example is taken as it is stored.
    targets: Vec<Target>,
}

impl Suspect {
    pub fn file(path: PathBuf, targets: Vec<Target>) -> Self {
        Self { path, stored: None, targets }
    }

    /// An example of the finding in `dir`. It is judged again on `targets`, if there are any.
    pub fn stored(dir: PathBuf, example: Finding, targets: Vec<Target>) -> Self {
        Self { path: dir, stored: Some(example), targets }
    }

    fn file_name(&self) -> String {
        self.path.display().to_string()
    }
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    let real = |dir: &Path| dir.join(".").canonicalize().ok();
    real(one).is_some_and(|one| Some(one) == real(other))
}

/// Copies the examples that need no new judgement, and the marks of all.
pub(super) fn copy_stored(plan: &Plan, ledger: &mut Ledger) -> Result<()> {
    let (mut names, mut marked) = (HashMap::new(), Vec::new());
    for suspect in &plan.suspects {
        let Some(example) = suspect.stored.as_ref().filter(|it| !is_same_folder(&it.home, &plan.dir)) else {
            continue;
        };
        let file = suspect.file_name();
        let is_copy = |other: &Finding| other.is_named(&example.name) && other.files.contains(&file);
        if ledger.examples().any(is_copy) {
            continue;
        }
        let mut name = example.name.clone();
        if suspect.targets.is_empty() {
            // Its queue stays behind.
            let own_hits = example.own_hits.saturating_add(example.waiting_hits);
            let mut copy = Finding { own_hits, waiting_hits: 0, absorbed: None, ..example.clone() };
            copy.counted.clear();
            copy.files.insert(file);
            name = ledger.adopt(copy)?;
        }
        names.extend(
            example.aliases.iter().chain([&example.name]).map(|old| ((&example.home, old), name.clone())),
        );
        marked.push((example, name));
    }
    let path = plan.dir.join(MARKS);
    let before = if path.exists() { read_sources(&path)?.text().to_owned() } else { String::new() };
    let mut lines = String::new();
    for (example, name) in marked {
        for mut mark in example.marks.clone() {
            if let Mark::SameAs(other) = &mut mark {
                *other = names.get(&(&example.home, &*other)).unwrap_or(other).clone();
            }
            if !before.lines().any(|line| line == format!("{name} {mark}")) {
                writeln!(lines, "{name} {mark}")?;
            }
        }
    }
    if !lines.is_empty() {
        let gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
        write_atomically(&path, format!("{before}{gap}{lines}").as_bytes())?;
    }
    ledger.read_marks()
}

impl Campaign<'_> {
    /// Checks the next suspect, and saves its failures for reduction. Says whether there was one.
    pub(super) fn examine_suspect(&self) -> Result<bool> {
        let mut shared = lock(&self.shared);
        let Some(suspect) = self.plan.suspects.get(shared.examined) else { return Ok(false) };
        shared.examined += 1;
        drop(shared);
        let mut totals = Totals { generated: (!suspect.targets.is_empty()).into(), ..Totals::default() };
        for target in &suspect.targets {
            match self.examine(suspect, target, &mut totals) {
                Ok(Some(finding)) => lock(&self.ledger).keep_apart(finding)?,
                Ok(None) => {}
                Err(error) if error.is::<Stopped>() => return Err(error),
                Err(error) => {
                    self.note(format!("error: {error:#}"));
                    totals.unread += 1;
                }
            }
        }
        lock(&self.shared).run.add(&totals);
        Ok(true)
    }

    fn examine(&self, suspect: &Suspect, target: &Target, totals: &mut Totals) -> Result<Option<Finding>> {
        let path = suspect.stored.as_ref().map_or_else(|| suspect.path.clone(), Finding::shader_path);
        let recorded =
            suspect.stored.as_ref().map_or(&[Oracle::Interp][..], |it| it.judgement.replay_oracles());
        let oracles = if self.plan.oracles == [Oracle::Interp] { recorded } else { &self.plan.oracles };
        let shader = self.checker.read(&path, target)?;
        let judgement = self.checker.check(&shader, target, oracles)?;
        self.tally(totals, target, &judgement, shader.sources.text())?;
        let verdict = judgement.verdict;
        if !self.is_wanted(&judgement) {
            self.note(format!("{}: {target}: {verdict}", path.display()));
            return Ok(None);
        }
        let mut finding =
            Finding::new(self.checker.isolate(&shader, target, judgement)?, &self.checker.settings)?;
        // Folders are named after the first to be found, and threads must not decide which that is.
        finding.found_at = self.started_at;
        finding.files.insert(suspect.file_name());
        finding.name = format!("{}-{}", target.label(), path.file_stem().unwrap_or_default().display());
        if let Some(stored) = &suspect.stored {
            (finding.name, finding.found_at, finding.own_hits) =
                (stored.name.clone(), stored.found_at, stored.own_hits);
        }
        Ok(Some(finding))
    }
}
