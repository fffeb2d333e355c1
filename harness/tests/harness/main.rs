//! Tests that need both the compiler and its judges.

mod expectation;
mod faults;
mod fuzzing;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "smt")]
mod prove;
mod report;
mod shader_test;
#[cfg(feature = "gpu")]
mod spirv;
mod stages;
mod tpf;
#[cfg(feature = "gpu")]
mod vulkan;
