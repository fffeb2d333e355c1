//! The evaluator of the checked tree.
//!
//! Statements take the mask of lanes that run them and return the lanes that go on. Expressions push their
//! components on a stack. Copying an unset component is harmless; any other use makes the lane undefined.
//! Undefined and discarded lanes run on, so a shader must end whether `discard` kills or demotes.

mod call;
mod convert;
mod exact;
mod expression;
mod intrinsic;
mod operator;
mod place;
mod resource;
mod statement;
mod team;

use hlslsmith_hlsl::typed::{Expr, Program, Stmt, Storage};
use hlslsmith_hlsl::{Holds, Rules, Span};

use hlslsmith_machine::{Domain, Outcome, Resource, State, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Variables and `out` parameters start at zero instead of unset.
    pub zero_init: bool,
    /// All arithmetic is as `precise` makes it.
    pub is_strict: bool,
    /// The loop trips that each 64 invocations may take.
    pub fuel: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { zero_init: false, is_strict: false, fuel: 100_000 }
    }
}

/// Watches a run. Each method gets the lanes concerned; values mean nothing in the others.
pub trait Observer<D: Domain> {
    /// The run starts over, and all that it did so far will happen again.
    fn restart(&mut self) {}

    /// The `lanes` from now on are the invocations from `first` up.
    fn start(&mut self, _first: u32, _lanes: D::Mask) {}
    fn statement(&mut self, _statement: &Stmt, _lanes: D::Mask) {}
    /// An expression was evaluated. Places that are only written, or only selected from, are not.
    fn value(&mut self, _expression: &Expr, _components: &[Value<D>], _lanes: D::Mask) {}
    fn undefined(&mut self, _span: Span, _reason: &'static str, _lanes: D::Mask) {}
}

// The flags of the state. One for each function follows: the lanes that have returned from it.
const DISCARDED: usize = 0;
const UNDEFINED: usize = 1;
const UNFINISHED: usize = 2;
const INEXACT: usize = 3;
const FRAGILE: usize = 4;
const NOT_VULKAN: usize = 5;
const RETURNED: usize = 6;

/// What outlives a trip of a loop without being changed by it.
struct Context<'p, 'o, D: Domain> {
    program: &'p Program,
    rules: &'static Rules,
    zero_init: bool,
    is_strict: bool,
    /// The running expression gives a `precise` variable its value.
    is_precise: bool,
    observer: Option<&'o mut dyn Observer<D>>,
    /// The first cell of each variable, or its view if it is shared.
    homes: Vec<usize>,
    /// The first cell of each function's result.
    results: Vec<usize>,
    stack: Vec<Value<D>>,
    /// The latest call in the shader's own text.
    call: Span,
    /// The running function.
    function: usize,
    /// Lanes that have met a `continue` on this trip of the innermost loop.
    continued: D::Mask,
    /// Counts stores and discards, to tell whether an expression had an effect.
    effects: usize,
    /// For each `case` that is running: the lanes that fell into it, and those that jumped to it.
    strangers: Vec<[D::Mask; 2]>,
}

struct Evaluator<'e, 'p, 'o, D: Domain> {
    domain: &'e mut D,
    state: &'e mut State<D>,
    context: &'e mut Context<'p, 'o, D>,
}

/// Runs the shader's entry point in all lanes of `domain`.
pub(crate) fn evaluate<D: Domain>(
    program: &Program,
    domain: &mut D,
    settings: Settings,
    observer: Option<&mut dyn Observer<D>>,
) -> Outcome<D> {
    let mut cells = 0;
    let mut allocate = |size: usize| {
        cells += size;
        cells - size
    };
    let homes = (program.variables.iter())
        .map(|variable| match variable.storage {
            Storage::Local | Storage::Static => allocate(variable.ty.size()),
            Storage::Uniform(_) => 0,
            Storage::Shared => {
                let words = variable.ty.size() * variable.ty.shared_stride();
                domain.share(&Resource::shared(&variable.name, words)).0 as usize
            }
        })
        .collect();
    let results = program.functions.iter().map(|function| allocate(function.result.size())).collect();
    let mut state = State {
        cells: vec![Value::unset(domain); cells],
        flags: vec![D::NONE; RETURNED + program.functions.len()],
    };
    state.flags[DISCARDED] = domain.helpers();
    let mut context = Context {
        program,
        rules: program.dialect.rules(),
        zero_init: settings.zero_init,
        is_strict: settings.is_strict,
        is_precise: false,
        observer,
        homes,
        results,
        stack: Vec::with_capacity(64),
        function: program.entry.function.0,
        call: Span::default(),
        continued: D::NONE,
        effects: 0,
        strangers: Vec::new(),
    };
    let outputs = Evaluator { domain, state: &mut state, context: &mut context }.entry_point();
    Outcome {
        outputs,
        discarded: state.flags[DISCARDED],
        undefined: state.flags[UNDEFINED],
        unfinished: state.flags[UNFINISHED],
        inexact: state.flags[INEXACT],
        fragile: state.flags[FRAGILE],
        loose: D::NONE,
        not_vulkan: state.flags[NOT_VULKAN],
    }
}

