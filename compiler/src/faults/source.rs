//! Faults of lowering, as wrong readings of the source.

use hlslsmith_hlsl::syntax::{BinaryOp, Step, UnaryOp};
use hlslsmith_hlsl::typed::{
    Direction, Expr, ExprKind, Loop, Program, Stmt, StmtKind, Storage, Variable, VariableId,
};
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_machine::LoopHint;

fn bodies(stmt: &mut Stmt) -> Vec<&mut Vec<Stmt>> {
    match &mut stmt.kind {
        StmtKind::If { then, otherwise, .. } => vec![then, otherwise],
        StmtKind::Switch { arms, .. } => arms.iter_mut().map(|arm| &mut arm.body).collect(),
        StmtKind::Loop(looped) => vec![&mut looped.body],
        _ => Vec::new(),
    }
}

/// Visits every statement list, each after those inside it.
fn lists(program: &mut Program, mut visit: impl FnMut(&mut Vec<Stmt>)) {
    fn walk(body: &mut Vec<Stmt>, visit: &mut dyn FnMut(&mut Vec<Stmt>)) {
        body.iter_mut().flat_map(bodies).for_each(|inner| walk(inner, visit));
        visit(body);
    }
    program.functions.iter_mut().for_each(|function| walk(&mut function.body, &mut visit));
}

fn statements(program: &mut Program, mut visit: impl FnMut(&mut Stmt)) {
    lists(program, |list| list.iter_mut().for_each(&mut visit));
}

fn loops(program: &mut Program, mut visit: impl FnMut(&mut Loop)) {
    statements(program, |stmt| {
        if let StmtKind::Loop(looped) = &mut stmt.kind {
            visit(looped);
        }
    });
}

/// Replaces each `continue` of the loop around `body` by the statements `new`.
fn replace_continues(body: &mut Vec<Stmt>, new: &[StmtKind]) {
    for mut stmt in std::mem::take(body) {
        match stmt.kind {
            StmtKind::Continue => {
                body.extend(new.iter().map(|kind| Stmt { kind: kind.clone(), span: stmt.span }))
            }
            StmtKind::Loop(_) => body.push(stmt),
            _ => {
                bodies(&mut stmt).into_iter().for_each(|inner| replace_continues(inner, new));
                body.push(stmt);
            }
        }
    }
}

/// Visits every expression, each after its operands.
pub(super) fn expressions(program: &mut Program, mut visit: impl FnMut(&mut Expr)) {
    fn walk(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
        expr.children_mut().into_iter().for_each(|operand| walk(operand, visit));
        visit(expr);
    }
    statements(program, |stmt| match &mut stmt.kind {
        StmtKind::Expr(expr)
        | StmtKind::Declare(_, Some(expr))
        | StmtKind::Return(Some(expr))
        | StmtKind::If { condition: expr, .. }
        | StmtKind::Switch { selector: expr, .. } => walk(expr, &mut visit),
        StmtKind::Loop(looped) => {
            looped.condition.iter_mut().chain(&mut looped.iterator).for_each(|expr| walk(expr, &mut visit));
        }
        _ => {}
    });
}

/// An expression with the type and place of `model`.
fn like(model: &Expr, kind: ExprKind) -> Box<Expr> {
    Box::new(Expr { kind, ty: model.ty.clone(), span: model.span })
}

/// `do B while (c)` becomes `for (;;) { B; if (!c) break; }`.
pub(super) fn do_while_continue(program: &mut Program) {
    loops(program, |looped| {
        if let Some(condition) = looped.condition.take_if(|_| !looped.tests_first) {
            let span = condition.span;
            let otherwise = vec![Stmt { kind: StmtKind::Break, span }];
            let kind = StmtKind::If { condition, then: Vec::new(), otherwise, hint: None };
            looped.body.push(Stmt { kind, span });
        }
    });
}

pub(super) fn skipped_iterator(program: &mut Program) {
    loops(program, |looped| {
        let iterator = looped.iterator.take();
        looped.body.extend(iterator.map(|expr| Stmt { span: expr.span, kind: StmtKind::Expr(expr) }));
    });
}

pub(super) fn iterator_twice(program: &mut Program) {
    loops(program, |looped| {
        if let Some(iterator) = &looped.iterator {
            replace_continues(&mut looped.body, &[StmtKind::Expr(iterator.clone()), StmtKind::Continue]);
        }
    });
}

pub(super) fn do_while_tests_first(program: &mut Program) {
    loops(program, |looped| looped.tests_first = true);
}

pub(super) fn continue_leaves_switch(program: &mut Program) {
    statements(program, |stmt| {
        if let StmtKind::Switch { arms, .. } = &mut stmt.kind {
            arms.iter_mut().for_each(|arm| replace_continues(&mut arm.body, &[StmtKind::Break]));
        }
    });
}

pub(super) fn unroll_count_ignored(program: &mut Program) {
    loops(program, |looped| _ = looped.hint.take_if(|hint| matches!(hint, LoopHint::Unroll(Some(_)))));
}

