//! Finds a template's arguments by laying what it writes over the types that are given.
//!
//! Each function says whether the two can fit. A pattern that names no parameter fits anything here, and is judged
//! later, once it can be resolved.

use super::Checker;
use super::template::{Argument, Deduction};
use crate::Type;
use crate::syntax::{self, ExprKind, TypeName};
use crate::walk::{Names, mention};

impl Deduction<'_> {
    /// The parameter `name`, unless its argument was stated.
    fn open(&self, name: &str) -> Option<usize> {
        self.parameters
            .iter()
            .position(|parameter| parameter.name == name)
            .filter(|&index| index >= self.stated)
    }

    fn settle(&mut self, name: &str, argument: Argument) -> bool {
        self.open(name)
            .is_none_or(|index| *self.arguments[index].get_or_insert_with(|| argument.clone()) == argument)
    }

    fn value(&mut self, pattern: &syntax::Expr, value: usize) -> bool {
        match &pattern.kind {
            ExprKind::Name(name) => self.settle(name, Argument::Value(value as u32)),
            _ => true,
        }
    }

    fn depends_on(&self, pattern: &TypeName) -> bool {
        let mut names = Names::default();
        mention(pattern, &mut names);
        names.iter().any(|name| self.open(name).is_some())
    }
}

impl Checker<'_> {
    pub(super) fn deduce_parameter(
        &self,
        parameter: &syntax::Parameter,
        mut given: &Type,
        found: &mut Deduction,
    ) -> bool {
        for length in &parameter.declarator.dimensions {
            match (length, given) {
                (Some(length), Type::Array(array)) if found.value(length, array.length) => {
                    given = &array.element
                }
                _ => return false,
            }
        }
        self.deduce(&parameter.ty, given, found)
    }

    pub(super) fn deduce_all(
        &self,
        patterns: &[syntax::Argument],
        given: &[Argument],
        found: &mut Deduction,
    ) -> bool {
        patterns.iter().zip(given).all(|pair| match pair {
            (syntax::Argument::Type(pattern), Argument::Type(ty)) => self.deduce(pattern, ty, found),
            (syntax::Argument::Value(pattern), Argument::Value(value)) => {
                found.value(pattern, *value as usize)
            }
            _ => false,
        })
    }

    fn deduce(&self, pattern: &TypeName, given: &Type, found: &mut Deduction) -> bool {
        match (pattern, given) {
            _ if !found.depends_on(pattern) => true,
            (TypeName::Named(name), _) => found.settle(name, Argument::Type(given.clone())),
            (TypeName::Array(element, length), Type::Array(array)) => {
                found.value(length, array.length) && self.deduce(element, &array.element, found)
            }
            (TypeName::Resource(name), Type::Resource(resource)) => {
                name.element.as_ref().is_some_and(|element| self.deduce(element, &resource.element, found))
            }
            (TypeName::Path(path), _) => match (&path.last.arguments, self.template_arguments_of(given)) {
                // Such as `typename T::Element`, from which nothing follows.
                (None, _) => true,
                (Some(patterns), Some((name, arguments))) if name == path.last.name => {
                    self.deduce_all(patterns, &arguments, found)
                }
                _ => given.base().is_some_and(|base| self.deduce(pattern, base, found)),
            },
            _ => false,
        }
    }

    /// The template that a type is an instance of, and the arguments.
    fn template_arguments_of<'t>(&self, ty: &'t Type) -> Option<(&'t str, Vec<Argument>)> {
        match ty {
            Type::Vector(scalar, width) => Some((
                "vector",
                vec![Argument::Type(Type::Scalar(*scalar)), Argument::Value((*width).into())],
            )),
            Type::Matrix(scalar, matrix) => {
                let sides = [matrix.rows, matrix.columns].map(|side| Argument::Value(side.into()));
                Some(("matrix", [Argument::Type(Type::Scalar(*scalar))].into_iter().chain(sides).collect()))
            }
            Type::Struct(record) => Some((&record.name, self.record(ty)?.origin.as_ref()?.1.clone())),
            _ => None,
        }
    }
}
