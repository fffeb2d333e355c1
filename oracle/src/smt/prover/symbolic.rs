//! The domain of terms: one symbolic lane that stands for all 64, with a symbolic constant buffer.

use hlslsmith_hlsl::typed::{Slot, Stage};
use hlslsmith_reference::ops::{Binary, Compare, Unary};
use hlslsmith_reference::{Domain, Lanes, State, Trip, Value};

use super::cut::{self, Cutter};
use super::merge::Merger;
use super::search::Search;
use super::term::{LANES, Mask, Term, Terms, Word};

/// The words of one thread's element of the buffer.
const ELEMENT: usize = 4;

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
}

pub(super) struct Symbolic<'a, 'd> {
    search: &'a mut Search<'d>,
    pub(super) setup: Setup<'a>,
    /// Supplies each lane's inputs.
    lanes: Lanes,
    /// The lanes that have a thread, and have not been given up on or killed.
    pub(super) followed: Mask,
    focus: Mask,
    /// The lane's own element of the buffer.
    pub(super) element: Vec<Value<Self>>,
    /// The lanes that touched any other part of the buffer.
    pub(super) strayed: Mask,
    /// One bit for each kind of operation that has run and that devices only approximate.
    pub(super) approximations: u8,
}

impl<'a, 'd> Symbolic<'a, 'd> {
    pub(super) fn new(search: &'a mut Search<'d>, stage: Stage, setup: Setup<'a>) -> Self {
        let (lanes, terms) = (Lanes::new(stage, &[], 0), &mut search.terms);
        let has_thread = terms.table(std::array::from_fn(|lane| (lanes.awake() >> lane & 1) as u32));
        let (followed, zero) = (terms.is_set(has_thread), Word::Term(terms.constant(0)));
        let element = vec![Value::new(zero); ELEMENT];
        Self {
            search,
            setup,
            lanes,
            followed,
            focus: followed,
            element,
            strayed: Mask::NONE,
            approximations: 0,
        }
    }

    pub(super) fn terms(&mut self) -> &mut Terms {
        &mut self.search.terms
    }

    fn read(&mut self, word: &Word) -> Term {
        self.read_within(word, self.focus)
    }

    fn read_within(&mut self, word: &Word, lanes: Mask) -> Term {
        if lanes == Mask::NONE {
            return self.terms().constant(0);
        }
        let term = self.terms().read(*word, lanes);
        self.setup.merger.as_mut().map_or(term, |merger| merger.word(self.search, term, lanes))
    }

    fn result(&mut self, term: Term) -> Word {
        Word::Term(self.read(&Word::Term(term)))
    }

    /// For each word of the lane's own element, the lanes of `mask` that `address` names it in.
    fn own_words(&mut self, mask: Mask, address: &Word) -> [Mask; ELEMENT] {
        let mask = self.and(mask, self.focus);
        let words = std::array::from_fn(|word| {
            let own =
                self.terms().table(std::array::from_fn::<_, LANES, _>(|lane| (lane * ELEMENT + word) as u32));
            let is_own = self.compare(Compare::Eq, address, &Word::Term(own));
            self.and(mask, is_own)
        });
        let strayed = words.iter().fold(mask, |rest, &own| self.without(rest, own));
        self.strayed = self.or(self.strayed, strayed);
        words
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
    type Word = Word;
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

    fn constant(&mut self, bits: u32) -> Word {
        Word::Term(self.terms().constant(bits))
    }

    fn unary(&mut self, op: Unary, a: &Word) -> Word {
        let approximated = [Unary::Sqrt, Unary::Exp2, Unary::Log2, Unary::Sin, Unary::Cos];
        self.approximations |= approximated.iter().position(|&kind| kind == op).map_or(0, |place| 2 << place);
        let a = self.read(a);
        let term = self.terms().unary(op, a);
        self.result(term)
    }

    fn binary(&mut self, op: Binary, a: &Word, b: &Word) -> Word {
        self.approximations |= u8::from(op == Binary::FDiv);
        let (a, b) = (self.read(a), self.read(b));
        let term = self.terms().binary(op, a, b);
        self.result(term)
    }

    fn compare(&mut self, op: Compare, a: &Word, b: &Word) -> Mask {
        let (a, b) = (self.read(a), self.read(b));
        match &mut self.setup.merger {
            Some(merger) => merger.test(self.search, op, [a, b], self.focus),
            None => self.terms().compare(op, a, b),
        }
    }

    fn select(&mut self, mask: Mask, then: &Word, otherwise: &Word) -> Word {
        let (then, otherwise, focus) = (self.read(then), self.read(otherwise), self.focus);
        let term = self.terms().select(mask, then, otherwise, focus);
        self.result(term)
    }

    fn assign(&mut self, mask: Mask, target: &mut Word, value: &Word) {
        let care = self.and(mask, self.focus);
        if care != Mask::NONE && target != value {
            let value = self.read_within(value, care);
            *target = self.terms().store(mask, value, *target);
        }
    }

    fn known(&mut self, word: &Word, mask: Mask) -> Option<u32> {
        let lanes = self.and(mask, self.focus);
        let term = self.terms().read(*word, lanes);
        self.terms().as_constant(term)
    }

    fn uniform(&mut self, word: u32) -> Word {
        Word::Term(self.terms().unknown(super::term::Unknown::Uniform(word)))
    }

    fn input(&mut self, slot: Slot, component: usize) -> Word {
        let input = self.lanes.input(slot, component);
        Word::Term(self.terms().table(std::array::from_fn(|lane| input.lane(lane))))
    }

    fn load(&mut self, mask: Mask, address: &Word) -> Value<Self> {
        let mut value = Value::unset(self);
        for (word, lanes) in self.own_words(mask, address).into_iter().enumerate() {
            let stored = self.element[word].clone();
            value.assign(self, lanes, &stored);
        }
        value
    }

    fn store(&mut self, mask: Mask, address: &Word, value: &Value<Self>) {
        for (word, lanes) in self.own_words(mask, address).into_iter().enumerate() {
            let mut stored = self.element[word].clone();
            stored.assign(self, lanes, value);
            self.element[word] = stored;
        }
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
        let running = if self.setup.cutter.as_ref().is_some_and(|cutter| cutter.cuts(site)) {
            cut::summarise(self, site, state, entering, trip)
        } else {
            let running = self.unwind(state, entering, trip);
            if let Some(cutter) = self.setup.cutter.as_mut().filter(|_| running != Mask::NONE) {
                cutter.overran = Some(site);
            }
            running
        };
        self.followed = self.without(self.followed, running);
        running
    }
}
