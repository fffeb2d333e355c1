//! The words that a run leaves for the next stage, or for the next draw.

use crate::{LANES, Lane, Observation, Place, Slot, Surface};

/// `None` is a component that was never set.
pub type Texel = [Option<u32>; 4];

/// Unlike an [`Observation`], it holds what was computed even where the language promises nothing.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// Each place, with the words in one of its rows, and its rows.
    pub surfaces: Vec<(Place, usize, Vec<Lane>)>,
}

impl From<&Observation> for Written {
    fn from(run: &Observation) -> Self {
        let surface = |Surface { place, width, rows }: &Surface| {
            let lanes = rows.iter().enumerate().map(|(number, row)| match place {
                Place::Output(_) if run.fates[number / LANES].discarded >> (number % LANES) & 1 != 0 => {
                    Lane::Discarded
                }
                _ => Lane::Value(std::array::from_fn(|k| {
                    (k < *width && row.unset >> k & 1 == 0).then_some(row.words[k])
                })),
            });
            (*place, *width, lanes.collect())
        };
        Self { surfaces: run.surfaces.iter().map(surface).collect() }
    }
}

impl Written {
    /// `None` if the shader has no such output, or the invocation was discarded.
    pub fn output(&self, slot: Slot, invocation: usize) -> Option<Texel> {
        let (.., rows) =
            self.surfaces.iter().find(|(place, width, _)| *place == Place::Output(slot) && *width > 0)?;
        match rows[invocation] {
            Lane::Discarded => None,
            row => Some(texel(row)),
        }
    }

    /// All the words of a view or a counter, if the shader can write it. The last row may add some that do not exist.
    pub fn words(&self, place: Place) -> Option<impl Iterator<Item = Option<u32>>> {
        let (_, width, rows) = self.surfaces.iter().find(|(own, ..)| *own == place)?;
        Some(rows.iter().flat_map(|&row| texel(row).into_iter().take(*width)))
    }

    /// Of a pixel shader, whose first surface is a render target.
    pub(super) fn is_discarded(&self, invocation: usize) -> bool {
        self.surfaces[0].2[invocation] == Lane::Discarded
    }
}

fn texel(row: Lane) -> Texel {
    if let Lane::Value(words) = row { words } else { [None; 4] }
}
