//! A shader in its three forms, and how each runs a batch of invocations.

use hlslsmith_compiler::{self as compiler, Options, emit_spirv, emit_tpf, optimize};
use hlslsmith_hlsl::typed::{Program, Slot, Stage};
use hlslsmith_hlsl::{self as hlsl, ErrorKind, Sources, Span, StageKind, check_as, parse};
use hlslsmith_ir::Module;
use hlslsmith_oracle::{ReadError, interp, read_spirv, read_tpf};
use hlslsmith_reference::{self as reference, LANES, Lanes, Observer, Outcome};

use super::Settings;
use super::file::Section;
use super::probe::Trouble;

/// The loop trips that one batch may take in the source.
const FUEL: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Reference,
    Tpf,
    Spirv,
}

impl Engine {
    pub(super) const ALL: [Self; 3] = [Self::Reference, Self::Tpf, Self::Spirv];

    pub(super) fn name(self) -> &'static str {
        ["the reference", "the TPF", "the SPIR-V"][self as usize]
    }

    /// Lanes with enough fuel that compiled code runs out only if it takes far longer than its source.
    pub(super) fn lanes(self, stage: Stage, uniforms: &[u32], count: usize) -> Lanes {
        let mut lanes = Lanes::new(stage, uniforms, if self == Self::Reference { FUEL } else { FUEL * 8 });
        lanes.ignore(u64::MAX.checked_shl(count as u32).unwrap_or(0));
        lanes
    }
}

pub(super) struct Shader {
    pub(super) program: Program,
    /// It may be asking for other than linear interpolation, which the typed tree does not record.
    pub(super) mentions_flat: bool,
    pub(super) spirv: Vec<u8>,
    tpf_module: Module,
    pub(super) spirv_module: Module,
    zero_init: bool,
}

/// Why there is no shader.
pub(super) enum Failure {
    Refused(ErrorKind, String),
    /// A bug in the compiler.
    Broken(String),
}

/// How a batch ended.
pub(super) struct Batch {
    pub(super) outcome: Outcome<Lanes>,
    /// Why some lane is undefined in the source.
    pub(super) doubt: Option<&'static str>,
}

impl Shader {
    /// `name` is the test file, beside which `#include` looks.
    pub(super) fn compile(
        name: &str,
        section: &Section<'_>,
        stage: StageKind,
        settings: &Settings<'_>,
    ) -> Result<Self, Failure> {
        let text: String = section.lines.iter().flat_map(|line| [line.text, "\n"]).collect();
        let mut sources = Sources::new(name, text);
        let program = parse(&mut sources).and_then(|unit| check_as(&unit, settings.dialect, stage));
        let locate = |error: hlsl::Error| {
            let line = section.lines.get(sources.line(error.span).0 - 1);
            let is_here = error.span != Span::default() && (error.span.start as usize) < sources.text().len();
            let place =
                line.filter(|_| is_here).map_or(String::new(), |line| format!(" (line {})", line.number));
            Failure::Refused(error.kind, format!("{error}{place}"))
        };
        let mut shader = Self::build(program.map_err(locate)?, &settings.options, locate)?;
        shader.mentions_flat = sources.text().contains("nointerpolation");
        Ok(shader)
    }

    pub(super) fn build(
        program: Program,
        options: &Options,
        locate: impl Fn(hlsl::Error) -> Failure,
    ) -> Result<Self, Failure> {
        let rejected = |error| match error {
            compiler::Error::Rejected(error) => locate(error),
            other => Failure::Broken(other.to_string()),
        };
        let unread = |engine: Engine| {
            move |error: ReadError| Failure::Broken(format!("{} cannot be read back: {error}", engine.name()))
        };
        let module = optimize(&program, options, &mut |_, _| ()).map_err(rejected)?;
        let spirv = emit_spirv(&module, options).map_err(rejected)?;
        Ok(Self {
            tpf_module: read_tpf(&emit_tpf(&module, options).map_err(rejected)?)
                .map_err(unread(Engine::Tpf))?,
            spirv_module: read_spirv(&spirv).map_err(unread(Engine::Spirv))?,
            program,
            mentions_flat: false,
            spirv,
            zero_init: options.zero_init,
        })
    }

    pub(super) fn run(&self, engine: Engine, lanes: &mut Lanes) -> Result<Batch, Trouble> {
        let mut first = FirstDoubt { lanes: lanes.awake(), reason: None };
        let outcome = match engine {
            Engine::Reference => {
                let settings = reference::Settings { zero_init: self.zero_init, ..Default::default() };
                reference::evaluate(&self.program, lanes, settings, Some(&mut first))
            }
            Engine::Tpf => interp::evaluate(&self.tpf_module, lanes),
            Engine::Spirv => interp::evaluate(&self.spirv_module, lanes),
        };
        match (outcome.unfinished & first.lanes, engine) {
            (0, _) => Ok(Batch { outcome, doubt: first.reason }),
            (_, Engine::Reference) => {
                Err(Trouble::Skip(format!("the shader does not end within {FUEL} loop trips")))
            }
            _ => Err(Trouble::Fault("does not end".into())),
        }
    }
}

impl Batch {
    /// The four words that a lane wrote to an output, if the shader has it.
    pub(super) fn output(&self, slot: Slot, lane: usize) -> Option<[Option<u32>; 4]> {
        let (_, values) = self.outcome.outputs.iter().find(|(own, _)| *own == slot)?;
        let word = |k| values.get(k).filter(|value: &&reference::Value<Lanes>| value.unset >> lane & 1 == 0);
        Some(std::array::from_fn(|k| word(k).map(|value| value.bits.lane(lane))))
    }
}

/// Gives each lane the four words of one input.
pub(super) fn supply(lanes: &mut Lanes, slot: Slot, count: usize, words: impl Fn(usize) -> [u32; 4]) {
    let words: [[u32; 4]; LANES] = std::array::from_fn(|lane| words(lane.min(count - 1)));
    (0..4).for_each(|k| lanes.set_input(slot, k, words.map(|words| words[k])));
}

struct FirstDoubt {
    lanes: u64,
    reason: Option<&'static str>,
}

impl Observer<Lanes> for FirstDoubt {
    fn undefined(&mut self, _: Span, reason: &'static str, lanes: u64) {
        self.reason = self.reason.or((lanes & self.lanes != 0).then_some(reason));
    }
}
