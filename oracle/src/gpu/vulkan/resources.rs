//! Puts the contents of an environment's views on the device, in the forms that the code declares.

use ash::vk;
use hlslsmith_machine::{Addressing, Comparison, Contents, Dimension, Environment, Filter, Kind, Sampler};

use super::requirements::refuse;
use super::scope::{Blueprint, Buffer, Image, Scope};
use crate::gpu::{Descriptor, Form, GpuError, Texels, unsupported};

/// The most that Direct3D allows in a constant buffer.
const CONSTANT_WORDS: u32 = 16384;

/// One element of a descriptor.
pub(super) enum Object<'s> {
    Buffer(Buffer<'s>),
    TexelBuffer(Buffer<'s>, vk::BufferView),
    Image(Image<'s>),
    Sampler(vk::Sampler),
}

pub(super) fn descriptor_type(form: Form) -> vk::DescriptorType {
    use vk::DescriptorType as Type;
    match form {
        Form::Uniform => Type::UNIFORM_BUFFER,
        Form::Storage => Type::STORAGE_BUFFER,
        Form::Sampler { .. } => Type::SAMPLER,
        Form::Texels(it) => match (it.dimension, it.is_storage) {
            (Dimension::Buffer, false) => Type::UNIFORM_TEXEL_BUFFER,
            (Dimension::Buffer, true) => Type::STORAGE_TEXEL_BUFFER,
            (_, false) => Type::SAMPLED_IMAGE,
            (_, true) => Type::STORAGE_IMAGE,
        },
    }
}

/// Of one, two or four channels.
pub(super) fn format(kind: Kind, channels: u32) -> vk::Format {
    use vk::Format as F;
    let formats = match kind {
        Kind::Uint => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT],
        Kind::Int => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT],
        Kind::Float => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT],
    };
    formats[channels.ilog2() as usize]
}

/// The channels that `contents` have on the device. Few devices have formats of three.
fn channels(texels: Texels, contents: &Contents) -> u32 {
    texels.channels.unwrap_or(contents.channels.next_power_of_two())
}

/// The same texels with more or fewer channels. A new one is 0, or 1 for w.
fn with_channels(words: &[u32], from: u32, to: u32, kind: Kind) -> Vec<u32> {
    let missing = [0, 0, 0, if kind == Kind::Float { 1f32.to_bits() } else { 1 }];
    let texels = words.chunks(from as usize);
    texels.flat_map(|texel| (0..to as usize).map(|k| *texel.get(k).unwrap_or(&missing[k]))).collect()
}

impl Object<'_> {
    /// What it holds once the device has finished, as words of the `contents` that it was made from.
    pub(super) fn read(&self, form: Form, contents: &Contents) -> Vec<u32> {
        let words = match self {
            Self::Buffer(buffer) | Self::TexelBuffer(buffer, _) => buffer.read(),
            Self::Image(image) => image.staging.read(),
            Self::Sampler(_) => Vec::new(),
        };
        match form {
            Form::Texels(it) => with_channels(&words, channels(it, contents), contents.channels, it.kind),
            _ => words,
        }
    }
}

/// What each element of a descriptor holds at the start.
pub(super) fn contents_of(descriptor: &Descriptor, environment: &Environment) -> Vec<Contents> {
    let one = |contents: &Contents| match descriptor.is_counter {
        true => Contents { words: vec![contents.counter], channels: 1, size: [1; 3], ..*contents },
        false => contents.clone(),
    };
    descriptor.views.iter().map(|&view| one(environment.contents(view))).collect()
}

