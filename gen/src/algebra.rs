//! Forms that simplifiers, value numbering and vectorisers have rules for, and near misses of them.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::BinaryOp::{
    Add, And, BitAnd, BitOr, BitXor, Divide, Equal, Multiply, NotEqual, Or, Remainder, ShiftLeft, ShiftRight,
    Subtract,
};
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Stmt, UnaryOp};

use crate::Feature;
use crate::boolean::COMPARISONS;
use crate::expression::EDGE_VALUES;
use crate::generator::Generator;
use crate::tree::{self, binary, call, number, typed, unary};
use crate::types::{Ty, UINT};

impl Generator<'_> {
    pub(crate) fn identity(&mut self, ty: Ty) -> Expr {
        let x = typed(self.pure(|generator| generator.expression(ty)));
        let op = self.choices.pick(&[Add, Subtract, Multiply, BitAnd, BitOr, BitXor]);
        match self.choices.below(8) {
            0 => self.with_itself(op, x, ty),
            form @ (1 | 2) => {
                let left = if form == 1 { x.clone() } else { self.link(x.clone(), ty) };
                let right = self.link(x, ty);
                self.operate(op, left, right, ty)
            }
            _ => (0..self.choices.between(1, 3)).fold(x, |x, _| self.link(x, ty)),
        }
    }

    /// One operation on `x` and at most a constant.
    fn link(&mut self, x: Expr, ty: Ty) -> Expr {
        let scalar = ty.scalar();
        let shape = if self.choices.chance(50) { ty } else { ty.with_width(1) };
        let constant = |generator: &mut Self, values: &[u32]| {
            generator.each_component(shape, |generator| number(scalar, generator.choices.pick(values)))
        };
        match self.choices.below(12) {
            0..5 => {
                let op = self.choices.pick(&[Add, Subtract, Multiply, Multiply, BitAnd, BitOr, BitXor]);
                let other = constant(self, &[0, 1, 1, 2, 3, 8, 255, 0x1_0000, 1 << 31, u32::MAX]);
                let (left, right) = if self.choices.chance(40) { (other, x) } else { (x, other) };
                self.operate(op, left, right, ty)
            }
            5 | 6 => {
                binary(self.choices.pick(&[ShiftLeft, ShiftRight]), x, constant(self, &[0, 1, 4, 16, 31]))
            }
            7 | 8 => {
                let op = if scalar == Scalar::Uint && self.choices.chance(35) { Remainder } else { Divide };
                binary(op, x, constant(self, &[1, 2, 3, 4, 0x1_0000, 1 << 31, 3u32.wrapping_neg()]))
            }
            9 if scalar == Scalar::Int => call("abs", [x]),
            _ => {
                let op = self.choices.pick(&[UnaryOp::Negate, UnaryOp::Negate, UnaryOp::Complement]);
                self.apply(op, x, ty)
            }
        }
    }

    pub(crate) fn bool_identity(&mut self, ty: Ty) -> Expr {
        let integer = ty.with_scalar(self.integer_scalar());
        let comparison = self.choices.pick(COMPARISONS);
        let form = self.choices.below(7);
        if form == 0 {
            let edge = number(integer.scalar(), self.choices.pick(EDGE_VALUES));
            return binary(comparison, self.identity(integer), edge);
        }
        let x = self.pure(|generator| generator.expression(ty));
        let other = match self.choices.below(4) {
            0 => x.clone(),
            1 => unary(UnaryOp::Not, x.clone()),
            _ => self.literal(ty),
        };
        match form {
            1 | 2 => {
                let pivot = number(integer.scalar(), self.choices.pick(&[0, 1, 2, u32::MAX]));
                binary(comparison, tree::cast(self.types.name(integer), x), pivot)
            }
            3 if self.can_combine(ty) => tree::conditional(x, other, self.literal(ty)),
            4 | 5 if self.can_combine(ty) => binary(self.choices.pick(&[And, Or]), other, x),
            _ => binary(self.choices.pick(&[Equal, NotEqual]), x, other),
        }
    }

    pub(crate) fn can_recompute(&self) -> bool {
        self.has_writable() && self.lines_left() >= 3
    }

    /// Hashes one expression twice, around a store that may or may not change it.
    pub(crate) fn recompute(&mut self, block: &mut Vec<Stmt>) {
        let (value, reads) = self.full(3, |generator| {
            (generator.pure(|generator| generator.expression(UINT)), generator.scope.pending.reads)
        });
        let first = self.full(0, |generator| generator.trace_value(|_| value.clone()));
        self.emit(block, tree::run(first));
        let frozen = self.scope.frozen;
        if self.scope.writable() & reads != 0 {
            self.scope.frozen |= self.scope.writable() & !reads;
        }
        self.store(block);
        self.scope.frozen = frozen;
        let second = self.full(0, |generator| generator.trace_value(|_| value));
        self.emit(block, tree::run(second));
    }

    fn writable_vector(&self) -> impl Iterator<Item = Ty> + Clone {
        let vectors =
            (2..=4).flat_map(|width| [Scalar::Uint, Scalar::Int].map(|scalar| Ty::Numeric(scalar, width)));
        vectors.filter(|&ty| self.can_store(ty))
    }

    /// One component of a vector place. A swizzle of a swizzle is a feature of its own.
    fn component(&self, place: Expr, index: u32) -> Expr {
        match place.kind {
            ExprKind::Member(base, letters)
                if !letters.starts_with('_')
                    && letters.len() > 1
                    && !self.has(Feature::StoredSwizzleChains) =>
            {
                tree::member(*base, &letters[index as usize..][..1])
            }
            _ => tree::swizzle(place, [index as u8]),
        }
    }

    pub(crate) fn can_split_vector(&self) -> bool {
        self.lines_left() >= 3 && self.writable_vector().next().is_some()
    }

    /// `v.x = a.y + b.x; v.y = a.x + b.z;`, where a store may read what an earlier one wrote.
    pub(crate) fn split_vector(&mut self, block: &mut Vec<Stmt>) {
        let vectors: Vec<Ty> = self.writable_vector().collect();
        let ty = self.choices.pick(&vectors);
        let slot = self.writable_holder(ty);
        let target = self.fixed_place(slot, ty);
        let op = self.choices.pick(&[None, Some(Add), Some(Multiply), Some(BitXor), Some(Subtract)]);
        let operands = [(); 2].map(|()| match self.choices.below(3) {
            0 => target.clone(),
            _ => self.full(0, |generator| generator.expression(ty)),
        });
        let width = u32::from(ty.width());
        let first = self.choices.below(width);
        for turn in 0..self.choices.between(2, width) {
            let [a, b] =
                operands.clone().map(|vector| tree::swizzle(vector, [self.choices.below(width) as u8]));
            let value = match op {
                Some(op) => self.operate(op, a, b, ty.with_width(1)),
                None => a,
            };
            let component = self.component(target.clone(), (first + turn) % width);
            self.emit(block, tree::run(tree::assign(component, value)));
        }
    }
}
