//! What the targets that generate shaders share.

use hlslsmith_campaign::fuzzing::{Fuzzer, cross_over, mutate};
use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator};

pub fn run(fuzzer: Fuzzer, bytes: &[u8]) -> Corpus {
    if fuzzer.run(bytes) { Corpus::Keep } else { Corpus::Reject }
}

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| { mutate(data, size, most, seed) });
fuzz_crossover!(|own: &[u8], donor: &[u8], out: &mut [u8], seed: u32| { cross_over(own, donor, out, seed) });
