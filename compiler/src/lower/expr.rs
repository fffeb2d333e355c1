//! Expressions, in the order of evaluation that the checked tree prescribes.

use hlslsmith_hlsl::syntax::{BinaryOp, Step};
use hlslsmith_hlsl::typed::{Direction, Expr, ExprKind, FunctionId};
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_ir::Stmt;
use hlslsmith_machine::Shape;
use smallvec::{SmallVec, smallvec};

use super::builder::{Value, constant};
use super::place::Place;
use super::scan::{assigns, is_place};
use super::{Lowering, Result};
use crate::arithmetic::TRUE;
use crate::component::Component;

fn scalar_of(expr: &Expr) -> Scalar {
    expr.ty.component(0)
}

/// How many of `exprs` come before the last that may change a variable. Their values must be saved.
fn exposed<'a>(exprs: impl Iterator<Item = &'a Expr>) -> usize {
    exprs.enumerate().skip(1).filter(|(_, expr)| assigns(expr)).last().map_or(0, |(index, _)| index)
}

impl Lowering<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        let size = expr.ty.size();
        self.spend(size, expr.span)?;
        if let Some(view) = self.fixed_view(expr) {
            return Ok(smallvec![Component::Constant(view.0)]);
        }
        Ok(match &expr.kind {
            ExprKind::Open(_, meaning) => self.value(meaning)?,
            ExprKind::Literal(0) => smallvec![Component::Constant(0)],
            ExprKind::Literal(_) if scalar_of(expr) == Scalar::Bool => smallvec![Component::Constant(TRUE)],
            ExprKind::Literal(bits) => self.builder.number(*bits),
            ExprKind::Member(base, offset) if !is_place(base) => {
                Value::from_slice(&self.value(base)?[*offset..offset + size])
            }
            ExprKind::Swizzle(base, picks) => {
                let vector = self.value(base)?;
                picks[..size].iter().map(|&pick| vector[usize::from(pick)]).collect()
            }
            ExprKind::Index(base, index) if !is_place(expr) => self.element_of_value(base, index)?,
            ExprKind::Variable(_) | ExprKind::Member(..) | ExprKind::Index(..) => {
                let place = self.place(expr)?;
                self.builder.read(&place)
            }
            ExprKind::Convert(operand) => {
                let value = self.value(operand)?;
                self.builder.convert(&value, &operand.ty, &expr.ty)
            }
            ExprKind::Construct(operands) => self.construct(operands, &expr.ty)?,
            ExprKind::Unary(op, operand) => {
                let value = self.value(operand)?;
                self.builder.unary(*op, scalar_of(operand), &value)
            }
            ExprKind::Binary(op, left, right) => {
                let values = self.values([&**left, right].into_iter())?;
                self.builder.binary(*op, scalar_of(left), &values[0], &values[1])
            }
            ExprKind::ShortCircuit(BinaryOp::And, left, right) => self.choose(
                &expr.ty,
                left,
                |this| this.value(right),
                |_| Ok(Value::from_slice(&constant(0))),
            )?,
            ExprKind::ShortCircuit(_, left, right) => self.choose(
                &expr.ty,
                left,
                |_| Ok(Value::from_slice(&constant(TRUE))),
                |this| this.value(right),
            )?,
            ExprKind::Conditional(condition, then, otherwise) => {
                self.choose(&expr.ty, condition, |this| this.value(then), |this| this.value(otherwise))?
            }
            ExprKind::Select(condition, then, otherwise) => self.select([condition, then, otherwise])?,
            ExprKind::Assign(target, source) => {
                let (value, place) = self.source_and_target(source, target)?;
                self.builder.write(&place, &value)
            }
            ExprKind::Compound(op, target, source) => self.compound(*op, target, source)?,
            ExprKind::Step(step, target) => self.step(*step, target)?,
            ExprKind::Comma(first, second) => {
                self.value(first)?;
                self.value(second)?
            }
            ExprKind::Call(function, arguments) => self.call(*function, arguments)?,
            ExprKind::Access(access, roles, arguments) => self.access(*access, roles, arguments, expr)?,
            ExprKind::Exchange(exchange, arguments) => self.exchange(*exchange, arguments)?,
            ExprKind::Atomic(atomic, arguments) => self.atomic(*atomic, arguments, expr.ty != Type::Void)?,
            ExprKind::Barrier(barrier) => {
                self.builder.code.push(Stmt::Barrier(*barrier));
                Value::new()
            }
            ExprKind::Intrinsic(intrinsic, arguments) => {
                let values = self.values(arguments.iter())?;
                let values: SmallVec<[&[Component]; 2]> = values.iter().map(Value::as_slice).collect();
                self.builder.intrinsic(*intrinsic, scalar_of(&arguments[0]), &values)
            }
        })
    }

    fn saved_value(&mut self, expr: &Expr, must_save: bool) -> Result<Value> {
        let value = self.value(expr)?;
        Ok(if must_save { self.builder.save(&value) } else { value })
    }

    /// Runs operands from left to right.
    pub(super) fn values<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr> + Clone) -> Result<Vec<Value>> {
        let exposed = exposed(exprs.clone());
        exprs.enumerate().map(|(index, expr)| self.saved_value(expr, index < exposed)).collect()
    }

    /// Runs the indices of a place. They are saved, since it may be written much later.
    pub(super) fn place(&mut self, expr: &Expr) -> Result<Place> {
        Ok(match &expr.kind {
            ExprKind::Variable(variable) => self.home(*variable),
            ExprKind::Member(base, offset) => self.place(base)?.part(*offset, expr.ty.size()),
            ExprKind::Swizzle(base, picks) => self.place(base)?.swizzle(&picks[..expr.ty.size()]),
            ExprKind::Open(_, meaning) => self.place(meaning)?,
            ExprKind::Index(base, index) if base.ty.resource().is_some() => {
                let index = self.saved_value(index, true)?;
                let view = self.saved_value(base, true)?[0];
                let handle = self.handle(view, &base.ty);
                self.spend(handle.choices() * expr.ty.size(), expr.span)?;
                match base.ty.resource().map(|resource| resource.kind.shape) {
                    Some(Shape::Structured) => Place::structure(&expr.ty, handle, index[0]),
                    _ => Place::texel(&expr.ty, handle, index),
                }
            }
            ExprKind::Index(base, index) => {
                let index = self.saved_value(index, true)?[0];
                let whole = self.place(base)?;
                self.builder.element(whole, &base.ty, index)
            }
            _ => unreachable!("the checker allows only places here"),
        })
    }

    /// Indexes something that is not a place, by giving it one.
    fn element_of_value(&mut self, base: &Expr, index: &Expr) -> Result<Value> {
        let values = self.values([index, base].into_iter())?;
        let index = values[0][0];
        let is_indexed = index.constant().is_none() && matches!(base.ty, Type::Array(_));
        let whole = self.builder.allocate(&base.ty, is_indexed);
        self.builder.write(&whole, &values[1]);
        let element = self.builder.element(whole, &base.ty, index);
        Ok(self.builder.read(&element))
    }

    fn construct(&mut self, operands: &[Expr], ty: &Type) -> Result<Value> {
        let mut parts = Vec::with_capacity(ty.size());
        for (value, operand) in self.values(operands.iter())?.into_iter().zip(operands) {
            parts.extend(
                value.into_iter().enumerate().map(|(index, part)| (part, operand.ty.component(index))),
            );
        }
        Ok(self.builder.convert_each(ty, |index| parts[index]))
    }

    fn select(&mut self, operands: [&Expr; 3]) -> Result<Value> {
        let values = self.values(operands.into_iter())?;
        Ok(self.builder.apply(hlslsmith_ir::Op::Select, &[&values[0], &values[1], &values[2]]))
    }

    /// Runs one of two arms.
    fn choose(
        &mut self,
        ty: &Type,
        condition: &Expr,
        then: impl Fn(&mut Self) -> Result<Value>,
        otherwise: impl Fn(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let condition = self.value(condition)?[0].splat();
        let result = self.builder.allocate(ty, false);
        let mut arm = |compute: &dyn Fn(&mut Self) -> Result<Value>| {
            self.nested(|this| {
                let value = compute(this)?;
                this.builder.write(&result, &value);
                Ok(())
            })
        };
        let branch = Stmt::branch(condition, arm(&then)?, arm(&otherwise)?);
        self.builder.code.push(branch);
        Ok(self.builder.read(&result))
    }

    fn source_and_target(&mut self, source: &Expr, target: &Expr) -> Result<(Value, Place)> {
        Ok((self.saved_value(source, assigns(target))?, self.place(target)?))
    }

    fn compound(&mut self, op: BinaryOp, target: &Expr, source: &Expr) -> Result<Value> {
        let (right, place) = self.source_and_target(source, target)?;
        let old = self.builder.read(&place);
        let left = self.builder.convert(&old, &target.ty, &source.ty);
        let result = self.builder.binary(op, scalar_of(source), &left, &right);
        let new = self.builder.convert(&result, &source.ty, &target.ty);
        Ok(self.builder.write(&place, &new))
    }

    fn step(&mut self, step: Step, target: &Expr) -> Result<Value> {
        let op = step.operator();
        let (stored, computed) = (scalar_of(target), scalar_of(target).promoted());
        let place = self.place(target)?;
        let builder = &mut self.builder;
        let old = builder.read(&place);
        let old = if step.is_postfix() { builder.save(&old) } else { old };
        let operand = builder.convert_run(&old, stored, computed);
        let one = builder.number(computed.one());
        let result = builder.binary(op, computed, &operand, &one);
        let new = builder.convert_run(&result, computed, stored);
        let new = builder.write(&place, &new);
        Ok(if step.is_postfix() { old } else { new })
    }

    /// Parameters are filled only once all arguments have run, since those may call the same function.
    fn call(&mut self, function: FunctionId, arguments: &[Expr]) -> Result<Value> {
        let program = self.program;
        let exposed = exposed(arguments.iter());
        let (mut passed, mut returned) = (Vec::new(), Vec::new());
        for (index, (parameter, argument)) in
            program.functions[function.0].parameters.iter().zip(arguments).enumerate()
        {
            let (home, ty) = (self.home(parameter.variable), &program.variables[parameter.variable.0].ty);
            if parameter.direction == Direction::In {
                passed.push((home, self.saved_value(argument, index < exposed)?));
                continue;
            }
            self.spend(ty.size(), argument.span)?;
            let place = self.place(argument)?;
            if parameter.direction == Direction::InOut {
                let value = self.builder.read(&place);
                let value = if index < exposed { self.builder.save(&value) } else { value };
                passed.push((home.clone(), self.builder.convert(&value, &argument.ty, ty)));
            }
            returned.push((home, ty, place, &argument.ty));
        }
        for (home, value) in passed {
            self.builder.write(&home, &value);
        }
        let callee = self.callee(function);
        self.builder.code.push(Stmt::Call(callee.id));
        for (home, from, place, to) in returned {
            let value = self.builder.read(&home);
            let value = self.builder.convert(&value, from, to);
            self.builder.write(&place, &value);
        }
        Ok(self.builder.read(&callee.result))
    }
}
