//! An input set as a case's header states it: by name, and with gaps that a [`Fill`] closes.

mod given;
mod resolve;

use std::fmt;

use hlslsmith_machine::Fill;
use serde::{Deserialize, Serialize};

pub use self::given::{Given, Number};
pub use self::resolve::Signature;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// The words of the first constant buffer. Missing ones are zero.
    #[serde(rename = "inputs")]
    pub constants: Vec<u32>,
    /// Without one it is fill 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fill: Option<Fill>,
    /// Of a dispatch. Without them there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<[u32; 3]>,
    /// The lanes in a wave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wave: Option<u32>,
    /// A later one goes over an earlier one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contents: Vec<Given>,
}

impl Inputs {
    /// With whatever `shared` has and this has not.
    pub(crate) fn over(&self, shared: &Self) -> Self {
        Self {
            constants: self.constants.clone(),
            fill: self.fill.or(shared.fill),
            groups: self.groups.or(shared.groups),
            wave: self.wave.or(shared.wave),
            contents: [&shared.contents[..], &self.contents].concat(),
        }
    }

    /// The header's lines for all but the constants, without their `//`.
    pub fn details(&self) -> impl Iterator<Item = String> {
        let fill = self.fill.map(|Fill(number)| format!("fill: {number}"));
        let groups = self.groups.map(|[x, y, z]| format!("groups: {x} {y} {z}"));
        let wave = self.wave.map(|lanes| format!("wave: {lanes}"));
        fill.into_iter()
            .chain(groups)
            .chain(wave)
            .chain(self.contents.iter().map(|given| format!("contents: {given}")))
    }
}

impl From<Vec<u32>> for Inputs {
    fn from(constants: Vec<u32>) -> Self {
        Self { constants, ..Self::default() }
    }
}

/// Its lines of a header.
impl fmt::Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("// inputs:")?;
        for word in &self.constants {
            if *word > 0xffff { write!(f, " {word:#x}")? } else { write!(f, " {word}")? }
        }
        f.write_str("\n")?;
        self.details().try_for_each(|line| writeln!(f, "// {line}"))
    }
}
