//! The syntax tree: a shader as written, after preprocessing, with names unresolved.
//!
//! Parentheses are not stored; the printer adds those that precedence needs.

use crate::{Error, Major, Matrix, ResourceKind, Scalar, Span};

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
    Namespace(Namespace),
    Template(Box<Template>),
    Unread(Unread),
}

#[derive(Clone, Debug)]
pub struct Namespace {
    /// Empty if it has none.
    pub name: Name,
    pub items: Vec<Item>,
    pub span: Span,
}

/// An item that uses a feature which is not supported. It blocks only the code that mentions it.
#[derive(Clone, Debug)]
pub struct Unread {
    /// All that it may declare.
    pub names: Vec<Name>,
    /// Its tokens.
    pub text: String,
    pub reason: Error,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub parameters: Vec<TemplateParameter>,
    /// A function, or the declaration of a struct or a typedef.
    pub item: Item,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct TemplateParameter {
    /// The type of a value. `None` for `typename`.
    pub ty: Option<TypeName>,
    pub name: Name,
    pub default: Option<Argument>,
}

/// What a template or `sizeof` takes.
#[derive(Clone, Debug)]
pub enum Argument {
    Type(TypeName),
    Value(Expr),
}

/// A name with `::` or angle brackets in it, such as `Table<int>::size`.
#[derive(Clone, Debug)]
pub struct Path {
    pub says_typename: bool,
    /// It starts with `::`.
    pub is_global: bool,
    pub owners: Vec<Segment>,
    pub last: Segment,
}

#[derive(Clone, Debug, Default)]
pub struct Segment {
    pub name: Name,
    pub arguments: Option<Vec<Argument>>,
}

#[derive(Clone, Debug)]
pub struct ConstantBuffer {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub registers: Vec<Register>,
    pub members: Vec<Declaration>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
    pub result: TypeName,
    /// May be `operator+`, or `S::f` outside its struct or namespace.
    pub name: Name,
    /// What follows the name in the specialisation of a template.
    pub specializes: Option<Vec<Argument>>,
    pub parameters: Vec<Parameter>,
    pub semantic: Option<Name>,
    /// `None` for a prototype.
    pub body: Option<Vec<Stmt>>,
    pub span: Span,
}

/// The declarator's initialiser is the default argument, and its name may be empty.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub modifiers: Vec<Modifier>,
    pub ty: TypeName,
    pub declarator: Declarator,
}

/// Variables, fields or typedefs. `struct S { ... };` is a declaration with no declarators.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Only on globals.
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
    pub ty: TypeName,
    pub declarators: Vec<Declarator>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Declarator {
    /// Only on parameters.
    pub attributes: Vec<Attribute>,
    pub name: Name,
    /// Outermost first; `None` for `[]`.
    pub dimensions: Vec<Option<Expr>>,
    /// The width of a bit-field.
    pub bits: Option<Box<Expr>>,
    pub semantic: Option<Name>,
    pub registers: Vec<Register>,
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
    GloballyCoherent,
    GroupShared,
    Inline,
    Export,
    In,
    Out,
    InOut,
    Linear,
    Centroid,
    NoInterpolation,
    NoPerspective,
    RowMajor,
    ColumnMajor,
}

#[derive(Clone, Debug)]
pub enum TypeName {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Matrix(Scalar, Matrix),
    /// A struct or a typedef.
    Named(Name),
    Path(Box<Path>),
    Struct(Box<StructDefinition>),
    Enum(Box<EnumDefinition>),
    /// `using a::b` and `using namespace a`, as the type of a declaration with no declarators.
    Using {
        is_namespace: bool,
        path: Box<Path>,
    },
    /// `#pragma pack_matrix`, in the same way.
    PackMatrix(Major),
    /// Only in casts, as in `(int[2])x`.
    Array(Box<TypeName>, Box<Expr>),
    Resource(Box<ResourceName>),
}

#[derive(Clone, Debug)]
pub struct ResourceName {
    pub kind: ResourceKind,
    /// `unorm` or `snorm`. The format is the application's choice, and here it is always one of 32-bit floats.
    pub normalised: Option<Name>,
    pub element: Option<TypeName>,
}

/// `register(u0, space1)`, which may lack either part.
#[derive(Clone, Debug)]
pub struct Register {
    pub name: Option<Name>,
    pub space: Option<Name>,
}

