//! Tests that need both the compiler and its judges.

mod expectation;
mod faults;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "smt")]
mod prove;
#[cfg(feature = "gpu")]
mod spirv;
mod stages;
mod tpf;
#[cfg(feature = "smt")]
mod twins;
#[cfg(feature = "gpu")]
mod vulkan;

/// For shaders with one constant buffer in and four words out.
fn plain_interfaces() -> hlslsmith_gen::Options {
    let mut options = hlslsmith_gen::Options::default();
    options.features.force(hlslsmith_gen::Feature::Interfaces, false);
    options
}
