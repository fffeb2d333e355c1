//! Edits that narrow vectors, arrays and structs along with their uses, and that pick plainer scalars.

use hlslsmith_hlsl::NodeId;
use hlslsmith_hlsl::syntax::{
    Declaration, Declarator, Expr, ExprKind, Literal, Name, StructDefinition, TypeName, Unit,
};
use hlslsmith_hlsl::walk::{Node, NodeMut, nodes, rewrite, rewrite_exprs};
use hlslsmith_hlsl::{Matrix, Scalar};

use super::places::{Variable, bases, remove_declarator, remove_uses, uses, variables};
use super::{Edits, WHOLE};
use crate::cost::SCALARS;
use crate::shader::integer;
use crate::zeros::zero;

pub(super) fn propose(edits: &mut Edits) {
    let unit = edits.shader.unit();
    edits.unit("all scalars", WHOLE, edits.shader.weight(unit) / 8, scalars_for_vectors);
    edits.unit("all plain", WHOLE, 1, plain_integers);
    edits.unit("all 32 bits", WHOLE, edits.shader.weight(unit) / 8, plain_widths);
    for variable in variables(unit) {
        narrow_vector(edits, variable);
        narrow_array(edits, variable);
        zero_aggregate(edits, variable);
    }
    for node in nodes(unit) {
        if let Some((owner, ty)) = node.written_type() {
            for plainer in plainer_types(ty) {
                edits.unit("plainer type", owner, 0, move |unit| set_type(unit, owner, &plainer));
            }
        }
        if let Node::Type(TypeName::Struct(definition)) = node {
            narrow_struct(edits, definition);
        }
    }
}

pub(super) fn is_numeric(ty: &TypeName) -> bool {
    matches!(ty, TypeName::Scalar(_) | TypeName::Vector(..))
}

fn plainer_types(ty: &TypeName) -> Vec<TypeName> {
    let plainer = |scalar| SCALARS.into_iter().take_while(move |&other| other != scalar);
    match *ty {
        TypeName::Scalar(scalar) => plainer(scalar).map(TypeName::Scalar).collect(),
        TypeName::Vector(scalar, width) => [TypeName::Scalar(Scalar::Int), TypeName::Scalar(scalar)]
            .into_iter()
            .chain((2..width).map(|width| TypeName::Vector(scalar, width)))
            .chain(plainer(scalar).map(|scalar| TypeName::Vector(scalar, width)))
            .collect(),
        TypeName::Matrix(scalar, Matrix { rows, columns, .. }) => {
            let shapes = [(2, 2), (2, columns), (rows, 2)].map(|(rows, columns)| Matrix::new(rows, columns));
            [TypeName::Scalar(Scalar::Int), TypeName::Vector(scalar, columns)]
                .into_iter()
                .chain(shapes.map(|shape| TypeName::Matrix(scalar, shape)))
                .chain(plainer(scalar).map(|scalar| TypeName::Matrix(scalar, Matrix::new(rows, columns))))
                .collect()
        }
        TypeName::Named(_) => vec![TypeName::Scalar(Scalar::Int)],
        _ => Vec::new(),
    }
}

pub(super) fn set_type(unit: &mut Unit, owner: NodeId, new: &TypeName) {
    rewrite(unit, &mut |node| match node.written_type() {
        Some((id, ty)) if id == owner => ty.clone_from(new),
        _ => {}
    });
}

/// Every vector becomes a scalar, except the inputs, whose layout and types are fixed.
fn scalars_for_vectors(unit: &mut Unit) {
    let mut inputs = variables(unit);
    inputs.retain(|each| each.is_uniform() || each.declarator.semantic.is_some());
    let (owners, names): (Vec<NodeId>, Vec<Name>) =
        inputs.iter().map(|each| (each.owner, each.name().clone())).unzip();
    let is_input = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(name) if names.contains(name));
    rewrite(unit, &mut |mut node| {
        if let NodeMut::Expr(expr) = &mut node {
            match &mut expr.kind {
                ExprKind::Member(base, name) if is_swizzle(name) && bases(base).any(is_input) => {
                    name.truncate(1)
                }
                ExprKind::Member(base, name) if is_swizzle(name) => **expr = (**base).clone(),
                ExprKind::Construct(_, operands) if !operands.is_empty() => **expr = operands.swap_remove(0),
                _ => {}
            }
        }
        if let Some((owner, ty)) = node.written_type()
            && let TypeName::Vector(scalar, _) = *ty
            && !owners.contains(&owner)
        {
            *ty = TypeName::Scalar(scalar);
        }
    });
}

