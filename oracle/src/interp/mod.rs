//! The interpreter of the IR: what compiled code computes, over any value domain.
//!
//! "Unset" spreads component by component. Copying it is harmless, and so is an operand that is not selected.
//! It makes a lane undefined when it decides a branch or the row of a store; the caller looks at the outputs.
//! An instruction's edges may also make its result poison, or the lane undefined or loose.

mod control;
mod edges;
mod examine;
mod hazard;
mod memory;
mod operation;
mod resource;
mod team;
mod temporaries;

use hlslsmith_ir::{Dest, Discard, Label, Module, Operand, Register, Stmt, contains};
use hlslsmith_machine::{
    Crowd, Domain, Fill, Interface, Lanes, Launch, Observation, Outcome, Precision, State, Subject, Teamwork,
    Value,
};

use crate::Linked;

pub use self::examine::Examined;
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
    linked: &'m Linked<'m>,
    /// The first cell of each register.
    registers: Vec<usize>,
    /// The first cell of each array.
    arrays: Vec<usize>,
    /// The registers whose writes need no mask. Empty for the prover, which masks every write.
    temporaries: &'m [bool],
    /// The constructs that are open, outermost first, with `None` for each call.
    open: Vec<Option<Label>>,
    /// The components of one write, with their cells, until all are computed.
    waiting: Vec<(usize, Value<D>)>,
    hazards: Hazards<D>,
    /// Some construct that is open has parted the lanes in a way that SPIR-V does not promise to undo.
    is_scattered: bool,
}

/// How a value gets into its cell.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Replace,
    Assign,
    /// Until the other components are computed.
    Wait,
}

type Target = (usize, Way);

struct Interpreter<'i, 'm, D: Domain> {
    domain: &'i mut D,
    state: &'i mut State<D>,
    context: &'i mut Context<'m, D>,
}

/// Runs a module that passes the verifier in its own interface, with these words in its first constant buffer.
pub fn run(module: &Module, constants: &[u32], fuel: u64) -> Observation {
    run_lanes(module, constants, fuel, u64::MAX)
}

/// Like [`run`], but the result means something only in `lanes`: the others burn no fuel.
pub fn run_lanes(module: &Module, constants: &[u32], fuel: u64, lanes: u64) -> Observation {
    let interface = module.interface();
    let linked = Linked::new(module, &interface).expect("a module has its own resources");
    let environment = Fill::default().environment(&interface, constants, None).into();
    linked.launch_lanes(&environment, Launch::with_fuel(fuel), lanes).run
}

impl Subject for Linked<'_> {
    fn interface(&self) -> &Interface {
        self.interface
    }

    fn evaluate<D: Domain>(&self, domain: &mut D) -> Outcome<D> {
        evaluate_with(self, domain, &[], None).0
    }

    #[inline(never)]
    fn on_lanes(&self, lanes: &mut Lanes) -> Outcome<Lanes> {
        self.evaluate(lanes)
    }

    #[inline(never)]
    fn on_crowd(&self, crowd: &mut Crowd) -> Outcome<Crowd> {
        self.evaluate(crowd)
    }

    fn teamwork(&self) -> Teamwork {
        self.teamwork
    }

    fn demotes(&self) -> bool {
        let demotes = |statement: &Stmt| *statement == Stmt::Discard(Discard::Demote);
        self.module.functions.iter().any(|function| contains(&function.body, &demotes))
    }

    fn fuel_to_follow(&self, source: &Observation) -> u64 {
        // A compiler may also add loops that fill or copy arrays.
        let rows: u64 = self.module.arrays.iter().map(|array| u64::from(array.rows)).sum();
        2_000 + (source.trips + 1) * (64 + rows)
    }
}

