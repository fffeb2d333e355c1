//! The bodies of the cargo-fuzz targets.

use hlslsmith_harness::Oracle;
use hlslsmith_harness::compiler::Fault;
use hlslsmith_harness::fuzzing::{Input, compile_and_judge};

fn inputs() -> impl Iterator<Item = Input> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..100).map(move |size| Input::from_bytes(&(0..size * 40).map(|_| rng.u8(..)).collect::<Vec<u8>>()))
}

#[test]
fn any_bytes_pass() {
    inputs().for_each(|input| compile_and_judge(&input, Oracle::Interp));
}

#[test]
#[should_panic(expected = "lower")]
fn a_fault_panics() {
    for mut input in inputs() {
        input.target.options_mut().unwrap().faults = vec!["do-while-continue".parse::<Fault>().unwrap()];
        compile_and_judge(&input, Oracle::Interp);
    }
}
