//! What the invocations of one run have done to its resources. It remembers who touched each word, to find races.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use crate::lanes::each_lane;
use crate::ledger::Ledger;
use crate::team::Share;
use crate::{Environment, Interface, LANES, Lanes, Resource, Value, View, Word};

/// Stands for no invocation.
pub(crate) const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub(crate) bits: u32,
    pub(crate) unset: bool,
    poison: bool,
    pub(crate) inexact: bool,
    /// More than one invocation has touched it.
    is_shared: bool,
    /// Its halves are visited apart: see [`Memory::shorts`].
    is_split: bool,
    visitor: u32,
    pub(crate) writer: u32,
}

/// The first word that several invocations wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    pub view: View,
    pub address: usize,
    pub writers: BTreeSet<u32>,
}

/// The values that each invocation got from each counter, in order.
pub(crate) type Tickets = FxHashMap<(View, u32), VecDeque<u32>>;

pub(crate) struct Memory {
    /// For each view. Empty unless it can be written.
    pub(crate) cells: Vec<Vec<Cell>>,
    /// The halves of the words that were accessed as 16-bit numbers. Their cells sum them up.
    shorts: FxHashMap<(View, usize), [Cell; 2]>,
    pub(crate) counters: Vec<u32>,
    pub(crate) tickets: Tickets,
    /// Invocations count in any order, so code is compared in the order that its source ran in.
    pub(crate) reserved: Tickets,
    /// One invocation wrote a word that another touched.
    pub(crate) has_raced: bool,
    pub(crate) race: Option<Race>,
    /// If there is one, it alone says what races.
    pub(crate) ledger: Option<Box<Ledger>>,
}

impl Cell {
    fn new(bits: u32) -> Self {
        Self {
            bits,
            unset: false,
            poison: false,
            inexact: false,
            is_shared: false,
            is_split: false,
            visitor: NOBODY,
            writer: NOBODY,
        }
    }

    /// Takes a lane's value, and gives the writer before.
    fn write(&mut self, value: &Value<Lanes>, lane: usize, invocation: u32) -> u32 {
        self.bits = value.bits.lane(lane);
        [self.unset, self.poison, self.inexact] =
            [value.unset, value.poison, value.inexact].map(|lanes| lanes >> lane & 1 != 0);
        std::mem::replace(&mut self.writer, invocation)
    }

    fn visit(&mut self, invocation: u32) -> bool {
        self.is_shared |= self.visitor != invocation && self.visitor != NOBODY;
        self.visitor = invocation;
        self.is_shared && self.writer != NOBODY
    }
}

impl Memory {
    pub(crate) fn new(interface: &Interface, environment: &Environment) -> Self {
        let cells = interface.views().map(|(view, resource, _)| {
            let words = if resource.is_writable { &environment.contents(view).words[..] } else { &[] };
            words.iter().copied().map(Cell::new).collect()
        });
        Self {
            cells: cells.collect(),
            shorts: FxHashMap::default(),
            counters: environment.views.iter().map(|contents| contents.counter).collect(),
            tickets: Tickets::default(),
            reserved: Tickets::default(),
            has_raced: false,
            race: None,
            ledger: None,
        }
    }

    /// Drops the shared memory of the last group, which follows so many `views`.
    pub(crate) fn start_group(&mut self, first: u32, views: usize) {
        self.cells.truncate(views);
        self.ledger.iter_mut().for_each(|ledger| ledger.start_group(first));
    }

    pub(crate) fn share(&mut self, memory: &Resource) -> View {
        self.ledger.iter_mut().for_each(|ledger| ledger.names.push(memory.name.clone()));
        self.cells.push(vec![Cell { unset: true, ..Cell::new(0) }; memory.element.len()]);
        View(self.cells.len() as u32 - 1)
    }

    /// Lane 0 is the invocation `first`, and `words` is what the view started with.
    pub(crate) fn load(
        &mut self,
        first: u32,
        mask: u64,
        view: View,
        address: &Word,
        words: &[u32],
    ) -> Value<Lanes> {
        let (mut row, mut unset, mut poison, mut inexact) = ([0; LANES], 0, 0, 0);
        let cells = &mut self.cells[view.0 as usize];
        for lane in each_lane(mask) {
            let address = address.lane(lane) as usize;
            let Some(cell) = cells.get_mut(address) else {
                row[lane] = words.get(address).copied().unwrap_or(0);
                continue;
            };
            let visited = if cell.is_split { self.shorts.get_mut(&(view, address)) } else { None };
            for visited in visited.map_or(std::slice::from_mut(cell), |halves| halves) {
                self.has_raced |= visited.visit(first + lane as u32);
            }
            row[lane] = cell.bits;
            unset |= u64::from(cell.unset) << lane;
            poison |= u64::from(cell.poison) << lane;
            inexact |= u64::from(cell.inexact) << lane;
        }
        Value { bits: row.into(), unset, poison, inexact }
    }

    pub(crate) fn store(&mut self, first: u32, mask: u64, view: View, address: &Word, value: &Value<Lanes>) {
        for lane in each_lane(mask) {
            let (address, invocation) = (address.lane(lane) as usize, first + lane as u32);
            let Some(cell) = self.cells[view.0 as usize].get_mut(address) else { continue };
            if cell.is_split {
                (0..2).for_each(|half| {
                    self.store_half(invocation, (view, address), half, value, lane, 16 * half)
                });
                continue;
            }
            let rival = cell.write(value, lane, invocation);
            self.has_raced |= cell.visit(invocation);
            if rival != invocation && rival != NOBODY {
                self.note_race(view, address, [rival, invocation]);
            }
        }
    }

