//! The results of the source that a proof may leave out.

use hlslsmith_hlsl::typed::Slot;
use hlslsmith_reference::Skip;

use super::search::{Found, Need, Search};
use super::term::Mask;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    /// An inexact component of an output, or of the buffer's elements, that the code computes in another way.
    Rounded { slot: Option<Slot>, index: usize },
    /// Whole lanes.
    Lanes(Skip),
    /// The code approximates what the source does not, and the proof has followed only one rounding of that.
    Approximated,
}

/// Names the `gaps` that are not shown to be empty. Each comes with the lanes it applies to, and where it happens.
pub(super) fn left_out(search: &mut Search<'_>, gaps: &[(Gap, Mask, Mask)]) -> Vec<String> {
    let open = gaps.iter().filter(|&&(_, lanes, gap)| search.find(lanes, gap, Need::Guess) != Found::Nowhere);
    let open: Vec<Gap> = open.map(|&(gap, ..)| gap).collect();
    let are_of_one_output = |a: &Gap, b: &Gap| match (a, b) {
        (Gap::Rounded { slot: a, .. }, Gap::Rounded { slot: b, .. }) => a == b,
        _ => false,
    };
    open.chunk_by(are_of_one_output).map(describe).collect()
}

fn describe(gaps: &[Gap]) -> String {
    let output = match gaps[0] {
        Gap::Lanes(reason) => return format!("the lanes where {reason}"),
        Gap::Approximated => {
            return "how a device rounds a division or a function that only the code has".into();
        }
        Gap::Rounded { slot: Some(Slot::Target(target)), .. } => format!("render target {target}"),
        Gap::Rounded { slot: Some(_), .. } => "an output".into(),
        Gap::Rounded { slot: None, .. } => "the buffer".into(),
    };
    let components = gaps.iter().filter_map(|gap| match gap {
        Gap::Rounded { index, .. } => "xyzw".chars().nth(*index),
        Gap::Lanes(_) | Gap::Approximated => None,
    });
    format!(".{} of {output}, where {}", components.collect::<String>(), Skip::Rounding)
}
