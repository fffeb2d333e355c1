//! Calls: choosing among overloads, and passing arguments.

use super::conversion::{bare, converts_implicitly};
use super::expression::without_idle_cast;
use super::{Checker, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax;
use crate::typed::{Direction, Expr, ExprKind, FunctionId};
use crate::{Scalar, Span, Type};

/// The conversions that a call needs, counted by kind from the worst to the mildest. Less is a better match.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    truncations: usize,
    /// Among `bool`, the integers and the floats.
    changes_of_kind: usize,
    narrowings: usize,
    other_changes: usize,
    broadcasts: usize,
}

impl Cost {
    fn with(mut self, from: &Type, to: &Type) -> Self {
        let kind = |scalar: Scalar| (scalar == Scalar::Bool, scalar.is_float());
        let (a, b) = (from.component(0), to.component(0));
        self.truncations += usize::from(from.size() > to.size());
        self.broadcasts += usize::from(from.size() < to.size());
        self.changes_of_kind += usize::from(kind(a) != kind(b));
        self.narrowings += usize::from(b == Scalar::Half && a != b);
        self.other_changes += usize::from(a != b || (from.scalar().is_none() && from != to));
        self
    }
}

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &str, sources: &[syntax::Expr], span: Span) -> Result<Expr> {
        if let Some(Symbol::Type { ty, .. }) = self.context.names.get(name) {
            return self.construct(ty.clone(), sources, span);
        }
        let arguments: Vec<Expr> =
            sources.iter().map(|source| self.expression(source)).collect::<Result<_>>()?;
        match self.overload(name, &arguments, span)? {
            Some(function) => self.call_function(function, arguments, span),
            None => self.call_intrinsic(name, arguments, span),
        }
    }

    /// The shader's own function that fits best, if any fits.
    fn overload(&mut self, name: &str, arguments: &[Expr], span: Span) -> Result<Option<FunctionId>> {
        let candidates = self.context.overloads.get(name).into_iter().flatten();
        let mut fitting: Vec<_> =
            candidates.filter_map(|&id| Some((self.cost(id, arguments)?, id))).collect();
        fitting.sort_unstable();
        match fitting[..] {
            [(best, _), (next, _), ..] if best == next => {
                return invalid(format!("this call fits several overloads of `{name}` equally well"), span);
            }
            [(best, _), _, ..] if best != Cost::default() && !self.rules().ranks_overloads => {
                self.doubt("several overloads fit, and none exactly");
            }
            [(_, best), ref others @ ..]
                if others.iter().any(|&(_, other)| self.fits_any_better(other, best, arguments)) =>
            {
                self.doubt("one overload fits some arguments best, and another the rest");
            }
            [(_, best), (_, next), ..]
                if !self.rules().allows_literal_of_either_sign
                    && self.only_literals_decide(best, next, arguments) =>
            {
                self.refuse("a literal that fits both an `int` and a `uint` overload", span);
            }
            _ => {}
        }
        Ok(fitting.first().map(|&(_, id)| id))
    }

    fn parameter_types(&self, id: FunctionId) -> impl Iterator<Item = &Type> {
        self.functions[id.0].parameters.iter().map(|parameter| &self.variables[parameter.variable.0].ty)
    }

    /// Whether `a` fits some argument better than `b` does. Compilers weigh such cases in their own ways.
    fn fits_any_better(&self, a: FunctionId, b: FunctionId, arguments: &[Expr]) -> bool {
        let cost = |argument: &Expr, parameter| Cost::default().with(&argument.ty, parameter);
        (self.parameter_types(a).zip(self.parameter_types(b)).zip(arguments))
            .any(|((a, b), argument)| cost(argument, a) < cost(argument, b))
    }

    /// Whether two overloads differ only in the signs of parameters that are given literals with no suffix.
    fn only_literals_decide(&self, a: FunctionId, b: FunctionId, arguments: &[Expr]) -> bool {
        let is_integer = |ty: &Type| matches!(ty, Type::Scalar(Scalar::Int | Scalar::Uint));
        (self.parameter_types(a).zip(self.parameter_types(b)).zip(arguments))
            .all(|((a, b), argument)| a == b || (is_integer(a) && is_integer(b) && bare(argument).is_some()))
    }

    fn cost(&self, function: FunctionId, arguments: &[Expr]) -> Option<Cost> {
        let parameters = &self.functions[function.0].parameters;
        if parameters.len().checked_sub(arguments.len())? > self.signatures[function.0].defaults.len() {
            return None;
        }
        let mut cost = Cost::default();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let ty = &self.variables[parameter.variable.0].ty;
            if !fits(&argument.ty, ty, parameter.direction) {
                return None;
            }
            cost = cost.with(&argument.ty, ty);
        }
        Some(cost)
    }

    pub(super) fn call_function(&mut self, id: FunctionId, given: Vec<Expr>, span: Span) -> Result<Expr> {
        let source = self.signatures[id.0].source;
        if source.name == "main" && !super::function::is_static(source) {
            return unsupported("calls of the entry point", span);
        }
        let count = self.functions[id.0].parameters.len();
        let mut arguments = Vec::with_capacity(count);
        for (index, argument) in given.into_iter().enumerate() {
            let parameter = self.functions[id.0].parameters[index];
            let ty = self.variables[parameter.variable.0].ty.clone();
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

fn fits(argument: &Type, parameter: &Type, direction: Direction) -> bool {
    (direction == Direction::Out || converts_implicitly(argument, parameter))
        && (direction == Direction::In || converts_implicitly(parameter, argument))
}

pub(super) fn no_match<T>(name: &str, arguments: &[Expr], span: Span) -> Result<T> {
    let types: Vec<String> = arguments.iter().map(|argument| argument.ty.to_string()).collect();
    invalid(format!("no function `{name}` takes ({})", types.join(", ")), span)
}
