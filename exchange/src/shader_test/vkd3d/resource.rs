//! The sections that describe targets, buffers, textures and samplers.

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_machine::{Addressing, Binding, Class, Comparison, Filter, Sampler};

use super::words::{Number, Words, count};
use crate::shader_test::Skip;
use crate::shader_test::memory::{Held, MOST_WORDS, Register};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    Target(u32),
    Depth,
    Vertices(u32),
    Bound(Register),
}

const CLASSES: &[(&str, Class)] = &[
    ("uav", Class::Write),
    ("buffer uav", Class::Write),
    ("srv", Class::Read),
    ("texture", Class::Read),
    ("buffer", Class::Read),
    ("sampler", Class::Sampler),
    ("cbv", Class::Constants),
];

const COMPARISONS: &[(&str, Comparison)] = &[
    ("less equal", Comparison::LessEqual),
    ("greater equal", Comparison::GreaterEqual),
    ("not equal", Comparison::NotEqual),
    ("never", Comparison::Never),
    ("less", Comparison::Less),
    ("equal", Comparison::Equal),
    ("greater", Comparison::Greater),
    ("always", Comparison::Always),
];

impl Name {
    pub(super) fn parse(words: &mut Words<'_>) -> Result<Option<Self>> {
        Ok(if words.eat("rtv") || words.eat("render target") {
            Some(Self::Target(words.slot()?))
        } else if words.eat("vb") || words.eat("vertex buffer") {
            Some(Self::Vertices(words.slot()?))
        } else if let Some((_, class)) = words.one_of(CLASSES) {
            Some(Self::Bound((class, Binding { space: 0, number: words.slot()? })))
        } else {
            words.eat("dsv").then_some(Self::Depth)
        })
    }
}

pub(super) fn comparison(words: &mut Words<'_>) -> Option<Comparison> {
    words.one_of(COMPARISONS).map(|(_, comparison)| comparison)
}

/// The channels of a format and their type, if each has 32 bits.
pub(super) fn format(words: &mut Words<'_>) -> Option<(u32, Number)> {
    let (_, channels) = words.one_of(&[("r32g32b32a32", 4), ("r32g32b32", 3), ("r32g32", 2), ("r32", 1)])?;
    let types =
        [("float", Number::F32), ("sint", Number::I32), ("uint", Number::U32), ("typeless", Number::U32)];
    Some((channels, words.one_of(&types)?.1))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Texture,
    Volume,
    Buffer,
    /// It starts as its first word, and a probe sees it there.
    Counter,
}

#[derive(Clone)]
pub(super) struct Description {
    /// The words of one texel or element.
    pub(super) channels: u32,
    /// The bytes of an element that is not whole words, until the length is known and has been turned into words.
    odd_stride: Option<usize>,
    pub(super) number: Number,
    pub(super) size: [u32; 3],
    pub(super) form: Form,
    levels: u32,
    pub(super) data: Vec<u32>,
    sampler: Sampler,
    pub(super) unsupported: Option<Skip>,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            channels: 4,
            odd_stride: None,
            number: Number::F32,
            size: [640, 480, 1],
            form: Form::Texture,
            levels: 1,
            data: Vec::new(),
            sampler: Sampler::default(),
            unsupported: None,
        }
    }
}

