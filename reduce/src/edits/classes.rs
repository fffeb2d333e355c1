//! Edits that write plainly what namespaces, templates, typedefs, methods, bases and bit-fields say.

use hlslsmith_hlsl::syntax::{
    Argument, Declaration, Declarator, Expr, ExprKind, Function, Item, Modifier, Name, Path, Segment,
    StructDefinition, Template, TypeName, Unit,
};
use hlslsmith_hlsl::walk::{Node, NodeMut, nodes, rewrite, rewrite_exprs};
use hlslsmith_hlsl::{NodeId, Scalar};

use super::Edits;
use crate::shader::calls;

/// What an operator is called once it is an ordinary method.
const NAMED_OPERATOR: &str = "operate";

pub(super) fn propose(edits: &mut Edits) {
    let unit = edits.shader.unit();
    for item in &unit.items {
        let id = item.id();
        match item {
            Item::Namespace(namespace) => edits.unit("open namespace", id, 8, move |unit| {
                replace_item(unit, id, &namespace.items);
                drop_owner(unit, &namespace.name);
            }),
            Item::Template(template) => {
                edits.unit("instantiate", id, 12, move |unit| instantiate(template, id, unit))
            }
            Item::Declaration(declaration @ Declaration { ty: TypeName::Struct(definition), .. }) => {
                propose_for_struct(edits, declaration, definition);
            }
            Item::Declaration(Declaration { modifiers, ty, declarators, .. })
                if modifiers.contains(&Modifier::Typedef) =>
            {
                edits.unit("expand typedef", id, 4, move |unit| {
                    replace_item(unit, id, &[]);
                    rewrite(unit, &mut |node| {
                        if let NodeMut::Type(used) = node
                            && matches!(used, TypeName::Named(name) if declarators.iter().any(|it| it.name == *name))
                        {
                            *used = ty.clone();
                        }
                    });
                });
            }
            _ => {}
        }
    }
    for node in nodes(unit) {
        if let Node::Declarator(field @ Declarator { bits: Some(_), .. }) = node {
            edits.unit("whole field", field.id(), 2, |unit| {
                rewrite(unit, &mut |node| match node {
                    NodeMut::Declarator(each) if each.id() == field.id() => each.bits = None,
                    _ => {}
                });
            });
        }
    }
}

fn propose_for_struct<'a>(
    edits: &mut Edits<'a>,
    declaration: &'a Declaration,
    definition: &'a StructDefinition,
) {
    let id = declaration.id();
    if let Some(TypeName::Named(base)) = &definition.base
        && let Some(inherited) = definition_of(edits.shader.unit(), base)
    {
        edits.unit("merge base", id, 8, move |unit| {
            change_struct(unit, id, |own| {
                own.base.clone_from(&inherited.base);
                own.fields.splice(..0, inherited.fields.iter().cloned());
                own.methods.splice(..0, inherited.methods.iter().cloned());
            });
        });
    }
    for (index, method) in definition.methods.iter().enumerate() {
        edits.unit("drop method", method.id(), edits.shader.weight(method), move |unit| {
            change_struct(unit, id, |own| drop(own.methods.remove(index)));
        });
        let Item::Function(method) = method else { continue };
        edits.unit("free method", method.id(), 12, move |unit| {
            let name =
                if method.name.starts_with("operator") { NAMED_OPERATOR.into() } else { method.name.clone() };
            call_freely(unit, definition, method, &name);
            // The fields become statics, which serves as long as one object matters.
            let as_static =
                |field: &Declaration| Declaration { modifiers: vec![Modifier::Static], ..field.clone() };
            let mut items: Vec<Item> =
                definition.fields.iter().map(as_static).map(Item::Declaration).collect();
            let mut rest = Unit { items: vec![Item::Declaration(declaration.clone())] };
            change_struct(&mut rest, id, |own| drop(own.methods.remove(index)));
            items.append(&mut rest.items);
            items.push(Item::Function(Function { name, modifiers: Vec::new(), ..method.clone() }));
            replace_item(unit, id, &items);
        });
    }
}

