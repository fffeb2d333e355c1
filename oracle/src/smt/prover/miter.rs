//! Runs the source and the compiled code on the same terms, and says where they would differ.

use hlslsmith_hlsl::typed::{Program, Slot, Stage};
use hlslsmith_ir::{self as ir, Discard, Module};

use hlslsmith_reference::{self as reference, Outcome};

use super::cut::Cutter;
use super::merge::Merger;
use super::search::{Need, Search};
use super::symbolic::{Setup, Symbolic, Unwinding};
use super::term::{Mask, Stop, Word};
use crate::interp;

/// What is to be compared.
pub(super) struct Pair<'p> {
    pub(super) program: &'p Program,
    pub(super) module: &'p Module,
    pub(super) zero_init: bool,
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

    /// The source is defined and ends, and some result of it is exact.
    pub(super) compared: Mask,
    /// Ways to go wrong: the lanes that it applies to, and where it happens.
    pub(super) faults: Vec<(Mask, Mask)>,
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
    strayed: Mask,
}

struct Component {
    /// `None` for the buffer.
    slot: Option<Slot>,
    index: usize,
    bits: Word,
    /// Unset or inexact.
    open: Mask,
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
        let source = run(search, stage, setup, |domain| {
            reference::evaluate(self.program, domain, self.settings(), None)
        });
        let defined = search.terms.masks.and(source.threads, !source.undefined);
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
        let mut faults =
            [compiled.undefined, compiled.unfinished, discards].map(|fault| (judged, fault)).to_vec();
        faults.extend(
            source
                .components
                .iter()
                .flat_map(|expected| differences(search, need, expected, &compiled, shown)),
        );
        let terms = &mut search.terms;
        let exact =
            source.components.iter().fold(source.discarded, |lanes, it| terms.masks.or(lanes, !it.open));
        let (compared, strayed) =
            (terms.masks.and(judged, exact), terms.masks.or(source.strayed, compiled.strayed));
        search.check()?;
        let (unfinished, lagging) = (source.unfinished, compiled.unfinished);
        Ok(Miter { defined, unfinished, compared, faults, lagging, strayed })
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
    let Outcome { outputs, discarded, undefined, unfinished, inexact, .. } = evaluate(&mut domain);
    let results: Vec<_> = match stage {
        Stage::Compute { .. } => vec![(None, std::mem::take(&mut domain.element))],
        Stage::Pixel | Stage::Vertex => {
            outputs.into_iter().map(|(slot, values)| (Some(slot), values)).collect()
        }
    };
    let (strayed, masks) = (domain.strayed, &mut domain.terms().masks);
    let mut components = Vec::new();
    for (slot, values) in results {
        components.extend(values.into_iter().enumerate().map(|(index, value)| Component {
            slot,
            index,
            bits: value.bits,
            open: masks.or(value.unset, value.inexact),
        }));
    }
    Ending { components, threads, discarded, undefined: masks.or(undefined, inexact), unfinished, strayed }
}

/// The ways in which the compiled code may not give the `expected` component in the lanes of `shown`.
fn differences(
    search: &mut Search<'_>,
    need: Option<Need>,
    expected: &Component,
    compiled: &Ending,
    shown: Mask,
) -> Vec<(Mask, Mask)> {
    let terms = &mut search.terms;
    let compared = terms.masks.and(shown, !expected.open);
    let actual = compiled.components.iter().find(|it| (it.slot, it.index) == (expected.slot, expected.index));
    let Some(actual) = actual else { return vec![(compared, Mask::ALL)] };
    let [a, b] = [expected, actual].map(|component| terms.read(component.bits, compared));
    let agree = need.is_some_and(|need| search.agree(a, b, compared, need));
    vec![(compared, if agree { Mask::NONE } else { search.terms.differ(a, b) }), (compared, actual.open)]
}
