//! The opcode table: each instruction's number, name and operands.

use crate::words::numbered;

/// What follows an opcode token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    /// The operands that come first. What a declaration declares counts as one.
    pub destinations: usize,
    pub sources: usize,
    /// The least number of plain words after the operands. Model 5.1 adds more to some declarations.
    pub words: usize,
    pub reads: Data,
    pub writes: Data,
}

/// How an instruction takes the words in its operands, which decides what their modifiers mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Integer,
    Float,
    /// Each in two components, the low word first.
    Double,
    /// Moved unchanged, but taken as floats by modifiers.
    Bits,
}

macro_rules! opcodes {
    ($(($destinations:literal, $sources:literal, $words:literal) $reads:ident -> $writes:ident {
        $($variant:ident $number:literal $name:literal,)*
    })*) => {
        numbered! {
            Opcode { $($($variant $number $name,)*)* }
        }

        impl Opcode {
            /// An unknown opcode has no operands, so all that follows it is plain words.
            pub fn form(self) -> Form {
                let (destinations, sources, words, reads, writes) = match self {
                    $($(Self::$variant)|* => ($destinations, $sources, $words, Data::$reads, Data::$writes),)*
                    Self::Unknown(_) => (0, 0, 0, Data::Bits, Data::Bits),
                };
                Form { destinations, sources, words, reads, writes }
            }
        }
    };
}