fn is_swizzle(name: &str) -> bool {
    name.chars().all(|letter| "xyzw".contains(letter))
}

fn plain_widths(unit: &mut Unit) {
    rewrite(unit, &mut |node| {
        if let NodeMut::Type(
            TypeName::Scalar(scalar) | TypeName::Vector(scalar, _) | TypeName::Matrix(scalar, _),
        ) = node
            && !scalar.is_plain()
        {
            *scalar = scalar.kind().into();
        }
    });
}

fn plain_integers(unit: &mut Unit) {
    rewrite(unit, &mut |node| match node {
        NodeMut::Type(
            TypeName::Scalar(scalar @ Scalar::Uint) | TypeName::Vector(scalar @ Scalar::Uint, _),
        ) => {
            *scalar = Scalar::Int;
        }
        NodeMut::Expr(expr) => {
            if let ExprKind::Literal(Literal::Uint(value) | Literal::Int { value, .. }) = expr.kind {
                expr.kind = integer(value).kind;
            }
        }
        _ => {}
    });
}

/// Rewrites the selector that is `depth` steps from the variable's name, in each of its places.
fn rewrite_selectors(variable: Variable, depth: usize, unit: &mut Unit, mut visit: impl FnMut(&mut Expr)) {
    let mut selectors = Vec::new();
    variable.rewrite_scope(unit, |expr| {
        if bases(expr).nth(depth + 1).is_some_and(|base| variable.is_named_by(base)) {
            selectors.push(expr.id());
        }
    });
    variable.rewrite_scope(unit, |expr| {
        if selectors.contains(&expr.id()) {
            visit(expr);
        }
    });
}

fn drop_selector(expr: &mut Expr) {
    if let ExprKind::Member(base, _) | ExprKind::Index(base, _) = &expr.kind {
        *expr = (**base).clone();
    }
}

fn keep_element(value: &mut Expr, index: usize) {
    if let ExprKind::List(items) | ExprKind::Construct(_, items) = &value.kind {
        *value = items.get(index).cloned().unwrap_or_else(|| integer(0));
    } else if let ExprKind::Cast(_, operand) = &value.kind {
        *value = (**operand).clone();
    }
}

fn narrow_vector<'a>(edits: &mut Edits<'a>, variable: Variable<'a>) {
    let part = match *variable.ty {
        TypeName::Vector(scalar, _) => TypeName::Scalar(scalar),
        TypeName::Matrix(scalar, matrix) => TypeName::Vector(scalar, matrix.columns),
        _ => return,
    };
    let depth = variable.declarator.dimensions.len();
    edits.unit("narrow vector", variable.id(), 4, move |unit| {
        set_type(unit, variable.owner, &part);
        rewrite_selectors(variable, depth, unit, drop_selector);
        variable.change_declarator(unit, |declarator| {
            declarator.initializer.iter_mut().filter(|_| depth == 0).for_each(|value| keep_element(value, 0));
        });
    });
}

fn narrow_array<'a>(edits: &mut Edits<'a>, variable: Variable<'a>) {
    if variable.declarator.dimensions.is_empty() {
        return;
    }
    let gain = edits.shader.weight(variable.declarator);
    edits.unit("array to element", variable.id(), gain + 4, move |unit| {
        rewrite_selectors(variable, 0, unit, drop_selector);
        variable.change_declarator(unit, |declarator| {
            declarator.dimensions.remove(0);
            declarator.initializer.iter_mut().for_each(|value| keep_element(value, 0));
        });
    });
    for (length, zero_indices) in [(1, false), (1, true), (2, false)] {
        edits.unit("shorten array", variable.id(), gain / 2, move |unit| {
            rewrite_selectors(variable, 0, unit, |selector| match &mut selector.kind {
                ExprKind::Index(_, index) if zero_indices => **index = integer(0),
                _ => {}
            });
            variable.change_declarator(unit, |declarator| {
                declarator.dimensions[0] = Some(integer(length));
                if let Some(Expr { kind: ExprKind::List(items), .. }) = &mut declarator.initializer {
                    items.truncate(length as usize);
                }
            });
        });
    }
}

