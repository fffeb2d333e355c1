//! Objects that live and die together, and the memory and commands that fill them and read them back.
//!
//! Speed matters little at these sizes, so every buffer is mapped and every image stays in the general layout.

use std::cell::RefCell;
use std::marker::PhantomData;

use ash::prelude::VkResult;
use ash::vk;

use super::device::Device;
use super::requirements::{exceeds, refuse};
use crate::gpu::GpuError;

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

pub(super) struct Scope<'d> {
    pub(super) device: &'d Device,
    clean_up: RefCell<Vec<Box<dyn FnOnce() + 'd>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Buffer<'s> {
    pub(super) raw: vk::Buffer,
    mapped: *const u32,
    words: usize,
    scope: PhantomData<&'s ()>,
}

pub(super) struct Image<'s> {
    raw: vk::Image,
    pub(super) view: vk::ImageView,
    /// What it starts with, and after [`Scope::download`] what it ends with.
    pub(super) staging: Buffer<'s>,
    regions: Vec<vk::BufferImageCopy>,
}

/// What kind of image is wanted.
pub(super) struct Blueprint {
    pub(super) view: vk::ImageViewType,
    pub(super) format: vk::Format,
    pub(super) channels: u32,
    pub(super) usage: vk::ImageUsageFlags,
    /// Along x, y, and z or the layers.
    pub(super) size: [u32; 3],
    pub(super) levels: u32,
}

impl Buffer<'_> {
    /// Only once the device has finished.
    pub(super) fn read(&self) -> Vec<u32> {
        unsafe { std::slice::from_raw_parts(self.mapped, self.words) }.to_vec()
    }
}

impl<'d> Scope<'d> {
    pub(super) fn new(device: &'d Device) -> Self {
        Self { device, clean_up: RefCell::default() }
    }

