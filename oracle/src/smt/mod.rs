//! Proves that compiled code computes what its source does, for every input.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How hard to try, and what the source means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// The most trips of each source loop to unwind. Unset, it unwinds as far as the time allows.
    pub unwind: Option<u32>,
    /// For the whole proof.
    pub timeout: Duration,
    /// The source's variables start as zero instead of unset.
    pub zero_init: bool,
    /// A folder that gets each query to the solver as an SMT-LIB file.
    pub dump: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { unwind: None, timeout: Duration::from_secs(5), zero_init: false, dump: None }
    }
}

/// What was shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Proof {
    /// The two agree on every input and trip count for which the source is defined.
    Proved,
    /// With these words in the constant buffer, the reference and the interpreter disagree.
    Counterexample { inputs: Vec<u32> },
    /// They agree wherever the source starts at most `depth` trips each time it runs a loop.
    Bounded { depth: u32 },
    /// Nothing was shown.
    Unknown { reason: String },
}
