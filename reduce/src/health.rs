//! The free filter: a candidate must be valid, defined and finished, or at least no worse than the original.
//!
//! It judges the printed text, since that is what a compiler will see.

use std::collections::BTreeSet;

use hlslsmith_hlsl::typed::{Expr, Program};
use hlslsmith_hlsl::{Case, Dialect, Error, Inputs, Sources, Span};
use hlslsmith_machine::{Fates, Lanes, Value};
use hlslsmith_reference::{self as reference, Observer, Run, Source};

use crate::objection::objections;
use crate::{Settings, header};

/// An edit may lengthen a loop, but most that do so by far have made it endless, and waiting for those is slow.
const EXTRA_FUEL: u64 = 300;

/// A candidate that was admitted, so that a test need not read and run it again.
#[non_exhaustive]
pub struct Examined {
    pub sources: Sources,
    pub case: Case,
    pub program: Program,
    pub settings: reference::Settings,
    /// One for each input set, with no bounds on floats.
    pub runs: Vec<Run>,
}

#[derive(Clone)]
pub(crate) struct Examiner {
    dialect: Dialect,
    settings: reference::Settings,
    objections: Vec<String>,
    allowed: Flaws,
}

/// Counts of lanes in one input set.
#[derive(Clone, Default)]
struct Flaws {
    /// Why lanes are undefined. A new reason, such as signed overflow, would be a new fault of the shader.
    reasons: BTreeSet<&'static str>,
    undefined: usize,
    unfinished: usize,
    reading_unset: usize,
    /// Several lanes share a counter.
    depends_on_order: bool,
}

impl Examiner {
    /// Takes `original` as the standard, and spells out its input sets so that edits cannot change them.
    pub(crate) fn new(original: &mut Case, settings: &Settings) -> Result<Self, Error> {
        let program = original.check(settings.dialect)?;
        header::pin(original, &program)?;
        let mut examiner = Self {
            dialect: settings.dialect,
            settings: reference::Settings { zero_init: settings.zero_init, ..Default::default() },
            objections: objections(&program).into_iter().map(String::from).collect(),
            allowed: Flaws::default(),
        };
        for inputs in original.input_sets(&program) {
            examiner.allowed = examiner.run(&program, inputs)?.1.or(&examiner.allowed);
        }
        Ok(examiner)
    }

    /// The same standard for a compiler that leaves variables unset, unless this is already that.
    pub(crate) fn without_zero_init(&self) -> Option<Self> {
        let settings = reference::Settings { zero_init: false, ..self.settings };
        self.settings.zero_init.then(|| Self { settings, ..self.clone() })
    }

    pub(crate) fn admit(&self, text: &str) -> Option<Examined> {
        let mut sources = Sources::new("shader.hlsl", text);
        let case = Case::header(&sources).ok()?.with_unit(&mut sources, self.dialect).ok()?;
        let program = case.check(self.dialect).ok()?;
        let is_allowed = |objection: &&str| self.objections.iter().any(|allowed| allowed == objection);
        let lacks_inputs = !program.interface.constants().is_empty() && case.inputs.is_empty();
        if lacks_inputs || !objections(&program).iter().all(is_allowed) {
            return None;
        }
        let healthy = |inputs| {
            let (run, flaws) = self.run(&program, inputs).ok()?;
            flaws.is_within(&self.allowed).then_some(run)
        };
        let runs = case.input_sets(&program).into_iter().map(healthy).collect::<Option<_>>()?;
        Some(Examined { sources, case, program, settings: self.settings, runs })
    }

    /// Shows every run of the new best `case` to `observer`, and gives the checked shader. Candidates then get
    /// fuel in proportion to what it needed.
    pub(crate) fn observe(&mut self, case: &Case, observer: &mut dyn Observer<Lanes>) -> Option<Program> {
        let program = case.check(self.dialect).ok()?;
        let runs = case.input_sets(&program).into_iter().flat_map(|inputs| program.environment(&inputs));
        let runs = runs.map(|environment| {
            Source { program: &program, settings: self.settings }.watch(&environment, observer)
        });
        let trips = runs.map(|run| run.trips).max().unwrap_or(0);
        self.settings.fuel = reference::Settings::default().fuel.min(2 * trips + EXTRA_FUEL);
        Some(program)
    }

    fn run(&self, program: &Program, inputs: Inputs) -> Result<(Run, Flaws), Error> {
        let (mut seen, environment) = (Seen::default(), program.environment(&inputs)?);
        let expected = Source { program, settings: self.settings }.watch(&environment, &mut seen);
        let count =
            |lanes: fn(&Fates) -> u64| expected.fates.iter().map(|it| lanes(it).count_ones() as usize).sum();
        let flaws = Flaws {
            undefined: count(|fates| fates.undefined | fates.inexact),
            unfinished: count(|fates| fates.unfinished & !(fates.undefined | fates.inexact)),
            depends_on_order: expected.depends_on_order(),
            reading_unset: seen.reading_unset.count_ones() as usize,
            reasons: seen.reasons,
        };
        Ok((Run { inputs, environment, expected }, flaws))
    }
}

impl Flaws {
    fn or(self, other: &Self) -> Self {
        Self {
            reasons: &self.reasons | &other.reasons,
            undefined: self.undefined.max(other.undefined),
            unfinished: self.unfinished.max(other.unfinished),
            depends_on_order: self.depends_on_order || other.depends_on_order,
            reading_unset: self.reading_unset.max(other.reading_unset),
        }
    }

    fn is_within(&self, limit: &Self) -> bool {
        self.reasons.is_subset(&limit.reasons)
            && self.undefined <= limit.undefined
            && self.unfinished <= limit.unfinished
            && self.depends_on_order <= limit.depends_on_order
            && self.reading_unset <= limit.reading_unset
    }
}

#[derive(Default)]
struct Seen {
    /// The lanes that read an unset value. The reference lets that pass if the value reaches no output, but a
    /// compiler's maintainers would not.
    reading_unset: u64,
    reasons: BTreeSet<&'static str>,
}

impl Observer<Lanes> for Seen {
    fn undefined(&mut self, _: Span, reason: &'static str, _: u64) {
        self.reasons.insert(reason);
    }

    fn value(&mut self, _: &Expr, value: &[Value<Lanes>], lanes: u64) {
        self.reading_unset |= value.iter().fold(0, |unset, component| unset | component.unset) & lanes;
    }
}
