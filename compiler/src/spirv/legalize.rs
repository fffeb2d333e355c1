//! Reshapes a simple module so that each statement has a direct translation.
//!
//! Afterwards no statement is unreachable, discards have the chosen form, and a continuing block is left only
//! by a final [`ExitTest`]. SPIR-V demands the last: a continue construct must always reach its back edge.

use std::mem::take;

use hlslsmith_ir::{Case, Discard, Label, Loop, Module, Operand, Stmt};

use super::shape::{DiscardForm, LoopForm, SpirvShape};
use crate::component::scalar;

/// An `if` that does nothing but leave a loop.
#[derive(Clone, Copy)]
pub(super) struct ExitTest {
    pub(super) condition: Operand,
    pub(super) exits_if_true: bool,
}

impl ExitTest {
    pub(super) fn of(stmt: &Stmt, label: Label) -> Option<Self> {
        let Stmt::If { condition, then, otherwise, hint: None } = stmt else { return None };
        match (&then[..], &otherwise[..]) {
            ([Stmt::Break(left)], []) | ([], [Stmt::Break(left)]) if *left == label => {
                Some(Self { condition: *condition, exits_if_true: otherwise.is_empty() })
            }
            _ => None,
        }
    }

    /// The test that only straight-line code comes before, and its position.
    pub(super) fn leading(stmts: &[Stmt], label: Label) -> Option<(usize, Self)> {
        let position = stmts.iter().position(|stmt| !is_straight(stmt))?;
        Some((position, Self::of(&stmts[position], label)?))
    }

    pub(super) fn trailing(stmts: &[Stmt], label: Label) -> Option<Self> {
        Self::of(stmts.last()?, label)
    }
}

/// Whether the statement's translation stays in one block.
pub(super) fn is_straight(stmt: &Stmt) -> bool {
    matches!(
        stmt,
        Stmt::Compute { .. }
            | Stmt::Load { .. }
            | Stmt::Store { .. }
            | Stmt::Access(_)
            | Stmt::Exchange { .. }
            | Stmt::Barrier(_)
            | Stmt::Discard(Discard::Demote)
    )
}

pub(super) fn legalize(mut module: Module, shape: SpirvShape) -> Module {
    let body = take(&mut module.functions[0].body);
    let jumps = vec![Jumps::default(); module.labels as usize];
    let mut legalizer = Legalizer { module, shape, jumps, dead_ends: 0 };
    let mut body = legalizer.list(body);
    if body.reaches_end {
        body.stmts.push(Stmt::Return);
    }
    legalizer.module.functions[0].body = body.stmts;
    legalizer.module
}

struct Legalizer {
    module: Module,
    shape: SpirvShape,
    /// The reachable jumps seen so far, by label.
    jumps: Vec<Jumps>,
    /// How many blocks with no successor have been seen, unreachable merge blocks among them.
    dead_ends: usize,
}

#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: usize,
    continues: usize,
}

struct List {
    stmts: Vec<Stmt>,
    reaches_end: bool,
}

impl Legalizer {
    fn jumps(&mut self, label: Label) -> &mut Jumps {
        &mut self.jumps[label.0 as usize]
    }

    fn list(&mut self, source: Vec<Stmt>) -> List {
        let mut stmts = Vec::with_capacity(source.len());
        let reaches_end = source.into_iter().all(|stmt| self.statement(stmt, &mut stmts));
        List { stmts, reaches_end }
    }

    /// Appends what `stmt` becomes, and says whether control can go on to the next statement.
    fn statement(&mut self, stmt: Stmt, out: &mut Vec<Stmt>) -> bool {
        let goes_on = match stmt {
            Stmt::Break(label) | Stmt::Continue(label) => {
                let jumps = self.jumps(label);
                *if matches!(stmt, Stmt::Break(_)) { &mut jumps.breaks } else { &mut jumps.continues } += 1;
                out.push(stmt);
                return false;
            }
            Stmt::If { condition, then, otherwise, hint } => {
                let (then, otherwise) = (self.list(then), self.list(otherwise));
                out.push(Stmt::If { condition, then: then.stmts, otherwise: otherwise.stmts, hint });
                then.reaches_end || otherwise.reaches_end
            }
            Stmt::Switch { label, selector, cases, hint } => {
                let (cases, falls_out) = self.cases(cases);
                out.push(Stmt::Switch { label, selector, cases, hint });
                falls_out || self.jumps(label).breaks > 0
            }
            Stmt::Loop(looped) => self.looped(looped, out),
            Stmt::Discard(discard) => self.discard(discard, out),
            _ => {
                let goes_on = !matches!(stmt, Stmt::Return | Stmt::Unreachable);
                out.push(stmt);
                goes_on
            }
        };
        self.dead_ends += usize::from(!goes_on);
        goes_on
    }

