//! Walks over the syntax tree, and labels that identify its nodes from one candidate to the next.
//!
//! The reducer has no use for source positions, so it keeps a unique label in each node's span. The checker
//! copies spans to the typed tree, which ties what the reference observes to the syntax it came from.

use hlslsmith_hlsl::Span;
use hlslsmith_hlsl::syntax::{
    Attribute, ConstantBuffer, Declaration, Declarator, Expr, ExprKind, Function, Item, Name, Parameter,
    Stmt, StmtKind, TypeName, Unit,
};
use rustc_hash::FxHashSet;

pub(crate) type Label = Span;
pub(crate) type Names = FxHashSet<Name>;

/// Defines a reference to any node and the list of its children, once shared and once mutable.
macro_rules! node {
    ($name:ident $(, $mutable:tt)?) => {
        node!(@enum $name [$($mutable)?]
            Unit(Unit), Buffer(ConstantBuffer), Function(Function), Parameter(Parameter),
            Declaration(Declaration), Declarator(Declarator), Type(TypeName), Attribute(Attribute),
            Block(Vec<Stmt>), Stmt(Stmt), Expr(Expr));

        impl<'a> $name<'a> {
            pub(crate) fn for_each_child(self, visit: &mut dyn FnMut(Self)) {
                macro_rules! children {
                    ($nodes:expr) => { $nodes.into_iter().for_each(|node| visit(node.into())) };
                }
                match self {
                    Self::Unit(Unit { items }) => for item in items {
                        match item {
                            Item::Declaration(declaration) => visit(declaration.into()),
                            Item::ConstantBuffer(buffer) => visit(buffer.into()),
                            Item::Function(function) => visit(function.into()),
                        }
                    },
                    Self::Buffer(ConstantBuffer { members, .. }) => children!(members),
                    Self::Function(Function { attributes, result, parameters, body, .. }) => {
                        children!(attributes);
                        visit(result.into());
                        children!(parameters);
                        children!(body);
                    }
                    Self::Parameter(Parameter { ty, declarator, .. }) => {
                        visit(ty.into());
                        visit(declarator.into());
                    }
                    Self::Declaration(Declaration { ty, declarators, .. }) => {
                        visit(ty.into());
                        children!(declarators);
                    }
                    Self::Declarator(Declarator { dimensions, initializer, .. }) => {
                        children!(dimensions.into_iter().flatten());
                        children!(initializer);
                    }
                    Self::Type(ty) => match ty {
                        TypeName::Struct(definition) => children!(&$($mutable)? definition.fields),
                        TypeName::Array(element, length) => {
                            visit(element.into());
                            visit(length.into());
                        }
                        TypeName::RwStructuredBuffer(element) => visit(element.into()),
                        TypeName::Void | TypeName::Scalar(_) | TypeName::Vector(..) | TypeName::Named(_) => {}
                    },
                    Self::Attribute(Attribute { arguments, .. }) => children!(arguments),
                    Self::Block(statements) => children!(statements),
                    Self::Stmt(Stmt { attributes, kind, .. }) => {
                        children!(attributes);
                        match kind {
                            StmtKind::Empty | StmtKind::Break | StmtKind::Continue | StmtKind::Discard => {}
                            StmtKind::Expr(expr) => visit(expr.into()),
                            StmtKind::Return(value) => children!(value),
                            StmtKind::Declaration(declaration) => visit(declaration.into()),
                            StmtKind::Block(statements) => visit(statements.into()),
                            StmtKind::If { condition, then, otherwise } => {
                                visit(condition.into());
                                visit(then.into());
                                children!(otherwise);
                            }
                            StmtKind::Switch { selector, arms } => {
                                visit(selector.into());
                                for arm in arms {
                                    children!((&$($mutable)? arm.labels).into_iter().flatten());
                                    visit((&$($mutable)? arm.body).into());
                                }
                            }
                            StmtKind::For { init, condition, iterator, body } => {
                                children!(init);
                                children!(condition);
                                children!(iterator);
                                visit(body.into());
                            }
                            StmtKind::While { condition, body } | StmtKind::Do { body, condition } => {
                                visit(condition.into());
                                visit(body.into());
                            }
                        }
                    }
                    Self::Expr(Expr { kind, .. }) => match kind {
                        ExprKind::Literal(_) | ExprKind::Name(_) => {}
                        ExprKind::Unary(_, a) | ExprKind::Step(_, a) | ExprKind::Member(a, _) => visit(a.into()),
                        ExprKind::Binary(_, a, b)
                        | ExprKind::Assign(_, a, b)
                        | ExprKind::Comma(a, b)
                        | ExprKind::Index(a, b) => children!([a, b]),
                        ExprKind::Conditional(a, b, c) => children!([a, b, c]),
                        ExprKind::Call(_, operands) | ExprKind::List(operands) => children!(operands),
                        ExprKind::Construct(ty, operands) => {
                            visit(ty.into());
                            children!(operands);
                        }
                        ExprKind::Cast(ty, operand) => {
                            visit(ty.into());
                            visit(operand.into());
                        }
                    },
                }
            }

            /// The label of a node that has one.
            pub(crate) fn label(self) -> Option<&'a $($mutable)? Label> {
                match self {
                    Self::Buffer(ConstantBuffer { span, .. })
                    | Self::Function(Function { span, .. })
                    | Self::Declaration(Declaration { span, .. })
                    | Self::Declarator(Declarator { span, .. })
                    | Self::Attribute(Attribute { span, .. })
                    | Self::Stmt(Stmt { span, .. })
                    | Self::Expr(Expr { span, .. }) => Some(span),
                    Self::Unit(_) | Self::Parameter(_) | Self::Type(_) | Self::Block(_) => None,
                }
            }

            /// The type that is written in this node, and the label that goes with it.
            pub(crate) fn written_type(self) -> Option<(Label, &'a $($mutable)? TypeName)> {
                match self {
                    Self::Function(Function { span, result: ty, .. })
                    | Self::Parameter(Parameter { ty, declarator: Declarator { span, .. }, .. })
                    | Self::Declaration(Declaration { span, ty, .. })
                    | Self::Expr(Expr { span, kind: ExprKind::Cast(ty, _) | ExprKind::Construct(ty, _) }) => {
                        Some((*span, ty))
                    }
                    _ => None,
                }
            }
        }

        node!(@boxed $name Expr $($mutable)?);
        node!(@boxed $name Stmt $($mutable)?);
        node!(@boxed $name TypeName $($mutable)?);
    };
    (@boxed $name:ident $ty:ident $($mutable:tt)?) => {
        impl<'a> From<&'a $($mutable)? Box<$ty>> for $name<'a> {
            fn from(boxed: &'a $($mutable)? Box<$ty>) -> Self {
                (&$($mutable)? **boxed).into()
            }
        }
    };
    (@enum $name:ident [] $($variant:ident($ty:ty)),*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum $name<'a> { $($variant(&'a $ty)),* }
        $(impl<'a> From<&'a $ty> for $name<'a> {
            fn from(node: &'a $ty) -> Self { Self::$variant(node) }
        })*
    };
    (@enum $name:ident [mut] $($variant:ident($ty:ty)),*) => {
        pub(crate) enum $name<'a> { $($variant(&'a mut $ty)),* }
        $(impl<'a> From<&'a mut $ty> for $name<'a> {
            fn from(node: &'a mut $ty) -> Self { Self::$variant(node) }
        })*
        impl $name<'_> {
            pub(crate) fn reborrow(&mut self) -> $name<'_> {
                match self { $(Self::$variant(node) => $name::$variant(node)),* }
            }
        }
    };
}

