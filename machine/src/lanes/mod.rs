//! The domain of 64 concrete invocations: pixels or vertices of a draw, or threads of a dispatch.

mod crowd;
mod packed;
mod rows;
mod sample;
mod shake;
mod together;
mod vectors;
mod watch;
mod word;

use std::sync::Arc;

use smallvec::SmallVec;

pub use self::crowd::Crowd;
pub use self::packed::Word;
pub(crate) use self::shake::Shaker;
pub use self::watch::Interrupt;
use self::watch::Watch;
use crate::memory::Memory;
use crate::ops::{Binary, Compare, Unary};
use crate::team::Team;
use crate::{
    Barrier, Domain, Environment, Format, Interface, Landmark, Meeting, Operation, Request, Resource, Slot,
    Split, Stage, State, Trail, Trip, Update, Value, View, Visit, Width,
};

/// The width and height of a case's draw.
pub const SIDE: usize = 8;
pub const LANES: usize = SIDE * SIDE;

pub struct Lanes {
    stage: Stage,
    environment: Arc<Environment>,
    pub(crate) memory: Memory,
    pub(crate) team: Team,
    /// Pixels without coverage are helpers.
    has_helpers: bool,
    /// The invocation in lane 0.
    first: u32,
    /// Lanes that take part in loops and in resources.
    awake: u64,
    /// Lanes that have stored to a resource.
    pub(crate) wrote: u64,
    /// Lanes that chose a texel or a level more finely than a device must.
    pub(crate) approximated: u64,
    /// Some lane blended texels.
    pub(crate) has_blended: bool,
    pub(crate) shaker: Option<Box<Shaker>>,
    pub(crate) trail: Option<Box<Trail>>,
    fuel: u64,
    trips: u64,
    /// The value of `trips` at which the running lanes are given up on.
    deadline: u64,
    watch: Watch,
}

/// The numbers of the lanes in `mask`.
pub(crate) fn each_lane(mask: u64) -> impl Iterator<Item = usize> {
    let rest = |&mask: &u64| Some(mask & (mask - 1)).filter(|&rest| rest != 0);
    std::iter::successors(Some(mask).filter(|&mask| mask != 0), rest)
        .map(|mask| mask.trailing_zeros() as usize)
}

impl Lanes {
    /// `fuel` is the number of loop trips allowed, over all loops.
    pub(crate) fn new(interface: &Interface, environment: &Arc<Environment>, fuel: u64) -> Self {
        Self {
            stage: interface.stage,
            environment: environment.clone(),
            memory: Memory::new(interface, environment),
            team: Team::new(interface, environment),
            has_helpers: interface.stage == Stage::Pixel && interface.needs_quads(),
            first: 0,
            awake: 0,
            wrote: 0,
            approximated: 0,
            has_blended: false,
            shaker: None,
            trail: None,
            fuel,
            trips: 0,
            deadline: fuel,
            watch: Watch::default(),
        }
    }

    /// Turns to `count` other invocations, and gives the lanes that have one.
    pub(crate) fn start(&mut self, first: u32, count: usize) -> u64 {
        self.team.start(first, count);
        self.first = first;
        self.awake = if count < LANES { (1 << count) - 1 } else { u64::MAX };
        (self.wrote, self.approximated, self.trips, self.deadline) = (0, 0, 0, self.fuel);
        self.awake
    }

    pub(crate) fn watch(&mut self, interrupt: &Interrupt) {
        self.watch = Watch::new(interrupt);
    }

    pub(crate) fn was_interrupted(&self) -> bool {
        self.watch.has_fired()
    }

    /// Keeps these lanes out of loops, where they would burn the others' fuel, and out of resources.
    pub fn ignore(&mut self, lanes: u64) {
        self.awake &= !lanes;
    }

    pub(crate) fn steps(&self) -> u64 {
        self.watch.steps()
    }

    #[inline(always)]
    fn shaken(&mut self, operation: Operation, a: &Word, b: &Word, plain: Word) -> Word {
        match &mut self.shaker {
            None => plain,
            Some(shaker) => shaker.shake(operation, a, b, plain),
        }
    }

    pub(crate) fn trips(&self) -> u64 {
        self.trips
    }

