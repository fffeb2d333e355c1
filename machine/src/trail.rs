//! Which parts of a shader a run has come to.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::View;

/// A part of a shader, by a number that its evaluator chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Landmark {
    Statement(usize),
    /// A condition came out so, or a minimum or a maximum of floats took its first operand.
    Side(usize, bool),
    /// Two floats were ordered.
    Threshold(usize),
    /// The first of them was just above the second, or just below.
    Near(usize, bool),
}

impl Landmark {
    /// The others that a thorough test of this part reaches.
    pub fn companions(self) -> impl Iterator<Item = Self> {
        let both = |of: fn(usize, bool) -> Self, site| [of(site, false), of(site, true)];
        let pair = match self {
            Self::Side(site, _) => Some(both(Self::Side, site)),
            Self::Threshold(site) => Some(both(Self::Near, site)),
            Self::Statement(_) | Self::Near(..) => None,
        };
        pair.into_iter().flatten()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// By invocations that ended and were defined.
    pub reached: FxHashSet<Landmark>,
    /// The words of constant buffers that were read.
    pub uniforms: FxHashSet<(View, u32)>,
    /// By the invocations that run now.
    pending: FxHashMap<Landmark, u64>,
    /// Copies of some of those, by the low bits of their numbers. Loops come to the same ones again and again.
    recent: Vec<Option<(Landmark, u64)>>,
}

const RECENT: usize = 256;

impl Trail {
    #[inline]
    pub(crate) fn note(&mut self, landmark: Landmark, lanes: u64) {
        let place = match landmark {
            Landmark::Statement(site) | Landmark::Threshold(site) => site,
            Landmark::Side(site, side) | Landmark::Near(site, side) => site ^ site >> 8 ^ usize::from(side),
        } % RECENT;
        let is_known = matches!(self.recent.get(place), Some(&Some((own, known))) if own == landmark && lanes & !known == 0);
        if lanes != 0 && !is_known {
            self.add(place, landmark, lanes);
        }
    }

    #[inline(never)]
    fn add(&mut self, place: usize, landmark: Landmark, lanes: u64) {
        let known = self.pending.entry(landmark).or_default();
        *known |= lanes;
        self.recent.resize(RECENT, None);
        self.recent[place] = Some((landmark, *known));
    }

    pub(crate) fn keep(&mut self, lanes: u64) {
        self.recent = Vec::new();
        self.reached
            .extend(self.pending.drain().filter(|(_, own)| own & lanes != 0).map(|(landmark, _)| landmark));
    }
}
