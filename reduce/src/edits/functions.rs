//! Edits of a function together with its calls: remove it, inline it, or drop a parameter or its result.

use hlslsmith_hlsl::syntax::{
    Declaration, Declarator, Expr, ExprKind, Function, Modifier, Name, Parameter, Stmt, StmtKind, TypeName,
    Unit,
};
use hlslsmith_hlsl::walk::{NodeMut, exprs, ids, rewrite, rewrite_exprs, rewrite_stmts};
use rustc_hash::FxHashMap;

use super::places::{bases, target, variables};
use super::{Edits, change_function, change_stmt, evaluate, free_statements, replace_expr, sequence};
use crate::shader::{Shader, all_functions, calls, integer};

/// Inlining one of more calls than this keeps the function and cannot pay.
const MOST_CALLS_TO_INLINE: usize = 3;

pub(super) fn propose(edits: &mut Edits) {
    let shader = edits.shader;
    for function in all_functions(shader.unit()) {
        let sites: Vec<&Expr> = calls(shader.unit(), &function.name).collect();
        for index in 0..function.parameters.len() {
            drop_parameter(edits, function, index, sites.first().copied());
        }
        edits.unit("drop result", function.id(), 4, |unit| drop_result(shader, function, unit));
        if sites.len() > 1 {
            let sites = sites.clone();
            edits.unit("remove function", function.id(), shader.weight(function), move |unit| {
                sites.iter().for_each(|site| replace_expr(unit, site.id(), &shader.constant(site)));
            });
        }
        if (1..=MOST_CALLS_TO_INLINE).contains(&sites.len()) {
            for inline in [inline, inline_in_place] {
                let sites = sites.clone();
                edits.unit("inline", function.id(), 6 + 3 * function.parameters.len(), move |unit| {
                    sites.iter().rev().for_each(|site| inline(function, site, unit));
                });
            }
        }
    }
}

/// The parameter becomes a local variable, which starts with the value that it had.
fn drop_parameter<'a>(edits: &mut Edits<'a>, function: &'a Function, index: usize, call: Option<&'a Expr>) {
    let (shader, parameter) = (edits.shader, &function.parameters[index]);
    let argument = call.and_then(|call| arguments(call).get(index));
    let gain = 2 + argument.map_or(0, |argument| shader.weight(argument));
    edits.unit("drop parameter", parameter.declarator.id(), gain, move |unit| {
        rewrite(unit, &mut |node| match node {
            NodeMut::Function(each) if each.name == function.name && index < each.parameters.len() => {
                let value = argument.map_or_else(|| integer(0), |argument| shader.constant(argument));
                let local = declare(&each.parameters.remove(index), Some(value));
                each.body.iter_mut().for_each(|body| body.insert(0, local.clone()));
            }
            NodeMut::Expr(expr) => {
                let call = expr.call_mut().filter(|(name, all)| **name == function.name && index < all.len());
                call.into_iter().for_each(|(_, arguments)| drop(arguments.remove(index)));
            }
            _ => {}
        });
    });
}

/// Makes the function `void`. A call whose value is needed is followed by the value that it had.
fn drop_result(shader: &Shader, function: &Function, unit: &mut Unit) {
    change_function(unit, function.id(), |function| {
        (function.result, function.semantic) = (TypeName::Void, None);
        rewrite_stmts(function, |stmt| {
            if let StmtKind::Return(Some(value)) = &stmt.kind {
                *stmt = sequence(vec![evaluate(value), StmtKind::Return(None).into()]);
            }
        });
    });
    let is_call = |expr: &Expr| expr.call().is_some_and(|(name, _)| *name == function.name);
    rewrite(unit, &mut |node| match node {
        NodeMut::Expr(expr) if is_call(expr) => {
            *expr = ExprKind::Comma(Box::new(expr.clone()), Box::new(shader.constant(expr))).into();
        }
        NodeMut::Stmt(Stmt {
            kind: StmtKind::Expr(expr) | StmtKind::For { iterator: Some(expr), .. },
            ..
        }) => {
            if let ExprKind::Comma(call, _) = &expr.kind
                && is_call(call)
            {
                *expr = (**call).clone();
            }
        }
        _ => {}
    });
}

