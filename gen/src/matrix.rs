//! Matrices. A variable is an array of rows to all other builders, so this file adds only what an array lacks.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Modifier, Name, Stmt, TypeName};
use hlslsmith_hlsl::{Matrix, Scalar};

use crate::generator::Generator;
use crate::place::Access;
use crate::types::{Ty, UINT};
use crate::{Feature, tree};

/// A product of two matrices of such floats stays exact.
const LARGEST_FACTOR: u32 = 7;

impl Generator<'_> {
    pub(crate) fn define_matrix(&mut self) {
        let drawn = Some(self.variable_scalar()).filter(|&it| it != Scalar::Bool && self.choices.chance(50));
        let scalar = match drawn.unwrap_or(Scalar::Uint) {
            scalar if scalar.is_float() || self.has(Feature::IntegerMatrices) => scalar,
            _ if self.has(Feature::Floats) => Scalar::Float,
            _ => return,
        };
        let (rows, columns) = (self.side(), self.side());
        self.types.add_matrix(scalar, rows, columns.min(12 / rows));
    }

    /// The shader's matrix type, now and then, if a buffer may hold it.
    pub(crate) fn stored_matrix(&mut self) -> Option<Ty> {
        let is_storable = |&ty: &Ty| {
            self.types.matrix(ty).is_some_and(|(scalar, matrix)| {
                scalar.is_plain()
                    && (scalar.is_float() || self.has(Feature::StoredIntegerMatrices))
                    && (matrix.rows <= matrix.columns || self.has(Feature::TallMatrices))
            })
        };
        let matrix = self.types.aggregates().find(is_storable);
        matrix.filter(|_| self.uses(Feature::StoredMatrices, 70))
    }

    /// For a member of a buffer or a struct.
    pub(crate) fn order(&mut self, ty: Ty) -> &'static [Modifier] {
        if self.types.matrix(ty).is_none() {
            return &[];
        }
        self.choices.pick(&[&[][..], &[Modifier::RowMajor], &[Modifier::ColumnMajor]])
    }

    fn side(&mut self) -> u8 {
        self.choices.between(2, 4) as u8
    }

    /// Such as `m._m10_m01`. Only a read may repeat a component.
    pub(crate) fn matrix_swizzle(&mut self, base: Expr, matrix: Matrix, count: u8, access: Access) -> Expr {
        let (mut left, is_from_zero) = (Vec::from_iter(0..matrix.size() as u8), self.choices.chance(50));
        let component = |_| {
            let position = self.choices.below(left.len() as u32) as usize;
            let at = if access == Access::Read { left[position] } else { left.swap_remove(position) };
            let (row, column) = (at / matrix.columns, at % matrix.columns);
            if is_from_zero { format!("_m{row}{column}") } else { format!("_{}{}", row + 1, column + 1) }
        };
        tree::member(base, (0..count).map(component).collect::<Name>())
    }

    /// The shader's matrix type, if no arithmetic on it can overflow or round.
    fn wrapping_matrix(&self) -> Option<(Ty, Matrix)> {
        self.types
            .aggregates()
            .find_map(|ty| Some((ty, self.types.matrix(ty).filter(|(it, _)| *it == Scalar::Uint)?.1)))
    }

    pub(crate) fn can_update_matrix(&self) -> bool {
        self.wrapping_matrix().is_some_and(|(ty, _)| self.can_store(ty))
    }

    pub(crate) fn matrix_update(&mut self, block: &mut Vec<Stmt>) {
        let (ty, Matrix { rows, columns, .. }) = self.wrapping_matrix().expect("the precondition found one");
        let (op, slot) = (
            self.choices.pick(&[BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply]),
            self.writable_holder(ty),
        );
        let update = self.full(2, |generator| {
            generator.store_within(slot, ty, |generator, place| {
                let is_scalar = generator.choices.chance(30);
                tree::compound(
                    op,
                    place,
                    if is_scalar {
                        generator.expression(UINT)
                    } else {
                        generator.matrix(Scalar::Uint, rows, columns)
                    },
                )
            })
        });
        self.emit(block, tree::run(update));
    }

    fn multiplies_integers(&self) -> bool {
        self.has(Feature::IntegerMul) && self.has(Feature::IntegerMatrices)
    }

    pub(crate) fn can_multiply(&self, _: Ty) -> bool {
        self.has(Feature::Floats) || self.multiplies_integers()
    }

    pub(crate) fn matrix_product(&mut self, ty: Ty) -> Expr {
        let wraps = self.multiplies_integers() && (!self.has(Feature::Floats) || self.choices.chance(40));
        let (scalar, inner, width) =
            (if wraps { Scalar::Uint } else { Scalar::Float }, self.side(), ty.width().max(2));
        let product = match self.choices.below(3) {
            0 => tree::call("mul", [self.matrix_row(scalar, inner), self.matrix(scalar, inner, width)]),
            1 => tree::call("mul", [self.matrix(scalar, width, inner), self.matrix_row(scalar, inner)]),
            _ => {
                let product =
                    tree::call("mul", [self.matrix(scalar, 2, inner), self.matrix(scalar, inner, width)]);
                tree::index(product, tree::int(self.choices.below(2) as i32))
            }
        };
        tree::cast(self.types.name(ty), if ty.width() == 1 { tree::member(product, "y") } else { product })
    }

    fn matrix_row(&mut self, scalar: Scalar, width: u8) -> Expr {
        let ty = UINT.with_width(width);
        if scalar == Scalar::Uint {
            self.expression(ty)
        } else {
            tree::cast(tree::numeric(scalar, width), self.bounded(ty, LARGEST_FACTOR))
        }
    }

    /// A variable, a corner of one, a transposition or a constructor.
    fn matrix(&mut self, scalar: Scalar, rows: u8, columns: u8) -> Expr {
        let (name, is_turned) =
            (|rows, columns| TypeName::Matrix(scalar, Matrix::new(rows, columns)), self.choices.chance(30));
        let (rows, columns) = if is_turned { (columns, rows) } else { (rows, columns) };
        let fits = |&(ty, own): &(Ty, Matrix)| {
            scalar == Scalar::Uint && own.rows >= rows && own.columns >= columns && self.can_read(ty)
        };
        let matrix = match self.wrapping_matrix().filter(fits) {
            Some((ty, own)) if own == Matrix::new(rows, columns) => self.variable(ty),
            Some((ty, _)) => tree::cast(name(rows, columns), self.variable(ty)),
            None => ExprKind::Construct(
                name(rows, columns),
                (0..rows).map(|_| self.matrix_row(scalar, columns)).collect(),
            )
            .into(),
        };
        if is_turned { tree::call("transpose", [matrix]) } else { matrix }
    }
}
