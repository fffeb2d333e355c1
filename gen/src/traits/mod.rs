//! Named traits of any checked shader: generated, reduced or written by a person.
//!
//! What a reduced shader still has is what its bug needs. So traits tell bugs apart, and a new case that has all
//! the traits of a known bug will probably only find that bug again. For this to work, removing code from a shader
//! must not give it a trait: each says that something is there, never that something is missing.

mod resources;
mod survey;

use std::fmt;

use hlslsmith_hlsl::typed::Program;
use serde::{Deserialize, Serialize};

pub(crate) use survey::survey;

/// Each row is a trait and its name, which is stored in findings and must not change.
macro_rules! traits {
    (plain: $($plain:ident $plain_name:literal)*; notable: $($notable:ident $name:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Trait {
            $($plain,)*
            $($notable,)*
        }

        const NAMES: &[&str] = &[$($plain_name,)* $($name,)*];
        const PLAIN: usize = [$($plain_name),*].len();
    };
}

traits! {
    plain:
    Add "+"  Subtract "-"  Multiply "*"  BitAnd "&"  BitOr "|"  BitXor "^"  Ordering "ordering"  Equality "equality"
    Assign "="  Compound "compound assignment"  Step "increment"  Swizzle "swizzle"  Constructor "constructor"
    Broadcast "broadcast"  SignConversion "sign conversion"  ToBool "conversion to bool"
    FloatToInteger "float to integer"  Uniform "uniform"  Vector "vector operation"  Signed "signed operation"
    Iterator "iterator"  Compute "compute";

    notable:
    If "if"  Else "else"  ConstantCondition "constant condition"  Flatten "[flatten]"  Branch "[branch]"
    Switch "switch"  SwitchInLoop "switch in loop"  NestedSwitch "switch in switch"  FallThrough "fall-through"
    StackedLabels "stacked labels"  EarlyDefault "default before a case"  BreakInCase "conditional break in switch"
    Loop "loop"  DoWhile "do-while"  Endless "endless loop"  NeverRepeats "loop on false"
    AlwaysLeaves "body that always leaves"  NestedLoop "loop in loop"  DeepLoop "loop three deep"
    LoopInSwitch "loop in switch"  Unroll "[unroll]"  UnrollCount "[unroll(n)]"  Keep "[loop]"
    Dependency "dependency attribute"  StoreInCondition "store in loop condition"
    CallInCondition "call in loop condition"  CallInIterator "call in iterator"
    Break "break"  Continue "continue"  ContinueInDo "continue in do-while"  ContinueInSwitch "continue in switch"
    ContinueWithIterator "continue with iterator"  EarlyReturn "early return"  ReturnInLoop "return in loop"
    ReturnInSwitch "return in switch"  Discard "discard"  DiscardInLoop "discard in loop"
    DiscardInCall "discard in function"  DeadCode "dead code"

    Call "call"  CallInLoop "call in loop"  CallInArgument "call in argument"  LoopInCall "loop in function"
    Out "out argument"  InOut "inout argument"  OutConversion "inout conversion"  OutPart "part as inout argument"
    AggregateArgument "aggregate argument"  AggregateResult "aggregate result"
    OutTwice "variable in two inout arguments"  OutStatic "static as inout argument"

    Static "static"  Unset "declaration without value"  Array "array"  Struct "struct"  BufferRead "buffer read"
    IndexLoad "run-time index load"  IndexStore "run-time index store"  VectorIndex "vector index"
    SwizzleStore "swizzle store"  SwizzleChain "swizzle of swizzle"  AggregateStore "aggregate store"
    PartOfValue "part of computed value"  StoreAsValue "store as operand"  EffectInIndex "side effect in index"
    MixedCompound "converting compound assignment"  Truncation "truncation"  FromBool "conversion from bool"
    ToFloat "conversion to float"  AggregateCast "aggregate cast"  Float "float operation"

    Divide "/"  Remainder "%"  ShiftLeft "<<"  ShiftRight ">>"  Negate "negation"  Not "!"  Complement "~"
    And "&&"  Or "||"  Conditional "?:"  VectorConditional "vector ?:"  AggregateConditional "aggregate ?:"
    SkippableEffect "side effect under && || ?:"  Comma "comma"

    All "all"  Any "any"  Reinterpret "bit cast"  Abs "abs"  Min "min"  Max "max"  Dot "dot"  Saturate "saturate"
    Floor "floor"  Ceil "ceil"  Trunc "trunc"  Round "round"  Frac "frac"  Sqrt "sqrt"  Exp2 "exp2"  Log2 "log2"
    Sin "sin"  Cos "cos"  CountBits "countbits"  ReverseBits "reversebits"  FirstBitHigh "firstbithigh"
    FirstBitLow "firstbitlow"

    Vertex "vertex"  Varying "input of the user's own"  SeveralTargets "several targets"  Depth "depth output"
    RawBuffer "byte-address buffer"  TypedBuffer "typed buffer"  Texture "texture"  ResourceArray "array of resources"
    ResourceArgument "resource as argument"  OutResource "resource as inout argument"
    ResourceStoreInLoop "resource store in loop"  ResourceLoadInCondition "resource load in loop condition"
    ResourceStoreInHeader "resource store in loop header"  Measure "GetDimensions"  Sample "sample"  Gather "gather"
    Compare "texel comparison"  TexelOffset "texel offset"  Counter "buffer counter"

    Matrix "matrix"  StoredMatrix "matrix in a buffer"  Long "64-bit integer"  Short "16-bit number"  Double "double"
    Minimum "minimum precision"  Method "method"

    Wave "wave operation"  Quad "quad operation"  Derivative "derivative"
    Shared "shared memory"  Barrier "barrier"  Atomic "atomic"
}

/// A set of traits, such as `do-while`, `call in iterator` and `>>`. It is stored as a list of their names.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<&'static str>")]
pub struct Traits([u64; NAMES.len().div_ceil(64)]);

impl Traits {
    pub fn of(program: &Program) -> Self {
        let mut traits = Self::default();
        survey(program, &mut |found, _| traits.insert(found as usize));
        traits
    }

    pub fn is_subset(self, other: Self) -> bool {
        self.intersection(other) == self
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    /// Leaves out what nearly any shader needs to compute something, such as `+`, `=` and swizzles. Two reductions
    /// of one bug often differ in those.
    pub fn notable(self) -> Self {
        let mut notable = Self::default();
        self.positions().filter(|&position| position >= PLAIN).for_each(|position| notable.insert(position));
        notable
    }

    pub fn len(self) -> usize {
        self.positions().count()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.positions().map(|position| NAMES[position])
    }

    fn positions(self) -> impl Iterator<Item = usize> {
        (0..NAMES.len()).filter(move |position| self.0[position / 64] >> (position % 64) & 1 != 0)
    }

    fn insert(&mut self, position: usize) {
        self.0[position / 64] |= 1 << (position % 64);
    }
}

impl Trait {
    pub(crate) fn name(self) -> &'static str {
        NAMES[self as usize]
    }
}

impl From<Traits> for Vec<&'static str> {
    fn from(traits: Traits) -> Self {
        traits.names().collect()
    }
}

impl TryFrom<Vec<String>> for Traits {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        let mut traits = Self::default();
        for name in names {
            let position = NAMES.iter().position(|&known| known == name);
            traits.insert(position.ok_or_else(|| format!("unknown trait `{name}`"))?);
        }
        Ok(traits)
    }
}

impl fmt::Display for Traits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Vec::from(*self).join(", "))
    }
}

impl fmt::Debug for Traits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}
