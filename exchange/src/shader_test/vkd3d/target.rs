//! Render targets and the depth buffer, as what has been drawn on them.

use std::rc::Rc;

use hlslsmith_machine::{Pixel, Texel};

use super::draw::Draw;
use super::words::Number;
use crate::shader_test::Skip;
use crate::shader_test::engine::{Doubt, Trouble};

/// A read goes through each draw since the depth buffer was cleared.
const MOST_DEPTH_DRAWS: usize = 256;

/// A pixel that a draw leaves alone shows the layer below.
#[derive(Default)]
pub(super) struct Colours<'a> {
    background: [u32; 4],
    /// Oldest first. An error is a draw that was skipped.
    pub(super) layers: Vec<Result<Rc<Draw<'a>>, Skip>>,
}

#[derive(Clone)]
pub(super) enum Depths<'a> {
    Cleared(f32),
    /// The latest of so many draws, which holds the depths before it.
    Drawn(Rc<Draw<'a>>, usize),
    Unknown(Skip),
}

impl Colours<'_> {
    pub(super) fn cleared(colour: [f32; 4], number: Number) -> Self {
        let background = colour.map(|value| match number {
            Number::I32 => (value as i32).cast_unsigned(),
            Number::U32 => value as u32,
            _ => value.to_bits(),
        });
        Self { background, layers: Vec::new() }
    }

    pub(super) fn read(
        &self,
        slot: u32,
        engine: usize,
        pixels: &[Pixel],
        doubt: &mut Option<Doubt>,
    ) -> Result<Vec<Texel>, Trouble> {
        let mut texels = vec![self.background.map(Some); pixels.len()];
        let mut open: Vec<usize> = (0..pixels.len()).collect();
        for layer in self.layers.iter().rev() {
            let places: Vec<Pixel> = open.iter().map(|&index| pixels[index]).collect();
            let merged = layer.clone().map_err(Trouble::Skip)?.run(engine, &places, doubt)?.merged;
            let mut written = (0..places.len()).map(|place| merged.colour(slot, place));
            open.retain(|&index| written.next().flatten().map(|texel| texels[index] = texel).is_none());
            if open.is_empty() {
                break;
            }
        }
        Ok(texels)
    }
}

impl<'a> Depths<'a> {
    pub(super) fn after(&self, draw: Result<Rc<Draw<'a>>, Skip>) -> Self {
        match (draw, if let Self::Drawn(_, draws) = self { *draws } else { 0 }) {
            (Err(reason), _) => Self::Unknown(reason),
            (_, MOST_DEPTH_DRAWS..) => {
                Self::Unknown(format!("the depth buffer has more than {MOST_DEPTH_DRAWS} draws"))
            }
            (Ok(draw), draws) => Self::Drawn(draw, draws + 1),
        }
    }

    pub(super) fn read(
        &self,
        engine: usize,
        pixels: &[Pixel],
        doubt: &mut Option<Doubt>,
    ) -> Result<Vec<f32>, Trouble> {
        match self {
            Self::Cleared(depth) => Ok(vec![*depth; pixels.len()]),
            Self::Drawn(draw, _) => Ok(draw.run(engine, pixels, doubt)?.depths),
            Self::Unknown(reason) => Err(Trouble::Skip(reason.clone())),
        }
    }
}