/// Runs the callee's body before the statement that holds the call, and puts its last result in the call's
/// place. An earlier `return` now leaves the caller.
fn inline(callee: &Function, site: &Expr, unit: &mut Unit) {
    let holds_site = |stmt: &&Stmt| ids(*stmt).any(|id| id == site.id());
    let found = all_functions(unit)
        .find_map(|caller| Some((caller, free_statements(caller).filter(holds_site).last()?)));
    let Some((caller, holder)) = found else { return };
    let Some(call) = exprs(holder).find(|expr| expr.id() == site.id()) else { return };

    let mut body = bind(callee, call, unit);
    let result = match body.pop_if(|last| matches!(last.kind, StmtKind::Return(_))) {
        Some(Stmt { kind: StmtKind::Return(Some(value)), .. }) => value,
        _ => integer(0),
    };
    rewrite_stmts(&mut body, |stmt| {
        if let StmtKind::Return(value) = &mut stmt.kind {
            let needs_value = !matches!(caller.result, TypeName::Void);
            *value = needs_value.then(|| value.take().unwrap_or_else(|| integer(0)));
        }
    });
    let holder = holder.id();
    replace_expr(unit, site.id(), &result);
    change_stmt(unit, holder, |stmt| *stmt = sequence([&body[..], std::slice::from_ref(stmt)].concat()));
}

/// Puts the callee's expressions in the call's place, joined by commas, for a call that runs conditionally or
/// in a loop's header. Its other statements go before the caller's body.
fn inline_in_place(callee: &Function, site: &Expr, unit: &mut Unit) {
    let is_site = |expr: &&Expr| expr.id() == site.id();
    let found = all_functions(unit).find_map(|caller| Some((caller.id(), exprs(caller).find(is_site)?)));
    let Some((caller, call)) = found else { return };
    let (mut values, mut others) = (Vec::new(), Vec::new());
    for stmt in bind(callee, call, unit) {
        match stmt.kind {
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) => values.push(value),
            _ => others.push(stmt),
        }
    }
    let joined =
        values.into_iter().reduce(|left, right| ExprKind::Comma(Box::new(left), Box::new(right)).into());
    replace_expr(unit, site.id(), &joined.unwrap_or_else(|| integer(0)));
    change_function(unit, caller, |caller| drop(caller.body.get_or_insert_default().splice(..0, others)));
}

/// The callee's body with fresh names for its variables, and the call's arguments for its parameters.
fn bind(callee: &Function, call: &Expr, unit: &Unit) -> Vec<Stmt> {
    let own = variables(unit).into_iter().filter(|each| each.function.is_some_and(|f| f.id() == callee.id()));
    let fresh: FxHashMap<&Name, Name> =
        own.map(|each| (each.name(), format!("{}_{}", each.name(), call.id().0).into())).collect();
    let mut copy = callee.clone();
    rewrite(&mut copy, &mut |node| {
        if let NodeMut::Declarator(Declarator { name, .. })
        | NodeMut::Expr(Expr { kind: ExprKind::Name(name), .. }) = node
            && let Some(new) = fresh.get(name)
        {
            name.clone_from(new);
        }
    });
    let mut body = copy.body.unwrap_or_default();
    for (index, parameter) in copy.parameters.iter().enumerate().rev() {
        let argument = arguments(call).get(index).or(parameter.declarator.initializer.as_ref());
        let is_parameter =
            |expr: &Expr| matches!(&expr.kind, ExprKind::Name(name) if *name == parameter.declarator.name);
        let is_written = exprs(&body).filter_map(target).flat_map(bases).any(is_parameter);
        let is_copied_back =
            parameter.modifiers.iter().any(|each| matches!(each, Modifier::Out | Modifier::InOut));
        let is_used_once = exprs(&body).filter(|expr| is_parameter(expr)).count() == 1;
        match argument {
            Some(argument) if is_copied_back || (is_used_once && !is_written) => {
                rewrite_exprs(&mut body, |expr| {
                    if is_parameter(expr) {
                        expr.clone_from(argument);
                    }
                });
            }
            _ => body.insert(0, declare(parameter, argument.cloned())),
        }
    }
    body
}

fn arguments(call: &Expr) -> &[Expr] {
    call.call().map_or(&[], |(_, arguments)| arguments)
}

pub(super) fn declare(parameter: &Parameter, initializer: Option<Expr>) -> Stmt {
    let declarators = vec![Declarator { initializer, semantic: None, ..parameter.declarator.clone() }];
    let (ty, span) = (parameter.ty.clone(), Default::default());
    StmtKind::Declaration(Declaration {
        attributes: Vec::new(),
        modifiers: Vec::new(),
        ty,
        declarators,
        span,
    })
    .into()
}
