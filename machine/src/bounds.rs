//! How far each word of a run may be off where floats are rounded.
//!
//! The shader runs a few more times, with each rounded result [shaken](crate::Shake). A word's bound is twice the
//! furthest that it moves. So it follows the word through cancellation, memory, packing and other lanes, and source and
//! code share the method. A word that moves far is not compared, nor is a lane that takes another turn.
//!
//! A few runs can miss a case. So no difference counts before many more have been made, of the source and of the code.

use std::sync::Arc;

use crate::observation::Fate;
use crate::{Environment, Fates, Interrupt, Launch, Observation, Row, Skip, Subject, observe};

const QUICK_RUNS: u32 = 4;
const THOROUGH_RUNS: u32 = 40;
const RUNS_OF_CODE: u32 = 16;
const MARGIN: f32 = 2.0;
/// A float is compared if its bound is within this part of it, or within a step of an 8-bit colour.
const WIDEST_PART: f32 = 1.0 / 16.0;
const WIDEST_STEP: f32 = 1.0 / 256.0;
/// Any other word may hold a float too, but needs a bound that no integer gets by chance.
const WIDEST_PART_OF_BITS: f32 = 1.0 / 1024.0;

/// One of the runs behind an estimate.
#[derive(Clone, Copy)]
pub struct Shake<'a> {
    /// Run 0 is still: it moves nothing, and only leaves out the marks for rounding.
    pub(crate) run: u32,
    pub(crate) filters: bool,
    /// The traces of that run.
    pub(crate) still: &'a [u32],
}

/// Which words of a plain run may be off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Those that the subject marks as inexact.
    Marked,
    /// Any, since compiled code marks none.
    All,
    /// Any, and the weights of a filter have only eight bits, as on a device.
    Filtered,
}

/// How an observation got its bounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    doubt: Doubt,
    fuel: u64,
    /// Some arithmetic was `precise`, so a word that did not move is exact in any code.
    has_held: bool,
}

impl<'a> Launch<'a> {
    /// The same, with no marks for rounding. It shows what a run with bounds could compare at most.
    pub fn still(self) -> Self {
        Self { shake: Some(Shake { run: 0, filters: false, still: &[] }), ..self }
    }
}

/// As [`observe`], with a bound for each word that may be rounded.
pub fn observe_with_bounds(
    subject: &impl Subject,
    environment: &Arc<Environment>,
    launch: Launch<'_>,
    doubt: Doubt,
) -> Observation {
    estimate(subject, environment, launch, (doubt, None), QUICK_RUNS)
}

/// With [`Doubt::Marked`], the caller may have the `plain` run already.
fn estimate(
    subject: &impl Subject,
    environment: &Arc<Environment>,
    launch: Launch<'_>,
    (doubt, plain): (Doubt, Option<Observation>),
    runs: u32,
) -> Observation {
    let launch = Launch { is_code: doubt == Doubt::All, ..launch };
    let plain = plain.or_else(|| (doubt == Doubt::Marked).then(|| observe(subject, environment, launch)));
    let plain = match plain {
        Some(plain) if !plain.rounds() => return plain,
        plain => plain,
    };
    let mut still = observe(
        subject,
        environment,
        Launch { keeps_trail: launch.keeps_trail && plain.is_none(), ..launch.still() },
    );
    let (traces, mut moves) = (std::mem::take(&mut still.traces), Moves::new(&still));
    // Rounding may add a few trips to a loop. A lane that needs far more has taken another turn anyway.
    let fuel = launch.fuel.min(2 * still.trips + 100);
    for run in 1..=if still.any(Fates::judged) { runs } else { 0 } {
        let shake = Some(Shake { run, filters: doubt == Doubt::Filtered, still: &traces });
        let shaken = observe(subject, environment, Launch { fuel, shake, keeps_trail: false, ..launch });
        if shaken.was_interrupted {
            return plain.unwrap_or(shaken);
        }
        moves.add(&still, &shaken);
        still.absorb(&shaken);
    }
    still.rows_mut().zip(moves.0).for_each(|(row, moves)| row.widen(moves));
    let estimate = Some(Estimate { doubt, fuel: launch.fuel, has_held: still.has_held });
    match plain {
        Some(plain) => Observation { estimate, ..plain.improved_by(&still) },
        None => Observation { estimate, ..still },
    }
}

