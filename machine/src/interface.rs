//! All that a shader shares with the pipeline around it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{LANES, Resource, Shape, Teamwork, View};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interface {
    pub entry: String,
    pub stage: Stage,
    /// No two have one slot.
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// In a source's interface, constant buffers come first, the lowest register foremost.
    pub resources: Vec<Resource>,
    /// The uniforms and resources that a source declares, but that its entry point does not reach.
    pub idle: Vec<String>,
    /// Depth and stencil are tested before the shader runs.
    pub tests_early: bool,
    /// Some sample takes its level from derivatives.
    pub takes_derivatives: bool,
    #[serde(default)]
    pub precision: Precision,
    #[serde(default)]
    pub teamwork: Teamwork,
}

/// The fewest bits that a shader computes with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Precision {
    /// 32 or more.
    #[default]
    Full,
    /// Some are `half`, to which a compiler may give 16.
    Half,
    /// A device may choose how many some numbers have.
    Minimum,
    /// Some have exactly 16.
    Short,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stage {
    Pixel,
    Vertex,
    Compute { threads: [u32; 3] },
}

/// One scalar or vector that enters or leaves a shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Varying {
    pub slot: Slot,
    /// As written, such as `TEXCOORD1`. Empty if the format does not keep it.
    pub semantic: String,
    pub kind: Kind,
    pub width: u8,
    /// It matters only for the user's own inputs of a pixel shader.
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Slot {
    /// A pixel's centre on the way in, a clip-space position on the way out.
    Position,
    Target(u32),
    /// Any semantic of the user's own: numbered in order of declaration, or by its SPIR-V location.
    User(u32),
    VertexId,
    InstanceId,
    PrimitiveId,
    /// All ones or zero.
    FrontFace,
    Coverage,
    /// Also where the shader promises to change it in one direction only.
    Depth,
    StencilReference,
    /// Each semantic is a vector of distances.
    ClipDistance(u32),
    CullDistance(u32),
    TargetIndex,
    ViewportIndex,
    DispatchThreadId,
    GroupThreadId,
    GroupId,
    GroupIndex,
    /// How many groups there are. Only compiled code can ask.
    GroupCount,
}

/// How a word is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Uint,
    Int,
    Float,
}

/// With one sample for each pixel, `centroid` changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Interpolation {
    #[default]
    Perspective,
    NoPerspective,
    Flat,
}

/// `TEXCOORD1` is the base `TEXCOORD` with index 1. No index means 0, and case means nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Semantic {
    /// In capitals.
    pub base: String,
    pub index: u32,
}

impl Semantic {
    pub fn new(text: &str) -> Self {
        let base = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let digits = &text[base.len()..];
        let index = if digits.is_empty() { 0 } else { digits.parse().unwrap_or(u32::MAX) };
        Self { base: base.to_ascii_uppercase(), index }
    }
}

impl Varying {
    /// With no semantic, and interpolated as is usual for its kind.
    pub fn new(slot: Slot, kind: Kind, width: u8) -> Self {
        let interpolation =
            if kind == Kind::Float { Interpolation::Perspective } else { Interpolation::Flat };
        Self { slot, semantic: String::new(), kind, width, interpolation }
    }
}

impl Slot {
    /// The slot of a SPIR-V varying that starts at this component of this location.
    pub fn at(location: u32, component: u32) -> Option<Self> {
        (location < 1 << 16 && component < 4).then_some(Self::User(location | component << 16))
    }

    /// The reverse of [`Self::at`].
    pub fn location(self) -> Option<(u32, u32)> {
        if let Self::User(number) = self { Some((number & 0xffff, number >> 16)) } else { None }
    }

    /// As an input, it has no value until an environment gives it one.
    pub fn is_filled(self) -> bool {
        matches!(self, Self::User(_) | Self::ClipDistance(_) | Self::CullDistance(_))
    }

    /// What the pipeline supplies or takes, where that is fixed. A variable of another type is converted.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Position | Self::Depth | Self::ClipDistance(_) | Self::CullDistance(_) => Some(Kind::Float),
            Self::Target(_) | Self::User(_) => None,
            _ => Some(Kind::Uint),
        }
    }
}

impl Kind {
    /// A word as a number of this kind. A float always has a point, an exponent or a name.
    pub fn show(self, word: u32) -> String {
        match self {
            Self::Uint => word.to_string(),
            Self::Int => word.cast_signed().to_string(),
            Self::Float => format!("{:?}", f32::from_bits(word)),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uint => "uint",
            Self::Int => "int",
            Self::Float => "float",
        })
    }
}

impl Interface {
    /// One with nothing in it.
    pub fn new(stage: Stage) -> Self {
        Self {
            entry: "main".into(),
            stage,
            inputs: Vec::new(),
            outputs: Vec::new(),
            resources: Vec::new(),
            idle: Vec::new(),
            tests_early: false,
            takes_derivatives: false,
            precision: Precision::Full,
            teamwork: Teamwork::default(),
        }
    }

    /// The resource and the element of its array that each [`View`] stands for, in order.
    pub fn views(&self) -> impl Iterator<Item = (View, &Resource, u32)> {
        let elements = self.resources.iter().flat_map(|it| (0..it.count).map(move |element| (it, element)));
        elements.zip(0..).map(|((resource, element), view)| (View(view), resource, element))
    }

    /// The view of the first element of the resource with this index.
    pub fn first_view(&self, resource: usize) -> View {
        View(self.resources[..resource].iter().map(|resource| resource.count).sum())
    }

    /// The resource behind a view of this interface, and the element of its array.
    pub fn resource(&self, view: View) -> (&Resource, u32) {
        let (_, resource, element) =
            self.views().nth(view.0 as usize).expect("the view is of this interface");
        (resource, element)
    }

    /// The words of the first constant buffer, which is view 0 and which a case's `inputs` fill.
    pub fn constants(&self) -> &[Kind] {
        self.resources.first().filter(|it| it.shape == Shape::Constants).map_or(&[], |it| &it.element)
    }

    /// The one buffer of a compute shader that has at most 64 threads, a constant buffer and a `RWStructuredBuffer`
    /// of vectors of four. Stored cases rely on it starting as 64 elements of zeros, one for each thread.
    pub fn result_buffer(&self) -> Option<View> {
        let Stage::Compute { threads } = self.stage else { return None };
        let others = usize::from(!self.constants().is_empty());
        let [buffer] = &self.resources[others..] else { return None };
        let is_plain = buffer.shape == Shape::Structured && buffer.is_writable && !buffer.has_counter;
        let is_small =
            buffer.count == 1 && threads.iter().map(|&side| u64::from(side)).product::<u64>() <= LANES as u64;
        (is_plain && is_small && buffer.element == [buffer.element[0]; 4]).then(|| self.first_view(others))
    }
}
