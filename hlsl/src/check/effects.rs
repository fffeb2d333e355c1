//! Opens the expressions whose outcome depends on an order of evaluation that the dialect does not fix.
//!
//! Walking an expression appends what it reads and writes to a log, so that each operand owns a stretch of the
//! log. Two operands whose order is open are harmless unless their stretches collide. A call logs what its
//! callee does to static variables and the buffer. A path of constants is exact to the component; a run-time
//! index counts as the whole of what it indexes.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::access::{Access, collide};
use super::layout::Doubts;
use super::open;
use crate::Rules;
use crate::syntax::BinaryOp;
use crate::typed::{Direction, Expr, ExprKind, FunctionId, Program, Stmt, StmtKind, Storage, Variable};

const OPERAND_ORDER: &str = "the order in which operands run matters";
const ALIASING: &str = "an `out` or `inout` argument is also reached another way";
const SKIPPING: &str = "an operand with a side effect may or may not be skipped";

/// `order` has callees first. An expression that reads one of `doubts` is opened too.
pub(super) fn open_doubtful(program: &mut Program, order: &[FunctionId], doubts: &Doubts) {
    let mut analysis = Analysis {
        rules: program.dialect.rules(),
        variables: &program.variables,
        doubts,
        summaries: vec![Summary::default(); program.functions.len()],
        log: Vec::new(),
        discards: 0,
        doubt: None,
    };
    for &FunctionId(index) in order {
        let function = &mut program.functions[index];
        let directions = function.parameters.iter().map(|parameter| parameter.direction).collect();
        analysis.summaries[index] = Summary { directions, ..analysis.body(&mut function.body) };
    }
    analysis.body(&mut program.statics);
}

/// What a caller can see of a function.
#[derive(Clone, Default)]
struct Summary {
    directions: Vec<Direction>,
    accesses: Vec<Access>,
    discards: bool,
}

struct Analysis<'a> {
    rules: &'a Rules,
    variables: &'a [Variable],
    doubts: &'a Doubts,
    summaries: Vec<Summary>,
    log: Vec<Access>,
    /// Counts the places so far that can discard.
    discards: usize,
    doubt: Option<&'static str>,
}

type Stretch = Range<usize>;

/// The components that a place may be, as reads.
#[derive(Default)]
struct Location {
    runs: SmallVec<[Access; 4]>,
    /// The runs are the place's components in order, and not just a bound on them.
    is_exact: bool,
}

impl Location {
    /// Narrows to the components at these offsets.
    fn select(&mut self, parts: impl Iterator<Item = Range<usize>>) {
        if self.is_exact {
            let part = |part: Range<usize>| match self.runs[..] {
                [run] => Some(Access { start: run.start + part.start, end: run.start + part.end, ..run }),
                _ => self.runs.get(part.start).copied(),
            };
            self.runs = parts.filter_map(part).collect();
        }
    }

    fn written(&self) -> SmallVec<[Access; 4]> {
        self.runs.iter().map(|&run| Access { writes: true, ..run }).collect()
    }
}

