//! Faults of lowering, as wrong readings of the source.

use hlslsmith_hlsl::typed::{Loop, Program, Stmt, StmtKind};

/// Visits every statement, each after those inside it.
fn statements(program: &mut Program, mut visit: impl FnMut(&mut Stmt)) {
    fn walk(body: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
        for stmt in body {
            match &mut stmt.kind {
                StmtKind::If { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|arm| walk(arm, visit))
                }
                StmtKind::Switch { arms, .. } => arms.iter_mut().for_each(|arm| walk(&mut arm.body, visit)),
                StmtKind::Loop(looped) => walk(&mut looped.body, visit),
                _ => {}
            }
            visit(stmt);
        }
    }
    program.functions.iter_mut().for_each(|function| walk(&mut function.body, &mut visit));
}

fn loops(program: &mut Program, mut visit: impl FnMut(&mut Loop)) {
    statements(program, |stmt| {
        if let StmtKind::Loop(looped) = &mut stmt.kind {
            visit(looped);
        }
    });
}

/// `do B while (c)` becomes `for (;;) { B; if (!c) break; }`.
pub(super) fn do_while_continue(program: &mut Program) {
    loops(program, |looped| {
        if let Some(condition) = looped.condition.take_if(|_| !looped.tests_first) {
            let span = condition.span;
            let otherwise = vec![Stmt { kind: StmtKind::Break, span }];
            looped.body.push(Stmt {
                kind: StmtKind::If { condition, then: Vec::new(), otherwise, hint: None },
                span,
            });
        }
    });
}
