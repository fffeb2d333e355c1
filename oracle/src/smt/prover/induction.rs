//! Proofs for every trip count, where the loops of the two sides correspond.
//!
//! Paired loops are shown to run in step: the same lanes enter, the same lanes go round again, and variables
//! that are equal at the head are equal at the next. The guesses start as strong as can be. Each round runs
//! both sides on them and weakens those that do not hold again; a round that changes none is the proof.
//!
//! Only a round's checks are trusted. A poor [`Plan`], or choice of pairs, only makes them fail.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::{Cut, Cutter, Phase};
use super::fact;
use super::gap::left_out;
use super::invariant::{Checker, Guesses};
use super::miter::{Method, Miter, Pair};
use super::search::Search;
use super::symbolic::Unwinding;
use super::term::{Mask, Stop};

/// For the loops that the compiler seems to have unrolled.
const UNROLLING: Unwinding = Unwinding { trips: 18, spare: 0, free: 256 };
/// How many sets of source loops are tried as the ones that the compiler removed.
const MOST_CHOICES: usize = 64;

/// If there is a proof, what it leaves out.
pub(super) fn proves(pair: &Pair<'_>, search: &mut Search<'_>) -> Result<Option<Vec<String>>, Stop> {
    let mut induction = Induction { pair, search, guesses: Guesses::default() };
    induction.find_variables()?;
    let sites = sites(&induction.guesses.sides[0]);
    if sites.is_empty() && looping(&induction.guesses.sides[1]).is_empty() {
        return Ok(None);
    }
    let exits = std::mem::take(&mut induction.guesses.sides[0].exits);
    let mut endless = FxHashSet::default();
    let peeled = sites.iter().flat_map(|&site| {
        [exits.get(&site).copied(), None].map(|rotation| (site, Phase { is_peeled: true, rotation }))
    });
    let peeled = peeled.map(|(site, phase)| {
        let others = exits.iter().map(|(&site, &exit)| {
            (site, Phase { is_peeled: false, rotation: phase.rotation.and(Some(exit)) })
        });
        Plan { removed: Vec::new(), phases: others.chain([(site, phase)]).collect(), has_facts: true }
    });
    let mut peeled: Vec<_> = peeled.collect();
    peeled.dedup();
    // Where a loop is cut does not change how many there are, unless it is peeled.
    for removed in subsets(&sites).take(MOST_CHOICES) {
        let plain = Plan { removed, ..Plan::default() };
        if !induction.follow(&plain, &mut endless)? {
            continue;
        }
        if let Some(left_out) = induction.settle()? {
            return Ok(Some(left_out));
        }
        let kept = sites.iter().filter(|site| !plain.removed.contains(site));
        let phases = kept.map(|site| (*site, Phase { is_peeled: false, rotation: exits.get(site).copied() }));
        let rotated = Plan { phases: phases.collect(), has_facts: true, ..plain };
        let mut plans: Vec<_> = rotated.with_fewer_rotations().collect();
        plans.insert(0, rotated);
        // Unwinding loops costs far more than peeling them.
        plans.append(&mut peeled);
        if let Some(left_out) = induction.attempt(&plans, &mut endless)? {
            return Ok(Some(left_out));
        }
    }
    induction.attempt(&peeled, &mut endless)
}

/// What the compiler is supposed to have done to the loops of the source.
#[derive(Default, PartialEq)]
struct Plan {
    removed: Vec<usize>,
    phases: FxHashMap<usize, Phase>,
    /// It may have relied on the order of counters.
    has_facts: bool,
}

impl Plan {
    fn with_fewer_rotations(&self) -> impl Iterator<Item = Self> {
        let mut rotated: Vec<usize> =
            self.phases.iter().filter(|(_, it)| it.rotation.is_some()).map(|(&site, _)| site).collect();
        rotated.sort_unstable();
        let choices: Vec<_> = subsets(&rotated).skip(1).take(MOST_CHOICES).collect();
        choices.into_iter().map(|plain| {
            let mut phases = self.phases.clone();
            phases.retain(|site, _| !plain.contains(site));
            Self { removed: self.removed.clone(), phases, ..*self }
        })
    }
}

struct Induction<'i, 'p, 'd> {
    pair: &'i Pair<'p>,
    search: &'i mut Search<'d>,
    guesses: Guesses,
}

enum Round {
    Weakened,
    /// No sample contradicts the guesses, but only the solver can tell.
    Plausible,
    /// But for what it names.
    Proved(Vec<String>),
    Failed,
}