node!(Node);
node!(NodeMut, mut);

/// Visits `root` and all below it, parents first.
pub(crate) fn walk<'a>(root: impl Into<Node<'a>>, visit: &mut dyn FnMut(Node<'a>)) {
    let root = root.into();
    visit(root);
    root.for_each_child(&mut |child| walk(child, visit));
}

/// Visits `root` and all below it, children first, so that what `visit` puts in is not visited.
pub(crate) fn rewrite<'a>(root: impl Into<NodeMut<'a>>, visit: &mut dyn FnMut(NodeMut)) {
    let mut root = root.into();
    root.reborrow().for_each_child(&mut |child| rewrite(child, visit));
    visit(root);
}

pub(crate) fn rewrite_exprs<'a>(root: impl Into<NodeMut<'a>>, mut visit: impl FnMut(&mut Expr)) {
    rewrite(root, &mut |node| {
        if let NodeMut::Expr(expr) = node {
            visit(expr);
        }
    });
}

pub(crate) fn rewrite_stmts<'a>(root: impl Into<NodeMut<'a>>, mut visit: impl FnMut(&mut Stmt)) {
    rewrite(root, &mut |node| {
        if let NodeMut::Stmt(stmt) = node {
            visit(stmt);
        }
    });
}

pub(crate) fn nodes<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = Node<'a>> {
    let mut nodes = Vec::new();
    walk(root, &mut |node| nodes.push(node));
    nodes.into_iter()
}

pub(crate) fn exprs<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = &'a Expr> {
    nodes(root).filter_map(|node| if let Node::Expr(expr) = node { Some(expr) } else { None })
}

pub(crate) fn stmts<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = &'a Stmt> {
    nodes(root).filter_map(|node| if let Node::Stmt(stmt) = node { Some(stmt) } else { None })
}

pub(crate) fn labels<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = Label> {
    nodes(root).filter_map(|node| node.label().copied())
}

pub(crate) fn functions(unit: &Unit) -> impl Iterator<Item = &Function> {
    unit.items
        .iter()
        .filter_map(|item| if let Item::Function(function) = item { Some(function) } else { None })
}

/// The expressions directly below a node.
pub(crate) fn operands<'a>(parent: impl Into<Node<'a>>) -> Vec<&'a Expr> {
    let mut operands = Vec::new();
    parent.into().for_each_child(&mut |child| {
        if let Node::Expr(operand) = child {
            operands.push(operand);
        }
    });
    operands
}

/// Adds the variables, functions and types that `root` refers to.
pub(crate) fn mention<'a>(root: impl Into<Node<'a>>, names: &mut Names) {
    walk(root, &mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Name(name) | ExprKind::Call(name, _), .. })
        | Node::Type(TypeName::Named(name)) = node
        {
            names.insert(name.clone());
        }
    });
}

/// Hands out labels.
#[derive(Default)]
pub(crate) struct Labeller {
    last: u32,
}

impl Labeller {
    /// Labels the nodes that have no label, or a copy of another's.
    pub(crate) fn complete(&mut self, unit: &mut Unit) {
        let mut taken = FxHashSet::from_iter([Label::default()]);
        rewrite(unit, &mut |node| {
            if let Some(label) = node.label()
                && !taken.insert(*label)
            {
                self.last += 1;
                *label = Label { start: self.last, end: self.last };
            }
        });
    }
}

pub(crate) fn remove_labels<'a>(root: impl Into<NodeMut<'a>>) {
    rewrite(root, &mut |node| {
        if let Some(label) = node.label() {
            *label = Label::default();
        }
    });
}
