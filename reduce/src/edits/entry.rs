//! Edits that bring the entry point to its plainest form: a pixel shader that returns its result.

use hlslsmith_hlsl::syntax::{
    Declarator, Expr, ExprKind, Function, Name, Parameter, Stmt, StmtKind, TypeName,
};
use hlslsmith_hlsl::walk::{Names, functions, mention};
use hlslsmith_hlsl::{Case, Flag, Model, Scalar};

use super::functions::declare;
use super::inputs::uniform;
use super::{Edits, change_function, free_statements};
use crate::header::set_constants;
use crate::shader::integer;

pub(super) fn propose(edits: &mut Edits) {
    let Some(entry) = functions(edits.shader.unit()).filter(|each| each.name == edits.shader.entry()).last()
    else {
        return;
    };
    for stmt in free_statements(entry) {
        let (StmtKind::Expr(expr), is_void) = (&stmt.kind, matches!(entry.result, TypeName::Void)) else {
            continue;
        };
        let stored = match &expr.kind {
            ExprKind::Assign(_, place, value) if is_void || matches!(place.kind, ExprKind::Index(..)) => {
                Some(&**value)
            }
            ExprKind::Method(store) => store.arguments.last(),
            _ => None,
        };
        if let Some(value) = stored {
            edits.unit("return the output", stmt.id(), 10, move |unit| {
                super::change_stmt(unit, stmt.id(), |stmt| *stmt = returning(value));
                if is_void {
                    change_function(unit, entry.id(), make_pixel_shader);
                }
            });
            return_last_stored(edits, entry, stmt, value);
        }
    }
    edits.unit("drop entry attributes", entry.id(), 10, |unit| {
        change_function(unit, entry.id(), |entry| entry.attributes.clear());
    });
    // A stage that follows from the code can change with it. These options mostly allow more kinds of declaration.
    let options = &edits.shader.case.options;
    let only_allows = |flag: &Flag| match flag {
        Flag::Profile(profile) => profile.model >= Model::new(5, 1),
        other => *other == Flag::SixteenBitTypes,
    };
    if options.profile().is_some() && options.meaning().iter().all(only_allows) {
        edits.case("drop profile", entry.id(), 10, |case| case.options = case.options.without_profile());
    }
    if options.has_16_bit_types() {
        edits.case("drop 16 bits", entry.id(), 5, |case| case.options = case.options.without_16_bit_types());
    }
    edits.unit("result to target", entry.id(), 1, |unit| {
        change_function(unit, entry.id(), |entry| {
            entry.semantic.iter_mut().for_each(|it| *it = "SV_Target".into())
        });
    });
    return_early(edits, entry);
    edits.case("parameters to uniform", entry.id(), 10, |case| parameters_to_locals(entry, Some(0), case));
    super::showing::propose(edits, entry);
}

/// Proposes to keep what a statement stores in a variable, and to return that at the end.
fn return_last_stored<'a>(edits: &mut Edits<'a>, entry: &'a Function, store: &'a Stmt, value: &'a Expr) {
    edits.unit("return the last store", store.id(), 8, move |unit| {
        let name = Name::from(format!("stored{}", store.id().0));
        let variable = Expr::from(ExprKind::Name(name.clone()));
        let assignment = ExprKind::Assign(None, Box::new(variable.clone()), Box::new(value.clone()));
        super::change_stmt(unit, store.id(), |stmt| *stmt = StmtKind::Expr(assignment.clone().into()).into());
        change_function(unit, entry.id(), |entry| {
            if matches!(entry.result, TypeName::Void) {
                make_pixel_shader(entry);
            }
            let declarator = Declarator { name, ..Declarator::default() };
            let local = Parameter { modifiers: Vec::new(), ty: entry.result.clone(), declarator };
            let body = entry.body.get_or_insert_default();
            body.pop_if(|last| matches!(last.kind, StmtKind::Return(_)));
            body.insert(0, declare(&local, Some(integer(0))));
            body.push(returning(&variable));
        });
    });
}

/// Proposes to return what a statement computes in place of the final result, which may then need no variable.
fn return_early<'a>(edits: &mut Edits<'a>, entry: &'a Function) {
    let Some([.., before, last @ Stmt { kind: StmtKind::Return(Some(_)), .. }]) = entry.body.as_deref()
    else {
        return;
    };
    let StmtKind::Expr(expr) = &before.kind else { return };
    let value = if let ExprKind::Assign(_, _, value) = &expr.kind { value } else { expr };
    edits.unit("return early", before.id(), edits.shader.weight(last) + 2, move |unit| {
        super::change_stmt(unit, before.id(), |stmt| *stmt = StmtKind::Empty.into());
        super::change_stmt(unit, last.id(), |stmt| *stmt = returning(value));
    });
}

/// Makes a pixel shader without inputs. Each parameter is a local copy of a new uniform with the value `input`, or else zero.
pub(super) fn parameters_to_locals(entry: &Function, input: Option<u32>, case: &mut Case) {
    let name = Name::from(format!("input{}", entry.id().0));
    let value = input.map_or_else(|| integer(0), |_| ExprKind::Name(name.clone()).into());
    change_function(&mut case.unit, entry.id(), |entry| {
        entry.attributes.clear();
        let copy = |parameter| declare(&parameter, Some(value.clone()));
        entry.body.get_or_insert_default().splice(..0, entry.parameters.drain(..).map(copy));
    });
    if let Some(input) = input {
        case.unit.items.insert(0, uniform(Scalar::Int, name));
        set_constants(
            case,
            [&[input][..], case.inputs.first().map_or(&[][..], |set| &set.constants)].concat(),
        );
    }
}

pub(super) fn returning(value: &Expr) -> Stmt {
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
