//! Contents for whatever a case leaves out. They depend only on a name and a type, so an edit elsewhere keeps them.
//!
//! Integers are small, since they often bound loops or index arrays. Arithmetic on the floats of the first fills stays
//! exact, and the later ones have such floats as a program would give.

use crate::{
    Addressing, Contents, Dimension, Environment, Filter, Interface, Kind, LANES, Resource, SIDE, Sampler,
    Shape, Stage, Varying, View,
};

/// One of the [`MOST_FILLS`] ways to fill an interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Fill(pub u32);

/// Those that a shader without inputs starts from.
pub const FILLS: u32 = 6;
pub const MOST_FILLS: u32 = 1000;

/// A buffer has an element for each invocation, and at least this many. A raw one has four words for each.
const ELEMENTS: u32 = 256;
/// A resource, or a whole array of them, stops at about this many words.
const MOST_WORDS: u32 = 1 << 18;
const TEXTURE_SIDE: u32 = 16;
const LAYERS: u32 = 4;

fn scatter(word: u32, salt: u32) -> u32 {
    word.wrapping_add(salt).wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b)
}

fn salt_of(name: &str) -> u32 {
    name.bytes().fold(0, |salt, letter| scatter(salt, letter.to_ascii_uppercase().into()) >> 8)
}

impl Fill {
    /// The words of the first constant buffer.
    pub fn constants(self, kinds: &[Kind]) -> Vec<u32> {
        kinds.iter().zip(0..).map(|(&kind, place)| self.word(kind, place)).collect()
    }

    fn word(self, kind: Kind, place: u32) -> u32 {
        let bits = match self.0 {
            FILLS.. => return self.ordinary(kind, place),
            0 => place % 8 + 1,
            1 => 0,
            2 => scatter(place, 1) >> 30,
            3 => scatter(place, 2) >> 28,
            4 => (scatter(place, 3) >> 27).wrapping_sub(12),
            _ => scatter(place, 4),
        };
        if kind == Kind::Float { f32::from(bits as i8).to_bits() } else { bits }
    }

    /// Each fill has one range for floats and one for integers.
    fn ordinary(self, kind: Kind, place: u32) -> u32 {
        let bits = scatter(scatter(place, self.0), self.0) >> 12;
        let part = (bits % 950 + 50) as f32;
        match (kind, (self.0 - FILLS) % 4, (self.0 - FILLS) % 3) {
            (Kind::Float, 0, _) => (part / 1000.0).to_bits(),
            (Kind::Float, 1, _) => ((part - 400.5) / 500.0).to_bits(),
            (Kind::Float, 2, _) => (part / 200.0).to_bits(),
            (Kind::Float, ..) => {
                (part / 1000.0 * [0.02, 0.125, 1.0, 16.0][(bits >> 12) as usize % 4]).to_bits()
            }
            (_, _, 0) => bits % 4,
            (_, _, 1) => bits % 8 + 1,
            _ => bits % 2 + 15,
        }
    }

    /// Programs keep counts in their integers, or indices that all differ, or coordinates, or packed floats.
    fn data(self, salt: u32, place: u32, element: u32) -> u32 {
        let bits = scatter(scatter(place, salt), self.0);
        match scatter(scatter(salt, self.0), 1) >> 29 {
            0 => element,
            1 => element << 8 | bits >> 24,
            2 => (element % 8) << 16 | (element / 8),
            3 => self.ordinary(Kind::Float, bits),
            // Normal both as two halves and as floats of 11, 11 and 10 bits.
            4 => bits & 0x0bcb_c97f | 0x3010_3200,
            _ => self.ordinary(Kind::Uint, place.wrapping_add(salt)),
        }
    }

    /// Everything at its usual size, with `constants` in the first constant buffer, and zeros after them.
    pub fn environment(
        self,
        interface: &Interface,
        constants: &[u32],
        groups: Option<[u32; 3]>,
    ) -> Environment {
        let mut environment = Environment::new(interface.stage, Vec::new());
        environment.extent = groups.unwrap_or(environment.extent);
        environment.wave = interface.teamwork.allowed_sizes().next().unwrap_or(environment.wave);
        let result_buffer = interface.result_buffer();
        let contents = |(view, resource, element): (View, &Resource, u32)| {
            if view == View(0) && resource.shape == Shape::Constants {
                return Contents::blank(resource, [1; 3], 1).holding(constants.iter().copied());
            }
            if Some(view) == result_buffer {
                let elements =
                    environment.invocations(interface.stage).clamp(LANES as u64, MOST_WORDS.into());
                return Contents::blank(resource, [elements as u32, 1, 1], 1);
            }
            let size = usual_size(resource, interface.stage, &environment);
            // With one level, a sample is defined even where its quad has parted.
            let has_levels =
                resource.shape.is_texture() && !resource.is_writable && !interface.takes_derivatives;
            self.contents(resource, element, size, if has_levels { size[0].max(1).ilog2() + 1 } else { 1 })
        };
        let views = interface.views().map(contents).collect();
        let filled = interface.inputs.iter().filter(|input| input.slot.is_filled());
        let varyings = filled.map(|input| (input.slot, self.varying(input))).collect();
        Environment { views, varyings, ..environment }
    }

