//! The fields, methods and operators of a shader's own structs.

use super::Checker;
use super::call::Callee;
use super::conversion::literal;
use super::expression::swizzled;
use super::space::Symbol;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Method};
use crate::typed::{Direction, Expr, ExprKind, FunctionId, Program, Stmt, Storage, VariableId};
use crate::{Scalar, Span, Type};

impl<'a> Checker<'a> {
    /// A field or a swizzle.
    pub(super) fn member(&mut self, whole: Expr, name: &str, span: Span) -> Result<Expr> {
        let mut holder = Some(&whole.ty);
        while let Some(ty @ Type::Struct(record)) = holder {
            if let Some(field) = record.fields.iter().find(|field| field.name == name) {
                let (ty, offset) = (field.ty.clone(), field.offset);
                return Ok(Expr { kind: ExprKind::Member(Box::new(whole), offset), ty, span });
            }
            if let Some(field) = self.bit_field(ty, name) {
                return self.read_bits(whole, &field, span);
            }
            holder = ty.base();
        }
        match self.record(&whole.ty).and_then(|record| self.find(Some(record.space), name)).cloned() {
            Some(symbol @ (Symbol::Variable(_) | Symbol::Constant(..))) => {
                let value = self.value_of(symbol, name, span)?;
                Ok(if whole.root().is_some() && !matches!(whole.kind, ExprKind::Index(..)) {
                    value
                } else {
                    then(whole, value)
                })
            }
            _ if name == "Length" && matches!(whole.ty, Type::Array(_)) => {
                unsupported("`Length` of an array", span)
            }
            _ => swizzled(whole, name, span),
        }
    }

    pub(super) fn this(&mut self, span: Span) -> Result<Expr> {
        match self.context.names.get("this").cloned() {
            Some(this) => self.value_of(this, "this", span),
            None => invalid("only a method that is not static has a `this`", span),
        }
    }

    pub(super) fn own_method(&mut self, object: Expr, source: &'a Method, span: Span) -> Result<Expr> {
        let space = self.record(&object.ty).map(|record| record.space);
        if matches!(self.find(space, &source.name), Some(Symbol::Field)) {
            let field = self.member(object, &source.name, span)?;
            return self.own_operator("()", field, &source.arguments, span);
        }
        self.call_method(object, &source.name, source.template_arguments.as_deref(), &source.arguments, span)
    }

    /// `object` is the first operand.
    pub(super) fn own_operator(
        &mut self,
        symbol: &str,
        object: Expr,
        others: &'a [syntax::Expr],
        span: Span,
    ) -> Result<Expr> {
        self.call_method(object, &format!("operator{symbol}"), None, others, span)
    }

    fn call_method(
        &mut self,
        object: Expr,
        name: &str,
        stated: Option<&'a [syntax::Argument]>,
        sources: &'a [syntax::Expr],
        span: Span,
    ) -> Result<Expr> {
        let owner = self.record(&object.ty).map(|record| record.space);
        match owner.and_then(|_| self.find(owner, name)) {
            Some(Symbol::Unchecked(reason)) => Err((**reason).clone()),
            _ if owner.is_none() || self.overloads(owner, name).is_empty() => {
                invalid(format!("`{}` has no method `{name}`", object.ty), span)
            }
            _ => self.call(Callee { owner, name, stated, object: Some(object) }, sources, span),
        }
    }

