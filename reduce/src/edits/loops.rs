//! Edits of loops: unwrap one, move code out of its header, or turn it into a plainer kind.

use hlslsmith_hlsl::syntax::{Expr, Stmt, StmtKind};
use hlslsmith_hlsl::walk::NodeMut;

use super::{Edits, evaluate, free_statements, sequence};
use crate::shader::integer;

/// Any of the three loops, taken apart.
#[derive(Clone, Copy)]
struct Loop<'a> {
    stmt: &'a Stmt,
    init: Option<&'a Stmt>,
    condition: Option<&'a Expr>,
    iterator: Option<&'a Expr>,
    body: &'a Stmt,
}

pub(super) fn propose(edits: &mut Edits) {
    for parts in free_statements(edits.shader.unit()).filter_map(Loop::of) {
        unwrap(edits, parts);
        let trimmed = [
            Loop { init: None, ..parts },
            Loop { condition: None, ..parts },
            Loop { iterator: None, ..parts },
            Loop { init: None, condition: None, iterator: None, ..parts },
        ];
        for each in trimmed {
            edits.replace_stmt("trim loop", parts.stmt, vec![each.as_for()]);
        }
        edits.replace_stmt("plainer loop", parts.stmt, parts.as_while());
        edits.replace_stmt("plainer loop", parts.stmt, vec![parts.as_for()]);
        run_once(edits, parts);
    }
}

fn unwrap(edits: &mut Edits, parts: Loop) {
    let init = || parts.init.into_iter().cloned();
    let body = without_jumps(parts.body, true);
    let header = || parts.condition.into_iter().chain(parts.iterator).map(evaluate);
    edits.replace_stmt("unwrap loop", parts.stmt, init().chain([body.clone()]).collect());
    edits.replace_stmt("keep loop header", parts.stmt, init().chain(header()).collect());
    edits.replace_stmt("run loop once", parts.stmt, init().chain(header()).chain([body.clone()]).collect());
    if let Some(condition) = parts.condition.cloned() {
        let branch = StmtKind::If { condition, then: Box::new(body), otherwise: None };
        edits.replace_stmt("loop to branch", parts.stmt, init().chain([branch.into()]).collect());
    }
}

/// Proposes loops that end without a counter, which can then go. Either edit alone would leave no end or no
/// gain.
fn run_once(edits: &mut Edits, parts: Loop) {
    let never = integer(0);
    let leaving = sequence(vec![parts.body.clone(), StmtKind::Break.into()]);
    let bare = Loop { init: None, iterator: None, ..parts };
    let init = || parts.init.into_iter().cloned();
    let once = StmtKind::Do { body: Box::new(parts.body.clone()), condition: never.clone() };
    for replacement in [
        Loop { condition: Some(&never), ..bare }.as_while(),
        vec![Loop { condition: Some(&never), init: None, ..parts }.as_for()],
        Loop { condition: None, body: &leaving, ..bare }.as_while(),
        vec![parts.with_kind(once)],
    ] {
        edits.replace_stmt("drop loop counter", parts.stmt, init().chain(replacement).collect());
    }
}

impl<'a> Loop<'a> {
    fn of(stmt: &'a Stmt) -> Option<Self> {
        match &stmt.kind {
            StmtKind::For { init, condition, iterator, body } => Some(Self {
                stmt,
                init: init.as_deref(),
                condition: condition.as_ref(),
                iterator: iterator.as_ref(),
                body,
            }),
            StmtKind::While { condition, body } | StmtKind::Do { body, condition } => {
                Some(Self { stmt, init: None, condition: Some(condition), iterator: None, body })
            }
            _ => None,
        }
    }

    fn with_kind(self, kind: StmtKind) -> Stmt {
        Stmt { attributes: self.stmt.attributes.clone(), kind, span: self.stmt.span }
    }

    fn as_for(self) -> Stmt {
        self.with_kind(StmtKind::For {
            init: self.init.cloned().map(Box::new),
            condition: self.condition.cloned(),
            iterator: self.iterator.cloned(),
            body: Box::new(self.body.clone()),
        })
    }

    fn as_while(self) -> Vec<Stmt> {
        let condition = self.condition.cloned().unwrap_or_else(|| integer(1));
        let body = sequence([self.body.clone()].into_iter().chain(self.iterator.map(evaluate)).collect());
        let plain = self.with_kind(StmtKind::While { condition, body: Box::new(body) });
        self.init.cloned().into_iter().chain([plain]).collect()
    }
}

/// `body` without the jumps that leave it: each such `break`, and for a loop's body each such `continue`.
pub(super) fn without_jumps(body: &Stmt, is_loop: bool) -> Stmt {
    let mut body = body.clone();
    remove_jumps((&mut body).into(), true, is_loop);
    body
}

fn remove_jumps(mut node: NodeMut, mut breaks: bool, continues: bool) {
    if let NodeMut::Stmt(stmt) = &mut node {
        match stmt.kind {
            StmtKind::Break if breaks => **stmt = sequence(Vec::new()),
            StmtKind::Continue if continues => **stmt = sequence(Vec::new()),
            StmtKind::Switch { .. } => breaks = false,
            StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::Do { .. } => return,
            _ => {}
        }
    }
    node.for_each_child(&mut |child| remove_jumps(child, breaks, continues));
}
