//! `draw quad`: three vertices, the triangle between them, and the pixel shader on any of its pixels.

use std::collections::HashMap;
use std::rc::Rc;

use hlslsmith_hlsl::Semantic;
use hlslsmith_hlsl::typed::{Slot, Stage, Varying};
use hlslsmith_reference::LANES;

use super::probe::{Point, Texel, Trouble};
use super::shader::{Engine, Shader, supply};

/// vkd3d covers the target with one large triangle.
const CORNERS: [[f32; 4]; 3] = [[-2.0, -2.0, 0.0, 1.0], [-2.0, 4.0, 0.0, 1.0], [4.0, -2.0, 0.0, 1.0]];

pub(super) struct Draw {
    /// `None` passes the position on.
    pub(super) vertex: Option<Rc<Shader>>,
    pub(super) pixel: Rc<Shader>,
    pub(super) uniforms: Vec<u32>,
}

/// One value at each corner.
type Corners = [[u32; 4]; 3];

/// The words of each input of the pixel shader.
pub(super) type Inputs = Vec<[u32; 4]>;

/// Pixels with the same inputs have the same result, so each distinct set is shaded once.
pub(super) struct Fragments {
    pub(super) distinct: Vec<Inputs>,
    /// Indexes `distinct`, for each point that the triangle covers.
    pub(super) of_point: Vec<Option<usize>>,
}

fn skip<T>(reason: impl Into<String>) -> Result<T, Trouble> {
    Err(Trouble::Skip(reason.into()))
}

impl Draw {
    /// The position, and then each input of the pixel shader.
    fn vertices(
        &self,
        engine: Engine,
        doubt: &mut Option<&'static str>,
    ) -> Result<(Corners, Vec<Corners>), Trouble> {
        let corners = CORNERS.map(|corner| corner.map(f32::to_bits));
        let mut outputs = vec![(Semantic::new("SV_Position"), corners)];
        if let Some(vertex) = &self.vertex {
            let mut lanes = engine.lanes(Stage::Vertex, &self.uniforms, corners.len());
            for input in vertex.program.entry.inputs.iter().filter(|input| input.slot != Slot::VertexId) {
                if Semantic::new(&input.semantic) != Semantic::new("POSITION") || !input.scalar.is_float() {
                    return skip(format!("`draw quad` has no vertex input {}", input.semantic));
                }
                supply(&mut lanes, input.slot, corners.len(), |lane| corners[lane]);
            }
            let batch = vertex.run(engine, &mut lanes)?;
            *doubt = doubt.or(batch.doubt);
            let read = |output: &Varying| {
                let corner =
                    |lane| batch.output(output.slot, lane).unwrap_or_default().map(|word| word.unwrap_or(0));
                (Semantic::new(&output.semantic), std::array::from_fn(corner))
            };
            outputs = vertex.program.entry.outputs.iter().map(read).collect();
        }
        let find = |name: &str| match outputs.iter().find(|(semantic, _)| *semantic == Semantic::new(name)) {
            Some(&(_, corners)) => Ok(corners),
            None => skip(format!("the vertex shader has no output {name}")),
        };
        let inputs = self.pixel.program.entry.inputs.iter().map(|input| find(&input.semantic));
        Ok((find("SV_Position")?, inputs.collect::<Result<_, _>>()?))
    }

    pub(super) fn fragments(
        &self,
        engine: Engine,
        size: Point,
        points: &[Point],
        doubt: &mut Option<&'static str>,
    ) -> Result<Fragments, Trouble> {
        let (position, values) = self.vertices(engine, doubt)?;
        let inputs = self.pixel.program.entry.inputs.iter().zip(&values);
        let position = position.map(|corner| corner.map(|word| f64::from(f32::from_bits(word))));
        if position.iter().any(|[_, _, z, w]| *w != 1.0 || !(0.0..=1.0).contains(z)) {
            return skip("perspective and clipping are not supported");
        }
        let varies =
            |(input, [a, b, c]): (&Varying, &Corners)| input.slot != Slot::Position && (a != b || a != c);
        if self.pixel.mentions_flat && inputs.clone().any(varies) {
            return skip("`nointerpolation` is not supported on inputs that vary");
        }
        let (mut distinct, mut numbers) = (Vec::new(), HashMap::new());
        let mut fragment = |&(x, y): &Point| {
            let centre = [x as f64 + 0.5, y as f64 + 0.5];
            let weights = weights(
                position,
                [centre[0] / size.0 as f64 * 2.0 - 1.0, 1.0 - centre[1] / size.1 as f64 * 2.0],
            )?;
            let at_pixel = |(input, corners): (&Varying, &Corners)| match input.slot {
                Slot::Position => {
                    [centre[0] as f32, centre[1] as f32, f32::from_bits(mix(corners, weights)[2]), 1.0]
                        .map(f32::to_bits)
                }
                _ if input.scalar.is_float() => mix(corners, weights),
                _ => corners[0],
            };
            Some(*numbers.entry(inputs.clone().map(at_pixel).collect()).or_insert_with_key(
                |inputs: &Inputs| {
                    distinct.push(inputs.clone());
                    distinct.len() - 1
                },
            ))
        };
        let of_point = points.iter().map(&mut fragment).collect();
        Ok(Fragments { distinct, of_point })
    }

    /// What each of `fragments` writes to a target. `None` leaves it as it was.
    pub(super) fn shade(
        &self,
        engine: Engine,
        target: usize,
        fragments: &[Inputs],
        doubt: &mut Option<&'static str>,
    ) -> Result<Vec<Option<Texel>>, Trouble> {
        let mut texels = Vec::with_capacity(fragments.len());
        for chunk in fragments.chunks(LANES) {
            let mut lanes = engine.lanes(Stage::Pixel, &self.uniforms, chunk.len());
            for (index, input) in self.pixel.program.entry.inputs.iter().enumerate() {
                supply(&mut lanes, input.slot, chunk.len(), |lane| chunk[lane][index]);
            }
            let batch = self.pixel.run(engine, &mut lanes)?;
            *doubt = doubt.or(batch.doubt);
            let is_kept = |lane: usize| batch.outcome.discarded >> lane & 1 == 0;
            let written = |lane| batch.output(Slot::Target(target as u32), lane).filter(|_| is_kept(lane));
            texels.extend((0..chunk.len()).map(written));
        }
        Ok(texels)
    }
}

/// How far a point lies towards the second and the third corner, unless it is outside the triangle.
fn weights([a, b, c]: [[f64; 4]; 3], point: [f64; 2]) -> Option<[f64; 2]> {
    let area = |p: &[f64], q: &[f64]| (p[0] - a[0]) * (q[1] - a[1]) - (p[1] - a[1]) * (q[0] - a[0]);
    let [second, third] = [area(&point, &c), area(&b, &point)].map(|part| part / area(&b, &c));
    (second >= 0.0 && third >= 0.0 && second + third <= 1.0).then_some([second, third])
}

fn mix(corners: &Corners, [second, third]: [f64; 2]) -> [u32; 4] {
    std::array::from_fn(|k| match corners.map(|corner| corner[k]) {
        [a, b, c] if a == b && a == c => a,
        words => {
            let [a, b, c] = words.map(|word| f64::from(f32::from_bits(word)));
            ((a + second * (b - a) + third * (c - a)) as f32).to_bits()
        }
    })
}
