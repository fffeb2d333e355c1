//! Resources as one lane sees them.
//!
//! What a resource starts with is an unknown function of the address, and a load looks through the lane's stores
//! before it. To compare all of memory, each side also keeps the word at a *probe*: an address that may be any. That
//! word is a cell like any other, so what induction shows of it holds of every word.

use hlslsmith_machine::ops::Binary;
use hlslsmith_machine::{Access, Arithmetic, Domain, Place, Request, Role, Shape, Value, View};

use super::cut::{Held, PARTS, Variable, loosen};
use super::gap::Gap;
use super::symbolic::{Bits, Symbolic};
use super::term::{Function, Mask, Term, Terms, Unknown, Word};

// The cells of a view.
const PROBED: usize = 0;
/// What the lane has added to the counter.
const ADDED: usize = 1;
/// How often it has used the counter.
const TICKETS: usize = 2;
const CELLS: usize = 3;

/// A view that can be written.
pub(super) struct Stored<'a, 'd> {
    view: View,
    probe: Term,
    pub(super) cells: [Value<Symbolic<'a, 'd>>; CELLS],
    /// Each with the lanes that it happened in.
    events: Vec<(Mask, Event)>,
}

#[derive(Clone, Copy)]
enum Event {
    Store {
        address: Term,
        value: [Held; PARTS],
    },
    /// At the head of a loop, one part of every word gave way to a guess.
    Forget {
        part: usize,
        variable: Variable,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Touch {
    pub(super) view: View,
    pub(super) writes: bool,
    pub(super) address: Term,
    pub(super) lanes: Mask,
}

impl<'a, 'd> Stored<'a, 'd> {
    pub(super) fn new(terms: &mut Terms, view: View) -> Self {
        let (probe, zero) = (terms.unknown(Unknown::Probe(view)), terms.constant(0));
        let cells = [terms.apply(Function::Contents(view), &[probe]), zero, zero];
        Self {
            view,
            probe,
            cells: cells.map(|term| Value::new(Bits::narrow(terms, term))),
            events: Vec::new(),
        }
    }

    /// What the two sides must agree on.
    pub(super) fn results(&self) -> [(Place, Vec<Value<Symbolic<'a, 'd>>>); 2] {
        let (probed, counter) = self.cells.split_at(ADDED);
        [(Place::View(self.view), probed.to_vec()), (Place::Counter(self.view), counter.to_vec())]
    }
}

/// `new` in `lanes`, and `old` in the others.
fn overwrite(terms: &mut Terms, lanes: Mask, old: [Held; PARTS], new: [Held; PARTS]) -> [Held; PARTS] {
    std::array::from_fn(|part| match (old[part], new[part]) {
        (old, new) if old == new || lanes == Mask::NONE => old,
        (Held::Word(old), Held::Word(Word::Term(new))) => Held::Word(terms.store(lanes, new, old)),
        (Held::Mask(old), Held::Mask(new)) => Held::Mask(terms.masks.select(lanes, new, old)),
        _ => unreachable!("a value that is stored has been read"),
    })
}

impl Symbolic<'_, '_> {
    fn index_of(&self, view: View) -> Option<usize> {
        self.stored.iter().position(|stored| stored.view == view)
    }

    pub(super) fn load_word(&mut self, lanes: Mask, view: View, address: &Word) -> Value<Self> {
        let address = self.read_within(address, lanes);
        let first = self.terms().apply(Function::Contents(view), &[address]);
        let first = Value::new(self.narrow(first));
        let Some(index) = self.index_of(view).filter(|_| lanes != Mask::NONE) else { return first };
        self.touches.push(Touch { view, writes: false, address, lanes });
        let (mut reaching, mut open) = (Vec::new(), lanes);
        for number in (0..self.stored[index].events.len()).rev() {
            let ((mut affected, event), terms) = (self.stored[index].events[number], self.terms());
            if terms.masks.and(affected, open) == Mask::NONE {
                continue;
            }
            if let Event::Store { address: written, .. } = event {
                let is_there = terms.coincide(written, address);
                affected = terms.masks.and(affected, is_there);
                open = terms.masks.and(open, !affected);
            }
            reaching.push((affected, event));
        }
        let (mut parts, terms) = (Held::parts(&first), self.terms());
        for (affected, event) in reaching.into_iter().rev() {
            match event {
                Event::Store { value, .. } => parts = overwrite(terms, affected, parts, value),
                Event::Forget { part, variable } => {
                    parts[part] = loosen(terms, parts[part], variable, affected, Some(address));
                }
            }
        }
        Held::value(&parts)
    }

    pub(super) fn store_word(&mut self, lanes: Mask, view: View, address: &Word, value: &Value<Self>) {
        let Some(index) = self.index_of(view).filter(|_| lanes != Mask::NONE) else {
            self.trespassed = self.or(self.trespassed, lanes);
            return;
        };
        let (address, bits) = (self.read_within(address, lanes), self.read_within(&value.bits.low(), lanes));
        let value = Held::parts(&Value { bits: self.narrow(bits), ..*value });
        self.touches.push(Touch { view, writes: true, address, lanes });
        self.stored[index].events.push((lanes, Event::Store { address, value }));
        let (probe, old) = (self.stored[index].probe, Held::parts(&self.stored[index].cells[PROBED]));
        let is_probed = self.terms().coincide(address, probe);
        let lanes = self.and(lanes, is_probed);
        self.stored[index].cells[PROBED] = Held::value(&overwrite(self.terms(), lanes, old, value));
    }

    /// Notes that a part of the views' cells gives way to `variable`. If it stands for memory, returns its probe.
    pub(super) fn forget(&mut self, part: usize, variable: Variable, lanes: Mask) -> Option<Term> {
        let (stored, cell) = (self.stored.get_mut(part / PARTS / CELLS)?, part / PARTS % CELLS);
        (cell == PROBED).then(|| {
            stored.events.push((lanes, Event::Forget { part: part % PARTS, variable }));
            stored.probe
        })
    }

    pub(super) fn take_ticket(&mut self, lanes: Mask, view: View, goes_up: bool) -> Value<Self> {
        let Some(index) = self.index_of(view) else {
            self.trespassed = self.or(self.trespassed, lanes);
            return Value::unset(self);
        };
        self.unordered.push((Gap::Counted(view), lanes));
        let before = self.stored[index].cells[TICKETS].bits;
        let before = self.read(&before);
        for (cell, step) in [(ADDED, if goes_up { 1 } else { u32::MAX }), (TICKETS, 1)] {
            let mut bits = self.stored[index].cells[cell].bits;
            let stepped = self.with_constant(Binary::Add, &bits, step);
            self.assign(lanes, &mut bits, &stepped);
            self.stored[index].cells[cell].bits = bits;
        }
        let ticket = self.terms().apply(Function::Ticket { view, goes_up }, &[before]);
        Value::new(self.narrow(ticket))
    }

    /// A sample or a gather, as an unknown function of the operands that it heeds.
    pub(super) fn texel(&mut self, request: &Request<'_, Self>) -> [Value<Self>; 4] {
        let (shape, has) = (request.resource.shape, |role| !request.operand(role).is_empty());
        let axes = if let Shape::Texels { dimension, .. } = shape { dimension.axes() } else { 1 };
        let widths = [
            (Role::Address, shape.coordinates()),
            (Role::Offset, axes),
            (Role::Across, axes),
            (Role::Down, axes),
        ];
        let scalars = [Role::Level, Role::Bias, Role::Least, Role::Reference].map(|role| (role, 1));
        let mut arguments = Vec::new();
        for (role, width) in widths.into_iter().chain(scalars) {
            for component in 0..width.into() {
                let word =
                    request.operand(role).get(component).map_or_else(|| self.constant(0), |it| it.bits);
                arguments.push(self.read(&word));
            }
        }
        // Any other operand that is missing means the same as a zero.
        let roles =
            [Role::Level, Role::Across, Role::Reference].map(|role| u16::from(has(role)) << role as u16);
        let is_derived = request.access == Access::Sample
            && !has(Role::Level)
            && !has(Role::Across)
            && request.depends_on_level(self.environment());
        let derived = if is_derived { self.followed(request.mask) } else { Mask::NONE };
        self.derived = self.or(self.derived, derived);
        let (access, views) = (request.access, [Some(request.view), request.sampler]);
        let (kind, roles) = (request.resource.element[0], roles.into_iter().sum());
        std::array::from_fn(|channel| {
            let term = self
                .terms()
                .apply(Function::Texel { access, views, shape, kind, roles, channel }, &arguments);
            Value { inexact: derived, ..Value::new(self.narrow(term)) }
        })
    }
}
