//! The `Interlocked` functions, and the methods of raw buffers that have their names.

use hlslsmith_machine::{Atomic, Shape};

use super::Checker;
use super::call::no_match;
use super::expression::without_idle_cast;
use crate::error::{Result, invalid, unsupported};
use crate::syntax;
use crate::typed::{Expr, ExprKind, Storage};
use crate::{Scalar, Span, Type};

/// What a name asks for.
struct Form {
    /// For a minimum or a maximum, the unsigned one.
    atomic: Atomic,
    /// Whether it has the `out` parameter for the old value. `None` if that may be left out.
    gives: Option<bool>,
    /// The type that the name states.
    scalar: Option<Scalar>,
}

fn form(name: &str) -> Option<Form> {
    let name = name.strip_prefix("Interlocked")?;
    let suffixes = [("64", Scalar::Uint64), ("FloatBitwise", Scalar::Float), ("Float", Scalar::Float)];
    let stated = suffixes.into_iter().find_map(|(suffix, scalar)| Some((name.strip_suffix(suffix)?, scalar)));
    let (atomic, gives) = match stated.map_or(name, |(verb, _)| verb) {
        "Exchange" if !name.ends_with("Bitwise") => (Atomic::Exchange, Some(true)),
        _ if name.ends_with("Float") => return None,
        "CompareExchange" => (Atomic::CompareExchange, Some(true)),
        "CompareStore" => (Atomic::CompareExchange, Some(false)),
        _ if name.ends_with("Bitwise") => return None,
        "Add" => (Atomic::Add, None),
        "And" => (Atomic::And, None),
        "Or" => (Atomic::Or, None),
        "Xor" => (Atomic::Xor, None),
        "Min" => (Atomic::UMin, None),
        "Max" => (Atomic::UMax, None),
        _ => return None,
    };
    Some(Form { atomic, gives, scalar: stated.map(|(_, scalar)| scalar) })
}

/// Only the methods have names that end in `64` or `Float`.
pub(super) fn is_intrinsic(name: &str) -> bool {
    form(name).is_some() && !name.ends_with("64") && !name.ends_with("Float")
}

impl Form {
    /// How many values it takes after the place.
    fn operands(&self) -> usize {
        1 + usize::from(self.atomic == Atomic::CompareExchange)
    }

    fn orders(&self) -> bool {
        matches!(self.atomic, Atomic::UMin | Atomic::UMax)
    }

    /// Whether it takes these arguments, of which the first is the place.
    fn takes(&self, arguments: &[Expr]) -> bool {
        let outputs = arguments.len().checked_sub(1 + self.operands());
        arguments.iter().all(|argument| argument.ty.scalar().is_some())
            && outputs.is_some_and(|count| count <= 1 && self.gives.is_none_or(|gives| gives == (count == 1)))
    }
}

