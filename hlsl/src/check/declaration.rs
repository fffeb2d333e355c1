//! Variables and typedefs, and their initialisers.

use super::constant::expression_of;
use super::conversion::literal;
use super::fuss::is_constant_buffer;
use super::modifier::{Modifiers, Site};
use super::{Binding, Checker, Facts, Symbol, open};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, Declaration, Declarator, Modifier, Name, TypeName};
use crate::typed::{Expr, ExprKind, Stmt, StmtKind, Storage, Variable, VariableId};
use crate::{Scalar, Span, Type, limits};

/// What the declarators of one declaration share.
struct Head {
    base: Type,
    is_const: bool,
    is_static: bool,
    is_precise: bool,
}

impl<'a> Checker<'a> {
    /// `buffer` is the `cbuffer` that it stands in, as an index of `constant_buffers`.
    pub(super) fn global_declaration(
        &mut self,
        source: &'a Declaration,
        buffer: Option<usize>,
    ) -> Result<()> {
        let Some(head) = self.head(source, Site::Global)? else { return Ok(()) };
        for declarator in &source.declarators {
            if self.space(self.context.space).functions.contains_key(&declarator.name) {
                return invalid(format!("`{}` is already a function", declarator.name), declarator.span);
            }
            let (id, value) = self.declare(&head, declarator)?;
            if source.modifiers.contains(&Modifier::GroupShared) {
                self.make_shared(id, value.is_some())?;
            } else if head.is_static {
                self.make_static(id, value);
            } else {
                if self.facts[id.0].is_run_time && !self.rules().allows_run_time_default {
                    self.refuse("a uniform whose initialiser is not constant", declarator.span);
                }
                if is_constant_buffer(&source.ty) {
                    self.typed_constant_buffer(id, declarator, &source.attributes)?;
                } else {
                    self.make_uniform(id, declarator, &source.attributes, buffer)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn local_declaration(&mut self, source: &'a Declaration, out: &mut Vec<Stmt>) -> Result<()> {
        let Some(head) = self.head(source, Site::Local)? else { return Ok(()) };
        for declarator in &source.declarators {
            let span = declarator.span;
            if declarator.semantic.is_some() || declarator.pack_offset.is_some() {
                return invalid("a local variable can have neither a semantic nor a `packoffset`", span);
            }
            let (id, value) = self.declare(&head, declarator)?;
            self.facts[id.0].is_read_only |= self.rules().declares_as_fxc && is_constant_buffer(&source.ty);
            if head.is_static {
                let value = value.map(|value| self.hoist(value)).transpose()?;
                self.make_static(id, value);
            } else if head.is_const && value.is_none() {
                return invalid("a `const` variable needs an initialiser", span);
            } else {
                let span = if source.declarators.len() == 1 { source.span } else { span };
                out.push(Stmt { kind: StmtKind::Declare(id, value), span });
            }
        }
        Ok(())
    }

    /// Deals with a typedef entirely, and then returns `None`.
    fn head(&mut self, source: &'a Declaration, site: Site) -> Result<Option<Head>> {
        let modifiers = Modifiers::new(&source.modifiers, site, source.span)?;
        let is_const = modifiers.has(Modifier::Const) || self.is_const_type(&source.ty);
        let base = self.resolve(&source.ty, source.span)?;
        let base = self.ordered(base, modifiers, site, source.span)?;
        if source.declarators.is_empty() && !source.modifiers.is_empty() {
            return invalid("these modifiers apply to no variable", source.span);
        }
        if !modifiers.has(Modifier::Typedef) {
            let [is_static, is_precise] = [Modifier::Static, Modifier::Precise].map(|it| modifiers.has(it));
            return Ok(Some(Head { base, is_const, is_static, is_precise }));
        }
        for declarator in &source.declarators {
            if declarator.initializer.is_some() || declarator.semantic.is_some() {
                return invalid("a typedef can have neither an initialiser nor a semantic", declarator.span);
            }
            let ty = self.declared_type(&base, declarator)?;
            let names_itself = match &source.ty {
                TypeName::Enum(definition) => definition.name.as_ref() == Some(&declarator.name),
                _ => {
                    matches!(&ty, Type::Struct(record) if record.name == declarator.name)
                        && !matches!(source.ty, TypeName::Path(_))
                }
            };
            let symbol = match &source.ty {
                TypeName::Named(name) if declarator.dimensions.is_empty() => self.find(None, name).cloned(),
                _ => None,
            };
            if !names_itself {
                let enumeration = symbol.filter(|symbol| matches!(symbol, Symbol::Enumeration(..)));
                self.bind(
                    &declarator.name,
                    enumeration.unwrap_or(Symbol::Type { ty, is_const }),
                    declarator.span,
                )?;
            }
        }
        Ok(None)
    }

    fn declare(&mut self, head: &Head, declarator: &'a Declarator) -> Result<(VariableId, Option<Expr>)> {
        if declarator.bits.is_some() {
            return invalid("only a field can have a width", declarator.span);
        }
        let (id, value) = match (declarator.dimensions.split_first(), &declarator.initializer) {
            (Some((None, inner)), Some(list)) => {
                let element = self.with_dimensions(&head.base, inner, declarator.span)?;
                let value = self.array_of_list(element, list)?;
                (self.named_variable(declarator, value.ty.clone())?, Some(value))
            }
            (_, source) => {
                let ty = self.declared_type(&head.base, declarator)?;
                let id = self.named_variable(declarator, ty.clone())?;
                self.doubt_name(&declarator.name, Some("a variable is used in its own initialiser"));
                let value = source.as_ref().map(|source| self.initializer(source, &ty)).transpose()?;
                self.doubt_name(&declarator.name, None);
                (id, value)
            }
        };
        self.variables[id.0].is_precise = head.is_precise;
        self.facts[id.0] = Facts {
            is_read_only: head.is_const,
            is_run_time: value.as_ref().is_some_and(|value| self.is_run_time(value)),
            is_stored_to: self.facts[id.0].is_stored_to,
            is_temporary: false,
            value: value.as_ref().filter(|_| head.is_const).and_then(|value| self.fold(value)),
        };
        Ok((id, value.map(|value| self.settle(value))))
    }

    pub(super) fn initializer(&mut self, source: &'a syntax::Expr, ty: &Type) -> Result<Expr> {
        if let syntax::ExprKind::List(_) = source.kind {
            let values = self.flatten(source)?;
            return self.join(values, ty.clone(), source.span);
        }
        let value = self.expression(source)?;
        self.implicit(value, ty)
    }

    fn array_of_list(&mut self, element: Type, list: &'a syntax::Expr) -> Result<Expr> {
        let values = self.flatten(list)?;
        let given: usize = values.iter().map(|value| self.listed_size(&value.ty)).sum();
        let length = given.div_ceil(self.listed_size(&element).max(1)).max(1);
        let ty = self.array(element, length, list.span)?;
        match list.kind {
            syntax::ExprKind::List(_) => self.join(values, ty, list.span),
            _ => self.initializer(list, &ty),
        }
    }

    /// Inner braces mean nothing.
    fn flatten(&mut self, source: &'a syntax::Expr) -> Result<Vec<Expr>> {
        let (mut values, mut pending) = (Vec::new(), vec![source]);
        while let Some(next) = pending.pop() {
            match &next.kind {
                syntax::ExprKind::List(items) => pending.extend(items.iter().rev()),
                _ => values.push(self.expression(next)?),
            }
        }
        Ok(values)
    }

    fn make_static(&mut self, id: VariableId, value: Option<Expr>) {
        let Variable { ty, span, .. } = self.variables[id.0].clone();
        let zero = (value.is_none() && self.rules().zeroes_statics && !ty.has_resources())
            .then(|| self.convert(literal(0, Scalar::Int, span), &ty));
        if let Some(zero) = zero.as_ref().filter(|_| self.facts[id.0].is_read_only) {
            self.facts[id.0].value = self.fold(zero);
        }
        self.variables[id.0].storage = Storage::Static;
        self.statics.push(Stmt { kind: StmtKind::Declare(id, value.or(zero)), span });
    }

    /// Makes a static local's initialiser fit to run before the entry point. Some compilers run it later.
    fn hoist(&self, mut value: Expr) -> Result<Expr> {
        let (mut local, mut depends_on_time) = (None, false);
        value.walk_mut(&mut |expr| match expr.kind {
            ExprKind::Variable(id) => match (&self.variables[id.0].storage, &self.facts[id.0]) {
                (Storage::Local, Facts { value: Some(words), .. }) => {
                    *expr = expression_of(words, expr.ty.clone(), expr.span);
                }
                (Storage::Local, Facts { is_temporary: true, .. }) => {}
                (Storage::Local, _) => local = Some(expr.span),
                (_, facts) => depends_on_time |= !facts.is_read_only,
            },
            ExprKind::Call(id, _) => {
                depends_on_time |= !self.functions[id.0].is_intrinsic || expr.ty == Type::Void
            }
            _ => {}
        });
        if let Some(span) = local {
            return unsupported("a static variable that is initialised from a local one", span);
        }
        if depends_on_time {
            open(&mut value, "it matters when a static local is initialised");
        }
        Ok(value)
    }

    pub(super) fn new_variable(&mut self, name: &Name, ty: Type, span: Span) -> Result<VariableId> {
        self.storage += ty.size();
        limits::STORAGE.check(self.storage, span)?;
        self.variables.push(Variable {
            name: name.clone(),
            ty,
            storage: Storage::Local,
            is_run_time: false,
            is_precise: false,
            span,
        });
        self.facts.push(Facts::default());
        Ok(VariableId(self.variables.len() - 1))
    }

    pub(super) fn named_variable(&mut self, declarator: &'a Declarator, ty: Type) -> Result<VariableId> {
        let Declarator { name, span, .. } = declarator;
        let variable = self.new_variable(name, ty, *span)?;
        self.bind(name, Symbol::Variable(Binding { variable, is_leftover: false, doubt: None }), *span)?;
        Ok(variable)
    }
}
