//! Other people's formats: the tests that hlslsmith runs, and the tests and bug reports that it writes.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod offload;
pub mod report;
pub mod shader_test;
