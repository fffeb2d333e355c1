//! A driver's fault as a script for Amber, the runner behind many of Vulkan's conformance tests.
//!
//! The module is given in hexadecimal, because assembling it again could change the words that the driver saw.

use std::fmt;

use hlslsmith_hlsl::Scalar;
use hlslsmith_oracle::gpu::{BUFFER_BINDING, CONSTANTS_BINDING, Shader};
use hlslsmith_reference::{LANES, SIDE};

use super::probes::{Probes, joined};

pub(super) struct Script<'a> {
    pub(super) module: &'a Shader,
    pub(super) probes: &'a Probes,
}

impl fmt::Display for Script<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let probes = self.probes;
        f.write_str("#!amber\n\n")?;
        self.shaders(f)?;
        if !probes.inputs.is_empty() {
            writeln!(f, "BUFFER inputs DATA_TYPE uint32 DATA {} END", joined(&probes.inputs, " "))?;
        }
        let (element, format) = match probes.scalar {
            Scalar::Half | Scalar::Float => ("float", "SFLOAT"),
            Scalar::Int => ("int32", "SINT"),
            Scalar::Bool | Scalar::Uint => ("uint32", "UINT"),
        };
        if probes.is_compute {
            writeln!(f, "BUFFER results DATA_TYPE vec4<{element}> SIZE {LANES} FILL 0")?;
        } else {
            writeln!(f, "BUFFER results FORMAT R32G32B32A32_{format}")?;
        }
        self.pipeline(f)?;
        if probes.is_compute {
            f.write_str("RUN pipeline 1 1 1\n")?;
        } else {
            writeln!(f, "CLEAR pipeline\nRUN pipeline DRAW_RECT POS 0 0 SIZE {SIDE} {SIDE}")?;
        }
        for (lane, words) in &probes.lanes {
            let numbers = probes.numbers(words.as_deref().unwrap_or(&[0; 4]), " ");
            let note = if words.is_none() { ", which is discarded" } else { "" };
            writeln!(f, "\n# {}{note}", super::place(*lane, probes.is_compute))?;
            writeln!(f, "EXPECT results IDX {} EQ {numbers}", 16 * lane)?;
        }
        Ok(())
    }
}

impl Script<'_> {
    fn shaders(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("# Leave END against the last byte: Amber's hex reader does not stop at white space.\n")?;
        if self.probes.is_compute {
            f.write_str("SHADER compute tested SPIRV-HEX")?;
        } else {
            f.write_str("SHADER vertex corners PASSTHROUGH\nSHADER fragment tested SPIRV-HEX")?;
        }
        match self.module.words[1].to_be_bytes() {
            [_, 1, 0, _] => {}
            [_, major, minor, _] => write!(f, " TARGET_ENV spv{major}.{minor}")?,
        }
        for line in self.module.words.chunks(5) {
            let bytes = line.iter().flat_map(|word| word.to_le_bytes());
            write!(f, "\n{}", bytes.map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(" "))?;
        }
        f.write_str("END\n\n")
    }

    fn pipeline(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = &self.module.entry;
        if self.probes.is_compute {
            writeln!(f, "\nPIPELINE compute pipeline\n  ATTACH tested ENTRY_POINT {entry}")?;
            writeln!(f, "  BIND BUFFER results AS storage DESCRIPTOR_SET 0 BINDING {BUFFER_BINDING}")?;
        } else {
            writeln!(
                f,
                "\nPIPELINE graphics pipeline\n  ATTACH corners\n  ATTACH tested ENTRY_POINT {entry}"
            )?;
            writeln!(f, "  FRAMEBUFFER_SIZE {SIDE} {SIDE}\n  BIND BUFFER results AS color LOCATION 0")?;
        }
        if !self.probes.inputs.is_empty() {
            writeln!(f, "  BIND BUFFER inputs AS uniform DESCRIPTOR_SET 0 BINDING {CONSTANTS_BINDING}")?;
        }
        f.write_str("END\n\n")
    }
}
