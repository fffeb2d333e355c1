//! Hierarchical delta debugging of statements, and the unwrapping of branches.

use std::ops::Range;

use hlslsmith_hlsl::syntax::{Declaration, Expr, ExprKind, Stmt, StmtKind, SwitchArm};
use hlslsmith_hlsl::walk::{Node, NodeMut, nodes, operands, rewrite};

use super::loops::without_jumps;
use super::{Edits, evaluate, free_statements, sequence};
use crate::shader::Shader;

pub(super) fn propose(edits: &mut Edits) {
    let unit = edits.shader.unit();
    for node in nodes(unit) {
        if let Node::Block(block) = node {
            delete_runs(edits, block, 0..block.len());
            block.windows(2).for_each(|pair| join(edits, &pair[0], &pair[1]));
        }
    }
    for stmt in free_statements(unit) {
        edits.replace_stmt("delete statement", stmt, Vec::new());
        unwrap(edits, stmt);
        for index in 0..stmt.attributes.len() {
            edits.change_stmt("drop hint", stmt, 3, move |stmt| drop(stmt.attributes.remove(index)));
            edits.change_stmt("drop hint count", stmt, 3, move |stmt| {
                stmt.attributes[index].arguments.clear()
            });
        }
    }
}

/// Proposes to delete a run of statements, each half of it, each quarter and so on.
fn delete_runs(edits: &mut Edits, block: &[Stmt], run: Range<usize>) {
    let [first, .., last] = &block[run.clone()] else { return };
    let middle = run.start + run.len() / 2;
    let halves = [run.start..middle, middle..run.end];

    let (shader, first) = (edits.shader, first.id());
    let gain = block[run.clone()].iter().map(|stmt| shader.weight(stmt)).sum();
    edits.unit("delete statements", super::Subject::Run(first, last.id()), gain, move |unit| {
        rewrite(unit, &mut |node| {
            if let NodeMut::Block(block) = node
                && block.get(run.start).is_some_and(|stmt| stmt.id() == first)
            {
                blank(shader, run.clone(), block);
            }
        });
    });
    halves.into_iter().for_each(|half| delete_runs(edits, block, half));
}

/// Deletes a run of statements, except what the rest may need to stay valid: declarations, and the `return`
/// or `break` that ends the block. Those keep only constants.
pub(super) fn blank(shader: &Shader, run: Range<usize>, block: &mut [Stmt]) {
    let length = block.len();
    for index in run {
        let values = match &mut block[index].kind {
            StmtKind::Declaration(declaration) => {
                declaration.declarators.iter_mut().filter_map(|each| each.initializer.as_mut()).collect()
            }
            StmtKind::Return(value) if index + 1 == length => value.iter_mut().collect(),
            StmtKind::Break if index + 1 == length => Vec::new(),
            _ => {
                block[index] = sequence(Vec::new());
                continue;
            }
        };
        values.into_iter().for_each(|value: &mut Expr| *value = shader.constant(value));
    }
}

/// Proposes to replace a statement by some of its parts.
fn unwrap(edits: &mut Edits, stmt: &Stmt) {
    match &stmt.kind {
        StmtKind::Block(inner) => edits.replace_stmt("unwrap block", stmt, inner.clone()),
        StmtKind::If { condition, then, otherwise } => {
            for branch in [then].into_iter().chain(otherwise) {
                edits.replace_stmt("unwrap branch", stmt, vec![(**branch).clone()]);
            }
            if let Some(otherwise) = otherwise {
                let (condition, then) = (condition.clone(), otherwise.clone());
                let kind = StmtKind::If { condition, then, otherwise: None };
                edits.replace_stmt("keep else", stmt, vec![Stmt { kind, ..stmt.clone() }]);
            }
        }
        StmtKind::Switch { selector, arms } => simplify_switch(edits, stmt, selector, arms),
        StmtKind::Declaration(Declaration { declarators, .. }) => {
            let values = declarators.iter().filter_map(|declarator| declarator.initializer.as_ref());
            edits.replace_stmt("keep effects", stmt, values.map(evaluate).collect());
        }
        StmtKind::Continue | StmtKind::Discard | StmtKind::Return(_) => {
            edits.replace_stmt("plainer jump", stmt, vec![StmtKind::Break.into()]);
        }
        _ => {}
    }
    if !matches!(stmt.kind, StmtKind::Expr(_)) {
        for operand in operands(stmt) {
            edits.replace_stmt("keep effects", stmt, vec![evaluate(operand)]);
        }
    }
}

type ArmChange = Box<dyn Fn(&mut Vec<SwitchArm>)>;

fn simplify_switch(edits: &mut Edits, stmt: &Stmt, selector: &Expr, arms: &[SwitchArm]) {
    let change_arms = |edits: &mut Edits, kind, arm: &SwitchArm, gain, change: ArmChange| {
        let (node, label) = (arm.body.last().map_or(stmt.id(), |last| last.id()), stmt.id());
        edits.unit(kind, node, gain, move |unit| {
            super::change_stmt(unit, label, |stmt| {
                if let StmtKind::Switch { arms, .. } = &mut stmt.kind {
                    change(arms);
                }
            });
        });
    };
    for (index, arm) in arms.iter().enumerate() {
        let body = without_jumps(&sequence(arm.body.clone()), false);
        let guarded =
            StmtKind::If { condition: selector.clone(), then: Box::new(body.clone()), otherwise: None };
        edits.replace_stmt("unwrap switch", stmt, vec![body]);
        edits.replace_stmt("unwrap switch", stmt, vec![guarded.into()]);

        let weight = edits.shader.weight(&arm.body) + 2 * arm.labels.len();
        change_arms(edits, "drop arm", arm, weight, Box::new(move |arms| drop(arms.remove(index))));
        let others = edits.shader.weight(stmt).saturating_sub(weight + edits.shader.weight(selector));
        change_arms(edits, "keep arm", arm, others, Box::new(move |arms| *arms = vec![arms.remove(index)]));
        for label in [None].into_iter().chain(arm.labels.iter().filter(|label| label.is_some()).cloned()) {
            let keep_label = move |arms: &mut Vec<SwitchArm>| arms[index].labels = vec![label.clone()];
            change_arms(edits, "keep label", arm, arm.labels.len(), Box::new(keep_label));
        }
    }
}

/// Proposes to make one statement of a declaration and the statement after it.
fn join(edits: &mut Edits, first: &Stmt, second: &Stmt) {
    let StmtKind::Declaration(mut joined) = first.kind.clone() else { return };
    match (&second.kind, joined.declarators.last_mut()) {
        (StmtKind::Declaration(next), _) => joined.declarators.extend(next.declarators.iter().cloned()),
        (StmtKind::Expr(Expr { kind: ExprKind::Assign(_, target, value), .. }), Some(last)) if matches!(&target.kind, ExprKind::Name(name) if *name == last.name) =>
        {
            last.initializer = Some((**value).clone());
        }
        _ => return,
    }
    let (first, second) = (first.id(), second.id());
    edits.unit("join statements", second, 1, move |unit| {
        super::change_stmt(unit, first, |stmt| stmt.kind = StmtKind::Declaration(joined.clone()));
        super::change_stmt(unit, second, |stmt| *stmt = sequence(Vec::new()));
    });
}
