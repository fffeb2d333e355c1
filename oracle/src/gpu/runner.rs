//! Builds a shader's pipeline once, and runs it on each input set.

use std::sync::mpsc;

use hlslsmith_reference::{LANES, Lane};
use pollster::block_on;
use rspirv::spirv::ExecutionModel;
use wgpu::{BufferUsages, ErrorFilter};

use super::device::Device;
use super::dispatch::Dispatch;
use super::draw::Draw;
use super::shader::{CONSTANTS_BINDING, Shader};
use super::{GpuError, Job, Work};

/// The most that Direct3D allows in a constant buffer.
const CONSTANT_BYTES: u64 = 65536;
/// Four words for each lane.
pub(super) const LANE_BYTES: u64 = LANES as u64 * 16;

/// An open Vulkan device.
pub struct Gpu {
    device: Device,
    constants: wgpu::Buffer,
}

/// A built pipeline, with the resources that it writes.
pub(super) trait Pipeline {
    /// Records one run, which ends by copying its results to the buffer that this returns.
    fn record(&self, encoder: &mut wgpu::CommandEncoder) -> &wgpu::Buffer;

    fn lane(&self, results: &[u32], lane: usize) -> Lane;
}

impl Gpu {
    /// Opens the first of the [`adapters`](super::adapters) whose name contains `adapter`, in any letter case.
    /// Real GPUs come first, then SwiftShader, then other software drivers.
    pub fn open(adapter: Option<&str>) -> Result<Self, GpuError> {
        let device = Device::open(adapter)?;
        let size = CONSTANT_BYTES.min(device.device.limits().max_uniform_buffer_binding_size);
        let constants = device.buffer(size, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Ok(Self { device, constants })
    }

    /// The adapter, its driver and the driver's version.
    pub fn name(&self) -> String {
        self.device.name.clone()
    }

    /// Runs valid SPIR-V from any compiler, and gives 64 lanes for each of the job's input sets.
    ///
    /// A lane is discarded or has all four words. Words that the shader's output lacks may hold anything.
    pub fn run(&mut self, spirv: &[u8], job: &Job) -> Result<Vec<Vec<Lane>>, GpuError> {
        self.guarded(GpuError::Lost, || Ok(()))?;
        let failed = |why| GpuError::Driver(format!("it could not build the pipeline: {why}"));
        let pipeline = self.guarded(failed, || self.build(spirv, job.work))?;
        self.guarded(GpuError::Lost, || {
            job.inputs.iter().map(|inputs| self.run_once(pipeline.as_ref(), inputs)).collect()
        })
    }

    /// Runs `step`, and gives a failure of the driver in it to `blame`.
    fn guarded<T>(
        &self,
        blame: impl FnOnce(String) -> GpuError,
        step: impl FnOnce() -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.device.push_error_scope(filter));
        let result = step();
        let errors: Vec<wgpu::Error> =
            scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        // Polling delivers the news of a loss, and its own error says no more than that.
        let _ = self.device.device.poll(wgpu::PollType::Poll);
        // Whatever follows a driver's failure is invalid too, so that failure is the one to keep.
        let one_line =
            |error: &wgpu::Error| error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        match (self.device.lost.get(), errors.first()) {
            (Some(why), _) => Err(blame(why.clone())),
            (None, Some(error @ wgpu::Error::Validation { .. })) => {
                Err(GpuError::Unsupported(one_line(error)))
            }
            (None, Some(error)) => Err(blame(one_line(error))),
            (None, None) => result,
        }
    }

    fn build(&self, spirv: &[u8], work: Work) -> Result<Box<dyn Pipeline>, GpuError> {
        let prepare = |model| match Shader::prepare(spirv, model, self.device.vulkan)? {
            shader if shader.needs_scalar_layout && !self.device.has_scalar_layout => {
                Err(GpuError::Unsupported(
                    "a buffer that needs scalarBlockLayout, which this device lacks".into(),
                ))
            }
            shader => Ok(shader),
        };
        let constants = Binding {
            slot: CONSTANTS_BINDING,
            ty: wgpu::BufferBindingType::Uniform,
            buffer: &self.constants,
        };
        Ok(match work {
            Work::Draw(target) => {
                Box::new(Draw::new(&self.device, &prepare(ExecutionModel::Fragment)?, constants, target))
            }
            Work::Dispatch => {
                Box::new(Dispatch::new(&self.device, &prepare(ExecutionModel::GLCompute)?, constants)?)
            }
            Work::Vertices => return Err(GpuError::Unsupported("a vertex shader".into())),
        })
    }

