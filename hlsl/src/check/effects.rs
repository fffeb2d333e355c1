//! Opens the expressions whose outcome depends on an order of evaluation that the dialect does not fix.
//!
//! Walking an expression appends what it reads and writes to a log, so that each operand owns a stretch of the
//! log. Two operands whose order is open are harmless unless their stretches collide. A call logs what its
//! callee does to static variables and resources. A path of constants is exact to the component; a run-time
//! index counts as the whole of what it indexes.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::access::{Access, collide};
use super::layout::Doubts;
use super::open;
use crate::Rules;
use crate::syntax::BinaryOp;
use crate::typed::{
    Direction, Expr, ExprKind, FunctionId, Program, Stmt, StmtKind, Storage, Variable, VariableId,
};

const OPERAND_ORDER: &str = "the order in which operands run matters";
const ALIASING: &str = "an `out` or `inout` argument is also reached another way";
const SKIPPING: &str = "an operand with a side effect may or may not be skipped";

/// Stands for all writable resources and shared memory. Its component k is what the global variable k holds.
const RESOURCES: VariableId = VariableId(usize::MAX);

/// Stands for which lanes are helpers. Operations on waves and quads read it, and `discard` writes it.
const HELPERS: Access = Access { variable: VariableId(usize::MAX - 1), start: 0, end: 1, writes: false };

/// `order` has callees first. An expression that reads one of `doubts` is opened too.
pub(super) fn open_doubtful(program: &mut Program, order: &[FunctionId], doubts: &Doubts) {
    let mut analysis = Analysis {
        rules: program.dialect.rules(),
        variables: &program.variables,
        doubts,
        summaries: vec![Summary::default(); program.functions.len()],
        log: Vec::new(),
        discards: 0,
        sees_helpers: program.interface.teamwork.has_waves || program.interface.teamwork.has_quads,
        doubt: None,
    };
    for &FunctionId(index) in order {
        let function = &mut program.functions[index];
        let directions = function.parameters.iter().map(|parameter| parameter.direction).collect();
        analysis.summaries[index] =
            Summary { directions, is_method: function.is_method, ..analysis.body(&mut function.body) };
    }
    analysis.body(&mut program.statics);
}

