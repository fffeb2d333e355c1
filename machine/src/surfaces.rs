//! Turns what the lanes and the memory of a run hold into the rows of an observation.
//!
//! An invocation that goes wrong spoils what it wrote. Where each thread writes only the element of its own number,
//! it also spoils that.

use crate::ledger::Ledger;
use crate::memory::{Cell, Memory, NOBODY};
use crate::observation::Fate;
use crate::{
    Environment, Fates, Interface, Kind, LANES, Lanes, Observation, Place, Resource, Row, Skip, Slot, Stage,
    Surface, Value, View,
};

const BLANK: Row = Row {
    words: [0; 4],
    bounds: [0.0; 4],
    exact: 0,
    firm: 0,
    writers: [NOBODY; 4],
    fate: Fate::Defined,
    known: 0,
    unset: 0,
    written: 0,
    floats: 0,
    truths: 0,
    is_invocation: false,
    is_loose: false,
};

pub(crate) struct Recorder<'a> {
    interface: &'a Interface,
    environment: &'a Environment,
    outputs: Vec<Surface>,
    fates: Vec<Fates>,
    trips: u64,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(interface: &'a Interface, environment: &'a Environment) -> Self {
        let surface =
            |slot, width: u8| Surface { place: Place::Output(slot), width: width.into(), rows: Vec::new() };
        let mut outputs: Vec<_> = interface.outputs.iter().map(|it| surface(it.slot, it.width)).collect();
        // Even without that output, a pixel may be discarded.
        let first = if interface.stage == Stage::Pixel { Slot::Target(0) } else { Slot::Position };
        match outputs.iter().position(|surface| surface.place == Place::Output(first)) {
            Some(index) => outputs[..=index].rotate_right(1),
            None if interface.stage == Stage::Pixel => outputs.insert(0, surface(first, 0)),
            None => {}
        }
        Self { interface, environment, outputs, fates: Vec::new(), trips: 0 }
    }

    /// Takes the next invocations, from `start` on. Only threads of a group may start within a 64.
    pub(crate) fn add(
        &mut self,
        start: u32,
        fates: Fates,
        outputs: &[(Slot, Vec<Value<Lanes>>)],
        trips: u64,
    ) {
        for (index, surface) in self.outputs.iter_mut().enumerate() {
            let output = outputs.iter().find(|(slot, _)| Place::Output(*slot) == surface.place);
            let values = output.map_or(&[][..], |(_, values)| &values[..values.len().min(4)]);
            let floats = if surface.place.kinds(self.interface, 0)[0] == Kind::Float { 0xf } else { 0 };
            let first = surface.rows.len();
            surface.rows.extend((0..fates.threads.count_ones() as usize).map(|lane| {
                let mut row = Row {
                    writers: [(first + lane) as u32, NOBODY, NOBODY, NOBODY],
                    fate: fates.of(lane),
                    written: (1 << surface.width) - 1,
                    floats,
                    is_invocation: index == 0,
                    is_loose: fates.loose >> lane & 1 != 0,
                    ..BLANK
                };
                for (k, value) in values.iter().enumerate() {
                    row.words[k] = value.bits.lane(lane);
                    row.known |= ((!(value.unset | value.inexact) >> lane & 1) as u8) << k;
                    row.unset |= ((value.unset >> lane & 1) as u8) << k;
                }
                row
            }));
        }
        match (start as usize % LANES, self.fates.last_mut()) {
            (used @ 1.., Some(last)) => {
                last.absorb(fates, |lanes| lanes << used);
                let mut rest = Fates::default();
                rest.absorb(fates, |lanes| lanes >> (LANES - used));
                self.fates.extend((rest.threads != 0).then_some(rest));
            }
            _ => self.fates.push(fates),
        }
        self.trips = self.trips.max(trips);
    }

    pub(crate) fn finish(mut self, mut memory: Memory, is_code: bool, was_interrupted: bool) -> Observation {
        let ledger = memory.ledger.take();
        if let Some(ledger) = &ledger {
            self.settle(ledger);
            (memory.has_raced, memory.race) = (ledger.has_raced, None);
        }
        memory.blame_shared_words(|writer| {
            let (fates, lane) = (self.fates.get(writer as usize / LANES)?, writer as usize % LANES);
            let skipped = Some(fates.of(lane)).filter(|fate| matches!(fate, Fate::Skipped(_)));
            Some((skipped, (fates.fragile | fates.loose) >> lane & 1))
        });
        // Code may race for a load, since a compiler may hoist one whose value is not used.
        let has_raced = if is_code && ledger.is_none() { memory.race.is_some() } else { memory.has_raced };
        let mut surfaces = std::mem::take(&mut self.outputs);
        for (view, resource, _) in self.interface.views().filter(|(_, resource, _)| resource.is_writable) {
            surfaces.push(self.view(view, resource, &memory.cells[view.0 as usize]));
            surfaces.extend(resource.has_counter.then(|| self.counter(view, &memory)));
        }
        if self.interface.outputs.is_empty() && self.interface.stage != Stage::Pixel {
            surfaces.extend(self.interface.result_buffer().is_none().then(|| self.threads()));
        }
        if has_raced || was_interrupted {
            let reason = if was_interrupted { Skip::Unfinished } else { Skip::Undefined };
            surfaces.iter_mut().flat_map(|it| &mut it.rows).for_each(|row| row.fate = Fate::Skipped(reason));
            for fates in &mut self.fates {
                *(if was_interrupted { &mut fates.unfinished } else { &mut fates.undefined }) = fates.threads;
            }
        }
        let (Self { fates, trips, .. }, Memory { race, tickets, .. }) = (self, memory);
        let (conflict, shows_order) = ledger.map_or((None, false), |it| (it.conflict, it.shows_order));
        Observation {
            surfaces,
            fates,
            trips,
            has_raced,
            race,
            conflict,
            shows_order,
            was_interrupted,
            tickets,
            ..Observation::default()
        }
    }

    /// What an atomic leaves in a resource may be owed to any invocation, and so may its trouble.
    fn settle(&mut self, ledger: &Ledger) {
        for trouble in Fates::TROUBLES.into_iter().filter(|_| ledger.is_public) {
            if self.fates.iter_mut().any(|fates| *trouble(fates) != 0) {
                self.fates.iter_mut().for_each(|fates| *trouble(fates) = fates.threads);
            }
        }
        if ledger.needs_coherence {
            self.fates.iter_mut().for_each(|fates| fates.not_vulkan = fates.threads);
        }
    }

    /// What an invocation stored before it was discarded stays.
    fn spoil(&self, row: &mut Row, invocation: u32) {
        let Some(fates) = self.fates.get(invocation as usize / LANES) else { return };
        let lane = invocation as usize % LANES;
        if let fate @ Fate::Skipped(_) = fates.of(lane) {
            row.fate = row.fate.max(fate);
        }
        row.is_loose |= fates.loose >> lane & 1 != 0;
    }

    fn view(&self, view: View, Resource { element, truths, .. }: &Resource, cells: &[Cell]) -> Surface {
        let width = if self.environment.contents(view).channels > 1 {
            self.environment.contents(view).channels as usize
        } else {
            element.len().min(4)
        };
        let mut kinds = element.iter().enumerate().cycle();
        let row = |cells: &[Cell]| {
            let mut row = BLANK;
            for ((k, cell), (word, kind)) in cells.iter().enumerate().zip(&mut kinds) {
                (row.words[k], row.writers[k]) = (cell.bits, cell.writer);
                row.known |= u8::from(!cell.unset && !cell.inexact) << k;
                row.unset |= u8::from(cell.unset) << k;
                row.written |= u8::from(cell.writer != NOBODY) << k;
                row.floats |= u8::from(*kind == Kind::Float) << k;
                row.truths |= u8::from(truths.binary_search(&word).is_ok()) << k;
            }
            row
        };
        let mut rows: Vec<Row> = cells.chunks(width).map(row).collect();
        let is_result = self.interface.result_buffer() == Some(view);
        let is_private =
            rows.iter().zip(0..).all(|(row, number)| row.writers().all(|writer| writer == number));
        let threads = self.environment.invocations(self.interface.stage);
        let is_clean = self.fates.iter().all(|fates| fates.judged() == fates.threads && fates.loose == 0);
        for (row, number) in rows.iter_mut().zip(0u32..) {
            row.is_invocation = is_result && u64::from(number) < threads;
            if is_result && is_private && row.is_invocation {
                row.writers[0] = number;
            }
            if !is_clean {
                let own = *row;
                own.writers().for_each(|writer| self.spoil(row, writer));
            }
        }
        // No other surface shows a thread that went wrong before it wrote.
        if is_result && !(is_private && threads <= rows.len() as u64) && !is_clean {
            let is_spoilt = self.fates.iter().any(|fates| fates.judged() != fates.threads);
            let is_loose = self.fates.iter().any(|fates| fates.loose != 0);
            for row in &mut rows {
                row.fate = if is_spoilt { Fate::Skipped(Skip::Undefined) } else { row.fate };
                row.is_loose = is_loose;
            }
        }
        Surface { place: Place::View(view), width, rows }
    }

    fn counter(&self, view: View, memory: &Memory) -> Surface {
        let mut row = Row { words: [memory.counters[view.0 as usize], 0, 0, 0], known: 1, ..BLANK };
        for &(_, invocation) in memory.tickets.keys().filter(|(own, _)| *own == view) {
            row.written = 1;
            self.spoil(&mut row, invocation);
        }
        // A correct compiler may make such an invocation undefined, and the counter does not say whose it is.
        if self.fates.iter().any(|fates| fates.fragile != 0) {
            row.fate = row.fate.max(Fate::Skipped(Skip::Fragile));
        }
        Surface { place: Place::Counter(view), width: 1, rows: vec![row] }
    }

    fn threads(&self) -> Surface {
        let row = |number: u32| {
            let mut row = Row { writers: [number, NOBODY, NOBODY, NOBODY], ..BLANK };
            let (fates, lane) = (&self.fates[number as usize / LANES], number as usize % LANES);
            row.is_invocation = (fates.threads & !fates.wrote) >> lane & 1 != 0;
            self.spoil(&mut row, number);
            row
        };
        Surface {
            place: Place::Threads,
            width: 0,
            rows: (0..(self.fates.len() * LANES) as u32).map(row).collect(),
        }
    }
}
