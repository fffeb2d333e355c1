//! Refuses what the device lacks, since a driver may then do anything.

use ash::vk;
use hlslsmith_machine::{Environment, Stage};
use rspirv::dr::{self, Operand};
use rspirv::spirv::Capability;

use super::device::{Device, Features};
use crate::gpu::{Descriptor, Form, GpuError, Shader, unsupported};

/// `what` is named only if it is `lacking`.
pub(super) fn refuse(lacking: bool, what: impl FnOnce() -> String) -> Result<(), GpuError> {
    if lacking { unsupported(format!("{} on this device", what())) } else { Ok(()) }
}

impl Device {
    pub(super) fn check_shader(&self, shader: &Shader, module: &dr::Module) -> Result<(), GpuError> {
        let newest = [(1, 0), (1, 3), (1, 5), (1, 6)][self.vulkan as usize];
        if let Some((major, minor)) =
            module.header.as_ref().map(dr::ModuleHeader::version).filter(|&v| v > newest)
        {
            return unsupported(format!("SPIR-V {major}.{minor} on Vulkan 1.{}", self.vulkan));
        }
        for operand in module.capabilities.iter().chain(&module.extensions).flat_map(|line| &line.operands) {
            let is_enabled = match operand {
                Operand::Capability(capability) => self.has_capability(*capability),
                Operand::LiteralString(extension) if extension == "SPV_KHR_maximal_reconvergence" => {
                    self.subgroups.reconverge
                }
                Operand::LiteralString(extension) => {
                    core_since(extension).is_some_and(|it| it <= self.vulkan)
                }
                _ => false,
            };
            if !is_enabled {
                return unsupported(format!("{operand}, which is not enabled on this device"));
            }
        }
        if shader.needs_scalar_layout && self.features.v2.scalar_block_layout == vk::FALSE {
            return unsupported("a buffer that needs scalarBlockLayout, which this device lacks");
        }
        self.check_teamwork(shader, module)?;
        self.check_stage(shader)?;
        self.check_descriptors(shader)
    }

    fn check_teamwork(&self, shader: &Shader, module: &dr::Module) -> Result<(), GpuError> {
        // A vector of three may take the room of four.
        let bytes = shader.shared_bytes / 3 * 4;
        refuse(bytes > self.limits.max_compute_shared_memory_size, || {
            format!("{} bytes of shared memory", shader.shared_bytes)
        })?;
        if !has_subgroups(module) {
            return Ok(());
        }
        let stage = match shader.stage {
            Stage::Compute { .. } => vk::ShaderStageFlags::COMPUTE,
            Stage::Pixel => vk::ShaderStageFlags::FRAGMENT,
            Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        };
        refuse(!self.subgroups.stages.contains(stage), || "wave or quad operations in this stage".into())?;
        let is_sized = [Capability::Int16, Capability::Int64, Capability::Float16]
            .into_iter()
            .any(|it| declares(module, it));
        refuse(is_sized && self.features.v2.shader_subgroup_extended_types == vk::FALSE, || {
            "wave operations beside numbers of 16 or 64 bits".into()
        })
    }

