//! The TPF back end, judged by reading its bytes back.

mod interface;
mod limits;
mod random;
mod shape;
mod vkd3d;

use hlslsmith_compiler::{Error, Options, emit_tpf, optimize};
use hlslsmith_gen as generator;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, Sources};
use hlslsmith_lift::read_tpf;

use crate::expectation::Expectation;

fn compile(program: &Program, options: &Options) -> Result<Vec<u8>, Error> {
    emit_tpf(&optimize(program, options, &mut |_, _| ())?, options)
}

fn parse(source: &str) -> Case {
    let mut sources = Sources::new("test.hlsl", source);
    Case::parse(&mut sources).unwrap_or_else(|error| panic!("{}", sources.render(&error)))
}

fn pixel_shader(functions: &str, body: &str) -> Case {
    parse(&format!(
        "// inputs: 0 0 0 0
        // inputs: 4 3 2 1
        // inputs: 7 1 5 3
        cbuffer Inputs {{ uint4 u; }};
        {functions}
        uint4 main(float4 position : SV_Position) : SV_Target
        {{
            uint x = position.x, y = position.y, h = 1;
            {body}
            return h;
        }}"
    ))
}

/// The listing, once the bytes have been seen to compute what the source does.
fn judged_listing(case: &Case, dialect: Dialect, options: &Options) -> String {
    let expectation = Expectation::new(Case { dialect: Some(dialect), ..case.clone() }, options.clone());
    assert!(
        expectation.runs.iter().any(|(_, run)| run.fates[0].judged() != 0),
        "nothing is defined in\n{case}"
    );
    let bytes = compile(&expectation.program, options).unwrap();
    let listing = hlslsmith_tpf::disassemble(&bytes).unwrap();
    assert!(expectation.is_met_by(&read_tpf(&bytes).unwrap()), "{options:?}\n{case}\n{listing}");
    listing
}

#[test]
fn generated_shaders_keep_their_meaning() {
    for index in 0..150 {
        let dialect = Dialect::ALL[index as usize % Dialect::ALL.len()];
        let mut wanted = generator::Options { dialect, ..Default::default() };
        // Model 5 has none of these.
        for feature in ["long-integers", "short-numbers", "packed-bytes", "waves", "wave-sets"] {
            wanted.features.force(feature.parse().unwrap(), false);
        }
        let case = generator::from_seed(3, index, &wanted);
        let listing = judged_listing(&case, dialect, &Options::varied(index));
        let lines: Vec<&str> = listing.lines().map(str::trim).collect();
        for pair in lines.windows(2).filter(|pair| is_label(pair[1]) || pair[1] == "endswitch") {
            let is_closed = matches!(pair[0], "break" | "continue" | "ret") || pair[0].starts_with("switch");
            assert!(is_closed || is_label(pair[0]), "a case falls through in\n{listing}");
        }
    }
}

fn is_label(line: &str) -> bool {
    line.starts_with("case") || line == "default"
}
