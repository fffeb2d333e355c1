//! Every rewrite. Names are stored with findings, so they must not change.

use std::fmt;

use hlslsmith_hlsl::syntax::{Declaration, Expr, Function, Stmt};
use hlslsmith_hlsl::typed;

use crate::edit::Edit;
use crate::rules::{
    attributes, branches, calls, conversions, declarations, intrinsics, jumps, loops, memory, noise,
    operators, temporaries, vectors,
};
use crate::survey::Survey;

/// The edit at one node, if the rewrite fits there.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    Expr(fn(&Survey<'_>, &Expr) -> Option<Edit>),
    Stmt(fn(&Survey<'_>, &Stmt) -> Option<Edit>),
    Function(fn(&Survey<'_>, &Function, &typed::Function) -> Option<Edit>),
    Global(fn(&Survey<'_>, &Declaration) -> Option<Edit>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    /// Leaves the compiler less to get wrong, so it goes well with all others of its kind.
    Plain,
    /// Says the same in another way.
    Other,
    /// Says more than is needed. If that cures a bug, it is by luck.
    Noise,
}

use Aim::{Noise, Other, Plain};

/// The more specific come first, since they say more about a bug that they cure.
#[rustfmt::skip]
const TABLE: &[(&str, Aim, Rule, &str)] = &[
    ("dead-code",          Plain, Rule::Stmt(jumps::dead_code),               "removes a statement that follows a jump"),
    ("idle-statement",     Plain, Rule::Stmt(declarations::idle),             "removes a statement that does nothing"),
    ("unroll-count",       Plain, Rule::Stmt(attributes::unroll_count),       "counts the trips of an `[unroll(n)]` loop in a variable"),
    ("no-attribute",       Plain, Rule::Stmt(attributes::none),               "removes the attributes of a statement"),
    ("split-declaration",  Plain, Rule::Stmt(declarations::split),            "declares one variable in each statement"),
    ("merge-swizzles",     Plain, Rule::Expr(vectors::merge_swizzles),        "writes a swizzle of a swizzle as one"),
    ("index-as-swizzle",   Plain, Rule::Expr(vectors::index_as_swizzle),      "writes `v[1]` as `v.y`"),
    ("load-as-index",      Plain, Rule::Expr(memory::load_as_index),          "writes `buffer.Load(i)` as `buffer[i]`"),
    ("raw-by-word",        Plain, Rule::Expr(memory::raw_by_word),            "loads or stores a raw buffer one word at a time"),
    ("constant",           Plain, Rule::Expr(operators::constant),            "puts the value in place of a constant expression"),
    ("comma",              Plain, Rule::Expr(operators::comma),               "makes a statement of what stands before a comma"),
    ("index-temporary",    Plain, Rule::Expr(temporaries::index),             "computes an index beforehand"),
    ("step-first",         Plain, Rule::Expr(temporaries::step),              "makes a statement of a `++` or `--` whose value is used"),
    ("step-as-assignment", Plain, Rule::Expr(operators::step),                "writes `x++` as `x = x + 1`"),
    ("compound",           Plain, Rule::Expr(operators::compound),            "writes `x += y` as `x = x + y`"),
    ("assignment-first",   Plain, Rule::Expr(temporaries::assignment),        "makes a statement of an assignment whose value is used"),
    ("inout-temporary",    Plain, Rule::Expr(temporaries::outputs),           "passes copies for `out` and `inout` parameters"),
    ("cast-by-field",      Plain, Rule::Expr(conversions::cast_by_field),     "spells out a cast to or from a struct or an array"),
    ("list-as-stores",     Plain, Rule::Stmt(conversions::list_as_stores),    "sets a struct or an array one scalar at a time"),
    ("test-for-zero",      Plain, Rule::Expr(conversions::test_for_zero),     "writes `x != 0` where a number is taken for a `bool`"),
    ("conversion",         Plain, Rule::Expr(conversions::explicit),          "writes an implicit conversion as a cast"),
    ("result-cast",        Other, Rule::Expr(conversions::result),            "casts an intrinsic's result to the type that it has"),
    ("sign-by-bits",       Other, Rule::Expr(conversions::sign_by_bits),      "converts between `int` and `uint` with `asuint` and `asint`"),
    ("negation",           Other, Rule::Expr(operators::negation),            "writes `-x` as a product or a difference"),
    ("definition",         Plain, Rule::Expr(intrinsics::definition),         "calls a function that defines an intrinsic"),
    ("prefix-by-lane",     Other, Rule::Expr(intrinsics::prefix_by_lane),     "computes a prefix of a wave with one reduction for each lane"),
    ("store-by-component", Plain, Rule::Expr(vectors::store_by_component),    "stores a vector one component at a time"),
    ("swizzle-as-list",    Other, Rule::Expr(vectors::swizzle_as_list),       "writes `v.zx` as `float2(v.z, v.x)`"),
    ("by-component",       Other, Rule::Expr(vectors::by_component),          "applies an operator to each component"),
    ("swizzle-as-index",   Other, Rule::Expr(vectors::swizzle_as_index),      "writes `v.y` as `v[1]`"),
    ("index-as-load",      Other, Rule::Expr(memory::index_as_load),          "writes `buffer[i]` as `buffer.Load(i)`"),
    ("transpose",          Other, Rule::Global(memory::transpose),            "declares a uniform matrix in the other order, on the same bytes"),
    ("initialiser-call",   Other, Rule::Global(declarations::initialiser),    "computes the first value of a static in a function"),
    ("result-as-out",      Other, Rule::Function(declarations::result_as_out), "gives a pixel shader's result through its first parameter"),
    ("discard-as-clip",    Other, Rule::Stmt(jumps::discard_as_clip),         "writes `discard` as `clip(-1)`"),
    ("switch-as-if",       Plain, Rule::Stmt(branches::switch_as_if),         "writes a `switch` as a chain of `if`s"),
    ("conditional-as-if",  Plain, Rule::Expr(branches::conditional_as_if),    "writes `?:` as an `if`"),
    ("logic-as-if",        Plain, Rule::Expr(branches::logic_as_if),          "writes `&&` or `||` as an `if`"),
    ("add-loop",           Other, Rule::Stmt(attributes::keep_loop),          "marks a loop `[loop]`"),
    ("add-unroll",         Other, Rule::Stmt(attributes::unroll),             "marks a short loop `[unroll]`"),
    ("add-branch",         Other, Rule::Stmt(attributes::branch),             "marks an `if` `[branch]`"),
    ("add-flatten",        Other, Rule::Stmt(attributes::flatten),            "marks an `if` `[flatten]`"),
    ("do-as-for",          Plain, Rule::Stmt(loops::do_as_for),               "writes a `do` loop as a `for` loop with the test inside"),
    ("test-in-body",       Other, Rule::Stmt(loops::test_in_body),            "moves the test of a loop into its body"),
    ("for-as-while",       Other, Rule::Stmt(loops::for_as_while),            "writes a `for` loop as a `while` loop"),
    ("while-as-do",        Other, Rule::Stmt(loops::while_as_do),             "writes a `while` loop as a `do` loop under an `if`"),
    ("do-as-while",        Other, Rule::Stmt(loops::peel),                    "writes the first trip of a `do` loop before a `while` loop"),
    ("break-as-flag",      Other, Rule::Stmt(loops::break_as_flag),           "ends a loop by a flag in place of `break`"),
    ("continue-as-break",  Other, Rule::Stmt(loops::continue_as_break),       "leaves a loop of one trip in place of `continue`"),
    ("return-as-flag",     Other, Rule::Stmt(jumps::return_as_flag),          "returns after a loop or a `switch`, by a flag"),
    ("rest-as-else",       Other, Rule::Stmt(jumps::rest_as_else),            "puts what follows an `if` that jumps into its `else`"),
    ("invert-if",          Other, Rule::Stmt(branches::invert),               "negates a condition and swaps the branches"),
    ("inline",             Other, Rule::Expr(calls::inline),                  "puts the body of a function in place of its call"),
    ("argument-temporary", Plain, Rule::Expr(temporaries::argument),          "computes an argument beforehand"),
    ("operand-temporary",  Plain, Rule::Expr(temporaries::operand),           "computes an operand or a condition beforehand"),
    ("literal-temporary",  Other, Rule::Expr(temporaries::literal),           "keeps a literal in a variable"),
    ("outline",            Other, Rule::Expr(calls::outline),                 "moves arithmetic into a function"),
    ("once-do",            Noise, Rule::Stmt(noise::once_do),                 "puts a statement in `do ... while (false)`"),
    ("once-for",           Noise, Rule::Stmt(noise::once_for),                "puts a statement in a `for` loop of one trip"),
    ("dead-branch",        Noise, Rule::Stmt(noise::dead_branch),             "adds a jump under a condition that never holds"),
];

/// One way to change a shader that keeps its meaning.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rewrite(usize);

impl Rewrite {
    /// The more specific come first.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.len()).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|rewrite| rewrite.name() == name)
    }

    pub fn name(self) -> &'static str {
        TABLE[self.0].0
    }

    /// Starts with a verb.
    pub fn description(self) -> &'static str {
        TABLE[self.0].3
    }

    pub(crate) fn is_plain(self) -> bool {
        TABLE[self.0].1 == Plain
    }

    pub(crate) fn is_noise(self) -> bool {
        TABLE[self.0].1 == Noise
    }

    pub(crate) fn rule(self) -> Rule {
        TABLE[self.0].2
    }
}

impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
