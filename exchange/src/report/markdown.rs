//! `report.md`: a bug report for people who have never heard of this tool.

use std::fmt::{self, Formatter};

use hlslsmith_machine::{Stage, View};

use super::probes::joined;
use super::{Background, CONTENTS, TestFormat, code_file, wrong_rows};
use hlslsmith_check::disassemble;
use hlslsmith_check::{Difference, Judgement, Oracle, Scene, Shader, Target, Text, Verdict};

const MOST_LANES: usize = 8;
const MOST_LOG_LINES: usize = 40;

pub(super) struct Report<'a> {
    pub(super) shader: &'a Shader,
    pub(super) target: &'a Target,
    pub(super) judgement: &'a Judgement,
    pub(super) scene: Option<&'a Scene<'a>>,
    pub(super) background: &'a Background,
    /// Each with its text, or the reason that there is none.
    pub(super) tests: Vec<(TestFormat, anyhow::Result<String>)>,
    pub(super) has_contents: bool,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let judgement = self.judgement;
        writeln!(f, "# {}\n", plain(&self.background.title))?;
        block(f, "hlsl", &self.target.text_for(self.shader))?;
        f.write_str("Save it as `shader.hlsl` and run:\n\n")?;
        block(f, "sh", &self.target.commands_behind(self.shader, judgement).join("\n"))?;
        self.outcome(f)?;
        self.details(f)?;
        if let Some(diff) = &self.background.workaround {
            f.write_str(
                "## Workaround\n\nThis means the same, and is compiled correctly on the same inputs:\n\n",
            )?;
            block(f, "diff", diff)?;
        }
        for Text { writer, file, text, .. } in &judgement.texts {
            writeln!(f, "## What {} wrote to `{file}`\n", plain(writer))?;
            block(f, file.rsplit('.').next().unwrap_or_default(), text)?;
        }
        if !judgement.log.trim().is_empty() {
            f.write_str("## What it printed\n\n")?;
            block(f, "text", &ends(&judgement.log))?;
        }
        self.files(f)?;
        self.disassembly(f)
    }
}

impl Report<'_> {
    fn details(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { target, judgement, background, .. } = self;
        f.write_str("## Details\n\n")?;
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
        background.facts.iter().try_for_each(|(name, value)| writeln!(f, "- {name}: {}", plain(value)))?;
        judgement.notes.iter().try_for_each(|note| writeln!(f, "- Note: {}", plain(&note.to_string())))?;
        writeln!(f)?;
        if let Some(command) = target.front_end_command(self.shader).filter(|_| !judgement.blames_driver()) {
            f.write_str("To find the stage, the front end was also run alone:\n\n")?;
            block(f, "sh", &command)?;
        }
        match (&judgement.difference, self.scene) {
            (Some(difference), Some(scene)) => self.path(f, difference, scene),
            _ => Ok(()),
        }
    }

    fn launch(&self, f: &mut Formatter<'_>, scene: &Scene<'_>) -> fmt::Result {
        let (Scene { interface, environment, .. }, [x, y, z]) = (scene, scene.environment.extent);
        match interface.stage {
            Stage::Pixel => write!(f, "Draw it over a render target of {x}x{y} pixels")?,
            Stage::Vertex => write!(f, "Draw {x} vertices")?,
            Stage::Compute { .. } if [x, y, z] == [1; 3] => write!(f, "Dispatch one group")?,
            Stage::Compute { .. } => write!(f, "Dispatch {x}x{y}x{z} groups")?,
        }
        if self.has_contents {
            write!(f, ", with the contents in `{CONTENTS}`")?;
        } else if interface.result_buffer().is_some() {
            write!(f, ", with the buffer's {} elements set to zero", scene.site().surface.rows.len())?;
        }
        f.write_str(".")?;
        if !interface.constants().is_empty() {
            let words = joined(&environment.contents(View(0)).words, " ");
            let register = interface.resources[0].register.map_or(0, |it| it.number);
            write!(f, " Constant buffer {register} holds the 32-bit words `{words}`.")?;
        }
        f.write_str("\n\n")
    }

    fn outcome(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(scene) =
            self.scene.filter(|_| self.judgement.difference.is_some() || self.judgement.blames_driver())
        {
            self.launch(f, scene)?;
        }
        let text = match (&self.judgement.difference, self.judgement.verdict) {
            (Some(difference), _) => return self.values(f, difference),
            _ if self.judgement.blames_driver() => {
                "The SPIR-V is valid and ends in an interpreter, so the driver should run it. It fails."
            }
            (None, Verdict::InvalidOutput) => "The shader is valid, so the output should be. It is not.",
            (None, Verdict::Hang) => "The shader should compile. The compiler runs past its time limit.",
            _ => "The shader should compile. The compiler fails.",
        };
        writeln!(f, "{text}\n")?;
        self.judgement.message.iter().try_for_each(|message| block(f, "text", message))
    }

    fn values(&self, f: &mut Formatter<'_>, difference: &Difference) -> fmt::Result {
        let Some(scene) = self.scene else { return writeln!(f, "They are in `finding.json`.\n") };
        let site = scene.site();
        write!(f, "{} of {} {}", difference.lanes.len(), difference.expected.len(), site.noun())?;
        if !scene.has_one_result() {
            write!(f, " of `{}` ({})", site.name(), site.type_name(difference.lane))?;
        }
        f.write_str(" are wrong.\n\n")?;
        f.write_str("| Where | Expected | Actual |\n|---|---|---|\n")?;
        for [place, expected, actual] in wrong_rows(difference, site).iter().take(MOST_LANES) {
            writeln!(f, "| {place} | {expected} | {actual} |")?;
        }
        writeln!(f)?;
        for miss in &difference.misses {
            writeln!(f, "{}: {miss}.\n", site.row_name(difference.lane))?;
        }
        self.judgement.message.iter().try_for_each(|message| block(f, "text", message))
    }

    fn path(&self, f: &mut Formatter<'_>, difference: &Difference, scene: &Scene<'_>) -> fmt::Result {
        let witnesses: Vec<&str> = self.judgement.oracles.iter().map(|oracle| witness(*oracle)).collect();
        writeln!(
            f,
            "Expected values come from evaluating the source, in the dialect `{}`. The fault was seen by {}.\n",
            self.shader.dialect(),
            witnesses.join(", and by "),
        )?;
        let row = scene.site().row_name(difference.lane);
        let Some(path) = self.shader.path(difference) else {
            return writeln!(f, "{row} has no single invocation behind it in the source.\n");
        };
        writeln!(
            f,
            "{row} should {} these lines:\n",
            if scene.has_one_result() { "run" } else { "come from" }
        )?;
        block(f, "text", &path)
    }

    fn files(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("## Files\n\n")?;
        for (format, test) in &self.tests {
            let runner = match format {
                TestFormat::Vkd3d => "vkd3d's test runner",
                TestFormat::Offload => "LLVM's offload-test-suite",
                TestFormat::Amber => "Amber, and needs no compiler",
            };
            match test {
                Ok(_) => writeln!(f, "- `{}` is this case for {runner}.", format.file())?,
                Err(why) => {
                    writeln!(f, "- There is no `{}`, because {}.", format.file(), plain(&why.to_string()))?
                }
            }
        }
        if let Some(name) = self.judgement.code.as_deref().and_then(code_file) {
            let role =
                if self.judgement.blames_driver() { "what the driver was given" } else { "the faulty code" };
            writeln!(f, "- `{name}` is {role}.")?;
        }
        if self.has_contents {
            writeln!(f, "- `{CONTENTS}` has every word that the resources and inputs start with.")?;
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
