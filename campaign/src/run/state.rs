//! `campaign.json`: what has been run in a folder, and what came of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Plan, Slow};
use crate::finding::Sighting;
use crate::finding::store::{self, FORMAT};
use hlslsmith_check::Verdict;

pub(crate) const CAMPAIGN: &str = "campaign.json";
/// A longer timeline loses every other sample.
const MOST_SAMPLES: usize = 400;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    format: u32,
    /// Of all runs together.
    pub(crate) totals: Totals,
    pub(crate) timeline: Vec<Sample>,
    /// One for each seed and set of options. The last ran last.
    pub(crate) cursors: Vec<Cursor>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Totals {
    pub generated: u64,
    /// Cases that got a judgement from at least one target.
    pub checked: u64,
    /// Cases that steering kept from at least one target.
    pub skipped: u64,
    /// Cases that were rewritten around a known bug for at least one target.
    pub rewritten: u64,
    /// Files that `triage` could not judge, once for each target.
    #[serde(skip)]
    pub unread: u64,
    pub by_oracle: ByOracle,
    /// Cases that got a judgement from each target.
    pub by_target: BTreeMap<String, u64>,
    /// One for each case and target.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// Of the words that the sources wrote, in the cases whose code was run.
    pub words_compared: u64,
    pub words_skipped: u64,
    /// Failures that were like a finding that the user handed in.
    pub known_hits: u64,
    /// What was not judged, or was not judged by every oracle, by message.
    pub unjudged: Vec<Unjudged>,
    pub seconds: f64,
}

/// Cases that each oracle judged.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ByOracle {
    pub interp: u64,
    pub gpu: u64,
    pub smt: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unjudged {
    pub target: String,
    /// A verdict, `note`, `slow`, or `internal-error` for a bug in hlslsmith itself.
    pub kind: String,
    /// Without places, names and numbers.
    pub message: String,
    pub count: u64,
    /// The first such shader, within the campaign's folder.
    pub example: PathBuf,
}

/// The totals at one moment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    /// Of running time, over all runs.
    pub(crate) seconds: f64,
    pub(crate) generated: u64,
    pub(crate) findings: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cursor {
    /// What findings know it by.
    #[serde(default = "new_id")]
    pub(super) id: u32,
    pub(crate) seed: u64,
    pub(crate) plan: serde_json::Value,
    /// The first case that has not been started.
    pub(super) next: u64,
    /// Cases that were started and not finished.
    pub(super) open: BTreeSet<u64>,
    /// What finished cases have put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) slow: Vec<Slow>,
}

fn new_id() -> u32 {
    fastrand::u32(..)
}

impl Cursor {
    pub(super) fn has_passed(&self, sighting: &Sighting) -> bool {
        let is_put_off =
            self.slow.iter().any(|slow| (slow.case, slow.target) == (sighting.case, sighting.target));
        !is_put_off
            && sighting.cursor == self.id
            && sighting.case < self.next
            && !self.open.contains(&sighting.case)
    }
}

impl State {
    pub(crate) fn read(dir: &Path) -> Result<Self> {
        store::read_json(&dir.join(CAMPAIGN))
    }

    pub(super) fn read_or_new(dir: &Path) -> Result<Self> {
        if dir.join(CAMPAIGN).exists() {
            Self::read(dir)
        } else {
            Ok(Self { format: FORMAT, ..Self::default() })
        }
    }

    pub(super) fn write(&self, dir: &Path) -> Result<()> {
        store::write_atomically(&dir.join(CAMPAIGN), &store::to_json(self)?)
    }

    /// Removes the place where `plan` stopped, or makes a new one.
    pub(super) fn take_cursor(&mut self, plan: &Plan) -> Cursor {
        let identity = plan.identity();
        let same =
            |cursor: &Cursor| cursor.plan == identity && plan.seed.is_none_or(|seed| seed == cursor.seed);
        self.cursors.iter().rposition(same).map(|index| self.cursors.remove(index)).unwrap_or_else(|| {
            Cursor {
                id: new_id(),
                seed: plan.seed.unwrap_or_else(|| fastrand::u32(..).into()),
                plan: identity,
                next: plan.shard.first,
                open: BTreeSet::new(),
                slow: Vec::new(),
            }
        })
    }

    pub(super) fn sample(&mut self, sample: Sample) {
        // Samples grow further apart, so that the timeline stays even.
        let gap = sample.seconds / MOST_SAMPLES as f64;
        if let [.., before, _] = self.timeline[..]
            && sample.seconds - before.seconds < gap
        {
            self.timeline.pop();
        }
        self.timeline.push(sample);
        if self.timeline.len() > MOST_SAMPLES {
            self.timeline = self.timeline.iter().copied().step_by(2).collect();
        }
    }
}

impl Totals {
    pub(crate) fn add(&mut self, other: &Self) {
        self.generated += other.generated;
        self.checked += other.checked;
        self.skipped += other.skipped;
        self.rewritten += other.rewritten;
        self.unread += other.unread;
        self.by_oracle.interp += other.by_oracle.interp;
        self.by_oracle.gpu += other.by_oracle.gpu;
        self.by_oracle.smt += other.by_oracle.smt;
        self.words_compared += other.words_compared;
        self.words_skipped += other.words_skipped;
        self.known_hits += other.known_hits;
        self.seconds += other.seconds;
        for (target, count) in &other.by_target {
            *self.by_target.entry(target.clone()).or_default() += count;
        }
        for (&verdict, count) in &other.verdicts {
            *self.verdicts.entry(verdict).or_default() += count;
        }
        for entry in &other.unjudged {
            match self.unjudged.iter_mut().find(|own| own.is_like(entry)) {
                Some(own) => own.count += entry.count,
                None => self.unjudged.push(entry.clone()),
            }
        }
    }

    /// How often hlslsmith itself failed on a case.
    pub fn internal_errors(&self) -> u64 {
        self.unjudged.iter().filter(|entry| entry.kind == INTERNAL_ERROR).map(|entry| entry.count).sum()
    }
}

pub(super) const INTERNAL_ERROR: &str = "internal-error";

impl Unjudged {
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.target, &self.kind, &self.message) == (&other.target, &other.kind, &other.message)
    }
}
