//! An entry of `Results`: two buffers, and how closely they must agree.

use serde::Deserialize;

use super::value::Format;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Expectation {
    rule: Rule,
    pub(crate) actual: String,
    pub(crate) expected: String,
    #[serde(default, rename = "ULPT")]
    ulps: u64,
    #[serde(default)]
    epsilon: f64,
    /// Near zero, it takes the place of the ULPs.
    #[serde(default)]
    zero_tolerance: f64,
    denorm_mode: Option<Denormals>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
enum Rule {
    #[serde(rename = "BufferExact")]
    Exact,
    #[serde(rename = "BufferFloatULP")]
    Ulps,
    #[serde(rename = "BufferFloatEpsilon")]
    Epsilon,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
enum Denormals {
    /// Zero may stand for one.
    Any,
    #[serde(rename = "FTZ")]
    Flushed,
    Preserve,
}

impl Expectation {
    /// How the first value of `actual` differs that does. `None` is a byte that was never set.
    pub(crate) fn contrast(&self, format: Format, actual: &[Option<u8>], expected: &[u8]) -> Option<String> {
        if actual.len() != expected.len() {
            return Some(format!("gives {} bytes, not {},", actual.len(), expected.len()));
        }
        let pairs = actual.chunks(format.bytes()).zip(expected.chunks(format.bytes()));
        pairs.enumerate().find_map(|(index, (actual, expected))| {
            let actual = actual.iter().rev().try_fold(0, |bits, byte| Some(bits << 8 | u64::from((*byte)?)));
            let expected = expected.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            (!actual.is_some_and(|actual| self.admits(format, actual, expected))).then(|| {
                let actual = actual.map_or("unset".into(), |bits| format.show(bits));
                format!("gives {actual}, not {}, at value {index}", format.show(expected))
            })
        })
    }

    fn admits(&self, format: Format, actual: u64, expected: u64) -> bool {
        let Some((a, b)) =
            format.real(actual).zip(format.real(expected)).filter(|_| self.rule != Rule::Exact)
        else {
            return actual == expected;
        };
        let is_denormal = match format {
            Format::Float16 => false,
            Format::Float64 => b.is_subnormal(),
            _ => (b as f32).is_subnormal(),
        };
        let may_flush = is_denormal && self.denorm_mode.is_none_or(|mode| mode == Denormals::Any);
        match self.rule {
            _ if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
            _ if a == b || may_flush && a == 0.0 && a.signum() == b.signum() => true,
            Rule::Epsilon => (a - b).abs() < self.epsilon,
            _ if self.zero_tolerance > 0.0 && a.abs().min(b.abs()) <= self.zero_tolerance => {
                (a - b).abs() <= self.zero_tolerance
            }
            _ => actual.abs_diff(expected) <= self.ulps,
        }
    }
}
