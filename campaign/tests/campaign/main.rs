//! Tests of the cargo-fuzz targets, of `exhaust`, and of what a finding leaves for people to read.

#[cfg(feature = "smt")]
mod exhaust;
mod fuzzing;
mod report;
