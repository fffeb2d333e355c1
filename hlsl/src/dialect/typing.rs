//! The types that each compiler gives to literals, to `half` arithmetic and to the results of intrinsics.
//!
//! `cli/tests/installed/types.rs` holds the rows of fxc and DXC to those compilers.

use super::Dialect;

/// `None` means that the dialect leaves the question open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Typing {
    /// A literal with no suffix has no sign or precision of its own: `h * 2.0` is a `half`, and `f(1.0)` fits a
    /// `half` as well as a `float`. Those compilers also rank overloads alike.
    pub(crate) literals_adapt: Option<bool>,
    /// `half` is a type like any other. Otherwise it is open whether `1.0h`, `h + true`, `abs(h)` and
    /// what is computed from vectors are one.
    pub(crate) keeps_half: bool,
    /// `reversebits` of an `int` is an `int`, not a `uint`.
    pub(crate) reversal_keeps_sign: Option<bool>,
    /// So are `firstbithigh` and `firstbitlow`.
    pub(crate) search_keeps_sign: Option<bool>,
    /// An arithmetic intrinsic whose arguments are all `bool` works on floats, not on `int`s.
    pub(crate) bools_become_floats: Option<bool>,
}

const FXC: Typing = Typing {
    literals_adapt: Some(true),
    keeps_half: true,
    reversal_keeps_sign: Some(false),
    search_keeps_sign: Some(false),
    bools_become_floats: Some(true),
};

// vkd3d keeps `bool`s or makes `int`s of them, and may not mean to differ from fxc.
const VKD3D: Typing = Typing { literals_adapt: Some(false), bools_become_floats: None, ..FXC };

// Microsoft's reference page has `int firstbithigh(int)`, and glslang follows it.
const GLSLANG: Typing = Typing {
    keeps_half: false,
    reversal_keeps_sign: Some(true),
    search_keeps_sign: Some(true),
    bools_become_floats: Some(false),
    ..VKD3D
};

const SLANG: Typing = Typing { literals_adapt: None, search_keeps_sign: Some(false), ..GLSLANG };

const DXC: Typing = Typing { keeps_half: false, reversal_keeps_sign: Some(true), ..FXC };

const PORTABLE: Typing = Typing {
    literals_adapt: None,
    keeps_half: false,
    reversal_keeps_sign: None,
    search_keeps_sign: None,
    bools_become_floats: None,
};

impl Dialect {
    pub(crate) fn typing(self) -> Typing {
        match self {
            Self::Fxc => FXC,
            Self::Vkd3d | Self::Vkd3d1 => VKD3D,
            Self::Glslang => GLSLANG,
            Self::Slang => SLANG,
            Self::Dxc2018 | Self::Dxc2021 => DXC,
            Self::Portable => PORTABLE,
        }
    }
}
