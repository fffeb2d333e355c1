//! What a check can conclude.

use std::fmt;
use std::str::FromStr;

use hlslsmith_reference::Lane;
use serde::{Deserialize, Serialize};

use crate::Format;

/// Faults come first, the gravest at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    WrongResult,
    InvalidOutput,
    Crash,
    /// The compiler or the compiled code does not end.
    Hang,
    /// The target refused the shader.
    Rejected,
    /// The output could not be read.
    Unsupported,
    /// No lane could be compared.
    Undefined,
    Agree,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongResult => "wrong-result",
            Self::InvalidOutput => "invalid-output",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Rejected => "rejected",
            Self::Unsupported => "unsupported",
            Self::Undefined => "undefined",
            Self::Agree => "agree",
        }
    }

    pub fn is_fault(self) -> bool {
        self <= Self::Hang
    }

    /// The target was shown to be right or wrong.
    pub(crate) fn is_judgement(self) -> bool {
        self.is_fault() || self == Self::Agree
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Oracle {
    Interp,
    Gpu,
    Smt,
}

impl Oracle {
    pub const ALL: &[Self] = &[Self::Interp, Self::Gpu, Self::Smt];

    pub fn name(self) -> &'static str {
        match self {
            Self::Interp => "interp",
            Self::Gpu => "gpu",
            Self::Smt => "smt",
        }
    }
}

impl fmt::Display for Oracle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Oracle {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().copied().find(|oracle| oracle.name() == name);
        found.ok_or("the oracles are interp, gpu and smt")
    }
}

/// The first input set on which compiled code and source disagree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    pub inputs: Vec<u32>,
    /// The first lane that differs.
    pub lane: usize,
    /// All 64 lanes. A component that is `None` is not compared.
    pub expected: Vec<Lane>,
    /// Only the lanes that the source defines mean anything. A component that is `None` was never set.
    pub actual: Vec<Lane>,
    /// Every lane that differs.
    pub lanes: Vec<usize>,
}

/// The result of checking one shader on one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judgement {
    pub verdict: Verdict,
    /// The stage at fault, such as `front end`, `optimiser: spirv-opt --loop-unroll` or `driver`.
    pub blame: Option<String>,
    /// One line: what the compiler, validator or driver said, or why there is no judgement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(flatten)]
    pub difference: Option<Difference>,
    /// The oracles that found the fault or, without one, those that judged.
    pub oracles: Vec<Oracle>,
    /// The Vulkan device, if it took part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// What else a reader should know, such as an oracle that could not judge.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The TPF or SPIR-V that is at fault, or that the driver was given.
    #[serde(skip)]
    pub code: Option<Vec<u8>>,
    /// What the compiler emitted, which a later step may have changed into [`code`](Self::code).
    #[serde(skip)]
    pub(crate) emitted: Option<Format>,
    /// What a failing program printed.
    #[serde(skip)]
    pub log: String,
}

impl Judgement {
    pub(crate) fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            blame: None,
            message: None,
            difference: None,
            oracles: Vec::new(),
            device: None,
            notes: Vec::new(),
            code: None,
            emitted: None,
            log: String::new(),
        }
    }

    pub(crate) fn because(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::new(verdict) }
    }

    pub(crate) fn blaming(self, stage: impl Into<String>) -> Self {
        Self { blame: Some(stage.into()), ..self }
    }

    /// The driver is at fault, and the code that it was given is right.
    pub(crate) fn blames_driver(&self) -> bool {
        self.blame.as_deref() == Some(DRIVER)
    }

    /// The cheapest oracle that shows this again.
    pub fn replay_oracles(&self) -> &'static [Oracle] {
        if self.device.is_some() { &[Oracle::Interp, Oracle::Gpu] } else { &[Oracle::Interp] }
    }
}

pub(crate) const DRIVER: &str = "driver";
