//! The conditions of `#if` and its kin, on 64 bits as in C.

use super::expand::Input;
use super::{Preprocessor, macro_name};
use crate::check::exact_binary;
use crate::error::{Result, invalid, unsupported};
use crate::lexer::{Token, TokenKind};
use crate::syntax::{BinaryOp, Expr, ExprKind, Literal, UnaryOp};

#[derive(Clone, Copy)]
struct Number {
    value: i64,
    is_unsigned: bool,
}

impl Preprocessor<'_> {
    pub(super) fn holds(&mut self, directive: &Token, rest: &[Token]) -> Result<bool> {
        if matches!(directive.text.as_str(), "ifdef" | "ifndef") {
            return Ok(self.is_defined(macro_name(directive, rest)?)? == (directive.text == "ifdef"));
        }
        let mut tokens = self.expand(Input::condition(rest), 0)?;
        if tokens.is_empty() {
            return invalid("expected a condition", directive.span);
        }
        for token in tokens.iter_mut().filter(|token| token.kind == TokenKind::Word) {
            self.is_defined(token)?;
            *token = Token::new(
                TokenKind::Number,
                if token.text == "true" { "1" } else { "0" }.into(),
                token.span,
            );
        }
        Ok(evaluate(&crate::parse::lone_expression(tokens)?)?.value != 0)
    }

    pub(super) fn is_defined(&self, name: &Token) -> Result<bool> {
        let is_defined = self.macros.contains_key(&name.text) || name.text == "__LINE__";
        if !is_defined && self.dialect.predefines(&name.text) {
            return unsupported(&format!("macros that a compiler predefines (`{}`)", name.text), name.span);
        }
        Ok(is_defined)
    }
}

fn signed(value: impl Into<i64>) -> Number {
    Number { value: value.into(), is_unsigned: false }
}

fn evaluate(expr: &Expr) -> Result<Number> {
    Ok(match &expr.kind {
        ExprKind::Literal(Literal::Int { value, .. }) => signed(*value),
        ExprKind::Literal(Literal::Uint(value)) => Number { is_unsigned: true, ..signed(*value) },
        &ExprKind::Literal(Literal::Huge(value) | Literal::Int64(value)) => {
            Number { is_unsigned: value.cast_signed() < 0, value: value.cast_signed() }
        }
        ExprKind::Literal(Literal::Uint64(value)) => Number { is_unsigned: true, value: value.cast_signed() },
        ExprKind::Unary(op, operand) => {
            let number = evaluate(operand)?;
            match op {
                UnaryOp::Plus => number,
                UnaryOp::Negate => Number { value: number.value.wrapping_neg(), ..number },
                UnaryOp::Complement => Number { value: !number.value, ..number },
                UnaryOp::Not => signed(number.value == 0),
            }
        }
        ExprKind::Binary(op, left, right) => match (op, evaluate(left)?) {
            (BinaryOp::And, Number { value: 0, .. }) => signed(false),
            (BinaryOp::Or, left) if left.value != 0 => signed(true),
            (_, left) => match operate(*op, left, evaluate(right)?) {
                Some(number) => number,
                None => return invalid("this divides by zero, or overflows", expr.span),
            },
        },
        ExprKind::Conditional(condition, then, otherwise) => {
            evaluate(if evaluate(condition)?.value != 0 { then } else { otherwise })?
        }
        _ => return invalid("a condition can hold only integers and their operators", expr.span),
    })
}

fn operate(op: BinaryOp, left: Number, right: Number) -> Option<Number> {
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !op.is_shift());
    let (a, b) = (left.value.cast_unsigned(), right.value.cast_unsigned());
    let value = match op {
        BinaryOp::Divide if is_unsigned => a.checked_div(b)?.cast_signed(),
        BinaryOp::Remainder if is_unsigned => a.checked_rem(b)?.cast_signed(),
        BinaryOp::ShiftRight if is_unsigned => a.wrapping_shr(b as u32).cast_signed(),
        _ if is_unsigned && op.is_comparison() => exact_binary(op, a.cmp(&b) as i64, 0)?,
        _ => exact_binary(op, left.value, right.value)?,
    };
    Some(Number { value, is_unsigned: is_unsigned && !op.is_comparison() && !op.is_logical() })
}
