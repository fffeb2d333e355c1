//! One form of loop for another.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Stmt, StmtKind};
use hlslsmith_hlsl::walk::exprs;

use super::attributes::{count_of, unrolling};
use super::flow::{Exits, is_unique, leaks, shadows};
use super::require;
use crate::edit::Edit;
use crate::survey::Survey;

/// Any of the three loops.
pub(super) struct Loop<'a> {
    pub(super) init: Option<&'a Stmt>,
    pub(super) condition: Option<&'a Expr>,
    pub(super) iterator: Option<&'a Expr>,
    pub(super) body: &'a Stmt,
    pub(super) tests_first: bool,
}

impl<'a> Loop<'a> {
    pub(super) fn of(stmt: &'a Stmt) -> Option<Self> {
        let tests_first = !matches!(stmt.kind, StmtKind::Do { .. });
        match &stmt.kind {
            StmtKind::For { init, condition, iterator, body } => Some(Self {
                init: init.as_deref(),
                condition: condition.as_ref(),
                iterator: iterator.as_ref(),
                body,
                tests_first,
            }),
            StmtKind::While { condition, body } | StmtKind::Do { body, condition } => {
                Some(Self { init: None, condition: Some(condition), iterator: None, body, tests_first })
            }
            _ => None,
        }
    }

    /// What `[unroll(n)]` counts depends on the form.
    fn uncounted(stmt: &'a Stmt) -> Option<Self> {
        Self::of(stmt).filter(|_| count_of(stmt).is_none())
    }

    pub(super) fn head(&self, s: &Survey<'_>, condition: &str, iterator: &str) -> String {
        let spaced = |part: &str| if part.is_empty() { String::new() } else { format!(" {part}") };
        format!(
            "for ({}{};{})",
            self.init.map_or(";".into(), |it| s.code(it)),
            spaced(condition),
            spaced(iterator)
        )
    }

    /// The statement that leaves when the condition fails.
    pub(super) fn test(&self, s: &Survey<'_>) -> String {
        self.condition.map_or(String::new(), |it| format!("if (!{}) break;", s.operand(it)))
    }

    /// The body after `inner`, with the iterator at its end and before each `continue`.
    fn iterating_body(&self, s: &Survey<'_>, mut inner: Edit) -> Option<String> {
        let Some(iterator) = self.iterator else { return Some(s.inside(self.body, inner)) };
        let continues = Exits::of([self.body]).continues;
        // Lanes that continue early would run it apart from the others.
        require(!shadows(self.body, iterator) && (continues.is_empty() || !s.effects(iterator).sees_lanes))?;
        require(!matches!(self.body.kind, StmtKind::Continue))?;
        let step = s.code(iterator) + ";";
        for jump in continues {
            inner = inner.and(s.replace_stmt(jump, &format!("{step}\ncontinue;"))?);
        }
        Some(format!("{}\n{step}", s.inside(self.body, inner)).trim_start().into())
    }
}

pub(crate) fn test_in_body(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let it = Loop::uncounted(stmt).filter(|it| it.tests_first && it.condition.is_some())?;
    let head = s.attributes(stmt) + &it.head(s, "", &it.iterator.map_or(String::new(), |it| s.code(it)));
    Some(s.replace_one(stmt, &s.layout.block(&head, &[&it.test(s), &s.inside(it.body, Edit::default())])))
}

pub(crate) fn do_as_for(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let it = Loop::uncounted(stmt).filter(|it| !it.tests_first)?;
    let (attributes, body, test) = (s.attributes(stmt), s.inside(it.body, Edit::default()), it.test(s));
    let code = if Exits::of([it.body]).continues.is_empty() && !shadows(it.body, it.condition?) {
        s.layout.block(&format!("{attributes}for (;;)"), &[&body, &test])
    } else {
        let again = s.fresh("again");
        let head = format!("{attributes}for (bool {again} = false;; {again} = true)");
        s.layout.block(&head, &[&s.layout.block(&format!("if ({again})"), &[&test]), &body])
    };
    Some(s.replace_one(stmt, &code))
}

