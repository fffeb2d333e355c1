//! A generated shader's SPIR-V through naga, whose coverage guides the search.

#![no_main]

mod generated;

use generated::run;
use hlslsmith_campaign::fuzzing::{Fuzzer, Generated};
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|input: Generated| -> Corpus { run(Fuzzer::Naga, input.0) });
