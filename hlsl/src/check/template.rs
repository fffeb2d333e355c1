//! Templates. An instance is its template's text, checked in a space where the parameters have their arguments.

use super::Checker;
use super::constant::convert_word;
use super::function::is_static;
use super::space::{Overload, SpaceId, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Item, Name, TemplateParameter, TypeName};
use crate::typed::FunctionId;
use crate::walk::nodes;
use crate::{ErrorKind, Scalar, Span, Type, limits};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TemplateId(usize);

pub(super) struct Template<'a> {
    source: &'a syntax::Template,
    /// Its first declaration, which has the defaults.
    parameters: &'a [TemplateParameter],
    space: SpaceId,
    specializations: Vec<&'a syntax::Template>,
    /// How many functions there were at its definition.
    pub(super) age: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    Type(Type),
    /// Its bits.
    Value(u32),
}

pub(super) type Instance = (TemplateId, Vec<Argument>);

/// The arguments that are known so far.
pub(super) struct Deduction<'a> {
    pub(super) parameters: &'a [TemplateParameter],
    pub(super) arguments: Vec<Option<Argument>>,
    /// The first so many were stated.
    pub(super) stated: usize,
}

impl<'a> Deduction<'a> {
    fn new(parameters: &'a [TemplateParameter], stated: &[Argument]) -> Option<Self> {
        let rest = std::iter::repeat_n(None, parameters.len().checked_sub(stated.len())?);
        Some(Self {
            parameters,
            arguments: stated.iter().cloned().map(Some).chain(rest).collect(),
            stated: stated.len(),
        })
    }
}

