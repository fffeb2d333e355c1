//! Replaces a loop by copies of its trips, where constants show that it ends after a few.
//!
//! The copies stand in a block that `break` leaves, and each has a block of its own for `continue`. So a jump
//! that depends on run-time values stays a jump, and only the last way out must be certain. Trips are counted by
//! walking the loop with what is known, before any is copied.

use hlslsmith_ir::{Label, Loop, Module, Stmt, contains, walk_mut};
use hlslsmith_machine::LoopHint;

use super::forward::{self, Forward};
use super::labels::Labels;
use super::size;
use crate::limits;

/// A loop with no hint is unrolled if that takes no more statements than this.
const SMALL: usize = 96;

pub(super) fn run(module: &mut Module) {
    unroll(module, false);
}

/// Why a loop marked `[unroll]` stays a loop.
#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    /// It is not seen to end within [`limits::UNROLLED_TRIPS`].
    Trips,
    Size,
}

/// The first loop marked `[unroll]` that cannot be unrolled, even if the loops around it are.
pub(crate) fn first_obstacle(module: &Module) -> Option<(Label, Obstacle)> {
    let is_marked = |stmt: &Stmt| matches!(stmt, Stmt::Loop(Loop { hint: Some(LoopHint::Unroll(None)), .. }));
    if !contains(&module.functions[0].body, &is_marked) {
        return None;
    }
    let first = unroll(&mut module.clone(), false)?;
    unroll(&mut module.clone(), true).map(|_| first)
}

fn unroll(module: &mut Module, is_eager: bool) -> Option<(Label, Obstacle)> {
    let statements = size(&module.functions[0].body);
    let mut unroller = Unroller {
        labels: Labels::new(module),
        is_eager,
        fuel: limits::STATEMENTS.saturating_sub(statements),
        unasked: 2 * SMALL + statements / 2,
        obstacle: None,
    };
    forward::run(module, &mut |forward, stmt| {
        if let Stmt::Loop(looped) = stmt
            && let Some(body) = unroller.unrolled(forward, looped)
        {
            *stmt = Stmt::Block { label: looped.label, body };
        }
    });
    module.labels = unroller.labels.count();
    unroller.obstacle
}

struct Unroller {
    labels: Labels,
    /// Treats a loop with no hint as one that asks to be unrolled.
    is_eager: bool,
    /// The statements that may still be tried, whether or not they are then copied.
    fuel: usize,
    /// The statements that may still be copied for loops with no hint.
    unasked: usize,
    obstacle: Option<(Label, Obstacle)>,
}

impl Unroller {
    fn unrolled(&mut self, forward: &mut Forward, looped: &Loop) -> Option<Vec<Stmt>> {
        let is_asked = looped.hint.is_some() || self.is_eager;
        let wanted = match looped.hint {
            Some(LoopHint::Keep) => return None,
            Some(LoopHint::Unroll(Some(trips))) => (trips as usize).saturating_add(1),
            _ => limits::UNROLLED_TRIPS,
        };
        let each = 1 + size(&looped.body) + size(&looped.continuing);
        let room = if is_asked { self.fuel } else { self.fuel.min(self.unasked).min(SMALL) };
        let most = wanted.min(room / each);
        let unrolled = if most == 0 { None } else { self.copies(forward, looped, most) };
        let spent = unrolled.as_deref().map_or(most * each, size);
        self.fuel -= spent;
        match (&unrolled, looped.hint) {
            (Some(_), None) => self.unasked = self.unasked.saturating_sub(spent),
            (None, Some(LoopHint::Unroll(None))) => {
                let obstacle = if most == wanted { Obstacle::Trips } else { Obstacle::Size };
                self.obstacle.get_or_insert((self.labels.origin(looped.label), obstacle));
            }
            _ => {}
        }
        unrolled
    }

    /// All that runs of the loop, if it is sure to be left within `most` arrivals at its head.
    fn copies(&mut self, forward: &mut Forward, looped: &Loop, most: usize) -> Option<Vec<Stmt>> {
        let mut trip = self.trip(looped);
        let length = forward.rehearse(looped.label, &mut trip, most)?;
        let mut copies: Vec<Stmt> = trip.iter().cycle().take(length).cloned().collect();
        walk_mut(&mut copies, &mut |stmt| self.labels.renew(stmt));
        Some(copies)
    }

    /// One trip as straight code. What comes before the first `continue` stays out of its block, so that the
    /// last copy can end at the loop's test.
    fn trip(&mut self, looped: &Loop) -> Vec<Stmt> {
        let own = Stmt::Continue(looped.label);
        let mut trip = looped.body.clone();
        if let Some(first) = trip.chunks(1).position(|stmt| contains(stmt, &|inner| *inner == own)) {
            let (label, mut body) = (self.labels.add(), trip.split_off(first));
            walk_mut(&mut body, &mut |stmt| {
                if *stmt == own {
                    *stmt = Stmt::Break(label);
                }
            });
            trip.push(Stmt::Block { label, body });
        }
        trip.extend_from_slice(&looped.continuing);
        trip
    }
}
