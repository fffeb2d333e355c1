//! How many of the words that the source wrote a comparison covers, and why not the others.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::Observation;
use crate::observation::Fate;

/// Why a word was not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Skip {
    Undefined,
    Unfinished,
    Rounding,
    RoundedPath,
    Fragile,
    /// Only in stored findings.
    OtherTarget,
    DeviceChoice,
    NotRun,
    Order,
    Reconvergence,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Undefined => "the source is undefined",
            Self::Unfinished => "the source does not end soon enough",
            Self::Rounding => "compilers may round or treat the float too differently",
            Self::RoundedPath => "a branch or an index depends on how floats are rounded",
            Self::Fragile => "a conversion or a divisor is out of range by another rounding or order",
            Self::OtherTarget => "only render target 0 was compared",
            Self::DeviceChoice => {
                "the code lets the device choose a result, as `Round` of a half or relaxed precision does"
            }
            Self::NotRun => "no code was run",
            Self::Order => "the result depends on the order of atomic operations, or on how floats are rounded",
            Self::Reconvergence => "the code gives another result, but only where its format does not promise that lanes reconverge",
        })
    }
}

/// Counts words. A discarded pixel counts as one, and so does an undefined thread that wrote nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Coverage {
    pub compared: u64,
    pub skipped: u64,
    /// These add up to `skipped`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub skipped_because: BTreeMap<Skip, u64>,
}

impl Coverage {
    fn skip(&mut self, reason: Skip, words: u64) {
        if words > 0 {
            self.skipped += words;
            *self.skipped_because.entry(reason).or_default() += words;
        }
    }

    /// The part of the words that is compared, which is all of none.
    pub fn share(&self) -> f64 {
        if self.skipped == 0 { 1.0 } else { self.compared as f64 / (self.compared + self.skipped) as f64 }
    }

    /// The same words, if there turns out to be nothing to compare them with.
    pub fn not_run(mut self) -> Self {
        let words = std::mem::take(&mut self.compared);
        self.skip(Skip::NotRun, words);
        self
    }
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.compared += other.compared;
        other.skipped_because.into_iter().for_each(|(reason, words)| self.skip(reason, words));
    }
}

impl Sum for Coverage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| total += part);
        total
    }
}

impl Observation {
    /// What it covers to compare this run of the source with the interpreter's run of some `code`, or with a device's.
    pub fn coverage(&self, code: Option<&Self>) -> Coverage {
        let mut coverage = Coverage::default();
        let is_fragile = self.any(|fates| fates.fragile);
        let is_excused = code.is_some_and(|code| self.excuses(code));
        let named = |reason| match reason {
            Skip::Rounding | Skip::RoundedPath if self.shows_order => Skip::Order,
            other => other,
        };
        for (number, surface) in self.surfaces.iter().enumerate() {
            for (index, row) in
                surface.rows.iter().enumerate().filter(|(_, row)| row.written != 0 || row.is_invocation)
            {
                let actual = code.map(|code| (code, &code.surfaces[number].rows[index]));
                let is_astray =
                    || actual.is_some_and(|(code, it)| self.is_astray(code, [row, it], |it| !it.judged()));
                let written = u64::from(row.written.count_ones());
                let (all, mut exact) = (written.max(row.is_invocation.into()), 0);
                match row.fate {
                    Fate::Skipped(reason) => coverage.skip(named(reason), all),
                    _ if is_excused => coverage.skip(Skip::Reconvergence, all),
                    _ if is_fragile && is_astray() => coverage.skip(Skip::Fragile, all),
                    Fate::Discarded => exact = row.is_invocation.into(),
                    Fate::Defined => {
                        exact = (row.written & row.known).count_ones().into();
                        let unset = u64::from((row.written & row.unset).count_ones());
                        coverage.skip(Skip::Undefined, unset);
                        coverage.skip(named(Skip::Rounding), written - exact - unset);
                    }
                }
                if actual.is_some_and(|(_, row)| row.is_loose) {
                    coverage.skip(Skip::DeviceChoice, exact)
                } else {
                    coverage.compared += exact
                }
            }
        }
        coverage
    }
}
