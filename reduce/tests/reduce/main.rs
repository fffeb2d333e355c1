//! The reducer through its public interface, with predicates that stand for compiler bugs.

mod contract;
mod resources;
mod shapes;
mod text;

use std::ops::ControlFlow;

use hlslsmith_hlsl::{Case, Dialect, Sources, check};
use hlslsmith_machine::Lane;
use hlslsmith_reduce::{Reduced, Settings, reduce};
use hlslsmith_reference::Source;

const LONG: &str = include_str!("long.hlsl");

fn parse(text: &str) -> Case {
    Case::parse(&mut Sources::new("test.hlsl", text)).unwrap()
}

fn reduce_with(text: &str, jobs: usize, test: impl Fn(&str) -> bool + Sync) -> Reduced {
    let settings = Settings { jobs, ..Settings::default() };
    reduce(&parse(text), &settings, &|text, _| test(text), &mut |_| ControlFlow::Continue(())).unwrap()
}

/// Every lane of every input set, or none if the shader is not valid.
fn lanes(text: &str, dialect: Dialect) -> Vec<Lane> {
    let case = parse(text);
    let Ok(program) = check(&case.unit, dialect) else { return Vec::new() };
    let sets = case.input_sets(&program);
    let settings = hlslsmith_reference::Settings { fuel: 5000, ..Default::default() };
    sets.iter()
        .flat_map(|inputs| {
            Source { program: &program, settings }.run(&program.environment(inputs).unwrap(), None).lanes()
        })
        .collect()
}

/// A wrong result: a compiler that skips the side effects of `&&`, `||` and `?:`, and takes `[unroll(n)]` as a
/// hint, gives other values.
fn differs_in_slang(text: &str) -> bool {
    let mut pairs = lanes(text, Dialect::Fxc).into_iter().zip(lanes(text, Dialect::Slang));
    pairs.any(
        |pair| matches!(pair, (Lane::Value(a), Lane::Value(b)) if a != b && a[0].is_some() && b[0].is_some()),
    )
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