fn evaluate_with<D: Domain>(
    linked: &Linked<'_>,
    domain: &mut D,
    temporaries: &[bool],
    hazards: Hazards<D>,
) -> (Outcome<D>, Hazards<D>) {
    let (module, mut cells) = (linked.module, 0);
    let mut allocate = |size: usize| {
        cells += size;
        cells - size
    };
    let registers = module.registers.iter().map(|&width| allocate(width.into())).collect();
    let arrays =
        module.arrays.iter().map(|array| allocate(array.rows as usize * usize::from(array.width))).collect();
    let mut context = Context {
        module,
        linked,
        registers,
        arrays,
        temporaries,
        open: Vec::new(),
        waiting: Vec::new(),
        hazards,
        is_scattered: false,
    };
    let poison = if module.starts_as_poison { D::ALL } else { D::NONE };
    let mut state = State {
        cells: vec![Value { poison, ..Value::unset(domain) }; cells],
        flags: vec![D::NONE; LABELS + 2 * module.labels as usize],
    };
    state.flags[DISCARDED] = domain.helpers();
    linked.shared.iter().for_each(|&resource| _ = domain.share(&module.resources[resource]));
    for ((input, &slot), start) in module.inputs.iter().zip(&linked.inputs).zip(&linked.starts[0]) {
        for (component, cell) in context.cells(input.register).enumerate() {
            state.cells[cell] = Value::new(domain.input(slot, start + component));
        }
    }
    Interpreter { domain, state: &mut state, context: &mut context }.block(&module.functions[0].body, D::ALL);
    let mut outputs: Vec<(_, Vec<_>)> = Vec::new();
    for ((output, &slot), &start) in module.outputs.iter().zip(&linked.outputs).zip(&linked.starts[1]) {
        if start == 0 || outputs.last().is_none_or(|last| last.0 != slot) {
            outputs.push((slot, vec![Value::unset(domain); start]));
        }
        let last = outputs.len() - 1;
        outputs[last].1.extend_from_slice(&state.cells[context.cells(output.register)]);
    }
    let outcome = Outcome {
        outputs,
        discarded: state.flags[DISCARDED],
        undefined: state.flags[UNDEFINED],
        unfinished: state.flags[UNFINISHED],
        inexact: D::NONE,
        fragile: D::NONE,
        // A source of minimum precision has marked all that depends on it.
        loose: if module.linkage.is_relaxed && linked.interface.precision != Precision::Minimum {
            D::ALL
        } else {
            state.flags[LOOSE]
        },
        not_vulkan: state.flags[NOT_VULKAN],
    };
    (outcome, context.hazards)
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
    #[inline(always)]
    fn write(&mut self, dest: Dest, mask: D::Mask, mut compute: impl FnMut(&mut Self, usize) -> Value<D>) {
        self.each_component(
            dest,
            mask,
            #[inline(always)]
            |this, slot, target| {
                let value = compute(this, slot);
                this.put(target, mask, value);
            },
        );
    }

    /// As [`write`](Self::write), but `compute` must [`put`](Self::put) each value itself.
    #[inline(always)]
    fn each_component(
        &mut self,
        dest: Dest,
        mask: D::Mask,
        mut compute: impl FnMut(&mut Self, usize, Target),
    ) {
        let (register, mut left) = (dest.register.0 as usize, dest.mask.0);
        let way = match self.context.temporaries.get(register) {
            // A temporary is no operand of its own write.
            Some(true) => Way::Replace,
            _ if left.is_power_of_two() => Way::Assign,
            _ => Way::Wait,
        };
        let home = self.context.registers[register];
        while left != 0 {
            let slot = left.trailing_zeros() as usize;
            left &= left - 1;
            compute(self, slot, (home + slot, way));
        }
        if way == Way::Wait {
            self.deliver(mask);
        }
    }

    #[inline(always)]
    fn put(&mut self, (cell, way): Target, mask: D::Mask, value: Value<D>) {
        match way {
            Way::Replace => self.state.cells[cell] = value,
            Way::Assign => self.state.cells[cell].assign(self.domain, mask, &value),
            Way::Wait => self.context.waiting.push((cell, value)),
        }
    }

    #[inline(never)]
    fn deliver(&mut self, mask: D::Mask) {
        for (cell, value) in self.context.waiting.drain(..) {
            self.state.cells[cell].assign(self.domain, mask, &value);
        }
    }
}
