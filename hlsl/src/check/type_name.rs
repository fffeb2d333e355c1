//! Types as written to resolved types.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::modifier::{Modifiers, Site};
use super::{Checker, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Declarator, StructDefinition, TypeName};
use crate::{ArrayType, Field, Span, StructType, Type, limits};

impl Checker<'_> {
    pub(super) fn resolve(&mut self, name: &TypeName, span: Span) -> Result<Type> {
        match name {
            TypeName::Void => Ok(Type::Void),
            TypeName::Scalar(scalar) => Ok(Type::Scalar(*scalar)),
            TypeName::Vector(scalar, width) => Ok(Type::Vector(*scalar, *width)),
            TypeName::Named(name) => match self.context.names.get(name) {
                Some(Symbol::Type { ty, .. }) => Ok(ty.clone()),
                _ => invalid(format!("`{name}` is not a type"), span),
            },
            TypeName::Struct(definition) => self.define_struct(definition, span),
            TypeName::Array(element, length) => {
                let element = self.resolve(element, span)?;
                self.array_with_length(element, length)
            }
            TypeName::RwStructuredBuffer(_) => unsupported("buffers that are not global variables", span),
        }
    }

    /// Whether `name` is a typedef that carries `const`.
    pub(super) fn is_const_type(&self, name: &TypeName) -> bool {
        let TypeName::Named(name) = name else { return false };
        matches!(self.context.names.get(name), Some(Symbol::Type { is_const: true, .. }))
    }

    /// The type of a declarator that must state all its lengths.
    pub(super) fn declared_type(&mut self, base: &Type, declarator: &Declarator) -> Result<Type> {
        self.with_dimensions(base, &declarator.dimensions, declarator.span)
    }

    pub(super) fn with_dimensions(
        &mut self,
        base: &Type,
        dimensions: &[Option<syntax::Expr>],
        span: Span,
    ) -> Result<Type> {
        if *base == Type::Void {
            return invalid("only a function's result can be `void`", span);
        }
        dimensions.iter().rev().try_fold(base.clone(), |element, length| match length {
            Some(length) => self.array_with_length(element, length),
            None => invalid("this array needs a length", span),
        })
    }

    fn array_with_length(&mut self, element: Type, length: &syntax::Expr) -> Result<Type> {
        match self.constant_integer(length, "an array's length")? {
            count @ 1.. => self.array(element, count as usize, length.span),
            _ => invalid("an array's length must be positive", length.span),
        }
    }

    pub(super) fn array(&self, element: Type, length: usize, span: Span) -> Result<Type> {
        if element == Type::Void {
            return invalid("an array cannot hold `void`", span);
        }
        limits::TYPE_SIZE.check(element.size().saturating_mul(length), span)?;
        limits::TYPE_DEPTH.check(self.depth(&element) + 1, span)?;
        Ok(Type::Array(Arc::new(ArrayType { element, length })))
    }

    fn define_struct(&mut self, definition: &StructDefinition, span: Span) -> Result<Type> {
        let fields = self.scoped(|checker| checker.fields(definition))?;
        let Some(depth) = fields.iter().map(|field| self.depth(&field.ty) + 1).max() else {
            return unsupported("empty structs", span);
        };
        limits::TYPE_DEPTH.check(depth, span)?;
        let name = definition.name.clone().unwrap_or_else(|| "struct".into());
        let record = Arc::new(StructType { name, fields });
        self.struct_depths.insert(Arc::as_ptr(&record), depth);
        let ty = Type::Struct(record);
        if let Some(name) = &definition.name {
            self.bind(name, Symbol::Type { ty: ty.clone(), is_const: false }, span)?;
        }
        Ok(ty)
    }

    fn fields(&mut self, definition: &StructDefinition) -> Result<Vec<Field>> {
        let (mut fields, mut names, mut size) = (Vec::new(), FxHashSet::default(), 0);
        for declaration in &definition.fields {
            Modifiers::new(&declaration.modifiers, Site::Field, declaration.span)?;
            let base = self.resolve(&declaration.ty, declaration.span)?;
            for declarator in &declaration.declarators {
                let Declarator { name, semantic, span, .. } = declarator;
                if declarator.initializer.is_some() || declarator.pack_offset.is_some() {
                    return invalid("a field can have neither an initialiser nor a `packoffset`", *span);
                }
                if !names.insert(name) {
                    return invalid(format!("the field `{name}` is declared twice"), *span);
                }
                let ty = self.declared_type(&base, declarator)?;
                let offset = size;
                size += ty.size();
                limits::TYPE_SIZE.check(size, *span)?;
                fields.push(Field { name: name.clone(), ty, semantic: semantic.clone(), offset });
            }
        }
        Ok(fields)
    }

    fn depth(&self, ty: &Type) -> usize {
        match ty {
            Type::Array(array) => self.depth(&array.element) + 1,
            Type::Struct(record) => self.struct_depths[&Arc::as_ptr(record)],
            _ => 0,
        }
    }
}
