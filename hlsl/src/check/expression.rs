//! Expressions other than operators and calls: names, parts of values, constructors, and places to store to.

use super::conversion::{literal, single};
use super::{Checker, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, ExprKind as Syntax, Literal};
use crate::typed::{Expr, ExprKind, Storage};
use crate::{Scalar, Span, Type};

impl Checker<'_> {
    pub(super) fn expression(&mut self, source: &syntax::Expr) -> Result<Expr> {
        let span = source.span;
        match &source.kind {
            Syntax::Literal(value) => Ok(self.note_half(typed_literal(*value, span))),
            Syntax::Name(name) => self.value_of(name, span),
            Syntax::Unary(op, operand) => self.unary(*op, operand, span),
            Syntax::Step(step, place) => self.step(*step, place, span),
            Syntax::Binary(op, left, right) => self.binary(*op, left, right, span),
            Syntax::Assign(None, place, value) => self.assign(place, value, span),
            Syntax::Assign(Some(op), place, value) => self.compound(*op, place, value, span),
            Syntax::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, span)
            }
            Syntax::Comma(first, second) => self.comma(first, second, span),
            Syntax::Member(base, name) => self.expression(base).and_then(|base| member(base, name, span)),
            Syntax::Index(base, index) => self.index(base, index, span),
            Syntax::Call(name, arguments) => self.call(name, arguments, span),
            Syntax::Construct(ty, values) => {
                self.resolve(ty, span).and_then(|ty| self.construct(ty, values, span))
            }
            Syntax::Cast(ty, operand) => {
                let (ty, operand) = (self.resolve(ty, span)?, self.expression(operand)?);
                self.cast(operand, ty, span)
            }
            Syntax::List(_) => invalid("a list in braces can only be an initialiser", span),
        }
    }

    fn variable(&mut self, name: &str, span: Span) -> Result<Expr> {
        let binding = match self.context.names.get(name) {
            Some(Symbol::Variable(binding)) => *binding,
            Some(Symbol::Type { .. }) => return invalid(format!("`{name}` is a type, not a value"), span),
            None => return invalid(format!("`{name}` is not declared"), span),
        };
        if let Some(reason) = binding.doubt {
            self.doubt(reason);
        }
        let ty = self.variables[binding.variable.0].ty.clone();
        Ok(Expr { kind: ExprKind::Variable(binding.variable), ty, span })
    }

    fn value_of(&mut self, name: &str, span: Span) -> Result<Expr> {
        let variable = self.variable(name, span)?;
        if self.is_buffer(&variable) { unsupported("buffers as values", span) } else { Ok(variable) }
    }

    fn is_buffer(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Variable(id) if matches!(self.variables[id.0].storage, Storage::Buffer(_)))
    }

    fn index(&mut self, base: &syntax::Expr, index: &syntax::Expr, span: Span) -> Result<Expr> {
        let base = match &base.kind {
            Syntax::Name(name) => self.variable(name, base.span),
            _ => self.expression(base),
        }?;
        let index = self.expression(index)?;
        single(&index)?;
        // Compilers differ on whether an operator gives a scalar or a vector of one.
        let is_vector = matches!(index.ty, Type::Vector(..)) && !matches!(index.kind, ExprKind::Binary(..));
        if is_vector && !self.rules().allows_loose_widths {
            self.refuse("a vector as an index", index.span);
        }
        let index = self.convert(index, &Type::Scalar(Scalar::Uint));
        let (ty, length) = match &base.ty {
            element if self.is_buffer(&base) => (element.clone(), usize::MAX),
            Type::Array(array) => (array.element.clone(), array.length),
            Type::Vector(scalar, width) => (Type::Scalar(*scalar), usize::from(*width)),
            other => return invalid(format!("`{other}` cannot be indexed"), span),
        };
        if self.fold(&index).is_some_and(|index| index[0] as usize >= length) {
            self.refuse("a constant index that is out of range", span);
        }
        Ok(Expr { kind: ExprKind::Index(Box::new(base), Box::new(index)), ty, span })
    }

    pub(super) fn construct(&mut self, ty: Type, sources: &[syntax::Expr], span: Span) -> Result<Expr> {
        if ty.scalar().is_none() {
            return invalid(format!("`{ty}` has no constructor"), span);
        }
        let values = sources.iter().map(|source| self.expression(source)).collect::<Result<_>>()?;
        self.join(values, ty, span)
    }

    /// Makes a `ty` of all the components of `values`.
    pub(super) fn join(&mut self, values: Vec<Expr>, ty: Type, span: Span) -> Result<Expr> {
        if let Some(void) = values.iter().find(|value| value.ty == Type::Void) {
            return invalid("this has no value", void.span);
        }
        let given: usize = values.iter().map(|value| value.ty.size()).sum();
        if given != ty.size() {
            return invalid(format!("`{ty}` takes {} components, not {given}", ty.size()), span);
        }
        let mut offset = 0;
        for value in &values {
            self.note_conversion(value, ty.component(offset));
            offset += value.ty.size();
        }
        Ok(Expr { kind: ExprKind::Construct(values), ty, span })
    }

    /// Checks an expression that is stored to.
    pub(super) fn place(&mut self, source: &syntax::Expr) -> Result<Expr> {
        let place = without_idle_cast(self.expression(source)?);
        self.require_writable(&place)?;
        Ok(place)
    }

    pub(super) fn require_writable(&mut self, place: &Expr) -> Result<()> {
        match &place.kind {
            ExprKind::Variable(id) if self.facts[id.0].is_read_only => {
                invalid(format!("`{}` cannot be changed", self.variables[id.0].name), place.span)
            }
            ExprKind::Variable(id) => {
                self.facts[id.0].is_stored_to = true;
                Ok(())
            }
            ExprKind::Member(base, _) => self.require_writable(base),
            ExprKind::Swizzle(base, picks) => {
                if (1..place.ty.size()).any(|index| picks[..index].contains(&picks[index])) {
                    return invalid("a swizzle that is stored to cannot repeat a component", place.span);
                }
                self.require_writable(base)
            }
            ExprKind::Index(base, index) => {
                let is_vector = base.ty.scalar().is_some() && !self.is_buffer(base);
                if is_vector && !self.rules().allows_vector_index_store && self.is_run_time(index) {
                    self.refuse("a store through a run-time vector index", place.span);
                }
                let in_struct =
                    place.root().is_some_and(|id| matches!(self.variables[id.0].ty, Type::Struct(_)));
                if in_struct && !self.rules().allows_field_index_store && self.is_run_time(index) {
                    self.refuse("a store through a run-time index into a struct", place.span);
                }
                self.require_writable(base)
            }
            _ => invalid("this is not a variable, so it cannot be changed", place.span),
        }
    }

    /// Whether `expr` depends on the shader's inputs. Anything else may be constant once loops are unrolled.
    pub(super) fn is_run_time(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Variable(id) => self.facts[id.0].is_run_time,
            _ => expr.children().into_iter().any(|child| self.is_run_time(child)),
        }
    }
}

