//! A checked shader: names resolved, conversions explicit, the dialect's choices made, nothing lowered.
//!
//! Operands run left to right, with two exceptions that follow fxc and vkd3d: an index runs before what it
//! indexes, and an assignment's right side runs before its target. Where the dialect leaves an order open and
//! it matters, the checker wraps the expression in [`ExprKind::Open`].
//!
//! A *place* is a [`Variable`](ExprKind::Variable), or a member, element or swizzle of a place. It is read
//! after all its indices have run. A `bool` component is 0 or 1. There is no recursion, so each variable has
//! one home. Every node keeps the span of the syntax it came from.

use crate::syntax::{BinaryOp, Name, Step, UnaryOp};
use crate::{Dialect, Scalar, Span, Type};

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
    /// The used size of constant buffer 0, in words.
    pub constant_words: usize,
    pub registers: Registers,
    /// What this dialect's compiler refuses although the meaning is plain, such as fall-through in fxc.
    pub refusals: Vec<Refusal>,
}

/// How far the source says which register each resource has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registers {
    Stated,
    /// One has no `register`, but is alone in its class.
    Implied,
    /// One has no `register` and others of its class exist, so compilers differ on which it gets.
    Open,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Pixel,
    Vertex,
    Compute { threads: [u32; 3] },
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub stage: Stage,
    pub function: FunctionId,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
}

/// One scalar or vector that enters or leaves the shader.
#[derive(Clone, Debug)]
pub struct Varying {
    pub slot: Slot,
    /// As written, such as `TEXCOORD1`.
    pub semantic: Name,
    pub scalar: Scalar,
    pub width: usize,
    /// The entry point's parameter that holds it, or `None` for its result.
    pub parameter: Option<VariableId>,
    /// Its first component within that parameter or result.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// Floats. A pixel's centre on the way in, a clip-space position on the way out.
    Position,
    Target(u32),
    /// Any other semantic, numbered in order of declaration among the inputs or the outputs.
    User(u32),
    VertexId,
    DispatchThreadId,
    GroupThreadId,
    GroupId,
    GroupIndex,
}

impl Slot {
    /// The type that the pipeline supplies, where it is fixed. A [`Varying`] of another type is converted.
    pub fn supplied_as(self) -> Option<Scalar> {
        match self {
            Self::Position => Some(Scalar::Float),
            Self::Target(_) | Self::User(_) => None,
            _ => Some(Scalar::Uint),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub storage: Storage,
    /// It starts from the shader's inputs and is never changed, so no compiler can fold it.
    pub is_run_time: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// A local variable or a parameter.
    Local,
    /// A static global or a static local.
    Static,
    /// Holds each component's word in constant buffer 0. A `bool` is true if its word is not zero.
    Uniform(Vec<u32>),
    /// The `RWStructuredBuffer` at this `u` register. The variable's type is that of one element, a scalar or
    /// a vector, and the variable appears only as the base of an [`ExprKind::Index`].
    Buffer(u32),
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub result: Type,
    pub parameters: Vec<Parameter>,
    /// An intrinsic that is defined in terms of others, such as `clamp`. It touches no global.
    pub is_intrinsic: bool,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchHint {
    Flatten,
    Branch,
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
    pub hint: Option<LoopHint>,
    pub dependency: Option<Dependency>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    /// `[unroll]`.
    Unroll,
    /// `[unroll(n)]`. See [`Rules::unroll_count_truncates`](crate::Rules::unroll_count_truncates): such a loop
    /// ends once n trips have run to the end of their iterator, or of their condition in a `do`.
    UnrollCount(u32),
    /// `[loop]` or `[fastopt]`.
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependency {
    Infinite,
    Length(u32),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// The bits of a scalar.
    Literal(u32),
    Variable(VariableId),
    /// The components of a struct's field, which start at this offset.
    Member(Box<Expr>, usize),
    /// An element of an array, a vector or the buffer. The index is a scalar `uint`.
    Index(Box<Expr>, Box<Expr>),
    /// Picks as many components as the expression's type has.
    Swizzle(Box<Expr>, [u8; 4]),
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
    /// `asfloat`, `asint` and `asuint`.
    Reinterpret,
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

    /// The component type and the width of the read-write buffer's elements.
    pub fn buffer(&self) -> Option<(Scalar, usize)> {
        let buffer = self.variables.iter().find(|variable| matches!(variable.storage, Storage::Buffer(_)))?;
        Some((buffer.ty.component(0), buffer.ty.size()))
    }

    /// The type of the words in render target 0, or else in the buffer.
    pub fn output_type(&self) -> Scalar {
        let target = self.entry.outputs.iter().find(|output| output.slot == Slot::Target(0));
        target.map(|output| output.scalar).or(self.buffer().map(|(scalar, _)| scalar)).unwrap_or(Scalar::Uint)
    }
}
