//! Expressions, with the parentheses that precedence needs and the few more that some compilers need.
//!
//! The frequent forms avoid `write!`, which costs more than the few bytes that it would write.

use std::fmt::{self, Display, Formatter, Write};

use super::generic::Angled;
use super::separated;
use crate::syntax::{BinaryOp, Expr, ExprKind, Literal, UnaryOp};

const COMMA: u8 = 0;
const ASSIGNMENT: u8 = 1;
const CONDITIONAL: u8 = 2;
/// A binary operator's level is this plus its precedence.
const BINARY: u8 = CONDITIONAL;
const PREFIX: u8 = 13;
/// Below `POSTFIX`, so that a literal is swizzled as `(1).xx`.
const LITERAL: u8 = 14;
const POSTFIX: u8 = 15;

fn level(expr: &Expr) -> u8 {
    match &expr.kind {
        ExprKind::Comma(..) => COMMA,
        ExprKind::Assign(..) => ASSIGNMENT,
        ExprKind::Conditional(..) => CONDITIONAL,
        ExprKind::Binary(op, ..) => BINARY + op.precedence(),
        ExprKind::Step(step, _) if !step.is_postfix() => PREFIX,
        ExprKind::Unary(..) | ExprKind::Cast(..) => PREFIX,
        ExprKind::Literal(_) => LITERAL,
        _ => POSTFIX,
    }
}

/// Prints `expr`, in parentheses if it binds less tightly than `minimum`.
fn operand(f: &mut Formatter<'_>, expr: &Expr, minimum: u8) -> fmt::Result {
    if level(expr) >= minimum {
        return expr.fmt(f);
    }
    f.write_char('(')?;
    expr.fmt(f)?;
    f.write_char(')')
}

/// Prints what follows a prefix operator or a cast, avoiding `--x` for two negations and the ambiguous `(T)-x`.
fn prefixed(f: &mut Formatter<'_>, expr: &Expr) -> fmt::Result {
    let is_signed =
        matches!(expr.kind, ExprKind::Unary(UnaryOp::Plus | UnaryOp::Negate, _) | ExprKind::Step(..));
    operand(f, expr, if is_signed { LITERAL } else { PREFIX })
}

/// Where a `>` would mean something else.
pub(super) fn in_angles(f: &mut Formatter<'_>, expr: &Expr) -> fmt::Result {
    operand(f, expr, BINARY + BinaryOp::Add.precedence())
}

/// An expression where a comma would mean something else.
pub(super) struct Argument<'a>(pub(super) &'a Expr);

impl Display for Argument<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        operand(f, self.0, ASSIGNMENT)
    }
}

pub(super) fn arguments(f: &mut Formatter<'_>, arguments: &[Expr]) -> fmt::Result {
    f.write_char('(')?;
    separated(f, arguments.iter().map(Argument))?;
    f.write_char(')')
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ExprKind::Literal(literal) => literal.fmt(f),
            ExprKind::Name(name) => f.write_str(name),
            ExprKind::Unary(op, value) => {
                f.write_str(op.spelling())?;
                prefixed(f, value)
            }
            ExprKind::Step(step, place) if step.is_postfix() => {
                operand(f, place, POSTFIX)?;
                f.write_str(step.spelling())
            }
            ExprKind::Step(step, place) => {
                f.write_str(step.spelling())?;
                prefixed(f, place)
            }
            ExprKind::Binary(op, left, right) => {
                // `a < b > c` looks like a template to some compilers.
                operand(f, left, level(self) + u8::from(op.is_comparison()))?;
                f.write_char(' ')?;
                f.write_str(op.spelling())?;
                f.write_char(' ')?;
                operand(f, right, level(self) + 1)
            }
            ExprKind::Assign(op, place, value) => {
                operand(f, place, PREFIX)?;
                f.write_char(' ')?;
                op.iter().try_for_each(|op| f.write_str(op.spelling()))?;
                f.write_str("= ")?;
                Argument(value).fmt(f)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                operand(f, condition, CONDITIONAL + 1)?;
                f.write_str(" ? ")?;
                operand(f, then, CONDITIONAL + 1)?;
                f.write_str(" : ")?;
                operand(f, otherwise, CONDITIONAL)
            }
            ExprKind::Comma(first, second) => write!(f, "{first}, {}", Argument(second)),
            ExprKind::Method(method) => {
                operand(f, &method.object, POSTFIX)?;
                write!(f, ".{}{}", method.name, Angled(&method.template_arguments))?;
                arguments(f, &method.arguments)
            }
            ExprKind::Member(base, name) => {
                operand(f, base, POSTFIX)?;
                f.write_char('.')?;
                f.write_str(name)
            }
            ExprKind::Index(base, index) => {
                operand(f, base, POSTFIX)?;
                f.write_char('[')?;
                Argument(index).fmt(f)?;
                f.write_char(']')
            }
            ExprKind::Call(name, values) => {
                f.write_str(name)?;
                arguments(f, values)
            }
            ExprKind::Path(path) => path.fmt(f),
            ExprKind::CallPath(path, values) => {
                path.fmt(f)?;
                arguments(f, values)
            }
            ExprKind::SizeOf(subject) => write!(f, "sizeof({subject})"),
            ExprKind::Construct(ty, values) => {
                ty.fmt(f)?;
                arguments(f, values)
            }
            ExprKind::Cast(ty, value) => {
                write!(f, "({ty})")?;
                prefixed(f, value)
            }
            ExprKind::List(values) => {
                f.write_str("{ ")?;
                separated(f, values.iter().map(Argument))?;
                f.write_str(" }")
            }
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int { value, hex: true } => write!(f, "{value:#x}"),
            Self::Int { value, hex: false } => write!(f, "{value}"),
            Self::Uint(value) if value > 0xffff => write!(f, "{value:#x}u"),
            Self::Uint(value) => value.fmt(f).and_then(|()| f.write_char('u')),
            Self::Huge(value) => write!(f, "{value:#x}"),
            Self::Int64(value) => write!(f, "{value}ll"),
            Self::Uint64(value) if value > 0xffff => write!(f, "{value:#x}ull"),
            Self::Uint64(value) => write!(f, "{value}ull"),
            // Infinity has no spelling but a number that is too large.
            Self::Half(f32::INFINITY) => f.write_str("1e39h"),
            Self::Single(f32::INFINITY) => f.write_str("1e39f"),
            Self::Float(f64::INFINITY) => f.write_str("1e309"),
            Self::Half(value) => write!(f, "{value:?}h"),
            Self::Single(value) => write!(f, "{value:?}f"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{}l", Self::Float(value)),
        }
    }
}
