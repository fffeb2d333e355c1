//! Where cases come from, what runs next, and what is kept.
//!
//! [`fuzz`] checks generated shaders by a [`Plan`], reduces the failures, and sorts each [`Finding`] into a [`Bug`] by the
//! evidence of its cause. [`exhaust()`] takes every small skeleton in turn, and [`fuzzing`] takes libFuzzer's bytes.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod exhaust;
mod finding;
pub mod fuzzing;
mod inquiry;
mod listed;
mod page;
mod run;

pub use exhaust::exhaust;
pub use finding::store::write_atomically;
pub use finding::{Bug, Build, Change, Clues, Finding};
pub use listed::{Example, Kind, Listed};
pub use page::Page;
pub use run::{ByOracle, Event, Plan, Shard, Slow, Summary, Suspect, Task, Totals, Unjudged, adopt, fuzz};
