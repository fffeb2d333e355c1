//! Other ways to reach the same bytes of a buffer.

use hlslsmith_hlsl::syntax::{Declaration, Expr, ExprKind, Method, Modifier};
use hlslsmith_hlsl::typed::Storage;
use hlslsmith_hlsl::walk::{Node, exprs, nodes};
use hlslsmith_hlsl::{Major, Scalar, Type};
use hlslsmith_machine::{Dimension, Shape};

use super::require;
use crate::edit::Edit;
use crate::survey::Survey;

/// Whether `Load` takes what an index does, with no level after it.
fn loads_by_index(s: &Survey<'_>, resource: &Expr) -> Option<()> {
    let kind = s.ty(resource)?.resource()?.kind;
    require(match kind.shape {
        Shape::Structured | Shape::Texels { dimension: Dimension::Buffer, .. } => true,
        Shape::Texels { .. } => kind.is_writable(),
        _ => false,
    })
}

pub(crate) fn load_as_index(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Method(method) = &expr.kind else { return None };
    let ("Load", [index]) = (&*method.name, &method.arguments[..]) else { return None };
    loads_by_index(s, &method.object)?;
    Some(s.replace(expr, &format!("{}[{}]", s.operand(&method.object), s.code(index))))
}

pub(crate) fn index_as_load(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Index(resource, index) = &expr.kind else { return None };
    loads_by_index(s, resource)?;
    (!s.is_stored(expr))
        .then(|| s.replace(expr, &format!("{}.Load({})", s.operand(resource), s.argument(index))))
}

pub(crate) fn raw_by_word(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Method(method) = &expr.kind else { return None };
    let Method { object, name, arguments, .. } = &**method;
    let (address, effects) = (arguments.first()?, s.effects(expr));
    require(s.ty(object)?.resource()?.kind.shape == Shape::Raw)?;
    require(s.effects(object).with(s.effects(address)).commutes_with(&effects))?;
    let at = |word: usize| {
        if word == 0 { s.argument(address) } else { format!("(uint){} + {}u", s.operand(address), 4 * word) }
    };
    match (&**name, &arguments[1..]) {
        ("Load" | "Load2" | "Load3" | "Load4", []) => {
            let ty = s.ty(expr).filter(|it| it.size() > 1)?;
            let load = |index| {
                let word = format!("{}.Load({})", s.operand(object), at(ty.stored_at(index)));
                match ty.scalar()? {
                    Scalar::Uint => Some(word),
                    scalar @ (Scalar::Int | Scalar::Float) => {
                        Some(format!("as{}({word})", scalar.spelling()))
                    }
                    _ => None,
                }
            };
            Some(s.replace(
                expr,
                &format!("{ty}({})", (0..ty.size()).map(load).collect::<Option<Vec<_>>>()?.join(", ")),
            ))
        }
        ("Store2" | "Store3" | "Store4", [value]) => {
            let (ty, words) = (&s.converted(value)?.ty, s.fresh("words"));
            require(matches!(ty, Type::Vector(Scalar::Uint, _)))?;
            let store = |index| format!("\n{}.Store({}, {words}[{index}]);", s.operand(object), at(index));
            s.hoist(
                expr,
                &format!(
                    "{ty} {words} = {};{}",
                    s.argument(value),
                    (0..ty.size()).map(store).collect::<String>()
                ),
                "",
            )
        }
        _ => None,
    }
}

pub(crate) fn transpose(s: &Survey<'_>, declaration: &Declaration) -> Option<Edit> {
    let [declarator] = &declaration.declarators[..] else { return None };
    let name = &declarator.name;
    let variable = s.program.variables.iter().find(|it| it.name == *name)?;
    let (Type::Matrix(scalar, matrix), Storage::Uniform(_), None) =
        (&variable.ty, &variable.storage, &declarator.initializer)
    else {
        return None;
    };
    let namesakes =
        s.items.iter().flat_map(nodes).filter(|it| matches!(it, Node::Declarator(it) if it.name == *name));
    require(namesakes.count() == 1)?;
    let uses: Vec<&Expr> = s
        .items
        .iter()
        .flat_map(exprs)
        .filter(|it| matches!(&it.kind, ExprKind::Name(it) if it == name))
        .collect();
    require(uses.iter().any(|it| s.typed(it).is_some()))?;
    let other = if matrix.major? == Major::Row { Major::Column } else { Major::Row };
    let kept =
        declaration.modifiers.iter().filter(|it| !matches!(it, Modifier::RowMajor | Modifier::ColumnMajor));
    let kept: String = kept.map(|it| format!("{} ", it.spelling())).collect();
    let ty = format!("{kept}{} {}{}x{} ", other.spelling(), scalar.spelling(), matrix.columns, matrix.rows);
    let reads = uses.into_iter().map(|it| s.replace(it, &format!("transpose({name})")));
    Some(
        s.layout
            .put(declaration.span.start as usize..declarator.span.start as usize, &ty)
            .and(reads.collect()),
    )
}