impl Analysis<'_> {
    fn body(&mut self, body: &mut [Stmt]) -> Summary {
        let (mut accesses, discards_before) = (rustc_hash::FxHashSet::default(), self.discards);
        let mut visit = |statement: &mut Stmt| {
            self.discards += usize::from(matches!(statement.kind, StmtKind::Discard));
            for root in statement.expressions_mut() {
                self.value(root);
                if let Some(reason) = self.doubt.take() {
                    open(root, reason);
                }
                let is_shared =
                    |access: &Access| !matches!(self.variables[access.variable.0].storage, Storage::Local);
                accesses.extend(self.log.drain(..).filter(is_shared));
            }
        };
        body.iter_mut().for_each(|statement| statement.walk_mut(&mut visit));
        let accesses = accesses.into_iter().collect();
        Summary { accesses, discards: self.discards > discards_before, ..Summary::default() }
    }

    /// Logs the evaluation of `expr`.
    fn value(&mut self, expr: &Expr) -> Stretch {
        let start = self.log.len();
        match &expr.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Variable(_) | ExprKind::Member(..) | ExprKind::Index(..) | ExprKind::Swizzle(..) => {
                let location = self.locate(expr);
                self.log.extend(location.runs);
            }
            ExprKind::Step(_, place) => {
                let location = self.locate(place);
                self.log.extend(location.written());
            }
            ExprKind::Assign(place, value) => self.assignment(place, value, false),
            ExprKind::Compound(_, place, value) => self.assignment(place, value, true),
            ExprKind::Call(function, arguments) => self.call(*function, arguments),
            ExprKind::Binary(op, ..) if op.is_logical() => self.eager(expr),
            ExprKind::Select(..) => self.eager(expr),
            ExprKind::Binary(BinaryOp::Multiply, left, _) if is_broadcast(left) => {
                self.operands(expr, self.rules.orders_scaling)
            }
            ExprKind::Binary(..) => self.operands(expr, self.rules.orders_operands),
            ExprKind::Construct(_) => self.operands(expr, self.rules.orders_parts),
            ExprKind::Intrinsic(..) => self.operands(expr, self.rules.orders_arguments),
            _ => self.operands(expr, true),
        }
        start..self.log.len()
    }

    fn operands(&mut self, expr: &Expr, are_ordered: bool) {
        let stretches: SmallVec<[Stretch; 4]> =
            expr.children().into_iter().map(|child| self.value(child)).collect();
        self.unordered_unless(are_ordered, &stretches);
    }

    fn unordered_unless(&mut self, are_ordered: bool, stretches: &[Stretch]) {
        if !are_ordered {
            let groups: SmallVec<[&[Access]; 4]> =
                stretches.iter().map(|each| &self.log[each.clone()]).collect();
            self.doubt = self.doubt.or_else(|| collide(&groups).then_some(OPERAND_ORDER));
        }
    }

    /// `&&`, `||` or `?:` in the form that runs every operand.
    fn eager(&mut self, expr: &Expr) {
        let operands = expr.children();
        let mut stretches: SmallVec<[Stretch; 4]> = smallvec![self.value(operands[0])];
        let discards_before = self.discards;
        stretches.extend(operands[1..].iter().map(|operand| self.value(operand)));
        let is_scalar = operands[0].ty.size() == 1;
        if is_scalar && self.rules.short_circuits.is_none() {
            let writes = self.log[stretches[1].start..].iter().any(|access| access.writes);
            self.doubt = self.doubt.or((writes || self.discards > discards_before).then_some(SKIPPING));
        } else {
            let are_ordered =
                if is_scalar { self.rules.orders_operands } else { self.rules.orders_arguments };
            self.unordered_unless(are_ordered, &stretches);
        }
    }

    /// Logs the indices of a place, or the whole of what is not a place, and finds its components.
    fn locate(&mut self, expr: &Expr) -> Location {
        let size = expr.ty.size();
        match &expr.kind {
            ExprKind::Variable(variable) => match self.variables[variable.0].storage {
                Storage::Uniform(_) => {
                    self.doubt = self.doubt.or(self.doubts.get(variable).copied());
                    Location::default()
                }
                ref storage => Location {
                    runs: smallvec![Access { variable: *variable, start: 0, end: size, writes: false }],
                    is_exact: !matches!(storage, Storage::Buffer(_)),
                },
            },
            ExprKind::Member(base, offset) => {
                let mut location = self.locate(base);
                location.select(std::iter::once(*offset..offset + size));
                location
            }
            ExprKind::Swizzle(base, picks) => {
                let mut location = self.locate(base);
                location.select(picks[..size].iter().map(|&pick| usize::from(pick)..usize::from(pick) + 1));
                location
            }
            ExprKind::Index(base, index) => self.element(base, index, size),
            _ => {
                self.value(expr);
                Location::default()
            }
        }
    }

    fn element(&mut self, base: &Expr, index: &Expr, size: usize) -> Location {
        let index_stretch = self.value(index);
        let mut location = self.locate(base);
        self.unordered_unless(
            self.rules.index_runs_first,
            &[index_stretch.clone(), index_stretch.end..self.log.len()],
        );
        match index.kind {
            ExprKind::Literal(index) => {
                location.select(std::iter::once(index as usize * size..(index as usize + 1) * size));
            }
            _ => location.is_exact = false,
        }
        location
    }

    /// Every compiler stores last, so the store itself collides with nothing here.
    fn assignment(&mut self, place: &Expr, value: &Expr, reads_place: bool) {
        let value = self.value(value);
        let location = self.locate(place);
        let indices = value.end..self.log.len();
        self.unordered_unless(self.rules.value_runs_first, &[value.clone(), indices.clone()]);
        if reads_place {
            self.log.extend_from_slice(&location.runs);
            self.unordered_unless(self.rules.orders_operands, &[value, indices.end..self.log.len()]);
        }
        self.log.extend(location.written());
    }

    fn call(&mut self, function: FunctionId, arguments: &[Expr]) {
        let start = self.log.len();
        let (mut stretches, mut outputs) = (SmallVec::<[Stretch; 4]>::new(), Vec::new());
        for (index, argument) in arguments.iter().enumerate() {
            let start = self.log.len();
            let location = self.locate(argument);
            let direction = self.summaries[function.0].directions[index];
            if direction != Direction::In {
                outputs.push(location.written());
            }
            if direction != Direction::Out {
                self.log.extend(location.runs);
            }
            stretches.push(start..self.log.len());
        }
        self.unordered_unless(self.rules.orders_arguments, &stretches);
        let callee = &self.summaries[function.0];
        if !self.rules.copies_arguments && aliases(&outputs, &self.log[start..], &callee.accesses) {
            self.doubt.get_or_insert(ALIASING);
        }
        self.discards += usize::from(callee.discards);
        self.log.extend(callee.accesses.iter().chain(outputs.iter().flatten()));
    }
}

fn is_broadcast(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Convert(operand) if operand.ty.size() < expr.ty.size())
}

/// Whether it matters if `outputs` are passed by reference.
fn aliases(outputs: &[SmallVec<[Access; 4]>], arguments: &[Access], callee: &[Access]) -> bool {
    let groups: Vec<&[Access]> = outputs.iter().map(|output| &output[..]).collect();
    let seen_through_reference = arguments.iter().filter(|access| access.writes).chain(callee);
    !outputs.is_empty()
        && (collide(&groups)
            || collide(&[&groups.concat(), &seen_through_reference.copied().collect::<Vec<_>>()]))
}
