//! Raw bytes into the HLSL parser and printer, and what is valid on through the compiler.

#![no_main]

use hlslsmith_campaign::fuzzing::{Fuzzer, Text};

libfuzzer_sys::fuzz_target!(|text: Text| {
    Fuzzer::Hlsl.run(text.0);
});
