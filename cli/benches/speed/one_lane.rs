//! One pixel on plain words: what the interpreter would be without its 64 lanes.

use std::cell::Cell;

use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Domain, Environment, Operation, Request, SIDE, Slot, State, Trip, Value, View};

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

    fn operate(&mut self, _: Operation, _: &u32, _: &u32) -> u32 {
        unreachable!("the shader has only 32 bits")
    }

    fn join(&mut self, _: &u32, _: &u32) -> u32 {
        unreachable!("the shader has only 32 bits")
    }

    fn halves(&mut self, a: &u32) -> [u32; 2] {
        [*a, 0]
    }

    fn known(&mut self, word: &u32, _: bool) -> Option<u32> {
        Some(*word)
    }

    fn environment(&self) -> &Environment {
        unreachable!("the shader has no resources but constants")
    }

    fn count(&mut self, _: bool, _: View, _: bool) -> Value<Self> {
        unreachable!("the shader has no resources but constants")
    }

    fn sample(&mut self, _: &Request<'_, Self>) -> [Value<Self>; 4] {
        unreachable!("the shader has no resources but constants")
    }

    fn uniform(&mut self, _: View, word: u32) -> u32 {
        self.constants.get(word as usize).copied().unwrap_or(0)
    }

    fn input(&mut self, _: Slot, component: usize) -> u32 {
        [(self.lane % SIDE) as f32 + 0.5, (self.lane / SIDE) as f32 + 0.5, 0.0, 1.0][component].to_bits()
    }

    fn load(&mut self, _: bool, _: View, _: &u32) -> Value<Self> {
        unreachable!("a pixel shader has no buffer")
    }

    fn store(&mut self, _: bool, _: View, _: &u32, _: &Value<Self>) {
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
