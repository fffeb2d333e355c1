//! Bit-fields. A struct holds only the words that they are packed into, as a buffer does; a use of one is a call.

use std::sync::LazyLock;

use super::Checker;
use super::conversion::literal;
use super::record::Layout;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, BinaryOp, Name, Step};
use crate::typed::{Expr, ExprKind};
use crate::{Scalar, Span, Type};

const BITS: u32 = 32;

/// A field is what stays after a shift by `left` and one by `right`. `T` is its type.
static GET: LazyLock<syntax::Function> = LazyLock::new(|| {
    function("T GetBits(uint word, uint left, uint right) { return (T)(word << left) >> right; }")
});
static SET: LazyLock<syntax::Function> = LazyLock::new(|| {
    function(
        "T SetBits(T value, inout uint word, uint left, uint right) { uint top = (uint)value << right; \
         word = word & ~(~0u << right >> left) | top >> left; return (T)top >> right; }",
    )
});

fn function(text: &str) -> syntax::Function {
    crate::parse::built_in_function(text, &["T"])
}

#[derive(Clone)]
pub(super) struct BitField {
    name: Name,
    /// The component that holds it.
    offset: usize,
    scalar: Scalar,
    low: u32,
    width: u32,
}

#[derive(Default)]
pub(super) struct Packing {
    pub(super) bit_fields: Vec<BitField>,
    /// How many bits of the last word are taken, if it is one for bit-fields.
    taken: Option<u32>,
}

impl Packing {
    pub(super) fn close(&mut self) {
        self.taken = None;
    }
}

/// What a cast or a list sees of a type: one of its components, or a bit-field.
struct Part {
    offset: usize,
    scalar: Scalar,
    bits: Option<BitField>,
}

fn component(whole: Expr, offset: usize, scalar: Scalar) -> Expr {
    Expr { span: whole.span, kind: ExprKind::Member(Box::new(whole), offset), ty: Type::Scalar(scalar) }
}

impl<'a> Checker<'a> {
    pub(super) fn add_bit_field(
        &mut self,
        name: &Name,
        ty: &Type,
        bits: &'a syntax::Expr,
        layout: &mut Layout,
    ) -> Result<()> {
        self.require(self.rules().allows_templates, "bit-fields", bits.span);
        let &Type::Scalar(scalar @ (Scalar::Int | Scalar::Uint)) = ty else {
            return unsupported(&format!("bit-fields of `{ty}`"), bits.span);
        };
        let width = match self.constant_integer(bits, "a bit-field's width")? {
            0 if name.is_empty() => {
                layout.packing.close();
                return Ok(());
            }
            width @ 1..=32 => width as u32,
            _ => return invalid(format!("a bit-field has from 1 to {BITS} bits"), bits.span),
        };
        let low = layout.packing.taken.filter(|taken| taken + width <= BITS).unwrap_or_else(|| {
            layout.add(Type::Scalar(Scalar::Uint));
            0
        });
        let offset = layout.fields.last().expect("there is a word").offset;
        layout.packing.taken = Some(low + width);
        layout.packing.bit_fields.extend((!name.is_empty()).then(|| BitField {
            name: name.clone(),
            offset,
            scalar,
            low,
            width,
        }));
        Ok(())
    }

    pub(super) fn has_bit_fields(&self, ty: &Type) -> bool {
        self.record(ty.innermost()).is_some_and(|record| record.has_bit_fields)
    }

    pub(super) fn bit_field(&self, ty: &Type, name: &str) -> Option<BitField> {
        self.record(ty)?.bit_fields.iter().find(|field| field.name == name).cloned()
    }

    pub(super) fn read_bits(&mut self, whole: Expr, field: &BitField, span: Span) -> Result<Expr> {
        self.call_on_bits(&GET, None, component(whole, field.offset, Scalar::Uint), field, span)
    }

    fn call_on_bits(
        &mut self,
        source: &'static syntax::Function,
        value: Option<Expr>,
        word: Expr,
        field: &BitField,
        span: Span,
    ) -> Result<Expr> {
        let ty = Type::Scalar(field.scalar);
        let id = self.instance(source, ty.clone(), [("T", ty)].into_iter())?;
        let shifts = [BITS - field.low - field.width, BITS - field.width]
            .map(|count| literal(count.into(), Scalar::Uint, span));
        self.call_function(id, value.into_iter().chain([word]).chain(shifts).collect(), span)
    }

    /// If `read` is that of a bit-field, its word and where it lies there.
    pub(super) fn bits_read_by(&self, read: &Expr) -> Option<(Expr, BitField)> {
        let ExprKind::Call(id, arguments) = &read.kind else { return None };
        let [word, Expr { kind: ExprKind::Literal(left), .. }, Expr { kind: ExprKind::Literal(right), .. }] =
            &arguments[..]
        else {
            return None;
        };
        std::ptr::eq(self.signatures[id.0].source, &*GET).then(|| {
            let (scalar, low, width) = (read.ty.component(0), (right - left) as u32, BITS - *right as u32);
            (word.clone(), BitField { name: Name::default(), offset: 0, scalar, low, width })
        })
    }