/// What a caller can see of a function.
#[derive(Clone, Default)]
struct Summary {
    directions: Vec<Direction>,
    is_method: bool,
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
    sees_helpers: bool,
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
                [run] => {
                    smallvec![Access { start: run.start + part.start, end: run.start + part.end, ..run }]
                }
                _ => SmallVec::<[_; 4]>::from(self.runs.get(part).unwrap_or_default()),
            };
            self.runs = parts.flat_map(part).collect();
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
            let discards = matches!(statement.kind, StmtKind::Discard);
            self.discards += usize::from(discards);
            accesses.extend((discards && self.sees_helpers).then_some(Access { writes: true, ..HELPERS }));
            for root in statement.expressions_mut() {
                self.value(root);
                if let Some(reason) = self.doubt.take() {
                    open(root, reason);
                }
                let is_shared = |access: &Access| {
                    self.variables
                        .get(access.variable.0)
                        .is_none_or(|it| !matches!(it.storage, Storage::Local))
                };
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
            ExprKind::Access(access, _, arguments) => {
                self.operands(expr, self.rules.orders_arguments);
                let touched = self.contents(&arguments[0]).runs.into_iter();
                self.log.extend(touched.map(|run| Access { writes: access.writes(), ..run }));
            }
            ExprKind::Exchange(..) => {
                self.operands(expr, self.rules.orders_arguments);
                self.log.push(HELPERS);
            }
            ExprKind::Atomic(_, arguments) => {
                let location = self.locate(&arguments[0]);
                let mut stretches: SmallVec<[Stretch; 3]> = smallvec![start..self.log.len()];
                stretches.extend(arguments[1..].iter().map(|operand| self.value(operand)));
                self.unordered_unless(self.rules.orders_arguments, &stretches);
                self.log.extend(location.written());
            }
            // Other threads may change anything meanwhile.
            ExprKind::Barrier(_) => {
                self.log.push(Access { variable: RESOURCES, start: 0, end: usize::MAX, writes: true })
            }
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
            let writes =
                self.log[stretches[1].start..].iter().any(|access| access.writes || *access == HELPERS);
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
                Storage::Shared => Location {
                    runs: smallvec![Access {
                        variable: RESOURCES,
                        start: variable.0,
                        end: variable.0 + 1,
                        writes: false
                    }],
                    is_exact: false,
                },
                _ => Location {
                    runs: smallvec![Access { variable: *variable, start: 0, end: size, writes: false }],
                    is_exact: true,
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

    /// What a resource holds, if anything can change that.
    fn contents(&self, resource: &Expr) -> Location {
        let global = resource.root().filter(|id| matches!(self.variables[id.0].storage, Storage::Uniform(_)));
        let (start, end) = global.map_or((0, usize::MAX), |VariableId(id)| (id, id + 1));
        let is_writable = resource.ty.resource().is_some_and(|it| it.kind.is_writable());
        let run = is_writable.then_some(Access { variable: RESOURCES, start, end, writes: false });
        Location { runs: run.into_iter().collect(), is_exact: false }
    }

    fn element(&mut self, base: &Expr, index: &Expr, size: usize) -> Location {
        let index_stretch = self.value(index);
        let mut location = self.locate(base);
        self.unordered_unless(
            self.rules.index_runs_first,
            &[index_stretch.clone(), index_stretch.end..self.log.len()],
        );
        match index.kind {
            _ if base.ty.resource().is_some() => {
                self.log.extend(location.runs);
                return self.contents(base);
            }
            ExprKind::Literal(index) => {
                location.select(std::iter::once(index as usize * size..(index as usize + 1) * size));
            }
            _ => location.is_exact = false,
        }
        location
    }

    /// Every compiler stores last, so the store itself collides with nothing here.
    fn assignment(&mut self, place: &Expr, value: &Expr, reads_place: bool) {
        // As in C++, a struct or an array may be found first and copied only at the end.
        let is_read_first = value.ty.scalar().is_some() || self.rules.orders_arguments;
        let value = self.value(value);
        let location = self.locate(place);
        let indices = value.end..self.log.len();
        self.unordered_unless(
            self.rules.value_runs_first && is_read_first,
            &[value.clone(), indices.clone()],
        );
        if reads_place {
            self.log.extend_from_slice(&location.runs);
            self.unordered_unless(self.rules.orders_operands, &[value, indices.end..self.log.len()]);
        }
        self.log.extend(location.written());
    }

    fn call(&mut self, function: FunctionId, arguments: &[Expr]) {
        let start = self.log.len();
        let (mut stretches, mut outputs) = (SmallVec::<[Stretch; 4]>::new(), Vec::new());
        let mut object = SmallVec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let start = self.log.len();
            let location = self.locate(argument);
            // The entry point has lost its uniform parameters, and only code that never runs may call it.
            let direction =
                self.summaries[function.0].directions.get(index).copied().unwrap_or(Direction::In);
            if direction != Direction::In {
                outputs.push(location.written());
            }
            if index == 0 && self.summaries[function.0].is_method {
                object = if direction == Direction::In { location.runs.clone() } else { location.written() };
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
        if callee.is_method {
            // An object is passed by reference, and the reference here copies it.
            let others = outputs[usize::from(callee.directions[0] != Direction::In)..].concat();
            let written = self.log[start..].iter().filter(|access| access.writes);
            let rivals: Vec<Access> = written.chain(&others).chain(&callee.accesses).copied().collect();
            if collide(&[&object, &rivals]) {
                self.doubt.get_or_insert(ALIASING);
            }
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