/// Where an operation stands in the source, and the lanes that run it.
struct Site<D: Domain> {
    span: Span,
    mask: D::Mask,
}

impl<D: Domain> Clone for Site<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: Domain> Copy for Site<D> {}

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    /// Raises a flag for those of `lanes` that run here, and returns them. What an unfinished lane does after
    /// its loop is an artefact, and must not pass for a reason to leave that lane out of a proof.
    fn flag(&mut self, flag: usize, site: Site<D>, lanes: D::Mask) -> D::Mask {
        let followed = self.domain.followed(site.mask);
        let running = self.domain.and(lanes, followed);
        let lanes = self.domain.without(running, self.state.flags[UNFINISHED]);
        self.state.raise(self.domain, flag, lanes);
        lanes
    }

    #[inline]
    fn undefine(&mut self, site: Site<D>, lanes: D::Mask, reason: &'static str) {
        if lanes == D::NONE {
            return;
        }
        let lanes = self.flag(UNDEFINED, site, lanes);
        let span = self.place_of(site.span);
        if let Some(observer) = self.context.observer.as_mut().filter(|_| lanes != D::NONE) {
            observer.undefined(span, reason, lanes);
        }
    }

    /// Whether the dialect keeps to a rule for these operands.
    fn holds(&self, rule: Holds, operands: &[Expr]) -> bool {
        match rule {
            Holds::Never => false,
            Holds::AtRunTime => operands.iter().any(|operand| self.context.program.is_run_time(operand)),
            Holds::Always => true,
        }
    }

    #[inline]
    fn require_set(&mut self, site: Site<D>, value: &Value<D>) {
        self.undefine(site, value.unset, "uses a value that was never set");
    }

    /// Notes an operand for which some values are undefined.
    #[inline]
    fn risk(&mut self, site: Site<D>, value: &Value<D>) {
        if value.inexact != D::NONE {
            self.flag(FRAGILE, site, value.inexact);
        }
    }

    /// The bits of a value that chooses a path or an address.
    fn decide(&mut self, site: Site<D>, value: Value<D>) -> D::Word {
        self.require_set(site, &value);
        if value.inexact != D::NONE {
            self.flag(INEXACT, site, value.inexact);
        }
        if self.traces() {
            self.domain.trace(site.mask, &value.bits);
        }
        value.bits
    }

    /// What is in an intrinsic has no place, and takes that of its call.
    #[inline]
    fn place_of(&self, span: Span) -> Span {
        if span == Span::default() { self.context.call } else { span }
    }

    /// The number of a choice.
    #[inline]
    fn landmark(&self, span: Span) -> usize {
        let span = self.place_of(span);
        (u64::from(span.end) << 32 | u64::from(span.start)) as usize
    }

    /// Whether the turns here are the shader's own, in a domain that follows them. An intrinsic's show in its result.
    #[inline]
    fn traces(&self) -> bool {
        self.domain.shakes() && !self.context.program.functions[self.context.function].is_intrinsic
    }

    #[inline(always)]
    fn pop(&mut self) -> Value<D> {
        self.context.stack.pop().expect("an operand was pushed")
    }

    /// Removes what lies on the stack between `start` and the top `size` components.
    fn keep_top(&mut self, start: usize, size: usize) {
        let end = self.context.stack.len() - size;
        if start != end {
            self.context.stack.drain(start..end);
        }
    }

    /// Pushes, for each of `size` components, what `compute` makes of it, in place of all from `start` up.
    fn replace(&mut self, start: usize, size: usize, mut compute: impl FnMut(&mut Self, usize) -> Value<D>) {
        for component in 0..size {
            let value = compute(self, component);
            self.context.stack.push(value);
        }
        self.keep_top(start, size);
    }

    #[inline(always)]
    fn at(&self, index: usize) -> Value<D> {
        self.context.stack[index].clone()
    }
}
