//! Filtering for one invocation, by Direct3D's rules and in full precision.
//!
//! A device does this, not a compiler, so source and code that ask alike get the same bits. A device keeps only eight
//! bits of a weight, so each result says whether every device must give it too.

use crate::{Addressing, Contents, Dimension, Filter, Sampler};

/// How far from an edge, in texels or levels, a choice is the same on every device.
const MARGIN: f64 = 1.0 / 64.0;

#[derive(Clone, Copy)]
pub(crate) enum Level {
    Given(f32),
    /// With a bias.
    Gradients([[f32; 4]; 2], f32),
}

pub(crate) struct Lookup<'a> {
    pub(crate) texture: &'a Contents,
    pub(crate) dimension: Dimension,
    pub(crate) sampler: Sampler,
    /// With the layer after the other coordinates.
    pub(crate) point: [f32; 4],
    pub(crate) offset: [i32; 3],
    pub(crate) reference: Option<f32>,
    /// For a missing fourth channel.
    pub(crate) one: u32,
    /// A device may choose other texels or levels.
    pub(crate) is_approximate: bool,
    /// A device may weigh them otherwise, by its last bit of eight.
    pub(crate) has_blended: bool,
    /// Moves the weights by so many of those bits.
    pub(crate) snap: f64,
}

impl Lookup<'_> {
    pub(crate) fn sample(&mut self, level: Level, least: f32) -> [u32; 4] {
        let [minifying, magnifying, between] = self.sampler.filters;
        let last = f64::from(self.texture.levels - 1);
        let level = match level {
            _ if last == 0.0 && minifying == magnifying => 0.0,
            Level::Given(level) => f64::from(level),
            Level::Gradients(gradients, bias) => self.level_of(gradients) + f64::from(bias),
        };
        let level = level.max(least.into());
        let (filter, level) = (if level > 0.0 { minifying } else { magnifying }, level.clamp(0.0, last));
        if between == Filter::Point {
            self.is_approximate |= (level.fract() - 0.5).abs() < MARGIN;
            return self.filter((level + 0.5) as u32, filter);
        }
        let parts = [(level.floor(), 1.0 - level.fract()), (level.ceil(), level.fract())];
        let parts = parts.map(|(level, weight)| (self.filter(level as u32, filter), weight));
        // Vulkan promises only four bits of this weight.
        self.is_approximate |= level.fract() > 0.0 && parts[0].0 != parts[1].0;
        self.blend(&parts)
    }

    pub(crate) fn gather(&mut self, channel: usize) -> [u32; 4] {
        let (place, layer) = self.locate(0);
        let corner = place.map(|place| (place - 0.5).floor() as i64);
        self.is_approximate |= place[..2].iter().any(|place| is_near_whole(place - 0.5));
        [[0, 1], [1, 1], [1, 0], [0, 0]].map(|[x, y]| {
            self.texel(0, [corner[0].saturating_add(x), corner[1].saturating_add(y), 0], layer)[channel]
        })
    }

    /// The axes along which texels are filtered.
    fn axes(&self) -> usize {
        if self.dimension == Dimension::Cube { 2 } else { self.dimension.axes().into() }
    }

    fn level_of(&mut self, gradients: [[f32; 4]; 2]) -> f64 {
        let scale = |axis: usize| match self.dimension {
            Dimension::Cube => f64::from(self.texture.size[0]) / 2.0 / self.face().2,
            _ => f64::from(self.texture.size[axis]),
        };
        let length = |gradient: [f32; 4]| {
            let axes = 0..usize::from(self.dimension.axes());
            axes.map(|axis| (f64::from(gradient[axis]) * scale(axis)).powi(2)).sum::<f64>().sqrt()
        };
        let level = length(gradients[0]).max(length(gradients[1])).log2();
        // Devices only estimate the length.
        self.is_approximate |= level > -1.0;
        level
    }

    /// The face of a cube, the place on it from -1 to 1, and the length along its axis.
    fn face(&self) -> (u32, [f64; 2], f64) {
        let [x, y, z, _] = self.point.map(f64::from);
        let (face, across, down, major) = if z.abs() >= x.abs().max(y.abs()) {
            if z >= 0.0 { (4, x, -y, z) } else { (5, -x, -y, -z) }
        } else if y.abs() >= x.abs() {
            if y >= 0.0 { (2, x, z, y) } else { (3, x, -z, -y) }
        } else if x >= 0.0 {
            (0, -z, -y, x)
        } else {
            (1, z, -y, -x)
        };
        (face, [across / major, down / major], major)
    }

    /// The point in texels of a level, and its layer.
    fn locate(&mut self, level: u32) -> ([f64; 3], u32) {
        let size = self.texture.level(level).1;
        let mut point = self.point.map(f64::from);
        self.is_approximate |= point.iter().any(|place| place.is_nan() || place.abs() > 256.0);
        let faces = if self.dimension == Dimension::Cube { 6 } else { 1 };
        let wanted = point[usize::from(self.dimension.axes())];
        self.is_approximate |= is_near_whole(wanted + 0.5);
        let mut layer = (wanted.round_ties_even() as u32).min((size[2] / faces).max(1) - 1) * faces;
        if self.dimension == Dimension::Cube {
            let (face, place, _) = self.face();
            // Near an edge, devices read the next face, and this reads the same one again.
            self.is_approximate |=
                place.iter().any(|it| it.is_nan() || it.abs() > 1.0 - 1.0 / f64::from(size[0]));
            (layer, point[0], point[1]) = (layer + face, place[0] / 2.0 + 0.5, place[1] / 2.0 + 0.5);
        }
        let in_texels = |axis: usize| point[axis] * f64::from(size[axis]) + f64::from(self.offset[axis]);
        (
            [0, 1, 2]
                .map(|axis| if axis < self.axes() && !point[axis].is_nan() { in_texels(axis) } else { 0.5 }),
            layer,
        )
    }

    fn filter(&mut self, level: u32, filter: Filter) -> [u32; 4] {
        let (place, layer) = self.locate(level);
        if filter == Filter::Point {
            self.is_approximate |= place.iter().any(|&place| is_near_whole(place));
            return self.texel(level, place.map(|place| place.floor() as i64), layer);
        }
        let axes = self.axes();
        let place = [0, 1, 2].map(|axis| place[axis] + if axis < axes { self.snap / 256.0 } else { 0.0 });
        let corner = |corner: usize| {
            let is_far = |axis: usize| corner >> axis & 1 != 0;
            let texel = [0, 1, 2]
                .map(|axis| ((place[axis] - 0.5).floor() as i64).saturating_add(is_far(axis).into()));
            let share = |axis: usize| {
                let far = (place[axis] - 0.5).rem_euclid(1.0);
                if is_far(axis) { far } else { 1.0 - far }
            };
            (self.texel(level, texel, layer), (0..3).map(share).product())
        };
        let corners: smallvec::SmallVec<[_; 8]> = (0..1 << self.axes()).map(corner).collect();
        self.blend(&corners)
    }

    fn blend(&mut self, parts: &[([u32; 4], f64)]) -> [u32; 4] {
        let weighty = || parts.iter().filter(|(_, weight)| *weight > 0.0);
        let first = weighty().next().unwrap_or(&parts[0]).0;
        if weighty().all(|(texel, _)| *texel == first) {
            return first;
        }
        self.has_blended = true;
        let channel = |k: usize| {
            weighty().map(|(texel, weight)| f64::from(f32::from_bits(texel[k])) * weight).sum::<f64>()
        };
        [0, 1, 2, 3].map(|k| (channel(k) as f32).to_bits())
    }

    /// One texel after addressing and comparison.
    fn texel(&self, level: u32, place: [i64; 3], layer: u32) -> [u32; 4] {
        let (start, size) = self.texture.level(level);
        let along = |axis: usize| {
            let (place, side) = (place[axis], i64::from(size[axis]));
            match self.sampler.addressing[axis] {
                _ if axis >= self.axes() => Some(if axis == 2 { layer.into() } else { 0 }),
                _ if self.dimension == Dimension::Cube => Some(place.clamp(0, side - 1)),
                Addressing::Clamp => Some(place.clamp(0, side - 1)),
                Addressing::Wrap => Some(place.rem_euclid(side)),
                Addressing::Mirror => {
                    Some(place.rem_euclid(2 * side).min(2 * side - 1 - place.rem_euclid(2 * side)))
                }
                Addressing::Border => (0..side).contains(&place).then_some(place),
            }
        };
        let channels = self.texture.channels as usize;
        let mut texel = [0, 0, 0, if channels < 4 { self.one } else { 0 }];
        if let (Some(x), Some(y), Some(z)) = (along(0), along(1), along(2)) {
            let number = (z * i64::from(size[1]) + y) * i64::from(size[0]) + x;
            let words = self.texture.words.iter().skip(start + number as usize * channels).take(channels);
            texel.iter_mut().zip(words).for_each(|(channel, word)| *channel = *word);
        }
        match self.reference {
            Some(reference) => texel.map(|word| {
                f32::from(self.sampler.comparison.holds(reference, f32::from_bits(word))).to_bits()
            }),
            None => texel,
        }
    }
}

fn is_near_whole(place: f64) -> bool {
    (place - place.round()).abs() < MARGIN
}
