//! Function definitions and prototypes.

use super::Checker;
use super::modifier::{Modifiers, Site};
use super::space::{Binding, Overload, SpaceId, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Modifier, Name, TypeName};
use crate::typed::{Direction, Expr, Function, FunctionId, Parameter};
use crate::{Error, ErrorKind, Type};

/// What callers and the entry point need to know beyond the [`Function`].
pub(super) struct Signature<'a> {
    /// The definition, or the prototype while there is none.
    pub(super) source: &'a syntax::Function,
    pub(super) first: &'a syntax::Function,
    /// For the last parameters.
    pub(super) defaults: Vec<Expr>,
    /// It has a body, which nothing has asked for yet.
    is_waiting: bool,
    home: SpaceId,
    /// Zero unless it is an instance of a template. Of two that fit alike, the lower is called.
    pub(super) generality: usize,
    pub(super) horizon: Option<usize>,
    /// Why its body could not be checked, which matters only if it can run.
    pub(super) obstacle: Option<Error>,
}

type Declared<'a> = (Function, Signature<'a>);

pub(super) fn is_static(function: &syntax::Function) -> bool {
    function.modifiers.contains(&Modifier::Static)
}

fn own_name(function: &syntax::Function) -> Name {
    function.name.rsplit("::").next().unwrap_or_default().into()
}

impl<'a> Checker<'a> {
    /// Declares it. Its body is checked at the end of the item, when all members of a struct are known.
    pub(super) fn function(&mut self, source: &'a syntax::Function) -> Result<()> {
        let (name, span) = (own_name(source), source.span);
        let result = self.resolve(&source.result, span)?;
        let mut owners = source.name.split("::").take(source.name.matches("::").count());
        let stated = owners.try_fold(None, |owner, name| self.space_named(owner, name, span).map(Some))?;
        let space = stated.unwrap_or(self.context.space);
        if self.space(space).symbols.get(&name).is_some_and(|symbol| !matches!(symbol, Symbol::Unchecked(_)))
        {
            return invalid(format!("`{name}` is already declared in this scope"), span);
        }
        if name.starts_with("operator") && !name.ends_with(|last: char| last.is_alphanumeric() || last == '_')
        {
            let is_shift = name.ends_with("<<") || name.ends_with(">>");
            self.require(
                self.rules().allows_templates && self.space(space).owner.is_some() && !is_shift,
                "overloading this operator",
                span,
            );
        }
        // Outside its struct, a static method does not say that it is one.
        let is_method = |id: usize| self.functions[id].is_method;
        let was_static = |overload: &Overload| matches!(overload, Overload::Function(id) if !is_method(id.0));
        let is_static =
            is_static(source) || stated.is_some() && self.overloads(stated, &name).iter().all(was_static);
        let owner = self.space(space).owner.clone().filter(|_| !is_static);
        let id = self.in_space(space, |checker| {
            let declared = checker.signature_with(source, owner, result)?;
            checker.register(declared)
        })?;
        // The methods of an instance are checked only if they are called.
        if self.instantiating == 0 {
            self.await_body(id);
        }
        Ok(())
    }

