//! Runs the source and the compiled code on the same terms, and says where they would differ.

use std::sync::Arc;
use std::time::Duration;

use hlslsmith_machine::ops::{Binary, Compare, SIGN};
use hlslsmith_machine::{
    Environment, Interface, Kind, LANES, Launch, Observation, Outcome, Place, Skip, Subject, View, observe,
};

use super::cut::Cutter;
use super::gap::Gap;
use super::memory::{Stored, Touch};
use super::merge::Merger;
use super::search::{Need, Search, Strength};
use super::solver::Solver;
use super::symbolic::{Setup, Symbolic, Unwinding};
use super::term::{Mask, Stop, Terms, Unknown, Word};

/// A [`Subject`], as far as the prover needs one.
pub(super) trait Side {
    fn on_terms<'a, 'd>(&self, domain: &mut Symbolic<'a, 'd>) -> Outcome<Symbolic<'a, 'd>>;
    /// As the source, with so much fuel.
    fn lead(&self, environment: &Arc<Environment>, fuel: u64) -> Observation;
    /// As the code of that source.
    fn follow(&self, environment: &Arc<Environment>, source: &Observation) -> Observation;
}

impl<S: Subject> Side for S {
    fn on_terms<'a, 'd>(&self, domain: &mut Symbolic<'a, 'd>) -> Outcome<Symbolic<'a, 'd>> {
        self.evaluate(domain)
    }

    fn lead(&self, environment: &Arc<Environment>, fuel: u64) -> Observation {
        observe(self, environment, Launch::with_fuel(fuel))
    }

    fn follow(&self, environment: &Arc<Environment>, source: &Observation) -> Observation {
        observe(
            self,
            environment,
            Launch { source: Some(source), ..Launch::with_fuel(self.fuel_to_follow(source)) },
        )
    }
}

/// Which float results are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Floats {
    /// Both sides round alike, so this holds only if they compute the same thing.
    All,
    /// Those that no correct compiler could round differently.
    Exact,
}

/// What is to be compared.
#[derive(Clone, Copy)]
pub(super) struct Pair<'p> {
    pub(super) source: &'p dyn Side,
    pub(super) code: &'p dyn Side,
    pub(super) interface: &'p Interface,
    /// The proof is about every environment that has the sizes of this one.
    pub(super) environment: &'p Environment,
    /// No lane of the code runs on after a `discard`. If one does, it must be shown to end.
    pub(super) kills: bool,
    pub(super) floats: Floats,
}

/// How to run a [`Pair`]. Arrays hold the source's, then the compiled code's.
pub(super) struct Method<'m> {
    pub(super) unwinding: [Unwinding; 2],
    pub(super) cutters: Option<&'m mut [Cutter; 2]>,
    pub(super) merges: bool,
}

pub(super) struct Miter {
    /// The source does nothing undefined, for as long as it was followed.
    pub(super) defined: Mask,
    /// The source was left in a loop.
    pub(super) unfinished: Mask,
    /// The source is defined and ends, and some result of it is compared.
    pub(super) compared: Mask,
    /// Ways to go wrong: the lanes that it applies to, and where it happens.
    pub(super) faults: Vec<(Mask, Mask)>,
    /// What is not compared although the source defines it: the lanes that it applies to, and where it happens.
    pub(super) gaps: Vec<(Gap, Mask, Mask)>,
    /// The source may have a float that is not exact.
    pub(super) rounds: bool,
    /// The compiled code was left in a loop. This is among the faults.
    pub(super) lagging: Mask,
    /// The loads and stores of both sides, in the lanes that matter.
    pub(super) touches: Vec<Touch>,
}

/// How one side ended.
struct Ending {
    components: Vec<Component>,
    threads: Mask,
    discarded: Mask,
    undefined: Mask,
    unfinished: Mask,
    /// The path depends on an inexact float.
    inexact: Mask,
    loose: Mask,
    touches: Vec<Touch>,
    unordered: Vec<(Gap, Mask)>,
    derived: Mask,
    met: Mask,
    history: Word,
    approximations: u8,
    rounds: bool,
}

struct Component {
    /// A view has one component, which is its word at the probe.
    place: Place,
    index: usize,
    bits: Word,
    unset: Mask,
    inexact: Mask,
}

