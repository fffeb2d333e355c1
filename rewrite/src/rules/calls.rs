//! Code into functions, and out of them.

use hlslsmith_hlsl::Type;
use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Function, Item, Modifier, Name, StmtKind};
use hlslsmith_hlsl::typed::{self, Direction, Storage};
use hlslsmith_hlsl::walk::{exprs, operands, stmts};

use super::flow::{Exits, declared, is_breakable, is_unique, mentioned};
use super::require;
use super::temporaries::has_steady_places;
use crate::edit::Edit;
use crate::survey::{Survey, declare, is_literal, spell};

/// An operator that runs all its operands and has no effect of its own.
fn is_arithmetic(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(op, ..) => !matches!(op, BinaryOp::And | BinaryOp::Or),
        ExprKind::Unary(..) => true,
        _ => false,
    }
}

fn inputs<'e>(expr: &'e Expr, found: &mut Vec<&'e Expr>) {
    match expr.kind {
        _ if is_arithmetic(expr) => operands(expr).into_iter().for_each(|it| inputs(it, found)),
        ExprKind::Literal(_) => {}
        _ => found.push(expr),
    }
}

pub(crate) fn outline(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    require(
        is_arithmetic(expr)
            && !s.parent_expr(expr).is_some_and(is_arithmetic)
            && s.function_of(expr).is_some(),
    )?;
    let (mut found, effects) = (Vec::new(), s.effects(expr));
    inputs(expr, &mut found);
    require(effects.is_pure() && !found.iter().any(|it| is_literal(it)) && !is_constant(s, &found))?;
    let names: Vec<String> = (0..found.len()).map(|index| format!("x{index}")).collect();
    let parameter =
        |(input, name): (&&Expr, &String)| declare(s.ty(input).filter(|it| it.scalar().is_some())?, name);
    let parameters = found.iter().zip(&names).map(parameter).collect::<Option<Vec<_>>>()?;
    let value = s
        .layout
        .take(s.range(expr), found.iter().zip(&names).map(|(it, name)| s.replace(it, name)).collect());
    let (function, arguments) =
        (s.fresh("compute"), found.iter().map(|it| s.argument(it)).collect::<Vec<_>>());
    let head = format!("{} {function}({})", spell(s.ty(expr)?)?, parameters.join(", "));
    let call = s.replace(expr, &format!("{function}({})", arguments.join(", ")));
    Some(s.define(expr, &head, &format!("return {value};"))?.and(call))
}

/// Such an expression may stand where only a constant can, as an offset does.
fn is_constant(s: &Survey<'_>, inputs: &[&Expr]) -> bool {
    let is_variable = |it: &Expr| s.variable(it).is_some_and(|it| !matches!(it.storage, Storage::Static));
    !inputs.iter().flat_map(|&it| exprs(it)).any(is_variable)
}

/// The definition of `callee`, if its body means the same where `call` stands.
fn movable<'a>(s: &Survey<'a>, call: &Expr, callee: &typed::Function) -> Option<&'a Function> {
    let caller = s.function_of(call)?.0;
    let at_top = |wanted: &dyn Fn(&Function) -> bool| {
        s.items.iter().enumerate().find_map(|(index, item)| match item {
            Item::Function(it) if it.body.is_some() && wanted(it) => Some((index, it)),
            _ => None,
        })
    };
    let (first, function) = at_top(&|it| it.span == callee.span)?;
    let (second, _) = at_top(&|it| it.id() == caller.id())?;
    let body = function.body.as_ref()?;
    let (taken, own) = (declared(caller), declared(function));
    let is_global = |it: &&Expr| s.variable(it).is_some_and(|it| !matches!(it.storage, Storage::Local));
    let mut outer = exprs(body)
        .filter(is_global)
        .flat_map(mentioned)
        .chain(mentioned(body).into_iter().filter(|it| !own.contains(it)));
    // A later overload might win a call in it, and `precise` holds for a whole function.
    let (names, between) = (mentioned(body), s.items.get(first..second)?);
    let is_rival = |item: &Item| matches!(item, Item::Function(it) if it.name != function.name && names.contains(&it.name));
    let mut modifiers = function.parameters.iter().flat_map(|it| &it.modifiers).chain(&function.modifiers);
    require(!between.iter().any(is_rival) && !modifiers.any(|it| *it == Modifier::Precise))?;
    require(first < second && !body.iter().any(is_unique) && !outer.any(|name| taken.contains(&name)))?;
    Some(function)
}

