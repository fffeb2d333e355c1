//! The only calls to z3. They keep to what libz3 4.8 has.

use std::time::Duration;

use z3::ast::BV;
use z3::{Params, SatResult, Tactic};

use super::smtlib::Query;
use super::term::Point;

const MEGABYTES: u32 = 1024;

pub(super) enum Reply {
    Unsatisfiable,
    Model(Point),
    GaveUp,
}

/// `steps` is in z3's own units of work, which are the same on every machine.
pub(super) fn solve(query: &Query, steps: u32, time: Duration) -> Reply {
    let stages: &[&str] = if query.is_bit_vectors_only {
        &["propagate-values", "simplify", "bit-blast", "sat"]
    } else {
        &["smt"]
    };
    let tactic =
        stages.iter().fold(Tactic::new("simplify"), |tactic, next| tactic.and_then(&Tactic::new(next)));
    let solver = tactic.solver();
    let mut limits = Params::new();
    limits.set_u32("rlimit", steps);
    limits.set_u32("timeout", u32::try_from(time.as_millis() + 1).unwrap_or(u32::MAX));
    limits.set_u32("max_memory", MEGABYTES);
    solver.set_params(&limits);
    solver.from_string(query.text.as_str());
    match solver.check() {
        SatResult::Unsat => Reply::Unsatisfiable,
        SatResult::Unknown => Reply::GaveUp,
        SatResult::Sat => model(&solver, query).map_or(Reply::GaveUp, Reply::Model),
    }
}

fn model(solver: &z3::Solver, query: &Query) -> Option<Point> {
    let model = solver.get_model()?;
    let value = |name: &str| model.eval(&BV::new_const(name, 32), true)?.as_u64();
    query.unknowns.iter().map(|(unknown, name)| Some((*unknown, value(name)? as u32))).collect()
}
