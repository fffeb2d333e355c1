//! What is worth giving to each compiler. This changes what is generated, and never what a shader means.

use Pitfall::*;

use crate::Scalar::{self, *};

/// A valid construct that some compiler seldom gets through. The generator's feature of the same name describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pitfall {
    UnenteredLoop,
    GuardedDivision,
    SignIntrinsic,
    IntegerMad,
    IntegerMul,
    AggregateCast,
    StructConditional,
    Typedefs,
    StoredSwizzleChains,
    FlatInitializers,
    RaggedInitializers,
    OneVectors,
    ReverseBits,
    ScalarAnyAll,
    Truncation,
    TruncatedArguments,
    MixedCompounds,
    FoldedBitCasts,
    FoldedComparisons,
    OutConversions,
    AliasedArguments,
    FastOpt,
    UnmarkedLoops,
    FlattenedSwitch,
    BareEffects,
    ShortUnrolls,
    DiscardedResults,
    ReturningLoops,
    HintedConstants,
    FlattenedStores,
    Counters,
    DecrementCounter,
    StoredValues,
    IndexedResources,
    BufferArrays,
    LoadMethods,
    Mips,
    BufferDimensions,
    ComparedOffsets,
    LayeredGradients,
    Objects,
    Inheritance,
    StaticMethods,
    SizedBitIntrinsics,
    IntegerMatrices,
    MatrixSwizzleStores,
    StoredIntegerMatrices,
    TallMatrices,
    CastFields,
    BitFieldLists,
    Waves,
    WaveSets,
    RawAtomics,
}

#[derive(Clone, Copy, Debug)]
pub struct Repertoire {
    /// Mostly refused, which wastes the case. `None` stands for every pitfall.
    refused: Option<&'static [Pitfall]>,
    /// Mostly compiled wrongly, which would hide other bugs.
    miscompiled: &'static [Pitfall],
    /// It has `select`, `and` and `or`.
    pub has_select: bool,
    /// It has `[[dependency_length(n)]]` and its kin.
    pub has_dependency_attributes: bool,
    /// An `out` argument may be a `bool` where its parameter is not, and the reverse.
    pub converts_out_bools: bool,
    /// Its `round` is TPF's, which takes a half to the even number.
    pub rounds_as_tpf: bool,
    /// The types beyond 32 bits that it mostly gets through.
    pub widths: &'static [Scalar],
}

impl Repertoire {
    pub fn refuses(&self, pitfall: Pitfall) -> bool {
        self.refused.is_none_or(|refused| refused.contains(&pitfall))
    }

    pub fn miscompiles(&self, pitfall: Pitfall) -> bool {
        self.miscompiled.contains(&pitfall)
    }
}

pub(super) const PORTABLE: Repertoire = Repertoire {
    refused: None,
    miscompiled: &[],
    has_select: false,
    has_dependency_attributes: false,
    converts_out_bools: false,
    rounds_as_tpf: false,
    widths: &[],
};

pub(super) const FXC: Repertoire = Repertoire {
    refused: Some(&[
        UnenteredLoop,
        GuardedDivision,
        StructConditional,
        DiscardedResults,
        ReturningLoops,
        HintedConstants,
        FlattenedStores,
        StoredValues,
    ]),
    converts_out_bools: true,
    rounds_as_tpf: true,
    widths: &[Double, Min16Int, Min16Uint, Min16Float],
    ..PORTABLE
};

pub(super) const VKD3D: Repertoire = Repertoire {
    refused: Some(&[
        GuardedDivision,
        StructConditional,
        ReverseBits,
        FastOpt,
        UnmarkedLoops,
        Counters,
        IndexedResources,
        LoadMethods,
        Mips,
        BufferDimensions,
        ComparedOffsets,
        LayeredGradients,
        RawAtomics,
    ]),
    widths: &[Min16Int, Min16Uint, Min16Float],
    ..FXC
};

pub(super) const GLSLANG: Repertoire = Repertoire {
    refused: Some(&[
        IntegerMul,
        AggregateCast,
        FlatInitializers,
        RaggedInitializers,
        OneVectors,
        TruncatedArguments,
        BufferArrays,
        Inheritance,
        StaticMethods,
        MatrixSwizzleStores,
        WaveSets,
    ]),
    miscompiled: &[
        SignIntrinsic,
        IntegerMad,
        ScalarAnyAll,
        MixedCompounds,
        FoldedBitCasts,
        FoldedComparisons,
        OutConversions,
        IntegerMatrices,
    ],
    has_dependency_attributes: true,
    widths: &[Double, Min16Int, Min16Uint, Min16Float],
    converts_out_bools: true,
    ..PORTABLE
};

pub(super) const SLANG: Repertoire = Repertoire {
    refused: Some(&[
        AggregateCast,
        Typedefs,
        RaggedInitializers,
        Truncation,
        TruncatedArguments,
        FlattenedSwitch,
        BareEffects,
        Counters,
        DecrementCounter,
        Objects,
        StaticMethods,
    ]),
    miscompiled: &[IntegerMad, StoredSwizzleChains, StoredIntegerMatrices],
    has_select: true,
    widths: &[Int64, Uint64, Double],
    ..PORTABLE
};

pub(super) const DXC_2018: Repertoire = Repertoire {
    refused: Some(&[StructConditional, SizedBitIntrinsics, StoredIntegerMatrices]),
    miscompiled: &[AliasedArguments, ShortUnrolls],
    converts_out_bools: true,
    widths: &[Int64, Uint64, Int16, Uint16, Float16, Double, Min16Int, Min16Uint, Min16Float],
    ..PORTABLE
};

pub(super) const DXC_2021: Repertoire = Repertoire { has_select: true, ..DXC_2018 };

pub(super) const DXIL_2018: Repertoire = Repertoire {
    refused: Some(&[StructConditional, UnenteredLoop, CastFields, TallMatrices]),
    miscompiled: &[BitFieldLists],
    rounds_as_tpf: true,
    ..DXC_2018
};

pub(super) const DXIL_2021: Repertoire = Repertoire { has_select: true, ..DXIL_2018 };
