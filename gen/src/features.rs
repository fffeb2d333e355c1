//! The table of everything the generator can build.
//!
//! A row has a name, the percentage of cases that enable it, and its role. A statement or an expression has a
//! weight, a precondition and a builder. A variation changes what other builders make.

use hlslsmith_hlsl::Dialect::{self, Dxc2018, Dxc2021, Fxc, Glslang, Slang, Vkd3d, Vkd3d1};
use hlslsmith_hlsl::syntax::{Expr, Stmt};
use serde::{Deserialize, Serialize};

use crate::generator::Generator;
use crate::types::Ty;
use Role::Variation;

pub(crate) struct Row {
    name: &'static str,
    description: &'static str,
    pub(crate) share: u32,
    /// The dialects whose compilers mostly refuse this, which wastes the case.
    pub(crate) refused_by: &'static [Dialect],
    /// Those whose compilers mostly get it wrong, which would hide their other bugs.
    pub(crate) trips_up: &'static [Dialect],
    pub(crate) role: Role,
}

pub(crate) enum Role {
    Statement(StatementRule),
    Expression(ExpressionRule),
    Variation,
}

pub(crate) struct StatementRule {
    pub(crate) weight: u32,
    pub(crate) applies: fn(&Generator<'_>) -> bool,
    pub(crate) build: fn(&mut Generator<'_>, &mut Vec<Stmt>),
}

pub(crate) struct ExpressionRule {
    pub(crate) weight: u32,
    pub(crate) kinds: &'static [Kind],
    pub(crate) applies: fn(&Generator<'_>, Ty) -> bool,
    /// Gives exactly the type that is asked for.
    pub(crate) build: fn(&mut Generator<'_>, Ty) -> Expr,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Bool,
    Integer,
    Float,
    Struct,
}

const BOOL: &[Kind] = &[Kind::Bool];
const INTEGER: &[Kind] = &[Kind::Integer];
const FLOAT: &[Kind] = &[Kind::Float];
const NUMERIC: &[Kind] = &[Kind::Bool, Kind::Integer, Kind::Float];
const STRUCT: &[Kind] = &[Kind::Struct];
const ANY: &[Kind] = &[Kind::Bool, Kind::Integer, Kind::Float, Kind::Struct];

macro_rules! statement {
    ($weight:literal, $build:ident $(if $applies:ident)?) => {
        Role::Statement(StatementRule {
            weight: $weight,
            applies: |_generator| true $(&& _generator.$applies())?,
            build: |generator, block| generator.$build(block),
        })
    };
}

macro_rules! expression {
    ($weight:literal, $kinds:ident, $build:ident $(if $applies:ident)?) => {
        Role::Expression(ExpressionRule {
            weight: $weight,
            kinds: $kinds,
            applies: |_generator, _ty| true $(&& _generator.$applies(_ty))?,
            build: |generator, ty| generator.$build(ty),
        })
    };
}

macro_rules! features {
    ($($variant:ident $name:literal $share:literal% $(refused_by[$($refuser:ident),*])? $(trips_up[$($dialect:ident),*])? => $role:expr, $description:literal;)*) => {
        /// Something that a shader may contain. [`Features`](crate::Features) forces one on or off.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = $description] #[serde(rename = $name)] $variant,)*
        }

        impl Feature {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        static TABLE: [Row; Feature::ALL.len()] = [$(Row {
            name: $name,
            description: $description,
            share: $share,
            refused_by: &[$($($refuser),*)?],
            trips_up: &[$($($dialect),*)?],
            role: $role,
        }),*];
    };
}

impl Feature {
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn description(self) -> &'static str {
        self.row().description
    }

    pub(crate) fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }
}

features! {
    Trace "trace" 100% => statement!(8, trace_statement), "adds a value to the hash that is the output";
    Declaration "declaration" 100% => statement!(8, declaration if has_room), "local variables";
    Store "store" 100% => statement!(14, store if has_writable), "assignments and increments as statements";
    If "if" 95% => statement!(10, if_statement if can_nest), "`if`, `else` and `else if`";
    Switch "switch" 50% => statement!(6, switch if can_switch), "`switch`, with stacked labels and `default` anywhere";
    Loop "loop" 100% => statement!(9, counted_loop if can_loop), "loops that count";
    OneTripLoop "one-trip-loop" 35% => statement!(3, one_trip_loop if can_loop), "`do ... while (false)`, and bodies that always leave";
    Break "break" 75% => statement!(6, guarded_break if can_break), "`break` out of loops, and early out of `case`";
    Continue "continue" 75% => statement!(8, guarded_continue if can_continue), "`continue`";
    Return "return" 50% => statement!(2, guarded_return), "early `return`";
    InnerReturn "inner-return" 85% => statement!(10, guarded_return if is_deep_in_callee), "more of them in the loops and switches of called functions";
    Discard "discard" 50% => statement!(3, guarded_discard if can_discard), "`discard` and `clip`, in a few lanes";
    CallStatement "call-statement" 70% => statement!(6, call_statement if can_call_void), "calls as statements, and `void` functions";
    Block "block" 20% => statement!(2, bare_block if can_nest), "blocks that stand alone, and empty statements";
    LateInitializer "late-initializer" 30% => statement!(3, late_initializer if can_declare_late), "variables that are first set in both arms of an `if`";
    Shuffle "shuffle" 35% => statement!(4, shuffle if can_shuffle), "variables that swap or rotate their values";
    StaleCopy "stale-copy" 35% => statement!(4, stale_copy if can_copy), "a copy, then a store to part of it or of the original";
    Pressure "pressure" 15% => statement!(3, pressure if has_room), "many values that are live at once";
    CounterChange "counter-change" 30% => statement!(5, raise_counter if can_raise_counter), "bodies that change their loop's counter";
    EffectStatement "effect-statement" 30% => statement!(3, effect_statement), "`,`, `&&`, `||` and `?:` as statements";
    FloatUpdate "float-update" 70% => statement!(5, float_update if can_update_float), "`+=` and its kin in floats, in cases with floats";
    Recompute "recompute" 25% => statement!(3, recompute if can_recompute), "one expression twice, around a store";
    SplitVector "split-vector" 30% => statement!(4, split_vector if can_split_vector), "like stores to several components of a vector";
    UnenteredLoop "unentered-loop" 6% refused_by[Fxc] => statement!(3, unentered_loop if can_loop), "loops with no way out, which no lane enters";
    GuardedDivision "guarded-division" 20% refused_by[Fxc, Vkd3d, Vkd3d1] => statement!(2, guarded_division), "a division that only an `if` keeps defined";

    Arithmetic "arithmetic" 100% => expression!(12, INTEGER, arithmetic), "integer `+`, `-` and `*`";
    Bitwise "bitwise" 80% => expression!(7, INTEGER, bitwise), "`&`, `|` and `^`";
    Shift "shift" 60% => expression!(4, INTEGER, shift), "`<<` and `>>`";
    Division "division" 50% => expression!(4, INTEGER, division), "integer `/` and `%`";
    Sign "sign" 60% => expression!(3, INTEGER, sign), "unary `-`, `+` and `~`";
    Identity "identity" 30% => expression!(4, INTEGER, identity), "forms that invite algebra, such as `x - x` and `(x << 3) >> 3`";
    IntegerIntrinsic "integer-intrinsic" 50% => expression!(4, INTEGER, integer_intrinsic), "`min`, `max`, `clamp`, `abs`, `dot`, `asint` and `asuint`";
    BitIntrinsic "bit-intrinsic" 20% => expression!(3, INTEGER, bit_intrinsic), "`countbits`, `firstbithigh` and `firstbitlow`";
    SignIntrinsic "sign-intrinsic" 25% trips_up[Glslang] => expression!(2, INTEGER, sign_intrinsic), "`sign`";
    IntegerMad "integer-mad" 20% trips_up[Glslang, Slang] => expression!(3, INTEGER, mad), "`mad` on integers";
    IntegerMul "integer-mul" 15% refused_by[Glslang] => expression!(2, INTEGER, mul), "`mul` on integers";
    ThroughFloat "through-float" 40% => expression!(3, INTEGER, through_float if has_floats), "24-bit integers converted to floats and back, in cases with floats";
    Increment "increment" 60% => expression!(4, INTEGER, increment if can_store), "`++` and `--` as operands";
    Compound "compound" 60% => expression!(4, INTEGER, compound if can_store), "`+=` and its kin as operands";
    LaneTest "lane-test" 100% => expression!(8, BOOL, lane_test if is_scalar), "tests that split the lanes";
    Comparison "comparison" 100% => expression!(10, BOOL, comparison), "the six comparisons";
    Logic "logic" 75% => expression!(8, BOOL, logic if can_combine), "`&&` and `||`";
    Not "not" 60% => expression!(3, BOOL, not), "`!`";
    BoolBitwise "bool-bitwise" 20% => expression!(4, BOOL, bool_bitwise), "`&`, `|` and `^` on `bool`s";
    BoolIdentity "bool-identity" 25% => expression!(8, BOOL, bool_identity), "tests that invite algebra, such as `b == false` and `x < 0u`";
    AnyAll "any-all" 40% => expression!(4, BOOL, any_all if is_scalar), "`any` and `all`";
    FloatArithmetic "float-arithmetic" 100% => expression!(24, FLOAT, float_arithmetic), "exact operators and intrinsics, in cases with floats";
    Assignment "assignment" 60% => expression!(3, ANY, assignment if can_store), "`=` as an operand";
    Conditional "conditional" 70% => expression!(4, NUMERIC, conditional), "`?:`";
    Comma "comma" 40% => expression!(2, NUMERIC, comma if can_run), "the comma operator";
    Call "call" 85% => expression!(9, ANY, call if can_call), "calls as operands";
    Cast "cast" 80% => expression!(4, NUMERIC, cast), "casts and converting constructors";
    Constructor "constructor" 90% => expression!(8, NUMERIC, constructor if is_vector), "vectors made from parts";
    Extract "extract" 50% => expression!(3, NUMERIC, extract if can_extract), "swizzles, elements and fields of computed values";
    Folding "folding" 35% => expression!(6, NUMERIC, foldable if can_run), "constant operands with several operators";
    Select "select" 30% => expression!(3, NUMERIC, selection if has_select), "`select`, `and` and `or`, where the dialect has them";
    AggregateCast "aggregate-cast" 20% refused_by[Glslang, Slang] => expression!(4, ANY, reshape if can_reshape), "casts to and from structs and arrays";
    StructConditional "struct-conditional" 15% refused_by[Fxc, Vkd3d, Vkd3d1, Dxc2018, Dxc2021] => expression!(6, STRUCT, conditional), "`?:` between structs";

    Signed "signed" 75% => Variation, "`int` variables";
    Bools "bools" 50% => Variation, "`bool` variables";
    Floats "floats" 30% => Variation, "`float` variables and conversions";
    Vectors "vectors" 70% => Variation, "vector variables";
    Arrays "arrays" 45% => Variation, "arrays, also nested and as values";
    Structs "structs" 35% => Variation, "structs, also nested and as values";
    Typedefs "typedefs" 15% refused_by[Slang] => Variation, "`typedef`";
    Statics "statics" 50% => Variation, "static global variables";
    StaticLocals "static-locals" 15% => Variation, "static local variables";
    Constants "constants" 30% => Variation, "`const` and `static const` variables";
    Shadowing "shadowing" 20% => Variation, "locals that hide an outer variable";
    RunTimeIndex "run-time-index" 70% => Variation, "array and vector indices that are not constant";
    SwizzleChains "swizzle-chains" 35% => Variation, "reads of swizzles of swizzles";
    StoredSwizzleChains "stored-swizzle-chains" 35% trips_up[Slang] => Variation, "stores to swizzles of swizzles";
    FlatInitializers "flat-initializers" 20% refused_by[Glslang] => Variation, "initialisers without inner braces";
    RaggedInitializers "ragged-initializers" 20% refused_by[Glslang, Slang] => Variation, "initialisers whose parts straddle elements and fields";
    ImplicitLengths "implicit-lengths" 25% => Variation, "arrays that take their length from their initialiser";
    ColorSwizzles "color-swizzles" 5% => Variation, "swizzles spelled with `rgba`";
    OneVectors "one-vectors" 8% refused_by[Glslang] => Variation, "variables such as `int1`, where the dialect does not short-circuit";
    PackedConstants "packed-constants" 15% => Variation, "uniforms that share registers, and in Direct3D's dialects structs and arrays of them";
    BufferAccess "buffer-access" 50% => Variation, "a compute shader uses its element like any variable";
    ManyLiterals "many-literals" 15% => Variation, "about half of all operands are literals";
    ReverseBits "reverse-bits" 100% refused_by[Vkd3d, Vkd3d1] => Variation, "`reversebits` among the bit intrinsics";
    ScalarAnyAll "scalar-any-all" 40% trips_up[Glslang] => Variation, "`any` and `all` of a scalar";
    ImplicitConversions "implicit-conversions" 60% => Variation, "mixed operands, broadcasts and converting assignments";
    Truncation "truncation" 15% refused_by[Slang] => Variation, "vectors that lose components without a cast";
    TruncatedArguments "truncated-arguments" 15% refused_by[Glslang, Slang] => Variation, "arguments that lose components";
    BoolArithmetic "bool-arithmetic" 15% => Variation, "a `bool` beside an integer in arithmetic, without a cast";
    MixedCompounds "mixed-compounds" 70% trips_up[Glslang] => Variation, "compound assignments that must compute in another type than their target's, where the dialect does";
    DerivedIntrinsic "derived-intrinsic" 25% => Variation, "`mad`, `step`, `lerp`, `round`, `fmod`, `cross`, `dst` and `faceforward` on floats";
    FoldedBitCasts "folded-bit-casts" 100% trips_up[Glslang] => Variation, "`asint` and `asuint` of constants";
    FoldedComparisons "folded-comparisons" 100% trips_up[Glslang] => Variation, "comparisons of constant vectors";
    EdgeValues "edge-values" 50% => Variation, "large literals, and those at the ends of a range";
    WideShifts "wide-shifts" 40% => Variation, "shift counts from 32 up, where the dialect masks them";
    NegativeRemainders "negative-remainders" 50% => Variation, "`%` with negative operands, where the dialect defines it";
    ZeroDivisors "zero-divisors" 25% => Variation, "division by zero at run time, where the dialect defines it";
    SkippableEffects "skippable-effects" 85% => Variation, "side effects under `&&`, `||` and `?:`, where the dialect defines them";
    OutParameters "out-parameters" 70% => Variation, "`out` and `inout` parameters";
    OutConversions "out-conversions" 35% trips_up[Glslang] => Variation, "`out` and `inout` arguments of another type than their parameter";
    NestedReturns "nested-returns" 25% => Variation, "functions that end in an `if`, a `switch` or a loop which always returns";
    AliasedArguments "aliased-arguments" 40% trips_up[Dxc2018, Dxc2021] => Variation, "`inout` arguments that are given twice or that the function also reaches as globals, where the dialect copies them";
    Overloads "overloads" 20% => Variation, "functions that share a name";
    DefaultArguments "default-arguments" 20% => Variation, "default arguments";
    For "for" 90% => Variation, "`for` loops; they are also the choice when `while` and `do` are off";
    While "while" 65% => Variation, "`while` loops";
    Do "do" 65% => Variation, "`do` loops";
    EndlessLoops "endless-loops" 35% => Variation, "loops without a condition, which leave by `break`";
    UniformBounds "uniform-bounds" 55% => Variation, "trip counts from the constant buffer";
    LaneBounds "lane-bounds" 65% => Variation, "trip counts that differ between lanes";
    OddCounters "odd-counters" 60% => Variation, "counters that go down, stride, wrap or shift";
    SharedCounters "shared-counters" 35% => Variation, "counters that are statics, parameters, elements or fields";
    HeaderEffects "header-effects" 65% => Variation, "side effects and calls in loop conditions and iterators";
    LoopAttributes "loop-attributes" 60% => Variation, "`[unroll]`, `[unroll(n)]`, `[loop]` and the dependency attributes";
    FastOpt "fastopt" 30% refused_by[Vkd3d, Vkd3d1] => Variation, "`[fastopt]` among the loop attributes";
    UnmarkedLoops "unmarked-loops" 100% refused_by[Vkd3d, Vkd3d1] => Variation, "long or run-time loops without `[loop]`, which some compilers take seconds to give up unrolling";
    BranchAttributes "branch-attributes" 35% => Variation, "`[branch]`, `[flatten]`, `[forcecase]` and `[call]`";
    FlattenedSwitch "flattened-switch" 100% refused_by[Slang] => Variation, "`[flatten]` among the attributes of `switch`";
    FallThrough "fall-through" 60% => Variation, "a `case` that runs into the next, where the dialect allows it";
    ConstantConditions "constant-conditions" 20% => Variation, "conditions that are always true or always false";
    DeadCode "dead-code" 15% => Variation, "statements after a jump";
    DeepAggregates "deep-aggregates" 50% => Variation, "arrays and structs within each other, three levels deep, in all but small cases";
    BareEffects "bare-effects" 100% refused_by[Slang] => Variation, "`&&`, `||` and `?:` as statements without a cast, so that some start like a declaration";
    UnsetReads "unset-reads" 0% => Variation, "reads of unset variables; only for a compiler that zeroes them, so only when forced on";
    ShortUnrolls "short-unrolls" 100% trips_up[Dxc2018, Dxc2021] => Variation, "`[unroll(n)]` with fewer trips than the loop may make, where the dialect says what that means";
    OrderedEffects "ordered-effects" 25% => Variation, "operands and arguments that write what others use, where the dialect orders them";
    DiscardedResults "discarded-results" 100% refused_by[Fxc] => Variation, "`discard` in functions that have a result";
    ReturningLoops "returning-loops" 100% refused_by[Fxc] => Variation, "loops that only `return` leaves, among the nested returns";
    HintedConstants "hinted-constants" 100% refused_by[Fxc] => Variation, "`[branch]` and `[flatten]` on constant conditions";
    FlattenedStores "flattened-stores" 100% refused_by[Fxc] => Variation, "`[flatten]` around code that may use the buffer";
}
