//! Statements other than `switch`, and the scope of a `for` variable.

use hlslsmith_machine::BranchHint;

use super::attribute::branch_hint;
use super::conversion::single;
use super::{Binding, Checker, Symbol};
use crate::error::{Result, invalid};
use crate::syntax::{self, StmtKind as Syntax};
use crate::typed::{Expr, Loop, Stmt, StmtKind};
use crate::{Scalar, Span, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breakable {
    Loop,
    Switch,
}

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, sources: &'a [syntax::Stmt]) -> Result<Vec<Stmt>> {
        let mut out = Vec::with_capacity(sources.len());
        sources.iter().try_for_each(|source| self.statement(source, &mut out))?;
        Ok(out)
    }

    /// What an `if` or a loop controls.
    fn body(&mut self, source: &'a syntax::Stmt) -> Result<Vec<Stmt>> {
        self.scoped(|checker| match &source.kind {
            Syntax::Block(sources) => checker.statements(sources),
            _ => checker.statements(std::slice::from_ref(source)),
        })
    }

    fn statement(&mut self, source: &'a syntax::Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        self.refuse_repeats(&source.attributes);
        let kind = match &source.kind {
            Syntax::Empty => return Ok(()),
            Syntax::Declaration(declaration) => return self.local_declaration(declaration, out),
            Syntax::Block(_) => return self.body(source).map(|block| out.extend(block)),
            Syntax::Expr(expr) => self.full_expression(expr).map(StmtKind::Expr),
            Syntax::If { condition, then, otherwise } => {
                self.branch(source, condition, then, otherwise.as_deref())
            }
            Syntax::Switch { selector, arms } => self.switch(source, selector, arms),
            Syntax::For { init, condition, iterator, body } => {
                self.with_for_scope(init.as_deref(), out, |checker| {
                    checker.repeat(source, condition.as_ref(), iterator.as_ref(), body)
                })
            }
            Syntax::While { condition, body } | Syntax::Do { body, condition } => {
                self.repeat(source, Some(condition), None, body)
            }
            Syntax::Break => self.jump(StmtKind::Break, source.span),
            Syntax::Continue => self.jump(StmtKind::Continue, source.span),
            Syntax::Discard => Ok(StmtKind::Discard),
            Syntax::Return(value) => self.return_statement(value.as_ref(), source.span, out),
        }?;
        out.push(Stmt { kind, span: source.span });
        Ok(())
    }

    pub(super) fn full_expression(&mut self, source: &'a syntax::Expr) -> Result<Expr> {
        self.expression(source).map(|expr| self.settle(expr))
    }

    /// Unlike an assignment, a condition does not truncate a vector.
    fn condition(&mut self, source: &'a syntax::Expr) -> Result<Expr> {
        let value = self.expression(source)?;
        single(&value)?;
        let condition = self.convert(value, &Type::Scalar(Scalar::Bool));
        Ok(self.settle(condition))
    }

    fn branch(
        &mut self,
        source: &'a syntax::Stmt,
        condition: &'a syntax::Expr,
        then: &'a syntax::Stmt,
        otherwise: Option<&'a syntax::Stmt>,
    ) -> Result<StmtKind> {
        let (hint, jumps_before) = (branch_hint(&source.attributes)?, self.context.jumps);
        let (condition, then) = (self.condition(condition)?, self.body(then)?);
        let otherwise = otherwise.map_or(Ok(Vec::new()), |otherwise| self.body(otherwise))?;
        let flattens_jump = hint == Some(BranchHint::Flatten) && self.context.jumps > jumps_before;
        if flattens_jump && !self.rules().allows_flattened_jump {
            self.refuse("`[flatten]` around a jump", source.span);
        }
        Ok(StmtKind::If { condition, then, otherwise, hint })
    }

    fn repeat(
        &mut self,
        source: &'a syntax::Stmt,
        condition: Option<&'a syntax::Expr>,
        iterator: Option<&'a syntax::Expr>,
        body: &'a syntax::Stmt,
    ) -> Result<StmtKind> {
        Ok(StmtKind::Loop(Box::new(Loop {
            tests_first: !matches!(source.kind, Syntax::Do { .. }),
            hint: self.loop_hint(&source.attributes)?,
            dependency: self.dependency(&source.attributes)?,
            condition: condition.map(|condition| self.condition(condition)).transpose()?,
            iterator: iterator.map(|iterator| self.full_expression(iterator)).transpose()?,
            body: self.within(Breakable::Loop, |checker| checker.body(body))?,
        })))
    }

    pub(super) fn within<T>(
        &mut self,
        construct: Breakable,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.context.enclosing.push(construct);
        let result = check(self);
        self.context.enclosing.pop();
        result
    }

    /// Checks a `for` loop in a scope of its own, and then leaks its variables as the dialect says.
    fn with_for_scope(
        &mut self,
        init: Option<&'a syntax::Stmt>,
        out: &mut Vec<Stmt>,
        check: impl FnOnce(&mut Self) -> Result<StmtKind>,
    ) -> Result<StmtKind> {
        let leaks = self.rules().for_variable_leaks;
        let (repeat, declared) = self.scoped(|checker| {
            init.iter().try_for_each(|init| checker.statement(init, out))?;
            Ok((check(checker)?, checker.variables_here()))
        })?;
        for (name, binding) in declared.into_iter().filter(|_| leaks != Some(false)) {
            if self.context.names.get_here(&name).is_some() && !self.rules().allows_for_redeclaration {
                let span = self.variables[binding.variable.0].span;
                self.refuse("a `for` variable whose name is taken in the enclosing scope", span);
            }
            let doubt = leaks.is_none().then_some("the scope of a `for` variable matters");
            self.leave_over(&name, Binding { doubt, ..binding });
        }
        Ok(repeat)
    }

    /// The variables declared in the innermost scope.
    pub(super) fn variables_here(&self) -> Vec<(syntax::Name, Binding)> {
        let variable = |(name, symbol): (&syntax::Name, &Symbol)| match symbol {
            Symbol::Variable(binding) => Some((name.clone(), *binding)),
            _ => None,
        };
        self.context.names.here().filter_map(variable).collect()
    }

    /// Lets a variable outlive its scope. Where that is in doubt, an outer variable of that name still wins.
    pub(super) fn leave_over(&mut self, name: &syntax::Name, mut binding: Binding) {
        if let (Some(_), Some(Symbol::Variable(outer))) = (binding.doubt, self.find(None, name)) {
            binding.variable = outer.variable;
        }
        self.context.names.declare(name, Symbol::Variable(Binding { is_leftover: true, ..binding }));
    }

    fn jump(&mut self, jump: StmtKind, span: Span) -> Result<StmtKind> {
        self.context.jumps += 1;
        let enclosing = &self.context.enclosing;
        match jump {
            StmtKind::Break if enclosing.is_empty() => {
                return invalid("`break` is outside any loop or switch", span);
            }
            StmtKind::Continue if !enclosing.contains(&Breakable::Loop) => {
                return invalid("`continue` is outside any loop", span);
            }
            StmtKind::Continue
                if enclosing.last() == Some(&Breakable::Switch)
                    && !self.rules().allows_continue_in_switch =>
            {
                self.refuse("`continue` in a `switch`", span);
            }
            _ => {}
        }
        Ok(jump)
    }

    fn return_statement(
        &mut self,
        value: Option<&'a syntax::Expr>,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<StmtKind> {
        self.context.jumps += 1;
        match (value, self.context.result.clone()) {
            (None, Type::Void) => Ok(StmtKind::Return(None)),
            (None, result) => invalid(format!("this function must return a `{result}`"), span),
            (Some(source), Type::Void) => {
                let call = self.full_expression(source)?;
                if call.ty != Type::Void {
                    return invalid("a `void` function cannot return a value", span);
                }
                self.require(self.rules().allows_void_return, "`return` of a `void` call", span);
                out.push(Stmt { kind: StmtKind::Expr(call), span });
                Ok(StmtKind::Return(None))
            }
            (Some(source), result) => {
                let value = self.expression(source).and_then(|value| self.implicit(value, &result))?;
                Ok(StmtKind::Return(Some(self.settle(value))))
            }
        }
    }
}
