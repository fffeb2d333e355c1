//! Replaces every call by a copy of the function.
//!
//! A `return` becomes a `break` from a block around the copy. All copies of a function share its registers, as
//! its calls did. The result is measured before it is built, so a call tree that explodes costs nothing.

use hlslsmith_ir::{Function, Label, Module, Stmt};

use super::labels::Labels;

/// The size of a function with its calls expanded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub(crate) statements: usize,
    pub(crate) nesting: usize,
}

/// The extent that [`run`] would give the entry point.
pub(crate) fn measure(module: &Module) -> Extent {
    let mut extents = vec![None; module.functions.len()];
    // A stack in place of recursion, since the length of call chains is not yet known.
    let mut pending = vec![0];
    while let Some(&function) = pending.last() {
        let waiting = pending.len();
        let own = extents[function]
            .unwrap_or_else(|| extent(&module.functions[function].body, &extents, &mut pending));
        if pending.len() == waiting {
            extents[function] = Some(own);
            pending.pop();
        }
    }
    extents[0].unwrap_or_default()
}

/// Adds the callees that are not yet measured to `pending`. The result counts only if there are none.
fn extent(body: &[Stmt], extents: &[Option<Extent>], pending: &mut Vec<usize>) -> Extent {
    let mut total = Extent { statements: body.len(), nesting: 0 };
    let mut add = |inner: Extent| {
        total.statements = total.statements.saturating_add(inner.statements);
        total.nesting = total.nesting.max(inner.nesting + 1);
    };
    for stmt in body {
        stmt.bodies().for_each(|inner| add(extent(inner, extents, pending)));
        if let Stmt::Call(callee) = stmt {
            match extents[callee.0 as usize] {
                Some(inner) => add(inner),
                None => pending.push(callee.0 as usize),
            }
        }
    }
    total
}

/// Returns the labels of the result, which know what they are copies of.
pub(crate) fn run(module: &mut Module) -> Labels {
    let callees = module.functions.split_off(1);
    let mut inliner = Inliner { callees: &callees, labels: Labels::new(module) };
    if !callees.is_empty() {
        let entry = &mut module.functions[0].body;
        *entry = inliner.expand(std::mem::take(entry), &mut Exit::Entry);
        module.labels = inliner.labels.count();
    }
    inliner.labels
}

/// What `return` means in the code being expanded.
enum Exit {
    Entry,
    /// The label is made when the first `return` is met.
    Block(Option<Label>),
}

struct Inliner<'a> {
    /// All functions but the entry point.
    callees: &'a [Function],
    labels: Labels,
}

impl Inliner<'_> {
    fn expand(&mut self, body: Vec<Stmt>, exit: &mut Exit) -> Vec<Stmt> {
        let mut expanded = Vec::with_capacity(body.len());
        for mut stmt in body {
            match (&stmt, &mut *exit) {
                (Stmt::Call(callee), _) => self.call(callee.0 as usize, &mut expanded),
                (Stmt::Return, Exit::Block(label)) => {
                    expanded.push(Stmt::Break(*label.get_or_insert_with(|| self.labels.add())));
                }
                (_, kind) => {
                    if matches!(kind, Exit::Block(_)) {
                        self.labels.renew(&mut stmt);
                    }
                    stmt.bodies_mut().for_each(|inner| *inner = self.expand(std::mem::take(inner), exit));
                    expanded.push(stmt);
                }
            }
        }
        expanded
    }

    fn call(&mut self, callee: usize, code: &mut Vec<Stmt>) {
        let mut exit = Exit::Block(None);
        let body = self.expand(self.callees[callee - 1].body.clone(), &mut exit);
        match exit {
            Exit::Block(Some(label)) => code.push(Stmt::Block { label, body }),
            _ => code.extend(body),
        }
    }
}
