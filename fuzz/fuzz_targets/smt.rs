//! A small generated shader through both back ends and the prover.

#![no_main]

mod generated;

use generated::run;
use hlslsmith_campaign::fuzzing::{Fuzzer, Generated};
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|input: Generated| -> Corpus { run(Fuzzer::Smt, input.0) });
