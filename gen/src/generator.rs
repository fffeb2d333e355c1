//! The state that all builders share. Each of the other files adds its own builders to [`Generator`].

use compact_str::format_compact;
use hlslsmith_hlsl::syntax::{Expr, Item, Name};
use hlslsmith_hlsl::{Dialect, Inputs, Model, Rules, Scalar};

use crate::choices::Choices;
use crate::enumeration::Enumeration;
use crate::function::Callee;
use crate::options::Limits;
use crate::resource::{Resource, ResourceId};
use crate::scope::{Effects, Scope, Set, Slot, Variable, bit};
use crate::swarm::Swarm;
use crate::team::Team;
use crate::types::{Ty, Types};
use crate::{Feature, Options, sized, tree};

pub(crate) struct Generator<'a> {
    pub(crate) choices: Choices<'a>,
    pub(crate) dialect: Dialect,
    pub(crate) rules: &'static Rules,
    pub(crate) limits: Limits,
    pub(crate) swarm: Swarm,
    /// The types of other widths that this case uses.
    pub(crate) sized: Vec<Scalar>,
    pub(crate) types: Types,
    pub(crate) scope: Scope,
    pub(crate) frame: Frame,
    pub(crate) budget: Budget,
    pub(crate) globals: Globals,
    pub(crate) team: Team,
    pub(crate) items: Vec<Item>,
    pub(crate) callees: Vec<Callee>,
    pub(crate) resources: Vec<Resource>,
    /// The first free register of each class.
    pub(crate) next_registers: [u32; 4],
    /// What holds for all input sets.
    pub(crate) header: Inputs,
    /// The shader model that the shader needs, if the usual one will not do.
    pub(crate) model: Option<Model>,
    /// The next number for each initial letter of a name.
    serials: [u32; 128],
}

/// The global variables that have a job.
#[derive(Default)]
pub(crate) struct Globals {
    /// The constant buffer's `uint4` rows.
    pub(crate) uniforms: Slot,
    /// The `static const` variables.
    pub(crate) constants: Set,
    /// The lane's number, if it is not handed down as a parameter.
    pub(crate) lane: Option<Slot>,
    /// A hash that any function may add to.
    pub(crate) hash: Option<Slot>,
    /// A function that only combines three words.
    pub(crate) mixer: Option<Name>,
    /// A struct of bit-fields.
    pub(crate) packed: Option<Slot>,
    pub(crate) enumeration: Option<Enumeration>,
    /// How many pixels, vertices or threads there are.
    pub(crate) lanes: u32,
    /// The assignments to the entry point's further outputs, which run wherever it ends.
    pub(crate) outputs: Vec<Expr>,
}

/// Where the next statement stands within its function.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub(crate) exit: Exit,
    /// Holds the hash of the path so far.
    pub(crate) hash: Slot,
    /// Holds the lane's number.
    pub(crate) lane: Slot,
    /// The resource that the function takes as a parameter.
    pub(crate) passed: Option<ResourceId>,
    /// The current block ends when [`Budget::lines`] gets here.
    pub(crate) last_line: u32,
    /// The block's first variable.
    pub(crate) first_local: Slot,
    pub(crate) blocks: u32,
    pub(crate) loops: u32,
    pub(crate) calls: u32,
    /// How often a statement here can run, at worst.
    pub(crate) repeats: u32,
    pub(crate) can_break: bool,
    pub(crate) can_continue: bool,
    /// The innermost loop's counter, if raising it only ends the loop sooner.
    pub(crate) raisable: Option<Expr>,
    /// Two parameters that go back to one place in any order, so that they must end equal.
    pub(crate) twins: Option<[Slot; 2]>,
}

/// How the current function hands back its result.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Exit {
    #[default]
    Void,
    Value(Ty),
    /// The entry points: one that returns the hash, one with an `out` parameter, and a compute shader.
    Target,
    TargetParameter,
    Buffer,
}

#[derive(Default)]
pub(crate) struct Budget {
    /// Lines so far in the current function.
    pub(crate) lines: u32,
    /// Lines left for new functions.
    pub(crate) function_lines: u32,
    /// Lines that inlining and unrolling would add.
    pub(crate) copied_lines: u32,
    /// Loop trips left.
    pub(crate) trips: u32,
    /// Operators left in the current full expression.
    pub(crate) operators: u32,
    /// `discard` statements left.
    pub(crate) discards: u32,
    /// Loops are favoured until a nest is this deep. Zero from then on.
    pub(crate) nest: u32,
    /// Counts the statements that keep an `if` around them from being flattened.
    pub(crate) unflattenable: u32,
}

