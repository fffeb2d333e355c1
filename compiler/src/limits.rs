//! How far a shader may grow inside the compiler. Each limit is checked before the memory is spent.

/// Components that lowering computes or moves, over all expressions and declarations.
pub(crate) const COMPONENTS: usize = 1 << 22;
/// Statements after inlining. Unrolling also stays below this.
pub(crate) const STATEMENTS: usize = 1 << 19;
/// Levels of statements after inlining, where each call counts as one.
pub(crate) const NESTING: usize = 4096;
/// Arrivals at the head of a loop marked `[unroll]`, including one that only finds the condition false.
pub(crate) const UNROLLED_TRIPS: usize = 1024;
