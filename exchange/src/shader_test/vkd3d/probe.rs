//! What a probe looks at and what it expects.

use std::ops::Range;

use hlslsmith_machine::{Pixel, Texel};

use super::resource::Name;
use super::words::Number;

pub(super) struct Probe {
    pub(super) name: Name,
    pub(super) layer: usize,
    /// `None` is everything.
    pub(super) area: Option<Area>,
    pub(super) expected: Expectation,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Area {
    pub(super) columns: Range<usize>,
    pub(super) rows: Range<usize>,
}

impl Probe {
    pub(super) fn points(&self, (width, height): Pixel) -> anyhow::Result<Vec<Pixel>> {
        anyhow::ensure!(
            self.area.is_some() || width * height <= crate::shader_test::memory::MOST_WORDS,
            "that is too much to probe"
        );
        let Area { columns, rows } = self.area.clone().unwrap_or(Area { columns: 0..width, rows: 0..height });
        anyhow::ensure!(
            columns.end <= width && rows.end <= height,
            "this is outside the size of {width}x{height}"
        );
        Ok(rows.flat_map(|y| columns.clone().map(move |x| (x, y))).collect())
    }
}

pub(super) struct Expectation {
    pub(super) number: Number,
    pub(super) values: Vec<u32>,
    pub(super) ulps: usize,
}

impl Expectation {
    pub(super) fn is_met_by(&self, texel: &Texel) -> bool {
        let is_close = |expected: u32, actual: u32| match self.number {
            Number::F32 if f32::from_bits(expected).is_nan() => f32::from_bits(actual).is_nan(),
            Number::F32 => ordinal(expected).abs_diff(ordinal(actual)) as usize <= self.ulps,
            Number::I32 => expected.cast_signed().abs_diff(actual.cast_signed()) as usize <= self.ulps,
            _ => expected.abs_diff(actual) as usize <= self.ulps,
        };
        self.values
            .iter()
            .zip(texel)
            .all(|(&expected, actual)| actual.is_some_and(|it| is_close(expected, it)))
    }

    /// Says how `texel` differs.
    pub(super) fn contrast(&self, texel: &Texel, (x, y): Pixel) -> String {
        let show = |word: Option<u32>| match (word, self.number) {
            (None, _) => "unset".into(),
            (Some(word), Number::F32) => format!("{:?}", f32::from_bits(word)),
            (Some(word), Number::I32) => word.cast_signed().to_string(),
            (Some(word), _) => word.to_string(),
        };
        let actual: Vec<_> = texel[..self.values.len()].iter().map(|&word| show(word)).collect();
        let expected: Vec<_> = self.values.iter().map(|&word| show(Some(word))).collect();
        format!("gives ({}) at ({x}, {y}), not ({})", actual.join(", "), expected.join(", "))
    }
}

/// Counts floats outwards from zero, so that both zeros are equal.
fn ordinal(bits: u32) -> i32 {
    let magnitude = (bits & !(1 << 31)).cast_signed();
    if bits >> 31 == 0 { magnitude } else { -magnitude }
}
