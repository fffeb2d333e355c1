//! Local variables: their types, their initialisers, and patterns of them that optimisers must untangle.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{Declarator, Expr, ExprKind, Modifier, Name, Stmt, StmtKind, TypeName};

use crate::Feature;
use crate::generator::Generator;
use crate::scope::{Set, Slot, UNNAMED_STATE, bit, members};
use crate::tree;
use crate::types::{Shape, Ty};

impl Generator<'_> {
    pub(crate) fn integer_scalar(&mut self) -> Scalar {
        if self.uses(Feature::Signed, 45) { Scalar::Int } else { Scalar::Uint }
    }

    pub(crate) fn any_scalar(&mut self) -> Scalar {
        match self.choices.below(8) {
            5 | 6 if self.has(Feature::Floats) => Scalar::Float,
            7 if self.has(Feature::Bools) => Scalar::Bool,
            _ => self.integer_scalar(),
        }
    }

    /// One that a variable may have, which includes the other widths.
    pub(crate) fn variable_scalar(&mut self) -> Scalar {
        self.sized_scalar(40).unwrap_or_else(|| self.any_scalar())
    }

    pub(crate) fn any_width(&mut self) -> u8 {
        if self.uses(Feature::Vectors, 45) { self.choices.between(2, 4) as u8 } else { 1 }
    }

    pub(crate) fn numeric_type(&mut self) -> Ty {
        Ty::Numeric(self.variable_scalar(), self.any_width())
    }

    pub(crate) fn any_type(&mut self) -> Ty {
        // The first aggregate is the constant buffer's.
        match self.choices.among(self.types.aggregates().skip(1)) {
            Some(ty) if self.choices.chance(45) => ty,
            _ => self.numeric_type(),
        }
    }

    pub(crate) fn has_room(&self) -> bool {
        self.scope.has_room() && self.lines_left() >= 2
    }

    pub(crate) fn declaration(&mut self, block: &mut Vec<Stmt>) {
        let ty = self.any_type();
        if self.uses(Feature::StaticLocals, 30) && self.scope.can_write(UNNAMED_STATE) {
            return self.static_local(ty, block);
        }
        let constant = self.uses(Feature::Constants, 25);
        let name = self.local_name('v', Set::MAX);
        let unset = !constant && self.uses(Feature::UnsetReads, 40);
        let value = (!unset).then(|| self.full(4, |generator| generator.initializer(ty)));
        let is_precise = self.has(Feature::Precise) && matches!(ty, Ty::Numeric(it, _) if it.is_float());
        let modifier = constant.then_some(Modifier::Const).or(is_precise.then_some(Modifier::Precise));
        self.add_local(modifier.as_slice(), name, ty, value, block);
    }

    fn static_local(&mut self, ty: Ty, block: &mut Vec<Stmt>) {
        self.full(0, |generator| generator.scope.note_write(UNNAMED_STATE));
        let (name, value) = (self.fresh_name('g'), self.constant_initializer(ty));
        self.add_local(&[Modifier::Static], name, ty, Some(value), block);
    }

    /// A new name, or that of one of `candidates` in an outer block, which is hidden from here on.
    pub(crate) fn local_name(&mut self, letter: char, candidates: Set) -> Name {
        let outer: Set = candidates
            & self.scope.writable()
            & (bit(self.frame.first_local) - 1)
            & !self.scope.shared()
            & !self.twins()
            & !self.scope.resources;
        // A loop's body may not redeclare what its header declares, and counters are frozen.
        if self.uses(Feature::Shadowing, 50)
            && self.frame.blocks > 0
            && let Some(slot) = self.choices.among(members(outer))
        {
            self.scope.hidden |= bit(slot);
            return self.scope.variables[slot].name.clone();
        }
        self.fresh_name(letter)
    }

    pub(crate) fn add_local(
        &mut self,
        modifiers: &[Modifier],
        name: Name,
        ty: Ty,
        value: Option<Expr>,
        block: &mut Vec<Stmt>,
    ) -> Slot {
        let (mut base, mut declarator) = self.types.spell(ty, name.clone());
        if let (Some(length), Some(ExprKind::List(_))) =
            (declarator.dimensions.first_mut(), value.as_ref().map(|value| &value.kind))
            && self.uses(Feature::ImplicitLengths, 60)
        {
            *length = None;
        }
        // A vector operand would end short-circuiting, and would make overloads ambiguous.
        if let TypeName::Scalar(scalar) = base
            && self.rules.short_circuits == Some(false)
            && declarator.dimensions.is_empty()
            && !self.has(Feature::Overloads)
            && self.uses(Feature::OneVectors, 60)
        {
            base = TypeName::Vector(scalar, 1);
        }
        let declaration =
            tree::declaration(modifiers, base, [Declarator { initializer: value, ..declarator }]);
        self.emit(block, StmtKind::Declaration(declaration).into());
        self.declare(name, ty, !modifiers.contains(&Modifier::Const))
    }

    pub(crate) fn initializer(&mut self, ty: Ty) -> Expr {
        match ty {
            Ty::Aggregate(_) if self.choices.chance(35) && self.can_read(ty) => self.expression(ty),
            Ty::Aggregate(_) if self.types.is_integral(ty) && self.uses(Feature::RaggedInitializers, 60) => {
                self.ragged_list(ty)
            }
            Ty::Aggregate(_) => {
                let list = self.list(ty, &mut Self::converted_part);
                if self.uses(Feature::FlatInitializers, 60) {
                    ExprKind::List(flatten(list)).into()
                } else {
                    list
                }
            }
            Ty::Numeric(_, width @ 2..) if self.choices.chance(10) => {
                ExprKind::List((0..width).map(|_| self.expression(ty.with_width(1))).collect()).into()
            }
            Ty::Numeric(..) => self.converted(ty),
        }
    }

    /// A list counts components, so a part of one may change its sign but not its width.
    fn converted_part(&mut self, ty: Ty) -> Expr {
        let other = ty.is_integer() && self.uses(Feature::ImplicitConversions, 15);
        self.expression(if other { ty.other_sign() } else { ty })
    }

    pub(crate) fn constant_initializer(&mut self, ty: Ty) -> Expr {
        self.list(ty, &mut |generator, ty| {
            let operators = if ty.is_integer() && generator.uses(Feature::Folding, 40) { 2 } else { 0 };
            generator.full(operators, |generator| generator.constant(|generator| generator.expression(ty)))
        })
    }

    /// Nested braces around one `leaf` for each scalar or vector.
    fn list(&mut self, ty: Ty, leaf: &mut impl FnMut(&mut Self, Ty) -> Expr) -> Expr {
        let Ty::Aggregate(index) = ty else { return leaf(self, ty) };
        let parts = match self.types.shape(index) {
            Shape::Array { element, length } => (0..length).map(|_| self.list(element, leaf)).collect(),
            Shape::Struct { fields, count } => {
                fields[..count].iter().map(|&field| self.list(field, leaf)).collect()
            }
        };
        ExprKind::List(parts).into()
    }

    pub(crate) fn can_declare_late(&self) -> bool {
        self.has_room() && self.lines_left() >= 5
    }

    /// `T v; if (c) v = a; else v = b;`
    pub(crate) fn late_initializer(&mut self, block: &mut Vec<Stmt>) {
        let (name, ty) = (self.fresh_name('v'), self.numeric_type());
        let condition = self.full(2, Self::condition);
        let [then, otherwise] = [(); 2].map(|()| {
            let value = self.full(3, |generator| generator.converted(ty));
            Box::new(tree::run(tree::assign(tree::name(name.clone()), value)))
        });
        self.add_local(&[], name, ty, None, block);
        self.budget.lines += 4;
        block.push(StmtKind::If { condition, then, otherwise: Some(otherwise) }.into());
    }

    /// Declares several variables at once. They stay live until their block hashes them.
    pub(crate) fn pressure(&mut self, block: &mut Vec<Stmt>) {
        let ty = Ty::Numeric(self.integer_scalar(), self.any_width());
        let declarators: Vec<Declarator> = (0..self.choices.between(3, 5))
            .map(|_| {
                let value = self.full(1, |generator| generator.expression(ty));
                let name = self.fresh_name('v');
                self.declare(name.clone(), ty, true);
                Declarator { initializer: Some(value), ..tree::declarator(name) }
            })
            .collect();
        self.emit(
            block,
            StmtKind::Declaration(tree::declaration(&[], self.types.name(ty), declarators)).into(),
        );
    }

    pub(crate) fn can_copy(&self) -> bool {
        self.has_room() && self.has_writable()
    }

    /// Copies a variable and then changes a part of one of the two.
    pub(crate) fn stale_copy(&mut self, block: &mut Vec<Stmt>) {
        let Some(original) = self.choices.among(members(self.scope.writable())) else { return };
        let ty = self.scope.variables[original].ty;
        let (name, value) = (self.fresh_name('v'), self.full(0, |generator| generator.read(original)));
        let copy = self.add_local(&[], name, ty, Some(value), block);
        let (changed, part) = (self.choices.pick(&[original, copy]), self.part_of(ty));
        let store = self.full(2, |generator| generator.assign_within(changed, part));
        self.emit(block, tree::run(store));
    }

    pub(crate) fn can_shuffle(&self) -> bool {
        self.can_copy() && self.frame.loops > 0
    }

    /// `T v = a; a = b; b = v;`, with two places or three. In a loop, their phis depend on each other.
    pub(crate) fn shuffle(&mut self, block: &mut Vec<Stmt>) {
        let Some(ty) = self.writable_type() else { return };
        let count = self.choices.between(2, 3);
        let places: Vec<Expr> = (0..count)
            .map(|_| {
                let slot = self.writable_holder(ty);
                self.fixed_place(slot, ty)
            })
            .collect();
        let name = self.fresh_name('v');
        self.add_local(&[], name.clone(), ty, Some(places[0].clone()), block);
        let sources = places[1..].iter().cloned().chain([tree::name(name)]);
        for (place, source) in places.iter().zip(sources) {
            self.emit(block, tree::run(tree::assign(place.clone(), source)));
        }
    }
}

/// The leaves of nested lists.
fn flatten(list: Expr) -> Vec<Expr> {
    match list.kind {
        ExprKind::List(parts) => parts.into_iter().flat_map(flatten).collect(),
        _ => vec![list],
    }
}
