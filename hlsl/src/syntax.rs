//! The syntax tree: a shader as written, after preprocessing, with names unresolved.
//!
//! Parentheses are not stored; the printer adds those that precedence needs.

use crate::{Scalar, Span};

pub type Name = compact_str::CompactString;

#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Declaration(Declaration),
    ConstantBuffer(ConstantBuffer),
    Function(Function),
}

#[derive(Clone, Debug)]
pub struct ConstantBuffer {
    pub name: Name,
    /// `b0` in `register(b0)`.
    pub register: Option<Name>,
    pub members: Vec<Declaration>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
    pub result: TypeName,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub semantic: Option<Name>,
    /// `None` for a prototype.
    pub body: Option<Vec<Stmt>>,
    pub span: Span,
}

/// The declarator's initialiser is the default argument.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub modifiers: Vec<Modifier>,
    pub ty: TypeName,
    pub declarator: Declarator,
}

/// Variables, fields or typedefs. `struct S { ... };` is a declaration with no declarators.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub modifiers: Vec<Modifier>,
    pub ty: TypeName,
    pub declarators: Vec<Declarator>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Declarator {
    pub name: Name,
    /// Outermost first; `None` for `[]`.
    pub dimensions: Vec<Option<Expr>>,
    pub semantic: Option<Name>,
    /// `u0` in `register(u0)`.
    pub register: Option<Name>,
    /// `c1.y` in `packoffset(c1.y)`.
    pub pack_offset: Option<Name>,
    pub initializer: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Typedef,
    Static,
    Const,
    Uniform,
    Extern,
    Volatile,
    Precise,
    Inline,
    Export,
    In,
    Out,
    InOut,
    Linear,
    Centroid,
    NoInterpolation,
    NoPerspective,
}

#[derive(Clone, Debug)]
pub enum TypeName {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// A struct or a typedef.
    Named(Name),
    Struct(Box<StructDefinition>),
    /// Only in casts, as in `(int[2])x`.
    Array(Box<TypeName>, Box<Expr>),
    RwStructuredBuffer(Box<TypeName>),
}

#[derive(Clone, Debug)]
pub struct StructDefinition {
    pub name: Option<Name>,
    pub fields: Vec<Declaration>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Name,
    pub arguments: Vec<Expr>,
    /// Written `[[name]]`.
    pub doubled: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub attributes: Vec<Attribute>,
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Empty,
    Expr(Expr),
    Declaration(Declaration),
    Block(Vec<Stmt>),
    If {
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    Switch {
        selector: Expr,
        arms: Vec<SwitchArm>,
    },
    /// `init` is an expression statement or a declaration.
    For {
        init: Option<Box<Stmt>>,
        condition: Option<Expr>,
        iterator: Option<Expr>,
        body: Box<Stmt>,
    },
    While {
        condition: Expr,
        body: Box<Stmt>,
    },
    Do {
        body: Box<Stmt>,
        condition: Expr,
    },
    Break,
    Continue,
    Discard,
    Return(Option<Expr>),
}

/// Stacked labels and the statements up to the next label.
#[derive(Clone, Debug)]
pub struct SwitchArm {
    /// `None` is `default`.
    pub labels: Vec<Option<Expr>>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Name),
    Unary(UnaryOp, Box<Expr>),
    Step(Step, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `=`, or with an operator `+=` and its kin.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    Comma(Box<Expr>, Box<Expr>),
    /// A field or a swizzle.
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    /// A function, an intrinsic, or the constructor of a typedef.
    Call(Name, Vec<Expr>),
    Construct(TypeName, Vec<Expr>),
    Cast(TypeName, Box<Expr>),
    /// `{ a, b }`, only as an initialiser.
    List(Vec<Expr>),
}

/// Never negative: `-1` is a negation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    /// No suffix. The dialect decides its type from 2^31 up, and may do so by its base.
    Int {
        value: u32,
        hex: bool,
    },
    Uint(u32),
    Half(f32),
    /// No suffix. The dialect may take it for a `half`.
    Float(f32),
    /// With the suffix `f`.
    Single(f32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

impl Step {
    pub fn is_postfix(self) -> bool {
        matches!(self, Self::PostIncrement | Self::PostDecrement)
    }

    /// The operator that is applied with 1.
    pub fn operator(self) -> BinaryOp {
        match self {
            Self::PreIncrement | Self::PostIncrement => BinaryOp::Add,
            Self::PreDecrement | Self::PostDecrement => BinaryOp::Subtract,
        }
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        Self { kind, span: Span::default() }
    }
}

impl From<StmtKind> for Stmt {
    fn from(kind: StmtKind) -> Self {
        Self { attributes: Vec::new(), kind, span: Span::default() }
    }
}
