//! A generated shader through both back ends and the interpreter.

#![no_main]

use hlslsmith_harness::Oracle;
use hlslsmith_harness::fuzzing::{Input, compile_and_judge};

libfuzzer_sys::fuzz_target!(|input: Input| compile_and_judge(&input, Oracle::Interp));