    fn run_once(&self, pipeline: &dyn Pipeline, inputs: &[u32]) -> Result<Vec<Lane>, GpuError> {
        let Device { device, queue, .. } = &self.device;
        let mut bytes: Vec<u8> = inputs.iter().flat_map(|word| word.to_le_bytes()).collect();
        if bytes.len() as u64 > self.constants.size() {
            return Err(GpuError::Unsupported(format!(
                "more than {} input words",
                self.constants.size() / 4
            )));
        }
        bytes.resize(self.constants.size() as usize, 0);
        queue.write_buffer(&self.constants, 0, &bytes);

        let mut encoder = device.create_command_encoder(&Default::default());
        let results = pipeline.record(&mut encoder);
        queue.submit([encoder.finish()]);
        let words = self.device.read(results).map_err(|error| GpuError::Lost(error.to_string()))?;
        Ok((0..LANES).map(|lane| pipeline.lane(&words, lane)).collect())
    }
}

pub(super) struct Binding<'a> {
    pub(super) slot: u32,
    pub(super) ty: wgpu::BufferBindingType,
    pub(super) buffer: &'a wgpu::Buffer,
}

impl Device {
    pub(super) fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(super) fn results(&self, size: u64) -> wgpu::Buffer {
        self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    /// Waits for the device, and copies a buffer of results.
    fn read(&self, results: &wgpu::Buffer) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
        let (sender, mapped) = mpsc::channel();
        results.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.try_recv()??;
        let words =
            results.get_mapped_range(..)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        results.unmap();
        Ok(words)
    }

    pub(super) fn module(&self, shader: &Shader) -> wgpu::ShaderModule {
        let entry = wgpu::PassthroughShaderEntryPoint {
            name: shader.entry.as_str().into(),
            workgroup_size: shader.threads.into(),
        };
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            entry_points: vec![entry].into(),
            spirv: Some(shader.words.as_slice().into()),
            ..Default::default()
        };
        // SAFETY: `Shader::prepare` matched the module's bindings and capabilities to ours. What the driver then
        // does with the code is the thing under test, which is why callers run this in a process of its own.
        unsafe { self.device.create_shader_module_passthrough(descriptor) }
    }

    /// A layout whose set 0 holds `bindings`, and that set.
    pub(super) fn bind(
        &self,
        visibility: wgpu::ShaderStages,
        bindings: &[Binding<'_>],
    ) -> (wgpu::PipelineLayout, wgpu::BindGroup) {
        let describe = |binding: &Binding<'_>| wgpu::BindGroupLayoutEntry {
            binding: binding.slot,
            visibility,
            ty: wgpu::BindingType::Buffer {
                ty: binding.ty,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = bindings.iter().map(describe).collect();
        let set = self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&set)],
            ..Default::default()
        });
        let entries: Vec<_> = bindings
            .iter()
            .map(|binding| wgpu::BindGroupEntry {
                binding: binding.slot,
                resource: binding.buffer.as_entire_binding(),
            })
            .collect();
        (
            layout,
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &set,
                entries: &entries,
            }),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_charged_to_the_step_that_met_it_and_loses_the_device_for_the_next() {
        let manifest = crate::gpu::swiftshader_manifest().expect("SwiftShader is missing: run scripts/test");
        // SAFETY: no other test here opens a device, and the Vulkan loader first runs on the next line.
        unsafe { std::env::set_var("VK_ADD_DRIVER_FILES", manifest) };
        let mut gpu = Gpu::open(Some("swiftshader")).unwrap();
        let result = gpu.guarded(GpuError::Driver, || {
            gpu.device.device.destroy();
            Ok(())
        });
        assert!(matches!(result, Err(GpuError::Driver(_))), "{result:?}");
        let result = gpu.run(&[], &Job { work: Work::Dispatch, inputs: Vec::new() });
        assert!(matches!(result, Err(GpuError::Lost(_))), "{result:?}");
    }
}
