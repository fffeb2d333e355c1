//! The table of everything the generator can build.
//!
//! A row has a name, the percentage of cases that enable it, and its role. A statement or an expression has a
//! weight, a precondition and a builder. A variation changes what other builders make.

use hlslsmith_hlsl::Pitfall;
use hlslsmith_hlsl::syntax::{Expr, Stmt};
use serde::{Deserialize, Serialize};

use crate::generator::Generator;
use crate::types::Ty;
use Role::Variation;

pub(crate) struct Row {
    name: &'static str,
    description: &'static str,
    pub(crate) share: u32,
    /// The dialect table says which compilers refuse this, or get it wrong.
    pub(crate) risks: &'static [Pitfall],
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
    /// Of 16 or 64 bits, or of minimum precision.
    Sized,
}

const BOOL: &[Kind] = &[Kind::Bool];
const INTEGER: &[Kind] = &[Kind::Integer];
const FLOAT: &[Kind] = &[Kind::Float];
const NUMERIC: &[Kind] = &[Kind::Bool, Kind::Integer, Kind::Float, Kind::Sized];
const SIZED: &[Kind] = &[Kind::Sized];
const STRUCT: &[Kind] = &[Kind::Struct];
const ANY: &[Kind] = &[Kind::Bool, Kind::Integer, Kind::Float, Kind::Struct, Kind::Sized];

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
    ($($variant:ident $name:literal $share:literal% $(risks $pitfall:ident)? => $role:expr, $description:literal;)*) => {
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
            risks: &[$(Pitfall::$pitfall)?],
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
    Return "return" 50% => statement!(2, guarded_return if may_return), "early `return`";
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
    UnenteredLoop "unentered-loop" 6% risks UnenteredLoop => statement!(3, unentered_loop if can_loop), "loops with no way out, which no lane enters";
    GuardedDivision "guarded-division" 20% risks GuardedDivision => statement!(2, guarded_division), "a division that only an `if` keeps defined";
    MatrixUpdate "matrix-update" 80% => statement!(6, matrix_update if can_update_matrix), "`+=`, `-=` and `*=` on whole matrices, in cases with matrices";
    VoidReturn "void-return" 30% => statement!(5, void_return if can_return_call), "`return` of a `void` call, where the dialect has it";
    Objects "objects" 30% risks Objects => statement!(5, object if can_define_class), "structs with methods, where the dialect has them";

    Arithmetic "arithmetic" 100% => expression!(12, INTEGER, arithmetic), "integer `+`, `-` and `*`";
    Bitwise "bitwise" 80% => expression!(7, INTEGER, bitwise), "`&`, `|` and `^`";
    Shift "shift" 60% => expression!(4, INTEGER, shift), "`<<` and `>>`";
    Division "division" 50% => expression!(4, INTEGER, division), "integer `/` and `%`";
    Sign "sign" 60% => expression!(3, INTEGER, sign), "unary `-`, `+` and `~`";
    Identity "identity" 30% => expression!(4, INTEGER, identity), "forms that invite algebra, such as `x - x` and `(x << 3) >> 3`";
    IntegerIntrinsic "integer-intrinsic" 50% => expression!(4, INTEGER, integer_intrinsic), "`min`, `max`, `clamp`, `abs`, `dot`, `asint` and `asuint`";
    BitIntrinsic "bit-intrinsic" 20% => expression!(3, INTEGER, bit_intrinsic), "`countbits`, `firstbithigh` and `firstbitlow`";
    SignIntrinsic "sign-intrinsic" 25% risks SignIntrinsic => expression!(2, INTEGER, sign_intrinsic), "`sign`";
    IntegerMad "integer-mad" 20% risks IntegerMad => expression!(3, INTEGER, mad), "`mad` on integers";
    IntegerMul "integer-mul" 15% risks IntegerMul => expression!(2, INTEGER, mul), "`mul` on integers";
    ThroughFloat "through-float" 40% => expression!(3, INTEGER, through_float if has_floats), "24-bit integers converted to floats and back, in cases with floats";
    Increment "increment" 60% => expression!(4, INTEGER, increment if can_store), "`++` and `--` as operands";
    Compound "compound" 60% => expression!(4, INTEGER, compound if can_store), "`+=` and its kin as operands";
    MatrixProduct "matrix-product" 20% => expression!(4, INTEGER, matrix_product if can_multiply), "`mul`, `transpose`, and constructors and casts of matrices";
    RepeatedCalls "repeated-calls" 25% => expression!(4, INTEGER, repeated_calls if can_repeat_call), "one function that is called several times in an argument list";
    FromSized "from-sized" 100% => expression!(10, INTEGER, narrowed if has_sized), "numbers of other widths as operands, in cases with such types";
    MethodCall "method-call" 100% => expression!(16, INTEGER, method_call if can_call_method), "more calls of methods, in cases with objects";
    BitFields "bit-fields" 25% => expression!(10, INTEGER, bit_field if can_use_bit_field), "bit-fields, in HLSL 2021";
    Enumerations "enumerations" 15% => expression!(5, INTEGER, enumerator if has_enumerations), "enumerations, where the dialect has them";
    SizeOf "sizeof" 10% => expression!(2, INTEGER, size_of if has_enumerations), "`sizeof`, where the dialect has it";
    HalfConversions "half-conversions" 12% => expression!(3, INTEGER, half_conversion), "`f32tof16` and `f16tof32`";
    PackedBytes "packed-bytes" 12% => expression!(4, INTEGER, packed_bytes if can_pack), "`pack_u8`, `dot4add_u8packed` and their kin, from shader model 6.6";
    SizedArithmetic "sized-arithmetic" 100% => expression!(30, SIZED, sized_arithmetic), "operators on numbers of other widths";
    SizedUpdate "sized-update" 70% => expression!(6, SIZED, sized_update if can_update_sized), "`+=` and `++` on those, as operands";
    SizedComparison "sized-comparison" 80% => expression!(8, BOOL, sized_comparison if has_sized), "comparisons of those";
    LaneTest "lane-test" 100% => expression!(8, BOOL, lane_test if is_scalar), "tests that split the lanes";
    Comparison "comparison" 100% => expression!(10, BOOL, comparison), "the six comparisons";
    Logic "logic" 75% => expression!(8, BOOL, logic if can_combine), "`&&` and `||`";
    RelatedComparisons "related-comparisons" 30% => expression!(6, BOOL, related_comparisons if is_scalar), "several comparisons of the same two values in one condition";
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
    AggregateCast "aggregate-cast" 20% risks AggregateCast => expression!(4, ANY, reshape if can_reshape), "casts to and from structs and arrays";
    StructConditional "struct-conditional" 15% risks StructConditional => expression!(6, STRUCT, conditional), "`?:` between structs";

    Signed "signed" 75% => Variation, "`int` variables";
    Bools "bools" 50% => Variation, "`bool` variables";
    Floats "floats" 30% => Variation, "`float` variables and conversions";
    Vectors "vectors" 70% => Variation, "vector variables";
    Arrays "arrays" 45% => Variation, "arrays, also nested and as values";
    Structs "structs" 35% => Variation, "structs, also nested and as values";
    Matrices "matrices" 25% => Variation, "matrix variables, with their rows and `_m` swizzles as values and targets";
    IntegerMatrices "integer-matrices" 100% risks IntegerMatrices => Variation, "those of integers, also in `mul`";
    MatrixSwizzleStores "matrix-swizzle-stores" 100% risks MatrixSwizzleStores => Variation, "`_m` swizzles among the targets";
    LongIntegers "long-integers" 30% => Variation, "`int64_t` and `uint64_t`, where the dialect has them";
    ShortNumbers "short-numbers" 25% => Variation, "`int16_t`, `uint16_t` and `float16_t`, with `-enable-16bit-types`";
    Doubles "doubles" 15% => Variation, "`double`, where the dialect has it";
    MinimumPrecision "minimum-precision" 12% => Variation, "`min16int`, `min16uint` and `min16float`, with values that fit";
    SizedBitIntrinsics "sized-bit-intrinsics" 25% risks SizedBitIntrinsics => Variation, "`countbits` and its kin on 16 and 64 bits";
    Precise "precise" 20% => Variation, "`precise` variables";
    Inheritance "inheritance" 40% risks Inheritance => Variation, "objects that inherit a field";
    Operators "operators" 50% => Variation, "methods that are overloaded operators, in HLSL 2021";
    Namespaces "namespaces" 20% => Variation, "functions in a namespace, where the dialect has them";
    StaticMethods "static-methods" 40% risks StaticMethods => Variation, "a struct in place of the namespace";
    Templates "templates" 30% => Variation, "functions that are templates of a type or a value, in HLSL 2021";
    BitFieldLists "bit-field-lists" 100% risks BitFieldLists => Variation, "lists that initialise bit-fields";
    Typedefs "typedefs" 15% risks Typedefs => Variation, "`typedef`";
    Statics "statics" 50% => Variation, "static global variables";
    StaticLocals "static-locals" 15% => Variation, "static local variables";
    Constants "constants" 30% => Variation, "`const` and `static const` variables";
    Shadowing "shadowing" 20% => Variation, "locals that hide an outer variable";
    RunTimeIndex "run-time-index" 70% => Variation, "array and vector indices that are not constant";
    CastFields "cast-fields" 100% risks CastFields => Variation, "fields of casts, as in `((S)0).m`";
    SwizzleChains "swizzle-chains" 35% => Variation, "reads of swizzles of swizzles";
    StoredSwizzleChains "stored-swizzle-chains" 35% risks StoredSwizzleChains => Variation, "stores to swizzles of swizzles";
    FlatInitializers "flat-initializers" 20% risks FlatInitializers => Variation, "initialisers without inner braces";
    RaggedInitializers "ragged-initializers" 20% risks RaggedInitializers => Variation, "initialisers whose parts straddle elements and fields";
    ImplicitLengths "implicit-lengths" 25% => Variation, "arrays that take their length from their initialiser";
    ColorSwizzles "color-swizzles" 5% => Variation, "swizzles spelled with `rgba`";
    OneVectors "one-vectors" 8% risks OneVectors => Variation, "variables such as `int1`, where the dialect does not short-circuit";
    PackedConstants "packed-constants" 15% => Variation, "uniforms that share registers, and in Direct3D's dialects structs and arrays of them";
    BufferAccess "buffer-access" 50% => Variation, "a compute shader uses its element like any variable";
    ManyLiterals "many-literals" 15% => Variation, "about half of all operands are literals";
    ReverseBits "reverse-bits" 100% risks ReverseBits => Variation, "`reversebits` among the bit intrinsics";
    ScalarAnyAll "scalar-any-all" 40% risks ScalarAnyAll => Variation, "`any` and `all` of a scalar";
    ImplicitConversions "implicit-conversions" 60% => Variation, "mixed operands, broadcasts and converting assignments";
    Truncation "truncation" 15% risks Truncation => Variation, "vectors that lose components without a cast";
    TruncatedArguments "truncated-arguments" 15% risks TruncatedArguments => Variation, "arguments that lose components";
    BoolArithmetic "bool-arithmetic" 15% => Variation, "a `bool` beside an integer in arithmetic, without a cast";
    MixedCompounds "mixed-compounds" 70% risks MixedCompounds => Variation, "compound assignments that must compute in another type than their target's, where the dialect does";
    DerivedIntrinsic "derived-intrinsic" 25% => Variation, "`mad`, `step`, `lerp`, `round`, `fmod`, `cross`, `dst` and `faceforward` on floats";
    RoundedFloats "rounded-floats" 15% => Variation, "float code that rounds, such as `x / 3`, `sqrt`, `pow` and `sin`";
    FoldedBitCasts "folded-bit-casts" 100% risks FoldedBitCasts => Variation, "`asint` and `asuint` of constants";
    FoldedComparisons "folded-comparisons" 100% risks FoldedComparisons => Variation, "comparisons of constant vectors";
    EdgeValues "edge-values" 50% => Variation, "large literals, and those at the ends of a range";
    WideShifts "wide-shifts" 40% => Variation, "shift counts from 32 up, where the dialect masks them";
    NegativeRemainders "negative-remainders" 50% => Variation, "`%` with negative operands, where the dialect defines it";
    ZeroDivisors "zero-divisors" 25% => Variation, "division by zero at run time, where the dialect defines it";
    SkippableEffects "skippable-effects" 85% => Variation, "side effects under `&&`, `||` and `?:`, where the dialect defines them";
    OutParameters "out-parameters" 70% => Variation, "`out` and `inout` parameters";
    OutConversions "out-conversions" 35% risks OutConversions => Variation, "`out` and `inout` arguments of another type than their parameter";
    NestedReturns "nested-returns" 25% => Variation, "functions that end in an `if`, a `switch` or a loop which always returns";
    AliasedArguments "aliased-arguments" 40% risks AliasedArguments => Variation, "`inout` arguments that are given twice or that the function also reaches as globals, where the dialect copies them";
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
    FastOpt "fastopt" 30% risks FastOpt => Variation, "`[fastopt]` among the loop attributes";
    UnmarkedLoops "unmarked-loops" 100% risks UnmarkedLoops => Variation, "long or run-time loops without `[loop]`, which some compilers take seconds to give up unrolling";
    BranchAttributes "branch-attributes" 35% => Variation, "`[branch]`, `[flatten]`, `[forcecase]` and `[call]`";
    FlattenedSwitch "flattened-switch" 100% risks FlattenedSwitch => Variation, "`[flatten]` among the attributes of `switch`";
    FallThrough "fall-through" 60% => Variation, "a `case` that runs into the next, where the dialect allows it";
    ConstantConditions "constant-conditions" 20% => Variation, "conditions that are always true or always false";
    DeadCode "dead-code" 15% => Variation, "statements after a jump";
    DeepAggregates "deep-aggregates" 50% => Variation, "arrays and structs within each other, three levels deep, in all but small cases";
    BareEffects "bare-effects" 100% risks BareEffects => Variation, "`&&`, `||` and `?:` as statements without a cast, so that some start like a declaration";
    UnsetReads "unset-reads" 0% => Variation, "reads of unset variables; only for a compiler that zeroes them, so only when forced on";
    ShortUnrolls "short-unrolls" 100% risks ShortUnrolls => Variation, "`[unroll(n)]` with fewer trips than the loop may make, where the dialect says what that means";
    OrderedEffects "ordered-effects" 25% => Variation, "operands and arguments that write what others use, where the dialect orders them";
    DiscardedResults "discarded-results" 100% risks DiscardedResults => Variation, "`discard` in functions that have a result";
    ReturningLoops "returning-loops" 100% risks ReturningLoops => Variation, "loops that only `return` leaves, among the nested returns";
    HintedConstants "hinted-constants" 100% risks HintedConstants => Variation, "`[branch]` and `[flatten]` on constant conditions";
    FlattenedStores "flattened-stores" 100% risks FlattenedStores => Variation, "`[flatten]` around code that may use a writable resource";

    // Each row after this one needs it.
    Interfaces "interfaces" 60% => Variation, "all the features below; without it a shader has one constant buffer in and four words out";
    ResourceLoad "resource-load" 100% => expression!(16, INTEGER, load if can_load), "loads from buffers and textures, also as trip counts";
    ResourceStore "resource-store" 95% => statement!(16, resource_store_statement if can_store_resource), "stores to buffers and textures, also in loop conditions and iterators";
    Dimensions "dimensions" 30% => statement!(3, measure if can_measure), "`GetDimensions`";
    Counters "counters" 35% risks Counters => statement!(10, count_statement if can_count), "`Append`, `Consume` and `IncrementCounter`";
    Sampling "sampling" 45% => expression!(16, INTEGER, sample if can_sample), "samplers and `SampleLevel`, on 1D, 2D, 3D and cube textures";
    Comparisons "comparisons" 25% => expression!(10, INTEGER, sample if can_sample), "comparing samplers and `SampleCmpLevelZero`";
    SampleGradients "sample-gradients" 50% => Variation, "`SampleGrad`";
    Gather "gather" 50% => Variation, "`Gather` and its kin";
    TexelOffsets "texel-offsets" 60% => Variation, "constant offsets in loads, samples and gathers";
    ConstantBuffers "constant-buffers" 30% => Variation, "a second `cbuffer`";
    TypedConstantBuffers "typed-constant-buffers" 40% => Variation, "`ConstantBuffer<T>`, in cases with structs";
    StoredMatrices "stored-matrices" 80% => Variation, "matrices of either order in constant and structured buffers, in cases with matrices";
    StoredIntegerMatrices "stored-integer-matrices" 100% risks StoredIntegerMatrices => Variation, "those of integers";
    TallMatrices "tall-matrices" 100% risks TallMatrices => Variation, "those with more rows than columns";
    StructuredBuffers "structured-buffers" 75% => Variation, "structured buffers, whose elements stand wherever a variable can";
    ByteAddressBuffers "byte-address-buffers" 50% => Variation, "byte-address buffers";
    TypedBuffers "typed-buffers" 40% => Variation, "`Buffer<T>` and `RWBuffer<T>`";
    Textures "textures" 50% => Variation, "1D, 2D and 3D textures that are loaded or stored";
    LayeredTextures "layered-textures" 40% => Variation, "`Texture2DArray` and its kin";
    WritableResources "writable-resources" 90% => Variation, "the `RW` kinds of resource";
    TexelPlaces "texel-places" 35% => Variation, "texels that stand wherever a variable can";
    OutOfRange "out-of-range" 30% => Variation, "loads outside typed buffers and textures, where the dialect defines them";
    AnyRegisters "any-registers" 50% => Variation, "gaps between registers";
    RegisterSpaces "register-spaces" 15% => Variation, "`space1` to `space3`";
    ResourceArrays "resource-arrays" 25% => Variation, "arrays of resources";
    IndexedResources "indexed-resources" 40% risks IndexedResources => Variation, "those in shader model 5.1, and uniforms as indices into them";
    BufferArrays "buffer-arrays" 100% risks BufferArrays => Variation, "structured and byte-address buffers among the arrays of resources";
    LoadMethods "load-methods" 100% risks LoadMethods => Variation, "`Load` on structured buffers and on writable resources";
    Mips "mips" 60% risks Mips => Variation, "`texture.mips[level][place]`";
    BufferDimensions "buffer-dimensions" 100% risks BufferDimensions => Variation, "`GetDimensions` on buffers and on writable textures";
    ComparedOffsets "compared-offsets" 100% risks ComparedOffsets => Variation, "offsets in comparisons";
    StoredValues "stored-values" 100% risks StoredValues => Variation, "stores to resources as operands";
    DecrementCounter "decrement-counter" 50% risks DecrementCounter => Variation, "`DecrementCounter` in place of `IncrementCounter`";
    LayeredGradients "layered-gradients" 100% risks LayeredGradients => Variation, "`SampleGrad` on textures with layers";
    ResourceParameters "resource-parameters" 30% => Variation, "functions that take a resource";
    VertexShaders "vertex-shaders" 12% => Variation, "vertex shaders, where no stage is asked for";
    InterpolatedInputs "interpolated-inputs" 30% => Variation, "inputs with semantics of the user's own";
    SystemValues "system-values" 25% => Variation, "`SV_IsFrontFace`, `SV_InstanceID` and `SV_GroupIndex`";
    SeveralTargets "several-targets" 30% => Variation, "up to three render targets, or a further output of a vertex shader";
    DepthOutput "depth-output" 15% => Variation, "`SV_Depth`";
    GroupShapes "group-shapes" 50% => Variation, "groups of other sizes than 64 by 1 by 1";
    SeveralGroups "several-groups" 35% => Variation, "dispatches of several groups";
    Waves "waves" 35% risks Waves => statement!(16, wave_statement if can_use_wave), "wave operations before jumps, in twin arms and as waterfall loops; with `derivatives`, reads within quads";
    WaveOperands "wave-operands" 70% => expression!(14, INTEGER, wave_operation if can_ask_wave), "in cases with `waves`, those wherever an integer can stand";
    WaveSets "wave-sets" 30% risks WaveSets => Variation, "`WaveMatch`, `WaveMultiPrefixSum` and its kin, and `IsHelperLane`";
    Derivatives "derivatives" 14% => statement!(12, quad_statement if can_use_quad), "derivatives, also after `discard`; the shader is then a pixel shader";
    ImplicitLevels "implicit-levels" 70% => Variation, "`Sample` among the derivatives";
    SharedMemory "shared-memory" 14% => statement!(14, memory_statement if can_use_memory), "`groupshared` memory with barriers, scans and atomics; the shader is then a compute shader";
    Atomics "atomics" 12% => statement!(10, memory_statement if can_use_memory), "atomics on a buffer or a texture";
    RawAtomics "raw-atomics" 100% risks RawAtomics => Variation, "those as methods of a `RWByteAddressBuffer`";
}
