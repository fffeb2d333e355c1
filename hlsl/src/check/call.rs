//! Calls, and passing arguments.

use super::conversion::converts_implicitly;
use super::expression::without_idle_cast;
use super::{Checker, Symbol};
use crate::error::{Result, invalid, unsupported};
use crate::syntax;
use crate::typed::{Direction, Expr, ExprKind, FunctionId};
use crate::{Span, Type};

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &str, sources: &[syntax::Expr], span: Span) -> Result<Expr> {
        if let Some(Symbol::Type { ty, .. }) = self.context.names.get(name) {
            return self.construct(ty.clone(), sources, span);
        }
        let open_halves = self.context.open_halves;
        let arguments: Vec<Expr> =
            sources.iter().map(|source| self.expression(source)).collect::<Result<_>>()?;
        match self.overload(name, (sources, &arguments), self.context.open_halves > open_halves, span)? {
            Some(function) => self.call_function(function, arguments, span),
            None => self.call_intrinsic(name, sources, arguments, span).map(|call| self.note_half(call)),
        }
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

pub(super) fn fits(argument: &Type, parameter: &Type, direction: Direction) -> bool {
    (direction == Direction::Out || converts_implicitly(argument, parameter))
        && (direction == Direction::In || converts_implicitly(parameter, argument))
}

pub(super) fn no_match<T>(name: &str, arguments: &[Expr], span: Span) -> Result<T> {
    let types: Vec<String> = arguments.iter().map(|argument| argument.ty.to_string()).collect();
    invalid(format!("no function `{name}` takes ({})", types.join(", ")), span)
}
