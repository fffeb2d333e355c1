//! Chooses what to try next: always the untried edit with the greatest expected gain.
//!
//! A round ends when every edit of the best shader has been tried once, in this shader or in a larger one.
//! Rounds repeat while they change the shader's shape, since one change can allow another.

use std::cmp::Reverse;

use hlslsmith_hlsl::NodeId;
use hlslsmith_hlsl::walk::{Names, Numbering, ids};
use hlslsmith_hlsl::{Case, Error};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cost::Cost;
use crate::edits::{self, Edit, Key};
use crate::health::{Examined, Examiner};
use crate::rename::rename;
use crate::search::Search;
use crate::shader::Shader;
use crate::{Settings, header, zeros};

pub(crate) struct Descent {
    best: Shader,
    examiner: Examiner,
    numbering: Numbering,
    odds: Odds,
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// Skips candidates that lack everything that a failed one lacked.
    Hasty,
    /// Tries every edit.
    Patient,
    /// Leaves in what an edit makes idle, in case the failure needs just that.
    Untidy,
}

struct Round {
    manner: Manner,
    tried: FxHashSet<Key>,
    /// The nodes that each failed candidate lacked. The failure probably needs one of every set.
    needed: Vec<Vec<NodeId>>,
}

struct Candidate {
    case: Case,
    text: String,
    nodes: FxHashSet<NodeId>,
}

impl Descent {
    pub(crate) fn new(case: &Case, settings: &Settings) -> Result<Self, Error> {
        let mut case = case.clone();
        let mut examiner = Examiner::new(&mut case, settings)?;
        let numbering = Numbering::new(&mut case.unit);
        Ok(Self { best: Shader::observe(case, &mut examiner), examiner, numbering, odds: Odds::default() })
    }

    pub(crate) fn run(mut self, search: &mut Search) {
        self.round(Manner::Hasty, search);
        self.settle(search);
        if self.write_out_zeros(search) {
            self.settle(search);
        }
        // A fill depends on a resource's name, so the failure may too.
        for kept in [Names::default(), header::filled(&self.best.case)] {
            let mut renamed = self.best.case.clone();
            rename(&mut renamed, kept);
            let text = renamed.to_string();
            if !search.stopped() && self.examiner.admit(&text).is_some() && search.passes(&text) {
                return search.accept(text);
            }
        }
    }

    fn settle(&mut self, search: &mut Search) {
        while self.round(Manner::Patient, search) || self.round(Manner::Untidy, search) {}
    }

    /// The one step that may lengthen the shader. Says whether it was taken.
    fn write_out_zeros(&mut self, search: &mut Search) -> bool {
        let stricter = self.examiner.without_zero_init().filter(|each| each.admit(search.best()).is_none());
        let Some(stricter) = stricter else { return false };
        let mut case = self.best.case.clone();
        zeros::write_out(&mut case.unit);
        let text = case.to_string();
        let passes = !search.stopped() && stricter.admit(&text).is_some() && search.passes(&text);
        if passes {
            self.examiner = stricter;
            self.accept(case, text, search);
        }
        passes
    }

    fn accept(&mut self, mut case: Case, text: String, search: &mut Search) {
        self.numbering.complete(&mut case.unit);
        self.best = Shader::observe(case, &mut self.examiner);
        search.accept(text);
    }

    /// Says whether the round changed more than numbers.
    fn round(&mut self, manner: Manner, search: &mut Search) -> bool {
        let before = self.best.cost.of_shape();
        let mut round = Round { manner, tried: FxHashSet::default(), needed: Vec::new() };
        while let Some(Candidate { case, text, nodes }) = self.step(&mut round, search) {
            // A set that is now gone altogether was not needed after all.
            round.needed.retain(|set| set.iter().any(|id| nodes.contains(id)));
            self.accept(case, text, search);
        }
        self.best.cost.of_shape() < before
    }

    /// Finds the most promising untried edit that keeps the shader interesting.
    fn step(&mut self, round: &mut Round, search: &mut Search) -> Option<Candidate> {
        let mut edits = edits::propose(&self.best);
        edits.retain(|edit| !round.tried.contains(&edit.key));
        edits.sort_by_cached_key(|edit| Reverse(self.odds.expected_gain(edit)));
        let mut edits = edits.iter();
        loop {
            let prepared = edits.by_ref().map(|edit| {
                let (candidate, examined) = self.prepare(edit, round).unzip();
                ((edit.key, candidate), examined)
            });
            let batch = search.next_batch(prepared, |(_, candidate)| Some(&candidate.as_ref()?.text));
            if batch.is_empty() {
                return None;
            }
            for (key, candidate) in batch {
                round.tried.insert(key);
                // Earlier members of the batch may have cast doubt on this one since it was prepared.
                let Some(candidate) = candidate.filter(|each| !round.doubts(&each.nodes)) else { continue };
                let passes = search.passes(&candidate.text);
                self.odds.record(key.kind, passes);
                if passes {
                    return Some(candidate);
                }
                round.learn_from_failure(&self.best, &candidate);
            }
        }
    }

    /// Applies an edit, unless the result is not worth a test run.
    fn prepare(&self, edit: &Edit, round: &Round) -> Option<(Candidate, Examined)> {
        let mut case = self.best.case.clone();
        (edit.apply)(&mut case);
        if round.manner != Manner::Untidy {
            self.best.tidy.apply(&mut case.unit);
        }
        header::prune(&mut case);
        let nodes = ids(&case.unit).collect();
        if round.doubts(&nodes) {
            return None;
        }
        let text = case.to_string();
        let examined = (Cost::of(&case, &text) < self.best.cost).then(|| self.examiner.admit(&text))??;
        Some((Candidate { case, text, nodes }, examined))
    }
}

impl Round {
    fn doubts(&self, kept: &FxHashSet<NodeId>) -> bool {
        self.needed.iter().any(|set| !set.iter().any(|id| kept.contains(id)))
    }

    fn learn_from_failure(&mut self, best: &Shader, failed: &Candidate) {
        let lacked: Vec<NodeId> = ids(&best.case.unit).filter(|each| !failed.nodes.contains(each)).collect();
        if self.manner == Manner::Hasty && !lacked.is_empty() {
            self.needed.push(lacked);
        }
    }
}

/// How often each kind of edit has passed the test, and how often it was tested.
#[derive(Default)]
struct Odds(FxHashMap<&'static str, (u32, u32)>);

impl Odds {
    fn record(&mut self, kind: &'static str, passed: bool) {
        let (passes, tests) = self.0.entry(kind).or_default();
        *passes += u32::from(passed);
        *tests += 1;
    }

    /// In thousandths.
    fn expected_gain(&self, edit: &Edit) -> u64 {
        let (passes, tests) = self.0.get(edit.key.kind).copied().unwrap_or_default();
        1000 * edit.gain as u64 * u64::from(passes + 1) / u64::from(tests + 2)
    }
}
