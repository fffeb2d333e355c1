//! Draws a pixel shader over its targets, or runs a vertex shader on a strip that is never rasterised.
//!
//! Without inputs, one triangle covers all pixels, so that no edge splits a quad. With them, each pixel is a point of
//! its own: only then does it get exactly the environment's values, which need not lie in a plane.
//!
//! A pixel is discarded if every target and the depth still hold what they started with.

use ash::vk;
use hlslsmith_machine::{Environment, Kind, Slot, Stage};

use super::resources::format;
use super::scope::{Blueprint, Image, Scope};
use crate::gpu::{GpuError, Readback, Shader};

/// A float between 0 and 1 that no shader is likely to give.
const UNTOUCHED: u32 = 0x3f2b_5d17;
const COVERING_TRIANGLE: [[f32; 2]; 3] = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];

pub(super) struct Draw<'a> {
    shader: &'a Shader,
    pass: vk::RenderPass,
    /// The render targets and then the depth. A vertex shader has neither.
    attachments: Vec<(Slot, vk::Format)>,
    /// The attachment at each location.
    colours: Vec<vk::AttachmentReference>,
}

impl<'a> Draw<'a> {
    pub(super) fn new(scope: &Scope<'_>, shader: &'a Shader) -> Result<Self, GpuError> {
        let general = vk::ImageLayout::GENERAL;
        let reference = |attachment: u32| vk::AttachmentReference { attachment, layout: general };
        let (mut attachments, mut colours) = (Vec::new(), Vec::new());
        for wire in &shader.outputs {
            let Slot::Target(target) = wire.slot else { continue };
            colours.resize(colours.len().max(target as usize + 1), reference(vk::ATTACHMENT_UNUSED));
            colours[target as usize] = reference(attachments.len() as u32);
            attachments.push((wire.slot, format(wire.kind, 4)));
        }
        let depth = reference(attachments.len() as u32);
        let mut subpass = vk::SubpassDescription::default().color_attachments(&colours);
        if shader.stage == Stage::Pixel {
            attachments.push((Slot::Depth, vk::Format::D32_SFLOAT));
            subpass = subpass.depth_stencil_attachment(&depth);
        }
        let describe = |&(_, format)| {
            let it =
                vk::AttachmentDescription::default().format(format).samples(vk::SampleCountFlags::TYPE_1);
            it.initial_layout(general).final_layout(general)
        };
        let (descriptions, subpasses) = (attachments.iter().map(describe).collect::<Vec<_>>(), [subpass]);
        let info = vk::RenderPassCreateInfo::default().attachments(&descriptions).subpasses(&subpasses);
        let pass = unsafe { scope.device.raw.create_render_pass(&info, None) };
        Ok(Self { shader, pass: scope.keep(pass, ash::Device::destroy_render_pass)?, attachments, colours })
    }

    fn has_points(&self) -> bool {
        self.shader.stage == Stage::Pixel && !self.shader.inputs.is_empty()
    }

    pub(super) fn pipeline(
        &self,
        device: &ash::Device,
        stages: &[vk::PipelineShaderStageCreateInfo<'_>],
        layout: vk::PipelineLayout,
    ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
        let (inputs, is_pixel) = (&self.shader.inputs, self.shader.stage == Stage::Pixel);
        let attribute = |location, kind, place: u32| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format: format(kind, 4),
            offset: 16 * place,
        };
        let others = inputs
            .iter()
            .zip(1..)
            .map(|(it, place)| attribute(if is_pixel { place } else { it.location }, it.kind, place));
        let attributes: Vec<_> =
            is_pixel.then(|| attribute(0, Kind::Float, 0)).into_iter().chain(others).collect();
        // Each point is an instance, so that each is primitive 0.
        let (input_rate, topology) = match self.has_points() {
            true => (vk::VertexInputRate::INSTANCE, vk::PrimitiveTopology::POINT_LIST),
            false => (vk::VertexInputRate::VERTEX, vk::PrimitiveTopology::TRIANGLE_STRIP),
        };
        let buffers = [vk::VertexInputBindingDescription {
            binding: 0,
            stride: 16 * (inputs.len() as u32 + 1),
            input_rate,
        }];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .rasterizer_discard_enable(!is_pixel)
            .front_face(vk::FrontFace::CLOCKWISE)
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::ALWAYS);
        let plain =
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = vec![plain; self.colours.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .render_pass(self.pass);
        unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
    }

