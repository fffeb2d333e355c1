//! What is under test: a compiler, and the steps that its output goes through.
//!
//! A [`Target`] is plain data, so a finding stores it and replays it.

mod catalog;
mod step;

use std::fmt;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use hlslsmith_compiler::{Options, SpirvShape};
use hlslsmith_gen::{self as generator, Size};
use hlslsmith_hlsl::Dialect;
use hlslsmith_hlsl::typed::Stage;
use hlslsmith_toolchain::{Files, Tool};
use serde::{Deserialize, Serialize};

pub use catalog::Catalog;
pub use step::Step;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Target {
    pub name: String,
    pub version: Option<String>,
    /// The dialect that it is judged in. `None` takes the shader's own.
    pub dialect: Option<Dialect>,
    /// The size of its shaders in a campaign, in place of the plan's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    /// The only stage that it is given, unless the user names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stage: Option<generator::Stage>,
    #[serde(rename = "command")]
    pub(crate) compiler: Compiler,
    pub via: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Compiler {
    Builtin(Builtin),
    External(External),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Builtin {
    /// `None` tests both back ends.
    pub(crate) back_end: Option<Format>,
    pub(crate) options: Options,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct External {
    #[serde(flatten)]
    pub(crate) tool: Tool,
    /// Arguments that run the front end without the rest. They only decide the blame.
    pub(crate) front_end_args: Option<Vec<String>>,
    /// What is blamed when the front end alone is right. Empty for a bare command.
    pub(crate) back_end: String,
    pub(crate) profiles: Profiles,
    /// What its flags add to a `u` register to give the binding. `None` leaves bindings unchecked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) buffer_shift: Option<u32>,
}

/// What stands for `{profile}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profiles {
    pixel: String,
    compute: String,
}

impl Default for Profiles {
    fn default() -> Self {
        Self { pixel: "ps_5_0".into(), compute: "cs_5_0".into() }
    }
}

impl Profiles {
    pub(crate) fn of(&self, stage: Stage) -> &str {
        if matches!(stage, Stage::Compute { .. }) { &self.compute } else { &self.pixel }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Tpf,
    Spirv,
}

impl Format {
    /// By the magic number.
    pub fn of(code: &[u8]) -> Option<Self> {
        match code.first_chunk()? {
            b"DXBC" => Some(Self::Tpf),
            [3, 2, 0x23, 7] | [7, 0x23, 2, 3] => Some(Self::Spirv),
            _ => None,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Tpf => "dxbc",
            Self::Spirv => "spv",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tpf => "TPF",
            Self::Spirv => "SPIR-V",
        })
    }
}

impl Target {
    /// The in-house compiler, with one back end or both.
    pub fn builtin(back_end: Option<Format>) -> Self {
        let name = match back_end {
            None => "builtin",
            Some(Format::Tpf) => "builtin-tpf",
            Some(Format::Spirv) => "builtin-spirv",
        };
        let compiler = Compiler::Builtin(Builtin { back_end, options: Options::default() });
        let version = Some(concat!("hlslsmith ", env!("CARGO_PKG_VERSION")).into());
        Self { name: name.into(), version, dialect: None, size: None, stage: None, compiler, via: Vec::new() }
    }

    /// Any compiler, from a command line with `{in}` and `{out}`, and optionally `{profile}`.
    pub fn command(line: &str) -> Result<Self> {
        Ok(Self::bare(Tool::parse(line)?))
    }

    /// A compiler in this process, which is given the text and the profile. It cannot be stored in a finding.
    pub fn function(compile: impl Fn(&str, &str) -> Result<Vec<u8>, String> + Send + Sync + 'static) -> Self {
        Self::bare(Tool::function(move |text, profile| compile(&String::from_utf8_lossy(text), profile)))
    }

    fn bare(tool: Tool) -> Self {
        let name = tool.name().into();
        let external = External {
            tool,
            front_end_args: None,
            back_end: String::new(),
            profiles: Profiles::default(),
            buffer_shift: None,
        };
        Self {
            name,
            version: None,
            dialect: None,
            size: None,
            stage: None,
            compiler: Compiler::External(external),
            via: Vec::new(),
        }
    }

    /// Sends the output through `steps`, in place of any that it had.
    pub fn set_via(&mut self, steps: Vec<Step>) -> Result<()> {
        if let (Compiler::Builtin(builtin), Some(first)) = (&mut self.compiler, steps.first()) {
            let format = *builtin.back_end.get_or_insert(first.reads.unwrap_or(Format::Spirv));
            ensure!(first.reads.is_none_or(|reads| reads == format), "{} does not read {format}", first.name);
        }
        self.via = steps;
        Ok(())
    }

    /// Takes over the steps, dialect and options of `recorded`, if this is another build of the same compiler.
    pub fn inherit(&mut self, recorded: &Self) {
        if self.name == recorded.name {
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

    pub fn zero_init(&self) -> bool {
        matches!(&self.compiler, Compiler::Builtin(builtin) if builtin.options.zero_init)
    }

    /// The same for all builds of one compiler. Two bare commands may share their program, such as `sh`.
    pub fn identity(&self) -> String {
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

    /// It is the in-house compiler alone, so a check starts no program.
    pub fn is_in_process(&self) -> bool {
        matches!(self.compiler, Compiler::Builtin(_)) && self.via.is_empty()
    }

    /// The dialect for a shader whose `// dialect:` line says `own`.
    pub fn dialect_for(&self, own: Option<Dialect>) -> Dialect {
        self.dialect.or(own).unwrap_or(match self.compiler {
            Compiler::Builtin(_) => Dialect::Fxc,
            _ => Dialect::Portable,
        })
    }

    /// The stage to generate, if not both. A command line that cannot be told the stage is for pixel shaders.
    pub fn only_stage(&self) -> Option<generator::Stage> {
        let is_fixed =
            matches!(&self.compiler, Compiler::External(external) if !external.tool.mentions("{profile}"));
        self.stage.or(is_fixed.then_some(generator::Stage::Pixel))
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

    /// The shell commands that compile `shader.hlsl` as a check does.
    pub fn commands(&self, stage: Stage) -> Vec<String> {
        // The suffix of a file is the format that the next step expects.
        let file = |index: usize| match self.via.get(index).and_then(|step| step.reads) {
            Some(format) => format!("shader{index}.{}", format.extension()),
            None if index > 0 && self.via[index - 1].reads.is_some() => format!("shader{index}.spv"),
            None => format!("shader{index}.bin"),
        };
        let line = |tool: &Tool, input: &str, output: &str, profile: &str| {
            tool.line(Files { input: Path::new(input), output: Path::new(output), profile })
        };
        let first = match &self.compiler {
            Compiler::External(external) => {
                line(&external.tool, "shader.hlsl", &file(0), external.profiles.of(stage))
            }
            Compiler::Builtin(builtin) => Some(builtin.command(self.dialect, &file(0))),
        };
        let steps = self
            .via
            .iter()
            .enumerate()
            .map(|(index, step)| line(&step.whole(), &file(index), &file(index + 1), ""));
        [first].into_iter().chain(steps).flatten().collect()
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
        f.write_str(&self.name)?;
        self.via.iter().try_for_each(|step| write!(f, " via {}", step.name))
    }
}
