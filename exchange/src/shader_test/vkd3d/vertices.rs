//! `[input layout]`, and the inputs of a vertex shader that it finds in the vertex buffers.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use hlslsmith_machine::{Semantic, Topology};

use super::resource::format;
use super::words::{Number, Words};
use crate::shader_test::Skip;

/// vkd3d covers the target with one large triangle.
const QUAD: [f32; 6] = [-2.0, -2.0, -2.0, 4.0, 4.0, -2.0];

/// One line of the layout.
#[derive(Clone)]
pub(super) struct Element {
    buffer: u32,
    channels: usize,
    number: Number,
    semantic: Semantic,
}

/// The arguments of `draw`.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) topology: Topology,
    pub(super) count: usize,
    pub(super) instances: usize,
    pub(super) first: usize,
}

#[derive(Clone, Default)]
pub(super) struct Vertices {
    pub(super) layout: Vec<Result<Element, Skip>>,
    pub(super) buffers: BTreeMap<u32, Vec<u32>>,
}

impl Element {
    pub(super) fn parse(line: &str) -> Result<Result<Self, Skip>> {
        let mut words = Words(line);
        let buffer = words.slot()?;
        let Some((channels, number)) = format(&mut words) else {
            return Ok(Err(format!(
                "unsupported feature: channels of other than 32 bits (`{}`)",
                line.trim()
            )));
        };
        let name = words.word().context("expected a semantic")?;
        let semantic = Semantic::new(&format!("{name}{}", words.word().unwrap_or("")));
        Ok(Ok(Self { buffer, channels: channels as usize, number, semantic }))
    }
}

impl Vertices {
    pub(super) fn quad() -> (Self, Call) {
        let position =
            Element { buffer: 0, channels: 2, number: Number::F32, semantic: Semantic::new("POSITION") };
        let vertices =
            Self { layout: vec![Ok(position)], buffers: [(0, QUAD.map(f32::to_bits).into())].into() };
        (vertices, Call { topology: Topology::Triangles, count: 3, instances: 1, first: 0 })
    }

    /// An input at each vertex of one instance. The elements of a buffer lie one after another.
    pub(super) fn fetch(&self, semantic: &str, call: Call) -> Result<Vec<[u32; 4]>, Skip> {
        let layout = self.layout.iter().cloned().collect::<Result<Vec<_>, _>>()?;
        let index = layout.iter().position(|element| element.semantic == Semantic::new(semantic));
        let index = index.ok_or_else(|| format!("the draw has no vertex input {semantic}"))?;
        let Element { buffer, channels, number, .. } = layout[index];
        let words = |elements: &[Element]| {
            elements.iter().filter(|it| it.buffer == buffer).map(|it| it.channels).sum::<usize>()
        };
        let (offset, stride) = (words(&layout[..index]), words(&layout));
        let data = self.buffers.get(&buffer).map_or(&[][..], Vec::as_slice);
        let missing = [0, 0, 0, if number == Number::F32 { 1f32.to_bits() } else { 1 }];
        let vertex = |vertex: usize| {
            std::array::from_fn(|k| {
                if k < channels {
                    data.get(vertex * stride + offset + k).copied().unwrap_or(0)
                } else {
                    missing[k]
                }
            })
        };
        Ok((call.first..call.first + call.count).map(vertex).collect())
    }
}
