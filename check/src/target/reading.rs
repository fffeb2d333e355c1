//! How a target reads a case: with which options, and in which dialect.

use anyhow::{Result, bail};
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{
    Case, CompileOptions, Dialect, EntryPoint, Model, Profile, Sources, StageKind, swap_names,
};

use super::{Compiler, Target};
use crate::shader::located;

impl Target {
    /// Gives it the user's options, which go over its own and over those of any case.
    pub fn set_overrides(&mut self, overrides: CompileOptions) -> Result<()> {
        self.overrides = overrides;
        let options = self.options_for(&CompileOptions::default())?;
        if options.version().is_some() {
            self.dialect = Some(self.dialect_of(None, &options));
        }
        Ok(())
    }

    fn options_for(&self, header: &CompileOptions) -> Result<CompileOptions> {
        let own = match &self.compiler {
            Compiler::External(external) => CompileOptions::meant_by(&external.tool.args)?,
            Compiler::Builtin(_) => CompileOptions::default(),
        };
        Ok(own.then(header).then(&self.overrides))
    }

    /// The dialect for a shader whose `// dialect:` line says `own`, and that has no flags.
    pub fn dialect_for(&self, own: Option<Dialect>) -> Dialect {
        self.dialect.or(own).unwrap_or(match self.compiler {
            Compiler::Builtin(_) => Dialect::Fxc,
            _ => Dialect::Portable,
        })
    }

    fn dialect_of(&self, own: Option<Dialect>, options: &CompileOptions) -> Dialect {
        match options.version() {
            // Only DXC has the flag.
            Some(year) => self.dialect.or(own).unwrap_or(Dialect::Dxc2021).in_version(year),
            None => self.dialect_for(own),
        }
    }

    /// All the options, and the dialect, for a shader that states `own` options and no dialect.
    pub(crate) fn reading(&self, own: &CompileOptions) -> Result<(CompileOptions, Dialect)> {
        let options = self.options_for(own)?;
        let dialect = self.dialect_of(None, &options);
        Ok((options, dialect))
    }

    /// The case with all the options that apply to it here, and the dialect in which it was read.
    pub(crate) fn parse(&self, sources: &mut Sources) -> Result<(Case, Dialect)> {
        let mut case = Case::header(sources).map_err(|error| located(sources, &error))?;
        case.options = self.options_for(&case.options)?;
        let dialect = self.dialect_of(case.dialect, &case.options);
        Ok((case.with_unit(sources, dialect).map_err(|error| located(sources, &error))?, dialect))
    }

    pub(crate) fn read(&self, sources: &mut Sources) -> Result<(Case, Program)> {
        let (case, dialect) = self.parse(sources)?;
        let program = case.check(dialect).map_err(|error| located(sources, &error))?;
        Ok((case, program))
    }

    /// A file with its includes and its options, if it is a shader that the target can be judged on.
    pub fn whole_text(&self, path: &std::path::Path) -> Result<String> {
        let mut sources = crate::read_sources(path)?;
        Ok(self.read(&mut sources)?.0.with_text_of(&sources))
    }

    /// The shader model that it is given unless the user names one.
    pub(super) fn model(&self, stage: StageKind) -> Option<Model> {
        let Compiler::External(external) = &self.compiler else { return None };
        let profile =
            external.profile(&self.own_options(), super::Needs::plain(stage, self.dialect_for(None)));
        profile.parse().ok().map(|profile: Profile| profile.model)
    }

    pub(crate) fn own_options(&self) -> CompileOptions {
        // Each way to make a target has read its flags already.
        self.options_for(&CompileOptions::default()).unwrap_or_default()
    }

    /// A shader of our own making, whose entry point is `main`, with the name that this target asks for.
    pub fn with_entry(&self, text: &str) -> String {
        swap_names(text, EntryPoint::MAIN.name, self.own_options().entry_point().name)
    }

    /// The stage to generate, if not all. A command line that cannot be told the stage is for pixel shaders.
    pub fn only_stage(&self) -> Option<StageKind> {
        let is_fixed =
            matches!(&self.compiler, Compiler::External(external) if !external.tool.mentions("{profile}"));
        self.own_options().entry_point().stage.or(self.stage).or(is_fixed.then_some(StageKind::Pixel))
    }

    pub fn takes_vertex_shaders(&self) -> bool {
        !matches!(&self.compiler, Compiler::External(external) if !external.has_vertex_profile())
    }

    /// Fails if its profile rules out the shaders that would be generated for it, of `stage` if that is given.
    pub fn require_stage(&self, stage: Option<StageKind>) -> Result<()> {
        match (self.own_options().profile(), stage) {
            (Some(profile), Some(stage)) if Some(stage) != self.only_stage() => {
                bail!("{self} has the profile {profile}, so it cannot take {stage} shaders")
            }
            _ => Ok(()),
        }
    }
}
