//! Places, and the expressions that store to them.
//!
//! One walk from a variable down to a part of the wanted type serves reads, assignments, increments and `out`
//! arguments alike, so that each of them meets every kind of place.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Name, Step};

use crate::Feature;
use crate::generator::Generator;
use crate::scope::{Set, Slot, members};
use crate::tree;
use crate::types::{FIELDS, Shape, Ty};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
    /// A write through indices that are constant.
    FixedWrite,
}

impl Generator<'_> {
    /// The members of `set` that have a place of type `ty`.
    pub(crate) fn holding(&self, set: Set, ty: Ty) -> impl Iterator<Item = Slot> + Clone + use<'_> {
        let (types, variables) = (&self.types, &self.scope.variables);
        members(set).filter(move |&slot| types.holds(variables[slot].ty, ty))
    }

    pub(crate) fn can_read(&self, ty: Ty) -> bool {
        self.holding(self.scope.readable(), ty).next().is_some()
    }

    pub(crate) fn can_store(&self, ty: Ty) -> bool {
        self.holding(self.scope.writable(), ty).next().is_some()
    }

    /// A member of `set` with a place of type `ty`.
    pub(crate) fn holder(&mut self, set: Set, ty: Ty) -> Option<Slot> {
        let count = self.holding(set, ty).count() as u32;
        let position = self.choices.below(count.max(1));
        self.holding(set, ty).nth(position as usize)
    }

    pub(crate) fn writable_holder(&mut self, ty: Ty) -> Slot {
        self.holder(self.scope.writable(), ty).expect("the precondition found one")
    }

    /// The type of a place within a variable of type `ty`.
    pub(crate) fn part_of(&mut self, ty: Ty) -> Ty {
        match ty {
            Ty::Numeric(_, width) => ty.with_width(width - self.choices.below(width.into()) as u8),
            Ty::Aggregate(_) if self.choices.chance(20) => ty,
            Ty::Aggregate(index) => {
                let part = match self.types.shape(index) {
                    Shape::Array { element, .. } => element,
                    Shape::Struct { fields, count } => self.choices.pick(&fields[..count]),
                };
                self.part_of(part)
            }
        }
    }

    /// A place of type `wanted` in a variable. It counts as a read, so the caller notes any write.
    pub(crate) fn place(&mut self, slot: Slot, wanted: Ty, access: Access) -> Expr {
        let variable = self.read(slot);
        let ty = self.scope.variables[slot].ty;
        // In a method, the object's fields are variables.
        let is_field = FIELDS.contains(&self.scope.variables[slot].name.as_str());
        let is_struct = is_field || matches!(ty, Ty::Aggregate(_)) && self.types.array(ty).is_none();
        let is_fixed = access == Access::Write && is_struct && !self.rules.allows_field_index_store;
        self.select(variable, ty, wanted, if is_fixed { Access::FixedWrite } else { access })
    }

    /// Walks from `base`, of type `ty`, to a part of type `wanted`. A read may repeat components.
    pub(crate) fn select(&mut self, base: Expr, ty: Ty, wanted: Ty, access: Access) -> Expr {
        let index = match ty {
            Ty::Numeric(_, width) => return self.components(base, width, wanted.width(), access),
            Ty::Aggregate(_) if ty == wanted => return base,
            Ty::Aggregate(index) => index,
        };
        let matrix = self.types.matrix(ty);
        let may_swizzle = access == Access::Read || self.has(Feature::MatrixSwizzleStores);
        if let Some((_, matrix)) = matrix.filter(|_| self.choices.chance(35) && may_swizzle) {
            return self.matrix_swizzle(base, matrix, wanted.width(), access);
        }
        match self.types.shape(index) {
            Shape::Array { element, length } => {
                let is_fixed =
                    access == Access::Write && matrix.is_some() && !self.rules.allows_vector_index_store;
                let position = self.position(length, access != Access::FixedWrite && !is_fixed);
                self.select(tree::index(base, position), element, wanted, access)
            }
            Shape::Struct { fields, count } => {
                let needed = match (wanted, access) {
                    (Ty::Numeric(..), Access::Read) => wanted.with_width(1),
                    _ => wanted,
                };
                let holding = (0..count).filter(|&field| self.types.holds(fields[field], needed));
                let field = self.choices.among(holding).expect("the struct holds the wanted type");
                self.select(tree::member(base, FIELDS[field]), fields[field], wanted, access)
            }
        }
    }

    fn position(&mut self, length: u32, may_vary: bool) -> Expr {
        if self.uses(Feature::RunTimeIndex, 45) && may_vary {
            let scalar = self.integer_scalar();
            let ty = Ty::Numeric(scalar, 1);
            let index =
                if self.uses(Feature::Increment, 20) && self.can_store(ty) && self.budget.operators > 0 {
                    self.budget.operators -= 1;
                    let step = self.increment(ty);
                    let step = self.as_operand(step, ty);
                    self.confine(step, scalar, length - 1)
                } else {
                    self.bounded(ty, length - 1)
                };
            // An `int1` is no index.
            if self.has(Feature::OneVectors) { tree::cast(tree::numeric(scalar, 1), index) } else { index }
        } else {
            tree::int(self.choices.below(length) as i32)
        }
    }

    /// Takes `count` components from a scalar or vector that has `width`.
    fn components(&mut self, base: Expr, width: u8, count: u8, access: Access) -> Expr {
        if width == count && !self.choices.chance(if width == 1 { 1 } else { 35 }) {
            return base;
        }
        if width > 1 && count == 1 && self.choices.chance(15) {
            let position =
                self.position(width.into(), access == Access::Read || self.rules.allows_vector_index_store);
            return tree::index(base, position);
        }
        let chains =
            if access == Access::Read { Feature::SwizzleChains } else { Feature::StoredSwizzleChains };
        if width > 1 && self.uses(chains, 25) {
            let between = self.choices.between(count.clamp(2, width).into(), width.into()) as u8;
            let base = self.swizzle(base, width, between, access);
            return self.swizzle(base, between, count, access);
        }
        self.swizzle(base, width, count, access)
    }

    fn swizzle(&mut self, base: Expr, width: u8, count: u8, access: Access) -> Expr {
        let mut order = [0, 1, 2, 3];
        for position in 0..count {
            if access != Access::Read {
                order.swap(
                    position.into(),
                    self.choices.between(position.into(), u32::from(width) - 1) as usize,
                );
            } else {
                order[usize::from(position)] = self.choices.below(width.into()) as u8;
            }
        }
        let components = order.into_iter().take(count.into());
        if self.has(Feature::ColorSwizzles) {
            return tree::member(
                base,
                components.map(|index| ['r', 'g', 'b', 'a'][usize::from(index)]).collect::<Name>(),
            );
        }
        tree::swizzle(base, components)
    }

    /// A place that the caller may write, and that is the same each time it is named.
    pub(crate) fn fixed_place(&mut self, slot: Slot, ty: Ty) -> Expr {
        self.full(0, |generator| {
            generator.scope.note_write(slot);
            generator.constant(|generator| generator.place(slot, ty, Access::Write))
        })
    }

    pub(crate) fn assignment(&mut self, ty: Ty) -> Expr {
        let slot = self.writable_holder(ty);
        self.assign_within(slot, ty)
    }

    pub(crate) fn assign_within(&mut self, slot: Slot, ty: Ty) -> Expr {
        self.store_within(slot, ty, |generator, place| tree::assign(place, generator.converted(ty)))
    }

    /// Whether the next compound assignment computes in another type than its target's.
    pub(crate) fn mixes_compound(&mut self, percent: u32) -> bool {
        self.uses(Feature::MixedCompounds, percent) && self.rules.widens_compounds
    }

    pub(crate) fn compound(&mut self, ty: Ty) -> Expr {
        use BinaryOp::{
            Add, BitAnd, BitOr, BitXor, Divide, Multiply, Remainder, ShiftLeft, ShiftRight, Subtract,
        };
        let divisor = if self.mixes_compound(30) { ty.other_sign() } else { ty };
        let has_remainder = ty.scalar() == Scalar::Uint || divisor != ty || self.has_signed_remainder();
        let op = match self.choices.below(12) {
            11 if self.has(Feature::Division) && has_remainder => Remainder,
            10 | 11 if self.has(Feature::Division) => Divide,
            9 if self.has(Feature::Shift) => self.choices.pick(&[ShiftLeft, ShiftRight]),
            6..9 if self.has(Feature::Bitwise) => self.choices.pick(&[BitXor, BitXor, BitOr, BitAnd]),
            _ => self.choices.pick(&[Add, Add, Subtract, Multiply]),
        };
        let slot = self.writable_holder(ty);
        self.store_within(slot, ty, |generator, place| {
            let value = match op {
                ShiftLeft | ShiftRight => generator.shift_count(ty),
                Divide | Remainder => generator.divisor(op, divisor),
                _ => {
                    let operand = generator.operand_type(op, ty);
                    let is_mixed = operand == ty && divisor != ty;
                    let value = generator.expression(if is_mixed { divisor } else { operand });
                    if !is_mixed {
                        return generator.update(op, place, value, ty);
                    }
                    value
                }
            };
            tree::compound(op, place, value)
        })
    }

    pub(crate) fn increment(&mut self, ty: Ty) -> Expr {
        use Step::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
        let step = self.choices.pick(&[PostIncrement, PreIncrement, PostDecrement, PreDecrement]);
        let slot = self.writable_holder(ty);
        self.store_within(slot, ty, |generator, place| generator.nudge(step, place, ty))
    }

    /// The store comes after its own operands, so they may read the variable. They write it only where the dialect
    /// orders them.
    pub(crate) fn store_within(
        &mut self,
        slot: Slot,
        ty: Ty,
        store: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let before = self.scope.pending;
        let place = self.place(slot, ty, Access::Write);
        let has_no_index = matches!(place.kind, ExprKind::Name(_));
        // An aggregate may be found first and copied only after the indices have run.
        let is_read_first = matches!(ty, Ty::Numeric(..)) || self.rules.orders_arguments;
        let orders =
            self.rules.orders_operands && (self.rules.value_runs_first && is_read_first || has_no_index);
        let store = self.in_turn(orders, before, |generator| store(generator, place));
        self.scope.note_write(slot);
        store
    }
}
