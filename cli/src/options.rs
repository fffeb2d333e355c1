//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::{self, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use hlslsmith_campaign::Finding;
use hlslsmith_check::StageKind;
use hlslsmith_check::{Catalog, Dialect, Oracle, Settings, Step, Target};
use hlslsmith_compiler::{self as compiler, DiscardForm, LoopForm, ValueForm, Workarounds};
use hlslsmith_gen::{self as generator, Feature, Size};
use hlslsmith_toolchain::{Limits, own_program};

use crate::shader_options::ShaderOptions;

#[derive(Args, Debug)]
#[command(next_help_heading = "What to test")]
pub(crate) struct TargetOptions {
    /// builtin (the default), builtin-tpf, builtin-spirv, vkd3d, vkd3d-spirv, glslang, slang, dxc, dxc-dxil, fxc, clang, or one
    /// from --config. A label tells two builds apart. Repeatable
    #[arg(long = "target", value_name = "[LABEL:]NAME[=EXECUTABLE]")]
    targets: Vec<String>,
    /// Any other compiler, as 'CMD {in} {out}'. {profile} becomes such as ps_5_0, {entry} the entry point, and {flags}
    /// those of --flags. No shell is used. Repeatable
    #[arg(long, value_name = "COMMAND")]
    compile_cmd: Vec<String>,
    /// Send the output through vkd3d (TPF or DXIL to SPIR-V), spirv-opt, naga, naga-hlsl, naga-wgsl, spirv-cross-glsl
    /// or spirv-cross-hlsl, each with an optional =EXECUTABLE, or through 'CMD {in} {out}'. After HLSL, a target's name
    /// chooses the compiler in place of dxc. Repeatable
    #[arg(long, value_name = "STEP")]
    via: Vec<String>,
    /// A TOML file with more targets
    #[arg(long, value_name = "FILE", env = "HLSLSMITH_CONFIG")]
    config: Option<PathBuf>,
    /// fxc, vkd3d, vkd3d1, glslang, slang, dxc2018, dxc2021, dxil2018, dxil2021 or portable [default: the target's, or the file's]
    #[arg(long, value_name = "NAME")]
    pub(crate) dialect: Option<Dialect>,
    #[command(flatten)]
    pub(crate) shader: ShaderOptions,
    #[command(flatten)]
    pub(crate) builtin: BuiltinOptions,
}

impl TargetOptions {
    pub(crate) fn targets(&self) -> Result<Vec<Target>> {
        self.targets_or(Target::builtin(None))
    }

    pub(crate) fn names_any(&self) -> bool {
        !self.targets.is_empty() || !self.compile_cmd.is_empty()
    }

    /// Something is put over what a finding has recorded.
    pub(crate) fn is_given(&self) -> bool {
        let has_options = self.shader.options().is_ok_and(|options| !options.is_empty());
        let is_builtin = self.builtin.is_given() || !self.builtin.inject.is_empty();
        self.names_any() || !self.via.is_empty() || self.dialect.is_some() || has_options || is_builtin
    }

    /// The targets that are named, or else `fallback`, with the other options applied.
    pub(crate) fn targets_or(&self, fallback: Target) -> Result<Vec<Target>> {
        let catalog = catalog(self.config.as_ref())?;
        let named = self.targets.iter().map(|spec| catalog.target(spec));
        let mut targets = named
            .chain(self.compile_cmd.iter().map(|line| Target::command(line)))
            .collect::<Result<Vec<_>>>()?;
        targets.iter_mut().for_each(|target| target.inherit(&fallback));
        if targets.is_empty() {
            targets.push(fallback);
        }
        let via = Step::chain(&self.via, &catalog)?;
        let mut has_builtin = false;
        for target in &mut targets {
            target.dialect = self.dialect.or(target.dialect);
            target.set_overrides(self.shader.options()?)?;
            if !via.is_empty() {
                target.set_via(via.clone())?;
            }
            if let Some(options) = target.options_mut() {
                self.builtin.apply(options)?;
                has_builtin = true;
            }
            target.find()?;
        }
        ensure!(
            has_builtin || !self.builtin.is_given(),
            "--inject, --passes, --zero-init and the SPIR-V shapes are for the target `builtin` only"
        );
        Ok(targets)
    }
}

pub(crate) fn catalog(config: Option<&PathBuf>) -> Result<Catalog> {
    config.map_or_else(|| Ok(Catalog::default()), |path| Catalog::read(path))
}

#[derive(Args, Debug)]
#[command(next_help_heading = "The in-house compiler")]
pub(crate) struct BuiltinOptions {
    /// Plant a fault that `hlslsmith faults` lists, or `none`. Repeatable
    #[arg(long, value_name = "FAULT", value_delimiter = ',')]
    inject: Vec<String>,
    /// The passes that run after inlining, in order, or `none`
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    passes: Vec<String>,
    /// Set unset variables to zero
    #[arg(long)]
    zero_init: bool,
    /// SPIR-V loops: unconditional-header, header-test, conditional-back-edge or single-block
    #[arg(long, value_name = "FORM")]
    loops: Option<LoopForm>,
    /// SPIR-V values: phis or variables
    #[arg(long, value_name = "FORM")]
    values: Option<ValueForm>,
    /// SPIR-V discard: kill or demote
    #[arg(long, value_name = "FORM")]
    discard: Option<DiscardForm>,
    /// Whose known bugs the SPIR-V steers around: swiftshader, naga or none
    #[arg(long, value_name = "READER")]
    workarounds: Option<Workarounds>,
}

