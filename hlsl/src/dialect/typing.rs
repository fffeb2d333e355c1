//! The types that each compiler gives to literals, to `half` arithmetic and to the results of intrinsics.
//!
//! `cli/tests/installed/types.rs` holds the rows of fxc and DXC to those compilers.

/// `None` means that the dialect leaves the question open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Typing {
    /// A literal with no suffix has no sign or precision of its own: `h * 2.0` is a `half`, and `f(1.0)` fits a
    /// `half` as well as a `float`. Those compilers also rank overloads alike.
    pub(crate) literals_adapt: Option<bool>,
    /// A hexadecimal or octal literal with no suffix is a `uint`.
    pub(crate) hex_is_unsigned: bool,
    /// `half` is a type like any other. Otherwise it is open whether `1.0h`, `h + true`, `abs(h)` and
    /// what is computed from vectors are one.
    pub(crate) keeps_half: bool,
    /// `reversebits` of an `int` is an `int`, not a `uint`.
    pub(crate) reversal_keeps_sign: Option<bool>,
    /// So are `firstbithigh` and `firstbitlow`.
    pub(crate) search_keeps_sign: Option<bool>,
    /// An arithmetic intrinsic whose arguments are all `bool` works on floats, not on `int`s.
    pub(crate) bools_become_floats: Option<bool>,
    /// `-Zpr` also turns the elements of a `StructuredBuffer<float4x4>`.
    pub(crate) flag_orders_elements: Option<bool>,
    /// A column-major input or output takes a semantic for each column, and not for each row.
    pub(crate) orders_varyings: Option<bool>,
    /// `asin` and `acos` are a cubic of the compiler's own, which shader tests probe, and not left to the device.
    pub(crate) has_rough_angles: bool,
    /// `(S)x` puts `x` in the word that holds bit-fields. Otherwise it is open whether each of them gets it.
    pub(crate) cast_fills_words: bool,
    /// Types of other widths meet each other and literals as in DXC. Otherwise that is open.
    pub(crate) mixes_widths: bool,
    /// A literal with no suffix keeps all its digits when it becomes a type of 64 bits. Otherwise it is a `float` first.
    pub(crate) widens_literals: Option<bool>,
    /// The words of a minimum-precision uniform are those of its 32-bit type. Otherwise devices differ.
    pub(crate) widens_minimum_uniforms: bool,
}

pub(super) const FXC: Typing = Typing {
    literals_adapt: Some(true),
    hex_is_unsigned: true,
    keeps_half: true,
    reversal_keeps_sign: Some(false),
    search_keeps_sign: Some(false),
    bools_become_floats: Some(true),
    flag_orders_elements: Some(false),
    orders_varyings: Some(true),
    has_rough_angles: true,
    cast_fills_words: true,
    mixes_widths: true,
    widens_literals: Some(false),
    widens_minimum_uniforms: true,
};

// vkd3d keeps `bool`s or makes `int`s of them, and may not mean to differ from fxc.
pub(super) const VKD3D: Typing = Typing {
    literals_adapt: Some(false),
    hex_is_unsigned: false,
    bools_become_floats: None,
    flag_orders_elements: None,
    ..FXC
};

// Microsoft's reference page has `int firstbithigh(int)`, and glslang follows it.
pub(super) const GLSLANG: Typing = Typing {
    keeps_half: false,
    reversal_keeps_sign: Some(true),
    search_keeps_sign: Some(true),
    bools_become_floats: Some(false),
    orders_varyings: Some(false),
    has_rough_angles: false,
    mixes_widths: false,
    widens_literals: None,
    ..VKD3D
};

pub(super) const SLANG: Typing = Typing { literals_adapt: None, search_keeps_sign: Some(false), ..GLSLANG };

pub(super) const DXIL: Typing = Typing {
    hex_is_unsigned: false,
    has_rough_angles: false,
    keeps_half: false,
    reversal_keeps_sign: Some(true),
    flag_orders_elements: Some(true),
    widens_literals: Some(true),
    widens_minimum_uniforms: false,
    ..FXC
};

pub(super) const DXC: Typing = Typing { orders_varyings: Some(false), cast_fills_words: false, ..DXIL };

pub(super) const PORTABLE: Typing = Typing {
    literals_adapt: None,
    hex_is_unsigned: false,
    keeps_half: false,
    reversal_keeps_sign: None,
    search_keeps_sign: None,
    bools_become_floats: None,
    flag_orders_elements: None,
    orders_varyings: None,
    cast_fills_words: false,
    has_rough_angles: false,
    mixes_widths: false,
    widens_literals: None,
    widens_minimum_uniforms: false,
};
