//! The passes that may run in any order between inlining and a back end.

pub(crate) mod inline;
mod lower_exits;

use std::fmt;
use std::str::FromStr;

use hlslsmith_ir::Module;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pass {
    FoldConstants,
    PropagateCopies,
    DeadBranches,
    DeadCode,
    Unroll,
    Flatten,
    /// Also runs last whenever the list leaves a module that is not simple.
    LowerExits,
}

impl Pass {
    pub const ALL: &[Self] = &[
        Self::FoldConstants,
        Self::PropagateCopies,
        Self::DeadBranches,
        Self::DeadCode,
        Self::Unroll,
        Self::Flatten,
        Self::LowerExits,
    ];

    /// The default list.
    pub(crate) const STANDARD: &[Self] = &[
        Self::Unroll,
        Self::PropagateCopies,
        Self::FoldConstants,
        Self::DeadBranches,
        Self::LowerExits,
        Self::DeadCode,
        Self::Flatten,
        Self::PropagateCopies,
        Self::FoldConstants,
        Self::DeadBranches,
        Self::DeadCode,
    ];

    /// The module has one function.
    pub(crate) fn run(self, module: &mut Module) {
        if self == Self::LowerExits {
            lower_exits::run(module);
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::FoldConstants => "fold-constants",
            Self::PropagateCopies => "propagate-copies",
            Self::DeadBranches => "dead-branches",
            Self::DeadCode => "dead-code",
            Self::Unroll => "unroll",
            Self::Flatten => "flatten",
            Self::LowerExits => "lower-exits",
        }
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Pass {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|pass| pass.name()).collect();
            format!("unknown pass `{name}`; the passes are {}", names.join(", "))
        })
    }
}
