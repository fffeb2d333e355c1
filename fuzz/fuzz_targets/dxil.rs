//! Raw bytes into the DXIL reader, and what it accepts out through the SPIR-V back end.

#![no_main]

use hlslsmith_campaign::fuzzing::{Fuzzer, mutate_tpf};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| {
    Fuzzer::Dxil.run(bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_tpf(data, size, most, seed, fuzzer_mutate)
});
