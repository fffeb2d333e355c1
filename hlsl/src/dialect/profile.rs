//! Profiles, such as `ps_6_0`: a stage and a shader model.

use std::fmt;
use std::str::FromStr;

use hlslsmith_machine::Stage;
use serde::{Deserialize, Serialize};

/// A stage without its details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StageKind {
    Pixel,
    Vertex,
    Compute,
}

impl StageKind {
    pub const ALL: &[Self] = &[Self::Pixel, Self::Vertex, Self::Compute];

    pub fn name(self) -> &'static str {
        ["pixel", "vertex", "compute"][self as usize]
    }
}

impl fmt::Display for StageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for StageKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().copied().find(|stage| stage.name() == name);
        known.ok_or_else(|| format!("unknown stage `{name}`; the stages are pixel, vertex, compute"))
    }
}

impl From<Stage> for StageKind {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Pixel => Self::Pixel,
            Stage::Vertex => Self::Vertex,
            Stage::Compute { .. } => Self::Compute,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Model {
    pub major: u8,
    pub minor: u8,
}

impl Model {
    pub const OLDEST: Self = Self::new(4, 0);
    pub const NEWEST: Self = Self::new(6, 9);
    /// The first that has 16-bit types.
    pub const WITH_16_BITS: Self = Self::new(6, 2);

    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Profile {
    pub stage: StageKind,
    pub model: Model,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProfileError {
    #[error("`{0}` is not a profile, such as ps_5_0, vs_6_0 or cs_6_6")]
    Unknown(String),
    #[error("unsupported feature: {feature} (`{profile}`)")]
    Unsupported { feature: &'static str, profile: String },
}

/// How each profile starts, with its stage or else the feature that it needs.
const KINDS: &[(&str, Result<StageKind, &str>)] = &[
    ("ps", Ok(StageKind::Pixel)),
    ("vs", Ok(StageKind::Vertex)),
    ("cs", Ok(StageKind::Compute)),
    ("gs", Err("geometry shaders")),
    ("hs", Err("hull shaders, for tessellation")),
    ("ds", Err("domain shaders, for tessellation")),
    ("ms", Err("mesh shaders")),
    ("as", Err("amplification shaders")),
    ("lib", Err("libraries, as for ray tracing")),
    ("fx", Err("effects")),
    ("tx", Err("texture shaders")),
    ("rootsig", Err("root signatures on their own")),
];

impl FromStr for Profile {
    type Err = ProfileError;

    fn from_str(text: &str) -> Result<Self, ProfileError> {
        let unknown = || ProfileError::Unknown(text.into());
        let unsupported = |feature| ProfileError::Unsupported { feature, profile: text.into() };
        let lower = text.to_ascii_lowercase();
        let parts: Vec<&str> = lower.split('_').collect();
        let [kind, major, minor, rest @ ..] = &parts[..] else { return Err(unknown()) };
        let (_, stage) = KINDS.iter().find(|(name, _)| name == kind).ok_or_else(unknown)?;
        let major: u8 = major.parse().map_err(|_| unknown())?;
        let stage = stage.map_err(unsupported)?;
        match (major, minor.parse(), rest) {
            // A feature level is model 2 under another name.
            (1..=3, ..) | (4, _, ["level", ..]) => Err(unsupported("shader models 1 to 3")),
            (4 | 5, Ok(minor @ 0..=1), []) | (6, Ok(minor @ 0..=9), []) => {
                Ok(Self { stage, model: Model { major, minor } })
            }
            _ => Err(unknown()),
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, _) =
            KINDS.iter().find(|(_, stage)| *stage == Ok(self.stage)).expect("each stage has a row");
        write!(f, "{kind}_{}_{}", self.model.major, self.model.minor)
    }
}

impl TryFrom<String> for Profile {
    type Error = ProfileError;

    fn try_from(text: String) -> Result<Self, ProfileError> {
        text.parse()
    }
}

impl From<Profile> for String {
    fn from(profile: Profile) -> Self {
        profile.to_string()
    }
}
