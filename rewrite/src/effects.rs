//! What an expression reads and writes, which says whether it may move past another.

use hlslsmith_hlsl::typed::{Direction, Expr, ExprKind, FunctionId, Program, StmtKind, Storage, VariableId};
use hlslsmith_machine::Access;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Variable(VariableId),
    /// Resources, shared memory, and which lanes are alive.
    World,
}

#[derive(Clone, Default)]
pub(crate) struct Effects {
    reads: FxHashSet<Cell>,
    writes: FxHashSet<Cell>,
    /// It matters which other lanes run it.
    pub(crate) sees_lanes: bool,
}

impl Effects {
    pub(crate) fn is_pure(&self) -> bool {
        self.writes.is_empty()
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.is_pure() && self.reads.is_empty()
    }

    pub(crate) fn writes_world(&self) -> bool {
        self.writes.contains(&Cell::World)
    }

    pub(crate) fn commutes_with(&self, other: &Self) -> bool {
        self.writes.is_disjoint(&other.writes)
            && self.writes.is_disjoint(&other.reads)
            && self.reads.is_disjoint(&other.writes)
    }

    pub(crate) fn with(mut self, other: Self) -> Self {
        self.reads.extend(other.reads);
        self.writes.extend(other.writes);
        self.sees_lanes |= other.sees_lanes;
        self
    }
}

/// What callers can see of each function that the entry point or a static reaches.
pub(crate) struct Summaries<'a> {
    program: &'a Program,
    functions: FxHashMap<FunctionId, Effects>,
}

/// The places that this node itself writes.
pub(crate) fn targets<'e>(program: &Program, expr: &'e Expr) -> Vec<&'e Expr> {
    match &expr.kind {
        ExprKind::Assign(place, _) | ExprKind::Compound(_, place, _) | ExprKind::Step(_, place) => {
            vec![place]
        }
        ExprKind::Atomic(_, arguments) => vec![&arguments[0]],
        ExprKind::Call(function, arguments) => {
            let pairs = program.functions[function.0].parameters.iter().zip(arguments);
            pairs
                .filter(|(parameter, _)| parameter.direction != Direction::In)
                .map(|(_, place)| place)
                .collect()
        }
        _ => Vec::new(),
    }
}

impl<'a> Summaries<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        let mut summaries = Self { program, functions: FxHashMap::default() };
        summaries.summarise(program.entry.function);
        program.statics.iter().flat_map(|stmt| stmt.expressions()).for_each(|root| summaries.reach(root));
        summaries
    }

    pub(crate) fn reached(&self) -> impl Iterator<Item = FunctionId> {
        self.functions.keys().copied()
    }

    fn reach(&mut self, root: &Expr) {
        root.walk(&mut |expr| {
            if let ExprKind::Call(callee, _) = expr.kind {
                self.summarise(callee);
            }
        });
    }

    fn summarise(&mut self, function: FunctionId) {
        if self.functions.contains_key(&function) {
            return;
        }
        let (program, mut all) = (self.program, Effects::default());
        for stmt in &program.functions[function.0].body {
            stmt.walk(&mut |stmt| {
                all.writes.extend(matches!(stmt.kind, StmtKind::Discard).then_some(Cell::World));
                for root in stmt.expressions() {
                    self.reach(root);
                    self.add(root, &mut all);
                }
            });
        }
        let outlives = |cell: &Cell| !matches!(cell, Cell::Variable(id) if matches!(program.variables[id.0].storage, Storage::Local));
        all.reads.retain(outlives);
        all.writes.retain(outlives);
        self.functions.insert(function, all);
    }

    pub(crate) fn of(&self, expr: &Expr) -> Effects {
        let mut effects = Effects::default();
        self.add(expr, &mut effects);
        effects
    }

    fn cell(&self, place: &Expr) -> Cell {
        match &place.kind {
            ExprKind::Variable(id) if !matches!(self.program.variables[id.0].storage, Storage::Shared) => {
                Cell::Variable(*id)
            }
            ExprKind::Index(base, _) if base.ty.resource().is_some() => Cell::World,
            ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => {
                self.cell(base)
            }
            _ => Cell::World,
        }
    }

    fn add(&self, root: &Expr, all: &mut Effects) {
        root.walk(&mut |expr| {
            all.writes.extend(targets(self.program, expr).into_iter().map(|place| self.cell(place)));
            all.sees_lanes |= matches!(
                expr.kind,
                ExprKind::Exchange(..) | ExprKind::Barrier(_) | ExprKind::Access(Access::Sample, ..)
            );
            match &expr.kind {
                ExprKind::Variable(_) => _ = all.reads.insert(self.cell(expr)),
                ExprKind::Index(base, _) if base.ty.resource().is_some() => _ = all.reads.insert(Cell::World),
                ExprKind::Access(access, ..) if access.writes() => _ = all.writes.insert(Cell::World),
                ExprKind::Access(..) | ExprKind::Exchange(..) => _ = all.reads.insert(Cell::World),
                ExprKind::Barrier(_) => _ = all.writes.insert(Cell::World),
                ExprKind::Call(callee, _) => {
                    let callee = &self.functions[callee];
                    all.reads.extend(&callee.reads);
                    all.writes.extend(&callee.writes);
                    all.sees_lanes |= callee.sees_lanes;
                }
                _ => {}
            }
        });
    }
}
