//! The sections that describe render targets and buffers.

use anyhow::{Context, Result, ensure};

use super::Skip;
use super::words::{Number, Words, count};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Target(usize),
    Buffer(usize),
    Depth,
}

impl Binding {
    pub(super) fn parse(words: &mut Words<'_>) -> Result<Option<Self>> {
        Ok(if words.eat("rtv") || words.eat("render target") {
            Some(Self::Target(words.slot()?))
        } else if words.eat("uav") || words.eat("buffer uav") {
            Some(Self::Buffer(words.slot()?))
        } else {
            words.eat("dsv").then_some(Self::Depth)
        })
    }
}

const MOST_TEXELS: usize = 1 << 22;

pub(super) struct Description {
    /// The words of one texel or element.
    pub(super) channels: usize,
    pub(super) number: Number,
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) is_buffer: bool,
    pub(super) data: Vec<u32>,
    pub(super) unsupported: Option<Skip>,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            channels: 4,
            number: Number::F32,
            width: 640,
            height: 480,
            is_buffer: false,
            data: Vec::new(),
            unsupported: None,
        }
    }
}

impl Description {
    pub(super) fn add(&mut self, line: &str) -> Result<()> {
        let mut words = Words(line);
        let is_supported = if words.eat("format") {
            let channels = words.one_of(&[("r32g32b32a32", 4), ("r32g32", 2), ("r32", 1)]);
            let number =
                words.one_of(&[("float", Number::F32), ("sint", Number::I32), ("uint", Number::U32)]);
            let format = channels.zip(number);
            if let Some(((_, channels), (_, number))) = format {
                (self.channels, self.number) = (channels, number);
            }
            format.is_some()
        } else if words.eat("stride") {
            self.channels = words.count()? / 4;
            true
        } else if words.eat("size") {
            self.resize(&words.list()?)?
        } else if words.eat("levels") || words.eat("min lod clamp") {
            false
        } else {
            for word in words.rest() {
                self.data.extend(if word.contains('.') { Number::F32 } else { Number::U32 }.words(&[word])?);
            }
            true
        };
        if !is_supported {
            self.unsupported = Some(format!("`{}` is not supported", line.trim()));
        }
        Ok(())
    }

    fn resize(&mut self, arguments: &[&str]) -> Result<bool> {
        (self.is_buffer, self.width, self.height) = match *arguments {
            ["buffer", length] => (true, count(length)?, 1),
            ["2d", width, height] => (false, count(width)?, count(height)?),
            [width, height] if count(width).is_ok() => (false, count(width)?, count(height)?),
            _ => return Ok(false),
        };
        let texels = self.width.checked_mul(self.height).context("the size is too large")?;
        ensure!(texels > 0, "the size is empty");
        Ok(texels <= MOST_TEXELS)
    }
}
