//! Matrices: their order in buffers, their parts, and the intrinsics that are theirs alone.

use std::sync::OnceLock;

use super::Checker;
use super::call::no_match;
use super::conversion::numeric;
use super::modifier::{Modifiers, Site};
use crate::error::{Result, invalid};
use crate::syntax::{self, Modifier};
use crate::typed::{Expr, ExprKind, Picks};
use crate::{Major, Matrix, Scalar, Span, Type};

/// What decides the order of a matrix that states none.
#[derive(Clone, Copy, Default)]
pub(super) struct Orders {
    pub(super) pragma: Option<Major>,
    /// `-Zpr`.
    pub(super) is_row_major: bool,
}

pub(super) fn picks(components: impl IntoIterator<Item = u8>) -> Picks {
    let mut components = components.into_iter();
    std::array::from_fn(|_| components.next().unwrap_or(0))
}

/// The top left part of a matrix, if `to` is a narrower one. In all other conversions, the first components stay.
pub(super) fn corner(whole: Expr, to: &Type) -> Expr {
    let (Type::Matrix(scalar, from), Some(part)) = (&whole.ty, to.matrix()) else { return whole };
    if part.columns >= from.columns || part.rows > from.rows {
        return whole;
    }
    let kept =
        (0..part.rows).flat_map(|row| (0..part.columns).map(move |column| row * from.columns + column));
    let (picks, ty, span) = (picks(kept), Type::Matrix(*scalar, part), whole.span);
    Expr { kind: ExprKind::Swizzle(Box::new(whole), picks), ty, span }
}

/// Whether a scalar, vector or matrix has all that another needs.
pub(super) fn covers(from: &Type, to: &Type) -> bool {
    let is_line = |matrix: Option<Matrix>| matrix.is_none_or(|it| it.rows == 1 || it.columns == 1);
    match (from.matrix(), to.matrix()) {
        _ if from.size() == 1 || to.size() == 1 => true,
        (Some(from), Some(to)) => from.rows >= to.rows && from.columns >= to.columns,
        (a, b) => from.size() == to.size() || from.size() > to.size() && is_line(a) && is_line(b),
    }
}

/// The components that `_m00_m11` or `_11_22` names.
pub(super) fn components_named(name: &str, matrix: Matrix) -> Option<Vec<u8>> {
    let (prefix, first) = if name.starts_with("_m") { ("_m", b'0') } else { ("_", b'1') };
    let component = |digits: &str| {
        let &[row, column] = digits.as_bytes() else { return None };
        let (row, column) = (row.checked_sub(first)?, column.checked_sub(first)?);
        (row < matrix.rows && column < matrix.columns).then(|| row * matrix.columns + column)
    };
    name.strip_prefix(prefix)?
        .split(prefix)
        .map(component)
        .collect::<Option<Vec<_>>>()
        .filter(|all| all.len() <= 4)
}

/// For an `A` of `rows` by `inner` and a `B` of `inner` by `columns`. `R` is the result.
fn product(rows: u8, inner: u8, columns: u8) -> &'static syntax::Function {
    static ALL: [OnceLock<syntax::Function>; 64] = [const { OnceLock::new() }; 64];
    ALL[usize::from(16 * (rows - 1) + 4 * (inner - 1) + columns - 1)].get_or_init(|| {
        let column = |column| (0..inner).map(|row| format!("_m{row}{column}")).collect::<String>();
        let parts: Vec<_> = (0..rows * columns)
            .map(|at| format!("dot(a[{}], b.{})", at / columns, column(at % columns)))
            .collect();
        let text = format!("R mul{rows}x{inner}x{columns}(A a, B b) {{ return R({}); }}", parts.join(", "));
        crate::parse::built_in_function(&text, &["A", "B", "R"])
    })
}

fn determinant(side: u8) -> &'static syntax::Function {
    /// Expands along the first of the rows that are left.
    fn minor(side: u8, columns: &[u8]) -> String {
        let row = side - columns.len() as u8;
        let term = |(index, column): (usize, &u8)| {
            let rest = [&columns[..index], &columns[index + 1..]].concat();
            let factor = if rest.is_empty() { String::new() } else { format!(" * ({})", minor(side, &rest)) };
            format!("{} m._m{row}{column}{factor}", if index == 0 { "" } else { [" +", " -"][index % 2] })
        };
        columns.iter().enumerate().map(term).collect()
    }
    static ALL: [OnceLock<syntax::Function>; 4] = [const { OnceLock::new() }; 4];
    ALL[usize::from(side - 1)].get_or_init(|| {
        let text =
            format!("R determinant{side}(A m) {{ return {}; }}", minor(side, &[0, 1, 2, 3][..side.into()]));
        crate::parse::built_in_function(&text, &["A", "R"])
    })
}

