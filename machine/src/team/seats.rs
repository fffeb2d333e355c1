//! Which lanes make up each quad and each wave. Four seats in a row are a quad, and a wave is a run of seats too.

use crate::{Environment, Interface, LANES, Stage};

pub(super) struct Seats {
    /// The lanes that have an invocation.
    pub(super) count: usize,
    pub(super) wave: usize,
    /// Lanes lie in rows of this length, and quads are squares. With none, each lane has the seat of its number.
    width: Option<usize>,
    pub(super) has_quads: bool,
    /// Whether a device's own waves, and its quads, can be expected to hold these lanes.
    pub(super) has_usual_waves: bool,
    pub(super) has_usual_quads: bool,
}

impl Seats {
    pub(super) fn new(interface: &Interface, environment: &Environment) -> Self {
        let is_even = |[x, y, _]: [u32; 3]| x % 2 == 0 && y % 2 == 0;
        let width = match interface.stage {
            Stage::Pixel => Some(environment.extent)
                .filter(|&extent| is_even(extent) && (LANES as u32).is_multiple_of(2 * extent[0])),
            // Shader model 6.6 lays quads out so.
            Stage::Compute { threads } => Some(threads).filter(|&it| is_even(it) && interface.needs_quads()),
            Stage::Vertex => None,
        };
        let width = width.map(|[x, ..]| x as usize);
        let is_compute = matches!(interface.stage, Stage::Compute { .. });
        let is_in_order = is_compute && width.is_none_or(|width| width == 2);
        Self {
            count: 0,
            wave: environment.wave as usize,
            width,
            has_quads: is_compute || width.is_some(),
            has_usual_waves: is_in_order,
            has_usual_quads: is_in_order || !is_compute,
        }
    }

    fn lane(&self, seat: usize) -> usize {
        let Some(width) = self.width else { return seat };
        let (quad, across) = (seat / 4, width / 2);
        (quad / across * 2 + (seat >> 1 & 1)) * width + quad % across * 2 + (seat & 1)
    }

    /// The lanes of each run of `span` seats, in order. The last run may be short.
    pub(super) fn companies(&self, span: usize) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let starts = (0..self.count).step_by(span.max(1));
        starts.map(move |start| (start..self.count.min(start + span)).map(|seat| self.lane(seat)))
    }
}
