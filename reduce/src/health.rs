//! The free filter: a candidate must be valid, defined and finished, or at least no worse than the original.
//!
//! It judges the printed text, since that is what a compiler will see.

use hlslsmith_hlsl::typed::{Expr, Program};
use hlslsmith_hlsl::{Case, Dialect, Error, Sources, check};
use hlslsmith_reference::{self as reference, Lane, Lanes, Observer, Value, default_inputs, run_observed};

use crate::Settings;
use crate::objection::objections;

/// An edit may lengthen a loop, but most that do so by far have made it endless, and waiting for those is slow.
const EXTRA_FUEL: u64 = 300;

#[derive(Clone)]
pub(crate) struct Examiner {
    dialect: Dialect,
    settings: reference::Settings,
    objections: Vec<String>,
    allowed: Flaws,
}

/// Counts of lanes in one input set.
#[derive(Clone, Copy, Default)]
struct Flaws {
    undefined: usize,
    unfinished: usize,
    reading_unset: usize,
}

impl Examiner {
    /// Takes `original` as the standard, and spells out its input sets so that edits cannot change them.
    pub(crate) fn new(original: &mut Case, settings: &Settings) -> Result<Self, Error> {
        let program = check(&original.unit, settings.dialect)?;
        if original.inputs.is_empty() && program.constant_words > 0 {
            original.inputs = default_inputs(&program);
        }
        let mut examiner = Self {
            dialect: settings.dialect,
            settings: reference::Settings { zero_init: settings.zero_init, ..Default::default() },
            objections: objections(&program).into_iter().map(String::from).collect(),
            allowed: Flaws::default(),
        };
        for inputs in input_sets(original) {
            examiner.allowed = examiner.allowed.or(examiner.examine(&program, inputs));
        }
        Ok(examiner)
    }

    /// The same standard for a compiler that leaves variables unset, unless this is already that.
    pub(crate) fn without_zero_init(&self) -> Option<Self> {
        let settings = reference::Settings { zero_init: false, ..self.settings };
        self.settings.zero_init.then(|| Self { settings, ..self.clone() })
    }

    pub(crate) fn admits(&self, text: &str) -> bool {
        let Ok(case) = Case::parse(&mut Sources::new("candidate", text)) else { return false };
        let Ok(program) = check(&case.unit, self.dialect) else { return false };
        objections(&program)
            .iter()
            .all(|objection| self.objections.iter().any(|allowed| allowed == objection))
            && (program.constant_words == 0 || !case.inputs.is_empty())
            && input_sets(&case).all(|inputs| self.examine(&program, inputs).is_within(self.allowed))
    }

    /// Shows every run of the new best `case` to `observer`, and gives the checked shader. Candidates then get
    /// fuel in proportion to what it needed.
    pub(crate) fn observe(&mut self, case: &Case, observer: &mut dyn Observer<Lanes>) -> Option<Program> {
        let program = check(&case.unit, self.dialect).ok()?;
        let runs = input_sets(case).map(|inputs| run_observed(&program, inputs, self.settings, observer));
        let trips = runs.map(|run| run.trips).max().unwrap_or(0);
        self.settings.fuel = reference::Settings::default().fuel.min(2 * trips + EXTRA_FUEL);
        Some(program)
    }

    fn examine(&self, program: &Program, inputs: &[u32]) -> Flaws {
        let mut unset_reads = UnsetReads(0);
        let run = run_observed(program, inputs, self.settings, &mut unset_reads);
        Flaws {
            undefined: run.lanes.iter().filter(|lane| matches!(lane, Lane::Undefined)).count(),
            unfinished: run.lanes.iter().filter(|lane| matches!(lane, Lane::Unfinished)).count(),
            reading_unset: unset_reads.0.count_ones() as usize,
        }
    }
}

/// A shader without inputs runs once.
fn input_sets(case: &Case) -> impl Iterator<Item = &[u32]> {
    case.inputs.iter().map(Vec::as_slice).chain(case.inputs.is_empty().then_some(&[][..]))
}

impl Flaws {
    fn or(self, other: Self) -> Self {
        Self {
            undefined: self.undefined.max(other.undefined),
            unfinished: self.unfinished.max(other.unfinished),
            reading_unset: self.reading_unset.max(other.reading_unset),
        }
    }

    fn is_within(self, limit: Self) -> bool {
        self.undefined <= limit.undefined
            && self.unfinished <= limit.unfinished
            && self.reading_unset <= limit.reading_unset
    }
}

/// The lanes that read an unset value. The reference lets that pass if the value reaches no output, but a
/// compiler's maintainers would not.
struct UnsetReads(u64);

impl Observer<Lanes> for UnsetReads {
    fn value(&mut self, _: &Expr, value: &[Value<Lanes>], lanes: u64) {
        self.0 |= value.iter().fold(0, |unset, component| unset | component.unset) & lanes;
    }
}
