//! The options of every command that reads a shader.

use std::path::{self, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use hlslsmith_check::{CompileOptions, Define, Dialect, Flag, Profile, Target, is_flag, is_name};
use hlslsmith_toolchain::split;

#[derive(Args, Debug)]
#[command(next_help_heading = "How to read a shader, for the reference and the target alike")]
pub(crate) struct ShaderOptions {
    /// The entry point [default: the file's, or else main]
    #[arg(short = 'E', long, value_name = "NAME", value_parser = name)]
    entry: Option<String>,
    /// The stage and shader model, such as ps_5_0 or cs_6_0 [default: the file's, or else as the entry point shows]
    #[arg(short = 'T', long, value_name = "PROFILE")]
    profile: Option<Profile>,
    /// Define a macro, as 1 if there is no value. Repeatable
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<Define>,
    /// Also look for included files in this folder. Repeatable
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// More flags for the target. -D, -E, -I, -T, -HV, -Zpr and -enable-16bit-types reach the reference too. Repeatable
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    flags: Vec<String>,
}

fn name(text: &str) -> Result<String> {
    ensure!(is_name(text), "that is not the name of a function");
    Ok(text.into())
}

impl ShaderOptions {
    pub(crate) fn options(&self) -> Result<CompileOptions> {
        let flags = self.flags.iter().map(|text| split(text)).collect::<Result<Vec<_>>>()?.concat();
        // A case's header could not hold anything else.
        ensure!(
            flags.first().is_none_or(|first| is_flag(first)),
            "--flags must start with a flag, such as -O3"
        );
        ensure!(!flags.iter().any(|flag| flag.contains(['\n', '\r'])), "a flag must stay on one line");
        let mut options = CompileOptions::from_flags(flags)?;
        let single = [self.entry.clone().map(Flag::Entry), self.profile.map(Flag::Profile)];
        let defines = self.defines.iter().cloned().map(Flag::Define);
        single.into_iter().flatten().chain(defines).for_each(|flag| options.set(flag));
        for folder in &self.includes {
            options.set(Flag::Include(path::absolute(folder)?));
        }
        Ok(options)
    }

    /// What reads a shader where no target is named.
    pub(crate) fn reader(&self, dialect: Option<Dialect>) -> Result<Target> {
        let mut reader = Target::builtin(None);
        reader.dialect = dialect;
        reader.set_overrides(self.options()?)?;
        Ok(reader)
    }
}