    /// Calls a method, with `this` for an object that is not given.
    pub(super) fn call_on(
        &mut self,
        id: FunctionId,
        object: Option<Expr>,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        if !self.functions[id.0].is_method {
            let call = self.call_function(id, arguments, span)?;
            return Ok(match object {
                Some(object) if !matches!(object.kind, ExprKind::Variable(_)) => then(object, call),
                _ => call,
            });
        }
        let object = object.map_or_else(|| self.this(span), Ok)?;
        let ty = self.variables[self.functions[id.0].parameters[0].variable.0].ty.clone();
        let call = |checker: &mut Self, object| {
            checker.call_function(id, [object].into_iter().chain(arguments).collect(), span)
        };
        if self.record(&ty).is_some_and(|record| record.is_empty) && object.ty != ty {
            let stand_in = self.convert(literal(0, Scalar::Int, span), &ty);
            return self.with_temporary(then(object, stand_in), call);
        }
        let object = as_base(object, &ty);
        if object.ty != ty {
            return invalid(format!("this method needs a `{ty}`"), span);
        }
        if self.is_writable(&object) { call(self, object) } else { self.with_temporary(object, call) }
    }

    fn is_writable(&self, place: &Expr) -> bool {
        match &place.kind {
            ExprKind::Variable(id) => {
                !self.facts[id.0].is_read_only && !matches!(self.variables[id.0].storage, Storage::Uniform(_))
            }
            ExprKind::Index(base, _) if base.ty.resource().is_some() => {
                base.ty.resource().is_some_and(|it| it.kind.is_writable())
            }
            ExprKind::Member(base, _) | ExprKind::Index(base, _) => self.is_writable(base),
            _ => false,
        }
    }

    /// Puts `value` in a variable of its own, and then runs what `next` makes of that.
    pub(super) fn with_temporary(
        &mut self,
        value: Expr,
        next: impl FnOnce(&mut Self, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let (ty, span) = (value.ty.clone(), value.span);
        let id = self.new_variable(&"temporary".into(), ty.clone(), span)?;
        (self.facts[id.0].is_run_time, self.facts[id.0].is_temporary) = (self.is_run_time(&value), true);
        let variable = Expr { kind: ExprKind::Variable(id), ty: ty.clone(), span };
        let assignment =
            Expr { kind: ExprKind::Assign(Box::new(variable.clone()), Box::new(value)), ty, span };
        Ok(then(assignment, next(self, variable)?))
    }
}

fn then(first: Expr, second: Expr) -> Expr {
    Expr {
        ty: second.ty.clone(),
        span: second.span,
        kind: ExprKind::Comma(Box::new(first), Box::new(second)),
    }
}

pub(super) fn inherits(ty: &Type, base: &Type) -> bool {
    std::iter::successors(ty.base(), |ty| ty.base()).any(|ancestor| ancestor == base)
}

/// The part of `whole` that is a `base`, if it inherits from that.
pub(super) fn as_base(whole: Expr, base: &Type) -> Expr {
    if !inherits(&whole.ty, base) {
        return whole;
    }
    Expr { span: whole.span, kind: ExprKind::Member(Box::new(whole), 0), ty: base.clone() }
}

/// A method that changes no field takes its object `in`, so that a call stores nothing. `order` has callees first.
pub(super) fn narrow_objects(program: &mut Program, order: &[FunctionId]) {
    for &FunctionId(index) in order {
        let function = &program.functions[index];
        if function.is_method
            && !function.body.iter().any(|it| stores_to(program, it, function.parameters[0].variable))
        {
            program.functions[index].parameters[0].direction = Direction::In;
        }
    }
}

fn stores_to(program: &Program, statement: &Stmt, variable: VariableId) -> bool {
    let mut stores = false;
    let mut visit = |expr: &Expr| match &expr.kind {
        ExprKind::Assign(place, _) | ExprKind::Compound(_, place, _) | ExprKind::Step(_, place) => {
            stores |= place.root() == Some(variable)
        }
        ExprKind::Call(id, arguments) => {
            let mut pairs = program.functions[id.0].parameters.iter().zip(arguments);
            stores |= pairs.any(|(parameter, argument)| {
                parameter.direction != Direction::In && argument.root() == Some(variable)
            });
        }
        _ => {}
    };
    statement.walk(&mut |inner| inner.expressions().into_iter().for_each(|root| root.walk(&mut visit)));
    stores
}
