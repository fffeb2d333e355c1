//! The domain of one group of more than 64 threads that see each other. It does in parts what [`Lanes`] does.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{LANES, Lanes, Word, sample};
use crate::ops::{Binary, Compare, Unary};
use crate::{
    Barrier, Domain, Environment, Format, Landmark, Meeting, Operation, Request, Resource, Slot, Split,
    State, Trip, Update, Value, View, Wide,
};

pub struct Crowd {
    pub(crate) lanes: Lanes,
    parts: usize,
    awake: Wide,
    pub(crate) wrote: Wide,
    pub(crate) approximated: Wide,
}

/// A word for each part, or one for all.
type Words = Rc<[Word]>;

fn part(words: &Words, part: usize) -> &Word {
    &words[part.min(words.len() - 1)]
}

impl Value<Crowd> {
    /// The 64 lanes with this number.
    pub fn part(&self, number: usize) -> Value<Lanes> {
        let [unset, poison, inexact] =
            [&self.unset, &self.poison, &self.inexact].map(|lanes| lanes.0[number]);
        Value { bits: part(&self.bits, number).clone(), unset, poison, inexact }
    }

    fn from_parts<'a>(parts: impl Iterator<Item = &'a Value<Lanes>> + Clone) -> Self {
        let lanes = |of: fn(&Value<Lanes>) -> u64| Wide::from_parts(parts.clone().map(of));
        Self {
            unset: lanes(|it| it.unset),
            poison: lanes(|it| it.poison),
            inexact: lanes(|it| it.inexact),
            bits: parts.map(|it| it.bits.clone()).collect(),
        }
    }
}

fn parts_of(values: &[Value<Crowd>], part: usize) -> Vec<Value<Lanes>> {
    values.iter().map(|value| value.part(part)).collect()
}

impl Crowd {
    pub(crate) fn new(lanes: Lanes) -> Self {
        Self { lanes, parts: 1, awake: Wide::NONE, wrote: Wide::NONE, approximated: Wide::NONE }
    }

    /// Turns to another group, and gives the lanes that have a thread.
    pub(crate) fn start(&mut self, first: u32, count: usize) -> Wide {
        self.lanes.start(first, count);
        (self.parts, self.awake) = (count.div_ceil(LANES), (0..count).collect());
        (self.wrote, self.approximated) = (Wide::NONE, Wide::NONE);
        self.awake
    }

    /// As [`Lanes::ignore`].
    pub fn ignore(&mut self, lanes: Wide) {
        self.awake = self.awake & !lanes;
    }

    /// For each 64 lanes, the invocation in the first and those that are awake.
    pub fn parts(&self) -> impl Iterator<Item = (u32, u64)> + use<> {
        (self.lanes.team.first..).step_by(LANES).zip(self.awake.0).take(self.parts)
    }

    fn in_parts<T>(&mut self, mut run: impl FnMut(&mut Lanes, usize) -> T) -> Vec<T> {
        let parts = self.parts();
        let each = |(part, (first, awake)): (usize, _)| {
            (self.lanes.first, self.lanes.awake) = (first, awake);
            let result = run(&mut self.lanes, part);
            self.wrote.0[part] |= std::mem::take(&mut self.lanes.wrote);
            self.approximated.0[part] |= std::mem::take(&mut self.lanes.approximated);
            result
        };
        parts.enumerate().map(each).collect()
    }

    fn value(&mut self, run: impl FnMut(&mut Lanes, usize) -> Value<Lanes>) -> Value<Self> {
        Value::from_parts(self.in_parts(run).iter())
    }

    #[inline(never)]
    fn zip(&mut self, a: &Words, b: &Words, run: &dyn Fn(&mut Lanes, &Word, &Word) -> Word) -> Words {
        (0..a.len().max(b.len())).map(|k| run(&mut self.lanes, part(a, k), part(b, k))).collect()
    }
}

impl Domain for Crowd {
    type Word = Words;
    type Mask = Wide;

    const ALL: Wide = Wide::ALL;
    const NONE: Wide = Wide::NONE;

