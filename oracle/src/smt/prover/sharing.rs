//! Shows that lanes leave each other alone.
//!
//! The terms follow one lane, as if no other ran. That is what each lane really does if no word that one may write,
//! on either side, may be touched by another.

use hlslsmith_machine::{Environment, View};
use rustc_hash::FxHashMap;

use super::memory::Touch;
use super::term::{Mask, Terms};

/// The views in which that is not shown.
pub(super) fn shared(terms: &mut Terms, environment: &Environment, touches: &[Touch]) -> Vec<View> {
    let mut views: Vec<View> = touches.iter().filter(|touch| touch.writes).map(|touch| touch.view).collect();
    views.sort_unstable();
    views.dedup();
    views.retain(|&view| {
        let mut own: Vec<Touch> =
            touches.iter().copied().filter(|touch| touch.view == view && touch.lanes != Mask::NONE).collect();
        own.sort_unstable_by_key(|touch| (!touch.writes, touch.address, touch.lanes));
        own.dedup();
        !is_private(terms, environment.contents(view).words.len(), &own)
    });
    views
}

/// The stores come first in `touches`.
fn is_private(terms: &mut Terms, words: usize, touches: &[Touch]) -> bool {
    let mut writers = FxHashMap::default();
    touches.iter().all(|touch| {
        let spans = terms.spans(touch.address, touch.lanes).into_iter().enumerate();
        spans.filter_map(|(lane, span)| Some((lane, span?))).all(|(lane, span)| {
            let end = words.min(span.most as usize + 1);
            (span.least as usize..end).step_by(span.step.max(1) as usize).all(|address| match touch.writes {
                true => *writers.entry(address).or_insert(lane) == lane,
                false => writers.get(&address).is_none_or(|&writer| writer == lane),
            })
        })
    })
}
