//! Tests that need both the compiler and its judges.

mod expectation;
mod faults;
mod fuzzing;
mod stages;
mod tpf;
