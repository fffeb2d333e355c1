//! A short campaign on this compiler, judged as `hlslsmith fuzz --oracle interp` judges.
//!
//! It is the only test that `scripts/mutants` runs. It stands apart from `check` and from the other tests so
//! that a mutant rebuilds little more than the compiler.

use hlslsmith_compiler::{Error, Options, emit_spirv, emit_tpf, optimize};
use hlslsmith_gen::Feature;
use hlslsmith_hlsl::Inputs;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Dialect, ErrorKind};
use hlslsmith_ir::Module;
use hlslsmith_lift::{read_spirv, read_tpf};
use hlslsmith_machine::Observation;
use hlslsmith_oracle::Linked;
use hlslsmith_reference::{Settings, Source};

const SEED: u64 = 1;
const CASES: u64 = 1000;

#[test]
fn generated_shaders_keep_their_meaning() {
    let in_tpf = |&index: &u64| run_case(index).unwrap_or_else(|failure| panic!("case {index}: {failure}"));
    let count = (0..CASES).filter(in_tpf).count() as u64;
    assert!(count * 3 >= CASES * 2, "only {count} cases were compiled to TPF");
}

/// Whether the case ran as TPF too, which lacks waves and some widths.
fn run_case(index: u64) -> Result<bool, Box<dyn std::error::Error>> {
    let dialect = Dialect::ALL[index as usize % Dialect::ALL.len()];
    let options = Options::varied(index);
    let mut wanted = hlslsmith_gen::Options { dialect, ..Default::default() };
    wanted.features.force(Feature::UnsetReads, options.zero_init);
    let case = hlslsmith_gen::from_seed(SEED, index, &wanted);
    let program = case.check(dialect).expect("a generated shader is valid");

    let module = optimize(&program, &options, &mut |_, _| ())?;
    let tpf = match emit_tpf(&module, &options) {
        Err(Error::Rejected(error)) if error.kind == ErrorKind::Unsupported => None,
        bytes => Some(read_tpf(&bytes?)?),
    };
    let spirv = read_spirv(&emit_spirv(&module, &options)?)?;

    let settings = Settings { zero_init: options.zero_init, ..Settings::default() };
    for inputs in &case.input_sets(&program) {
        let expected = Source { program: &program, settings }.run(&program.environment(inputs)?, None);
        for (format, code) in tpf.iter().map(|tpf| ("TPF", tpf)).chain([("SPIR-V", &spirv)]) {
            if !agrees(&program, code, inputs, &expected) {
                return Err(format!("wrong result in {format}, in {dialect} with {options:?}\n{case}").into());
            }
        }
    }
    Ok(tpf.is_some())
}

fn agrees(program: &Program, code: &Module, inputs: &Inputs, expected: &Observation) -> bool {
    let (linked, environment) =
        (Linked::new(code, &program.interface).unwrap(), program.environment(inputs).unwrap());
    code.stage == program.interface.stage
        && expected.differences(&linked.examine(&environment, expected, None).run).next().is_none()
}
