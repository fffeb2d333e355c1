//! The one walk over the syntax tree, so that nothing else need match on every kind of node.

mod typed;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::syntax::{
    Argument, Attribute, ConstantBuffer, Declaration, Declarator, EnumDefinition, Expr, ExprKind, Function,
    Item, Method, Name, Namespace, Parameter, Path, Stmt, StmtKind, StructDefinition, Template, TypeName,
    Unit, Unread,
};
use crate::{NodeId, Span};

pub type Children<T> = SmallVec<[T; 4]>;
pub type Names = FxHashSet<Name>;

/// Defines a reference to any node and the list of its children, once shared and once mutable.
macro_rules! node {
    ($name:ident $(, $mutable:tt)?) => {
        node!(@enum $name [$($mutable)?]
            Unit(Unit), Namespace(Namespace), Template(Template), Unread(Unread), Path(Path),
            Buffer(ConstantBuffer), Function(Function), Parameter(Parameter),
            Declaration(Declaration), Declarator(Declarator), Type(TypeName), Attribute(Attribute),
            Block(Vec<Stmt>), Stmt(Stmt), Expr(Expr));

        impl<'a> $name<'a> {
            pub fn for_each_child(self, visit: &mut dyn FnMut(Self)) {
                macro_rules! children {
                    ($nodes:expr) => { $nodes.into_iter().for_each(|node| visit(node.into())) };
                }
                match self {
                    Self::Unit(Unit { items }) | Self::Namespace(Namespace { items, .. }) => children!(items),
                    Self::Template(Template { parameters, item, .. }) => {
                        for parameter in parameters {
                            children!(&$($mutable)? parameter.ty);
                            children!(&$($mutable)? parameter.default);
                        }
                        visit(item.into());
                    }
                    Self::Unread(_) => {}
                    Self::Path(Path { owners, last, .. }) => for segment in owners.into_iter().chain([last]) {
                        children!((&$($mutable)? segment.arguments).into_iter().flatten());
                    },
                    Self::Buffer(ConstantBuffer { members, .. }) => children!(members),
                    Self::Function(Function { attributes, result, specializes, parameters, body, .. }) => {
                        children!(attributes);
                        visit(result.into());
                        children!(specializes.into_iter().flatten());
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
                    Self::Declarator(Declarator { dimensions, bits, initializer, .. }) => {
                        children!(dimensions.into_iter().flatten());
                        children!(bits);
                        children!(initializer);
                    }
                    Self::Type(ty) => match ty {
                        TypeName::Struct(definition) => {
                            let StructDefinition { specializes, base, fields, methods, .. } = &$($mutable)? **definition;
                            children!(specializes.into_iter().flatten());
                            children!(base);
                            children!(fields);
                            children!(methods);
                        }
                        TypeName::Enum(definition) => {
                            let EnumDefinition { base, values, .. } = &$($mutable)? **definition;
                            children!(base);
                            children!(values);
                        }
                        TypeName::Path(path) | TypeName::Using { path, .. } => visit(path.into()),
                        TypeName::Array(element, length) => {
                            visit(element.into());
                            visit(length.into());
                        }
                        TypeName::Resource(name) => children!(&$($mutable)? name.element),
                        TypeName::Void | TypeName::Scalar(_) | TypeName::Vector(..) | TypeName::Matrix(..)
                        | TypeName::Named(_) | TypeName::PackMatrix(_) => {}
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
                        ExprKind::Path(path) => visit(path.into()),
                        ExprKind::CallPath(path, operands) => {
                            visit(path.into());
                            children!(operands);
                        }
                        ExprKind::SizeOf(subject) => visit(subject.into()),
                        ExprKind::Method(method) => {
                            let Method { object, template_arguments, arguments, .. } = &$($mutable)? **method;
                            visit(object.into());
                            children!(template_arguments.into_iter().flatten());
                            children!(arguments);
                        }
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

            pub fn id(self) -> Option<NodeId> {
                self.span().map(|span| span.node)
            }

            pub fn span(self) -> Option<&'a $($mutable)? Span> {
                match self {
                    Self::Buffer(ConstantBuffer { span, .. })
                    | Self::Namespace(Namespace { span, .. })
                    | Self::Template(Template { span, .. })
                    | Self::Unread(Unread { span, .. })
                    | Self::Function(Function { span, .. })
                    | Self::Declaration(Declaration { span, .. })
                    | Self::Declarator(Declarator { span, .. })
                    | Self::Attribute(Attribute { span, .. })
                    | Self::Stmt(Stmt { span, .. })
                    | Self::Expr(Expr { span, .. }) => Some(span),
                    Self::Unit(_) | Self::Path(_) | Self::Parameter(_) | Self::Type(_) | Self::Block(_) => None,
                }
            }

            /// The type that is written in this node, and the id that goes with it.
            pub fn written_type(self) -> Option<(NodeId, &'a $($mutable)? TypeName)> {
                match self {
                    Self::Function(Function { span, result: ty, .. })
                    | Self::Parameter(Parameter { ty, declarator: Declarator { span, .. }, .. })
                    | Self::Declaration(Declaration { span, ty, .. })
                    | Self::Expr(Expr { span, kind: ExprKind::Cast(ty, _) | ExprKind::Construct(ty, _) }) => {
                        Some((span.node, ty))
                    }
                    _ => None,
                }
            }
        }

        impl<'a> From<&'a $($mutable)? Item> for $name<'a> {
            fn from(item: &'a $($mutable)? Item) -> Self {
                match item {
                    Item::Declaration(declaration) => declaration.into(),
                    Item::ConstantBuffer(buffer) => buffer.into(),
                    Item::Function(function) => function.into(),
                    Item::Namespace(namespace) => namespace.into(),
                    Item::Template(template) => template.into(),
                    Item::Unread(unread) => unread.into(),
                }
            }
        }

        impl<'a> From<&'a $($mutable)? Argument> for $name<'a> {
            fn from(argument: &'a $($mutable)? Argument) -> Self {
                match argument {
                    Argument::Type(ty) => ty.into(),
                    Argument::Value(value) => value.into(),
                }
            }
        }

        node!(@boxed $name Argument $($mutable)?);
        node!(@boxed $name Path $($mutable)?);
        node!(@boxed $name Template $($mutable)?);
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
        pub enum $name<'a> { $($variant(&'a $ty)),* }
        $(impl<'a> From<&'a $ty> for $name<'a> {
            fn from(node: &'a $ty) -> Self { Self::$variant(node) }
        })*
    };
    (@enum $name:ident [mut] $($variant:ident($ty:ty)),*) => {
        pub enum $name<'a> { $($variant(&'a mut $ty)),* }
        $(impl<'a> From<&'a mut $ty> for $name<'a> {
            fn from(node: &'a mut $ty) -> Self { Self::$variant(node) }
        })*
        impl $name<'_> {
            pub fn reborrow(&mut self) -> $name<'_> {
                match self { $(Self::$variant(node) => $name::$variant(node)),* }
            }
        }
    };
}

