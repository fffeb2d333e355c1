//! A checked shader: names resolved, conversions explicit, the dialect's choices made, nothing lowered.
//!
//! Operands run left to right, with two exceptions that follow fxc and vkd3d: an index runs before what it
//! indexes, and an assignment's right side runs before its target. Where the dialect leaves an order open and
//! it matters, the checker wraps the expression in [`ExprKind::Open`].
//!
//! A *place* is a [`Variable`](ExprKind::Variable), or a member, element or swizzle of a place. It is read
//! after all its indices have run. A `bool` component is 0 or 1. There is no recursion, so each variable has
//! one home. Every node keeps the span of the syntax it came from.

use hlslsmith_machine::{
    Access, Atomic, Barrier, BranchHint, Dependency, Exchange, Interface, LoopHint, Role, Slot, View,
};

use crate::syntax::{BinaryOp, Name, Step, UnaryOp};
use crate::{Dialect, Error, Model, Scalar, Span, Type};

/// Indexes [`Program::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);

/// Indexes [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub usize);

#[derive(Clone, Debug)]
pub struct Program {
    pub dialect: Dialect,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// Runs before the entry point: one [`StmtKind::Declare`] for each static variable.
    pub statics: Vec<Stmt>,
    pub entry: Entry,
    pub interface: Interface,
    /// The oldest in which its wave operations, atomics and derivatives exist.
    pub least_model: Model,
    /// The entry point reaches a `discard`.
    pub discards: bool,
    /// Why parts of the text that the entry point does not reach were not checked.
    pub unchecked: Vec<Error>,
    /// What this dialect's compiler refuses although the meaning is plain, such as fall-through in fxc.
    pub refusals: Vec<Refusal>,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub function: FunctionId,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

/// Where the entry point keeps a varying of the interface. An input may have several.
#[derive(Clone, Debug)]
pub struct Port {
    pub slot: Slot,
    pub scalar: Scalar,
    pub width: usize,
    /// The entry point's parameter that holds it, or `None` for its result.
    pub parameter: Option<VariableId>,
    /// Its first component within that parameter or result.
    pub offset: usize,
    /// From one component to the next. It is more than 1 in the column of a matrix.
    pub stride: usize,
}

impl Port {
    /// Where its components are in the parameter or result.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        (self.offset..).step_by(self.stride).take(self.width)
    }

