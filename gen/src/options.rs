//! What a user can ask of the generator.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use hlslsmith_hlsl::{Dialect, StageKind};
use serde::{Deserialize, Serialize};

use crate::Feature;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub size: Size,
    /// `None` lets each case choose.
    pub stage: Option<StageKind>,
    pub dialect: Dialect,
    pub features: Features,
}

impl Default for Options {
    fn default() -> Self {
        Self { size: Size::default(), stage: None, dialect: Dialect::Portable, features: Features::default() }
    }
}

/// The features that are forced on or off. Each case draws the others for itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Features(BTreeMap<Feature, bool>);

impl Features {
    /// A feature that is forced on still appears only where it fits and the dialect allows it.
    pub fn force(&mut self, feature: Feature, on: bool) {
        self.0.insert(feature, on);
    }

    /// To force on one of the features that need `interfaces` is to force that on too.
    pub fn forced(&self, feature: Feature) -> Option<bool> {
        let is_needed =
            || feature == Feature::Interfaces && self.0.iter().any(|(&other, &on)| on && other > feature);
        self.0.get(&feature).copied().or_else(|| is_needed().then_some(true))
    }
}

/// About 25, 60 and 250 lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Size {
    Small,
    #[default]
    Medium,
    Large,
}

/// What a [`Size`] allows.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) lines: u32,
    /// Loop trips in one run, at worst.
    pub(crate) trips: u32,
    /// Static variables, and likewise struct and array types.
    pub(crate) globals: u32,
    /// More records of choices than a shader of this size reads.
    pub(crate) records: usize,
}

impl Size {
    pub const ALL: &[Self] = &[Self::Small, Self::Medium, Self::Large];

    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Medium => "medium",
            Self::Large => "large",
        }
    }

    pub(crate) fn limits(self) -> Limits {
        match self {
            Self::Small => Limits { lines: 20, trips: 100, globals: 1, records: 48 },
            Self::Medium => Limits { lines: 60, trips: 1500, globals: 2, records: 98 },
            Self::Large => Limits { lines: 250, trips: 4000, globals: 5, records: 340 },
        }
    }
}

/// Prints and parses a type by its `name`, among its `ALL`.
macro_rules! by_name {
    ($($ty:ident $noun:literal),*) => {$(
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $ty {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                Self::ALL.iter().copied().find(|value| value.name() == name).ok_or_else(|| {
                    let names: Vec<&str> = Self::ALL.iter().map(|value| value.name()).collect();
                    format!("unknown {0} `{name}`; the {0}s are {1}", $noun, names.join(", "))
                })
            }
        }
    )*};
}

by_name!(Size "size", Feature "feature");