/// What a place is a part of: a variable, or an element of a resource.
fn whole(place: &Expr) -> &Expr {
    match &place.kind {
        ExprKind::Index(base, _) if base.ty.resource().is_some() => place,
        ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => whole(base),
        _ => place,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn atomic(&mut self, name: &str, mut arguments: Vec<Expr>, span: Span) -> Result<Expr> {
        let Some(form) = form(name).filter(|form| form.takes(&arguments)) else {
            return no_match(name, &arguments, span);
        };
        let place = without_idle_cast(arguments.remove(0));
        let (whole, scalar) = (whole(&place), place.ty.component(0));
        let is_public = match &whole.kind {
            ExprKind::Variable(id) if self.is_parameter(*id) => {
                return unsupported("an atomic operation on a parameter", place.span);
            }
            ExprKind::Variable(id) => matches!(self.variables[id.0].storage, Storage::Shared),
            ExprKind::Index(base, _) => {
                base.ty.resource().is_some_and(|it| it.kind.shape == Shape::Structured)
                    || whole.ty.size() == 1
            }
            _ => false,
        };
        if !is_public {
            return invalid(
                format!("`{name}` takes `groupshared` memory, a buffer or a texel of one channel"),
                place.span,
            );
        }
        self.require_writable(&place)?;
        let fits = match scalar {
            Scalar::Int | Scalar::Uint | Scalar::Int64 | Scalar::Uint64 => form.scalar.is_none(),
            Scalar::Float => form.scalar.is_some() || form.atomic == Atomic::Exchange,
            _ => false,
        };
        if !fits || place.ty.size() != 1 {
            return invalid(format!("`{name}` cannot change a `{}`", place.ty), place.span);
        }
        let given = arguments[0].ty.component(0);
        if form.orders()
            && scalar.is_signed()
            && !given.is_signed()
            && !given.is_float()
            && given != Scalar::Bool
        {
            self.doubt("an atomic minimum or maximum has operands of both signs");
        }
        self.update(&form, scalar.is_signed(), place, arguments, span)
    }

    /// The operand's type says what the buffer holds.
    pub(super) fn raw_atomic(
        &mut self,
        buffer: Expr,
        name: &str,
        (sources, mut arguments): (&'a [syntax::Expr], Vec<Expr>),
        span: Span,
    ) -> Result<Expr> {
        let Some(form) = form(name).filter(|form| form.takes(&arguments)) else {
            return no_match(name, &arguments, span);
        };
        let address = self.implicit(arguments.remove(0), &Type::Scalar(Scalar::Uint))?;
        let (given, is_literal) = (arguments[0].ty.component(0), self.literal_type(&sources[1]).is_some());
        if form.orders() && (is_literal || given.is_float() || given == Scalar::Bool) {
            let is_negative =
                self.fold(&arguments[0]).is_none_or(|words| words[0] & given.width().sign() != 0);
            // Compilers agree on a small `int`'s bits, but not on how to compare it.
            if !is_negative || given.is_float() {
                self.doubt("the type of a literal says whether an atomic minimum or maximum is signed");
            }
        }
        let scalar = match (form.scalar, given.is_signed()) {
            (Some(Scalar::Uint64), true) => Scalar::Int64,
            (Some(stated), _) => stated,
            (None, true) => Scalar::Int,
            (None, false) => Scalar::Uint,
        };
        let kind = ExprKind::Index(Box::new(buffer), Box::new(address));
        self.update(&form, scalar.is_signed(), Expr { kind, ty: Type::Scalar(scalar), span }, arguments, span)
    }

    /// `rest` are the arguments after the place.
    fn update(
        &mut self,
        form: &Form,
        is_signed: bool,
        place: Expr,
        mut rest: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (old, ty) = (rest.split_off(form.operands()), Type::Scalar(place.ty.component(0)));
        let mut arguments = vec![place];
        for mut operand in rest {
            if operand.ty.component(0).is_float() && !ty.component(0).is_float() && ty.bytes() == 4 {
                if form.atomic == Atomic::Exchange {
                    self.doubt("compilers differ on whether an atomic exchange converts a float");
                }
                // Whatever the type of the place.
                let whole = if form.orders() { Scalar::Int } else { Scalar::Uint };
                operand = self.implicit(operand, &Type::Scalar(whole))?;
            }
            arguments.push(self.implicit(operand, &ty)?);
        }
        let atomic = match form.atomic {
            Atomic::UMin if is_signed => Atomic::SMin,
            Atomic::UMax if is_signed => Atomic::SMax,
            other => other,
        };
        let kind = ExprKind::Atomic(atomic, arguments);
        if old.is_empty() {
            return Ok(Expr { kind, ty: Type::Void, span });
        }
        self.by_table("Keep", Expr { kind, ty, span }, old, span)
    }

    fn is_parameter(&self, variable: crate::typed::VariableId) -> bool {
        self.functions.iter().flat_map(|it| &it.parameters).any(|it| it.variable == variable)
    }
}
