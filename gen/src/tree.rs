//! Shorthand for building syntax trees.

use hlslsmith_hlsl::syntax::{
    Attribute, BinaryOp, Declaration, Declarator, Expr, ExprKind, Function, Literal, Method, Modifier, Name,
    Parameter, Path, Segment, Stmt, StmtKind, TypeName, UnaryOp,
};
use hlslsmith_hlsl::walk::operands;
use hlslsmith_hlsl::{Scalar, Span};

pub(crate) fn name(name: impl Into<Name>) -> Expr {
    ExprKind::Name(name.into()).into()
}

pub(crate) fn boolean(value: bool) -> Expr {
    ExprKind::Literal(Literal::Bool(value)).into()
}

pub(crate) fn uint(value: u32) -> Expr {
    ExprKind::Literal(Literal::Uint(value)).into()
}

/// Only decimal literals below 2^31 mean the same everywhere, so the least `int` is spelled as a difference.
pub(crate) fn int(value: i32) -> Expr {
    match value {
        i32::MIN => binary(BinaryOp::Subtract, int(-i32::MAX), int(1)),
        _ if value < 0 => unary(UnaryOp::Negate, int(-value)),
        _ => ExprKind::Literal(Literal::Int { value: value as u32, hex: false }).into(),
    }
}

pub(crate) fn float(value: f32) -> Expr {
    if value < 0.0 {
        unary(UnaryOp::Negate, float(-value))
    } else {
        ExprKind::Literal(Literal::float(value)).into()
    }
}

/// A whole number as a literal of any type.
pub(crate) fn number(scalar: Scalar, value: u32) -> Expr {
    match scalar {
        Scalar::Bool => boolean(value != 0),
        _ if !scalar.is_plain() => cast(TypeName::Scalar(scalar), number(scalar.kind().into(), value)),
        _ if scalar.is_float() => float(value as f32),
        _ if scalar.is_signed() => int(value as i32),
        _ => uint(value),
    }
}

pub(crate) fn unary(op: UnaryOp, operand: Expr) -> Expr {
    ExprKind::Unary(op, Box::new(operand)).into()
}

pub(crate) fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    ExprKind::Binary(op, Box::new(left), Box::new(right)).into()
}

pub(crate) fn assign(target: Expr, value: Expr) -> Expr {
    ExprKind::Assign(None, Box::new(target), Box::new(value)).into()
}

pub(crate) fn compound(op: BinaryOp, target: Expr, value: Expr) -> Expr {
    ExprKind::Assign(Some(op), Box::new(target), Box::new(value)).into()
}

pub(crate) fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    ExprKind::Conditional(Box::new(condition), Box::new(then), Box::new(otherwise)).into()
}

pub(crate) fn comma(first: Expr, second: Expr) -> Expr {
    ExprKind::Comma(Box::new(first), Box::new(second)).into()
}

pub(crate) fn member(base: Expr, member: impl Into<Name>) -> Expr {
    ExprKind::Member(Box::new(base), member.into()).into()
}

pub(crate) fn swizzle(base: Expr, components: impl IntoIterator<Item = u8>) -> Expr {
    member(
        base,
        components.into_iter().map(|index| ['x', 'y', 'z', 'w'][usize::from(index)]).collect::<Name>(),
    )
}

pub(crate) fn index(base: Expr, index: Expr) -> Expr {
    ExprKind::Index(Box::new(base), Box::new(index)).into()
}

pub(crate) fn call(function: impl Into<Name>, arguments: impl Into<Vec<Expr>>) -> Expr {
    ExprKind::Call(function.into(), arguments.into()).into()
}

pub(crate) fn method(object: Expr, name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    let method = Method { object, name: name.into(), template_arguments: None, arguments: arguments.into() };
    ExprKind::Method(Box::new(method)).into()
}

/// `owner::name`.
pub(crate) fn path(owner: &Name, name: &Name) -> Path {
    let segment = |name: &Name| Segment { name: name.clone(), arguments: None };
    Path { owners: vec![segment(owner)], ..segment(name).into() }
}

pub(crate) fn numeric(scalar: Scalar, width: u8) -> TypeName {
    if width == 1 { TypeName::Scalar(scalar) } else { TypeName::Vector(scalar, width) }
}

pub(crate) fn construct(scalar: Scalar, width: u8, arguments: impl Into<Vec<Expr>>) -> Expr {
    ExprKind::Construct(numeric(scalar, width), arguments.into()).into()
}

pub(crate) fn cast(ty: TypeName, operand: Expr) -> Expr {
    ExprKind::Cast(ty, Box::new(operand)).into()
}

/// Gives a type to an expression made only of unsuffixed literals, which DXC would compute in 64 bits.
pub(crate) fn typed(expr: Expr) -> Expr {
    if is_bare(&expr) { construct(Scalar::Int, 1, [expr]) } else { expr }
}

pub(crate) fn is_bare(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(literal) => matches!(literal, Literal::Int { .. }),
        ExprKind::Unary(_, operand) | ExprKind::Comma(_, operand) => is_bare(operand),
        ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right) => {
            is_bare(left) && is_bare(right)
        }
        _ => false,
    }
}

/// Whether an expression stores, or calls something that might.
pub(crate) fn may_store(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Assign(..) | ExprKind::Step(..))
        || expr.call().is_some()
        || operands(expr).into_iter().any(may_store)
}

pub(crate) fn attribute(name: &str, argument: Option<u32>) -> Attribute {
    let arguments = argument.map(|value| int(value as i32)).into_iter().collect();
    Attribute { name: name.into(), arguments, doubled: false, span: Span::default() }
}

pub(crate) fn declaration(
    modifiers: &[Modifier],
    ty: TypeName,
    declarators: impl Into<Vec<Declarator>>,
) -> Declaration {
    Declaration {
        attributes: Vec::new(),
        modifiers: modifiers.to_vec(),
        ty,
        declarators: declarators.into(),
        span: Span::default(),
    }
}

pub(crate) fn function(
    result: TypeName,
    name: Name,
    parameters: Vec<Parameter>,
    body: Vec<Stmt>,
) -> Function {
    let (attributes, modifiers, specializes, semantic, span) = Default::default();
    Function {
        attributes,
        modifiers,
        result,
        name,
        specializes,
        parameters,
        semantic,
        body: Some(body),
        span,
    }
}

pub(crate) fn declarator(name: impl Into<Name>) -> Declarator {
    Declarator { name: name.into(), ..Declarator::default() }
}

pub(crate) fn run(expr: Expr) -> Stmt {
    StmtKind::Expr(expr).into()
}

pub(crate) fn when(condition: Expr, then: Stmt) -> Stmt {
    StmtKind::If { condition, then: Box::new(then), otherwise: None }.into()
}
