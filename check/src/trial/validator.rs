//! A second opinion on SPIR-V from spirv-val, where it is installed.

use std::sync::LazyLock;

use anyhow::Result;
use hlslsmith_toolchain::{Job, Tool, split, tidy};
use regex_lite::Regex;

use super::Trial;
use crate::Format;

#[derive(PartialEq)]
pub(super) enum Validity {
    Valid,
    Invalid(String),
    /// With the reason, if the validator was there and gave no answer.
    Unknown(Option<String>),
}

/// What a validator says of a version, an opcode or an enumerant that came after its time.
static TOO_OLD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"Invalid SPIR-V binary version|Invalid opcode|Invalid [-\w ]+ operand: \d|Unrecognized target",
    )
    .expect("the pattern is valid")
});

pub(crate) fn validator() -> Result<Tool> {
    // Direct3D packs constant buffers more tightly than Vulkan does by default.
    Tool::new("spirv-val", split("--target-env vulkan1.3 --scalar-block-layout {in}")?)
}

impl Trial<'_> {
    pub(super) fn validate(&self, code: &[u8]) -> Result<Validity> {
        let wanted = self.effort.validate && Format::of(code) == Some(Format::Spirv);
        let Some(validator) = self.checker.validator.as_ref().filter(|_| wanted) else {
            return Ok(Validity::Unknown(None));
        };
        let input = without_source_language(code);
        let job = Job { limits: self.checker.settings.limits, ..self.job("validated.spv", &input) };
        let ended = self.checker.toolchain.consult(validator, job)?;
        let refused = ended.code() == Some(1);
        let complaint = ended.output.lines().find_map(|line| line.strip_prefix("error: ")).map(tidy);
        Ok(match complaint {
            _ if ended.succeeded() => Validity::Valid,
            Some(text) if TOO_OLD.is_match(&text) => {
                Validity::Unknown(Some(format!("spirv-val is too old: {text}")))
            }
            Some(text) if refused => Validity::Invalid(format!("spirv-val: {text}")),
            _ => Validity::Unknown(Some("spirv-val failed to give an answer".into())),
        })
    }
}

/// Sets the language of each `OpSource` to "unknown". A validator stops at a language newer than itself, and the
/// rest of the module would go unchecked.
fn without_source_language(code: &[u8]) -> Vec<u8> {
    const HEADER: usize = 20;
    const OP_SOURCE: [u8; 2] = [3, 0];
    let mut code = code.to_vec();
    let mut at = HEADER;
    while let Some(instruction) = code.get_mut(at..at + 8) {
        let words = u16::from_le_bytes([instruction[2], instruction[3]]);
        if instruction[..2] == OP_SOURCE && words > 1 {
            instruction[4..].fill(0);
        }
        at += 4 * usize::from(words.max(1));
    }
    code
}
