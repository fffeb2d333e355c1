//! The domain of terms: one symbolic lane that stands for all, with symbolic inputs and contents.

use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{
    Domain, Environment, Interface, Kind, Meeting, Operation, Request, Shape, Slot, State, Trip, Update,
    Value, View, Width,
};
use smallvec::SmallVec;

use super::cut::{self, Cutter, Turn};
use super::fact::Comparison;
use super::gap::Gap;
use super::memory::{Stored, Touch};
use super::merge::Merger;
use super::miter::Floats;
use super::search::Search;
use super::term::{Mask, Term, Terms, Unknown, Word};

/// The low 32 bits of a component, and the high ones, which are nearly always zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bits(pub(super) [Word; 2]);

impl Bits {
    pub(super) fn narrow(terms: &Terms, term: Term) -> Self {
        Self([term, terms.zero()].map(Word::Term))
    }

    pub(super) fn low(self) -> Word {
        self.0[0]
    }
}

/// How far a loop is unwound each time it runs. Trips are counted at its head.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unwinding {
    pub(super) trips: u32,
    /// More trips, made only while a lane that is cared about runs.
    pub(super) spare: u32,
    /// This many trips do not count if no lane leaves the loop on them.
    pub(super) free: u32,
}

/// How to run one side of a proof.
pub(super) struct Setup<'a> {
    pub(super) unwinding: Unwinding,
    /// Summarises loops instead of unwinding them.
    pub(super) cutter: Option<&'a mut Cutter>,
    pub(super) merger: Option<&'a mut Merger>,
    /// What happens outside these lanes will not be looked at.
    pub(super) care: Mask,
    /// A lane ends at `discard` instead of running on.
    pub(super) kills: bool,
    pub(super) floats: Floats,
}

pub(super) struct Symbolic<'a, 'd> {
    search: &'a mut Search<'d>,
    pub(super) setup: Setup<'a>,
    pub(super) interface: &'a Interface,
    environment: &'a Environment,
    /// The lanes that have a thread, and have not been given up on or killed.
    pub(super) followed: Mask,
    focus: Mask,
    /// One for each view that can be written.
    pub(super) stored: Vec<Stored<'a, 'd>>,
    /// Every load and store of those.
    pub(super) touches: Vec<Touch>,
    /// The lanes that wrote to any other view.
    pub(super) trespassed: Mask,
    /// The lanes that used a counter or an atomic, for each use.
    pub(super) unordered: Vec<(Gap, Mask)>,
    /// The lanes that sampled at a level which their neighbours help to choose.
    pub(super) derived: Mask,
    /// The lanes that made a wave or quad operation.
    pub(super) met: Mask,
    /// See [`others`](super::others).
    pub(super) history: Value<Self>,
    /// The lanes in which a loop's head is in a state that it is known never to have.
    pub(super) impossible: Mask,
    /// Of the innermost loop, if it is summarised.
    pub(super) turn: Option<Turn>,
    /// One bit for each kind of operation that has run and that devices only approximate.
    pub(super) approximations: u8,
    /// An operation has run that may round.
    pub(super) rounds: bool,
}

impl<'a, 'd> Symbolic<'a, 'd> {
    pub(super) fn new(
        search: &'a mut Search<'d>,
        interface: &'a Interface,
        environment: &'a Environment,
        setup: Setup<'a>,
    ) -> Self {
        let (terms, invocations) = (&mut search.terms, environment.invocations(interface.stage));
        let has_thread = terms.table(|_, lane| u32::from((lane as u64) < invocations));
        let followed = terms.is_set(has_thread);
        let writable = interface.views().filter(|(_, resource, _)| resource.is_writable);
        let stored = writable.map(|(view, ..)| Stored::new(terms, view)).collect();
        let history = Value::new(Bits::narrow(terms, terms.zero()));
        Self {
            search,
            setup,
            interface,
            environment,
            followed,
            focus: followed,
            stored,
            touches: Vec::new(),
            trespassed: Mask::NONE,
            unordered: Vec::new(),
            derived: Mask::NONE,
            met: Mask::NONE,
            history,
            impossible: Mask::NONE,
            turn: None,
            approximations: 0,
            rounds: false,
        }
    }

    pub(super) fn terms(&mut self) -> &mut Terms {
        &mut self.search.terms
    }

    pub(super) fn read(&mut self, bits: &Bits) -> Term {
        self.read_within(&bits.low(), self.focus)
    }

    pub(super) fn read_within(&mut self, word: &Word, lanes: Mask) -> Term {
        if lanes == Mask::NONE {
            return self.terms().constant(0);
        }
        let term = self.terms().read(*word, lanes);
        self.setup.merger.as_mut().map_or(term, |merger| merger.word(self.search, term, lanes))
    }

    fn result(&mut self, term: Term) -> Bits {
        let term = self.read_within(&Word::Term(term), self.focus);
        self.narrow(term)
    }