    /// Whether the lanes in the running loop must be given up on.
    #[inline]
    fn runs_out(&mut self) -> bool {
        let runs_out = self.trips >= self.deadline;
        if runs_out {
            // The lanes that left this loop may have others to run. Shrinking keeps the total bounded.
            self.fuel /= 2;
            self.deadline = self.trips + self.fuel;
        }
        runs_out
    }

    /// The invocation in lane 0.
    pub fn first(&self) -> u32 {
        self.first
    }

    /// The lanes that have an invocation, and have not been ignored or given up on.
    pub fn awake(&self) -> u64 {
        self.awake
    }
}

impl Domain for Lanes {
    type Word = Word;
    type Mask = u64;

    const ALL: u64 = u64::MAX;
    const NONE: u64 = 0;

    #[inline]
    fn and(&mut self, a: u64, b: u64) -> u64 {
        a & b
    }

    #[inline]
    fn or(&mut self, a: u64, b: u64) -> u64 {
        a | b
    }

    #[inline]
    fn not(&mut self, a: u64) -> u64 {
        !a
    }

    #[inline]
    fn followed(&mut self, lanes: u64) -> u64 {
        if self.watch.step() { 0 } else { lanes }
    }

    #[inline]
    fn keeps_trail(&self) -> bool {
        self.trail.is_some()
    }

    #[inline]
    fn reach(&mut self, landmark: Landmark, lanes: u64) {
        if let Some(trail) = &mut self.trail {
            trail.note(landmark, lanes & self.awake);
        }
    }

    #[inline]
    fn shakes(&self) -> bool {
        self.shaker.is_some()
    }

    fn hold(&mut self, is_held: bool) {
        if let Some(shaker) = &mut self.shaker {
            (shaker.is_held, shaker.has_held) = (is_held, is_held || shaker.has_held);
        }
    }

    fn blur(&mut self, format: Format, a: &Word, slack: &Word) -> Word {
        self.shaker.as_mut().map_or_else(|| a.clone(), |shaker| shaker.blur(format, a, slack))
    }

    #[inline]
    fn trace(&mut self, lanes: u64, word: &Word) {
        if let Some(shaker) = &mut self.shaker {
            shaker.trace(self.first, lanes & self.awake, word);
        }
    }

    #[inline]
    fn constant(&mut self, bits: u32) -> Word {
        bits.into()
    }

    #[inline]
    fn unary(&mut self, op: Unary, a: &Word) -> Word {
        self.shaken(Operation::Unary(op, Width::Bits32), a, a, a.unary(op))
    }

    #[inline(always)]
    fn binary(&mut self, op: Binary, a: &Word, b: &Word) -> Word {
        self.shaken(Operation::Binary(op, Width::Bits32), a, b, a.binary(op, b))
    }

    #[inline]
    fn compare(&mut self, op: Compare, a: &Word, b: &Word) -> u64 {
        a.compare(op, b)
    }

    #[inline]
    fn select(&mut self, mask: u64, then: &Word, otherwise: &Word) -> Word {
        let mut word = otherwise.clone();
        word.assign(mask, then);
        word
    }

    fn operate(&mut self, operation: Operation, a: &Word, b: &Word) -> Word {
        self.shaken(operation, a, b, a.operate(operation, b))
    }

    fn join(&mut self, low: &Word, high: &Word) -> Word {
        Word::from_lanes(|lane| u64::from(high.lane(lane)) << 32 | u64::from(low.lane(lane)))
    }

    fn halves(&mut self, a: &Word) -> [Word; 2] {
        [0, 32].map(|shift| Word::from_lanes(|lane| a.wide_lane(lane) >> shift & u64::from(u32::MAX)))
    }

    #[inline]
    fn assign(&mut self, mask: u64, target: &mut Word, value: &Word) {
        target.assign(mask, value);
    }

    #[inline]
    fn known(&mut self, word: &Word, mask: u64) -> Option<u32> {
        let first = word.lane(each_lane(mask).next()?);
        (mask & !word.compare(Compare::Eq, &first.into()) == 0).then_some(first)
    }

