//! Proves that compiled code computes what its source does, for every input.
//!
//! The reference and the interpreter run on terms instead of lanes. Asking a solver whether the two results can
//! differ is hopeless even for tiny loops, so nearly all the work is done before it:
//!
//! - `term` keeps values in a normal form and path conditions as decision diagrams, which makes most
//!   differences between the two sides vanish. It also evaluates every term at sample points.
//! - `merge` replaces a value by an older one that is shown to equal it, so a difference does not spread.
//! - `search` settles a question by diagrams, then by samples, and only then by queries of rising detail.
//! - `induction` covers every trip count where loops correspond, and `bounded` unwinds them elsewhere.
//! - `memory` follows what one lane stores, and `sharing` shows that the lanes leave each other alone.
//! - `gap` names the results that a proof left out.
//! - `replay` confirms each counterexample on concrete lanes.

#[cfg(feature = "smt")]
mod prover;

use std::path::PathBuf;
use std::time::Duration;

use hlslsmith_hlsl::Inputs;
use serde::{Deserialize, Serialize};

#[cfg(feature = "smt")]
pub use prover::{Refinement, prove, prove_alike, prove_with, refines};

/// How hard to try, and what the source means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The most trips of each source loop to unwind. Unset, it unwinds as far as the time allows.
    pub unwind: Option<u32>,
    /// The processor time for the whole proof, so that a verdict does not depend on the machine's load.
    pub timeout: Duration,
    /// The source's variables start as zero instead of unset.
    pub zero_init: bool,
    /// Runs some input sets before any proof, which is the quickest way to most counterexamples.
    pub test_first: bool,
    /// A folder that gets each query to the solver as an SMT-LIB file.
    pub dump: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { unwind: None, timeout: Duration::from_secs(5), zero_init: false, test_first: true, dump: None }
    }
}

/// What was shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Proof<I = Inputs> {
    /// The two agree in every result, on every input and trip count for which the source is defined.
    Proved,
    /// The same, but for the results of the source that are named.
    Partial { left_out: Vec<String> },
    /// With these inputs, the reference and the interpreter disagree.
    Counterexample {
        #[serde(flatten)]
        inputs: I,
    },
    /// They agree wherever the source starts at most `depth` trips each time it runs a loop, but for what is named.
    Bounded {
        depth: u32,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        left_out: Vec<String>,
    },
    /// Nothing was shown.
    Unknown { reason: String },
}

impl<I> Proof<I> {
    /// What holds where both do. Whatever either leaves out is left out.
    #[must_use]
    pub fn weaker(self, other: Self) -> Self {
        let (mut weaker, other) =
            if self.strength() <= other.strength() { (self, other) } else { (other, self) };
        if let (
            Self::Partial { left_out } | Self::Bounded { left_out, .. },
            Self::Partial { left_out: more } | Self::Bounded { left_out: more, .. },
        ) = (&mut weaker, other)
        {
            let new: Vec<String> = more.into_iter().filter(|gap| !left_out.contains(gap)).collect();
            left_out.extend(new);
        }
        weaker
    }

    fn strength(&self) -> u64 {
        match self {
            Self::Proved => u64::MAX,
            Self::Partial { .. } => u64::MAX - 1,
            Self::Bounded { depth, .. } => u64::from(*depth) + 1,
            _ => 0,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Partial { .. } => "partial",
            Self::Counterexample { .. } => "counterexample",
            Self::Bounded { .. } => "bounded",
            Self::Unknown { .. } => "unknown",
        }
    }

    /// What it does not cover although the source defines it, or why it covers nothing.
    pub fn caveat(&self) -> Option<String> {
        match self {
            Self::Partial { left_out } | Self::Bounded { left_out, .. } if !left_out.is_empty() => {
                Some(format!("left out: {}", left_out.join("; ")))
            }
            Self::Unknown { reason } => Some(reason.clone()),
            _ => None,
        }
    }
}