    /// For one element of a resource, at a size as [`Contents::blank`] takes it.
    pub fn contents(self, resource: &Resource, element: u32, size: [u32; 3], levels: u32) -> Contents {
        let salt = salt_of(&resource.name).wrapping_add(element.wrapping_mul(0x1_0003));
        let word = |(&kind, place): (&Kind, u32)| match (kind, resource.shape) {
            (Kind::Uint | Kind::Int, _) if self.0 >= FILLS && resource.shape != Shape::Constants => {
                self.data(salt, place, place / resource.element.len() as u32)
            }
            _ if self.0 >= FILLS => self.word(kind, place.wrapping_add(salt)),
            // Colours, in sixteenths.
            (Kind::Float, Shape::Texels { .. }) => {
                ((scatter(place, salt.wrapping_add(self.0 << 20)) >> 28) as f32 / 16.0).to_bits()
            }
            // A plain count would repeat with each element.
            _ if self.0 == 0 => self.word(kind, scatter(place, salt) >> 29),
            _ => self.word(kind, place.wrapping_add(salt)),
        };
        let mut contents = Contents::blank(resource, size, levels);
        contents = contents.holding(resource.element.iter().cycle().zip(0..).map(word));
        // There is room both to append and to consume.
        contents.counter = if resource.has_counter { size[0] / 2 } else { 0 };
        if let Shape::Sampler { .. } = resource.shape {
            let choice = scatter(self.0, salt) >> 16;
            // With both, the least change to a coordinate shows.
            let shows_all = self.0 >= FILLS && self.0 % 4 != 3;
            let filter = if shows_all || choice % 3 == 2 { Filter::Linear } else { Filter::Point };
            let addressing = if shows_all || choice % 2 == 1 { Addressing::Wrap } else { Addressing::Clamp };
            contents.sampler =
                Sampler { filters: [filter; 3], addressing: [addressing; 3], ..Sampler::default() };
        }
        contents
    }

    /// Each component is a plane over the 8x8 pixels, as interpolation makes it. Floats lie between -0.5 and 1.5.
    fn varying(self, input: &Varying) -> Vec<[u32; 4]> {
        let semantic = crate::Semantic::new(&input.semantic);
        let salt = salt_of(&semantic.base).wrapping_add(semantic.index).wrapping_add(self.0) % 8;
        let value = |lane: u32| {
            let (x, y) = (lane % SIDE as u32, lane / SIDE as u32);
            [2 * x + 1, 2 * y + 1, x + y + 1, 8 + x - y].map(|steps| match input.kind {
                // Off the edges of texels, and still exact when a device interpolates it.
                Kind::Float if self.0 >= FILLS => {
                    (((11 * (steps + salt) + 2) as f32 - 100.0 * (self.0 % 2) as f32) / 256.0).to_bits()
                }
                Kind::Float => ((steps + salt) as f32 / 16.0).to_bits(),
                Kind::Uint | Kind::Int => (steps / 2 + salt) % 8,
            })
        };
        (0..LANES as u32).map(value).collect()
    }
}

/// Large enough for each invocation to have an element or a texel of its own.
fn usual_size(resource: &Resource, stage: Stage, environment: &Environment) -> [u32; 3] {
    let most = (MOST_WORDS / resource.element.len().max(1) as u32 / resource.count).max(1);
    let room = if resource.has_counter { 8 } else { 1 };
    let elements =
        environment.invocations(stage).saturating_mul(room).clamp(ELEMENTS.into(), u32::MAX.into()) as u32;
    let threads = if let Stage::Compute { threads } = stage { threads } else { [1; 3] };
    let [x, y, z] =
        [0, 1, 2].map(|axis| environment.extent[axis].saturating_mul(threads[axis]).min(most.isqrt()));
    let side = TEXTURE_SIDE.min(most.isqrt());
    let (width, height, depth) = (x.max(side), y.max(side), z.clamp(LAYERS, 16));
    match resource.shape {
        Shape::Raw => [elements.saturating_mul(4).min(most), 1, 1],
        Shape::Texels { dimension, is_layered } => match (dimension, if is_layered { depth } else { 1 }) {
            (Dimension::Buffer, _) => [elements.min(most), 1, 1],
            (Dimension::Line, layers) => [elements.min(most).min(4096), 1, layers],
            (Dimension::Plane, layers) => [width, height, layers],
            (Dimension::Volume, _) => [x.max(8), y.max(8), depth],
            (Dimension::Cube, layers) => [8, 8, 6 * layers.min(2)],
        },
        _ => [elements.min(most), 1, 1],
    }
}
