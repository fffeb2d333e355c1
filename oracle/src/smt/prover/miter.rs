//! Runs the source and the compiled code on the same terms, and says where they would differ.

use hlslsmith_hlsl::typed::{Program, Slot, Stage};
use hlslsmith_ir::{self as ir, Discard, Module};

use hlslsmith_reference::ops::{Binary, SIGN};
use hlslsmith_reference::{self as reference, Outcome, Skip};

use super::cut::Cutter;
use super::gap::Gap;
use super::merge::Merger;
use super::search::{Need, Search};
use super::symbolic::{Setup, Symbolic, Unwinding};
use super::term::{Mask, Stop, Terms, Word};
use crate::interp;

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
    pub(super) program: &'p Program,
    pub(super) module: &'p Module,
    pub(super) zero_init: bool,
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
    /// One side touched another thread's element of the buffer, which one symbolic lane cannot follow.
    pub(super) strayed: Mask,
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
    strayed: Mask,
    approximations: u8,
}

struct Component {
    /// `None` for the buffer.
    slot: Option<Slot>,
    index: usize,
    bits: Word,
    unset: Mask,
    inexact: Mask,
}

impl Pair<'_> {
    pub(super) fn settings(&self) -> reference::Settings {
        reference::Settings { zero_init: self.zero_init, ..Default::default() }
    }

    pub(super) fn miter(&self, search: &mut Search<'_>, method: Method<'_>) -> Result<Miter, Stop> {
        let mut merger = method.merges.then(Merger::default);
        let [source_cutter, compiled_cutter] =
            method.cutters.map_or([None, None], |both| both.each_mut().map(Some));
        let (stage, kills, [unwinding, compiled_unwinding]) =
            (self.program.entry.stage, self.kills(), method.unwinding);

        let setup =
            Setup { unwinding, cutter: source_cutter, merger: merger.as_mut(), care: Mask::ALL, kills };
        let mut source = run(search, stage, setup, |domain| {
            reference::evaluate(self.program, domain, self.settings(), None)
        });
        let rounds =
            source.inexact != Mask::NONE || source.components.iter().any(|it| it.inexact != Mask::NONE);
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
        };
        let compiled = run(search, stage, setup, |domain| interp::evaluate(self.module, domain));

        let terms = &mut search.terms;
        let shown = terms.masks.and(judged, !source.discarded);
        let discards = terms.masks.xor(source.discarded, compiled.discarded);
        let need = method.merges.then_some(Need::Guess);
        let is_float = self.program.output_type().is_float();
        let mut faults =
            [compiled.undefined, compiled.unfinished, discards].map(|fault| (judged, fault)).to_vec();
        faults.extend(
            source
                .components
                .iter()
                .flat_map(|expected| differences(search, need, expected, is_float, &compiled, shown)),
        );
        let terms = &mut search.terms;
        let mut gaps: Vec<_> =
            source.components.iter().map(|it| rounding(terms, it, &compiled, shown)).collect();
        // What a lane does after a rounded branch, even if that is undefined, is only one of its paths.
        gaps.push((Gap::Lanes(Skip::RoundedPath), source.threads, source.inexact));
        gaps.push((Gap::Lanes(Skip::DeviceChoice), judged, compiled.loose));
        if compiled.approximations & !source.approximations != 0 {
            gaps.push((Gap::Approximated, judged, Mask::ALL));
        }
        let exact = source.components.iter().fold(source.discarded, |lanes, it| {
            let open = terms.masks.or(it.unset, it.inexact);
            terms.masks.or(lanes, !open)
        });
        let (compared, strayed) =
            (terms.masks.and(judged, exact), terms.masks.or(source.strayed, compiled.strayed));
        search.check()?;
        let (unfinished, lagging) = (source.unfinished, compiled.unfinished);
        Ok(Miter { defined, unfinished, compared, faults, gaps, rounds, lagging, strayed })
    }

    /// Whether no lane of the compiled code runs on after a `discard`. If one does, it must be shown to end.
    fn kills(&self) -> bool {
        let demotes = |function: &ir::Function| {
            ir::contains(&function.body, &|statement| *statement == ir::Stmt::Discard(Discard::Demote))
        };
        !self.module.functions.iter().any(demotes)
    }
}

fn run<'a, 'd>(
    search: &'a mut Search<'d>,
    stage: Stage,
    setup: Setup<'a>,
    evaluate: impl FnOnce(&mut Symbolic<'a, 'd>) -> Outcome<Symbolic<'a, 'd>>,
) -> Ending {
    let mut domain = Symbolic::new(search, stage, setup);
    let threads = domain.followed;
    let Outcome { outputs, discarded, undefined, unfinished, inexact, loose, .. } = evaluate(&mut domain);
    let results: Vec<_> = match stage {
        Stage::Compute { .. } => vec![(None, std::mem::take(&mut domain.element))],
        Stage::Pixel | Stage::Vertex => {
            outputs.into_iter().map(|(slot, values)| (Some(slot), values)).collect()
        }
    };
    let mut components = Vec::new();
    for (slot, values) in results {
        components.extend(values.into_iter().enumerate().map(|(index, value)| Component {
            slot,
            index,
            bits: value.bits,
            unset: value.unset,
            inexact: value.inexact,
        }));
    }
    Ending {
        components,
        threads,
        discarded,
        undefined,
        unfinished,
        inexact,
        loose,
        strayed: domain.strayed,
        approximations: domain.approximations,
    }
}

impl Ending {
    fn counterpart(&self, other: &Component) -> Option<&Component> {
        self.components.iter().find(|it| (it.slot, it.index) == (other.slot, other.index))
    }
}

/// Where an `expected` component is inexact in the lanes of `shown`, and the compiled code may give other bits.
fn rounding(terms: &mut Terms, expected: &Component, compiled: &Ending, shown: Mask) -> (Gap, Mask, Mask) {
    let lanes = terms.masks.and(shown, expected.inexact);
    let differs =
        compiled.counterpart(expected).filter(|_| lanes != Mask::NONE).map_or(Mask::ALL, |actual| {
            let [a, b] = [expected, actual].map(|component| terms.read(component.bits, lanes));
            let differ = terms.differ(a, b);
            terms.masks.or(differ, actual.unset)
        });
    (Gap::Rounded { slot: expected.slot, index: expected.index }, lanes, differs)
}

/// The ways in which the compiled code may not give the `expected` component in the lanes of `shown`.
fn differences(
    search: &mut Search<'_>,
    need: Option<Need>,
    expected: &Component,
    is_float: bool,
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
    // The sign of a zero is no difference, and a search that ended at one would miss the real ones.
    if is_float && differ != Mask::NONE && matches!(expected.slot, None | Some(Slot::Target(0))) {
        let (either, unsigned) = (terms.binary(Binary::Or, a, b), terms.constant(!SIGN));
        let magnitude = terms.binary(Binary::And, either, unsigned);
        let nonzero = terms.is_set(magnitude);
        differ = terms.masks.and(differ, nonzero);
    }
    vec![(compared, differ), (compared, actual.unset)]
}
