//! Expressions of a wanted type, and the forms that exist for every type.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{Expr, ExprKind};

use crate::boolean::COMPARISONS;
use crate::generator::Generator;
use crate::place::Access;
use crate::scope::members;
use crate::statement::ATTEMPTS;
use crate::types::{BOOL, Ty};
use crate::{Feature, float, sized, tree};

pub(crate) const EDGE_VALUES: &[u32] = &[
    0,
    1,
    2,
    3,
    31,
    32,
    33,
    255,
    256,
    0xffff,
    0x1_0000,
    0x100_0001,
    0x7fff_ffff,
    0x8000_0000,
    0x8000_0001,
    0xffff_fffe,
    0xffff_ffff,
];

impl Generator<'_> {
    /// An expression of exactly this type. An array must be one that [`can_read`](Self::can_read).
    pub(crate) fn expression(&mut self, ty: Ty) -> Expr {
        if self.budget.operators > 0 && self.types.array(ty).is_none() && self.choices.chance(80) {
            self.budget.operators -= 1;
            for _ in 0..ATTEMPTS {
                match self.swarm.expressions(ty).draw(&mut self.choices) {
                    Some(rule) if (rule.applies)(self, ty) => {
                        let built = (rule.build)(self, ty);
                        let built = self.as_operand(built, ty);
                        return if self.may_fold(&built, ty) { built } else { self.variable(ty) };
                    }
                    _ => {}
                }
            }
        }
        let variables = if self.has(Feature::ManyLiterals) { 45 } else { 82 };
        if matches!(ty, Ty::Numeric(..)) && !self.choices.chance(variables) {
            self.literal(ty)
        } else {
            self.variable(ty)
        }
    }

    /// False if `expr` is a constant whose folding this case leaves untested.
    fn may_fold(&self, expr: &Expr, ty: Ty) -> bool {
        let feature = match &expr.kind {
            ExprKind::Binary(op, ..) if ty.is_vector() && COMPARISONS.contains(op) => {
                Feature::FoldedComparisons
            }
            ExprKind::Call(name, _) if name == "asint" || name == "asuint" => Feature::FoldedBitCasts,
            _ => return true,
        };
        self.has(feature) || !self.is_constant(expr)
    }

    pub(crate) fn is_constant(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => {
                members(self.globals.constants).any(|slot| self.scope.variables[slot].name == name)
            }
            _ => hlslsmith_hlsl::walk::operands(expr).into_iter().all(|child| self.is_constant(child)),
        }
    }

    /// A read of some place, converted if none has the right type.
    pub(crate) fn variable(&mut self, ty: Ty) -> Expr {
        let component = if ty.is_vector() && self.choices.chance(25) { ty.with_width(1) } else { ty };
        if let Some(slot) = self.holder(self.scope.readable(), component) {
            return self.place(slot, ty, Access::Read);
        }
        match ty {
            Ty::Aggregate(_) => tree::cast(self.types.name(ty), tree::int(0)),
            _ if !self.is_run_time() => self.literal(ty),
            BOOL => self.lane_test(ty),
            Ty::Numeric(Scalar::Bool, _) => self.comparison(ty),
            _ if !ty.is_integer() => self.cast(ty),
            // The constant buffer has a `uint` of every width.
            Ty::Numeric(..) => tree::cast(self.types.name(ty), self.variable(ty.with_scalar(Scalar::Uint))),
        }
    }

    pub(crate) fn literal(&mut self, ty: Ty) -> Expr {
        self.each_component(ty, |generator| match ty.scalar() {
            Scalar::Bool => tree::boolean(generator.choices.chance(50)),
            Scalar::Float => tree::float(float::storable(&mut generator.choices)),
            scalar if !scalar.is_plain() => generator.sized_literal(scalar),
            scalar => tree::number(scalar, generator.integer_value(scalar)),
        })
    }

    pub(crate) fn integer_value(&mut self, scalar: Scalar) -> u32 {
        match self.choices.below(10) {
            9 if self.has(Feature::EdgeValues) => self.choices.word(),
            7 | 8 if self.has(Feature::EdgeValues) => self.choices.pick(EDGE_VALUES),
            5 | 6 if scalar == Scalar::Int => self.choices.between(1, 9).wrapping_neg(),
            4 => self.choices.below(64),
            _ => self.choices.below(10),
        }
    }

    /// A scalar, or a vector made of one scalar for each component.
    pub(crate) fn each_component(&mut self, ty: Ty, mut component: impl FnMut(&mut Self) -> Expr) -> Expr {
        match ty.numeric() {
            (_, 1) => component(self),
            (scalar, width) => {
                tree::construct(scalar, width, (0..width).map(|_| component(self)).collect::<Vec<_>>())
            }
        }
    }

    /// An expression for a context that converts it to `ty`.
    pub(crate) fn converted(&mut self, ty: Ty) -> Expr {
        self.converted_under(ty, Feature::Truncation)
    }

    /// The context may drop components if `truncation` is on.
    pub(crate) fn converted_under(&mut self, ty: Ty, truncation: Feature) -> Expr {
        let Ty::Numeric(scalar, width) = ty else { return self.expression(ty) };
        if !self.uses(Feature::ImplicitConversions, 25) {
            return self.expression(ty);
        }
        let width = match self.choices.below(4) {
            3 if self.has(truncation) => 4,
            2 => 1,
            _ => width,
        };
        self.convertible(scalar, width)
    }

    /// A value of this width, mostly of another type, whose conversion to `scalar` is defined and exact.
    pub(crate) fn convertible(&mut self, scalar: Scalar, width: u8) -> Expr {
        let source = match self.variable_scalar() {
            Scalar::Int | Scalar::Uint if self.choices.chance(20) => Scalar::Bool,
            source if source == scalar && scalar == Scalar::Uint => Scalar::Int,
            source if source == scalar => Scalar::Uint,
            source => source,
        };
        let ty = Ty::Numeric(source, width);
        if source.is_float() {
            let is_exact = source == Scalar::Float && scalar.is_plain();
            let value = if is_exact { self.exact_float(ty) } else { self.expression(ty) };
            let takes_negatives =
                scalar.is_float() || scalar == Scalar::Bool || scalar.is_signed() && !scalar.is_minimum();
            return if takes_negatives { value } else { tree::call("abs", [value]) };
        }
        match scalar {
            _ if source == Scalar::Bool => self.expression(ty),
            Scalar::Bool => self.bounded(ty, 3),
            Scalar::Int | Scalar::Uint => self.expression(ty),
            _ if scalar.is_float() => self.bounded(ty, float::STORED_MAGNITUDE),
            _ if scalar.is_minimum() => self.bounded(ty, sized::MOST_IN_MINIMUM),
            _ => tree::typed(self.expression(ty)),
        }
    }

    pub(crate) fn cast(&mut self, ty: Ty) -> Expr {
        let (scalar, width) = ty.numeric();
        match self.choices.below(6) {
            0 | 1 => tree::construct(scalar, width, [self.convertible(scalar, width)]),
            form => {
                let source_width = match form {
                    4 => 1,
                    5 if self.has(Feature::Truncation) => 4,
                    _ => width,
                };
                tree::cast(self.types.name(ty), self.convertible(scalar, source_width))
            }
        }
    }

    pub(crate) fn is_scalar(&self, ty: Ty) -> bool {
        !ty.is_vector()
    }

    pub(crate) fn is_vector(&self, ty: Ty) -> bool {
        ty.is_vector()
    }

    pub(crate) fn constructor(&mut self, ty: Ty) -> Expr {
        let (scalar, width) = ty.numeric();
        let mut parts = Vec::new();
        let (mut left, before) = (width, self.scope.pending);
        while left > 0 {
            let part = self.choices.between(1, left.min(width - 1).into()) as u8;
            let converts = self.uses(Feature::ImplicitConversions, 20);
            parts.push(self.in_turn(self.rules.orders_parts, before, |generator| {
                if converts {
                    generator.convertible(scalar, part)
                } else {
                    generator.expression(ty.with_width(part))
                }
            }));
            left -= part;
        }
        tree::construct(scalar, width, parts)
    }

    pub(crate) fn can_extract(&self, _: Ty) -> bool {
        self.has(Feature::Vectors) || self.has(Feature::Structs)
    }

    /// A part of a larger value that need not be a place.
    pub(crate) fn extract(&mut self, ty: Ty) -> Expr {
        let is_holder = |whole: &Ty| self.types.array(*whole).is_none() && self.types.holds(*whole, ty);
        let may_cast = self.has(Feature::CastFields);
        let holders: Vec<Ty> =
            self.types.aggregates().filter(is_holder).filter(|&it| may_cast || self.can_read(it)).collect();
        let whole = match self.choices.among(holders.into_iter()) {
            Some(whole) if self.choices.chance(50) => whole,
            _ => ty.with_width(self.choices.between(2, 4) as u8),
        };
        self.budget.operators = self.budget.operators.max(1);
        let mut base = self.expression(whole);
        if !may_cast && matches!((whole, &base.kind), (Ty::Aggregate(_), ExprKind::Cast(..))) {
            base = self.variable(whole);
        }
        self.select(base, whole, ty, Access::Read)
    }

    pub(crate) fn conditional(&mut self, ty: Ty) -> Expr {
        let other = if ty.is_integer() { self.lesser_type(ty) } else { ty };
        let arm = |ty| move |generator: &mut Self| generator.expression(ty);
        let (first, second) =
            if self.choices.chance(50) { (arm(ty), arm(other)) } else { (arm(other), arm(ty)) };
        if ty.is_vector() && self.rules.allows_vector_logic && self.choices.chance(40) {
            let condition = self.truth(ty.with_scalar(Scalar::Bool));
            return tree::conditional(condition, self.skippable(first), self.skippable(second));
        }
        self.choice_between(first, second)
    }

    /// A `?:` on a scalar condition.
    pub(crate) fn choice_between(
        &mut self,
        first: impl FnOnce(&mut Self) -> Expr,
        second: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let first = |generator: &mut Self| generator.skippable(first);
        let second = |generator: &mut Self| generator.skippable(second);
        let (condition, (then, otherwise)) = if self.rules.short_circuits == Some(true) {
            self.sequenced(Self::condition, |generator| generator.sequenced(first, second))
        } else {
            (self.condition(), (first(self), second(self)))
        };
        tree::conditional(condition, then, otherwise)
    }

    /// An operand that the compiler can work out by itself.
    pub(crate) fn foldable(&mut self, ty: Ty) -> Expr {
        self.budget.operators += 2;
        self.constant(|generator| generator.expression(ty))
    }

    pub(crate) fn can_run(&self, _: Ty) -> bool {
        self.is_run_time()
    }

    pub(crate) fn comma(&mut self, ty: Ty) -> Expr {
        let (effect, value) = self.sequenced(Self::effect, |generator| generator.expression(ty));
        tree::comma(effect, value)
    }
}
