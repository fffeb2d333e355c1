//! Which parts of a shader a run has come to.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::View;

/// A part of a shader, by a number that its evaluator chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Landmark {
    Statement(usize),
    /// A condition came out so, or a minimum or a maximum of floats took its first operand.
    Side(usize, bool),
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
