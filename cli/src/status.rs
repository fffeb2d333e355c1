//! Exit statuses.

use std::process::ExitCode;

use hlslsmith_check::{Proof, Verdict};

/// Of several results, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Clean,
    /// No fault, but no judgement either.
    Unjudged,
    /// The job could not be done.
    Failed,
    Fault,
    /// That of a compiler which this program stands in for.
    Compiler(u8),
}

impl Status {
    pub(crate) fn code(self, bisecting: bool) -> ExitCode {
        ExitCode::from(match self {
            Self::Clean => 0,
            Self::Fault => 1,
            Self::Failed | Self::Unjudged if bisecting => 125,
            Self::Failed => 2,
            Self::Unjudged => 3,
            Self::Compiler(status) => status,
        })
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Agree => Self::Clean,
            _ if verdict.is_fault() => Self::Fault,
            _ => Self::Unjudged,
        }
    }
}

impl From<&Proof> for Status {
    fn from(proof: &Proof) -> Self {
        match proof {
            Proof::Proved => Self::Clean,
            Proof::Counterexample { .. } => Self::Fault,
            Proof::Partial { .. } | Proof::Bounded { .. } | Proof::Unknown { .. } => Self::Unjudged,
        }
    }
}
