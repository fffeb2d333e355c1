//! The YAML that says what is bound where, and what must come out.

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_machine::{self as machine, Addressing, Class, Comparison, Filter};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::rule::Expectation;
use super::value::{Format, Value};

/// Of all the elements of a buffer's array.
const MOST_BYTES: usize = 1 << 24;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Pipeline {
    pub(crate) shaders: Vec<Shader>,
    buffers: Option<Vec<Buffer>>,
    #[serde(default)]
    samplers: Vec<Sampler>,
    #[serde(default)]
    pub(crate) results: Vec<Expectation>,
    descriptor_sets: Option<Vec<DescriptorSet>>,
    #[serde(default)]
    pub(crate) dispatch_parameters: Dispatch,
    runtime_settings: Option<IgnoredAny>,
    push_constants: Option<IgnoredAny>,
    acceleration_structures: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Shader {
    stage: String,
    pub(crate) entry: String,
    specialization_constants: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Dispatch {
    pub(crate) dispatch_group_count: Option<[u32; 3]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Buffer {
    pub(crate) name: String,
    pub(crate) format: Format,
    #[serde(default = "one")]
    pub(crate) channels: u32,
    #[serde(default = "one")]
    array_size: u32,
    /// A list for each element of the array, or the one list.
    data: Option<Value>,
    /// In bytes.
    #[serde(default)]
    fill_size: usize,
    fill_value: Option<Value>,
    pub(crate) output_props: Option<Image>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Image {
    pub(crate) width: u16,
    pub(crate) height: u16,
    #[serde(default = "one")]
    pub(crate) mip_levels: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Sampler {
    name: String,
    min_filter: Option<FilterMode>,
    mag_filter: Option<FilterMode>,
    address: Option<AddressMode>,
    comparison_op: Option<Comparison>,
    #[serde(default, rename = "MinLOD")]
    least_level: f32,
    #[serde(rename = "MaxLOD")]
    greatest_level: Option<f32>,
    #[serde(default, rename = "MipLODBias")]
    bias: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
enum FilterMode {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Deserialize)]
enum AddressMode {
    Clamp,
    Repeat,
    Mirror,
    Border,
    MirrorOnce,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct DescriptorSet {
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Resource {
    /// Of its buffer or its sampler.
    pub(crate) name: String,
    pub(crate) kind: Kind,
    #[serde(rename = "DirectXBinding")]
    pub(crate) binding: Option<Register>,
    tiles_mapped: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Register {
    pub(crate) register: u32,
    pub(crate) space: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(crate) enum Kind {
    Buffer,
    StructuredBuffer,
    ByteAddressBuffer,
    Texture2D,
    RWBuffer,
    RWStructuredBuffer,
    RWByteAddressBuffer,
    RWTexture2D,
    ConstantBuffer,
    Sampler,
    #[serde(other)]
    Other,
}

fn one() -> u32 {
    1
}

impl Kind {
    pub(crate) fn class(self) -> Class {
        match self {
            Self::RWBuffer | Self::RWStructuredBuffer | Self::RWByteAddressBuffer | Self::RWTexture2D => {
                Class::Write
            }
            Self::ConstantBuffer => Class::Constants,
            Self::Sampler => Class::Sampler,
            _ => Class::Read,
        }
    }
}

impl Pipeline {
    pub(crate) fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.descriptor_sets.iter().flatten().flat_map(|set| set.resources.iter().flatten())
    }

    pub(crate) fn buffer(&self, name: &str) -> Result<&Buffer> {
        self.buffers
            .iter()
            .flatten()
            .find(|buffer| buffer.name == name)
            .with_context(|| format!("there is no buffer `{name}`"))
    }

    /// The inner error is a feature that the machine lacks.
    pub(crate) fn sampler(&self, name: &str) -> Result<Result<machine::Sampler, &'static str>> {
        let sampler = self
            .samplers
            .iter()
            .find(|it| it.name == name)
            .with_context(|| format!("there is no sampler `{name}`"))?;
        let filter = |mode| if mode == Some(FilterMode::Nearest) { Filter::Point } else { Filter::Linear };
        let addressing = match sampler.address.unwrap_or(AddressMode::Clamp) {
            AddressMode::Clamp => Addressing::Clamp,
            AddressMode::Repeat => Addressing::Wrap,
            AddressMode::Mirror => Addressing::Mirror,
            AddressMode::Border => Addressing::Border,
            AddressMode::MirrorOnce => return Ok(Err("samplers that mirror once")),
        };
        if sampler.least_level != 0.0
            || sampler.bias != 0.0
            || sampler.greatest_level.is_some_and(|level| level < 16.0)
        {
            return Ok(Err("samplers that clamp or bias the level"));
        }
        Ok(Ok(machine::Sampler {
            filters: [filter(sampler.min_filter), filter(sampler.mag_filter), Filter::Point],
            addressing: [addressing; 3],
            comparison: sampler.comparison_op.unwrap_or(Comparison::Never),
        }))
    }

    /// The first thing that it needs beyond one dispatch on bound resources.
    pub(crate) fn exotic_feature(&self) -> Option<&'static str> {
        let features = [
            (self.acceleration_structures.is_some(), "ray tracing"),
            (
                self.shaders.len() != 1 || self.shaders[0].stage != "Compute",
                "offload tests of other stages than compute",
            ),
            (self.runtime_settings.is_some(), "root signatures"),
            (self.push_constants.is_some(), "push constants"),
            (self.shaders.iter().any(|it| it.specialization_constants.is_some()), "specialization constants"),
            (self.resources().any(|it| it.kind == Kind::Other), "combined image samplers"),
            (self.resources().any(|it| it.binding.is_none()), "descriptor heaps"),
            (self.resources().any(|it| it.tiles_mapped.is_some()), "tiled resources"),
        ];
        features.into_iter().find(|(is_used, _)| *is_used).map(|(_, feature)| feature)
    }
}

impl Buffer {
    /// The bytes of each element of its array.
    pub(crate) fn contents(&self) -> Result<Vec<Vec<u8>>> {
        self.encode().with_context(|| format!("in the buffer `{}`", self.name))
    }

    fn encode(&self) -> Result<Vec<Vec<u8>>> {
        let count = self.array_size as usize;
        ensure!(
            self.fill_size.max(256).saturating_mul(count) <= MOST_BYTES,
            "it has more than {MOST_BYTES} bytes"
        );
        if self.fill_size > 0 {
            let value: Vec<u8> =
                self.format.encode(self.fill_value.as_ref().unwrap_or(&Value::Number("0".into())))?.collect();
            return Ok(vec![value.into_iter().cycle().take(self.fill_size).collect(); count]);
        }
        let lists = match self.data.as_ref().context("it has neither `Data` nor `FillSize`")? {
            data if count == 1 => std::slice::from_ref(data),
            Value::List(lists) if lists.len() == count => lists,
            _ => bail!("expected {count} lists of data"),
        };
        let encode = |list: &Value| {
            let Value::List(values) = list else { bail!("expected a list of data") };
            let values = values.iter().map(|value| self.format.encode(value)).collect::<Result<Vec<_>>>()?;
            Ok(values.into_iter().flatten().collect())
        };
        lists.iter().map(encode).collect()
    }
}