pub(crate) fn for_as_while(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    require(matches!(stmt.kind, StmtKind::For { .. }) && !leaks(s, stmt))?;
    let it = Loop::uncounted(stmt)?;
    let head =
        format!("{}while ({})", s.attributes(stmt), it.condition.map_or("true".into(), |it| s.code(it)));
    let repeat = s.layout.block(&head, &[&it.iterating_body(s, Edit::default())?]);
    Some(s.replace_one(
        stmt,
        &it.init.map_or(repeat.clone(), |init| s.layout.block("", &[&s.code(init), &repeat])),
    ))
}

pub(crate) fn while_as_do(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let it =
        Loop::uncounted(stmt).filter(|it| it.tests_first && it.init.is_none() && it.iterator.is_none())?;
    // After a loop that never fails its test, a function needs no `return`.
    let condition = s.code(it.condition.filter(|it| !s.effects(it).is_constant())?);
    let body = s.layout.block(&format!("{}do", s.attributes(stmt)), &[&s.inside(it.body, Edit::default())]);
    let repeat = format!("{body}{}while ({condition});", s.layout.gap());
    s.replace_stmt(stmt, &s.layout.block(&format!("if ({condition})"), &[&repeat]))
}

pub(crate) fn peel(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let it = Loop::uncounted(stmt).filter(|it| !it.tests_first && !is_unique(it.body))?;
    let (exits, body) = (Exits::of([it.body]), s.inside(it.body, Edit::default()));
    require(
        exits.breaks.is_empty() && exits.continues.is_empty() && !s.effects(it.condition?).is_constant(),
    )?;
    let head = format!("{}while ({})", s.attributes(stmt), s.code(it.condition?));
    s.replace_stmt(stmt, &[s.layout.block("", &[&body]), s.layout.block(&head, &[&body])].join("\n"))
}

pub(crate) fn break_as_flag(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let it = Loop::uncounted(stmt)
        .filter(|it| matches!(it.body.kind, StmtKind::Block(_) | StmtKind::If { .. }))?;
    let breaks = Exits::of([it.body]).breaks;
    // Where `&&` runs both sides, the test runs once more.
    let is_harmless = |test: &Expr| {
        let may_fail = |it: &Expr| {
            it.call().is_some()
                || matches!(
                    it.kind,
                    ExprKind::Index(..) | ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..)
                )
        };
        s.effects(test).is_pure() && !exprs(test).any(may_fail)
    };
    // With a flag, compilers no longer see that the loop ends.
    require(!breaks.is_empty() && unrolling(stmt).is_none() && it.condition.is_none_or(is_harmless))?;
    let done = s.fresh("done");
    let flags = breaks.into_iter().map(|jump| s.replace_stmt(jump, &format!("{done} = true;\ncontinue;")));
    let body = it.iterating_body(s, flags.collect::<Option<_>>()?)?;
    let condition =
        format!("!{done}") + &it.condition.map_or(String::new(), |it| format!(" && {}", s.operand(it)));
    let repeat = if it.tests_first {
        s.layout.block(&it.head(s, &condition, ""), &[&body])
    } else {
        format!("{}{}while ({condition});", s.layout.block("do", &[&body]), s.layout.gap())
    };
    s.replace_stmt(stmt, &format!("bool {done} = false;\n{}{repeat}", s.attributes(stmt)))
}

pub(crate) fn continue_as_break(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let body = Loop::of(stmt)?.body;
    let Exits { breaks, continues, continues_from_switch, .. } = Exits::of([body]);
    require(breaks.is_empty() && !continues.is_empty() && !continues_from_switch)?;
    let inner = continues.into_iter().map(|jump| s.replace_one(jump, "break;")).collect();
    let once = s.once(&s.inside(body, inner));
    match body.kind {
        StmtKind::Block(_) => Some(s.replace_one(body, &s.layout.block("", &[&once]))),
        _ => s.replace_stmt(body, &once),
    }
}
