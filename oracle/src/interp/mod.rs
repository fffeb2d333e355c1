//! The interpreter of the IR: what compiled code computes, over any value domain.
//!
//! "Unset" spreads component by component. Copying it is harmless, and so is an operand that is not selected.
//! It makes a lane undefined when it decides a branch or the row of a store; the caller looks at the outputs.
//! An instruction's edges may also make its result poison, or the lane undefined or loose.

mod control;
mod edges;
mod hazard;
mod memory;
mod operation;
mod temporaries;

use hlslsmith_hlsl::typed;
use hlslsmith_ir::{Dest, Label, Module, Operand, Register, Slot, Stage};
use hlslsmith_reference::{Domain, Interrupt, Lane, Lanes, Outcome, Run, State, Value};

pub use self::hazard::Hazard;

// The flags of the state. Two for each label follow.
const DISCARDED: usize = 0;
const KILLED: usize = 1;
const UNDEFINED: usize = 2;
const UNFINISHED: usize = 3;
const NOT_VULKAN: usize = 4;
const LOOSE: usize = 5;
const LABELS: usize = 6;

/// `None` where nobody asks, as in the prover.
type Hazards<D> = Option<Vec<(Hazard, <D as Domain>::Mask)>>;

/// What one trip of a loop does not pass on to the next.
struct Context<'m, D: Domain> {
    module: &'m Module,
    /// The first cell of each register.
    registers: Vec<usize>,
    /// The first cell of each array.
    arrays: Vec<usize>,
    /// The registers whose writes need no mask. Empty for the prover, which masks every write.
    temporaries: &'m [bool],
    /// The constructs that are open, outermost first, with `None` for each call.
    open: Vec<Option<Label>>,
    hazards: Hazards<D>,
}

struct Interpreter<'i, 'm, D: Domain> {
    domain: &'i mut D,
    state: &'i mut State<D>,
    context: &'i mut Context<'m, D>,
}

/// Runs a module that passes the verifier on one input set, with `fuel` loop trips.
pub fn run(module: &Module, inputs: &[u32], fuel: u64) -> Run {
    run_lanes(module, inputs, fuel, u64::MAX)
}

/// Like [`run`], but the result means something only in `lanes`: the others burn no fuel.
pub fn run_lanes(module: &Module, inputs: &[u32], fuel: u64, lanes: u64) -> Run {
    run_on(module, &mut Lanes::new(source_stage(module.stage), inputs, fuel), lanes).run
}

/// Runs compiled code in the lanes that the source's run defines, with far more fuel than that needed.
pub fn run_like(module: &Module, inputs: &[u32], source: &Run) -> Run {
    run_lanes(module, inputs, fuel_like(module, source), source.judged())
}

/// As [`run_like`], with the causes of undefined lanes. Gives nothing if `interrupt` ends it.
pub fn examine(module: &Module, inputs: &[u32], source: &Run, interrupt: &Interrupt) -> Option<Examined> {
    let mut domain = Lanes::new(source_stage(module.stage), inputs, fuel_like(module, source));
    domain.watch(interrupt);
    let examined = run_on(module, &mut domain, source.judged());
    (!domain.was_interrupted()).then_some(examined)
}

pub struct Examined {
    pub run: Run,
    /// In the order that they happened, each with the lanes that it was the first to make undefined.
    hazards: Vec<(Hazard, u64)>,
}

impl Examined {
    /// Why `lane` is undefined. An element of the buffer may owe that to another thread.
    pub fn hazard(&self, lane: usize) -> Option<Hazard> {
        let own = self.hazards.iter().find(|(_, lanes)| lanes >> lane & 1 != 0);
        own.or(self.hazards.first())
            .map(|&(hazard, _)| hazard)
            .filter(|_| self.run.lanes[lane] == Lane::Undefined)
    }
}

fn fuel_like(module: &Module, source: &Run) -> u64 {
    // A compiler may give each lane its own copy of a loop, and may add loops that fill or copy arrays.
    let rows: u64 = module.arrays.iter().map(|array| u64::from(array.rows)).sum();
    2_000 + (source.trips + 1) * (64 + rows)
}

fn run_on(module: &Module, domain: &mut Lanes, lanes: u64) -> Examined {
    let threads = domain.awake();
    domain.ignore(!lanes);
    let (mut outcome, hazards) = evaluate_with(module, domain, &temporaries::find(module), Some(Vec::new()));
    let mut hazards: Vec<_> =
        hazards.into_iter().flatten().filter(|hazard| hazard.1 & threads & lanes != 0).collect();
    outcome.undefined &= threads & lanes;
    outcome.loose &= threads & lanes;
    outcome.unfinished &= threads;
    // A racing load is let pass, since a compiler may hoist one whose value is not used.
    if let Some((address, writers)) = domain.buffer_rival_writers() {
        outcome.undefined = threads & lanes;
        hazards.push((Hazard::Race { threads: writers, address }, u64::MAX));
    }
    Examined { run: Run::new(outcome, domain), hazards }
}

/// Runs the entry point of a module that passes the verifier, in all lanes of `domain`.
pub fn evaluate<D: Domain>(module: &Module, domain: &mut D) -> Outcome<D> {
    evaluate_with(module, domain, &[], None).0
}

