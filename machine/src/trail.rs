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
    pub(crate) pending: FxHashMap<Landmark, u64>,
}

impl Trail {
    pub(crate) fn keep(&mut self, lanes: u64) {
        self.reached
            .extend(self.pending.drain().filter(|(_, own)| own & lanes != 0).map(|(landmark, _)| landmark));
    }
}
