//! What several rules need to know of jumps and scopes.

use hlslsmith_hlsl::syntax::{Expr, Modifier, Stmt, StmtKind};
use hlslsmith_hlsl::walk::{Names, Node, exprs, mention, nodes, stmts};

use crate::survey::Survey;

pub(super) fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::Do { .. })
}

pub(super) fn is_breakable(stmt: &Stmt) -> bool {
    is_loop(stmt) || matches!(stmt.kind, StmtKind::Switch { .. })
}

/// The statements directly below one.
pub(super) fn children(stmt: &Stmt) -> Vec<&Stmt> {
    let mut found = Vec::new();
    Node::Stmt(stmt).for_each_child(&mut |child| match child {
        Node::Stmt(child) => found.push(child),
        Node::Block(block) => found.extend(block),
        _ => {}
    });
    found
}

/// The jumps that leave a statement.
#[derive(Default)]
pub(super) struct Exits<'a> {
    pub(super) breaks: Vec<&'a Stmt>,
    pub(super) continues: Vec<&'a Stmt>,
    /// One of those leaves a `switch` on its way.
    pub(super) continues_from_switch: bool,
    pub(super) returns: Vec<&'a Stmt>,
}

impl<'a> Exits<'a> {
    pub(super) fn of(all: impl IntoIterator<Item = &'a Stmt>) -> Self {
        let mut exits = Self::default();
        all.into_iter().for_each(|stmt| exits.add(stmt, false, false));
        exits
    }

    fn add(&mut self, stmt: &'a Stmt, in_loop: bool, in_switch: bool) {
        match stmt.kind {
            StmtKind::Break if !in_loop && !in_switch => self.breaks.push(stmt),
            StmtKind::Continue if !in_loop => {
                self.continues.push(stmt);
                self.continues_from_switch |= in_switch;
            }
            StmtKind::Return(_) => self.returns.push(stmt),
            _ => {
                let (in_loop, in_switch) = (in_loop || is_loop(stmt), in_switch || is_breakable(stmt));
                children(stmt).into_iter().for_each(|child| self.add(child, in_loop, in_switch));
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.breaks.is_empty() && self.continues.is_empty() && self.returns.is_empty()
    }
}

/// Whether no path reaches its end. A pixel may run on after `discard`, as a helper.
pub(super) fn always_jumps(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => true,
        StmtKind::Block(all) => all.iter().any(always_jumps),
        StmtKind::If { then, otherwise: Some(otherwise), .. } => {
            always_jumps(then) && always_jumps(otherwise)
        }
        _ => false,
    }
}

/// The statements before and after `stmt`, if it is in a list.
pub(super) fn neighbours<'a>(s: &Survey<'a>, stmt: &Stmt) -> Option<(&'a [Stmt], &'a [Stmt])> {
    let mut found = None;
    s.parent(stmt)?.for_each_child(&mut |child| {
        if let Node::Block(list) = child
            && let Some(index) = list.iter().position(|it| it.id() == stmt.id())
        {
            found = Some((&list[..index], &list[index + 1..]));
        }
    });
    found
}

/// All the names that are declared in `root`, at any depth.
pub(super) fn declared<'a>(root: impl Into<Node<'a>>) -> Names {
    nodes(root)
        .filter_map(|node| if let Node::Declarator(it) = node { Some(it.name.clone()) } else { None })
        .collect()
}

pub(super) fn mentioned<'a>(root: impl Into<Node<'a>>) -> Names {
    let mut names = Names::default();
    mention(root, &mut names);
    names
}

/// Whether a name in `expr` might mean something else inside `body`.
pub(super) fn shadows(body: &Stmt, expr: &Expr) -> bool {
    !declared(body).is_disjoint(&mentioned(expr))
}

/// Whether code after a `for` loop uses its variables, as fxc allows.
pub(super) fn leaks(s: &Survey<'_>, stmt: &Stmt) -> bool {
    let StmtKind::For { init: Some(init), .. } = &stmt.kind else { return false };
    let (own, end) = (s.range(init), s.range(stmt).end);
    let is_own = |expr: &Expr| s.variable(expr).is_some_and(|it| own.contains(&(it.span.start as usize)));
    s.function_of(stmt)
        .is_none_or(|(function, _)| exprs(function).any(|it| it.span.start as usize >= end && is_own(it)))
}

/// A copy of such code would have other variables or types.
pub(super) fn is_unique(stmt: &Stmt) -> bool {
    stmts(stmt)
        .any(|it| matches!(&it.kind, StmtKind::Declaration(it) if it.modifiers.contains(&Modifier::Static)))
}
