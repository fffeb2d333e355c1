//! Edits of an input that keep its records whole.
//!
//! A fuzzer's own edits insert and erase single bytes. That shifts every later record, and so redraws the rest of
//! the shader.

use fastrand::Rng;

use crate::choices::{RECORD, join_records, split_records};

/// Changes, redraws, adds, removes or moves one record.
pub fn mutate(bytes: &[u8], seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let mut records = split_records(bytes);
    let place = rng.usize(..=records.len());
    let Some(record) = records.get_mut(place) else {
        records.push(random_record(&mut rng));
        return join_records(&records);
    };
    // The last three shift or trade whole statements, which changes much, so they are rare.
    match rng.u8(..64) {
        0..57 => {
            // Most builders read only the front of their record.
            let reach = 128 >> rng.u8(..4);
            let at = rng.usize(..reach - 1);
            record.resize(record.len().max(at + 1), 0);
            record[at] = rng.u8(..);
        }
        57..60 => *record = random_record(&mut rng),
        60 => record.truncate(rng.usize(..=record.len() / 2)),
        61 => records.insert(place, random_record(&mut rng)),
        62 => drop(records.remove(place)),
        _ => {
            let other = rng.usize(..records.len());
            records.swap(place, other);
        }
    }
    join_records(&records)
}

/// Puts a few of the donor's records in place of as many of the input's own.
pub fn cross_over(bytes: &[u8], donor: &[u8], seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let mut records = split_records(bytes);
    let start = rng.usize(..=records.len());
    let taken: Vec<_> = split_records(donor).into_iter().skip(start).take(rng.usize(1..=6)).collect();
    records.splice(start..records.len().min(start + taken.len()), taken);
    join_records(&records)
}

fn random_record(rng: &mut Rng) -> Vec<u8> {
    let mut record = vec![0; RECORD.into()];
    rng.fill(&mut record);
    record
}
