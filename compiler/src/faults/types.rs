//! Faults of lowering in matrices, numbers of other widths, and structs with methods or bit-fields.

use hlslsmith_hlsl::syntax::BinaryOp;
use hlslsmith_hlsl::typed::{Direction, Expr, ExprKind, Origin, Program, Storage};
use hlslsmith_hlsl::{Scalar, Type};

use super::source::expressions;

/// `expr` converted to a type of the same shape. A matrix is left as it is.
fn converted(expr: Expr, scalar: Scalar) -> Expr {
    let ty = match expr.ty {
        Type::Scalar(_) => Type::Scalar(scalar),
        Type::Vector(_, width) => Type::Vector(scalar, width),
        _ => return expr,
    };
    Expr { span: expr.span, kind: ExprKind::Convert(Box::new(expr)), ty }
}

/// Sends each conversion through the type that `detour` gives for its two ends.
fn reroute(program: &mut Program, detour: fn(Scalar, Scalar) -> Option<Scalar>) {
    expressions(program, |expr| {
        if let (Some(to), ExprKind::Convert(operand)) = (expr.ty.scalar(), &mut expr.kind)
            && let Some(between) = operand.ty.scalar().and_then(|from| detour(from, to))
        {
            **operand = converted((**operand).clone(), between);
        }
    });
}

pub(super) fn zero_extended(program: &mut Program) {
    reroute(program, |from, to| match (from, to) {
        (Scalar::Int16, _) if to.bytes() > 2 && !to.is_float() => Some(Scalar::Uint16),
        (Scalar::Int, Scalar::Int64 | Scalar::Uint64) => Some(Scalar::Uint),
        _ => None,
    });
}

pub(super) fn double_through_float(program: &mut Program) {
    reroute(program, |_, to| (to == Scalar::Double).then_some(Scalar::Float));
}

pub(super) fn lost_high_word(program: &mut Program) {
    expressions(program, |expr| {
        if let Some(long @ (Scalar::Int64 | Scalar::Uint64)) = expr.ty.scalar()
            && matches!(
                expr.kind,
                ExprKind::Binary(BinaryOp::Add | BinaryOp::Multiply | BinaryOp::ShiftLeft, ..)
            )
        {
            *expr = converted(converted(expr.clone(), long.kind().into()), long);
        }
    });
}

pub(super) fn column_order_ignored(program: &mut Program) {
    for variable in program.variables.iter_mut().filter(|variable| variable.ty.matrix().is_some()) {
        if let Storage::Uniform(origins) = &mut variable.storage {
            origins.sort_by_key(|origin| if let Origin::Constant(_, byte) = origin { *byte } else { 0 });
        }
    }
}

pub(super) fn matrix_swizzle_by_column(program: &mut Program) {
    expressions(program, |expr| {
        if let ExprKind::Swizzle(base, picks) = &mut expr.kind
            && let (Some(matrix), None) = (base.ty.matrix(), expr.ty.matrix())
        {
            *picks = picks.map(|at| at % matrix.columns * matrix.rows + at / matrix.columns);
        }
    });
}

/// Both `transpose` and a cast to a smaller matrix pick components.
pub(super) fn matrix_only_reshaped(program: &mut Program) {
    expressions(program, |expr| {
        if let (ExprKind::Swizzle(_, picks), Some(_)) = (&mut expr.kind, expr.ty.matrix()) {
            *picks = std::array::from_fn(|at| at as u8);
        }
    });
}

pub(super) fn method_on_copy(program: &mut Program) {
    for method in program.functions.iter_mut().filter(|function| function.is_method) {
        method.parameters[0].direction = Direction::In;
    }
}

/// The checker reads a bit-field by a function that ends in a shift of the field's type.
pub(super) fn unsigned_bit_field(program: &mut Program) {
    for function in
        program.functions.iter_mut().filter(|function| function.is_intrinsic && function.name == "GetBits")
    {
        for expr in function.body.iter_mut().flat_map(|stmt| stmt.expressions_mut()) {
            if let ExprKind::Binary(op, left, right) = &expr.kind {
                let [left, right] = [left, right].map(|it| Box::new(converted((**it).clone(), Scalar::Uint)));
                let shift =
                    Expr { ty: left.ty.clone(), span: expr.span, kind: ExprKind::Binary(*op, left, right) };
                expr.kind = ExprKind::Convert(Box::new(shift));
            }
        }
    }
}