impl Scope<'_> {
    /// `filters` says whether any sampler of the run is linear.
    pub(super) fn object(
        &self,
        commands: vk::CommandBuffer,
        form: Form,
        contents: &Contents,
        filters: bool,
    ) -> Result<Object<'_>, GpuError> {
        let (limits, length) = (&self.device.limits, contents.words.len());
        let fits = |bytes: u32| refuse(length > bytes as usize / 4, || format!("a buffer of {length} words"));
        Ok(match form {
            Form::Uniform => {
                fits(limits.max_uniform_buffer_range)?;
                // Code that packs its constants more loosely than the source reads zeros after them.
                let mut words = contents.words.clone();
                words.resize(length.max(CONSTANT_WORDS.min(limits.max_uniform_buffer_range / 4) as usize), 0);
                Object::Buffer(self.buffer(&words, vk::BufferUsageFlags::UNIFORM_BUFFER)?)
            }
            Form::Storage => {
                fits(limits.max_storage_buffer_range)?;
                Object::Buffer(self.buffer(&contents.words, vk::BufferUsageFlags::STORAGE_BUFFER)?)
            }
            Form::Sampler { compares } => Object::Sampler(self.sampler(contents.sampler, compares)?),
            Form::Texels(texels) => self.texels(commands, texels, contents, filters)?,
        })
    }

    fn texels(
        &self,
        commands: vk::CommandBuffer,
        texels: Texels,
        contents: &Contents,
        filters: bool,
    ) -> Result<Object<'_>, GpuError> {
        use vk::{FormatFeatureFlags as Can, ImageViewType as View};
        let (channels, Texels { kind, is_storage, .. }) = (channels(texels, contents), texels);
        if channels < contents.channels {
            return unsupported("an image whose format has fewer channels than the source's texels");
        }
        let is_depth =
            || channels == 1 && contents.words.iter().all(|&it| (0.0..=1.0).contains(&f32::from_bits(it)));
        if texels.is_compared && !is_depth() {
            return unsupported("a comparison with a texture that is not one channel of depths from 0 to 1");
        }
        let format = if texels.is_compared { vk::Format::D32_SFLOAT } else { format(kind, channels) };
        let words = with_channels(&contents.words, contents.channels, channels, kind);
        let device = self.device;
        let can = unsafe { device.instance.get_physical_device_format_properties(device.physical, format) };
        let view = match (texels.dimension, texels.is_layered) {
            (Dimension::Buffer, _) => {
                let (feature, usage) = match is_storage {
                    true => (Can::STORAGE_TEXEL_BUFFER, vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER),
                    false => (Can::UNIFORM_TEXEL_BUFFER, vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER),
                };
                let length = words.len() as u32 / channels;
                let is_lacking = !can.buffer_features.contains(feature)
                    || length > device.limits.max_texel_buffer_elements;
                refuse(is_lacking, || format!("a texel buffer of {length} {kind}{channels}"))?;
                let buffer = self.buffer(&words, usage)?;
                let info = vk::BufferViewCreateInfo::default().buffer(buffer.raw).format(format);
                let view = unsafe { device.raw.create_buffer_view(&info.range(vk::WHOLE_SIZE), None) };
                return Ok(Object::TexelBuffer(buffer, self.keep(view, ash::Device::destroy_buffer_view)?));
            }
            (Dimension::Line, false) => View::TYPE_1D,
            (Dimension::Line, true) => View::TYPE_1D_ARRAY,
            (Dimension::Plane, false) => View::TYPE_2D,
            (Dimension::Plane, true) => View::TYPE_2D_ARRAY,
            (Dimension::Volume, _) => View::TYPE_3D,
            (Dimension::Cube, false) => View::CUBE,
            (Dimension::Cube, true) => View::CUBE_ARRAY,
        };
        let is_filtered = filters && kind == Kind::Float && !is_storage && !texels.is_compared;
        let what = || "linear filtering of 32-bit floats".into();
        refuse(is_filtered && !can.optimal_tiling_features.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR), what)?;
        let usage = if is_storage { vk::ImageUsageFlags::STORAGE } else { vk::ImageUsageFlags::SAMPLED };
        let plan = Blueprint { view, format, channels, usage, size: contents.size, levels: contents.levels };
        self.image(commands, &plan, &words).map(Object::Image)
    }

    fn sampler(&self, sampler: Sampler, compares: bool) -> Result<vk::Sampler, GpuError> {
        use vk::{CompareOp as Op, SamplerAddressMode as Mode};
        let [minifying, magnifying, between] = sampler.filters.map(|filter| match filter {
            Filter::Point => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
            Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
        });
        let [u, v, w] = sampler.addressing.map(|addressing| match addressing {
            Addressing::Clamp => Mode::CLAMP_TO_EDGE,
            Addressing::Wrap => Mode::REPEAT,
            Addressing::Mirror => Mode::MIRRORED_REPEAT,
            Addressing::Border => Mode::CLAMP_TO_BORDER,
        });
        let comparison = match sampler.comparison {
            Comparison::Never => Op::NEVER,
            Comparison::Less => Op::LESS,
            Comparison::Equal => Op::EQUAL,
            Comparison::LessEqual => Op::LESS_OR_EQUAL,
            Comparison::Greater => Op::GREATER,
            Comparison::NotEqual => Op::NOT_EQUAL,
            Comparison::GreaterEqual => Op::GREATER_OR_EQUAL,
            Comparison::Always => Op::ALWAYS,
        };
        let info = vk::SamplerCreateInfo::default()
            .min_filter(minifying.0)
            .mag_filter(magnifying.0)
            .mipmap_mode(between.1)
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .compare_enable(compares)
            .compare_op(comparison)
            .max_lod(vk::LOD_CLAMP_NONE);
        Ok(self.keep(unsafe { self.device.raw.create_sampler(&info, None) }, ash::Device::destroy_sampler)?)
    }

    pub(super) fn write(&self, set: vk::DescriptorSet, binding: u32, form: Form, objects: &[Object<'_>]) {
        for (object, element) in objects.iter().zip(0..) {
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding);
            let write = write.dst_array_element(element).descriptor_type(descriptor_type(form));
            let apply = |write: vk::WriteDescriptorSet<'_>| unsafe {
                self.device.raw.update_descriptor_sets(&[write], &[])
            };
            let image = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
            let whole = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
            match object {
                Object::Buffer(buffer) => apply(write.buffer_info(&[whole.buffer(buffer.raw)])),
                Object::TexelBuffer(_, view) => apply(write.texel_buffer_view(&[*view])),
                Object::Image(it) => apply(write.image_info(&[image.image_view(it.view)])),
                Object::Sampler(sampler) => apply(write.image_info(&[image.sampler(*sampler)])),
            }
        }
    }
}
