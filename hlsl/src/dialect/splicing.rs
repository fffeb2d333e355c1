//! Where each compiler joins a line that ends in a backslash to the next.

use super::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Splicing {
    /// In a `//` comment, and between tokens, where it counts as a space.
    BetweenTokens,
    /// Before there are tokens, as in C. A CR alone also ends a line.
    Anywhere,
    /// The same, even if spaces follow the backslash.
    AfterSpaces,
}

impl Dialect {
    /// If there are several, a text must mean the same in all.
    pub(crate) fn splicings(self) -> &'static [Splicing] {
        use Splicing::{AfterSpaces, Anywhere, BetweenTokens};
        match self {
            Self::Fxc | Self::Vkd3d | Self::Vkd3d1 => &[BetweenTokens],
            Self::Glslang | Self::Slang => &[Anywhere],
            Self::Dxc2018 | Self::Dxc2021 => &[AfterSpaces],
            Self::Portable => &[BetweenTokens, Anywhere, AfterSpaces],
        }
    }
}