impl<'a> Generator<'a> {
    pub(crate) fn new(mut choices: Choices<'a>, options: &Options) -> Self {
        let swarm = Swarm::draw(&mut choices, options);
        Self {
            sized: sized::drawn(&swarm, options.dialect),
            swarm,
            choices,
            dialect: options.dialect,
            rules: options.dialect.rules(),
            limits: options.size.limits(),
            types: Types::default(),
            scope: Scope::default(),
            frame: Frame::default(),
            budget: Budget::default(),
            globals: Globals::default(),
            team: Team::default(),
            items: Vec::new(),
            callees: Vec::new(),
            resources: Vec::new(),
            next_registers: [0; 4],
            header: Inputs::default(),
            model: None,
            serials: [0; 128],
        }
    }

    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.swarm.has(feature)
    }

    /// Whether to use `feature` here, given how often it should appear where it can.
    pub(crate) fn uses(&mut self, feature: Feature, percent: u32) -> bool {
        self.choices.chance(percent) && self.has(feature)
    }

    pub(crate) fn need(&mut self, model: Model) {
        self.model = self.model.max(Some(model));
    }

    /// A letter and a number. No compiler reserves such a name.
    pub(crate) fn fresh_name(&mut self, letter: char) -> Name {
        let serial = &mut self.serials[letter as usize];
        *serial += 1;
        format_compact!("{letter}{serial}")
    }

    pub(crate) fn declare(&mut self, name: impl Into<Name>, ty: Ty, assignable: bool) -> Slot {
        let variable = Variable { name: name.into(), ty, at_most: None };
        self.scope.declare(variable, assignable)
    }

    /// Names a variable or an element of a resource, and keeps the rest of the expression from changing it.
    pub(crate) fn read(&mut self, slot: Slot) -> Expr {
        if self.scope.resources & bit(slot) != 0 {
            return self.element(slot);
        }
        self.scope.note_read(slot);
        tree::name(self.scope.variables[slot].name.clone())
    }

    pub(crate) fn lines_left(&self) -> u32 {
        self.frame.last_line.saturating_sub(self.budget.lines)
    }

    /// Whether a compiler can inline or unroll this many more lines and still be quick.
    pub(crate) fn can_copy_lines(&self, lines: u32) -> bool {
        self.budget.copied_lines + lines <= 100 + 2 * self.limits.lines
    }

    /// Builds from a record of choices of its own.
    pub(crate) fn in_record<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.choices.next_record();
        let built = build(self);
        self.choices.resume(outer);
        built
    }

    /// Builds a full expression with at most this many operators, those that keep values in range aside.
    pub(crate) fn full<T>(&mut self, operators: u32, build: impl FnOnce(&mut Self) -> T) -> T {
        self.budget.operators = self.choices.between(operators / 2, operators);
        let built = build(self);
        self.scope.pending = Effects::default();
        built
    }

    /// Builds two operands, of which the first is over before the second starts, or only one runs.
    pub(crate) fn sequenced<A, B>(
        &mut self,
        first: impl FnOnce(&mut Self) -> A,
        second: impl FnOnce(&mut Self) -> B,
    ) -> (A, B) {
        let before = self.scope.pending;
        let first = first(self);
        let done = std::mem::replace(&mut self.scope.pending, before);
        let second = second(self);
        self.scope.pending.add(done);
        (first, second)
    }

    /// Builds one of several operands, before all of which `before` was pending. If the dialect `orders` them, it
    /// may use what the others write.
    pub(crate) fn in_turn<T>(
        &mut self,
        orders: bool,
        before: Effects,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !orders || !self.has(Feature::OrderedEffects) {
            return build(self);
        }
        let done = std::mem::replace(&mut self.scope.pending, before);
        let built = build(self);
        self.scope.pending.add(done);
        built
    }

    /// Builds an operand without side effects.
    pub(crate) fn pure<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let frozen = std::mem::replace(&mut self.scope.frozen, Set::MAX);
        let built = build(self);
        self.scope.frozen = frozen;
        built
    }

    /// Builds an operand from literals and `static const` variables alone.
    pub(crate) fn constant<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let hidden = self.scope.hidden;
        self.scope.hidden |= !self.globals.constants;
        let built = build(self);
        self.scope.hidden = hidden;
        built
    }

    /// Builds an operand of `&&`, `||` or `?:` that some dialects skip.
    pub(crate) fn skippable<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        if self.rules.short_circuits.is_some() && self.has(Feature::SkippableEffects) {
            build(self)
        } else {
            self.pure(build)
        }
    }
}
