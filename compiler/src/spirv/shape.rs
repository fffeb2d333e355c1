//! The choices that change how SPIR-V looks and not what it computes. Each is a different path in a driver.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SpirvShape {
    pub loops: LoopForm,
    pub values: ValueForm,
    pub discard: DiscardForm,
    pub workarounds: Workarounds,
}

impl SpirvShape {
    /// Every combination of forms that campaigns draw.
    pub fn all() -> impl Iterator<Item = Self> {
        LoopForm::ALL.iter().flat_map(|&loops| {
            ValueForm::ALL.iter().flat_map(move |&values| {
                DiscardForm::ALL.iter().map(move |&discard| Self {
                    loops,
                    values,
                    discard,
                    workarounds: Workarounds::SwiftShader,
                })
            })
        })
    }

    pub(crate) fn random(rng: &mut fastrand::Rng) -> Self {
        // An index of fixed width, so that a seed draws the same shape on every platform.
        let mut pick = |count: usize| rng.u32(..count as u32) as usize;
        Self {
            loops: LoopForm::ALL[pick(LoopForm::ALL.len())],
            values: ValueForm::ALL[pick(ValueForm::ALL.len())],
            discard: DiscardForm::ALL[pick(DiscardForm::ALL.len())],
            workarounds: Workarounds::SwiftShader,
        }
    }
}

/// Declares an enum whose variants have names. The first is the default.
macro_rules! form {
    ($(#[$doc:meta])* $form:ident { $($(#[$attribute:meta])* $variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $form {
            $($(#[$attribute])* #[serde(rename = $name)] $variant,)*
        }

        impl $form {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $form {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $form {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().copied().find(|form| form.name() == name);
                found.ok_or_else(|| format!("`{name}` is not one of {}", [$($name,)*].join(", ")))
            }
        }
    };
}

form! {
    /// Where a loop's test goes. A loop that cannot take the form gets an unconditional header.
    LoopForm {
        /// The header only branches to the body, and every `if` has a merge block, as glslang writes it.
        #[default]
        UnconditionalHeader "unconditional-header",
        /// The header evaluates the test, and branches to the body or the merge block.
        HeaderTest "header-test",
        /// The test is made once before the loop, and then on the back edge.
        ConditionalBackEdge "conditional-back-edge",
        /// Like a conditional back edge, and a loop with no other branch is its own continue target.
        SingleBlock "single-block",
    }
}

form! {
    /// How a value gets across control flow.
    ValueForm {
        #[default]
        Phis "phis",
        Variables "variables",
    }
}

form! {
    DiscardForm {
        /// `OpKill`.
        #[default]
        Kill "kill",
        /// `OpDemoteToHelperInvocation`.
        Demote "demote",
    }
}

form! {
    /// The reader of SPIR-V whose known bugs the code steers around.
    Workarounds {
        /// Adds branches to loops that load or have the control `Unroll`.
        #[default]
        SwiftShader "swiftshader",
        /// Gives signed operations signed operands, and never demotes.
        Naga "naga",
        None "none",
    }
}
