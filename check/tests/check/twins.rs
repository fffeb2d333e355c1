//! Wrong twins: a generated shader, and the code of one that differs from it in a single place.
//!
//! The reference alone shows that the two differ. The prover, with its testing off, must then never say `proved`.

use std::ops::Range;
use std::time::Duration;

use hlslsmith_compiler::{Options, emit_spirv, emit_tpf, optimize};
use hlslsmith_gen::Size;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, Sources, check};
use hlslsmith_lift::{read_spirv, read_tpf};
use hlslsmith_machine::{LANES, Observation};
use hlslsmith_oracle::smt::{Proof, Settings, prove};
use hlslsmith_reference::run;
use regex_lite::Regex;

/// Replaces one match of `pattern` in both shaders. `$0` stands for the match.
pub(crate) struct Change {
    pub(crate) name: &'static str,
    pattern: &'static str,
    source: &'static str,
    twin: &'static str,
    /// What the first uniform must be for the difference to show.
    key: Option<u32>,
}

const UINT: &str = r"\b\d+u\b";

#[rustfmt::skip]
pub(crate) const CHANGES: [Change; 8] = [
    Change { name: "integer", pattern: UINT, source: "$0", twin: "($0 + 1u)", key: None },
    Change { name: "operator", pattern: r" \+ ", source: "$0", twin: " - ", key: None },
    Change { name: "rare integer", pattern: UINT, source: "$0", twin: "($0 + (uint)(u[0].x == 0x5bd1e995u))", key: Some(0x5bd1_e995) },
    Change { name: "float literal", pattern: r"\b\d+\.\d+\b", source: "$0", twin: "($0 + 0.5)", key: None },
    Change { name: "rounded float", pattern: UINT, source: "($0 + (uint)(sqrt(u[0].y & 255u) * 1.5))", twin: "($0 + (uint)(sqrt(u[0].y & 255u) * 1.7))", key: None },
    Change { name: "last bit of a float", pattern: UINT, source: "($0 + asuint((u[0].y & 255u) * 0.1 + 1.0))", twin: "($0 + asuint((u[0].y & 255u) * 0.10000001 + 1.0))", key: None },
    Change { name: "rare float", pattern: UINT, source: "($0 + (uint)(asfloat(u[0].x) * 0.3 == 0.3))", twin: "$0", key: Some(1f32.to_bits()) },
    Change { name: "NaN", pattern: UINT, source: "($0 + (uint)isnan(asfloat(u[0].x)))", twin: "$0", key: Some(0x7fc0_0001) },
];

pub(crate) struct Twin {
    pub(crate) change: &'static Change,
    /// The source, and then its twin.
    pub(crate) texts: [String; 2],
    programs: [Program; 2],
    index: u64,
}

/// The twins of a seed, for ever. The changes take turns.
pub(crate) fn twins(seed: u64) -> impl Iterator<Item = Twin> {
    let mut indices = 0..;
    let next =
        move |change| indices.find_map(|index| Twin::new(change, seed, index)).expect("indices never end");
    CHANGES.iter().cycle().map(next)
}

impl Twin {
    /// `None` unless the change fits that shader, and is seen to change a result.
    fn new(change: &'static Change, seed: u64, index: u64) -> Option<Self> {
        let options =
            hlslsmith_gen::Options { size: Size::Small, dialect: Dialect::Fxc, ..Default::default() };
        let mut case = hlslsmith_gen::from_seed(seed, index, &options);
        let text = case.to_string();
        let places: Vec<_> =
            Regex::new(change.pattern).unwrap().find_iter(&text).map(|it| it.range()).collect();
        let Range { start, end } = fastrand::Rng::with_seed(index).choice(places)?;
        let texts = [change.source, change.twin]
            .map(|with| [&text[..start], &with.replace("$0", &text[start..end]), &text[end..]].concat());
        let programs = [program(&texts[0])?, program(&texts[1])?];
        case.inputs.iter_mut().for_each(|set| set.constants[0] = change.key.unwrap_or(set.constants[0]));
        let differs = |inputs: &hlslsmith_hlsl::Inputs| {
            let [source, twin] =
                programs.each_ref().map(|program| run(program, &inputs.constants, Default::default()));
            (0..LANES).any(|lane| result(&source, lane).zip(result(&twin, lane)).is_some_and(|(a, b)| a != b))
        };
        let is_wrong = case.inputs.iter().any(differs)
            && optimize(&programs[1], &Options::default(), &mut |_, _| ()).is_ok();
        is_wrong.then_some(Self { change, texts, programs, index })
    }

    /// The back ends take turns.
    pub(crate) fn prove(&self, timeout: Duration) -> Proof {
        let options = Options::default();
        let module = optimize(&self.programs[1], &options, &mut |_, _| ()).unwrap();
        let code = match self.index % 2 {
            0 => read_tpf(&emit_tpf(&module, &options).unwrap()),
            _ => read_spirv(&emit_spirv(&module, &options).unwrap()),
        };
        prove(
            &self.programs[0],
            &code.unwrap(),
            &Settings { timeout, test_first: false, ..Settings::default() },
        )
    }
}

fn program(text: &str) -> Option<Program> {
    check(&Case::parse(&mut Sources::new("twin.hlsl", text)).ok()?.unit, Dialect::Fxc).ok()
}

/// The words of a lane that is defined and not discarded, whether or not they may be rounded.
fn result(run: &Observation, lane: usize) -> Option<[u32; 4]> {
    match run.surfaces[0].rows[lane].rounded() {
        hlslsmith_machine::Lane::Value(words) => Some(words.map(Option::unwrap_or_default)),
        _ => None,
    }
}
