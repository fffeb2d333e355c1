//! Removes control flow that decides nothing: constant conditions, code behind a jump, empty branches, jumps to
//! the next statement, and loops that never come round.

use hlslsmith_ir::{Case, Label, Loop, Module, Operand, Stmt};

use super::forward::chosen_case;

pub(super) fn run(module: &mut Module) {
    let labels = module.labels as usize;
    let body = &mut module.functions[0].body;
    let mut pruner = Pruner { breaks: vec![0; labels], continues: vec![0; labels] };
    pruner.body(body);
    drop_final(body, &Stmt::Return);
}

/// Counts the jumps that are kept, by label.
struct Pruner {
    breaks: Vec<usize>,
    continues: Vec<usize>,
}

// Each method says whether control can reach the end of what it was given.
impl Pruner {
    fn body(&mut self, body: &mut Vec<Stmt>) -> bool {
        let old = std::mem::replace(body, Vec::with_capacity(body.len()));
        self.append(old, body)
    }

    fn append(&mut self, body: Vec<Stmt>, code: &mut Vec<Stmt>) -> bool {
        body.into_iter().all(|stmt| self.statement(stmt, code))
    }

    fn statement(&mut self, mut stmt: Stmt, code: &mut Vec<Stmt>) -> bool {
        let goes_on = match stmt {
            Stmt::If { condition: Operand::Constant([word, ..]), then, otherwise, .. } => {
                return self.append(if word != 0 { then } else { otherwise }, code);
            }
            Stmt::Switch { label, selector: Operand::Constant([word, ..]), cases, .. } => {
                let first = chosen_case(&cases, word).unwrap_or(cases.len());
                let body = cases.into_iter().skip(first).flat_map(|case| case.body).collect();
                return self.statement(Stmt::Block { label, body }, code);
            }
            Stmt::Block { label, mut body } => {
                let goes_on = self.body(&mut body);
                return self.block(label, body, goes_on, code);
            }
            Stmt::Loop(looped) => return self.repetition(looped, code),
            Stmt::If { ref mut then, ref mut otherwise, .. } => self.body(then) | self.body(otherwise),
            Stmt::Switch { label, ref mut cases, .. } => self.cases(label, cases),
            Stmt::Break(label) => count(&mut self.breaks, label),
            Stmt::Continue(label) => count(&mut self.continues, label),
            _ => !stmt.is_jump(),
        };
        if !does_nothing(&stmt) {
            code.push(stmt);
        }
        goes_on
    }

    fn cases(&mut self, label: Label, cases: &mut [Case]) -> bool {
        let mut runs_off_end = false;
        cases.iter_mut().for_each(|case| runs_off_end = self.body(&mut case.body));
        runs_off_end || self.breaks[label.0 as usize] > 0 || !cases.iter().any(|case| case.is_default)
    }

    /// `body` is already pruned.
    fn block(&mut self, label: Label, mut body: Vec<Stmt>, goes_on: bool, code: &mut Vec<Stmt>) -> bool {
        let breaks = self.breaks[label.0 as usize];
        if drop_final(&mut body, &Stmt::Break(label)) == breaks {
            code.append(&mut body);
        } else {
            code.push(Stmt::Block { label, body });
        }
        goes_on || breaks > 0
    }

    fn repetition(&mut self, mut looped: Loop, code: &mut Vec<Stmt>) -> bool {
        let label = looped.label;
        let goes_on = self.body(&mut looped.body);
        let continues = self.continues[label.0 as usize];
        let still_continues = drop_final(&mut looped.body, &Stmt::Continue(label)) < continues;
        if !goes_on && continues == 0 {
            return self.block(label, looped.body, false, code);
        }
        if !self.body(&mut looped.continuing) && !still_continues {
            looped.body.append(&mut looped.continuing);
            return self.block(label, looped.body, false, code);
        }
        code.push(Stmt::Loop(looped));
        self.breaks[label.0 as usize] > 0
    }
}

fn count(jumps: &mut [usize], label: Label) -> bool {
    jumps[label.0 as usize] += 1;
    false
}

fn does_nothing(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::If { then, otherwise, .. } => then.is_empty() && otherwise.is_empty(),
        Stmt::Switch { label, cases, .. } => {
            cases.iter().flat_map(|case| &case.body).all(|inner| *inner == Stmt::Break(*label))
        }
        _ => false,
    }
}

/// Removes `jump` wherever nothing in `body` follows it, and says how many went.
fn drop_final(body: &mut Vec<Stmt>, jump: &Stmt) -> usize {
    let mut dropped = 0;
    while let Some(last) = body.last_mut() {
        dropped += match last {
            Stmt::If { then, otherwise, .. } => drop_final(then, jump) + drop_final(otherwise, jump),
            _ => usize::from(last == jump),
        };
        if body.pop_if(|last| last == jump || does_nothing(last)).is_none() {
            break;
        }
    }
    dropped
}
