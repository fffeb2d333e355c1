//! Calls, and passing arguments.

use super::conversion::converts_implicitly;
use super::expression::without_idle_cast;
use super::member::{as_base, inherits};
use super::space::{GLOBAL, Overload, Owner};
use super::{Checker, Symbol, is_intrinsic};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Path};
use crate::typed::{Direction, Expr, ExprKind, FunctionId};
use crate::{Span, Type};

/// What is written before a call's arguments.
pub(super) struct Callee<'n, 'a> {
    pub(super) owner: Owner,
    pub(super) name: &'n str,
    /// In angle brackets.
    pub(super) stated: Option<&'a [syntax::Argument]>,
    pub(super) object: Option<Expr>,
}

impl<'a> Checker<'a> {
    pub(super) fn call_name(&mut self, name: &str, sources: &'a [syntax::Expr], span: Span) -> Result<Expr> {
        let callee = Callee { owner: None, name, stated: None, object: None };
        self.call_symbol(self.find(None, name).cloned(), callee, sources, span)
    }

    pub(super) fn call_path(
        &mut self,
        path: &'a Path,
        sources: &'a [syntax::Expr],
        span: Span,
    ) -> Result<Expr> {
        let owner = self.owner(path, span)?;
        let callee =
            Callee { owner, name: &path.last.name, stated: path.last.arguments.as_deref(), object: None };
        let symbol = self.symbol(owner, &path.last, span)?;
        self.call_symbol(symbol, callee, sources, span)
    }

    /// `symbol` is what the name means apart from functions.
    fn call_symbol(
        &mut self,
        symbol: Option<Symbol>,
        callee: Callee<'_, 'a>,
        sources: &'a [syntax::Expr],
        span: Span,
    ) -> Result<Expr> {
        match symbol {
            Some(Symbol::Type { .. } | Symbol::Enumeration(..) | Symbol::Unchecked(_)) => {
                let ty = self.type_of(symbol, callee.name, span)?;
                self.construct(ty, sources, span)
            }
            Some(value @ (Symbol::Variable(_) | Symbol::Field))
                if self.rules().allows_templates
                    && self.overloads(callee.owner, callee.name).is_empty()
                    && !is_intrinsic(callee.name) =>
            {
                let object = self.value_of(value, callee.name, span)?;
                self.own_operator("()", object, sources, span)
            }
            _ => self.call(callee, sources, span),
        }
    }

    pub(super) fn call(
        &mut self,
        callee: Callee<'_, 'a>,
        sources: &'a [syntax::Expr],
        span: Span,
    ) -> Result<Expr> {
        let open_halves = self.context.open_halves;
        let arguments: Vec<Expr> =
            sources.iter().map(|source| self.expression(source)).collect::<Result<_>>()?;
        let (declared, name) = (self.declared(&callee, &arguments, span)?, callee.name);
        match self.overload(
            name,
            declared,
            (sources, &arguments),
            self.context.open_halves > open_halves,
            span,
        )? {
            Some(function) => self.call_on(function, callee.object, arguments, span),
            None if callee.owner.is_some_and(|owner| owner != GLOBAL) => no_match(name, &arguments, span),
            None => self.call_intrinsic(name, sources, arguments, span).map(|call| self.note_half(call)),
        }
    }

    /// The shader's own functions that a call can see, with an instance of each template that fits.
    fn declared(
        &mut self,
        callee: &Callee<'_, 'a>,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Vec<FunctionId>> {
        let mut overloads = self.overloads(callee.owner, callee.name);
        if let Some(horizon) = self.context.horizon.filter(|_| callee.object.is_none()) {
            overloads.retain(|overload| match *overload {
                Overload::Function(id) => id.0 < horizon || self.functions[id.0].is_method,
                Overload::Template(id) => self.template(id).age <= horizon,
            });
        }
        // A struct leads to the functions that stand beside it.
        for record in arguments
            .iter()
            .filter_map(|argument| self.record(&argument.ty))
            .filter(|_| callee.owner.is_none())
        {
            let beside = std::iter::successors(self.space(record.space).parent, |id| self.space(*id).parent);
            let found = beside
                .filter(|id| self.space(*id).owner.is_none())
                .find_map(|id| self.space(id).functions.get(callee.name));
            let new: Vec<_> =
                found.into_iter().flatten().filter(|overload| !overloads.contains(overload)).collect();
            overloads.extend(new);
        }
        let stated = self.arguments(callee.stated.unwrap_or_default(), span)?;
        let mut declared = Vec::with_capacity(overloads.len());
        for overload in overloads {
            declared.extend(match overload {
                Overload::Function(id) => Some(id).filter(|_| callee.stated.is_none()),
                Overload::Template(id) => {
                    let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();
                    self.function_instance(id, &stated, &types, span)?
                }
            });
        }
        Ok(declared)
    }

    pub(super) fn call_function(&mut self, id: FunctionId, given: Vec<Expr>, span: Span) -> Result<Expr> {
        self.await_body(id);
        let count = self.functions[id.0].parameters.len();
        let mut arguments = Vec::with_capacity(count);
        for (index, argument) in given.into_iter().enumerate() {
            let parameter = self.functions[id.0].parameters[index];
            let ty = self.variables[parameter.variable.0].ty.clone();
            let argument = as_base(argument, &ty);
            if !fits(&argument.ty, &ty, parameter.direction) {
                return invalid(format!("cannot pass `{}` as `{ty}`", argument.ty), argument.span);
            }
            if parameter.direction == Direction::In {
                arguments.push(self.convert(argument, &ty));
            } else {
                arguments.push(self.out_argument(argument, &ty, parameter.direction)?);
            }
        }
        let defaults = &self.signatures[id.0].defaults;
        arguments.extend_from_slice(&defaults[defaults.len() - (count - arguments.len())..]);
        Ok(Expr { kind: ExprKind::Call(id, arguments), ty: self.functions[id.0].result.clone(), span })
    }

    fn out_argument(&mut self, argument: Expr, parameter: &Type, direction: Direction) -> Result<Expr> {
        let mut place = without_idle_cast(argument);
        let allows_width = match (direction, place.ty.size()) {
            (Direction::InOut, 1) => self.rules().allows_scalar_for_vector,
            _ => self.rules().allows_loose_widths,
        };
        if place.ty.size() != parameter.size() && !allows_width {
            self.refuse("an `out` or `inout` argument of another width", place.span);
        }
        if let ExprKind::Convert(operand) = place.kind {
            // A cast to the parameter's type only spells out what the call does anyway.
            if place.ty != *parameter
                || operand.ty.scalar().is_none()
                || operand.ty.with_scalar(parameter.component(0)) != *parameter
            {
                return unsupported("this cast of an `out` argument", place.span);
            }
            place = *operand;
        }
        self.require_writable(&place)?;
        Ok(place)
    }
}

pub(super) fn fits(argument: &Type, parameter: &Type, direction: Direction) -> bool {
    inherits(argument, parameter)
        || (direction == Direction::Out || converts_implicitly(argument, parameter))
            && (direction == Direction::In || converts_implicitly(parameter, argument))
}

pub(super) fn no_match<T>(name: &str, arguments: &[Expr], span: Span) -> Result<T> {
    let types: Vec<String> = arguments.iter().map(|argument| argument.ty.to_string()).collect();
    invalid(format!("no function `{name}` takes ({})", types.join(", ")), span)
}
