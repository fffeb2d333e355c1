//! The passes that may run in any order between inlining and a back end.
//!
//! Each has a file of its name. Three of them share the walk in [`forward`], and its facts in [`known`].

mod dead_branches;
mod dead_code;
mod flatten;
mod fold_constants;
pub(crate) mod forward;
mod identities;
pub(crate) mod inline;
mod known;
mod labels;
mod lower_exits;
mod propagate_copies;
mod renumber;
pub(crate) mod unroll;

use std::fmt;
use std::str::FromStr;

use hlslsmith_ir::{Module, Stmt, walk};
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
        Self::FoldConstants,
        Self::PropagateCopies,
        Self::DeadBranches,
        Self::LowerExits,
        Self::DeadCode,
        Self::Flatten,
        Self::FoldConstants,
        Self::PropagateCopies,
        Self::DeadBranches,
        Self::DeadCode,
    ];

    /// The module has one function.
    pub(crate) fn run(self, module: &mut Module) {
        match self {
            Self::FoldConstants => fold_constants::run(module),
            Self::PropagateCopies => propagate_copies::run(module),
            Self::DeadBranches => dead_branches::run(module),
            Self::DeadCode => dead_code::run(module),
            Self::Unroll => unroll::run(module),
            Self::Flatten => flatten::run(module),
            Self::LowerExits => lower_exits::run(module),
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

/// The number of statements at any depth.
fn size(body: &[Stmt]) -> usize {
    let mut count = 0;
    walk(body, &mut |_| count += 1);
    count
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
