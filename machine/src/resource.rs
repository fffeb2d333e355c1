//! Buffers, textures and samplers, as a shader declares them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Kind;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    /// Such as `lights` or `material.albedo`. Empty if the format does not keep it.
    pub name: String,
    pub shape: Shape,
    pub is_writable: bool,
    /// The source appends, consumes or counts.
    pub has_counter: bool,
    /// The words of a whole constant buffer, of one structure or of one texel. One word for all others.
    pub element: Vec<Kind>,
    /// Which of those words are `bool`s, and so mean the same unless they are zero.
    #[serde(default)]
    pub truths: Vec<usize>,
    /// A structure has an odd number of 16-bit components, so the next one starts within its last word.
    #[serde(default)]
    pub ends_in_short: bool,
    /// The length of its array, with all dimensions multiplied. 1 if it is no array. In compiled code, `u32::MAX` if it
    /// has no bound.
    pub count: u32,
    /// Where Direct3D binds its first element, in a format that says.
    pub register: Option<Binding>,
    pub placing: Placing,
    /// Where Vulkan binds it, in a format that says.
    pub descriptor: Option<Binding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    Constants,
    Structured,
    /// Addressed by byte.
    Raw,
    /// A typed buffer or a texture.
    Texels {
        dimension: Dimension,
        is_layered: bool,
    },
    Sampler {
        compares: bool,
    },
    /// The counter of the buffer of the same name, in a format that binds it apart.
    Counter,
    /// `groupshared` memory, with all its words in `element`. It is a shader's own, and in no interface.
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    Buffer,
    Line,
    Plane,
    Volume,
    Cube,
}

/// A register and its space, or a binding and its descriptor set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binding {
    pub space: u32,
    pub number: u32,
}

/// How far a source says which register a resource has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placing {
    Stated,
    /// It has no `register`, but is alone in its class.
    Implied,
    /// Compilers differ on which it gets.
    Open,
}

/// The kinds of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Class {
    Constants,
    Read,
    Write,
    Sampler,
}

impl Resource {
    /// One that is no array, and has neither a name nor a place.
    pub fn new(shape: Shape, is_writable: bool, element: Vec<Kind>) -> Self {
        Self {
            name: String::new(),
            shape,
            is_writable,
            has_counter: false,
            element,
            truths: Vec::new(),
            ends_in_short: false,
            count: 1,
            register: None,
            placing: Placing::Open,
            descriptor: None,
        }
    }

    /// Shared memory of so many words.
    pub fn shared(name: &str, words: usize) -> Self {
        Self { name: name.into(), ..Self::new(Shape::Shared, true, vec![Kind::Uint; words.max(1)]) }
    }

    /// A structured buffer with so many bytes in each structure, which is an even number.
    pub fn with_stride(self, bytes: u32) -> Self {
        let mut element = self.element;
        element.resize(bytes.div_ceil(4).max(1) as usize, Kind::Uint);
        Self { element, ends_in_short: !bytes.is_multiple_of(4), ..self }
    }

    /// The bytes from one element to the next.
    pub fn stride(&self) -> u32 {
        4 * self.element.len() as u32 - 2 * u32::from(self.ends_in_short)
    }

    pub fn class(&self) -> Class {
        self.shape.class(self.is_writable)
    }

    /// Such as `lights` or `maps[2]`.
    pub fn element_name(&self, element: u32) -> String {
        if self.count == 1 { self.name.clone() } else { format!("{}[{element}]", self.name) }
    }
}

impl Shape {
    pub const TYPED_BUFFER: Self = Self::Texels { dimension: Dimension::Buffer, is_layered: false };

    pub fn class(self, is_writable: bool) -> Class {
        match self {
            Self::Constants => Class::Constants,
            Self::Sampler { .. } => Class::Sampler,
            _ if is_writable => Class::Write,
            _ => Class::Read,
        }
    }

    pub fn is_texture(self) -> bool {
        matches!(self, Self::Texels { .. }) && self != Self::TYPED_BUFFER
    }

    /// How many numbers choose a texel or a point to sample, with the layer last.
    pub fn coordinates(self) -> u8 {
        match self {
            Self::Texels { dimension, is_layered } => dimension.axes() + u8::from(is_layered),
            _ => 1,
        }
    }
}

impl Dimension {
    /// The components of a coordinate or a gradient, without the layer.
    pub fn axes(self) -> u8 {
        match self {
            Self::Buffer | Self::Line => 1,
            Self::Plane => 2,
            Self::Volume | Self::Cube => 3,
        }
    }
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Constants, Self::Read, Self::Write, Self::Sampler];

    pub fn letter(self) -> char {
        ['b', 't', 'u', 's'][self as usize]
    }
}

/// Its name in HLSL, without `RW`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Constants => "ConstantBuffer",
            Self::Structured => "StructuredBuffer",
            Self::Raw => "ByteAddressBuffer",
            Self::Texels { dimension, .. } => {
                ["Buffer", "Texture1D", "Texture2D", "Texture3D", "TextureCube"][*dimension as usize]
            }
            Self::Sampler { compares: false } => "SamplerState",
            Self::Sampler { compares: true } => "SamplerComparisonState",
            Self::Counter => "Counter",
            Self::Shared => "groupshared",
        })?;
        f.write_str(if matches!(self, Self::Texels { is_layered: true, .. }) { "Array" } else { "" })
    }
}
