//! Raw bytes into the SPIR-V reader, and what it accepts out through the back end again.

#![no_main]

use hlslsmith_campaign::fuzzing::Fuzzer;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Fuzzer::Spirv.run(bytes);
});
