//! A recorded draw, which any engine can replay on any of its pixels.

use std::rc::Rc;

use hlslsmith_machine::{Comparison, DepthTest, Environment, Merged, Pixel, Primitives, Slot, Written};

use super::target::Depths;
use super::vertices::{Call, Vertices};
use crate::shader_test::engine::{Doubt, Engine, Trouble};
use crate::shader_test::memory::Memory;
use crate::shader_test::shader::Shader;

pub(super) struct Draw<'a> {
    /// `None` passes the position on.
    pub(super) vertex: Option<Rc<Shader<'a>>>,
    pub(super) pixel: Rc<Shader<'a>>,
    pub(super) vertices: Vertices,
    pub(super) call: Call,
    pub(super) viewport: Pixel,
    /// Each engine, with its memory before the draw.
    pub(super) memories: Vec<(Engine, Rc<Memory>)>,
    pub(super) depth: Option<(Comparison, Depths<'a>)>,
}

/// A draw's effect on some pixels.
pub(super) struct Drawn {
    pub(super) merged: Merged,
    /// Empty with no depth buffer.
    pub(super) depths: Vec<f32>,
}

impl Draw<'_> {
    /// Also gives what the vertex shader wrote.
    pub(super) fn primitives(
        &self,
        engine: usize,
        doubt: &mut Option<Doubt>,
    ) -> Result<(Primitives, Written), Trouble> {
        let (call @ Call { topology, count, instances, .. }, (engine, memory)) =
            (self.call, &self.memories[engine]);
        let fetch = |semantic| self.vertices.fetch(semantic, call).map_err(Trouble::Skip);
        let Some(shader) = &self.vertex else {
            return Ok((
                Primitives::at(topology, fetch("POSITION")?.repeat(instances), count),
                Written::default(),
            ));
        };
        let interface = shader.interface();
        let mut environment = memory.environment(interface, doubt)?;
        environment.extent = [(count * instances) as u32, 1, 1];
        for input in &interface.inputs {
            let values = match input.slot {
                Slot::VertexId => (0..count).map(|vertex| [vertex as u32; 4]).collect(),
                Slot::InstanceId => {
                    (0..count * instances).map(|vertex| [(vertex / count) as u32; 4]).collect()
                }
                _ => fetch(&input.semantic)?,
            };
            environment.varyings.push((input.slot, values));
        }
        // The GPU oracle has no lanes for vertices.
        let engine = if *engine == Engine::Gpu { Engine::Code(shader.codes.len() - 1) } else { *engine };
        let written = shader.run(engine, environment, doubt)?;
        Ok((Primitives::new(topology, interface, &written, count, instances), written))
    }

    pub(super) fn run(
        &self,
        engine: usize,
        pixels: &[Pixel],
        doubt: &mut Option<Doubt>,
    ) -> Result<Drawn, Trouble> {
        let (primitives, _) = self.primitives(engine, doubt)?;
        let before = self.depth.as_ref().map(|(_, depths)| depths.read(engine, pixels, doubt));
        let mut depths = before.transpose()?.unwrap_or_default();
        let test = self.depth.as_ref().map(|&(comparison, _)| DepthTest { comparison, depths: &mut depths });
        let (interface, (engine, memory)) = (self.pixel.interface(), &self.memories[engine]);
        let merged = primitives.draw(interface, (self.viewport, pixels), test, |extent, varyings| {
            let environment = Environment { extent, varyings, ..memory.environment(interface, doubt)? };
            self.pixel.run(*engine, environment, doubt)
        })?;
        Ok(Drawn { merged, depths })
    }

    /// What the pixel shader stores over the whole viewport.
    pub(super) fn stores(&self, engine: usize, doubt: &mut Option<Doubt>) -> Result<Written, Trouble> {
        let ((width, height), interface) = (self.viewport, self.pixel.interface());
        // With no inputs, one pixel does what all do.
        if interface.inputs.is_empty()
            && !interface.teamwork.has_atomics
            && interface.resources.iter().all(|resource| !resource.has_counter)
        {
            let written = self.run(engine, &[(width / 2, height / 2)], doubt)?.merged.written;
            if !written.surfaces.is_empty() {
                return Ok(written);
            }
        }
        let all: Vec<Pixel> = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).collect();
        Ok(self.run(engine, &all, doubt)?.merged.written)
    }
}
