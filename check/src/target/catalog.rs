//! Targets by name: the presets, and those in a user's TOML file.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hlslsmith_gen::Size;
use hlslsmith_hlsl::{Dialect, StageKind};
use hlslsmith_toolchain::{Tool, split};
use serde::Deserialize;

use super::external::{Profiles, Spelling};
use super::{Compiler, External, Format, Target};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    #[serde(default, rename = "target")]
    entries: BTreeMap<String, Entry>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    /// The preset that supplies whatever this entry leaves out.
    preset: Option<String>,
    program: Option<String>,
    args: Option<String>,
    front_end_args: Option<String>,
    /// Put before both lists of arguments.
    flags: String,
    back_end: Option<String>,
    skip_validation: Option<String>,
    levels: Option<Vec<String>>,
    profiles: Option<Profiles>,
    buffer_shift: Option<u32>,
    spelling: Option<Spelling>,
    version_flag: Option<String>,
    dialect: Option<Dialect>,
    size: Option<Size>,
    stage: Option<StageKind>,
    /// It has no effect, and is accepted so that files that have it still load.
    untested: bool,
}

impl Default for Catalog {
    fn default() -> Self {
        toml::from_str(include_str!("presets.toml")).expect("the presets are valid")
    }
}

impl Catalog {
    /// The presets and the file's targets. An entry with a preset's name changes that preset.
    pub fn read(path: &Path) -> Result<Self> {
        let context = || format!("cannot read the targets in {}", path.display());
        let bytes = fs::read(path).with_context(context)?;
        let own: Self = toml::from_str(&String::from_utf8_lossy(&bytes)).with_context(context)?;
        let presets = Self::default();
        let mut catalog = presets.clone();
        for (name, mut entry) in own.entries {
            if let Some(program) = entry.program.as_mut().filter(|program| program.contains('/')) {
                *program = path.with_file_name("").join(&program).display().to_string();
            }
            let base = match (presets.entries.get(entry.preset.as_ref().unwrap_or(&name)), &entry.preset) {
                (Some(base), _) => base.clone(),
                (None, None) => Entry::default(),
                (None, Some(preset)) => bail!("{}: `{name}` names the unknown preset `{preset}`", context()),
            };
            catalog.entries.insert(name, entry.over(base));
        }
        Ok(catalog)
    }

    /// Of the outside compilers.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// The target for `[LABEL:]NAME[=EXECUTABLE]`. Fails if its program is missing.
    pub fn target(&self, spec: &str) -> Result<Target> {
        let (name, program) = spec.split_once('=').map_or((spec, None), |(name, path)| (name, Some(path)));
        if let Some((label, _)) = name.split_once(':').filter(|_| !self.entries.contains_key(name)) {
            ensure!(!label.is_empty(), "the target `{spec}` has an empty label");
            return Ok(Target { label: Some(label.into()), ..self.target(&spec[label.len() + 1..])? });
        }
        match (name, program) {
            ("builtin", None) => return Ok(Target::builtin(None)),
            ("builtin-tpf", None) => return Ok(Target::builtin(Some(Format::Tpf))),
            ("builtin-spirv", None) => return Ok(Target::builtin(Some(Format::Spirv))),
            _ => {}
        }
        let Some(entry) = self.entries.get(name) else {
            let names: Vec<&str> = self.names().collect();
            bail!(
                "unknown target `{spec}`; the targets are builtin, builtin-tpf, builtin-spirv, {}",
                names.join(", ")
            );
        };
        entry.target(name, program).with_context(|| format!("cannot use the target `{name}`"))
    }
}

impl Entry {
    fn over(self, base: Self) -> Self {
        Self {
            preset: self.preset.filter(|_| self.args.is_none()),
            program: self.program.or(base.program),
            // A preset's front end and bindings say nothing about another command line.
            front_end_args: self.front_end_args.or(base.front_end_args.filter(|_| self.args.is_none())),
            buffer_shift: self
                .buffer_shift
                .or(base.buffer_shift.filter(|_| self.args.is_none() && self.flags.is_empty())),
            args: self.args.or(base.args),
            flags: self.flags,
            back_end: self.back_end.or(base.back_end),
            skip_validation: self.skip_validation.or(base.skip_validation),
            levels: self.levels.or(base.levels),
            profiles: self.profiles.or(base.profiles),
            spelling: self.spelling.or(base.spelling),
            version_flag: self.version_flag.or(base.version_flag),
            dialect: self.dialect.or(base.dialect),
            size: self.size.or(base.size),
            stage: self.stage.or(base.stage),
            untested: self.untested,
        }
    }

    fn target(&self, name: &str, program: Option<&str>) -> Result<Target> {
        let program = program.or(self.program.as_deref()).context("it has no `program`")?;
        let args = |args: &str| anyhow::Ok([split(&self.flags)?, split(args)?].concat());
        let tool = Tool::new(program, args(self.args.as_deref().context("it has no `args`")?)?)?;
        tool.require_files()?;
        let version = tool.version(&split(self.version_flag.as_deref().unwrap_or("--version"))?);
        let dialect = self.dialect.map(|dialect| for_version(dialect, version.as_deref())).transpose()?;
        let compiler = Compiler::External(Box::new(External {
            tool,
            front_end_args: self.front_end_args.as_deref().map(args).transpose()?,
            back_end: self.back_end.clone().unwrap_or_else(|| "optimiser".into()),
            skip_validation: self.skip_validation.clone(),
            levels: self.levels.clone().unwrap_or_default(),
            profiles: self.profiles.clone().unwrap_or_default(),
            buffer_shift: self.buffer_shift,
            spelling: self.spelling.clone(),
        }));
        let mut target =
            Target { version, dialect, size: self.size, stage: self.stage, ..Target::new(name, compiler) };
        target.preset.clone_from(&self.preset);
        target.set_overrides(Default::default())?;
        Ok(target)
    }
}

/// The dialect that this version of a compiler speaks.
fn for_version(dialect: Dialect, version: Option<&str>) -> Result<Dialect> {
    let number = |marker: &str| -> Option<(u32, u32)> {
        let mut parts = version?.split_once(marker)?.1.split(|c: char| !c.is_ascii_digit());
        Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
    };
    Ok(match (dialect, number("vkd3d-shader ")) {
        (Dialect::Vkd3d, Some((1, minor @ ..3))) => {
            bail!("vkd3d 1.{minor} has no HLSL compiler; scripts/install-targets installs a current one")
        }
        (Dialect::Vkd3d, Some((1, _))) => Dialect::Vkd3d1,
        _ => dialect,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dialect_of_vkd3d_follows_its_version() {
        let dialect = |number: &str| {
            let line = format!("vkd3d shader compiler version {number} using vkd3d-shader {number} (git 1)");
            for_version(Dialect::Vkd3d, Some(&line)).ok()
        };
        assert_eq!(dialect("1.2"), None);
        assert_eq!(dialect("1.14"), Some(Dialect::Vkd3d1));
        assert_eq!(dialect("2.1"), Some(Dialect::Vkd3d));
    }
}
