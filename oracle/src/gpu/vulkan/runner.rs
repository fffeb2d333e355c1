//! Builds a shader's pipeline once, and runs it in each environment.

use std::ffi::CString;

use ash::vk;
use hlslsmith_machine::{Environment, Filter, Slot, Stage};
use rspirv::dr;

use super::device::Device;
use super::draw::Draw;
use super::resources::{Object, contents_of, descriptor_type};
use super::scope::Scope;
use crate::gpu::shader::{feeder, parse, recorded};
use crate::gpu::{Form, GpuError, Job, Readback, Shader, unsupported};

/// An open Vulkan device.
pub struct Gpu {
    device: Device,
}

impl Gpu {
    /// Opens the first of the [`adapters`](super::adapters) whose name contains `adapter`, in any letter case.
    /// Real GPUs come first, then SwiftShader, then other software drivers.
    pub fn open(adapter: Option<&str>) -> Result<Self, GpuError> {
        Ok(Self { device: Device::open(adapter)? })
    }

    /// The adapter, its driver and the driver's version.
    pub fn name(&self) -> String {
        self.device.name.clone()
    }

    /// Runs valid SPIR-V from any compiler in each of the job's environments.
    pub fn run(&mut self, job: &Job) -> Result<Vec<Readback>, GpuError> {
        let (Job { shader, environments }, module) = (job, parse(&job.shader.words)?);
        self.device.check_shader(shader, &module)?;
        environments.iter().try_for_each(|it| self.device.check_environment(shader.stage, it))?;
        // A loss from before is not this shader's doing.
        unsafe { self.device.raw.device_wait_idle() }?;
        let scope = Scope::new(&self.device);
        let pipeline = Pipeline::new(&scope, shader, &module)?;
        environments.iter().map(|environment| pipeline.run(&Scope::new(&self.device), environment)).collect()
    }
}

struct Pipeline<'a> {
    shader: &'a Shader,
    raw: vk::Pipeline,
    layout: vk::PipelineLayout,
    set_layout: vk::DescriptorSetLayout,
    sizes: Vec<vk::DescriptorPoolSize>,
    draw: Option<Draw<'a>>,
}

fn not_built(error: vk::Result) -> GpuError {
    GpuError::Driver(format!("it could not build the pipeline: {error}"))
}

