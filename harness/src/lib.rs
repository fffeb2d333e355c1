//! Checks HLSL compilers against the reference, one shader at a time or in campaigns.
//!
//! A [`Checker`] compiles a [`Shader`] with a [`Target`] and gives a [`Judgement`]. A campaign does that for
//! generated shaders by a [`Plan`], reduces each [`Failure`], and keeps one [`Finding`] for each distinct bug.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod campaign;
mod check;
mod doctor;
mod exhaust;
mod explain;
mod finding;
pub mod fuzzing;
mod panics;
mod process;
pub mod report;
mod script;
mod shader;
pub mod shader_test;
mod shrink;
mod stop;
mod target;
mod verdict;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use hlslsmith_compiler as compiler;
pub use hlslsmith_gen as generator;
pub use hlslsmith_hlsl::{Dialect, Scalar};
pub use hlslsmith_oracle::smt::Proof;
pub use hlslsmith_reduce::Progress;
pub use hlslsmith_reference::Lane;

pub use campaign::{ByOracle, Event, Plan, Shard, Summary, Totals, Unjudged};
pub use check::{Checker, Emit, Proving, Settings, compile};
pub use doctor::Diagnosis;
pub use exhaust::{Skeleton, Skeletons};
pub use explain::{show_lane, show_words};
pub use finding::Finding;
pub use finding::store::write_atomically;
pub use process::Limits;
pub use shader::Shader;
pub use shrink::Failure;
pub use stop::{Stop, Stopped};
pub use target::{Catalog, Format, Step, Target};
pub use verdict::{Difference, Judgement, Oracle, Verdict};
pub use worker::serve;

/// A thread with this much stack can take any shader within the stated limits. Only what is used costs memory.
pub const STACK_SIZE: usize = 256 << 20;

/// A panic in one case must not end the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
