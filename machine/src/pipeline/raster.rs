//! From vertices to fragments, by Direct3D's rules and in full precision.
//!
//! Triangles are rasterised in homogeneous coordinates, so clipping is only a test at each pixel.

use std::fmt;

use super::Written;
use crate::{Interface, Interpolation, Kind, Semantic, Slot, Varying};

/// A column and a row, from the top left.
pub type Pixel = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Points,
    Triangles,
    TriangleStrip,
}

/// The vertices of a draw, instance after instance, after the vertex shader.
pub struct Primitives {
    topology: Topology,
    /// The vertices in each instance.
    count: usize,
    /// Each output, with its value at each vertex.
    outputs: Vec<(Varying, Vec<[u32; 4]>)>,
}

/// The semantic of a value that the vertex shader does not give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unlinked(String);

impl fmt::Display for Unlinked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the vertex shader has no output {}", self.0)
    }
}

/// With the number of its primitive, and its top left pixel.
pub(super) type Quad = (usize, Pixel, [(bool, Vec<[u32; 4]>); 4]);

pub(super) struct Fragment {
    /// Indexes the pixels that were asked for.
    pub(super) pixel: usize,
    pub(super) depth: f32,
    /// One for each input of the pixel shader.
    pub(super) inputs: Vec<[u32; 4]>,
    /// For a shader that needs them: the inputs of its whole quad, each with whether the pixel is covered, and its own
    /// place there.
    pub(super) quad: Option<(Quad, usize)>,
}

/// How much each corner counts at a point, with perspective and without.
struct Weights {
    true_to_space: [f64; 3],
    true_to_screen: [f64; 3],
}

/// A primitive on the screen.
struct Figure {
    /// Each is x and y in pixels, times w, and then w.
    corners: [[f64; 3]; 3],
    is_point: bool,
}

impl Primitives {
    /// What a vertex shader wrote for `instances` of `count` vertices.
    pub fn new(
        topology: Topology,
        interface: &Interface,
        written: &Written,
        count: usize,
        instances: usize,
    ) -> Self {
        let values = |output: &Varying| {
            let vertex = |vertex| {
                written.output(output.slot, vertex).unwrap_or_default().map(|word| word.unwrap_or(0))
            };
            (output.clone(), (0..count * instances).map(vertex).collect())
        };
        Self { topology, count, outputs: interface.outputs.iter().map(values).collect() }
    }

    /// With no vertex shader.
    pub fn at(topology: Topology, positions: Vec<[u32; 4]>, count: usize) -> Self {
        Self { topology, count, outputs: vec![(Varying::new(Slot::Position, Kind::Float, 4), positions)] }
    }

    /// The number of each primitive in its instance, and its vertices. The first gives flat values.
    fn assemble(&self, vertices: usize) -> impl Iterator<Item = (u32, [usize; 3])> {
        let each = match self.topology {
            Topology::Points => self.count,
            Topology::Triangles => self.count / 3,
            Topology::TriangleStrip => self.count.saturating_sub(2),
        };
        (0..vertices).step_by(self.count.max(1)).flat_map(move |first| {
            (0..each).map(move |number| {
                let corners = match self.topology {
                    Topology::Points => [number; 3],
                    Topology::Triangles => [0, 1, 2].map(|corner| 3 * number + corner),
                    Topology::TriangleStrip => [number, number + 1 + number % 2, number + 2 - number % 2],
                };
                (number as u32, corners.map(|corner| first + corner))
            })
        })
    }

    /// `None` for an input that the rasteriser makes.
    fn source(&self, input: &Varying) -> Result<Option<&[[u32; 4]]>, Unlinked> {
        let feeds = |output: &Varying| match input.slot {
            Slot::Position | Slot::FrontFace | Slot::Coverage => false,
            Slot::User(_) => Semantic::new(&output.semantic) == Semantic::new(&input.semantic),
            slot => output.slot == slot,
        };
        match self.outputs.iter().find(|(output, _)| feeds(output)) {
            None if input.slot.is_filled() => Err(Unlinked(input.semantic.clone())),
            found => Ok(found.map(|(_, values)| &values[..])),
        }
    }

    /// Each clip distance, or each cull distance, at these vertices.
    fn distances(&self, clips: bool, vertices: [usize; 3]) -> Vec<[f64; 3]> {
        let is_wanted =
            |slot| matches!((slot, clips), (Slot::ClipDistance(_), true) | (Slot::CullDistance(_), false));
        let outputs = self.outputs.iter().filter(|(output, _)| is_wanted(output.slot));
        outputs
            .flat_map(|(output, values)| {
                (0..output.width.into()).map(|k: usize| vertices.map(|it| real(values[it][k])))
            })
            .collect()
    }

