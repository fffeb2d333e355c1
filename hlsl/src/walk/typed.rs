//! The children of each node of the checked tree.
//!
//! `children` gives the nodes of the same sort directly below a node, and a statement's `expressions` are those
//! it holds itself. Both come in the order of the text. `walk` visits a node and then everything below it.

use smallvec::smallvec;

use super::Children;
use crate::typed;

/// Defines the typed tree's accessors for shared or for mutable references.
macro_rules! typed_children {
    ($children:ident, $expressions:ident, $iter:ident $(, $mut:tt)?) => {
        impl typed::Expr {
            pub fn $children(&$($mut)? self) -> Children<&$($mut)? Self> {
                use typed::ExprKind::*;
                match &$($mut)? self.kind {
                    Literal(_) | Variable(_) | Barrier(_) => Children::new(),
                    Member(a, _) | Swizzle(a, _) | Convert(a) | Unary(_, a) | Step(_, a) | Open(_, a) => {
                        smallvec![&$($mut)? **a]
                    }
                    Index(a, b) | Binary(_, a, b) | ShortCircuit(_, a, b) | Assign(a, b) | Compound(_, a, b)
                    | Comma(a, b) => smallvec![&$($mut)? **a, &$($mut)? **b],
                    Select(a, b, c) | Conditional(a, b, c) => {
                        smallvec![&$($mut)? **a, &$($mut)? **b, &$($mut)? **c]
                    }
                    Construct(values) | Call(_, values) | Intrinsic(_, values) | Access(_, _, values)
                    | Exchange(_, values) | Atomic(_, values) => values.$iter().collect(),
                }
            }
        }

        impl typed::Stmt {
            pub fn $children(&$($mut)? self) -> Children<&$($mut)? Self> {
                use typed::StmtKind::*;
                match &$($mut)? self.kind {
                    If { then, otherwise, .. } => then.$iter().chain(otherwise).collect(),
                    Switch { arms, .. } => arms.$iter().flat_map(|arm| &$($mut)? arm.body).collect(),
                    Loop(repeat) => repeat.body.$iter().collect(),
                    Expr(_) | Declare(..) | Break | Continue | Discard | Return(_) => Children::new(),
                }
            }

            pub fn $expressions(&$($mut)? self) -> Children<&$($mut)? typed::Expr> {
                use typed::StmtKind::*;
                match &$($mut)? self.kind {
                    Expr(value) | If { condition: value, .. } | Switch { selector: value, .. } => smallvec![value],
                    Declare(_, value) | Return(value) => value.$iter().collect(),
                    Loop(repeat) => repeat.condition.$iter().chain(&$($mut)? repeat.iterator).collect(),
                    Break | Continue | Discard => Children::new(),
                }
            }
        }
    };
}

typed_children!(children, expressions, iter);
typed_children!(children_mut, expressions_mut, iter_mut, mut);

macro_rules! walks {
    ($($node:ty),*) => {$(
        impl $node {
            pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
                visit(self);
                self.children().into_iter().for_each(|child| child.walk(visit));
            }

            /// Goes on into the children that the node has after `visit` changed it.
            pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
                visit(self);
                self.children_mut().into_iter().for_each(|child| child.walk_mut(visit));
            }
        }
    )*};
}

walks!(typed::Expr, typed::Stmt);
