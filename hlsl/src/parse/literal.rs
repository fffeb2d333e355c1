//! The value and type of a number token.

use std::num::IntErrorKind;

use crate::Span;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::Literal;

pub(super) fn number(text: &str, span: Span) -> Result<Literal> {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    if !is_hex && text.contains(['.', 'e', 'E', 'f', 'F', 'h', 'H']) {
        return float(text, span);
    }
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, significant) = match digits.as_bytes() {
        _ if is_hex => (16, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    match (u32::from_str_radix(significant, radix), &text[digits.len()..]) {
        (Ok(value), "" | "l" | "L") => Ok(Literal::Int { value, hex: is_hex }),
        (Ok(value), "u" | "U" | "ul" | "UL" | "uL" | "Ul" | "lu" | "LU") => Ok(Literal::Uint(value)),
        (Ok(_), "ll" | "LL" | "ull" | "ULL") => unsupported("64-bit integers", span),
        (Err(error), _) if *error.kind() == IntErrorKind::PosOverflow => unsupported("64-bit integers", span),
        _ => malformed(text, span),
    }
}

fn float(text: &str, span: Span) -> Result<Literal> {
    let digits = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    match (digits.parse(), &text[digits.len()..]) {
        (Ok(value), "") => Ok(Literal::Float(value)),
        (Ok(value), "f" | "F") => Ok(Literal::Single(value)),
        (Ok(value), "h" | "H") => Ok(Literal::Half(value)),
        (Ok(_), "l" | "L") => unsupported("doubles", span),
        _ => malformed(text, span),
    }
}

fn malformed(text: &str, span: Span) -> Result<Literal> {
    invalid(format!("`{text}` is not a number"), span)
}
