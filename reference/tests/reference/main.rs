//! What the reference makes of small shaders, with every expected value worked out from the language's rules.

mod compute;
mod control;
mod corners;
mod dialects;
mod expressions;
mod floats;
mod functions;
mod known_bugs;
mod lanes;
mod language;
mod undefined;
mod widths;

use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Dialect, Sources, check, parse};
use hlslsmith_machine::{LANES, Lane, Observation, SIDE};
use hlslsmith_reference::{Settings, run};

/// `u` is (1, 2, 3, 4) and `s` is (-1, -7, 0, INT_MIN).
const INPUTS: [u32; 8] = [1, 2, 3, 4, u32::MAX, -7i32 as u32, 0, 1 << 31];

fn checked(dialect: Dialect, text: &str) -> Program {
    let mut sources = Sources::new("test.hlsl", text);
    let program = parse(&mut sources).and_then(|unit| check(&unit, dialect));
    program.unwrap_or_else(|error| panic!("{}", sources.render(&error)))
}

/// `text` is the body of `main`, after any declarations and `---`. It sees `u`, `s` and the pixel's `x` and `y`.
fn pixel_shader(dialect: Dialect, result: &str, text: &str) -> Program {
    let (declarations, body) = text.split_once("---").unwrap_or(("", text));
    let text = format!(
        "cbuffer Inputs {{ uint4 u; int4 s; }};
        {declarations}
        {result} main(float4 pos : SV_Position) : SV_Target {{ uint x = pos.x, y = pos.y; {body} }}"
    );
    checked(dialect, &text)
}

fn draw(dialect: Dialect, text: &str) -> Observation {
    run(&pixel_shader(dialect, "int4", text), &INPUTS, Settings::default())
}

fn value(components: [i32; 4]) -> Lane {
    Lane::Value(components.map(|component| Some(component.cast_unsigned())))
}

/// Every pixel is the same.
#[track_caller]
fn assert_gives(dialect: Dialect, text: &str, expected: [i32; 4]) {
    assert_pixels(dialect, text, |_, _| value(expected));
}

#[track_caller]
fn assert_pixels(dialect: Dialect, text: &str, expected: impl Fn(i32, i32) -> Lane) {
    let run = draw(dialect, text);
    for lane in 0..LANES {
        let (x, y) = ((lane % SIDE) as i32, (lane / SIDE) as i32);
        assert_eq!(run.lanes()[lane], expected(x, y), "at ({x}, {y}) in {dialect}:\n{text}");
    }
}

#[track_caller]
fn assert_undefined(dialect: Dialect, text: &str) {
    assert_pixels(dialect, text, |_, _| Lane::Undefined);
}