impl Description {
    pub(super) fn add(&mut self, line: &str) -> Result<()> {
        let mut words = Words(line);
        let lacking = if words.eat("format") {
            let format = format(&mut words);
            (self.channels, self.number) = format.unwrap_or((self.channels, self.number));
            format.is_none().then_some("channels of other than 32 bits")
        } else if words.eat("stride") {
            let bytes = words.count()?;
            self.channels = if bytes % 4 == 0 { (bytes / 4).max(1) as u32 } else { 1 };
            self.odd_stride = (bytes % 4 != 0).then_some(bytes);
            None
        } else if words.eat("size") {
            self.resize(&words.list()?)?
        } else if words.eat("levels") {
            self.levels = words.count()? as u32;
            ensure!((1..=32).contains(&self.levels), "a texture has 1 to 32 levels");
            None
        } else if words.eat("min lod clamp") || words.eat("swizzle") {
            Some("views that clamp or swizzle")
        } else if words.eat("address") {
            let modes = [
                ("clamp", Addressing::Clamp),
                ("wrap", Addressing::Wrap),
                ("mirror", Addressing::Mirror),
                ("border", Addressing::Border),
            ];
            words
                .three_of(&modes)
                .map(|modes| self.sampler.addressing = modes)
                .is_none()
                .then_some("this addressing")
        } else if words.eat("filter") {
            let filters = words.three_of(&[("point", Filter::Point), ("linear", Filter::Linear)]);
            filters.map(|filters| self.sampler.filters = filters).is_none().then_some("this filter")
        } else if words.eat("comparison") {
            self.sampler.comparison =
                comparison(&mut words).context("expected a comparison such as `less`")?;
            None
        } else {
            for word in words.rest() {
                self.data.extend(if word.contains('.') { Number::F32 } else { Number::U32 }.words(&[word])?);
            }
            None
        };
        if let Some(bytes) = self.odd_stride.take_if(|_| self.form == Form::Buffer) {
            self.size[0] =
                (self.size[0] as usize).saturating_mul(bytes).div_ceil(4).min(MOST_WORDS + 1) as u32;
        }
        if let Some(feature) = lacking {
            self.unsupported = Some(format!("unsupported feature: {feature} (`{}`)", line.trim()));
        }
        Ok(())
    }

    /// Gives the feature that is lacking.
    fn resize(&mut self, arguments: &[&str]) -> Result<Option<&'static str>> {
        let (kind, sides) =
            if count(arguments[0]).is_ok() { ("2d", arguments) } else { (arguments[0], &arguments[1..]) };
        let sides = sides.iter().map(|side| Ok(count(side)? as u32)).collect::<Result<Vec<_>>>()?;
        (self.form, self.size) = match (kind, &sides[..]) {
            ("buffer" | "raw_buffer", &[length]) => (Form::Buffer, [length, 1, 1]),
            ("counter_buffer", &[length]) => (Form::Counter, [length, 1, 1]),
            ("2d", &[width, height]) => (Form::Texture, [width, height, 1]),
            ("2darray", &[width, height, layers]) => (Form::Texture, [width, height, layers]),
            ("3d", &[width, height, depth]) => (Form::Volume, [width, height, depth]),
            ("cube", &[side]) => (Form::Texture, [side, side, 6]),
            ("2dms", _) => return Ok(Some("multisampling")),
            _ => bail!("expected a size such as `(2d, 640, 480)` or `(buffer, 4)`"),
        };
        ensure!(!self.size.contains(&0), "the size is empty");
        self.channels = if self.form == Form::Counter { 1 } else { self.channels };
        let texels = self.size.iter().fold(1, |texels: usize, &side| texels.saturating_mul(side as usize));
        Ok((texels > MOST_WORDS).then_some("a size of more than 4,194,304 texels"))
    }

    pub(super) fn held(&self, class: Class) -> Result<Held, Skip> {
        self.unsupported.clone().map_or(Ok(()), Err)?;
        if class == Class::Sampler {
            return Ok(Held::sampler(self.sampler));
        }
        let mut held = Held::new(self.size, self.channels, []);
        (held.layout.levels, held.layout.is_volume) = (self.levels, self.form == Form::Volume);
        let length = held.layout.level(self.levels).0;
        if length > MOST_WORDS {
            return Err(format!("the resource has more than {MOST_WORDS} words"));
        }
        held.words = (0..length).map(|address| Some(self.data.get(address).copied().unwrap_or(0))).collect();
        held.layout.counter = self.data.first().copied().filter(|_| self.form == Form::Counter).unwrap_or(0);
        Ok(held)
    }
}
