//! The domain of 64 concrete invocations: the 8x8 pixels of a draw, or the threads of one group.

mod buffer;
mod packed;
mod rows;
mod vectors;
mod watch;
mod word;

use hlslsmith_hlsl::typed::{Slot, Stage};

use self::buffer::Buffer;
pub use self::packed::Word;
pub use self::watch::Interrupt;
use self::watch::Watch;
use crate::ops::{Binary, Compare, Unary};
use crate::{Domain, Split, State, Trip, Value};

/// The width and height of a draw.
pub const SIDE: usize = 8;
pub const LANES: usize = SIDE * SIDE;

pub struct Lanes {
    stage: Stage,
    constants: Vec<u32>,
    inputs: Vec<(Slot, usize, Word)>,
    buffer: Buffer,
    /// Lanes that take part in loops and in the buffer.
    awake: u64,
    fuel: u64,
    trips: u64,
    /// The value of `trips` at which the running lanes are given up on.
    deadline: u64,
    watch: Watch,
}

/// The lanes that have a pixel or a thread.
pub(crate) fn threads(stage: Stage) -> u64 {
    let Stage::Compute { threads } = stage else { return u64::MAX };
    let count = threads.iter().fold(1u32, |count, &side| count.saturating_mul(side));
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

/// The numbers of the lanes in `mask`.
pub(crate) fn each_lane(mask: u64) -> impl Iterator<Item = usize> {
    let rest = |&mask: &u64| Some(mask & (mask - 1)).filter(|&rest| rest != 0);
    std::iter::successors(Some(mask).filter(|&mask| mask != 0), rest)
        .map(|mask| mask.trailing_zeros() as usize)
}

impl Lanes {
    /// A case's draw or dispatch. Missing constants are zero, and so is the buffer of 64 four-word elements.
    /// `fuel` is the number of loop trips allowed, over all loops.
    pub fn new(stage: Stage, constants: &[u32], fuel: u64) -> Self {
        let buffer = match stage {
            Stage::Compute { .. } => Buffer::new(&[0; LANES * 4]),
            Stage::Pixel | Stage::Vertex => Buffer::default(),
        };
        Self {
            stage,
            constants: constants.to_vec(),
            inputs: Vec::new(),
            buffer,
            awake: threads(stage),
            fuel,
            trips: 0,
            deadline: fuel,
            watch: Watch::default(),
        }
    }

    /// Lets `interrupt` end the run between any two statements.
    pub fn watch(&mut self, interrupt: &Interrupt) {
        self.watch = Watch::new(interrupt);
    }

    /// If so, what the run left means nothing.
    pub fn was_interrupted(&self) -> bool {
        self.watch.has_fired()
    }

    /// Supplies a component of an input, in place of what a case would have there.
    pub fn set_input(&mut self, slot: Slot, component: usize, lanes: [u32; LANES]) {
        self.inputs.push((slot, component, lanes.into()));
    }

    pub fn set_buffer(&mut self, words: &[u32]) {
        self.buffer = Buffer::new(words);
    }

    /// Keeps these lanes out of loops, where they would burn the others' fuel, and out of the buffer.
    pub fn ignore(&mut self, lanes: u64) {
        self.awake &= !lanes;
    }

    /// A word of the buffer, unless it is unset or past the end.
    pub fn buffer_word(&self, address: usize) -> Option<u32> {
        self.buffer.word(address)
    }

    /// Whether a store went past the buffer's end, or lanes raced for a word.
    pub fn buffer_misused(&self) -> bool {
        self.buffer.misused()
    }

    /// The first word of the buffer that several lanes wrote, and those lanes.
    pub fn buffer_rival_writers(&self) -> Option<(usize, u64)> {
        self.buffer.rival_writers()
    }

    /// Loop trips so far. Lanes that loop together count once.
    pub fn trips(&self) -> u64 {
        self.trips
    }

    pub(crate) fn stage(&self) -> Stage {
        self.stage
    }

    /// The lanes that have a thread, and have not been ignored or given up on.
    pub fn awake(&self) -> u64 {
        self.awake
    }

    pub(crate) fn buffer_is_private(&self) -> bool {
        self.buffer.is_private()
    }

    /// For each component, the elements of the buffer in which it was written.
    pub(crate) fn buffer_written(&self) -> [u64; 4] {
        std::array::from_fn(|component| self.buffer.written(component))
    }

    /// Component k of element i of the buffer, as lane i of value k.
    pub(crate) fn buffer_elements(&mut self) -> Vec<Value<Self>> {
        let component =
            |k| self.buffer.load(u64::MAX, &std::array::from_fn(|lane| (lane * 4 + k) as u32).into());
        (0..4).map(component).collect()
    }

    fn standard_input(&self, slot: Slot, component: usize) -> Word {
        let [width, height, _] = match self.stage {
            Stage::Compute { threads } => threads.map(|side| side.max(1) as usize),
            Stage::Pixel | Stage::Vertex => [SIDE; 3],
        };
        let place = |lane: usize| match component {
            0 => lane % width,
            1 => lane / width % height,
            _ => lane / width / height,
        };
        match (slot, component) {
            (Slot::Position, 0 | 1) => {
                std::array::from_fn(|lane| (place(lane) as f32 + 0.5).to_bits()).into()
            }
            (Slot::Position, 3) => 1f32.to_bits().into(),
            (Slot::DispatchThreadId | Slot::GroupThreadId, 0..3) => {
                std::array::from_fn(|lane| place(lane) as u32).into()
            }
            (Slot::GroupIndex | Slot::VertexId, _) => std::array::from_fn(|lane| lane as u32).into(),
            _ => 0.into(),
        }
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
    fn constant(&mut self, bits: u32) -> Word {
        bits.into()
    }

    #[inline]
    fn unary(&mut self, op: Unary, a: &Word) -> Word {
        a.unary(op)
    }

    #[inline(always)]
    fn binary(&mut self, op: Binary, a: &Word, b: &Word) -> Word {
        a.binary(op, b)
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

    #[inline]
    fn uniform(&mut self, word: u32) -> Word {
        self.constants.get(word as usize).copied().unwrap_or(0).into()
    }

    fn input(&mut self, slot: Slot, component: usize) -> Word {
        match self.inputs.iter().rfind(|input| (input.0, input.1) == (slot, component)) {
            Some((_, _, word)) => word.clone(),
            None => self.standard_input(slot, component),
        }
    }

    fn load(&mut self, mask: u64, address: &Word) -> Value<Self> {
        self.buffer.load(mask & self.awake, address)
    }

    fn store(&mut self, mask: u64, address: &Word, value: &Value<Self>) {
        self.buffer.store(mask & self.awake, address, value);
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
            if running != 0 && self.trips >= self.deadline {
                self.ignore(running);
                // The lanes that left this loop may have others to run. Shrinking keeps the total bounded.
                self.fuel /= 2;
                self.deadline = self.trips + self.fuel;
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
