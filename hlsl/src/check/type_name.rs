//! Types as written to resolved types.

use super::space::Owner;
use super::template::Argument;
use super::{Checker, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Declarator, Segment, TypeName};
use crate::{Matrix, Span, Type, limits};

impl<'a> Checker<'a> {
    pub(super) fn resolve(&mut self, name: &'a TypeName, span: Span) -> Result<Type> {
        match name {
            TypeName::Void => Ok(Type::Void),
            TypeName::Scalar(scalar) => Ok(Type::Scalar(self.named_scalar(*scalar, span))),
            TypeName::Vector(scalar, width) => Ok(Type::Vector(self.named_scalar(*scalar, span), *width)),
            TypeName::Matrix(scalar, matrix) => Ok(Type::Matrix(self.named_scalar(*scalar, span), *matrix)),
            TypeName::PackMatrix(major) => {
                self.orders.pragma = Some(*major);
                Ok(Type::Void)
            }
            TypeName::Named(name) => self.type_of(self.find(None, name).cloned(), name, span),
            TypeName::Path(path) => {
                self.owner(path, span).and_then(|owner| self.type_named(owner, &path.last, span))
            }
            TypeName::Struct(definition) => self.define_struct(definition, span),
            TypeName::Enum(definition) => self.define_enum(definition, span),
            TypeName::Using { is_namespace, path } => {
                self.using(*is_namespace, path, span).map(|()| Type::Void)
            }
            TypeName::Array(element, length) => {
                let element = self.resolve(element, span)?;
                self.array_with_length(element, length)
            }
            TypeName::Resource(name) => self.resource_type(name, span),
        }
    }

    fn type_named(&mut self, owner: Owner, segment: &'a Segment, span: Span) -> Result<Type> {
        if !matches!(&*segment.name, "vector" | "matrix") {
            let symbol = self.symbol(owner, segment, span)?;
            return self.type_of(symbol, &segment.name, span);
        }
        let arguments = self.arguments(segment.arguments.as_deref().unwrap_or_default(), span)?;
        let side = |index| match arguments.get(index) {
            None => Some(4),
            Some(&Argument::Value(side @ 1..=4)) => Some(side as u8),
            Some(_) => None,
        };
        match (&*segment.name, arguments.first(), side(1), side(2), arguments.len()) {
            ("vector", Some(&Argument::Type(Type::Scalar(scalar))), Some(width), _, ..=2) => {
                Ok(Type::Vector(scalar, width))
            }
            ("matrix", Some(&Argument::Type(Type::Scalar(scalar))), Some(rows), Some(columns), ..=3) => {
                Ok(Type::Matrix(scalar, Matrix::new(rows, columns)))
            }
            ("vector", Some(Argument::Type(Type::Scalar(_))), None, _, 2)
                if matches!(arguments[1], Argument::Value(5..=1024)) && self.rules().allows_templates =>
            {
                unsupported("vectors of more than four components", span)
            }
            _ => invalid(format!("a {} takes a scalar type, and sides from 1 to 4", segment.name), span),
        }
    }

    pub(super) fn type_of(&mut self, symbol: Option<Symbol>, name: &str, span: Span) -> Result<Type> {
        match symbol {
            Some(Symbol::Type { ty, .. }) => Ok(ty),
            Some(Symbol::Enumeration(scalar, _)) => Ok(Type::Scalar(scalar)),
            Some(Symbol::Unchecked(reason)) => Err(*reason),
            _ => invalid(format!("`{name}` is not a type"), span),
        }
    }

    /// Whether `name` is a typedef that carries `const`.
    pub(super) fn is_const_type(&self, name: &TypeName) -> bool {
        let TypeName::Named(name) = name else { return false };
        matches!(self.find(None, name), Some(Symbol::Type { is_const: true, .. }))
    }

    /// The type of a declarator that must state all its lengths.
    pub(super) fn declared_type(&mut self, base: &Type, declarator: &'a Declarator) -> Result<Type> {
        self.with_dimensions(base, &declarator.dimensions, declarator.span)
    }

    pub(super) fn with_dimensions(
        &mut self,
        base: &Type,
        dimensions: &'a [Option<syntax::Expr>],
        span: Span,
    ) -> Result<Type> {
        if *base == Type::Void {
            return invalid("only a function's result can be `void`", span);
        }
        dimensions.iter().rev().try_fold(base.clone(), |element, length| match length {
            Some(length) => self.array_with_length(element, length),
            None if element.has_resources() => self.array(element, limits::UNBOUNDED, span),
            None => invalid("this array needs a length", span),
        })
    }

    fn array_with_length(&mut self, element: Type, length: &'a syntax::Expr) -> Result<Type> {
        match self.constant_integer(length, "an array's length")? {
            count @ 1.. => self.array(element, count as usize, length.span),
            _ => invalid("an array's length must be positive", length.span),
        }
    }

    pub(super) fn array(&mut self, element: Type, length: usize, span: Span) -> Result<Type> {
        if element == Type::Void {
            return invalid("an array cannot hold `void`", span);
        }
        limits::TYPE_SIZE.check(element.size().saturating_mul(length), span)?;
        limits::TYPE_DEPTH.check(self.depth(&element) + 1, span)?;
        Ok(self.types.array(element, length))
    }
}
