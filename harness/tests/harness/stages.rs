//! The IR after every stage of the compiler computes what the source does.

use hlslsmith_compiler::{Options, optimize};
use hlslsmith_gen::Size;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, check};
use hlslsmith_ir::Module;
use hlslsmith_oracle::interp;
use hlslsmith_reference::{Lane, Run, Settings};

/// A shader with what the reference makes of each input set.
pub(crate) struct Expectation {
    pub(crate) program: Program,
    pub(crate) runs: Vec<(Vec<u32>, Run)>,
}

impl Expectation {
    pub(crate) fn new(case: &Case, dialect: Dialect, zero_init: bool) -> Self {
        let program = check(&case.unit, dialect).unwrap();
        let settings = Settings { zero_init, ..Settings::default() };
        let run = |inputs: &Vec<u32>| (inputs.clone(), hlslsmith_reference::run(&program, inputs, settings));
        Self { runs: case.inputs.iter().map(run).collect(), program }
    }

    pub(crate) fn is_met_by(&self, module: &Module) -> bool {
        self.runs.iter().all(|(inputs, expected)| {
            let actual = interp::run_lanes(module, inputs, 1000 + 16 * expected.trips, expected.judged());
            expected.lanes.iter().zip(&actual.lanes).all(|lanes| match lanes {
                (Lane::Value(expected), Lane::Value(actual)) => expected
                    .iter()
                    .zip(actual)
                    .all(|(expected, actual)| expected.is_none() || expected == actual),
                (Lane::Undefined | Lane::Unfinished, _) => true,
                (expected, actual) => expected == actual,
            })
        })
    }
}

fn check_stages(size: Size, cases: u64) {
    let mut judged = 0;
    for index in 0..cases {
        let dialect = Dialect::ALL[index as usize % Dialect::ALL.len()];
        let case = hlslsmith_gen::from_seed(
            7,
            index,
            &hlslsmith_gen::Options { size, dialect, ..Default::default() },
        );
        let options = Options::varied(index);
        let expectation = Expectation::new(&case, dialect, options.zero_init);
        judged += u64::from(expectation.runs.iter().any(|(_, run)| run.judged() != 0));
        let compiled = optimize(&expectation.program, &options, &mut |stage, module| {
            assert!(
                expectation.is_met_by(module),
                "case {index}, {options:?}\n{case}\nafter {stage}:\n{module}"
            );
        });
        assert!(compiled.unwrap_or_else(|error| panic!("{error}\n{case}")).is_simple(), "{case}");
    }
    assert!(judged * 100 >= cases * 98, "only {judged} of {cases} shaders were defined");
}

#[test]
fn small_shaders_keep_their_meaning() {
    check_stages(Size::Small, 300);
}

#[test]
fn medium_shaders_keep_their_meaning() {
    check_stages(Size::Medium, 150);
}

#[test]
fn large_shaders_keep_their_meaning() {
    check_stages(Size::Large, 10);
}
