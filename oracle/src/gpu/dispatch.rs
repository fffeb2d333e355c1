//! Runs one group of a compute shader on a zeroed buffer, whose elements are the lanes.

use hlslsmith_reference::Lane;
use wgpu::BufferUsages;

use super::GpuError;
use super::device::Device;
use super::runner::{Binding, LANE_BYTES, Pipeline};
use super::shader::{BUFFER_BINDING, Shader};

pub(super) struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    buffer: wgpu::Buffer,
    results: wgpu::Buffer,
}

impl Dispatch {
    pub(super) fn new(device: &Device, shader: &Shader, constants: Binding<'_>) -> Result<Self, GpuError> {
        // wgpu cannot check this for a module that it does not read.
        let (limits, [x, y, z]) = (device.device.limits(), shader.threads);
        if x > limits.max_compute_workgroup_size_x
            || y > limits.max_compute_workgroup_size_y
            || z > limits.max_compute_workgroup_size_z
            || x.saturating_mul(y).saturating_mul(z) > limits.max_compute_invocations_per_workgroup
        {
            return Err(GpuError::Unsupported(format!("a group of {x}x{y}x{z} threads on this device")));
        }
        let buffer = device
            .buffer(LANE_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let storage = Binding { slot: BUFFER_BINDING, ty, buffer: &buffer };
        let (layout, bindings) = device.bind(wgpu::ShaderStages::COMPUTE, &[constants, storage]);
        let pipeline = device.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &device.module(shader),
            entry_point: Some(&shader.entry),
            compilation_options: Default::default(),
            cache: None,
        });
        Ok(Self { pipeline, bindings, buffer, results: device.results(LANE_BYTES) })
    }
}

impl Pipeline for Dispatch {
    fn record(&self, encoder: &mut wgpu::CommandEncoder) -> &wgpu::Buffer {
        encoder.clear_buffer(&self.buffer, 0, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &self.results, 0, LANE_BYTES);
        &self.results
    }

    fn lane(&self, results: &[u32], lane: usize) -> Lane {
        Lane::Value(std::array::from_fn(|k| Some(results[lane * 4 + k])))
    }
}
