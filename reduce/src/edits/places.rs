//! Finds variables and their uses. A *place* is a name with its selectors, such as `a[i].x`.

use hlslsmith_hlsl::NodeId;
use hlslsmith_hlsl::syntax::{
    Declaration, Declarator, Expr, ExprKind, Function, Item, Modifier, Name, StmtKind, TypeName, Unit,
};
use hlslsmith_hlsl::walk::{Node, NodeMut, nodes, rewrite, rewrite_exprs};
use hlslsmith_machine::Shape;
use rustc_hash::FxHashMap;

use super::change_function;
use crate::shader::Shader;

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub declarator: &'a Declarator,
    pub ty: &'a TypeName,
    /// The id of the node that holds `ty`.
    pub owner: NodeId,
    pub modifiers: &'a [Modifier],
    /// `None` for a global.
    pub function: Option<&'a Function>,
}

/// The nodes that may declare variables, with the function that they are in.
fn scopes(item: &Item) -> Vec<(Option<&Function>, Vec<Node<'_>>)> {
    match item {
        Item::Declaration(declaration) => {
            let methods = if let TypeName::Struct(it) = &declaration.ty { &it.methods[..] } else { &[] };
            methods.iter().flat_map(scopes).chain([(None, vec![declaration.into()])]).collect()
        }
        Item::ConstantBuffer(buffer) => vec![(None, buffer.members.iter().map(Node::from).collect())],
        Item::Function(function) => vec![(Some(function), nodes(function).collect())],
        Item::Namespace(namespace) => namespace.items.iter().flat_map(scopes).collect(),
        Item::Template(template) => scopes(&template.item),
        Item::Unread(_) => Vec::new(),
    }
}

/// All variables and parameters, in order of declaration.
pub(super) fn variables(unit: &Unit) -> Vec<Variable<'_>> {
    let mut variables = Vec::new();
    for (function, holders) in unit.items.iter().flat_map(scopes) {
        for holder in holders {
            let (declarators, modifiers) = match holder {
                Node::Declaration(each) => (&each.declarators[..], &each.modifiers),
                Node::Parameter(each) => (std::slice::from_ref(&each.declarator), &each.modifiers),
                _ => continue,
            };
            let Some((owner, ty)) = holder.written_type() else { continue };
            variables.extend(declarators.iter().map(|declarator| Variable {
                declarator,
                ty,
                owner,
                modifiers,
                function,
            }));
        }
    }
    variables
}

impl<'a> Variable<'a> {
    pub(super) fn name(self) -> &'a Name {
        &self.declarator.name
    }

    pub(super) fn id(self) -> NodeId {
        self.declarator.id()
    }

    pub(super) fn is_uniform(self) -> bool {
        self.function.is_none()
            && !self.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Static | Modifier::Typedef))
            && !matches!(self.ty, TypeName::Resource(it) if it.kind.shape != Shape::Constants)
    }

    /// The whole places that name this variable, or the assignments and steps around them.
    pub(super) fn uses(self, unit: &'a Unit) -> Vec<&'a Expr> {
        let scope = self.function.map_or(unit.into(), Node::from);
        uses(scope, &|expr| self.is_named_by(expr))
    }

    pub(super) fn is_named_by(self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Name(name) if name == self.name())
    }

    /// Rewrites the expressions that can see this variable.
    pub(super) fn rewrite_scope(self, unit: &mut Unit, visit: impl FnMut(&mut Expr)) {
        match self.function {
            Some(function) => change_function(unit, function.id(), |function| rewrite_exprs(function, visit)),
            None => rewrite_exprs(unit, visit),
        }
    }

    pub(super) fn change_declarator(self, unit: &mut Unit, mut change: impl FnMut(&mut Declarator)) {
        rewrite(unit, &mut |node| match node {
            NodeMut::Declarator(declarator) if declarator.id() == self.id() => change(declarator),
            _ => {}
        });
    }
}

/// A place, and then each shorter place that it selects from.
pub(super) fn bases(place: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(place), |expr| match &expr.kind {
        ExprKind::Member(base, _) | ExprKind::Index(base, _) => Some(base),
        _ => None,
    })
}

/// The place that `expr` writes, if it is an assignment or a step.
pub(super) fn target(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Assign(_, place, _) | ExprKind::Step(_, place) => Some(place),
        _ => None,
    }
}

/// The outermost places that go through an expression of interest, or the writes to them.
pub(super) fn uses<'a>(scope: Node<'a>, is_of_interest: &dyn Fn(&Expr) -> bool) -> Vec<&'a Expr> {
    let mut inner = Vec::new();
    let mut uses = Vec::new();
    for node in nodes(scope) {
        let Node::Expr(expr) = node else { continue };
        let place = target(expr).unwrap_or(expr);
        if bases(place).any(is_of_interest) && !inner.contains(&expr.id()) {
            inner = bases(place).map(|base| base.id()).collect();
            uses.push(expr);
        }
    }
    uses
}

/// Replaces each read among `uses` by the value that it had, and each assignment by its right side.
pub(super) fn remove_uses(shader: &Shader, uses: &[&Expr], unit: &mut Unit) {
    let uses: FxHashMap<NodeId, &Expr> = uses.iter().map(|&expr| (expr.id(), expr)).collect();
    rewrite_exprs(unit, |expr| match (uses.get(&expr.id()), &expr.kind) {
        (Some(_), ExprKind::Assign(_, _, value)) => *expr = (**value).clone(),
        (Some(original), _) => *expr = shader.constant(original),
        (None, _) => {}
    });
}

/// Removes a variable's or a field's declarator, and its declaration if that is then empty.
pub(super) fn remove_declarator(unit: &mut Unit, id: NodeId) {
    let survives = |declaration: &mut Declaration| {
        let had = declaration.declarators.len();
        declaration.declarators.retain(|declarator| declarator.id() != id);
        had == 0 || !declaration.declarators.is_empty() || matches!(declaration.ty, TypeName::Struct(_))
    };
    rewrite(unit, &mut |node| match node {
        NodeMut::Unit(unit) => unit.items.retain_mut(|item| match item {
            Item::Declaration(declaration) => survives(declaration),
            _ => true,
        }),
        NodeMut::Buffer(buffer) => buffer.members.retain_mut(survives),
        NodeMut::Type(TypeName::Struct(definition)) => definition.fields.retain_mut(survives),
        NodeMut::Stmt(stmt) => match &mut stmt.kind {
            StmtKind::Declaration(declaration) => {
                let is_gone = !survives(declaration);
                if is_gone {
                    *stmt = StmtKind::Empty.into();
                }
            }
            StmtKind::For { init, .. } => drop(init.take_if(|init| matches!(init.kind, StmtKind::Empty))),
            _ => {}
        },
        _ => {}
    });
}
