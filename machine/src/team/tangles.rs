//! The sets of lanes that ran a wave operation together, which SPIR-V calls tangles.
//!
//! Where a format does not promise that lanes reconverge, a device may split a tangle. That can give the source's
//! result only if the source has a smaller tangle within it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

/// By the first invocation of each wave, sets of its seats.
type Seen = FxHashMap<u32, FxHashSet<u128>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tangles {
    /// In code, only those that were not promised.
    seen: Option<Arc<Seen>>,
    /// For code, those of its source.
    source: Option<Arc<Seen>>,
    /// Another execution that the format permits may give the source's result.
    pub(crate) may_be_split: bool,
}

impl Tangles {
    pub(crate) fn following(source: &Self) -> Self {
        Self { source: source.seen.clone(), ..Self::default() }
    }

    pub(super) fn note(&mut self, wave: u32, seats: u128, is_promised: bool) {
        if self.source.is_some() && (is_promised || self.may_be_split) {
            return;
        }
        let is_new = Arc::make_mut(self.seen.get_or_insert_default()).entry(wave).or_default().insert(seats);
        if let Some(smaller) = self.source.as_ref().filter(|_| is_new).and_then(|source| source.get(&wave)) {
            self.may_be_split = smaller.iter().any(|&own| own != seats && own & !seats == 0);
        }
    }
}
