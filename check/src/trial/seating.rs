//! Asks the device how many lanes its waves have, and which threads it puts in them.
//!
//! Vulkan promises neither, so a shader with the same size of group reports both.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use hlslsmith_compiler::{Options, emit_spirv, optimize};
use hlslsmith_hlsl::{Case, Dialect, Sources};
use hlslsmith_machine::{Contents, Environment, WAVE_SIZES};
use hlslsmith_oracle::Linked;
use hlslsmith_oracle::gpu::{self, GpuError, Job};
use hlslsmith_reference::Source;
use hlslsmith_toolchain::lock;

use super::judge::read_code;
use crate::Checker;

/// The lanes in a wave, or why the device's waves are not the machine's.
pub(crate) type Seating = Result<u32, String>;

impl Checker {
    pub(super) fn seating(&self, threads: [u32; 3]) -> Result<Seating> {
        if let Some(known) = lock(&self.seatings).get(&threads) {
            return Ok(known.clone());
        }
        let seating = self.probe(threads)?;
        lock(&self.seatings).insert(threads, seating.clone());
        Ok(seating)
    }

    fn probe(&self, [x, y, z]: [u32; 3]) -> Result<Seating> {
        let text = format!(
            "RWStructuredBuffer<uint4> seats : register(u0);
            [numthreads({x}, {y}, {z})] void main(uint thread : SV_GroupIndex)
            {{ seats[thread] = uint4(WaveGetLaneCount(), WaveGetLaneIndex(), WaveReadLaneFirst(thread), 0); }}"
        );
        let dialect = Dialect::Portable;
        let program =
            Case::default().with_unit(&mut Sources::new("seats.hlsl", &text), dialect)?.check(dialect)?;
        let (interface, options) = (&program.interface, Options::default());
        let code = emit_spirv(&optimize(&program, &options, &mut |_, _| ())?, &options)?;
        let module = read_code(&code, None)?;
        let shader = gpu::Shader::new(&code, interface, Some(&Linked::new(&module, interface)?))?;
        let seats = Contents::blank(&interface.resources[0], [(x * y * z).max(64), 1, 1], 1);
        let environment = Environment::new(interface.stage, vec![seats]);
        let written = match self.run_job(&Job { shader, environments: vec![environment.clone()] })? {
            Ok(written) => written,
            Err(GpuError::Unsupported(why) | GpuError::Driver(why)) => return Ok(Err(why)),
            Err(error) => return Err(error.into()),
        };
        let actual = written
            .first()
            .ok_or_else(|| anyhow!("the device gave no result"))?
            .observation(interface, &environment);
        let wave = actual.surfaces[0].rows[0].words[0];
        if !WAVE_SIZES.contains(&wave) {
            return Ok(Err(format!("the device has waves of {wave} lanes")));
        }
        let source = Source { program: &program, settings: Default::default() };
        let expected = source.run(&Arc::new(Environment { wave, ..environment }), None);
        let is_in_order = expected.differences(&actual).next().is_none();
        Ok(if is_in_order {
            Ok(wave)
        } else {
            Err(format!("the device does not fill its waves in order with a group of {x}x{y}x{z} threads"))
        })
    }
}
