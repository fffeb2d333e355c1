//! Chooses an adapter and opens it.

use std::sync::{Arc, OnceLock};

use ash::vk;
use pollster::block_on;
use wgpu::hal::api::Vulkan;
use wgpu::{Adapter, AdapterInfo, Backends, DeviceType};

use super::GpuError;

pub(super) struct Device {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) name: String,
    /// The minor number of the Vulkan version.
    pub(super) vulkan: u32,
    pub(super) has_scalar_layout: bool,
    /// Why wgpu gave the device up, which it does on any failure of the driver. No error scope shows that.
    pub(super) lost: Arc<OnceLock<String>>,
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

    /// Goes below wgpu's own call, which cannot enable the features that two forms of `discard` and Direct3D's
    /// packing need.
    fn create(adapter: &Adapter, name: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::PASSTHROUGH_SHADERS,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        // SAFETY: the adapter is only borrowed, never destroyed.
        let raw = unsafe { adapter.as_hal::<Vulkan>() }.ok_or("not a Vulkan adapter")?;
        let vulkan = vk::api_version_minor(raw.physical_device_capabilities().properties().api_version);

        let mut demote = vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures::default()
            .shader_demote_to_helper_invocation(true);
        let mut terminate =
            vk::PhysicalDeviceShaderTerminateInvocationFeatures::default().shader_terminate_invocation(true);
        let mut scalar = vk::PhysicalDeviceScalarBlockLayoutFeatures::default();
        if vulkan >= 2 {
            let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut scalar);
            // SAFETY: the device belongs to this instance, and knows both structures since Vulkan 1.2.
            unsafe {
                raw.shared_instance()
                    .raw_instance()
                    .get_physical_device_features2(raw.raw_physical_device(), &mut features)
            };
        }
        let has_scalar_layout = scalar.scalar_block_layout == vk::TRUE;
        let (demote, terminate, scalar) = (&mut demote, &mut terminate, &mut scalar);
        let enable: Box<wgpu::hal::vulkan::CreateDeviceCallback<'_>> = Box::new(move |arguments| {
            if vulkan >= 3 {
                *arguments.create_info = arguments.create_info.push_next(demote).push_next(terminate);
            }
            if has_scalar_layout {
                *arguments.create_info = arguments.create_info.push_next(scalar);
            }
        });
        // SAFETY: the callback only adds features that the device has, as all with Vulkan 1.3 have the first two, and the device that
        // wgpu adopts was made from this adapter with this descriptor.
        let (device, queue) = unsafe {
            let opened = raw.open_with_callback(
                descriptor.required_features,
                &descriptor.required_limits,
                &descriptor.memory_hints,
                Some(enable),
            )?;
            adapter.create_device_from_hal(opened, &descriptor)?
        };
        let lost = Arc::new(OnceLock::new());
        let cause = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, message| drop(cause.set(message)));
        Ok(Self { device, queue, name: name.into(), vulkan, has_scalar_layout, lost })
    }
}
