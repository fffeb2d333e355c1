//! The syntax tree to the typed tree, in one dialect.
//!
//! One walk resolves names and types. It knows three kinds of trouble. What has no meaning is an [`Error`]. What
//! has a plain meaning, but not to this dialect's compiler, is a [`Refusal`]. What the dialect leaves open makes
//! the whole expression around it [`Open`](ExprKind::Open). Then, with the call graph known, `effects` opens the
//! expressions whose outcome depends on an order of evaluation.

mod access;
mod atomic;
mod attribute;
mod binding;
mod bit_field;
mod call;
mod constant;
mod conversion;
mod declaration;
mod deduce;
mod effects;
mod entry;
mod expression;
mod function;
mod fuss;
mod graph;
mod half;
mod intrinsic;
mod item;
mod layout;
mod matrix;
mod member;
mod method;
mod modifier;
mod operator;
mod overload;
mod propagate;
mod record;
mod resource;
mod sized;
mod space;
mod statement;
mod switch;
mod team;
mod template;
mod type_name;

use hlslsmith_machine::{Interface, Precision, Slot, Stage};
use rustc_hash::FxHashMap;

use self::space::{Binding, GLOBAL, Space, SpaceId, Symbol};
use crate::dialect::Typing;
use crate::error::Result;
use crate::scopes::Scopes;
use crate::syntax;
use crate::typed::{Expr, ExprKind, Function, FunctionId, Program, Refusal, Stmt, Variable, VariableId};
use crate::types::Interner;
use crate::{CompileOptions, Dialect, EntryPoint, Error, Model, Rules, Span, StageKind, Type};
pub(crate) use constant::{convert_word, exact_binary};
pub use intrinsic::intrinsics;
pub(crate) use intrinsic::is_intrinsic;

/// Checks a shader whose entry point is `main`, and infers its stage from that function.
pub fn check(unit: &syntax::Unit, dialect: Dialect) -> std::result::Result<Program, Error> {
    check_as(unit, dialect, EntryPoint::MAIN)
}

/// Checks a shader from any function.
pub fn check_as(
    unit: &syntax::Unit,
    dialect: Dialect,
    entry: EntryPoint<'_>,
) -> std::result::Result<Program, Error> {
    Checker::new(dialect, entry).program(unit, entry.stage)
}

/// Checks a shader as its options say.
pub fn check_with(
    unit: &syntax::Unit,
    dialect: Dialect,
    options: &CompileOptions,
) -> std::result::Result<Program, Error> {
    let entry = options.entry_point();
    let mut checker = Checker::new(dialect, entry);
    checker.orders.is_row_major = options.is_row_major();
    checker.has_16_bit_types = options.has_16_bit_types();
    checker.program(unit, entry.stage)
}

const OPEN_TYPE: &str = "the type of an intrinsic's result matters";

struct Checker<'a> {
    dialect: Dialect,
    entry_name: &'a str,
    model: Option<Model>,
    variables: Vec<Variable>,
    /// One for each of `variables`.
    facts: Vec<Facts>,
    /// The components of all `variables`.
    storage: usize,
    functions: Vec<Function>,
    /// One for each of `functions`.
    signatures: Vec<function::Signature<'a>>,
    instances: FxHashMap<(&'static str, Type), FunctionId>,
    /// Those whose bodies are needed, and still to be checked.
    pending: Vec<FunctionId>,
    spaces: Vec<Space>,
    /// By the number of a struct.
    records: Vec<record::Record>,
    templates: Vec<template::Template<'a>>,
    type_instances: FxHashMap<template::Instance, Type>,
    function_instances: FxHashMap<template::Instance, FunctionId>,
    /// The nodes of all instances, the instances under way, and the expressions under way.
    instantiated: usize,
    instantiating: usize,
    nesting: usize,
    unchecked: Vec<Error>,
    orders: matrix::Orders,
    has_16_bit_types: bool,
    /// Of the types that have been named.
    precision: Precision,
    /// The value as written of each `float` literal with no suffix, by its place and its bits.
    unrounded: FxHashMap<(u32, u64), f64>,
    types: Interner,
    statics: Vec<Stmt>,
    constant_buffers: Vec<layout::ConstantBuffer>,
    /// The uniforms that hold resources.
    holders: Vec<(VariableId, resource::Wishes)>,
    refusals: Vec<Refusal>,
    context: Context,
}

/// What the code being checked can see. The body of an intrinsic has a context of its own.
struct Context {
    dialect: Dialect,
    rules: &'static Rules,
    typing: Typing,
    /// Those of the blocks that are open.
    names: Scopes<Symbol>,
    space: SpaceId,
    /// In a template, only so many functions are in sight, unless a struct leads to one.
    horizon: Option<usize>,
    result: Type,
    /// The loops and switches around the current statement, innermost last.
    enclosing: Vec<statement::Breakable>,
    /// The number of jump statements so far.
    jumps: usize,
    /// Why the dialect leaves the current full expression open.
    doubt: Option<&'static str>,
    /// The calls in it whose type the dialect leaves open, until a conversion to an integer makes that harmless.
    open_types: Vec<Span>,
    /// The number of values so far that are a `half` to some compilers and a `float` to others.
    open_halves: usize,
}