fn evaluate_with<D: Domain>(
    module: &Module,
    domain: &mut D,
    temporaries: &[bool],
    hazards: Hazards<D>,
) -> (Outcome<D>, Hazards<D>) {
    let mut cells = 0;
    let mut allocate = |size: usize| {
        cells += size;
        cells - size
    };
    let registers = module.registers.iter().map(|&width| allocate(width.into())).collect();
    let arrays =
        module.arrays.iter().map(|array| allocate(array.rows as usize * usize::from(array.width))).collect();
    let mut context = Context { module, registers, arrays, temporaries, open: Vec::new(), hazards };
    let poison = if module.starts_as_poison { D::ALL } else { D::NONE };
    let mut state = State {
        cells: vec![Value { poison, ..Value::unset(domain) }; cells],
        flags: vec![D::NONE; LABELS + 2 * module.labels as usize],
    };
    for input in &module.inputs {
        for (component, cell) in context.cells(input.register).enumerate() {
            state.cells[cell] = Value::new(domain.input(source_slot(input.slot), component));
        }
    }
    Interpreter { domain, state: &mut state, context: &mut context }.block(&module.functions[0].body, D::ALL);
    let outputs = module.outputs.iter();
    let outcome = Outcome {
        outputs: outputs
            .map(|output| (source_slot(output.slot), state.cells[context.cells(output.register)].to_vec()))
            .collect(),
        discarded: state.flags[DISCARDED],
        undefined: state.flags[UNDEFINED],
        unfinished: state.flags[UNFINISHED],
        inexact: D::NONE,
        fragile: D::NONE,
        loose: state.flags[LOOSE],
        not_vulkan: state.flags[NOT_VULKAN],
    };
    (outcome, context.hazards)
}

/// The source language's name for a stage.
pub fn source_stage(stage: Stage) -> typed::Stage {
    match stage {
        Stage::Pixel => typed::Stage::Pixel,
        Stage::Vertex => typed::Stage::Vertex,
        Stage::Compute { threads } => typed::Stage::Compute { threads },
    }
}

pub(crate) fn source_slot(slot: Slot) -> typed::Slot {
    match slot {
        Slot::Position => typed::Slot::Position,
        Slot::Target(index) => typed::Slot::Target(index),
        Slot::User(index) => typed::Slot::User(index),
        Slot::VertexId => typed::Slot::VertexId,
        Slot::DispatchThreadId => typed::Slot::DispatchThreadId,
        Slot::GroupThreadId => typed::Slot::GroupThreadId,
        Slot::GroupId => typed::Slot::GroupId,
        Slot::GroupIndex => typed::Slot::GroupIndex,
    }
}

impl<D: Domain> Context<'_, D> {
    fn cells(&self, register: Register) -> std::ops::Range<usize> {
        let home = self.registers[register.0 as usize];
        home..home + usize::from(self.module.width(register))
    }
}

impl<D: Domain> Interpreter<'_, '_, D> {
    #[inline(always)]
    fn operand(&mut self, operand: &Operand, slot: usize) -> Value<D> {
        match operand {
            Operand::Register(register, swizzle) => self.state.cells
                [self.context.registers[register.0 as usize] + usize::from(swizzle.0[slot])]
            .clone(),
            Operand::Constant(words) => Value::new(self.domain.constant(words[slot])),
            Operand::Unset => Value::unset(self.domain),
        }
    }

    /// The bits of an operand that chooses a path or the row of a store.
    fn decide(&mut self, operand: &Operand, hazard: Hazard, mask: D::Mask) -> D::Word {
        let value = self.operand(operand, 0);
        self.undefine(hazard, value.unset, mask);
        value.bits
    }

    #[inline]
    fn undefine(&mut self, hazard: Hazard, lanes: D::Mask, mask: D::Mask) {
        let before = self.state.flags[UNDEFINED];
        self.flag(UNDEFINED, lanes, mask);
        if let Some(hazards) = self.context.hazards.as_mut().filter(|_| self.state.flags[UNDEFINED] != before)
        {
            hazards.push((hazard, self.domain.without(self.state.flags[UNDEFINED], before)));
        }
    }

    /// Raises a flag for those of `lanes` that run. What an unfinished lane does after its loop is an artefact.
    #[inline]
    fn flag(&mut self, flag: usize, lanes: D::Mask, mask: D::Mask) {
        if lanes != D::NONE {
            let running = self.domain.and(lanes, mask);
            let lanes = self.domain.without(running, self.state.flags[UNFINISHED]);
            self.state.raise(self.domain, flag, lanes);
        }
    }

    /// Computes every component of `dest`, and only then writes them.
    #[inline]
    fn write(&mut self, dest: Dest, mask: D::Mask, mut compute: impl FnMut(&mut Self, usize) -> Value<D>) {
        let home = self.context.registers[dest.register.0 as usize];
        if self.context.temporaries.get(dest.register.0 as usize) == Some(&true) {
            // A temporary is no operand of its own write.
            for component in dest.mask.components() {
                self.state.cells[home + component] = compute(self, component);
            }
            return;
        }
        if dest.mask.0.is_power_of_two() {
            let component = dest.mask.0.trailing_zeros() as usize;
            let value = compute(self, component);
            return self.state.cells[home + component].assign(self.domain, mask, &value);
        }
        let mut values = [const { None }; 4];
        for component in dest.mask.components() {
            values[component] = Some(compute(self, component));
        }
        for (cell, value) in self.state.cells[home..].iter_mut().zip(&values) {
            value.iter().for_each(|value| cell.assign(self.domain, mask, value));
        }
    }
}