/// Makes calls of the function `name` out of those of a method.
fn call_freely(unit: &mut Unit, owner: &StructDefinition, method: &Function, name: &Name) {
    let is_object = |ty: &TypeName| matches!(ty, TypeName::Named(it) if Some(it) == owner.name.as_ref());
    let objects: Vec<Name> = super::places::variables(unit)
        .iter()
        .filter(|it| is_object(it.ty))
        .map(|it| it.name().clone())
        .collect();
    let is_operand = |expr: &Expr| {
        name == NAMED_OPERATOR && matches!(&expr.kind, ExprKind::Name(it) if objects.contains(it))
    };
    rewrite_exprs(unit, |expr| {
        let arguments = match &expr.kind {
            ExprKind::Binary(_, object, argument) | ExprKind::Index(object, argument)
                if is_operand(object) =>
            {
                vec![(**argument).clone()]
            }
            ExprKind::Call(object, arguments) if name == NAMED_OPERATOR && objects.contains(object) => {
                arguments.clone()
            }
            _ => match expr.call() {
                Some((called, arguments)) if *called == method.name => arguments.to_vec(),
                _ => return,
            },
        };
        expr.kind = ExprKind::Call(name.clone(), arguments);
    });
}

/// Puts the arguments of a function template's first call in place of its parameters. One that is deduced is taken
/// to be a `uint`.
fn instantiate(template: &Template, id: NodeId, unit: &mut Unit) {
    let Item::Function(function) = &template.item else { return };
    let stated = calls(unit, &function.name).find_map(|call| match &call.kind {
        ExprKind::CallPath(path, _) => path.last.arguments.clone(),
        _ => None,
    });
    let deduced = Argument::Type(TypeName::Scalar(Scalar::Uint));
    let argument = |name: &Name| {
        let position = template.parameters.iter().position(|parameter| parameter.name == name)?;
        Some(stated.iter().flatten().nth(position).unwrap_or(&deduced))
    };
    let mut plain = function.clone();
    rewrite(&mut plain, &mut |node| match node {
        NodeMut::Type(ty) => {
            if let TypeName::Named(name) = ty
                && let Some(Argument::Type(given)) = argument(name)
            {
                *ty = given.clone();
            }
        }
        NodeMut::Expr(expr) => match &expr.kind {
            ExprKind::Name(name) => {
                if let Some(Argument::Value(given)) = argument(name) {
                    *expr = given.clone();
                }
            }
            ExprKind::Call(name, parts) => {
                if let Some(Argument::Type(given)) = argument(name) {
                    expr.kind = ExprKind::Construct(given.clone(), parts.clone());
                }
            }
            _ => {}
        },
        _ => {}
    });
    replace_item(unit, id, &[Item::Function(plain)]);
    rewrite_exprs(unit, |expr| match &expr.kind {
        ExprKind::CallPath(path, arguments) if path.last.name == function.name => {
            expr.kind = ExprKind::Call(function.name.clone(), arguments.clone());
        }
        _ => {}
    });
}

/// Takes `owner::` off every name.
fn drop_owner(unit: &mut Unit, owner: &Name) {
    let bare = |path: &Path| {
        (path.owners.is_empty() && path.last.arguments.is_none()).then(|| path.last.name.clone())
    };
    rewrite(unit, &mut |node| match node {
        NodeMut::Path(path) => path.owners.retain(|Segment { name, .. }| name != owner),
        NodeMut::Type(ty) => {
            if let TypeName::Path(path) = ty
                && let Some(name) = bare(path)
            {
                *ty = TypeName::Named(name);
            }
        }
        NodeMut::Expr(Expr { kind, .. }) => match kind {
            ExprKind::Path(path) => bare(path).into_iter().for_each(|name| *kind = ExprKind::Name(name)),
            ExprKind::CallPath(path, arguments) => {
                if let Some(name) = bare(path) {
                    *kind = ExprKind::Call(name, std::mem::take(arguments));
                }
            }
            _ => {}
        },
        _ => {}
    });
}

fn definition_of<'a>(unit: &'a Unit, name: &Name) -> Option<&'a StructDefinition> {
    nodes(unit).find_map(|node| match node {
        Node::Type(TypeName::Struct(definition)) if definition.name.as_ref() == Some(name) => {
            Some(&**definition)
        }
        _ => None,
    })
}

fn change_struct(unit: &mut Unit, id: NodeId, change: impl Fn(&mut StructDefinition)) {
    for item in unit.items.iter_mut().filter(|item| item.id() == id) {
        if let Item::Declaration(Declaration { ty: TypeName::Struct(definition), .. }) = item {
            change(definition);
        }
    }
}

fn replace_item(unit: &mut Unit, id: NodeId, new: &[Item]) {
    if let Some(position) = unit.items.iter().position(|item| item.id() == id) {
        unit.items.splice(position..=position, new.iter().cloned());
    }
}
