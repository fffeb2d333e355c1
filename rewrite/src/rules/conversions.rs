//! Conversions, spelled out.

use hlslsmith_hlsl::syntax::{Expr, ExprKind, Literal, Stmt, StmtKind, TypeName};
use hlslsmith_hlsl::walk::{Node, nodes};
use hlslsmith_hlsl::{Scalar, Type, typed};

use super::flow::mentioned;
use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, declare, is_literal, spell};

const MOST_LEAVES: usize = 32;

/// The types of an implicit conversion of numbers.
fn implicit<'a>(s: &Survey<'a>, expr: &Expr) -> Option<(&'a Type, &'a Type)> {
    let (from, to) = (&s.typed(expr)?.ty, &s.converted(expr)?.ty);
    let is_cast = s.parent_expr(expr).is_some_and(|it| matches!(it.kind, ExprKind::Cast(..)));
    require(
        from != to
            && !is_cast
            && !is_literal(expr)
            && !s.is_stored(expr)
            && !matches!(expr.kind, ExprKind::List(_)),
    )?;
    from.scalar().and(to.scalar()).map(|_| (from, to))
}

pub(crate) fn explicit(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (_, to) = implicit(s, expr).filter(|(_, to)| s.may_become(expr, to))?;
    Some(s.replace_unary(expr, &format!("({to}){}", s.operand(expr))))
}

pub(crate) fn test_for_zero(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (from, to) = implicit(s, expr)?;
    require(from.scalar() != Some(Scalar::Bool) && *to == from.with_scalar(Scalar::Bool))?;
    Some(s.replace_loosely(expr, &format!("{} != 0", s.operand(expr))))
}

pub(crate) fn sign_by_bits(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (operand, (from, to)) = match &expr.kind {
        ExprKind::Cast(_, operand) if !is_literal(operand) && !s.is_stored(expr) => {
            (&**operand, (s.ty(operand)?, s.ty(expr)?))
        }
        _ => (expr, implicit(s, expr)?),
    };
    let scalar @ (Scalar::Int | Scalar::Uint) = to.scalar()? else { return None };
    require(*from == to.with_scalar(if scalar == Scalar::Int { Scalar::Uint } else { Scalar::Int }))?;
    Some(s.replace(expr, &format!("as{}({})", scalar.spelling(), s.argument(operand))))
}

pub(crate) fn result(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Call(..) = expr.kind else { return None };
    let call = s.typed(expr)?;
    require(match call.kind {
        typed::ExprKind::Call(function, _) => s.program.functions[function.0].is_intrinsic,
        _ => true,
    })?;
    require(
        s.parent_expr(expr).is_some_and(|it| matches!(it.kind, ExprKind::Binary(..) | ExprKind::Call(..))),
    )?;
    Some(s.replace_unary(expr, &format!("({}){}", spell(&call.ty)?, s.code(expr))))
}

/// The words that hold bit-fields have no names.
fn has_bit_fields(ty: &Type) -> bool {
    let Type::Struct(record) = ty.innermost() else { return false };
    record.fields.iter().any(|it| it.name.is_empty() && it.ty.scalar().is_some() || has_bit_fields(&it.ty))
}

/// The code for each scalar of `value`, in order.
fn leaves(s: &Survey<'_>, ty: &Type, value: &str) -> Option<Vec<String>> {
    require(ty.size() <= MOST_LEAVES)?;
    let parts: Option<Vec<Vec<String>>> = match ty {
        Type::Scalar(_) => return Some(vec![value.into()]),
        Type::Vector(_, width) => {
            return Some("xyzw".chars().take((*width).into()).map(|it| format!("{value}.{it}")).collect());
        }
        Type::Matrix(_, it) => {
            return Some(
                (0..it.rows * it.columns)
                    .map(|k| format!("{value}._m{}{}", k / it.columns, k % it.columns))
                    .collect(),
            );
        }
        Type::Array(array) => {
            (0..array.length).map(|k| leaves(s, &array.element, &format!("{value}[{k}]"))).collect()
        }
        Type::Struct(record) => {
            let mut definitions = s.items.iter().flat_map(nodes).filter_map(|node| match node {
                Node::Type(TypeName::Struct(it)) if it.name.as_ref() == Some(&record.name) => Some(it),
                _ => None,
            });
            let (Some(definition), None) = (definitions.next(), definitions.next()) else { return None };
            let own = definition.fields.iter().flat_map(|it| &it.declarators).filter_map(|it| {
                let path = format!("{value}.{}", it.name);
                match record.fields.iter().find(|field| field.name == it.name) {
                    _ if it.bits.is_some() => Some(Some(vec![path]).filter(|_| !it.name.is_empty())),
                    field => Some(leaves(s, &field?.ty, &path)),
                }
            });
            ty.base().map(|base| leaves(s, base, value)).into_iter().chain(own).collect()
        }
        Type::Void | Type::Resource(_) => None,
    };
    Some(parts?.concat()).filter(|all| !all.is_empty())
}

pub(crate) fn cast_by_field(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Cast(_, operand) = &expr.kind else { return None };
    let (from, to) = (&s.typed(operand)?.ty, s.ty(expr)?);
    let is_zero = matches!(operand.kind, ExprKind::Literal(Literal::Int { value: 0, .. }));
    require(
        from != to
            && from.scalar().and(to.scalar()).is_none()
            && !is_zero
            && !s.is_stored(expr)
            && s.finding(operand).is_pure(),
    )?;
    // A cast to or from a scalar sees the words that hold bit-fields.
    let broadcasts = from.scalar().is_some() && from.size() == 1;
    require(!(broadcasts && has_bit_fields(to) || matches!(to, Type::Scalar(_)) && has_bit_fields(from)))?;
    let (given, wanted) = (leaves(s, from, &s.operand(operand))?, leaves(s, to, "")?.len());
    let parts = given.iter().map(String::as_str).cycle().take(wanted).collect::<Vec<_>>().join(", ");
    if to.scalar().is_some() {
        return Some(s.replace(expr, &format!("{to}({parts})")));
    }
    let name = s.fresh("converted");
    s.hoist(expr, &format!("{} = {{ {parts} }};", declare(to, &name)?), &name)
}

/// The code for each scalar of an initialiser.
fn items(s: &Survey<'_>, value: &Expr) -> Option<Vec<String>> {
    match (&value.kind, s.typed(value).map(|it| &it.ty)) {
        (ExprKind::List(all), _) => {
            Some(all.iter().map(|it| items(s, it)).collect::<Option<Vec<_>>>()?.concat())
        }
        (_, Some(Type::Scalar(_))) => Some(vec![s.argument(value)]),
        (_, ty) => leaves(s, ty?, &s.operand(value)),
    }
}

pub(crate) fn list_as_stores(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let StmtKind::Declaration(declaration) = &stmt.kind else { return None };
    let [variable] = &declaration.declarators[..] else { return None };
    let list = variable.initializer.as_ref().filter(|it| matches!(it.kind, ExprKind::List(_)))?;
    require(declaration.modifiers.is_empty() && !matches!(declaration.ty, TypeName::Struct(_)))?;
    require(s.effects(list).is_pure() && !mentioned(list).contains(&variable.name))?;
    let ty = Some(&s.converted(list)?.ty).filter(|it| it.scalar().is_none())?;
    let (places, values) = (leaves(s, ty, &variable.name)?, items(s, list)?);
    require(places.len() == values.len())?;
    let stores: String =
        places.iter().zip(values).map(|(place, value)| format!("\n{place} = {value};")).collect();
    s.replace_stmt(stmt, &format!("{};{stores}", declare(ty, &variable.name)?))
}
