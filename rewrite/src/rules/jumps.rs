//! Jumps, and the code that follows them.

use hlslsmith_hlsl::Type;
use hlslsmith_hlsl::syntax::{Stmt, StmtKind};
use hlslsmith_hlsl::walk::Node;

use super::flow::{Exits, always_jumps, children, is_breakable, leaks, neighbours};
use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, spell};

pub(crate) fn dead_code(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let (before, _) = neighbours(s, stmt)?;
    // Later code may use what these declare.
    require(!matches!(stmt.kind, StmtKind::Declaration(_)) && !leaks(s, stmt))?;
    before.iter().any(always_jumps).then(|| s.layout.cut(s.range(stmt)))
}

pub(crate) fn discard_as_clip(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    matches!(stmt.kind, StmtKind::Discard).then(|| s.replace_one(stmt, "clip(-1);"))
}

pub(crate) fn rest_as_else(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let StmtKind::If { then, otherwise: None, .. } = &stmt.kind else { return None };
    let (_, rest) = neighbours(s, stmt)?;
    let is_in_switch = s.parent_stmt(stmt).is_some_and(is_breakable);
    require(always_jumps(then) && !is_in_switch && stmt.attributes.is_empty())?;
    let range = s.range(stmt).end..s.range(rest.last()?).end;
    let otherwise = s.layout.block("else", &[&s.layout.take(range.clone(), Edit::default())]);
    Some(s.replace_one(stmt, &format!("{}\n{otherwise}", s.code(stmt))).and(Edit::removal(range)))
}

pub(crate) fn return_as_flag(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let is_nested = s.ancestors(stmt).any(|it| matches!(it, Node::Stmt(it) if is_breakable(it)));
    require(is_breakable(stmt) && !is_nested && !Exits::of([stmt]).returns.is_empty())?;
    let (ty, flag, result) = (&s.function_of(stmt)?.1.result, s.fresh("returned"), s.fresh("result"));
    let (keep, leave) = match ty {
        Type::Void => (String::new(), "return;".into()),
        _ => (format!("{0} {result} = ({0})0;\n", spell(ty)?), format!("return {result};")),
    };
    let is_last = s.parent_stmt(stmt).is_none() && neighbours(s, stmt)?.1.is_empty();
    // Compilers cannot tell that the flag is always set.
    require(is_last || *ty == Type::Void || s.function_of(stmt)?.0.body.iter().flatten().any(always_jumps))?;
    let leave = if is_last { leave } else { format!("if ({flag}) {leave}") };
    let store = Some(&*result).filter(|_| *ty != Type::Void);
    let inner =
        children(stmt).into_iter().map(|it| flag_returns(s, it, &flag, store)).collect::<Option<_>>()?;
    s.replace_stmt(
        stmt,
        &format!("bool {flag} = false;\n{keep}{}\n{leave}", s.layout.take(s.range(stmt), inner)),
    )
}

fn flag_returns(s: &Survey<'_>, stmt: &Stmt, flag: &str, result: Option<&str>) -> Option<Edit> {
    if let StmtKind::Return(value) = &stmt.kind {
        let target = result.map_or(String::new(), |name| format!("{name} = "));
        let store = value.as_ref().map_or(String::new(), |it| format!("{target}{};\n", s.argument(it)));
        return s.replace_stmt(stmt, &format!("{store}{flag} = true;\nbreak;"));
    }
    let inner: Edit =
        children(stmt).into_iter().map(|it| flag_returns(s, it, flag, result)).collect::<Option<_>>()?;
    if inner.0.is_empty() || !is_breakable(stmt) {
        return Some(inner);
    }
    s.replace_stmt(stmt, &format!("{}\nif ({flag}) break;", s.layout.take(s.range(stmt), inner)))
}
