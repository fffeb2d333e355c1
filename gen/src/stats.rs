//! What a batch of cases contained, and how much of it ran in the reference.

use std::collections::BTreeMap;
use std::{fmt, ptr};

use hlslsmith_hlsl::typed::{Stmt, StmtKind};
use hlslsmith_hlsl::{Case, Dialect, Error};
use hlslsmith_machine::{Lane, Lanes, Surface};
use hlslsmith_reference::{Observer, Settings, Source};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::traits::survey;

/// `part` out of `whole`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub part: u64,
    pub whole: u64,
}

impl Share {
    /// Zero if there was nothing to count.
    pub fn percent(self) -> f64 {
        100.0 * self.part as f64 / self.whole.max(1) as f64
    }

    fn count(&mut self, is_part: bool) {
        self.part += u64::from(is_part);
        self.whole += 1;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// Cases in which every lane of every input set ended, and was discarded or had a value to compare.
    pub judged: Share,
    /// Cases in which a statement ran inside three loops of one function.
    pub deep_nests: Share,
    /// Statements that ran in some lane.
    pub statements: Share,
    /// `if` statements that went both ways.
    pub branches: Share,
    /// Lanes that were not discarded, in the cases where any was.
    pub survivors: Share,
    /// Printed lines in all, without the header comments.
    pub lines: u64,
    /// Runs, one for each input set, and their loop trips. Lanes that loop together count once.
    pub runs: u64,
    pub trips: u64,
    pub most_trips: u64,
    /// For each of the [`Traits`](crate::Traits), its occurrences in statements that ran.
    pub constructs: BTreeMap<String, Share>,
}

impl Stats {
    /// Runs a case on each of its input sets and counts it.
    pub fn add(&mut self, case: &Case, settings: Settings) -> Result<(), Error> {
        let program = case.check(case.dialect.unwrap_or(Dialect::Portable))?;
        let mut visits = Visits::default();
        let (mut judged, mut alive) = (true, Share::default());
        for inputs in case.input_sets(&program) {
            let (source, environment) =
                (Source { program: &program, settings }, program.environment(&inputs)?);
            source.watch(&environment, &mut visits);
            let run = source.run_with_bounds(&environment, None);
            judged &= run.is_whole() && run.surfaces.iter().all(is_comparable);
            for fates in &run.fates {
                alive.part += u64::from((fates.threads & !fates.discarded).count_ones());
                alive.whole += u64::from(fates.threads.count_ones());
            }
            self.runs += 1;
            self.trips += run.trips;
            self.most_trips = self.most_trips.max(run.trips);
        }
        if alive.part < alive.whole {
            self.survivors.part += alive.part;
            self.survivors.whole += alive.whole;
        }
        self.judged.count(judged);
        self.lines += case.unit.to_string().lines().count() as u64;
        let statements = program.functions.iter().flat_map(|function| &function.body);
        let deepest = statements.map(|statement| self.count_statement(statement, &visits)).max();
        self.deep_nests.count(deepest >= Some(4));
        survey(&program, &mut |found, statement| {
            let ran = statement.is_none_or(|statement| visits.of(statement) > 0);
            self.constructs.entry(found.name().to_owned()).or_default().count(ran);
        });
        Ok(())
    }

    /// Returns one more than the loops around the deepest statement that ran here, or zero if none did.
    fn count_statement(&mut self, statement: &Stmt, visits: &Visits) -> u32 {
        let lanes = visits.of(statement);
        self.statements.count(lanes > 0);
        if let StmtKind::If { then, .. } = &statement.kind
            && let Some(first) = then.first()
        {
            self.branches.count((1..lanes).contains(&visits.of(first)));
        }
        let children = statement.children().into_iter().map(|child| self.count_statement(child, visits));
        match children.max() {
            Some(depth @ 1..) => depth + u32::from(matches!(statement.kind, StmtKind::Loop(_))),
            _ => u32::from(lanes > 0),
        }
    }
}

/// Whether each word has a value to compare, unless its lane was discarded. The last row may be short.
fn is_comparable(surface: &Surface) -> bool {
    surface.rows.iter().rev().enumerate().all(|(from_end, row)| match row.lane() {
        Lane::Value(words) => {
            let needed = if from_end == 0 { surface.width.min(1) } else { surface.width };
            words[..needed].iter().all(Option::is_some)
        }
        lane => lane == Lane::Discarded,
    })
}

/// How many lanes reached each statement, over all runs. Built trees have no spans, so addresses tell them apart.
#[derive(Default)]
struct Visits {
    statements: FxHashMap<*const Stmt, u64>,
}

impl Visits {
    fn of(&self, statement: &Stmt) -> u64 {
        self.statements.get(&ptr::from_ref(statement)).copied().unwrap_or(0)
    }
}

impl Observer<Lanes> for Visits {
    fn statement(&mut self, statement: &Stmt, lanes: u64) {
        *self.statements.entry(statement).or_default() += u64::from(lanes.count_ones());
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:5.1}%  {} of {}", self.percent(), self.part, self.whole)
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cases = self.judged.whole;
        let (lines, trips) = (self.lines / cases.max(1), self.trips / self.runs.max(1));
        writeln!(
            f,
            "{cases} cases of {lines} lines on average; {trips} loop trips a run, {} at most\n",
            self.most_trips
        )?;
        for (name, share) in [
            ("cases judged in every lane", self.judged),
            ("cases that ran three loops deep", self.deep_nests),
            ("statements that ran", self.statements),
            ("ifs that went both ways", self.branches),
            ("lanes alive where any was discarded", self.survivors),
        ] {
            writeln!(f, "{name:36}{share}")?;
        }
        write!(f, "\nconstructs that ran")?;
        self.constructs.iter().try_for_each(|(name, share)| write!(f, "\n  {name:34}{share}"))
    }
}
