//! The ways in which compiled code has undefined behaviour, in words.

use std::fmt;

use hlslsmith_machine::{Conflict, Interface, Race, Stage, View, Visit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    UnsetBranch,
    UnsetAddress,
    UnsetResource,
    Unreachable,
    Index,
    Division,
    Conversion,
    WideShift,
    SignedWrap,
    UnsignedWrap,
    Barrier,
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::UnsetBranch => "it branches on a value that is unset or poison",
            Self::UnsetAddress => "it stores at an index that is unset or poison",
            Self::UnsetResource => "it chooses a resource by a value that is unset or poison",
            Self::Unreachable => "it reaches code that is marked unreachable",
            Self::Index => "it indexes out of range",
            Self::Division => "it divides by zero or an unset value, or INT_MIN by -1",
            Self::Conversion => "it converts a float that is unset or does not fit the integer type",
            Self::Barrier => "it waits at a barrier that some thread of its group does not come to",
            Self::WideShift => "it shifts by 32 or more",
            Self::SignedWrap => "an operation that promises no signed wrap overflows",
            Self::UnsignedWrap => "an operation that promises no unsigned wrap overflows",
        })
    }
}

pub(super) fn describe_race(race: &Race, interface: &Interface) -> String {
    let who = if matches!(interface.stage, Stage::Compute { .. }) { "threads" } else { "invocations" };
    let writers = match race.writers.iter().collect::<Vec<_>>()[..] {
        [first, second, ref others @ ..] if !others.is_empty() => {
            format!("{first}, {second} and {} more all", others.len())
        }
        [first, second] => format!("{first} and {second} both"),
        _ => unreachable!("a race has two writers"),
    };
    format!(
        "a data race, in which {who} {writers} write {}",
        describe_word(race.view, race.address, interface)
    )
}

pub(super) fn describe_conflict(conflict: &Conflict, interface: &Interface) -> String {
    let who = if matches!(interface.stage, Stage::Compute { .. }) { "thread" } else { "invocation" };
    let [first, second] = conflict.accesses.map(|(visit, invocation)| match visit {
        Visit::Read => format!("{who} {invocation} reads"),
        Visit::Write => format!("{who} {invocation} writes"),
        Visit::Atomic => format!("{who} {invocation} atomically changes"),
    });
    let word = match &conflict.shared {
        Some(name) if name.is_empty() => format!("word {} of shared memory", conflict.address),
        Some(name) => format!("word {} of the shared `{name}`", conflict.address),
        None => describe_word(conflict.view, conflict.address, interface),
    };
    format!("a data race, in which {first} and {second} {word}, with no barrier between")
}

fn describe_word(view: View, address: usize, interface: &Interface) -> String {
    let (resource, element) = interface.resource(view);
    let (index, word) = (address / resource.element.len(), address % resource.element.len());
    let part = match resource.element.len() {
        ..=4 => format!("component {}", ['x', 'y', 'z', 'w'][word]),
        _ => format!("word {word}"),
    };
    let name = match interface.result_buffer() {
        Some(_) => "the buffer".into(),
        None => format!("`{}`", resource.element_name(element)),
    };
    format!("{part} of element {index} of {name}")
}
