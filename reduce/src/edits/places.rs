//! Finds variables and their uses. A *place* is a name with its selectors, such as `a[i].x`.

use hlslsmith_hlsl::syntax::{
    Declaration, Declarator, Expr, ExprKind, Function, Item, Modifier, Name, StmtKind, TypeName, Unit,
};
use rustc_hash::FxHashMap;

use super::change_function;
use crate::shader::Shader;
use crate::tree::{Label, Node, NodeMut, nodes, rewrite, rewrite_exprs};

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub declarator: &'a Declarator,
    pub ty: &'a TypeName,
    /// The label of the node that holds `ty`.
    pub owner: Label,
    pub modifiers: &'a [Modifier],
    /// `None` for a global.
    pub function: Option<&'a Function>,
}

/// All variables and parameters, in order of declaration.
pub(super) fn variables(unit: &Unit) -> Vec<Variable<'_>> {
    let mut variables = Vec::new();
    for item in &unit.items {
        let (function, holders) = match item {
            Item::Declaration(declaration) => (None, vec![declaration.into()]),
            Item::ConstantBuffer(buffer) => (None, buffer.members.iter().map(Node::from).collect()),
            Item::Function(function) => (Some(function), nodes(function).collect()),
        };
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

    pub(super) fn label(self) -> Label {
        self.declarator.span
    }

    pub(super) fn is_uniform(self) -> bool {
        self.function.is_none()
            && !self.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Static | Modifier::Typedef))
            && !matches!(self.ty, TypeName::RwStructuredBuffer(_))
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
            Some(function) => change_function(unit, function.span, |function| rewrite_exprs(function, visit)),
            None => rewrite_exprs(unit, visit),
        }
    }

    pub(super) fn change_declarator(self, unit: &mut Unit, mut change: impl FnMut(&mut Declarator)) {
        rewrite(unit, &mut |node| match node {
            NodeMut::Declarator(declarator) if declarator.span == self.label() => change(declarator),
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
        if bases(place).any(is_of_interest) && !inner.contains(&expr.span) {
            inner = bases(place).map(|base| base.span).collect();
            uses.push(expr);
        }
    }
    uses
}

/// Replaces each read among `uses` by the value that it had, and each assignment by its right side.
pub(super) fn remove_uses(shader: &Shader, uses: &[&Expr], unit: &mut Unit) {
    let uses: FxHashMap<Label, &Expr> = uses.iter().map(|&expr| (expr.span, expr)).collect();
    rewrite_exprs(unit, |expr| match (uses.get(&expr.span), &expr.kind) {
        (Some(_), ExprKind::Assign(_, _, value)) => *expr = (**value).clone(),
        (Some(original), _) => *expr = shader.constant(original),
        (None, _) => {}
    });
}

/// Removes a variable's or a field's declarator, and its declaration if that is then empty.
pub(super) fn remove_declarator(unit: &mut Unit, label: Label) {
    let survives = |declaration: &mut Declaration| {
        let had = declaration.declarators.len();
        declaration.declarators.retain(|declarator| declarator.span != label);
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
