//! What each compiler means by the constructs on which compilers differ, and what it refuses.
//!
//! A row holds what a compiler's makers intend, so a bug is not in it. `cli/tests/installed/dialects.rs` holds the rows
//! of fxc and DXC to those compilers, and needs a probe for each rule.

/// Where a compiler keeps to a rule. Elsewhere the result is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Never,
    /// Not where it may fold the operands.
    AtRunTime,
    Always,
}

/// One row of the table. `None` means that the dialect leaves the question open, so that a lane whose result
/// could depend on it is undefined.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// Scalar `&&`, `||` and `?:` skip the operand that they do not need.
    pub short_circuits: Option<bool>,
    /// A variable declared by `for` lives on in the enclosing scope.
    pub for_variable_leaks: Option<bool>,
    /// `[unroll(n)]` ends the loop after n trips.
    pub unroll_count_truncates: Option<bool>,
    /// It does so without testing the condition again. Otherwise a side effect of that test is undefined.
    pub unroll_count_skips_test: bool,
    /// A literal with no suffix becomes a `uint` when a `uint` shifts it.
    pub count_types_literal: Option<bool>,
    /// Shifts use the low five bits of their count. Otherwise a count from 32 up is undefined.
    pub masks_shifts: bool,
    /// Integer division by zero, and `INT_MIN / -1`, give what TPF's `udiv` makes of the magnitudes.
    /// `x / x` is still undefined for a zero, since fxc cancels it.
    pub total_division: bool,
    /// `clamp` is `min` of `max`, also when its lower bound is above its upper one.
    pub total_clamp: Holds,
    /// `round` takes a half to the even number.
    pub rounds_to_even: Holds,
    /// `%` with a negative operand takes the dividend's sign. Otherwise it is undefined.
    pub signed_remainder: bool,
    /// A run-time index into a float vector is a dot product, so a NaN in any component may spoil the result.
    pub indexes_by_dot_product: bool,
    /// `x op= y` computes in the type that both have in common. Otherwise it is undefined where `x`'s type gives
    /// another result.
    pub widens_compounds: bool,
    /// A static variable without an initialiser is zero. Otherwise it is unset.
    pub zeroes_statics: bool,
    /// The operands of a binary operator run left to right, and `x += y` reads `x` after `y` has run.
    pub orders_operands: bool,
    /// That includes a scalar times a vector.
    pub orders_scaling: bool,
    /// So do the parts of a constructor or a list.
    pub orders_parts: bool,
    /// So do the arguments of a call, and the operands of `&&`, `||` and `?:` on vectors.
    pub orders_arguments: bool,
    /// An index runs before what it indexes.
    pub index_runs_first: bool,
    /// An assignment's right side runs before the indices of its target.
    pub value_runs_first: bool,
    /// `out` and `inout` arguments are copied, never passed by reference.
    pub copies_arguments: bool,
    /// They are copied back left to right. Otherwise the copies of one variable must end equal.
    pub copies_back_in_order: bool,
    /// An integer literal with no suffix is a 32-bit `int`, however large.
    pub literals_are_int: bool,
    /// A product or a negation of such literals that overflows an `int` keeps its low bits. Otherwise it is undefined.
    pub wraps_literals: bool,
    /// So does any sum, difference, product or negation of `int`s.
    pub wraps_signed: bool,
    /// `(S)x` gives every component of a struct or array the value of the scalar `x`.
    pub cast_fills_aggregate: bool,
    /// Among overloads that all need conversions, the choice is fxc's.
    pub ranks_overloads: bool,
    /// A uniform can share the last register of an array or a struct, and its initialiser is ignored.
    pub direct3d_uniforms: bool,
    /// Outside a typed buffer or a texture, a load gives zero and a store does nothing.
    pub bounds_texels: bool,
    /// Render targets take the first `u` registers.
    pub direct3d11_registers: bool,
    /// An entry point has the attributes of its first declaration, which may read a static. A local
    /// `ConstantBuffer` is constant.
    pub declares_as_fxc: bool,
    /// `Store` writes the bits of any value, rather than convert it to a `uint`.
    pub stores_any_type: Option<bool>,
    /// Accepts a `for` variable whose name is taken in the scope around the loop.
    pub allows_for_redeclaration: bool,
    /// Accepts a `case` that runs into the next.
    pub allows_fall_through: bool,
    /// Accepts a `continue` that leaves a `switch`.
    pub allows_continue_in_switch: bool,
    /// Accepts a store through a vector index that is not constant.
    pub allows_vector_index_store: bool,
    /// Accepts a store through a run-time index into an array in a struct variable.
    pub allows_field_index_store: bool,
    /// Accepts `[unroll]` on a loop whose trip count is not constant.
    pub allows_run_time_unroll: bool,
    /// Accepts `[flatten]` around a jump.
    pub allows_flattened_jump: bool,
    /// Accepts vector operands of `&&` and `||`, and a vector condition in `?:`.
    pub allows_vector_logic: bool,
    /// Accepts a `case` whose last jumps are in the two branches of an `if`.
    pub allows_branching_case_end: bool,
    /// Accepts a divisor that is a constant zero.
    pub allows_constant_zero: bool,
    /// Accepts a divisor that is zero only because a variable is never changed.
    pub allows_propagated_zero: bool,
    /// Accepts the calls that only fxc and DXC find ambiguous, such as `f(3)` among `f(int)` and `f(uint)`.
    pub allows_literal_of_either_sign: bool,
    /// Accepts an `int1` as an index, and an `out` argument of another width.
    pub allows_loose_widths: bool,
    /// Accepts a scalar for an `inout` vector.
    pub allows_scalar_for_vector: bool,
    /// Accepts a uniform whose initialiser is not constant.
    pub allows_run_time_default: bool,
    /// Accepts the declarations, and the stores to a part of a texel, that only fxc refuses.
    pub allows_loose_declarations: bool,
    /// Accepts an attribute that is given twice.
    pub allows_repeated_attribute: bool,
    /// Accepts `&=`, `|=` and `^=` on a `bool`.
    pub allows_bitwise_bool_update: bool,
    /// Accepts `++`, `+=` and their kin on a `bool`.
    pub allows_arithmetic_bool_update: bool,
    /// Accepts `return f();` where `f` gives nothing.
    pub allows_void_return: bool,
    /// Accepts methods, inheritance and namespaces.
    pub allows_methods: bool,
    /// Accepts enumerations, `sizeof`, `using` and `struct S;`.
    pub allows_enumerations: bool,
    /// Accepts templates, overloaded operators and bit-fields.
    pub allows_templates: bool,
    /// `sign` of a `uint` stays within 32 bits. Slang widens it to 64, which the oracles do not run.
    pub has_unsigned_sign: bool,
}

