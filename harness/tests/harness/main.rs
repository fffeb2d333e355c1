//! Tests that need both the compiler and its judges.

mod expectation;
mod faults;
mod fuzzing;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "smt")]
mod prove;
mod report;
#[cfg(feature = "gpu")]
mod spirv;
mod shader_test;
mod stages;
mod tpf;
#[cfg(feature = "gpu")]
mod vulkan;