    pub(super) fn signature(
        &mut self,
        source: &'a syntax::Function,
        owner: Option<Type>,
    ) -> Result<Declared<'a>> {
        let result = self.resolve(&source.result, source.span)?;
        self.signature_with(source, owner, result)
    }

    /// `owner` is the type of `this`.
    fn signature_with(
        &mut self,
        source: &'a syntax::Function,
        owner: Option<Type>,
        result: Type,
    ) -> Result<Declared<'a>> {
        let (span, home) = (source.span, self.context.space);
        let modifiers = Modifiers::new(&source.modifiers, Site::Function, span)?;
        let result = self.ordered(result, modifiers, Site::Function, span)?;
        self.function_attributes(&source.attributes)?;
        self.fuss_over_function(source);
        if result == Type::Void && source.semantic.is_some() {
            return invalid("a `void` function cannot have a semantic", span);
        }
        let (defaults, is_method) = (self.defaults(source)?, owner.is_some());
        let this = owner.map(|ty| self.new_variable(&"this".into(), ty, span)).transpose()?;
        let this = this.map(|variable| Ok(Parameter { variable, direction: Direction::InOut }));
        let parameters = self.scoped(|checker| {
            let written = source
                .parameters
                .iter()
                .map(|each| checker.parameter(each, source.name == checker.entry_name));
            this.into_iter().chain(written).collect()
        })?;
        let function = Function {
            name: own_name(source),
            result,
            parameters,
            is_intrinsic: false,
            is_method,
            body: Vec::new(),
            span,
        };
        let is_waiting = source.body.is_some();
        Ok((
            function,
            Signature {
                source,
                first: source,
                defaults,
                is_waiting,
                home,
                generality: 0,
                horizon: None,
                obstacle: None,
            },
        ))
    }

    pub(super) fn add_function(&mut self, (function, signature): Declared<'a>) -> FunctionId {
        self.functions.push(function);
        self.signatures.push(signature);
        FunctionId(self.functions.len() - 1)
    }

    pub(super) fn await_body(&mut self, id: FunctionId) {
        self.pending.extend(std::mem::take(&mut self.signatures[id.0].is_waiting).then_some(id));
    }

    pub(super) fn define_pending(&mut self) -> Result<()> {
        while !self.pending.is_empty() {
            for id in std::mem::take(&mut self.pending) {
                match self.define(id) {
                    Err(reason) if reason.kind == ErrorKind::Unsupported => {
                        self.unchecked.push(reason.clone());
                        self.signatures[id.0].obstacle = Some(reason);
                    }
                    outcome => outcome?,
                }
            }
        }
        Ok(())
    }

    pub(super) fn define(&mut self, id: FunctionId) -> Result<()> {
        let Signature { source, home, horizon, .. } = self.signatures[id.0];
        self.signatures[id.0].is_waiting = false;
        self.functions[id.0].body = self.in_space(home, |checker| {
            (checker.context.result, checker.context.horizon) =
                (checker.functions[id.0].result.clone(), horizon);
            checker.scoped(|checker| {
                for &Parameter { variable, .. } in &checker.functions[id.0].parameters {
                    let symbol = Symbol::Variable(Binding { variable, is_leftover: false, doubt: None });
                    checker.context.names.declare(&checker.variables[variable.0].name, symbol);
                }
                checker.statements(source.body.as_deref().unwrap_or_default())
            })
        })?;
        Ok(())
    }

    fn parameter(&mut self, source: &'a syntax::Parameter, is_input: bool) -> Result<Parameter> {
        let declarator = &source.declarator;
        let modifiers = Modifiers::new(&source.modifiers, Site::Parameter, declarator.span)?;
        if declarator.pack_offset.is_some() {
            return invalid("a parameter cannot have a `packoffset`", declarator.span);
        }
        let ty = self.parameter_type(source)?;
        // A `uniform` parameter lies in a buffer.
        let site = if modifiers.has(Modifier::Uniform) { Site::Global } else { Site::Parameter };
        let ty = self.ordered(ty, modifiers, site, declarator.span)?;
        let variable = self.named_variable(declarator, ty)?;
        self.facts[variable.0].is_read_only =
            modifiers.has(Modifier::Const) || self.is_const_type(&source.ty);
        self.facts[variable.0].is_run_time = is_input;
        self.variables[variable.0].is_precise = modifiers.has(Modifier::Precise);
        let direction = modifiers.direction();
        if direction != Direction::In && declarator.initializer.is_some() {
            return invalid("an `out` or `inout` parameter cannot have a default", declarator.span);
        }
        Ok(Parameter { variable, direction })
    }

    fn parameter_type(&mut self, source: &'a syntax::Parameter) -> Result<Type> {
        let base = self.resolve(&source.ty, source.declarator.span)?;
        self.declared_type(&base, &source.declarator)
    }

    /// Runs before the parameters are in scope, since a default cannot use them.
    fn defaults(&mut self, source: &'a syntax::Function) -> Result<Vec<Expr>> {
        let from_first = source.parameters.iter().skip_while(|each| each.declarator.initializer.is_none());
        let default = |parameter: &'a syntax::Parameter| {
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
    fn register(&mut self, (function, signature): Declared<'a>) -> Result<FunctionId> {
        let types = |function: &Function| {
            function.parameters.iter().map(|each| &self.variables[each.variable.0].ty).collect::<Vec<_>>()
        };
        let overloads = self.space(self.context.space).functions.get(&function.name).into_iter().flatten();
        let mut siblings = overloads
            .filter_map(|overload| if let Overload::Function(id) = overload { Some(*id) } else { None });
        // Here an enumeration is the type beneath it, so it cannot steer a call.
        let takes_enumeration = |source: &syntax::Function| {
            source.parameters.iter().any(|it| matches!(&it.ty, TypeName::Named(name) if matches!(self.find(None, name), Some(Symbol::Enumeration(..)))))
        };
        let is_rival = |id: FunctionId| {
            let other = self.signatures[id.0].source;
            other.body.is_some()
                && other.parameters.len() == signature.source.parameters.len()
                && (takes_enumeration(other) || takes_enumeration(signature.source))
        };
        if siblings.clone().any(is_rival) {
            return unsupported("overloads that take enumerations", function.span);
        }
        let Some(id) = siblings.find(|id| types(&self.functions[id.0]) == types(&function)) else {
            let (name, span) = (function.name.clone(), function.span);
            let id = self.add_function((function, signature));
            return self.add_overload(&name, Overload::Function(id), span).map(|()| id);
        };
        let (earlier, known) = (&mut self.functions[id.0], &mut self.signatures[id.0]);
        let directions_match =
            earlier.parameters.iter().zip(&function.parameters).all(|(a, b)| a.direction == b.direction);
        let linkage_matches =
            signature.source.name != function.name || is_static(known.source) == is_static(signature.source);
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
            (*earlier, known.source, known.is_waiting) = (function, signature.source, true);
        }
        if known.defaults.is_empty() {
            known.defaults = signature.defaults;
        }
        Ok(id)
    }
}
