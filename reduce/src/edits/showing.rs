//! Edits that show a wrong value in the plainest way: a pixel shader returns it.
//!
//! A loop, a store or an output often stays only because the wrong value shows through it. No single edit can take that
//! away, and two reductions of one bug then do not look alike. These edits are many, so only a small shader gets them.

use hlslsmith_hlsl::Case;
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Function, StmtKind, TypeName};
use hlslsmith_hlsl::walk::{exprs, operands, rewrite_stmts};

use super::entry::{parameters_to_locals, returning};
use super::places::{Variable, bases, remove_uses, variables};
use super::{Edits, change_function};
use crate::shader::Shader;

const HEAVIEST: usize = 150;
/// A loop that counts to it makes more than one trip.
const INPUT: u32 = 2;

pub(super) fn propose<'a>(edits: &mut Edits<'a>, entry: &'a Function) {
    let shader = edits.shader;
    if shader.weight(shader.unit()) > HEAVIEST {
        return;
    }
    let is_visible = |it: &Variable| it.function.map_or(!it.is_uniform(), |own| own.id() == entry.id());
    let is_plain = |it: &Variable| matches!(it.ty, TypeName::Scalar(_) | TypeName::Vector(..));
    for variable in variables(shader.unit()).into_iter().filter(is_visible).filter(is_plain) {
        for input in [None, Some(INPUT)].into_iter().filter(|it| it.is_none() || !entry.parameters.is_empty())
        {
            edits.case("return a variable", variable.id(), 1, move |case| {
                return_variable(shader, entry, variable, case);
                parameters_to_locals(entry, input, case);
            });
        }
    }
    if !matches!(entry.result, TypeName::Void) {
        return_parts(edits, entry);
    }
}

/// Proposes to end at each statement, with a value that it computes.
fn return_parts<'a>(edits: &mut Edits<'a>, entry: &'a Function) {
    let body = entry.body.as_deref().unwrap_or_default();
    for (place, stmt) in body.iter().enumerate().filter(|(_, it)| !matches!(it.kind, StmtKind::Return(_))) {
        let init = if let StmtKind::For { init, .. } = &stmt.kind { init.as_deref() } else { None };
        for part in exprs(stmt).filter(|part| !operands(*part).is_empty()) {
            edits.unit("return a part", part.id(), 1, move |unit| {
                let shorter = body[..place].iter().chain(init).cloned().chain([returning(part)]).collect();
                change_function(unit, entry.id(), |entry| entry.body = Some(shorter));
            });
        }
    }
}

/// Makes `variable` the only result, in place of all outputs, stores to resources and `discard`s.
fn return_variable(shader: &Shader, entry: &Function, variable: Variable, case: &mut Case) {
    let unit = shader.unit();
    let is_written = |it: &Variable| matches!(it.ty, TypeName::Resource(it) if it.kind.is_writable());
    for resource in variables(unit).into_iter().filter(is_written) {
        let is_method = |expr: &&Expr| matches!(&expr.kind, ExprKind::Method(it) if bases(&it.object).any(|it| resource.is_named_by(it)));
        let uses: Vec<&Expr> = resource.uses(unit).into_iter().chain(exprs(unit).filter(is_method)).collect();
        remove_uses(shader, &uses, &mut case.unit);
    }
    let result = returning(&ExprKind::Name(variable.name().clone()).into());
    change_function(&mut case.unit, entry.id(), |entry| {
        rewrite_stmts(&mut *entry, |stmt| {
            if matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Discard) {
                stmt.kind.clone_from(&result.kind);
            }
        });
        let body = entry.body.get_or_insert_default();
        body.pop_if(|last| matches!(last.kind, StmtKind::Return(_)));
        body.push(result.clone());
        entry.attributes.clear();
        (entry.result, entry.semantic) = (variable.ty.clone(), Some("SV_Target".into()));
    });
}
