//! Expressions other than operators and calls: names, parts of values, constructors, and places to store to.

use super::constant::expression_of;
use super::conversion::{literal, single};
use super::matrix::{components_named, picks};
use super::{Checker, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, ExprKind as Syntax};
use crate::typed::{Expr, ExprKind};
use crate::{Scalar, Span, Type};

impl<'a> Checker<'a> {
    pub(super) fn expression(&mut self, source: &'a syntax::Expr) -> Result<Expr> {
        self.nesting += 1;
        let result = self.expression_of_kind(source);
        self.nesting -= 1;
        result
    }

    fn expression_of_kind(&mut self, source: &'a syntax::Expr) -> Result<Expr> {
        let span = source.span;
        match &source.kind {
            Syntax::Literal(value) => {
                let literal = self.typed_literal(*value, span);
                Ok(self.note_half(literal))
            }
            Syntax::Name(name) => self.variable(name, span),
            Syntax::Path(path) => self.path(path, span),
            Syntax::CallPath(path, arguments) => self.call_path(path, arguments, span),
            Syntax::SizeOf(subject) => self.size_of(subject, span),
            Syntax::Unary(op, operand) => self.unary(*op, operand, span),
            Syntax::Step(step, place) => self.step(*step, place, span),
            Syntax::Binary(op, left, right) => self.binary(*op, left, right, span),
            Syntax::Assign(None, place, value) => self.assign(place, value, span),
            Syntax::Assign(Some(op), place, value) => self.compound(*op, place, value, span),
            Syntax::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, span)
            }
            Syntax::Comma(first, second) => self.comma(first, second, span),
            Syntax::Member(base, name) => {
                self.expression(base).and_then(|base| self.member(base, name, span))
            }
            Syntax::Index(base, index) => self.index(base, index, span),
            Syntax::Call(name, arguments) => self.call_name(name, arguments, span),
            Syntax::Method(method) => self.method(method, span),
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
        match self.find(None, name) {
            Some(symbol) => self.value_of(symbol.clone(), name, span),
            None => match crate::parse::feature_of_constant(name) {
                Some(feature) => unsupported(&format!("{feature} (`{name}`)"), span),
                None => invalid(format!("`{name}` is not declared"), span),
            },
        }
    }

    fn path(&mut self, path: &'a syntax::Path, span: Span) -> Result<Expr> {
        let owner = self.owner(path, span)?;
        match self.symbol(owner, &path.last, span)? {
            Some(symbol) => self.value_of(symbol, &path.last.name, span),
            None => invalid(format!("`{path}` is not declared"), span),
        }
    }

    fn size_of(&mut self, subject: &'a syntax::Argument, span: Span) -> Result<Expr> {
        self.require(self.rules().allows_enumerations, "`sizeof`", span);
        let ty = match subject {
            syntax::Argument::Type(ty) => self.resolve(ty, span)?,
            syntax::Argument::Value(value) if self.literal_type(value).is_some() => {
                return unsupported("`sizeof` of a literal", span);
            }
            syntax::Argument::Value(value) => self.expression(value)?.ty,
        };
        if ty == Type::Void || ty.has_resources() {
            return invalid(format!("`{ty}` has no size"), span);
        }
        if ty.has_sized(Scalar::is_minimum) {
            return unsupported("`sizeof` of a minimum-precision type", span);
        }
        self.require_room(&ty, span).map(|()| literal(ty.bytes() as u64, Scalar::Uint, span))
    }

    pub(super) fn value_of(&mut self, symbol: Symbol, name: &str, span: Span) -> Result<Expr> {
        let binding = match symbol {
            Symbol::Variable(binding) => binding,
            Symbol::Constant(word, scalar) => {
                return Ok(expression_of(&[word.into()], Type::Scalar(scalar), span));
            }
            Symbol::Field => return self.this(span).and_then(|this| self.member(this, name, span)),
            Symbol::Unchecked(reason) => return Err(*reason),
            _ => return invalid(format!("`{name}` is a type, not a value"), span),
        };
        if let Some(reason) = binding.doubt {
            self.doubt(reason);
        }
        let ty = self.variables[binding.variable.0].ty.clone();
        Ok(Expr { kind: ExprKind::Variable(binding.variable), ty, span })
    }

    fn index(&mut self, base: &'a syntax::Expr, index: &'a syntax::Expr, span: Span) -> Result<Expr> {
        let base = match &base.kind {
            Syntax::Index(inner, level) => match &inner.kind {
                Syntax::Member(owner, name) if name == "mips" => {
                    let owner = self.expression(owner)?;
                    if owner.ty.resource().is_some() {
                        return self.texel_of_level(owner, [level, index], span);
                    }
                    self.member(owner, name, inner.span).and_then(|mips| self.element(mips, level, base.span))
                }
                _ => self.expression(base),
            },
            _ => self.expression(base),
        }?;
        self.element(base, index, span)
    }

    fn element(&mut self, base: Expr, index: &'a syntax::Expr, span: Span) -> Result<Expr> {
        if self.record(&base.ty).is_some() {
            return self.own_operator("[]", base, std::slice::from_ref(index), span);
        }
        let index = self.expression(index)?;
        if base.ty.resource().is_some() {
            return self.resource_element(base, index, span);
        }
        single(&index)?;
        // Compilers differ on whether an operator gives a scalar or a vector of one.
        let is_vector = matches!(index.ty, Type::Vector(..)) && !matches!(index.kind, ExprKind::Binary(..));
        if is_vector && !self.rules().allows_loose_widths {
            self.refuse("a vector as an index", index.span);
        }
        let index = self.convert(index, &Type::Scalar(Scalar::Uint));
        let (ty, length) = match &base.ty {
            Type::Array(array) => (array.element.clone(), array.length),
            Type::Vector(scalar, width) => (Type::Scalar(*scalar), usize::from(*width)),
            Type::Matrix(scalar, matrix) => (Type::Vector(*scalar, matrix.columns), usize::from(matrix.rows)),
            other => return invalid(format!("`{other}` cannot be indexed"), span),
        };
        if self.fold(&index).is_some_and(|index| index[0] as usize >= length) {
            self.refuse("a constant index that is out of range", span);
        }
        Ok(Expr { kind: ExprKind::Index(Box::new(base), Box::new(index)), ty, span })
    }

    pub(super) fn construct(&mut self, ty: Type, sources: &'a [syntax::Expr], span: Span) -> Result<Expr> {
        match (ty.scalar(), sources) {
            (Some(_), _) => {}
            (None, [only]) if self.rules().allows_templates => {
                return self.expression(only).and_then(|value| self.cast(value, ty, span));
            }
            (None, _) => return invalid(format!("`{ty}` has no constructor"), span),
        }
        let values = sources.iter().map(|source| self.expression(source)).collect::<Result<_>>()?;
        self.join(values, ty, span)
    }

    /// Makes a `ty` of all the components of `values`.
    pub(super) fn join(&mut self, mut values: Vec<Expr>, ty: Type, span: Span) -> Result<Expr> {
        if let Some(void) = values.iter().find(|value| value.ty == Type::Void) {
            return invalid("this has no value", void.span);
        }
        if self.has_bit_fields(&ty) {
            return self.packed(ty, span, |checker, parts| checker.join(values, parts, span));
        }
        if values.iter().any(|value| self.has_bit_fields(&value.ty)) {
            values = values.into_iter().map(|value| self.unpacked(value)).collect::<Result<_>>()?;
        }
        if values.is_empty() && self.record(&ty).is_some_and(|record| record.is_empty) {
            values.push(literal(0, Scalar::Uint, span));
        }
        let given: usize = values.iter().map(|value| value.ty.size()).sum();
        if given != ty.size() {
            return invalid(format!("`{ty}` takes {} components, not {given}", ty.size()), span);
        }
        let mut offset = 0;
        for value in &mut values {
            if value.ty.size() == 1 {
                let given = std::mem::replace(value, literal(0, Scalar::Int, span));
                *value = self.widened(given, ty.component(offset));
            }
            let is_misplaced = |k| value.ty.resource_at(k) != ty.resource_at(offset + k);
            if (value.ty.has_resources() || ty.has_resources()) && (0..value.ty.size()).any(is_misplaced) {
                return invalid(format!("`{ty}` does not take a `{}` here", value.ty), value.span);
            }
            self.note_conversion(value, ty.component(offset));
            offset += value.ty.size();
        }
        Ok(Expr { kind: ExprKind::Construct(values), ty, span })
    }

    /// Checks an expression that is stored to, which may be the read of a bit-field.
    pub(super) fn place(&mut self, source: &'a syntax::Expr) -> Result<Expr> {
        let place = self.expression(source)?;
        self.stored_to(place)
    }

    pub(super) fn stored_to(&mut self, place: Expr) -> Result<Expr> {
        let place = without_idle_cast(place);
        self.fuss_over_store(&place);
        if self.bits_read_by(&place).is_none() {
            self.require_writable(&place)?;
        }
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
            ExprKind::Index(base, _) if base.ty.resource().is_some_and(|it| it.kind.is_writable()) => Ok(()),
            ExprKind::Index(base, _) if base.ty.resource().is_some() => {
                invalid(format!("a `{}` cannot be changed", base.ty), place.span)
            }
            ExprKind::Index(base, index) => {
                let is_vector = matches!(base.ty, Type::Vector(..));
                if is_vector && !self.rules().allows_vector_index_store && self.is_run_time(index) {
                    self.refuse("a store through a run-time vector index", place.span);
                }
                let in_struct = place.root().is_some_and(
                    |id| matches!(&self.variables[id.0].ty, Type::Struct(it) if !it.has_resources),
                );
                if in_struct && !self.rules().allows_field_index_store && self.is_run_time(index) {
                    self.refuse("a store through a run-time index into a struct", place.span);
                }
                self.require_writable(base)
            }
            ExprKind::Convert(whole) if place.ty.scalar().is_none() && whole.ty.scalar().is_none() => {
                unsupported("this store through a cast of a struct or an array", place.span)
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
        ExprKind::Convert(operand) if operand.ty == expr.ty => return without_idle_cast(*operand),
        ExprKind::Swizzle(operand, picks) => ExprKind::Swizzle(Box::new(without_idle_cast(*operand)), picks),
        ExprKind::Convert(operand)
            if expr.ty.scalar().is_some_and(|scalar| operand.ty.scalar() == Some(scalar))
                && expr.ty.size() <= operand.ty.size() =>
        {
            ExprKind::Swizzle(Box::new(without_idle_cast(*operand)), picks(0..expr.ty.size() as u8))
        }
        kind => kind,
    };
    Expr { kind, ..expr }
}

pub(super) fn swizzled(base: Expr, name: &str, span: Span) -> Result<Expr> {
    let named = base
        .ty
        .matrix()
        .map_or_else(|| swizzle(name, base.ty.size()), |matrix| components_named(name, matrix));
    let (Some(scalar), Some(components)) = (base.ty.scalar(), named) else {
        return invalid(format!("`{}` has no member `{name}`", base.ty), span);
    };
    let ty = if components.len() == 1 {
        Type::Scalar(scalar)
    } else {
        Type::Vector(scalar, components.len() as u8)
    };
    Ok(Expr { kind: ExprKind::Swizzle(Box::new(base), picks(components)), ty, span })
}

fn swizzle(name: &str, width: usize) -> Option<Vec<u8>> {
    let among = |letters: &str| {
        name.chars().map(|letter| Some(letters.find(letter).filter(|&pick| pick < width)? as u8)).collect()
    };
    ["xyzw", "rgba"].into_iter().filter(|_| name.len() <= 4).find_map(among)
}
