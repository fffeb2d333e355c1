//! Edits to the whole shader at once. Each costs one test run and may save dozens.

use hlslsmith_hlsl::syntax::{ExprKind, StmtKind, Unit};
use hlslsmith_hlsl::walk::{NodeMut, exprs, rewrite, rewrite_exprs, rewrite_stmts};
use rustc_hash::FxHashMap;

use super::statements::blank;
use super::{Edits, WHOLE, sequence};
use crate::shader::Shader;
use crate::tidy::Tidy;

pub(super) fn propose(edits: &mut Edits) {
    let shader = edits.shader;
    let all = shader.weight(shader.unit());
    let entry = edits.shader.entry();
    edits.unit("tidy", WHOLE, 4 * all, move |unit| Tidy::thorough(unit, entry).apply(unit));
    // The predicate does not say which lanes fail, so guess: the first, the last, or any.
    for lanes in [1, 1 << 63, u64::MAX] {
        edits.unit("keep what ran", WHOLE, 2 * all, move |unit| keep_what_ran(shader, lanes, unit));
    }
    edits.unit("fold constants", WHOLE, all / 4, |unit| fold_constants(shader, unit));
    edits.unit("drop hints", WHOLE, all / 4, |unit| rewrite_stmts(unit, |stmt| stmt.attributes.clear()));
    edits.unit("drop casts", WHOLE, all / 8, |unit| {
        rewrite_exprs(unit, |expr| {
            if let ExprKind::Cast(ty, operand) = &expr.kind
                && super::types::is_numeric(ty)
            {
                *expr = (**operand).clone();
            }
        });
    });
}

fn keep_what_ran(shader: &Shader, lanes: u64, unit: &mut Unit) {
    rewrite(unit, &mut |node| match node {
        NodeMut::Block(block) if shader.lanes(&*block) & lanes != 0 => {
            let unreached = block.iter().rev().take_while(|stmt| shader.lanes(*stmt) & lanes == 0).count();
            blank(shader, block.len() - unreached..block.len(), block);
        }
        NodeMut::Stmt(stmt) => match &mut stmt.kind {
            StmtKind::If { then, otherwise, .. } => {
                for branch in otherwise.iter_mut().chain([then]) {
                    if shader.lanes(&*branch) & lanes == 0 {
                        **branch = sequence(Vec::new());
                    }
                }
            }
            StmtKind::Switch { arms, .. } => arms.retain(|arm| shader.lanes(&arm.body) & lanes != 0),
            _ => {}
        },
        _ => {}
    });
}

/// Replaces each computation that always gave one value by that value.
fn fold_constants(shader: &Shader, unit: &mut Unit) {
    let constants: FxHashMap<_, _> = exprs(shader.unit())
        .filter(|expr| {
            matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Conditional(..) | ExprKind::Call(..))
        })
        .filter(|expr| shader.sample(expr).is_some_and(|sample| !sample.varies) && shader.tidy.is_pure(expr))
        .map(|expr| (expr.id(), shader.constant(expr)))
        .collect();
    rewrite_exprs(unit, |expr| {
        if let Some(constant) = constants.get(&expr.id()) {
            expr.clone_from(constant);
        }
    });
}
