//! A generated shader through both back ends and the interpreter.

#![no_main]

mod generated;

use generated::run;
use hlslsmith_campaign::fuzzing::{Fuzzer, Generated};
use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|input: Generated| -> Corpus { run(Fuzzer::Interp, input.0) });