    fn has_capability(&self, capability: Capability) -> bool {
        use Capability::*;
        use vk::SubgroupFeatureFlags as Operations;
        let among_lanes = |operations| self.subgroups.operations.contains(operations).into();
        let (Features { v0, v1, v2, v3 }, since) = (&self.features, |minor| (self.vulkan >= minor).into());
        let feature: vk::Bool32 = match capability {
            Shader
            | Matrix
            | SampledBuffer
            | ImageBuffer
            | Sampled1D
            | Image1D
            | ImageQuery
            | DerivativeControl
            | StorageImageExtendedFormats => vk::TRUE,
            SampledCubeArray => v0.image_cube_array,
            ImageGatherExtended => v0.shader_image_gather_extended,
            Int64 => v0.shader_int64,
            Float64 => v0.shader_float64,
            Int16 => v0.shader_int16,
            Float16 => v2.shader_float16,
            StorageBuffer16BitAccess => v1.storage_buffer16_bit_access,
            UniformAndStorageBuffer16BitAccess => v1.uniform_and_storage_buffer16_bit_access,
            MinLod => v0.shader_resource_min_lod,
            Geometry => v0.geometry_shader,
            SampleRateShading => v0.sample_rate_shading,
            ClipDistance => v0.shader_clip_distance,
            CullDistance => v0.shader_cull_distance,
            StorageImageReadWithoutFormat => v0.shader_storage_image_read_without_format | since(3),
            StorageImageWriteWithoutFormat => v0.shader_storage_image_write_without_format | since(3),
            UniformBufferArrayDynamicIndexing => v0.shader_uniform_buffer_array_dynamic_indexing,
            StorageBufferArrayDynamicIndexing => v0.shader_storage_buffer_array_dynamic_indexing,
            SampledImageArrayDynamicIndexing => v0.shader_sampled_image_array_dynamic_indexing,
            StorageImageArrayDynamicIndexing => v0.shader_storage_image_array_dynamic_indexing,
            UniformTexelBufferArrayDynamicIndexing => v2.shader_uniform_texel_buffer_array_dynamic_indexing,
            StorageTexelBufferArrayDynamicIndexing => v2.shader_storage_texel_buffer_array_dynamic_indexing,
            UniformBufferArrayNonUniformIndexing => v2.shader_uniform_buffer_array_non_uniform_indexing,
            StorageBufferArrayNonUniformIndexing => v2.shader_storage_buffer_array_non_uniform_indexing,
            SampledImageArrayNonUniformIndexing => v2.shader_sampled_image_array_non_uniform_indexing,
            StorageImageArrayNonUniformIndexing => v2.shader_storage_image_array_non_uniform_indexing,
            UniformTexelBufferArrayNonUniformIndexing => {
                v2.shader_uniform_texel_buffer_array_non_uniform_indexing
            }
            StorageTexelBufferArrayNonUniformIndexing => {
                v2.shader_storage_texel_buffer_array_non_uniform_indexing
            }
            RuntimeDescriptorArray => v2.runtime_descriptor_array,
            ShaderNonUniform => since(2),
            DrawParameters => v1.shader_draw_parameters,
            ShaderLayer => v2.shader_output_layer,
            ShaderViewportIndex => v2.shader_output_viewport_index,
            DemoteToHelperInvocation => v3.shader_demote_to_helper_invocation,
            Int8 => v2.shader_int8,
            Int64Atomics => v2.shader_buffer_int64_atomics & v2.shader_shared_int64_atomics,
            GroupNonUniform => among_lanes(Operations::BASIC),
            GroupNonUniformVote => among_lanes(Operations::VOTE),
            GroupNonUniformArithmetic => among_lanes(Operations::ARITHMETIC),
            GroupNonUniformBallot => among_lanes(Operations::BALLOT),
            GroupNonUniformShuffle => among_lanes(Operations::SHUFFLE),
            GroupNonUniformShuffleRelative => among_lanes(Operations::SHUFFLE_RELATIVE),
            GroupNonUniformQuad => among_lanes(Operations::QUAD),
            DotProduct | DotProductInputAll | DotProductInput4x8BitPacked => v3.shader_integer_dot_product,
            _ => vk::FALSE,
        };
        feature != vk::FALSE
    }

