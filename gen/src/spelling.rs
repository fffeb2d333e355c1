//! The ways to declare and call a function other than by its bare name: in a namespace, as a template, or on an object.

use hlslsmith_hlsl::syntax::{
    Argument, BinaryOp, Expr, ExprKind, Function, Item, Literal, Modifier, Name, Namespace, Path, Segment,
    StructDefinition, Template, TemplateParameter, TypeName,
};
use hlslsmith_hlsl::walk::{Node, NodeMut, exprs, nodes, rewrite, walk};
use hlslsmith_hlsl::{Scalar, Span};

use crate::function::{Role, Signature};
use crate::generator::Generator;
use crate::types::Ty;
use crate::{Feature, tree};

#[derive(Clone)]
pub(crate) enum Spelling {
    Plain,
    Path(Path),
    /// This and the rest have the object for their first argument.
    Method,
    /// `operator()`.
    Functor,
    Index,
    Binary(BinaryOp),
}

/// The names of a template's parameters.
const TYPE: &str = "T";
const VALUE: &str = "N";

impl Spelling {
    pub(crate) fn call(self, name: Name, mut arguments: Vec<Expr>) -> Expr {
        // The call around an operator tells other builders that it may store.
        let marked = |operation| tree::call("asuint", [operation]);
        match self {
            Self::Plain => tree::call(name, arguments),
            Self::Path(path) => ExprKind::CallPath(Box::new(path), arguments).into(),
            Self::Method => tree::method(arguments.remove(0), &name, arguments),
            Self::Functor => match arguments.remove(0).kind {
                ExprKind::Name(object) => tree::call(object, arguments),
                _ => unreachable!("nothing holds an object but its variable"),
            },
            Self::Index => marked(tree::index(arguments.remove(0), arguments.remove(0))),
            Self::Binary(op) => marked(tree::binary(op, arguments.remove(0), arguments.remove(0))),
        }
    }
}

impl Generator<'_> {
    /// Gives a function its place among the items, and says how to call it.
    pub(crate) fn add_function(&mut self, mut function: Function, signature: &Signature) -> Spelling {
        let is_free = !signature.is_overloaded;
        if self.uses(Feature::Templates, 70) && self.rules.allows_templates && is_free {
            return self.add_template(function, signature);
        }
        if !(self.uses(Feature::Namespaces, 60) && self.rules.allows_methods && is_free) {
            self.items.push(Item::Function(function));
            return Spelling::Plain;
        }
        let name = function.name.clone();
        let owner = if self.uses(Feature::StaticMethods, 50) {
            function.modifiers.push(Modifier::Static);
            self.add_struct(StructDefinition {
                methods: vec![Item::Function(function)],
                ..Default::default()
            })
        } else {
            let (name, items) = (self.fresh_name('N'), vec![Item::Function(function)]);
            self.items.push(Item::Namespace(Namespace { name: name.clone(), items, span: Span::default() }));
            name
        };
        Spelling::Path(tree::path(&owner, &name))
    }

    /// Makes a parameter of one type that the function names, and perhaps another of one of its constants.
    fn add_template(&mut self, mut function: Function, signature: &Signature) -> Spelling {
        let numeric =
            signature.parameters.iter().map(|&(_, ty)| ty).filter(|ty| matches!(ty, Ty::Numeric(..)));
        let (scalar, width) = self.choices.among(numeric).map_or((Scalar::Uint, 1), Ty::numeric);
        let constants: Vec<u32> = function.body.iter().flat_map(exprs).filter_map(unsigned).collect();
        let value = self.choices.among(constants.into_iter()).filter(|_| self.choices.chance(50));
        let is_usable = width > 1 || !may_swizzle(&function, scalar);
        let is_chosen = |ty: &TypeName| match *ty {
            TypeName::Scalar(own) => (own, 1) == (scalar, width) && is_usable,
            TypeName::Vector(own, count @ 2..) => (own, count) == (scalar, width),
            _ => false,
        };
        // Other arguments may be converted, and would then give another type.
        let mut roles =
            function.parameters.iter().zip(&signature.parameters).filter(|(it, _)| is_chosen(&it.ty));
        let is_exact = |(_, (role, _)): (_, &(Role, Ty))| matches!(role, Role::Hash | Role::Lane);
        let is_deduced = value.is_none() && roles.next().is_some_and(is_exact) && roles.all(is_exact);
        rewrite(&mut function, &mut |node| match node {
            NodeMut::Type(ty) if is_chosen(ty) => *ty = TypeName::Named(TYPE.into()),
            NodeMut::Expr(expr) if value.is_some() && unsigned(expr) == value => *expr = tree::name(VALUE),
            NodeMut::Expr(Expr { kind, .. }) => {
                if let ExprKind::Construct(TypeName::Named(name), parts) = kind {
                    *kind = ExprKind::Call(name.clone(), std::mem::take(parts));
                }
            }
            _ => {}
        });

        let parameter = |ty, name: &str| TemplateParameter { ty, name: name.into(), default: None };
        let mut parameters = vec![parameter(None, TYPE)];
        parameters.extend(value.map(|_| parameter(Some(TypeName::Scalar(Scalar::Uint)), VALUE)));
        let mut arguments = vec![Argument::Type(tree::numeric(scalar, width))];
        arguments.extend(value.map(|value| Argument::Value(tree::uint(value))));
        let last = Segment { name: function.name.clone(), arguments: Some(arguments) };
        let template = Template { parameters, item: Item::Function(function), span: Span::default() };
        self.items.push(Item::Template(Box::new(template)));
        if is_deduced { Spelling::Plain } else { Spelling::Path(last.into()) }
    }
}

/// Whether a value that depends on this scalar type may be swizzled, which DXC refuses in a template.
fn may_swizzle(function: &Function, scalar: Scalar) -> bool {
    let is_it = |ty: &TypeName| matches!(*ty, TypeName::Scalar(own) if own == scalar);
    let mut names = Vec::new();
    walk(function, &mut |node| match node {
        Node::Parameter(it) if is_it(&it.ty) => names.push(&it.declarator.name),
        Node::Declaration(it) if is_it(&it.ty) => names.extend(it.declarators.iter().map(|it| &it.name)),
        _ => {}
    });
    let depends = |node| match node {
        Node::Type(ty) => is_it(ty),
        Node::Expr(Expr { kind: ExprKind::Name(name), .. }) => names.contains(&name),
        _ => false,
    };
    exprs(function).any(|expr| {
        matches!(&expr.kind, ExprKind::Member(base, picks)
            if picks.chars().all(|it| matches!(it, 'x' | 'r')) && nodes(&**base).any(depends))
    })
}

fn unsigned(expr: &Expr) -> Option<u32> {
    if let ExprKind::Literal(Literal::Uint(value)) = expr.kind { Some(value) } else { None }
}
