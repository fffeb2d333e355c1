//! Vectors and swizzles, one component at a time.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Literal};
use hlslsmith_hlsl::walk::{exprs, operands};
use hlslsmith_hlsl::{Type, typed};
use hlslsmith_machine::Shape;

use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, declare, is_place};

const LETTERS: [&str; 4] = ["x", "y", "z", "w"];

/// What a swizzle picks from, and its components.
fn swizzle<'e>(s: &Survey<'_>, expr: &'e Expr) -> Option<(&'e Expr, Vec<usize>)> {
    let (ExprKind::Member(base, _), typed::Expr { kind: typed::ExprKind::Swizzle(_, picks), ty, .. }) =
        (&expr.kind, s.typed(expr)?)
    else {
        return None;
    };
    Some((base, picks[..ty.size()].iter().map(|&pick| pick.into()).collect()))
}

fn picked(s: &Survey<'_>, base: &Expr, picks: &[usize]) -> Option<String> {
    let columns = s.typed(base)?.ty.matrix().map(|it| usize::from(it.columns));
    let name = |&pick: &usize| {
        columns.map_or_else(|| LETTERS[pick % 4].into(), |it| format!("_m{}{}", pick / it, pick % it))
    };
    let value = if matches!(base.kind, ExprKind::Literal(_)) {
        format!("({})", s.code(base))
    } else {
        s.operand(base)
    };
    Some(format!("{value}.{}", picks.iter().map(name).collect::<String>()))
}

/// A scalar stands for each component.
fn component(s: &Survey<'_>, expr: &Expr, index: usize) -> Option<String> {
    match (&s.typed(expr)?.ty, swizzle(s, expr)) {
        (Type::Scalar(_), _) => Some(s.operand(expr)),
        (Type::Vector(_, 2..), Some((base, picks))) => picked(s, base, &[*picks.get(index)?]),
        (Type::Vector(_, 2..), None) => picked(s, expr, &[index]),
        _ => None,
    }
}

pub(crate) fn merge_swizzles(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (inner, outer) = swizzle(s, expr)?;
    let (base, first) = swizzle(s, inner)?;
    Some(s.replace(
        expr,
        &picked(s, base, &outer.iter().map(|&pick| first.get(pick).copied()).collect::<Option<Vec<_>>>()?)?,
    ))
}

pub(crate) fn index_as_swizzle(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Index(base, index) = &expr.kind else { return None };
    let ExprKind::Literal(Literal::Int { value, .. } | Literal::Uint(value)) = index.kind else {
        return None;
    };
    let (ty, width) = (&s.typed(base)?.ty, s.ty(expr)?.size());
    require(
        ty.scalar().is_some() && (value as usize) < ty.size() / width && (ty.matrix().is_none() || width > 1),
    )?;
    Some(s.replace(expr, &picked(s, base, &(value as usize * width..).take(width).collect::<Vec<_>>())?))
}

pub(crate) fn swizzle_as_index(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (base, picks) = swizzle(s, expr)?;
    require(
        picks.len() == 1 && matches!(base.kind, ExprKind::Name(_)) && matches!(s.ty(base)?, Type::Vector(..)),
    )?;
    Some(s.replace(expr, &format!("{}[{}]", s.code(base), picks[0])))
}

pub(crate) fn swizzle_as_list(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (base, picks) = swizzle(s, expr)?;
    require(
        picks.len() > 1
            && is_place(base)
            && !s.is_stored(expr)
            && !s.is_dropped(expr)
            && s.effects(base).is_pure(),
    )?;
    let parts = picks.iter().map(|&pick| picked(s, base, &[pick])).collect::<Option<Vec<_>>>()?;
    Some(s.replace(expr, &format!("{}({})", s.ty(expr)?, parts.join(", "))))
}

pub(crate) fn by_component(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ty @ Type::Vector(_, width @ 2..) = &s.typed(expr)?.ty else { return None };
    // Each operand is written once for each component.
    let is_short = |it: &Expr| is_place(it) || exprs(it).count() <= 6;
    require(operands(expr).into_iter().all(is_short) && !s.is_dropped(expr) && s.effects(expr).is_pure())?;
    let part = |index| match &expr.kind {
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => None,
        ExprKind::Binary(op, left, right) => {
            Some(format!("{} {} {}", component(s, left, index)?, op.spelling(), component(s, right, index)?))
        }
        ExprKind::Unary(op, operand) => Some(format!("{}{}", op.spelling(), component(s, operand, index)?)),
        _ => None,
    };
    let parts = (0..usize::from(*width)).map(part).collect::<Option<Vec<_>>>()?;
    Some(s.replace(expr, &format!("{ty}({})", parts.join(", "))))
}

pub(crate) fn store_by_component(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Assign(None, place, value) = &expr.kind else { return None };
    let ty @ Type::Vector(_, width @ 2..) = s.ty(place)? else { return None };
    // A texel is stored whole.
    let is_texture = |it: &Expr| {
        s.ty(it).and_then(Type::resource).is_some_and(|it| matches!(it.kind.shape, Shape::Texels { .. }))
    };
    require(
        is_place(place) && !exprs(place).any(is_texture) && s.finding(place).commutes_with(&s.effects(expr)),
    )?;
    let name = s.fresh("stored");
    let mut work = format!("{} = {};", declare(ty, &name)?, s.argument(value));
    for (index, letter) in LETTERS.iter().enumerate().take((*width).into()) {
        work += &format!("\n{} = {name}.{letter};", component(s, place, index)?);
    }
    s.hoist(expr, &work, "")
}
