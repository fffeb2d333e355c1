//! All that is bound to the pipeline, and what the commands do to it.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use hlslsmith_machine::{Binding, Class, Comparison, Pixel, Texel};

use super::draw::Draw;
use super::resource::{Description, Form, Name};
use super::stages::Stages;
use super::target::{Colours, Depths};
use super::vertices::{Call, Vertices};
use crate::shader_test::engine::{Doubt, Engine, Trouble};
use crate::shader_test::memory::{Held, Memory};
use crate::shader_test::{Settings, Skip};

/// vkd3d fills the gaps between uniforms with this.
const GAP: u32 = 0x7f7f_7f7f;
const MOST_VERTICES: usize = 1 << 12;

pub(super) struct State<'a> {
    pub(super) stages: Stages<'a>,
    pub(super) vertices: Vertices,
    pub(super) comparison: Comparison,
    /// A part of the pipeline that we lack is in use.
    pub(super) obstacle: Option<Skip>,
    descriptions: BTreeMap<Name, Description>,
    colours: BTreeMap<u32, Colours<'a>>,
    depths: Option<Depths<'a>>,
    memories: Vec<(Engine, Rc<Memory>)>,
}

impl<'a> State<'a> {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            stages: Stages::default(),
            vertices: Vertices::default(),
            comparison: Comparison::Less,
            obstacle: None,
            descriptions: BTreeMap::new(),
            colours: BTreeMap::new(),
            depths: None,
            memories: settings.engines().map(|engine| (engine, Rc::default())).collect(),
        }
    }

    fn memories(&mut self) -> impl Iterator<Item = (Engine, &mut Memory)> {
        self.memories.iter_mut().map(|(engine, memory)| (*engine, Rc::make_mut(memory)))
    }

    pub(super) fn bind(&mut self, name: Name, description: Description) {
        match name {
            Name::Target(slot) => drop(self.colours.insert(slot, Colours::default())),
            Name::Depth => self.depths = Some(Depths::Cleared(0.0)),
            Name::Vertices(slot) => drop(self.vertices.buffers.insert(slot, description.data.clone())),
            Name::Bound(register) => {
                let held = description.held(register.0).map_err(Trouble::Skip);
                self.memories().for_each(|(_, memory)| drop(memory.0.insert(register, held.clone())));
            }
        }
        self.descriptions.insert(name, description);
    }

    fn provide_target(&mut self) {
        if !self.colours.contains_key(&0) && self.depths.is_none() {
            self.bind(Name::Target(0), Description::default());
        }
    }

    pub(super) fn description(&mut self, name: Name) -> Result<&Description> {
        if name == Name::Target(0) {
            self.provide_target();
        }
        self.descriptions.get(&name).context(if let Name::Bound(_) = name {
            "no such buffer"
        } else {
            "no such target"
        })
    }

    pub(super) fn set_uniforms(&mut self, buffer: Binding, offset: usize, words: &[u32]) {
        for (_, memory) in self.memories() {
            let held =
                memory.0.entry((Class::Constants, buffer)).or_insert_with(|| Ok(Held::new([0, 1, 1], 4, [])));
            let Ok(Held { words: own, .. }) = held else { continue };
            own.resize(own.len().max(offset + words.len()).next_multiple_of(4), Some(GAP));
            own[offset..].iter_mut().zip(words).for_each(|(own, word)| *own = Some(*word));
        }
    }

    pub(super) fn clear(&mut self, name: Name, values: [f32; 4]) -> Result<()> {
        let number = self.description(name)?.number;
        match name {
            Name::Target(slot) => drop(self.colours.insert(slot, Colours::cleared(values, number))),
            Name::Depth => self.depths = Some(Depths::Cleared(values[0])),
            _ => bail!("only render targets and the depth buffer can be cleared"),
        }
        Ok(())
    }

    pub(super) fn dispatch(&mut self, groups: [u32; 3]) {
        let shader = self.stages.compute.clone().unwrap_or_else(|| Err("there is no compute shader".into()));
        for (engine, memory) in self.memories() {
            match &shader {
                Ok(shader) => memory.dispatch(shader, engine, groups),
                Err(reason) => memory.spoil(&Trouble::Skip(reason.clone())),
            }
        }
    }

    fn record(&self, vertices: Vertices, call: Call) -> Result<Rc<Draw<'a>>, Skip> {
        let pixel = self.stages.pixel.clone().ok_or("there is no pixel shader")??;
        let vertex = self.stages.vertex.clone().transpose()?;
        let attached = || self.descriptions.range(..=Name::Depth).map(|(_, description)| description);
        self.obstacle
            .as_ref()
            .or(attached().find_map(|it| it.unsupported.as_ref()))
            .cloned()
            .map_or(Ok(()), Err)?;
        if call.count.max(1).saturating_mul(call.instances.max(1)) > MOST_VERTICES {
            return Err(format!("the draw has more than {MOST_VERTICES} vertices"));
        }
        let side = |axis: usize| attached().map(|it| it.size[axis] as usize).min().unwrap_or(0);
        let depth = self.depths.clone().map(|depths| (self.comparison, depths));
        Ok(Rc::new(Draw {
            vertex,
            pixel,
            vertices,
            call,
            viewport: (side(0), side(1)),
            memories: self.memories.clone(),
            depth,
        }))
    }

    /// An error is a draw that we cannot do.
    pub(super) fn draw(&mut self, asked: Result<(Vertices, Call), Skip>) {
        self.provide_target();
        let draw = asked.and_then(|(vertices, call)| self.record(vertices, call));
        self.colours.values_mut().for_each(|colours| colours.layers.push(draw.clone()));
        self.depths = self.depths.as_ref().map(|depths| depths.after(draw.clone()));
        let draw = match draw {
            Ok(draw) => draw,
            Err(reason) => {
                return self.memories().for_each(|(_, memory)| memory.spoil(&Trouble::Skip(reason.clone())));
            }
        };
        for (shader, is_pixel) in draw.vertex.iter().zip([false]).chain([(&draw.pixel, true)]) {
            if shader.interface().resources.iter().all(|resource| !resource.is_writable) {
                continue;
            }
            for (engine, (_, memory)) in self.memories().enumerate() {
                let mut doubt = None;
                let run = if is_pixel {
                    draw.stores(engine, &mut doubt)
                } else {
                    draw.primitives(engine, &mut doubt).map(|it| it.1)
                };
                memory.update(shader.interface(), &run, doubt);
            }
        }
    }

    pub(super) fn copy(&mut self, from: Name, to: Name) -> Result<()> {
        let Description { size: [width, height, _], channels, .. } = *self.description(from)?;
        self.description(to)?;
        let Name::Bound(register) = to else {
            self.draw(Err("unsupported feature: copies to a target".into()));
            return Ok(());
        };
        for engine in 0..self.memories.len() {
            let mut doubt = None;
            let words = match (from, self.descriptions[&from].unsupported.clone()) {
                (_, Some(reason)) => Err(Trouble::Skip(reason)),
                (Name::Bound(_), _) => self.held(from, engine, &mut doubt).map(|held| held.words.clone()),
                _ => {
                    let all: Vec<Pixel> =
                        (0..height as usize).flat_map(|y| (0..width as usize).map(move |x| (x, y))).collect();
                    let texels = self.read(from, engine, (&all, 0), 4, &mut doubt);
                    texels.map(|texels| {
                        texels
                            .iter()
                            .flat_map(|texel| texel.iter().take(channels as usize))
                            .copied()
                            .collect()
                    })
                }
            };
            match (Rc::make_mut(&mut self.memories[engine].1).0.get_mut(&register), words) {
                (Some(Ok(held)), Ok(words)) if words.len() != held.words.len() => {
                    bail!("the two differ in size")
                }
                (Some(Ok(held)), Ok(words)) => (held.words, held.doubt) = (words, doubt),
                (Some(held), Err(trouble)) => *held = Err(trouble),
                _ => {}
            }
        }
        Ok(())
    }

    fn held(&self, name: Name, engine: usize, doubt: &mut Option<Doubt>) -> Result<&Held, Trouble> {
        let held =
            if let Name::Bound(register) = name { self.memories[engine].1.0.get(&register) } else { None };
        let held = held
            .ok_or(Trouble::Skip("vertex buffers cannot be read back".into()))?
            .as_ref()
            .map_err(Trouble::clone)?;
        *doubt = doubt.or(held.doubt);
        Ok(held)
    }

    /// Some places in a layer of what has a description. As in vkd3d, a probe of `width` words counts its place in a
    /// buffer or a texture in steps of `width`.
    pub(super) fn read(
        &self,
        name: Name,
        engine: usize,
        (pixels, layer): (&[Pixel], usize),
        width: usize,
        doubt: &mut Option<Doubt>,
    ) -> Result<Vec<Texel>, Trouble> {
        let Description { size: [columns, rows, layers], channels, form, .. } = self.descriptions[&name];
        match (name, &self.depths) {
            (Name::Target(_), _) if layers > 1 => {
                Err(Trouble::Skip("unsupported feature: layered render targets".into()))
            }
            (Name::Target(slot), _) => self.colours[&slot].read(slot, engine, pixels, doubt),
            (Name::Depth, Some(depths)) => Ok(depths
                .read(engine, pixels, doubt)?
                .into_iter()
                .map(|it| [Some(it.to_bits()), None, None, None])
                .collect()),
            _ => {
                let held = self.held(name, engine, doubt)?;
                let word = |address: usize| match address {
                    0 if form == Form::Counter => Some(held.layout.counter),
                    _ => *held.words.get(address)?,
                };
                let start = |&(x, y): &Pixel| {
                    (layer * rows as usize + y) * columns as usize * channels as usize + x * width
                };
                Ok(pixels.iter().map(|pixel| std::array::from_fn(|k| word(start(pixel) + k))).collect())
            }
        }
    }
}