node!(Node);
node!(NodeMut, mut);

/// Visits `root` and all below it, parents first.
pub fn walk<'a>(root: impl Into<Node<'a>>, visit: &mut dyn FnMut(Node<'a>)) {
    let root = root.into();
    visit(root);
    root.for_each_child(&mut |child| walk(child, visit));
}

/// Visits `root` and all below it, children first, so that what `visit` puts in is not visited.
pub fn rewrite<'a>(root: impl Into<NodeMut<'a>>, visit: &mut dyn FnMut(NodeMut)) {
    let mut root = root.into();
    root.reborrow().for_each_child(&mut |child| rewrite(child, visit));
    visit(root);
}

pub fn rewrite_exprs<'a>(root: impl Into<NodeMut<'a>>, mut visit: impl FnMut(&mut Expr)) {
    rewrite(root, &mut |node| {
        if let NodeMut::Expr(expr) = node {
            visit(expr);
        }
    });
}

pub fn rewrite_stmts<'a>(root: impl Into<NodeMut<'a>>, mut visit: impl FnMut(&mut Stmt)) {
    rewrite(root, &mut |node| {
        if let NodeMut::Stmt(stmt) = node {
            visit(stmt);
        }
    });
}

pub fn nodes<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = Node<'a>> {
    let mut nodes = Vec::new();
    walk(root, &mut |node| nodes.push(node));
    nodes.into_iter()
}

pub fn exprs<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = &'a Expr> {
    nodes(root).filter_map(|node| if let Node::Expr(expr) = node { Some(expr) } else { None })
}

pub fn stmts<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = &'a Stmt> {
    nodes(root).filter_map(|node| if let Node::Stmt(stmt) = node { Some(stmt) } else { None })
}

pub fn ids<'a>(root: impl Into<Node<'a>>) -> impl Iterator<Item = NodeId> {
    nodes(root).filter_map(Node::id)
}

pub fn functions(unit: &Unit) -> impl Iterator<Item = &Function> {
    unit.items
        .iter()
        .filter_map(|item| if let Item::Function(function) = item { Some(function) } else { None })
}

/// The expressions directly below a node.
pub fn operands<'a>(parent: impl Into<Node<'a>>) -> Children<&'a Expr> {
    let mut operands = Children::new();
    parent.into().for_each_child(&mut |child| {
        if let Node::Expr(operand) = child {
            operands.push(operand);
        }
    });
    operands
}

/// Adds the variables, functions and types that `root` refers to.
pub fn mention<'a>(root: impl Into<Node<'a>>, names: &mut Names) {
    walk(root, &mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Name(name) | ExprKind::Call(name, _), .. })
        | Node::Type(TypeName::Named(name)) => _ = names.insert(name.clone()),
        Node::Expr(Expr { kind: ExprKind::Method(method), .. }) => _ = names.insert(method.name.clone()),
        Node::Path(path) => {
            names.extend(path.owners.iter().chain([&path.last]).map(|segment| segment.name.clone()))
        }
        _ => {}
    });
}

/// Hands out ids.
#[derive(Default)]
pub struct Numbering {
    last: u32,
}

impl Numbering {
    /// Gives every node an id, whatever it had.
    pub fn new(unit: &mut Unit) -> Self {
        let mut numbering = Self::default();
        numbering.renew(unit, |_| true);
        numbering
    }

    /// Numbers the nodes that have no id, or a copy of another's.
    pub fn complete(&mut self, unit: &mut Unit) {
        let mut taken = FxHashSet::from_iter([NodeId::default()]);
        self.renew(unit, |id| !taken.insert(id));
    }

    fn renew(&mut self, unit: &mut Unit, mut is_wanted: impl FnMut(NodeId) -> bool) {
        rewrite(unit, &mut |node| {
            if let Some(span) = node.span().filter(|span| is_wanted(span.node)) {
                self.last += 1;
                span.node = NodeId(self.last);
            }
        });
    }
}

impl Item {
    pub fn id(&self) -> NodeId {
        self.span().node
    }
}

macro_rules! identified {
    ($($node:ty),*) => {$(
        impl $node {
            pub fn id(&self) -> NodeId {
                self.span.node
            }
        }
    )*};
}

identified!(
    ConstantBuffer,
    Function,
    Declaration,
    Declarator,
    Attribute,
    Stmt,
    Expr,
    crate::typed::Stmt,
    crate::typed::Expr
);