impl Checker<'_> {
    /// Settles the order of the matrices that a declaration makes. A typedef leaves it open unless a pragma says.
    pub(super) fn ordered(
        &mut self,
        ty: Type,
        modifiers: Modifiers<'_>,
        site: Site,
        span: Span,
    ) -> Result<Type> {
        let stated = [(Modifier::RowMajor, Major::Row), (Modifier::ColumnMajor, Major::Column)];
        let stated =
            stated.into_iter().find(|(modifier, _)| modifiers.has(*modifier)).map(|(_, major)| major);
        let Some(Matrix { major: own, .. }) = ty.innermost().matrix() else {
            return if stated.is_some() { invalid("only a matrix has an order", span) } else { Ok(ty) };
        };
        if own.zip(stated).is_some_and(|(own, stated)| own != stated) {
            self.refuse("an order that contradicts its typedef's", span);
        }
        let is_final = matches!(site, Site::Global | Site::Field) && !modifiers.has(Modifier::Typedef);
        // A pragma does not reach into an array that a typedef has made.
        let pragma = self.orders.pragma.filter(|_| ty.matrix().is_some());
        let major = stated.or(own).or(pragma).or(is_final.then(|| self.usual_order()));
        Ok(self.with_order(ty, major))
    }

    pub(super) fn usual_order(&self) -> Major {
        if self.orders.is_row_major { Major::Row } else { Major::Column }
    }

    pub(super) fn with_order(&mut self, ty: Type, major: Option<Major>) -> Type {
        match &ty {
            Type::Matrix(scalar, matrix) => Type::Matrix(*scalar, Matrix { major, ..*matrix }),
            Type::Array(array) if ty.innermost().matrix().is_some() => {
                let element = self.with_order(array.element.clone(), major);
                self.types.array(element, array.length)
            }
            _ => ty,
        }
    }

    /// Turns a value that was loaded word by word into what it means, or with `is_store`, the other way.
    pub(super) fn reordered(&mut self, value: Expr, is_store: bool) -> Result<Expr> {
        let (ty, span) = (value.ty.clone(), value.span);
        if (0..ty.size()).all(|index| ty.stored_at(index) == index) {
            return Ok(value);
        }
        let mut sources: Vec<usize> = (0..ty.size()).map(|index| ty.stored_at(index)).collect();
        if is_store {
            (0..ty.size()).for_each(|index| sources[ty.stored_at(index)] = index);
        }
        self.with_temporary(value, |_, whole| {
            let part = |index: usize| Expr {
                kind: ExprKind::Member(Box::new(whole.clone()), index),
                ty: Type::Scalar(ty.component(index)),
                span,
            };
            Ok(Expr {
                kind: ExprKind::Construct(sources.into_iter().map(part).collect()),
                ty: ty.clone(),
                span,
            })
        })
    }

    /// `None` if the call is of no intrinsic for matrices.
    pub(super) fn matrix_intrinsic(
        &mut self,
        name: &str,
        arguments: &mut Vec<Expr>,
        span: Span,
    ) -> Option<Result<Expr>> {
        let shapes: Vec<_> = arguments.iter().map(|argument| argument.ty.matrix()).collect();
        let is_scaling = arguments.iter().any(|argument| matches!(argument.ty, Type::Scalar(_)));
        Some(match (name, &shapes[..]) {
            ("mul", [a, b]) if (a.is_some() || b.is_some()) && !is_scaling => {
                self.multiply(std::mem::take(arguments), span)
            }
            ("transpose", &[Some(Matrix { rows, columns, .. })]) => {
                let ty = Type::Matrix(arguments[0].ty.component(0), Matrix::new(columns, rows));
                let picks = picks((0..rows * columns).map(|at| at % rows * columns + at / rows));
                let turned = Expr {
                    kind: ExprKind::Swizzle(Box::new(arguments.remove(0)), picks),
                    ty: ty.clone(),
                    span,
                };
                // It must be no place, since its rows do not lie together.
                Ok(Expr { kind: ExprKind::Construct(vec![turned]), ty, span })
            }
            ("transpose" | "determinant", [None]) if is_scaling => Ok(arguments.remove(0)),
            ("determinant", &[Some(Matrix { rows, columns, .. })]) => {
                let scalar = Some(arguments[0].ty.component(0))
                    .filter(|&it| it.is_float() && it != Scalar::Double)
                    .unwrap_or(Scalar::Float);
                let side = rows.min(columns);
                let types =
                    [("A", Type::Matrix(scalar, Matrix::new(side, side))), ("R", Type::Scalar(scalar))];
                let function = self.instance(determinant(side), Type::Scalar(scalar), types.into_iter());
                function.and_then(|function| self.call_function(function, std::mem::take(arguments), span))
            }
            ("transpose" | "determinant", _) => no_match(name, arguments, span),
            _ => return None,
        })
    }

    /// A vector is a row on the left and a column on the right. The longer of the inner sides is cut.
    fn multiply(&mut self, arguments: Vec<Expr>, span: Span) -> Result<Expr> {
        let scalar = numeric(&arguments[0])?.common(numeric(&arguments[1])?).promoted();
        let (left, right) = (&arguments[0].ty, &arguments[1].ty);
        let Matrix { rows, columns: width, .. } = left.matrix().unwrap_or(Matrix::new(1, left.size() as u8));
        let Matrix { rows: height, columns, .. } =
            right.matrix().unwrap_or(Matrix::new(right.size() as u8, 1));
        let (inner, shaped) =
            (width.min(height), |rows, columns| Type::Matrix(scalar, Matrix::new(rows, columns)));
        let ty = if left.matrix().and(right.matrix()).is_some() {
            shaped(rows, columns)
        } else {
            Type::Vector(scalar, rows * columns)
        };
        let types = [("A", shaped(rows, inner)), ("B", shaped(inner, columns)), ("R", shaped(rows, columns))];
        let function =
            self.instance(product(rows, inner, columns), Type::Scalar(scalar), types.into_iter())?;
        let call = self.call_function(function, arguments, span)?;
        Ok(self.convert(call, &ty))
    }
}