    #[inline(never)]
    fn and(&mut self, a: Wide, b: Wide) -> Wide {
        a & b
    }

    #[inline(never)]
    fn or(&mut self, a: Wide, b: Wide) -> Wide {
        a | b
    }

    #[inline(never)]
    fn not(&mut self, a: Wide) -> Wide {
        !a
    }

    fn followed(&mut self, lanes: Wide) -> Wide {
        if self.lanes.watch.step() { Wide::NONE } else { lanes }
    }

    fn keeps_trail(&self) -> bool {
        self.lanes.keeps_trail()
    }

    fn reach(&mut self, landmark: Landmark, lanes: Wide) {
        if let Some(trail) = self.lanes.trail.as_mut().filter(|_| lanes & self.awake != Wide::NONE) {
            trail.note(landmark, u64::MAX);
        }
    }

    fn shakes(&self) -> bool {
        self.lanes.shakes()
    }

    fn hold(&mut self, is_held: bool) {
        self.lanes.hold(is_held);
    }

    fn blur(&mut self, format: Format, a: &Words, slack: &Words) -> Words {
        self.zip(a, slack, &|lanes, a, slack| lanes.blur(format, a, slack))
    }

    fn trace(&mut self, mask: Wide, word: &Words) {
        if self.shakes() {
            self.in_parts(|lanes, k| lanes.trace(mask.0[k], part(word, k)));
        }
    }

    fn constant(&mut self, bits: u32) -> Words {
        Rc::new([bits.into()])
    }

    fn unary(&mut self, op: Unary, a: &Words) -> Words {
        self.zip(a, a, &|lanes, a, _| lanes.unary(op, a))
    }

    fn binary(&mut self, op: Binary, a: &Words, b: &Words) -> Words {
        self.zip(a, b, &|lanes, a, b| lanes.binary(op, a, b))
    }

    /// The parts that have no thread do as the last.
    fn compare(&mut self, op: Compare, a: &Words, b: &Words) -> Wide {
        let count = a.len().max(b.len());
        let mut holds = Wide::from_parts((0..count).map(|k| part(a, k).compare(op, part(b, k))));
        let last = holds.0[count - 1];
        holds.0[count..].fill(last);
        holds
    }

    fn select(&mut self, mask: Wide, then: &Words, otherwise: &Words) -> Words {
        (0..self.parts).map(|k| self.lanes.select(mask.0[k], part(then, k), part(otherwise, k))).collect()
    }

    fn operate(&mut self, operation: Operation, a: &Words, b: &Words) -> Words {
        self.zip(a, b, &|lanes, a, b| lanes.operate(operation, a, b))
    }

    fn join(&mut self, low: &Words, high: &Words) -> Words {
        self.zip(low, high, &|lanes, low, high| lanes.join(low, high))
    }

    fn halves(&mut self, a: &Words) -> [Words; 2] {
        [0, 1].map(|half| self.zip(a, a, &|lanes, a, _| lanes.halves(a)[half].clone()))
    }

    fn known(&mut self, word: &Words, mask: Wide) -> Option<u32> {
        let lane = mask.first()?;
        let first = part(word, lane / LANES).lane(lane % LANES);
        let own = self.constant(first);
        (mask & !self.compare(Compare::Eq, word, &own) == Wide::NONE).then_some(first)
    }

    fn split(&mut self, word: &Words, mut mask: Wide, limit: u32) -> Split<Self> {
        let mut groups = Split::<Self>::new();
        while let Some(lane) = mask.first() {
            let value = part(word, lane / LANES).lane(lane % LANES);
            let own = self.constant(value);
            let lanes = mask & self.compare(Compare::Eq, word, &own);
            groups.extend((value < limit).then_some((value, lanes)));
            mask = mask & !lanes;
        }
        groups
    }

    fn environment(&self) -> &Environment {
        &self.lanes.environment
    }

    fn input(&mut self, slot: Slot, component: usize) -> Words {
        self.in_parts(|lanes, _| lanes.input(slot, component)).into()
    }

    fn uniform(&mut self, view: View, word: u32) -> Words {
        Rc::new([self.lanes.uniform(view, word)])
    }

