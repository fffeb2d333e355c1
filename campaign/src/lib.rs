//! Where cases come from, what runs next, and what is kept.
//!
//! [`fuzz`] checks generated shaders by a [`Plan`], reduces the failures, and keeps one [`Finding`] for each
//! distinct bug. [`exhaust()`] takes every small skeleton in turn, and [`fuzzing`] takes libFuzzer's bytes.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod exhaust;
mod finding;
pub mod fuzzing;
mod page;
mod run;

pub use exhaust::exhaust;
pub use finding::Finding;
pub use finding::store::write_atomically;
pub use page::Page;
pub use run::{ByOracle, Event, Plan, Shard, Slow, Summary, Task, Totals, Unjudged, adopt, fuzz};
