//! A render target, as the list of what has been drawn on it. A discarded pixel shows the layer below.

use std::rc::Rc;

use super::Skip;
use super::draw::Draw;
use super::probe::{Point, Seen, Trouble};
use super::resource::Description;
use super::shader::Engine;
use super::words::Number;

pub(super) struct Target {
    pub(super) slot: usize,
    pub(super) description: Description,
    background: [u32; 4],
    /// Oldest first. An error is a draw that was skipped.
    pub(super) layers: Vec<Result<Rc<Draw>, Skip>>,
}

impl Target {
    pub(super) fn new(slot: usize, description: Description) -> Self {
        Self { slot, description, background: [0; 4], layers: Vec::new() }
    }

    pub(super) fn size(&self) -> Point {
        (self.description.width, self.description.height)
    }

    pub(super) fn clear(&mut self, colour: [f32; 4]) {
        self.layers.clear();
        self.background = colour.map(|value| match self.description.number {
            Number::I32 => (value as i32).cast_unsigned(),
            Number::U32 => value as u32,
            _ => value.to_bits(),
        });
    }

    pub(super) fn read(&self, engine: Engine, points: &[Point]) -> Result<Seen, Trouble> {
        let mut seen = Seen { texels: vec![self.background.map(Some); points.len()], doubt: None };
        let mut open: Vec<usize> = (0..points.len()).collect();
        for layer in self.layers.iter().rev() {
            let draw = layer.clone().map_err(Trouble::Skip)?;
            let places: Vec<Point> = open.iter().map(|&index| points[index]).collect();
            let fragments = draw.fragments(engine, self.size(), &places, &mut seen.doubt)?;
            let shades = draw.shade(engine, self.slot, &fragments.distinct, &mut seen.doubt)?;
            let mut written = fragments.of_point.iter().map(|&fragment| shades[fragment?]);
            open.retain(|&index| written.next().flatten().map(|texel| seen.texels[index] = texel).is_none());
            if open.is_empty() {
                break;
            }
        }
        Ok(seen)
    }
}