    /// In the order of their primitives.
    pub(super) fn rasterise(
        &self,
        interface: &Interface,
        size: Pixel,
        pixels: &[Pixel],
    ) -> Result<Vec<Fragment>, Unlinked> {
        let positions = self.outputs.iter().find(|(output, _)| output.slot == Slot::Position);
        let (_, positions) = positions.ok_or_else(|| Unlinked("SV_Position".into()))?;
        let sources =
            interface.inputs.iter().map(|input| self.source(input)).collect::<Result<Vec<_>, _>>()?;
        let mut fragments = Vec::new();
        for (primitive, (number, vertices)) in self.assemble(positions.len()).enumerate() {
            if self.distances(false, vertices).iter().any(|distances| distances.iter().all(|&it| it < 0.0)) {
                continue;
            }
            let (corners, clips) =
                (vertices.map(|it| positions[it].map(real)), self.distances(true, vertices));
            let figure = Figure::new(corners, size, self.topology == Topology::Points);
            // Whether a pixel is covered, its depth and its inputs.
            let shade = |(x, y): Pixel, is_needed: bool| {
                let centre = [x as f64 + 0.5, y as f64 + 0.5];
                let (is_inside, weights) = figure.weights(centre);
                let depth = mix(corners.map(|[_, _, z, w]| z / w), weights.true_to_screen) as f32;
                let is_covered = is_inside
                    && x < size.0
                    && y < size.1
                    && (0.0..=1.0).contains(&depth)
                    && !clips.iter().any(|&it| mix(it, weights.true_to_space) < 0.0);
                let w = mix(corners.map(|corner| corner[3]), weights.true_to_space);
                let input = |(input, source): (&Varying, &Option<&[[u32; 4]]>)| match (source, input.slot) {
                    (Some(values), _) => interpolate(input, vertices.map(|vertex| values[vertex]), &weights),
                    (None, Slot::Position) => {
                        [centre[0] as f32, centre[1] as f32, depth, w as f32].map(f32::to_bits)
                    }
                    (None, Slot::FrontFace) => [if figure.is_front() { u32::MAX } else { 0 }; 4],
                    (None, Slot::PrimitiveId) => [number; 4],
                    (None, slot) => [u32::from(slot == Slot::Coverage && is_covered); 4],
                };
                let inputs = interface.inputs.iter().zip(&sources).filter(|_| is_covered || is_needed);
                (is_covered, depth, inputs.map(input).collect::<Vec<_>>())
            };
            for (pixel, &(x, y)) in pixels.iter().enumerate() {
                let (true, depth, inputs) = shade((x, y), false) else { continue };
                let quad = interface.needs_quads().then(|| {
                    let all = [0, 1, 2, 3].map(|k| shade((x & !1 | k & 1, y & !1 | k >> 1), true));
                    let all = all.map(|(is_covered, _, inputs)| (is_covered, inputs));
                    ((primitive, (x & !1, y & !1), all), x & 1 | (y & 1) << 1)
                });
                fragments.push(Fragment { pixel, depth, inputs, quad });
            }
        }
        Ok(fragments)
    }
}

impl Figure {
    fn new(positions: [[f64; 4]; 3], (width, height): Pixel, is_point: bool) -> Self {
        let corners =
            positions.map(|[x, y, _, w]| [(x + w) * width as f64 / 2.0, (w - y) * height as f64 / 2.0, w]);
        Self { corners, is_point }
    }

    /// The line opposite a corner. Two triangles that share it get exactly opposite numbers.
    fn edge(&self, corner: usize) -> [f64; 3] {
        let (a, b) = (self.corners[(corner + 1) % 3], self.corners[(corner + 2) % 3]);
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    /// Positive if the corners go clockwise.
    fn area(&self) -> f64 {
        self.edge(0).iter().zip(self.corners[0]).map(|(a, b)| a * b).sum()
    }

    fn is_front(&self) -> bool {
        self.is_point || self.area() > 0.0
    }

    /// Also says whether the point is inside. One on an edge is, if that is a top or a left edge.
    fn weights(&self, [x, y]: [f64; 2]) -> (bool, Weights) {
        if self.is_point {
            let ([left, top, w], only) = (self.corners[0], [1.0, 0.0, 0.0]);
            let is_inside = w > 0.0 && [x - left / w, y - top / w].iter().all(|it| (-0.5..0.5).contains(it));
            return (is_inside, Weights { true_to_space: only, true_to_screen: only });
        }
        let (area, mut parts) = (self.area(), [0.0; 3]);
        let mut is_inside = area != 0.0;
        for (corner, part) in parts.iter_mut().enumerate() {
            let [a, b, c] = self.edge(corner).map(|it| it * area.signum());
            *part = a * x + b * y + c;
            is_inside &= (*part, a, b) > (0.0, 0.0, 0.0);
        }
        let shares = |parts: [f64; 3]| parts.map(|part| part / parts.iter().sum::<f64>());
        let on_screen = [0, 1, 2].map(|corner| parts[corner] * self.corners[corner][2]);
        (is_inside, Weights { true_to_space: shares(parts), true_to_screen: shares(on_screen) })
    }
}

fn real(word: u32) -> f64 {
    f32::from_bits(word).into()
}

fn mix([a, b, c]: [f64; 3], [_, second, third]: [f64; 3]) -> f64 {
    let value = a + second * (b - a) + third * (c - a);
    // What is left of terms that cancel is only rounding.
    if value.abs() < 1e-13 * a.abs() { 0.0 } else { value }
}

fn interpolate(input: &Varying, corners: [[u32; 4]; 3], weights: &Weights) -> [u32; 4] {
    let weights = match input.interpolation {
        Interpolation::Perspective if input.kind == Kind::Float => weights.true_to_space,
        Interpolation::NoPerspective if input.kind == Kind::Float => weights.true_to_screen,
        _ => return corners[0],
    };
    std::array::from_fn(|k| match corners.map(|corner| corner[k]) {
        [a, b, c] if a == b && a == c => a,
        words => (mix(words.map(real), weights) as f32).to_bits(),
    })
}