impl<'a> Pipeline<'a> {
    fn new(scope: &Scope<'_>, shader: &'a Shader, module: &dr::Module) -> Result<Self, GpuError> {
        use vk::ShaderStageFlags as Stages;
        let device = &scope.device.raw;
        let visibility = match shader.stage {
            Stage::Pixel => Stages::FRAGMENT,
            Stage::Vertex => Stages::VERTEX,
            Stage::Compute { .. } => Stages::COMPUTE,
        };
        // The last is for the record of a vertex shader. It also keeps the set from being empty.
        let forms = shader.descriptors.iter().map(|it| (it.form, it.views.len())).chain([(Form::Storage, 1)]);
        let size = |(form, count)| vk::DescriptorPoolSize {
            ty: descriptor_type(form),
            descriptor_count: count as u32,
        };
        let sizes: Vec<_> = forms.map(size).collect();
        let binding = |(size, number): (&vk::DescriptorPoolSize, u32)| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number).stage_flags(visibility);
            binding.descriptor_type(size.ty).descriptor_count(size.descriptor_count)
        };
        let bindings: Vec<_> = sizes
            .iter()
            .zip(shader.descriptors.iter().map(|it| it.binding).chain([shader.spare_binding()]))
            .map(binding)
            .collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layout = unsafe { device.create_descriptor_set_layout(&info, None) };
        let sets = [scope.keep(set_layout, ash::Device::destroy_descriptor_set_layout)?];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
        let layout = scope.keep(
            unsafe { device.create_pipeline_layout(&info, None) },
            ash::Device::destroy_pipeline_layout,
        )?;

        let entry = CString::new(&*shader.entry).expect("a zero ends a string of SPIR-V");
        let stage = |stage, words: &[u32], entry| {
            let module = unsafe {
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)
            };
            let module = scope.keep(module, ash::Device::destroy_shader_module).map_err(not_built)?;
            Ok::<_, GpuError>(
                vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(entry),
            )
        };
        let own = |words: Result<Vec<u32>, dr::Error>| words.or_else(|error| unsupported(error.to_string()));
        let stages = match shader.stage {
            Stage::Compute { .. } => vec![stage(visibility, &shader.words, &entry)?],
            Stage::Vertex => vec![stage(visibility, &own(recorded(shader, module))?, &entry)?],
            Stage::Pixel => vec![
                stage(Stages::VERTEX, &own(feeder(&shader.inputs))?, c"main")?,
                stage(visibility, &shader.words, &entry)?,
            ],
        };
        let draw = (visibility != Stages::COMPUTE).then(|| Draw::new(scope, shader)).transpose()?;
        let built = match &draw {
            Some(draw) => draw.pipeline(device, &stages, layout),
            None => {
                let subgroups = &scope.device.subgroups;
                let mut size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
                    .required_subgroup_size(subgroups.size);
                let is_pinned = subgroups.varies && super::requirements::has_subgroups(module);
                let stage = if is_pinned { stages[0].push_next(&mut size) } else { stages[0] };
                let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
                unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
            }
        };
        let built = built.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        let raw = scope.keep(built, ash::Device::destroy_pipeline).map_err(not_built)?;
        Ok(Self { shader, raw, layout, set_layout: sets[0], sizes, draw })
    }

    fn new_set(&self, scope: &Scope<'_>) -> Result<vk::DescriptorSet, GpuError> {
        let device = &scope.device.raw;
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&self.sizes);
        let pool = scope.keep(
            unsafe { device.create_descriptor_pool(&info, None) },
            ash::Device::destroy_descriptor_pool,
        )?;
        let layouts = [self.set_layout];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        Ok(unsafe { device.allocate_descriptor_sets(&info) }?[0])
    }

    fn run(&self, scope: &Scope<'_>, environment: &Environment) -> Result<Readback, GpuError> {
        let (device, shader) = (&scope.device.raw, self.shader);
        let (commands, set) = (scope.begin()?, self.new_set(scope)?);
        let filters = environment.views.iter().any(|it| it.sampler.filters.contains(&Filter::Linear));
        let mut written = Vec::new();
        for descriptor in &shader.descriptors {
            let contents = contents_of(descriptor, environment);
            let objects = contents.iter().map(|it| scope.object(commands, descriptor.form, it, filters));
            let objects: Vec<_> = objects.collect::<Result<_, _>>()?;
            scope.write(set, descriptor.binding, descriptor.form, &objects);
            if descriptor.is_writable {
                let elements = descriptor.views.iter().zip(contents).zip(objects);
                written
                    .extend(elements.map(|((&view, contents), object)| (descriptor, view, contents, object)));
            }
        }
        let recorded = if shader.stage == Stage::Vertex { environment.invocations(shader.stage) } else { 0 };
        let record = vec![0; (4 * shader.outputs.len() * recorded as usize).max(1)];
        let record = scope.buffer(&record, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        scope.write(set, shader.spare_binding(), Form::Storage, &[Object::Buffer(record)]);

        let point = if self.draw.is_some() {
            vk::PipelineBindPoint::GRAPHICS
        } else {
            vk::PipelineBindPoint::COMPUTE
        };
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.raw);
            device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[set], &[]);
        }
        let targets = match &self.draw {
            Some(draw) => draw.record(scope, commands, environment)?,
            None => {
                let [x, y, z] = environment.extent;
                scope.barrier(commands);
                unsafe { device.cmd_dispatch(commands, x, y, z) };
                Vec::new()
            }
        };
        scope.barrier(commands);
        let images =
            written.iter().filter_map(|it| if let Object::Image(image) = &it.3 { Some(image) } else { None });
        images.chain(&targets).for_each(|image| scope.download(commands, image));
        scope.finish(commands)?;

        let mut readback = match (&self.draw, shader.stage) {
            (Some(draw), Stage::Pixel) => draw.read(&targets),
            _ => Readback { outputs: vertices(shader, &record.read()), ..Readback::default() },
        };
        for (descriptor, view, contents, object) in written {
            let words = object.read(descriptor.form, &contents);
            if descriptor.is_counter {
                readback.counters.push((view, words[0]));
            } else {
                readback.views.push((view, words));
            }
        }
        Ok(readback)
    }
}

/// The outputs in the record of a vertex shader.
fn vertices(shader: &Shader, record: &[u32]) -> Vec<(Slot, Vec<[u32; 4]>)> {
    let mut outputs: Vec<(Slot, Vec<[u32; 4]>)> = Vec::new();
    for (number, wire) in shader.outputs.iter().enumerate() {
        let values = record.chunks(4).skip(number).step_by(shader.outputs.len());
        let index = outputs.iter().position(|(slot, _)| *slot == wire.slot).unwrap_or_else(|| {
            outputs.push((wire.slot, vec![[0; 4]; values.len()]));
            outputs.len() - 1
        });
        let (start, width) = (usize::from(wire.component), usize::from(wire.width));
        for (row, value) in outputs[index].1.iter_mut().zip(values) {
            row[start..start + width].copy_from_slice(&value[..width]);
        }
    }
    outputs
}
