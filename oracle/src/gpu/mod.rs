//! The GPU oracle: hands SPIR-V to a Vulkan driver, in the draw or dispatch that the machine makes, and reads back
//! all that it wrote.
//!
//! Everything here runs in the calling process. A driver may crash or hang, above all on invalid SPIR-V or an
//! endless loop, so validate first, send only what has no [`objection`], and use a process that can be killed.
//!
//! Running needs the feature `gpu`. The rest is always there, for a parent process to describe a [`Job`].

mod job;
mod shader;
#[cfg(feature = "gpu")]
mod vulkan;

use std::env;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::job::{Job, Objection, Readback, objection};
pub use self::shader::{Descriptor, Form, Shader, Texels, Wire};
#[cfg(feature = "gpu")]
pub use self::vulkan::{Gpu, adapters};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    #[error("no usable Vulkan driver: {0}")]
    NoDriver(String),
    /// The shader needs something that this oracle or this device lacks. Nobody is at fault.
    #[error("cannot run this on a GPU: {0}")]
    Unsupported(String),
    /// It could not build a pipeline, or failed in another way that the shader explains. Open the device again.
    #[error("the driver failed: {0}")]
    Driver(String),
    /// Another program can cause this too, so try once more on a device that is opened again.
    #[error("the device was lost: {0}")]
    Lost(String),
}

fn unsupported<T>(reason: impl Into<String>) -> Result<T, GpuError> {
    Err(GpuError::Unsupported(reason.into()))
}

/// The driver manifest of SwiftShader, where the scripts put it or else where Chromium does.
///
/// The Vulkan loader does not look there. Name the file in `VK_ADD_DRIVER_FILES` to offer it beside the system's
/// drivers, which a user's own `VK_DRIVER_FILES` overrides.
pub fn swiftshader_manifest() -> Option<PathBuf> {
    let data = env::var_os("XDG_DATA_HOME").filter(|data| !data.is_empty()).map(PathBuf::from);
    let data = data.or_else(|| Some(env::home_dir()?.join(".local/share")));
    let folders = data.map(|data| data.join("hlslsmith")).into_iter().chain(["/usr/lib/chromium".into()]);
    folders.map(|folder| folder.join("vk_swiftshader_icd.json")).find(|manifest| manifest.is_file())
}
