//! What lowering must know about the source before it gets there.

use hlslsmith_hlsl::Type;
use hlslsmith_hlsl::typed::{Direction, Expr, ExprKind, Program, Stmt, StmtKind, VariableId};
use hlslsmith_machine::Stage;

use super::zero::needs_loop;

/// Whether running `expr` may change a variable.
pub(super) fn assigns(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Assign(..) | ExprKind::Compound(..) | ExprKind::Step(..) | ExprKind::Call(..)
    ) || expr.children().into_iter().any(assigns)
}

/// Whether `expr` is a part of a variable or of a resource.
pub(super) fn is_place(expr: &Expr) -> bool {
    matches!(whole(expr).kind, ExprKind::Variable(_) | ExprKind::Index(..))
}

/// What `expr` is a part of. An element of a resource is a whole.
fn whole(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Index(base, _) if base.ty.resource().is_some() => expr,
        ExprKind::Member(base, _)
        | ExprKind::Index(base, _)
        | ExprKind::Swizzle(base, _)
        | ExprKind::Open(_, base) => whole(base),
        _ => expr,
    }
}

/// Whether lowering is sure to give a constant.
fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        _ if expr.ty.scalar().is_some_and(|scalar| scalar.bytes() != 4) => false,
        ExprKind::Convert(operand) => is_literal(operand),
        kind => matches!(kind, ExprKind::Literal(_)),
    }
}

/// For each variable, whether an array in it is indexed at run time, by the source or by a loop that zeroes it.
pub(super) fn indexed_variables(program: &Program, zero_init: bool) -> Vec<bool> {
    let mut scan = Scan { program, zero_init, indexed: vec![false; program.variables.len()] };
    scan.body(&program.statics);
    for (index, function) in program.functions.iter().enumerate() {
        scan.body(&function.body);
        if index != program.entry.function.0 || program.interface.stage != Stage::Pixel {
            let outputs =
                function.parameters.iter().filter(|parameter| parameter.direction == Direction::Out);
            outputs.for_each(|parameter| scan.left_unset(parameter.variable));
        }
    }
    scan.indexed
}

struct Scan<'a> {
    program: &'a Program,
    zero_init: bool,
    indexed: Vec<bool>,
}

impl Scan<'_> {
    fn left_unset(&mut self, variable: VariableId) {
        self.indexed[variable.0] |= self.zero_init && needs_loop(&self.program.variables[variable.0].ty);
    }

    fn body(&mut self, body: &[Stmt]) {
        for stmt in body {
            match &stmt.kind {
                StmtKind::Declare(variable, None) => self.left_unset(*variable),
                StmtKind::Expr(expr) | StmtKind::Declare(_, Some(expr)) | StmtKind::Return(Some(expr)) => {
                    self.expr(expr);
                }
                StmtKind::If { condition, then, otherwise, .. } => {
                    self.expr(condition);
                    self.body(then);
                    self.body(otherwise);
                }
                StmtKind::Switch { selector, arms, .. } => {
                    self.expr(selector);
                    arms.iter().for_each(|arm| self.body(&arm.body));
                }
                StmtKind::Loop(looped) => {
                    looped.condition.iter().chain(&looped.iterator).for_each(|expr| self.expr(expr));
                    self.body(&looped.body);
                }
                StmtKind::Break | StmtKind::Continue | StmtKind::Discard | StmtKind::Return(None) => {}
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Index(base, index) = &expr.kind
            && matches!(base.ty, Type::Array(_))
            && !is_literal(index)
            && let ExprKind::Variable(variable) = whole(base).kind
        {
            self.indexed[variable.0] = true;
        }
        expr.children().into_iter().for_each(|operand| self.expr(operand));
    }
}
