//! What a rule may ask about a node: what is around it, its type, its effects and its value.

mod constants;
mod hoist;
mod write;

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use hlslsmith_hlsl::syntax::{
    Expr, ExprKind, Function, Item, Literal, Name, Stmt, StmtKind, TypeName, UnaryOp,
};
use hlslsmith_hlsl::typed::{self, Program};
use hlslsmith_hlsl::walk::{self, Names, Node};
use hlslsmith_hlsl::{NodeId, Rules, Scalar, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Rewrite;
use crate::draft::Parsed;
use crate::edit::{Edit, Mark};
use crate::effects::{Effects, Summaries, targets};
use crate::layout::Layout;
use crate::meaning::Meaning;
use crate::table::Rule;
pub(crate) use write::{declare, spell};

pub(crate) struct Survey<'a> {
    pub(crate) layout: Layout<'a>,
    pub(crate) program: &'a Program,
    pub(crate) items: &'a [Item],
    meaning: &'a Meaning,
    /// The nodes that may be edited, children first.
    order: Vec<NodeId>,
    /// Each node, and the nearest one around it that has an id.
    nodes: FxHashMap<NodeId, (Node<'a>, Option<NodeId>)>,
    /// With the conversions that its context applies.
    typed: FxHashMap<NodeId, &'a typed::Expr>,
    functions: FxHashMap<NodeId, &'a typed::Function>,
    /// The expressions that are written to, in whole or in part.
    stored: FxHashSet<NodeId>,
    summaries: Summaries<'a>,
    names: RefCell<Names>,
    values: OnceCell<FxHashMap<NodeId, Vec<u32>>>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(parsed: &'a Parsed, meaning: &'a Meaning) -> Self {
        let program = &parsed.program;
        let mut survey = Self {
            layout: Layout::new(parsed.sources.text()),
            program,
            items: &parsed.case.unit.items,
            meaning,
            order: Vec::new(),
            nodes: FxHashMap::default(),
            typed: FxHashMap::default(),
            functions: FxHashMap::default(),
            stored: FxHashSet::default(),
            summaries: Summaries::new(program),
            names: RefCell::default(),
            values: OnceCell::new(),
        };
        let reached: Vec<_> = survey.summaries.reached().map(|id| &program.functions[id.0]).collect();
        survey.functions = reached.iter().map(|it| (id_of(it.span), *it)).collect();
        for stmt in reached.iter().flat_map(|it| &it.body).chain(&program.statics) {
            stmt.walk(&mut |stmt| stmt.expressions().into_iter().for_each(|root| survey.note(root)));
        }
        survey.visit((&parsed.case.unit).into(), None, true);
        survey
    }

    fn note(&mut self, root: &'a typed::Expr) {
        root.walk(&mut |expr| {
            self.typed.entry(expr.id()).or_insert(expr);
            let object = match &expr.kind {
                typed::ExprKind::Call(id, arguments) if self.program.functions[id.0].is_method => {
                    arguments.first()
                }
                _ => None,
            };
            for mut place in targets(self.program, expr).into_iter().chain(object) {
                self.stored.insert(place.id());
                while let typed::ExprKind::Member(base, _)
                | typed::ExprKind::Index(base, _)
                | typed::ExprKind::Swizzle(base, _) = &place.kind
                {
                    place = base;
                    self.stored.insert(place.id());
                }
            }
        });
    }

    fn visit(&mut self, node: Node<'a>, parent: Option<NodeId>, is_editable: bool) {
        self.names.get_mut().extend(match node {
            Node::Declarator(it) => Some(it.name.clone()),
            Node::Function(it) => Some(it.name.clone()),
            Node::Buffer(it) => Some(it.name.clone()),
            Node::Type(TypeName::Struct(it)) => it.name.clone(),
            _ => None,
        });
        let is_editable = is_editable
            && match node {
                // Its code has other types in each instance.
                Node::Template(_) => false,
                Node::Function(it) => self.functions.contains_key(&it.id()),
                _ => true,
            };
        node.for_each_child(&mut |child| self.visit(child, node.id().or(parent), is_editable));
        if let (Some(id), Some(span)) = (node.id(), node.span()) {
            self.nodes.insert(id, (node, parent));
            self.order.extend((is_editable && span.end as usize <= self.layout.text.len()).then_some(id));
        }
    }

    pub(crate) fn edit(&self, rewrite: Rewrite, node: NodeId) -> Option<Edit> {
        match (rewrite.rule(), self.nodes.get(&node)?.0) {
            (Rule::Expr(rule), Node::Expr(expr)) if self.typed.contains_key(&node) => rule(self, expr),
            (Rule::Stmt(rule), Node::Stmt(stmt)) if !self.starts_for(stmt) => rule(self, stmt),
            (Rule::Function(rule), Node::Function(it)) => rule(self, it, self.functions.get(&node)?),
            (Rule::Global(rule), Node::Declaration(it))
                if matches!(self.parent(it), None | Some(Node::Buffer(_))) =>
            {
                rule(self, it)
            }
            _ => None,
        }
    }

    pub(crate) fn fits(&self, rewrite: Rewrite) -> impl Iterator<Item = (NodeId, Span)> {
        let fitting = self.order.iter().filter(move |&&node| self.edit(rewrite, node).is_some());
        fitting.filter_map(|node| Some((*node, *self.nodes[node].0.span()?)))
    }

    pub(crate) fn place(&self, id: NodeId) -> Option<(Range<usize>, Mark)> {
        let node = self.nodes.get(&id)?.0;
        let span = node.span()?;
        let end = matches!(node, Node::Expr(_)).then_some(span.end as usize);
        Some((self.range(node), Mark { start: span.start as usize, end }))
    }

    pub(crate) fn marked(&self, marks: &[Mark]) -> Vec<NodeId> {
        let marks: FxHashSet<&Mark> = marks.iter().collect();
        self.order
            .iter()
            .copied()
            .filter(|&id| self.place(id).is_some_and(|(_, mark)| marks.contains(&mark)))
            .collect()
    }

    pub(crate) fn rules(&self) -> &'static Rules {
        self.program.dialect.rules()
    }

    /// A name that nothing has yet.
    pub(crate) fn fresh(&self, stem: &str) -> Name {
        let mut names = self.names.borrow_mut();
        let mut numbered = (names.len()..).map(|number| Name::from(format!("{stem}{number}")));
        let early =
            (1..10).map(|number| if number == 1 { stem.into() } else { format!("{stem}{number}").into() });
        let name =
            early.chain(&mut numbered).find(|name| !names.contains(name)).expect("numbers do not run out");
        names.insert(name.clone());
        name
    }

    pub(crate) fn parent<'n>(&self, node: impl Into<Node<'n>>) -> Option<Node<'a>> {
        Some(self.nodes[&self.nodes.get(&node.into().id()?)?.1?].0)
    }

    /// Innermost first.
    pub(crate) fn ancestors<'n>(&self, node: impl Into<Node<'n>>) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(node), |&node| self.parent(node))
    }

    pub(crate) fn parent_expr(&self, expr: &Expr) -> Option<&'a Expr> {
        if let Node::Expr(parent) = self.parent(expr)? { Some(parent) } else { None }
    }

    pub(crate) fn parent_stmt<'n>(&self, node: impl Into<Node<'n>>) -> Option<&'a Stmt> {
        if let Node::Stmt(parent) = self.parent(node)? { Some(parent) } else { None }
    }

    fn starts_for(&self, stmt: &Stmt) -> bool {
        self.parent_stmt(stmt).is_some_and(
            |it| matches!(&it.kind, StmtKind::For { init: Some(init), .. } if init.id() == stmt.id()),
        )
    }

    pub(crate) fn function_of<'n>(
        &self,
        node: impl Into<Node<'n>>,
    ) -> Option<(&'a Function, &'a typed::Function)> {
        self.ancestors(node).find_map(|node| match node {
            Node::Function(function) => Some((function, *self.functions.get(&function.id())?)),
            _ => None,
        })
    }

    /// The expression as its context takes it.
    pub(crate) fn converted(&self, expr: &Expr) -> Option<&'a typed::Expr> {
        self.typed.get(&expr.id()).copied()
    }

    /// The expression before the conversions that nobody wrote.
    pub(crate) fn typed(&self, expr: &Expr) -> Option<&'a typed::Expr> {
        use typed::ExprKind::{Convert, Member, Open, Swizzle};
        let mut typed = self.converted(expr)?;
        // The checker may take a struct apart, under the same id.
        if let ExprKind::Name(name) = &expr.kind {
            let mut variable = None;
            typed.walk(&mut |it| match it.kind {
                typed::ExprKind::Variable(id) if self.program.variables[id.0].name == *name => {
                    variable = Some(it)
                }
                _ => {}
            });
            typed = variable.unwrap_or(typed);
        }
        loop {
            typed = match (&typed.kind, &expr.kind) {
                (Convert(inner), _) if self.finishes_intrinsic(&typed.ty, inner) => return Some(typed),
                (Open(_, inner) | Convert(inner), _) if inner.id() == expr.id() => inner,
                // A corner of a matrix, or the base of a struct.
                (Swizzle(inner, _) | Member(inner, _), kind)
                    if inner.id() == expr.id()
                        && !matches!(kind, ExprKind::Name(_) | ExprKind::Member(..)) =>
                {
                    inner
                }
                (Swizzle(inner, _), _) if inner.id() == expr.id() => inner,
                _ => return Some(typed),
            };
        }
    }

    /// The checker computes `mul` of a vector as that of a matrix, and some functions of short floats in long ones.
    fn finishes_intrinsic(&self, ty: &Type, call: &typed::Expr) -> bool {
        let is_short = ty.scalar().is_some_and(|it| it.is_float() && it < Scalar::Half);
        matches!(call.kind, typed::ExprKind::Call(id, _) if self.program.functions[id.0].is_intrinsic)
            && ty.size() == call.ty.size()
            && (is_short || call.ty.matrix().is_some() && ty.matrix().is_none())
    }

    /// The type of a variable that can stand for `expr`. Literals have none of their own, and take their context's.
    pub(crate) fn ty(&self, expr: &Expr) -> Option<&'a Type> {
        let typed = if is_literal(expr) { self.converted(expr) } else { self.typed(expr) };
        typed.map(|it| &it.ty).filter(|ty| !is_literal(expr) || self.may_become(expr, ty))
    }

    /// Whether it is harmless to write `expr` as the `ty` that it is converted to. Shapes choose what `mul` means.
    pub(crate) fn may_become(&self, expr: &Expr, ty: &Type) -> bool {
        let is_factor = self.parent_expr(expr).and_then(Expr::call).is_some_and(|(name, _)| name == "mul");
        !is_factor || self.typed(expr).is_some_and(|it| it.ty.with_scalar(ty.component(0)) == *ty)
    }

    pub(crate) fn effects(&self, expr: &Expr) -> Effects {
        match self.converted(expr) {
            Some(typed) => self.summaries.of(typed),
            None => walk::operands(expr)
                .into_iter()
                .fold(Effects::default(), |all, it| all.with(self.effects(it))),
        }
    }

    /// Those of all the expressions in a statement.
    pub(crate) fn effects_in(&self, stmt: &Stmt) -> Effects {
        let roots = walk::exprs(stmt).filter(|it| self.parent_expr(it).is_none());
        roots.fold(Effects::default(), |all, root| all.with(self.effects(root)))
    }

    /// The variable that a name stands for.
    pub(crate) fn variable(&self, expr: &Expr) -> Option<&'a typed::Variable> {
        match (&expr.kind, &self.typed(expr)?.kind) {
            (ExprKind::Name(_), typed::ExprKind::Variable(id)) => Some(&self.program.variables[id.0]),
            _ => None,
        }
    }

    /// The effects of finding a place, without reading it.
    pub(crate) fn finding(&self, place: &Expr) -> Effects {
        match &place.kind {
            ExprKind::Name(_) => Effects::default(),
            ExprKind::Member(base, _) => self.finding(base),
            ExprKind::Index(base, index) => self.finding(base).with(self.effects(index)),
            _ => self.effects(place),
        }
    }

    pub(crate) fn is_stored(&self, expr: &Expr) -> bool {
        self.stored.contains(&expr.id())
            || self.parent_expr(expr).is_some_and(|parent| match &parent.kind {
                ExprKind::Assign(_, place, _) | ExprKind::Step(_, place) => place.id() == expr.id(),
                ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Cast(_, base) => {
                    base.id() == expr.id() && self.is_stored(parent)
                }
                _ => false,
            })
    }

    /// Whether nothing takes the value.
    pub(crate) fn is_dropped(&self, expr: &Expr) -> bool {
        match self.parent(expr) {
            Some(Node::Stmt(Stmt { kind: StmtKind::Expr(_), .. })) => true,
            Some(Node::Stmt(Stmt { kind: StmtKind::For { iterator: Some(it), .. }, .. })) => {
                it.id() == expr.id()
            }
            Some(Node::Expr(comma @ Expr { kind: ExprKind::Comma(first, _), .. })) => {
                first.id() == expr.id() || self.is_dropped(comma)
            }
            _ => false,
        }
    }
}

/// Only nodes tell their ids.
fn id_of(span: Span) -> NodeId {
    Stmt { span, ..StmtKind::Empty.into() }.id()
}

/// Whether its value comes only from literals with no suffix.
pub(crate) fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(it) => matches!(it, Literal::Int { .. } | Literal::Huge(_) | Literal::Float(_)),
        ExprKind::Unary(op, operand) => *op != UnaryOp::Not && is_literal(operand),
        ExprKind::Binary(op, left, right) => !op.is_comparison() && is_literal(left) && is_literal(right),
        ExprKind::Conditional(_, then, otherwise) => is_literal(then) && is_literal(otherwise),
        ExprKind::Comma(_, value) => is_literal(value),
        _ => false,
    }
}

/// Whether it names a variable or a part of one.
pub(crate) fn is_place(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_) | ExprKind::Path(_) => true,
        ExprKind::Member(base, _) | ExprKind::Index(base, _) => is_place(base),
        _ => false,
    }
}