    /// For each vertex, a position and then four words for each input.
    fn vertices(&self, environment: &Environment) -> Vec<Vec<u32>> {
        let (Shader { stage, inputs, .. }, [width, height, _]) = (self.shader, environment.extent);
        let position = |[x, y]: [f32; 2]| [x, y, 0.0, 1.0].map(f32::to_bits);
        if *stage == Stage::Pixel && !self.has_points() {
            return COVERING_TRIANGLE.map(|corner| position(corner).to_vec()).into();
        }
        let centre = |pixel: u32, side: u32| (2 * pixel + 1) as f32 / side as f32 - 1.0;
        let vertex = |number: u32| {
            let values =
                inputs.iter().flat_map(|it| (0..4).map(|k| environment.input(*stage, it.slot, k, number)));
            position([centre(number % width, width), centre(number / width, height)])
                .into_iter()
                .chain(values)
                .collect()
        };
        (0..environment.invocations(*stage) as u32).map(vertex).collect()
    }

    /// Gives the images of the attachments.
    pub(super) fn record<'s>(
        &self,
        scope: &'s Scope<'_>,
        commands: vk::CommandBuffer,
        environment: &Environment,
    ) -> Result<Vec<Image<'s>>, GpuError> {
        let device = &scope.device.raw;
        let size @ [width, height, _] = if self.attachments.is_empty() { [1; 3] } else { environment.extent };
        let image = |&(slot, format)| {
            let (channels, usage) = match slot {
                Slot::Depth => (1, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT),
                _ => (4, vk::ImageUsageFlags::COLOR_ATTACHMENT),
            };
            let plan =
                Blueprint { view: vk::ImageViewType::TYPE_2D, format, channels, usage, size, levels: 1 };
            scope.image(commands, &plan, &vec![UNTOUCHED; (width * height * channels) as usize])
        };
        let images: Vec<_> = self.attachments.iter().map(image).collect::<Result<_, _>>()?;
        let views: Vec<_> = images.iter().map(|image| image.view).collect();
        let info = vk::FramebufferCreateInfo::default().render_pass(self.pass).attachments(&views);
        let frame = unsafe { device.create_framebuffer(&info.width(width).height(height).layers(1), None) };
        let frame = scope.keep(frame, ash::Device::destroy_framebuffer)?;

        let vertices = self.vertices(environment);
        let buffer = scope.buffer(&vertices.concat(), vk::BufferUsageFlags::VERTEX_BUFFER)?;
        let (vertices, instances) = if self.has_points() { (1, vertices.len()) } else { (vertices.len(), 1) };
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let begin =
            vk::RenderPassBeginInfo::default().render_pass(self.pass).framebuffer(frame).render_area(area);
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        scope.barrier(commands);
        unsafe {
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
            device.cmd_bind_vertex_buffers(commands, 0, &[buffer.raw], &[0]);
            device.cmd_draw(commands, vertices as u32, instances as u32, 0, 0);
            device.cmd_end_render_pass(commands);
        }
        Ok(images)
    }

    /// The pixels in the images that [`record`](Self::record) gave.
    pub(super) fn read(&self, images: &[Image<'_>]) -> Readback {
        let pixels = |(&(slot, _), image): (&(Slot, _), &Image<'_>)| match image.staging.read() {
            words if slot == Slot::Depth => (slot, words.into_iter().map(|depth| [depth; 4]).collect()),
            words => (slot, words.as_chunks().0.to_vec()),
        };
        let outputs: Vec<(Slot, Vec<[u32; 4]>)> = self.attachments.iter().zip(images).map(pixels).collect();
        let witnesses =
            || outputs.iter().filter(|(slot, _)| *slot != Slot::Depth || !self.shader.hides_discards);
        let is_discarded = |pixel: usize| witnesses().all(|(_, pixels)| pixels[pixel] == [UNTOUCHED; 4]);
        let discarded = (0..outputs[0].1.len()).map(is_discarded).collect();
        Readback { outputs, discarded, ..Readback::default() }
    }
}
