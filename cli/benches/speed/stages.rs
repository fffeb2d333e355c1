//! The parts that time single stages on medium shaders.

use std::cell::Cell;

use anyhow::{Result, ensure};
use hlslsmith_compiler::{self as compiler, emit_spirv, emit_tpf, optimize};
use hlslsmith_gen::{Options, from_seed};
use hlslsmith_hlsl::{Case, Dialect, Sources, StageKind, check};
use hlslsmith_lift::{read_spirv, read_tpf};
use hlslsmith_machine::{LANES, Lane, Subject};
use hlslsmith_oracle::interp;
use hlslsmith_reference::{self as reference};

use crate::one_lane::OneLane;
use crate::timed;

const FUEL: u64 = 1 << 20;

fn case(index: u64) -> Case {
    from_seed(1, index, &Options { stage: Some(StageKind::Pixel), ..crate::plain_shaders() })
}

pub(crate) fn generator() -> Result<()> {
    let (bytes, seconds) = timed(|| (0..20_000).map(|index| case(index).to_string().len()).sum::<usize>());
    println!("  {:.1} MB a second", bytes as f64 / seconds / 1e6);
    Ok(())
}

pub(crate) fn lanes() -> Result<()> {
    let (mut together, mut apart) = (0.0, 0.0);
    let (mut joint_trips, lane_trips) = (0, Cell::new(0));
    let options = compiler::Options::default();
    for case in (0..400).map(case) {
        let module = optimize(&check(&case.unit, Dialect::Portable)?, &options, &mut |_, _| ())?;
        let (module, constants) = (read_spirv(&emit_spirv(&module, &options)?)?, &case.inputs[0].constants);
        let (run, seconds) = timed(|| interp::run(&module, constants, FUEL));
        together += seconds;
        joint_trips += run.trips;
        let interface = module.interface();
        let linked = hlslsmith_oracle::Linked::new(&module, &interface)?;
        let alone = |lane| linked.evaluate(&mut OneLane { lane, constants, trips: &lane_trips });
        let (outcomes, seconds) = timed(|| std::array::from_fn::<_, LANES, _>(alone));
        apart += seconds;
        for (lane, outcome) in run.lanes().iter().zip(outcomes) {
            let first = outcome.outputs[0].1[0].bits;
            let same = matches!(lane, Lane::Value([Some(word), ..]) if *word == first);
            ensure!(
                if outcome.discarded { *lane == Lane::Discarded } else { same },
                "they differ on\n{case}"
            );
        }
    }
    println!("  64 together against one by one: {:.1} times", apart / together);
    println!(
        "  lanes that take part in a trip of a loop: {:.1}",
        lane_trips.get() as f64 / joint_trips as f64
    );
    Ok(())
}

/// Hands each stage of a whole check, with its name, to `measure`, which must run it.
pub(crate) fn each_stage(text: &str, measure: &mut dyn FnMut(&'static str, &mut dyn FnMut())) -> Result<()> {
    macro_rules! stage {
        ($name:literal, $work:expr) => {{
            let mut result = None;
            measure($name, &mut || result = Some($work));
            result.expect("it was run")
        }};
    }
    let options = compiler::Options::default();
    let case = stage!("parse", Case::parse(&mut Sources::new("", text)))?;
    let program = stage!("check", check(&case.unit, Dialect::Portable))?;
    let source = |inputs: &Vec<u32>| reference::run(&program, inputs, Default::default()).trips;
    stage!("run the source", case.inputs.iter().map(|set| source(&set.constants)).sum::<u64>());
    let module = stage!("optimise", optimize(&program, &options, &mut |_, _| ()))?;
    let tpf = stage!("write TPF", emit_tpf(&module, &options))?;
    let spirv = stage!("write SPIR-V", emit_spirv(&module, &options))?;
    let tpf = stage!("read TPF", read_tpf(&tpf))?;
    let spirv = stage!("read SPIR-V", read_spirv(&spirv))?;
    let run = |module| {
        case.inputs.iter().map(|inputs| interp::run(module, &inputs.constants, FUEL).trips).sum::<u64>()
    };
    stage!("run TPF", run(&tpf));
    stage!("run SPIR-V", run(&spirv));
    Ok(())
}

pub(crate) fn shares() -> Result<()> {
    const CASES: u64 = 1000;
    let (texts, seconds) = timed(|| (0..CASES).map(|index| case(index).to_string()).collect::<Vec<_>>());
    let mut totals = vec![("generate", seconds)];
    for text in &texts {
        each_stage(text, &mut |name, run| {
            let seconds = timed(run).1;
            match totals.iter_mut().find(|total| total.0 == name) {
                Some(total) => total.1 += seconds,
                None => totals.push((name, seconds)),
            }
        })?;
    }
    for (name, seconds) in totals {
        println!("  {name:<15} {:>5.0} µs a case", seconds * 1e6 / CASES as f64);
    }
    Ok(())
}