    pub(super) fn narrow(&self, term: Term) -> Bits {
        Bits::narrow(&self.search.terms, term)
    }

    fn note(&mut self, operation: Operation) {
        let approximated = [Unary::Sqrt, Unary::Exp2, Unary::Log2, Unary::Sin, Unary::Cos];
        self.rounds |= match operation {
            Operation::Unary(op, _) => approximated.contains(&op) || matches!(op, Unary::SToF | Unary::UToF),
            Operation::Binary(op, _) => matches!(op, Binary::FAdd | Binary::FMul | Binary::FDiv),
            Operation::Convert { to, .. } => to.kind == Kind::Float,
            Operation::Compare(..) => false,
        };
        self.approximations |= match operation {
            Operation::Unary(op, _) => {
                approximated.iter().position(|&kind| kind == op).map_or(0, |place| 2 << place)
            }
            Operation::Binary(op, _) => u8::from(op == Binary::FDiv),
            _ => 0,
        };
    }

    /// Returns the lanes that still run.
    fn unwind(&mut self, state: &mut State<Self>, mut running: Mask, trip: &mut Trip<'_, Self>) -> Mask {
        let Unwinding { trips, spare, mut free } = self.setup.unwinding;
        let mut made = 0;
        while running != Mask::NONE
            && self.search.check().is_ok()
            && (made < trips || made - trips < spare && self.and(running, self.setup.care) != Mask::NONE)
        {
            let back = trip(self, state, running);
            let back = self.and(back, self.followed);
            if back == running && free > 0 {
                free -= 1;
            } else {
                made += 1;
            }
            running = back;
        }
        running
    }
}

impl Domain for Symbolic<'_, '_> {
    type Word = Bits;
    type Mask = Mask;

    const ALL: Mask = Mask::ALL;
    const NONE: Mask = Mask::NONE;

    fn and(&mut self, a: Mask, b: Mask) -> Mask {
        self.terms().masks.and(a, b)
    }

    fn or(&mut self, a: Mask, b: Mask) -> Mask {
        self.terms().masks.or(a, b)
    }

    fn not(&mut self, a: Mask) -> Mask {
        !a
    }

    /// Where every float is compared, asking which are exact would only add conditions.
    fn shakes(&self) -> bool {
        self.setup.floats == Floats::All
    }

    fn focus(&mut self, lanes: Mask) {
        self.focus = self.followed(lanes);
    }

    fn followed(&mut self, lanes: Mask) -> Mask {
        self.and(lanes, self.followed)
    }

    fn discard(&mut self, lanes: Mask) {
        if self.setup.kills {
            self.followed = self.without(self.followed, lanes);
        }
    }

    fn constant(&mut self, bits: u32) -> Bits {
        let term = self.terms().constant(bits);
        self.narrow(term)
    }

    fn unary(&mut self, op: Unary, a: &Bits) -> Bits {
        self.note(Operation::Unary(op, Width::Bits32));
        let a = self.read(a);
        let term = self.terms().unary(op, a);
        self.result(term)
    }

    fn binary(&mut self, op: Binary, a: &Bits, b: &Bits) -> Bits {
        self.note(Operation::Binary(op, Width::Bits32));
        let (a, b) = (self.read(a), self.read(b));
        let term = self.terms().binary(op, a, b);
        self.result(term)
    }

    fn compare(&mut self, op: Compare, a: &Bits, b: &Bits) -> Mask {
        let (a, b) = (self.read(a), self.read(b));
        if let Some(cutter) = &mut self.setup.cutter {
            let operands = [a, b].map(|low| [low, self.search.terms.zero()]);
            cutter.note_comparison(Comparison { op, width: Width::Bits32, operands });
        }
        match &mut self.setup.merger {
            Some(merger) => merger.test(self.search, op, [a, b], self.focus),
            None => self.terms().compare(op, a, b),
        }
    }

    fn select(&mut self, mask: Mask, then: &Bits, otherwise: &Bits) -> Bits {
        let focus = self.focus;
        Bits([0, 1].map(|half| {
            if half == 1 && then.0[1] == otherwise.0[1] {
                return then.0[1];
            }
            let [then, otherwise] = [then, otherwise].map(|it| self.read_within(&it.0[half], focus));
            let term = self.terms().select(mask, then, otherwise, focus);
            self.result(term).low()
        }))
    }

    fn operate(&mut self, operation: Operation, a: &Bits, b: &Bits) -> Bits {
        self.note(operation);
        let [a, b] = [a, b].map(|operand| operand.0.map(|half| self.read_within(&half, self.focus)));
        if let (Some(cutter), Operation::Compare(op, width)) = (&mut self.setup.cutter, operation) {
            cutter.note_comparison(Comparison { op, width, operands: [a, b] });
        }
        Bits(self.terms().operate(operation, a, b).map(|half| self.result(half).low()))
    }

