//! The syntax tree to the typed tree, in one dialect.
//!
//! One walk resolves names and types. It knows three kinds of trouble. What has no meaning is an [`Error`]. What
//! has a plain meaning, but not to this dialect's compiler, is a [`Refusal`]. What the dialect leaves open makes
//! the whole expression around it [`Open`](ExprKind::Open). Then, with the call graph known, `effects` opens the
//! expressions whose outcome depends on an order of evaluation.

mod access;
mod attribute;
mod call;
mod constant;
mod conversion;
mod declaration;
mod effects;
mod entry;
mod expression;
mod function;
mod graph;
mod half;
mod intrinsic;
mod layout;
mod modifier;
mod operator;
mod overload;
mod propagate;
mod resource;
mod statement;
mod switch;
mod type_name;

use rustc_hash::FxHashMap;

use crate::dialect::Typing;
use crate::error::Result;
use crate::scopes::Scopes;
use crate::syntax::{self, Item, Name};
use crate::typed::{Expr, ExprKind, Function, FunctionId, Program, Refusal, Stmt, Variable, VariableId};
use crate::{Dialect, Error, Rules, Span, StructType, Type};
pub(crate) use constant::exact_binary;
pub use entry::{Semantic, StageKind};
pub use intrinsic::intrinsics;

/// Checks a shader whose entry point is `main`, and infers its stage from that function.
pub fn check(unit: &syntax::Unit, dialect: Dialect) -> std::result::Result<Program, Error> {
    Checker::new(dialect).program(unit, None)
}

/// Checks a shader for a given stage.
pub fn check_as(
    unit: &syntax::Unit,
    dialect: Dialect,
    stage: StageKind,
) -> std::result::Result<Program, Error> {
    Checker::new(dialect).program(unit, Some(stage))
}

const OPEN_TYPE: &str = "the type of an intrinsic's result matters";

struct Checker<'a> {
    dialect: Dialect,
    variables: Vec<Variable>,
    /// One for each of `variables`.
    facts: Vec<Facts>,
    /// The components of all `variables`.
    storage: usize,
    functions: Vec<Function>,
    /// One for each of `functions`.
    signatures: Vec<function::Signature<'a>>,
    instances: FxHashMap<(&'static str, Type), FunctionId>,
    struct_depths: FxHashMap<*const StructType, usize>,
    statics: Vec<Stmt>,
    constant_buffers: Vec<layout::ConstantBuffer>,
    /// For each read-write buffer, whether it states its register.
    numbered_buffers: Vec<bool>,
    refusals: Vec<Refusal>,
    context: Context,
}

/// What the code being checked can see. The body of an intrinsic has a context of its own.
struct Context {
    rules: &'static Rules,
    typing: Typing,
    names: Scopes<Symbol>,
    overloads: FxHashMap<Name, Vec<FunctionId>>,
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

#[derive(Clone)]
enum Symbol {
    Type { ty: Type, is_const: bool },
    Variable(Binding),
}

#[derive(Clone, Copy)]
struct Binding {
    variable: VariableId,
    /// It is left over from a `for` or a `case`, so its name may be declared again in the same scope.
    is_leftover: bool,
    /// Why compilers disagree on what the name means here.
    doubt: Option<&'static str>,
}

/// What the checker knows of a variable beyond what it hands on.
#[derive(Default)]
struct Facts {
    is_read_only: bool,
    /// It starts from the shader's inputs, so no compiler can fold it.
    is_run_time: bool,
    is_stored_to: bool,
    value: Option<constant::Words>,
}

impl Context {
    fn new(dialect: Dialect) -> Self {
        Self {
            rules: dialect.rules(),
            typing: dialect.typing(),
            names: Scopes::default(),
            overloads: FxHashMap::default(),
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
    fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            variables: Vec::new(),
            facts: Vec::new(),
            storage: 0,
            functions: Vec::new(),
            signatures: Vec::new(),
            instances: FxHashMap::default(),
            struct_depths: FxHashMap::default(),
            statics: Vec::new(),
            constant_buffers: vec![layout::ConstantBuffer::default()],
            numbered_buffers: Vec::new(),
            refusals: Vec::new(),
            context: Context::new(dialect),
        }
    }

    fn program(mut self, unit: &'a syntax::Unit, stage: Option<StageKind>) -> Result<Program> {
        for item in &unit.items {
            match item {
                Item::Declaration(declaration) => self.global_declaration(declaration, None)?,
                Item::ConstantBuffer(buffer) => self.constant_buffer(buffer)?,
                Item::Function(function) => drop(self.function(function)?),
            }
        }
        let entry = self.entry(stage)?;
        let order = graph::callees_first(&self.functions)?;
        let used = self.reachable(&entry)?;
        let registers = self.registers();
        let (constant_words, doubts) = self.bind_constants(&used)?;
        self.bind_buffer(&used, entry.stage)?;
        self.refuse_propagated_zeros(entry.function);
        for (variable, facts) in self.variables.iter_mut().zip(&self.facts) {
            variable.is_run_time = facts.is_run_time && !facts.is_stored_to;
        }
        let Self { dialect, variables, functions, statics, refusals, .. } = self;
        let mut program =
            Program { dialect, variables, functions, statics, entry, constant_words, registers, refusals };
        effects::open_doubtful(&mut program, &order, &doubts);
        Ok(program)
    }

    fn rules(&self) -> &'static Rules {
        self.context.rules
    }

    fn refuse(&mut self, what: &str, span: Span) {
        self.refusals.push(Refusal { message: format!("the {} dialect refuses {what}", self.dialect), span });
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
        let result = check(self);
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