    /// Takes charge of an object that was just made.
    pub(super) fn keep<T: Copy + 'd>(&self, made: VkResult<T>, destroy: Destroy<T>) -> VkResult<T> {
        let (object, device) = (made?, &self.device.raw);
        self.clean_up.borrow_mut().push(Box::new(move || unsafe { destroy(device, object, None) }));
        Ok(object)
    }

    fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> VkResult<vk::DeviceMemory> {
        let Device { raw, instance, physical, .. } = self.device;
        let memory = unsafe { instance.get_physical_device_memory_properties(*physical) };
        let mut types = memory.memory_types_as_slice().iter().zip(0..);
        let (_, index) = types
            .find(|(it, index)| needs.memory_type_bits >> index & 1 != 0 && it.property_flags.contains(flags))
            .ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        self.keep(unsafe { raw.allocate_memory(&info, None) }, ash::Device::free_memory)
    }

    pub(super) fn buffer(&self, words: &[u32], usage: vk::BufferUsageFlags) -> Result<Buffer<'_>, GpuError> {
        refuse(words.is_empty(), || "an empty resource".into())?;
        let raw = &self.device.raw;
        let info = vk::BufferCreateInfo::default().size(size_of_val(words) as u64).usage(usage);
        let buffer = self.keep(unsafe { raw.create_buffer(&info, None) }, ash::Device::destroy_buffer)?;
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let memory = self.allocate(raw.get_buffer_memory_requirements(buffer), flags)?;
            raw.bind_buffer_memory(buffer, memory, 0)?;
            let mapped = raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u32>();
            mapped.copy_from_nonoverlapping(words.as_ptr(), words.len());
            Ok(Buffer { raw: buffer, mapped, words: words.len(), scope: PhantomData })
        }
    }

    /// Records that a new image gets `words`, which go level after level.
    pub(super) fn image(
        &self,
        commands: vk::CommandBuffer,
        plan: &Blueprint,
        words: &[u32],
    ) -> Result<Image<'_>, GpuError> {
        let (raw, info) = (&self.device.raw, self.describe(plan)?);
        let aspect = match plan.format {
            vk::Format::D32_SFLOAT => vk::ImageAspectFlags::DEPTH,
            _ => vk::ImageAspectFlags::COLOR,
        };
        let (mut regions, mut end) = (Vec::new(), 0);
        for level in 0..plan.levels {
            let vk::Extent3D { width, height, depth } = info.extent;
            let [width, height, depth] = [width, height, depth].map(|side| (side >> level).max(1));
            let layers =
                vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(info.array_layers);
            let region = vk::BufferImageCopy::default()
                .buffer_offset(4 * end)
                .image_subresource(layers.mip_level(level));
            regions.push(region.image_extent(vk::Extent3D { width, height, depth }));
            end += [width, height, depth, info.array_layers, plan.channels]
                .map(u64::from)
                .iter()
                .product::<u64>();
        }
        refuse(end != words.len() as u64, || "an image of another shape than the source's texture".into())?;
        let staging =
            self.buffer(words, vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST)?;

        let image = self.keep(unsafe { raw.create_image(&info, None) }, ash::Device::destroy_image)?;
        let memory =
            self.allocate(unsafe { raw.get_image_memory_requirements(image) }, Default::default())?;
        unsafe { raw.bind_image_memory(image, memory, 0) }?;
        let all = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(plan.levels)
            .layer_count(info.array_layers);
        let view = vk::ImageViewCreateInfo::default().image(image).view_type(plan.view).format(plan.format);
        let view = unsafe { raw.create_image_view(&view.subresource_range(all), None) };
        let view = self.keep(view, ash::Device::destroy_image_view)?;

        let (general, stages) = (vk::ImageLayout::GENERAL, vk::PipelineStageFlags::ALL_COMMANDS);
        let start = vk::ImageMemoryBarrier::default().image(image).subresource_range(all).new_layout(general);
        let start = start.dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
        unsafe {
            raw.cmd_pipeline_barrier(commands, stages, stages, Default::default(), &[], &[], &[start]);
            raw.cmd_copy_buffer_to_image(commands, staging.raw, image, general, &regions);
        }
        Ok(Image { raw: image, view, staging, regions })
    }

    fn describe(&self, plan: &Blueprint) -> Result<vk::ImageCreateInfo<'static>, GpuError> {
        use vk::{ImageType as Type, ImageViewType as View};
        let [width, height, z] = plan.size;
        let (ty, height, depth, layers) = match plan.view {
            View::TYPE_1D => (Type::TYPE_1D, 1, 1, 1),
            View::TYPE_1D_ARRAY => (Type::TYPE_1D, 1, 1, z),
            View::TYPE_2D => (Type::TYPE_2D, height, 1, 1),
            View::TYPE_3D => (Type::TYPE_3D, height, z, 1),
            View::CUBE => (Type::TYPE_2D, height, 1, 6),
            _ => (Type::TYPE_2D, height, 1, z),
        };
        let is_cube = matches!(plan.view, View::CUBE | View::CUBE_ARRAY);
        let flags = if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() };
        let usage = plan.usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let (Device { instance, physical, .. }, tiling) = (self.device, vk::ImageTiling::OPTIMAL);
        let most = unsafe {
            instance.get_physical_device_image_format_properties(
                *physical,
                plan.format,
                ty,
                tiling,
                usage,
                flags,
            )
        };
        let vk::ImageFormatProperties { max_extent: most, max_array_layers, .. } = most.unwrap_or_default();
        let is_lacking = exceeds([width, height, depth], [most.width, most.height, most.depth])
            || !(1..=max_array_layers).contains(&layers)
            || plan.levels > width.max(height).max(depth).max(1).ilog2() + 1
            || is_cube && (width != height || layers % 6 != 0);
        refuse(is_lacking, || {
            format!(
                "an image of {width}x{height}x{z} texels of {} channels in {} levels",
                plan.channels, plan.levels
            )
        })?;
        Ok(vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(ty)
            .format(plan.format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(plan.levels)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage))
    }

    pub(super) fn download(&self, commands: vk::CommandBuffer, image: &Image<'_>) {
        let (Image { raw, staging, regions, .. }, general) = (image, vk::ImageLayout::GENERAL);
        unsafe { self.device.raw.cmd_copy_image_to_buffer(commands, *raw, general, staging.raw, regions) }
    }

    pub(super) fn begin(&self) -> VkResult<vk::CommandBuffer> {
        let raw = &self.device.raw;
        let pool = unsafe { raw.create_command_pool(&Default::default(), None) };
        let pool = self.keep(pool, ash::Device::destroy_command_pool)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { raw.allocate_command_buffers(&info) }?[0];
        unsafe { raw.begin_command_buffer(commands, &Default::default()) }?;
        Ok(commands)
    }

    /// What follows, on the device or the host, sees all that was written before.
    pub(super) fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let all = [vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ)];
        let (before, after) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        unsafe {
            self.device.raw.cmd_pipeline_barrier(commands, before, after, Default::default(), &all, &[], &[])
        }
    }

    /// Runs the commands, and waits for them.
    pub(super) fn finish(&self, commands: vk::CommandBuffer) -> VkResult<()> {
        let Device { raw, queue, .. } = self.device;
        self.barrier(commands);
        unsafe {
            raw.end_command_buffer(commands)?;
            raw.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            raw.queue_wait_idle(*queue)
        }
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        self.clean_up.take().into_iter().rev().for_each(|destroy| destroy());
    }
}
