//! Judges the in-house compiler's stages with the reference and the interpreter alone.

use std::sync::Arc;

use hlslsmith_compiler::{Error, Options, emit_spirv, emit_tpf, optimize};
use hlslsmith_gen::{Feature, Size};
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, ErrorKind};
use hlslsmith_ir::Module;
use hlslsmith_lift::{ReadError, read_spirv, read_tpf};
use hlslsmith_machine::{Environment, Observation};
use hlslsmith_oracle::Linked;
use hlslsmith_reference::{Settings, Source};

/// A shader, the options to compile it with, and what the reference makes of each input set.
pub(crate) struct Expectation {
    pub(crate) case: Case,
    pub(crate) program: Program,
    pub(crate) options: Options,
    pub(crate) runs: Vec<(Arc<Environment>, Observation)>,
}

type BackEnd =
    (&'static str, fn(&Module, &Options) -> Result<Vec<u8>, Error>, fn(&[u8]) -> Result<Module, ReadError>);

const BACK_ENDS: [BackEnd; 2] = [("tpf", emit_tpf, read_tpf), ("spirv", emit_spirv, read_spirv)];

impl Expectation {
    pub(crate) fn new(case: Case, options: Options) -> Self {
        let program = case.check(case.dialect.unwrap_or(Dialect::Fxc)).unwrap();
        let settings = Settings { zero_init: options.zero_init, ..Settings::default() };
        let run = |inputs| {
            let environment = program.environment(inputs).unwrap();
            let run = Source { program: &program, settings }.run_with_bounds(&environment, None);
            (environment, run)
        };
        Self { runs: case.input_sets(&program).iter().map(run).collect(), case, program, options }
    }

    /// Dialects take turns, and each case has options of its own.
    pub(crate) fn generated(size: Size, index: u64) -> Self {
        let dialect = Dialect::ALL[index as usize % Dialect::ALL.len()];
        let (mut wanted, options) =
            (hlslsmith_gen::Options { size, dialect, ..Default::default() }, Options::varied(index));
        wanted.features.force(Feature::UnsetReads, options.zero_init);
        Self::new(Case { dialect: Some(dialect), ..hlslsmith_gen::from_seed(7, index, &wanted) }, options)
    }

    pub(crate) fn is_met_by(&self, module: &Module) -> bool {
        let linked = Linked::new(module, &self.program.interface).unwrap();
        self.runs.iter().all(|(environment, expected)| {
            expected.differences(&linked.examine(environment, expected, None).run).next().is_none()
        })
    }

    /// If either back end's code is wrong or invalid, the first stage that is.
    pub(crate) fn blame(&self) -> Result<Option<&'static str>, Error> {
        let module = optimize(&self.program, &self.options, &mut |_, _| ())?;
        for (name, emit, read) in BACK_ENDS {
            let bytes = match emit(&module, &self.options) {
                // Model 5 lacks some widths.
                Err(Error::Rejected(error)) if name == "tpf" && error.kind == ErrorKind::Unsupported => {
                    continue;
                }
                bytes => bytes?,
            };
            if !read(&bytes).is_ok_and(|code| self.is_met_by(&code)) {
                return Ok(self.first_wrong_pass()?.or(Some(name)));
            }
        }
        Ok(None)
    }

    pub(crate) fn first_wrong_pass(&self) -> Result<Option<&'static str>, Error> {
        let mut first = None;
        let module = optimize(&self.program, &self.options, &mut |stage, module| {
            first = first.or_else(|| (!self.is_met_by(module)).then_some(stage));
        })?;
        assert!(module.is_simple(), "{}", self.case);
        Ok(first)
    }
}
