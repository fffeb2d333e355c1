//! What each statement holds, reads and writes, so that no pass has to list the kinds of statement.

use crate::{Dest, Handle, Label, Loop, Mask, Operand, Register, Stmt, Use};

/// The body of [`Stmt::bodies`] and of its mutable twin.
macro_rules! bodies {
    ($stmt:expr, $($mutable:tt)?) => {{
        let (first, second, cases) = match $stmt {
            Stmt::If { then, otherwise, .. } => (Some(then), Some(otherwise), None),
            Stmt::Loop(Loop { body, continuing, .. }) => (Some(body), Some(continuing), None),
            Stmt::Block { body, .. } => (Some(body), None, None),
            Stmt::Switch { cases, .. } => (None, None, Some(cases)),
            _ => (None, None, None),
        };
        let cases = cases.into_iter().flatten().map(|case| &$($mutable)? case.body);
        first.into_iter().chain(second).chain(cases)
    }};
}

/// The body of [`Stmt::operands`] and of its mutable twin.
macro_rules! operands {
    ($stmt:expr, $($mutable:tt)?) => {{
        let mut many = None;
        let few = match $stmt {
            Stmt::Compute { op, dest, args: [a, b, c], .. } => {
                let (arity, slots) = (op.arity(), dest.mask);
                [Some((a, slots)), (arity > 1).then_some((b, slots)), (arity > 2).then_some((c, slots))]
            }
            Stmt::Store { row, mask, value, .. } => [Some((row, Mask::X)), Some((value, *mask)), None],
            Stmt::Exchange { exchange, args: [value, other], .. } => {
                let count = exchange.operands() as u8;
                [(count > 0).then_some((value, Mask::X)), (count > 1).then(|| (other, Mask::first(count - 1))), None]
            }
            Stmt::Load { row: scalar, .. }
            | Stmt::If { condition: scalar, .. }
            | Stmt::Switch { selector: scalar, .. } => [Some((scalar, Mask::X)), None, None],
            Stmt::Access(it) => {
                let Use { resource, sampler, arguments, .. } = &$($mutable)? **it;
                many = Some(arguments);
                let sampler = Option::from(sampler).map(|it: &$($mutable)? Handle| (&$($mutable)? it.element, Mask::X));
                [Some((&$($mutable)? resource.element, Mask::X)), sampler, None]
            }
            _ => [None, None, None],
        };
        let many = many.into_iter().flatten().map(|it| (&$($mutable)? it.operand, Mask::first(it.width)));
        few.into_iter().flatten().chain(many)
    }};
}

impl Stmt {
    /// The statement lists directly inside this one, in order.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Stmt>> {
        bodies!(self,)
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        bodies!(self, mut)
    }

    /// This statement's own operands, each with the slots that it uses.
    pub fn operands(&self) -> impl Iterator<Item = (&Operand, Mask)> {
        operands!(self,)
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = (&mut Operand, Mask)> {
        operands!(self, mut)
    }

    /// The registers that this statement itself reads, each with the components read. One may come twice.
    pub fn reads(&self) -> impl Iterator<Item = (Register, Mask)> {
        self.operands().filter_map(|(operand, slots)| operand.reads(slots))
    }

    pub fn dest(&self) -> Option<Dest> {
        match self {
            Self::Compute { dest, .. } | Self::Load { dest, .. } | Self::Exchange { dest, .. } => Some(*dest),
            Self::Access(it) => it.dest,
            _ => None,
        }
    }

    pub fn dest_mut(&mut self) -> Option<&mut Dest> {
        match self {
            Self::Compute { dest, .. } | Self::Load { dest, .. } | Self::Exchange { dest, .. } => Some(dest),
            Self::Access(it) => it.dest.as_mut(),
            _ => None,
        }
    }

    /// The label that a loop, switch or block defines.
    pub fn label(&self) -> Option<Label> {
        match self {
            Self::Switch { label, .. } | Self::Loop(Loop { label, .. }) | Self::Block { label, .. } => {
                Some(*label)
            }
            _ => None,
        }
    }

    /// The label that this statement defines or jumps to.
    pub fn label_mut(&mut self) -> Option<&mut Label> {
        match self {
            Self::Switch { label, .. }
            | Self::Loop(Loop { label, .. })
            | Self::Block { label, .. }
            | Self::Break(label)
            | Self::Continue(label) => Some(label),
            _ => None,
        }
    }

    /// Whether it matters which other lanes run this statement itself at the same time.
    pub fn is_convergent(&self) -> bool {
        match self {
            Self::Exchange { exchange, .. } => exchange.looks(),
            Self::Barrier(barrier) => barrier.waits,
            Self::Access(it) => it.takes_derivatives(),
            _ => false,
        }
    }

    /// Whether this statement itself always takes control elsewhere.
    pub fn is_jump(&self) -> bool {
        matches!(
            self,
            Self::Break(_)
                | Self::Continue(_)
                | Self::Return
                | Self::Unreachable
                | Self::Discard(crate::Discard::Kill)
        )
    }
}

impl Operand {
    /// The register and its components that feed `slots`.
    pub fn reads(&self, slots: Mask) -> Option<(Register, Mask)> {
        match self {
            Self::Register(register, swizzle) => Some((*register, swizzle.reads(slots))),
            _ => None,
        }
    }
}

/// Visits every statement at any depth, each before those inside it.
pub fn walk<'a>(body: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in body {
        visit(stmt);
        stmt.bodies().for_each(|inner| walk(inner, visit));
    }
}

/// As [`walk`]. What `visit` puts inside a statement is visited too.
pub fn walk_mut(body: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in body {
        visit(stmt);
        stmt.bodies_mut().for_each(|inner| walk_mut(inner, visit));
    }
}

/// Visits every statement list at any depth, each after those inside it, and `body` last.
pub fn walk_bodies_mut(body: &mut Vec<Stmt>, visit: &mut impl FnMut(&mut Vec<Stmt>)) {
    for stmt in body.iter_mut() {
        stmt.bodies_mut().for_each(|inner| walk_bodies_mut(inner, visit));
    }
    visit(body);
}

/// Whether any statement at any depth passes `test`.
pub fn contains(body: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    body.iter().any(|stmt| test(stmt) || stmt.bodies().any(|inner| contains(inner, test)))
}
