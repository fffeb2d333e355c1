//! Draws a pixel shader on 8x8 pixels.
//!
//! A shader may output any colour, so the colour cannot show a discard. The depth does: each pixel that survives
//! overwrites it.

use hlslsmith_reference::{Lane, SIDE};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, FunctionControl, MemoryModel,
    StorageClass,
};
use wgpu::{TextureFormat, TextureUsages};

use super::Target;
use super::device::Device;
use super::runner::{Binding, Pipeline};
use super::shader::Shader;

const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
const CLEAR_DEPTH: f32 = 1.0;
const SIZE: wgpu::Extent3d =
    wgpu::Extent3d { width: SIDE as u32, height: SIDE as u32, depth_or_array_layers: 1 };
/// The results hold the colours and then the depths, in padded rows.
const ROW_WORDS: usize = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 4;
const IMAGE_WORDS: usize = SIDE * ROW_WORDS;

pub(super) struct Draw {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    colour: wgpu::TextureView,
    depth: wgpu::TextureView,
    results: wgpu::Buffer,
}

impl Draw {
    pub(super) fn new(device: &Device, shader: &Shader, constants: Binding<'_>, target: Target) -> Self {
        let format = match target {
            Target::Uint => TextureFormat::Rgba32Uint,
            Target::Int => TextureFormat::Rgba32Sint,
            Target::Float => TextureFormat::Rgba32Float,
        };
        let (layout, bindings) = device.bind(wgpu::ShaderStages::FRAGMENT, &[constants]);
        let triangle = covering_triangle().expect("its instructions are in order");
        let pipeline = device.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &device.module(&triangle),
                entry_point: Some(&triangle.entry),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &device.module(shader),
                entry_point: Some(&shader.entry),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let (colour, depth) = (attachment(device, format), attachment(device, DEPTH_FORMAT));
        Self { pipeline, bindings, colour, depth, results: device.results(2 * 4 * IMAGE_WORDS as u64) }
    }
}

impl Pipeline for Draw {
    fn record(&self, encoder: &mut wgpu::CommandEncoder) -> &wgpu::Buffer {
        let store = wgpu::StoreOp::Store;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.colour,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(CLEAR_DEPTH), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);

        for (view, start) in [(&self.colour, 0), (&self.depth, IMAGE_WORDS)] {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 4 * start as u64,
                bytes_per_row: Some(4 * ROW_WORDS as u32),
                rows_per_image: None,
            };
            let destination = wgpu::TexelCopyBufferInfo { buffer: &self.results, layout };
            encoder.copy_texture_to_buffer(view.texture().as_image_copy(), destination, SIZE);
        }
        &self.results
    }

    fn lane(&self, results: &[u32], lane: usize) -> Lane {
        let (row, x) = (lane / SIDE * ROW_WORDS, lane % SIDE);
        let colour: [u32; 4] = std::array::from_fn(|k| results[row + 4 * x + k]);
        let is_untouched = colour == [0; 4] && results[IMAGE_WORDS + row + x] == CLEAR_DEPTH.to_bits();
        if is_untouched { Lane::Discarded } else { Lane::Value(colour.map(Some)) }
    }
}

fn attachment(device: &Device, format: TextureFormat) -> wgpu::TextureView {
    let texture = device.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

/// A vertex shader whose one triangle covers the target at depth 0, so that no edge splits a quad of pixels.
fn covering_triangle() -> Result<Shader, dr::Error> {
    let mut b = Builder::new();
    b.set_version(1, 0);
    b.capability(Capability::Shader);
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let (void, boolean, uint, float) =
        (b.type_void(), b.type_bool(), b.type_int(32, 0), b.type_float(32, None));
    let float4 = b.type_vector(float, 4);
    let [index, position] = [
        (StorageClass::Input, uint, BuiltIn::VertexIndex),
        (StorageClass::Output, float4, BuiltIn::Position),
    ]
    .map(|(class, ty, built_in)| {
        let pointer = b.type_pointer(None, class, ty);
        let variable = b.variable(pointer, None, class, None);
        b.decorate(variable, Decoration::BuiltIn, [built_in.into()]);
        variable
    });
    let [near, far, z, w] = [-1f32, 3.0, 0.0, 1.0].map(|value| b.constant_bit32(float, value.to_bits()));
    let [second, third] = [1, 2].map(|vertex| b.constant_bit32(uint, vertex));

    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    let vertex = b.load(uint, None, index, None, [])?;
    let mut far_at = |corner| {
        let is_corner = b.i_equal(boolean, None, vertex, corner)?;
        b.select(float, None, is_corner, far, near)
    };
    let (x, y) = (far_at(second)?, far_at(third)?);
    let corner = b.composite_construct(float4, None, [x, y, z, w])?;
    b.store(position, corner, None, [])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(ExecutionModel::Vertex, main, "main", [index, position]);
    Ok(Shader {
        words: b.module().assemble(),
        entry: "main".into(),
        threads: [1; 3],
        needs_scalar_layout: false,
    })
}