pub(crate) fn inline(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (ExprKind::Call(_, arguments), typed::ExprKind::Call(callee, _)) = (&expr.kind, &s.typed(expr)?.kind)
    else {
        return None;
    };
    let callee = &s.program.functions[callee.0];
    require(
        !callee.is_intrinsic
            && !callee.is_method
            && arguments.len() == callee.parameters.len()
            && has_steady_places(s, expr),
    )?;
    let function = movable(s, expr, callee)?;
    let body = function.body.as_ref()?;
    require(!stmts(body).any(|it| is_breakable(it) && !Exits::of([it]).returns.is_empty()))?;

    let (mut before, mut after, mut renames) = (String::new(), String::new(), Vec::<(&Expr, Name)>::new());
    for (argument, parameter) in arguments.iter().zip(&callee.parameters) {
        let variable = &s.program.variables[parameter.variable.0];
        let uses: Vec<&Expr> =
            exprs(body).filter(|it| s.variable(it).is_some_and(|it| std::ptr::eq(it, variable))).collect();
        let name = if variable.ty.resource().is_some() {
            // Few compilers take a resource in a variable.
            let ExprKind::Name(name) = &argument.kind else { return None };
            let is_assigned = |it: &&Expr| {
                s.is_stored(it) && s.parent_expr(it).is_none_or(|it| !matches!(it.kind, ExprKind::Index(..)))
            };
            require(
                parameter.direction == Direction::In
                    && !uses.iter().any(is_assigned)
                    && !declared(body).contains(name),
            )?;
            name.clone()
        } else {
            let (name, value) = (s.fresh(&format!("{}_", variable.name)), s.argument(argument));
            let first =
                if parameter.direction == Direction::Out { String::new() } else { format!(" = {value}") };
            before += &format!("{}{first};\n", declare(&variable.ty, &name)?);
            after += &if parameter.direction == Direction::In {
                String::new()
            } else {
                format!("\n{value} = {name};")
            };
            name
        };
        renames.extend(uses.into_iter().map(|it| (it, name.clone())));
    }

    let result = if callee.result == Type::Void { Name::default() } else { s.fresh("result") };
    if !result.is_empty() {
        before += &format!("{};\n", declare(&callee.result, &result)?);
    }
    let renamed = |is_wanted: &dyn Fn(usize) -> bool| -> Edit {
        renames
            .iter()
            .filter(|(it, _)| is_wanted(s.range(*it).start))
            .map(|(it, name)| s.replace(it, name))
            .collect()
    };
    let returns = Exits::of(body).returns;
    let leaves_early = returns.iter().any(|it| body.last().is_none_or(|last| last.id() != it.id()));
    let mut inner = renamed(&|at| !returns.iter().any(|it| s.range(*it).contains(&at)));
    for jump in &returns {
        let mut code = String::new();
        if let StmtKind::Return(Some(value)) = &jump.kind {
            let range = s.range(value);
            let is_comma = matches!(value.kind, ExprKind::Comma(..));
            let value = s.layout.take(range.clone(), renamed(&|at| range.contains(&at)));
            code = match () {
                () if result.is_empty() => format!("{value};\n"),
                () if is_comma => format!("{result} = ({value});\n"),
                () => format!("{result} = {value};\n"),
            };
        }
        inner =
            inner.and(s.replace_stmt(jump, (code + if leaves_early { "break;" } else { "" }).trim_end())?);
    }
    let code = match (body.first(), body.last()) {
        (Some(first), Some(last)) => s.layout.take(s.range(first).start..s.range(last).end, inner),
        _ => String::new(),
    };
    let code = if leaves_early { s.once(&code) } else { s.layout.block("", &[&code]) };
    s.hoist(expr, &format!("{before}{code}{after}"), &result)
}
