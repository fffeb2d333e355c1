//! What a batch of cases contained, and how much of it ran in the reference.

use std::collections::BTreeMap;
use std::{fmt, ptr};

use hlslsmith_hlsl::typed::{Direction, Expr, ExprKind, LoopHint, Program, Stmt, StmtKind};
use hlslsmith_hlsl::{Case, Dialect, Error, Type, check};
use hlslsmith_reference::{Lane, Lanes, Observer, Settings, Value, run_observed};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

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
    /// For each kind of construct, those that ran.
    pub constructs: BTreeMap<String, Share>,
}

impl Stats {
    /// Runs a case on each of its input sets and counts it.
    pub fn add(&mut self, case: &Case, settings: Settings) -> Result<(), Error> {
        let program = check(&case.unit, case.dialect.unwrap_or(Dialect::Portable))?;
        let mut visits = Visits::default();
        let (mut judged, mut alive) = (true, Share::default());
        for inputs in &case.inputs {
            let run = run_observed(&program, inputs, settings, &mut visits);
            for lane in run.lanes {
                judged &= matches!(lane, Lane::Value([Some(_), Some(_), Some(_), Some(_)]) | Lane::Discarded);
                alive.count(lane != Lane::Discarded);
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
        let mut census = Census { stats: self, program: &program, visits, deepest: 0 };
        program.functions.iter().flat_map(|function| &function.body).for_each(|each| census.statement(each, 0));
        let deepest = census.deepest;
        self.deep_nests.count(deepest >= 3);
        Ok(())
    }
}

/// How many lanes reached each node, over all runs. Built trees have no spans, so addresses tell nodes apart.
#[derive(Default)]
struct Visits {
    statements: FxHashMap<*const Stmt, u64>,
    expressions: FxHashMap<*const Expr, u64>,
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

    fn value(&mut self, expression: &Expr, _: &[Value<Lanes>], lanes: u64) {
        *self.expressions.entry(expression).or_default() += u64::from(lanes.count_ones());
    }
}

/// Counts the nodes of one program.
struct Census<'a> {
    stats: &'a mut Stats,
    program: &'a Program,
    visits: Visits,
    deepest: u32,
}

impl Census<'_> {
    fn count(&mut self, construct: &str, ran: bool) {
        self.stats.constructs.entry(construct.to_owned()).or_default().count(ran);
    }

    fn statement(&mut self, statement: &Stmt, loops: u32) {
        let visits = self.visits.of(statement);
        self.stats.statements.count(visits > 0);
        if visits > 0 {
            self.deepest = self.deepest.max(loops);
        }
        if let StmtKind::If { then, .. } = &statement.kind
            && let Some(first) = then.first()
        {
            self.stats.branches.count((1..visits).contains(&self.visits.of(first)));
        }
        for construct in statement_constructs(statement) {
            self.count(construct, visits > 0);
        }
        for root in statement.expressions() {
            root.walk(&mut |expression| {
                if let Some(construct) = expression_construct(expression, self.program) {
                    let visits = self.visits.expressions.get(&ptr::from_ref(expression));
                    self.count(construct, visits.is_some_and(|&visits| visits > 0));
                }
            });
        }
        let loops = loops + u32::from(matches!(statement.kind, StmtKind::Loop(_)));
        statement.children().into_iter().for_each(|child| self.statement(child, loops));
    }
}

fn statement_constructs(statement: &Stmt) -> Vec<&'static str> {
    match &statement.kind {
        StmtKind::Expr(_) => vec![],
        StmtKind::Declare(..) => vec!["declaration"],
        StmtKind::If { .. } => vec!["if"],
        StmtKind::Switch { .. } => vec!["switch"],
        StmtKind::Break => vec!["break"],
        StmtKind::Continue => vec!["continue"],
        StmtKind::Discard => vec!["discard"],
        StmtKind::Return(_) => vec!["return"],
        StmtKind::Loop(looped) => {
            let mut calls = false;
            for header in statement.expressions() {
                header.walk(&mut |expression| calls |= matches!(expression.kind, ExprKind::Call(..)));
            }
            let unrolled = matches!(looped.hint, Some(LoopHint::Unroll | LoopHint::UnrollCount(_)));
            let kind = if looped.tests_first { "loop: for or while" } else { "loop: do" };
            let traits = [(true, kind), (unrolled, "loop: unrolled"), (calls, "loop: call in its header")];
            traits.into_iter().filter_map(|(holds, name)| holds.then_some(name)).collect()
        }
    }
}

fn expression_construct(expression: &Expr, program: &Program) -> Option<&'static str> {
    Some(match &expression.kind {
        ExprKind::Call(function, _) => {
            let parameters = &program.functions[function.0].parameters;
            let copies_out = parameters.iter().any(|parameter| parameter.direction != Direction::In);
            if copies_out { "call: with out arguments" } else { "call: plain" }
        }
        ExprKind::Assign(..) if matches!(expression.ty, Type::Array(_) | Type::Struct(_)) => "store: aggregate",
        ExprKind::Assign(..) => "store: plain",
        ExprKind::Compound(..) => "store: compound",
        ExprKind::Step(..) => "store: increment",
        ExprKind::Unary(..) | ExprKind::Binary(..) if expression.ty.scalar()?.is_float() => "operator: float",
        ExprKind::Unary(..) | ExprKind::Binary(..) => "operator: integer or bool",
        ExprKind::ShortCircuit(..) => "operator: short-circuit",
        ExprKind::Select(..) | ExprKind::Conditional(..) => "operator: conditional",
        ExprKind::Comma(..) => "operator: comma",
        ExprKind::Convert(_) => "conversion",
        ExprKind::Intrinsic(..) => "intrinsic",
        _ => return None,
    })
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
        writeln!(f, "{cases} cases of {lines} lines on average; {trips} loop trips a run, {} at most\n", self.most_trips)?;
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
