//! Edits that bring the entry point to its plainest form: a pixel shader that returns its result.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Function, Name, Stmt, StmtKind, TypeName};

use super::functions::declare;
use super::inputs::uniform;
use super::{Edits, change_function, free_statements};
use crate::tidy::ENTRY_POINT;
use crate::tree::{Names, functions, mention};

pub(super) fn propose(edits: &mut Edits) {
    let Some(entry) = functions(edits.shader.unit()).filter(|each| each.name == ENTRY_POINT).last() else {
        return;
    };
    for stmt in free_statements(entry) {
        if let StmtKind::Expr(Expr { kind: ExprKind::Assign(_, _, value), .. }) = &stmt.kind
            && matches!(entry.result, TypeName::Void)
        {
            edits.unit("return the output", stmt.span, 10, move |unit| {
                super::change_stmt(unit, stmt.span, |stmt| *stmt = returning(value));
                change_function(unit, entry.span, make_pixel_shader);
            });
        }
    }
    edits.unit("drop entry attributes", entry.span, 10, |unit| {
        change_function(unit, entry.span, |entry| entry.attributes.clear());
    });
    return_early(edits, entry);
    read_uniform(edits, entry);
}

/// Proposes to return what a statement computes in place of the final result, which may then need no variable.
fn return_early<'a>(edits: &mut Edits<'a>, entry: &'a Function) {
    let Some([.., before, last @ Stmt { kind: StmtKind::Return(Some(_)), .. }]) = entry.body.as_deref()
    else {
        return;
    };
    let StmtKind::Expr(expr) = &before.kind else { return };
    let value = if let ExprKind::Assign(_, _, value) = &expr.kind { value } else { expr };
    edits.unit("return early", before.span, edits.shader.weight(last) + 2, move |unit| {
        super::change_stmt(unit, before.span, |stmt| *stmt = StmtKind::Empty.into());
        super::change_stmt(unit, last.span, |stmt| *stmt = returning(value));
    });
}

/// Proposes a pixel shader without inputs, in which each parameter is a local copy of one new uniform.
fn read_uniform<'a>(edits: &mut Edits<'a>, entry: &'a Function) {
    let name = || Name::from(format!("input{}", entry.span.start));
    edits.case("parameters to uniform", entry.span, 10, move |case| {
        change_function(&mut case.unit, entry.span, |entry| {
            entry.attributes.clear();
            let copy = |parameter| declare(&parameter, Some(ExprKind::Name(name()).into()));
            entry.body.get_or_insert_default().splice(..0, entry.parameters.drain(..).map(copy));
        });
        case.unit.items.insert(0, uniform(Scalar::Int, name()));
        case.inputs = vec![[&[0][..], case.inputs.first().map_or(&[][..], Vec::as_slice)].concat()];
    });
}

fn returning(value: &Expr) -> Stmt {
    StmtKind::Return(Some(value.clone())).into()
}

fn make_pixel_shader(entry: &mut Function) {
    let mut used = Names::default();
    entry.body.iter().for_each(|body| mention(body, &mut used));
    entry.attributes.clear();
    entry.parameters.retain(|parameter| used.contains(&parameter.declarator.name));
    entry.result = TypeName::Vector(Scalar::Uint, 4);
    entry.semantic = Some("SV_Target".into());
}
