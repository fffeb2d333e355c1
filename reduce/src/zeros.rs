//! Writes out the zeros that a zero-initialising compiler supplies, so that a shader means the same to any other.

use hlslsmith_hlsl::syntax::{Declarator, Expr, ExprKind, Item, Modifier, Stmt, StmtKind, TypeName, Unit};
use hlslsmith_hlsl::walk::rewrite_stmts;

use crate::shader::integer;

pub(crate) fn write_out(unit: &mut Unit) {
    let initialise = |ty: &TypeName, declarators: &mut [Declarator]| {
        for declarator in declarators.iter_mut().filter(|each| each.initializer.is_none()) {
            declarator.initializer = Some(zero(ty, declarator));
        }
    };
    rewrite_stmts(&mut *unit, |stmt| match &mut stmt.kind {
        StmtKind::Declaration(each) if !each.modifiers.contains(&Modifier::Typedef) => {
            initialise(&each.ty, &mut each.declarators);
        }
        _ => {}
    });
    for item in &mut unit.items {
        match item {
            Item::Declaration(each) if each.modifiers.contains(&Modifier::Static) => {
                initialise(&each.ty, &mut each.declarators);
            }
            Item::Function(function) => {
                let outputs = function.parameters.iter().filter(|each| each.modifiers == [Modifier::Out]);
                let stores = outputs.map(|output| {
                    let name = Box::new(ExprKind::Name(output.declarator.name.clone()).into());
                    let store = ExprKind::Assign(None, name, Box::new(zero(&output.ty, &output.declarator)));
                    Stmt::from(StmtKind::Expr(store.into()))
                });
                if let Some(body) = &mut function.body {
                    body.splice(..0, stores);
                }
            }
            _ => {}
        }
    }
}

/// Zero as a value of the declarator's whole type, such as `(int[2])0`.
pub(crate) fn zero(ty: &TypeName, declarator: &Declarator) -> Expr {
    let lengths = declarator.dimensions.iter().rev().flatten();
    let ty = lengths.fold(ty.clone(), |ty, length| TypeName::Array(Box::new(ty), Box::new(length.clone())));
    ExprKind::Cast(ty, Box::new(integer(0))).into()
}
