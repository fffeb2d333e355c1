//! Edits of a variable together with all its uses, and of the decorations on declarations.

use hlslsmith_hlsl::syntax::{Declaration, Declarator, Expr, ExprKind, Function, Modifier, StmtKind};
use hlslsmith_hlsl::walk::{Node, NodeMut, functions, ids, nodes, rewrite};

use super::places::{Variable, remove_declarator, remove_uses, target, variables};
use super::{Edits, change_function};
use crate::shader::integer;

/// How many of its neighbours may take a variable's place. All pairs would be quadratic.
const NEIGHBOURS: usize = 3;

pub(super) fn propose(edits: &mut Edits) {
    let unit = edits.shader.unit();
    let variables = variables(unit);
    for (index, &variable) in variables.iter().enumerate() {
        let uses = variable.uses(unit);
        propagate(edits, variable, &uses);
        let function = |variable: &Variable| variable.function.map(|function| function.id());
        let is_visible =
            |other: &&Variable| other.function.is_none() || function(other) == function(&variable);
        let earlier = variables[..index].iter().rev().filter(is_visible).take(NEIGHBOURS);
        for &other in earlier {
            merge(edits, variable, other);
            declare_beside(edits, variable, other);
        }
        make_local(edits, variable, &uses);
        remove(edits, variable, uses);
    }
    nodes(unit).for_each(|node| undecorate(edits, node));
    for (index, item) in unit.items.iter().enumerate() {
        let (id, gain) = (item.id(), edits.shader.weight(item));
        edits.unit("drop item", id, gain, move |unit| drop(unit.items.remove(index)));
    }
}

fn remove<'a>(edits: &mut Edits<'a>, variable: Variable<'a>, uses: Vec<&'a Expr>) {
    let shader = edits.shader;
    let gain =
        shader.weight(variable.declarator) + uses.iter().map(|&each| shader.weight(each)).sum::<usize>();
    edits.unit("remove variable", variable.id(), gain / 2, move |unit| {
        remove_uses(shader, &uses, unit);
        remove_declarator(unit, variable.id());
    });
}

/// Proposes to use the initialiser, or the only value assigned, in place of the variable.
fn propagate<'a>(edits: &mut Edits<'a>, variable: Variable<'a>, uses: &[&'a Expr]) {
    let writes: Vec<&Expr> = uses.iter().copied().filter(|each| target(each).is_some()).collect();
    let (value, write) = match (&variable.declarator.initializer, &writes[..]) {
        (Some(value), []) => (value, None),
        (_, [write @ Expr { kind: ExprKind::Assign(_, _, value), .. }]) => (&**value, Some(write.id())),
        _ => return,
    };
    edits.unit("propagate variable", variable.id(), 4, move |unit| {
        variable.rewrite_scope(unit, |expr| {
            if Some(expr.id()) == write {
                *expr = integer(0);
            } else if variable.is_named_by(expr) {
                expr.clone_from(value);
            }
        });
        remove_declarator(unit, variable.id());
    });
}

fn merge<'a>(edits: &mut Edits<'a>, variable: Variable<'a>, other: Variable<'a>) {
    edits.unit("merge variables", variable.id(), 2, move |unit| {
        variable.rewrite_scope(unit, |expr| {
            if variable.is_named_by(expr) {
                expr.kind = ExprKind::Name(other.name().clone());
            }
        });
    });
}

/// Proposes to declare a variable in the declaration of another, whose type and storage it then has.
fn declare_beside<'a>(edits: &mut Edits<'a>, variable: Variable<'a>, other: Variable<'a>) {
    if variable.owner == other.owner || variable.function.is_some() != other.function.is_some() {
        return;
    }
    edits.unit("join declarations", variable.id(), 1, move |unit| {
        remove_declarator(unit, variable.id());
        rewrite(unit, &mut |node| match node {
            NodeMut::Declaration(each) if each.id() == other.owner => {
                each.declarators.push(variable.declarator.clone());
            }
            _ => {}
        });
    });
}

/// Proposes to move a static variable into the function that uses it first.
fn make_local<'a>(edits: &mut Edits<'a>, variable: Variable<'a>, uses: &[&Expr]) {
    let Some(first) = uses.first().filter(|_| variable.modifiers.contains(&Modifier::Static)) else { return };
    let uses_it = |function: &&Function| ids(*function).any(|id| id == first.id());
    let Some(user) = functions(edits.shader.unit()).find(uses_it) else { return };
    let mut declarator = variable.declarator.clone();
    declarator.initializer.get_or_insert_with(|| integer(0));
    for joins in [false, true] {
        let declarators = vec![declarator.clone()];
        let local = Declaration {
            attributes: Vec::new(),
            modifiers: Vec::new(),
            ty: variable.ty.clone(),
            declarators,
            span: variable.declarator.span,
        };
        edits.unit("make local", variable.id(), 1, move |unit| {
            remove_declarator(unit, variable.id());
            change_function(unit, user.id(), |user| {
                let body = user.body.get_or_insert_default();
                match body.first_mut().map(|first| &mut first.kind) {
                    Some(StmtKind::Declaration(first)) if joins => {
                        first.declarators.splice(..0, local.declarators.clone());
                    }
                    _ => body.insert(0, StmtKind::Declaration(local.clone()).into()),
                }
            });
        });
    }
}

/// Proposes to drop each modifier, binding, semantic and initialiser of a node.
fn undecorate(edits: &mut Edits, node: Node) {
    let changes: &[fn(NodeMut)] = match node {
        Node::Buffer(_) => &[|node| {
            if let NodeMut::Buffer(buffer) = node {
                buffer.registers.clear();
            }
        }],
        Node::Declarator(_) => &[
            |node| change_declarator(node, |each| each.initializer = None),
            |node| change_declarator(node, |each| (each.registers, each.pack_offset) = (Vec::new(), None)),
            |node| change_declarator(node, |each| each.semantic = None),
        ],
        _ => &[],
    };
    if let Some(id) = node.id() {
        for change in changes {
            edits.unit("undecorate", id, 2, move |unit| {
                rewrite(unit, &mut |mut node| {
                    if node.reborrow().id() == Some(id) {
                        change(node);
                    }
                });
            });
        }
    }
    drop_modifiers(edits, node);
}

fn change_declarator(node: NodeMut, change: fn(&mut Declarator)) {
    if let NodeMut::Declarator(declarator) = node {
        change(declarator);
    }
}

fn drop_modifiers(edits: &mut Edits, node: Node) {
    let (id, modifiers) = match node {
        Node::Function(each) => (each.id(), &each.modifiers),
        Node::Declaration(each) => (each.id(), &each.modifiers),
        Node::Parameter(each) => (each.declarator.id(), &each.modifiers),
        _ => return,
    };
    for (index, &modifier) in modifiers.iter().enumerate() {
        for replacement in
            [None].into_iter().chain((modifier == Modifier::InOut).then_some(Some(Modifier::Out)))
        {
            edits.unit("drop modifier", id, 1, move |unit| {
                rewrite(unit, &mut |node| {
                    let modifiers = match node {
                        NodeMut::Function(each) if each.id() == id => &mut each.modifiers,
                        NodeMut::Declaration(each) if each.id() == id => &mut each.modifiers,
                        NodeMut::Parameter(each) if each.declarator.id() == id => &mut each.modifiers,
                        _ => return,
                    };
                    modifiers.splice(index..=index, replacement);
                });
            });
        }
    }
}
