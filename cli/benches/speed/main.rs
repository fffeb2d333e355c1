//! How fast hlslsmith is, mostly as ratios to something else in the same run.
//!
//! `cargo bench --bench speed [-- PART...]`. The part `sizes` runs only when it is named. Times are CPU times, except
//! in `jobs`, which needs two idle cores. Compilers are taken from PATH.

mod campaigns;
mod heap;
mod one_lane;
mod program;
mod scaling;
mod stages;

use std::time::Duration;

use anyhow::{Context, Result};
use hlslsmith_gen::{Feature, Options};
use rustix::time::{ClockId, clock_gettime};

type Part = (&'static str, fn() -> Result<()>);

const PARTS: [Part; 8] = [
    ("check", campaigns::check),
    ("gen", stages::generator),
    ("lanes", stages::lanes),
    ("stages", stages::shares),
    ("share", campaigns::own_share),
    ("warm", campaigns::warm),
    ("jobs", campaigns::jobs),
    ("scaling", scaling::ten_times),
];

fn main() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let sizes: Part = ("sizes", campaigns::sizes);
    let named = |name: &String| {
        PARTS
            .into_iter()
            .chain([sizes])
            .find(|part| part.0 == name)
            .with_context(|| format!("no part is `{name}`"))
    };
    let parts =
        if names.is_empty() { PARTS.to_vec() } else { names.iter().map(named).collect::<Result<_>>()? };
    for (name, run) in parts {
        println!("{name}");
        run().with_context(|| format!("in `{name}`"))?;
    }
    Ok(())
}

/// The seconds for which `run` kept this thread busy.
fn timed<T>(run: impl FnOnce() -> T) -> (T, f64) {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).expect("it is not negative");
    let start = now();
    let result = std::hint::black_box(run());
    (result, (now() - start).as_secs_f64())
}

/// One constant buffer in and four words out, so that figures from any release can be compared.
fn plain_shaders() -> Options {
    let mut options = Options::default();
    options.features.force(Feature::Interfaces, false);
    options
}
