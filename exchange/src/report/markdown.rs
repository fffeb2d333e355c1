//! `report.md`: a bug report for people who have never heard of this tool.

use std::fmt::{self, Formatter};

use hlslsmith_reference::{LANES, SIDE};

use super::probes::{Probes, joined};
use super::{AMBER, SHADER_TEST, code_file, place, summary, wrong_lanes};
use hlslsmith_check::disassemble;
use hlslsmith_check::{Difference, Format, Judgement, Oracle, Shader, Target, Verdict};

const MOST_LANES: usize = 8;
const MOST_LOG_LINES: usize = 40;

pub(super) struct Report<'a> {
    pub(super) shader: &'a Shader,
    pub(super) target: &'a Target,
    pub(super) judgement: &'a Judgement,
    pub(super) probes: &'a Probes,
    /// Why there is no `repro.shader_test`.
    pub(super) no_shader_test: Option<anyhow::Error>,
    pub(super) has_amber: bool,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let judgement = self.judgement;
        writeln!(f, "# {}\n", plain(&summary(self.target, judgement)))?;
        if let Some(message) = &judgement.message {
            block(f, "text", message)?;
        }
        f.write_str("## Shader\n\n")?;
        block(f, "hlsl", self.shader.sources.text())?;
        self.steps(f)?;
        self.outcome(f)?;
        if !judgement.log.trim().is_empty() {
            f.write_str("## What it printed\n\n")?;
            block(f, "text", &ends(&judgement.log))?;
        }
        self.files(f)?;
        self.disassembly(f)
    }
}

impl Report<'_> {
    fn steps(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { shader, target, judgement, .. } = self;
        f.write_str("## To reproduce\n\nSave the shader as `shader.hlsl` and run:\n\n")?;
        block(f, "sh", &target.commands(shader.program.entry.stage).join("\n"))?;
        let compiler = [(&target.name, &target.version)].into_iter();
        for (name, version) in compiler.chain(target.via.iter().map(|step| (&step.name, &step.version))) {
            writeln!(f, "- {}: {}", plain(name), plain(version.as_deref().unwrap_or("version unknown")))?;
        }
        if let Some(device) = &judgement.device {
            writeln!(f, "- Vulkan device: {}", plain(device))?;
        }
        if let Some(blame) = &judgement.blame {
            writeln!(f, "- Stage at fault: {}", plain(&blame.to_string()))?;
        }
        judgement.notes.iter().try_for_each(|note| writeln!(f, "- Note: {}", plain(&note.to_string())))?;
        writeln!(f)?;
        if judgement.difference.is_none() && !judgement.blames_driver() {
            return Ok(());
        }
        if self.probes.is_compute {
            write!(f, "Dispatch one group, with the buffer's {LANES} elements set to zero.")?;
        } else {
            write!(f, "Draw it over a render target of {SIDE}x{SIDE} pixels.")?;
        }
        if !self.probes.inputs.is_empty() {
            write!(f, " Constant buffer 0 holds the 32-bit words `{}`.", joined(&self.probes.inputs, " "))?;
        }
        f.write_str("\n\n")
    }

    fn outcome(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("## Expected and actual\n\n")?;
        let is_spirv = self.judgement.code.as_deref().and_then(Format::of) == Some(Format::Spirv);
        let text = match (&self.judgement.difference, self.judgement.verdict) {
            (Some(difference), _) => return self.values(f, difference),
            _ if self.judgement.blames_driver() => {
                "The SPIR-V is valid and ends in an interpreter, so the driver should run it. It fails as above."
            }
            (None, Verdict::InvalidOutput) if is_spirv => {
                "The shader is valid, so the output should be. It is not: `spirv-val repro.spv` checks it."
            }
            (None, Verdict::InvalidOutput) => "The shader is valid, so the output should be. It is not.",
            (None, Verdict::Hang) => "The shader should compile. The compiler runs past its time limit.",
            _ => "The shader should compile. The compiler fails as above.",
        };
        writeln!(f, "{text}\n")
    }

    fn values(&self, f: &mut Formatter<'_>, difference: &Difference) -> fmt::Result {
        let is_compute = self.probes.is_compute;
        let noun = if is_compute { "elements" } else { "pixels" };
        writeln!(f, "{} of {LANES} {noun} are wrong.\n", difference.lanes.len())?;
        f.write_str("| Where | Expected | Actual |\n|---|---|---|\n")?;
        for [place, expected, actual] in wrong_lanes(difference, self.probes).iter().take(MOST_LANES) {
            writeln!(f, "| {place} | {expected} | {actual} |")?;
        }
        let witnesses: Vec<&str> = self.judgement.oracles.iter().map(|oracle| witness(*oracle)).collect();
        writeln!(
            f,
            "\nExpected values come from evaluating the source, in the dialect `{}`. The fault was seen by {}.\n",
            self.shader.dialect(),
            witnesses.join(", and by "),
        )?;
        writeln!(f, "{} should run these lines:\n", place(difference.lane, is_compute))?;
        block(f, "text", &self.shader.path(&difference.inputs, difference.lane))
    }

    fn files(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("## Files\n\n")?;
        match &self.no_shader_test {
            None => writeln!(f, "- `{SHADER_TEST}` is this case for vkd3d's test runner.")?,
            Some(reason) => {
                writeln!(f, "- There is no `{SHADER_TEST}`, because {}.", plain(&reason.to_string()))?
            }
        }
        if let Some(name) = self.judgement.code.as_deref().and_then(code_file) {
            let role =
                if self.judgement.blames_driver() { "what the driver was given" } else { "the faulty code" };
            writeln!(f, "- `{name}` is {role}.")?;
        }
        if self.has_amber {
            writeln!(f, "- `{AMBER}` runs it with Amber, and needs no compiler: `amber {AMBER}`.")?;
        }
        Ok(())
    }

    fn disassembly(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(code) = &self.judgement.code else { return Ok(()) };
        f.write_str("\n## Disassembly\n\n")?;
        block(
            f,
            "text",
            &disassemble(code).unwrap_or_else(|error| format!("It cannot be disassembled: {error}")),
        )
    }
}

fn witness(oracle: Oracle) -> &'static str {
    match oracle {
        Oracle::Interp => "interpreting the compiled code",
        Oracle::Gpu => "running it on the Vulkan device",
        Oracle::Smt => "a solver, whose inputs were then replayed in an interpreter",
    }
}

/// A fenced block, whose fence is longer than any in `text`.
fn block(f: &mut Formatter<'_>, language: &str, text: &str) -> fmt::Result {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    writeln!(f, "{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

/// Others' text as part of one line, with no markup.
fn plain(text: &str) -> String {
    let escape = |letter: char| match letter {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' => format!("\\{letter}"),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}

/// The first and last lines of a long log.
fn ends(log: &str) -> String {
    let mut lines: Vec<&str> = log.lines().collect();
    lines.dedup();
    if lines.len() > MOST_LOG_LINES {
        lines.splice(MOST_LOG_LINES / 2..lines.len() - MOST_LOG_LINES / 2, ["..."]);
    }
    lines.join("\n")
}
