//! Edits that make a resource, or a use of one, plainer. The plainest is a structured buffer with no register.

use hlslsmith_hlsl::syntax::{Expr, ExprKind, Item, Method, Register, TypeName};
use hlslsmith_hlsl::walk::{NodeMut, exprs, rewrite};
use hlslsmith_hlsl::{Case, Given, NodeId, ResourceKind, Scalar, Usage};
use hlslsmith_machine::{Dimension, Shape};

use super::Edits;
use super::places::{Variable, variables};
use super::types::set_type;
use crate::shader::integer;

pub(super) fn propose(edits: &mut Edits) {
    let unit = edits.shader.unit();
    for item in &unit.items {
        if let Item::ConstantBuffer(buffer) = item {
            drop_register(edits, buffer.id(), &buffer.registers);
        }
    }
    for variable in variables(unit) {
        let TypeName::Resource(resource) = variable.ty else { continue };
        drop_register(edits, variable.id(), &variable.declarator.registers);
        for plainer in plainer_kinds(resource.kind) {
            edits
                .case("plainer resource", variable.id(), 2, move |case| change_kind(variable, plainer, case));
        }
        if let (Shape::Constants, Some(element)) = (resource.kind.shape, &resource.element) {
            edits.unit("plainer resource", variable.id(), 8, move |unit| {
                set_type(unit, variable.owner, element);
                variable.change_declarator(unit, |declarator| declarator.registers.clear());
            });
        }
    }
    for expr in exprs(unit) {
        let ExprKind::Method(method) = &expr.kind else { continue };
        let mut shorter = method.clone();
        if shorter.arguments.pop().is_some() {
            edits.replace_expr("plainer access", expr, ExprKind::Method(shorter).into());
        }
        edits.replace_expr("plainer access", expr, by_index(method));
    }
}

fn drop_register(edits: &mut Edits, id: NodeId, registers: &[Register]) {
    let changes: [fn(&mut Vec<Register>); 2] =
        [Vec::clear, |registers| registers.iter_mut().for_each(|register| register.space = None)];
    for change in changes.into_iter().filter(|_| !registers.is_empty()) {
        edits.unit("drop register", id, 3, move |unit| {
            rewrite(unit, &mut |node| match node {
                NodeMut::Buffer(buffer) if buffer.id() == id => change(&mut buffer.registers),
                NodeMut::Declarator(each) if each.id() == id => change(&mut each.registers),
                _ => {}
            });
        });
    }
}

/// How far a kind is from the plainest.
pub(crate) fn rank(kind: ResourceKind) -> usize {
    let shape = match kind.shape {
        Shape::Structured => 0,
        Shape::Texels { dimension, is_layered } => 2 + dimension as usize + 2 * usize::from(is_layered),
        _ => 1,
    };
    shape + kind.usage as usize
}

fn plainer_kinds(kind: ResourceKind) -> impl Iterator<Item = ResourceKind> {
    let usage = if kind.is_writable() { Usage::ReadWrite } else { Usage::Read };
    let plane = Shape::Texels { dimension: Dimension::Plane, is_layered: false };
    let kinds = [(Shape::Structured, usage), (plane, usage), (kind.shape, Usage::Read)];
    let holds_elements = matches!(kind.shape, Shape::Structured | Shape::Raw | Shape::Texels { .. });
    let kinds = kinds.into_iter().map(|(shape, usage)| ResourceKind { shape, usage });
    kinds.filter(move |&other| holds_elements && rank(other) < rank(kind))
}

fn change_kind(variable: Variable, kind: ResourceKind, case: &mut Case) {
    let TypeName::Resource(old) = variable.ty else { return };
    let element = old.element.clone().or(kind.has_element().then_some(TypeName::Scalar(Scalar::Uint)));
    set_type(&mut case.unit, variable.owner, &TypeName::resource(kind, element));
    if !kind.is_writable() {
        variable.change_declarator(&mut case.unit, |declarator| {
            for name in declarator.registers.iter_mut().flat_map(|register| &mut register.name) {
                *name = name.replace('u', "t").into();
            }
        });
    }
    if kind.shape == Shape::Structured {
        variable.rewrite_scope(&mut case.unit, |expr| match &expr.kind {
            ExprKind::Method(method) if variable.is_named_by(&method.object) => *expr = by_index(method),
            _ => {}
        });
    }
    let givens = case.inputs.iter_mut().flat_map(|set| &mut set.contents);
    for given in givens.filter(|given| given.name == variable.name().as_str() && kind.shape != old.kind.shape)
    {
        let size = match kind.shape {
            // Addresses of bytes now count elements.
            Shape::Structured if old.kind.shape == Shape::Raw => {
                given.size.iter().map(|words| 4 * words).collect()
            }
            Shape::Structured => vec![given.size.iter().product()],
            _ => given.size.iter().copied().take(2).collect(),
        };
        *given = Given { name: given.name.clone(), size, ..Given::default() };
    }
}

/// A use of some element with `[]`, in place of a method.
fn by_index(method: &Method) -> Expr {
    let element =
        |index: &Expr| ExprKind::Index(Box::new(method.object.clone()), Box::new(index.clone())).into();
    let store = |index, value: &Expr| {
        ExprKind::Assign(None, Box::new(element(index)), Box::new(value.clone())).into()
    };
    match &method.arguments[..] {
        [address, value] if method.name.starts_with("Store") => store(address, value),
        [value] if method.name == "Append" => store(&integer(0), value),
        [address, ..] if method.name.starts_with("Load") => element(address),
        _ => element(&integer(0)),
    }
}