/// For each word, the furthest that it has moved, as a float.
struct Moves(Vec<[f32; 4]>);

impl Moves {
    fn new(run: &Observation) -> Self {
        Self(vec![[0.0; 4]; run.rows().count()])
    }

    fn add(&mut self, still: &Observation, shaken: &Observation) {
        for (moves, (still, shaken)) in self.0.iter_mut().zip(still.rows().zip(shaken.rows())) {
            for k in (0..4).filter(|&k| still.words[k] != shaken.words[k] && shaken.fate == Fate::Defined) {
                let distance = (f32::from_bits(still.words[k]) - f32::from_bits(shaken.words[k])).abs();
                let is_told = distance > 0.0 || distance == 0.0 && still.floats >> k & 1 != 0;
                moves[k] = moves[k].max(if is_told { distance } else { f32::INFINITY });
            }
        }
    }
}

impl Row {
    fn widen(&mut self, moves: [f32; 4]) {
        for (k, moved) in moves.into_iter().enumerate() {
            let (size, is_float) = (f32::from_bits(self.words[k]).abs(), self.floats >> k & 1 != 0);
            // A compiler may fold in doubles, and keep a denormal.
            let least = if is_float && size.is_finite() {
                2.0 * f32::EPSILON * size + f32::MIN_POSITIVE
            } else {
                0.0
            };
            let bound = self.bounds[k].max(least) + MARGIN * moved;
            let is_narrow = match is_float {
                _ if bound == 0.0 => true,
                true => size.is_finite() && bound <= (size * WIDEST_PART).max(WIDEST_STEP),
                false => size.is_normal() && bound <= size * WIDEST_PART_OF_BITS,
            };
            self.known &= !(u8::from(!is_narrow) << k);
            self.firm = self.firm & !(1 << k) | u8::from(moved == 0.0) << k;
            self.bounds[k] = if self.known >> k & 1 != 0 { bound } else { 0.0 };
        }
    }
}