impl Pair<'_> {
    pub(super) fn search<'s>(
        &self,
        strength: Strength,
        deadline: Duration,
        solver: &'s mut Solver,
    ) -> Search<'s> {
        let lanes = self.environment.invocations(self.interface.stage).max(LANES as u64);
        Search::new(strength, deadline, lanes.next_power_of_two().ilog2(), solver)
    }

    pub(super) fn miter(&self, search: &mut Search<'_>, method: Method<'_>) -> Result<Miter, Stop> {
        let mut merger = method.merges.then(Merger::default);
        let [source_cutter, compiled_cutter] =
            method.cutters.map_or([None, None], |both| both.each_mut().map(Some));
        let (Self { kills, floats, .. }, [unwinding, compiled_unwinding]) = (*self, method.unwinding);

        let setup = Setup {
            unwinding,
            cutter: source_cutter,
            merger: merger.as_mut(),
            care: Mask::ALL,
            kills,
            floats,
        };
        let mut source = self.run(search, self.source, setup);
        let rounds = floats == Floats::All && source.rounds
            || source.inexact != Mask::NONE
            || source.components.iter().any(|it| it.inexact != Mask::NONE);
        if self.floats == Floats::All {
            source.inexact = Mask::NONE;
            source.components.iter_mut().for_each(|component| component.inexact = Mask::NONE);
        }
        let meaningful = search.terms.masks.and(source.threads, !source.undefined);
        let defined = search.terms.masks.and(meaningful, !source.inexact);
        let judged = search.terms.masks.and(defined, !source.unfinished);

        // Where loops are summarised, the lanes that go round again are the subject of the proof.
        let care = if compiled_cutter.is_some() { defined } else { judged };
        if let Some(merger) = &mut merger {
            merger.care = Some(care);
        }
        let setup = Setup {
            unwinding: compiled_unwinding,
            cutter: compiled_cutter,
            merger: merger.as_mut(),
            care,
            kills,
            floats,
        };
        let compiled = self.run(search, self.code, setup);

        let terms = &mut search.terms;
        let touches = [(&source, defined), (&compiled, care)]
            .into_iter()
            .flat_map(|(side, care)| side.touches.iter().map(move |&touch| (touch, care)));
        let touches: Vec<_> = touches
            .map(|(touch, care)| Touch { lanes: terms.masks.and(touch.lanes, care), ..touch })
            .collect();
        let stores = touches.iter().filter(|touch| touch.writes).map(|it| (it.view, it.address, it.lanes));
        terms.aim(&stores.collect::<Vec<_>>());

        let kept = terms.masks.and(judged, !source.discarded);
        let discards = terms.masks.xor(source.discarded, compiled.discarded);
        let need = method.merges.then_some(Need::Guess);
        let mut faults =
            [compiled.undefined, compiled.unfinished, discards].map(|fault| (judged, fault)).to_vec();
        let mut gaps = Vec::new();
        for expected in &source.components {
            // What a lane stored before it was discarded stays.
            let shown = if matches!(expected.place, Place::Output(_)) { kept } else { judged };
            faults.extend(self.differences(search, need, expected, &compiled, shown));
            gaps.extend(self.rounding(&mut search.terms, expected, &compiled, shown));
        }
        let [a, b] = [&source, &compiled].map(|side| search.terms.read(side.history, judged));
        if a != b && !need.is_some_and(|need| search.agree(a, b, judged, need)) {
            faults.push((judged, search.terms.differ(a, b)));
        }
        let terms = &mut search.terms;
        // What happens on a trip that goes round again is seen only in the lanes that are left in the loop.
        gaps.push((Gap::Met, care, terms.masks.or(source.met, compiled.met)));
        let unordered = source.unordered.iter().chain(&compiled.unordered);
        gaps.extend(unordered.map(|&(gap, lanes)| (gap, care, lanes)));
        gaps.push((Gap::Derived, care, terms.masks.or(source.derived, compiled.derived)));
        // What a lane does after a rounded branch, even if that is undefined, is only one of its paths.
        gaps.push((Gap::Lanes(Skip::RoundedPath), source.threads, source.inexact));
        gaps.push((Gap::Lanes(Skip::DeviceChoice), care, compiled.loose));
        if compiled.approximations & !source.approximations != 0 {
            gaps.push((Gap::Approximated, judged, Mask::ALL));
        }
        let results = source.components.iter().filter(|it| !matches!(it.place, Place::Counter(_)));
        let mut results = results.peekable();
        // A shader may have no result at all, and its code must still end.
        let none = if results.peek().is_none() { Mask::ALL } else { source.discarded };
        let exact = results.fold(none, |lanes, it| {
            let open = terms.masks.or(it.unset, it.inexact);
            terms.masks.or(lanes, !open)
        });
        let compared = terms.masks.and(judged, exact);
        search.check()?;
        let (unfinished, lagging) = (source.unfinished, compiled.unfinished);
        Ok(Miter { defined, unfinished, compared, faults, gaps, rounds, lagging, touches })
    }

    fn run<'a>(&'a self, search: &'a mut Search<'_>, side: &dyn Side, setup: Setup<'a>) -> Ending {
        let mut domain = Symbolic::new(search, self.interface, self.environment, setup);
        let threads = domain.followed;
        let Outcome { outputs, discarded, undefined, unfinished, inexact, loose, .. } =
            side.on_terms(&mut domain);
        let outputs = outputs.into_iter().map(|(slot, values)| (Place::Output(slot), values));
        let mut components = Vec::new();
        for (place, values) in outputs.chain(domain.stored.iter().flat_map(Stored::results)) {
            components.extend(values.into_iter().enumerate().map(|(index, value)| Component {
                place,
                index,
                bits: value.bits.low(),
                unset: value.unset,
                inexact: value.inexact,
            }));
        }
        let (trespassed, impossible) = (domain.trespassed, domain.impossible);
        let threads = domain.terms().masks.and(threads, !impossible);
        let undefined = domain.terms().masks.or(undefined, trespassed);
        let Symbolic { touches, unordered, derived, met, history, approximations, rounds, .. } = domain;
        Ending {
            components,
            threads,
            discarded,
            undefined,
            unfinished,
            inexact,
            loose,
            touches,
            unordered,
            derived,
            met,
            history: history.bits.low(),
            approximations,
            rounds,
        }
    }

    /// Where the probe of `view` is at one of these `words` of an element.
    fn probes(&self, terms: &mut Terms, view: View, words: &[usize]) -> Mask {
        let length = self.interface.resource(view).0.element.len();
        if words.len() == length {
            return Mask::ALL;
        }
        let (probe, length) = (terms.unknown(Unknown::Probe(view)), terms.constant(length as u32));
        let place = terms.binary(Binary::URem, probe, length);
        words.iter().fold(Mask::NONE, |lanes, &word| {
            let word = terms.constant(word as u32);
            let is_there = terms.compare(Compare::Eq, place, word);
            terms.masks.or(lanes, is_there)
        })
    }

    /// Where a component is a float.
    fn floats(&self, terms: &mut Terms, place: Place) -> Mask {
        let Place::View(view) = place else {
            return (place.kinds(self.interface, 0)[0] == Kind::Float).into();
        };
        let element = &self.interface.resource(view).0.element;
        let words: Vec<_> = (0..element.len()).filter(|&word| element[word] == Kind::Float).collect();
        self.probes(terms, view, &words)
    }

    /// Where an `expected` component is inexact in the lanes of `shown`, and the compiled code may give other bits.
    fn rounding(
        &self,
        terms: &mut Terms,
        expected: &Component,
        compiled: &Ending,
        shown: Mask,
    ) -> Vec<(Gap, Mask, Mask)> {
        let (place, lanes) = (expected.place, terms.masks.and(shown, expected.inexact));
        if lanes == Mask::NONE {
            return Vec::new();
        }
        let differs = compiled.counterpart(expected).map_or(Mask::ALL, |actual| {
            let [a, b] = [expected, actual].map(|component| terms.read(component.bits, lanes));
            let differ = terms.differ(a, b);
            terms.masks.or(differ, actual.unset)
        });
        let Place::View(view) = place else {
            return vec![(Gap::Rounded { place, index: Some(expected.index) }, lanes, differs)];
        };
        let length = self.interface.resource(view).0.element.len();
        if !(2..=4).contains(&length) {
            return vec![(Gap::Rounded { place, index: None }, lanes, differs)];
        }
        let at_word = |index| {
            let there = self.probes(terms, view, &[index]);
            (Gap::Rounded { place, index: Some(index) }, terms.masks.and(lanes, there), differs)
        };
        (0..length).map(at_word).collect()
    }

    /// The ways in which the compiled code may not give the `expected` component in the lanes of `shown`.
    fn differences(
        &self,
        search: &mut Search<'_>,
        need: Option<Need>,
        expected: &Component,
        compiled: &Ending,
        shown: Mask,
    ) -> Vec<(Mask, Mask)> {
        let terms = &mut search.terms;
        let open = terms.masks.or(expected.unset, expected.inexact);
        let compared = terms.masks.and(shown, !open);
        let Some(actual) = compiled.counterpart(expected) else { return vec![(compared, Mask::ALL)] };
        let [a, b] = [expected, actual].map(|component| terms.read(component.bits, compared));
        let agree = need.is_some_and(|need| search.agree(a, b, compared, need));
        let terms = &mut search.terms;
        let mut differ = if agree { Mask::NONE } else { terms.differ(a, b) };
        let floats = if differ == Mask::NONE { Mask::NONE } else { self.floats(terms, expected.place) };
        // The sign of a zero is no difference, and a search that ended at one would miss the real ones.
        if floats != Mask::NONE {
            let (either, unsigned) = (terms.binary(Binary::Or, a, b), terms.constant(!SIGN));
            let magnitude = terms.binary(Binary::And, either, unsigned);
            let nonzero = terms.is_set(magnitude);
            let matters = terms.masks.or(nonzero, !floats);
            differ = terms.masks.and(differ, matters);
        }
        vec![(compared, differ), (compared, actual.unset)]
    }
}

impl Ending {
    fn counterpart(&self, other: &Component) -> Option<&Component> {
        self.components.iter().find(|it| (it.place, it.index) == (other.place, other.index))
    }
}