    /// As [`load`](Self::load), where the address counts 16-bit numbers.
    pub(crate) fn load_short(
        &mut self,
        first: u32,
        mask: u64,
        view: View,
        address: &Word,
        words: &[u32],
    ) -> Value<Lanes> {
        let (mut row, mut unset, mut poison, mut inexact) = ([0; LANES], 0, 0, 0);
        for lane in each_lane(mask) {
            let (word, half) = (address.lane(lane) as usize / 2, address.lane(lane) as usize % 2);
            let Some(halves) = self.split((view, word)) else {
                row[lane] = words.get(word).map_or(0, |word| word >> (16 * half) & 0xffff);
                continue;
            };
            let (has_raced, cell) = (halves[half].visit(first + lane as u32), halves[half]);
            self.has_raced |= has_raced;
            row[lane] = cell.bits;
            unset |= u64::from(cell.unset) << lane;
            poison |= u64::from(cell.poison) << lane;
            inexact |= u64::from(cell.inexact) << lane;
        }
        Value { bits: row.into(), unset, poison, inexact }
    }

    pub(crate) fn store_short(
        &mut self,
        first: u32,
        mask: u64,
        view: View,
        address: &Word,
        value: &Value<Lanes>,
    ) {
        for lane in each_lane(mask) {
            let address = address.lane(lane) as usize;
            self.store_half(first + lane as u32, (view, address / 2), address % 2, value, lane, 0);
        }
    }

    /// Stores the 16 bits from `shift` up of a lane's value.
    #[inline(never)]
    fn store_half(
        &mut self,
        invocation: u32,
        word: (View, usize),
        half: usize,
        value: &Value<Lanes>,
        lane: usize,
        shift: usize,
    ) {
        let Some(halves) = self.split(word) else { return };
        let rival = halves[half].write(value, lane, invocation);
        halves[half].bits = halves[half].bits >> shift & 0xffff;
        let (has_raced, [low, high]) = (halves[half].visit(invocation), *halves);
        self.has_raced |= has_raced;
        self.cells[word.0.0 as usize][word.1] = Cell {
            bits: low.bits | high.bits << 16,
            unset: low.unset || high.unset,
            poison: low.poison || high.poison,
            inexact: low.inexact || high.inexact,
            writer: invocation,
            ..low
        };
        if rival != invocation && rival != NOBODY {
            self.note_race(word.0, word.1, [rival, invocation]);
        }
    }

    /// A word that can be written, with no visit.
    pub(crate) fn peek(&self, view: View, address: u32) -> Share {
        let cell = self.cells[view.0 as usize].get(address as usize).copied().unwrap_or(Cell::new(0));
        Share { bits: cell.bits.into(), unset: cell.unset, poison: cell.poison, inexact: cell.inexact }
    }

    pub(crate) fn poke(&mut self, view: View, address: u32, share: Share, writer: u32) {
        let Some(cell) = self.cells[view.0 as usize].get_mut(address as usize) else { return };
        if cell.is_split {
            self.shorts.remove(&(view, address as usize));
        }
        let Share { bits, unset, poison, inexact } = share;
        *cell = Cell { unset, poison, inexact, writer, ..Cell::new(bits as u32) };
    }

    /// The halves of a word, if it can be written.
    fn split(&mut self, (view, address): (View, usize)) -> Option<&mut [Cell; 2]> {
        let cell = self.cells[view.0 as usize].get_mut(address)?;
        cell.is_split = true;
        let halves = || [cell.bits & 0xffff, cell.bits >> 16].map(|bits| Cell { bits, ..*cell });
        Some(self.shorts.entry((view, address)).or_insert_with(halves))
    }

    /// Of two invocations that wrote the halves of a word, makes the one with more `trouble` its writer.
    pub(crate) fn blame_shared_words<T: Ord>(&mut self, trouble: impl Fn(u32) -> T) {
        for (&(view, address), halves) in &self.shorts {
            let writers = halves.iter().map(|half| half.writer).filter(|&writer| writer != NOBODY);
            self.cells[view.0 as usize][address].writer =
                writers.max_by_key(|&it| trouble(it)).unwrap_or(NOBODY);
        }
    }

    fn note_race(&mut self, view: View, address: usize, writers: [u32; 2]) {
        match &mut self.race {
            Some(race) if (race.view, race.address) == (view, address) => race.writers.extend(writers),
            Some(race) if (race.view, race.address) < (view, address) => {}
            race => *race = Some(Race { view, address, writers: writers.into() }),
        }
    }

    pub(crate) fn count(&mut self, first: u32, mask: u64, view: View, goes_up: bool) -> Word {
        let (mut row, counter) = ([0; LANES], &mut self.counters[view.0 as usize]);
        for lane in each_lane(mask) {
            let before = *counter;
            *counter = if goes_up { before.wrapping_add(1) } else { before.wrapping_sub(1) };
            let key = (view, first + lane as u32);
            let reserved = self.reserved.get_mut(&key).and_then(VecDeque::pop_front);
            row[lane] = reserved.unwrap_or(if goes_up { before } else { *counter });
            self.tickets.entry(key).or_default().push_back(row[lane]);
        }
        row.into()
    }
}
