//! Function definitions and prototypes.

use super::Checker;
use super::modifier::{Modifiers, Site};
use crate::Type;
use crate::error::{Result, invalid};
use crate::syntax::{self, Modifier};
use crate::typed::{Direction, Expr, Function, FunctionId, Parameter};

/// What callers and the entry point need to know beyond the [`Function`].
pub(super) struct Signature<'a> {
    /// The definition, or the prototype while there is none.
    pub(super) source: &'a syntax::Function,
    /// For the last parameters.
    pub(super) defaults: Vec<Expr>,
}

pub(super) fn is_static(function: &syntax::Function) -> bool {
    function.modifiers.contains(&Modifier::Static)
}

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, source: &'a syntax::Function) -> Result<FunctionId> {
        let syntax::Function { name, span, .. } = source;
        Modifiers::new(&source.modifiers, Site::Function, *span)?;
        if self.context.names.get(name).is_some() {
            return invalid(format!("`{name}` is already declared in this scope"), *span);
        }
        self.function_attributes(&source.attributes)?;
        let result = self.resolve(&source.result, *span)?;
        if result == Type::Void && source.semantic.is_some() {
            return invalid("a `void` function cannot have a semantic", *span);
        }
        let defaults = self.defaults(source)?;
        self.scoped(|checker| {
            let parameters = source.parameters.iter().map(|each| checker.parameter(each, name == "main"));
            let parameters = parameters.collect::<Result<_>>()?;
            let function = Function {
                name: name.clone(),
                result,
                parameters,
                is_intrinsic: false,
                body: Vec::new(),
                span: *span,
            };
            checker.context.result = function.result.clone();
            let id = checker.register(function, Signature { source, defaults })?;
            if let Some(statements) = &source.body {
                checker.functions[id.0].body = checker.statements(statements)?;
            }
            Ok(id)
        })
    }

    fn parameter(&mut self, source: &syntax::Parameter, is_input: bool) -> Result<Parameter> {
        let declarator = &source.declarator;
        let modifiers = Modifiers::new(&source.modifiers, Site::Parameter, declarator.span)?;
        if declarator.pack_offset.is_some() {
            return invalid("a parameter cannot have a `packoffset`", declarator.span);
        }
        let ty = self.parameter_type(source)?;
        let variable = self.named_variable(declarator, ty)?;
        self.facts[variable.0].is_read_only =
            modifiers.has(Modifier::Const) || self.is_const_type(&source.ty);
        self.facts[variable.0].is_run_time = is_input;
        let direction = modifiers.direction();
        if direction != Direction::In && declarator.initializer.is_some() {
            return invalid("an `out` or `inout` parameter cannot have a default", declarator.span);
        }
        Ok(Parameter { variable, direction })
    }

    fn parameter_type(&mut self, source: &syntax::Parameter) -> Result<Type> {
        let base = self.resolve(&source.ty, source.declarator.span)?;
        self.declared_type(&base, &source.declarator)
    }

    /// Runs before the parameters are in scope, since a default cannot use them.
    fn defaults(&mut self, source: &syntax::Function) -> Result<Vec<Expr>> {
        let from_first = source.parameters.iter().skip_while(|each| each.declarator.initializer.is_none());
        let default = |parameter: &syntax::Parameter| {
            let Some(source) = &parameter.declarator.initializer else {
                return invalid(
                    "this parameter needs a default, as the one before has",
                    parameter.declarator.span,
                );
            };
            let ty = self.parameter_type(parameter)?;
            let value = self.initializer(source, &ty)?;
            let Some(words) = self.fold(&value) else {
                return invalid("a default must be constant", source.span);
            };
            Ok(self.settle(super::constant::expression_of(&words, ty, source.span)))
        };
        from_first.map(default).collect()
    }

    /// Adds a new overload, or merges with an earlier declaration of the same one.
    fn register(&mut self, function: Function, signature: Signature<'a>) -> Result<FunctionId> {
        let types = |function: &Function| {
            function.parameters.iter().map(|each| &self.variables[each.variable.0].ty).collect::<Vec<_>>()
        };
        let overloads = self.context.overloads.entry(function.name.clone()).or_default();
        crate::limits::OVERLOADS.check(overloads.len(), function.span)?;
        let Some(&id) = overloads.iter().find(|id| types(&self.functions[id.0]) == types(&function)) else {
            let id = FunctionId(self.functions.len());
            overloads.push(id);
            self.functions.push(function);
            self.signatures.push(signature);
            return Ok(id);
        };
        let (earlier, known) = (&mut self.functions[id.0], &mut self.signatures[id.0]);
        let directions_match =
            earlier.parameters.iter().zip(&function.parameters).all(|(a, b)| a.direction == b.direction);
        let linkage_matches = is_static(known.source) == is_static(signature.source);
        if earlier.result != function.result || !directions_match || !linkage_matches {
            return invalid(
                format!("`{}` does not match its earlier declaration", function.name),
                function.span,
            );
        }
        if signature.source.body.is_some() {
            if known.source.body.is_some() {
                return invalid(format!("`{}` is defined twice", function.name), function.span);
            }
            (*earlier, known.source) = (function, signature.source);
        }
        if known.defaults.is_empty() {
            known.defaults = signature.defaults;
        }
        Ok(id)
    }
}
