//! The numbers in a pipeline, and their bits in each format.

use std::fmt;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum Format {
    Hex8,
    Hex16,
    Hex32,
    Hex64,
    UInt16,
    UInt32,
    UInt64,
    Int16,
    Int32,
    Int64,
    /// Written as its bits.
    Float16,
    Float32,
    Float64,
    Depth32,
    Bool,
}

/// What a number means depends on the format, which may come after it. So it stays text.
#[derive(Clone)]
pub(crate) enum Value {
    Number(String),
    List(Vec<Value>),
}

impl Format {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Hex8 => 1,
            Self::Hex16 | Self::UInt16 | Self::Int16 | Self::Float16 => 2,
            Self::Hex32 | Self::UInt32 | Self::Int32 | Self::Float32 | Self::Depth32 | Self::Bool => 4,
            Self::Hex64 | Self::UInt64 | Self::Int64 | Self::Float64 => 8,
        }
    }

    pub(super) fn encode(self, value: &Value) -> Result<impl Iterator<Item = u8> + use<>> {
        let Value::Number(text) = value else { bail!("expected a number, not a list") };
        let bits = match self {
            Self::Float32 | Self::Depth32 => real(text).map(|real| (real as f32).to_bits().into()),
            Self::Float64 => real(text).map(f64::to_bits),
            _ => whole(text)
                .filter(|whole| whole.unsigned_abs() >> (8 * self.bytes()) == 0)
                .map(|whole| whole as u64),
        };
        let bits = bits.with_context(|| format!("`{text}` is not a number of the format {self:?}"))?;
        Ok(bits.to_le_bytes().into_iter().take(self.bytes()))
    }

    /// The value of a float.
    pub(super) fn real(self, bits: u64) -> Option<f64> {
        match self {
            Self::Float32 | Self::Depth32 => Some(f32::from_bits(bits as u32).into()),
            Self::Float64 => Some(f64::from_bits(bits)),
            Self::Float16 => {
                let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64 / 1024.0);
                let size = match exponent {
                    0 => fraction * 2f64.powi(-14),
                    31 if fraction == 0.0 => f64::INFINITY,
                    31 => f64::NAN,
                    _ => (1.0 + fraction) * 2f64.powi(exponent - 15),
                };
                Some(if bits >> 15 == 0 { size } else { -size })
            }
            _ => None,
        }
    }

    pub(super) fn show(self, bits: u64) -> String {
        let spare = 64 - 8 * self.bytes();
        match self {
            Self::Float32 | Self::Depth32 => format!("{:?}", f32::from_bits(bits as u32)),
            Self::Float64 => format!("{:?}", f64::from_bits(bits)),
            Self::Int16 | Self::Int32 | Self::Int64 => ((bits << spare).cast_signed() >> spare).to_string(),
            Self::UInt16 | Self::UInt32 | Self::UInt64 | Self::Bool => bits.to_string(),
            _ => format!("{bits:#x}"),
        }
    }
}

/// As LLVM reads it: a prefix gives the base, and `0` means octal.
fn whole(text: &str) -> Option<i128> {
    let digits = text.strip_prefix('-').unwrap_or(text).to_ascii_lowercase();
    let bases = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8), ("", 10)];
    let size = bases
        .iter()
        .find_map(|(prefix, base)| u64::from_str_radix(digits.strip_prefix(prefix)?, *base).ok())?;
    Some(if text.starts_with('-') { -i128::from(size) } else { size.into() })
}

/// As `strtod` reads it.
fn real(text: &str) -> Option<f64> {
    let lower = text.trim_start_matches(['-', '+']).to_ascii_lowercase();
    let Some(hex) = lower.strip_prefix("0x") else { return text.parse().ok() };
    let (digits, exponent) = hex.split_once('p').unwrap_or((hex, "0"));
    let (high, low) = digits.split_once('.').unwrap_or((digits, ""));
    let scale = 2f64.powf(exponent.parse::<f64>().ok()? - 4.0 * low.len() as f64);
    let size = u64::from_str_radix(&format!("{high}{low}"), 16).ok()? as f64 * scale;
    Some(if text.starts_with('-') { -size } else { size })
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a list")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.to_string()))
    }

    /// Only what has a minus comes here, and that of `-0` matters to a float.
    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(format!("-{}", number.unsigned_abs())))
    }

    fn visit_u128<E: de::Error>(self, number: u128) -> Result<Value, E> {
        Ok(Value::Number(number.to_string()))
    }

    fn visit_i128<E: de::Error>(self, number: i128) -> Result<Value, E> {
        Ok(Value::Number(number.to_string()))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Number(format!("{number:?}")))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Number(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }
}
