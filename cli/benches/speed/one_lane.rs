//! One pixel on plain words: what the interpreter would be without its 64 lanes.

use std::cell::Cell;

use hlslsmith_hlsl::typed::Slot;
use hlslsmith_reference::ops::{Binary, Compare, Unary};
use hlslsmith_reference::{Domain, SIDE, State, Trip, Value};

pub(crate) struct OneLane<'a> {
    pub(crate) lane: usize,
    pub(crate) constants: &'a [u32],
    pub(crate) trips: &'a Cell<u64>,
}

impl Domain for OneLane<'_> {
    type Word = u32;
    type Mask = bool;

    const ALL: bool = true;
    const NONE: bool = false;

    fn and(&mut self, a: bool, b: bool) -> bool {
        a & b
    }

    fn or(&mut self, a: bool, b: bool) -> bool {
        a | b
    }

    fn not(&mut self, a: bool) -> bool {
        !a
    }

    fn constant(&mut self, bits: u32) -> u32 {
        bits
    }

    fn unary(&mut self, op: Unary, a: &u32) -> u32 {
        op.apply(*a)
    }

    fn binary(&mut self, op: Binary, a: &u32, b: &u32) -> u32 {
        op.apply(*a, *b)
    }

    fn compare(&mut self, op: Compare, a: &u32, b: &u32) -> bool {
        op.apply(*a, *b)
    }

    fn select(&mut self, mask: bool, then: &u32, otherwise: &u32) -> u32 {
        if mask { *then } else { *otherwise }
    }

    fn known(&mut self, word: &u32, _: bool) -> Option<u32> {
        Some(*word)
    }

    fn uniform(&mut self, word: u32) -> u32 {
        self.constants.get(word as usize).copied().unwrap_or(0)
    }

    fn input(&mut self, _: Slot, component: usize) -> u32 {
        [(self.lane % SIDE) as f32 + 0.5, (self.lane / SIDE) as f32 + 0.5, 0.0, 1.0][component].to_bits()
    }

    fn load(&mut self, _: bool, _: &u32) -> Value<Self> {
        unreachable!("a pixel shader has no buffer")
    }

    fn store(&mut self, _: bool, _: &u32, _: &Value<Self>) {
        unreachable!("a pixel shader has no buffer")
    }

    fn iterate(
        &mut self,
        _: usize,
        state: &mut State<Self>,
        mut running: bool,
        trip: &mut Trip<'_, Self>,
    ) -> bool {
        while running {
            self.trips.update(|trips| trips + 1);
            running = trip(self, state, running);
        }
        false
    }
}
