//! What is under test: a compiler, and the steps that its output goes through.
//!
//! A [`Target`] is plain data, so a finding stores it and replays it.

mod builds;
mod catalog;
mod external;
mod language;
mod needs;
mod reading;
mod step;

use std::fmt;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use hlslsmith_compiler::{Options, SpirvShape};
use hlslsmith_gen::Size;
use hlslsmith_hlsl::{CompileOptions, Dialect};
use hlslsmith_toolchain::{Files, Tool};
use hlslsmith_tpf::Container;
use serde::{Deserialize, Serialize};

pub use catalog::Catalog;
pub(crate) use external::{Call, External, is_level};
pub(crate) use language::Language;
pub use language::Text;
pub(crate) use needs::Needs;
pub use step::Step;

use crate::trial::validator;
use crate::{Evidence, Judgement, Shader};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Target {
    pub name: String,
    /// Tells it from another build of the same compiler.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<String>,
    /// The preset of which it is another build, if it has a name of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) preset: Option<String>,
    pub version: Option<String>,
    /// The dialect that it is judged in. `None` takes the shader's own.
    pub dialect: Option<Dialect>,
    /// The size of its shaders in a campaign, in place of the plan's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    /// The only stage that it is given, unless the user names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stage: Option<hlslsmith_hlsl::StageKind>,
    #[serde(rename = "command")]
    pub(crate) compiler: Compiler,
    pub via: Vec<Step>,
    /// What the user gave on the command line. A finding has them in its shader's header instead.
    #[serde(default, skip_serializing_if = "CompileOptions::is_empty")]
    pub(crate) overrides: CompileOptions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Compiler {
    Builtin(Builtin),
    External(Box<External>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Builtin {
    /// `None` tests both back ends.
    pub(crate) back_end: Option<Format>,
    pub(crate) options: Options,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Tpf,
    Spirv,
    Dxil,
}

impl Format {
    /// By the magic number, and by the parts of a container.
    pub fn of(code: &[u8]) -> Option<Self> {
        match code.first_chunk()? {
            b"DXBC" if Container::holds_dxil(code) => Some(Self::Dxil),
            b"DXBC" => Some(Self::Tpf),
            [3, 2, 0x23, 7] | [7, 0x23, 2, 3] => Some(Self::Spirv),
            _ => None,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Tpf => "dxbc",
            Self::Spirv => "spv",
            Self::Dxil => "dxil",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tpf => "TPF",
            Self::Spirv => "SPIR-V",
            Self::Dxil => "DXIL",
        })
    }
}

impl Target {
    /// The in-house compiler, with one of its two back ends or both.
    pub fn builtin(back_end: Option<Format>) -> Self {
        let name = match back_end {
            None => "builtin",
            Some(Format::Tpf) => "builtin-tpf",
            Some(Format::Spirv) => "builtin-spirv",
            Some(Format::Dxil) => panic!("the in-house compiler writes no DXIL"),
        };
        let compiler = Compiler::Builtin(Builtin { back_end, options: Options::default() });
        let version = Some(concat!("hlslsmith ", env!("CARGO_PKG_VERSION")).into());
        Self { version, ..Self::new(name, compiler) }
    }

    /// Any compiler, from a command line with `{in}` and `{out}`, and optionally `{profile}`, `{entry}` and `{flags}`.
    pub fn command(line: &str) -> Result<Self> {
        let mut target = Self::bare(Tool::parse(line)?);
        target.set_overrides(CompileOptions::default())?;
        Ok(target)
    }

    /// A compiler in this process, which is given the text and the profile. It cannot be stored in a finding.
    pub fn function(compile: impl Fn(&str, &str) -> Result<Vec<u8>, String> + Send + Sync + 'static) -> Self {
        Self::bare(Tool::function(move |text, profile| compile(&String::from_utf8_lossy(text), profile)))
    }

    fn bare(tool: Tool) -> Self {
        let name = tool.name().to_owned();
        Self::new(&name, Compiler::External(Box::new(External::bare(tool))))
    }

    fn new(name: &str, compiler: Compiler) -> Self {
        let (label, preset, version, dialect, size, stage, via, overrides) = Default::default();
        Self { name: name.into(), label, preset, version, dialect, size, stage, compiler, via, overrides }
    }

    /// Sends the output through `steps`, in place of any that it had.
    pub fn set_via(&mut self, steps: Vec<Step>) -> Result<()> {
        if let (Compiler::Builtin(builtin), Some(first)) = (&mut self.compiler, steps.first()) {
            let wanted = if let Some(Language::Code(format)) = first.reads { format } else { Format::Spirv };
            let format = *builtin.back_end.get_or_insert(wanted);
            ensure!(
                first.reads.is_none_or(|reads| reads.takes(format)),
                "{} does not read {format}",
                first.name
            );
        }
        self.via = steps;
        Ok(())
    }

    /// Takes over the steps, dialect and options of `recorded`, if this is another build of the same compiler.
    pub fn inherit(&mut self, recorded: &Self) {
        if self.name == recorded.name || self.family() == recorded.family() {
            self.via.clone_from(&recorded.via);
            let follows_version = |dialect| matches!(dialect, Some(Dialect::Vkd3d | Dialect::Vkd3d1));
            if !(follows_version(self.dialect) && follows_version(recorded.dialect)) {
                self.dialect = recorded.dialect.or(self.dialect);
            }
            if matches!(self.compiler, Compiler::Builtin(_)) {
                self.compiler = recorded.compiler.clone();
            }
        }
    }

    /// The options of the in-house compiler, if that is the target.
    pub fn options_mut(&mut self) -> Option<&mut Options> {
        match &mut self.compiler {
            Compiler::Builtin(builtin) => Some(&mut builtin.options),
            _ => None,
        }
    }

    /// Draws a flag for another level of optimisation, half of the time, unless the user has chosen one.
    pub fn draw_level(&self, rng: &mut fastrand::Rng) -> Option<CompileOptions> {
        let Compiler::External(external) = &self.compiler else { return None };
        let External { levels, tool, .. } = &**external;
        let is_chosen = tool.args.iter().chain(self.overrides.flags()).any(|word| is_level(word));
        let level = rng.choice(levels).filter(|_| !is_chosen && rng.bool())?;
        CompileOptions::from_flags(vec![level.clone()]).ok()
    }

    pub fn zero_init(&self) -> bool {
        matches!(&self.compiler, Compiler::Builtin(builtin) if builtin.options.zero_init)
    }

    /// What a campaign counts its cases under.
    pub fn identity(&self) -> String {
        self.label.clone().unwrap_or_else(|| self.command_name())
    }

    /// Two bare commands may share their program, such as `sh`.
    fn command_name(&self) -> String {
        match &self.compiler {
            Compiler::External(external) if external.back_end.is_empty() => {
                let words = external.tool.args.iter().map(|arg| arg.rsplit('/').next().unwrap_or_default());
                words.fold(self.name.clone(), |line, word| line + " " + word)
            }
            _ => self.name.clone(),
        }
    }

    /// When its program was last written. A rebuild seldom changes the version that it prints.
    pub fn built_at(&self) -> Option<SystemTime> {
        let Compiler::External(external) = &self.compiler else { return None };
        external.tool.built_at()
    }

    /// What it adds to a `u` register to give a binding, if that is known.
    pub(crate) fn buffer_shift(&self) -> Option<u32> {
        let Compiler::External(external) = &self.compiler else { return None };
        external.buffer_shift
    }

    /// It is the in-house compiler alone, so a check starts no program.
    pub fn is_in_process(&self) -> bool {
        matches!(self.compiler, Compiler::Builtin(_)) && self.via.is_empty()
    }

    /// Fails if one of its programs is missing.
    pub fn find(&self) -> Result<()> {
        self.tools().try_for_each(Tool::find)
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &Tool> {
        let compiler = match &self.compiler {
            Compiler::External(external) => Some(&external.tool),
            Compiler::Builtin(_) => None,
        };
        compiler.into_iter().chain(self.via.iter().map(|step| &step.tool))
    }

    /// What to save as `shader.hlsl` for the [`commands`](Self::commands).
    pub fn text_for(&self, shader: &Shader) -> String {
        let Compiler::External(external) = &self.compiler else { return shader.sources.text().into() };
        let unflagged = shader.call(external).map(|call| call.unflagged).unwrap_or_default();
        shader.case.as_one_text(&shader.sources, &unflagged)
    }

    /// What the step with this index is given, as far as the steps say.
    pub(crate) fn language_before(&self, index: usize) -> Option<Language> {
        let written = index.checked_sub(1).and_then(|before| self.via[before].writes);
        written.or_else(|| self.via.get(index)?.reads)
    }

    /// The file that the commands give to the step with this index. Some programs go by its suffix.
    pub(crate) fn file_before(&self, index: usize) -> String {
        let is_spirv =
            index > 0 && self.via[index - 1].reads.is_some() && self.via[index - 1].compiler.is_none();
        let unknown = if is_spirv { Format::Spirv.extension() } else { "bin" };
        format!("shader{index}.{}", self.language_before(index).map_or(unknown, Language::extension))
    }

    /// The name that the entry point has when the step with this index gets it.
    pub(crate) fn entry_before(&self, index: usize, shader: &Shader) -> String {
        self.via[..index]
            .iter()
            .fold(shader.program.interface.entry.clone(), |entry, step| step.renamed(&entry))
    }

    /// How the step with this index is run.
    pub(crate) fn step_call(&self, index: usize, shader: &Shader) -> Result<Call> {
        self.via[index].call(&self.entry_before(index, shader), shader.needs())
    }

    /// The shell commands that compile `shader.hlsl` as a check does.
    pub fn commands(&self, shader: &Shader) -> Vec<String> {
        let file = |index| self.file_before(index);
        let line = |tool: &Tool, input: &str, output: &str, profile: &str| {
            tool.line(Files { input: Path::new(input), output: Path::new(output), profile })
        };
        let first = match &self.compiler {
            Compiler::External(external) => shader
                .call(external)
                .ok()
                .and_then(|call| line(&call.tool, "shader.hlsl", &file(0), &call.profile)),
            Compiler::Builtin(builtin) => Some(builtin.command(self.dialect, &file(0))),
        };
        let steps = (0..self.via.len()).map(|index| {
            let call = self.step_call(index, shader).ok()?;
            line(&call.tool, &file(index), &file(index + 1), &call.profile)
        });
        [first].into_iter().chain(steps).flatten().collect()
    }

    /// Those, and then the validator if it had the word in `judgement`.
    pub fn commands_behind(&self, shader: &Shader, judgement: &Judgement) -> Vec<String> {
        let last = self.file_before(self.via.len());
        let files = Files { input: Path::new(&last), output: Path::new(""), profile: "" };
        let validator = validator().ok().filter(|_| judgement.evidence == Some(Evidence::SpirvVal));
        self.commands(shader).into_iter().chain(validator.and_then(|tool| tool.line(files))).collect()
    }

    /// The command that runs its front end alone, which decides the blame.
    pub fn front_end_command(&self, shader: &Shader) -> Option<String> {
        let Compiler::External(external) = &self.compiler else { return None };
        let Call { tool, profile, .. } =
            external.front_end_call(&shader.case.options, shader.needs()).ok()??;
        tool.line(Files {
            input: Path::new("shader.hlsl"),
            output: Path::new("front-end.bin"),
            profile: &profile,
        })
    }
}

impl Builtin {
    fn command(&self, dialect: Option<Dialect>, output: &str) -> String {
        let Options { passes, zero_init, spirv, faults, .. } = &self.options;
        let passes: Vec<&str> = passes.iter().map(|pass| pass.name()).collect();
        let passes = if passes.is_empty() { "none".into() } else { passes.join(",") };
        let mut line = format!("hlslsmith compile shader.hlsl -o {output} --passes {passes} --emit ");
        line += &match self.back_end {
            Some(Format::Tpf) => "tpf".into(),
            _ => {
                let SpirvShape { loops, values, discard, workarounds, .. } = spirv;
                format!(
                    "spirv --loops {loops} --values {values} --discard {discard} --workarounds {workarounds}"
                )
            }
        };
        line.extend(dialect.map(|dialect| format!(" --dialect {dialect}")));
        line.extend(zero_init.then_some(" --zero-init"));
        line.extend(faults.iter().map(|fault| format!(" --inject {fault}")));
        line
    }
}

/// The name with the steps, such as `vkd3d via vkd3d via spirv-opt`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())?;
        self.via.iter().try_for_each(|step| write!(f, " via {}", step.name))
    }
}