    /// `read = value` or `read op= value`.
    pub(super) fn write_bits(
        &mut self,
        read: Expr,
        op: Option<BinaryOp>,
        value: Expr,
        span: Span,
    ) -> Result<Expr> {
        let (word, field) = self.bits_read_by(&read).expect("it reads a bit-field");
        let mut has_effects = false;
        word.walk(&mut |part| {
            has_effects |= matches!(
                part.kind,
                ExprKind::Assign(..) | ExprKind::Compound(..) | ExprKind::Step(..) | ExprKind::Call(..)
            )
        });
        let value = match op {
            Some(_) if has_effects => {
                return unsupported("updating a bit-field whose index has a side effect", span);
            }
            Some(op) => self.operate(op, read, value, span)?,
            None => value,
        };
        self.call_on_bits(&SET, Some(value), word, &field, span)
    }

    pub(super) fn step_bits(&mut self, read: Expr, step: Step, span: Span) -> Result<Expr> {
        let (one, old) = (literal(1, Scalar::Int, span), read.clone());
        let new = self.write_bits(read, Some(step.operator()), one, span)?;
        if !step.is_postfix() {
            return Ok(new);
        }
        self.with_temporary(old, |_, old| {
            Ok(Expr { ty: old.ty.clone(), kind: ExprKind::Comma(Box::new(new), Box::new(old)), span })
        })
    }

    fn parts(&self, ty: &Type, start: usize, out: &mut Vec<Part>) {
        match (ty, self.record(ty)) {
            _ if !self.has_bit_fields(ty) => {
                out.extend((0..ty.size()).map(|index| Part {
                    offset: start + index,
                    scalar: ty.component(index),
                    bits: None,
                }));
            }
            (Type::Array(array), _) => {
                (0..array.length)
                    .for_each(|index| self.parts(&array.element, start + index * array.element.size(), out));
            }
            (Type::Struct(record), Some(known)) => {
                for field in &record.fields {
                    if !field.name.is_empty() || field.ty.scalar().is_none() {
                        self.parts(&field.ty, start + field.offset, out);
                        continue;
                    }
                    out.extend(known.bit_fields.iter().filter(|bits| bits.offset == field.offset).map(
                        |bits| {
                            let bits = BitField { offset: start + field.offset, ..bits.clone() };
                            Part { offset: bits.offset, scalar: bits.scalar, bits: Some(bits) }
                        },
                    ));
                }
            }
            _ => unreachable!("only a struct has bit-fields"),
        }
    }

    /// How many values a list gives to a `ty`.
    pub(super) fn listed_size(&self, ty: &Type) -> usize {
        let mut parts = Vec::new();
        self.parts(ty, 0, &mut parts);
        parts.len()
    }

    /// The parts of a type, and a struct with a whole field for each.
    fn spread(&mut self, ty: &Type, span: Span) -> Result<(Vec<Part>, Type)> {
        if ty.has_resources() {
            return unsupported("casts and lists of structs with bit-fields and resources", span);
        }
        let (mut parts, mut layout) = (Vec::new(), Layout::default());
        self.parts(ty, 0, &mut parts);
        parts.iter().for_each(|part| _ = layout.add(Type::Scalar(part.scalar)));
        Ok((parts, self.new_struct(ty.to_string().into(), layout, self.context.space, span)?))
    }

    /// `value` as a cast or a list sees it.
    pub(super) fn unpacked(&mut self, value: Expr) -> Result<Expr> {
        if !self.has_bit_fields(&value.ty) {
            return Ok(value);
        }
        let ((parts, ty), span) = (self.spread(&value.ty, value.span)?, value.span);
        self.with_temporary(value, |checker, whole| {
            let read = |part: &Part| match &part.bits {
                Some(field) => checker.read_bits(whole.clone(), field, span),
                None => Ok(component(whole.clone(), part.offset, part.scalar)),
            };
            Ok(Expr { kind: ExprKind::Construct(parts.iter().map(read).collect::<Result<_>>()?), ty, span })
        })
    }

    /// A `ty`, which has bit-fields, from what `make` gives for the struct of its parts. Spare bits are zero.
    pub(super) fn packed(
        &mut self,
        ty: Type,
        span: Span,
        make: impl FnOnce(&mut Self, Type) -> Result<Expr>,
    ) -> Result<Expr> {
        let (parts, spread) = self.spread(&ty, span)?;
        let value = make(self, spread)?;
        self.with_temporary(value, |checker, given| {
            let mut words = vec![literal(0, Scalar::Uint, span); ty.size()];
            for (index, part) in parts.iter().enumerate() {
                let mut value = component(given.clone(), index, part.scalar);
                if let Some(BitField { low, width, .. }) = part.bits {
                    for (op, right) in
                        [(BinaryOp::BitAnd, u32::MAX >> (BITS - width)), (BinaryOp::ShiftLeft, low)]
                    {
                        value =
                            checker.operate(op, value, literal(right.into(), Scalar::Uint, span), span)?;
                    }
                    value = checker.operate(BinaryOp::BitOr, words[part.offset].clone(), value, span)?;
                }
                words[part.offset] = value;
            }
            Ok(Expr { kind: ExprKind::Construct(words), ty, span })
        })
    }
}