    fn check_stage(&self, shader: &Shader) -> Result<(), GpuError> {
        let (limits, features) = (&self.limits, &self.features.v0);
        let end = |wires: &[crate::gpu::Wire]| wires.iter().map(|it| it.location + 1).max().unwrap_or(0);
        let (inputs, outputs) = (end(&shader.inputs), end(&shader.outputs));
        let varyings = limits.max_vertex_output_components.min(limits.max_fragment_input_components) / 4;
        let (most_inputs, most_outputs) = match shader.stage {
            Stage::Compute { threads: threads @ [x, y, z] } => {
                let is_too_large = exceeds(threads, limits.max_compute_work_group_size)
                    || x.saturating_mul(y).saturating_mul(z) > limits.max_compute_work_group_invocations;
                return refuse(is_too_large, || format!("a group of {x}x{y}x{z} threads"));
            }
            Stage::Pixel => {
                let writes = shader.descriptors.iter().any(|it| it.is_writable);
                let what = || "a writable resource in a pixel shader".into();
                refuse(writes && features.fragment_stores_and_atomics == vk::FALSE, what)?;
                ((limits.max_vertex_input_attributes - 1).min(varyings - 2), limits.max_color_attachments)
            }
            Stage::Vertex => {
                let what = || "reading back the outputs of a vertex shader".into();
                refuse(features.vertex_pipeline_stores_and_atomics == vk::FALSE, what)?;
                (limits.max_vertex_input_attributes, varyings)
            }
        };
        refuse(inputs > most_inputs, || format!("{inputs} inputs"))?;
        refuse(outputs > most_outputs, || format!("{outputs} outputs"))
    }

    fn check_descriptors(&self, shader: &Shader) -> Result<(), GpuError> {
        let limits = &self.limits;
        let limit = |descriptor: &Descriptor| match descriptor.form {
            Form::Uniform => ("uniform buffers", limits.max_per_stage_descriptor_uniform_buffers),
            // One may be needed to record a vertex shader.
            Form::Storage => ("storage buffers", limits.max_per_stage_descriptor_storage_buffers - 1),
            Form::Sampler { .. } => ("samplers", limits.max_per_stage_descriptor_samplers),
            Form::Texels(it) if it.is_storage => {
                ("storage images", limits.max_per_stage_descriptor_storage_images)
            }
            Form::Texels(_) => ("sampled images", limits.max_per_stage_descriptor_sampled_images),
        };
        shader.descriptors.iter().map(limit).try_for_each(|(sort, most)| {
            let alike = shader.descriptors.iter().filter(|it| limit(it).0 == sort);
            let count: usize = alike.map(|it| it.views.len()).sum();
            refuse(count > most as usize, || format!("{count} {sort}"))
        })
    }

    pub(super) fn check_environment(&self, stage: Stage, environment: &Environment) -> Result<(), GpuError> {
        if let Some((slot, _)) = environment.varyings.iter().find(|(slot, _)| !slot.is_filled()) {
            return unsupported(format!("given values for {slot:?}"));
        }
        let (extent @ [x, y, z], limits) = (environment.extent, &self.limits);
        let (is_lacking, noun) = match stage {
            Stage::Compute { .. } => (exceeds(extent, limits.max_compute_work_group_count), "groups"),
            Stage::Pixel => {
                (exceeds(extent, [limits.max_framebuffer_width, limits.max_framebuffer_height, 1]), "pixels")
            }
            // They must make a triangle.
            Stage::Vertex => (environment.invocations(stage) < 3, "vertices"),
        };
        refuse(is_lacking, || format!("{x}x{y}x{z} {noun}"))
    }
}

fn declares(module: &dr::Module, capability: Capability) -> bool {
    module.capabilities.iter().any(|line| line.operands == [capability.into()])
}

pub(super) fn has_subgroups(module: &dr::Module) -> bool {
    let all = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
    all.filter_map(Capability::from_u32).any(|capability| declares(module, capability))
}

pub(super) fn exceeds(size: [u32; 3], most: [u32; 3]) -> bool {
    size.iter().zip(most).any(|(side, most)| *side > most)
}

/// The minor number of the version of Vulkan that takes a SPIR-V extension as it is.
fn core_since(extension: &str) -> Option<u32> {
    match extension {
        "SPV_KHR_16bit_storage"
        | "SPV_KHR_storage_buffer_storage_class"
        | "SPV_KHR_shader_draw_parameters" => Some(1),
        "SPV_KHR_float_controls" | "SPV_EXT_descriptor_indexing" => Some(2),
        "SPV_EXT_demote_to_helper_invocation"
        | "SPV_KHR_integer_dot_product"
        | "SPV_KHR_terminate_invocation"
        | "SPV_KHR_non_semantic_info" => Some(3),
        _ => None,
    }
}