/// Proposes `(S)0` for an initialiser list. That no longer depends on the fields, which can then go.
fn zero_aggregate(edits: &mut Edits, variable: Variable) {
    let Some(list @ Expr { kind: ExprKind::List(_), .. }) = &variable.declarator.initializer else { return };
    edits.replace_expr("zero aggregate", list, zero(variable.ty, variable.declarator));
}

fn narrow_struct<'a>(edits: &mut Edits<'a>, definition: &'a StructDefinition) {
    let Some(name) = &definition.name else { return };
    let shader = edits.shader;
    let fields =
        || definition.fields.iter().flat_map(|each| each.declarators.iter().map(move |field| (each, field)));
    let count = fields().count();
    for (index, (declaration, field)) in fields().enumerate() {
        let selects =
            |expr: &Expr| matches!(&expr.kind, ExprKind::Member(_, member) if *member == field.name);
        edits.unit("drop field", field.id(), 4, move |unit| {
            remove_uses(shader, &uses(shader.unit().into(), &selects), unit);
            rewrite_lists(unit, name, count, &|list| {
                if let ExprKind::List(items) = &mut list.kind {
                    items.remove(index);
                }
            });
            remove_declarator(unit, field.id());
        });
        edits.unit("struct to field", field.id(), 4 + 4 * count, move |unit| {
            rewrite_lists(unit, name, count, &|list| keep_element(list, index));
            rewrite_exprs(&mut *unit, |expr| {
                if matches!(&expr.kind, ExprKind::Member(_, member) if fields().any(|(_, each)| each.name == *member)) {
                    drop_selector(expr);
                }
            });
            replace_struct(unit, name, declaration, field);
        });
    }
}

/// Rewrites the lists that initialise variables of the named struct with one item for each of its fields.
fn rewrite_lists(unit: &mut Unit, name: &Name, field_count: usize, visit: &dyn Fn(&mut Expr)) {
    fn descend(value: &mut Expr, depth: usize, field_count: usize, visit: &dyn Fn(&mut Expr)) {
        match (&mut value.kind, depth.checked_sub(1)) {
            (ExprKind::List(items), Some(depth)) => {
                items.iter_mut().for_each(|item| descend(item, depth, field_count, visit));
            }
            (ExprKind::List(items), None) if items.len() == field_count => visit(value),
            _ => {}
        }
    }
    rewrite(unit, &mut |node| match node {
        NodeMut::Declaration(Declaration { ty: TypeName::Named(ty), declarators, .. }) if ty == name => {
            for Declarator { dimensions, initializer, .. } in declarators {
                initializer.iter_mut().for_each(|value| descend(value, dimensions.len(), field_count, visit));
            }
        }
        _ => {}
    });
}

/// Gives everything that has the named struct's type the type of one of its fields.
fn replace_struct(unit: &mut Unit, name: &Name, declaration: &Declaration, field: &Declarator) {
    rewrite(unit, &mut |mut node| {
        let Some((_, ty)) = node.reborrow().written_type() else { return };
        if !matches!(ty, TypeName::Named(other) if other == name) {
            return;
        }
        ty.clone_from(&declaration.ty);
        let declarators = match node {
            NodeMut::Declaration(each) => &mut each.declarators[..],
            NodeMut::Parameter(each) => std::slice::from_mut(&mut each.declarator),
            NodeMut::Function(each) => return each.semantic.clone_from(&field.semantic),
            _ => return,
        };
        for declarator in declarators {
            declarator.dimensions.extend(field.dimensions.iter().cloned());
            declarator.semantic = declarator.semantic.take().or_else(|| field.semantic.clone());
        }
    });
}