    fn discard(&self, discard: Discard, out: &mut Vec<Stmt>) -> bool {
        if self.shape.discard == DiscardForm::Kill {
            out.push(Stmt::Discard(Discard::Kill));
            return false;
        }
        out.push(Stmt::Discard(Discard::Demote));
        // What follows a kill may rely on it: a loop may have no other exit.
        if discard == Discard::Kill {
            out.push(Stmt::Return);
        }
        discard == Discard::Demote
    }

    /// Also says whether the switch can end without a `break`.
    fn cases(&mut self, source: Vec<Case>) -> (Vec<Case>, bool) {
        let mut cases: Vec<Case> = Vec::with_capacity(source.len());
        let mut falls_through = false;
        for case in source {
            if case.is_default || !case.values.is_empty() {
                let body = self.list(case.body);
                falls_through = body.reaches_end;
                cases.push(Case { body: body.stmts, ..case });
            } else if let Some(previous) = cases.last_mut().filter(|_| falls_through) {
                // No value selects this case, so it is only the rest of the one before.
                let body = self.list(case.body);
                falls_through = body.reaches_end;
                previous.body.extend(body.stmts);
            }
        }
        let falls_out = falls_through || !cases.iter().any(|case| case.is_default);
        (cases, falls_out)
    }

    fn looped(&mut self, mut looped: Loop, out: &mut Vec<Stmt>) -> bool {
        let label = looped.label;
        let body = self.list(looped.body);
        looped.body = body.stmts;
        let repeats = body.reaches_end || self.jumps(label).continues > 0;

        let (dead_ends, breaks) = (self.dead_ends, self.jumps(label).breaks);
        looped.continuing = if repeats { self.list(looped.continuing).stmts } else { Vec::new() };
        let exits = self.jumps(label).breaks - breaks;
        let tests = usize::from(ExitTest::trailing(&looped.continuing, label).is_some());

        let wants_back_edge =
            matches!(self.shape.loops, LoopForm::ConditionalBackEdge | LoopForm::SingleBlock);
        if self.dead_ends > dead_ends || exits > tests {
            self.defer_continuing(looped, out);
        } else if wants_back_edge && repeats && exits == 0 && looped.dependency.is_none() {
            self.test_on_back_edge(looped, out);
        } else {
            out.push(Stmt::Loop(looped));
        }
        self.jumps(label).breaks > 0
    }

    /// Moves the continuing block to the start of the body, where every trip but the first runs it.
    fn defer_continuing(&mut self, mut looped: Loop, out: &mut Vec<Stmt>) {
        let started = self.module.add_register(1);
        let set = |word| Stmt::copy(scalar(started), Operand::splat(word));
        let then = std::mem::replace(&mut looped.continuing, vec![set(u32::MAX)]);
        looped.body.insert(0, Stmt::branch(started.into(), then, Vec::new()));
        // The promise was about the trips as they were.
        looped.dependency = None;
        out.extend([set(0), Stmt::Loop(looped)]);
    }

    /// Moves the test at either end of the body, if there is one, to the end of the continuing block.
    fn test_on_back_edge(&mut self, mut looped: Loop, out: &mut Vec<Stmt>) {
        let label = looped.label;
        if let Some((position, test)) = ExitTest::leading(&looped.body, label) {
            out.extend_from_slice(&looped.body[..position]);
            looped.continuing.extend(looped.body.drain(..=position));
            let entered = vec![Stmt::Loop(looped)];
            let (then, otherwise) =
                if test.exits_if_true { (Vec::new(), entered) } else { (entered, Vec::new()) };
            out.push(Stmt::branch(test.condition, then, otherwise));
            return;
        }
        let always_tests =
            self.jumps(label).continues == 0 && ExitTest::trailing(&looped.body, label).is_some();
        if always_tests && looped.continuing.is_empty() {
            looped.continuing.extend(looped.body.pop());
        }
        out.push(Stmt::Loop(looped));
    }
}
