//! The text of a `// contents:` line, such as `maps[1] (size 4x2, levels 2) = 0.5 1`.

use std::fmt;
use std::str::FromStr;

use hlslsmith_machine::{Addressing, Comparison, Filter, Kind};
use serde::{Deserialize, Serialize};

use crate::check::convert_word;
use crate::{Scalar, Span};

/// What a case puts in one resource, uniform or input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Given {
    /// With its index, if it means one element of an array of resources and not all.
    pub name: String,
    /// Elements of a buffer, words of a raw one, or the sides and then the layers of a texture. Empty if not given.
    pub size: Vec<u32>,
    pub levels: Option<u32>,
    pub counter: Option<u32>,
    pub filter: Option<Filter>,
    pub addressing: Option<Addressing>,
    pub comparison: Option<Comparison>,
    /// The words from the start; the rest are zero. `None` leaves them to the fill.
    pub values: Option<Vec<Number>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// In decimal. It becomes a float where one is wanted.
    Integer(i64),
    /// With a point or an exponent.
    Float(u32),
    /// In hexadecimal.
    Bits(u32),
}

const FILTERS: &[(&str, Filter)] = &[("point", Filter::Point), ("linear", Filter::Linear)];
const ADDRESSINGS: &[(&str, Addressing)] = &[
    ("clamp", Addressing::Clamp),
    ("wrap", Addressing::Wrap),
    ("mirror", Addressing::Mirror),
    ("border", Addressing::Border),
];
const COMPARISONS: &[(&str, Comparison)] = &[
    ("never", Comparison::Never),
    ("less", Comparison::Less),
    ("equal", Comparison::Equal),
    ("less-equal", Comparison::LessEqual),
    ("greater", Comparison::Greater),
    ("not-equal", Comparison::NotEqual),
    ("greater-equal", Comparison::GreaterEqual),
    ("always", Comparison::Always),
];

impl Number {
    /// The plainest way to write a word of this kind.
    pub fn of(word: u32, kind: Kind) -> Self {
        match kind {
            Kind::Float if !f32::from_bits(word).is_nan() => Self::Float(word),
            Kind::Int if word.cast_signed().unsigned_abs() <= 0xffff => {
                Self::Integer(word.cast_signed().into())
            }
            Kind::Uint if word <= 0xffff => Self::Integer(word.into()),
            _ => Self::Bits(word),
        }
    }

    /// As a component of any width.
    pub(crate) fn bits(self, scalar: Scalar) -> u64 {
        match self {
            _ if scalar.bytes() == 4 => self.word(scalar.kind()).into(),
            Self::Integer(value) => convert_word(value.cast_unsigned(), Scalar::Int64, scalar),
            Self::Float(word) => convert_word(word.into(), Scalar::Float, scalar),
            Self::Bits(word) => word.into(),
        }
    }

    pub fn word(self, kind: Kind) -> u32 {
        match self {
            Self::Integer(value) if kind == Kind::Float => (value as f32).to_bits(),
            Self::Integer(value) => value as u32,
            Self::Float(word) | Self::Bits(word) => word,
        }
    }
}

impl FromStr for Number {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = match (text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")), text.parse::<i128>())
        {
            (Some(digits), _) => u32::from_str_radix(digits, 16).ok().map(Self::Bits),
            (None, Ok(value)) => {
                (i32::MIN.into()..=u32::MAX.into()).contains(&value).then_some(Self::Integer(value as i64))
            }
            (None, Err(_)) => {
                let float = text.parse().or_else(|_| text.trim_end_matches('f').parse());
                float.ok().map(|float: f32| Self::Float(float.to_bits()))
            }
        };
        number.ok_or_else(|| format!("`{text}` is not a 32-bit word, such as 7, -1, 0.5 or 0x3f800000"))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(value) => value.fmt(f),
            Self::Float(word) => f.write_str(&Kind::Float.show(word)),
            Self::Bits(word) => write!(f, "{word:#x}"),
        }
    }
}

fn named<T: Copy>(table: &[(&str, T)], word: &str) -> Result<Option<T>, String> {
    let names = || table.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let found = table.iter().find(|(name, _)| *name == word);
    found.map(|(_, value)| Some(*value)).ok_or_else(|| format!("`{word}` is not one of {}", names()))
}

fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: Option<T>) -> Option<String> {
    table.iter().find(|(_, own)| Some(own) == value.as_ref()).map(|(name, _)| (*name).into())
}

impl FromStr for Given {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (head, values) = text.split_once('=').map_or((text, None), |(head, values)| (head, Some(values)));
        let (name, options) = head.split_once('(').map_or((head, ")"), |parts| parts);
        let options = options.trim_end().strip_suffix(')').ok_or("the options have no closing `)`")?;
        let numbers = |values: &str| {
            values.split([' ', '\t', ',']).filter(|it| !it.is_empty()).map(str::parse).collect()
        };
        let mut given =
            Self { name: name.trim().into(), values: values.map(numbers).transpose()?, ..Self::default() };
        if given.name.contains([' ', '\t', ':']) {
            return Err("a name is followed by options in brackets, or by `=` and values".into());
        }
        let count = |word: &str| word.parse::<u32>().map_err(|_| format!("`{word}` is not a count"));
        for option in options.split(',').map(str::trim).filter(|option| !option.is_empty()) {
            match option.split_once(' ').map(|(key, value)| (key, value.trim())) {
                Some(("size", sides)) => {
                    given.size = sides.split('x').map(count).collect::<Result<_, _>>()?
                }
                Some(("levels", levels)) => given.levels = Some(count(levels)?),
                Some(("counter", counter)) => given.counter = Some(count(counter)?),
                Some(("filter", word)) => given.filter = named(FILTERS, word)?,
                Some(("address", word)) => given.addressing = named(ADDRESSINGS, word)?,
                Some(("compare", word)) => given.comparison = named(COMPARISONS, word)?,
                _ => {
                    let known = "size, levels, counter, filter, address or compare";
                    return Err(format!("`{option}` is not {known}, with a value"));
                }
            }
        }
        Ok(given)
    }
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides: Vec<String> = self.size.iter().map(u32::to_string).collect();
        let options = [
            ("size", (!sides.is_empty()).then(|| sides.join("x"))),
            ("levels", self.levels.map(|levels| levels.to_string())),
            ("counter", self.counter.map(|counter| counter.to_string())),
            ("filter", name_of(FILTERS, self.filter)),
            ("address", name_of(ADDRESSINGS, self.addressing)),
            ("compare", name_of(COMPARISONS, self.comparison)),
        ];
        let options: Vec<_> =
            options.into_iter().filter_map(|(key, value)| Some(format!("{key} {}", value?))).collect();
        f.write_str(&self.name)?;
        if !options.is_empty() || self.values.is_none() {
            write!(f, " ({})", options.join(", "))?;
        }
        let Some(values) = &self.values else { return Ok(()) };
        f.write_str(" =")?;
        values.iter().try_for_each(|value| write!(f, " {value}"))
    }
}

impl TryFrom<String> for Given {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Given> for String {
    fn from(given: Given) -> Self {
        given.to_string()
    }
}