/// A cast that changes no component can be stored through.
pub(super) fn without_idle_cast(expr: Expr) -> Expr {
    let kind = match expr.kind {
        ExprKind::Convert(operand) if operand.ty == expr.ty => return *operand,
        ExprKind::Convert(operand)
            if expr.ty.scalar().is_some_and(|scalar| operand.ty.scalar() == Some(scalar))
                && expr.ty.size() < operand.ty.size() =>
        {
            ExprKind::Swizzle(operand, std::array::from_fn(|k| k.min(expr.ty.size() - 1) as u8))
        }
        kind => kind,
    };
    Expr { kind, ..expr }
}

fn typed_literal(value: Literal, span: Span) -> Expr {
    match value {
        Literal::Bool(value) => literal(value.into(), Scalar::Bool, span),
        Literal::Int { value, .. } => literal(value, Scalar::Int, span),
        Literal::Uint(value) => literal(value, Scalar::Uint, span),
        Literal::Half(value) => literal(value.to_bits(), Scalar::Half, span),
        Literal::Float(value) | Literal::Single(value) => literal(value.to_bits(), Scalar::Float, span),
    }
}

fn member(base: Expr, name: &str, span: Span) -> Result<Expr> {
    if let Type::Struct(record) = &base.ty
        && let Some(field) = record.fields.iter().find(|field| field.name == name)
    {
        let (ty, offset) = (field.ty.clone(), field.offset);
        return Ok(Expr { kind: ExprKind::Member(Box::new(base), offset), ty, span });
    }
    let (Some(scalar), Some(picks)) = (base.ty.scalar(), swizzle(name, base.ty.size())) else {
        return invalid(format!("`{}` has no member `{name}`", base.ty), span);
    };
    let ty = if name.len() == 1 { Type::Scalar(scalar) } else { Type::Vector(scalar, name.len() as u8) };
    Ok(Expr { kind: ExprKind::Swizzle(Box::new(base), picks), ty, span })
}

fn swizzle(name: &str, width: usize) -> Option<[u8; 4]> {
    ["xyzw", "rgba"].into_iter().find_map(|letters| {
        let mut picks = [0; 4];
        for (position, letter) in name.chars().enumerate() {
            *picks.get_mut(position)? = letters.find(letter).filter(|&pick| pick < width)? as u8;
        }
        Some(picks)
    })
}
