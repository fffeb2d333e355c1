//! The code of nodes, and edits that put other code in their place with the parentheses and braces that it needs.

use std::ops::Range;

use hlslsmith_hlsl::Type;
use hlslsmith_hlsl::syntax::{Attribute, Expr, ExprKind, Stmt, StmtKind};
use hlslsmith_hlsl::walk::Node;

use super::Survey;
use crate::edit::Edit;

/// The name of a type that a variable or a function's result can have anywhere.
pub(crate) fn spell(ty: &Type) -> Option<String> {
    let name = ty.to_string();
    let is_plain = !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    (is_plain && *ty != Type::Void && !ty.has_resources()).then_some(name)
}

/// As in `int name[2]`.
pub(crate) fn declare(ty: &Type, name: &str) -> Option<String> {
    match ty {
        Type::Array(array) => declare(&array.element, &format!("{name}[{}]", array.length)),
        _ => Some(format!("{} {name}", spell(ty)?)),
    }
}

impl Survey<'_> {
    /// With the attributes before it.
    pub(crate) fn range<'n>(&self, node: impl Into<Node<'n>>) -> Range<usize> {
        let node = node.into();
        let Some(span) = node.span() else { return 0..0 };
        let (mut start, end) = (span.start as usize, span.end as usize);
        let attributes: &[Attribute] = match node {
            Node::Stmt(it) => &it.attributes,
            Node::Function(it) => &it.attributes,
            Node::Declaration(it) => &it.attributes,
            Node::Attribute(it) => std::slice::from_ref(it),
            _ => &[],
        };
        let before = |offset: usize, mark: char| {
            self.layout.slice(0..offset).trim_end().strip_suffix(mark).map(str::len)
        };
        if let Some(first) = attributes.first() {
            start = start.min(first.span.start as usize);
            while let Some(bracket) = before(start, '[') {
                start = bracket;
            }
        }
        match node {
            Node::Attribute(it) => {
                let brackets = self.layout.slice(end..self.layout.text.len()).match_indices(']');
                start..brackets.map(|(at, _)| end + at + 1).nth(it.doubled.into()).unwrap_or(end)
            }
            // Its span starts inside any parentheses around its first operand.
            Node::Expr(Expr { kind: ExprKind::Comma(..), .. }) => {
                let code = self.layout.slice(start..end);
                for _ in code.matches('(').count()..code.matches(')').count() {
                    start = before(start, '(').unwrap_or(start);
                }
                start..end
            }
            _ => start..end,
        }
    }

    /// With the parentheses that keep it together under an operator.
    pub(super) fn with_parentheses(&self, expr: &Expr) -> Range<usize> {
        let range = self.range(expr);
        let is_operand = self
            .parent_expr(expr)
            .is_some_and(|it| it.call().is_none() && !matches!(it.kind, ExprKind::Construct(..)));
        // After a name, they belong to a keyword or a macro.
        let opens = self
            .layout
            .slice(0..range.start)
            .strip_suffix('(')
            .is_some_and(|it| !it.ends_with(|last: char| last.is_alphanumeric() || last == '_'));
        let closes = self.layout.slice(range.end..self.layout.text.len()).starts_with(')');
        if is_operand && opens && closes { range.start - 1..range.end + 1 } else { range }
    }

    pub(crate) fn code<'n>(&self, node: impl Into<Node<'n>>) -> String {
        self.layout.take(self.range(node), Edit::default())
    }

    /// Fit for any operator.
    pub(crate) fn operand(&self, expr: &Expr) -> String {
        use ExprKind::*;
        match expr.kind {
            Literal(_) | Name(_) | Path(_) | Member(..) | Index(..) | Call(..) | CallPath(..) | Method(_)
            | Construct(..) => self.code(expr),
            _ => format!("({})", self.code(expr)),
        }
    }

    /// Fit for an argument or an initialiser.
    pub(crate) fn argument(&self, expr: &Expr) -> String {
        if matches!(expr.kind, ExprKind::Comma(..)) { self.operand(expr) } else { self.code(expr) }
    }

    /// The statements of a body without its braces, after `inner`.
    pub(crate) fn inside(&self, body: &Stmt, inner: Edit) -> String {
        let range = self.range(body);
        match body.kind {
            StmtKind::Empty => String::new(),
            StmtKind::Block(_) => self.layout.take(range.start + 1..range.end.saturating_sub(1), inner),
            _ => self.layout.take(range, inner),
        }
    }

    /// Its attributes, to go before another keyword.
    pub(crate) fn attributes(&self, stmt: &Stmt) -> String {
        stmt.attributes.iter().map(|it| self.code(it) + " ").collect()
    }

    /// `code` must bind as tightly as a call.
    pub(crate) fn replace(&self, expr: &Expr, code: &str) -> Edit {
        self.layout.put(self.range(expr), code)
    }

    /// `code` may be any expression but a comma.
    pub(crate) fn replace_loosely(&self, expr: &Expr, code: &str) -> Edit {
        let range = self.range(expr);
        let is_enclosed = self.layout.slice(0..range.start).ends_with('(')
            && self.layout.slice(range.end..self.layout.text.len()).starts_with(')');
        let is_free = self.parent_expr(expr).is_none_or(|parent| match &parent.kind {
            ExprKind::Call(..) | ExprKind::Construct(..) | ExprKind::List(_) | ExprKind::Comma(..) => true,
            ExprKind::Assign(_, _, last) | ExprKind::Index(_, last) => last.id() == expr.id(),
            _ => false,
        });
        if is_free || is_enclosed {
            self.replace(expr, code)
        } else {
            self.replace(expr, &format!("({code})"))
        }
    }

    /// `code` may be a cast.
    pub(crate) fn replace_unary(&self, expr: &Expr, code: &str) -> Edit {
        match self.parent_expr(expr).map(|parent| &parent.kind) {
            Some(ExprKind::Binary(..) | ExprKind::Conditional(..)) => self.replace(expr, code),
            _ => self.replace_loosely(expr, code),
        }
    }

    /// `code` must be one statement that takes no `else`.
    pub(crate) fn replace_one(&self, stmt: &Stmt, code: &str) -> Edit {
        self.layout.put(self.range(stmt), code)
    }

    /// A loop of one trip.
    pub(crate) fn once(&self, code: &str) -> String {
        format!("{}{}while (false);", self.layout.block("do", &[code]), self.layout.gap())
    }

    /// `code` may be any number of statements.
    pub(crate) fn replace_stmt(&self, stmt: &Stmt, code: &str) -> Option<Edit> {
        self.braced(stmt, self.layout.put(self.range(stmt), code))
    }

    /// For an `edit` that makes several statements of one.
    pub(crate) fn braced(&self, stmt: &Stmt, edit: Edit) -> Option<Edit> {
        let Some(owner) = self.parent_stmt(stmt) else { return Some(edit) };
        let declares = matches!(stmt.kind, StmtKind::Declaration(_));
        match owner.kind {
            StmtKind::Block(_) => Some(edit),
            StmtKind::Switch { .. } if declares => Some(edit),
            _ => {
                let [open, close] = self.layout.braces(stmt.id(), self.range(stmt), self.range(owner).start);
                Some(open.and(edit).and(close))
            }
        }
    }

    /// Defines a function before the item that holds `node`, if that is at the top level.
    pub(crate) fn define<'n>(&self, node: impl Into<Node<'n>>, head: &str, body: &str) -> Option<Edit> {
        let node = node.into();
        let item = self.ancestors(node).last().unwrap_or(node);
        let mut start = self.range(item).start;
        // The tree does not have the attributes that take a string.
        while let Some(inside) = self.layout.slice(0..start).trim_end().strip_suffix(']') {
            let open = inside
                .rfind('[')
                .filter(|&open| !inside[..open].rsplit('\n').next().is_some_and(|it| it.contains("//")));
            let Some(open) = open else { break };
            start = open;
        }
        let is_plain = matches!(item, Node::Function(_) | Node::Declaration(_));
        is_plain.then(|| self.layout.put_above(start, &self.layout.block(head, &[body])))
    }
}