pub(super) fn wrong_short_circuit(program: &mut Program) {
    expressions(program, |expr| {
        expr.kind = match &expr.kind {
            ExprKind::ShortCircuit(op, a, b) => ExprKind::Binary(*op, a.clone(), b.clone()),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) if expr.ty.size() == 1 => {
                ExprKind::ShortCircuit(*op, a.clone(), b.clone())
            }
            _ => return,
        };
    });
}

/// The argument is copied to a variable of its own, and that is passed.
pub(super) fn lost_copy_out(program: &mut Program) {
    let mut variables = program.variables.clone();
    let parameters: Vec<_> = program.functions.iter().map(|function| function.parameters.clone()).collect();
    expressions(program, |expr| {
        let ExprKind::Call(function, arguments) = &mut expr.kind else { return };
        let converted = parameters[function.0].iter().zip(arguments).find(|(parameter, argument)| {
            parameter.direction == Direction::InOut && variables[parameter.variable.0].ty != argument.ty
        });
        let Some((_, argument)) = converted else { return };
        let copy = like(argument, ExprKind::Variable(VariableId(variables.len())));
        variables.push(Variable {
            is_run_time: false,
            is_precise: false,
            name: "copy".into(),
            ty: copy.ty.clone(),
            storage: Storage::Local,
            span: copy.span,
        });
        let original = Box::new(std::mem::replace(argument, (*copy).clone()));
        let fill = like(argument, ExprKind::Assign(copy, original));
        expr.kind = ExprKind::Comma(fill, Box::new(expr.clone()));
    });
    program.variables = variables;
}

/// Calls of one function in an argument list all keep their result in one place.
pub(super) fn shared_result(program: &mut Program) {
    let is_own: Vec<bool> = program.functions.iter().map(|function| !function.is_intrinsic).collect();
    expressions(program, |expr| {
        if let ExprKind::Call(_, arguments) = &mut expr.kind
            && let [first, second, ..] = &mut arguments[..]
            && matches!((&first.kind, &second.kind), (ExprKind::Call(a, _), ExprKind::Call(b, _)) if a == b && is_own[a.0])
        {
            first.kind = ExprKind::Comma(Box::new(first.clone()), Box::new(second.clone()));
        }
    });
}

/// The checker makes two statements of `return f();`, and gives both its place.
pub(super) fn void_call_stays(program: &mut Program) {
    lists(program, |list| {
        list.dedup_by(|next, call| {
            matches!(next.kind, StmtKind::Return(None))
                && matches!(call.kind, StmtKind::Expr(_))
                && next.span == call.span
        });
    });
}

/// `a op= b` becomes `a = a op b`.
pub(super) fn target_evaluated_twice(program: &mut Program) {
    expressions(program, |expr| {
        if let ExprKind::Compound(op, target, value) = &expr.kind
            && target.ty == value.ty
        {
            expr.kind = ExprKind::Assign(
                target.clone(),
                like(expr, ExprKind::Binary(*op, target.clone(), value.clone())),
            );
        }
    });
}

pub(super) fn postfix_gives_new(program: &mut Program) {
    expressions(program, |expr| {
        if let ExprKind::Step(step @ Step::PostDecrement, _) = &mut expr.kind {
            *step = Step::PreDecrement;
        }
    });
}

pub(super) fn sorted_swizzle_store(program: &mut Program) {
    expressions(program, |expr| {
        if let ExprKind::Assign(target, _) = &mut expr.kind
            && let ExprKind::Swizzle(_, picks) = &mut target.kind
        {
            picks[..target.ty.size()].sort_unstable();
        }
    });
}

pub(super) fn true_is_minus_one(program: &mut Program) {
    expressions(program, |expr| {
        if matches!((&expr.kind, &expr.ty), (ExprKind::Convert(operand), Type::Vector(Scalar::Int | Scalar::Uint, _))
            if operand.ty.scalar() == Some(Scalar::Bool))
        {
            expr.kind = ExprKind::Unary(UnaryOp::Negate, Box::new(expr.clone()));
        }
    });
}

pub(super) fn static_not_zeroed(program: &mut Program) {
    fn is_zero(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Convert(operand) => is_zero(operand),
            kind => matches!(kind, ExprKind::Literal(0)),
        }
    }
    program.statics.retain(|stmt| !matches!(&stmt.kind, StmtKind::Declare(_, Some(value)) if is_zero(value)));
}

/// The declaration moves in front of its loop.
pub(super) fn initialiser_runs_once(program: &mut Program) {
    fn is_constant(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Convert(operand) => is_constant(operand),
            ExprKind::Construct(operands) => operands.iter().all(is_constant),
            kind => matches!(kind, ExprKind::Literal(_)),
        }
    }
    let is_hoisted = |stmt: &mut Stmt| matches!(&stmt.kind, StmtKind::Declare(_, value) if value.as_ref().is_none_or(is_constant));
    lists(program, |list| {
        for mut stmt in std::mem::take(list) {
            if let StmtKind::Loop(looped) = &mut stmt.kind {
                list.extend(looped.body.extract_if(.., is_hoisted));
            }
            list.push(stmt);
        }
    });
}
