//! One walk through the code in the order that it runs, which shows each statement with what is known there.
//!
//! There is no fixed point: a loop starts by forgetting all that it writes. Code that the known constants
//! rule out is not visited, and what it writes is not forgotten.

use hlslsmith_ir::{Case, Label, Loop, Module, Stmt};

use super::known::{Known, Mark};

/// May replace a statement by one that does the same. The walk then goes into the replacement.
pub(crate) type Rewrite<'a> = dyn FnMut(&mut Forward, &mut Stmt) + 'a;

/// How control leaves some code.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    GoesOn,
    /// Never by its end. What is known is what held at a jump to this target, if there is one.
    Jumps(Option<Target>),
}

/// Two for each label: the end of its construct, and a loop's continuing block.
type Target = usize;

fn end_of(label: Label) -> Target {
    2 * label.0 as usize
}

fn continuing_of(label: Label) -> Target {
    end_of(label) + 1
}

pub(crate) struct Forward {
    pub(crate) known: Known,
    /// The jumps to each target so far.
    jumps: Vec<u32>,
}

pub(crate) fn run(module: &mut Module, rewrite: &mut Rewrite) {
    let mut forward = Forward { known: Known::new(module), jumps: Vec::new() };
    forward.body(&mut module.functions[0].body, rewrite);
}

/// The case at which a switch starts for this selector.
pub(super) fn chosen_case(cases: &[Case], selector: u32) -> Option<usize> {
    let named = cases.iter().position(|case| case.values.contains(&selector));
    named.or_else(|| cases.iter().position(|case| case.is_default))
}

impl Forward {
    fn body(&mut self, body: &mut [Stmt], rewrite: &mut Rewrite) -> Flow {
        let mut flows = body.iter_mut().map(|stmt| self.statement(stmt, rewrite));
        flows.find(|flow| *flow != Flow::GoesOn).unwrap_or(Flow::GoesOn)
    }

    /// Walks `trip` up to `most` times, and says after how many statements control has surely left. `label` is
    /// that of the loop which the trip comes from.
    pub(super) fn rehearse(&mut self, label: Label, trip: &mut [Stmt], most: usize) -> Option<usize> {
        let (start, length) = (self.known.mark(), trip.len());
        let last = (0..most * length)
            .find(|step| self.statement(&mut trip[step % length], &mut |_, _| {}) != Flow::GoesOn);
        self.known.abandon(start);
        self.take_jumps(end_of(label));
        last.map(|last| last + 1)
    }

    fn statement(&mut self, stmt: &mut Stmt, rewrite: &mut Rewrite) -> Flow {
        rewrite(self, stmt);
        let start = self.known.mark();
        match stmt {
            Stmt::If { condition, then, otherwise, .. } => match self.known.constant(condition) {
                Some(0) => self.body(otherwise, rewrite),
                Some(_) => self.body(then, rewrite),
                None => self.branch(then, otherwise, rewrite),
            },
            Stmt::Switch { label, selector, cases, .. } => match self.known.constant(selector) {
                Some(selector) => {
                    let first = chosen_case(cases, selector).unwrap_or(cases.len());
                    let mut flows = cases[first..].iter_mut().map(|case| self.body(&mut case.body, rewrite));
                    let flow = flows.find(|flow| *flow != Flow::GoesOn).unwrap_or(Flow::GoesOn);
                    self.arrive(end_of(*label), start, flow)
                }
                None => self.switch(*label, cases, rewrite),
            },
            Stmt::Loop(looped) => self.repeat(looped, rewrite),
            Stmt::Block { label, body } => {
                let flow = self.body(body, rewrite);
                self.arrive(end_of(*label), start, flow)
            }
            Stmt::Break(label) => self.jump(end_of(*label)),
            Stmt::Continue(label) => self.jump(continuing_of(*label)),
            _ if stmt.is_jump() => Flow::Jumps(None),
            _ => {
                self.known.run(stmt);
                Flow::GoesOn
            }
        }
    }

    fn jump(&mut self, target: Target) -> Flow {
        self.jumps.resize(self.jumps.len().max(target + 1), 0);
        self.jumps[target] += 1;
        Flow::Jumps(Some(target))
    }

    fn take_jumps(&mut self, target: Target) -> u32 {
        self.jumps.get_mut(target).map_or(0, std::mem::take)
    }

    /// Joins the end of some code, which began at `start`, with its jumps to `target`.
    fn arrive(&mut self, target: Target, start: Mark, flow: Flow) -> Flow {
        match self.take_jumps(target) {
            0 => return flow,
            1 if flow == Flow::Jumps(Some(target)) => {}
            _ => self.known.forget_since(start),
        }
        Flow::GoesOn
    }

    fn branch(&mut self, then: &mut [Stmt], otherwise: &mut [Stmt], rewrite: &mut Rewrite) -> Flow {
        let start = self.known.mark();
        if self.body(then, rewrite) != Flow::GoesOn {
            self.known.undo(start);
            return self.body(otherwise, rewrite);
        }
        let first = self.known.leave_arm(start);
        match self.body(otherwise, rewrite) {
            Flow::GoesOn => self.known.merge(start, first),
            Flow::Jumps(_) => self.known.resume(start, first),
        }
        Flow::GoesOn
    }

    fn switch(&mut self, label: Label, cases: &mut [Case], rewrite: &mut Rewrite) -> Flow {
        let start = self.known.mark();
        for case in cases {
            let own = self.known.mark();
            match self.body(&mut case.body, rewrite) {
                Flow::GoesOn => self.known.forget_since(own),
                Flow::Jumps(_) => self.known.undo(start),
            }
        }
        self.take_jumps(end_of(label));
        self.known.forget_since(start);
        Flow::GoesOn
    }

    fn repeat(&mut self, looped: &mut Loop, rewrite: &mut Rewrite) -> Flow {
        self.known.expect_writes(&looped.body);
        self.known.expect_writes(&looped.continuing);
        let head = self.known.mark();
        let flow = self.body(&mut looped.body, rewrite);
        if self.arrive(continuing_of(looped.label), head, flow) == Flow::GoesOn {
            self.body(&mut looped.continuing, rewrite);
        }
        self.known.undo(head);
        if self.take_jumps(end_of(looped.label)) == 0 { Flow::Jumps(None) } else { Flow::GoesOn }
    }
}
