//! How many of the words that the source wrote a comparison covers, and why not the others.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::{Lane, Run};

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
    OtherTarget,
    DeviceChoice,
    NotRun,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Undefined => "the source is undefined",
            Self::Unfinished => "the source does not end soon enough",
            Self::Rounding => "compilers may round or treat the float differently",
            Self::RoundedPath => "a branch or an index depends on how floats are rounded",
            Self::Fragile => "a conversion or a divisor is out of range by another rounding or order",
            Self::OtherTarget => "only render target 0 is compared",
            Self::DeviceChoice => {
                "the code lets the device choose a result, as `Round` of a half or relaxed precision does"
            }
            Self::NotRun => "no code was run",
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

impl Run {
    /// What it covers to compare this run of the source with the interpreter's run of some `code`, or with a device's.
    pub fn coverage(&self, code: Option<&Self>) -> Coverage {
        let (loose, astray) = code.map_or((0, 0), |code| (code.loose, self.fragile & !code.judged()));
        let mut coverage = Coverage::default();
        for (index, lane) in self.lanes.iter().enumerate() {
            let within = |mask: u64| mask >> index & 1 != 0;
            let written = (0..4).filter(|&k| within(self.written[k]));
            let all = (written.clone().count() as u64 + self.other_words).max(within(self.threads).into());
            let mut exact = 0;
            match lane {
                Lane::Undefined if within(self.inexact) => coverage.skip(Skip::RoundedPath, all),
                Lane::Undefined => coverage.skip(Skip::Undefined, all),
                Lane::Unfinished => coverage.skip(Skip::Unfinished, all),
                _ if within(astray) => coverage.skip(Skip::Fragile, all),
                Lane::Discarded => exact = 1,
                Lane::Value(words) => {
                    exact = written.clone().filter(|&k| words[k].is_some()).count() as u64;
                    coverage.skip(Skip::Rounding, written.count() as u64 - exact);
                    coverage.skip(Skip::OtherTarget, self.other_words);
                }
            }
            if within(loose) { coverage.skip(Skip::DeviceChoice, exact) } else { coverage.compared += exact }
        }
        coverage
    }
}
