//! An intrinsic by its definition: the one that the reference runs, or one from here if that has none in plain HLSL.

use hlslsmith_hlsl::syntax::{Expr, ExprKind, Function, TypeName};
use hlslsmith_hlsl::typed::{self, Direction};
use hlslsmith_hlsl::walk::{NodeMut, rewrite};
use hlslsmith_hlsl::{Scalar, Type, intrinsics};

use super::flow::mentioned;
use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, spell};

const MASKED_DIFFERENCES: &str = "\
uint4 windows = uint4(source.x, source.x >> uint3(8, 16, 24) | source.y << uint3(24, 16, 8));
for (uint shift = 0; shift < 32; shift += 8)
{
    uint wanted = pattern >> shift & 0xffu;
    uint4 given = windows >> shift & 0xffu;
    if (wanted != 0) start += max(given, wanted) - min(given, wanted);
}
return start;";

/// The parameters have the names that the reference's table gives them.
fn own_body(name: &str, ty: &Type) -> Option<String> {
    let is_integer = matches!(ty.scalar()?, Scalar::Int | Scalar::Uint);
    let each = |part: &dyn Fn(&str) -> String, separator: &str| match ty {
        Type::Scalar(_) => Some(part("")),
        Type::Vector(_, width) => {
            Some([".x", ".y", ".z", ".w"].map(part)[..usize::from(*width)].join(separator))
        }
        _ => None,
    };
    let built = |part: &dyn Fn(&str) -> String| Some(format!("{ty}({})", each(part, ", ")?));
    let value = match name {
        "msad4" => return Some(MASKED_DIFFERENCES.into()),
        "any" => each(&|k| format!("x{k}"), " || "),
        "all" => each(&|k| format!("x{k}"), " && "),
        "dot" => each(&|k| format!("x{k} * y{k}"), " + "),
        "min" if is_integer => built(&|k| format!("x{k} < y{k} ? x{k} : y{k}")),
        "max" if is_integer => built(&|k| format!("x{k} > y{k} ? x{k} : y{k}")),
        "abs" if is_integer => built(&|k| format!("x{k} < 0 ? -x{k} : x{k}")),
        "frac" => Some("x - floor(x)".into()),
        "saturate" => Some("min(max(x, 0), 1)".into()),
        _ => None,
    };
    Some(format!("return {};", value?))
}

/// What a name in the reference's table stands for, if `T` is `common`.
fn instance(name: &str, common: &Type) -> Option<TypeName> {
    let own = common.scalar()?;
    let shaped = |scalar| match common {
        Type::Vector(_, width) => TypeName::Vector(scalar, *width),
        Type::Matrix(_, matrix) => TypeName::Matrix(scalar, *matrix),
        _ => TypeName::Scalar(scalar),
    };
    Some(match name {
        "T" => shaped(own),
        "B" => shaped(Scalar::Bool),
        "I" => shaped(Scalar::Int),
        "U" => shaped(Scalar::Uint),
        "F" => shaped(Scalar::Float),
        "S" | "S1" => TypeName::Scalar(own),
        "S3" => TypeName::Vector(own, 3),
        "S4" => TypeName::Vector(own, 4),
        _ => return None,
    })
}

fn table_body(row: &Function, common: &Type) -> Option<String> {
    let mut body = row.body.clone()?;
    // Only the table can call these.
    require(!mentioned(&body).iter().any(|name| name.starts_with("__")))?;
    rewrite(&mut body, &mut |node| match node {
        NodeMut::Type(ty) => {
            if let TypeName::Named(name) = ty
                && let Some(instance) = instance(name, common)
            {
                *ty = instance;
            }
        }
        NodeMut::Expr(expr) => {
            if let ExprKind::Call(name, arguments) = &mut expr.kind
                && let Some(ty) = instance(name, common)
            {
                expr.kind = ExprKind::Construct(ty, std::mem::take(arguments));
            }
        }
        _ => {}
    });
    Some(body.iter().map(|stmt| stmt.to_string().trim_end().to_owned()).collect::<Vec<_>>().join("\n"))
}

pub(crate) fn definition(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Call(name, _) = &expr.kind else { return None };
    let (row, call) = (intrinsics().find(|row| row.name == *name)?, s.typed(expr)?);
    require(name != "NonUniformResourceIndex")?;
    let parameters: Vec<(&Type, Direction)> = match &call.kind {
        typed::ExprKind::Intrinsic(_, arguments) => {
            arguments.iter().map(|it| (&it.ty, Direction::In)).collect()
        }
        typed::ExprKind::Call(function, _) => {
            let function = Some(&s.program.functions[function.0]).filter(|it| it.is_intrinsic)?;
            function
                .parameters
                .iter()
                .map(|it| (&s.program.variables[it.variable.0].ty, it.direction))
                .collect()
        }
        _ => return None,
    };
    require(parameters.iter().all(|(ty, _)| ty.scalar().is_some_and(Scalar::is_plain)))?;
    let is_common = |ty: &TypeName| matches!(ty, TypeName::Named(name) if name == "T");
    let common = parameters.get(row.parameters.iter().position(|it| is_common(&it.ty)).unwrap_or(0))?.0;
    let body = own_body(name, common).or_else(|| table_body(row, common))?;
    let declared = parameters.iter().zip(&row.parameters).map(|((ty, direction), it)| {
        format!("{}{ty} {}", if *direction == Direction::In { "" } else { "out " }, it.declarator.name)
    });
    let (result, own) = (spell(&call.ty).unwrap_or("void".into()), s.fresh(&format!("own_{name}")));
    let head = format!("{result} {own}({})", declared.collect::<Vec<_>>().join(", "));
    redirect(s, expr, &own, &head, &body)
}

/// Defines the function `own`, and makes `call` one of that.
fn redirect(s: &Survey<'_>, call: &Expr, own: &str, head: &str, body: &str) -> Option<Edit> {
    let start = s.range(call).start;
    Some(s.define(call, head, body)?.and(s.layout.put(start..start + call.call()?.0.len(), own)))
}

/// Only for integers, whose order does not matter.
pub(crate) fn prefix_by_lane(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (ExprKind::Call(name, _), typed::ExprKind::Exchange(_, arguments)) =
        (&expr.kind, &s.typed(expr)?.kind)
    else {
        return None;
    };
    let (operation, ty, given) = (name.strip_prefix("WavePrefix")?, s.ty(expr)?, &arguments.first()?.ty);
    require(matches!(
        ty,
        Type::Scalar(Scalar::Int | Scalar::Uint) | Type::Vector(Scalar::Int | Scalar::Uint, _)
    ))?;
    let neutral = u8::from(operation == "Product");
    let reduce =
        format!("{ty} below = WaveActive{operation}(WaveGetLaneIndex() < lane ? x : ({given}){neutral});");
    let head = "for (uint lane = 0; lane < WaveGetLaneCount(); lane++)";
    let repeat = s.layout.block(head, &[&reduce, "if (WaveGetLaneIndex() == lane) prefix = below;"]);
    let own = s.fresh(&format!("own_{name}"));
    redirect(
        s,
        expr,
        &own,
        &format!("{ty} {own}({given} x)"),
        &format!("{ty} prefix = 0;\n{repeat}\nreturn prefix;"),
    )
}
