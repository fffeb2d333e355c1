//! Structs and arrays taken as flat rows of components: casts, and initialisers that ignore their shape.
//!
//! Only those of whole integers take part, since those convert exactly.

use hlslsmith_hlsl::syntax::{Expr, ExprKind};

use crate::generator::Generator;
use crate::tree;
use crate::types::Ty;

impl Generator<'_> {
    /// The types of the structs and arrays that can be read here and have an acceptable size.
    fn rows(&self, fits: impl Fn(u32) -> bool) -> Vec<Ty> {
        let usable = |&ty: &Ty| self.types.is_integral(ty) && fits(self.types.size(ty)) && self.can_read(ty);
        self.types.aggregates().filter(|&ty| self.types.matrix(ty).is_none()).filter(usable).collect()
    }

    pub(crate) fn can_reshape(&self, ty: Ty) -> bool {
        self.types.is_integral(ty) && !self.rows(|size| size >= self.types.size(ty)).is_empty()
    }

    /// A cast to or from a struct or an array.
    pub(crate) fn reshape(&mut self, ty: Ty) -> Expr {
        let (size, scalar) = (self.types.size(ty), self.integer_scalar());
        let is_aggregate = matches!(ty, Ty::Aggregate(_));
        let source = match self.choices.below(3) {
            1 if is_aggregate && self.rules.cast_fills_aggregate => Ty::Numeric(scalar, 1),
            2 if is_aggregate && (2..=4).contains(&size) => Ty::Numeric(scalar, size as u8),
            _ => self.choices.pick(&self.rows(|other| other >= size)),
        };
        tree::cast(self.types.name(ty), self.expression(source))
    }

    /// A list with as many components as `ty`, whose parts may straddle its elements and fields.
    pub(crate) fn ragged_list(&mut self, ty: Ty) -> Expr {
        let (mut left, mut parts) = (self.types.size(ty), Vec::new());
        while left > 0 {
            let part = match self.choices.among(self.rows(|size| size <= left).into_iter()) {
                Some(row) if self.choices.chance(40) => row,
                _ => Ty::Numeric(self.integer_scalar(), self.choices.between(1, left.min(4)) as u8),
            };
            left -= self.types.size(part);
            parts.push(self.expression(part));
        }
        ExprKind::List(parts).into()
    }
}
