//! The ways in which compiled code has undefined behaviour, in words.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    UnsetBranch,
    UnsetAddress,
    Unreachable,
    Index,
    Division,
    Conversion,
    WideShift,
    SignedWrap,
    UnsignedWrap,
    /// These threads write the word at this address of the buffer.
    Race {
        threads: u64,
        address: usize,
    },
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::UnsetBranch => "it branches on a value that is unset or poison",
            Self::UnsetAddress => "it stores at an index that is unset or poison",
            Self::Unreachable => "it reaches code that is marked unreachable",
            Self::Index => "it indexes out of range",
            Self::Division => "it divides by zero or an unset value, or INT_MIN by -1",
            Self::Conversion => "it converts a float that is unset or does not fit the integer type",
            Self::WideShift => "it shifts by 32 or more",
            Self::SignedWrap => "an operation that promises no signed wrap overflows",
            Self::UnsignedWrap => "an operation that promises no unsigned wrap overflows",
            Self::Race { threads, address } => return race(f, threads, address),
        })
    }
}

fn race(f: &mut fmt::Formatter<'_>, threads: u64, address: usize) -> fmt::Result {
    let (first, second) = (threads.trailing_zeros(), (threads & threads.wrapping_sub(1)).trailing_zeros());
    match threads.count_ones().saturating_sub(2) {
        0 => write!(f, "a data race, in which threads {first} and {second} both")?,
        others => write!(f, "a data race, in which threads {first}, {second} and {others} more all")?,
    }
    write!(
        f,
        " write component {} of element {} of the buffer",
        ['x', 'y', 'z', 'w'][address % 4],
        address / 4
    )
}
