//! What an instruction does in the cases where formats differ.

/// What follows when an instruction meets an edge case. Each allows all that the one before it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fallout {
    /// The result that [`Op`](crate::Op) describes.
    #[default]
    Defined,
    /// That result, or another that the device prefers.
    Loose,
    /// The result is unset.
    Unset,
    /// The result is poison.
    Poison,
    /// The behaviour is undefined, even if nothing uses the result.
    Undefined,
}

/// The default is Direct3D's, where every operation is total. That refines all others, so a back end may assume it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Edges {
    /// For the operands that the [`Op`](crate::Op) names as its edge.
    pub operands: Fallout,
    /// For an `add`, `sub`, `mul`, `shl` or `neg` whose true result does not fit an `int`.
    pub signed_wrap: Fallout,
    /// The same for a `uint`.
    pub unsigned_wrap: Fallout,
}

impl Edges {
    pub const TOTAL: Self = Self::at_operands(Fallout::Defined);

    pub const fn at_operands(operands: Fallout) -> Self {
        Self { operands, signed_wrap: Fallout::Defined, unsigned_wrap: Fallout::Defined }
    }

    /// Whether the instruction matters even if its result does not.
    pub fn have_effect(self) -> bool {
        let all = [self.operands, self.signed_wrap, self.unsigned_wrap];
        all.iter().any(|fallout| matches!(fallout, Fallout::Loose | Fallout::Undefined))
    }
}
