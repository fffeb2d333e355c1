//! The fixed parts of a draw, around its two shaders: primitives, the rasteriser, the depth test and the output merger.
//!
//! Both shaders run through [`observe`](crate::observe), as in a check. Only the pixels that are asked for are drawn,
//! and fragments with the same inputs are shaded once. There is one sample in a pixel, and no blending or culling by face.

mod raster;
mod written;

use rustc_hash::FxHashMap;

use self::raster::Fragment;
pub use self::raster::{Pixel, Primitives, Topology, Unlinked};
pub use self::written::{Texel, Written};
use crate::{Comparison, Interface, Slot};

/// Inputs as an [`Environment`](crate::Environment) takes them.
pub type Varyings = Vec<(Slot, Vec<[u32; 4]>)>;

/// A depth buffer, at the pixels that are drawn.
pub struct DepthTest<'a> {
    /// It passes if the fragment's depth stands so to the buffer's.
    pub comparison: Comparison,
    pub depths: &'a mut [f32],
}

/// What is left of a draw after the output merger.
pub struct Merged {
    /// Empty if no fragment was shaded.
    pub written: Written,
    /// For each pixel, the invocation whose colours it has.
    survivors: Vec<Option<usize>>,
}

impl Merged {
    /// What a target now holds at the pixel with this index, unless that is as before.
    pub fn colour(&self, target: u32, pixel: usize) -> Option<Texel> {
        self.written.output(Slot::Target(target), self.survivors[pixel]?)
    }
}

impl DepthTest<'_> {
    fn admits(&mut self, pixel: usize, depth: f32) -> bool {
        let passes = self.comparison.holds(depth, self.depths[pixel]);
        if passes {
            self.depths[pixel] = depth;
        }
        passes
    }
}

impl Primitives {
    /// Draws `pixels` of a viewport of this `size` with a pixel shader. `shade` runs that: it gets the extent of
    /// the invocations and their inputs. Quads lie one below the other.
    pub fn draw<E: From<Unlinked>>(
        &self,
        interface: &Interface,
        (size, pixels): (Pixel, &[Pixel]),
        mut test: Option<DepthTest<'_>>,
        shade: impl FnOnce([u32; 3], Varyings) -> Result<Written, E>,
    ) -> Result<Merged, E> {
        let mut fragments = self.rasterise(interface, size, pixels)?;
        if let Some(mut test) = test.take_if(|_| interface.tests_early) {
            fragments.retain(|fragment| test.admits(fragment.pixel, fragment.depth));
        }
        let (shaded, invocations) = invocations(interface, &fragments);
        let column = |index: usize| shaded.iter().map(|(_, inputs)| inputs[index]).collect();
        let mut varyings: Varyings =
            (0..).zip(&interface.inputs).map(|(index, it)| (it.slot, column(index))).collect();
        let mut extent = [shaded.len() as u32, 1, 1];
        if interface.needs_quads() {
            extent = [2, extent[0] / 2, 1];
            varyings.push((
                Slot::Coverage,
                shaded.iter().map(|&(is_covered, _)| [is_covered.into(); 4]).collect(),
            ));
        }
        let written = if shaded.is_empty() { Written::default() } else { shade(extent, varyings)? };
        let mut survivors = vec![None; pixels.len()];
        for (fragment, invocation) in fragments.iter().zip(invocations) {
            let scalar = |slot| written.output(slot, invocation).and_then(|words| words[0]);
            let depth =
                scalar(Slot::Depth).map_or(fragment.depth, |word| f32::from_bits(word).clamp(0.0, 1.0));
            if !written.is_discarded(invocation)
                && scalar(Slot::Coverage).is_none_or(|samples| samples & 1 != 0)
                && test.as_mut().is_none_or(|test| test.admits(fragment.pixel, depth))
            {
                survivors[fragment.pixel] = Some(invocation);
            }
        }
        Ok(Merged { written, survivors })
    }
}

/// Whether it is covered, and its inputs.
type Invocation<'a> = (bool, &'a [[u32; 4]]);

/// What to shade. Then the invocation of each fragment.
fn invocations<'a>(interface: &Interface, fragments: &'a [Fragment]) -> (Vec<Invocation<'a>>, Vec<usize>) {
    let counts =
        interface.teamwork.has_atomics || interface.resources.iter().any(|resource| resource.has_counter);
    let (mut shaded, mut numbers, mut quads) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    let invocation = |fragment: &'a Fragment| {
        let next = shaded.len();
        if let Some(((primitive, corner, all), place)) = &fragment.quad {
            let first = *quads.entry((primitive, corner)).or_insert(next);
            shaded.extend(
                all.iter().filter(|_| first == next).map(|(is_covered, inputs)| (*is_covered, &inputs[..])),
            );
            return first + place;
        }
        let number = if counts { next } else { *numbers.entry(&fragment.inputs).or_insert(next) };
        shaded.extend((number == next).then_some((true, &fragment.inputs[..])));
        number
    };
    let invocations = fragments.iter().map(invocation).collect();
    (shaded, invocations)
}