    fn load(&mut self, mask: Wide, view: View, address: &Words) -> Value<Self> {
        self.value(|lanes, k| lanes.load(mask.0[k], view, part(address, k)))
    }

    fn store(&mut self, mask: Wide, view: View, address: &Words, value: &Value<Self>) {
        self.in_parts(|lanes, k| lanes.store(mask.0[k], view, part(address, k), &value.part(k)));
    }

    fn load_short(&mut self, mask: Wide, view: View, address: &Words) -> Value<Self> {
        self.value(|lanes, k| lanes.load_short(mask.0[k], view, part(address, k)))
    }

    fn store_short(&mut self, mask: Wide, view: View, address: &Words, value: &Value<Self>) {
        self.in_parts(|lanes, k| lanes.store_short(mask.0[k], view, part(address, k), &value.part(k)));
    }

    fn count(&mut self, mask: Wide, view: View, goes_up: bool) -> Value<Self> {
        self.value(|lanes, k| lanes.count(mask.0[k], view, goes_up))
    }

    fn sample(&mut self, request: &Request<'_, Self>) -> [Value<Self>; 4] {
        if let Some(texel) = sample::with_gradients(self, request) {
            return texel;
        }
        let Request { access, resource, view, sampler, operands, width, mask } = *request;
        let texels = self.in_parts(|lanes, k| {
            let own: Vec<_> = operands.iter().map(|(role, values)| (*role, parts_of(values, k))).collect();
            let operands: Vec<_> = own.iter().map(|(role, values)| (*role, &values[..])).collect();
            lanes.sample_each(&Request {
                access,
                resource,
                view,
                sampler,
                operands: &operands,
                width,
                mask: mask.0[k],
            })
        });
        std::array::from_fn(|channel| Value::from_parts(texels.iter().map(|texel| &texel[channel])))
    }

    fn share(&mut self, memory: &Resource) -> View {
        self.lanes.share(memory)
    }

    fn update(
        &mut self,
        mask: Wide,
        view: View,
        address: &Words,
        update: &Update<'_, Self>,
    ) -> SmallVec<[Value<Self>; 4]> {
        let olds = self.in_parts(|lanes, k| {
            let (value, reference) = (&parts_of(update.value, k), &parts_of(update.reference, k));
            let own = Update { atomic: update.atomic, value, reference, is_wanted: update.is_wanted };
            lanes.update(mask.0[k], view, part(address, k), &own)
        });
        (0..update.value.len()).map(|word| Value::from_parts(olds.iter().map(|old| &old[word]))).collect()
    }

    fn barrier(&mut self, barrier: Barrier, mask: Wide) -> Wide {
        self.lanes.meet(barrier, mask, self.awake)
    }

    fn exchange(&mut self, meeting: &Meeting<'_, Self>) -> SmallVec<[Value<Self>; 4]> {
        let column = |value: &Value<Self>| {
            (0..self.parts).flat_map(|k| value.part(k).shares().collect::<Vec<_>>()).collect()
        };
        let operands: Vec<_> = meeting.operands.iter().map(column).collect();
        let results =
            self.lanes.team.exchange(meeting, [self.awake, meeting.mask, meeting.helpers], &operands);
        let parts =
            results.iter().map(|column| column.chunks(LANES).map(Value::from_shares).collect::<Vec<_>>());
        parts.map(|parts| Value::from_parts(parts.iter())).collect()
    }

    fn present(&mut self, lanes: Wide) -> Wide {
        lanes & self.awake
    }

    fn iterate(
        &mut self,
        _site: usize,
        state: &mut State<Self>,
        entering: Wide,
        trip: &mut Trip<'_, Self>,
    ) -> Wide {
        let (mut running, mut abandoned) = (entering, Wide::NONE);
        loop {
            if running != Wide::NONE && self.lanes.runs_out() {
                self.ignore(running);
            }
            abandoned |= running & !self.awake;
            running = self.followed(running & self.awake);
            if running == Wide::NONE {
                return abandoned;
            }
            self.lanes.trips += 1;
            running = trip(self, state, running);
        }
    }
}
