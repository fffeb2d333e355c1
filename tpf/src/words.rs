//! Little-endian words, their bit fields, and the enumerations that those hold.

use crate::Error;

/// Takes words from the front of a byte slice.
pub(crate) struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The number of whole words left.
    pub(crate) fn len(&self) -> usize {
        self.0.len() / 4
    }

    pub(crate) fn word(&mut self) -> Result<u32, Error> {
        self.next().ok_or_else(cut_short)
    }

    /// Takes the next `count` words.
    pub(crate) fn split(&mut self, count: usize) -> Result<Self, Error> {
        self.bytes(count.saturating_mul(4)).map(Self)
    }

    pub(crate) fn bytes(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..count).ok_or_else(cut_short)
    }

    /// The words from byte `offset` on.
    pub(crate) fn at(bytes: &'a [u8], offset: u32) -> Result<Self, Error> {
        bytes.get(offset as usize..).map(Self).ok_or_else(cut_short)
    }
}

impl Iterator for Words<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let (word, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u32::from_le_bytes(*word))
    }
}

fn cut_short() -> Error {
    Error::malformed("it ends too soon")
}

pub(crate) fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The `count` bits of `token` from bit `first` up.
pub(crate) fn field(token: u32, first: u32, count: u32) -> u32 {
    token >> first & ((1 << count) - 1)
}

/// In opcode and operand tokens: another token follows that extends this one.
pub(crate) const EXTENDED: u32 = 1 << 31;

/// Defines an enumeration from its numbers and its names in listings. Other numbers are kept as `Unknown`.
macro_rules! numbered {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident $number:literal $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
            Unknown(u32),
        }

        impl From<u32> for $type {
            fn from(number: u32) -> Self {
                match number {
                    $($number => Self::$variant,)*
                    _ => Self::Unknown(number),
                }
            }
        }

        impl From<$type> for u32 {
            fn from(value: $type) -> Self {
                match value {
                    $($type::$variant => $number,)*
                    $type::Unknown(number) => number,
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    $(Self::$variant => f.pad($name),)*
                    Self::Unknown(number) => write!(f, "unknown<{number}>"),
                }
            }
        }
    };
}
pub(crate) use numbered;