pub(super) const PORTABLE: Rules = Rules {
    short_circuits: None,
    for_variable_leaks: None,
    unroll_count_truncates: None,
    unroll_count_skips_test: false,
    count_types_literal: None,
    masks_shifts: false,
    total_division: false,
    total_clamp: Holds::Never,
    rounds_to_even: Holds::AtRunTime,
    signed_remainder: false,
    indexes_by_dot_product: true,
    widens_compounds: false,
    zeroes_statics: false,
    orders_operands: false,
    orders_scaling: false,
    orders_parts: false,
    orders_arguments: false,
    index_runs_first: false,
    value_runs_first: false,
    copies_arguments: false,
    copies_back_in_order: false,
    literals_are_int: false,
    wraps_literals: false,
    // Shaders and stored cases count on this, and only DXIL differs.
    wraps_signed: true,
    cast_fills_aggregate: false,
    ranks_overloads: false,
    direct3d_uniforms: false,
    bounds_texels: false,
    direct3d11_registers: false,
    declares_as_fxc: false,
    stores_any_type: None,
    allows_for_redeclaration: false,
    allows_fall_through: false,
    allows_continue_in_switch: false,
    allows_vector_index_store: false,
    allows_field_index_store: false,
    allows_run_time_unroll: false,
    allows_flattened_jump: false,
    allows_vector_logic: false,
    allows_branching_case_end: false,
    allows_constant_zero: false,
    allows_propagated_zero: false,
    allows_literal_of_either_sign: false,
    allows_loose_widths: false,
    allows_scalar_for_vector: false,
    allows_void_return: false,
    allows_methods: false,
    allows_enumerations: false,
    allows_templates: false,
    allows_run_time_default: false,
    allows_loose_declarations: false,
    allows_repeated_attribute: false,
    allows_bitwise_bool_update: false,
    allows_arithmetic_bool_update: false,
    has_unsigned_sign: false,
};

// fxc runs an assignment's target before the right side, and a compound one's on both sides of it.
pub(super) const FXC: Rules = Rules {
    short_circuits: Some(false),
    for_variable_leaks: Some(true),
    unroll_count_truncates: Some(true),
    unroll_count_skips_test: true,
    count_types_literal: Some(false),
    masks_shifts: true,
    total_division: true,
    total_clamp: Holds::AtRunTime,
    signed_remainder: true,
    widens_compounds: true,
    zeroes_statics: true,
    orders_operands: true,
    orders_scaling: true,
    orders_parts: true,
    orders_arguments: true,
    index_runs_first: true,
    copies_arguments: true,
    copies_back_in_order: true,
    cast_fills_aggregate: true,
    ranks_overloads: true,
    direct3d_uniforms: true,
    bounds_texels: true,
    direct3d11_registers: true,
    declares_as_fxc: true,
    stores_any_type: Some(false),
    allows_for_redeclaration: true,
    allows_flattened_jump: true,
    allows_vector_logic: true,
    allows_branching_case_end: true,
    has_unsigned_sign: true,
    allows_methods: true,
    ..PORTABLE
};

