//! Tests that need both the compiler and its judges.

mod expectation;
mod stages;
mod tpf;
