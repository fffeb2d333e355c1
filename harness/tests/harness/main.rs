//! Tests that need both the compiler and its judges.

mod stages;
mod tpf;
