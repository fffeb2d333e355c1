//! Tests that need both the compiler and its judges.

mod expectation;
mod faults;
mod stages;
mod tpf;