    fn join(&mut self, low: &Bits, high: &Bits) -> Bits {
        Bits([low.low(), high.low()])
    }

    fn halves(&mut self, a: &Bits) -> [Bits; 2] {
        a.0.map(|half| Bits([half, Word::Term(self.terms().zero())]))
    }

    fn assign(&mut self, mask: Mask, target: &mut Bits, value: &Bits) {
        let care = self.and(mask, self.focus);
        for (target, value) in target.0.iter_mut().zip(&value.0) {
            if care != Mask::NONE && target != value {
                let value = self.read_within(value, care);
                *target = self.terms().store(mask, value, *target);
            }
        }
    }

    fn known(&mut self, word: &Bits, mask: Mask) -> Option<u32> {
        let lanes = self.and(mask, self.focus);
        let term = self.terms().read(word.low(), lanes);
        self.terms().as_constant(term)
    }

    fn environment(&self) -> &Environment {
        self.environment
    }

    fn uniform(&mut self, view: View, word: u32) -> Bits {
        let term = self.terms().unknown(Unknown::Uniform(view, word));
        self.narrow(term)
    }

    fn input(&mut self, slot: Slot, component: usize) -> Bits {
        let (environment, stage) = (self.environment, self.interface.stage);
        let terms = self.terms();
        let term = match slot {
            Slot::FrontFace => {
                let free = terms.unknown(Unknown::Varying(slot, 0));
                let (faces, [front, back]) = (terms.is_set(free), [u32::MAX, 0].map(|it| terms.constant(it)));
                terms.select(faces, front, back, Mask::ALL)
            }
            _ if slot.is_filled() || matches!(slot, Slot::InstanceId | Slot::PrimitiveId) => {
                terms.unknown(Unknown::Varying(slot, component))
            }
            _ => terms.table(|_, lane| environment.input(stage, slot, component, lane as u32)),
        };
        self.narrow(term)
    }

    fn load(&mut self, mask: Mask, view: View, address: &Bits) -> Value<Self> {
        let lanes = self.followed(mask);
        if self.interface.resource(view).0.shape != Shape::Constants {
            return self.load_word(lanes, view, &address.low());
        }
        let mut value = Value::new(self.constant(0));
        for (word, lanes) in self.split(address, lanes, self.environment.contents(view).words.len() as u32) {
            let uniform = self.uniform(view, word);
            self.assign(lanes, &mut value.bits, &uniform);
        }
        value
    }

    fn store(&mut self, mask: Mask, view: View, address: &Bits, value: &Value<Self>) {
        let lanes = self.followed(mask);
        self.store_word(lanes, view, &address.low(), value);
    }

    fn count(&mut self, mask: Mask, view: View, goes_up: bool) -> Value<Self> {
        let lanes = self.followed(mask);
        self.take_ticket(lanes, view, goes_up)
    }

    fn sample(&mut self, request: &Request<'_, Self>) -> [Value<Self>; 4] {
        self.texel(request)
    }

    fn exchange(&mut self, meeting: &Meeting<'_, Self>) -> SmallVec<[Value<Self>; 4]> {
        self.ask_others(meeting)
    }

    fn update(
        &mut self,
        mask: Mask,
        view: View,
        address: &Bits,
        update: &Update<'_, Self>,
    ) -> SmallVec<[Value<Self>; 4]> {
        let lanes = self.followed(mask);
        self.update_with_others(lanes, view, address, update)
    }

    /// Nothing is known of who else is here.
    fn present(&mut self, _lanes: Mask) -> Mask {
        Mask::NONE
    }

    fn stays_small(&mut self, op: Binary, a: &Bits, b: &Bits) -> bool {
        let (a, b, focus) = (self.read(a), self.read(b), self.focus);
        self.terms().stays_small(op, a, b, focus)
    }

    fn waypoint(&mut self, point: usize, state: &mut State<Self>, lanes: Mask) -> Mask {
        cut::pass(self, point, state, lanes)
    }

    fn iterate(
        &mut self,
        site: usize,
        state: &mut State<Self>,
        entering: Mask,
        trip: &mut Trip<'_, Self>,
    ) -> Mask {
        let entering = self.and(entering, self.followed);
        if entering == Mask::NONE {
            return Mask::NONE;
        }
        let outer = self.turn.take();
        let running = if self.setup.cutter.as_ref().is_some_and(|cutter| cutter.cuts(site)) {
            cut::summarise(self, site, state, entering, trip)
        } else {
            let running = self.unwind(state, entering, trip);
            if let Some(cutter) = self.setup.cutter.as_mut().filter(|_| running != Mask::NONE) {
                cutter.overran = Some(site);
            }
            running
        };
        self.turn = outer;
        self.followed = self.without(self.followed, running);
        running
    }
}