/// What the checker knows of a variable beyond what it hands on.
#[derive(Default)]
struct Facts {
    is_read_only: bool,
    /// It starts from the shader's inputs, so no compiler can fold it.
    is_run_time: bool,
    is_stored_to: bool,
    /// The checker made it, for one expression.
    is_temporary: bool,
    value: Option<constant::Words>,
}

impl Context {
    fn new(dialect: Dialect, space: SpaceId) -> Self {
        Self {
            dialect,
            rules: dialect.rules(),
            typing: dialect.typing(),
            names: Scopes::default(),
            space,
            horizon: None,
            result: Type::Void,
            enclosing: Vec::new(),
            jumps: 0,
            doubt: None,
            open_types: Vec::new(),
            open_halves: 0,
        }
    }
}

impl<'a> Checker<'a> {
    fn new(dialect: Dialect, entry: EntryPoint<'a>) -> Self {
        Self {
            dialect,
            entry_name: entry.name,
            model: entry.model,
            variables: Vec::new(),
            facts: Vec::new(),
            storage: 0,
            functions: Vec::new(),
            signatures: Vec::new(),
            instances: FxHashMap::default(),
            pending: Vec::new(),
            spaces: vec![Space::default()],
            records: Vec::new(),
            templates: Vec::new(),
            type_instances: FxHashMap::default(),
            function_instances: FxHashMap::default(),
            instantiated: 0,
            instantiating: 0,
            nesting: 0,
            unchecked: Vec::new(),
            orders: matrix::Orders::default(),
            has_16_bit_types: false,
            precision: Precision::Full,
            unrounded: FxHashMap::default(),
            types: Interner::default(),
            statics: Vec::new(),
            constant_buffers: vec![layout::ConstantBuffer::loose()],
            holders: Vec::new(),
            refusals: Vec::new(),
            context: Context::new(dialect, GLOBAL),
        }
    }

    fn program(mut self, unit: &'a syntax::Unit, stage: Option<StageKind>) -> Result<Program> {
        self.items(&unit.items)?;
        let (entry, interface) = self.entry(stage)?;
        let order = graph::callees_first(&self.functions)?;
        let reach = self.reachable(entry.function, interface.stage)?;
        let targets =
            interface.outputs.iter().map(|it| if let Slot::Target(index) = it.slot { index + 1 } else { 0 });
        let targets = targets.max().unwrap_or(0);
        let is_compute = matches!(interface.stage, Stage::Compute { .. });
        let binding::Bound { resources, doubts, idle, .. } = self.bind_all(&reach, is_compute, targets)?;
        self.fuss_over_registers(&resources, targets, self.functions[entry.function.0].span);
        let precision = if self.has_16_bit_types { Precision::Short } else { self.precision };
        let idle = idle.into_iter().map(String::from).collect();
        let (teamwork, least_model) = self.teamwork(&reach, &interface)?;
        let takes_derivatives = reach.takes_derivatives;
        let interface = Interface { resources, idle, precision, takes_derivatives, teamwork, ..interface };
        self.refuse_propagated_zeros(entry.function);
        for (variable, facts) in self.variables.iter_mut().zip(&self.facts) {
            variable.is_run_time = facts.is_run_time && !facts.is_stored_to;
        }
        let Self { dialect, variables, functions, statics, unchecked, refusals, .. } = self;
        let mut program = Program {
            dialect,
            variables,
            functions,
            statics,
            entry,
            interface,
            least_model,
            discards: reach.discards,
            unchecked,
            refusals,
        };
        member::narrow_objects(&mut program, &order);
        effects::open_doubtful(&mut program, &order, &doubts);
        Ok(program)
    }

    fn rules(&self) -> &'static Rules {
        self.context.rules
    }

    fn refuse(&mut self, what: &str, span: Span) {
        self.refusals.push(Refusal { message: format!("the {} dialect refuses {what}", self.dialect), span });
    }

    fn require(&mut self, is_allowed: bool, what: &str, span: Span) {
        if !is_allowed {
            self.refuse(what, span);
        }
    }

    /// Notes that the dialect does not say what the current full expression means.
    fn doubt(&mut self, reason: &'static str) {
        self.context.doubt.get_or_insert(reason);
    }

    /// Notes that the type of `expr` has a say in what is computed.
    fn use_type(&mut self, expr: &Expr) {
        if self.context.open_types.contains(&expr.span) {
            self.doubt(OPEN_TYPE);
        }
    }

    /// Ends a full expression.
    fn settle(&mut self, mut expr: Expr) -> Expr {
        if self.context.open_types.drain(..).any(|span| span != expr.span) {
            self.doubt(OPEN_TYPE);
        }
        if let Some(reason) = self.context.doubt.take() {
            open(&mut expr, reason);
        }
        expr
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.context.names.open();
        let (space, result) = (self.context.space, check(self));
        self.context.space = space;
        self.context.names.close();
        result
    }
}

fn open(expr: &mut Expr, reason: &'static str) {
    if !matches!(expr.kind, ExprKind::Open(..)) {
        let kind = std::mem::replace(&mut expr.kind, ExprKind::Literal(0));
        expr.kind = ExprKind::Open(reason, Box::new(Expr { kind, ty: expr.ty.clone(), span: expr.span }));
    }
}
