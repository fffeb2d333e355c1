//! Turns bytes into decisions.
//!
//! The input is a series of records, each a length and that many bytes. Every statement and function decides
//! from a record of its own, so a changed byte seldom changes more than one of them. A spent record reads as
//! zeros, and zero always picks the plainest choice.

use arbitrary::Unstructured;

/// The longest record, and the mask of a length byte.
pub(crate) const RECORD: u8 = 127;

pub(crate) struct Choices<'a> {
    rest: Unstructured<'a>,
    record: Record<'a>,
}

/// The bytes of a record that have not been used.
pub(crate) type Record<'a> = &'a [u8];

impl<'a> Choices<'a> {
    pub(crate) fn new(bytes: Unstructured<'a>) -> Self {
        Self { rest: bytes, record: Record::default() }
    }

    pub(crate) fn into_rest(self) -> Unstructured<'a> {
        self.rest
    }

    pub(crate) fn has_records(&self) -> bool {
        !self.rest.is_empty()
    }

    /// Moves to the next record, and returns what is left of the current one.
    pub(crate) fn next_record(&mut self) -> Record<'a> {
        let length = usize::from(self.rest.arbitrary::<u8>().unwrap_or(0) & RECORD);
        let bytes = self.rest.bytes(length.min(self.rest.len())).unwrap_or_default();
        std::mem::replace(&mut self.record, bytes)
    }

    pub(crate) fn resume(&mut self, record: Record<'a>) {
        self.record = record;
    }

    pub(crate) fn byte(&mut self) -> u32 {
        self.record.split_off_first().map_or(0, |&byte| byte.into())
    }

    pub(crate) fn word(&mut self) -> u32 {
        (0..4).fold(0, |word, _| word << 8 | self.byte())
    }

    /// A number below `count`, which is not zero. It is scaled, not wrapped, so that the same bytes pick
    /// much the same from a list that has grown.
    pub(crate) fn below(&mut self, count: u32) -> u32 {
        if count <= 64 {
            (self.byte() * count) >> 8
        } else {
            ((u64::from(self.byte() << 8 | self.byte()) * u64::from(count)) >> 16) as u32
        }
    }

    pub(crate) fn between(&mut self, low: u32, high: u32) -> u32 {
        low + self.below(high - low + 1)
    }

    pub(crate) fn chance(&mut self, percent: u32) -> bool {
        (255 - self.byte()) * 100 < percent * 256 && percent > 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    /// One of `items`, if there are any.
    pub(crate) fn among<T>(&mut self, mut items: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = items.clone().count() as u32;
        items.nth(self.below(count.max(1)) as usize)
    }
}

pub(crate) fn split_records(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut choices = Choices::new(Unstructured::new(bytes));
    let mut records = Vec::new();
    while choices.has_records() {
        choices.next_record();
        records.push(choices.record.to_vec());
    }
    records
}

/// No record may be longer than [`RECORD`].
pub(crate) fn join_records(records: &[Vec<u8>]) -> Vec<u8> {
    records.iter().flat_map(|record| [record.len() as u8].into_iter().chain(record.iter().copied())).collect()
}

/// Random records of the greatest length.
pub(crate) fn random_records(random: &mut fastrand::Rng, count: usize) -> Vec<u8> {
    let stride = usize::from(RECORD) + 1;
    let mut bytes = vec![0; count * stride];
    random.fill(&mut bytes);
    bytes.iter_mut().step_by(stride).for_each(|length| *length = RECORD);
    bytes
}