    fn split(&mut self, word: &Word, mut mask: u64, limit: u32) -> Split<Self> {
        let mut groups = Split::<Self>::new();
        while let Some(lane) = each_lane(mask).next() {
            let value = word.lane(lane);
            let lanes = mask & word.compare(Compare::Eq, &value.into());
            if value < limit {
                groups.push((value, lanes));
            }
            mask &= !lanes;
        }
        groups
    }

    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn input(&mut self, slot: Slot, component: usize) -> Word {
        let row: [u32; LANES] = std::array::from_fn(|lane| {
            self.environment.input(self.stage, slot, component, self.first + lane as u32)
        });
        if row == [row[0]; LANES] { row[0].into() } else { row.into() }
    }

    #[inline]
    fn uniform(&mut self, view: View, word: u32) -> Word {
        self.trail.iter_mut().for_each(|trail| _ = trail.uniforms.insert((view, word)));
        self.environment.contents(view).words.get(word as usize).copied().unwrap_or(0).into()
    }

    fn load(&mut self, mask: u64, view: View, address: &Word) -> Value<Self> {
        let words = self.environment.views.get(view.0 as usize).map_or(&[][..], |contents| &contents.words);
        let mut value = self.memory.load(self.first, mask & self.awake, view, address, words);
        value.unset |= self.visit(Visit::Read, mask, view, address, false);
        value
    }

    fn store(&mut self, mask: u64, view: View, address: &Word, value: &Value<Self>) {
        if (view.0 as usize) < self.environment.views.len() {
            self.wrote |= mask & self.awake;
        }
        self.visit(Visit::Write, mask, view, address, false);
        self.memory.store(self.first, mask & self.awake, view, address, value);
    }

    fn load_short(&mut self, mask: u64, view: View, address: &Word) -> Value<Self> {
        let words = &self.environment.contents(view).words;
        let mut value = self.memory.load_short(self.first, mask & self.awake, view, address, words);
        value.unset |= self.visit(Visit::Read, mask, view, address, true);
        value
    }

    fn store_short(&mut self, mask: u64, view: View, address: &Word, value: &Value<Self>) {
        self.wrote |= mask & self.awake;
        self.visit(Visit::Write, mask, view, address, true);
        self.memory.store_short(self.first, mask & self.awake, view, address, value);
    }

    fn count(&mut self, mask: u64, view: View, goes_up: bool) -> Value<Self> {
        Value::new(self.memory.count(self.first, mask & self.awake, view, goes_up))
    }

    fn sample(&mut self, request: &Request<'_, Self>) -> [Value<Self>; 4] {
        sample::with_gradients(self, request).unwrap_or_else(|| self.sample_each(request))
    }

    fn share(&mut self, memory: &Resource) -> View {
        self.memory.share(memory)
    }

    fn update(
        &mut self,
        mask: u64,
        view: View,
        address: &Word,
        update: &Update<'_, Self>,
    ) -> SmallVec<[Value<Self>; 4]> {
        self.update_each(mask & self.awake, view, address, update)
    }

    fn barrier(&mut self, barrier: Barrier, mask: u64) -> u64 {
        self.meet(barrier, mask.into(), self.awake.into()).0[0]
    }

    fn exchange(&mut self, meeting: &Meeting<'_, Self>) -> SmallVec<[Value<Self>; 4]> {
        let operands: SmallVec<[_; 2]> = meeting.operands.iter().map(|it| it.shares().collect()).collect();
        let lanes = [self.awake, meeting.mask, meeting.helpers].map(Into::into);
        self.team
            .exchange(meeting, lanes, &operands)
            .iter()
            .map(|column| Value::from_shares(column))
            .collect()
    }

    fn helpers(&mut self) -> u64 {
        let is_given =
            self.has_helpers && self.environment.varyings.iter().any(|(slot, _)| *slot == Slot::Coverage);
        if is_given { self.input(Slot::Coverage, 0).compare(Compare::Eq, &0.into()) } else { 0 }
    }

    fn present(&mut self, lanes: u64) -> u64 {
        lanes & self.awake
    }

    fn iterate(
        &mut self,
        _site: usize,
        state: &mut State<Self>,
        entering: u64,
        trip: &mut Trip<'_, Self>,
    ) -> u64 {
        let (mut running, mut abandoned) = (entering, 0);
        loop {
            if running != 0 && self.runs_out() {
                self.ignore(running);
            }
            abandoned |= running & !self.awake;
            running = self.followed(running & self.awake);
            if running == 0 {
                return abandoned;
            }
            self.trips += 1;
            running = trip(self, state, running);
        }
    }
}