impl BuiltinOptions {
    pub(crate) fn apply(&self, options: &mut compiler::Options) -> Result<()> {
        fn replace<T: std::str::FromStr<Err: std::fmt::Display>>(
            list: &mut Vec<T>,
            names: &[String],
        ) -> Result<()> {
            if !names.is_empty() {
                let names = names.iter().filter(|name| *name != "none");
                *list =
                    names.map(|name| name.parse().map_err(|why| anyhow!("{why}"))).collect::<Result<_>>()?;
            }
            Ok(())
        }
        replace(&mut options.faults, &self.inject)?;
        replace(&mut options.passes, &self.passes)?;
        options.zero_init |= self.zero_init;
        let shape = &mut options.spirv;
        shape.loops = self.loops.unwrap_or(shape.loops);
        shape.values = self.values.unwrap_or(shape.values);
        shape.discard = self.discard.unwrap_or(shape.discard);
        shape.workarounds = self.workarounds.unwrap_or(shape.workarounds);
        Ok(())
    }

    /// The user chose what a campaign would otherwise vary.
    pub(crate) fn is_pinned(&self) -> bool {
        !self.passes.is_empty() || self.loops.is_some() || self.values.is_some() || self.discard.is_some()
    }

    fn is_given(&self) -> bool {
        self.is_pinned()
            || self.zero_init
            || self.workarounds.is_some()
            || self.inject.iter().any(|name| name != "none")
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "How to judge")]
pub(crate) struct JudgeOptions {
    /// Any of interp, gpu and smt. Every case goes to each [default: interp; in fuzz, also the others at times]
    #[arg(long = "oracle", value_name = "NAMES", value_delimiter = ',')]
    pub(crate) oracles: Vec<Oracle>,
    /// The JSON manifest of the Vulkan driver to use
    #[arg(long, value_name = "FILE")]
    driver: Option<PathBuf>,
    /// Part of the name of the Vulkan adapter to use [default: a real GPU, or else SwiftShader]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The CPU and sleeping time after which a compiler or a driver hangs [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// The memory that a compiler, a driver or the solver may use [default: 2048]
    #[arg(long, value_name = "MB")]
    memory_limit: Option<u32>,
}

impl JudgeOptions {
    /// Also makes Ctrl-C request a stop, so that no child is left behind.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut settings = settings()?;
        settings.limits = self.limits_or(settings.limits);
        settings.adapter.clone_from(&self.adapter);
        if let Some(driver) = &self.driver {
            ensure!(driver.is_file(), "the driver manifest {} was not found", driver.display());
            settings.driver = Some(path::absolute(driver)?);
        }
        Ok(settings)
    }

    /// With the finding's limits and device, unless the user has chosen others.
    pub(crate) fn for_finding(&self, mut settings: Settings, finding: &Finding) -> Settings {
        settings.limits = self.limits_or(finding.limits);
        if settings.driver.is_none() && settings.adapter.is_none() {
            (settings.driver, settings.adapter) = (finding.driver.clone(), finding.adapter.clone());
        }
        settings
    }

    fn limits_or(&self, mut limits: Limits) -> Limits {
        limits.time = self.time_limit.unwrap_or(limits.time);
        limits.memory = self.memory_limit.map_or(limits.memory, |megabytes| u64::from(megabytes) << 20);
        limits
    }

    pub(crate) fn oracles_or<'a>(&'a self, fallback: &'a [Oracle]) -> &'a [Oracle] {
        if self.oracles.is_empty() { fallback } else { &self.oracles }
    }
}

/// The defaults, with this program as the worker and Ctrl-C as the stop. A second one ends the process.
pub(crate) fn settings() -> Result<Settings> {
    let mut settings = Settings::default();
    settings.worker = Some(own_program().context("cannot find this program")?);
    let (stop, mut was_asked) = (settings.stop.clone(), false);
    ctrlc::set_handler(move || {
        // Children die with this process, and no stored file is ever half written.
        if std::mem::replace(&mut was_asked, true) {
            note!("error: interrupted");
            std::process::exit(2);
        }
        stop.request();
    })?;
    Ok(settings)
}

#[derive(Args, Debug)]
#[command(next_help_heading = "What to generate")]
pub(crate) struct GeneratorOptions {
    /// small, medium or large: about 25, 60 and 250 lines [default: medium; in fuzz, the target's]
    #[arg(long)]
    pub(crate) size: Option<Size>,
    /// pixel, vertex or compute [default: pixel in gen, all in fuzz]
    #[arg(long)]
    stage: Option<StageKind>,
    /// Use these features in every case; `gen --features` lists them
    #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
    enable: Vec<Feature>,
    /// Use these features in no case
    #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
    disable: Vec<Feature>,
}

impl GeneratorOptions {
    pub(crate) fn options(&self) -> generator::Options {
        let mut options = generator::Options::default();
        (options.size, options.stage) = (self.size.unwrap_or_default(), self.stage);
        self.enable.iter().for_each(|&feature| options.features.force(feature, true));
        self.disable.iter().for_each(|&feature| options.features.force(feature, false));
        options
    }
}

/// `90s`, `1h 30m`, or a bare number of seconds.
pub(crate) fn duration(text: &str) -> Result<Duration> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => humantime::parse_duration(text)?,
    };
    ensure!(duration.as_secs() <= u32::MAX.into(), "that is more than a century");
    Ok(duration)
}

pub(crate) fn all_cores() -> NonZeroUsize {
    std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}