pub(super) const VKD3D: Rules = Rules {
    total_clamp: Holds::Always,
    value_runs_first: true,
    literals_are_int: true,
    wraps_literals: true,
    allows_field_index_store: true,
    allows_flattened_jump: false,
    allows_branching_case_end: false,
    allows_literal_of_either_sign: true,
    allows_bitwise_bool_update: true,
    allows_arithmetic_bool_update: true,
    allows_methods: false,
    ..FXC
};

pub(super) const VKD3D_1: Rules = Rules { for_variable_leaks: Some(false), ..VKD3D };

/// What the compilers that descend from C's have in common.
const LIKE_C: Rules = Rules {
    count_types_literal: Some(false),
    rounds_to_even: Holds::Always,
    widens_compounds: true,
    orders_operands: true,
    orders_scaling: true,
    wraps_literals: true,
    indexes_by_dot_product: false,
    allows_for_redeclaration: true,
    allows_fall_through: true,
    allows_continue_in_switch: true,
    allows_vector_index_store: true,
    allows_field_index_store: true,
    allows_run_time_unroll: true,
    allows_flattened_jump: true,
    allows_vector_logic: true,
    allows_branching_case_end: true,
    allows_propagated_zero: true,
    allows_literal_of_either_sign: true,
    allows_loose_widths: true,
    allows_scalar_for_vector: true,
    allows_methods: true,
    allows_run_time_default: true,
    allows_loose_declarations: true,
    allows_bitwise_bool_update: true,
    allows_arithmetic_bool_update: true,
    has_unsigned_sign: true,
    ..PORTABLE
};

// glslang reads an argument that is a plain variable after all the others have run.
pub(super) const GLSLANG: Rules = Rules {
    short_circuits: Some(false),
    for_variable_leaks: Some(false),
    unroll_count_truncates: Some(false),
    copies_arguments: true,
    copies_back_in_order: true,
    literals_are_int: true,
    cast_fills_aggregate: true,
    ..LIKE_C
};

// Slang converts the right side of a compound assignment first, and warns that it does.
pub(super) const SLANG: Rules = Rules {
    short_circuits: Some(true),
    for_variable_leaks: Some(true),
    unroll_count_truncates: Some(false),
    signed_remainder: true,
    widens_compounds: false,
    orders_parts: true,
    orders_arguments: true,
    direct3d_uniforms: true,
    stores_any_type: Some(true),
    allows_for_redeclaration: false,
    has_unsigned_sign: false,
    ..LIKE_C
};

// DXC's SPIR-V. It ignores `[unroll(n)]` and passes `inout` by reference, but its makers call both bugs. They leave
// the order of arguments, and of copying them back, to each back end, and the back ends differ on a scalar times a vector.
pub(super) const DXC_2018: Rules = Rules {
    short_circuits: Some(false),
    for_variable_leaks: Some(true),
    unroll_count_truncates: Some(true),
    count_types_literal: Some(true),
    masks_shifts: true,
    signed_remainder: true,
    zeroes_statics: true,
    orders_scaling: false,
    orders_parts: true,
    value_runs_first: true,
    copies_arguments: true,
    cast_fills_aggregate: true,
    ranks_overloads: true,
    direct3d_uniforms: true,
    stores_any_type: Some(true),
    allows_constant_zero: true,
    allows_literal_of_either_sign: false,
    allows_loose_widths: false,
    allows_repeated_attribute: true,
    allows_arithmetic_bool_update: false,
    allows_void_return: true,
    allows_enumerations: true,
    ..LIKE_C
};

pub(super) const DXC_2021: Rules = Rules {
    short_circuits: Some(true),
    for_variable_leaks: Some(false),
    allows_vector_logic: false,
    allows_templates: true,
    ..DXC_2018
};

// DXC's DXIL. LLVM takes it that an `int` never overflows, and must know the trips of a loop to unroll it.
pub(super) const DXIL_2018: Rules = Rules {
    total_clamp: Holds::AtRunTime,
    wraps_literals: false,
    wraps_signed: false,
    bounds_texels: true,
    allows_run_time_unroll: false,
    ..DXC_2018
};

pub(super) const DXIL_2021: Rules = Rules {
    short_circuits: Some(true),
    for_variable_leaks: Some(false),
    allows_vector_logic: false,
    allows_templates: true,
    ..DXIL_2018
};
