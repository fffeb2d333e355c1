//! The GPU oracle: hands SPIR-V to a Vulkan driver through wgpu, past naga, and reads the lanes back.
//!
//! Everything here runs in the calling process. A driver may crash or hang, above all on invalid SPIR-V or an
//! endless loop, so validate first, send only what [`admits`] allows, and use a process that can be killed.
//!
//! Running needs the feature `gpu`. The rest is always there, for a parent process to describe a [`Job`].

#[cfg(feature = "gpu")]
mod device;
#[cfg(feature = "gpu")]
mod dispatch;
#[cfg(feature = "gpu")]
mod draw;
mod layout;
#[cfg(feature = "gpu")]
mod runner;
mod shader;

use std::env;
use std::path::PathBuf;

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::typed::{Program, Slot, Stage};
use hlslsmith_reference::Run;
use serde::{Deserialize, Serialize};

pub use self::shader::{BUFFER_BINDING, CONSTANTS_BINDING, Shader, bind};
#[cfg(feature = "gpu")]
pub use self::{device::adapters, runner::Gpu};

/// Lavapipe silently stops looping after 65,535 trips. It also spends one on each `switch` and on each loop's
/// last test, hence the margin.
const MAX_TRIPS: u64 = 2048;

/// How to run one shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    work: Work,
    /// The words of constant buffer 0, for each run. Missing ones are zero.
    pub inputs: Vec<Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Work {
    Draw(Target),
    Dispatch,
    /// A vertex shader, which has no lanes to read back.
    Vertices,
}

/// The type of the render target's four components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Target {
    Uint,
    Int,
    Float,
}

impl Job {
    /// A job for whatever `program` was compiled to.
    pub fn new(program: &Program, inputs: Vec<Vec<u32>>) -> Self {
        let output = program.entry.outputs.iter().find(|output| output.slot == Slot::Target(0));
        let target = match output.map(|output| output.scalar) {
            Some(Scalar::Half | Scalar::Float) => Target::Float,
            Some(Scalar::Int) => Target::Int,
            Some(Scalar::Bool | Scalar::Uint) | None => Target::Uint,
        };
        let work = match program.entry.stage {
            Stage::Pixel => Work::Draw(target),
            Stage::Compute { .. } => Work::Dispatch,
            Stage::Vertex => Work::Vertices,
        };
        Self { work, inputs }
    }
}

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

/// Whether any correct driver must reproduce `run`: all its lanes end soon and are defined by Vulkan's rules.
///
/// Ask this of the reference's run and of the interpreter's run of the SPIR-V, for each input set.
pub fn admits(run: &Run) -> bool {
    run.judged() == u64::MAX && run.not_vulkan | run.loose == 0 && run.trips <= MAX_TRIPS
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
