//! The operations that DXIL adds to LLVM's.

use crate::{Module, ValueId};

numbered! {
    /// A call of a function `dx.op.*`, whose first argument is this number.
    Intrinsic {
        LoadInput 4 "LoadInput", StoreOutput 5 "StoreOutput", FAbs 6 "FAbs", Saturate 7 "Saturate",
        IsNaN 8 "IsNaN", IsInf 9 "IsInf", IsFinite 10 "IsFinite", IsNormal 11 "IsNormal", Cos 12 "Cos",
        Sin 13 "Sin", Tan 14 "Tan", Acos 15 "Acos", Asin 16 "Asin", Atan 17 "Atan", Hcos 18 "Hcos",
        Hsin 19 "Hsin", Htan 20 "Htan", Exp 21 "Exp", Frc 22 "Frc", Log 23 "Log", Sqrt 24 "Sqrt",
        Rsqrt 25 "Rsqrt", RoundNearest 26 "Round_ne", RoundDown 27 "Round_ni", RoundUp 28 "Round_pi",
        RoundToZero 29 "Round_z", Bfrev 30 "Bfrev", Countbits 31 "Countbits", FirstbitLo 32 "FirstbitLo",
        FirstbitHi 33 "FirstbitHi", FirstbitSHi 34 "FirstbitSHi", FMax 35 "FMax", FMin 36 "FMin",
        IMax 37 "IMax", IMin 38 "IMin", UMax 39 "UMax", UMin 40 "UMin", IMul 41 "IMul", UMul 42 "UMul",
        UDiv 43 "UDiv", UAddc 44 "UAddc", USubb 45 "USubb", FMad 46 "FMad", Fma 47 "Fma", IMad 48 "IMad",
        UMad 49 "UMad", Msad 50 "Msad", Ibfe 51 "Ibfe", Ubfe 52 "Ubfe", Bfi 53 "Bfi", Dot2 54 "Dot2",
        Dot3 55 "Dot3", Dot4 56 "Dot4", CreateHandle 57 "CreateHandle", CBufferLoad 58 "CBufferLoad",
        CBufferLoadLegacy 59 "CBufferLoadLegacy", Sample 60 "Sample", SampleBias 61 "SampleBias",
        SampleLevel 62 "SampleLevel", SampleGrad 63 "SampleGrad", SampleCmp 64 "SampleCmp",
        SampleCmpLevelZero 65 "SampleCmpLevelZero", TextureLoad 66 "TextureLoad",
        TextureStore 67 "TextureStore", BufferLoad 68 "BufferLoad", BufferStore 69 "BufferStore",
        BufferUpdateCounter 70 "BufferUpdateCounter", CheckAccessFullyMapped 71 "CheckAccessFullyMapped",
        GetDimensions 72 "GetDimensions", TextureGather 73 "TextureGather",
        TextureGatherCmp 74 "TextureGatherCmp", AtomicBinOp 78 "AtomicBinOp",
        AtomicCompareExchange 79 "AtomicCompareExchange", Barrier 80 "Barrier",
        CalculateLod 81 "CalculateLOD", Discard 82 "Discard", DerivCoarseX 83 "DerivCoarseX",
        DerivCoarseY 84 "DerivCoarseY", DerivFineX 85 "DerivFineX", DerivFineY 86 "DerivFineY",
        SampleIndex 90 "SampleIndex", Coverage 91 "Coverage", ThreadId 93 "ThreadId", GroupId 94 "GroupId",
        ThreadIdInGroup 95 "ThreadIdInGroup", FlattenedThreadIdInGroup 96 "FlattenedThreadIdInGroup",
        MakeDouble 101 "MakeDouble", SplitDouble 102 "SplitDouble", LegacyDoubleToFloat 132 "LegacyDoubleToFloat",
        LegacyDoubleToSInt32 133 "LegacyDoubleToSInt32", LegacyDoubleToUInt32 134 "LegacyDoubleToUInt32",
        Dot2AddHalf 162 "Dot2AddHalf",
        LegacyF32ToF16 130 "LegacyF32ToF16", LegacyF16ToF32 131 "LegacyF16ToF32",
        RawBufferLoad 139 "RawBufferLoad", RawBufferStore 140 "RawBufferStore",
        Dot4AddI8Packed 163 "Dot4AddI8Packed", Dot4AddU8Packed 164 "Dot4AddU8Packed",
        Unpack4x8 219 "Unpack4x8", Pack4x8 220 "Pack4x8",
        AnnotateHandle 216 "AnnotateHandle", CreateHandleFromBinding 217 "CreateHandleFromBinding",
        CreateHandleFromHeap 218 "CreateHandleFromHeap", IsHelperLane 221 "IsHelperLane",
        SampleCmpLevel 224 "SampleCmpLevel",
        WaveIsFirstLane 110 "WaveIsFirstLane", WaveGetLaneIndex 111 "WaveGetLaneIndex",
        WaveGetLaneCount 112 "WaveGetLaneCount", WaveAnyTrue 113 "WaveAnyTrue", WaveAllTrue 114 "WaveAllTrue",
        WaveActiveAllEqual 115 "WaveActiveAllEqual", WaveActiveBallot 116 "WaveActiveBallot",
        WaveReadLaneAt 117 "WaveReadLaneAt", WaveReadLaneFirst 118 "WaveReadLaneFirst",
        WaveActiveOp 119 "WaveActiveOp", WaveActiveBit 120 "WaveActiveBit", WavePrefixOp 121 "WavePrefixOp",
        QuadReadLaneAt 122 "QuadReadLaneAt", QuadOp 123 "QuadOp", WaveAllBitCount 135 "WaveAllBitCount",
        WavePrefixBitCount 136 "WavePrefixBitCount", WaveMatch 165 "WaveMatch",
        WaveMultiPrefixOp 166 "WaveMultiPrefixOp", WaveMultiPrefixBitCount 167 "WaveMultiPrefixBitCount",
    }
}

impl Intrinsic {
    /// What a call stands for, if that is known.
    pub fn called(module: &Module, callee: ValueId, arguments: &[ValueId]) -> Option<Self> {
        let number = module.bits(*arguments.first()?)?;
        Self::from_number(number).filter(|_| module[callee].name.starts_with("dx.op."))
    }
}
