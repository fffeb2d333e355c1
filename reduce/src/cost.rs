//! What "smaller" means. Every accepted candidate costs strictly less than the last, so a reduction ends.
//!
//! Tokens come first. Among shaders of one length the plainest wins, so that two reductions of one bug tend to
//! end in the same shape.

use hlslsmith_hlsl::syntax::{BinaryOp, ExprKind, Literal, Modifier, Step, StmtKind, TypeName, UnaryOp};
use hlslsmith_hlsl::walk::{Node, nodes};
use hlslsmith_hlsl::{Case, Given, Inputs, Scalar, count_tokens};
use hlslsmith_machine::{Addressing, Kind};

use crate::edits::resources;

/// A parameter with a semantic is as short as a local variable, and gives a reader more to rule out.
const VARYING: usize = 4;

/// Compared field by field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost {
    /// With [`VARYING`] more for each input or output that has a name.
    pub tokens: usize,
    /// How far statements, types and operators are from the plainest of their kind.
    oddity: usize,
    constants: u64,
    input_sets: usize,
    input_words: u64,
    /// Groups, and the sizes and options of resources.
    extents: u64,
    /// Resources whose words the header does not show.
    filled: usize,
    content_words: u64,
}

impl Cost {
    /// The part that does not depend on constants and inputs.
    pub(crate) fn of_shape(self) -> (usize, usize) {
        (self.tokens, self.oddity)
    }

    pub(crate) fn of(case: &Case, text: &str) -> Self {
        let givens = || case.inputs.iter().flat_map(|set| &set.contents);
        let is_varying = |node: &Node| matches!(node, Node::Declarator(it) if it.semantic.is_some());
        Self {
            tokens: count_tokens(text) + VARYING * nodes(&case.unit).filter(is_varying).count(),
            oddity: nodes(&case.unit).map(oddity).sum::<usize>()
                + usize::from(case.options.profile().is_some())
                + usize::from(case.options.has_16_bit_types()),
            constants: nodes(&case.unit).map(magnitude).sum(),
            input_sets: case.inputs.len(),
            input_words: case
                .inputs
                .iter()
                .flat_map(|set| &set.constants)
                .map(|&word| u64::from(word) + 1)
                .sum(),
            extents: case.inputs.iter().map(extent).sum(),
            filled: givens().filter(|given| given.values.is_none()).count(),
            content_words: givens()
                .flat_map(|given| given.values.iter().flatten())
                .map(|value| u64::from(value.word(Kind::Uint)) + 1)
                .sum(),
        }
    }
}

fn extent(set: &Inputs) -> u64 {
    let own = |given: &Given| {
        let numbers = given.size.iter().chain(&given.levels).chain(&given.counter);
        let modes = [
            given.filter.is_some(),
            given.comparison.is_some(),
            given.addressing.is_some_and(|it| it != Addressing::Clamp),
        ];
        numbers.map(|&number| u64::from(number)).chain(modes.map(u64::from)).sum::<u64>()
    };
    let groups = set.groups.iter().flatten().map(|&count| u64::from(count));
    let stated = [set.fill.is_some(), set.wave.is_some()].map(u64::from);
    set.contents.iter().map(own).chain(groups).chain(stated).sum()
}

/// Plainest first.
pub(crate) const SCALARS: [Scalar; 5] =
    [Scalar::Int, Scalar::Uint, Scalar::Float, Scalar::Bool, Scalar::Half];

fn oddity(node: Node) -> usize {
    let scalar_rank = |scalar| SCALARS.iter().take_while(|&other| other != scalar).count();
    match node {
        Node::Type(TypeName::Scalar(scalar)) => scalar_rank(scalar),
        Node::Type(TypeName::Vector(scalar, width)) => {
            scalar_rank(scalar) + SCALARS.len() * usize::from(*width)
        }
        Node::Type(TypeName::Matrix(scalar, matrix)) => {
            scalar_rank(scalar) + SCALARS.len() * (5 + matrix.size())
        }
        Node::Type(TypeName::Named(_)) => SCALARS.len() * 5,
        Node::Type(TypeName::Resource(resource)) => resources::rank(resource.kind),
        Node::Function(function) => {
            usize::from(function.semantic.as_ref().is_some_and(|it| it != "SV_Target"))
        }
        Node::Declaration(declaration) => declaration.modifiers.len(),
        Node::Parameter(parameter) => usize::from(parameter.modifiers.contains(&Modifier::InOut)),
        Node::Stmt(stmt) => match stmt.kind {
            StmtKind::Continue | StmtKind::While { .. } => 1,
            StmtKind::Return(_) | StmtKind::For { .. } => 2,
            StmtKind::Discard | StmtKind::Do { .. } => 3,
            _ => 0,
        },
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Literal(Literal::Int { hex, .. }) => usize::from(*hex),
            ExprKind::Literal(_) | ExprKind::Name(_) => 2,
            ExprKind::Unary(op, _) => usize::from(*op != UnaryOp::Not),
            ExprKind::Step(step, _) => {
                usize::from(!step.is_postfix())
                    + usize::from(matches!(step, Step::PreDecrement | Step::PostDecrement))
            }
            ExprKind::Binary(op, ..) => operator_rank(*op),
            ExprKind::Assign(Some(op), ..) => 1 + operator_rank(*op),
            ExprKind::Member(_, name) => name.len() + usize::from(name != "x"),
            _ => 0,
        },
        _ => 0,
    }
}

fn operator_rank(op: BinaryOp) -> usize {
    match op {
        BinaryOp::Add => 0,
        BinaryOp::Less => 1,
        BinaryOp::Equal | BinaryOp::And => 2,
        _ => 3,
    }
}

fn magnitude(node: Node) -> u64 {
    let Node::Expr(expr) = node else { return 0 };
    match expr.kind {
        ExprKind::Literal(Literal::Bool(value)) => value.into(),
        ExprKind::Literal(Literal::Int { value, .. } | Literal::Uint(value)) => value.into(),
        ExprKind::Literal(Literal::Half(value) | Literal::Single(value)) => value.to_bits().into(),
        ExprKind::Literal(Literal::Float(value) | Literal::Double(value)) => (value as f32).to_bits().into(),
        // Costs are summed.
        ExprKind::Literal(Literal::Huge(value) | Literal::Int64(value) | Literal::Uint64(value)) => {
            value.min(1 << 32) + 1
        }
        _ => 0,
    }
}
