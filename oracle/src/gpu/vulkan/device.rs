//! Chooses an adapter and opens it.

use ash::vk;
use pollster::block_on;
use wgpu::hal::api::Vulkan;
use wgpu::{Adapter, AdapterInfo, Backends, DeviceType};

use crate::gpu::GpuError;

pub(super) struct Device {
    pub(super) raw: ash::Device,
    pub(super) instance: ash::Instance,
    pub(super) physical: vk::PhysicalDevice,
    /// The first of family 0, which draws and computes on every driver.
    pub(super) queue: vk::Queue,
    pub(super) name: String,
    /// The minor number of the Vulkan version.
    pub(super) vulkan: u32,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) features: Features,
    pub(super) subgroups: Subgroups,
    /// It owns the instance.
    _adapter: Adapter,
}

#[derive(Default)]
pub(super) struct Subgroups {
    pub(super) size: u32,
    /// Each pipeline may get another size, unless it asks for one.
    pub(super) varies: bool,
    pub(super) stages: vk::ShaderStageFlags,
    pub(super) operations: vk::SubgroupFeatureFlags,
    /// Maximal reconvergence is enabled.
    pub(super) reconverge: bool,
}

/// All that the device has in each version of Vulkan, and all are enabled. The links between them are cleared.
#[derive(Default)]
pub(super) struct Features {
    pub(super) v0: vk::PhysicalDeviceFeatures,
    pub(super) v1: vk::PhysicalDeviceVulkan11Features<'static>,
    pub(super) v2: vk::PhysicalDeviceVulkan12Features<'static>,
    pub(super) v3: vk::PhysicalDeviceVulkan13Features<'static>,
}

/// The names of the adapters that the Vulkan loader offers, the preferred one first.
pub fn adapters() -> Vec<String> {
    ranked_adapters().iter().map(|adapter| name(&adapter.get_info())).collect()
}

fn ranked_adapters() -> Vec<Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: Backends::VULKAN,
        // SwiftShader and lavapipe may lack a conformance version. Debug builds must not add layers.
        flags: wgpu::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let mut adapters = block_on(instance.enumerate_adapters(Backends::VULKAN));
    adapters.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu => 2,
            // Of the software drivers, it has the fewest bugs of its own.
            _ if info.name.contains("SwiftShader") => 3,
            _ => 4,
        }
    });
    adapters
}

fn name(info: &AdapterInfo) -> String {
    let parts = [&info.name, &info.driver, &info.driver_info].map(String::as_str);
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

impl Device {
    pub(super) fn open(wanted: Option<&str>) -> Result<Self, GpuError> {
        let adapters = ranked_adapters();
        if adapters.is_empty() {
            return Err(GpuError::NoDriver("the Vulkan loader is missing or found no device".into()));
        }
        let names: Vec<String> = adapters.iter().map(|adapter| name(&adapter.get_info())).collect();
        let wanted = wanted.unwrap_or_default();
        let Some(index) = names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()))
        else {
            return Err(GpuError::NoDriver(format!("`{wanted}` matches none of: {}", names.join("; "))));
        };
        let name = &names[index];
        Self::create(&adapters[index], name).map_err(|error| GpuError::NoDriver(format!("{name}: {error}")))
    }

    fn create(adapter: &Adapter, name: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let hal = unsafe { adapter.as_hal::<Vulkan>() }.ok_or("not a Vulkan adapter")?;
        let (instance, physical) = (hal.shared_instance().raw_instance().clone(), hal.raw_physical_device());
        let properties = hal.physical_device_capabilities().properties();
        let vulkan = vk::api_version_minor(properties.api_version).min(3);

        let mut features = Features {
            v0: unsafe { instance.get_physical_device_features(physical) },
            ..Features::default()
        };
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let subgroups = Subgroups::of(&instance, physical, vulkan)?;
        let extensions = [ash::khr::shader_maximal_reconvergence::NAME.as_ptr()];
        let mut maximal = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
        let mut info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features.v0);
        if vulkan >= 2 {
            let mut all = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut features.v1)
                .push_next(&mut features.v2);
            if vulkan >= 3 {
                all = all.push_next(&mut features.v3);
            }
            if subgroups.reconverge {
                (all, info) = (all.push_next(&mut maximal), info.enabled_extension_names(&extensions));
            }
            unsafe { instance.get_physical_device_features2(physical, &mut all) };
            info.p_next = all.p_next;
        }
        let raw = unsafe { instance.create_device(physical, &info, None) }?;
        [features.v1.p_next, features.v2.p_next, features.v3.p_next] = [std::ptr::null_mut(); 3];
        Ok(Self {
            queue: unsafe { raw.get_device_queue(0, 0) },
            raw,
            instance,
            physical,
            name: name.into(),
            vulkan,
            limits: properties.limits,
            subgroups,
            features,
            _adapter: adapter.clone(),
        })
    }
}

impl Subgroups {
    /// A device of Vulkan 1.1 or older counts as having none.
    fn of(instance: &ash::Instance, physical: vk::PhysicalDevice, vulkan: u32) -> Result<Self, vk::Result> {
        if vulkan < 2 {
            return Ok(Self::default());
        }
        let (mut own, mut sizes) = (
            vk::PhysicalDeviceSubgroupProperties::default(),
            vk::PhysicalDeviceSubgroupSizeControlProperties::default(),
        );
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut own);
        if vulkan >= 3 {
            all = all.push_next(&mut sizes);
        }
        // SAFETY: the device is this instance's, and its version has each structure in the chain.
        let extensions = unsafe {
            instance.get_physical_device_properties2(physical, &mut all);
            instance.enumerate_device_extension_properties(physical)?
        };
        Ok(Self {
            size: own.subgroup_size,
            varies: sizes.min_subgroup_size != sizes.max_subgroup_size,
            stages: if sizes.min_subgroup_size == sizes.max_subgroup_size {
                own.supported_stages
            } else {
                own.supported_stages & sizes.required_subgroup_size_stages
            },
            operations: own.supported_operations,
            reconverge: extensions
                .iter()
                .any(|it| it.extension_name_as_c_str() == Ok(ash::khr::shader_maximal_reconvergence::NAME)),
        })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        unsafe { self.raw.destroy_device(None) }
    }
}