impl Induction<'_, '_, '_> {
    fn run(&mut self, merges: bool) -> Result<Miter, Stop> {
        self.guesses.sides.iter_mut().for_each(Cutter::forget_run);
        let method = Method { unwinding: [UNROLLING; 2], cutters: Some(&mut self.guesses.sides), merges };
        self.pair.miter(self.search, method)
    }

    /// Runs until it is known which values change in each loop, or until an unwound loop does not end.
    fn find_variables(&mut self) -> Result<Miter, Stop> {
        loop {
            let miter = self.run(false)?;
            if !self.guesses.widen(&mut self.search.terms) || self.guesses.sides[0].overran.is_some() {
                return Ok(miter);
            }
        }
    }

    /// The first proof that one of the plans gives.
    fn attempt(
        &mut self,
        plans: &[Plan],
        endless: &mut FxHashSet<usize>,
    ) -> Result<Option<Vec<String>>, Stop> {
        for plan in plans {
            if self.follow(plan, endless)?
                && let Some(left_out) = self.settle()?
            {
                return Ok(Some(left_out));
            }
        }
        Ok(None)
    }

    /// Pairs in order the loops that `plan` keeps, if it can.
    ///
    /// A removed loop is unwound. If it is `endless` that way, then it had no effect that matters.
    fn follow(&mut self, plan: &Plan, endless: &mut FxHashSet<usize>) -> Result<bool, Stop> {
        let miter = loop {
            let (ignored, unwound) = plan.removed.iter().partition(|site| endless.contains(site));
            self.guesses.restart(unwound, ignored, plan.phases.clone());
            let miter = self.find_variables()?;
            match self.guesses.sides[0].overran {
                Some(site) => endless.insert(site),
                None => break miter,
            };
        };
        let places = self.guesses.sides.each_ref().map(looping);
        if places[0].len() != places[1].len() {
            return Ok(false);
        }
        for (side, places) in self.guesses.sides.iter_mut().zip(places) {
            for (pairing, place) in places.into_iter().enumerate() {
                side.places[place].pairing = Some(pairing);
            }
        }
        if plan.has_facts {
            fact::propose(&mut self.search.terms, &mut self.guesses.sides[0]);
        }
        self.guesses.equate(&mut self.search.terms, &miter);
        Ok(true)
    }

    /// Weakens the guesses until they prove the pair, or cannot.
    fn settle(&mut self) -> Result<Option<Vec<String>>, Stop> {
        let mut solves = false;
        loop {
            let round = self.round(solves)?;
            self.search.check()?;
            match round {
                Round::Weakened => {}
                Round::Plausible => (solves, self.search.is_promising) = (true, true),
                Round::Proved(left_out) => return Ok(Some(left_out)),
                Round::Failed => return Ok(None),
            }
        }
    }

    fn round(&mut self, solves: bool) -> Result<Round, Stop> {
        let miter = self.run(solves)?;
        if self.guesses.widen(&mut self.search.terms) {
            return Ok(Round::Weakened);
        }
        // The source is known to end, so a loop that has no counterpart is seen on its last trip.
        let ignored = self.guesses.sides[0].cuts.iter().filter(|cut| cut.is_ignored);
        let care = ignored.fold(miter.defined, |care, cut| self.search.terms.masks.and(care, !cut.back));
        let mut checker = Checker { search: self.search, care, solves, has_doubts: false };
        // Facts that do not hold hide states, so the classes wait for them to settle.
        if fact::weaken(&mut checker, &mut self.guesses.sides[0]) || self.guesses.split(&mut checker) {
            return Ok(Round::Weakened);
        }
        let holds = self.guesses.sides[0].overran.is_none()
            && !self.guesses.sides[0].has_missed
            && run_in_step(&mut checker, &self.guesses.sides)
            && miter.faults.iter().all(|&(lanes, fault)| checker.never(lanes, fault));
        Ok(match (holds, checker.has_doubts) {
            (false, _) => Round::Failed,
            (true, true) => Round::Plausible,
            (true, false) => Round::Proved(left_out(self.pair, self.search, &miter)),
        })
    }
}

/// Whether paired loops come in the same order and take the same lanes, and no other compiled loop goes round.
fn run_in_step(checker: &mut Checker<'_, '_>, sides: &[Cutter; 2]) -> bool {
    let mut paired: FxHashMap<usize, [[Mask; 2]; 2]> = FxHashMap::default();
    for (index, side) in sides.iter().enumerate() {
        let mut last = None;
        for cut in side.cuts.iter().filter(|cut| !cut.is_ignored) {
            match side.places[cut.place].pairing {
                None if checker.never(checker.care, cut.back) => {}
                Some(pairing) if last.replace(pairing) < Some(pairing) => {
                    paired.entry(pairing).or_insert([[Mask::NONE; 2]; 2])[index] = [cut.entering, cut.back];
                }
                _ => return false,
            }
        }
    }
    paired.into_values().flat_map(|[source, compiled]| source.into_iter().zip(compiled)).all(|(a, b)| {
        let differ = checker.search.terms.masks.xor(a, b);
        checker.never(checker.care, differ)
    })
}

fn needs_counterpart(cut: &&Cut) -> bool {
    cut.back != Mask::NONE && !cut.is_ignored
}

fn looping(side: &Cutter) -> Vec<usize> {
    side.cuts.iter().filter(needs_counterpart).map(|cut| cut.place).collect()
}

/// The sites of the loops that go round, in the order that they are first reached.
fn sites(side: &Cutter) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    side.cuts.iter().filter(needs_counterpart).map(|cut| cut.site).filter(|&site| seen.insert(site)).collect()
}

/// The subsets of `sites`, smallest first.
fn subsets(sites: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let grow = |subsets: &Vec<Vec<usize>>| {
        let extensions = subsets.iter().flat_map(|subset| {
            let next = subset.last().map_or(0, |last| last + 1);
            (next..sites.len()).map(|index| [&subset[..], &[index]].concat())
        });
        Some(extensions.take(MOST_CHOICES).collect::<Vec<_>>()).filter(|larger| !larger.is_empty())
    };
    let indices = std::iter::successors(Some(vec![Vec::new()]), grow).flatten();
    indices.map(|subset| subset.into_iter().map(|index| sites[index]).collect())
}
