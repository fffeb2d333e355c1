//! The GPU as an engine.
//!
//! A device chooses each pixel's position itself, so it draws the whole rectangle up to the pixels that are wanted.

use std::sync::Arc;

use hlslsmith_check::{Checker, Code, Shader};
use hlslsmith_machine::{Environment, Interface, Launch, Place, Slot, Stage, Written, observe};
use hlslsmith_oracle::Linked;
use hlslsmith_oracle::gpu::{self, GpuError, Job, objection};

use super::engine::Trouble;

/// Every device can draw a row of so many pixels.
const WIDEST: u32 = 4096;
const FUEL: u64 = 1 << 16;

fn skip<T>(why: impl ToString) -> Result<T, Trouble> {
    Err(Trouble::Skip(why.to_string()))
}

pub(super) fn run(
    checker: &Checker,
    source: &Shader,
    code: &Code,
    linked: &Linked<'_>,
    wanted: &Arc<Environment>,
) -> Result<Written, Trouble> {
    let interface = &source.program.interface;
    let (environment, rows) = match interface.stage {
        Stage::Pixel => rectangle(interface, wanted)?,
        _ => ((**wanted).clone(), Vec::new()),
    };
    if let Some(objection) =
        objection(&observe(linked, &Arc::new(environment.clone()), Launch::with_fuel(FUEL)))
    {
        return skip(objection);
    }
    let job = Job {
        shader: gpu::Shader::new(&code.bytes, interface, Some(linked)).or_else(skip)?,
        environments: vec![environment],
    };
    let mut written: Written = match checker.run_job(&job).or_else(skip)? {
        Ok(readbacks) => (&readbacks[0].observation(interface, &job.environments[0])).into(),
        Err(GpuError::Driver(why)) => return Err(Trouble::Fault(format!("failed: {why}"))),
        Err(other) => return skip(other),
    };
    for (place, _, lanes) in &mut written.surfaces {
        if matches!(place, Place::Output(_)) && !rows.is_empty() && !lanes.is_empty() {
            *lanes = rows.iter().map(|&row| lanes[row as usize]).collect();
        }
    }
    Ok(written)
}

/// A draw that has every invocation of `wanted`, and the pixel of each.
fn rectangle(interface: &Interface, wanted: &Environment) -> Result<(Environment, Vec<u32>), Trouble> {
    let (count, stage) = (wanted.invocations(interface.stage) as u32, interface.stage);
    let reads_position = interface.inputs.iter().any(|input| input.slot == Slot::Position);
    let place = |number| match reads_position {
        true => [0, 1].map(|axis| f32::from_bits(wanted.input(stage, Slot::Position, axis, number)) as u32),
        false => [number % WIDEST, number / WIDEST],
    };
    let side = |axis: usize| (0..count).fold(0, |most, number| place(number)[axis].max(most)) + 1;
    let (width, height) = (side(0), side(1));
    let rows: Vec<u32> = (0..count).map(place).map(|[x, y]| y * width + x).collect();
    if width * height != count && interface.resources.iter().any(|resource| resource.is_writable) {
        return skip("the other pixels that it would draw also write to resources");
    }
    let mut drawn = Environment { extent: [width, height, 1], varyings: Vec::new(), ..wanted.clone() };
    for (slot, values) in wanted.varyings.iter().filter(|(slot, _)| slot.is_filled()) {
        let mut all = vec![values[0]; (width * height) as usize];
        rows.iter().zip(values).for_each(|(&row, value)| all[row as usize] = *value);
        drawn.varyings.push((*slot, all));
    }
    let is_alike = |slot, (number, &row): (u32, &u32)| {
        (0..4).all(|k| wanted.input(stage, slot, k, number) == drawn.input(stage, slot, k, row))
    };
    match interface.inputs.iter().find(|input| !(0..).zip(&rows).all(|pair| is_alike(input.slot, pair))) {
        Some(input) => skip(format!("it cannot be given these values of `{}`", input.semantic)),
        None => Ok((drawn, rows)),
    }
}
