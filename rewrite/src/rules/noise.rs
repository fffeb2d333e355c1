//! Control flow that changes nothing, but that an optimiser must see through.

use hlslsmith_hlsl::syntax::{Stmt, StmtKind};
use hlslsmith_hlsl::typed::{Direction, Storage};
use hlslsmith_hlsl::walk::{Node, exprs};
use hlslsmith_hlsl::{Scalar, Type};

use super::flow::{Exits, is_breakable, is_loop, leaks, neighbours};
use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, spell};

fn wrappable(s: &Survey<'_>, stmt: &Stmt) -> Option<String> {
    require(
        is_breakable(stmt)
            || matches!(stmt.kind, StmtKind::Expr(_) | StmtKind::If { .. } | StmtKind::Discard),
    )?;
    let Exits { breaks, continues, returns, .. } = Exits::of([stmt]);
    // A function or a case must still be seen to end in a jump.
    let may_return = returns.is_empty() || neighbours(s, stmt).is_some_and(|(_, rest)| !rest.is_empty());
    require(breaks.is_empty() && continues.is_empty() && may_return && !leaks(s, stmt))?;
    Some(s.code(stmt))
}

pub(crate) fn once_do(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    Some(s.replace_one(stmt, &s.once(&wrappable(s, stmt)?)))
}

pub(crate) fn once_for(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let (code, name) = (wrappable(s, stmt)?, s.fresh("once"));
    Some(
        s.replace_one(
            stmt,
            &s.layout.block(&format!("for (int {name} = 0; {name} < 1; {name}++)"), &[&code]),
        ),
    )
}

/// A `uint` that no compiler knows, and that is in scope at `stmt`.
fn unknown(s: &Survey<'_>, stmt: &Stmt) -> Option<String> {
    let (function, typed) = s.function_of(stmt)?;
    // fxc refuses barriers and derivatives after a jump that may part the lanes.
    let may_vary = !s.program.interface.teamwork.shares && !s.program.interface.takes_derivatives;
    exprs(function).find_map(|expr| {
        let variable = s.variable(expr)?;
        let is_parameter =
            typed.parameters.iter().any(|it| s.program.variables[it.variable.0].span == variable.span);
        let is_uniform = matches!(variable.storage, Storage::Uniform(_));
        require(is_uniform || may_vary && is_parameter && variable.is_run_time)?;
        let (Type::Scalar(scalar) | Type::Vector(scalar, _)) = variable.ty else { return None };
        let first = if variable.ty.size() > 1 { ".x" } else { "" };
        require(s.program.variables.iter().filter(|it| it.name == variable.name).count() == 1)?;
        match scalar {
            Scalar::Uint => Some(format!("{}{first}", s.code(expr))),
            Scalar::Int => Some(format!("(uint){}{first}", s.code(expr))),
            Scalar::Float if is_uniform => Some(format!("asuint({}{first})", s.code(expr))),
            _ => None,
        }
    })
}

pub(crate) fn dead_branch(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    neighbours(s, stmt)?;
    let function = s.function_of(stmt)?.1;
    let around = s
        .ancestors(stmt)
        .find_map(|it| if let Node::Stmt(it) = it { Some(it).filter(|it| is_breakable(it)) } else { None });
    let mut jumps: Vec<String> = around.iter().map(|_| "break;".into()).collect();
    jumps.extend(around.filter(|it| is_loop(it)).map(|_| "continue;".into()));
    if function.parameters.iter().all(|it| it.direction != Direction::Out) {
        jumps.extend(match &function.result {
            Type::Void => Some("return;".into()),
            ty => spell(ty).map(|ty| format!("return ({ty})0;")),
        });
    }
    let jump = jumps.get((stmt.id().0 as usize).checked_rem(jumps.len())?)?;
    // No square leaves 2 when divided by 4.
    let never = unknown(s, stmt).map_or("false".into(), |it| format!("({it} * {it} & 3u) == 2u"));
    Some(s.layout.put_before(s.range(stmt).start, &format!("if ({never}) {jump}")))
}
