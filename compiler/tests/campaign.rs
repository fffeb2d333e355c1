//! A short campaign on this compiler, judged as `hlslsmith fuzz --oracle interp` judges.
//!
//! It is the only test that `scripts/mutants` runs. It stands apart from `check` and from the other tests so
//! that a mutant rebuilds little more than the compiler.

use hlslsmith_compiler::{Options, emit_spirv, emit_tpf, optimize};
use hlslsmith_gen::Feature;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Dialect, check};
use hlslsmith_ir::Module;
use hlslsmith_oracle::{interp, read_spirv, read_tpf};
use hlslsmith_reference::{Run, Settings};

const SEED: u64 = 1;
const CASES: u64 = 1000;

#[test]
fn generated_shaders_keep_their_meaning() {
    for index in 0..CASES {
        if let Err(failure) = run_case(index) {
            panic!("case {index}: {failure}");
        }
    }
}

fn run_case(index: u64) -> Result<(), Box<dyn std::error::Error>> {
    let dialect = Dialect::ALL[index as usize % Dialect::ALL.len()];
    let options = Options::varied(index);
    let mut wanted = hlslsmith_gen::Options { dialect, ..Default::default() };
    wanted.features.force(Feature::UnsetReads, options.zero_init);
    let case = hlslsmith_gen::from_seed(SEED, index, &wanted);
    let program = check(&case.unit, dialect).expect("a generated shader is valid");

    let module = optimize(&program, &options, &mut |_, _| ())?;
    let tpf = read_tpf(&emit_tpf(&module, &options)?)?;
    let spirv = read_spirv(&emit_spirv(&module, &options)?)?;

    let settings = Settings { zero_init: options.zero_init, ..Settings::default() };
    for inputs in &case.inputs {
        let expected = hlslsmith_reference::run(&program, inputs, settings);
        for (format, code) in [("TPF", &tpf), ("SPIR-V", &spirv)] {
            if !agrees(&program, code, inputs, &expected) {
                return Err(format!("wrong result in {format}, in {dialect} with {options:?}\n{case}").into());
            }
        }
    }
    Ok(())
}

fn agrees(program: &Program, code: &Module, inputs: &[u32], expected: &Run) -> bool {
    let (actual, is_float) = (interp::run_like(code, inputs, expected), program.output_type().is_float());
    interp::source_stage(code.stage) == program.entry.stage
        && expected.lanes.iter().zip(actual.lanes).all(|(expected, actual)| expected.admits(actual, is_float))
}