impl Observation {
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.surfaces.iter().flat_map(|surface| &surface.rows)
    }

    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.surfaces.iter_mut().flat_map(|surface| &mut surface.rows)
    }

    /// Whether a word or a lane is left out that bounds might bring in.
    fn rounds(&self) -> bool {
        let is_rounded = |row: &Row| match row.fate {
            Fate::Defined => row.written & !(row.known | row.unset) != 0,
            fate => fate == Fate::Skipped(Skip::Fragile),
        };
        self.any(|it| it.inexact & !(it.undefined | it.unfinished)) || self.rows().any(is_rounded)
    }

    /// This plain run of a source, with a bound for each word that it marks as inexact.
    pub fn with_bounds(
        self,
        source: &impl Subject,
        environment: &Arc<Environment>,
        launch: Launch<'_>,
    ) -> Self {
        estimate(source, environment, launch, (Doubt::Marked, Some(self)), QUICK_RUNS)
    }

    /// Some words were compared only thanks to bounds.
    pub fn has_bounds(&self) -> bool {
        self.estimate.is_some()
    }

    /// Counts the words of loose lanes as compared. That is right where only fast math makes them loose, for an infinity
    /// or a NaN, and the source has bounds: those hold for whatever takes the place of such a value.
    pub fn trust_loose_words(&mut self) {
        self.rows_mut().for_each(|row| row.is_loose = false);
    }

    /// Leaves out what a shaken run leaves out, or ends in another way.
    fn absorb(&mut self, shaken: &Self) {
        for (own, other) in self.fates.iter_mut().zip(&shaken.fates) {
            own.inexact |= own.judged() & (!other.judged() | own.discarded ^ other.discarded);
            own.fragile |= other.fragile;
        }
        for (own, other) in self.rows_mut().zip(shaken.rows()) {
            own.known &= other.known;
            if own.fate != other.fate && !matches!(own.fate, Fate::Skipped(_)) {
                own.fate = Fate::Skipped(Skip::RoundedPath);
            }
        }
    }

    /// This plain run, with all that it leaves out and that `bounded` does not.
    fn improved_by(mut self, bounded: &Self) -> Self {
        for (own, other) in self.fates.iter_mut().zip(&bounded.fates) {
            own.inexact &= !other.judged();
        }
        for (own, other) in self.rows_mut().zip(bounded.rows()) {
            own.exact = own.known;
            match (own.fate, other.fate) {
                (Fate::Skipped(_), Fate::Defined | Fate::Discarded) => *own = *other,
                (Fate::Defined, Fate::Defined) => {
                    let exact = |k: usize| own.known >> k & 1 != 0;
                    own.bounds = std::array::from_fn(|k| if exact(k) { 0.0 } else { other.bounds[k] });
                    (own.firm, own.known) = (other.firm, own.known | other.known);
                }
                _ => {}
            }
        }
        self
    }

    /// This run of `source` again, from many more shaken runs. `None` if it has no bounds.
    pub fn refined(
        &self,
        source: &impl Subject,
        environment: &Arc<Environment>,
        interrupt: Option<&Interrupt>,
    ) -> Option<Self> {
        let Estimate { doubt, fuel, .. } = self.estimate?;
        let launch = Launch { interrupt, ..Launch::with_fuel(fuel) };
        let mut refined = estimate(source, environment, launch, (doubt, None), THOROUGH_RUNS);
        self.narrowed_to.iter().for_each(|other| refined.narrow_to(Self::clone(other)));
        Some(refined)
    }

    /// Widens each bound that `actual` misses, if the rounding of the `code` itself explains the miss. Fast math may turn
    /// `(x - 99) * 0.3` into a difference of two products, which rounds far more.
    pub fn allow_for(
        &mut self,
        code: &impl Subject,
        environment: &Arc<Environment>,
        actual: &Self,
        interrupt: Option<&Interrupt>,
    ) {
        let Some(Estimate { has_held, .. }) = self.estimate else { return };
        let launch = Launch { interrupt, source: Some(self), ..Launch::with_fuel(code.fuel_to_follow(self)) };
        let still = observe(code, environment, launch);
        // A row is met if the code takes another turn than the source, and shaking brings it back.
        let (mut moves, mut is_met) = (Moves::new(&still), vec![false; still.rows().count()]);
        for run in 1..=RUNS_OF_CODE {
            let shake = Some(Shake { run, filters: false, still: &[] });
            let shaken = observe(code, environment, Launch { shake, ..launch });
            moves.add(&still, &shaken);
            for (is_met, (own, other)) in is_met.iter_mut().zip(self.rows().zip(shaken.rows())) {
                *is_met |= own.admits(other.lane());
            }
        }
        for (is_met, (own, other)) in is_met.iter_mut().zip(self.rows().zip(still.rows())) {
            *is_met &= !own.admits(other.lane());
        }
        for ((own, actual), (moves, is_met)) in
            self.rows_mut().zip(actual.rows()).zip(moves.0.into_iter().zip(is_met))
        {
            let fixed = own.exact | if has_held { own.firm } else { 0 };
            if own.admits(actual.lane())
                || !(Row { known: own.known & fixed, ..*own }).admits_words(actual.lane())
            {
                continue;
            }
            let moves = std::array::from_fn(|k| if fixed >> k & 1 == 0 { moves[k] } else { 0.0 });
            let bounds = std::array::from_fn(|k| own.bounds[k] + MARGIN * moves[k]);
            if (Row { bounds, ..*own }).admits(actual.lane()) {
                own.widen(moves);
            } else if is_met {
                own.fate = Fate::Skipped(Skip::RoundedPath);
            }
        }
    }
}
