//! The generator's promises, tested on seeded batches.

mod bugs;
mod features;
mod guarantees;
mod power;
mod resources;
mod shapes;
mod traits;

use hlslsmith_gen::{Options, from_seed};
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Inputs, Sources};
use hlslsmith_machine::{Lane, Surface};
use hlslsmith_reference::{Settings, Source};

/// Far below the 65,535 trips after which lavapipe gives up on a shader.
const MOST_TRIPS: u64 = 5000;

fn batch(seed: u64, count: u64, options: &Options) -> impl Iterator<Item = Case> {
    (0..count).map(move |index| from_seed(seed, index, options))
}

/// Reads a case back from its text, and checks it in its own dialect.
fn accepted(case: &Case) -> Program {
    let text = case.to_string();
    let mut sources = Sources::new("case.hlsl", text.clone());
    let parsed =
        Case::parse(&mut sources).unwrap_or_else(|error| panic!("{text}\n{}", sources.render(&error)));
    assert_eq!(parsed.to_string(), text);
    let dialect = parsed.dialect.expect("a case names its dialect");
    let program = parsed.check(dialect).unwrap_or_else(|error| panic!("{text}\n{}", sources.render(&error)));
    if let Some(refusal) = program.refusals.first() {
        panic!("{text}\nline {}: {}", sources.line(refusal.span).0, refusal.message);
    }
    program
}

fn is_defined(program: &Program, inputs: &Inputs, settings: Settings) -> bool {
    let run = Source { program, settings }.run_with_bounds(&program.environment(inputs).unwrap(), None);
    // The last row of a buffer may be short.
    let is_known = |surface: &Surface| {
        surface.lanes().iter().rev().skip(1).all(|lane| match lane {
            Lane::Value(words) => words[..surface.width].iter().all(Option::is_some),
            other => *other == Lane::Discarded,
        })
    };
    run.is_whole() && !run.depends_on_order() && run.surfaces.iter().all(is_known) && run.trips <= MOST_TRIPS
}

fn assert_sound(case: &Case) {
    let program = accepted(case);
    assert!(case.inputs.len() >= 4);
    for inputs in &case.input_sets(&program) {
        assert!(is_defined(&program, inputs, Settings::default()), "{case}\nnot defined for {inputs:?}");
    }
}
