//! What the resources and inputs of an interface hold when a draw or a dispatch starts.

use serde::{Deserialize, Serialize};

use crate::{Dimension, Resource, SIDE, Shape, Slot, Stage, WAVE_SIZES};

/// One element of one of an interface's resources: see [`Interface::views`](crate::Interface::views).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct View(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    /// One for each view.
    pub views: Vec<Contents>,
    /// The groups of a dispatch. For a draw, the width and height in pixels, or the number of vertices, and 1.
    pub extent: [u32; 3],
    /// Inputs, with four words for each invocation. A short list repeats. System values need not be here.
    pub varyings: Vec<(Slot, Vec<[u32; 4]>)>,
    /// Raw and structured buffers have bounds, as in a descriptor table and not in a root descriptor: outside them a
    /// load gives zero and a store does nothing. Typed buffers and textures always have.
    pub has_bounds: bool,
    /// The lanes in a wave: one of [`WAVE_SIZES`].
    pub wave: u32,
}

/// Every channel is a word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    /// Level after level, and within each layer after layer and row after row. A cube is six layers.
    pub words: Vec<u32>,
    /// The texels of level 0 along x, y, and z or the layers.
    pub size: [u32; 3],
    /// Smaller levels have fewer texels along z too.
    pub is_volume: bool,
    pub levels: u32,
    /// The words of a texel. Compiled code may see any buffer as texels: four words of constants, or one of others.
    pub channels: u32,
    pub counter: u32,
    pub sampler: Sampler,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sampler {
    /// For minifying, for magnifying, and between levels.
    pub filters: [Filter; 3],
    /// Along x, y and z. The border is zero.
    pub addressing: [Addressing; 3],
    /// It holds if the reference value stands so to the texel.
    pub comparison: Comparison,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Filter {
    #[default]
    Point,
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Addressing {
    #[default]
    Clamp,
    Wrap,
    Mirror,
    Border,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    #[default]
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

impl Comparison {
    pub(crate) fn holds(self, new: f32, stored: f32) -> bool {
        match self {
            Self::Never => false,
            Self::Less => new < stored,
            Self::Equal => new == stored,
            Self::LessEqual => new <= stored,
            Self::Greater => new > stored,
            Self::NotEqual => new != stored,
            Self::GreaterEqual => new >= stored,
            Self::Always => true,
        }
    }
}

impl Contents {
    /// Zeros for `resource`. `size` counts elements of a buffer, words of a raw one, and texels and layers of a texture.
    pub fn blank(resource: &Resource, size: [u32; 3], levels: u32) -> Self {
        let element = resource.element.len() as u32;
        let (size, channels) = match resource.shape {
            Shape::Constants => ([element.div_ceil(4), 1, 1], 4),
            Shape::Structured | Shape::Raw => ([(size[0] * resource.stride()).div_ceil(4), 1, 1], 1),
            Shape::Texels { .. } => (size, element),
            Shape::Sampler { .. } | Shape::Counter | Shape::Shared => ([0, 1, 1], 1),
        };
        let is_volume = matches!(resource.shape, Shape::Texels { dimension: Dimension::Volume, .. });
        let blank = Self {
            words: Vec::new(),
            size,
            is_volume,
            levels,
            channels,
            counter: 0,
            sampler: Sampler::default(),
        };
        Self { words: vec![0; blank.level(levels).0], ..blank }
    }

    /// The word at which a level starts, and its size.
    pub fn level(&self, level: u32) -> (usize, [u32; 3]) {
        (0..level).fold((0, self.size), |(start, [x, y, z]), _| {
            let words = [x, y, z, self.channels].iter().map(|&side| side as usize).product::<usize>();
            let half = |side: u32| (side / 2).max(1);
            (start + words, [half(x), half(y), if self.is_volume { half(z) } else { z }])
        })
    }

    /// Whether it matters to a sample with this texture or sampler how fast its coordinates change.
    pub fn depends_on_level(&self) -> bool {
        self.levels > 1 || self.sampler.filters[0] != self.sampler.filters[1]
    }

    /// Starts with `words`, as far as they fit.
    pub fn holding(mut self, words: impl IntoIterator<Item = u32>) -> Self {
        self.words.iter_mut().zip(words).for_each(|(word, given)| *word = given);
        self
    }
}

impl Environment {
    /// One group, 8x8 pixels or 64 vertices.
    pub fn new(stage: Stage, views: Vec<Contents>) -> Self {
        let side = SIDE as u32;
        let extent = match stage {
            Stage::Pixel => [side, side, 1],
            Stage::Vertex => [side * side, 1, 1],
            Stage::Compute { .. } => [1; 3],
        };
        Self { views, extent, varyings: Vec::new(), has_bounds: false, wave: WAVE_SIZES[0] }
    }

    /// Whether the two differ at most in words, counters, samplers and inputs.
    pub fn has_sizes_of(&self, other: &Self) -> bool {
        let sizes = |it: &Contents| (it.words.len(), it.size, it.levels, it.channels);
        (self.extent, self.has_bounds) == (other.extent, other.has_bounds)
            && self.views.iter().map(sizes).eq(other.views.iter().map(sizes))
    }

    pub fn contents(&self, view: View) -> &Contents {
        &self.views[view.0 as usize]
    }

    /// They are numbered along x first: pixels row by row, and threads group by group.
    pub fn invocations(&self, stage: Stage) -> u64 {
        let threads = if let Stage::Compute { threads } = stage { threads } else { [1; 3] };
        self.extent.iter().chain(&threads).fold(1, |count: u64, &side| count.saturating_mul(side.into()))
    }

    /// A component of an input of one invocation.
    pub fn input(&self, stage: Stage, slot: Slot, component: usize, invocation: u32) -> u32 {
        if let Some((_, values)) =
            self.varyings.iter().find(|(own, values)| *own == slot && !values.is_empty())
        {
            return values[invocation as usize % values.len()][component];
        }
        let threads = if let Stage::Compute { threads } = stage { threads } else { [1; 3] };
        let place = |number: u32, [x, y, _]: [u32; 3]| match component {
            0 => number % x,
            1 => number / x % y,
            _ => number / x / y,
        };
        let size = threads[0] * threads[1] * threads[2];
        match (slot, component) {
            (Slot::Position, 0 | 1) => (place(invocation, self.extent) as f32 + 0.5).to_bits(),
            (Slot::Position, 3) => 1f32.to_bits(),
            (Slot::GroupThreadId, 0..3) => place(invocation % size, threads),
            (Slot::GroupId, 0..3) => place(invocation / size, self.extent),
            (Slot::DispatchThreadId, 0..3) => {
                place(invocation / size, self.extent) * threads[component] + place(invocation % size, threads)
            }
            (Slot::GroupCount, 0..3) => self.extent[component],
            (Slot::GroupIndex, _) => invocation % size,
            (Slot::VertexId, _) => invocation,
            (Slot::FrontFace, _) => u32::MAX,
            (Slot::Coverage, _) => 1,
            _ => 0,
        }
    }
}
