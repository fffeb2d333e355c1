//! Statements, one to a line.

use std::fmt::{self, Display, Formatter, Write};

use super::expression::Argument;
use crate::syntax::{Expr, Stmt, StmtKind, SwitchArm};

pub(super) struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    indent: usize,
}

impl Display for Stmt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer::new(f).statement(self)
    }
}

impl<'a, 'f> Printer<'a, 'f> {
    pub(super) fn new(f: &'a mut Formatter<'f>) -> Self {
        Self { f, indent: 0 }
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> fmt::Result {
        self.f.write_char('{')?;
        if !statements.is_empty() {
            self.indented(statements)?;
            self.new_line()?;
        }
        self.f.write_char('}')
    }

    fn new_line(&mut self) -> fmt::Result {
        self.f.write_char('\n')?;
        (0..self.indent).try_for_each(|_| self.f.write_str("    "))
    }

    fn indented(&mut self, statements: &[Stmt]) -> fmt::Result {
        self.indent += 1;
        for statement in statements {
            self.new_line()?;
            self.statement(statement)?;
        }
        self.indent -= 1;
        Ok(())
    }

    /// Prints what a statement controls, and says whether that ended with a brace.
    fn body(&mut self, body: &Stmt) -> Result<bool, fmt::Error> {
        let is_block = matches!(body.kind, StmtKind::Block(_));
        if is_block {
            self.f.write_char(' ')?;
            self.statement(body)?;
        } else {
            self.indented(std::slice::from_ref(body))?;
        }
        Ok(is_block)
    }

    /// Prints a body and the keyword that goes on after it.
    fn body_then(&mut self, body: &Stmt, keyword: &str) -> fmt::Result {
        if self.body(body)? {
            self.f.write_char(' ')?;
        } else {
            self.new_line()?;
        }
        self.f.write_str(keyword)
    }

    fn statement(&mut self, statement: &Stmt) -> fmt::Result {
        statement.attributes.iter().try_for_each(|attribute| write!(self.f, "{attribute} "))?;
        match &statement.kind {
            StmtKind::Empty => self.f.write_char(';'),
            StmtKind::Expr(expr) => expr.fmt(self.f).and_then(|()| self.f.write_char(';')),
            StmtKind::Declaration(declaration) => write!(self.f, "{declaration};"),
            StmtKind::Block(statements) => self.block(statements),
            StmtKind::If { condition, then, otherwise } => self.branch(condition, then, otherwise.as_deref()),
            StmtKind::Switch { selector, arms } => self.switch(selector, arms),
            StmtKind::For { init, condition, iterator, body } => {
                self.f.write_str("for (")?;
                self.statement(init.as_deref().unwrap_or(&StmtKind::Empty.into()))?;
                condition.iter().try_for_each(|condition| write!(self.f, " {condition}"))?;
                self.f.write_char(';')?;
                iterator.iter().try_for_each(|iterator| write!(self.f, " {iterator}"))?;
                self.f.write_char(')')?;
                self.body(body).map(drop)
            }
            StmtKind::While { condition, body } => {
                write!(self.f, "while ({condition})")?;
                self.body(body).map(drop)
            }
            StmtKind::Do { body, condition } => {
                self.f.write_str("do")?;
                self.body_then(body, "while")?;
                write!(self.f, " ({condition});")
            }
            StmtKind::Break => self.f.write_str("break;"),
            StmtKind::Continue => self.f.write_str("continue;"),
            StmtKind::Discard => self.f.write_str("discard;"),
            StmtKind::Return(None) => self.f.write_str("return;"),
            StmtKind::Return(Some(value)) => write!(self.f, "return {value};"),
        }
    }

    fn branch(&mut self, condition: &Expr, then: &Stmt, otherwise: Option<&Stmt>) -> fmt::Result {
        write!(self.f, "if ({condition})")?;
        let Some(otherwise) = otherwise else { return self.body(then).map(drop) };
        if would_take_else(then) {
            self.f.write_char(' ')?;
            self.block(std::slice::from_ref(then))?;
            self.f.write_str(" else")?;
        } else {
            self.body_then(then, "else")?;
        }
        if matches!(otherwise.kind, StmtKind::If { .. }) {
            self.f.write_char(' ')?;
            return self.statement(otherwise);
        }
        self.body(otherwise).map(drop)
    }

    fn switch(&mut self, selector: &Expr, arms: &[SwitchArm]) -> fmt::Result {
        write!(self.f, "switch ({selector}) {{")?;
        for arm in arms {
            for label in &arm.labels {
                self.new_line()?;
                match label {
                    Some(value) => write!(self.f, "case {}:", Argument(value))?,
                    None => self.f.write_str("default:")?,
                }
            }
            match arm.body.as_slice() {
                [only] => self.body(only).map(drop)?,
                body => self.indented(body)?,
            }
        }
        self.new_line()?;
        self.f.write_char('}')
    }
}

/// Whether an `else` after `statement` would attach to an `if` inside it.
fn would_take_else(statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::If { otherwise, .. } => otherwise.as_deref().is_none_or(would_take_else),
        StmtKind::For { body, .. } | StmtKind::While { body, .. } => would_take_else(body),
        _ => false,
    }
}
