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
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    let value = match u64::from_str_radix(significant, radix) {
        Ok(value) => value,
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            return invalid(format!("`{text}` does not fit 64 bits"), span);
        }
        Err(_) => return malformed(text, span),
    };
    match (u32::try_from(value), text[digits.len()..].to_ascii_lowercase().as_str()) {
        (Ok(value), "") => Ok(Literal::Int { value, hex: radix != 10 }),
        (Ok(value), "l") => Ok(Literal::Int { value, hex: is_hex && value.cast_signed() < 0 }),
        (Ok(value), "u" | "ul" | "lu") => Ok(Literal::Uint(value)),
        (_, "") => Ok(Literal::Huge(value)),
        (_, "ll") => Ok(Literal::Int64(value)),
        (_, "ull" | "llu") => Ok(Literal::Uint64(value)),
        (_, "u" | "l" | "ul" | "lu") => unsupported("a literal of 64 bits with a suffix for 32", span),
        _ => malformed(text, span),
    }
}

fn float(text: &str, span: Span) -> Result<Literal> {
    let digits = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let literal = match &text[digits.len()..] {
        "" => digits.parse().map(Literal::Float),
        "f" | "F" => digits.parse().map(Literal::Single),
        "h" | "H" => digits.parse().map(Literal::Half),
        "l" | "L" => digits.parse().map(Literal::Double),
        _ => return malformed(text, span),
    };
    literal.or_else(|_| malformed(text, span))
}

fn malformed(text: &str, span: Span) -> Result<Literal> {
    invalid(format!("`{text}` is not a number"), span)
}
