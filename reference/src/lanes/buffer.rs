//! The read-write buffer that all lanes share. It remembers who touched each word, to find races.

use super::{LANES, Lanes, Word, each_lane};
use crate::Value;

#[derive(Clone, Copy, Default)]
struct Cell {
    bits: u32,
    unset: bool,
    poison: bool,
    inexact: bool,
    readers: u64,
    writers: u64,
}

#[derive(Default)]
pub(super) struct Buffer {
    cells: Vec<Cell>,
    overrun: bool,
}

impl Buffer {
    pub(super) fn new(words: &[u32]) -> Self {
        Self { cells: words.iter().map(|&bits| Cell { bits, ..Cell::default() }).collect(), overrun: false }
    }

    pub(super) fn load(&mut self, mask: u64, address: &Word) -> Value<Lanes> {
        let (mut row, mut unset, mut poison, mut inexact) = ([0; LANES], 0, 0, 0);
        for lane in each_lane(mask) {
            let Some(cell) = self.cells.get_mut(address.lane(lane) as usize) else {
                unset |= 1 << lane;
                continue;
            };
            cell.readers |= 1 << lane;
            row[lane] = cell.bits;
            unset |= u64::from(cell.unset) << lane;
            poison |= u64::from(cell.poison) << lane;
            inexact |= u64::from(cell.inexact) << lane;
        }
        Value { bits: row.into(), unset, poison, inexact }
    }

    pub(super) fn store(&mut self, mask: u64, address: &Word, value: &Value<Lanes>) {
        for lane in each_lane(mask) {
            let Some(cell) = self.cells.get_mut(address.lane(lane) as usize) else {
                self.overrun = true;
                continue;
            };
            cell.writers |= 1 << lane;
            cell.bits = value.bits.lane(lane);
            cell.unset = value.unset >> lane & 1 != 0;
            cell.poison = value.poison >> lane & 1 != 0;
            cell.inexact = value.inexact >> lane & 1 != 0;
        }
    }

    /// The word at `address`, unless it is unset or past the end.
    pub(super) fn word(&self, address: usize) -> Option<u32> {
        self.cells.get(address).filter(|cell| !cell.unset).map(|cell| cell.bits)
    }

    /// Whether a store went past the end, or one lane wrote a word that another touched.
    pub(super) fn misused(&self) -> bool {
        let raced = |cell: &Cell| cell.writers != 0 && (cell.writers | cell.readers).count_ones() > 1;
        self.overrun || self.cells.iter().any(raced)
    }

    /// The first word that several lanes wrote, and those lanes.
    pub(super) fn rival_writers(&self) -> Option<(usize, u64)> {
        self.cells.iter().map(|cell| cell.writers).enumerate().find(|(_, writers)| writers.count_ones() > 1)
    }

    /// The elements of four words whose `component` was written.
    pub(super) fn written(&self, component: usize) -> u64 {
        let words = self.cells.iter().skip(component).step_by(4).take(LANES);
        words.zip(0..).fold(0, |elements, (cell, element)| elements | u64::from(cell.writers != 0) << element)
    }

    /// Whether each lane wrote only its own element of four words.
    pub(super) fn is_private(&self) -> bool {
        self.cells
            .iter()
            .enumerate()
            .all(|(address, cell)| each_lane(cell.writers).all(|lane| lane == address / 4))
    }
}