    /// The type that it has outside the shader, from which or to which it is converted.
    pub fn external(&self) -> Scalar {
        self.slot.kind().unwrap_or(self.scalar.kind()).into()
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub storage: Storage,
    /// It starts from the shader's inputs and is never changed, so no compiler can fold it.
    pub is_run_time: bool,
    pub is_precise: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// A local variable or a parameter.
    Local,
    /// A static global or a static local.
    Static,
    /// `groupshared`, and used. It starts unset.
    Shared,
    /// Holds where each component comes from.
    Uniform(Vec<Origin>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A constant buffer, from this byte on. A `bool` is true if its word is not zero.
    Constant(View, u32),
    /// The component is a resource: this one.
    Handle(View),
    /// It is never read.
    Nowhere,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub result: Type,
    pub parameters: Vec<Parameter>,
    /// An intrinsic that is defined in terms of others, such as `clamp`. It touches no global.
    pub is_intrinsic: bool,
    /// Its first parameter is `this`, which compilers pass by reference.
    pub is_method: bool,
    /// Running off the end gives an unset result.
    pub body: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub variable: VariableId,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    /// Unset on entry.
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Expr(Expr),
    /// Sets the variable each time it runs; without a value, makes it unset.
    Declare(VariableId, Option<Expr>),
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
        hint: Option<BranchHint>,
    },
    /// The selector is an `int` or a `uint`. An arm that does not jump falls into the next.
    Switch {
        selector: Expr,
        arms: Vec<SwitchArm>,
        hint: Option<BranchHint>,
    },
    /// Any of the three loops. A `for` loop's initialiser is the statement before it.
    Loop(Box<Loop>),
    Break,
    Continue,
    Discard,
    Return(Option<Expr>),
}

#[derive(Clone, Debug)]
pub struct SwitchArm {
    pub values: Vec<u32>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// False for `do`, whose condition comes after the body.
    pub tests_first: bool,
    pub condition: Option<Expr>,
    pub body: Vec<Stmt>,
    pub iterator: Option<Expr>,
    /// See [`Rules::unroll_count_truncates`](crate::Rules::unroll_count_truncates): with `[unroll(n)]`, such a loop
    /// ends once n trips have run to the end of their iterator, or of their condition in a `do`.
    pub hint: Option<LoopHint>,
    pub dependency: Option<Dependency>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// Components of a vector or a matrix.
pub type Picks = [u8; 16];

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// The bits of a scalar.
    Literal(u64),
    Variable(VariableId),
    /// The components of a struct's field, which start at this offset.
    Member(Box<Expr>, usize),
    /// An element of an array, a vector or a buffer or a row of a matrix, by a scalar `uint`, or a texel by as many as it needs.
    Index(Box<Expr>, Box<Expr>),
    /// Picks as many components as the expression's type has.
    Swizzle(Box<Expr>, Picks),
    /// Converts component by component. One component is broadcast; surplus ones are dropped.
    Convert(Box<Expr>),
    /// Joins the operands' components and converts each to the type that the result has there.
    Construct(Vec<Expr>),
    /// The operand has the result's type. Never [`UnaryOp::Plus`]; only [`UnaryOp::Not`] takes a `bool`.
    Unary(UnaryOp, Box<Expr>),
    /// Both operands have one type, and both run. It is `bool` for `And` and `Or`, and never for the others.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `And` or `Or` on scalar `bool`s that runs its right operand only when needed.
    ShortCircuit(BinaryOp, Box<Expr>, Box<Expr>),
    /// A `?:` that runs all three operands. The condition is a scalar `bool`, or has one per component.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A `?:` on a scalar `bool` that runs one arm.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Stores a value of the place's type, and gives that value.
    Assign(Box<Expr>, Box<Expr>),
    /// Runs the right side, converts the place's value to that type, operates, converts back and stores.
    Compound(BinaryOp, Box<Expr>, Box<Expr>),
    /// On a `bool` place, operates as on an `int`.
    Step(Step, Box<Expr>),
    Comma(Box<Expr>, Box<Expr>),
    /// An `in` argument has its parameter's type. Any other is a place: it is found once, read then if `inout`,
    /// and written after the call, left to right, converting as [`Convert`](Self::Convert) does each way.
    Call(FunctionId, Vec<Expr>),
    /// All arguments have one type.
    Intrinsic(Intrinsic, Vec<Expr>),
    /// The arguments are the resource, the sampler if the access takes one, and then values whose components, end to
    /// end, have these roles in runs of these lengths. A load or a store may have more than four components.
    Access(Access, Box<[(Role, u8)]>, Vec<Expr>),
    /// On each component of the first argument, if it takes one. A second is the lane to read, or the set of lanes.
    /// [`Exchange::Match`] gives the lanes that match in all components.
    Exchange(Exchange, Vec<Expr>),
    /// The arguments are a scalar place in shared memory or in a resource, any value to compare with, and the operand.
    /// All have one type. It gives what the place held, unless it is `void`. A raw buffer is indexed by byte here.
    Atomic(Atomic, Vec<Expr>),
    Barrier(Barrier),
    /// The dialect does not say what this means, for the given reason. A lane that gets here is undefined;
    /// the operand is one possible meaning.
    Open(&'static str, Box<Expr>),
}

/// The intrinsics that are not defined by others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// Takes `bool`s.
    All,
    /// Takes `bool`s.
    Any,
    /// `asfloat`, `asint` and their kin. The result is as wide as the argument.
    Reinterpret,
    /// Its operand, where compilers may give another value.
    Inexact,
    /// Its first operand, where a device may miss a float by the second, or add that to an integer.
    Within,
    /// The `double` with these two `uint`s for its low and high bits.
    Join,
    /// The reverse.
    LowWord,
    HighWord,
    Abs,
    Min,
    Max,
    Dot,
    Saturate,
    Floor,
    Ceil,
    Trunc,
    Round,
    Frac,
    Sqrt,
    Exp2,
    Log2,
    Sin,
    Cos,
    /// This and the searches give 32 bits for any integer.
    CountBits,
    ReverseBits,
    FirstBitHigh,
    FirstBitLow,
}

impl Expr {
    /// The variable that a place lies in.
    pub fn root(&self) -> Option<VariableId> {
        match &self.kind {
            ExprKind::Variable(variable) => Some(*variable),
            ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base.root(),
            _ => None,
        }
    }
}

impl Program {
    /// Whether an expression is sure to depend on the shader's inputs.
    pub fn is_run_time(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Variable(variable) => self.variables[variable.0].is_run_time,
            _ => expr.children().into_iter().any(|child| self.is_run_time(child)),
        }
    }
}
