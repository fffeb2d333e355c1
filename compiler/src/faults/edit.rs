//! Ways to go through a module and change it, shared by the faults.

use hlslsmith_ir::{Label, Loop, Module, Register, Stmt, contains, walk_mut};

/// A construct around a statement.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Around {
    If,
    Switch(Label),
    Block(Label),
    Loop(Label),
    Continuing(Label),
}

impl Around {
    pub(super) fn as_loop(self) -> Option<Label> {
        match self {
            Self::Loop(label) | Self::Continuing(label) => Some(label),
            _ => None,
        }
    }
}

/// Visits each statement list, after those inside it, with the constructs around it from the outermost in.
pub(super) fn lists(body: &mut Vec<Stmt>, mut visit: impl FnMut(&mut Vec<Stmt>, &[Around])) {
    fn walk(
        body: &mut Vec<Stmt>,
        around: &mut Vec<Around>,
        visit: &mut impl FnMut(&mut Vec<Stmt>, &[Around]),
    ) {
        for stmt in body.iter_mut() {
            let (first, others) = match *stmt {
                Stmt::Loop(Loop { label, .. }) => (Around::Loop(label), Around::Continuing(label)),
                Stmt::Switch { label, .. } => (Around::Switch(label), Around::Switch(label)),
                Stmt::Block { label, .. } => (Around::Block(label), Around::Block(label)),
                _ => (Around::If, Around::If),
            };
            for (index, inner) in stmt.bodies_mut().enumerate() {
                around.push(if index == 0 { first } else { others });
                walk(inner, around, visit);
                around.pop();
            }
        }
        visit(body, around);
    }
    walk(body, &mut Vec::new(), &mut visit);
}

pub(super) fn statements(body: &mut Vec<Stmt>, mut visit: impl FnMut(&mut Stmt, &[Around])) {
    lists(body, |list, around| list.iter_mut().for_each(|stmt| visit(stmt, around)));
}

pub(super) fn main(module: &mut Module) -> &mut Vec<Stmt> {
    &mut module.functions[0].body
}

pub(super) fn loops(module: &mut Module, mut visit: impl FnMut(&mut Loop)) {
    walk_mut(main(module), &mut |stmt| {
        if let Stmt::Loop(looped) = stmt {
            visit(looped);
        }
    });
}

/// Replaces each statement of each function by what `expand` appends for it.
pub(super) fn expand(module: &mut Module, mut expand: impl FnMut(&mut Module, Stmt, &mut Vec<Stmt>)) {
    let mut functions = std::mem::take(&mut module.functions);
    for function in &mut functions {
        lists(&mut function.body, |code, _| {
            std::mem::take(code).into_iter().for_each(|stmt| expand(module, stmt, code))
        });
    }
    module.functions = functions;
}

pub(super) fn replace(body: &mut [Stmt], old: &Stmt, new: &Stmt) {
    walk_mut(body, &mut |stmt| {
        if stmt == old {
            stmt.clone_from(new);
        }
    });
}

/// Whether `stmt`, or one inside it, passes `test`.
pub(super) fn holds(stmt: &Stmt, test: impl Fn(&Stmt) -> bool) -> bool {
    contains(std::slice::from_ref(stmt), &test)
}

pub(super) fn reads(stmt: &Stmt, register: Register) -> bool {
    holds(stmt, |inner| inner.reads().any(|(read, _)| read == register))
}
