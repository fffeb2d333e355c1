//! The results of the source that a proof may leave out.

use hlslsmith_machine::{Interface, Place, Skip, Slot, View};

use super::miter::{Miter, Pair};
use super::search::{Found, Need, Search};
use super::sharing::shared;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    /// An inexact component of an output or of a resource's elements, or any of them, that the code computes in
    /// another way.
    Rounded { place: Place, index: Option<usize> },
    /// Whole lanes.
    Lanes(Skip),
    /// The code approximates what the source does not, and the proof has followed only one rounding of that.
    Approximated,
    /// A sample's level depends on other lanes.
    Derived,
    /// So does the result of a wave or quad operation.
    Met,
    /// So do the values of a counter.
    Counted(View),
    /// So do the words that atomics find and leave.
    Updated(View),
    /// One lane may write a word that another touches.
    Shared(View),
}

/// Names the gaps that are not shown to be empty.
pub(super) fn left_out(pair: &Pair<'_>, search: &mut Search<'_>, miter: &Miter) -> Vec<String> {
    let mut open = Vec::new();
    for &(gap, lanes, happens) in &miter.gaps {
        if !open.contains(&gap) && search.find(lanes, happens, Need::Guess) != Found::Nowhere {
            open.push(gap);
        }
    }
    open.extend(shared(&mut search.terms, pair.environment, &miter.touches).into_iter().map(Gap::Shared));
    let are_of_one_place = |a: &Gap, b: &Gap| match (a, b) {
        (Gap::Rounded { place: a, .. }, Gap::Rounded { place: b, .. }) => a == b,
        _ => false,
    };
    open.chunk_by(are_of_one_place).map(|gaps| describe(pair.interface, gaps)).collect()
}

fn describe(interface: &Interface, gaps: &[Gap]) -> String {
    let name = |place: Place| match place {
        Place::Output(Slot::Target(target)) => format!("render target {target}"),
        Place::View(view) if interface.result_buffer() == Some(view) => "the buffer".into(),
        _ => format!("`{}`", place.name(interface)),
    };
    match gaps[0] {
        Gap::Lanes(reason) => format!("the lanes where {reason}"),
        Gap::Approximated => "how a device rounds a division or a function that only the code has".into(),
        Gap::Derived => "the level of a sample, which neighbouring pixels help to choose".into(),
        Gap::Met => "which lanes meet in a wave or a quad, and what they give each other".into(),
        Gap::Counted(view) => format!("how invocations share the counter of {}", name(Place::View(view))),
        Gap::Updated(view) => format!("what atomics find and leave in {}", name(Place::View(view))),
        Gap::Shared(view) => {
            format!(
                "races in {}, where one invocation may write a word that another touches",
                name(Place::View(view))
            )
        }
        Gap::Rounded { place, index: None } => {
            format!("the words of {} where {}", name(place), Skip::Rounding)
        }
        Gap::Rounded { place, .. } => {
            let components = gaps.iter().filter_map(|gap| match gap {
                Gap::Rounded { index, .. } => "xyzw".chars().nth((*index)?),
                _ => None,
            });
            format!(".{} of {}, where {}", components.collect::<String>(), name(place), Skip::Rounding)
        }
    }
}
