//! Seeded variants of a shader.

use fastrand::Rng;

use crate::{Draft, Rewrite};

const MOST_STEPS: usize = 8;
/// For each step, since an edit may be refused.
const TRIES: usize = 4;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    pub text: String,
    /// In the order in which they were made. Empty if none fitted.
    pub rewrites: Vec<Rewrite>,
}

impl Draft {
    /// Variant number `index` for this seed. Those of a [flattened](Self::flattened) draft replay alone.
    pub fn variant(&self, seed: u64, index: u64) -> Variant {
        let mut rng = Rng::with_seed(Rng::with_seed(Rng::with_seed(seed).u64(..) ^ index).u64(..));
        let (mut draft, mut rewrites) = (self.clone(), Vec::new());
        let steps = rng.usize(1..=MOST_STEPS);
        let mut all: Vec<Rewrite> = Rewrite::all().collect();
        for _ in 0..steps * TRIES {
            rng.shuffle(&mut all);
            let mut lists = all.chunks(8).flat_map(|some| some.iter().zip(draft.sites_of(some)));
            let Some((&rewrite, mut sites)) = lists.find(|(_, sites)| !sites.is_empty()) else { break };
            drop(lists);
            // Mostly a few places, so that later steps pile up on what the earlier ones made.
            let (kept, share) =
                (sites[rng.usize(..sites.len())], [2, 8, usize::MAX][rng.usize(..3)].max(sites.len() / 8));
            sites.retain(|site| *site == kept || rng.usize(..share) == 0);
            if let Ok(next) = draft.apply(rewrite, &sites).or_else(|_| draft.apply(rewrite, &[kept])) {
                draft = next;
                rewrites.push(rewrite);
            }
            if rewrites.len() == steps {
                break;
            }
        }
        Variant { text: draft.text().into(), rewrites }
    }
}
