//! Runs a job on a device.
//!
//! wgpu finds the drivers and their adapters. The rest is plain Vulkan, because wgpu has no texel buffers, no levels
//! or layers of 1D textures, and only some of a device's features.
//!
//! Every `unsafe` call here is sound for the same reasons. Its handles were made on this one device, by a
//! [`Scope`](scope::Scope) that outlives the call. Its structures borrow what they point to. And the sizes, formats
//! and features that it asks for were checked against the device. What the driver then does with the shader is the
//! thing under test, which is why callers run this in a process of its own.
#![allow(clippy::undocumented_unsafe_blocks)]

mod device;
mod draw;
mod requirements;
mod resources;
mod runner;
mod scope;

use ash::vk;

pub use self::{device::adapters, runner::Gpu};
use super::GpuError;

/// Only building the pipeline can fail through the shader's doing, and that is told apart where it happens.
impl From<vk::Result> for GpuError {
    fn from(error: vk::Result) -> Self {
        match error {
            vk::Result::ERROR_DEVICE_LOST => Self::Lost(error.to_string()),
            _ => Self::Unsupported(format!("resources that this device refuses: {error}")),
        }
    }
}
