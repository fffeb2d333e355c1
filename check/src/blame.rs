//! The stage at fault. Users and stored findings see it as text, such as `optimiser: spirv-opt --ccp`.

use std::fmt;

use hlslsmith_compiler::LOWER;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Blame {
    /// A compiler whose stages are not known.
    Compiler,
    FrontEnd,
    /// The compiler's own validator refused code in which no fault shows.
    Validator,
    /// A stage of the in-house compiler, or what a target calls all that follows its front end.
    Stage(String),
    /// A program that was given right code. The code is right before `pass` and wrong after it.
    Step {
        role: Role,
        name: String,
        pass: Option<String>,
    },
    /// The code that the driver was given is right.
    Driver,
    /// The code between the compiler and this could not be read.
    CompilerOr(Box<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    Optimiser,
    Translator,
    /// Of the text that a translator wrote.
    Compiler,
    Other,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Optimiser => "optimiser",
            Self::Translator => "translator",
            Self::Compiler => "compiler",
            Self::Other => "step",
        }
    }
}

impl Blame {
    /// The stage reads the source itself, and not only what that became.
    pub fn sees_source(&self) -> bool {
        match self {
            Self::Compiler | Self::FrontEnd => true,
            Self::Stage(stage) => stage == LOWER,
            _ => false,
        }
    }

    /// It names a program, which is the same whichever compiler came before.
    pub fn is_step(&self) -> bool {
        match self {
            Self::CompilerOr(other) => other.is_step(),
            _ => matches!(self, Self::Step { .. }),
        }
    }
}

const COMPILER_OR: &str = "compiler or ";

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiler => f.write_str("compiler"),
            Self::FrontEnd => f.write_str("front end"),
            Self::Validator => f.write_str("validator"),
            Self::Stage(stage) => f.write_str(stage),
            Self::Step { role, name, pass: None } => write!(f, "{}: {name}", role.name()),
            Self::Step { role, name, pass: Some(pass) } => write!(f, "{}: {name} {pass}", role.name()),
            Self::Driver => f.write_str("driver"),
            Self::CompilerOr(other) => write!(f, "{COMPILER_OR}{other}"),
        }
    }
}

impl From<Blame> for String {
    fn from(blame: Blame) -> Self {
        blame.to_string()
    }
}

/// Reads what `Display` wrote.
impl From<String> for Blame {
    fn from(text: String) -> Self {
        let step = |text: &str, role: Role| {
            let rest = text.strip_prefix(role.name())?.strip_prefix(": ")?;
            let (name, pass) = match rest.rsplit_once(' ') {
                Some((name, pass)) if role == Role::Optimiser => (name, Some(pass.into())),
                _ => (rest, None),
            };
            Some(Self::Step { role, name: name.into(), pass })
        };
        let single = |text: &str| {
            let plain = [Self::Compiler, Self::FrontEnd, Self::Validator, Self::Driver]
                .into_iter()
                .find(|own| own.to_string() == text);
            let roles = [Role::Optimiser, Role::Translator, Role::Compiler, Role::Other];
            plain
                .or_else(|| roles.into_iter().find_map(|role| step(text, role)))
                .unwrap_or_else(|| Self::Stage(text.into()))
        };
        text.strip_prefix(COMPILER_OR)
            .map_or_else(|| single(&text), |other| Self::CompilerOr(single(other).into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_survives_being_stored() {
        let step = |role, name: &str, pass: Option<&str>| Blame::Step {
            role,
            name: name.into(),
            pass: pass.map(Into::into),
        };
        for blame in [
            Blame::Compiler,
            Blame::FrontEnd,
            Blame::Validator,
            Blame::Stage("optimiser".into()),
            step(Role::Optimiser, "spirv-opt", Some("--loop-fission=4")),
            step(Role::Compiler, "fxc", None),
            step(Role::Translator, "spirv-cross-glsl or glslang", None),
            step(Role::Other, "my step", None),
            Blame::CompilerOr(step(Role::Translator, "vkd3d", None).into()),
            Blame::CompilerOr(Blame::Driver.into()),
        ] {
            assert_eq!(Blame::from(blame.to_string()), blame);
        }
    }
}