// Each group starts with its (destinations, sources, words), and the data that it reads and writes.
opcodes! {
    (0, 0, 0) Bits -> Bits {
        Break 2 "break",
        Continue 7 "continue",
        Default 10 "default",
        Else 18 "else",
        EndIf 21 "endif",
        EndLoop 22 "endloop",
        EndSwitch 23 "endswitch",
        Loop 48 "loop",
        CustomData 53 "customdata",
        Nop 58 "nop",
        Ret 62 "ret",
        DclGlobalFlags 106 "dcl_globalFlags",
        Sync 190 "sync",
    }
    (0, 1, 0) Integer -> Integer {
        BreakC 3 "breakc",
        Call 4 "call",
        Case 6 "case",
        ContinueC 8 "continuec",
        Discard 13 "discard",
        If 31 "if",
        Label 44 "label",
        RetC 63 "retc",
        Switch 76 "switch",
    }
    (0, 2, 0) Integer -> Integer {
        CallC 5 "callc",
    }
    (1, 1, 0) Bits -> Bits {
        Mov 54 "mov",
    }
    (1, 3, 0) Bits -> Bits {
        MovC 55 "movc",
    }
    (2, 3, 0) Bits -> Bits {
        SwapC 142 "swapc",
    }
    (1, 1, 0) Integer -> Integer {
        INeg 40 "ineg",
        Not 59 "not",
        BufInfo 121 "bufinfo",
        CountBits 134 "countbits",
        FirstBitHi 135 "firstbit_hi",
        FirstBitLo 136 "firstbit_lo",
        FirstBitSHi 137 "firstbit_shi",
        BfRev 141 "bfrev",
        ImmAtomicAlloc 178 "imm_atomic_alloc",
        ImmAtomicConsume 179 "imm_atomic_consume",
    }
    (1, 2, 0) Integer -> Integer {
        And 1 "and",
        IAdd 30 "iadd",
        IEq 32 "ieq",
        IGe 33 "ige",
        ILt 34 "ilt",
        IMax 36 "imax",
        IMin 37 "imin",
        INe 39 "ine",
        IShl 41 "ishl",
        IShr 42 "ishr",
        Ld 45 "ld",
        Or 60 "or",
        ResInfo 61 "resinfo",
        ULt 79 "ult",
        UGe 80 "uge",
        UMax 83 "umax",
        UMin 84 "umin",
        UShr 85 "ushr",
        Xor 87 "xor",
        LdUavTyped 163 "ld_uav_typed",
        StoreUavTyped 164 "store_uav_typed",
        LdRaw 165 "ld_raw",
        StoreRaw 166 "store_raw",
    }
    (1, 3, 0) Integer -> Integer {
        IMad 35 "imad",
        UMad 82 "umad",
        UBfe 138 "ubfe",
        IBfe 139 "ibfe",
        LdStructured 167 "ld_structured",
        StoreStructured 168 "store_structured",
        MSad 213 "msad",
    }
        // The memory that these change counts as a destination.
    (1, 2, 0) Bits -> Integer {
        AtomicAnd 169 "atomic_and",
        AtomicOr 170 "atomic_or",
        AtomicXor 171 "atomic_xor",
        AtomicIAdd 173 "atomic_iadd",
        AtomicIMax 174 "atomic_imax",
        AtomicIMin 175 "atomic_imin",
        AtomicUMax 176 "atomic_umax",
        AtomicUMin 177 "atomic_umin",
    }
    (1, 3, 0) Bits -> Integer {
        AtomicCmpStore 172 "atomic_cmp_store",
    }
    (2, 2, 0) Bits -> Integer {
        ImmAtomicIAdd 180 "imm_atomic_iadd",
        ImmAtomicAnd 181 "imm_atomic_and",
        ImmAtomicOr 182 "imm_atomic_or",
        ImmAtomicXor 183 "imm_atomic_xor",
        ImmAtomicExch 184 "imm_atomic_exch",
        ImmAtomicIMax 186 "imm_atomic_imax",
        ImmAtomicIMin 187 "imm_atomic_imin",
        ImmAtomicUMax 188 "imm_atomic_umax",
        ImmAtomicUMin 189 "imm_atomic_umin",
    }
    (2, 3, 0) Bits -> Integer {
        ImmAtomicCmpExch 185 "imm_atomic_cmp_exch",
    }
    (1, 4, 0) Integer -> Integer {
        Bfi 140 "bfi",
    }
    (2, 2, 0) Integer -> Integer {
        IMul 38 "imul",
        UDiv 78 "udiv",
        UMul 81 "umul",
        UAddC 132 "uaddc",
        USubB 133 "usubb",
    }
    (1, 1, 0) Integer -> Float {
        IToF 43 "itof",
        UToF 86 "utof",
        F16ToF32 131 "f16tof32",
    }
    (1, 1, 0) Float -> Integer {
        FToI 27 "ftoi",
        FToU 28 "ftou",
        F32ToF16 130 "f32tof16",
    }
    (1, 2, 0) Float -> Integer {
        Eq 24 "eq",
        Ge 29 "ge",
        Lt 49 "lt",
        Ne 57 "ne",
    }
    (1, 1, 0) Float -> Float {
        DerivRtx 11 "deriv_rtx",
        DerivRty 12 "deriv_rty",
        Exp 25 "exp",
        Frc 26 "frc",
        Log 47 "log",
        RoundNe 64 "round_ne",
        RoundNi 65 "round_ni",
        RoundPi 66 "round_pi",
        RoundZ 67 "round_z",
        Rsq 68 "rsq",
        Sqrt 75 "sqrt",
        DerivRtxCoarse 122 "deriv_rtx_coarse",
        DerivRtxFine 123 "deriv_rtx_fine",
        DerivRtyCoarse 124 "deriv_rty_coarse",
        DerivRtyFine 125 "deriv_rty_fine",
        Rcp 129 "rcp",
    }
    (1, 2, 0) Float -> Float {
        Add 0 "add",
        Div 14 "div",
        Dp2 15 "dp2",
        Dp3 16 "dp3",
        Dp4 17 "dp4",
        Min 51 "min",
        Max 52 "max",
        Mul 56 "mul",
    }
    (1, 3, 0) Float -> Float {
        Mad 50 "mad",
        Sample 69 "sample",
        Gather4 109 "gather4",
    }
    (1, 4, 0) Float -> Float {
        SampleC 70 "sample_c",
        SampleCLz 71 "sample_c_lz",
        SampleL 72 "sample_l",
        SampleB 74 "sample_b",
        Gather4C 126 "gather4_c",
        Gather4Po 127 "gather4_po",
    }
    (1, 5, 0) Float -> Float {
        SampleD 73 "sample_d",
        Gather4PoC 128 "gather4_po_c",
    }
    (2, 4, 0) Float -> Float {
        SampleClamp 230 "sample_cl_s",
    }
    (2, 5, 0) Float -> Float {
        SampleBClamp 231 "sample_b_cl_s",
        SampleCClamp 233 "sample_c_cl_s",
    }
    (2, 6, 0) Float -> Float {
        SampleDClamp 232 "sample_d_cl_s",
    }
    (2, 1, 0) Float -> Float {
        SinCos 77 "sincos",
    }
    (1, 1, 0) Double -> Double {
        DMov 199 "dmov",
        DRcp 212 "drcp",
    }
    (1, 2, 0) Double -> Double {
        DAdd 191 "dadd",
        DMax 192 "dmax",
        DMin 193 "dmin",
        DMul 194 "dmul",
        DDiv 210 "ddiv",
    }
    (1, 3, 0) Double -> Double {
        DMovC 200 "dmovc",
        DFma 211 "dfma",
    }
    (1, 2, 0) Double -> Integer {
        DEq 195 "deq",
        DGe 196 "dge",
        DLt 197 "dlt",
        DNe 198 "dne",
    }
    (1, 1, 0) Double -> Integer {
        DToI 214 "dtoi",
        DToU 215 "dtou",
    }
    (1, 1, 0) Double -> Float {
        DToF 201 "dtof",
    }
    (1, 1, 0) Float -> Double {
        FToD 202 "ftod",
    }
    (1, 1, 0) Integer -> Double {
        IToD 216 "itod",
        UToD 217 "utod",
    }
    (0, 0, 1) Bits -> Bits {
        DclTemps 104 "dcl_temps",
    }
    (0, 0, 3) Bits -> Bits {
        DclIndexableTemp 105 "dcl_indexableTemp",
        DclThreadGroup 155 "dcl_thread_group",
    }
    (1, 0, 0) Bits -> Bits {
        DclConstantBuffer 89 "dcl_constantBuffer",
        DclSampler 90 "dcl_sampler",
        DclInput 95 "dcl_input",
        DclInputPs 98 "dcl_input_ps",
        DclOutput 101 "dcl_output",
        DclUavRaw 157 "dcl_uav_raw",
        DclResourceRaw 161 "dcl_resource_raw",
    }
    (1, 0, 1) Bits -> Bits {
        DclResource 88 "dcl_resource",
        DclIndexRange 91 "dcl_indexRange",
        DclInputSgv 96 "dcl_input_sgv",
        DclInputSiv 97 "dcl_input_siv",
        DclInputPsSgv 99 "dcl_input_ps_sgv",
        DclInputPsSiv 100 "dcl_input_ps_siv",
        DclOutputSgv 102 "dcl_output_sgv",
        DclOutputSiv 103 "dcl_output_siv",
        DclUavTyped 156 "dcl_uav_typed",
        DclUavStructured 158 "dcl_uav_structured",
        DclTgsmRaw 159 "dcl_tgsm_raw",
        DclResourceStructured 162 "dcl_resource_structured",
    }
    (1, 0, 2) Bits -> Bits {
        DclTgsmStructured 160 "dcl_tgsm_structured",
    }
}

impl Opcode {
    pub fn is_declaration(self) -> bool {
        matches!(u32::from(self), 53 | 88..=106 | 143..=162)
    }

    /// Whether it is a form of `sample` or `gather4`. Those with two destinations also give a tiled resource's status.
    pub fn samples(self) -> bool {
        matches!(u32::from(self), 69..=74 | 109 | 126..=128 | 230..=233)
    }

    /// Whether it changes a word of memory atomically. Those with two destinations first give the old value.
    pub fn is_atomic(self) -> bool {
        matches!(u32::from(self), 169..=177 | 180..=189)
    }

    /// Whether it tests its first source, as `_z` or `_nz`.
    pub fn is_conditional(self) -> bool {
        matches!(self, Self::BreakC | Self::CallC | Self::ContinueC | Self::Discard | Self::If | Self::RetC)
    }

    /// Whether it is a declaration whose word is a [`SystemValue`](crate::SystemValue).
    pub fn declares_system_value(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            DclInputSgv | DclInputSiv | DclInputPsSgv | DclInputPsSiv | DclOutputSgv | DclOutputSiv
        )
    }
}