/// `class` means the same.
#[derive(Clone, Debug, Default)]
pub struct StructDefinition {
    pub name: Option<Name>,
    /// What follows the name in the specialisation of a template.
    pub specializes: Option<Vec<Argument>>,
    pub base: Option<TypeName>,
    /// `struct S;`, which has no body.
    pub is_forward: bool,
    /// Also its types and static members.
    pub fields: Vec<Declaration>,
    /// Functions and templates.
    pub methods: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct EnumDefinition {
    pub name: Option<Name>,
    /// `enum class`.
    pub is_scoped: bool,
    pub base: Option<TypeName>,
    pub values: Vec<Declarator>,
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
    Path(Box<Path>),
    /// The same by a path.
    CallPath(Box<Path>, Vec<Expr>),
    Method(Box<Method>),
    SizeOf(Box<Argument>),
    Construct(TypeName, Vec<Expr>),
    Cast(TypeName, Box<Expr>),
    /// `{ a, b }`, only as an initialiser.
    List(Vec<Expr>),
}

/// `object.name<template_arguments>(arguments)`.
#[derive(Clone, Debug)]
pub struct Method {
    pub object: Expr,
    pub name: Name,
    pub template_arguments: Option<Vec<Argument>>,
    pub arguments: Vec<Expr>,
}

/// Never negative: `-1` is a negation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    /// No suffix. The dialect decides its type, by its size and its base. Any base but ten counts as `hex`.
    Int {
        value: u32,
        hex: bool,
    },
    Uint(u32),
    /// No suffix, and 2^32 or more.
    Huge(u64),
    Int64(u64),
    Uint64(u64),
    Half(f32),
    /// No suffix. The dialect may take it for a `half` or a `double`.
    Float(f64),
    /// With the suffix `f`.
    Single(f32),
    Double(f64),
}

impl Literal {
    /// With no suffix, and no more digits than tell it from other floats.
    pub fn float(value: f32) -> Self {
        Self::Float(value.to_string().parse().expect("a float is a double"))
    }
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

impl From<&str> for Register {
    fn from(name: &str) -> Self {
        Self { name: Some(name.into()), space: None }
    }
}

impl Item {
    pub fn span(&self) -> Span {
        match self {
            Self::Declaration(Declaration { span, .. })
            | Self::ConstantBuffer(ConstantBuffer { span, .. })
            | Self::Function(Function { span, .. })
            | Self::Namespace(Namespace { span, .. })
            | Self::Unread(Unread { span, .. }) => *span,
            Self::Template(template) => template.span,
        }
    }
}

impl Template {
    /// What it declares, and the arguments for which it does so if it is a specialisation.
    pub fn subject(&self) -> Option<(&Name, Option<&[Argument]>)> {
        match &self.item {
            Item::Function(function) => Some((&function.name, function.specializes.as_deref())),
            Item::Declaration(Declaration { ty, declarators, modifiers, .. }) => match (ty, &declarators[..])
            {
                (TypeName::Struct(record), []) => {
                    Some((record.name.as_ref()?, record.specializes.as_deref()))
                }
                (_, [alias]) if modifiers.contains(&Modifier::Typedef) => Some((&alias.name, None)),
                _ => None,
            },
            _ => None,
        }
    }
}

impl From<Segment> for Path {
    fn from(last: Segment) -> Self {
        Self { says_typename: false, is_global: false, owners: Vec::new(), last }
    }
}

impl TypeName {
    pub fn resource(kind: ResourceKind, element: Option<Self>) -> Self {
        Self::Resource(Box::new(ResourceName { kind, normalised: None, element }))
    }
}

impl Expr {
    /// The last name of what it calls, and the arguments in the parentheses.
    pub fn call(&self) -> Option<(&Name, &[Expr])> {
        match &self.kind {
            ExprKind::Call(name, arguments) => Some((name, arguments)),
            ExprKind::CallPath(path, arguments) => Some((&path.last.name, arguments)),
            ExprKind::Method(method) => Some((&method.name, &method.arguments)),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<(&Name, &mut Vec<Expr>)> {
        match &mut self.kind {
            ExprKind::Call(name, arguments) => Some((name, arguments)),
            ExprKind::CallPath(path, arguments) => Some((&path.last.name, arguments)),
            ExprKind::Method(method) => Some((&method.name, &mut method.arguments)),
            _ => None,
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
