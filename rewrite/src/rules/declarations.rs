//! Declarations, and statements that do nothing.

use hlslsmith_hlsl::syntax::{Declaration, ExprKind, Function, Item, Modifier, Stmt, StmtKind, TypeName};
use hlslsmith_hlsl::{StageKind, Type, typed};

use super::flow::{Exits, mentioned, neighbours};
use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, spell};

pub(crate) fn idle(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let StmtKind::Expr(expr) = &stmt.kind else { return None };
    require(match &expr.kind {
        // Another thread may write a buffer in between.
        ExprKind::Assign(None, place, value) => {
            place.to_string() == value.to_string()
                && s.finding(place).is_pure()
                && !s.effects(expr).writes_world()
        }
        _ => s.converted(expr).is_some() && s.effects(expr).is_pure() && !s.effects(expr).sees_lanes,
    })?;
    Some(if neighbours(s, stmt).is_some() { s.layout.cut(s.range(stmt)) } else { s.replace_one(stmt, "{}") })
}

pub(crate) fn split(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let StmtKind::Declaration(Declaration { ty, declarators, .. }) = &stmt.kind else { return None };
    require(declarators.len() > 1 && !matches!(ty, TypeName::Struct(_) | TypeName::Enum(_)))?;
    let start = s.layout.take(s.range(stmt).start..s.range(&declarators[0]).start, Edit::default());
    let each: Vec<String> = declarators.iter().map(|it| format!("{start} {};", s.code(it))).collect();
    s.replace_stmt(stmt, &each.join("\n"))
}

pub(crate) fn initialiser(s: &Survey<'_>, declaration: &Declaration) -> Option<Edit> {
    let [variable] = &declaration.declarators[..] else { return None };
    let value = variable.initializer.as_ref()?;
    let (ty, has) = (&s.converted(value)?.ty, |modifier| declaration.modifiers.contains(&modifier));
    // A constant scalar may be the length of an array.
    let is_needed_early = has(Modifier::Const) && matches!(ty, Type::Scalar(_));
    require(
        has(Modifier::Static)
            && !is_needed_early
            && !matches!(declaration.ty, TypeName::Struct(_) | TypeName::Enum(_)),
    )?;
    let (ty, function, name) = (spell(ty)?, s.fresh(&format!("first_{}", variable.name)), s.fresh("value"));
    let body = format!("{ty} {name} = {};\nreturn {name};", s.argument(value));
    Some(
        s.define(declaration, &format!("{ty} {function}()"), &body)?
            .and(s.replace(value, &format!("{function}()"))),
    )
}

pub(crate) fn result_as_out(s: &Survey<'_>, function: &Function, typed: &typed::Function) -> Option<Edit> {
    let is_entry = std::ptr::eq(typed, &s.program.functions[s.program.entry.function.0]);
    require(is_entry && function.modifiers.is_empty() && function.attributes.iter().all(|it| !it.doubled))?;
    // The outputs of a vertex shader are matched by their order.
    require(StageKind::from(s.program.interface.stage) == StageKind::Pixel)?;
    let namesakes =
        s.items.iter().filter(|it| matches!(it, Item::Function(it) if it.name == function.name)).count();
    let (semantic, name, body) = (function.semantic.as_ref()?, s.fresh("result"), function.body.as_ref()?);
    require(namesakes == 1 && !s.items.iter().any(|item| mentioned(item).contains(&function.name)))?;
    let start = function.span.start as usize;
    let head = s.layout.slice(start..s.range(body.first()?).start);
    let (open, close) = (head.find('(')?, head[..head.rfind(&**semantic)?].rfind(')')?);
    let comma = if function.parameters.is_empty() { "" } else { ", " };
    let declared = format!("void {}(out {} {name} : {semantic}{comma}", function.name, spell(&typed.result)?);
    let end = head.rfind(&**semantic)? + semantic.len();
    let mut edit = s
        .layout
        .put(start..start + open + 1, &declared)
        .and(s.layout.put(start + close + 1..start + end, ""));
    for jump in Exits::of(body).returns {
        let StmtKind::Return(Some(value)) = &jump.kind else { return None };
        let leave = if jump.id() == body.last()?.id() { "" } else { "\nreturn;" };
        edit = edit.and(s.replace_stmt(jump, &format!("{name} = {};{leave}", s.argument(value)))?);
    }
    Some(edit)
}
