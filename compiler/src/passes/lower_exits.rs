//! Rewrites the jumps that TPF and structured SPIR-V cannot express, with flags.
//!
//! First, a jump that passes through a loop or switch on its way sets a flag and leaves only that construct;
//! the jump is repeated behind it. Then only `if`s stand between a block and its `break`s, and the block is
//! dissolved: what a `break` skips moves into the other arm of its `if`, or is guarded by a flag.

use hlslsmith_ir::{Label, Module, Operand, Register, Stmt, contains, walk_bodies_mut, walk_mut};

use crate::arithmetic::TRUE;
use crate::component::scalar;

/// How many times one block may nest its remainder in an arm. An unrolled loop can have a thousand exits.
const MOST_NESTED: u32 = 4;

pub(crate) fn run(module: &mut Module) {
    let mut body = std::mem::take(&mut module.functions[0].body);
    if contains(&body, &returns_from_continuing) {
        let label = module.add_label();
        walk_mut(&mut body, &mut |stmt| {
            if *stmt == Stmt::Return {
                *stmt = Stmt::Break(label);
            }
        });
        body = vec![Stmt::Block { label, body }];
    }
    Relay { module, open: Vec::new() }.body(&mut body);
    walk_bodies_mut(&mut body, &mut |body| dissolve_blocks(module, body));
    module.functions[0].body = body;
}

fn returns_from_continuing(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop(looped) if contains(&looped.continuing, &|inner| *inner == Stmt::Return))
}

fn set(flag: Register, value: u32) -> Stmt {
    Stmt::copy(scalar(flag), Operand::splat(value))
}

/// A construct around the statement being rewritten.
struct Open {
    label: Label,
    kind: Kind,
    /// The jumps to repeat behind it, each with its flag.
    relayed: Vec<(Stmt, Register)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Loop,
    Switch,
    Block,
}

/// The first step: see the top of this file.
struct Relay<'a> {
    module: &'a mut Module,
    open: Vec<Open>,
}

impl Relay<'_> {
    fn body(&mut self, body: &mut Vec<Stmt>) {
        for stmt in std::mem::replace(body, Vec::with_capacity(body.len())) {
            self.statement(stmt, body);
        }
    }

    fn statement(&mut self, mut stmt: Stmt, code: &mut Vec<Stmt>) {
        let (label, kind) = match &stmt {
            Stmt::Break(target) => return self.jump(*target, stmt, &[Kind::Loop, Kind::Switch], code),
            Stmt::Continue(target) => return self.jump(*target, stmt, &[Kind::Loop], code),
            Stmt::Loop(looped) => (looped.label, Kind::Loop),
            Stmt::Switch { label, .. } => (*label, Kind::Switch),
            Stmt::Block { label, .. } => (*label, Kind::Block),
            _ => {
                stmt.bodies_mut().for_each(|body| self.body(body));
                return code.push(stmt);
            }
        };
        self.open.push(Open { label, kind, relayed: Vec::new() });
        stmt.bodies_mut().for_each(|body| self.body(body));
        let relayed = self.open.pop().map(|open| open.relayed).unwrap_or_default();
        code.extend(relayed.iter().map(|(_, flag)| set(*flag, 0)));
        code.push(stmt);
        for (jump, flag) in relayed {
            self.statement(Stmt::branch(flag.into(), vec![jump], Vec::new()), code);
        }
    }

    fn jump(&mut self, target: Label, jump: Stmt, obstacles: &[Kind], code: &mut Vec<Stmt>) {
        let mut crossed = self.open.iter().rev().take_while(|open| open.label != target);
        let is_blocked = crossed.any(|open| obstacles.contains(&open.kind));
        let innermost = self.open.iter_mut().rfind(|open| open.kind != Kind::Block);
        let Some(innermost) = innermost.filter(|_| is_blocked) else { return code.push(jump) };
        let known = innermost.relayed.iter().find(|(other, _)| *other == jump).map(|(_, flag)| *flag);
        let flag = known.unwrap_or_else(|| {
            let flag = self.module.add_register(1);
            innermost.relayed.push((jump, flag));
            flag
        });
        code.extend([set(flag, TRUE), Stmt::Break(innermost.label)]);
    }
}

fn dissolve_blocks(module: &mut Module, code: &mut Vec<Stmt>) {
    if !code.iter().any(|stmt| matches!(stmt, Stmt::Block { .. })) {
        return;
    }
    for stmt in std::mem::take(code) {
        if let Stmt::Block { label, mut body } = stmt {
            let mut block = Dissolver { module, exit: Stmt::Break(label), flag: None };
            block.body(&mut body, true, MOST_NESTED);
            code.extend(block.flag.map(|flag| set(flag, 0)));
            code.append(&mut body);
        } else {
            code.push(stmt);
        }
    }
}

/// The second step, for one block that holds no other.
struct Dissolver<'a> {
    module: &'a mut Module,
    exit: Stmt,
    /// Set once the block has been left.
    flag: Option<Register>,
}

impl Dissolver<'_> {
    fn flag(&mut self) -> Register {
        *self.flag.get_or_insert_with(|| self.module.add_register(1))
    }

    fn may_leave(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::If { then, otherwise, .. } => {
                then.iter().chain(otherwise).any(|inner| self.may_leave(inner))
            }
            _ => *stmt == self.exit,
        }
    }

    /// `is_last` says that nothing in the block comes after `body`, so that leaving needs no flag.
    fn body(&mut self, body: &mut Vec<Stmt>, is_last: bool, nesting: u32) {
        let mut rest = std::mem::take(body).into_iter();
        *body = self.stretch(&mut rest, is_last, nesting);
        while rest.len() > 0 {
            let stretch = self.stretch(&mut rest, is_last, 0);
            if !stretch.is_empty() {
                body.push(Stmt::branch(self.flag().into(), Vec::new(), stretch));
            }
        }
    }

    /// Takes statements up to the first that may leave the block.
    fn stretch(&mut self, rest: &mut std::vec::IntoIter<Stmt>, is_last: bool, mut nesting: u32) -> Vec<Stmt> {
        let mut stretch = Vec::new();
        while let Some(mut stmt) = rest.next() {
            if !self.may_leave(&stmt) {
                stretch.push(stmt);
                continue;
            }
            if let Stmt::If { then, otherwise, .. } = &mut stmt {
                if nesting > 0
                    && rest.len() > 0
                    && let Some(arm) = only_way_on(then, otherwise)
                {
                    arm.extend(&mut *rest);
                    nesting -= 1;
                }
                self.body(then, is_last && rest.len() == 0, nesting);
                self.body(otherwise, is_last && rest.len() == 0, nesting);
                stretch.push(stmt);
            } else {
                rest.for_each(drop);
                stretch.extend((!is_last).then(|| set(self.flag(), TRUE)));
            }
            break;
        }
        stretch
    }
}

/// The arm that control must have taken to get past an `if`, when the other ends in a jump.
fn only_way_on<'a>(then: &'a mut Vec<Stmt>, otherwise: &'a mut Vec<Stmt>) -> Option<&'a mut Vec<Stmt>> {
    let jumps = |arm: &[Stmt]| arm.last().is_some_and(Stmt::is_jump);
    if jumps(then) { Some(otherwise) } else { jumps(otherwise).then_some(then) }
}
