//! Judges one shader on one target.
//!
//! A [`Checker`] compiles a [`Shader`] with a [`Target`] and gives a [`Judgement`]: a verdict, the stage to
//! [`Blame`], and the evidence. It also shrinks a [`Failure`] while its judgement stays the same.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod blame;
mod checker;
mod compare;
mod confront;
mod doctor;
mod elsewhere;
mod explain;
mod patience;
mod script;
mod search;
mod shader;
mod shrink;
mod site;
mod target;
mod trial;
mod unreached;
mod verdict;
mod workaround;
mod worker;

pub use hlslsmith_hlsl::{
    CompileOptions, Define, Dialect, Flag, Inputs, Profile, Scalar, StageKind, is_flag, is_name,
};
pub use hlslsmith_machine::{Coverage, Lane, Skip};
pub use hlslsmith_oracle::smt::Proof;
pub use hlslsmith_reduce::Progress;
pub use hlslsmith_rewrite::{Draft, Form, Rewrite, Variant};

pub use blame::{Blame, Role};
pub use checker::{Checker, Effort, Settings};
pub use compare::Comparison;
pub use doctor::Diagnosis;
pub use elsewhere::Opinions;
pub use explain::{show_lane, show_words};
pub use hlslsmith_reference::Run;
pub use shader::{Shader, read_sources};
pub use shrink::{Failure, Reduction, Watch};
pub use site::{Scene, Site};
pub use target::{Catalog, Format, Step, Target, Text};
pub use trial::{Code, Emit, LONGEST_BLAME, Proving, Unbuilt, compile, disassemble};
pub use unreached::Unreached;
pub use verdict::{Difference, Evidence, Judgement, Miss, Note, Oracle, Verdict};
pub use workaround::Workaround;
pub use worker::serve;

/// A thread with this much stack can take any shader within the stated limits. Only what is used costs memory.
pub const STACK_SIZE: usize = 256 << 20;