/// A candidate that makes no sense with some arguments is just no candidate.
fn unless_invalid<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind == ErrorKind::Invalid => Ok(None),
        other => other.map(Some),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn template(&self, id: TemplateId) -> &Template<'a> {
        &self.templates[id.0]
    }

    pub(super) fn declare_template(&mut self, source: &'a syntax::Template) -> Result<()> {
        self.require(self.rules().allows_templates, "templates", source.span);
        let Some((name, specializes)) = source.subject() else {
            return unsupported("this kind of template", source.span);
        };
        let (space, id) = (self.context.space, TemplateId(self.templates.len()));
        match (&source.item, self.space(space).symbols.get(name)) {
            (Item::Function(function), _) if source.parameters.is_empty() => {
                return self.specialize_function(function);
            }
            (Item::Function(function), _) if function.body.is_none() || name.contains("::") => {
                return unsupported(
                    "function templates that are declared apart from their body",
                    source.span,
                );
            }
            (Item::Function(_), _) => self.add_overload(name, Overload::Template(id), source.span)?,
            (_, Some(&Symbol::Template(primary))) => {
                let primary = &mut self.templates[primary.0];
                if specializes.is_some() {
                    primary.specializations.push(source)
                } else {
                    primary.source = source
                }
                return limits::OVERLOADS.check(primary.specializations.len(), source.span);
            }
            _ if specializes.is_some() => return invalid(format!("`{name}` is not a template"), source.span),
            _ => self.bind(name, Symbol::Template(id), source.span)?,
        }
        let (parameters, age) = (&source.parameters, self.functions.len());
        self.templates.push(Template { source, parameters, space, specializations: Vec::new(), age });
        Ok(())
    }

    pub(super) fn arguments(&mut self, sources: &'a [syntax::Argument], span: Span) -> Result<Vec<Argument>> {
        sources.iter().map(|source| self.argument(source, span)).collect()
    }

    fn argument(&mut self, source: &'a syntax::Argument, span: Span) -> Result<Argument> {
        Ok(match source {
            syntax::Argument::Type(ty) => Argument::Type(self.resolve(ty, span)?),
            syntax::Argument::Value(value) => {
                Argument::Value(self.constant_integer(value, "a template's argument")? as u32)
            }
        })
    }

    /// A space where each parameter has its argument or its default, and those arguments.
    fn bind_arguments(
        &mut self,
        parent: SpaceId,
        found: Deduction<'a>,
        span: Span,
    ) -> Result<(SpaceId, Vec<Argument>)> {
        let space = self.new_space(Some(parent));
        let bind = |checker: &mut Self, (parameter, given): (&'a TemplateParameter, Option<Argument>)| {
            let mut argument = match (given, &parameter.default) {
                (Some(given), _) => given,
                (None, Some(default)) => checker.argument(default, span)?,
                (None, None) => {
                    return invalid(format!("the parameter `{}` has no argument", parameter.name), span);
                }
            };
            let symbol =
                match (parameter.ty.as_ref().map(|ty| checker.resolve(ty, span)).transpose()?, &mut argument)
                {
                    (None, Argument::Type(ty)) => Symbol::Type { ty: ty.clone(), is_const: false },
                    (Some(Type::Scalar(scalar)), Argument::Value(word)) if !scalar.is_float() => {
                        if scalar.bytes() == 8 {
                            return unsupported("template parameters of 64 bits", span);
                        }
                        *word = convert_word((*word).into(), Scalar::Uint, scalar) as u32;
                        Symbol::Constant(*word, scalar)
                    }
                    _ => {
                        return invalid(
                            format!("the parameter `{}` does not take this argument", parameter.name),
                            span,
                        );
                    }
                };
            checker.bind(&parameter.name, symbol, span).map(|()| argument)
        };
        self.in_space(space, |checker| {
            let all = found.parameters.iter().zip(found.arguments).map(|pair| bind(checker, pair));
            Ok((space, all.collect::<Result<_>>()?))
        })
    }

    /// Counts towards the limits whatever `check` makes of `source`.
    fn instantiate<T>(
        &mut self,
        source: &'a syntax::Template,
        span: Span,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.instantiated += nodes(source).count();
        limits::TEMPLATE_SIZE.check(self.instantiated, span)?;
        limits::TEMPLATE_DEPTH.check(self.instantiating + 1, span)?;
        limits::NESTING.check(self.nesting, span)?;
        self.instantiating += 1;
        let result = check(self);
        self.instantiating -= 1;
        result
    }

    pub(super) fn type_instance(
        &mut self,
        id: TemplateId,
        stated: &'a [syntax::Argument],
        span: Span,
    ) -> Result<Type> {
        let (stated, &Template { source, parameters, space, .. }) =
            (self.arguments(stated, span)?, self.template(id));
        if let Some(known) = self.type_instances.get(&(id, stated.clone())) {
            return Ok(known.clone());
        }
        let Some(found) = Deduction::new(parameters, &stated) else {
            return invalid("this template has fewer parameters", span);
        };
        self.instantiate(source, span, |checker| {
            let (_, arguments) = checker.bind_arguments(space, found, span)?;
            let instance = (id, arguments);
            if let Some(known) = checker.type_instances.get(&instance) {
                return Ok(known.clone());
            }
            let (chosen, inner) = checker.choose(&instance, span)?;
            let Item::Declaration(declaration) = &chosen.item else { unreachable!("it declares a type") };
            checker.instantiated += if std::ptr::eq(chosen, source) { 0 } else { nodes(chosen).count() };
            match &declaration.ty {
                TypeName::Struct(definition) if definition.is_forward => {
                    invalid("this template has no body", span)
                }
                TypeName::Struct(definition) => {
                    checker.struct_within(inner, definition, Some(instance), span)
                }
                alias => checker.in_space(inner, |checker| {
                    let base = checker.resolve(alias, span)?;
                    checker.declared_type(&base, &declaration.declarators[0])
                }),
            }
        })
    }

    /// The specialisation that fits, or else the template itself, with the space of its parameters.
    fn choose(&mut self, (id, arguments): &Instance, span: Span) -> Result<(&'a syntax::Template, SpaceId)> {
        let (&Template { source, space, .. }, mut fitting) = (self.template(*id), Vec::new());
        for candidate in self.template(*id).specializations.clone() {
            let patterns = candidate.subject().and_then(|(_, patterns)| patterns).unwrap_or_default();
            let mut found = Deduction::new(&candidate.parameters, &[]).expect("nothing is stated");
            if !self.deduce_all(patterns, arguments, &mut found) {
                continue;
            }
            let Some((inner, _)) = unless_invalid(self.bind_arguments(space, found, span))? else { continue };
            let spelled = unless_invalid(self.in_space(inner, |checker| {
                let (stated, &Template { parameters, .. }) =
                    (checker.arguments(patterns, span)?, checker.template(*id));
                Deduction::new(parameters, &stated)
                    .map(|found| checker.bind_arguments(space, found, span))
                    .transpose()
            }))?;
            fitting.extend(
                spelled.flatten().filter(|(_, spelled)| spelled == arguments).map(|_| (candidate, inner)),
            );
        }
        fitting.sort_by_key(|(candidate, _)| candidate.parameters.len());
        match fitting[..] {
            [(best, _), (next, _), ..] if best.parameters.len() == next.parameters.len() => {
                unsupported("a choice between specialisations with as many parameters", span)
            }
            [best, ..] => Ok(best),
            [] => match Deduction::new(&source.parameters, arguments) {
                Some(found) => Ok((source, self.bind_arguments(space, found, span)?.0)),
                None => invalid("this template does not match its earlier declaration", source.span),
            },
        }
    }

    /// The instance that `stated` and the types of a call's arguments ask for, with the space of its parameters.
    fn deduce_call(
        &mut self,
        id: TemplateId,
        stated: &[Argument],
        types: &[&Type],
        span: Span,
    ) -> Result<Option<(SpaceId, Instance)>> {
        let &Template {
            source: syntax::Template { item: Item::Function(function), parameters, .. },
            space,
            ..
        } = self.template(id)
        else {
            unreachable!("only a function template is an overload")
        };
        let Some(mut found) = Deduction::new(parameters, stated) else { return Ok(None) };
        if !function
            .parameters
            .iter()
            .zip(types)
            .all(|(parameter, ty)| self.deduce_parameter(parameter, ty, &mut found))
        {
            return Ok(None);
        }
        Ok(unless_invalid(self.bind_arguments(space, found, span))?
            .map(|(inner, arguments)| (inner, (id, arguments))))
    }

    /// Declares the instance for a call, if there is one. Its body waits until it is called.
    pub(super) fn function_instance(
        &mut self,
        id: TemplateId,
        stated: &[Argument],
        types: &[&Type],
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let Some((inner, instance)) = self.deduce_call(id, stated, types, span)? else { return Ok(None) };
        if let Some(&known) = self.function_instances.get(&instance) {
            return Ok(Some(known));
        }
        let &Template { source, space, age, .. } = self.template(id);
        let Item::Function(function) = &source.item else {
            unreachable!("only a function template is an overload")
        };
        let declared =
            self.instantiate(source, span, |checker| checker.declare_instance(function, inner, space));
        let Some(declared) = unless_invalid(declared)? else { return Ok(None) };
        let is_parameter = |name: &Name| source.parameters.iter().any(|parameter| parameter.name == *name);
        let bare = function.parameters.iter().filter(|it| {
            it.declarator.dimensions.is_empty()
                && matches!(&it.ty, TypeName::Named(name) if is_parameter(name))
        });
        let signature = &mut self.signatures[declared.0];
        (signature.generality, signature.horizon) = (1 + bare.count(), Some(age));
        self.function_instances.insert(instance, declared);
        Ok(Some(declared))
    }

    /// `home` is where its template stands, which may be a struct.
    fn declare_instance(
        &mut self,
        source: &'a syntax::Function,
        inner: SpaceId,
        home: SpaceId,
    ) -> Result<FunctionId> {
        let owner = self.space(home).owner.clone().filter(|_| !is_static(source));
        let declared = self.in_space(inner, |checker| checker.signature(source, owner))?;
        Ok(self.add_function(declared))
    }

    fn specialize_function(&mut self, source: &'a syntax::Function) -> Result<()> {
        let (here, span) = (self.context.space, source.span);
        let stated = self.arguments(source.specializes.as_deref().unwrap_or_default(), span)?;
        let declared = self.declare_instance(source, here, here)?;
        let types: Vec<Type> = self.parameter_types(declared).cloned().collect();
        for overload in self.overloads(None, &source.name) {
            let Overload::Template(id) = overload else { continue };
            let Item::Function(primary) = &self.template(id).source.item else { continue };
            let fits = primary.parameters.len() == types.len();
            if let Some((_, instance)) =
                self.deduce_call(id, &stated, &types.iter().collect::<Vec<_>>(), span)?.filter(|_| fits)
            {
                self.signatures[declared.0].generality = 1;
                self.function_instances.insert(instance, declared);
                self.await_body(declared);
                return Ok(());
            }
        }
        invalid(format!("no template `{}` has this instance", source.name), span)
    }
}
