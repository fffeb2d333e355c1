//! A step between a compiler and the judges: a translator, an optimiser, or a compiler of a translator's text.

use anyhow::{Result, bail, ensure};
use hlslsmith_hlsl::{CompileOptions, EntryPoint, Flag, Model, Profile, StageKind};
use hlslsmith_toolchain::{Tool, split};
use serde::{Deserialize, Serialize};

use super::{Call, Catalog, Compiler, Language, Needs, Target};
use crate::{Blame, Format, Role};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// That of a preset or a target, or the program of any other command.
    pub name: String,
    pub version: Option<String>,
    #[serde(flatten)]
    pub(crate) tool: Tool,
    /// What it takes, if that is known.
    pub(crate) reads: Option<Language>,
    /// The text that it gives. Without one it gives code, or whatever the next step takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) writes: Option<Language>,
    /// The flags of spirv-opt's passes, which go before its other arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) passes: Option<Vec<String>>,
    /// The target that it is, if it compiles HLSL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) compiler: Option<Box<Target>>,
}

/// The name, the program, its arguments, what it reads, and the text that it writes.
type Preset = (&'static str, &'static str, &'static str, Language, Option<Language>);

const SPIRV: Language = Language::Code(Format::Spirv);
const NAGA: &str = "--keep-coordinate-space {in} {out}";
const CROSS_GLSL: &str = "{in} --vulkan-semantics --version 460 --no-es --output {out}";
const CROSS_HLSL: &str = "{in} --hlsl --shader-model 51 --output {out}";
/// With no `-x`, it tells DXIL from TPF by itself.
const VKD3D: &str = "-b spirv-binary --buffer-uav=storage-buffer -o {out} {in}";
const GLSLANG: &str = "-V --target-env vulkan1.1 -S {stage} -o {out} {in}";

const PRESETS: &[Preset] = &[
    ("vkd3d", "vkd3d-compiler", VKD3D, Language::Code(Format::Tpf), None),
    ("spirv-opt", "spirv-opt", "--skip-validation {in} -o {out}", SPIRV, None),
    ("naga", "naga", NAGA, SPIRV, None),
    ("naga-hlsl", "naga", NAGA, SPIRV, Some(Language::Hlsl)),
    ("naga-wgsl", "naga", NAGA, SPIRV, Some(Language::Wgsl)),
    ("spirv-cross-glsl", "spirv-cross", CROSS_GLSL, SPIRV, Some(Language::Glsl)),
    ("spirv-cross-hlsl", "spirv-cross", CROSS_HLSL, SPIRV, Some(Language::Hlsl)),
];
const FROM_GLSL: Preset = ("glslang", "glslangValidator", GLSLANG, Language::Glsl, None);
const FROM_WGSL: Preset = ("naga", "naga", NAGA, Language::Wgsl, None);
const FROM_HLSL: &str = "dxc";

/// Translators write register spaces, which older models lack.
const MODEL: Model = Model::new(5, 1);
/// naga writes `?:` on vectors, so wgpu too asks for this.
const HLSL_VERSION: u16 = 2018;

/// The major version in `Cargo.toml`.
const LINKED_NAGA: &str = "naga 31, linked in";

/// What `spirv-opt -O` runs. glslang and Slang run much the same, so blame for theirs is sought here too.
const STANDARD_PASSES: &str = "wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive \
    eliminate-dead-functions eliminate-dead-code-aggressive private-to-local eliminate-local-single-block \
    eliminate-local-single-store eliminate-dead-code-aggressive scalar-replacement convert-local-access-chains \
    eliminate-local-single-block eliminate-local-single-store eliminate-dead-code-aggressive ssa-rewrite \
    eliminate-dead-code-aggressive ccp eliminate-dead-code-aggressive loop-unroll eliminate-dead-branches \
    redundancy-elimination combine-access-chains simplify-instructions scalar-replacement \
    convert-local-access-chains eliminate-local-single-block eliminate-local-single-store \
    eliminate-dead-code-aggressive ssa-rewrite eliminate-dead-code-aggressive vector-dce eliminate-dead-inserts \
    eliminate-dead-branches simplify-instructions if-conversion copy-propagate-arrays reduce-load-size \
    eliminate-dead-code-aggressive merge-blocks redundancy-elimination eliminate-dead-branches merge-blocks \
    simplify-instructions";

/// Passes that keep a shader's meaning and interface, and that `-O` leaves out.
const OTHER_PASSES: &str = "cfg-cleanup code-sink local-redundancy-elimination loop-invariant-code-motion \
    loop-peeling loop-unswitch loop-unroll-partial=2 loop-fission=4 loop-fusion=64 strength-reduction unify-const \
    eliminate-dead-const eliminate-insert-extract";

fn flags(passes: &str) -> Vec<String> {
    passes.split_whitespace().map(|pass| format!("--{pass}")).collect()
}

/// The two parts of `NAME=EXECUTABLE`.
fn name_and_path(spec: &str) -> (&str, Option<&str>) {
    spec.split_once('=').map_or((spec, None), |(name, path)| (name, Some(path)))
}

impl Step {
    pub(crate) fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, ..)| *name)
    }

    /// The steps for each `--via`. Text that no step of the user's takes goes to its usual compiler.
    pub fn chain(specs: &[String], catalog: &Catalog) -> Result<Vec<Self>> {
        let mut steps: Vec<Self> = Vec::new();
        for spec in specs {
            let (name, path) = name_and_path(spec);
            let is_target = catalog.names().any(|own| own == name);
            let step = match steps.last().and_then(|last| last.writes) {
                Some(Language::Glsl) if name == FROM_GLSL.0 => Self::preset(FROM_GLSL, path)?,
                Some(Language::Wgsl) if name == FROM_WGSL.0 => Self::preset(FROM_WGSL, path)?,
                Some(Language::Hlsl) if is_target => Self::compiling(catalog.target(spec)?)?,
                _ if is_target && Self::preset_names().all(|own| own != name) => {
                    Self::compiling(catalog.target(spec)?)?
                }
                _ => Self::parse(spec)?,
            };
            match (step.reads, steps.last_mut()) {
                (Some(Language::Code(_)), Some(last)) => {
                    let compiler = last.usual_compiler(catalog)?;
                    steps.extend(compiler);
                }
                (Some(text), Some(last)) if last.writes.is_none() && last.is_command() => {
                    last.writes = Some(text)
                }
                (Some(text), last) if text.is_text() => ensure!(
                    last.is_some_and(|last| last.writes == Some(text)),
                    "`--via {}` reads {text}, so it must follow a step that writes that",
                    step.name
                ),
                _ => {}
            }
            let given = steps.last().and_then(|last| last.writes);
            steps.push(Self { reads: step.reads.or(given), ..step });
        }
        if let Some(last) = steps.last() {
            steps.extend(last.usual_compiler(catalog)?);
        }
        Ok(steps)
    }

    /// One step, from a preset's name with an optional `=EXECUTABLE`, or from a command line.
    pub fn parse(spec: &str) -> Result<Self> {
        let (name, path) = name_and_path(spec);
        if let Some(&preset) = PRESETS.iter().find(|(own, ..)| *own == name) {
            return Self::preset(preset, path);
        }
        let mut line = spec.to_owned();
        let [reads, writes] = ["in", "out"].map(|file| {
            let marked = |language: &Language| format!("{{{file}.{}}}", language.extension());
            let language = Language::TEXTS.into_iter().find(|language| line.contains(&marked(language)))?;
            line = line.replace(&marked(&language), &format!("{{{file}}}"));
            Some(language)
        });
        let tool = Tool::parse(&line)?;
        Ok(Self {
            name: tool.name().into(),
            version: None,
            tool,
            reads,
            writes,
            passes: None,
            compiler: None,
        })
    }

    fn preset((name, program, args, reads, writes): Preset, path: Option<&str>) -> Result<Self> {
        let linked = Tool::linked_naga(split(args)?).filter(|_| program == "naga" && path.is_none());
        let (tool, version) = if let Some(tool) = linked {
            (tool, Some(LINKED_NAGA.into()))
        } else {
            let tool = Tool::new(path.unwrap_or(program), split(args)?)?;
            let version =
                tool.version(&[if program == "spirv-cross" { "--revision" } else { "--version" }.into()]);
            (tool, version)
        };
        let passes = (name == "spirv-opt").then(|| flags(STANDARD_PASSES));
        Ok(Self { name: name.into(), version, tool, reads: Some(reads), writes, passes, compiler: None })
    }

    fn compiling(target: Target) -> Result<Self> {
        let Compiler::External(external) = &target.compiler else { bail!("`{target}` cannot be a step") };
        let (name, version, tool) = (target.name.clone(), target.version.clone(), external.tool.clone());
        let (reads, compiler) = (Some(Language::Hlsl), Some(target.into()));
        Ok(Self { name, version, tool, reads, writes: None, passes: None, compiler })
    }

    /// What turns its text back into code.
    fn usual_compiler(&self, catalog: &Catalog) -> Result<Option<Self>> {
        Ok(Some(match self.writes {
            Some(Language::Hlsl) => Self::compiling(catalog.target(FROM_HLSL)?)?,
            Some(Language::Glsl) => Self::preset(FROM_GLSL, None)?,
            // The same build of naga.
            Some(Language::Wgsl) if self.tool.args == split(NAGA)? => {
                Self { name: FROM_WGSL.0.into(), reads: self.writes, writes: None, ..self.clone() }
            }
            Some(Language::Wgsl) => Self::preset(FROM_WGSL, None)?,
            Some(Language::Code(_)) | None => return Ok(None),
        }))
    }

    /// It is the user's own command line.
    fn is_command(&self) -> bool {
        let is_preset = |(name, _, _, reads, _): &Preset| *name == self.name && Some(*reads) == self.reads;
        self.compiler.is_none() && !PRESETS.iter().chain(&[FROM_GLSL, FROM_WGSL]).any(is_preset)
    }

    /// What it calls an entry point that had this name.
    pub(crate) fn renamed(&self, entry: &str) -> String {
        match self.name.as_str() {
            "spirv-cross-glsl" | "spirv-cross-hlsl" => EntryPoint::MAIN.name.into(),
            "naga-hlsl" | "naga-wgsl" if entry.ends_with(|last: char| last.is_ascii_digit()) => {
                format!("{entry}_")
            }
            _ => entry.into(),
        }
    }

    pub(crate) fn compiles_hlsl(&self) -> bool {
        self.reads == Some(Language::Hlsl) && self.writes.is_none()
    }

    /// As a compiler of HLSL, told of a shader with this entry point.
    pub(crate) fn as_target(&self, entry: &str, stage: StageKind) -> Result<Target> {
        let mut target = self.compiler.as_deref().cloned().unwrap_or_else(|| Target::bare(self.tool.clone()));
        let mut options = CompileOptions::default();
        options.set(Flag::Entry(entry.into()));
        if target.own_options().profile().is_none_or(|own| own.stage != stage) {
            let model = target.model(stage).map_or(MODEL, |own| own.max(MODEL));
            options.set(Flag::Profile(Profile { stage, model }));
        }
        let dialect = target.dialect_for(None);
        if target.own_options().version().is_none() && dialect.in_version(HLSL_VERSION) != dialect {
            options.set(Flag::Version(HLSL_VERSION));
        }
        target.set_overrides(options)?;
        Ok(target)
    }

    /// Its whole command, for a shader with this entry point.
    pub(crate) fn call(&self, entry: &str, needs: Needs) -> Result<Call> {
        let stage = needs.stage;
        if self.compiler.is_some()
            && let target = self.as_target(entry, stage)?
            && let Compiler::External(external) = &target.compiler
        {
            return external
                .call(&target.own_options(), Needs { dialect: target.dialect_for(None), ..needs });
        }
        let suffix = match stage {
            StageKind::Pixel => "frag",
            StageKind::Vertex => "vert",
            StageKind::Compute => "comp",
        };
        let fill = |arg: &String| arg.replace("{stage}", suffix).replace("{entry}", entry);
        let mut args: Vec<String> = self.whole().args.iter().map(fill).collect();
        if self.name == "spirv-cross-hlsl" && needs.has_waves {
            args.extend(["--shader-model".into(), "60".into()]);
        }
        let tool = self.tool.with_args(args);
        Ok(Call { tool, profile: Profile { stage, model: MODEL }.to_string(), unflagged: Vec::new() })
    }

    /// The command with only the first `count` passes.
    pub(crate) fn with_passes(&self, count: usize) -> Tool {
        let passes = self.passes.iter().flatten().take(count);
        self.tool.with_args(passes.chain(&self.tool.args).cloned().collect())
    }

    /// spirv-opt with only the start of its standard list, which leaves one function.
    pub(crate) fn inlining(&self) -> Tool {
        self.with_passes(5)
    }

    pub(crate) fn whole(&self) -> Tool {
        self.with_passes(usize::MAX)
    }

    pub(crate) fn blame(&self, pass: Option<&String>) -> Blame {
        let role = match (&self.passes, self.reads) {
            (Some(_), _) => Role::Optimiser,
            (None, Some(reads)) if reads.is_text() && self.writes.is_none() => Role::Compiler,
            (None, None) if self.writes.is_none() => Role::Other,
            _ => Role::Translator,
        };
        Blame::Step { role, name: self.name.clone(), pass: pass.cloned() }
    }

    /// Draws a pass list. Most passes do little before inlining and SSA form, so most lists start with those.
    pub fn vary(&mut self, rng: &mut fastrand::Rng) {
        let Some(passes) = &mut self.passes else { return };
        let pool = [flags(STANDARD_PASSES), flags(OTHER_PASSES), flags(OTHER_PASSES)].concat();
        let prepared = if rng.u8(..5) == 0 { 0 } else { 16 };
        *passes = pool[..prepared].to_vec();
        for _ in 0..rng.u8(1..=12) {
            passes.push(pool[rng.u32(..pool.len() as u32) as usize].clone());
        }
    }
}
