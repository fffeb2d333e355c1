//! The only calls to z3. They keep to what libz3 4.8 has.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;
use z3::ast::BV;
use z3::{Params, SatResult, Tactic};

use super::query::Query;

const MEGABYTES: u32 = 1024;
/// z3 heeds no limit while it turns floats into circuits, so they are paid for beforehand.
const STEPS_PER_FLOAT: u32 = 8_000;

#[derive(Clone, PartialEq)]
pub(super) enum Reply {
    Unsatisfiable,
    /// The values of the query's unknowns.
    Model(Vec<u32>),
    GaveUp,
}

pub(super) struct Solver {
    /// With the steps that were allowed. The same small query tends to come up on every trip of a loop.
    replies: FxHashMap<String, (Reply, u32)>,
    /// The folder that gets each query.
    dump: Option<PathBuf>,
    /// The number of the last file written there.
    dumped: u32,
}

impl Solver {
    pub(super) fn new(dump: Option<PathBuf>) -> Self {
        Self { replies: FxHashMap::default(), dump, dumped: 0 }
    }

    /// `steps` is in z3's own units of work, which are the same on every machine.
    pub(super) fn solve(&mut self, query: &Query, steps: u32, time: Duration) -> io::Result<Reply> {
        if query.floats > steps / STEPS_PER_FLOAT {
            return Ok(Reply::GaveUp);
        }
        match (self.replies.get(&query.text), &self.dump) {
            (Some((reply, allowed)), _) if *reply != Reply::GaveUp || *allowed >= steps => {
                return Ok(reply.clone());
            }
            (None, Some(folder)) => self.dumped = dump(folder, self.dumped, query)?,
            _ => {}
        }
        let reply = check(query, steps, time);
        self.replies.insert(query.text.clone(), (reply.clone(), steps));
        Ok(reply)
    }
}

/// Writes `query` under the first free number after `last`, since other proofs may share the folder.
fn dump(folder: &Path, mut last: u32, query: &Query) -> io::Result<u32> {
    std::fs::create_dir_all(folder)?;
    loop {
        last += 1;
        match File::create_new(folder.join(format!("query-{last:04}.smt2"))) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => return file?.write_all(query.text.as_bytes()).map(|()| last),
        }
    }
}

fn check(query: &Query, steps: u32, time: Duration) -> Reply {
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
    // Text that does not parse asserts nothing, so it can never come out unsatisfiable.
    solver.from_string(query.text.as_str());
    match solver.check() {
        SatResult::Unsat => Reply::Unsatisfiable,
        SatResult::Unknown => Reply::GaveUp,
        SatResult::Sat => model(&solver, query).map_or(Reply::GaveUp, Reply::Model),
    }
}

fn model(solver: &z3::Solver, query: &Query) -> Option<Vec<u32>> {
    let model = solver.get_model()?;
    let value = |name: &str| model.eval(&BV::new_const(name, 32), true)?.as_u64();
    query.unknowns.iter().map(|(_, name)| Some(value(name)? as u32)).collect()
}
